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

@test "more retirement time is only for a drain, and makes neither PREEMPT nor a machine's owners wait" {
	mends error drain-kills "$OWN_DEFRAG" 'MAXJOBRETIREMENTTIME = ifThenElse(Owner == "guest", 60, 300)'
	local draining=('Owner = "ann"' 'Draining = true')
	holds MAXJOBRETIREMENTTIME 60 'Owner = "guest"'
	holds MAXJOBRETIREMENTTIME 300 "${draining[@]}" 'PREEMPT = true'
	holds MAXJOBRETIREMENTTIME 100000000 "${draining[@]}" 'PREEMPT = false'
	site "$OWN_DEFRAG" 'MAXJOBRETIREMENTTIME = 0' 'RANK = Owner == "boss"'
	only_says warning drain-kills
	site "$OWN_DEFRAG" 'MAXJOBRETIREMENTTIME = 0'
	machine owned 8 'Rank = Owner == "boss"' >>machines.ads
	only_says warning drain-kills --machines machines.ads
}

@test "START keeps the site's conditions" {
	mends error clause-overwritten 'SLOT_TYPE_1_START = Owner != "guest"'
	holds SLOT_TYPE_1_START false 'Owner = "guest"'
	assert_line 'SLOT_TYPE_1_START = ($(SLOT_TYPE_1_START:true)) && $(ELBOWROOM_ADMITS)'
	holds SLOT_TYPE_1_START true 'Owner = "ann"'
}

@test "a new size for a whole machine keeps its other conditions" {
	local whole=DEFRAG_WHOLE_MACHINE_EXPR fault
	for fault in 'warning whole-machine-too-much Cpus == TotalCpus' \
		'warning drain-stops-short Cpus >= 4' 'error whole-machine-never Cpus >= 99'; do
		read -r level check size <<<"$fault"
		mends "$level" "$check" "$DRAINING" "$whole = $size && Memory >= 4096"
		holds $whole true 'Cpus = 8' 'Memory = 4096'
		holds $whole false 'Cpus = 8' 'Memory = 2048'
		holds $whole false 'Cpus = 7' 'Memory = 4096' 'TotalSlotCpus = 64'
	done
}

@test "a new size for a whole machine does not drain smaller machines for ever" {
	queue 16 >jobs.ads
	mends warning drain-stops-short "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 4'
	holds DEFRAG_WHOLE_MACHINE_EXPR true 'Cpus = 8' 'TotalSlotCpus = 8'
	holds DEFRAG_WHOLE_MACHINE_EXPR false 'Cpus = 8' 'TotalSlotCpus = 64'
}

# The checks that the man page lists.
documented_checks() {
	sed -n '/^\.Sh FINDINGS/,/^\.Sh EXIT/s/^\.It Cm //p' "$ROOT/cmd/advise/elbowroom-advise.1" |
		tr -s ' ,' '\n' | sort
}

@test "for every finding, among many others, its fix clears it and raises no other" {
	configure '[plan]' 'method = defrag'
	local faults before check fix
	machine gpu 4 {,TotalSlot}'GPUs = 1' >>machines.ads
	for faults in "$(cat "$ROOT/tests/advise/typed.conf")" \
		"$(printf '%s\n' "$DRAINING" 'DEFRAG_DRAINING_SCHEDULE = fast' 'DEFRAG_MAX_WHOLE_MACHINES = 1 # low' \
			'DEFRAG_DRAINING_START_EXPR = true' 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 8 || Cpus >= 9' \
			'SLOT_TYPE_1_START = true' 'MAXJOBRETIREMENTTIME = 7200' 'NUM_SLOTS_TYPE_2 = 2')" \
		"$(printf '%s\n' "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 4' 'HasElbowroom =' 'START = true' \
			'MAXJOBRETIREMENTTIME = 0' 'NEGOTIATOR_PRE_JOB_RANK = Memory')" \
		"$(printf '%s\n' "$DRAINING" 'SLOT_TYPE_1_PARTITIONABLE = false' 'NEGOTIATOR_PRE_JOB_RANK = -Cpus')" \
		"$(printf '%s\n' "$DRAINING" 'DEFRAG_WHOLE_MACHINE_EXPR = Cpus > 99' 'use SECURITY : recommended_v9_0')" \
		"$(printf '%s\n' "$DRAINING" 'DEFRAG_REQUIREMENTS = TotalCpus > 99')" \
		"$(printf '%s\n' "$DRAINING" 'CONDOR_VERSION = 25.11.0' 'DAEMON_LIST = MASTER STARTD SCHEDD')"; do
		site "$faults"
		ask "${POOL_FILES[@]}"
		before=$(findings | cut -d' ' -f2 | sort -u | tee -a raised)
		mv advice.csv all.csv
		for check in $before; do
			fix=$(cp all.csv advice.csv && said "$check" fix)
			[ -n "$fix" ] || continue
			site "$faults" "$fix"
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
	mends warning worklife-overwritten 'CLAIM_WORKLIFE = -1'
	holds CLAIM_WORKLIFE 0 'ElbowroomClosesClaim = true'
	holds CLAIM_WORKLIFE -1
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

@test "keep-freed-cores turns small jobs away, and no job that needs a GPU or much memory" {
	cp "$ROOT/etc/condor/recipes/keep-freed-cores.conf" site.conf
	sed -i 's/TARGET\.//g' site.conf
	local drained=('PartitionableSlot = true' 'LastDrainStopTime = time()' 'RequestCpus = 1')
	holds START false "${drained[@]}" 'RequestMemory = 2048'
	holds START true "${drained[@]}" 'RequestMemory = 2048' 'RequestGPUs = 1'
	holds START true "${drained[@]}" 'RequestMemory = 16384'
}
