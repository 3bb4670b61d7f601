#!/usr/bin/env bats
# Each finding of advise: raised, cleared by its own fix, and not raised by its nearest neighbour.
# shellcheck disable=SC2016 # $(MACRO) is HTCondor's

setup() {
	load ../lib/common
	load ../lib/advise
	cd "$BATS_TEST_TMPDIR" || return
	{ machine small 8 && machine big 64; } >machines.ads
	queue 1 8 500 >jobs.ads
	POOL_FILES=(--machines machines.ads --jobs jobs.ads)
	DRAINING='DEFRAG_DRAINING_MACHINES_PER_HOUR = 120'
}

@test "a pool set up from etc/ gets no finding, with some recipes or with all" {
	site
	finds_nothing "${POOL_FILES[@]}"
	cat "$ROOT"/etc/condor/recipes/*.conf >>site.conf
	finds_nothing "${POOL_FILES[@]}"
	assert_equal "$(grep -c '^ready,method-' advice.csv)" 3
	refute_regex "$(said method-drain text)" MAXJOBRETIREMENTTIME
	site
	ask "${POOL_FILES[@]}"
	refute_regex "$(said method-drain text)" 'only reserves'
}

@test "the two files of etc/ are enough for every method, with no retirement time" {
	echo 'DAEMON_LIST = MASTER NEGOTIATOR STARTD' | cat - "$ROOT"/etc/condor/*.conf >site.conf
	echo 'NEGOTIATOR_DEPTH_FIRST = true' >>site.conf
	local method
	for method in reserve drain defrag; do
		configure '[plan]' "method = $method"
		finds_nothing
		assert_equal "$(grep -c '^ready,method-' advice.csv)" 3
		assert_equal "$(grep -c '^not-checked' advice.csv)" 1
		assert_equal "$(said machines-not-seen level)" not-checked
		refute_regex "$(said method-drain text)" 'only reserves'
	done
}

@test "nor do the recipes' optional lines get a finding" {
	site "$(sed -n 's/^#\([A-Z]\)/\1/p' "$ROOT/etc/condor/recipes/fill-small-first.conf")"
	finds_nothing "${POOL_FILES[@]}"
	echo 'CONSUMPTION_POLICY = false' >>site.conf
	finds warning breadth-first "${POOL_FILES[@]}"
}

@test "a drain rate that rounds to 0 a poll" {
	site 'DEFRAG_INTERVAL = 5 * $(MINUTE)' 'DEFRAG_DRAINING_MACHINES_PER_HOUR = 5'
	finds error drain-rate
	assert_output --regexp '0\.42 machines a poll.*this interval is 12;.*this rate is 720\.'
	site 'DEFRAG_INTERVAL = 720' 'DEFRAG_DRAINING_MACHINES_PER_HOUR = 5'
	finds_nothing
	site 'DEFRAG_INTERVAL = 719' 'DEFRAG_DRAINING_MACHINES_PER_HOUR = 5'
	finds error drain-rate
}

@test "a fix uses the name that wins for the daemon" {
	site 'defrag.DEFRAG_DRAINING_MACHINES_PER_HOUR = 0.5'
	finds error drain-rate
	assert_line 'defrag.DEFRAG_DRAINING_MACHINES_PER_HOUR = 120'
}

@test "a drain rate with no daemon to heed it" {
	site "$DRAINING" 'DAEMON_LIST = MASTER NEGOTIATOR STARTD'
	finds warning defrag-not-started
	site 'DAEMON_LIST = MASTER NEGOTIATOR STARTD'
	finds_nothing
}

@test "DEFRAG_WHOLE_MACHINE_EXPR used to choose machines" {
	local whole='DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 8 && TotalCpus < 64 && Offline =!= true'
	site "$whole" 'DEFRAG_REQUIREMENTS = Arch =!= "a" || Arch =!= "b"'
	finds error whole-machine-chooses "${POOL_FILES[@]}"
	assert_output --partial '1 of the 2 machines'
	assert_line 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 8 && Offline =!= true'
	assert_line 'DEFRAG_REQUIREMENTS = (Arch =!= "a" || Arch =!= "b") && TotalCpus < 64'
	site "${whole/64/128}"
	finds warning whole-machine-chooses "${POOL_FILES[@]}"
	assert_output --partial 'No machine that it drains fails the test today'
	site "$whole" 'DEFRAG_REQUIREMENTS = PartitionableSlot && (totalcpus<64)'
	finds_nothing "${POOL_FILES[@]}"
}

@test "DEFRAG_WHOLE_MACHINE_EXPR that no machine can satisfy" {
	site 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 65'
	finds error whole-machine-never "${POOL_FILES[@]}"
	assert_output --regexp 'none of the 2 machines.*largest has 64 cores'
	site 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 64'
	finds_nothing "${POOL_FILES[@]}"
}

@test "DEFRAG_WHOLE_MACHINE_EXPR that only machines which are never drained can satisfy" {
	site 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 32' 'DEFRAG_REQUIREMENTS = TotalCpus < 64'
	finds error whole-machine-never "${POOL_FILES[@]}"
	assert_output --partial 'largest has 8 cores'
	site 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 32' 'DEFRAG_REQUIREMENTS = Cpus < 32'
	finds_nothing "${POOL_FILES[@]}"
}

@test "DEFRAG_WHOLE_MACHINE_EXPR that is false at any size needs no machines" {
	site 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus > TotalCpus'
	finds error whole-machine-never
	site 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus == 96'
	finds_nothing
	site 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 8 && GPUs >= 1'
	finds_nothing
}

@test "DEFRAG_WHOLE_MACHINE_EXPR is sized up in a file that leaves the rate to another" {
	echo 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus == TotalCpus' >site.conf
	finds warning whole-machine-too-much "${POOL_FILES[@]}"
}

@test "DEFRAG_WHOLE_MACHINE_EXPR that waits for more than the widest job needs" {
	site "$DRAINING"
	finds warning whole-machine-too-much "${POOL_FILES[@]}"
	assert_output --regexp 'up to 64 cores are free.*needs 8\. It waits for 56 more'
	assert_line 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 8'
	site "$DRAINING"
	queue 8 64 >jobs.ads
	finds_nothing "${POOL_FILES[@]}"
	finds_nothing --machines machines.ads
	assert_equal "$(said whole-machine level)" not-checked
	assert_regex "$(said whole-machine text)" 'needs the queue \(--jobs\)'
}

@test "DEFRAG_WHOLE_MACHINE_EXPR with an unbracketed ||" {
	site 'DEFRAG_WHOLE_MACHINE_EXPR = (Cpus >= 8) || (Cpus == TotalCpus)'
	finds error whole-machine-brackets
	assert_line 'DEFRAG_WHOLE_MACHINE_EXPR = ((Cpus >= 8) || (Cpus == TotalCpus))'
	site 'DEFRAG_WHOLE_MACHINE_EXPR = (Cpus >= 8 || Cpus == TotalCpus) && Offline =!= true'
	finds_nothing
}

@test "DEFRAG_SCHEDULE, unless another line uses it" {
	site 'Defrag_Schedule = graceful'
	finds warning defrag-schedule
	site 'DEFRAG_SCHEDULE = graceful' 'DEFRAG_DRAINING_SCHEDULE = $(DEFRAG_SCHEDULE)'
	finds_nothing
}

@test "near-miss spellings" {
	local pair
	for pair in NEGOCIATOR_DEPTH_FIRST:NEGOTIATOR_DEPTH_FIRST NEGOCIATOR_TIMEOUT:NEGOTIATOR_TIMEOUT \
		NEGOCIATOR.SLOT_WEIGHT:NEGOTIATOR.SLOT_WEIGHT preemption_requirement:PREEMPTION_REQUIREMENTS \
		SLOT_TYPE_2_PARTIONABLE:SLOT_TYPE_2_PARTITIONABLE; do
		site "${pair%:*} = true"
		finds warning misspelt-knob
		assert_line "${pair#*:} = true"
	done
	site 'MAXJOBRETIREMENTTIME = 0' 'MAX_JOB_RETIREMENT_TIME = 86400'
	finds warning misspelt-knob
	assert_line 'MAXJOBRETIREMENTTIME = 86400'
}

@test "none of HTCondor's own knobs, nor a site's own macro, is taken for a misspelling" {
	cp "$(recorded config.dump)" site.conf
	printf '%s\n' 'DEFRAG2_NAME = b' 'NEGOTIATOR2_LOG = b' 'PREEMPTS = 1' 'X = $(PREEMPTS)' \
		'NEGOTIATE_ALL_JOBS_IN_CLUSTER = true' 'WANT_SUSPEND_VM = false' >>site.conf
	ask
	assert_equal "$(findings)" $'warning breadth-first\nwarning freed-cores'
}

@test "a value that HTCondor cannot read, once however many knobs take it in" {
	site 'DEFRAG_INTERVAL = 300 # five minutes'
	finds error bad-value
	assert_output --partial 'A comment needs a line of its own'
	site $'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >=\xc2\xa08'
	finds error bad-value
	assert_output --regexp '^DEFRAG_WHOLE_MACHINE_EXPR is .*no-break space'
	site 'DEFRAG_REQUIREMENTS = "TotalCpus < 64"'
	finds error bad-value
	assert_output --partial 'Quotes around a value become part of it'
	site 'DEFRAG_REQUIREMENTS = "LINUX" == OpSys && Name != "#1"'
	finds_nothing
	site 'DEFRAG_REQUIREMENTS = (Cpus > 1'
	finds error bad-value
	site 'DEFRAG_DRAINING_SCHEDULE = peaceful'
	finds error bad-value
}

@test "a site's own drains that would kill jobs, on a pool set up for no preemption" {
	site "$OWN_DEFRAG" 'MAXJOBRETIREMENTTIME ='
	finds error drain-kills
	assert_output --partial '"No preemption" does not prevent it'
	site "$OWN_DEFRAG" 'MaxJobRetirementTime = 600'
	finds error drain-kills
	site "$OWN_DEFRAG" 'MaxJobRetirementTime = 2147483647'
	finds_nothing
}

@test "execute.conf protects jobs from the drains of elbowroom's condor_defrag, and of no other" {
	local bare=('MAXJOBRETIREMENTTIME = 0' "$(cat "$ROOT/etc/condor/execute.conf")")
	site "${bare[@]}" "$OWN_DEFRAG"
	finds error drain-kills
	site "${bare[@]}" "$OWN_DEFRAG" 'DEFRAG_NAME = elbowroom'
	finds_nothing
}

@test "retirement time matters to elbowroom only if it drains with evict = yes" {
	site 'MAXJOBRETIREMENTTIME = 0'
	configure '[plan]' 'method = drain'
	finds_nothing
	configure '[plan]' 'method = reserve' 'evict = yes'
	finds_nothing
	configure '[plan]' 'method = drain' 'evict = yes'
	ask
	assert_equal "$(findings):$(said drain-kills fix)" 'warning drain-kills:'
}

@test "retirement time shorter than the pool's jobs" {
	finished 1800 4000 9000 >history.ads
	site "$OWN_DEFRAG" 'MAXJOBRETIREMENTTIME = 4200'
	finds warning retirement-short --history history.ads
	assert_output --partial 'first 1h, but 2 of the last 3 jobs ran longer'
	site "$OWN_DEFRAG" 'MAXJOBRETIREMENTTIME = 9600'
	finds_nothing --history history.ads
	site 'MAXJOBRETIREMENTTIME = 4200'
	finds_nothing --history history.ads
}

@test "a drain that ignores retirement, or admits jobs only to kill them" {
	site "$DRAINING" 'DEFRAG_DRAINING_SCHEDULE = Quick'
	finds error drain-schedule
	site 'DEFRAG_DRAINING_START_EXPR = TARGET.IsShort'
	finds warning drain-admits-jobs
	site "$DRAINING" 'DEFRAG_DRAINING_SCHEDULE = Graceful' 'DEFRAG_DRAINING_START_EXPR = 1 > 2'
	finds_nothing
}

@test "preemption through RANK" {
	site 'NEGOTIATOR_CONSIDER_PREEMPTION = true' 'RANK = Owner == "boss"'
	finds warning rank-preemption
	site 'RANK = Owner == "boss"'
	finds_nothing
	site 'NEGOTIATOR_CONSIDER_PREEMPTION = true' 'RANK = 2 * Memory'
	finds_nothing
}

@test "preemption through PREEMPTION_REQUIREMENTS" {
	local better='RemoteUserPrio > 1.2 * SubmitterUserPrio'
	site 'NEGOTIATOR_CONSIDER_PREEMPTION = true' "PREEMPTION_REQUIREMENTS = $better"
	finds warning priority-preemption
	site "PREEMPTION_REQUIREMENTS = $better"
	finds_nothing
	site 'NEGOTIATOR_CONSIDER_PREEMPTION = true' "PREEMPTION_REQUIREMENTS = $better && False"
	finds_nothing
}

@test "freed cores that go straight back to small jobs" {
	site 'HasElbowroom =' 'START = TARGET.Owner != "banned"'
	finds warning freed-cores
	assert_output --partial '+ 210 || TARGET.RequestCpus >= 8'
	site 'HasElbowroom =' 'START = true' "$(cat "$ROOT/etc/condor/recipes/keep-freed-cores.conf")"
	finds_nothing
}

@test "the EnteredCurrentState START, whose fix keeps the site's other clauses" {
	site 'HasElbowroom =' \
		'START = Owner != "banned" && (TARGET.RequestCpus >= 4 || $(StateTimer) > 60)'
	finds error start-shuts-out
	assert_output --partial 'no job of fewer than 4 cores'
	assert_line "START = Owner != \"banned\" && \\"
	site 'HasElbowroom =' \
		'START = DynamicSlot =?= true || TARGET.RequestCpus >= 4 || $(StateTimer) > 60'
	finds_nothing
}

@test "an EnteredCurrentState START with no exception for wide jobs shuts every job out" {
	site 'HasElbowroom =' 'START = time() - EnteredCurrentState > 60'
	finds error start-shuts-out
	assert_output --regexp 'so no job ever starts.*RequestCpus >= 8'
}

@test "static slots have no dynamic slot for START to refuse, and no freed cores" {
	site 'HasElbowroom =' 'START = time() - EnteredCurrentState > 60' \
		'NUM_SLOTS_TYPE_1 = 8' 'SLOT_TYPE_1_PARTITIONABLE = false'
	ask
	assert_equal "$(findings)" 'warning static-slots'
}

@test "small jobs do not retake a machine that is for wide jobs only" {
	site 'HasElbowroom =' 'START = TARGET.RequestCpus >= 8'
	finds_nothing
	site 'HasElbowroom =' 'START = TARGET.RequestCpus <= 8'
	finds warning freed-cores
}

@test "execute.conf's clause overwritten by a later START" {
	site 'START = Owner != "banned"'
	ask
	assert_equal "$(said method-reserve level)" not-ready
	finds error clause-overwritten
	site 'START = $(START) && Owner != "banned"'
	finds_nothing
}

@test "breadth-first filling, with a rank that fits the machines" {
	echo 'DAEMON_LIST = MASTER NEGOTIATOR' >site.conf
	finds warning breadth-first "${POOL_FILES[@]}"
	assert_output --regexp 'machines of 8 to 64 cores.* - 100 \* TotalSlotCpus'
	machine huge 128 >>machines.ads
	site 'NEGOTIATOR_PRE_JOB_RANK = Cpus'
	finds warning breadth-first "${POOL_FILES[@]}"
	assert_output --regexp 'prefers the emptiest.* - 1000 \* TotalSlotCpus'
	machine only 64 >machines.ads
	site 'NEGOTIATOR_DEPTH_FIRST = false'
	finds_nothing "${POOL_FILES[@]}"
}

@test "CLAIM_WORKLIFE 0 costs short jobs their throughput, and long ones nothing" {
	# 45 s idle for each 300 s job is 45/345; for each four, 45/1245. The wait is half a claim.
	finished 300 >history.ads
	site 'CLAIM_WORKLIFE = 0'
	finds warning claim-worklife --history history.ads
	assert_output --partial '= 0 costs 13.0% of throughput and a wait of 2m 30s'
	assert_output --partial '1200 costs 3.6% of throughput and a wait of 10m'
	finished 7200 >history.ads
	site 'CLAIM_WORKLIFE = 0'
	finds_nothing --history history.ads
	assert_regex "$(said claim-worklife text)" '= 0 costs 0\.6% of throughput and a wait of 1h'
}

@test "a long or endless CLAIM_WORKLIFE keeps wide jobs waiting" {
	finished 3600 >history.ads
	site 'CLAIM_WORKLIFE = 24 * $(HOUR)'
	finds warning claim-worklife --history history.ads
	assert_output --partial '86400 costs 0.1% of throughput and a wait of 12h'
	site 'CLAIM_WORKLIFE = -1'
	finds warning claim-worklife
	site 'CLAIM_WORKLIFE = ifThenElse(MY.ElbowroomClosesClaim =?= true, 0, 3600)'
	finds_nothing
}

@test "static and whole-machine slots in a config" {
	site 'SLOT_TYPE_1_PARTITIONABLE = false' 'SLOT_TYPE_1 = cpus=1' 'NUM_SLOTS_TYPE_1 = 16'
	finds warning static-slots
	site 'SLOT_TYPE_2 = cpus=1' 'NUM_SLOTS_TYPE_2 = $(DETECTED_CORES)'
	finds warning static-slots
	site 'SLOT_TYPE_1_PARTITIONABLE = false' 'SLOT_TYPE_1 = cpus=100%, memory=90%'
	finds warning whole-machine-slots
	site 'SLOT_TYPE_1_PARTITIONABLE = false' 'SLOT_TYPE_1 = cpus=4'
	finds warning static-slots
	echo 'NUM_SLOTS_TYPE_2 = 8' >site.conf
	ask
	assert_equal "$(said static-slots level)" warning
}

@test "NUM_SLOTS makes static slots only before HTCondor 23" {
	site 'NUM_SLOTS_TYPE_1 = 0' 'NUM_SLOTS = 1' 'CONDOR_VERSION = 9.0.17'
	finds warning whole-machine-slots
	site 'NUM_SLOTS_TYPE_1 = 0' 'NUM_SLOTS = 1'
	finds_nothing
}

@test "static and whole-machine slots in the ads, with the cores that they strand" {
	local fixed='PartitionableSlot = false' claimed='State = "Claimed"'
	{
		machine a 4 "$fixed" 'TotalCpus = 8'
		machine b 4 "$fixed" 'TotalCpus = 8' "$claimed" 'CpusUsage = 0.98'
		machine c 32 "$fixed" "$claimed" 'CpusUsage = 7.6'
	} >>machines.ads
	site
	ask --machines machines.ads
	assert_equal "$(findings)" $'warning static-slots\nwarning whole-machine-slots'
	assert_regex "$(said static-slots text)" '^8 cores are in 2 .* 7 .* 4 in unclaimed slots, and 3 '
	assert_regex "$(said whole-machine-slots text)" '^32 cores are in 1 .* 24 of those cores'
}

# readiness: the levels of reserve, drain and defrag, and the choice.
readiness() {
	ask
	sed -En 's/^([a-z-]*),method-(reserve|drain|defrag),.*/\1/p
		s/^info,method-choice,,"?Choose ([^:]*):.*/\1/p' advice.csv | paste -sd/
}

@test "readiness for each method, what is missing, and which to choose" {
	configure '[plan]' 'method = defrag'
	site
	assert_equal "$(readiness)" ready/ready/ready/reserve
	assert_equal "$(said method-choice fix)" $'[plan]\nmethod = reserve'
	site 'HasElbowroom =' "$(cat "$ROOT/etc/condor/recipes/keep-freed-cores.conf")"
	assert_equal "$(readiness)" 'not-ready/not-ready/not-ready/reserve, once it is ready'
	site 'CLAIM_WORKLIFE = -1'
	assert_equal "$(readiness)" 'not-ready/ready/ready/reserve, once it is ready'
	site 'NUM_SLOTS_TYPE_1 = 8' 'SLOT_TYPE_1_PARTITIONABLE = false'
	assert_equal "$(readiness)" 'not-ready/not-ready/not-ready/reserve, once it is ready'
	site 'NUM_SLOTS_TYPE_1 = 2' 'SLOT_TYPE_1 = 50%'
	assert_equal "$(readiness)" ready/ready/ready/reserve
	local line
	for line in 'DEFRAG_NAME = other' "$DRAINING" 'DEFRAG.ENABLE_RUNTIME_CONFIG = false' \
		'DEFRAG_INTERVAL = 900' 'DAEMON_LIST = MASTER NEGOTIATOR STARTD'; do
		site "$line"
		assert_equal "$line: $(readiness)" "$line: ready/ready/not-ready/reserve"
	done
}

@test "with evict = yes, drains need no execute.conf; steer_defrag = no needs that setting" {
	configure '[plan]' 'evict = yes'
	site 'HasElbowroom =' 'START = true' 'MAXJOBRETIREMENTTIME = 0'
	assert_equal "$(readiness)" 'not-ready/ready/ready/reserve, once it is ready'
	site "$OWN_DEFRAG"
	configure '[plan]' 'evict = yes' 'steer_defrag = no'
	assert_equal "$(readiness)" ready/ready/ready/reserve
	configure '[plan]' 'steer_defrag = no'
	assert_equal "$(readiness)" ready/ready/not-ready/reserve
}

@test "where a drain could do harm, the methods that drain are ready and say that they only reserve" {
	local line
	for line in {,SLOT_TYPE_1_}'MAXJOBRETIREMENTTIME = 1209600' 'RANK = Owner == "boss"' \
		'NUM_SLOTS_TYPE_1 = 2' "$(cat "$ROOT/etc/condor/recipes/backfill-slot.conf")"; do
		site "$line"
		configure '[plan]' 'method = drain'
		finds_nothing
		assert_equal "$(readiness)" ready/ready/ready/reserve
		assert_regex "$(said method-drain text)" 'only reserves.*file site.conf'
		configure '[plan]' 'evict = yes'
		ask
		refute_regex "$(said method-drain text)" 'only reserves'
	done
	configure '[plan]' 'method = drain'
	site 'MAXJOBRETIREMENTTIME = 2147483647'
	ask
	refute_regex "$(said method-drain text)" 'only reserves'
}
