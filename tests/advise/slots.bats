#!/usr/bin/env bats
# What advise says of startds with several slots, and of machines that would be left out.

load ../lib/common
load ../lib/advise

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	site
}

@test "a startd with two partitionable slots is ready" {
	site 'SLOT_TYPE_1 = 50%' 'NUM_SLOTS_TYPE_1 = 2'
	finds_nothing
	assert_equal "$(said method-reserve level)" ready
	machine a 4 >machines.ads
	machine a 4 | sed s/slot1/slot2/ >>machines.ads
	finds_nothing --machines machines.ads
	assert_equal "$(said method-drain level)" ready
	refute_regex "$(said method-drain text)" 'leaves out'
	site
	ask --machines machines.ads
	assert_regex "$(said method-drain text)" 'only reserves.*machine slot1@a'
}

@test "a backfill slot may evict its jobs, and need not keep room" {
	cat "$ROOT/etc/condor/recipes/backfill-slot.conf" >>site.conf
	finds_nothing
	assert_equal "$(said method-drain level)" ready
	machine a 4 >machines.ads
	machine a 4 'BackfillSlot = true' 'SlotTypeID = 2' 'MaxJobRetirementTime = 0' 'Start = true' |
		sed s/slot1/slot2/ >>machines.ads
	finds_nothing --machines machines.ads
	assert_equal "$(said method-reserve level)" ready
}

@test "ready names the machines that are left out, and is not said if all are" {
	{
		machine a 4
		machine a 4 | sed s/slot1/slot2/
		machine b 1 'PartitionableSlot = false'
		machine b 1 'PartitionableSlot = false' | sed s/slot1/slot2/
	} >machines.ads
	ask --machines machines.ads
	assert_regex "$(said method-reserve text)" 'leaves out .*slot1@b'
	configure '[plan]' 'machines = false'
	ask --machines machines.ads
	assert_equal "$(said method-reserve level)" not-ready
}
