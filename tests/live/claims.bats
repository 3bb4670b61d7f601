#!/usr/bin/env bats
# What becomes of a claim, and of its room, when its job ends.

load ../lib/common
load ../lib/plans
load live
load machines

teardown() {
	stop_pool
}

no_job_was_charged() {
	jobs_are 0 'NumShadowStarts > (NumJobStarts ?: 0) || JobStatus == 5'
}

@test "a reservation closes claims and charges no job a run, whatever CLAIM_WORKLIFE is" {
	start_pool 3 "$(condor_config 'CLAIM_WORKLIFE = ifThenElse(Cpus == 1, -1, 3600)')" "$EXECUTE_CONF"
	submit_finishable alice 6 'periodic_hold = NumShadowStarts > 1'
	eventually running 3
	local claimed=$EPOCHSECONDS
	finish 1.0
	eventually slots_are 1 "DynamicSlot && JobId == \"1.3\" && EnteredCurrentState <= $claimed"

	apply_by_hand reserve cpus=3
	eventually slots_are 3 'DynamicSlot && ElbowroomReserved'
	finish 1.1 1.3
	eventually free_cores_are 2
	negotiate
	running 1
	no_job_was_charged
}

# The starter has its connection to the shadow already. The shadow needs a new one to the startd.
@test "a claim closes when its starter ends before its shadow asks" {
	local shared_port
	start_pool 2 "$EXECUTE_CONF"
	shared_port=$(admin pgrep -f ^condor_shared_port)
	submit_finishable alice 4
	eventually running 2
	apply_by_hand reserve cpus=2
	eventually slots_are 2 'ElbowroomClosesClaimValue == 1 && MyCurrentTime - ElbowroomClosesClaimTime > 30'
	"$ROOT/tests/live/pool" root "$POOL" kill -STOP "$shared_port"
	finish 1.0
	eventually grep -q 'starter exited' "$POOL_DIR/log/StartLog.n1"
	"$ROOT/tests/live/pool" root "$POOL" kill -CONT "$shared_port"
	eventually free_cores_are 1
	negotiate
	running 1
	jobs_are 3 true
	no_job_was_charged
}

@test "a small job on a wide claim is not wide, and the claim goes no further while a wide job waits" {
	start_pool 4 "$EXECUTE_CONF" "$(condor_config 'ELBOWROOM_KEEP_SECONDS = 9000')"
	# No clearing can begin, so only the keep marks are at work.
	configure_pool '[plan]' 'max_concurrent = 0' '[demand]' 'max_share = 100%'
	favour alice
	submit_finishable alice 1 'request_cpus = 4'
	eventually running 1
	submit_finishable alice 4
	finish 1.0
	eventually slots_are 1 'DynamicSlot && Cpus == 4 && JobId == "2.0"'
	eventually running 1 'ClusterId == 2'
	assert_equal "$(plan | rows totals busy_cpus,wide_cpus)" '1|0'

	submit bob 1 "$FOREVER" 'request_cpus = 4'
	cycle_until machine_has 'ElbowroomKeepCloses =?= 1'
	finish 2.0
	eventually running 1 'Owner == "bob"'
	jobs_are 3 'ClusterId == 2 && JobStatus == 1'
	no_job_was_charged
}

# With CLAIM_WORKLIFE = 0 every wide job has to come through the negotiator, behind the small ones.
@test "five 8-core jobs run on one clearing ahead of a better user's, who then has the cores back" {
	local job
	start_pool 8 "$(condor_config 'CLAIM_WORKLIFE = 0')" "$EXECUTE_CONF" \
		"$(condor_config 'ELBOWROOM_KEEP_SECONDS = 20')"
	configure_pool '[plan]' 'method = reserve' '[demand]' 'max_share = 100%'
	favour alice
	submit_finishable alice 1
	eventually running 1
	submit_finishable bob 5 'request_cpus = 8'
	cycle_until machine_has 'ElbowroomReserved'
	submit alice 8 "$FOREVER" '+Tag = "small"'
	finish 1.0
	eventually running 1 'Owner == "bob"'
	cycle_until machine_has 'ElbowroomEnding =?= "taken"'
	# From here on cron has stopped, and the marks are still in force when the last job ends.
	for job in 0 1 2 3 4; do
		eventually running 1 "Owner == \"bob\" && ProcId == $job"
		jobs_are 8 'Tag == "small" && JobStatus == 1'
		finish "2.$job"
	done
	eventually running 8 'Tag == "small"'
	machine_has 'ElbowroomKeepUntil > time()'
	no_job_was_charged
	assert_equal "$(cat "$POOL_DIR"/work/ledger/*.csv | rows action action | grep -c reserve$)" 2
}

@test "when cron stops, kept room lapses with the lease" {
	start_pool 2 "$EXECUTE_CONF" "$(condor_config 'ELBOWROOM_KEEP_SECONDS = 9000')"
	configure_pool '[plan]' 'lease = 20s' '[demand]' 'max_share = 100%'
	submit_finishable bob 1 'request_cpus = 2'
	eventually running 1
	submit bob 1 "$FOREVER" 'request_cpus = 2'
	submit alice 2 "$FOREVER"
	cycle_until machine_has 'ElbowroomKeepUntil > time()'
	remove 'Owner == "bob"'
	eventually running 2 'Owner == "alice"'
	running 2 "JobCurrentStartDate >= $(admin condor_status -constraint PartitionableSlot -af ElbowroomKeepUntil)"
}

@test "SLOT_TYPE_1_START is noticed, and the plan's line mends it; the node's own rounding is used" {
	local line
	start_pool 4 "$EXECUTE_CONF" "$(condor_config 'SLOT_TYPE_1_START = TARGET.Owner != "nobody"' \
		'MODIFY_REQUEST_EXPR_REQUESTMEMORY = quantize(RequestMemory, {1000})' \
		"LOCAL_CONFIG_FILE_LAST = yes")"
	configure_pool '[plan]' 'method = reserve' '[demand]' 'max_share = 100%'
	submit_finishable alice 1
	eventually running 1
	submit bob 1 "$FOREVER" 'request_cpus = 4' 'request_memory = 1100'
	eventually free_cores_are 3
	run plan
	assert_equal "$(rows action action <<<"$output")" ''
	line=$(rows note code,reason <<<"$output" | grep -oP '^start-replaced\|.*\KSLOT_TYPE_1_START = .*?(?=\. |$)')
	echo "$line" >>"$POOL_DIR/config.d/50-extra"
	admin condor_reconfig -name "$STARTD" -startd
	cycle_until machine_has 'ElbowroomReserved && ElbowroomMemoryMb == 2000'
	finish 1.0
	eventually running 1 'Owner == "bob"'
}
