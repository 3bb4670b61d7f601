#!/usr/bin/env bats
# A machine's owners, whose jobs its RANK prefers, come before any reservation for a guest.

load ../lib/common
load ../lib/scene

OWNED='Rank=(Owner =?= "news") * 10'

@test "a guest's clearing prefers a machine without owners, and an owner's does not" {
	unlimited reserve
	machine cheap 8 8x1,limit=3700 "$OWNED"
	machine dear 8 8x1,limit=30000
	idle bob 1x8
	begins 'dear bob 1'
	idle bob 1x8 RequestMemory=9000
	makes_room_for 2
	dequeue bob
	idle news 1x8
	begins 'cheap news 1'
	shows plan.csv action rank 10
}

@test "a reservation for a guest turns other guests away, and not the owners" {
	unlimited reserve
	machine n1 8 6x1 "$OWNED"
	idle bob 1x8
	cycle
	idle news 1x1
	idle cy 1x1
	idle news 1x2
	analyze
	verdicts 'bob|1|blocked' 'news|1|fits' 'cy|1|small' 'news|1|small'
	why --machines machines.ads --jobs jobs.ads --now "$NOW" --format csv 2.0 3.0 >why.csv
	assert_equal "$(mlr --icsv --onidx cut -f owner,code why.csv)" $'news fits\ncy turned-away'
}

@test "with evict = no a machine with owners is reserved, not drained" {
	not_drained() {
		machine n1 8 8x1 "$OWNED"
		idle bob 1x8
		plan
		assert_equal "$(csv-rows action action,method <plan.csv | head -n 1)" 'reserve|reserve'
		machine n1 8 8x1 Rank=0.0
		plan
		assert_equal "$(csv-rows action method <plan.csv | head -n 1)" "$METHOD"
	}
	by_each_method not_drained
}

@test "an owner's job, or one on a claim from before, is no sign that the reservation fails" {
	unlimited reserve
	machine n1 8 8x1 "$OWNED"
	idle bob 1x8
	cycle 250
	machine n1 8 6x1 1x1,owner=news,age=10,rank=10 1x1,age=10,claimed=4000
	ends
	machine n1 8 6x1 1x1,age=10
	ends 'n1 failed'
}
