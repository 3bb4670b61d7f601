#!/usr/bin/env bats
# advise never makes things worse: a pasted fix clears its finding, raises no other, and leaves the
# site's own conditions in force.
# shellcheck disable=SC2016 # $(MACRO) is HTCondor's

setup() {
	load ../lib/common
	load ../lib/advise
	cd "$BATS_TEST_TMPDIR" || return
	{ machine small 8 && machine big 64; } >machines.ads
	queue 1 8 >jobs.ads
	finished 600 90000 >history.ads
	POOL_FILES=(--machines machines.ads --jobs jobs.ads --history history.ads)
	DRAINING='DEFRAG_DRAINING_MACHINES_PER_HOUR = 120'
}

# value_of KNOB ATTRIBUTE...: its value in a slot with those attributes, as site.conf leaves it.
# It knows plain assignments and $(NAME:DEFAULT), and shares no code with advise's reader.
value_of() {
	printf '%s\n' 'Any = 1' "${@:2}" >slot.ad
	sed -e :a -e '/\\$/N; s/\\\n//; ta' site.conf | awk -v knob="$1" '
		function expand(text, only,    out, reference, part) {
			while (match(text, /\$\([A-Za-z_0-9]+(:[^()]*)?\)/)) {
				reference = substr(text, RSTART, RLENGTH)
				out = out substr(text, 1, RSTART - 1)
				text = substr(text, RSTART + RLENGTH)
				split(substr(reference, 3, length(reference) - 3), part, ":")
				part[1] = toupper(part[1])
				if (only != "" && part[1] != only) out = out reference
				else if (macro[part[1]] !~ /[^ ]/) out = out part[2]
				else out = out (only != "" ? macro[only] : expand(macro[part[1]], ""))
			}
			return out text
		}
		/^[A-Za-z_0-9]+ =/ { macro[toupper($1)] = expand(substr($0, index($0, "=") + 1), toupper($1)) }
		END { print expand(macro[toupper(knob)], "") }' | classad-eval slot.ad
}

# mends LEVEL CHECK LINE...: those lines cause that finding alone, and its fix leaves none.
mends() {
	site "${@:3}"
	finds "$1" "$2" "${POOL_FILES[@]}"
}

# holds KNOB VALUE ATTRIBUTE...
holds() {
	assert_equal "$1 is $(value_of "$1" "${@:3}")" "$1 is $2"
}

@test "more retirement time is only for a drain, and for jobs that PREEMPT leaves alone" {
	mends error drain-kills "$OWN_DEFRAG" 'MAXJOBRETIREMENTTIME = ifThenElse(Owner == "guest", 60, 300)'
	holds MAXJOBRETIREMENTTIME 60 'Owner = "guest"'
	holds MAXJOBRETIREMENTTIME 300 'Owner = "ann"'
	holds MAXJOBRETIREMENTTIME 300 'Owner = "ann"' 'Draining = true' 'PREEMPT = true'
	holds MAXJOBRETIREMENTTIME 100000000 'Owner = "ann"' 'Draining = true' 'PREEMPT = false'
}

@test "CLAIM_WORKLIFE keeps its exceptions" {
	mends warning claim-worklife 'CLAIM_WORKLIFE = ifThenElse(Owner == "guest", 0, -1)'
	holds CLAIM_WORKLIFE 0 'Owner = "guest"'
	holds CLAIM_WORKLIFE 1200 'Owner = "ann"'
	local own
	for own in 0 -1; do
		finished 300 >history.ads
		mends warning claim-worklife "CLAIM_WORKLIFE = $own" \
			'CLAIM_WORKLIFE = ifThenElse(MY.ElbowroomReserved =?= true, 0, $(CLAIM_WORKLIFE))'
		holds CLAIM_WORKLIFE 0 'ElbowroomReserved = true'
		holds CLAIM_WORKLIFE 1200
	done
}

@test "START keeps the site's conditions, also those inside the faulty clause" {
	local dynamic=('DynamicSlot = true' 'EnteredCurrentState = time()' 'RequestCpus = 1')
	mends error start-shuts-out 'HasElbowroom =' \
		'START = RequestCpus >= 4 || (Owner != "guest" && time() - EnteredCurrentState > 60)'
	holds START false "${dynamic[@]}" 'Owner = "guest"'
	holds START true "${dynamic[@]}" 'Owner = "ann"'
	mends warning freed-cores 'HasElbowroom =' 'SLOT_TYPE_1_START = Owner != "guest"'
	holds SLOT_TYPE_1_START false "${dynamic[@]}" 'Owner = "guest"'
	mends error clause-overwritten 'SLOT_TYPE_1_START = Owner != "guest"'
	holds SLOT_TYPE_1_START false 'Owner = "guest"'
	assert_line 'SLOT_TYPE_1_START = ($(SLOT_TYPE_1_START:true)) && $(ELBOWROOM_ADMITS)'
	holds SLOT_TYPE_1_START true 'Owner = "ann"'
}

@test "static slots become partitionable together with a START that works there" {
	local start
	for start in true 'time() - EnteredCurrentState > 60'; do
		mends warning static-slots 'HasElbowroom =' "START = Owner != \"guest\" && $start" \
			'NUM_SLOTS_TYPE_1 = 8' 'SLOT_TYPE_1_PARTITIONABLE = false'
		holds START false 'Owner = "guest"'
	done
}

@test "RANK still chooses among jobs once it no longer preempts" {
	mends warning rank-preemption 'NEGOTIATOR_CONSIDER_PREEMPTION = true' 'RANK = Owner == "boss"'
	holds RANK true 'Owner = "boss"'
}

# rank_of KNOB FREE_CORES ATTRIBUTE...
rank_of() {
	value_of "$1" 'TotalSlotCpus = 64' "Cpus = $2" "Memory = $2 * 2048" "${@:3}" |
		grep -xE -- '-?[0-9]+'
}

@test "a rank that spreads jobs keeps the site's other preferences" {
	{ machine a 64 'IsFast = true' && machine b 64 'IsFast = false'; } >machines.ads
	local knob
	for knob in NEGOTIATOR_{PRE,POST}_JOB_RANK; do
		mends warning breadth-first 'NEGOTIATOR_PRE_JOB_RANK = 0' "$knob = 5 * IsFast + Memory"
		assert [ "$(rank_of "$knob" 64 'IsFast = true')" -gt "$(rank_of "$knob" 1 'IsFast = false')" ]
		assert [ "$(rank_of "$knob" 1 'IsFast = true')" -gt "$(rank_of "$knob" 64 'IsFast = true')" ]
	done
	mends warning breadth-first 'NEGOTIATOR_DEPTH_FIRST = false' 'NEGOTIATOR_PRE_JOB_RANK = 5 * IsFast'
	holds NEGOTIATOR_PRE_JOB_RANK 5 'IsFast = true'
}

@test "a new size for a whole machine keeps its other conditions" {
	local whole=DEFRAG_WHOLE_MACHINE_EXPR fault
	for fault in 'warning whole-machine-too-much Cpus == TotalCpus' \
		'warning drain-stops-short Cpus >= 4' 'error whole-machine-never Cpus >= 99'; do
		read -r level check size <<<"$fault"
		mends "$level" "$check" "$DRAINING" "$whole = $size && Memory >= 4096"
		holds $whole true 'Cpus = 8' 'Memory = 4096'
		holds $whole false 'Cpus = 8' 'Memory = 2048'
		holds $whole false 'Cpus = 7' 'Memory = 4096'
	done
}

@test "a new size for a whole machine does not drain smaller machines for ever" {
	queue 16 >jobs.ads
	mends warning drain-stops-short "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 4'
	holds DEFRAG_WHOLE_MACHINE_EXPR true 'Cpus = 8' 'TotalSlotCpus = 8'
	holds DEFRAG_WHOLE_MACHINE_EXPR false 'Cpus = 8' 'TotalSlotCpus = 64'
}

@test "DEFRAG_REQUIREMENTS still keeps out the machines that it was meant to" {
	mends error defrag-selects-none "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 8' \
		'DEFRAG_REQUIREMENTS = TotalCpus < 32 && InService =?= true'
	holds DEFRAG_REQUIREMENTS true 'TotalCpus = 8'
	holds DEFRAG_REQUIREMENTS false 'TotalCpus = 64'
	holds DEFRAG_REQUIREMENTS false 'TotalCpus = 8' 'InService = false'
}

@test "DEFRAG_CANCEL_REQUIREMENTS keeps the site's other reasons to cancel" {
	local cancel=DEFRAG_CANCEL_REQUIREMENTS fault ours='DrainReason = "Defrag"'
	for fault in 'drain-never-cancelled Cpus >= 99' 'drain-stops-short Cpus >= 2'; do
		mends warning "${fault%% *}" "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 8' \
			"$cancel = ${fault#* } || Urgent =?= true"
		holds $cancel true "$ours" 'Cpus = 1' 'Urgent = true'
		holds $cancel false "$ours" 'Cpus = 7'
		holds $cancel true "$ours" 'Cpus = 8'
	done
}

@test "a value that cannot be read is repaired, and never replaced by the default" {
	local value
	for value in 'Owner != "a#b" # no guests' $'Owner\xc2\xa0!= \xe2\x80\x9ca#b\xe2\x80\x9d' \
		'(Owner != "a#b"'; do
		mends error bad-value "START = $value" 'START = ($(START)) && (MY.ElbowroomRefuses =!= true)'
		holds START false 'Owner = "a#b"'
		holds START true 'Owner = "ann"'
	done
	for value in 'Owner !! "guest"' 'Owner != "guest" # and && Cpus > 1'; do
		site "START = $value"
		ask
		assert_equal "$(findings):$(said bad-value fix)" 'error bad-value:'
	done
}

@test "a misspelt line is not brought to life if it would replace a policy or do harm" {
	mends warning misspelt-knob 'MAX_JOB_RETIREMENT_TIME = 1'
	holds MAXJOBRETIREMENTTIME 1209600
	mends warning misspelt-knob 'CLAIM_WORKLIFE = Owner =?= "guest" || MY.ElbowroomClosesClaim =?= true ? 0 : 1200' \
		'CLAIM_WORKLIFF = 1200'
	holds CLAIM_WORKLIFE 0 'Owner = "guest"'
	mends warning misspelt-knob 'use POLICY : Hold_If_Memory_Exceeded' 'MAX_JOB_RETIREMENT_TIME = 999999'
	refute_line --regexp '^MAXJOB'
}

# The checks that the man page lists.
documented_checks() {
	sed -n '/^\.Sh FINDINGS/,/^\.Sh FILES/s/^\.It Cm //p' "$ROOT/cmd/advise/elbowroom-advise.1" |
		tr -s ' ,' '\n' | sort
}

@test "for every finding, among many others, its fix clears it and raises no other" {
	configure '[plan]' 'method = defrag'
	local faults before check
	for faults in "$(cat "$ROOT/tests/advise/typed.conf")" \
		"$(printf '%s\n' "$DRAINING" 'DEFRAG_DRAINING_SCHEDULE = fast' 'DEFRAG_RANK = 1 # low' \
			'DEFRAG_DRAINING_START_EXPR = true' 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus > 99 || Cpus > 98' \
			'DEFRAG_REQUIREMENTS = TotalCpus > 99' 'DEFRAG_CANCEL_REQUIREMENTS = Cpus > 99' \
			'SLOT_TYPE_1_START = true' 'MAXJOBRETIREMENTTIME = 7200' 'NUM_SLOTS_TYPE_2 = 2' \
			'DAEMON_LIST = MASTER NEGOTIATOR STARTD')" \
		"$(printf '%s\n' 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 4' 'DEFRAG_CANCEL_REQUIREMENTS = Cpus >= 4' \
			"$DRAINING" 'HasElbowroom =' 'START = true' 'MAXJOBRETIREMENTTIME = 0' \
			'NEGOTIATOR_CONSIDER_PREEMPTION = true' 'PREEMPTION_REQUIREMENTS = true' 'RANK = JobPrio' \
			'NEGOTIATOR_PRE_JOB_RANK = Memory')" \
		"$(printf '%s\n' "$DRAINING" 'DEFRAG_CANCEL_REQUIREMENTS = Cpus == TotalCpus' \
			'SLOT_TYPE_1_PARTITIONABLE = false')" \
		"$(printf '%s\n' 'CLAIM_WORKLIFE = 1500' 'CONDOR_VERSION = 25.11.0' \
			'DAEMON_LIST = $(DAEMON_LIST) SCHEDD')" \
		'use SECURITY : recommended_v9_0'; do
		site "$faults"
		ask "${POOL_FILES[@]}"
		before=$(findings | cut -d' ' -f2 | sort -u | tee -a raised)
		mv advice.csv all.csv
		for check in $before; do
			site "$faults" "$(cp all.csv advice.csv && said "$check" fix)"
			ask "${POOL_FILES[@]}"
			findings | cut -d' ' -f2 | sort -u >after
			assert_equal "$check: $(grep -vx "$check" <<<"$before" | comm -13 - after)" "$check: "
		done
	done
	assert_equal "$(sort -u raised)" "$(documented_checks)"
}

@test "a later CLAIM_WORKLIFE that leaves claims open on a reserved machine is wrapped again" {
	mends warning worklife-overwritten 'CLAIM_WORKLIFE = Owner == "guest" ? 60 : 1500'
	holds CLAIM_WORKLIFE 0 'ElbowroomClosesClaim = true'
	holds CLAIM_WORKLIFE 60 'Owner = "guest"'
	mends warning claim-worklife 'CLAIM_WORKLIFE = -1'
	holds CLAIM_WORKLIFE 0 'ElbowroomClosesClaim = true'
	holds CLAIM_WORKLIFE 1200
	site 'ElbowroomVersion = 2' 'CLAIM_WORKLIFE = 1500'
	ask
	assert_equal "$(said worklife-overwritten level)" ''
}

@test "a schedd that offers few jobs of a submitter is found, from the version that does so" {
	local version schedd='DAEMON_LIST = $(DAEMON_LIST) SCHEDD' line
	for version in 25.11.0 26.0.1; do
		mends warning few-jobs-offered "$schedd" "CONDOR_VERSION = $version"
		assert_output --partial 'at most 20 '
	done
	for line in 'CONDOR_VERSION = 25.10.1' 'CONDOR_VERSION = 25.0.14' 'CONDOR_VERSION =' \
		'MAX_CONCURRENT_UPLOADS = 0' 'SCHEDD_ENABLE_PER_USER_MATCH_LIMITS = false' \
		'DAEMON_LIST = MASTER NEGOTIATOR STARTD DEFRAG'; do
		site "$schedd" 'CONDOR_VERSION = 25.14.1' "$line"
		finds_nothing "${POOL_FILES[@]}"
	done
}
