#!/usr/bin/env bats
# execute.conf by itself, with marks written by hand.

load ../lib/common
load live
load machines

teardown() {
	stop_pool
}

# mark NAME=VALUE...: sets ElbowroomNAME on the first machine, and waits for the collector.
mark() {
	local stamp=$SRANDOM
	printf 'Elbowroom%s\n' "$@" "Demand=\"$stamp\"" | admin condor_update_machine_ad -name "$STARTD"
	eventually slots_are 1 "PartitionableSlot && ElbowroomDemand == \"$stamp\""
}

# reserve NAME=VALUE...: for ten minutes from now.
reserve() {
	mark "Since=$EPOCHSECONDS" "Until=$((EPOCHSECONDS + 600))" "$@"
}

@test "a reservation admits large and short jobs, closes claims, and reopens by itself" {
	start_pool 6 "$EXECUTE_CONF"
	favour alice
	submit_finishable alice 4
	submit alice 2 "$FOREVER" '+Tag = "late"'
	eventually running 6
	submit alice 4 "$FOREVER" '+Tag = "waiting"'
	reserve Cpus=2 MemoryMb=1024 DiskKb=2048 Jobs=2 "BackfillUntil=$((EPOCHSECONDS + 600))"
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
	reserve Cpus=4
	submit alice 8 "$FOREVER"
	eventually running 2
	negotiate
	running 2
	# Admitted by the partitionable slot, neither was then refused by its dynamic one.
	jobs_are 0 'NumShadowStarts > NumJobStarts'
	mark "Until=$((EPOCHSECONDS + 3))"
	eventually running 6
}

# drain_and_cancel: what a clearing by drain looks like to an empty machine.
drain_and_cancel() {
	admin condor_drain -reason elbowroom "$SLOT"
	eventually slots_are 1 'PartitionableSlot && Draining'
	"$@"
	admin condor_drain -cancel "$SLOT"
	eventually slots_are 1 'PartitionableSlot && Draining =!= true'
}

@test "after a drain the room is kept for the marked shape, until that job is in" {
	start_pool 6 "$EXECUTE_CONF" "$(condor_config 'ELBOWROOM_KEEP_SECONDS = 9000')"
	mark Cpus=4 "Since=$EPOCHSECONDS"
	drain_and_cancel submit alice 8 "$FOREVER"
	eventually running 2
	negotiate
	running 2
	submit bob 1 "$FOREVER" 'request_cpus = 4'
	eventually running 1 'Owner == "bob"'
	remove 'ClusterId == 1 && JobStatus == 2'
	eventually running 2 'Owner == "alice"'
}

submit_small_and_wide() {
	submit alice 4 "$FOREVER"
	submit bob 1 "$FOREVER" 'request_cpus = 2'
}

@test "after a drain with no marks the room is kept for wide jobs, for a while" {
	start_pool 4 "$EXECUTE_CONF" "$(condor_config 'ELBOWROOM_KEEP_SECONDS = 15')"
	favour alice
	drain_and_cancel submit_small_and_wide
	eventually running 1 'Owner == "bob"'
	eventually running 2 'Owner == "alice"'
	local stopped
	stopped=$(admin condor_status -constraint PartitionableSlot -af LastDrainStopTime)
	running 2 "Owner == \"alice\" && JobCurrentStartDate >= $stopped + 15"
}

# verdict true|false MACHINE_ATTRIBUTES [JOB_ATTRIBUTES]: HTCondor's own evaluation of START, for a
# machine with 2 of its cores free and, unless they say otherwise, a 1-core job.
verdict() {
	local job="RequestCpus = 1; RequestMemory = 100; RequestDisk = 100; ${3:-}" found
	[ "${3:-}" != none ] || job='Nothing = true'
	echo "[$(<"$POOL_DIR/work/machine.ad") ${2//now/$EPOCHSECONDS}]" >"$POOL_DIR/work/case.ad"
	echo "[$job]" >"$POOL_DIR/work/job.ad"
	found=$(admin classad_eval -quiet -my-file case.ad -target-file job.ad Start)
	[ "$found" = "$1" ] || fail "START is $found, not $1, with [$2] for [${3:-}]"
}

@test "START's verdict on marks and jobs of every kind" {
	start_pool 2 "$EXECUTE_CONF"
	slots_are 1 'HasElbowroom =?= true'
	admin condor_status -long | sed '/^$/d; s/$/;/' >"$POOL_DIR/work/machine.ad"
	local shape='ElbowroomCpus = 8' bad
	local reserved="$shape; ElbowroomUntil = now + 600" drained='LastDrainStopTime = now'
	local backfill="$reserved; ElbowroomBackfillUntil = now + 500"

	verdict true ''
	verdict false "$reserved"
	verdict true "$reserved" none
	verdict true "$reserved" 'RequestCpus = 8'
	verdict false "$reserved; ElbowroomMemoryMb = 256" 'RequestCpus = 8'
	verdict false "$reserved; ElbowroomDiskKb = 2048" 'RequestCpus = 8'
	verdict false "$reserved; ElbowroomGpus = 1" 'RequestCpus = 8'
	verdict true "$reserved; PartitionableSlot = undefined"
	for bad in 'Until = now - 1' 'Until = now + 90000' 'Until = "soon"' 'Until = undefined' \
		'Cpus = "8"' 'Cpus = undefined' 'Cpus = error' 'MemoryMb = "1 GB"' 'Gpus = {}' 'Jobs = "x"' \
		'Ended = now'; do
		verdict true "$reserved; Elbowroom$bad"
	done

	verdict true "$backfill" 'MaxRuntime = 60'
	verdict false "$reserved" 'MaxRuntime = 60'
	for bad in 501 0 -1 '"60"' error 9223372036854775807; do
		verdict false "$backfill" "MaxRuntime = $bad"
	done
	verdict false "$reserved" 'ElbowroomEnded = 1; ElbowroomJobs = 0'

	local listed="$backfill; ElbowroomBackfillOwners = \"ann,bo\""
	verdict true "$listed" 'Owner = "bo"'
	verdict false "$listed" 'Owner = "bob"'
	verdict false "$listed" 'Owner = "bo"; MaxRuntime = 600'
	verdict false "$listed" 'Owner = "bo"; RequestCpus = 2'
	verdict false "$listed; ElbowroomBackfillUntil = now - 1" 'Owner = "bo"'

	# A GPU reservation leaves a core spare, and a high-memory one only once the memory is free.
	verdict true "$reserved; ElbowroomCpus = 1; ElbowroomGpus = 2; GPUs = 1"
	verdict false "$reserved; ElbowroomCpus = 1; ElbowroomGpus = 2; GPUs = 1" 'RequestGPUs = 1'
	verdict true "$reserved; ElbowroomCpus = 1; ElbowroomMemoryMb = 3968"
	verdict false "$reserved; ElbowroomCpus = 1; ElbowroomMemoryMb = 4096"

	verdict false "$drained; $shape"
	verdict true "$drained - 100; $shape"
	verdict true "$drained; $shape; LastDrainStartTime = now - 50; ElbowroomEnded = now - 1"
	verdict false "$drained; $shape; LastDrainStartTime = now - 50; ElbowroomEnded = now - 99"
	verdict true "$drained; $shape; ChildElbowroomServed = {0, 1}"
}
