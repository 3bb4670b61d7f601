#!/usr/bin/env bats
# What the real pipeline puts in the ledger for `status`.

load ../lib/common
load ../lib/scene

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
	run -0 elbowroom status --ledger ledger --now "$NOW"
	assert_line -n 0 --partial WARNING
	assert_output --partial 'No execute.conf'
	assert_output --partial elbowroom-execute

	# From cron, a standing dry run would mail that every minute.
	configure '[apply]' 'dry_run = yes'
	run -0 --separate-stderr apply-drain --ledger '' <plan.csv
	assert_equal "$stderr" ''
}
