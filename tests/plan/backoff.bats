#!/usr/bin/env bats
# plan-drain: what is remembered of room that a submitter did not use.

load ../lib/common
load ../lib/scene

# ann's 8-core job leaves the room on n1 unused, and small jobs fill it again.
fails() {
	machine n1 8 8x1
	begins 'n1 ann 1'
	obey
	machine n1 8
	later 60
	cycle 600
	ends 'n1 unused'
	obey
	machine n1 8 8x1
	later 60
}

@test "backoff: it holds for the submitter's other requests" {
	unlimited reserve
	idle ann 1x8
	fails
	dequeue ann
	idle ann 1x8 RequestMemory=8193
	idle ann 1x6
	begins
	shows plan.csv note code backed-off backed-off
}

@test "backoff: it spares another group, other concurrency limits, and a size of job that runs" {
	local attribute
	unlimited reserve
	idle ann 1x8
	fails
	for attribute in 'AccountingGroup="group_b.ann"' 'ConcurrencyLimits="licence"'; do
		dequeue ann
		idle ann 1x8 "$attribute"
		begins 'n1 ann 1'
	done
	dequeue ann
	idle ann 1x4
	begins
	machine w1 4 1x4,owner=ann,limit=9000000
	begins 'n1 ann 1'
}

@test "backoff: afterwards one clearing finds out, before any more begin" {
	unlimited reserve
	idle ann 1x8
	fails
	full 4 8
	idle ann 3x8
	later 7200
	makes_room_for 1
	noted unproven
	machine w1 8 1x8,owner=ann,age=10,limit=9000000
	makes_room_for 4
}

# bob's job takes the room that is made for ann, and ends.
loses_room() {
	machine n1 8 8x1
	begins 'n1 ann 1'
	obey
	later 60
	machine n1 8 1x8,owner=bob,age=10
	ends 'n1 taken'
	obey
	later 60
	machine n1 8 8x1
}

@test "backoff: room that others' wide jobs take was not wasted, and backs nobody off" {
	unlimited reserve
	idle ann 1x8
	loses_room
	loses_room
	begins 'n1 ann 1'
}

@test "backoff: one owner's 1,000 varied jobs that never start cost max_concurrent clearings, and then two more that day" {
	local i start=$NOW machine clearings=0
	planning 'method = reserve' 'max_concurrent = 5' 'lease = 2h'
	full 8 16
	for ((i = 0; i < 1000; i++)); do idle ann "1x$((2 + i % 7))" "RequestMemory=$((2000 + 13 * i))"; done
	while ((NOW < start + 86400)); do
		plan
		obey
		for machine in $(begun | cut -d' ' -f1); do
			clearings=$((clearings + 1))
			machine "$machine" 16
		done
		if csv-rows action ended <plan.csv | grep -q .; then full 8 16; fi
		later 3600
	done
	assert_equal "$clearings" 7
}
