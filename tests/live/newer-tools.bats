#!/usr/bin/env bats
# The queries and their parsing, through the tools of a newer HTCondor than the pool's own.

load ../lib/common
load live

teardown() {
	stop_pool
}

newer() {
	admin env PATH="/pools/htcondor-25/bin:/pools/$POOL/bin:/usr/bin" "$@"
}

# verdicts <SNAPSHOT
verdicts() {
	analyze-demand | rows demand cpus,count,verdict | sort -n
}

@test "the tools of HTCondor 25 give the same verdicts as the pool's own, live and saved" {
	local wanted=$'1|3|small\n4|2|blocked\n64|1|nowhere'
	[ -x "$("$ROOT/tests/live/pool" dir htcondor-25)/bin/condor_q" ] ||
		skip "no HTCondor 25 here: tests/live/prepare installs it when micromamba is present"
	start_pool 4 "$ROOT/etc/condor/execute.conf"
	run -0 newer condor_version
	assert_output --partial 'CondorVersion: 25.'
	submit alice 7 3600
	eventually slots_are 4 'DynamicSlot && Activity == "Busy"'
	eventually slots_are 1 'PartitionableSlot && Cpus == 0'
	submit bob 2 3600 'request_cpus = 4'
	printf '%s\n' 'executable = /bin/sleep' 'request_cpus = 64' 'should_transfer_files = NO' queue |
		as_user bob /pools/htcondor-25/bin/condor_submit

	assert_equal "$(admin snapshot | verdicts)" "$wanted"
	assert_equal "$(newer snapshot | verdicts)" "$wanted"
	cd "$BATS_TEST_TMPDIR"
	newer condor_status -long >machines.ads
	newer condor_q -allusers -long >jobs.ads
	assert_equal "$(snapshot --machines machines.ads --jobs jobs.ads | verdicts)" "$wanted"
}
