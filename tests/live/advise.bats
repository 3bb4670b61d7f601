#!/usr/bin/env bats
# advise against HTCondor itself.
# shellcheck disable=SC2016 # $(MACRO) is HTCondor's

setup() {
	load ../lib/common
	load ../lib/advise
	load live
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	stop_pool
}

ask_live() {
	exited=0
	admin advise --format csv "$@" >advice.csv || exited=$?
}

live_findings_are() {
	ask_live
	[ "$(findings)" = "$1" ]
}

@test "a live pool set up from etc/ gets no finding, and is ready for every method" {
	local etc=$ROOT/etc/condor
	start_pool 4,16 "$etc"/recipes/{no-preemption,fill-small-first}.conf \
		"$etc"/{central-manager,execute}.conf
	ask_live
	assert_equal "$(findings)" ''
	assert_equal "$exited" 0
	assert_equal "$(cut -d, -f1 advice.csv | grep -c not-checked)" 0
	assert_equal "$(grep -c '^ready,method-' advice.csv)" 3
	assert_equal "$(said claim-worklife where)" 'startd n1@pool.test, startd n2@pool.test'
	ask_live --nodes 1
	assert_regex "$(said host-not-seen text)" '1 of the 2 startds was seen.*CLAIM_WORKLIFE'
}

small_ones_fill_first() {
	slots_are 6 DynamicSlot && slots_are 2 'PartitionableSlot && Cpus == 10'
}

@test "on a live pool, the pasted fixes clear the findings and do what they promise" {
	printf '%s\n' 'START = TARGET.RequestCpus >= 8 || time() - EnteredCurrentState > 3' \
		'DEFRAG_INTERVAL = 300' 'DEFRAG_DRAINING_MACHINES_PER_HOUR = 5' \
		'DEFRAG_MAX_CONCURRENT_DRAINING = 0' >faults.conf
	start_pool 5,5,10,10 faults.conf
	submit bob 1 600 'request_cpus = 8' 'requirements = false'
	ask_live --nodes 1
	assert_equal "$exited" 1
	assert_equal "$(findings | paste -sd,)" "$(printf '%s\n' 'error '{drain-kills,drain-rate} \
		'error start-shuts-out' 'warning '{breadth-first,defrag-not-started,whole-machine-too-much} |
		paste -sd,)"
	mlr --icsv --ojsonl put -q '$level == "error" || $level == "warning" { print $fix }' \
		advice.csv >"$POOL_DIR/config.d/99-pasted"
	eventually admin condor_reconfig -all # the master's ad may come after the slots'
	eventually slots_are 4 'MaxJobRetirementTime > 0'
	eventually live_findings_are ''
	submit alice 6 600
	eventually jobs_are 6 'JobStatus == 2 && NumJobStarts == 1'
	eventually small_ones_fill_first
}

# same_as_dump FILE: the file gets the advice that HTCondor's own dump of it gets.
same_as_dump() {
	# Unless the file gives a host name, HTCondor spends minutes trying to look one up.
	printf '%s\n' 'NETWORK_HOSTNAME = pool.test' 'NETWORK_INTERFACE = 127.0.0.1' |
		cat - "$1" >"$POOL_DIR/work/typed.conf"
	cp "$1" site.conf
	ask
	mv advice.csv typed.csv
	admin env CONDOR_CONFIG=typed.conf condor_config_val -dump >site.conf
	ask
	assert [ -n "$(findings)" ]
	diff typed.csv advice.csv
}

@test "config files as people write them give the advice that HTCondor's dump of them gives" {
	start_pool 1
	same_as_dump "$ROOT/tests/advise/typed.conf"
	sed -E 's/^([A-Za-z_]+) *=/\L\1\t=/; s/$/\r/' "$ROOT/tests/advise/typed.conf" >windows.conf
	same_as_dump windows.conf
	{ sound_config && cat "$ROOT/tests/advise/typed.conf"; } | sed '/^use ROLE/d' >over-etc.conf
	same_as_dump over-etc.conf
	printf '%s\n' 'use role:execute' 'use POLICY : Always_Run_Jobs' 'use feature:StaticSlots(1, 4)' \
		'if version >= 8.4' 'claim_worklife = 0' 'endif' 'MAX_JOB_RETIREMENT_TIME = 1' >templates.conf
	same_as_dump templates.conf
	printf '%s\n' 'N = 10' $'defrag_interval = $INT(N) \\' '' \
		'DEFRAG_DRAINING_MACHINES_PER_HOUR=1.5' 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus > 7 \  ' \
		'  || Memory > 9' 'defrag_rank = 1 # low' >part.conf
	same_as_dump part.conf
}
