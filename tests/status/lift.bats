#!/usr/bin/env bats
# `lift` and apply-drain against fake startds, on made-up pools. tests/live/status.bats has a real one.
# shellcheck disable=SC2154 # bats sets $stderr

load ../lib/common
load ../lib/scene

setup() {
	local tool
	cd "$BATS_TEST_TMPDIR" || return
	set +T
	declare -ft "$BATS_TEST_NAME"
	export FAKE=$PWD/fake
	mkdir bin fake
	for tool in status update_machine_ad; do ln -s "$ROOT/tests/lib/fake-condor" "bin/condor_$tool"; done
	cp "$BUILD"/bin/{lift,apply-drain} bin/
	printf '#!/bin/sh\ncat snapshot.csv\n' >bin/snapshot
	chmod +x bin/snapshot
	NOW=$((EPOCHSECONDS - 10))
	unlimited reserve
	accepts
}

# As a real startd does, it keeps the attributes that an update leaves out.
# shellcheck disable=SC2016
accepts() { echo 'cat >>"$startd.marks"; exit' >fake/condor_update_machine_ad.fault; }

with_startds() { PATH=$BATS_TEST_TMPDIR/bin:$PATH "$@"; }

# startd NAME: it has the marks that the scene gives it.
startd() {
	analyze
	printf '%s\n' "Name = \"slot1@$1\"" "MyAddress = \"<sock@$1>\"" 'HasElbowroom = true' \
		'ElbowroomVersion = 3' >"fake/$1.slot"
	awk -v RS= -v name="\"slot1@$1\"" 'index($0, name) && /PartitionableSlot = true/' machines.ads |
		sed -nE '/^Elbowroom(Backoffs|End|Cause)/p' >"fake/$1.marks"
	: >"fake/$1.drain"
}

# published NAME: the collector has heard of the lift.
published() {
	advertise "$1" "ElbowroomLifted=$(sed -n 's/^ElbowroomLifted = //p' "fake/$1.marks" | tail -1)"
}

backed_off() { csv-rows backoff submitter,machine <plan.csv | sort | xargs -d'\n'; }

@test "lift: one submitter gets room again, others stay backed off, and a new failure counts" {
	full 2 8
	back_off cms.ann n1
	back_off cms.bob n2
	idle ann 1x8 'AccountingGroup="cms.ann"'
	idle bob 1x8 'AccountingGroup="cms.bob"'
	begins
	startd n1
	run -1 with_startds lift ann
	assert_output --partial 'ann has no backoff'
	run -0 with_startds lift --dry-run cms.ann
	run -1 grep Lifted fake/n1.marks
	run -0 with_startds lift cms.ann
	published n1
	advertise n2 START=false
	begins 'n1 ann 1'
	assert_equal "$(backed_off)" 'cms.bob|slot1@n2'
	obey
	machine n1 8
	later 120
	cycle 600
	ends 'n1 unused'
	shows plan.csv backoff submitter,count 'cms.ann|1' 'cms.bob|1'
}

@test "lift: neither a cycle nor a lift that saw the pool before it can undo it" {
	full 1 8
	back_off cms.ann n1
	advertise n1 "ElbowroomSince=$((NOW - 9000))" "ElbowroomEnded=$((NOW - 60))" 'ElbowroomEnding="timed-out"'
	idle bob 1x8
	begins
	assert_equal "$(backed_off)" 'cms.ann|slot1@n1 |slot1@n1'
	startd n1
	run -0 with_startds lift slot1@n1
	run -0 with_startds lift cms.ann
	published n1
	begins 'n1 bob 1'
	assert_equal "$(backed_off)" ''

	local lifted
	lifted=$(grep Lifted fake/n1.marks)
	mlr --csv --infer-none put "\$lifted = \"\"" plan.csv >earlier.csv
	run -0 with_startds apply-drain --ledger ledger <earlier.csv
	assert_equal "$(grep Lifted fake/n1.marks)" "$lifted"
}

@test "lift: the command that status prints works for any name, and a startd's refusal is an error" {
	local command
	full 1 8
	back_off $'-c ms:\xe9;.ann' n1
	plan
	apply-drain --dry-run --ledger ledger <plan.csv >/dev/null
	command=$(status --ledger ledger | sed -n 's/.*: elbowroom lift /lift /p')
	startd n1
	echo 'echo "PERMISSION DENIED" >&2; exit 1' >fake/condor_update_machine_ad.fault
	run -1 with_startds sh -c "$command"
	assert_output --partial 'cannot lift slot1@n1'
	accepts
	run -0 with_startds sh -c "$command"
	published n1
	plan
	assert_equal "$(backed_off)" ''
}

@test "status: a clearing shows in the cycle that begins it, unless that failed" {
	machine n1 8 5x1
	idle ann 1x8
	startd n1
	plan
	echo 'exit 1' >fake/condor_update_machine_ad.fault
	run -1 with_startds apply-drain --ledger failed <plan.csv
	assert_regex "$(status --ledger failed)" $'CLEARINGS AND DRAINS\nNone'
	accepts
	run -0 with_startds apply-drain --ledger ledger <plan.csv
	run -0 status --ledger ledger
	assert_line --regexp '^slot1@n1 +ann .* 3 of the 8 cores .*, in '
	assert_regex "$(status --ledger ledger --format nagios)" ' clearings=1;'
}
