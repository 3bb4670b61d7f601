#!/usr/bin/env bats
# why on saved ads. tests/live/why.bats asks a real pool.

load ../lib/why

@test "each job of a group has its own verdict and its place, behind older wide jobs" {
	busy a 8 4
	busy b 8 8
	job carol 8 "QDate = $((NOW - 5000))"
	job bob 4
	job bob 4
	job bob 4 'JobPrio = 5'
	job bob 4 'Site = "far"' 'Requirements = Site == "near"'
	says 4.0 verdict,code,ahead,expected "fits|fits|1|$NOW"
	says 2.0 verdict,code,ahead 'blocked|no-room|2'
	says 3.0 verdict,code,ahead 'blocked|no-room|3'
	says 1.0 verdict,code,ahead 'blocked|no-room|0'
	says 5.0 verdict,code,ahead 'nowhere|no-match|0'
}

@test "a clearing that is only planned is not said to be under way" {
	busy a 8 8
	job bob 8
	reserve
	says 1.0 clearing,planned,expected '|slot1@a|'
	reserve '[apply]' 'dry_run = yes'
	run -0 ask 1.0
	assert_line --regexp '^  planned +slot1@a: .*dry run'
	refute_line --regexp '^  clearing'
	touch pause
	reserve '[apply]' "pause_file = $PWD/pause"
	says 1.0 clearing,planned,refusal_code,expected '||paused|'
}

@test "a clearing under way gives each job its own start, until its lease runs out" {
	local marks first second
	busy a 8 6
	job bob 8 'MaxRuntime = 7200'
	job bob 8 'MaxRuntime = 7200'
	marks=$(reserved_for 1.0)
	: >machines
	busy a 8 6 "$marks"
	reserve
	says 1.0 clearing,planned,ahead,expected "slot1@a||0|$((NOW + 3600))"
	first=$((NOW + 3600))
	second=$(ask --format csv 2.0 | mlr --icsv --onidx cut -f expected)
	assert [ "$second" -gt $((first + 3600)) ]
	assert [ "$second" -lt $((first + 10800)) ]

	: >machines
	busy a 8 6 "$marks" "ElbowroomUntil = $((NOW - 1))"
	says 1.0 clearing,expected '|'

	# Marked for a drain that has not begun.
	: >machines
	busy a 8 6 "$marks" 'ElbowroomUntil = undefined' "ElbowroomSince = $((NOW - 5))"
	configure '[demand]' 'max_share = 100%' '[plan]' 'method = drain' 'evict = yes'
	says 1.0 clearing,planned,expected '|slot1@a|'
}

# ran OWNER CORES SECONDS [LINE...]: twenty such jobs in the file `history`.
ran() {
	local i
	for i in {1..20}; do
		printf '%s\n' "Owner = \"$1\"" "RequestCpus = $2" 'RequestMemory = 128' 'JobStatus = 4' \
			"ClusterId = $((900 + $2))" "ProcId = $i" "JobCurrentStartDate = $((NOW - i * 500 - $3))" \
			"CompletionDate = $((NOW - i * 500))" "RemoteWallClockTime = $3" "${@:4}" ''
	done >>history
}

@test "a start is called a guess until the jobs that it waits for have a history" {
	local marks
	busy a 8 6
	job bob 8 'MaxRuntime = 7200'
	job bob 8 'MaxRuntime = 7200'
	reserve
	run -0 ask 1.0
	assert_line --regexp '^  start .*planned.*guess'
	marks=$(reserved_for 1.0)
	: >machines
	busy a 8 6 "$marks"
	run -0 ask 1.0
	assert_line --regexp '^  start +in about 1h .*guess'

	# shellcheck disable=SC2317 # says calls it
	ask() { why --machines machines --jobs jobs --history history "$@"; }
	ran carol 1 300
	says 1.0 expected,guess "$((NOW + 3600))|yes"
	ran alice 1 300
	says 1.0 expected,guess "$((NOW + 240))|no"
	run -0 ask 1.0
	refute_output --partial guess
	# The second job waits for the first too.
	says 2.0 guess yes
	ran bob 8 1000 'MaxRuntime = 7200'
	says 2.0 guess no

	# Room that a wide job leaves.
	: >machines
	machine a 8 'Cpus = 0' 'Memory = 15360'
	slot slot1_1@a 8 "JobStart = $((NOW - 60))" 'MaxRuntime = 7200' 'RemoteOwner = "dave@pool.test"'
	says 1.0 verdict,guess 'waiting-turn|yes'
	ran dave 8 1000 'MaxRuntime = 7200'
	says 1.0 verdict,guess 'waiting-turn|no'
}

@test "a clearing's progress is shown in the resource that is short" {
	local marks
	busy a 8 6
	job bob 8
	marks=$(reserved_for 1.0)
	reserve
	# shows FIGURES LINE...: of the machine.
	shows() {
		: >machines
		busy a 8 6 "$marks" "${@:2}"
		run -0 ask 1.0
		assert_line --regexp "^  clearing .* $1 needed"
	}
	shows '2 of the 8 cores'
	shows '10 GB of the 15 GB of memory' 'ElbowroomCpus = 1' 'ElbowroomMemoryMb = 15360'
	shows '10 GB of the 11 GB of memory' 'ElbowroomCpus = 3' 'ElbowroomMemoryMb = 11264'
	shows '0 of the 8 cores' 'Cpus = 0' 'Memory = 0'
	shows '0 of the 2 GPUs' 'ElbowroomCpus = 4' 'ElbowroomGpus = 2'
	shows '1 GB of the 3 GB of disk' 'ElbowroomCpus = 1' 'Disk = 1048576' 'ElbowroomDiskKb = 3145728'
	shows '0 of the 1 fpga' 'ElbowroomCpus = 1' 'MachineResources = "Cpus Memory Disk fpga"' \
		'TotalSlotfpga = 1' 'fpga = 0' 'ElbowroomCustom = "fpga=1"'
	shows 'all resources' 'ElbowroomCpus = 2'
}

# planned COLUMNS: the actions of the plan.
planned() {
	snapshot --machines machines --jobs jobs | analyze-demand | plan-drain | rows action "$1"
}

@test "a clearing is said to end only if the plan ends it" {
	local marks
	job bob 8
	busy a 8 6
	marks=$(reserved_for 1.0)
	: >machines
	reserve

	# The plan only says who gets the room after that job.
	busy a 8 6 "$marks" 'ElbowroomDiskKb = 1024' 'ElbowroomBackfillUntil = undefined'
	job carol 8
	job carol 8
	assert_equal "$(planned action)" keep
	run -0 ask 1.0
	assert_line --regexp '^  clearing +slot1@a: .* free$'

	# It goes on for another job.
	: >machines
	busy a 8 6 "$marks" 'Start = MY.ElbowroomRefuses =!= true && TARGET.Owner == "dave"'
	job dave 8
	assert_equal "$(planned action,code)" 'renew|passed-on'
	run -0 ask 1.0
	refute_output --partial 'would end'
	assert_line --regexp '^  clearing +slot1@a: .* would give .* dave$'
	says 4.0 clearing,planned '|slot1@a'

	: >machines
	busy a 8 6 "$marks"
	reserve 'machines = false'
	assert_equal "$(planned action,code)" 'unreserve|excluded'
	run -0 ask 1.0
	assert_line --regexp '^  clearing .*free; a cycle would end that now: the machines setting'
	reserve 'machines = false' '[apply]' 'dry_run = yes'
	run -0 ask 1.0
	assert_line --regexp '^  clearing .*dry run.*would end'
}

@test "a small job that a reservation turns away is told a limit, with which it is admitted" {
	local marks
	busy a 8 6
	job bob 8
	job alice 1
	marks=$(reserved_for 1.0)
	: >machines
	busy a 8 6 "$marks"
	reserve
	says 2.0 verdict,code,backfill_limit_s 'small|turned-away|3300'
	job alice 1 'MaxRuntime = 3300'
	says 3.0 code,backfill_limit_s 'fits|'
	job alice 1 'Requirements = false'
	says 4.0 verdict,code 'small|no-match'

	: >machines
	busy a 8 6 'Draining = true' 'DrainReason = "new disk"'
	says 2.0 code,backfill_limit_s,fit_cpus 'turned-away||'
	: >machines
	busy a 8 8
	says 2.0 code pool-full
}

@test "a smaller request is advised only if the job would match with it, and get the room" {
	busy a 16 10
	job bob 8
	says 1.0 fit_cpus,fit_memory_mb '6|128'
	run -0 ask 1.0
	assert_line --partial 'with 6 cores it would fit now'

	job bob 8 'RequestMemory = RequestCpus * 4096'
	says 2.0 fit_cpus,fit_memory_mb '5|20480'
	job bob 8 'Requirements = RequestCpus % 4 == 0'
	says 3.0 fit_cpus 4
	job carol 4 "QDate = $((NOW - 5000))"
	says 1.0 fit_cpus 2
	job carol 1 'RequestMemory = 30000' "QDate = $((NOW - 9000))"
	says 5.0 fit_cpus,fit_memory_mb '1|22400'

	: >machines
	busy a 16 10 'Start = TARGET.RequestCpus >= 8'
	says 1.0 verdict,fit_cpus 'blocked|'
	job bob 64
	run -0 ask 6.0
	assert_line --partial 'with 16 cores it would match a machine'
}

@test "jobs that do not wait for a slot get the answer in their ads" {
	busy a 8 8
	job bob 1 'JobStatus = 2' 'RemoteHost = "slot1_1@a"'
	job bob 8 'JobStatus = 5' 'HoldReason = "no \033[2J disk"'
	job bob 8 'JobStatus = 3'
	job bob 1 'JobUniverse = 7'
	says 1.0 state,code,verdict 'running|running|'
	says 2.0 state,code,verdict 'held|held|'
	says 3.0 state,code 'leaving|removed'
	says 4 job,state,code '4.0|idle|takes-no-slot'
	run -0 ask 1.0 2.0
	assert_output --partial slot1_1@a
	refute_output --partial $'\033'
	run -1 ask 1.0 1.1
	assert_line 'job 1.1: missing'
	assert_line --partial 'job 1.0 of bob'
}

@test "an id that two schedds have is asked about" {
	busy a 8 8
	job bob 8
	CLUSTER=0 job carol 4 'GlobalJobId = "ap2.example.org#1.0#1"'
	run -1 ask 1.0
	assert_output --partial '--schedd submit or --schedd ap2.example.org'
	refute_output --partial verdict
	run -0 ask 1.0 --schedd ap2 --format csv
	assert_line --partial '1.0,ap2.example.org,carol,idle,blocked'
	run -1 ask 1.0 --schedd ap3
	assert_output --partial 'no such schedd; choose from submit, ap2.example.org'
}

@test "a wrong call or file gets its cause" {
	local word
	busy a 8 8
	job bob 8
	run -2 ask
	for word in 1.x 1. .1 1.2.3 0.0 99999999999999999999; do
		run -2 ask "$word"
		assert_output --partial 'is no job id'
	done
	run -2 ask $(seq 51)
	run -2 ask --all bob
	run -2 ask 1.0 --now soon
	run -2 why 1.0 --jobs jobs
	run -2 why 1.0 --jobs jobs --machines <(cat machines)
	assert_output --partial 'a pipe will not do'
	run -1 why 1.0 --jobs jobs --machines absent
	assert_output --partial absent
	run -1 why 1.0 --jobs machines --machines machines
	assert_output --partial 'machines:1:'
	printf '%s\n' 'JobCount = 2' 'JobIds = "1.0 ... 1.1"' 'JobStatus = 1' >./jobs
	run -1 ask 1.0
	assert_output --partial 'jobs:1: -group-by'
}

@test "a job that a concurrency limit stops is told so, and is given no other advice" {
	busy a 8 4
	job bob 8 'ConcurrencyLimits = "db"'
	job alice 1 'ConcurrencyLimits = "db"'
	echo 'DB_LIMIT = 0' >limits
	says 1.0 verdict,fit_cpus 'blocked|4'
	ask() { why --machines machines --jobs jobs --limits limits "$@"; }
	says 1.0 verdict,code,planned,fit_cpus 'limited|concurrency-limit||'
	says 2.0 verdict,code 'small|concurrency-limit'
}

@test "a job that is not on offer is told so, and is ahead of none of its like" {
	busy a 8 8
	job bob 8 'Managed = "External"'
	job bob 8
	job bob 8 "JobCoolDownExpiration = $((NOW + 60))"
	job bob 8 "JobCoolDownExpiration = $((NOW - 60))" 'JobPrio = -1'
	says 1.0 verdict,code '|not-on-offer'
	says 2.0 verdict,ahead 'blocked|0'
	says 3.0 verdict,code '|not-on-offer'
	says 4.0 verdict blocked
}

@test "a deferred job starts at its time, and is not told that it could start now" {
	local later=("DeferralTime = $((NOW + 7200))" 'DeferralPrepTime = 0'
		'Requirements = time() >= DeferralTime - DeferralPrepTime')
	busy a 8 4
	job bob 4 "${later[@]}"
	job alice 1 "${later[@]}"
	job carol 8 "${later[@]}"
	says 1.0 verdict,expected "fits|$((NOW + 7200))"
	run -0 ask 1.0
	assert_line --regexp '^  start +in about 2h'
	says 2.0 verdict,code,expected "small|too-early|$((NOW + 7200))"
	says 3.0 verdict,fit_cpus 'blocked|'
}

@test "a parallel job is judged by all of its hosts" {
	busy a 8 6
	busy b 8 6
	job bob 1 'JobUniverse = 11' 'MinHosts = 6'
	configure '[demand]' 'wide = RequestCpus > 1'
	says 1.0 code no-room
	: >./jobs
	job bob 4 'JobUniverse = 11' 'MinHosts = 2'
	job bob 4 'JobUniverse = 11' 'MinHosts = 2'
	reserve 'max_concurrent = 2'
	says 2.0 verdict,fit_cpus,refusal_code 'blocked|2|'
	says 3.0 expected ''
	run -0 ask 3.0
	assert_line --partial 'on each of 2 hosts'
}

@test "a job that its factory has yet to make is not just missing" {
	busy a 8 8
	job bob 8
	printf '%s\n' 'Owner = "bob"' 'ClusterId = 1' 'RequestCpus = 8' 'TotalSubmitProcs = 50' \
		'JobMaterializeNextProcId = 1' '' >>./jobs
	run -1 ask 1.49
	assert_line --partial 'condor_q -factory'
	run -1 ask 1.50
	refute_output --partial factory
	says 1 job,state '1.0|idle'
}

@test "a start that is promised from saved ads says what those do not show" {
	machine a 8
	job bob 8
	run -0 ask 1.0
	assert_line --regexp '^  start .*START_VANILLA_UNIVERSE'
}
