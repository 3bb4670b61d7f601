#!/usr/bin/env bats

load ../lib/common
load ../lib/scene

@test "in a pool that is not full, a wider job waits as long as it would delay the narrower ones" {
	unlimited reserve
	finished ann 5x8 3600
	machine n1 8 8x1,limit=7200
	machine n2 2 1x2,owner=bob
	idle ann 1x8
	idle bob 4x2 'Requirements=TARGET.TotalSlotCpus == 2'
	begins
	noted delays-others
	# Eight core-hours of ten cores, for each of four jobs.
	later $((4 * 3600))
	machine n1 8 8x1,limit=7200
	begins 'n1 ann 1'
}

@test "in a full pool it does not, since small jobs would take the cores" {
	unlimited reserve
	finished ann 5x8 3600
	machine n1 8 8x1,limit=7200
	machine n2 2 1x2,owner=bob
	idle ann 1x8
	idle bob 4x2 'Requirements=TARGET.TotalSlotCpus == 2'
	idle sam 9x1
	begins 'n1 ann 1'
}
