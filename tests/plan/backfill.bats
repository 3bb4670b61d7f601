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
