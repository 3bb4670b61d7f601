# shellcheck shell=bash
# apply-drain against tests/lib/fake-condor, with the machines a and b. Load plans.bash too.
# bats sets $output and $stderr.
# shellcheck disable=SC2034,SC2154

setup() {
	local tool
	export FAKE=$BATS_TEST_TMPDIR/fake
	mkdir -p "$FAKE/bin"
	for tool in status drain update_machine_ad on off config_val reconfig; do
		ln -s "$ROOT/tests/lib/fake-condor" "$FAKE/bin/condor_$tool"
	done
	PATH=$FAKE/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	NOW=$(($(date +%s) - 10))
	: >"$FAKE/calls"
	printf '%s\n' 'MASTER, COLLECTOR, DEFRAG' elbowroom 0 >"$FAKE/master"
	machine a
	machine b
	settings
}

# shellcheck disable=SC2120 # the suites pass the lines
settings() {
	configure "$@" '[apply]' "ledger = $PWD/ledger" "pause_file = $PWD/pause"
}

# machine STARTD [SLOT]
machine() {
	printf '%s\n' "Name = \"${2:-slot1@$1}\"" "MyAddress = \"<sock@$1>\"" 'HasElbowroom = true' \
		'ElbowroomVersion = 3' >"$FAKE/$1.slot"
	: >"$FAKE/$1.marks"
	: >"$FAKE/$1.drain"
}

# draining STARTD REASON REQUEST_ID
draining() {
	printf '%s\n' 'Draining = true' "DrainReason = \"$2\"" "DrainingRequestId = \"$3\"" \
		>"$FAKE/$1.drain"
}

fault() {
	echo "$2" >"$FAKE/condor_$1.fault"
}

# apply STATUS ACTION...
apply() {
	write_plan "${@:2}" >plan.csv
	run "-$1" --separate-stderr apply-drain <plan.csv
}

assert_outcomes() {
	assert_equal "$(rows action outcome <<<"$output" | xargs)" "$*"
}

assert_codes() {
	assert_equal "$(rows action detail_code <<<"$output" | xargs)" "$*"
}

assert_said() {
	[[ $stderr == *"$1"* ]] || fail "expected \"$1\" in: $stderr"
}

assert_called() {
	grep -qF -- "$1" "$FAKE/calls" || fail "expected \"$1\" in: $(<"$FAKE/calls")"
}

refute_called() {
	assert_equal "$(grep -F -- "$1" "$FAKE/calls")" ''
}
