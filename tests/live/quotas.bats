#!/usr/bin/env bats
# The verdict `limited` against the real negotiator.

load ../lib/common
load live
load machines

teardown() {
	stop_pool
}

# negotiator_config LINE...: these replace the lines of the last call, and take effect.
negotiator_config() {
	printf '%s\n' "$@" >"$POOL_DIR/config.d/90-negotiator"
	admin condor_reconfig -negotiator >/dev/null
}

HOLD_BACK='NEGOTIATOR_JOB_CONSTRAINT = Later =!= true'

# cluster GROUP USER CORES [SUBMIT_LINE...]: prints a job as one line, for submit_each.
cluster() {
	printf '%s;' 'executable = /bin/sleep' "arguments = $FOREVER" 'transfer_executable = false' \
		'should_transfer_files = NO' 'request_disk = 1024' 'request_memory = 128' \
		"accounting_group = $1" "accounting_group_user = $2" "request_cpus = $3" \
		'requirements = TotalSlotCpus > 6' "${@:4}"
	echo queue
}

# submit_each alice|bob
submit_each() {
	# shellcheck disable=SC2016 # for the shell in the pool
	as_user "$1" sh -c 'while read -r job; do echo "$job" | tr ";" "\n" | condor_submit -terse || exit; done' \
		>/dev/null
}

# judged LINE...: each wide demand's submitter and code are exactly these.
judged() {
	local got
	got=$(admin sh -c 'snapshot | analyze-demand' | csv-rows demand wide,accounting_group,code |
		sed -n 's/^yes|//p' | grep -e "${ONLY-}" | LC_ALL=C sort) || return
	diff <(printf '%s\n' "$@" | LC_ALL=C sort) - <<<"$got" >"$BATS_TEST_TMPDIR/difference"
}

# surely COMMAND...: as eventually, and shows what differed last.
surely() {
	eventually "$@" || { cat "$BATS_TEST_TMPDIR/difference"; return 1; }
}

subgroup() {
	local quota policy used knob=GROUP_QUOTA
	IFS=/ read -r quota policy used <<<"$2"
	[[ $quota != 0.* ]] || knob+=_DYNAMIC
	echo "${knob}_$1 = $quota" >>groups.conf
	[ "$policy" != yes ] || echo "GROUP_ACCEPT_SURPLUS_$1 = true" >>groups.conf
	[ "$policy" != regroup ] || echo "GROUP_AUTOREGROUP_$1 = true" >>groups.conf
	[ "$used" -eq 0 ] || cluster "$1" user "$used" "${@:3}" >>running.sub
}

# Writes the files and fills the lists that the differential test needs.
arrange() {
	local name quota a b idle other verdict starts limit
	local -A hindrance=([nowhere]='requirements = false' [limited]='concurrency_limits = none'
		[busy]='requirements = TotalSlotCpus == 6')
	while read -r name quota a b idle other verdict starts; do
		printf '%s\n' "GROUP_NAMES = \$(GROUP_NAMES) $name $name.a $name.b" \
			"GROUP_QUOTA_$name = $quota" >>groups.conf
		limit=
		[[ $other != limit=* ]] || limit="concurrency_limits = ${other#*=}"
		[[ $other != ceiling=* ]] || ceilings+=("$name.a.user@pool.test ${other#*=}")
		subgroup "$name.a" "$a" "$limit"
		subgroup "$name.b" "$b"
		cluster "$name.a" user 2 '+Later = true' "$limit" >>idle.sub
		[ "$idle" = - ] ||
			cluster "$name.b" user "${idle%/*}" '+Later = true' "${hindrance[${idle#*/}]-}" >>idle.sub
		verdicts+=("$name.a.user|$verdict")
		[ "$starts" = no ] || starters+=("$name.a.user")
	done < <(grep -v '^#' "$BATS_TEST_DIRNAME/arrangements.txt")
	cluster nobody user 1 'requirements = TotalSlotCpus == 6' >>running.sub
}

started() {
	admin condor_q -allusers -constraint 'Later && (JobStatus == 2 || NumJobMatches > 0)' \
		-af AccountingGroup | grep -F .a. | LC_ALL=C sort |
		diff <(printf '%s\n' "$@" | LC_ALL=C sort) - >"$BATS_TEST_TMPDIR/difference"
}

@test "given free room, the negotiator starts a job when the verdict is not limited" {
	local verdicts=() starters=() ceilings=() ceiling
	cd "$BATS_TEST_TMPDIR"
	arrange
	start_pool 220,6 groups.conf "$(condor_config 'NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION = false' \
		'DB_LIMIT = 1 + 2' 'CONCURRENCY_LIMIT_DEFAULT_sw = 1' 'none_LIMIT = 0' "$SELDOM_POLLED")"
	configure_pool '[pool]' 'collector = 127.0.0.1'
	negotiator_config "$HOLD_BACK"
	submit_each alice <running.sub
	eventually slots_are "$(wc -l <running.sub)" 'DynamicSlot && JobStart > 0'
	for ceiling in "${ceilings[@]}"; do
		admin condor_userprio -setceil "${ceiling% *}" "${ceiling#* }" >/dev/null
	done
	submit_each alice <idle.sub
	negotiate
	ONLY='\.a\.' surely judged "${verdicts[@]}"
	running 0 'Later =?= true'

	negotiator_config
	surely started "${starters[@]}"
	negotiate
	started "${starters[@]}"
}

# quotas CMS SITE ATLAS LHCB LICENCES
quotas() {
	printf '%s\n' 'GROUP_NAMES = lhc lhc.cms lhc.atlas lhcb site osg' "GROUP_QUOTA_lhc = $(($1 + $3))" \
		"GROUP_QUOTA_lhc.cms = $1" "GROUP_QUOTA_site = $2" "GROUP_QUOTA_lhc.atlas = $3" \
		"GROUP_QUOTA_lhcb = $4" 'GROUP_QUOTA_osg = 0' \
		'GROUP_ACCEPT_SURPLUS_osg = true' "LICENCE_LIMIT = $5" \
		'NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION = false'
}

# three_jobs SUBMIT_LINE: a job of bob's under each kind of limit.
three_jobs() {
	{
		cluster lhc.cms bob 2 "$1"
		cluster site licensed 2 "$1" 'concurrency_limits = licence'
		cluster site capped 2 "$1"
	} | submit_each bob
}

# reserved_for SUBMITTER...
reserved_for() {
	[ "$(admin condor_status -af ElbowroomAccountingGroup \
		-constraint 'PartitionableSlot && ElbowroomUntil > time() && ElbowroomEnded =?= undefined' |
		LC_ALL=C sort | xargs)" = "$*" ]
}

@test "room is made only within quotas, limits and ceilings, and as soon as they lift" {
	start_pool 8,2,2,2,2 "$ROOT/etc/condor/execute.conf" "$(condor_config "$(quotas 2 4 2 8 1)")"
	configure_pool '[plan]' 'method = reserve' 'max_concurrent = 100%' 'wait_cost = 1000' \
		'[demand]' 'max_share = 100%'
	three_jobs 'requirements = TotalSlotCpus == 8'
	submit alice 8 "$FOREVER" 'accounting_group = lhcb' 'requirements = TotalSlotCpus == 2'
	eventually slots_are 11 'DynamicSlot && JobStart > 0'
	admin condor_userprio -setceil site.capped@pool.test 2 >/dev/null
	three_jobs 'requirements = TotalSlotCpus == 2'
	{
		cluster lhc.atlas bob 2 'requirements = TotalSlotCpus == 2'
		cluster osg bob 2 'requirements = TotalSlotCpus == 2'
	} | submit_each bob
	surely judged 'lhc.atlas.bob|no-room' 'lhc.cms.bob|group-quota' 'osg.bob|no-surplus' \
		'site.capped|submitter-ceiling' 'site.licensed|concurrency-limit'
	cycle
	eventually reserved_for lhc.atlas.bob
	cycle
	reserved_for lhc.atlas.bob

	# What atlas no longer asks for is surplus.
	remove 'AcctGroup == "lhc.atlas"'
	cycle_until reserved_for osg.bob

	admin condor_userprio -setceil site.capped@pool.test 4 >/dev/null
	negotiator_config "$(quotas 4 8 0 4 2)"
	cycle_until reserved_for lhc.cms.bob site.capped site.licensed
	remove 'Owner == "alice"'
	eventually running 6 'Owner == "bob" && AcctGroup != "osg"'
	no_job_restarted
}

@test "a group whose wide job holds all of its quota keeps the room for its next one" {
	start_pool 4 "$(condor_config 'CLAIM_WORKLIFE = 0')" "$EXECUTE_CONF" \
		"$(condor_config 'ELBOWROOM_KEEP_SECONDS = 9000' 'GROUP_NAMES = mcore score' \
			'GROUP_QUOTA_mcore = 2' 'GROUP_QUOTA_score = 2' 'GROUP_ACCEPT_SURPLUS_score = true' \
			'GROUP_SORT_EXPR = ifThenElse(AccountingGroup == "score", 1, 2)' \
			'GROUP_AUTOREGROUP_score = true')"
	configure_pool '[plan]' 'method = reserve' '[demand]' 'max_share = 100%'
	submit_finishable bob 1 'request_cpus = 2' 'accounting_group = mcore'
	eventually running 1
	submit alice 6 "$FOREVER" 'accounting_group = score'
	eventually running 2 'Owner == "alice"'
	submit bob 1 "$FOREVER" 'request_cpus = 2' 'accounting_group = mcore'
	surely judged 'mcore.bob|group-quota'
	cycle
	eventually slots_are 1 'PartitionableSlot && ElbowroomKeepUntil > time()'
	finish 1.0
	eventually running 1 'ClusterId == 3'
	running 2 'Owner == "alice"'
}

advertise() {
	local address
	# The pool's own negotiator stands in for a schedd that gives no answer about its queue.
	address=$(admin condor_status -negotiator -af MyAddress)
	printf '%s\n' "${@:2}" "MyAddress = \"$address\"" "ScheddIpAddr = \"$address\"" |
		admin condor_advertise "$1" - >/dev/null
}

lists() { admin condor_status "$1" -af Name | grep -qx "$2"; }

@test "a job that cools down is no demand, and a schedd that does not flock here may be silent" {
	start_pool 2
	submit bob 1 "$FOREVER" 'request_cpus = 3' '+JobCoolDownExpiration = 4000000000'
	submit alice 1 "$FOREVER" 'request_cpus = 3' '+JobCoolDownExpiration = 1000'
	advertise UPDATE_SCHEDD_AD 'MyType = "Scheduler"' 'Name = "far"' 'CollectorHost = "cm.far.test"'
	eventually lists -schedd far
	run -0 --separate-stderr admin snapshot
	assert_equal "$(csv-rows group owner <<<"$output")" alice
	assert_equal "$(csv-rows limit limit_type,name <<<"$output")" 'schedd|pool.test'

	advertise UPDATE_SUBMITTOR_AD 'MyType = "Submitter"' 'Name = "ann@far"' 'ScheddName = "far"' \
		'IdleJobs = 1'
	eventually lists -submitters ann@far
	run -1 --separate-stderr admin snapshot
	assert_equal "$(csv-rows schedd schedd,answered <<<"$output")" $'far|\npool.test|yes'
}

## The recipe multicore-subgroup

# Small jobs of a better user and a wide job of the same group reach the negotiator together.
one_group_competes() {
	start_pool 4 "$(condor_config 'GROUP_NAMES = group_atlas' 'GROUP_QUOTA_group_atlas = 4' \
		"$HOLD_BACK")" "$@"
	admin condor_userprio -setfactor group_atlas.alice@pool.test 1 >/dev/null
	admin condor_userprio -setfactor group_atlas.score.alice@pool.test 1 >/dev/null
	submit alice 6 "$FOREVER" 'accounting_group = group_atlas' '+Later = true'
	submit bob 1 "$FOREVER" 'accounting_group = group_atlas' '+Later = true' 'request_cpus = 2'
	negotiate
	negotiator_config 'NEGOTIATOR_JOB_CONSTRAINT = true'
}

@test "without multicore-subgroup: a group's small jobs take all of its quota" {
	one_group_competes
	eventually running 4 'Owner == "alice"'
	running 0 'Owner == "bob"'
}

@test "with multicore-subgroup: its wide job goes first, and small jobs get the rest" {
	one_group_competes "$ROOT/etc/condor/recipes/multicore-subgroup.conf"
	eventually running 1 'AccountingGroup == "group_atlas.mcore.bob"'
	eventually running 2 'AccountingGroup == "group_atlas.score.alice"'
}
