#!/usr/bin/env bats
# A machine that will close to a job before its room comes is no candidate.

load ../lib/snapshot
load judging

HOUR=3600

# pilot HOST HOURS START [LINE...]: it ends in that many hours, and its jobs in two.
pilot() {
	occupied "$1" 8 8 $((2 * HOUR)) "$3" "ToDie = $((NOW + $2 * HOUR))" "${@:4}"
}

# Room there takes longer than on any pilot.
lasting() {
	occupied lasting 8 8 $((4 * HOUR)) true
}

@test "a pilot that shuts itself down before its room would come is no candidate" {
	use_case pilot-shuts-down
	configure '[plan]' 'method = drain' 'evict = yes'
	planned action machine slot1@n2
	seen machine accepts_until $((NOW + 1801)) ''
	sed -i 's/^DaemonShutdown =/DaemonShutdownFast =/' machines
	planned action machine slot1@n2
	sed -i 's/^MonitorSelfAge = .*/MonitorSelfAge = 86500/' machines
	planned action machine slot1@n2
	sed -i 's/^MonitorSelfAge = .*/MonitorSelfAge = 100/' machines
	planned action machine slot1@n1
}

@test "a pilot that shuts down only after standing idle has no deadline" {
	pilot a 9 true "EnteredCurrentActivity = $((NOW - 5000))" "MyCurrentTime = $NOW" \
		'DaemonShutdown = NumDynamicSlots == 0 && MyCurrentTime - EnteredCurrentActivity > 600'
	job bob 8
	planned action machine slot1@a
}

@test "a deadline that depends on the job closes a machine to a long job, and not to a short one" {
	local start
	for start in 'time() + TARGET.MaxRuntime < ToDie' 'ToDie - CurrentTime > 1.1 * TARGET.MaxRuntime' \
		'ifThenElse(MaxRuntime =!= undefined, MaxRuntime < ToDie - MyCurrentTime, 32400 < ToDie - MyCurrentTime)' \
		'time() < ToDie - 32400 || TARGET.MaxRuntime < 7200'; do
		: >machines
		for host in p{1..9}; do # enough of them to be sorted
			pilot "$host" 10 "$start" "MyCurrentTime = $NOW"
		done
		: >./jobs
		job long 8 "MaxRuntime = $((9 * HOUR))"
		planned note code closes-first
		lasting
		planned action machine slot1@lasting
		: >./jobs
		job short 8 "MaxRuntime = $HOUR"
		planned action machine slot1@p1
	done
}

@test "so does a deadline in the job's own Requirements" {
	local requirements
	for host in p{1..9}; do
		pilot "$host" 10 true 'TimeLeft = ToDie - time()'
	done
	lasting
	for requirements in 'ToDie - time() > 32400' 'TARGET.TimeLeft > 32400'; do
		: >./jobs
		job bob 8 "Requirements = ($requirements) || Machine == \"lasting\""
		planned action machine slot1@lasting
		job eve 8 "Requirements = $requirements"
		job fay 8 "Requirements = $requirements + 1"
		take
		assert_equal "$(rows closing demand <shot | cut -d- -f1 | xargs)" 'bob eve fay'
	done
}

@test "each machine's closing time is at most a fifth early, and never late" {
	local hours until class
	for hours in 2 3 5 9 17 33 65 129 257; do
		pilot "p$hours" "$hours" 'time() + TARGET.MaxRuntime < ToDie'
	done
	job bob 8 "MaxRuntime = $HOUR"
	take
	# shellcheck disable=SC2016 # awk's
	for hours in 2 3 5 9 17 33 65 129 257; do
		class=$(rows machine machine,class <shot | sed -n "s/^slot1@p$hours|//p")
		until=$(rows closing accepts_until,classes <shot | awk -F'[|-]' -v class="$class" \
			'$2 <= class && class <= $NF { print $1 }' | sort -n | head -n 1)
		assert [ $((until - NOW)) -le $(((hours - 1) * HOUR)) ]
		assert [ $((until - NOW)) -ge $(((hours - 1) * HOUR * 4 / 5)) ]
	done
	assert_equal "$(analyze-demand <shot | rows closing accepts_until,classes)" \
		"$(rows closing accepts_until,classes <shot)"
}

@test "jobs of one demand that differ only in their run time have their own deadlines" {
	pilot a 10 'time() + TARGET.MaxRuntime < ToDie'
	job bob 8 "MaxRuntime = $((9 * HOUR))"
	job bob 8 "MaxRuntime = $HOUR"
	planned action machine,jobs 'slot1@a|1'
	assert_equal "$(rows note count,code <plan | sort | xargs)" '1|clearing 1|closes-first'
}

@test "a time that is renewed, a time of day and a deferred job's window close nothing" {
	pilot heartbeat 0 'time() - LastCheck < 600 + TARGET.RequestCpus' "LastCheck = $((NOW - 10))"
	pilot mornings 0 'time() % 86400 < 30000 + TARGET.RequestCpus'
	job bob 8
	job eve 8 'Requirements = time() - TARGET.LastHeardFrom < 600'
	job fay 8 "DeferralTime = $((NOW + 2 * HOUR))" 'DeferralPrepTime = 300' \
		'Requirements = time() + DeferralPrepTime >= DeferralTime && time() < DeferralTime'
	take
	matches 'bob: heartbeat mornings' 'eve: heartbeat mornings' 'fay: heartbeat mornings'
	seen closing demand
}

@test "a clearing is not passed on to a job that its machine closes to" {
	job gone 8
	lasting
	take
	mapfile -t marks < <(reserved_for gone 8)
	: >machines
	occupied a 8 4 $((2 * HOUR)) 'time() + TARGET.MaxRuntime < ToDie' "ToDie = $((NOW + 10 * HOUR))" \
		"${marks[@]}" "ElbowroomSince = $((NOW - 30))"
	: >./jobs
	job bob 8 "MaxRuntime = $HOUR"
	planned action code passed-on
	sed -i "s/^MaxRuntime = .*/MaxRuntime = $((9 * HOUR))/" jobs
	planned action code no-demand
}
