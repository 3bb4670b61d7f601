#!/usr/bin/env bats
# What has gone wrong for others, from HTCondor's public tickets (by number) and its mailing list.
# shellcheck disable=SC2030,SC2031,SC2153 # scene.bash sets NOW and METHOD for each test

load ../lib/common
load ../lib/scene

no_wide_job() {
	full 2 8
	idle sam 20x1
	begins
	noted no-demand
	idle ann 1x8
	cycle
	dequeue ann
	ends 'n1 unneeded'
	[[ $METHOD != defrag ]] || acts 'cancel|slot1@n1' 'defrag-off|'
}
@test "machines drained with no wide job waiting (2994): nothing starts, and clearings end" {
	by_each_method no_wide_job
}

unusable_machines() {
	machine n1 8 1x1 'OpSys="WINDOWS"'
	machine n2 8 1x1 'START=TARGET.Owner != "ann"'
	machine n3 7 1x1
	machine n4 8 1x1 TotalSlotMemory=8000
	idle ann 5x8 'Requirements=TARGET.OpSys == "LINUX"'
	begins
	[[ $METHOD != defrag ]] || acts 'defrag-off|'
	machine n5 8 8x1
	begins 'n5 ann 1'
}
@test "machines drained that no waiting job could use: Requirements, START and size must match" {
	by_each_method unusable_machines
}

@test "an 8-core job waited for 64 cores, with no cancel at the limit (2993): it stops at 8 free" {
	local method
	for method in defrag drain; do
		new_scene
		planning "method = $method" 'max_concurrent = 1' 'per_hour = 1'
		machine n1 64 64x1
		idle ann 1x8
		cycle
		machine n1 64 57x1
		plan
		refute grep -q ^action,cancel plan.csv
		machine n1 64 56x1
		plan
		assert grep -q ^action,cancel,slot1@n1, plan.csv
		coded plan.csv action ready
	done
}

administrators_drain() {
	machine n1 8 1x1
	draining n1 'new disks' $((NOW - 200000))
	seen defrag=off
	plan
	acts
	machine n2 8 8x1
	idle ann 1x8
	begins 'n2 ann 1'
	assert_equal "$(csv-rows action action,machine,since <plan.csv | grep n1)" 'keep|slot1@n1|'
	obey
	later 60
	draining n2 'new disks'
	dequeue ann
	plan
	refute grep -q ^action,cancel plan.csv
}
@test "an administrator's own drain was cancelled (7598): it is never touched, nor counted on" {
	by_each_method administrators_drain
}

empty_machine() {
	local starts=0 i
	machine n1 8
	idle ann 1x8
	begins
	# The job never starts, and small jobs come and go whenever they may.
	machine n1 8 8x1
	for i in 1 2 3 4 5 6; do
		plan
		starts=$((starts + $(begun | wc -l)))
		obey
		later 600
		if ((i < 3)); then machine n1 8; else machine n1 8 8x1,age=0; fi
	done
	assert_equal "$starts" 1
	noted backed-off
}
@test "the same empty machine was drained again and again (7732): once, and then it backs off" {
	by_each_method empty_machine
}

@test "a fractional rate never drained (3199): the rate holds at any length of cycle" {
	local length start starts
	for length in 300 1800; do
		new_scene
		unlimited defrag 'per_hour = 5'
		full 12 8
		idle ann 12x8
		starts=0
		for ((start = NOW; NOW <= start + 3600; )); do
			plan
			starts=$((starts + $(begun | wc -l)))
			((NOW == start + 3600)) || assert_equal "$starts" 5
			obey
			later "$length"
		done
		assert_equal "$starts" 10
	done
}

@test "a retirement time of 2147483647 overflowed (3001): times have 64 bits" {
	NOW=4102444800
	unlimited drain
	machine n1 8 8x1,retirement=2147483647
	idle ann 1x8
	plan
	shows plan.csv action action,since 'drain|4102444800'
	assert_equal "$(csv-rows job retirement_s <demand.csv | uniq)" 2147483647
	obey
	later 60
	ends
}

outlasts() {
	unlimited "$METHOD" 'max_duration = 10m'
	machine n1 8 8x1,age=0
	idle ann 1x8
	cycle 599
	ends
	later 1
	ends 'n1 timed-out'
	assert grep -qE '^action,(cancel|unreserve),slot1@n1,' plan.csv
	obey
	later 60
	begins
}
@test "a drain outlasted the site's limits (6697): max_duration ends it, and it does not begin again" {
	by_each_method outlasts
}

no_retirement() {
	machine n1 8 8x1,retirement=0 PREEMPT=false HasElbowroom=
	idle ann 1x8
	begins
	noted no-execute-conf
	unlimited "$METHOD" 'evict = yes'
	if [[ $METHOD == reserve ]]; then begins; else begins 'n1 ann 1'; fi
	unlimited "$METHOD"
	machine n1 8 8x1,retirement=0 PREEMPT=false
	begins 'n1 ann 1'
}
@test "\"no preemption\" did not stop a drain from killing jobs (4281): it needs execute.conf, or evict = yes" {
	by_each_method no_retirement
}

@test "a drain hit one startd of several on a host (7664): machines are slots, not hosts" {
	unlimited drain
	machine slot1@a@host 4 4x1 'Machine="host"'
	machine slot1@b@host 8 8x1 'Machine="host"'
	idle ann 1x8
	plan
	shows plan.csv action action,machine,startd 'drain|slot1@b@host|b@host'
}

two_instances() {
	full 2 8
	idle ann 1x8
	plan
	obey
	obey
	later 60
	begins
	configure '[pool]' 'host = there' '[plan]' "method = $METHOD" 'max_concurrent = 2'
	begins
	dequeue ann
	seen defrag=off
	plan
	acts
}
@test "two instances fought (HTCONDOR-1903): neither repeats nor ends the other's clearing" {
	by_each_method two_instances
}

tied_ranks() {
	local name
	for name in "$@"; do machine "$name" 8 8x1; done
	idle ann 2x8
	begins 'a ann 1' 'b ann 1'
}
@test "tied ranks crashed (HTCONDOR-3436): ties break by name, in whatever order the ads come" {
	by_each_method tied_ranks c a d b
	by_each_method tied_ranks d c b a
}

@test "a schedd that was down counted as an empty queue: nothing is cancelled or switched off" {
	unlimited defrag
	machine n1 8 8x1
	idle ann 1x8
	cycle
	dequeue ann
	seen defrag=on
	silent ap1
	plan
	acts 'defrag-on|'
	coded plan.csv action silent-schedd
}

@test "\"average badput 10198%\": a share is of the pool's core-time, and never above 100%" {
	local i
	machine n1 8
	draining n1 'Defrag cm' $((NOW - 900000))
	for i in 1 2 3; do
		plan
		apply-drain --dry-run --ledger ledger <plan.csv >/dev/null
		apply-drain --dry-run --ledger ledger <plan.csv >/dev/null
		later 60
	done
	run env TZ=UTC report --ledger ledger --day 2026-03-02 --format csv
	assert_line --regexp '^clearing_idle_percent,100(\.0*)?$'
}
