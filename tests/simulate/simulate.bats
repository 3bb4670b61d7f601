#!/usr/bin/env bats
# The small cases can be worked out by hand; the comments do so.

load ../lib/common
load ../lib/simulate

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# On 1x4: four 1-core jobs end after 1, 2, 3 and 4 hours, and four of 10 hours queue behind them.
# A 4-core job comes after 10 minutes. Clearing for it idles 3 + 2 + 1 core-hours, and it starts
# at 4 hours, after 13800 s. With "declared", each job declares its run time.
staircase() {
	local hours
	for hours in 1 2 3 4 10 10 10 10; do
		job $((hours == 10)) $((hours * 3600)) 1 "${1:+$((hours * 3600))}"
	done
	job 600 3600 4 -1 2
}

@test "each policy's waste and wait on a machine that empties step by step" {
	staircase >trace
	run figures policy,clearing_idle_core_hours,mean_wait_seconds,jobs_killed,clearings \
		--swf trace --machines 1x4 --days 0.5 --policy switched,most-small-first,defrag,drain,reserve
	assert_output "switched 6.00 13800 0 1
most-small-first 6.00 13800 0 1
defrag 6.00 13800 0 1
drain 6.00 13800 0 1
reserve 6.00 13800 0 1"
}

@test "with no policy the wide job waits for the last small one, and all idle cores count" {
	staircase >trace
	# The long jobs end at 11 to 14 hours. Of the day's 96 core-hours, jobs use 10 + 40 + 4.
	run figures clearing_idle_core_hours,idle_core_hours,mean_wait_seconds,never_started \
		--swf trace --machines 1x4 --policy none
	assert_output "0.00 42.00 49800 0"
}

@test "a job that never starts waits until the end" {
	staircase >trace
	run figures mean_wait_seconds,never_started --swf trace --machines 1x4 --policy none --days 0.25
	assert_output "21000 1"
}

@test "always-on drains with no wide job waiting, and switched does not" {
	staircase | sed '$d' >trace
	run figures policy,clearing_idle_core_hours --swf trace --machines 1x4 \
		--days 0.125 --set defrag_whole=machine --policy always-on,switched,reserve
	assert_output "always-on 3.00
switched 0.00
reserve 0.00"
}

@test "most-small-first picks the machine with the most 1-core jobs" {
	# The first machine's two 2-core jobs run for 10 hours; the second's 1-core jobs for 1 to 4.
	{
		job 0 36000 2 && job 0 36000 2
		for hours in 1 2 3 4; do job 60 $((hours * 3600)) 1 && job 120 86400 1; done
		job 600 600 4
	} >trace
	run figures policy,p95_wait_seconds --swf trace --machines 2x4 --policy switched,most-small-first
	assert_output "switched 35400
most-small-first 13860"
}

@test "a peer keeps to its rate and to the limit on machines clearing at once" {
	{ for _ in $(seq 20); do job 0 86400 1; done && job 60 600 2; } >trace
	run figures max_concurrent,defrag_per_hour,clearings --swf trace --machines 10x2 --days 0.1 \
		--policy switched --sweep max_concurrent=4,100% defrag_per_hour=0.5,unlimited
	assert_output "4 0.5 2
4 unlimited 4
100% 0.5 2
100% unlimited 10"
}

@test "one-per-job drains a machine for each waiting job, and no more" {
	{ for _ in $(seq 20); do job 0 86400 1; done && job 60 600 2 && job 60 600 2; } >trace
	run figures policy,clearings --swf trace --machines 10x2 --days 0.1 --set max_concurrent=5 \
		--policy most-small-first,one-per-job
	assert_output $'most-small-first 5\none-per-job 2'
}

@test "a late ad keeps room from the negotiator" {
	# The first job ends at 590 s. The negotiator comes at 600 and 660.
	{ job 0 590 2 -1 1 && job 0 600 2 -1 2; } >trace
	run figures ad_delay,p95_wait_seconds --swf trace --machines 1x2 --policy none --sweep ad_delay=5s,20s
	assert_output $'5s 600\n20s 660'
}

@test "like_with_like sends a job to its owner's machine, and leaves the other to empty" {
	# User 1 has one core of the first machine for long, and user 2 three of the second until 2 hours.
	# User 1's next job goes beside its like, or else to the fuller machine.
	{
		job 0 36000 1 -1 1 && job 0 600 3 -1 1 && job 60 7140 3 -1 2
		job 1200 36000 1 -1 1 && job 1800 600 4 -1 3
	} >trace
	run figures like_with_like,p95_wait_seconds --swf trace --machines 2x4 --policy none \
		--sweep like_with_like=no,yes
	assert_output $'no 34200\nyes 5400'
}

@test "a replayed queue runs the trace's own small jobs in order, over and over" {
	# They take 90 and 150 s, so the core idles for 30 s of each 120, and then 30 s of 180.
	{ job 0 90 1 && job 0 150 1; } >trace
	set -- --swf trace --machines 1x1 --policy none --set claim_worklife=0 --days 1
	run figures idle_core_hours "$@" --replay-queue
	assert_output 4.80
	job 0 90 2 >trace
	run -1 simulate --swf trace --machines 1x2 --replay-queue
	assert_output --partial "found no small job of 1 core"
}

@test "a room is counted as in time or late, against the time first said" {
	set -- rooms_due,rooms_in_time,p90_percent_of_due --swf trace --machines 1x4 --days 0.5 --policy reserve
	staircase declared >trace
	run figures "$@"
	assert_output "1 1 100"
	# The last job declares 4 hours and takes 8. It was said at 630 s: 28170 / 13770.
	staircase declared | sed 's/^1 0 0 14400/1 0 0 28800/' >trace
	run figures "$@"
	assert_output "1 0 205"
	# One that is ended early counts by when its room would have come.
	run figures "$@" --set max_duration=5h backoff=1d
	assert_output "1 0 205"
}

@test "a reservation backfills a short declared job, which a drain cannot" {
	{ staircase declared && job 700 3600 1 3600 3; } >trace
	run figures policy,clearing_idle_core_hours,mean_wait_seconds --swf trace --machines 1x4 \
		--days 0.5 --policy drain,reserve
	assert_output "drain 6.00 13800
reserve 5.00 13800"
}

@test "only foresight knows run times that jobs did not declare" {
	{ staircase && job 700 3600 1 -1 3; } >trace
	run figures policy,clearing_idle_core_hours --swf trace --machines 1x4 --days 0.5 \
		--policy reserve,foresight
	assert_output "reserve 6.00
foresight 5.00"
}

@test "a drain kills jobs that outlive their retirement, and elbowroom does not unless told" {
	staircase >trace
	set -- --swf trace --machines 1x4 --days 0.5 --set retirement=100m vacate=10m
	# At 90 minutes three jobs are evicted; one core has been idle for half an hour.
	run figures clearing_idle_core_hours,mean_wait_seconds,jobs_killed "$@" --policy switched
	assert_output "0.50 4800 3"
	run figures policy,jobs_killed "$@" --policy defrag,drain,reserve
	assert_output "defrag 0
drain 0
reserve 0"
	run figures mean_wait_seconds,jobs_killed "$@" evict=yes --policy drain
	assert_output "4800 3"
}

@test "a young claim is reused at once; otherwise the next job waits for the negotiator" {
	{ job 0 90 2 && job 0 90 2; } >trace
	run figures claim_worklife,p95_wait_seconds --swf trace --machines 1x2 --policy none \
		--sweep claim_worklife=20m,0 --set negotiator_interval=5m
	assert_output "20m 90
0 300"
}

@test "small jobs that go first take the room, unless it is kept after a drain" {
	staircase >trace
	run figures wide_first,keep,never_started --swf trace --machines 1x4 --days 0.25 \
		--policy switched --sweep wide_first=yes,no keep=210s,0
	assert_output "yes 210s 0
yes 0 0
no 210s 0
no 0 1"
}

@test "by default the owner who has used less goes first, whatever the size or age of the job" {
	# heavy LIGHT_CORES HEAVY_CORES: user 1 has the machine for an hour. Then both want it.
	heavy() { job 0 3600 2 -1 1 && job 60 3600 "$2" -1 1 && job 120 3600 "$1" -1 2; }
	set -- --swf trace --machines 1x2 --policy none --sweep wide_first=fair-share,yes,no
	heavy 1 2 >trace
	run figures wide_first,p95_wait_seconds "$@"
	assert_output $'fair-share 7140\nyes 3540\nno 7140'
	heavy 2 1 >trace
	run figures wide_first,p95_wait_seconds "$@"
	assert_output $'fair-share 3480\nyes 3480\nno 7080'
	run figures p95_wait_seconds --swf trace --machines 1x2 --policy none
	assert_output 3480
}

@test "owners of equal priority get equal slices of the pool" {
	# Four machines, and four jobs each: two of user 2's start at once, and two after ten minutes.
	for _ in 1 2 3 4; do job 0 36000 1 -1 1; done >trace
	for _ in 1 2 3 4; do job 0 600 1 -1 2; done >>trace
	run figures mean_wait_seconds --swf trace --machines 4x1 --policy none --set 'wide=Owner == "user2"'
	assert_output 300
}

@test "a group at its quota starts nothing, and only the peer clears a machine for it" {
	# User 2's first wide job has one machine all day. The other machine is the staircase.
	{ job 0 86400 4 -1 2 && staircase | awk '{ $2 += 60; print }'; } >trace
	set -- policy,clearings,never_started --swf trace --machines 2x4 --days 0.25 --policy most-small-first,reserve
	run figures "$@" --set max_share=100% quotas=user2:5
	assert_output $'most-small-first 1 0\nreserve 1 0'
	run figures "$@" --set max_share=100% quotas=user2:4
	assert_line --index 0 --regexp '^most-small-first [1-9] 1$'
	assert_line --index 1 'reserve 0 1'
	run -1 simulate --swf trace --machines 2x4 --set quotas=user7:4
	assert_output --partial "no job's owner is user7"
}

@test "the wide, priority and machines settings hold" {
	{ job 0 600 2 -1 1 && job 0 3600 2 -1 2; } >trace
	set -- --swf trace --machines 1x2 --policy none
	run figures wide_jobs,p95_wait_seconds "$@"
	assert_output "2 600"
	run figures wide_jobs,p95_wait_seconds "$@" --set 'priority=Owner == "user2"'
	assert_output "2 3600"
	run figures wide_jobs "$@" --set 'wide=RequestCpus > 2'
	assert_output "0"
	staircase >trace
	run figures clearings --swf trace --machines 1x4 --policy switched,reserve \
		--set 'machines=TotalCpus > 4'
	assert_output $'0\n0'
}

@test "a scenario is labelled as a simulation, and is the same for the same seed" {
	set -- --machines 4x8,2x64 --days 1
	run -0 --separate-stderr simulate "$@"
	assert_line --index 0 --regexp '^Simulation of mixed: 1 day, 6 machines, 160 cores, [0-9]+ wide jobs$'
	assert_line --regexp '^policy +waste +all idle +mean wait +95% wait +unstarted +killed$'
	assert_line --regexp '^foresight +[0-9]+ +[0-9]+ '
	assert_equal "$(simulate "$@" --seed 1)" "$output"
	assert_not_equal "$(simulate "$@" --seed 2)" "$output"
}

@test "in every scenario wide jobs starve alone, and every method starts them and kills none" {
	local scenario
	for scenario in rare-bursts heavy-bursts declared-limits mixed varied; do
		simulate --scenario "$scenario" --machines 6x64 --days 1.5 --set max_concurrent=2 wide_first=no \
			--policy none,defrag,drain,reserve --format csv >figures.csv
		run awk -F, 'NR > 1 { print $2, ($8 < $7 ? "started" : "starved"), $9 }' figures.csv
		assert_output "none starved 0
defrag started 0
drain started 0
reserve started 0"
	done
}

@test "a trace as people save it gives the same figures" {
	staircase >clean
	{
		printf '\xEF\xBB\xBF; Version: 2.2\r\n\r\n'
		tac clean | sed 's/ /\t/2; s/^/  /; s/ 3600 / 3600.00 /; s/$/ q_1d 1:ppn=1 \r/' | head -c -2
	} >saved
	set -- policy,clearing_idle_core_hours,mean_wait_seconds --machines 1x4 --policy switched
	run figures "$@" --swf - <saved
	assert_output "switched 6.00 13800"
}

@test "records that cannot run are left out aloud" {
	{ job 0 600 2 && job 0 -1 2 && job 0 600 64 && job 0 600 64; } >trace
	run -0 simulate --swf trace --machines 1x4 --policy none
	assert_line "simulate: left out 1 record with no run time or no processors"
	assert_line "simulate: left out 2 jobs too large for every machine"
	assert_line --partial "1 wide job"
}

@test "memory in a trace is KB a core, and other units are pointed out" {
	# Two jobs of 2 cores and 3 GB a core: on 8 GB, the second waits for the first.
	{ job 0 600 2 -1 1 3145728 && job 0 600 2 -1 1 3145728; } >trace
	run figures p95_wait_seconds --swf trace --machines 1x4:8G --policy none
	assert_output 600
	sed -i s/3145728/6442450944/ trace
	run -1 simulate --swf trace --machines 1x4:8G
	assert_output --partial "trace: most jobs ask for more memory than any machine has"
	run figures p95_wait_seconds --swf trace --machines '1 X 4 : 8 GB' --policy none \
		--swf-memory bytes-per-job
	assert_output 600
}

@test "a bad trace is refused with its line and the cause" {
	refused() {
		{ job 0 600 2 && echo "$1"; } >trace
		run -1 --separate-stderr simulate --swf trace --machines 1x4
		assert_output ""
		# shellcheck disable=SC2154 # run sets stderr
		assert_equal "$stderr" "simulate: trace$2"
	}
	refused "2 0 0 600 2" ":2: only 5 of the 18 fields of an SWF record"
	refused "$(job 0 1,5 2)" ':2: field 4 (run time): "1,5" is not a number'
	refused "$(job 0 nan 2)" ':2: field 4 (run time): "nan" is not a number'
	refused "$(job 1e99 5 2)" ":2: field 2 (submit time): 1e99 is out of range"
	refused "$(job -1 5 2)" ":2: field 2 (submit time) is negative"
	refused "$(job 0 5 2 | tr ' ' ,)" ":2: commas or semicolons between fields; SWF has spaces or tabs"
	refused $'; Version: 2.2\r'"$(job 0 5 2)" ":2: lines end in CR alone; save the file with LF or CRLF"
	refused "$(job 1700000000 5 2)" ": its submit times span more than the limit of 3660 days; give --days"
	: >trace
	run -1 simulate --swf trace --machines 1x4
	assert_output "simulate: trace: no job in it ran"
}

@test "history and machines come from saved ads" {
	ad() {
		printf '%s\n' 'Owner = "ann"' "JobStatus = 4" "JobUniverse = 5" "RequestCpus = 32" \
			"RequestMemory = 1024" "QDate = $1" "LastRemoteWallClockTime = $2" ""
	}
	# The recorded pool has two machines of 32 cores, so the third job waits for the shorter one.
	{ ad 1700000060 600 && ad 1700000000 3600 && ad 1700000000 7200; } >history.ads
	set -- --history history.ads --machines "$(recorded machines.ads)" --policy none
	run -0 simulate "$@"
	assert_line --index 0 "Simulation of history.ads: 1 day, 4 machines, 88 cores, 3 wide jobs"
	run figures p95_wait_seconds "$@"
	assert_output 3540
	sed -i /QDate/d history.ads
	run -1 simulate "$@"
	assert_output --partial "history.ads: a job has no QDate"
}

@test "the ledger gives the report the simulator's own waste, and needs a folder of its own" {
	staircase >trace
	set -- --swf trace --machines 1x4 --start 2026-03-02
	for policy in drain reserve switched; do
		run figures clearing_idle_core_hours "$@" --policy "$policy" --ledger "$policy"
		assert_output 6.00
		TZ=UTC report --ledger "$policy" --day 2026-03-02 --format csv >report.csv
		run awk -F, '$1 == "clearing_idle_core_hours" { print ($2 > 5.9 && $2 < 6.1) ? "agrees" : $2 }' report.csv
		assert_output agrees
	done
	run -1 simulate "$@" --ledger drain
	assert_output --partial "--ledger drain: the folder is not empty"
}

@test "a wrong call says what is wrong" {
	wrong() {
		run -2 simulate "${@:2}"
		assert_output --partial "$1"
	}
	wrong '"best" is not one of none, always-on' --policy best
	wrong "choose one of rare-bursts" --scenario busy
	wrong "only one of --scenario, --swf and --history" --scenario mixed --swf x
	wrong "--replay-queue needs --swf" --replay-queue
	wrong '"maybe" is not fair-share, yes or no' --set wide_first=maybe
	wrong "is not OWNER:CORES" --set quotas=genomics
	wrong "is not OWNER:CORES" --set quotas=+:4
	wrong "--swf needs --machines" --swf x
	wrong '"100" is not COUNTxCORES' --machines 100
	wrong '"64" is not an amount of memory' --machines 2x8:64
	wrong "more machines than the limit" --machines 90000x1,90000x1
	wrong "did you mean claim_worklife" --set claim_worklive=1m
	wrong "did you mean max_concurrent" --set max_concurent=1
	wrong "choose it with --policy" --set method=drain
	wrong '--sweep: lease: "soon" is not a duration' --sweep lease=5m,soon
	wrong "NAME=VALUE" --set lease
	wrong "--days" --days 0
	wrong "neither a date" --start 2026-02-30
	wrong "--ledger records one run" --ledger x --policy drain,reserve
}
