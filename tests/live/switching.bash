# shellcheck shell=bash
# For the suites that watch apply-drain and the cycle at work on a live pool.

DRAINING='PartitionableSlot && Draining =?= true'
# shellcheck disable=SC2034 # the suites use it
WIDE='RequestCpus >= 8'
# For a pool where somebody else drains, which would evict every job at once.
# shellcheck disable=SC2034
LONG_RETIREMENT='MAXJOBRETIREMENTTIME = 3600'

# start_pool_with MACHINES LINE...: a pool with these lines of config, then execute.conf.
start_pool_with() {
	printf '%s\n' "${@:2}" >"$BATS_TEST_TMPDIR/test.conf"
	start_pool "$1" "$BATS_TEST_TMPDIR/test.conf" "$ROOT/etc/condor/execute.conf"
}

# The shipped snippet, sped up.
central_manager_conf() {
	cat "$ROOT/etc/condor/central-manager.conf"
	printf '%s\n' 'DEFRAG_INTERVAL = 2' 'DEFRAG_UPDATE_INTERVAL = 2'
}

# use_defrag [LINE...]: as configure_pool. The lines begin in [plan].
# shellcheck disable=SC2120 # the suites pass the lines
use_defrag() {
	configure_pool '[plan]' 'method = defrag' "$@"
}

start_defrag_pool() {
	start_pool_with "$1" "$(central_manager_conf)" "${@:2}"
	use_defrag
	eventually defrag_is on
}

as_root() {
	"$ROOT/tests/live/pool" root "$POOL" "$@"
}

# signal_daemon SIGNAL SCHEDD|COLLECTOR|N1...: the pool's master knows its children's ids.
signal_daemon() {
	local pid
	pid=$(admin condor_who -quick | sed -n "s/^$2_PID = //p")
	as_root kill "-$1" "$pid"
}

# defrag_is on|off: by the pool's own list of processes, not by what elbowroom believes.
defrag_is() {
	local state=off
	! admin pgrep -x condor_defrag >/dev/null || state=on
	[ "$state" = "$1" ]
}

# fill COUNT: that many long 1-core jobs run, and more wait behind them.
fill() {
	submit alice $(($1 + 10)) 3000
	eventually jobs_are "$1" 'JobStatus == 2 && NumJobStarts == 1'
	eventually slots_are "$1" 'DynamicSlot && Activity == "Busy"'
	eventually slots_are 0 'PartitionableSlot && (Cpus > 0 || member("Idle", ChildActivity))'
}

submit_wide() {
	submit bob "${1:-1}" "${2:-3000}" 'request_cpus = 8'
}

# for_defrag SLOT: the action that reserves it for condor_defrag to drain. Needs ../lib/plans.
for_defrag() {
	action mark "$1" method=defrag "until=$((NOW + 900))"
}

# slots CONSTRAINT: their names.
slots() {
	admin condor_status -constraint "$1" -af Name
}

nothing_clears() {
	slots_are 0 "$DRAINING" &&
		slots_are 0 'ElbowroomSince =!= undefined && ElbowroomEnded =?= undefined'
}

settled() {
	nothing_clears && defrag_is off
}

# reported COLUMN,...: today's clearings, by the report. Yesterday's too, if midnight has passed.
reported() {
	admin env TZ=UTC report --from "$(date -u -d '1 hour ago' +%F)" --to today --format csv \
		--table clearings | mlr --icsv --onidx --ofs '|' cut -o -f "$1" | sort -u
}
