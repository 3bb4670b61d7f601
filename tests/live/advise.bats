#!/usr/bin/env bats
# advise against HTCondor itself.
# shellcheck disable=SC2016 # $(MACRO) is HTCondor's

setup() {
	load ../lib/common
	load ../lib/advise
	load live
	load machines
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

closed_to_users() {
	condor_config 'ALLOW_WRITE_STARTD = $(ALLOW_DAEMON)'
}

@test "a live pool set up from etc/ gets no finding, and is ready for every method" {
	local etc=$ROOT/etc/condor
	start_pool 4,16 "$etc"/recipes/fill-small-first.conf "$etc"/{central-manager,execute}.conf \
		"$(closed_to_users)"
	ask_live
	assert_equal "$(findings)" ''
	assert_equal "$exited" 0
	assert_equal "$(cut -d, -f1 advice.csv | grep -c not-checked)" 0
	assert_equal "$(grep -c '^ready,method-' advice.csv)" 3
	refute_regex "$(said method-drain text)" 'only reserves'
	ask_live --nodes 1
	assert_regex "$(said host-not-seen text)" '1 of the 2 startds was seen.*CLAIM_WORKLIFE'
	assert_equal "$(findings)" ''
	refute_regex "$(said method-drain text)" 'only reserves'
}

@test "with the fixes pasted, a machine's owner still preempts" {
	start_pool 2 "$EXECUTE_CONF" "$(condor_config 'RANK = TARGET.Owner =?= "bob"' 'START = true' \
		'CLAIM_WORKLIFE = 600')"
	ask_live
	assert_equal "$(findings | xargs)" 'error clause-overwritten warning users-write-marks warning worklife-overwritten'
	paste_fixes
	eventually live_findings_are ''
	submit alice 1 "$FOREVER" 'request_cpus = 2'
	eventually running 1
	submit bob 1 "$FOREVER"
	eventually running 1 'Owner == "bob"'
}

@test "fixes made from ads alone keep a slot type's START and the site's PREEMPT" {
	printf '%s\n' 'SLOT_TYPE_1_START = TARGET.Owner =!= "nobody"' 'PREEMPT = TARGET.Greedy =?= true' \
		'WANT_HOLD = true' >policy.conf
	start_pool 2 policy.conf "$ROOT"/etc/condor/{central-manager,execute}.conf "$(closed_to_users)" \
		"$(condor_config "$OWN_DEFRAG" 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 2' \
			'DEFRAG_MAX_CONCURRENT_DRAINING = 0')"
	local nodes
	for nodes in 1 0; do
		ask_live --nodes $nodes
		assert_equal "$(findings)" $'error clause-overwritten\nerror drain-kills'
		assert_equal "$(said method-reserve level)" not-ready
	done
	paste_fixes
	eventually live_findings_are ''
	assert_equal "$(said method-reserve level)" ready
	run -0 admin condor_status -af:r Start
	assert_output --regexp 'nobody.*ElbowroomRefuses'
	submit alice 1 600
	submit bob 1 600 '+Greedy = true'
	eventually jobs_are 1 'Greedy && JobStatus == 5'
	eventually slots_are 1 'DynamicSlot && Activity == "Busy" && RetirementTimeRemaining == 0'
	admin condor_drain "$SLOT"
	eventually slots_are 1 'DynamicSlot && Activity == "Retiring" && RetirementTimeRemaining > 86400'
	negotiate
	running 1 'Owner == "alice" && NumJobStarts == 1'
}

# writes_mark alice|bob STARTD
writes_mark() {
	echo 'ElbowroomOwner = "intruder"' | as_user "$1" condor_update_machine_ad -name "$2"
}

is_refused() {
	! writes_mark "$@"
}

# jobs_and_cycles_work [on_ap1]: short jobs reuse their claims, and a cycle reserves the machine.
jobs_and_cycles_work() {
	eventually slots_are 2 'DynamicSlot && TotalClaimRunTime > TotalJobRunTime + 2'
	"$@" submit bob 1 "$FOREVER" 'request_cpus = 2' 'should_transfer_files = YES'
	# These marks outlast the reservation, which may be over in seconds.
	cycle_until machine_has 'ElbowroomSince > 0 && ElbowroomOwner == "bob"'
	"$@" no_job_restarted
}

@test "the line for users-write-marks stops a user's marks, and neither her jobs nor the cycles" {
	start_pool 2 "$EXECUTE_CONF"
	configure_pool '[demand]' 'max_share = 100%'
	writes_mark alice "$STARTD"
	eventually machine_has 'ElbowroomOwner == "intruder"'
	ask_live
	assert_equal "$(findings)" 'warning users-write-marks'
	paste_fixes
	eventually live_findings_are ''
	run ! writes_mark alice "$STARTD"
	assert_output --partial DENIED
	submit alice 100 5
	jobs_and_cycles_work
}

on_ap1() {
	POOL_HOST=ap1 "$@"
}

@test "at a site as get_htcondor sets it up, users may write marks from HTCondor 25, until the line" {
	mkdir roles
	cp "$EXECUTE_CONF" roles/execute.conf
	echo 'MAX_CONCURRENT_UPLOADS_PER_USER = 0' >roles/submit.conf
	launch_pool site 2 "$PWD/roles"
	configure_pool '[demand]' 'max_share = 100%'
	"$ROOT/tests/live/pool" root "$POOL" condor_token_create -identity condor@cm.test |
		admin sh -c 'umask 077 && cd ~condor && mkdir -p .condor/tokens.d && cat >.condor/tokens.d/own'
	ask_live
	# A user has an identity on the node where her job runs.
	if [ "${HTCONDOR:-23}" = 25 ]; then
		POOL_HOST=ep1 writes_mark alice ep1.test
		assert_equal "$(said users-write-marks level)" warning
		said users-write-marks fix >"$POOL_DIR/hosts/ep1/etc/condor/config.d/99-pasted.conf"
		admin condor_reconfig -name ep1.test
	fi
	POOL_HOST=ep1 eventually is_refused alice ep1.test
	ask_live
	assert_equal "$(said users-write-marks level)" ''
	on_ap1 as_user alice condor_reschedule
	on_ap1 submit alice 100 5 'should_transfer_files = YES'
	jobs_and_cycles_work on_ap1
}

# knob_names: each word in a string of advise's checks and tables that is written like a knob.
knob_names() {
	grep -ho '"\([^"\\]\|\\.\)*"' "$ROOT"/cmd/advise/{check*,knobs,advice}.c |
		grep -oE '\b[A-Z][A-Z0-9_]{3,}|\bM[a-zA-Z]*VacateTime' | sort -u
}

# Names that HTCondor puts together, which the tests above use; then words that are not its knobs.
EXCEPTIONS='(NUM_SLOTS_TYPE|SLOT_TYPE)_([1N](_PARTITIONABLE)?)?|ALLOW_(ADMINISTRATOR|DAEMON|WRITE_STARTD)?'
EXCEPTIONS+='|ASCII|POLICY|SECURITY|DEFRAG_SCHEDULE|ELBOWROOM_.*'
EXCEPTIONS+='|SCHEDD_ENABLE_PER_USER_MATCH_LIMITS|MAX_CONCURRENT_UPLOADS_PER_USER' # from 25.11

# HTCondor's table of knobs is compiled into its library. A few are known only to their daemon.
is_knob() {
	grep -qixF -- "$1" table
}

@test "every knob that advise can name is one of HTCondor's" {
	start_pool 1
	admin sh -c 'cat $(find /usr/lib -name "libcondor_utils*") /usr/sbin/condor_startd \
		/usr/sbin/condor_negotiator' |
		tr '\0' '\n' | LC_ALL=C grep -ax '[A-Za-z_]\{4,60\}' >table
	admin condor_config_val -dump | cut -d' ' -f1 >>table
	assert is_knob NEGOTIATOR_POST_JOB_RANK
	refute is_knob NEGOTIATOR_JOB_POST_RANK
	local name unknown=()
	for name in $(knob_names | grep -vxE "$EXCEPTIONS"); do
		is_knob "$name" || unknown+=("$name")
	done
	assert [ "$(knob_names | wc -l)" -gt 30 ]
	assert_equal "${unknown[*]}" ''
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
	printf '%s\n' 'DAEMON_LIST = MASTER DEFRAG' 'N = 10' $'defrag_interval = $INT(N) \\' '' \
		'DEFRAG_DRAINING_MACHINES_PER_HOUR=1.5' 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus > 7 \  ' \
		'  || Memory > 9' 'defrag_max_whole_machines = 1 # low' >part.conf
	same_as_dump part.conf
}
