#!/usr/bin/env bats
# What a site gets that changes no setting, of elbowroom's or of HTCondor's.

load ../lib/common
load live
load machines
load switching
load harm

teardown() {
	stop_pool
}

# fill_with_favoured CORES: alice's 1-core jobs have them all, and more wait at the better priority.
fill_with_favoured() {
	favour alice
	submit_finishable alice "$1" "$(tag first)"
	eventually jobs_seen "$1"
	submit alice 8 "$FOREVER"
}

@test "with no settings, a wide job starts on a full pool, and nothing is drained" {
	start_logged_pool 3,3 "$(<"$EXECUTE_CONF")"
	run -1 grep "CONFIGURATION PROBLEM" "$POOL_DIR/log/StartLog.n1"
	fill_with_favoured 6
	submit bob 1 "$FOREVER" 'request_cpus = 3'
	cycle_until slots_are 1 'PartitionableSlot && ElbowroomReserved'
	eventually slots_are 3 'DynamicSlot && ElbowroomReserved'
	finish_all 'Tag == "first"'
	eventually running 1 'Owner == "bob"'
	cycle_until nothing_clears
	eventually running 3 'Owner == "alice" && Tag =!= "first"'
	assert slots_are 0 'LastDrainStartTime > 0'
	assert_equal "$(reported method,owner,ending)" 'reserve|bob|taken'
	nobody_was_harmed
}

@test "with method = defrag and no retirement time, the queue switches the daemon on and off" {
	start_site defrag 3
	configure_pool '[plan]' 'method = defrag'
	fill_with_favoured 3
	cycle_until defrag_is off

	submit bob 1 "$FOREVER" 'request_cpus = 3'
	cycle_until machine_has 'regexp("^Defrag elbowroom", DrainReason)'
	assert defrag_is on
	eventually slots_are 3 'DynamicSlot && Activity == "Retiring"'
	finish_all 'Tag == "first"'
	eventually running 1 'Owner == "bob"'
	cycle_until settled
	nobody_was_harmed
}

verdict_is() {
	[ "$(admin snapshot | admin analyze-demand | rows demand verdict)" = "$1" ]
}

@test "without execute.conf a cycle and status say so, and only evict = yes drains, by the node's policy" {
	local method
	start_logged_pool 2 'MAXJOBRETIREMENTTIME = ifThenElse(TARGET.Tag =?= "spared", 9000, 0)'
	submit alice 1 "$FOREVER"
	submit_finishable alice 1 "$(tag spared)"
	eventually jobs_seen 2
	submit bob 1 "$FOREVER" 'request_cpus = 2'
	eventually verdict_is blocked
	for method in '; the default' 'method = drain' 'method = defrag'; do
		configure_pool '[plan]' "$method"
		run -0 cycle
		assert_output --regexp 'execute\.conf.*install'
		run admin elbowroom status
		assert_output --regexp 'execute\.conf.*install'
		run -1 admin elbowroom status --format nagios
		assert_output --partial 'execute.conf'
		plan | gives note no-execute-conf
	done
	assert_equal "$(cat "$POOL_DIR"/work/ledger/*.csv | grep -c '^action,')" 0
	nobody_was_harmed

	configure_pool '[plan]' 'method = drain' 'evict = yes'
	cycle_until machine_has 'Draining'
	eventually jobs_are 1 'ClusterId == 1 && JobStatus == 1'
	eventually slots_are 1 'JobId == "2.0" && Activity == "Retiring"'
	favour bob
	finish 2.0
	eventually running 1 'Owner == "bob"'
	assert_equal "$(harmed)" 1.0
}

@test "a wide job behind 30 of its owner's small ones starts, though another user's come first" {
	start_logged_pool 16 "$(<"$EXECUTE_CONF")"
	favour alice
	submit_finishable alice 9 "$(tag first)"
	submit alice 7 "$FOREVER"
	eventually jobs_seen 16
	submit alice 8 "$FOREVER"
	submit bob 30 "$FOREVER"
	submit bob 1 "$FOREVER" 'request_cpus = 8'
	cycle_until slots_are 1 'PartitionableSlot && ElbowroomReserved'
	eventually slots_are 16 'DynamicSlot && ElbowroomReserved'
	finish_all 'Tag == "first"'
	eventually running 1 'RequestCpus == 8'
	cycle_until nothing_clears
	assert_equal "$(reported method,owner,ending)" 'reserve|bob|taken'
	nobody_was_harmed
}
