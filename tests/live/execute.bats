#!/usr/bin/env bats
# execute.conf by itself, with plans written by hand.

load ../lib/common
load ../lib/plans
load live
load machines

teardown() {
	stop_pool
}

@test "a reservation admits large and short jobs, closes claims, and reopens by itself" {
	start_pool 6 "$EXECUTE_CONF"
	favour alice
	submit_finishable alice 4
	submit alice 2 "$FOREVER" '+Tag = "late"'
	eventually running 6
	submit alice 4 "$FOREVER" '+Tag = "waiting"'
	apply_by_hand reserve cpus=2 memory_mb=1024 disk_kb=2048 jobs=2 "backfill_until=$((EPOCHSECONDS + 600))"
	finish 1.0 1.1
	eventually free_cores_are 2

	submit alice 1 "$FOREVER" '+Tag = "long"' '+MaxRuntime = 700'
	submit alice 1 "$FOREVER" '+Tag = "short"' '+MaxRuntime = 100'
	eventually running 1 'Tag == "short"'
	eventually slots_are 1 'DynamicSlot && MaxRuntime == 100'
	remove 'Tag == "short"'

	# The requests are a little under the marks, which hold them as the startd rounds them.
	submit bob 2 "$FOREVER" 'request_cpus = 2' 'request_memory = 1000' 'request_disk = 1500'
	eventually running 1 'Owner == "bob"'
	finish 1.2
	eventually free_cores_are 1
	negotiate
	jobs_are 0 '(Tag == "waiting" || Tag == "long") && NumJobStarts > 0'

	finish 1.3
	eventually running 2 'Owner == "bob"'
	remove 'Tag == "late"'
	eventually running 2 'Tag == "waiting" || Tag == "long"'
	slots_are 1 'PartitionableSlot && ElbowroomUntil > time()'
	no_job_restarted
}

@test "small jobs run beside the reserved room, and get the room when the lease is over" {
	start_pool 6 "$EXECUTE_CONF"
	apply_by_hand reserve cpus=4
	submit alice 8 "$FOREVER"
	eventually running 2
	negotiate
	running 2
	# Admitted by the partitionable slot, neither was then refused by its dynamic one.
	jobs_are 0 'NumShadowStarts > NumJobStarts'
	# The same reservation, with a lease that is about to end.
	write_plan "$(action renew "$SLOT" cpus=4 memory_mb=128 "until=$((EPOCHSECONDS + 3))")" | admin apply-drain
	eventually running 6
}

# drain_and_cancel REASON COMMAND...: runs it while the empty machine is drained.
drain_and_cancel() {
	admin condor_drain -reason "$1" "$SLOT"
	eventually slots_are 1 'PartitionableSlot && Draining'
	"${@:2}"
	admin condor_drain -cancel "$SLOT"
	eventually slots_are 1 'PartitionableSlot && Draining =!= true'
}

@test "after a drain the room is kept for the marked shape, until that job is in" {
	start_pool 6 "$EXECUTE_CONF"
	apply_by_hand mark cpus=4 method=drain
	drain_and_cancel elbowroom submit alice 8 "$FOREVER"
	eventually running 2
	negotiate
	running 2
	submit bob 1 "$FOREVER" 'request_cpus = 4'
	eventually running 1 'Owner == "bob"'
	remove 'ClusterId == 1 && JobStatus == 2'
	eventually running 2 'Owner == "alice"'
}

# Of the two jobs that the room is kept for, one never comes.
keep_for_two_wide_jobs() {
	submit alice 4 "$FOREVER"
	submit bob 2 "$FOREVER" 'request_cpus = 2'
	cycle_until machine_has 'ElbowroomKeepJobs =?= 2'
	remove 'Owner == "bob" && ProcId == 1'
}

@test "the room from somebody else's drain is kept for the wide jobs that a cycle saw, for a while" {
	start_pool 4 "$EXECUTE_CONF" "$(condor_config 'ELBOWROOM_KEEP_SECONDS = 15')"
	configure_pool '[demand]' 'max_share = 100%'
	favour alice
	drain_and_cancel 'new disk' keep_for_two_wide_jobs
	eventually running 1 'Owner == "bob"'
	eventually running 2 'Owner == "alice"'
	local stopped
	stopped=$(admin condor_status -constraint PartitionableSlot -af LastDrainStopTime)
	running 2 "Owner == \"alice\" && JobCurrentStartDate >= $stopped + 15"
}

save_machine() {
	admin condor_status -long | sed '/^$/d; s/$/;/' >"$POOL_DIR/work/machine.ad"
}

# given VERB [COLUMN=VALUE...]: the next verdicts are those of the machine after that action.
given() {
	apply_by_hand "$@"
	save_machine
}

# verdict true|false MACHINE_ATTRIBUTES [JOB_ATTRIBUTES]: HTCondor's own evaluation of START, for a
# machine with 2 of its cores free and, unless they say otherwise, a 1-core job.
verdict() {
	local job="RequestCpus = 1; RequestMemory = 100; RequestDisk = 100; ${3:-}" found
	[ "${3:-}" != none ] || job='Nothing = true'
	echo "[$(<"$POOL_DIR/work/machine.ad") $2]" >"$POOL_DIR/work/case.ad"
	echo "[$job]" >"$POOL_DIR/work/job.ad"
	found=$(admin classad_eval -quiet -my-file case.ad -target-file job.ad Start)
	[ "$found" = "$1" ] || fail "START is $found, not $1, with [$2] for [${3:-}]"
}

@test "START's verdict on reservations and jobs of every kind" {
	local bad
	start_pool 2 "$EXECUTE_CONF"
	slots_are 1 'HasElbowroom =?= true'
	save_machine
	verdict true ''
	verdict true "ElbowroomCpus = 8; ElbowroomUntil = $((EPOCHSECONDS + 600))"

	given reserve
	verdict false ''
	verdict true '' none
	verdict true '' 'RequestCpus = 8'
	verdict true 'PartitionableSlot = undefined'
	verdict false '' 'MaxRuntime = 60'
	verdict false '' 'ElbowroomLease = 0; ElbowroomAwaited = 0; ElbowroomVerdict = false'
	for bad in $((NOW - 1)) $((NOW + 90000)) 'time() + 60' '"soon"' undefined error '{}'; do
		verdict true "ElbowroomLease = $bad"
		verdict true "ElbowroomLease = $bad; ElbowroomLeased = true; ElbowroomRefuses = true"
	done
	for bad in '"yes"' error '{}'; do
		verdict true "ElbowroomVerdict = $bad"
	done
	for bad in memory_mb=256 disk_kb=2048 gpus=1; do
		given reserve "$bad"
		verdict false '' 'RequestCpus = 8'
	done
	given unreserve
	verdict true ''

	given reserve "backfill_until=$((EPOCHSECONDS + 500))" backfill_owners=ann,bo
	verdict true '' 'MaxRuntime = 60'
	for bad in 501 0 -1 '"60"' error 9223372036854775807; do
		verdict false '' "MaxRuntime = $bad"
	done
	verdict true '' 'Owner = "bo"'
	verdict false '' 'Owner = "bob"'
	verdict false '' 'Owner = "bo"; MaxRuntime = 600'
	verdict false '' 'Owner = "bo"; RequestCpus = 2'
	given reserve "backfill_until=$((EPOCHSECONDS - 1))" backfill_owners=ann,bo
	verdict false '' 'Owner = "bo"'

	# A GPU reservation leaves a core spare, and a high-memory one only once the memory is free.
	given reserve cpus=1 gpus=2
	verdict true 'GPUs = 1'
	verdict false 'GPUs = 1' 'RequestGPUs = 1'
	given reserve cpus=1 memory_mb=3968
	verdict true ''
	given reserve cpus=1 memory_mb=4096
	verdict false ''

	# Until its drain has begun, the machine admits nobody.
	given mark method=drain
	verdict false '' 'RequestCpus = 8'
	verdict true "LastDrainStartTime = $NOW" 'RequestCpus = 8'
	verdict false "LastDrainStartTime = $NOW"
	verdict true "LastDrainStartTime = $NOW; ChildElbowroomServed = {0, 1}"
}
