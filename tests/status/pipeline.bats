#!/usr/bin/env bats
# What the real pipeline puts in the ledger for `status`.

load ../lib/common
load ../lib/scene

@test "status: it counts the machines with an older execute.conf, and names a job's group" {
	unlimited reserve
	machine n1 8 8x1 ElbowroomVersion=
	machine n2 4 4x1 ElbowroomVersion=
	machine n3 4 4x1
	machine n4 4 4x1 HasElbowroom= ElbowroomVersion= START=true
	idle ann 1x8 'AccountingGroup="group_cms.ann"'
	plan
	apply-drain --dry-run --ledger ledger <plan.csv >/dev/null
	run -0 elbowroom status --ledger ledger --now "$NOW"
	assert_line --partial 'An older execute.conf is on 2 machines'
	run -0 elbowroom status --ledger ledger --now "$NOW" --format prometheus
	assert_line 'elbowroom_last_cycle_old_conf_machines 2'
	assert_line 'elbowroom_last_cycle_waiting_jobs{group="group_cms",verdict="blocked"} 1'
	assert_regex "$(cat ledger/*.csv | rows action action,code,accounting_group)" '^reserve\|[a-z-]+\|group_cms.ann$'
}
