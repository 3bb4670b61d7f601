#!/usr/bin/env bats
# max_share bounds what making room takes from small jobs. It does not decide between wide ones.

load ../lib/common
load ../lib/scene

DAY=86400

# refused OWNER CODE: that is the code of the note on the owner's jobs.
refused() { assert_equal "$(csv-rows note owner,code <plan.csv | sed -n "s/^$1|//p")" "$2"; }

@test "share: 2-core jobs that fill it do not keep out jobs for many GPUs or much memory" {
	planning 'method = reserve' 'max_concurrent = 4'
	local name
	for name in w1 w2 w3; do machine "$name" 8 4x2,owner=bob; done
	idle bob 50x2
	idle sam 50x1
	machine gpu 8 4x1,gpus=1 4x1 TotalSlotGPUs=4
	machine ram 8 8x1,memory=8000 TotalSlotMemory=262144
	idle gil 1x1 RequestGPUs=4 QDate=$((NOW - 30 * DAY))
	idle meg 1x1 RequestMemory=260000 QDate=$((NOW - 30 * DAY))
	plan
	assert_equal "$(begun)" $'gpu gil 1\nram meg 1'
	refused bob max-share
}

@test "share: beyond it, jobs that starve for one resource get room one at a time, the longest waiting first" {
	planning 'method = reserve' 'max_concurrent = 4'
	local name
	for name in w1 w2 w3; do machine "$name" 8 4x2,owner=bob 'START=TARGET.Owner == "bob"'; done
	machine gpu 8 4x1,gpus=1 4x1 TotalSlotGPUs=4 TotalSlotMemory=210000
	machine ram 8 8x1,memory=8000 TotalSlotMemory=262144
	idle gil 1x1 RequestGPUs=1 RequestMemory=209000 QDate=$((NOW - DAY + 60))
	idle meg 1x1 RequestMemory=260000 QDate=$((NOW - DAY + 30))
	begins
	refused gil max-share
	refused meg max-share
	later 60
	begins 'ram meg 1'
	refused gil max-share
	obey
	later 600
	dequeue meg
	machine ram 8 1x1,owner=meg,memory=260000,age=10 TotalSlotMemory=262144
	begins 'gpu gil 1'
}

@test "share: no kept room is given up for an older job, nor while a starving job's room is coming" {
	local queued
	planning 'method = reserve' 'max_concurrent = 2'
	for queued in "$((NOW - 7200))|" "$((NOW - 30 * DAY))|ann 1"; do
		new_scene
		full 2 16
		machine w1 16 2x8,owner=pilot
		machine w2 16 2x8,owner=pilot
		idle pilot 50x8
		idle ann 1x16 "QDate=${queued%|*}"
		plan
		assert_equal "$(begun | cut -d" " -f2-)" "${queued#*|}"
		assert_equal "$(csv-rows action keep_cpus <plan.csv | grep -c '^8$')" 2
	done
}

@test "share: a job that priority puts first gets room at once, and the others' room is not kept" {
	full 2 16
	machine w1 16 2x8,owner=pilot
	machine w2 16 2x8,owner=pilot
	idle pilot 50x8 QDate=$((NOW - 7200))
	idle ann 1x16 'VO="ops"'
	planning 'method = reserve' 'max_concurrent = 2'
	begins
	refused ann max-share
	planning 'method = reserve' 'max_concurrent = 2' '[demand]' 'priority = VO =?= "ops"'
	begins '* ann 1'
	refused pilot max-share
	assert [ "$(csv-rows action keep_cpus <plan.csv | grep -c '^8$')" -lt 2 ]
}

@test "share: jobs that fit and never start do not use it up for others" {
	planning 'method = reserve' 'max_concurrent = 2'
	full 2 8
	machine own1 16 'START=TARGET.Owner == "odd"'
	machine own2 16 'START=TARGET.Owner == "odd"'
	idle odd 4x8 QDate=$((NOW - 10 * DAY)) 'Requirements=regexp("own", TARGET.Name)'
	idle bob 2x8
	begins 'n1 bob 1' 'n2 bob 1'
	verdicts 'odd|4|fits' 'bob|2|blocked'
}

@test "share: jobs that fit do use it if their like runs" {
	planning 'method = reserve' 'max_concurrent = 2'
	full 2 8
	machine own1 16 1x8,owner=odd 'START=TARGET.Owner == "odd"'
	machine own2 16 'START=TARGET.Owner == "odd"'
	idle odd 3x8 QDate=$((NOW - 7200)) 'Requirements=regexp("own", TARGET.Name)'
	idle bob 2x8
	begins
	refused bob max-share
}
