#!/usr/bin/env bats
# What snapshot makes of saved ads, and of tools that fail. Matching is in snapshot-match.bats.

load ../lib/snapshot

RECORDED_GROUPS=('alice|200|1|128|' 'bob|5|8|128|yes' 'bob|2|1|40960|yes' 'bob|1|64|128|yes'
	'bob|2|8|128|yes')

# refused MESSAGE FLAG...: exit 1, that message, and no stream.
refused() {
	run -1 --separate-stderr snapshot "${@:2}"
	assert_output ''
	output=${stderr:-}
	assert_output --partial "$1"
}

@test "the recorded pool: machines, running jobs and idle groups, without the held jobs" {
	snapshot --machines "$(recorded machines.ads)" --jobs "$(recorded jobs.ads)" >shot
	seen pool time,saved,defrag '1798217875|yes|unknown'
	seen schedd schedd,answered 'pool.test|yes'
	seen machine startd,cpus,free_cpus,free_memory_mb 'n1@pool.test|8|0|15360' \
		'n2@pool.test|16|0|30720' 'n3@pool.test|32|0|61440' 'n4@pool.test|32|0|61440'
	seen group owner,count,cpus,memory_mb,wide "${RECORDED_GROUPS[@]}" 'bob|2|4|128|yes'
	run grep -c '^job,' shot
	assert_output 88
}

@test "-group-by output gives the same groups, and a factory adds the jobs that are yet to come" {
	snapshot --machines - --jobs "$(recorded groupby.ads)" --jobs "$(recorded factory.ads)" \
		<"$(recorded machines.ads)" >grouped
	snapshot --machines "$(recorded machines.ads)" --jobs - --jobs "$(recorded factory.ads)" \
		<"$(recorded jobs.ads)" >shot
	seen group owner,count,cpus,memory_mb,wide "${RECORDED_GROUPS[@]}" 'bob|50|4|128|yes'
	assert_equal "$(rows group job,count,cpus,memory_mb <grouped | sort)" \
		"$(rows group job,count,cpus,memory_mb <shot | sort)"
}

@test "requests that are expressions are worked out" {
	snapshot --machines "$(recorded machines.ads)" --jobs "$(recorded groupby-expressions.ads)" >shot
	seen group count,cpus,memory_mb,gpus '18|8|1|0' '2|8|16000|1' '1|8|1|0'
}

@test "a factory counts only for what it would put in the queue" {
	local factory=('ClusterId = 7' 'RequestCpus = 4' 'TotalSubmitProcs = 50'
		'JobMaterializeNextProcId = 10' 'JobsPresent = 2')
	machine a 8
	printf '%s\n' "${factory[@]}" 'Owner = "all"' '' \
		"${factory[@]}" 'Owner = "limited"' 'JobMaterializeLimit = 5' '' \
		"${factory[@]}" 'Owner = "paused"' 'JobFactoryPaused = 1' '' \
		"${factory[@]}" 'Owner = "held"' 'JobsHeld = 2' >./jobs
	take
	seen group owner,count,job 'all|40|7.10' 'limited|3|7.10'
}

@test "jobs that take no slot are no demand, and an empty file is an empty queue" {
	machine a 8
	take
	seen group owner
	cp shot empty
	echo 'All queues are empty' >./jobs
	take
	cmp shot empty
	job dagman 8 'JobUniverse = 7'
	job grid 8 'JobUniverse = 9'
	job local 8 'JobUniverse = 12'
	job vanilla 8 'JobUniverse = 5'
	take
	seen group owner vanilla
}

@test "each schedd's jobs are groups of their own, named for the oldest job" {
	machine a 8
	job bob 8
	job bob 8 'QDate = 5'
	job bob 8 'GlobalJobId = "other#3.0#1"'
	take
	seen schedd schedd submit other
	seen group schedd,count,job,queued "other|1|3.0|$((NOW - 1000))" 'submit|2|2.0|5'
}

# The first release gave this id too, and the marks that it left name it.
@test "a demand keeps its id when its jobs, the machines and the time change" {
	machine a 8
	job bob 8 'Requirements = TARGET.Machine =!= Avoided' 'Avoided = "b"'
	take
	seen group demand bob-8c-c8bf0c
	rm machines jobs
	machine c 16 'Start = TARGET.Project =!= "x"'
	job bob 8 'Requirements = TARGET.Machine =!= Avoided' 'Avoided = "b"' 'Project = "y"' 'QDate = 9'
	job bob 8 'Requirements = TARGET.Machine =!= Avoided' 'Avoided = "d"'
	take --now $((NOW + 60))
	run rows group demand <shot
	assert_line --index 0 bob-8c-c8bf0c
	refute_line --index 1 bob-8c-c8bf0c
}

@test "an odd owner gives a plain id, and stays as it is in its own column" {
	machine a 8
	# shellcheck disable=SC2016 # it has to stay as it is
	job '-é $(x),y' 2
	take
	run rows group demand,owner <shot
	assert_output --regexp '^_+x__y-2c-[0-9a-f]{6}\|'\''-é \$\(x\),y$' # guarded from spreadsheets
}

@test "the settings wide, priority, runtime_limit, min_wait and machines apply" {
	configure '[demand]' 'wide = RequestCpus >= 4' 'priority = JobPrio' 'runtime_limit = Hours * 3600' \
		'min_wait = 10m' '[plan]' 'machines = TotalSlotCpus > 8'
	machine a 8
	machine b 16
	job bob 2
	job bob 4 'JobPrio = 7' 'Hours = 2'
	job bob 4 'JobPrio = 7' 'Hours = 2' "QDate = $((NOW - 5))"
	take
	seen machine excluded yes ''
	seen group count,wide,priority,limit_s '1|||' '1|yes|7|7200' '1|yes|7|7200'
}

@test "jobs are one group whatever nothing reads, but backfill needs even small jobs' limits" {
	machine a 8
	job alice 1 'MaxRuntime = 100' 'Args = "first"'
	job alice 1 'MaxRuntime = 100' 'Args = "second"'
	job alice 1 'MaxRuntime = 200'
	take
	seen group count,limit_s '2|100' '1|200'
}

@test "a running job's limit comes from its slot or its own ad, and its retirement is as of now" {
	machine a 8 'Cpus = 2' 'Memory = 13312'
	slot slot1_1@a 1 'JobStart = 30' 'MaxRuntime = 100' 'RetirementTimeRemaining = 2147483647'
	slot slot1_2@a 4 'JobStart = 20' 'GlobalJobId = "submit#1.0#1"' 'RetirementTimeRemaining = 500'
	slot slot1_3@a 1 'JobStart = 10' 'GlobalJobId = "submit#99.0#1"' 'RetirementTimeRemaining = 50'
	job alice 4 'JobStatus = 2' 'RemoteHost = "slot1_2@a"' 'MaxRuntime = 200'
	job alice 1 'JobStatus = 2' 'RemoteHost = "slot1_3@a"' 'MaxRuntime = 300'
	take --now $((NOW + 60))
	seen job owner,cpus,limit_s,retirement_s,job 'alice|1|100|2147483587|' \
		'alice|4|200|440|submit#1.0#1' 'alice|1||0|'
}

@test "wide can go by a running job's owner" {
	configure '[demand]' 'wide = Owner == "bob"'
	machine a 2 'Cpus = 0' 'Memory = 2048'
	slot slot1_1@a 1 'JobStart = 2'
	slot slot1_2@a 1 'JobStart = 1' 'RemoteOwner = "bob@pool.test"'
	take
	seen job owner,wide 'alice|' 'bob|yes'
}

@test "jobs add up to what is in use when the slots' ads lag, or are missing" {
	machine lagging 8 'Cpus = 3' 'Memory = 14336' 'ChildCpus = { 1,4 }' 'ChildMemory = { 1024,1024 }' \
		'ChildName = { "slot1_1@lagging","slot1_3@lagging" }' \
		'ChildRemoteOwner = { "alice@x","bob@x" }' 'ChildRetirementTimeRemaining = { 10,20 }'
	slot slot1_1@lagging 1 'JobStart = 77' 'RetirementTimeRemaining = 10'
	slot slot1_2@lagging 1 'JobStart = 88'
	machine listless 8 'Cpus = 2' 'NumDynamicSlots = 2'
	slot slot1_1@orphan 1
	take
	seen job machine,owner,cpus,started,retirement_s 'slot1@lagging|alice|1|77|10' \
		'slot1@lagging|bob|4||20' 'slot1@listless||3||0' 'slot1@listless||3||0'
}

@test "machines saved twice over count once" {
	gzip -dc "$ROOT/tests/recorded/machines.ads.gz" >machines
	take
	snapshot --machines machines --machines machines --jobs jobs | cmp - shot
}

@test "a job that is in several files counts once" {
	machine a 8
	job bob 8
	job bob 8
	cp jobs earlier
	job bob 8
	take --jobs earlier
	seen group count 3
}

@test "a machines setting that cannot be evaluated leaves the machine out, and says why" {
	configure '[plan]' 'machines = TotalSlotCpus == 4 || isBig(Name)'
	machine a 4
	machine b 8
	run -0 take
	assert_output --regexp '^snapshot: slot1@b .*the setting machines: .*isBig'
	seen machine machine,excluded 'slot1@a|' 'slot1@b|yes'
}

@test "marks and drains are read back, and a mark of the wrong type is absent" {
	machine a 8 'ElbowroomDemand = "bob-8c-1"' 'ElbowroomCpus = 8' 'ElbowroomMemoryMb = 256' \
		'ElbowroomSince = 100' 'ElbowroomUntil = "soon"' 'ElbowroomEnding = "taken"' \
		'Draining = true' 'DrainReason = "elbowroom"' 'DrainingRequestId = "3"' 'LastDrainStartTime = 99'
	take
	seen marks demand,cpus,memory_mb,since,until,ending 'bob-8c-1|8|256|100||taken'
	seen machine draining,drain_reason,drain_id,drain_started 'yes|elbowroom|3|99'
}

@test "a machine whose ad has gone stale is left alone" {
	configure '[plan]' 'method = drain' 'evict = yes'
	machine a 8 'Cpus = 0'
	job bob 8
	take --now $((NOW + 60))
	analyze-demand <shot | plan-drain >plan
	assert_equal "$(rows action machine <plan)" slot1@a
	take --now $((NOW + 3600))
	seen machine heard "$NOW"
	analyze-demand <shot | plan-drain >plan
	assert_equal "$(rows action machine <plan)" ''
}

@test "history gives the last run of each job that completed" {
	machine a 8
	job bob 2 'JobStatus = 4' 'RemoteWallClockTime = 900.0' 'LastRemoteWallClockTime = 600.0' \
		'MaxRuntime = 700'
	job bob 2 'JobStatus = 3' 'RemoteWallClockTime = 50.0'
	mv jobs history
	touch jobs
	take --history history
	seen runtime owner,cpus,limit_s,runtime_s 'bob|2|700|600'
}

@test "ads saved by a Windows editor give the same snapshot" {
	machine a 8
	job bob 8
	take
	mv shot clean
	sed -i -e '1s/^/\xEF\xBB\xBF/' -e 's/$/ \r/' machines jobs
	take
	cmp shot clean
}

@test "an empty machines file, or files of the wrong kind, are refused" {
	refused 'machines:1: there is no machine ad' --machines machines --jobs jobs
	slot slot1_1@a 1
	refused 'machines:1: there are only dynamic slots' --machines machines --jobs jobs
	machine a 8
	job bob 8
	refused 'jobs:1: this is a Job ad, where Machine ads should be' --machines jobs --jobs jobs
	refused 'machines:1: this is a Machine ad, where Job ads' --machines machines --jobs machines
	refused 'cannot read absent: No such file' --machines machines --jobs absent
	refused 'a NUL byte: the file is compressed' --machines "$ROOT/tests/recorded/machines.ads.gz" \
		--jobs jobs
}

@test "the default table and -json say which command to run" {
	machine a 8
	printf '%s\n' 'Name     OpSys  Arch   State     Activity LoadAv Mem  ActvtyTime' >slots.txt
	printf '%s\n' '' '' '-- Schedd: pool.test : <127.0.0.1:9618?... @ 12/25/26 16:57:56' \
		'OWNER BATCH_NAME    SUBMITTED   DONE   RUN    IDLE  TOTAL JOB_IDS' >queue.txt
	printf '%s\n' '[' '{' '  "Cpus": 8' '}' ']' >ads.json
	local table='this is the table that HTCondor prints by default; save the output of'
	refused "slots.txt:1: $table \`condor_status -long\`" --machines slots.txt --jobs jobs
	refused "queue.txt:4: $table \`condor_q -allusers -long\`" --machines machines --jobs queue.txt
	refused 'ads.json:1: this is JSON' --machines ads.json --jobs jobs
	assert_output --partial 'condor_status -long'
	refused 'condor_q -allusers -long' --machines machines --jobs ads.json
	refused 'condor_history -long' --machines machines --jobs jobs --history ads.json
}

@test "a bad ad is refused with its file, line and cause" {
	machine a 8
	job bob 8 'Rank = (1 +'
	refused 'jobs:11: the value of Rank' --machines machines --jobs jobs
	echo 'Owner = "bob"' >./jobs
	refused 'jobs:1: the ad has no number for JobStatus' --machines machines --jobs jobs
	machine b 8 'TotalSlotCpus = "many"'
	refused 'machines:15: the ad of slot1@b has no number for TotalSlotCpus' \
		--machines machines --jobs jobs
}

@test "a wrong call or setting is exit 2" {
	run -2 snapshot --machines machines
	assert_output --partial 'give both --machines and --jobs'
	run -2 snapshot --machines - --jobs -
	assert_output --partial 'only one file can be standard input'
	run -2 snapshot --machines machines --jobs jobs --now today
	assert_output --partial '--now takes Unix seconds'
	configure '[pool]' 'scheds = a'
	run -2 snapshot --machines machines --jobs jobs
	assert_output --partial 'did you mean schedds?'
}

# fake TOOL CODE: shell code stands in for a tool. The collector has the schedds s1 and s2.
fake() {
	mkdir -p bin
	PATH=$PWD/bin:$PATH
	printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
	chmod +x "bin/$1"
}

fake_pool() {
	machine a 8
	job bob 8
	fake condor_status 'case "$*" in *"=!= true"*) cat machines ;;
		*-schedd*) printf "Name = \"%s\"\n\n" s1 s2 ;; esac'
	fake condor_q 'case "$*" in *-group-by*) cat jobs ;; esac'
	fake condor_history ''
}

@test "fault: a collector that fails gives no stream" {
	fake_pool
	fake condor_status 'echo "Error: communication error" >&2; exit 1'
	refused 'cannot ask the collector: condor_status: Error: communication error'
}

@test "another pool's schedd counts, and has to answer, only while it offers jobs here" {
	fake_pool
	machine a 8 'COLLECTOR_HOST_STRING = "cm"'
	printf 'Name = "%s"\nCollectorHost = "%s"\n\n' home cm far cm.far >schedds
	fake condor_status 'case "$*" in *"=!= true"*) cat machines ;; *-schedd*) cat schedds ;;
		*-submitters*) cat submitters ;; esac'
	offer() { printf 'Name = "%s@far"\nScheddName = "far"\nIdleJobs = 1\n' "$1" >submitters; }
	offer ann
	snapshot >shot
	seen group schedd home
	offer bob
	snapshot >shot
	seen group schedd far home
	fake condor_q 'case "$*" in *far*) exit 1 ;; *-group-by*) cat jobs ;; esac'
	run -1 snapshot
	: >submitters
	snapshot >shot
	seen group schedd home
}

@test "fault: a failing history costs only a warning, but failing factories are no answer" {
	fake_pool
	fake condor_history 'exit 1'
	snapshot >shot 2>said
	seen schedd answered yes yes
	grep -q 'less exact without the history of schedd s1' said
	fake condor_q 'case "$*" in *s2*-factory*) exit 1 ;; esac'
	run -1 --separate-stderr snapshot
	assert_equal "$(rows schedd schedd,answered <<<"$output")" $'s1|yes\ns2|'
}

@test "fault: schedds are asked side by side" {
	fake_pool
	mkfifo meeting
	fake condor_q 'case "$*" in *s1*-group-by*) cat meeting ;; *-group-by*) cat jobs >meeting ;; esac'
	snapshot >shot
	seen group schedd s1
}

@test "fault: the rest of an ad that a job's string has split stops nothing" {
	fake_pool
	printf '%s\n' 'Rest = "of a string"' '' | tee -a machines >>./jobs
	snapshot >shot 2>said
	seen group schedd,count 's1|1' 's2|1'
	grep -q "left out 1 of the collector's slot ads" said
}

@test "each ad of --try is matched as a group of no jobs, with the id of its like" {
	machine a 8
	job bob 8
	cp jobs trials
	job bob 64
	cat jobs >>trials
	take --try trials
	seen group job,count,cpus '1.0|1|8' '2.0|1|64' 'try-1|0|8' 'try-2|0|8' 'try-3|0|64'
	assert_equal "$(rows group demand <shot | sort -u | wc -l)" 2
	assert_equal "$(analyze-demand <shot | rows demand job | sort | xargs)" '1.0 2.0'
}
