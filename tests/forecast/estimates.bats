#!/usr/bin/env bats
# What run times are learned from, seen in the machine that the planner picks.

load ../lib/common
load ../lib/scene

@test "jobs that still run count, though the history has only those that ended" {
	unlimited reserve
	# Of sam's 48 jobs that began two hours ago, the eight short ones have ended.
	later -6600
	finished sam 8x1 600
	finished tom 8x1 3600
	later 6600
	machine n1 8 8x1,owner=sam,age=60
	machine n2 8 8x1,owner=tom,age=60
	idle ann 1x8
	begins 'n1 ann 1'
	machine n3 4 4x1,owner=sam,age=7200
	machine n4 4 4x1,owner=sam,age=7200
	begins 'n2 ann 1'
}

@test "a job that was old before the history began says nothing of young ones" {
	unlimited reserve
	finished sam 8x1 600
	finished tom 8x1 3600
	machine n1 8 8x1,owner=sam,age=0
	machine n2 8 8x1,owner=tom,age=0
	machine n3 4 4x1,owner=sam,age=72000
	machine n4 4 4x1,owner=sam,age=72000
	idle ann 1x8
	begins 'n1 ann 1'
}

@test "one owner's jobs are told apart by their accounting group" {
	unlimited reserve
	finished pilot 8x1 36000
	finished pilot 8x1 600
	machine n1 8 8x1,owner=pilot,age=60
	machine n2 8 8x1,owner=pilot,age=60
	idle ann 1x8
	begins 'n1 ann 1'
	# shellcheck disable=SC2016 # Miller's fields
	mlr --csv --infer-none put '
		$kind == "runtime" { $accounting_group = strlen($runtime_s) > 3 ? "slow" : "quick" }
		$kind == "job" { $accounting_group = $machine == "slot1@n1" ? "slow" : "quick" }' demand.csv |
		plan-drain >plan.csv
	assert_equal "$(begun)" 'n2 ann 1'
}
