#!/usr/bin/env bats
# Several collectors and negotiators, guests, and what a schedd bars, with stand-ins for the tools.
# shellcheck disable=SC2016,SC2154 # stand-ins are shell code; bats sets $stderr

load ../lib/snapshot

# fake TOOL CODE: its calls are added to the file `calls`.
fake() {
	mkdir -p bin
	PATH=$PWD/bin:$PATH
	printf '#!/bin/sh\necho "%s $*" >>calls\n%s\n' "$1" "$2" >"bin/$1"
	chmod +x "bin/$1"
}

# A pool with the schedd `submit`. The collector `dead` fails, and `empty` has no ads.
fake_pool() {
	NOW=$(date +%s)
	touch submitters books users
	printf '%s\n' 23.9.6 'Not defined' 'Not defined' >offers
	echo 'Not defined' >rule
	echo cm >collector_host
	printf '%s\n' 'Name = "submit"' 'MyAddress = "<submit>"' "$@" >schedds
	fake condor_status 'case "$*" in "-pool dead"*) echo no route >&2; exit 1 ;; "-pool empty"*) ;;
		*"=!= true"*) cat machines ;; *"-schedd -af"*) echo submit ;; *-schedd*) cat schedds ;;
		*-submitters*) cat submitters ;; *accounting*) cat books ;; esac'
	fake condor_q 'case "$*" in *-group-by*) cat jobs ;; *-constraint*ClusterId*) cat jobs ;; esac'
	fake condor_config_val 'case "$*" in *COLLECTOR_HOST) cat collector_host ;; *VANILLA*) cat offers rule ;;
		*LIMIT) echo DB_LIMIT = 1 ;; esac'
	fake condor_qusers 'cat users'
	fake condor_history ''
}

# asked_only COLLECTOR: every call that may go through a collector did, but those that choose one.
asked_only() {
	run grep -v -e '-limit 1 ' -e '^condor_config_val COLLECTOR_HOST' -e ' -address ' calls
	assert_line --partial condor_q
	assert_equal "$(cut -d' ' -f2,3 <<<"$output" | sort -u)" "-pool $1"
	rm calls
}

# offer SUBMITTER TAG [LINE...]
offer() {
	printf '%s\n' "Name = \"$1\"" 'ScheddName = "submit"' "SubmitterTag = \"$2\"" 'IdleJobs = 1' \
		"${@:3}" '' >>submitters
}

# judged ROW...: OWNER|VERDICT, sorted.
judged() {
	snapshot >shot
	assert_equal "$(analyze-demand <shot | rows demand owner,verdict | sort)" "$(printf '%s\n' "$@")"
}

## Hosts under maintenance

@test "the hosts' files reach the snapshot, and one that is damaged counts as a bad bookings file" {
	fake_pool
	machine a 8
	configure '[apply]' "ledger = $PWD/ledger"
	printf '%s\n' '[kernel]' 'machines = true' >bookings.ini
	mkdir -p ledger/bookings/{kernel,weekly@7}
	printf '%s\n' 'since 5' 'ran 6' 'news of a later release' 'failure no such kernel' >ledger/bookings/kernel/a
	echo 'since 8' >ledger/bookings/weekly@7/%2e.%2fb
	snapshot >shot
	seen taken booking,occasion,node,since,ran,failure 'kernel||a|5|6|no such kernel' 'weekly|7|../b|8||'
	echo 'ran soon' >>ledger/bookings/kernel/a
	run -1 --separate-stderr snapshot
	assert_regex "$(rows booking booking,reason <<<"$output")" '^\|.*kernel/a:5'
}

## Collectors

@test "advise asks the first collector of a list that has machines" {
	fake_pool
	machine a 8
	configure '[pool]' 'collector = dead, empty good,spare'
	run advise --format csv
	run grep -v -e '-limit 1 ' calls
	assert_line --regexp '^condor_status -pool good '
	assert_equal "$(grep -oE -e '-pool [^ ]+' <<<"$output" | sort -u)" '-pool good'
}

@test "of a list of collectors, the first that has machines gets every query" {
	fake_pool
	machine a 8
	job bob 8
	configure '[pool]' 'collector = dead, empty good,spare'
	run -0 --separate-stderr snapshot
	assert_equal "$stderr" ''
	asked_only good
	run -0 why 1.0
	asked_only good

	configure '; no collector'
	echo 'empty, good, spare' >collector_host
	snapshot >shot
	asked_only good
}

@test "a list of collectors of which none will do gives no stream, and names each" {
	fake_pool
	configure '[pool]' 'collector = dead, empty'
	run -1 snapshot
	assert_output 'snapshot: cannot ask the collector: dead: condor_status: no route; empty lists no machine'
}

@test "a collector that fails in the middle of a snapshot is not mixed with the next" {
	fake_pool
	machine a 8
	configure '[pool]' 'collector = first, second'
	fake condor_status 'case "$*" in "-pool first -schedd"*) exit 1 ;; *"=!= true"*) cat machines ;; esac'
	run -1 snapshot
	assert_output --partial 'cannot ask the collector'
	run -1 grep second calls
}

@test "apply-drain uses the first collector of a list that has machines" {
	fake_pool
	machine a 8 'Cpus = 7' 'HasElbowroom = true' 'ElbowroomVersion = 3' 'Start = MY.ElbowroomRefuses =!= true'
	slot slot1_1@a 1
	job bob 8
	configure '[pool]' 'collector = dead, good'
	take
	run -0 apply-drain --dry-run --ledger '' --format text < <(analyze-demand <shot | plan-drain)
	assert_output --partial 'condor_update_machine_ad -pool good '
}

## Negotiators

# books_of NEGOTIATOR STARTED UPDATED CEILING: the times are seconds ago.
books_of() {
	printf '%s\n' 'Name = "bob@pool.test"' 'IsAccountingGroup = false' "NegotiatorName = \"$1\"" \
		"DaemonStartTime = $((NOW - $2))" "LastUpdate = $((NOW - $3))" 'Priority = 1' \
		'WeightedResourcesUsed = 0' "Ceiling = $4" '' >>books
}

@test "after a failover the books are the new negotiator's, whichever ads come first" {
	fake_pool
	machine a 8
	job bob 8 'ConcurrencyLimits = "db"'
	books_of old 9000 100 10
	books_of new 60 5 20
	snapshot >shot
	seen limit limit_type,maximum 'ceiling|20' 'concurrency|1'
	grep -q -- '-name new -negotiator' calls

	# The two ran side by side for 10 s, as when the primary comes back.
	: >books
	books_of new 110 5 20
	books_of old 9000 100 10
	take --accounting books
	seen limit maximum 20

	# The backup ran for 30 s while it could not reach the primary.
	: >books
	books_of backup 130 100 10
	books_of primary 9000 5 20
	take --accounting books
	seen limit maximum 20
}

@test "the books of negotiators that run side by side are not used" {
	fake_pool
	machine a 8
	job bob 8
	books_of slow 9000 300 10
	books_of quick 8000 5 20
	snapshot >shot 2>said
	seen limit maximum
	grep -q 'several negotiators, slow and quick' said
}

## Guests

@test "a schedd whose submitters call this pool home is no guest, however it spells the collector" {
	fake_pool 'CollectorHost = "CM:9618"'
	machine a 8 'COLLECTOR_HOST_STRING = "cm"' 'DedicatedScheduler = "DedicatedScheduler@submit"'
	job bob 8 'JobUniverse = 11' 'Scheduler = "DedicatedScheduler@submit"'
	offer DedicatedScheduler@submit '' 'IdleJobs = 0'
	judged 'bob|fits'
}

@test "a guest's submitter may have an @ in its name, or stand for the whole schedd" {
	fake_pool 'CollectorHost = "cm.far"'
	machine a 8 'COLLECTOR_HOST_STRING = "cm"'
	job ann 2 'AccountingGroup = "cms.ann@cern.ch"'
	job bob 2 'AccountingGroup = "cms.ann"'
	offer cms.ann@cern.ch@far cm
	judged 'ann|fits'
	offer submit cm 'ScheddsAreSubmitters = true'
	judged 'ann|fits' 'bob|fits'
}

@test "a name loses only its last domain, on a slot and in the books" {
	machine a 8 'Cpus = 7' 'Memory = 15360'
	slot slot1_1@a 1 'AccountingGroup = "cms.ann@cern.ch@pool.test"'
	job ann 2 'AccountingGroup = "cms.ann@cern.ch"'
	touch books
	books_of cm 9000 5 1
	sed -i 's/bob@/cms.ann@cern.ch@/' books
	take --accounting books
	seen job owner,accounting_group 'alice|cms.ann@cern.ch'
	seen limit name,maximum 'cms.ann@cern.ch|1'
}

## START_VANILLA_UNIVERSE

@test "a job matches only the machines that its schedd allows it" {
	fake_pool
	machine a 8 'Site = "here"' 'DedicatedScheduler = "D"'
	machine b 16 'Site = "there"' 'DedicatedScheduler = "D"'
	job ann 2
	job bob 2 'MayTravel = true'
	job eve 16
	job mpi 16 'JobUniverse = 11' 'Scheduler = "D"'
	echo 'JOB.RequestCpus > 0 && (slot.Site == "here" || Job.MayTravel || Site == "there")' >rule
	snapshot >shot
	matches 'ann: a' 'bob: a b' 'mpi: b'
	explained 'START_VANILLA_UNIVERSE: slot.Site == "here"'
	grep -q -- '-group-by .*,MayTravel' calls
	run -0 why 3.0
	assert_output --partial START_VANILLA_UNIVERSE
}

@test "clauses of a schedd's expression stay apart, whatever their strings hold" {
	fake_pool
	machine a 8 'Site = "x"'
	machine b 8 'Site = "X"'
	machine c 8 "Site = \"it's 1\""
	job ann 2
	cat >rule <<-'RULE'
		SLOT.Site =!= "x" && SLOT.Site =!= "X" && regexp("x|it's \d", SLOT.Site, "i")
	RULE
	snapshot >shot
	matches 'ann: c'
}

@test "a schedd's expression may count the owner's jobs, and the demand keeps its name" {
	fake_pool
	machine a 8
	job ann 2 'User = "ann@pool.test"'
	job bob 2 'User = "bob@pool.test"'
	job eve 2 'User = "eve@pool.test"'
	echo 'OWNER.JobsHeld <= 25 && OWNER.JobsRunning < 9' >rule
	printf 'User = "%s@pool.test"\nNumHeld = %s\nNumRunning = 1\nNumSuspended = 0\n\n' ann 3 bob 26 >users
	judged 'ann|fits' 'bob|nowhere' 'eve|unknown'
	local names
	names=$(rows group demand <shot)
	sed -i 's/Held = 3/Held = 4/' users
	judged 'ann|fits' 'bob|nowhere' 'eve|unknown'
	assert_equal "$(rows group demand <shot)" "$names"
	fake condor_qusers 'exit 1'
	judged 'ann|unknown' 'bob|unknown' 'eve|unknown'
}

@test "what cannot be evaluated of a schedd's expression gives the verdict unknown" {
	fake_pool
	machine a 8
	job ann 2 'Urgent = true'
	job bob 2 'Urgent = false'
	echo 'JOB.Urgent || SCHEDD.TotalRunningJobs < 10' >rule
	judged 'ann|fits' 'bob|unknown'
	explained SCHEDD.TotalRunningJobs START_VANILLA_UNIVERSE
	local text
	for text in 'JOB["Urgent"]' 'eval("JOB.Urgent")' '[a = JOB.Urgent].a' 'JOB.Urgent &&'; do
		echo "$text" >rule
		judged 'ann|unknown' 'bob|unknown'
	done
}

@test "a schedd that does not give its expression has not answered" {
	fake_pool
	machine a 8
	job bob 8
	fake condor_config_val 'exit 1'
	run -1 --separate-stderr snapshot
	assert_regex "$stderr" 'schedd submit did not answer: cannot read its START_VANILLA_UNIVERSE'
	assert_equal "$(rows group owner <<<"$output")" ''
}

## Jobs that a schedd does not offer

# hidden_pool: a schedd of HTCondor 25 with its defaults, a full machine, and 20 small jobs of bob's.
hidden_pool() {
	local i
	fake_pool
	printf '%s\n' 25.14.0 'Not defined' 100/5 >offers
	machine a 16 'Cpus = 0' 'ElbowroomVersion = 3' 'HasElbowroom = true' 'Start = MY.ElbowroomRefuses =!= true'
	for i in {1..16}; do slot "slot1_$i@a" 1 "JobStart = $((NOW - 60))"; done
	for i in {1..20}; do job bob 1; done
}

# wide_is ROW: AHEAD|VERDICT|CODE of the only wide demand.
wide_is() {
	snapshot | analyze-demand >judged
	assert_equal "$(rows demand wide,ahead,verdict,code <judged | sed -n 's/^\(1\|yes\|true\)|//p')" "$1"
}

@test "room for a job behind too many of its submitter's is room for one of those too" {
	hidden_pool
	job bob 8
	wide_is '20|blocked|no-room'
	assert_equal "$(plan-drain <judged | rows action action,cpus,lead_cpus,owner)" 'reserve|9|1|bob'
	assert_equal "$(plan-drain <judged | rows action short,short_needed)" 'Cpus|9'
}

@test "a job that is not offered, and that no small job can lead, gets no room and is told what to do" {
	local line
	for line in 'RequestCpus = 16' 'ConcurrencyLimits = "db"'; do
		rm -f machines jobs
		unset CLUSTER
		hidden_pool
		job bob 8 "$line"
		wide_is '20|limited|not-offered'
		assert_equal "$(plan-drain <judged | rows action action)" ''
		run -0 why 21.0
		assert_output --partial 'condor_prio'
	done
	sed -i 's/^RequestCpus = 1$/RequestCpus = 1\nRequirements = false/; /^Requirements = true/d' jobs
	sed -i 's/^ConcurrencyLimits.*/Requirements = true/' jobs
	wide_is '20|limited|not-offered'
}

@test "a job is offered if few of its own submitter's come first, or if the schedd has no such limit" {
	local knobs
	hidden_pool
	cp jobs small
	job bob 16 'JobPrio = 1'
	wide_is '|blocked|no-room'
	cp small jobs
	job bob 16 'PostJobPrio2 = 1'
	wide_is '|blocked|no-room'
	cp small jobs
	job bob 16 'AccountingGroup = "other.bob"'
	wide_is '|blocked|no-room'
	cp small jobs
	job bob 16
	for knobs in '25.10.1,Not defined,20' '25.14.0,false,20' '25.14.0,true,0' '25.14.0,true,21'; do
		tr , '\n' <<<"$knobs" >offers
		wide_is '|blocked|no-room'
	done
}

@test "a small job that its own limit holds back leads no job in" {
	hidden_pool
	sed -i 's/^RequestCpus = 1$/&\nConcurrencyLimits = "db:2"/' jobs
	fake condor_userprio 'printf "%s\n" "Name = \"x\"" "ConcurrencyLimit_db = 1.0"'
	job bob 8
	wide_is '20|limited|not-offered'
}

@test "if the lead has started and its job has not, grace runs" {
	local mark marks=()
	hidden_pool
	job bob 8
	snapshot | analyze-demand >judged
	for mark in "Demand = \"$(rows demand demand <judged | grep -- -8c-)\"" 'Cpus = 9' 'LeadCpus = 1' 'Owner = "bob"' \
		"Since = $((NOW - 3000))" "Until = $((NOW + 600))" "Ready = $((NOW - 700))"; do
		marks+=("Elbowroom$mark")
	done
	rm machines
	machine a 16 'Cpus = 8' 'Memory = 30720' 'ElbowroomVersion = 3' 'HasElbowroom = true' 'Start = MY.ElbowroomRefuses =!= true' "${marks[@]}"
	slot slot1_1@a 7 "JobStart = $((NOW - 4000))"
	slot slot1_2@a 1 "JobStart = $((NOW - 710))" 'RemoteOwner = "bob@pool.test"'
	assert_equal "$(snapshot | analyze-demand | plan-drain | rows action action,code)" 'unreserve|unused'
}

@test "the books are read for small jobs only if one of them has room" {
	fake_pool
	machine a 8 'Cpus = 0'
	job alice 1 'ConcurrencyLimits = "db"'
	snapshot >shot
	run -1 grep -E 'accounting|LIMIT$' calls
	machine b 8
	snapshot >shot
	grep accounting calls
	seen limit name,maximum 'db|1'
}
