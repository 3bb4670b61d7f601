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
	assert_output --regexp '0\.42 machines.*PER_HOUR = 12.*INTERVAL = 720$'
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

@test "DEFRAG_WHOLE_MACHINE_EXPR used to choose machines" {
	site "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 8 && TotalCpus < 64 && Offline =!= true' \
		'DEFRAG_REQUIREMENTS = Arch =!= "a" || Arch =!= "b"'
	finds error whole-machine-chooses "${POOL_FILES[@]}"
	assert_line 'DEFRAG_REQUIREMENTS = ($(DEFRAG_REQUIREMENTS:true)) && TotalCpus < 64'
}

@test "DEFRAG_WHOLE_MACHINE_EXPR that no machine can satisfy" {
	site "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 65'
	finds error whole-machine-never "${POOL_FILES[@]}"
	assert_output --partial 'none of the 2 machines'
	site "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 64'
	finds_nothing --machines machines.ads
}

@test "DEFRAG_WHOLE_MACHINE_EXPR that only machines which are never drained can satisfy" {
	site "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 32' 'DEFRAG_REQUIREMENTS = TotalCpus < 64'
	finds error whole-machine-never "${POOL_FILES[@]}"
	site "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 32' 'DEFRAG_REQUIREMENTS = Cpus < 32'
	finds_nothing --machines machines.ads
}

@test "DEFRAG_WHOLE_MACHINE_EXPR is sized up in a file that leaves the rate to another" {
	echo 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus == TotalCpus' >site.conf
	finds warning whole-machine-too-much "${POOL_FILES[@]}"
}

@test "DEFRAG_WHOLE_MACHINE_EXPR that waits for more than the widest job needs" {
	site "$DRAINING"
	finds warning whole-machine-too-much "${POOL_FILES[@]}"
	assert_output --regexp 'up to 64 .* needs 8\.'
	assert_line 'DEFRAG_WHOLE_MACHINE_EXPR = (Cpus >= 8 || Cpus == TotalSlotCpus)'
	site "$DRAINING"
	queue 8 64 >jobs.ads
	finds_nothing "${POOL_FILES[@]}"
	finds_nothing --machines machines.ads
	assert_equal "$(said whole-machine level)" not-checked
	assert_regex "$(said whole-machine text)" --jobs
}

@test "DEFRAG_WHOLE_MACHINE_EXPR with an unbracketed ||" {
	site "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = (Cpus >= 8) || (Cpus == TotalCpus)'
	finds error whole-machine-brackets
	site "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = (Cpus >= 8 || Cpus == TotalCpus) && Offline =!= true'
	finds_nothing
}

@test "near-miss spellings, unless another line uses the name" {
	local pair
	for pair in NEGOCIATOR_DEPTH_FIRST:NEGOTIATOR_DEPTH_FIRST Defrag_Schedule:DEFRAG_DRAINING_SCHEDULE \
		startd.MAX_JOB_RETIREMENT_TIME:MAXJOBRETIREMENTTIME SLOT_TYPE_2_PARTIONABLE:SLOT_TYPE_N_PARTITIONABLE; do
		site "${pair%:*} = true"
		only_says warning misspelt-knob
		assert_output --partial "${pair#*:}"
	done
	site 'DEFRAG_SCHEDULE = graceful' 'DEFRAG_DRAINING_SCHEDULE = $(DEFRAG_SCHEDULE)'
	finds_nothing
}

@test "none of HTCondor's own knobs, nor a site's own macro, is taken for a misspelling" {
	cp "$(recorded config.dump)" site.conf
	printf '%s\n' 'DEFRAG2_NAME = b' 'NEGOTIATOR2_LOG = b' 'PREEMPTS = 1' 'X = $(PREEMPTS)' \
		'NEGOTIATE_ALL_JOBS_IN_CLUSTER = true' 'WANT_SUSPEND_VM = false' >>site.conf
	ask
	assert_equal "$(findings)" 'warning breadth-first'
}

@test "a value that HTCondor cannot read" {
	site 'DEFRAG_INTERVAL = 300 # five minutes'
	only_says error bad-value
	assert_output --partial 'A comment needs a line of its own'
	site $'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >=\xc2\xa08'
	only_says error bad-value
	assert_output --regexp '^DEFRAG_WHOLE_MACHINE_EXPR is .*no-break space'
	site 'DEFRAG_REQUIREMENTS = "TotalCpus < 64"'
	only_says error bad-value
	assert_output --partial 'a string'
	site 'DEFRAG_REQUIREMENTS = "LINUX" == OpSys && Name != "#1"'
	finds_nothing
	site 'DEFRAG_REQUIREMENTS = (Cpus > 1'
	only_says error bad-value
	site 'DEFRAG_DRAINING_SCHEDULE = peaceful'
	only_says error bad-value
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

@test "no method of elbowroom's is told to have retirement time, with execute.conf or without" {
	local method installed
	for method in reserve drain defrag; do
		configure '[plan]' "method = $method"
		for installed in true ''; do
			site 'MAXJOBRETIREMENTTIME = 0' 'RANK = Owner == "boss"' "HasElbowroom = $installed" \
				'NEGOTIATOR_CONSIDER_PREEMPTION = true'
			finds_nothing
		done
	done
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

@test "cores that the site's own condor_defrag frees go straight back to small jobs" {
	site "$OWN_DEFRAG" 'HasElbowroom =' 'START = TARGET.Owner != "banned"'
	only_says warning freed-cores
	cat "$ROOT/etc/condor/recipes/keep-freed-cores.conf" >>site.conf
	finds_nothing
}

@test "the EnteredCurrentState START" {
	local start
	for start in 'Owner != "banned" && (TARGET.RequestCpus >= 4 || $(StateTimer) > 60)' \
		'time() - EnteredCurrentState > 60'; do
		site 'HasElbowroom =' "START = $start"
		only_says error start-shuts-out
	done
	site 'HasElbowroom =' \
		'START = DynamicSlot =?= true || TARGET.RequestCpus >= 4 || $(StateTimer) > 60'
	finds_nothing
}

@test "static slots have no dynamic slot for START to refuse, and no freed cores" {
	site 'HasElbowroom =' 'START = time() - EnteredCurrentState > 60' \
		'NUM_SLOTS_TYPE_1 = 8' 'SLOT_TYPE_1_PARTITIONABLE = false'
	ask
	assert_equal "$(findings)" 'warning static-slots'
}

@test "small jobs do not retake a machine that is for wide jobs only" {
	site "$OWN_DEFRAG" 'HasElbowroom =' 'START = TARGET.RequestCpus >= 8'
	finds_nothing
	site "$OWN_DEFRAG" 'HasElbowroom =' 'START = TARGET.RequestCpus <= 8'
	only_says warning freed-cores
}

@test "execute.conf's clause overwritten by a later START" {
	site 'START = Owner != "banned"'
	ask
	assert_equal "$(said method-reserve level)" not-ready
	finds error clause-overwritten
	site 'START = $(START) && Owner != "banned"'
	finds_nothing
}

@test "static slots in a config, with lines only if they are the one type" {
	site 'SLOT_TYPE_1_PARTITIONABLE = false' 'SLOT_TYPE_1 = cpus=1' 'NUM_SLOTS_TYPE_1 = 16'
	finds warning static-slots
	site 'SLOT_TYPE_2 = cpus=1' 'NUM_SLOTS_TYPE_2 = $(DETECTED_CORES)'
	only_says warning static-slots
	echo 'NUM_SLOTS_TYPE_2 = 8' >site.conf
	finds warning static-slots --machines machines.ads
	assert_line 'SLOT_TYPE_2_PARTITIONABLE = true'
}

@test "NUM_SLOTS makes static slots only before HTCondor 23" {
	site 'NUM_SLOTS_TYPE_1 = 0' 'NUM_SLOTS = 1' 'CONDOR_VERSION = 9.0.17'
	finds warning static-slots
	site 'NUM_SLOTS_TYPE_1 = 0' 'NUM_SLOTS = 1'
	finds_nothing
}

@test "static slots in the ads" {
	{ machine a 4 'PartitionableSlot = false' && machine b 4 'PartitionableSlot = false'; } >>machines.ads
	site
	ask --machines machines.ads
	assert_equal "$(findings)" 'warning static-slots'
	assert_equal "$(said static-slots where)" 'machine slot1@a and 1 more'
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
