#!/usr/bin/env bats
# Startds with several slots, backfill slots and GPUs.

load ../lib/common
load ../lib/scene

# plan_recorded NAME: plans for the ads in that folder of tests/recorded.
plan_recorded() {
	configure '[pool]' 'host = pool.test' '[plan]' 'method = reserve' 'max_concurrent = 100%' \
		'[demand]' 'max_share = 100%'
	snapshot --machines "$(recorded "$1/machines.ads")" --jobs "$(recorded "$1/jobs.ads")" >snapshot.csv
	analyze-demand <snapshot.csv >demand.csv
	plan-drain <demand.csv >plan.csv
}

# static NAME CORES [ATTRIBUTE=VALUE...]: a static slot that runs a job.
static() {
	machine "$1" "$2" PartitionableSlot= 'State="Claimed"' 'Activity="Busy"' "JobStart=$((NOW - 3600))" "${@:3}"
}

@test "the recorded pool with several slots: they are cleared, and each core counts once" {
	plan_recorded several-slots
	shows plan.csv totals machine_count,cpus '5|31'
	run csv-rows action action,machine,cpus,shares_startd <plan.csv
	assert_line 'reserve|slot1@n5@pool.test|5|yes'
	assert_line --regexp '^reserve\|slot(2@n2|1@n3)@pool.test\|4\|yes$'
	run csv-rows machine slot_type <snapshot.csv
	assert_equal "${lines[*]}" 'partitionable shared shared partitionable shared shared static backfill'
}

@test "two slots of a startd are reserved at once, and drained one at a time" {
	two_slots() {
		unlimited "$METHOD" 'evict = yes'
		machine a 8 8x1
		machine slot2@a 4 4x1
		idle ann 1x8
		idle bob 1x4 'Requirements=TARGET.Name == "slot2@a"'
		if [[ $METHOD == reserve ]]; then
			begins 'a ann 1' 'slot2@a bob 1'
		else
			makes_room_for 1
			noted shared-startd
		fi
	}
	by_each_method two_slots
}

@test "a drain of a startd is one clearing and one start, with the idle cores of every slot" {
	unlimited drain 'per_hour = 2' 'evict = yes'
	machine a 8 8x1
	machine slot2@a 4 4x1
	machine b 8 8x1
	idle ann 1x4 'Requirements=TARGET.Name == "slot2@a"'
	cycle
	draining a elbowroom $((NOW - 60))
	machine a 8 5x1
	machine slot2@a 4 3x1
	idle bob 1x8
	begins 'b bob 1'
	acts 'drain|slot1@b'
	shows plan.csv clearing machine,ours,idle_cpus 'slot2@a|yes|4'
	shows plan.csv totals clearing_cpus,unwanted_cpus '4|0'
	dequeue ann
	dequeue bob
	plan
	acts 'cancel|slot2@a'
}

@test "a drain that shows on the other slot first is not cancelled" {
	unlimited drain 'evict = yes'
	machine a 8 8x1
	machine slot2@a 4 4x1
	idle ann 1x4 'Requirements=TARGET.Name == "slot2@a"'
	cycle
	draining a elbowroom $((NOW - 60))
	advertise slot2@a Draining= DrainReason= DrainingRequestId= LastDrainStartTime= Requirements=START \
		'START=MY.ElbowroomRefuses =!= true'
	plan
	refute_regex "$(csv-rows action action <plan.csv)" cancel
	shows plan.csv clearing machine,ours 'slot2@a|yes'
}

@test "another's drain of a startd is listed once" {
	machine a 8 5x1
	machine slot2@a 4 3x1
	draining a repairs
	draining slot2@a repairs
	plan
	shows plan.csv clearing machine,ours,idle_cpus 'slot1@a||4'
}

@test "with evict = no a startd with several slots is reserved, not drained" {
	only_reserved() {
		machine a 8 8x1
		static slot2@a 1
		idle ann 1x8
		plan
		assert_equal "$(csv-rows action action,machine,method <plan.csv | grep slot)" 'reserve|slot1@a|reserve'
	}
	by_each_method only_reserved
}

@test "a drain costs the cores of the other slots too, and a reservation does not" {
	costs() {
		unlimited "$METHOD" 'evict = yes'
		machine slot2@a 4 4x1,limit=3700
		machine a 8 7x1,limit=3700 1x1,limit=7200
		machine b 8 7x1,limit=3700 1x1,limit=7800
		idle ann 1x8
		if [[ $METHOD == reserve ]]; then begins 'a ann 1'; else begins 'b ann 1'; fi
	}
	by_each_method costs
}

@test "no drain begins where the machines setting leaves out another slot" {
	unlimited drain 'evict = yes' 'machines = Name != "slot2@a"'
	machine a 8 8x1
	machine slot2@a 4 4x1
	idle ann 1x8
	begins
	noted shared-startd
}

@test "a backfill slot is never cleared, and the cores that its jobs use are not idle" {
	unlimited reserve
	machine a 8 8x1
	machine slot2@a 8 BackfillSlot=true
	advertise slot2@a 'Requirements=TARGET.BackfillJob =?= true'
	idle ann 1x8
	cycle
	machine a 8 3x1
	machine slot2@a 8 1x4 BackfillSlot=true
	plan
	shows plan.csv totals machine_count,cpus,busy_cpus,wide_cpus,backfill_cpus,clearing_cpus '1|8|3|0|4|1'
	shows plan.csv clearing machine,idle_cpus 'slot1@a|1'
}

@test "idle GPUs make a machine dearer, by gpu_cost" {
	machine a 8 7x1,limit=3700 1x1,limit=7200 TotalSlotGPUs=2
	machine b 8 7x1,limit=3700 1x1,limit=9000
	idle ann 1x8
	unlimited reserve
	begins 'b ann 1'
	unlimited reserve 'gpu_cost = 0'
	begins 'a ann 1'
	coded plan.csv action begun 2.0 GPU-hours
}

@test "the recorded pool with idled GPUs: the jobs are told of the reservation, and the GPUs counted" {
	plan_recorded gpus-idled
	run csv-rows demand owner,count,verdict,code <demand.csv
	assert_line 'alice|2|blocked|reserved'
	run csv-rows note owner,code <plan.csv
	assert_line 'alice|reserved'
	shows plan.csv totals clearing_gpus 2
}

@test "a reservation for a CPU job lets in the jobs for its GPUs that leave its room possible" {
	unlimited reserve
	machine a 6 6x1 TotalSlotGPUs=4
	idle ann 1x4
	cycle 600
	machine a 6 3x1 1x1,gpus=1,age=100 TotalSlotGPUs=4
	idle bob 2x1 RequestGPUs=1
	ends
	run csv-rows demand owner,count,code <demand.csv
	assert_line 'bob|1|fits'
	assert_line 'bob|1|reserved'
}

@test "the report counts backfilled cores as busy, and idle GPUs" {
	unlimited reserve
	machine a 8 8x1 TotalSlotGPUs=2
	idle ann 1x8
	cycle
	machine a 8 1x1 TotalSlotGPUs=2
	machine slot2@a 8 6x1 BackfillSlot=true
	plan
	apply-drain --dry-run --ledger ledger <plan.csv >/dev/null
	run report --ledger ledger --day 2026-03-02 --format csv
	assert_line machines,1
	assert_line backfill_core_hours,0.1
	assert_line clearing_idle_core_hours,0.0167
	assert_line clearing_idle_gpu_hours,0.0333
	run report --ledger ledger --day 2026-03-02
	assert_line --regexp '^ *backfilled .* 75(\.0)?%$'
	assert_output --partial GPU-hours
}

@test "no drain begins while the ad of another slot is stale, since its jobs are not known" {
	stale_neighbour() {
		unlimited "$METHOD" 'evict = yes'
		machine a 8 8x1
		machine slot2@a 4 4x1 LastHeardFrom=$((NOW - 7200))
		idle ann 1x8
		if [[ $METHOD == reserve ]]; then
			begins 'a ann 1'
		else
			begins
			noted stale
		fi
	}
	by_each_method stale_neighbour
}

@test "max_concurrent is told in slots, which is what it counts" {
	planning 'method = reserve' 'max_concurrent = 2' '[demand]' 'max_share = 100%'
	machine a 8 8x1
	machine slot2@a 8 8x1
	machine slot3@a 8 8x1
	idle ann 3x8
	plan
	noted max-concurrent 2 slots
}
