#!/usr/bin/env bats
# A site upgrades from 0.2.0 with a drain under way: first the programs, and later the execute node.

load ../lib/common
load live
load machines

teardown() {
	stop_pool
}

# What the apply-drain of 0.2.0 did for bob's job. Its drains had no lease.
old_drain() {
	printf 'Elbowroom%s\n' "Demand = \"$(admin snapshot | rows group demand | grep ^bob)\"" 'Cpus = 3' \
		'MemoryMb = 128' 'DiskKb = 1024' "Since = $SINCE" 'Jobs = 1' 'Owner = "bob"' \
		'Schedd = "pool.test"' 'Host = "pool.test"' 'Method = "drain"' "Expected = $((SINCE + 3000))" \
		{Gpus,Until,Ready,Ended,Ending,Custom,SlotHasCustom,JobAsksCustom,JobSparesCustom}' = undefined' |
		admin condor_update_machine_ad -name "$STARTD"
	admin condor_drain -graceful -resume-on-completion -start false \
		-reason 'elbowroom: room for 3 cores, 128 MB' "$SLOT"
	eventually machine_has "Draining && ElbowroomSince == $SINCE"
}

@test "0.2.0's execute.conf counts as none, and today's takes over with a condor_reconfig" {
	local started
	start_pool 4 "$(condor_config 'MAXJOBRETIREMENTTIME = 86400')" "$BATS_TEST_DIRNAME/execute-0.2.0.conf"
	# A machine rests for `backoff` after a drain that was cut short.
	configure_pool '[plan]' 'method = drain' 'backoff = 0'
	favour alice
	submit_finishable alice 4
	eventually running 4
	eventually slots_are 4 'DynamicSlot && Activity == "Busy"'
	submit alice 8 "$FOREVER"
	submit bob 1 "$FOREVER" 'request_cpus = 3'
	started=$(admin condor_status -constraint PartitionableSlot -af DaemonStartTime)
	SINCE=$EPOCHSECONDS
	old_drain

	cycle_until machine_has 'Draining =!= true && ElbowroomCause =?= "no-execute-conf"'
	cycle
	assert_equal "$(plan | rows action action)" ''
	run admin elbowroom status
	assert_line --regexp 'release.*execute\.conf.* 1 machine'
	plan | gives note old-execute-conf
	running 4 'ClusterId == 1'
	no_job_restarted

	cp "$EXECUTE_CONF" "$POOL_DIR/config.d/50-extra"
	admin condor_reconfig -name "$STARTD" -startd
	eventually machine_has "ElbowroomVersion == 3 && ElbowroomSince == $SINCE"
	cycle_until machine_has "Draining && ElbowroomSince > $SINCE"
	finish 1.0 1.1 1.2
	cycle_until running 1 'Owner == "bob"'
	cycle_until machine_has "ElbowroomEnding =?= \"taken\" && DaemonStartTime == $started"
	running 1 'ClusterId == 1'
	no_job_restarted
	run admin elbowroom status
	refute_output --partial execute.conf
}
