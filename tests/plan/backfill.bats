#!/usr/bin/env bats
# plan-drain: which small jobs may run while a reservation gathers its room.

load ../lib/common
load ../lib/scene

@test "backfill: short jobs may backfill until the room is due, and no longer" {
	unlimited reserve
	machine n1 8 1x1,limit=10800
	idle ann 1x8
	idle sam 9x1 MaxRuntime=600
	plan
	due=$(csv-rows action backfill_until <plan.csv)
	((due > NOW + 600 && due <= NOW + 7200))
}

# backfills OWNERS: plans, and exactly these may backfill without declaring a limit.
backfills() {
	plan
	shows plan.csv action backfill_owners,owner "$1|ann"
}

@test "backfill: by enough history that ends in time, unless a running job belies it" {
	unlimited reserve
	machine n1 8 1x1,limit=10800
	idle ann 1x8
	for owner in brief slow few declares; do finished $owner 19x1 1500; done
	finished brief 1x1 1500
	finished declares 1x1 1500
	finished slow 19x1 9000
	for owner in brief slow few new; do idle $owner 9x1; done
	idle declares 9x1 MaxRuntime=9000
	backfills brief
	unlimited reserve 'learn_backfill = no'
	backfills ''
	unlimited reserve
	machine n2 1 1x1,owner=brief,age=3100
	backfills ''
}

@test "backfill: by history stops when the room is overdue, however far off it then seems" {
	unlimited reserve 'lease = 12h'
	machine n1 8 1x1,limit=10800
	idle ann 1x8
	finished brief 20x1 1500
	idle brief 9x1
	backfills brief
	obey
	later 28800
	machine n1 8 1x1,limit=36000
	backfills ''
}

@test "backfill: jobs that came as backfill never earn time for more of it" {
	unlimited reserve
	machine n1 8 8x1,limit=7200
	idle ann 1x8
	idle sam 9x1 MaxRuntime=3000
	cycle 60
	machine n1 8 8x1,age=10,limit=3000
	plan
	shows plan.csv action action,backfill_until 'renew|'
}

@test "backfill: nor does one that has its claim and has yet to start" {
	unlimited reserve
	machine n1 8 8x1,limit=7200
	idle ann 1x8
	idle sam 9x1 MaxRuntime=3000
	cycle 400
	machine n1 8 7x1,age=10,limit=3000 1x1,age=
	plan
	shows plan.csv action action,backfill_until 'renew|'
}

# barred OWNERS: plans, and these owners' declared limits count for nothing.
barred() {
	plan
	shows plan.csv action overrun_owners "$1"
}

@test "backfill: an owner whose jobs overrun their limits, now or lately, is barred, and no other" {
	unlimited reserve
	machine n1 8 8x1,limit=10800
	idle ann 1x8
	for owner in honest liar; do idle $owner 9x1 MaxRuntime=60; done
	machine n2 2 1x1,owner=honest,age=62,limit=60 1x1,owner=liar,age=20,limit=60
	barred ''
	machine n2 1 1x1,owner=liar,age=100,limit=60
	barred liar
	machine n2 1 1x1
	finished liar 5x1 600 60
	finished honest 30x1 20 60
	finished honest 1x1 600 60
	barred liar
	(($(csv-rows action backfill_until <plan.csv) > NOW))
}

# A machine whose room for ann is due in about two hours.
reserving() {
	unlimited reserve
	machine n1 8 1x1,limit=10800
	idle ann 1x8
}

@test "backfill: an owner's short program is named, and their long one is not" {
	reserving
	finished sam 20x1 600 'Cmd = "/short"'
	finished sam 20x1 30000 'Cmd = "/long"'
	NOW=$((NOW - 86400)) finished sam 1x1 600
	idle sam 9x1 'Cmd="/short"'
	backfills 'sam 0 /short'
	idle sam 9x1 'Cmd="/long"'
	idle sam 9x1 'Cmd="/new"'
	backfills 'sam 0 /short'
	machine n2 1 1x1,program=/long,age=3100
	backfills 'sam 0 /short'
	machine n2 1 1x1,program=/short,age=3100
	backfills ''
}

@test "backfill: the widest name is used, and a batch only where the program says too little" {
	reserving
	finished sam 20x1 600 'Cmd = "/run"' 'JobBatchName = "quick"'
	idle sam 9x1 'Cmd="/run"' 'JobBatchName="quick"'
	backfills sam
	finished sam 20x1 30000 'Cmd = "/run"' 'JobBatchName = "slow"'
	idle sam 9x1 'Cmd="/run"' 'JobBatchName="slow"'
	backfills 'sam 0 /run quick'
}

@test "backfill: a cluster's own runs count while no other cluster of its program waits" {
	reserving
	finished sam 20x1 30000 'Cmd = "/run"' 'GlobalJobId = "ap1#90.0#1"'
	finished sam 20x1 600 'Cmd = "/run"' 'GlobalJobId = "ap1#2.0#1"'
	idle sam 9x1 'Cmd="/run"'
	backfills 'sam 0 /run'
	idle sam 9x1 'Cmd="/run"'
	backfills ''
}

@test "backfill: a few long runs of a program outweigh its owner's many short ones" {
	reserving
	finished sam 200x1 600 'Cmd = "/short"'
	finished sam 4x1 30000 'Cmd = "/long"'
	idle sam 9x1 'Cmd="/long"'
	backfills sam
	finished sam 1x1 30000 'Cmd = "/long"'
	backfills ''
}

@test "backfill: jobs that end long before their limit are named with it" {
	reserving
	finished sam 20x1 3 86400
	finished sam 20x1 30000 90000
	finished tom 20x1 3
	idle sam 9x1 MaxRuntime=86400
	idle sam 9x1 MaxRuntime=90000
	idle tom 9x1 MaxRuntime=86400
	backfills 'sam 86400'
}

@test "backfill: one-job clusters stay one demand, and START does not read what would split them" {
	reserving
	finished sam 20x1 600 'Cmd = "/short"' 'JobBatchName = "b"'
	finished sam 20x1 30000 'Cmd = "/short"'
	finished tom 20x1 600 'Cmd = "/short"'
	finished tom 20x1 30000 'Cmd = "/long"'
	idle sam 9x1 'Cmd="/short"' 'JobBatchName="b"'
	idle tom 9x1 'Cmd="/short"'
	backfills 'sam 0 /short b,tom 0 /short'
	for n in {1..60}; do idle grid 1x1 "JobBatchName=\"dag$n\""; done
	backfills 'tom 0 /short'
	for n in {1..60}; do idle grid 1x1 "Cmd=\"/spool/$n\""; done
	backfills ''
	shows snapshot.csv group owner,count 'ann|1' 'sam|9' 'tom|9' 'grid|120'
	shows snapshot.csv origin program,batch,cluster '||ap1#1' '||ap1#2' '||ap1#3' '||'
}

@test "backfill: a program that a list cannot hold is not named" {
	reserving
	finished sam 20x1 30000
	for program in /a,tom '/a b' "/$(printf %0300d 0)"; do
		finished sam 20x1 600 "Cmd = \"$program\""
		idle sam 9x1 "Cmd=\"$program\""
	done
	backfills ''
}

@test "backfill: a running job is expected to last as its cluster does, or else its program" {
	unlimited reserve
	idle ann 1x8
	NOW=$((NOW - 86400)) finished sam 1x1 600
	finished sam 30x1 4000 'Cmd = "/run"' 'GlobalJobId = "ap1#90.0#1"'
	finished sam 10x1 500 'Cmd = "/run"' 'GlobalJobId = "ap1#91.0#1"'
	finished sam 10x1 1500 'Cmd = "/other"'
	for case in 'cluster=91,program=/run 500' 'program=/other 1500' 'program=/run 4000'; do
		machine n1 8 "1x1,age=1,${case% *}"
		plan
		assert_equal "$((($(csv-rows action expected <plan.csv) - NOW + 250) / 500 * 500))" "${case#* }"
	done
}

@test "backfill: allowed_execute_duration is a limit, and the lesser of two counts" {
	reserving
	idle sam 1x1 AllowedExecuteDuration=600
	idle tom 1x1 AllowedExecuteDuration=700 MaxRuntime=86400
	idle uma 1x1 AllowedExecuteDuration=86400 MaxRuntime=800
	plan
	shows snapshot.csv group owner,limit_s 'ann|' 'sam|600' 'tom|700' 'uma|800'
}
