#!/usr/bin/env bats

load ../lib/common
load ../lib/scene

HOUR=3600

# Wide jobs have half of 16 cores. Bob's wait for n2; ann's needs 8 core-hours, and idles none.
rivals() {
	unlimited reserve "${@:2}"
	finished ann 5x8 $HOUR
	machine n1 8 8x1,limit=7200
	machine n2 8 4x2,owner=bob 'START=TARGET.Owner == "bob"'
	idle ann 1x8
	idle bob "$1x2" 'Requirements=TARGET.Name == "slot1@n2"'
}

after() {
	later "$1"
	machine n1 8 8x1,limit=7200
}

@test "in a pool that is not full, a job waits as long as it would delay the other wide jobs" {
	rivals 4
	begins
	noted delays-others
	says plan.csv note '4 other wide jobs by about 4.0 hours'
	after $((7 * HOUR / 2))
	begins
	after $((HOUR / 2))
	begins 'n1 ann 1'
}

@test "but for no more than a week" {
	rivals 200
	after $((167 * HOUR))
	begins
	after $HOUR
	begins 'n1 ann 1'
}

@test "nor does another job's clearing pass to it meanwhile" {
	rivals 4
	idle cat 1x4 'Requirements=TARGET.Name == "slot1@n1"'
	begins 'n1 cat 1'
	obey
	dequeue cat
	later 60
	ends 'n1 unneeded'
}

@test "it does not wait in a full pool, since small jobs would take the cores" {
	rivals 4
	idle tom 9x1 Requirements=false
	begins
	idle sam 9x1
	begins 'n1 ann 1'
}

@test "nor where only small jobs run" {
	rivals 4
	machine n2 8 8x1,limit=7200 'START=TARGET.Owner == "sam"'
	idle bob 4x2
	plan
	refute grep -q delays-others plan.csv
	assert [ -n "$(begun)" ]
}

@test "nor if the priority setting puts it first" {
	rivals 4 '[demand]' 'priority = Owner == "ann"'
	begins 'n1 ann 1'
}
