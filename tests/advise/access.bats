#!/usr/bin/env bats
# Whether ordinary users may write marks. tests/live/advise.bats tries the fix on HTCondor.
# shellcheck disable=SC2016 # $(MACRO) is HTCondor's

setup() {
	load ../lib/common
	load ../lib/advise
	cd "$BATS_TEST_TMPDIR" || return
	NAMED=('ALLOW_DAEMON = condor@*' 'ALLOW_ADMINISTRATOR = condor@* root@*/cm.test')
	LINE='ALLOW_WRITE_STARTD = $(ALLOW_DAEMON) $(ALLOW_ADMINISTRATOR)'
}

@test "WRITE for any user of a domain or of a host is found, and one line clears it" {
	local line
	for line in 'ALLOW_WRITE = '{'*','*@example.org','*/10.0.0.0/8','*.example.org',ap.test} \
		{STARTD.ALLOW_WRITE,ALLOW_WRITE_STARTD}' = *' 'use security : recommended_v9_0'; do
		site "${NAMED[@]}" "$line"
		finds warning users-write-marks
		assert_line "$LINE"
	done
}

@test "the line keeps the accounts that are named, under the name that wins" {
	site "${NAMED[@]}" 'STARTD.ALLOW_WRITE_STARTD = elbowroom@cm.test, *@example.org'
	finds warning users-write-marks
	assert_line "STARTD.$LINE elbowroom@cm.test"
}

@test "nothing is found where only named accounts may write, or no execute.conf obeys marks" {
	local line
	for line in 'ALLOW_WRITE = condor@*, elbowroom@cm.test/*' 'SCHEDD.ALLOW_WRITE = *' \
		$'ALLOW_WRITE = *\nSTARTD.ALLOW_WRITE = condor@*' 'ALLOW_ADMINISTRATOR = cm.test' \
		$'ALLOW_WRITE = *\nDAEMON_LIST = MASTER NEGOTIATOR SCHEDD'; do
		site "${NAMED[@]}" "$line"
		finds_nothing
	done
	site "${NAMED[@]}" 'ALLOW_WRITE = *' 'HasElbowroom ='
	ask
	assert_equal "$(said users-write-marks level)" ''
}

@test "no line is given where it would not help, or could shut the daemons out" {
	local line
	for line in 'ALLOW_DAEMON = '{'*.example.org',} 'ALLOW_ADMINISTRATOR = *'; do
		site "${NAMED[@]}" 'ALLOW_WRITE = *' "$line"
		ask
		assert_equal "$(findings):$(said users-write-marks fix)" 'warning users-write-marks:'
	done
}

@test "get_htcondor's role, whose WRITE depends on the version, is not checked from a file" {
	site 'use role:get_htcondor_execute'
	finds_nothing
	assert_equal "$(said users-write-marks level)" not-checked
}
