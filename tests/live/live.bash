# shellcheck shell=bash
# For suites that need a real pool. Each test gets its own, so tests can run side by side.

# start_pool CPUS,CPUS,... [CONFIG_FILE...]: call stop_pool from teardown.
start_pool() {
	cat /dev/null "${@:2}" >"$BATS_TEST_TMPDIR/extra.conf"
	launch_pool up "$1" "$BATS_TEST_TMPDIR/extra.conf"
}

# launch_pool up|site ARGUMENT...: as `pool` takes them.
launch_pool() {
	if ! "$ROOT/tests/live/pool" usable; then
		[ -z "${CI:-}" ] || fail "the live pool cannot run, and CI never skips it"
		skip "no live pool here: it needs root, namespaces and 'tests/live/pool install'"
	fi
	# Every checkout's pools share one folder, where those of failed tests stay.
	POOL=t$$-$RANDOM
	POOL_DIR=$("$ROOT/tests/live/pool" dir "$POOL")
	# A test that is killed has no teardown.
	# shellcheck disable=SC2016
	setsid -f bash -c 'tail --pid="$1" -f /dev/null; exec "$0" down "$2"' \
		"$ROOT/tests/live/pool" $$ "$POOL" </dev/null &>/dev/null 3>&- 4>&-
	"$ROOT/tests/live/pool" "$1" "$POOL" "${@:2}" 3>&-
	"$ROOT/tests/live/pool" carry "$POOL" "$BUILD"/bin/*
	configure_pool '; all defaults'
}

# configure_pool LINE...: makes these lines the config of elbowroom in the pool. Unless they say
# otherwise, the ledger is $POOL_DIR/work/ledger, the pause file is $POOL_DIR/work/pause,
# and the timeout is one that a loaded machine does not reach.
configure_pool() {
	local name
	{
		printf '%s\n' "$@" '[apply]'
		for name in ledger pause_file; do
			[[ $* =~ $name\ *= ]] || echo "$name = /pools/$POOL/work/${name%_file}"
		done
		[[ $* =~ timeout\ *= ]] || printf '%s\n' '[pool]' 'timeout = 2m'
	} >"$POOL_DIR/elbowroom.ini.new"
	mv "$POOL_DIR/elbowroom.ini.new" "$POOL_DIR/elbowroom.ini"
}

# cycle [FLAG...]: one whole cycle, as cron would run it.
# shellcheck disable=SC2120 # the suites pass the flags
cycle() {
	admin elbowroom cycle "$@"
}

# cycle_until COMMAND...: runs cycles until it succeeds. A cycle that fails fails the test. A cycle costs
# as much as six looks, and the ads change only every two seconds, so one comes after every other look.
cycle_until() {
	local limit=$((SECONDS + ${PATIENCE:-180})) looks=0
	until "$@"; do
		[ "$SECONDS" -lt "$limit" ] || { fail "never came true: $*"; return 1; }
		((looks++ % 2)) || cycle || { fail "a cycle failed while waiting for: $*"; return 1; }
		sleep 1
	done
}

# plan: prints what a cycle would do now, and does none of it.
plan() {
	admin snapshot | admin analyze-demand | admin plan-drain
}

# claim_slipped START_LOG...: a slot went idle before its shadow asked whether the claim was closing,
# as happens on a loaded host. In a reservation's first seconds the claim then takes one more job
# (docs/methods.md), which no test can allow for.
claim_slipped() {
	awk '/Got activate_claim|Changing state/ { idle[FILENAME, $3] = 0 }
		/Changing activity: Busy -> Idle/ { idle[FILENAME, $3] = 1 }
		/Called deactivate_claim/ { slipped += idle[FILENAME, $3] }
		END { exit !slipped }' "$@" 2>/dev/null
}

stop_pool() {
	[ -n "${POOL:-}" ] || return 0
	"$ROOT/tests/live/pool" down "$POOL"
	if [ -n "${BATS_TEST_COMPLETED:-}" ]; then
		rm -rf "$POOL_DIR" || true
	else
		echo "the pool's logs are in $POOL_DIR/log"
		# shellcheck disable=SC2034 # bats reads it
		! claim_slipped "$POOL_DIR"/log/StartLog* || BATS_TEST_RETRIES=1
	fi
	POOL=
}

# admin COMMAND...: runs it inside the pool as the condor account, in $POOL_DIR/work.
admin() {
	"$ROOT/tests/live/pool" admin "$POOL" "$@"
}

# as_user alice|bob COMMAND...
as_user() {
	POOL_USER=$1 "$ROOT/tests/live/pool" user "$POOL" "${@:2}"
}

# submit alice|bob COUNT SECONDS [SUBMIT_LINE...]: queues jobs that sleep.
submit() {
	printf '%s\n' 'executable = /bin/sleep' "arguments = $3" 'request_disk = 1024' \
		'request_memory = 128' 'transfer_executable = false' 'should_transfer_files = NO' \
		"${@:4}" "queue $2" | as_user "$1" condor_submit -terse >/dev/null
}

# jobs_are COUNT CONSTRAINT: true when exactly that many queued jobs match.
jobs_are() {
	local found
	found=$(admin condor_q -allusers -constraint "$2" -af ClusterId | wc -l) || return
	[ "$found" -eq "$1" ]
}

# slots_are COUNT CONSTRAINT
slots_are() {
	local found
	found=$(admin condor_status -constraint "$2" -af Name | wc -l) || return
	[ "$found" -eq "$1" ]
}

# eventually COMMAND...: waits until it succeeds. The limit only turns a hang into a failure.
eventually() {
	local limit=$((SECONDS + ${PATIENCE:-180}))
	until "$@"; do
		[ "$SECONDS" -lt "$limit" ] || { fail "never came true: $*"; return 1; }
		sleep 1
	done
}

# no_job_restarted: no job, queued or finished, was started more than once or put off its machine.
no_job_restarted() {
	local restarted='NumJobStarts > 1 || (NumJobStarts > 0 && JobStatus == 1)' found
	found=$(admin condor_q -allusers -constraint "$restarted" -af:j NumJobStarts &&
		admin condor_history -constraint "$restarted" -af:j NumJobStarts) || return
	assert_equal "$found" ''
}
