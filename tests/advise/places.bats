#!/usr/bin/env bats
# A value is judged where HTCondor evaluates it, and by what it does on the pool's machines.
# shellcheck disable=SC2016 # $(MACRO) is HTCondor's

setup() {
	load ../lib/common
	load ../lib/advise
	cd "$BATS_TEST_TMPDIR" || return
	CASES=$ROOT/tests/advise/cases
	{ machine small 8 && machine big 64; } >machines.ads
	queue 1 8 >jobs.ads
	POOL_FILES=(--machines machines.ads --jobs jobs.ads)
	DRAINING=('DEFRAG_DRAINING_MACHINES_PER_HOUR = 120' 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 8')
}

@test "SLOT_TYPE_N_START keeps reserve from being ready, if there are such slots" {
	site 'SLOT_TYPE_1_START = Owner != "guest"'
	ask
	assert_equal "$(said method-reserve level)" not-ready
	finds error clause-overwritten
	assert_equal "$(said method-reserve level)" ready
	site 'SLOT_TYPE_1_START = $(START) && Owner != "guest"' 'SLOT_TYPE_2_START = true'
	finds_nothing
	site 'START = $(START) || TARGET.RequestCpus == 1'
	finds error clause-overwritten
}

@test "recorded ads show that a slot's START was replaced, and the fix mends either cause" {
	gunzip <"$CASES/slot-type-start.ads.gz" |
		sed "/^HasElbowroom /a $(grep '^ElbowroomVersion = ' "$ROOT/etc/condor/execute.conf")" >machines.ads
	site
	ask --machines machines.ads
	assert_equal "$(said method-reserve level)" not-ready
	local fix cause
	fix=$(said clause-overwritten fix)
	assert_regex "$fix" '^SLOT_TYPE_1_START = '
	for cause in SLOT_TYPE_1_START START; do
		site "$cause = Owner != \"guest\"" "$fix"
		finds_nothing
	done
}

@test "a startd's knobs are judged in the claimed slot, of each type" {
	site "$OWN_DEFRAG" 'MAXJOBRETIREMENTTIME = ifThenElse(DynamicSlot =?= true, 86400, 0)'
	finds_nothing
	site "$OWN_DEFRAG" 'MAXJOBRETIREMENTTIME = ifThenElse(State == "Claimed", 0, 86400)'
	finds error drain-kills
	site "$OWN_DEFRAG" 'MAXJOBRETIREMENTTIME = 3600' 'MachineMaxVacateTime = DynamicSlot ? 3600 : 0'
	finds error drain-kills
	site "$OWN_DEFRAG" 'SLOT_TYPE_1_MAXJOBRETIREMENTTIME = 0'
	finds error drain-kills
	site 'SLOT_TYPE_1_CLAIM_WORKLIFE = MY.ElbowroomClosesClaim =?= true ? 0 : 1200' 'CLAIM_WORKLIFE = -1'
	finds_nothing
}

@test "a knob is not judged on a host that does not run its daemon" {
	printf '%s\n' 'DAEMON_LIST = MASTER, DEFRAG' 'MAXJOBRETIREMENTTIME = 0' \
		'NEGOTIATOR_DEPTH_FIRST = false' >site.conf
	finds_nothing
	site 'DAEMON_LIST = MASTER NEGOTIATOR' 'DEFRAG_DRAINING_SCHEDULE = fast'
	finds_nothing
	assert_regex "$(said knob-on-wrong-host text)" 'DEFRAG_DRAINING_SCHEDULE '
	site 'DAEMON_LIST = MASTER NEGOTIATOR' 'NEGOTIATOR_DEPTH_FIRST = false'
	{ cat site.conf && printf '%s\n' 'DAEMON_LIST = STARTD' 'CONSUMPTION_POLICY = true'; } >node.conf
	finds_nothing node.conf
	echo 'CONSUMPTION_POLICY = true' >>site.conf
	finds warning breadth-first
}

@test "a knob on a host that lacks its daemon is named, unless that daemon has it too" {
	local lines=('CLAIM_WORKLIFE = 2 * $(HOUR)' 'MAXJOBRETIREMENTTIME = 240 * $(HOUR)')
	printf '%s\n' 'DAEMON_LIST = MASTER SCHEDD' "${lines[@]}" >site.conf
	printf '%s\n' 'DAEMON_LIST = MASTER STARTD' 'use FEATURE : PartitionableSlot' >node.conf
	ask node.conf
	assert_equal "$(findings | uniq -c | xargs)" '2 warning knob-on-wrong-host'
	assert_equal "$(said knob-on-wrong-host where | uniq)" 'file site.conf'
	assert_equal "$(said knob-on-wrong-host text | cut -d' ' -f1 | xargs)" 'CLAIM_WORKLIFE MAXJOBRETIREMENTTIME'
	printf '%s\n' "${lines[@]}" | cat - "$ROOT/etc/condor/execute.conf" >>node.conf
	finds_nothing node.conf
	site "${DRAINING[@]}" 'DAEMON_LIST = MASTER NEGOTIATOR STARTD'
	only_says warning knob-on-wrong-host
	assert_output --partial 'DEFRAG_DRAINING_MACHINES_PER_HOUR '
}

@test "the dump of a host that runs only a master has no slots" {
	printf '%s\n' '# Configuration from machine: host.example.org' 'CONDOR_VERSION = 8.6.12' \
		'DAEMON_LIST = MASTER' 'MAXJOBRETIREMENTTIME = 604800' 'START = true' >site.conf
	finds_nothing
	assert_equal "$(said knob-on-wrong-host level)/$(said method-reserve level)" info/not-checked
}

@test "condor_defrag that picks no machine, or stops short of the waiting job" {
	configure '[plan]' 'steer_defrag = no' 'evict = yes'
	local pair
	for pair in defrag-selects-none:defrag-selects-none:error \
		defrag-stops-short:drain-stops-short:warning; do
		IFS=: read -r name check level <<<"$pair"
		cp "$CASES/$name.conf" site.conf
		ask --machines "$CASES/machines.ads" --jobs "$CASES/jobs.ads"
		assert_equal "$(said "$check" level)" "$level"
	done
}

@test "DEFRAG_REQUIREMENTS is tried on machines from full to empty" {
	local requirements
	for requirements in 'Cpus > 64' 'TotalCpus > 8 && TotalCpus < 64' 'false'; do
		site "${DRAINING[@]}" "DEFRAG_REQUIREMENTS = $requirements"
		only_says error defrag-selects-none "${POOL_FILES[@]}"
	done
	for requirements in 'Cpus == 0' 'Memory < 4096' 'time() - LastDrainStartTime > 3600'; do
		site "${DRAINING[@]}" "DEFRAG_REQUIREMENTS = $requirements"
		finds_nothing "${POOL_FILES[@]}"
	done
}

@test "a drain stops short only of a job that waits" {
	site "${DRAINING[@]}"
	printf 'JobStatus = 2\nRequestCpus = 32\n' >>jobs.ads
	finds_nothing "${POOL_FILES[@]}"
	queue 9 >jobs.ads
	finds warning drain-stops-short "${POOL_FILES[@]}"
}
