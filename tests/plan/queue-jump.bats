#!/usr/bin/env bats

load ../lib/common
load ../lib/scene

HOUR=3600

# Wide jobs have half of 16 cores. Ann's job needs 8 core-hours, and idles none. Bob's are younger.
rivals() {
	unlimited reserve "${@:2}"
	finished ann 5x8 $HOUR
	finished bob 5x8 $((1000 * HOUR))
	machine n1 8 8x1,limit=7200
	machine n2 8 1x8,owner=bob
	idle ann 1x8
	idle bob "$1x8" "QDate=$NOW"
}

after() {
	later "$1"
	machine n1 8 8x1,limit=7200
}

@test "in a pool that is not full, a job waits as long as it would delay the other wide jobs" {
	rivals 4
	begins
	noted delays-others 4 '4.0 hours' '2026-03-02 15:50'
	after $((7 * HOUR / 2))
	begins
	after $((HOUR / 2))
	begins 'n1 ann 1'
}

@test "but only until it starves" {
	rivals 400
	after $((23 * HOUR))
	begins
	noted delays-others '2026-03-03 11:50'
	after $HOUR
	begins 'n1 ann 1'
}

@test "jobs that could not use the machine do not count" {
	rivals 4
	dequeue bob
	idle bob 4x8 'Requirements=TARGET.Name == "slot1@n2"'
	begins 'n1 ann 1'
}

@test "nor do the owner's own" {
	rivals 4
	dequeue bob
	idle ann 4x8 RequestMemory=1000 "QDate=$NOW"
	begins 'n1 ann 1'
}

@test "a drain that condor_defrag chose by itself is not cancelled for that" {
	rivals 4
	unlimited defrag 'steer_defrag = no' 'evict = yes'
	draining n1 'Defrag elbowroom'
	ends
	coded plan.csv action passed-on
}

@test "another job's clearing does not pass to it meanwhile" {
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
	machine n2 8 8x1,limit=14400
	begins 'n1 ann 1' 'n2 bob 1'
}

@test "nor if the priority setting puts it first" {
	rivals 4 '[demand]' 'priority = Owner == "ann"'
	begins 'n1 ann 1'
}

@test "a low priority of a job that is no rival changes nothing" {
	rivals 4 '[demand]' 'priority = Owner != "cat"'
	idle cat 1x8 'Requirements=TARGET.Name == "slot1@n2"'
	begins
	noted delays-others
}

@test "jobs that are deferred are no rivals yet" {
	rivals 4
	dequeue bob
	idle bob 4x8 "DeferralTime=$((NOW + 72 * HOUR))" DeferralPrepTime=300
	begins 'n1 ann 1'
}
