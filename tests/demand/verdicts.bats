#!/usr/bin/env bats
# analyze-demand, from ads to verdicts.
# shellcheck disable=SC2089,SC2090 # the quotes are those of ClassAd strings

load ../lib/common
load ../lib/scene

@test "verdicts: each of the six, with a reason and the fixed columns" {
	machine n1 8 8x1
	machine n2 4 2x1
	machine n3 16 1x16
	idle ann 3x1
	idle bob 1x2
	idle cat 2x8
	idle dan 1x16
	idle eve 1x32
	idle fay 1x4 'Requirements=noSuchFunction(TARGET.Name)'
	analyze
	shows demand.csv demand owner,count,cpus,memory_mb,gpus,verdict 'bob|1|2|2048|0|fits' \
		'cat|2|8|8192|0|blocked' 'dan|1|16|16384|0|waiting-turn' 'eve|1|32|32768|0|nowhere' \
		'fay|1|4|4096|0|unknown' 'ann|3|1|1024|0|small'
	coded demand.csv demand fits slot1@n2
	coded demand.csv demand no-room slot1@n1
	coded demand.csv demand unevaluable noSuchFunction
	assert_equal "$(csv-rows demand reason <demand.csv | grep -c .)" 6
}

@test "verdicts: a group is split where the room ends, and both parts keep its name" {
	machine n1 16 7x1
	machine n2 8 4x1
	machine n3 8 8x1
	idle ann 5x4
	analyze
	verdicts 'ann|3|fits' 'ann|2|blocked'
	assert_equal "$(csv-rows demand demand <demand.csv | uniq)" "$(csv-rows group demand <snapshot.csv)"
}

@test "verdicts: free room is given out once, by priority and then by age" {
	machine n1 8
	machine n2 8 8x1
	idle ann 1x8 JobPrio=5
	idle bob 1x8 JobPrio=0 QDate=$((NOW - 7200))
	analyze
	verdicts 'bob|1|fits' 'ann|1|blocked'
	planning '[demand]' 'priority = JobPrio'
	analyze
	verdicts 'ann|1|fits' 'bob|1|blocked'
}

@test "verdicts: memory, GPUs and disk count as cores do" {
	machine n1 16 TotalSlotGPUs=2 4x1,memory=7000,disk=200000 2x1,gpus=1,memory=128
	idle ann 1x1 RequestMemory=16384
	idle bob 1x2 RequestGPUs=2
	idle cat 1x2 RequestDisk=900000
	idle dan 1x1 RequestMemory=65536
	idle eve 1x2 RequestGPUs=4
	idle fay 1x2 RequestDisk=2000000
	analyze
	verdicts 'ann|1|blocked' 'bob|1|blocked' 'cat|1|blocked' 'dan|1|nowhere' 'eve|1|nowhere' 'fay|1|nowhere'
}

@test "verdicts: nowhere names the job's Requirements, the machine's START, or the size" {
	local case
	machine n1 8 8x1 'START=TARGET.Owner != "bob"'
	for case in 'ann 1x4 Requirements=TARGET.OpSys=="WINDOWS"|no-match TARGET.OpSys' \
		'bob 1x4|no-match TARGET.Owner' 'cat 1x9|no-match 9 8'; do
		# shellcheck disable=SC2086
		idle ${case%|*}
		analyze
		verdicts "${case%% *}|1|nowhere"
		# shellcheck disable=SC2086
		coded demand.csv demand ${case#*|}
		dequeue "${case%% *}"
	done
}

@test "verdicts: a job that would be blocked but for one as large waits its turn" {
	machine n1 12 1x8 4x1
	idle ann 1x8
	analyze
	verdicts 'ann|1|waiting-turn'
	machine n1 16 1x8 8x1
	analyze
	verdicts 'ann|1|blocked'
}

@test "verdicts: the wide and min_wait settings say what is small" {
	machine n1 8 8x1
	idle ann 1x4 QDate=$((NOW - 9000))
	idle bob 1x8 QDate=$((NOW - 3600))
	idle cat 1x8 QDate=$((NOW - 3599))
	planning '[demand]' 'wide = RequestCpus >= 8' 'min_wait = 1h'
	analyze
	verdicts 'bob|1|blocked' 'cat|1|small' 'ann|1|small'
	coded demand.csv demand min-wait 1h
}

@test "verdicts: room on a draining or stale machine is not free, but on a static slot it is" {
	machine n1 8
	draining n1 maintenance
	machine n2 8 LastHeardFrom=$((NOW - 901))
	machine n3 8 8x1
	idle ann 2x4
	analyze
	verdicts 'ann|2|blocked'
	machine n4 8 PartitionableSlot=
	analyze
	verdicts 'ann|1|fits' 'ann|1|blocked'
}

@test "verdicts: room that was made for one demand is not given to an older one" {
	unlimited reserve
	machine n1 8 8x1
	idle ann 1x8
	cycle
	machine n1 8
	idle bob 1x4 QDate=$((NOW - 7200))
	analyze
	verdicts 'bob|1|blocked' 'ann|1|fits'
}

@test "verdicts: the table for people adds up rows that read alike" {
	machine n1 8 8x1
	idle ann 2x1 MaxRuntime=600
	idle ann 3x1 MaxRuntime=7200 QDate=$((NOW - 7500))
	idle bob 1x8
	analyze
	run analyze-demand --format text <snapshot.csv
	assert_line 'Pool at 2026-03-02 12:00 UTC: 1 machine, 8 cores (0 free), 8 running jobs'
	assert_line --regexp '^bob-8c-[0-9a-f]+ +1  8 cores, 8 GB +10m  blocked  [a-z]+ '
	assert_line --regexp '^ann-1c-[0-9a-f]+ +5  1 core, 1 GB +2h 5m  small'
	assert_equal "$(grep -c ann- <<<"$output")" 1
}

@test "disk is printed where it tells two sizes apart" {
	machine n1 8 8x1
	idle ann 1x4 RequestDisk=262144
	idle ann 1x4 RequestDisk=524288
	idle ann 1x8 RequestDisk=524288
	analyze
	run analyze-demand --format text <snapshot.csv
	assert_line --partial '4 cores, 4 GB, 256 MB of disk'
	assert_line --partial '4 cores, 4 GB, 512 MB of disk'
	assert_line --regexp '8 cores, 8 GB  '
}

@test "disk is printed where it is what is short" {
	unlimited reserve
	machine n1 8 2x1,disk=450000
	idle ann 1x4 RequestDisk=524288
	begins 'n1 ann 1'
	coded demand.csv demand no-room slot1@n1 '100000 KB'
	coded plan.csv action begun '4 cores' '4 GB' '512 MB'
}
