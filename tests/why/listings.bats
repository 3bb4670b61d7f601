#!/usr/bin/env bats
# why for a user, a group, a DAG and all wide jobs, on saved ads.
# shellcheck disable=SC2016 # stand-ins are shell code

load ../lib/why

# group NAME PARENT QUOTA SUBTREE_QUOTA USED [POLICY]: its accounting ad, which `ask` then reads.
group() {
	printf '%s\n' "Name = \"$1\"" 'IsAccountingGroup = true' "AccountingGroup = \"$2\"" \
		"LastUpdate = $NOW" "EffectiveQuota = $3" "SubtreeQuota = $4" "ConfigQuota = $4" \
		"WeightedResourcesUsed = $5" "Requested = $5" "SurplusPolicy = \"${6:-no}\"" '' >>books
	ask() { why --machines machines --jobs jobs --accounting books "$@"; }
}

quotas() {
	group '<none>' '<none>' 0 32 0
	group group_atlas '<none>' 4 10 1
	group group_atlas.prod group_atlas 6 6 6
	group group_atlas2 '<none>' 2 2 0
	group group_cms '<none>' 20 20 3 byquota
	group group_cms.prod group_cms 0 0 0 byquota
}

# agrees WORD: each line has the figures that `why` gives for the job that it names.
agrees() {
	local columns=job,schedd,owner,verdict,code,reason,clearing,planned,refusal_code,ahead,expected
	local job rows
	columns+=,expected_planned,guess,backfill_limit_s,booking,cpus,memory_mb,quota_used,quota
	rows=$(answer "$1" "$columns")
	assert [ -n "$rows" ]
	assert_equal "$(for job in $(answer "$1" job); do answer "$job" "$columns"; done)" "$rows"
}

@test "a user gets a line for each kind of idle job, with the figures of why JOB" {
	local marks
	busy a 8 6
	busy b 8 8
	job bob 8 'MaxRuntime = 7200'
	marks=$(reserved_for 1.0)
	: >machines
	busy a 8 6 "$marks"
	busy b 8 8
	job bob 8 'MaxRuntime = 7200'
	job bob 1
	job bob 1
	job bob 1
	job bob 64
	job bob 1 'Site = "far"' 'Requirements = Site == "near"' "QDate = $NOW"
	job bob 6
	job carol 8
	job bob 1 'JobStatus = 2'
	job bob 1 'JobStatus = 5'
	job bob 1 'JobUniverse = 9'
	reserve
	says bob count,job,cpus,verdict,code '2|1.0|8|blocked|no-room' '1|8.0|6|blocked|no-room' \
		'1|6.0|64|nowhere|no-match' '3|3.0|1|small|turned-away' '1|7.0|1|small|no-match'
	agrees bob
	run -0 ask bob
	assert_line --index 0 --regexp '^user bob: 8 idle jobs, 1 running, 1 held, 1 not'
	assert_line --regexp '^  held .*why 11\.0$'
	assert_line --regexp '^ +2  1\.0 +8 cores, 128 MB +blocked +in 1h \(a guess\) .*slot1@a.*2 of the 8 cores'
	assert_line --regexp '^ +1  8\.0 .*no room is made: max_concurrent'
	refute_output --partial carol
}

@test "jobs of one kind get a line for each verdict, and those not on offer are counted" {
	busy a 8 4
	job bob 4
	job bob 4
	job bob 4
	job bob 4 'Managed = "External"'
	says bob count,verdict,code,ahead '1|fits|fits|0' '2|blocked|no-room|1' '1||not-on-offer|'
}

@test "a small job's line goes by the machines as they are now" {
	busy a 8 4 'Start = MY.ElbowroomRefuses =!= true && (Cpus > 4 || TARGET.Owner == "carol")'
	job bob 1
	says bob code refused-for-now
	agrees bob
}

@test "jobs that share one clearing are not all promised it" {
	local marks
	busy a 8 6
	job bob 8 'MaxRuntime = 7200' "QDate = $((NOW - 2000))"
	job bob 8 'MaxRuntime = 9000'
	marks=$(reserved_for 1.0)
	: >machines
	busy a 8 6 "$marks"
	reserve
	says 1.0 expected $((NOW + 3600))
	assert [ "$(answer 2.0 expected)" -gt $((NOW + 7200)) ]
	agrees bob
}

@test "a group has its subgroups' jobs, and shows use against quota for small jobs too" {
	busy a 16 10
	quotas
	job ann 1 'AccountingGroup = "group_atlas.prod.ann"'
	job ann 4 'AccountingGroup = "group_ATLAS.prod.ann"'
	job bob 1 'AccountingGroup = "group_atlas.bob"'
	job bob 1 'AccountingGroup = "group_atlas2.bob"'
	job bob 1 'AccountingGroup = "group_cms.bob"'
	says group_atlas job,verdict,code,quota_group,quota_used,quota \
		'2.0|limited|group-quota|group_atlas.prod|6|6' '1.0|small|group-quota|group_atlas.prod|6|6' \
		'3.0|small|fits|group_atlas|7|10'
	agrees group_atlas
	says group_atlas.prod job 2.0 1.0
	run -0 ask group_atlas
	assert_line --regexp '^  quota +group_atlas .* 7 .* 10 cores.*no surplus'
	assert_line --regexp '^  quota +group_atlas.prod .* 6 .* 6 cores'
	refute_output --regexp 'atlas2|cms'
	run -0 ask 5.0
	assert_line --regexp '^  quota +group_cms .* 3 .* 20 cores.*may take surplus'
}

@test "a name finds its group without the prefix, or says what it could have meant" {
	busy a 8 8
	quotas
	job pilot 1 'AccountingGroup = "group_atlas.prod.ann"'
	job Bob 1 'AccountingGroup = "group_cms.bulk.Bob"'
	job 4711 1
	job 3dprint 1
	says atlas job 1.0
	says ATLAS.prod job 1.0
	says ann job 1.0
	says group_atlas.prod.ann job 1.0
	says bulk job 2.0
	says bob job 2.0
	says Bob@pool.test job 2.0
	says 4711 job 3.0
	says 3dprint job 4.0
	run -1 ask prod
	assert_output --regexp 'group_atlas.prod or group_cms.prod'
	run -1 ask atlsa
	assert_output --regexp 'did you mean group_atlas'
	run -1 ask $'no\033[2Jbody' atlas
	assert_line --regexp '^why: "no.*body" is no '
	refute_output --partial $'\033'
	assert_line --regexp '^group group_atlas: 1 idle'
}

@test "a name that is both a user and a group gets both answers" {
	busy a 8 8
	job atlas 1
	job ann 1 'AccountingGroup = "group_atlas.ann"'
	run -0 ask atlas
	assert_line 'user atlas: 1 idle job'
	assert_line 'group group_atlas: 1 idle job'
	assert_line --regexp '^  quota +none'
}

@test "a name without idle jobs says what it has" {
	busy a 8 8
	quotas
	job ann 1 'JobStatus = 2'
	job ann 1 'JobStatus = 5'
	run -0 ask ann atlas2
	assert_line 'user ann: no idle job, 1 running, 1 held'
	assert_line 'group group_atlas2: no idle job'
	assert_line --regexp '^  quota +group_atlas2 .* 0 .* 2 cores'
	run -0 ask ann --format csv
	assert_equal "${#lines[@]}" 1
	run -0 ask --all
	assert_output 'no wide job waits'
}

dagman() {
	job bob 1 'JobUniverse = 7' 'JobStatus = 2' 'Cmd = "/usr/bin/condor_dagman"' "$@"
}

@test "a DAG has its own nodes and those of the DAGs within it, behind its owner's other jobs" {
	busy a 8 4
	dagman
	dagman 'DAGManJobId = 1'
	dagman 'DAGManJobId = 2'
	dagman 'JobStatus = 5' 'HoldReason = "paused"'
	job bob 4 'DAGManJobId = 4'
	job bob 4 'DAGManJobId = 1'
	job bob 4 'DAGManJobId = 3'
	job bob 1 'DAGManJobId = 2'
	job bob 1 'DAGManJobId = 2' 'JobStatus = 2'
	job bob 1 'DAGManJobId = 3' 'JobStatus = 5'
	job bob 1
	CLUSTER=19 job bob 2 'DAGManJobId = 1' 'GlobalJobId = "ap2#20.0#1"' 'Requirements = false'
	says 1 count,job,verdict,ahead '2|6.0|blocked|1' '1|8.0|small|0'
	agrees 1.0
	says 3 count,job,ahead '1|7.0|2'
	run -0 ask 1
	assert_line --index 0 'DAG 1 of bob at submit, with 2 sub-DAGs: 3 idle jobs, 1 running, 1 held'
	says 4 job,state,verdict '4.0|held|' '5.0|idle|fits'
}

@test "one node's jobs are split where their verdicts differ" {
	local proc
	busy a 8 4
	dagman
	for proc in 0 1 2; do
		CLUSTER=1 job bob 4 'DAGManJobId = 1' "ProcId = $proc"
	done
	says 1 count,verdict '1|fits' '2|blocked'
}

@test "--all lists the wide jobs of every schedd by expected start" {
	busy a 8 8
	busy b 16 12
	job dave 64 "QDate = $((NOW - 9000))"
	job carol 16 "QDate = $((NOW - 5000))" 'GlobalJobId = "ap2.example.org#2.0#1"'
	job bob 8 'Requirements = Machine == "a"'
	job ann 4 'Requirements = Machine == "b"'
	job ann 1
	reserve 'max_concurrent = 2' 'max_duration = 1d'
	says --all owner,verdict 'ann|fits' 'bob|blocked' 'carol|blocked' 'dave|nowhere'
	agrees --all
	run -0 ask --all
	assert_line --index 0 '4 wide jobs wait'
	assert_line --regexp '^ +1  2\.0 +ap2\.example\.org +carol +16 cores.* in 2h, if begun'
	run -0 ask --all --schedd ap2
	assert_line --index 0 '1 wide job waits'
	run -1 ask --all --schedd ap3
	assert_output --partial 'no such schedd'
	run -1 ask ann --schedd ap2
	configure '[demand]' 'min_wait = 20m'
	run -0 ask --all
	assert_line --regexp '^ +1  3\.0 .* small .*min_wait'
}

@test "files that overlap or are grouped give the same counts" {
	busy a 8 8
	job bob 8
	job bob 8
	run -0 ask bob --jobs jobs
	assert_line --index 0 'user bob: 2 idle jobs'
	printf '%s\n' 'JobCount = 7' 'JobIds = "3.0 ... 3.6"' 'JobStatus = 1' 'Owner = "bob"' \
		'RequestCpus = 8' 'RequestMemory = 128' 'Requirements = true' >./jobs
	says bob count,job '7|3.0'
}

@test "thousands of kinds each get their line" {
	busy a 8 7
	awk 'BEGIN { for (i = 1; i <= 3000; i++)
		printf "Owner = \"bob\"\nRequestCpus = %d\nRequestMemory = %d\nJobStatus = 1\nClusterId = %d\n" \
			"ProcId = 0\nGlobalJobId = \"submit#%d.0#1\"\nRequirements = true\nDAGManJobId = 9000\n\n",
			i % 2 ? 1 : 4, i, i, i }' >./jobs
	CLUSTER=8999 dagman
	for word in bob 9000; do
		assert_equal "$(answer "$word" code | sort | uniq -c | xargs)" '1500 fits 1500 no-room'
	done
}

@test "a list that lacks a silent schedd's jobs says so, and fails" {
	NOW=$(date +%s)
	busy a 8 8
	job bob 8
	printf '%s\n' 'Name = "submit"' '' 'Name = "dead"' >schedds
	# fake TOOL CODE
	fake() { printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"; }
	fake condor_status 'case "$*" in *"=!= true"*) cat machines ;;
		*"-schedd -af"*) printf "submit\ndead\n" ;; *-schedd*) cat schedds ;; esac'
	fake condor_q 'case "$*" in *dead*) echo no route >&2; exit 1 ;; *-group-by*) cat jobs ;; esac'
	fake condor_config_val 'case "$*" in *COLLECTOR_HOST) echo cm ;;
		*VANILLA*) printf "23.9.6\nNot defined\nNot defined\nNot defined\n" ;; esac'
	fake condor_history ''
	PATH=$PWD:$PATH
	for word in bob --all; do
		run -1 why "$word"
		assert_equal "$(grep -c '^why: schedd dead .*no route' <<<"$output")" 1
		assert_line --regexp '^  missing .* dead'
		assert_line --regexp '^ +1  1\.0 +submit .* blocked'
	done
	run -0 why --all --schedd submit
}
