#!/usr/bin/env bats
# Monitoring a real pool, whose cycles are run as the installed systemd units would run them.

load ../lib/common
load ../lib/project
load live
load switching

teardown() {
	stop_pool
}

# start_unit NAME: its command, with its account and systemd's PATH and working directory.
start_unit() {
	local unit=$POOL_DIR/opt/lib/systemd/system/elbowroom-$1.service command
	read -ra command < <(sed -n 's/^ExecStart=//p' "$unit")
	assert_equal "$(sed -n 's/^User=//p' "$unit")" "$(admin id -un)"
	admin env -C / PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin "${command[@]}"
}

nagios() {
	as_user bob "/pools/$POOL/opt/bin/elbowroom" status --format nagios
}

nagios_exits() {
	run nagios
	[ "$status" -eq "$1" ]
}

cycle_fails() {
	! start_unit cycle
}

settings() {
	configure_pool '[report]' "directory = /pools/$POOL/work/reports" \
		"metrics_file = /pools/$POOL/work/status.prom" '[plan]' "$@"
}

installed() {
	admin "/pools/$POOL/opt/bin/elbowroom" "$@"
}

# shown PATTERN: by status, after one more cycle.
shown() {
	start_unit cycle && run installed status && [[ $output =~ $1 ]]
}

# The marks of a drain that failed reach the collector late, and would serve bob's next job.
marks_have_ended() {
	start_unit cycle && slots_are 1 'PartitionableSlot && ElbowroomEnded > 0'
}

# The negotiator never sees bob, so the room for his job goes unused.
backoff_is_lifted() {
	local command
	settings 'grace = 1s'
	eventually shown $'CLEARINGS AND DRAINS\nNone'
	submit bob 1 3000 'request_cpus = 2'
	eventually shown 'reserve +slot1@n1@pool.test +done'
	assert_line --regexp '^slot1@n1@pool.test +bob .* 0 of the 2 cores'
	as_user alice condor_rm alice
	eventually shown BACKOFFS
	command=$(sed -n 's/.*: elbowroom //p' <<<"$output")
	assert_equal "$command" 'lift bob'
	assert grep -q 'backoff_until_seconds{submitter="bob",.*cause="unused"}' "$POOL_DIR/work/status.prom"
	fill 2
	shown $'CLEARINGS AND DRAINS\nNone.*BACKOFFS'
	run -0 installed lift bob
	eventually shown 'reserve +slot1@n1@pool.test +done'
	refute_output --partial BACKOFFS
}

@test "Nagios is told OK, WARNING when an action fails, and CRITICAL when cycles stop; a backoff is seen and lifted" {
	start_pool_with 2 'ALLOW_ADMINISTRATOR = root@*' 'SEC_ENABLE_REMOTE_ADMINISTRATION = false' \
		'NEGOTIATOR_SUBMITTER_CONSTRAINT = Name != "bob@pool.test"'
	rm "$POOL_DIR"/bin/*
	project_make install PREFIX="/pools/$POOL/opt" DESTDIR="${POOL_DIR%/pools/*}"
	settings 'method = drain'
	run -3 nagios
	fill 2
	start_unit cycle
	run -0 nagios
	assert_output --regexp '^ELBOWROOM OK - .* waiting_jobs=0;'

	submit bob 1 3000 'request_cpus = 2'
	eventually cycle_fails
	run -1 nagios
	assert_output --regexp '^ELBOWROOM WARNING - Failed action: drain on slot1@n1@pool.test: .* waiting_jobs=1;'
	assert grep -qx 'elbowroom_last_cycle_failed_actions 1' "$POOL_DIR/work/status.prom"

	as_user bob condor_rm bob
	eventually marks_have_ended
	run -0 nagios

	backoff_is_lifted

	settings 'method = drain' 'lease = 2s'
	eventually nagios_exits 2
	assert_output --regexp '^ELBOWROOM CRITICAL - Cycles have stopped'

	story-ledger "$POOL_DIR/work/ledger" $((EPOCHSECONDS - 2 * 86400)) <<<'cycle 0h 1d1s | every=30m'
	start_unit daily-report
	assert [ -s "$POOL_DIR/work/reports/elbowroom.prom" ]
}
