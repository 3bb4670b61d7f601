#!/usr/bin/env bats
# Machines that are out of service or stop matching: they are named, and nobody else is blamed.

load ../lib/snapshot
load judging

# says JOB ROW [FLAG...]: the verdict and the code that `why` gives.
says() {
	assert_equal "$(why --machines machines --jobs jobs --format csv "${@:3}" "$1" |
		mlr --icsv --onidx --ofs '|' cut -o -f verdict,code)" "$2"
}

# As a slot's ad is during condor_off -peaceful.
shut_down() {
	sed -i '/^Start = /d; s/^Requirements = .*/Requirements = false/' machines
}

# reserved FREE START [LINE...]: the machine `a` of 8 cores, reserved for a 4-core job of bob's.
reserved() {
	local marks
	job bob 4
	machine a 8
	take
	mapfile -t marks < <(reserved_for bob 4)
	: >machines
	occupied a 8 $((8 - $1)) 600 "$2" "${marks[@]}" "${@:3}"
	sed -i "s/^JobStart = .*/JobStart = $((NOW - 4000))/; s/^MaxRuntime = .*/MaxRuntime = 4600/" machines
}

@test "an offline machine is named, however old its ad is, and has no cores" {
	local age
	job bob 8
	job bob 1
	for age in 60 10800; do
		: >machines
		machine a 8 'Offline = true' "LastHeardFrom = $((NOW - age))"
		says 1.0 'waiting-turn|offline' --now "$NOW"
		says 2.0 'small|offline' --now "$NOW"
	done
	occupied b 8 8 600 true
	planned action machine slot1@b
	seen machine service offline ''
	assert_equal "$(rows totals cpus <plan)" 8
}

@test "a machine whose ad is stale is named" {
	machine a 8 "LastHeardFrom = $((NOW - 10800))"
	job bob 8
	says 1.0 'waiting-turn|stale' --now "$NOW"
}

@test "a small job is not promised room on a machine that refuses it for now" {
	occupied a 8 2 600 'MY.NumDynamicSlots < 2'
	job bob 1
	says 1.0 'small|refused-for-now'
}

@test "on a pool that somebody has drained, the cause is the drain with its reason" {
	use_case drained-pool
	says 6.1 'waiting-turn|other-drain'
	run -0 why --machines machines --jobs jobs 6.1
	assert_line --regexp '^  cause .*\(downtime\)'
}

@test "a machine that is shutting down is named, and is not cleared" {
	occupied a 8 2 600 true
	shut_down
	job four 4
	job eight 8
	job one 1
	says 1.0 'waiting-turn|shutting-down'
	says 2.0 'waiting-turn|shutting-down'
	says 3.0 'small|shutting-down'
	planned action machine
	seen machine service shutting-down
}

@test "a clearing ends when its machine begins to shut down, and nobody is backed off" {
	reserved 2 true
	planned action action
	shut_down
	occupied b 8 8 600 true
	planned action action,machine,code,backoffs 'unreserve|slot1@a|shutting-down|' 'reserve|slot1@b|begun|'
}

@test "a clearing moves off a node that fails its health check, and nobody is backed off" {
	use_case unhealthy-node
	configure '[plan]' 'grace = 45s' 'lease = 180s' '[pool]' 'host = cm1'
	planned action action,machine,code,backoffs 'unreserve|slot1@n1@pool.test|no-longer-matches|' \
		'reserve|slot1@n2@pool.test|begun|'
}

@test "a clearing ends without a backoff when the only machine fails with its room standing ready" {
	reserved 4 Healthy 'Healthy = true' "ElbowroomReady = $((NOW - 2000))"
	planned action code unused
	assert_regex "$(rows action backoffs <plan)" ':1:'
	sed -i 's/^Healthy = .*/Healthy = false/' machines
	planned action code,backoffs 'no-longer-matches|'
}

@test "room that START refuses while other jobs run was not on offer, so nobody is backed off" {
	reserved 4 'MY.NumDynamicSlots < 4' "ElbowroomReady = $((NOW - 2000))"
	occupied b 8 8 600 true
	planned action action,machine,code,backoffs 'unreserve|slot1@a|refused-for-now|' 'reserve|slot1@b|begun|'
}

@test "a job that is blocked on a machine that elbowroom drains is told that START is hidden" {
	occupied a 8 8 600 true 'Draining = true' 'DrainReason = "elbowroom"'
	shut_down
	job bob 8
	causes 'bob|blocked|no-room'
	analyze-demand <shot | gives demand no-room START
}
