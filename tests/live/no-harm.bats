#!/usr/bin/env bats
# With evict = no, no method costs a job its run, though the nodes give no retirement time.

load ../lib/common
load live
load machines
load switching
load harm

teardown() {
	stop_pool
}

# submit_script NAME SCRIPT [SUBMIT_LINE...]: one job of alice's, tagged NAME.
submit_script() {
	printf '%s\n' "cd /pools/$POOL/work" "$2" >"$POOL_DIR/work/$1.sh"
	submit alice 1 "/pools/$POOL/work/$1.sh" 'executable = /bin/sh' "$(tag "$1")" "${@:3}"
}

collector_is_down() {
	! admin pgrep -x condor_collecto >/dev/null
}

# everything_stops METHOD. The node is all that is left to protect the jobs. That the site's PREEMPT
# then acts also shows that the startd has looked at them since.
everything_stops() {
	local address
	start_site "$1" 3 'PREEMPT = (MemoryUsage > Memory) =?= true' 'WANT_HOLD = true' \
		'STARTER_INITIAL_UPDATE_INTERVAL = 1' 'STARTER_UPDATE_INTERVAL = 2' \
		'PROCD_MAX_SNAPSHOT_INTERVAL = 2'
	submit_script greedy 'until [ -e grow ]; do sleep 1; done; dd if=/dev/zero bs=160M | sleep 9000'
	submit_finishable alice 1 "$(tag modest)"
	submit_finishable alice 1 "$(tag modest)" 'job_max_vacate_time = 86400'
	eventually jobs_seen 3
	submit bob 1 "$FOREVER" 'request_cpus = 3'
	cycle_until machine_has "$(clearing_by "$1")"
	address=$(admin condor_status -constraint PartitionableSlot -af MyAddress)

	admin condor_off -daemon collector
	eventually collector_is_down
	run ! cycle
	# The lease runs out. A short one from the start would be a race with the load on this host.
	write_marks "$address" "ElbowroomLease = $EPOCHSECONDS"
	touch "$POOL_DIR/work/grow"
	eventually jobs_are 1 'Tag == "greedy" && JobStatus == 5'
	assert_equal "$(harmed)" 1.0

	if [ "$1" = defrag ]; then
		admin condor_off -daemon defrag
		eventually defrag_is off
	fi
	admin condor_on -daemon collector
	eventually pool_is_back
	assert machine_has "(Draining =?= true) == (\"$1\" != \"reserve\")"
	negotiate

	# Cycles come back, and find that the wide job has gone. The site's policy holds again.
	remove 'Owner == "bob"'
	cycle_until nothing_clears
	eventually slots_are 2 'Activity == "Busy" && RetirementTimeRemaining == 0'
	finish_all 'Tag == "modest"'
	eventually ran_to_end 2 'NumJobStarts == 1'
	assert_equal "$(harmed)" 1.0
}

pool_is_back() {
	free_cores_are 1 && slots_are 2 DynamicSlot &&
		[ "$(admin condor_status -any -af MyType | grep -cxE 'Scheduler|Negotiator|DaemonMaster')" -eq 3 ]
} 2>/dev/null

@test "reserve: when cycles and the collector stop, only the site's PREEMPT ends a job" {
	everything_stops reserve
}

@test "drain: when cycles and the collector stop, only the site's PREEMPT ends a job" {
	everything_stops drain
}

@test "defrag: when cycles, the collector and the daemon stop, only the site's PREEMPT ends a job" {
	everything_stops defrag
}

checkpoints() {
	wc -l <"$POOL_DIR/work/checkpoints"
}

checkpoints_reach() {
	[ "$(checkpoints)" -ge "$1" ]
}

# save_plan COUNT: true if it begins that many clearings.
save_plan() {
	plan >"$BATS_TEST_TMPDIR/plan" &&
		[ "$(rows action machine <"$BATS_TEST_TMPDIR/plan" | grep -c .)" -eq "$1" ]
}

# frail_jobs METHOD. A drain would evict these jobs, whatever retirement time the node gives.
#   n1  a job that has given up its retirement time
#   n2  a self-checkpointing job, which HTCondor 25 evicts once its claim is closing
#   n3  a nice_user job, which starts between the plan and apply-drain
#   n4  a job like that of n1, which is next on a claim when the marks are there, but no drain yet
frail_jobs() {
	local node
	# A starter asks the startd that this file names whether its job may go on after a checkpoint.
	# shellcheck disable=SC2016 # HTCondor's macro
	start_site "$1" 2,2,2,2 'CLAIM_WORKLIFE = -1' 'STARTER.STARTD_ADDRESS_FILE = $(LOG)/.startd_address.n2'
	install -m 666 /dev/null "$POOL_DIR/work/checkpoints"
	submit_finishable alice 1 "$(on 4)" "$(tag first)"
	submit_finishable alice 1 "$(on 4)"
	submit_finishable alice 1 "$(on 3)"
	submit_finishable alice 1 "$(on 1)" 'max_job_retirement_time = 0'
	submit_script saver 'sleep 2; echo >>checkpoints; [ -e finish-5.0 ] || exit 85' "$(on 2)" \
		'checkpoint_exit_code = 85' 'should_transfer_files = YES' 'transfer_output_files = ""'
	eventually jobs_seen 5
	favour alice
	for node in 1 2 3 4; do
		submit bob 1 "$FOREVER" 'request_cpus = 2' "$(on $node)"
	done
	for node in 1 3 4; do
		submit alice 1 "$FOREVER" 'max_job_retirement_time = 0' "$(on $node)" "$(tag next)" 'hold = true'
	done
	submit alice 5 1 "$(on 2)" "$(tag next)" 'hold = true'

	eventually save_plan 4
	submit_finishable alice 1 "$(on 3)" 'nice_user = true'
	eventually running 6
	# condor_defrag gets its orders only from the next cycle.
	grep -v '^action,defrag-on,' "$BATS_TEST_TMPDIR/plan" | admin apply-drain >/dev/null
	eventually slots_are 6 'DynamicSlot && ElbowroomReserved'
	admin condor_release -constraint 'Tag == "next"'
	finish_all 'Tag == "first"'
	eventually node_has 4 'Cpus == 1'
	cycle_until node_has 4 "$(clearing_by "$1")"

	# After half a lease, a clearing gives up waiting for its drain.
	use_method "$1" 'lease = 1m'
	cycle_until node_has 1 'ElbowroomReserved && ElbowroomMethod == "reserve"'
	use_method "$1"
	cycle_until node_has 3 'ElbowroomReserved && ElbowroomMethod == "reserve" && ElbowroomUntil > time() + 300'
	eventually checkpoints_reach $(($(checkpoints) + 2))
	run -1 grep 'should restart failed' "$POOL_DIR"/log/StarterLog.slot*
	nobody_was_harmed

	finish_all 'Owner == "alice" && Tag =!= "next"'
	eventually running 4 'Owner == "bob"'
	# The startd may learn too late that a self-checkpointing job is done. Then one more job follows it.
	assert [ "$(ids 'Tag == "next" && (NumShadowStarts ?: 0) == 0' | wc -l)" -ge 7 ]
	nobody_was_harmed
}

@test "reserve: jobs with no retirement time, and self-checkpointing ones, run on until the room comes" {
	frail_jobs reserve
}

@test "drain: jobs with no retirement time, and self-checkpointing ones, run on until the room comes" {
	frail_jobs drain
}

@test "defrag: jobs with no retirement time, and self-checkpointing ones, run on until the room comes" {
	frail_jobs defrag
}
