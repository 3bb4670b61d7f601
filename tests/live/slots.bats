#!/usr/bin/env bats
# Startds with several slots, backfill slots and GPUs, on a real pool.

load ../lib/common
load live
load machines

teardown() { stop_pool; }

# use_method METHOD [PLAN_SETTING...]
use_method() {
	configure_pool '[plan]' "method = $1" 'max_concurrent = 100%' "${@:2}" '[demand]' 'max_share = 100%'
}

in_slot() { echo "requirements = TARGET.SlotID == $1"; }

two_slots() {
	start_pool 4 "$EXECUTE_CONF" "$(condor_config 'SLOT_TYPE_1 = 50%' 'NUM_SLOTS_TYPE_1 = 2' "$@")"
	favour alice
	submit_finishable alice 8 "$(in_slot 1)"
	submit_finishable alice 8 "$(in_slot 2)"
	eventually running 4
	eventually slots_are 4 'DynamicSlot && Activity == "Busy"'
}

reserved() { slots_are "$1" "PartitionableSlot && ElbowroomReserved && (${2:-true})"; }

@test "a wide job starts in one slot while the other keeps starting small jobs, and both can be reserved" {
	two_slots
	use_method reserve
	submit bob 1 "$FOREVER" 'request_cpus = 2' "$(in_slot 2)"
	cycle_until reserved 1 'SlotID == 2'
	reserved 1
	finish 1.0 2.0
	eventually running 1 'ClusterId == 1 && ProcId == 2'
	eventually slots_are 1 'PartitionableSlot && SlotID == 2 && Cpus == 1'
	negotiate
	running 1 'ClusterId == 2'

	submit bob 1 "$FOREVER" 'request_cpus = 2' 'request_memory = 256' "$(in_slot 1)"
	cycle_until reserved 2
	finish 2.1
	eventually running 1 'ClusterId == 3'
	cycle_until slots_are 1 'PartitionableSlot && SlotID == 2 && ElbowroomEnding == "taken"'
	reserved 1 'SlotID == 1 && ElbowroomMemoryMb == 256'
	finish 1.1 1.2
	eventually running 2 'Owner == "bob"'
	no_job_restarted
}

# drains_for_one_slot METHOD [CONFIG_LINE...]: with evict = yes, the site's retirement time is what
# protects the jobs.
drains_for_one_slot() {
	two_slots 'MAXJOBRETIREMENTTIME = 86400' "${@:2}"
	use_method "$1" 'evict = yes'
	submit bob 1 "$FOREVER" 'request_cpus = 2' "$(in_slot 2)"
	cycle_until slots_are 2 'PartitionableSlot && Draining'
	finish 2.0 2.1
	cycle_until running 1 'Owner == "bob"'
	running 2 'ClusterId == 1'
	cycle_until slots_are 1 'PartitionableSlot && ElbowroomEnding == "taken"'
	slots_are 1 'PartitionableSlot && ElbowroomSince =!= undefined'
	no_job_restarted
}

@test "with evict = no, method drain only reserves a slot that shares its startd" {
	two_slots
	use_method drain
	submit bob 1 "$FOREVER" 'request_cpus = 2' "$(in_slot 2)"
	cycle_until reserved 1 'SlotID == 2 && ElbowroomMethod == "reserve"'
	finish 2.0 2.1
	cycle_until running 1 'Owner == "bob"'
	slots_are 0 'LastDrainStartTime =!= undefined'
	no_job_restarted
}

@test "with evict = yes, a drain for one slot ends when that slot has room, and evicts nothing from the other" {
	drains_for_one_slot drain
}

@test "so does a drain by condor_defrag" {
	drains_for_one_slot defrag "$(<"$ROOT/etc/condor/central-manager.conf")" 'DEFRAG_INTERVAL = 2' \
		'DEFRAG_UPDATE_INTERVAL = 2'
}

@test "the cores that a reservation gathers run evictable jobs until the wide job starts" {
	start_pool 4 "$ROOT/etc/condor/recipes/backfill-slot.conf" "$EXECUTE_CONF"
	use_method reserve
	favour alice
	submit_finishable alice 8
	eventually running 4
	# A job that is matched to an older ad of the backfill slot leaves that slot stuck.
	eventually slots_are 1 'PartitionableSlot && SlotID == 2 && Cpus == 0'
	submit alice 4 "$FOREVER" '+BackfillJob = true'
	submit bob 1 "$FOREVER" 'request_cpus = 3'
	cycle_until reserved 1
	finish 1.0 1.1
	eventually running 2 'BackfillJob =?= true'
	totals_are() { [[ $(plan | csv-rows totals machine_count,cpus,busy_cpus,backfill_cpus,clearing_cpus) == "$1" ]]; }
	eventually totals_are '1|4|2|2|0'
	reserved 1 'SlotID == 1'

	finish 1.2
	eventually running 1 'Owner == "bob"'
	eventually running 0 'BackfillJob =?= true'
	running 1 'ClusterId == 1 && ProcId == 3'
	remove 'BackfillJob =?= true'
	eventually jobs_are 0 'BackfillJob =?= true'
	jobs_are 0 'NumJobStarts > 1 || (NumJobStarts > 0 && JobStatus == 1)'
}

@test "a reservation for a CPU job admits the jobs for its GPUs that leave the room possible" {
	start_pool 4 "$EXECUTE_CONF" "$(condor_config 'MACHINE_RESOURCE_GPUs = GPU-a, GPU-b')"
	use_method reserve
	favour alice
	submit_finishable alice 8
	eventually running 4
	submit bob 1 "$FOREVER" 'request_cpus = 3'
	cycle_until reserved 1
	submit alice 2 "$FOREVER" 'request_gpus = 1'
	finish 1.0 1.1
	eventually running 1 'ClusterId == 3'
	eventually free_cores_are 1
	negotiate
	running 1 'ClusterId == 3'
	told_why() { plan | csv-rows note owner,code | grep -qx 'alice|reserved'; }
	eventually told_why
	cycle
	finish 1.2 1.3
	eventually running 1 'Owner == "bob"'
	no_job_restarted
}
