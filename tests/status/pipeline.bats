#!/usr/bin/env bats
# What the real pipeline puts in the ledger for `status`.

load ../lib/common
load ../lib/scene

export TZ=UTC

now_shows() { elbowroom status --ledger ledger --now "$NOW" "$@"; }

# Puts the plan in the ledger as a dry run, which begins and ends nothing.
record() {
	plan
	apply-drain --dry-run --ledger ledger <plan.csv >/dev/null
}

@test "status: it counts the machines with another execute.conf or none, and names a job's group" {
	unlimited reserve
	machine n1 8 8x1 ElbowroomVersion=
	machine n2 4 4x1 ElbowroomVersion=
	machine n3 8 8x1
	machine n4 4 4x1 HasElbowroom= ElbowroomVersion= START=true
	idle ann 1x8 'AccountingGroup="group_cms.ann"'
	plan
	apply-drain --dry-run --ledger ledger <plan.csv >/dev/null
	run -0 elbowroom status --ledger ledger --now "$NOW"
	assert_line --partial 'execute.conf is on 2 machines'
	assert_line --partial '1 machine without execute.conf'
	run -0 elbowroom status --ledger ledger --now "$NOW" --format prometheus
	assert_line 'elbowroom_last_cycle_old_conf_machines 2'
	assert_line 'elbowroom_last_cycle_waiting_jobs{group="group_cms",verdict="blocked"} 1'
	assert_regex "$(cat ledger/*.csv | rows action action,code,accounting_group)" '^reserve\|[a-z-]+\|group_cms.ann$'
}

@test "on a pool with no execute.conf, a cycle and status say so, and how to install it" {
	configure
	machine n1 8 8x1 HasElbowroom= ElbowroomVersion= START=true
	idle ann 1x8
	plan
	run -0 --separate-stderr apply-drain --dry-run --ledger ledger <plan.csv
	# shellcheck disable=SC2154 # bats sets it
	assert_regex "$stderr" 'no machine has .*execute.conf; install .*elbowroom-execute'
	run -1 elbowroom status --ledger ledger --now "$NOW"
	assert_line -n 0 --partial WARNING
	assert_output --partial 'No execute.conf'
	assert_output --partial elbowroom-execute

	# From cron, a standing dry run would mail that every minute.
	configure '[apply]' 'dry_run = yes'
	run -0 --separate-stderr apply-drain --ledger '' <plan.csv
	assert_equal "$stderr" ''
}

@test "status: a clearing's progress is in the resource that is short, and its due time is today's" {
	local first
	unlimited reserve
	machine n1 128 4x1,memory=61440,limit=7200
	idle ann 1x1 RequestMemory=260096
	record
	assert_regex "$(now_shows)" $'CLEARINGS AND DRAINS\nNone'
	obey
	first=$(csv-rows action expected <plan.csv)
	later 60
	machine n1 128 3x1,memory=61440,age=10,limit=14400
	record
	run -0 now_shows
	assert_line --regexp "^slot1@n1 .* 76 GB of the 254 GB of memory +$(date -d "@$(csv-rows note expected <plan.csv)" +%R), in "
	refute_output --partial "$(date -d "@$first" +%R), in "
}

@test "status: backoffs of submitters and machines, with their causes, until they end" {
	unlimited reserve
	full 2 8
	back_off cms.ann n1
	advertise n2 "ElbowroomSince=$((NOW - 9000))" "ElbowroomEnded=$((NOW - 3700))" \
		'ElbowroomEnding="timed-out"' 'ElbowroomCause="max-duration"'
	record
	run -0 now_shows
	assert_line --regexp 'cms.ann .* 14:11.* slot1@n1 .*unused'
	assert_line --regexp 'elbowroom lift cms.ann$'
	assert_line --regexp 'slot1@n2 .* 12:58.*max-duration'
	assert_line --regexp 'elbowroom lift slot1@n2$'
	run -0 now_shows --format prometheus
	promtool check metrics <<<"$output"
	assert_line "elbowroom_last_cycle_backoff_until_seconds{submitter=\"cms.ann\",machine=\"slot1@n1\",cause=\"unused\"} $((NOW + 7860))"
	assert_line "elbowroom_last_cycle_backoff_until_seconds{submitter=\"\",machine=\"slot1@n2\",cause=\"max-duration\"} $((NOW + 3500))"
	later 3600
	record
	assert_regex "$(now_shows --format prometheus)" 'backoffs 1'
	later 7200
	record
	refute_regex "$(now_shows)" BACKOFFS
	assert_equal "$(cat ledger/*.csv | rows backoff machine | wc -l)" 2
}

@test "status: a backoff that a dry run would begin is not shown" {
	unlimited reserve
	machine n1 8 8x1
	idle ann 1x8
	cycle
	machine n1 8
	cycle 600
	record
	shows plan.csv backoff submitter,code 'ann|unused'
	refute_regex "$(now_shows)" BACKOFFS
}
