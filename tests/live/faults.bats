#!/usr/bin/env bats
# Whatever is killed or restarted, no job dies, nothing clears for ever, and a cycle repairs it.

load ../lib/common
load ../lib/plans
load live
load switching

teardown() {
	stop_pool
}

# cycle_killed_after N: the stage that runs the Nth command to change the pool dies right after it.
# Fails if the cycle has fewer such commands.
cycle_killed_after() {
	local tool
	mkdir -p "$POOL_DIR/fatal"
	cat >"$POOL_DIR/fatal/tool" <<-'TOOL'
		#!/bin/bash
		PATH=/usr/sbin:/usr/bin "${0##*/}" "$@" || exit
		[[ $0 != *config_val || $* == *-rset* ]] || exit 0
		echo >>changes
		[ "$(wc -l <changes)" -ge "$FATAL" ] || exit 0
		# The daemon's commands come from a child of apply-drain.
		stage=$(ps -o ppid= -p "$PPID")
		[ "$(ps -o comm= -p $stage)" = apply-drain ] || stage=$PPID
		kill -KILL $stage
	TOOL
	chmod +x "$POOL_DIR/fatal/tool"
	for tool in update_machine_ad drain on off config_val reconfig; do
		ln -sf tool "$POOL_DIR/fatal/condor_$tool"
	done
	rm -f "$POOL_DIR/work/changes"
	run admin env FATAL="$1" PATH="/pools/$POOL/fatal:/pools/$POOL/bin:/usr/bin" elbowroom cycle
	[[ $output == *'apply-drain ended with status 137'* ]] || { assert_success && return 1; }
}

clears() {
	slots_are 1 "PartitionableSlot && ElbowroomSince > 0 && ElbowroomEnded =?= undefined &&
		(Draining =?= true || (ElbowroomMethod == \"reserve\" && ElbowroomUntil > time()))"
}

no_longer_wanted() {
	admin condor_rm bob >/dev/null
	eventually jobs_are 0 "$WIDE"
}

# survives_kills METHOD COMMANDS: starting a clearing, or ending one, takes that many commands.
survives_kills() {
	local n
	configure_pool '[plan]' "method = $1"
	for ((n = 1; n <= $2; n++)); do
		submit_wide
		cycle_killed_after "$n"
		cycle_until clears
		no_longer_wanted
		cycle_killed_after "$n" || [ "$n" -gt 3 ]
		cycle_until settled
	done
}

@test "apply-drain killed after any of its commands, by method defrag" {
	start_defrag_pool 8
	fill 8
	cycle_until defrag_is off
	survives_kills defrag 4
	no_job_restarted
}

@test "apply-drain killed after any of its commands, by methods drain and reserve" {
	start_pool_with 8
	fill 8
	survives_kills drain 2
	survives_kills reserve 1
	no_job_restarted
}

@test "cut streams change nothing; two cycles at once and a full disk change the right thing" {
	start_pool_with 8,8
	fill 16
	submit_wide
	configure_pool '[plan]' 'method = drain' 'max_concurrent = 2'
	local cut='grep -v ^end,' pipeline
	for pipeline in "snapshot | $cut | analyze-demand | plan-drain" \
		"snapshot | analyze-demand | $cut | plan-drain" \
		"snapshot | analyze-demand | plan-drain | $cut"; do
		run -1 admin sh -c "$pipeline | apply-drain"
		assert_output --partial 'is cut off'
	done
	assert slots_are 0 'ElbowroomSince =!= undefined || LastDrainStartTime =!= undefined'

	# Under the lock, and then as from two hosts that share no lock.
	run -0 admin bash -c 'elbowroom cycle & elbowroom cycle && wait $!'
	assert_output ''
	eventually clears
	no_longer_wanted
	cycle_until nothing_clears
	submit_wide
	eventually admin sh -c 'snapshot | analyze-demand | plan-drain >plan; grep -q ^action,drain plan'
	run admin bash -c 'apply-drain <plan & apply-drain <plan; wait'
	cycle_until clears
	assert slots_are 1 "$DRAINING"

	as_root mount -t tmpfs -o size=4k,mode=1777 full ledger
	run -1 admin cp /bin/sh ledger/filler
	no_longer_wanted
	run -1 cycle
	assert_output --regexp 'missing from the ledger.*No space left'
	eventually nothing_clears
	admin rm ledger/filler
	as_root mount -o remount,size=1m ledger
	cycle
	no_job_restarted
}

# A second master, which runs only condor_defrag. It stands for a central manager on another host.
start_manager() {
	local home=/pools/$POOL/manager
	mkdir "$POOL_DIR/manager"
	as_root chown condor: "$home"
	{
		cat "$POOL_DIR/condor_config"
		printf '%s\n' 'LOCAL_CONFIG_DIR =' 'DAEMON_LIST = MASTER' 'MASTER_NAME = manager' \
			'MASTER_UPDATE_INTERVAL = 2' 'SEC_USE_FAMILY_SESSION = false' 'SHARED_PORT_PORT = 9619' \
			{LOG,LOCK,RUN,SPOOL}" = $home"
		central_manager_conf
	} >"$POOL_DIR/manager.conf"
	as_root env CONDOR_CONFIG="$home.conf" condor_master </dev/null &>/dev/null 3>&-
	eventually defrag_is on
}

# Returns once the new condor_defrag has polled.
restart_manager() {
	local log=$POOL_DIR/manager/DefragLog starts
	starts=$(grep -c 'STARTING UP' "$log")
	eventually admin condor_restart -name manager@pool.test -daemon master
	# shellcheck disable=SC2016 # awk's program
	eventually awk -v old="$starts" '/STARTING UP/ { n++ } n > old && /Doing nothing/ { polled = 1 }
		END { exit !polled }' "$log"
}

# The cycle of a host whose own HTCondor config knows nothing of this pool.
remote_cycle() {
	printf '%s\n' 'COLLECTOR_HOST = 127.0.0.1:1' 'NETWORK_INTERFACE = 127.0.0.1' \
		'NETWORK_HOSTNAME = elsewhere.test' >"$POOL_DIR/remote.conf"
	admin env CONDOR_CONFIG="/pools/$POOL/remote.conf" elbowroom cycle
}

# Daemons are missing or coming back, so a cycle may fail on the way.
recover_until() {
	local limit=$((SECONDS + ${PATIENCE:-180}))
	until remote_cycle && "$@"; do
		[ "$SECONDS" -lt "$limit" ] || fail "never came true: $*"
		sleep 1
	done
}

# On a loaded machine the collector may be back before the cycle asks it.
cycle_fails_without_collector() {
	signal_daemon KILL COLLECTOR
	remote_cycle && return 1
	[ $? -eq 1 ]
}

@test "from another host, through restarts of the collector and the central manager's master" {
	start_pool_with 8 'MASTER_BACKOFF_CONSTANT = 1'
	start_manager
	use_defrag 'backoff = 0' '[pool]' 'collector = 127.0.0.1' \
		'[apply]' 'central_manager = manager@pool.test'
	fill 8
	recover_until defrag_is off
	submit_wide
	recover_until clears
	since=$(admin condor_status -constraint "$DRAINING" -af LastDrainStartTime)

	eventually cycle_fails_without_collector
	recover_until clears
	assert slots_are 1 "$DRAINING && LastDrainStartTime == $since"

	# The daemon comes back at rest, and its drain goes on under new orders.
	restart_manager
	recover_until clears
	assert slots_are 1 "$DRAINING && LastDrainStartTime == $since"

	# With no new orders, it cancels once the lease is over.
	restart_manager
	assert slots_are 1 "$DRAINING && LastDrainStartTime == $since"
	echo "ElbowroomLease = $EPOCHSECONDS" | admin condor_update_machine_ad -name n1@pool.test
	eventually slots_are 0 "$DRAINING"
	no_longer_wanted
	recover_until settled
	no_job_restarted
}

@test "a hung startd is left alone, and a restarted one's new drain outlives an old plan" {
	start_pool_with 8,8 'MASTER_BACKOFF_CONSTANT = 1'
	configure_pool '[pool]' 'stale_after = 15s' '[plan]' 'method = drain' 'max_concurrent = 2'
	fill 16
	signal_daemon STOP N1
	eventually slots_are 1 'PartitionableSlot && time() - LastHeardFrom > 16'
	submit_wide
	cycle_until clears
	assert_equal "$(slots "$DRAINING")" slot1@n2@pool.test
	signal_daemon CONT N1

	no_longer_wanted
	plan >"$POOL_DIR/work/plan"
	assert_equal "$(rows action action,drain_id <"$POOL_DIR/work/plan")" 'cancel|1'
	no_job_restarted
	admin condor_rm -constraint 'JobStatus == 1 || regexp("@n2@", RemoteHost)'
	eventually jobs_are 8 true
	signal_daemon KILL N2
	eventually slots_are 1 'Name == "slot1@n2@pool.test" && ElbowroomSince =?= undefined'
	admin condor_drain -reason 'new disk' slot1@n2@pool.test
	eventually slots_are 1 "$DRAINING && DrainingRequestId == \"1\""
	run -0 admin sh -c 'apply-drain <plan'
	assert_regex "$(rows action outcome,detail_code,detail <<<"$output")" '^skipped\|other-drain\|.*new disk'
	cycle
	assert slots_are 1 "$DRAINING && DrainReason == \"new disk\""
	no_job_restarted
}

@test "a hung machine delays no other, odd text survives, and an unsafe drain is left out" {
	# Left to themselves, HTCondor's tools give up on a hung daemon within a minute.
	# The fourth machine's own setting replaces the protection that execute.conf gives.
	start_pool_with 1,1,1,1 'N4.MAXJOBRETIREMENTTIME = 0' 'TOOL_TIMEOUT_MULTIPLIER = 10'
	fill 4
	# shellcheck disable=SC1003,SC2016 # it has to stay as it is
	local owner='é "a\"b", $(LOG) \' hung
	NOW=$(date +%s)
	write_plan "$(action reserve slot1@n1@pool.test until=$((NOW + 900)))" \
		"$(action reserve slot1@n2@pool.test until=$((NOW + 900)) "owner=$owner")" \
		"$(action drain slot1@n3@pool.test)" "$(action drain slot1@n4@pool.test)" \
		>"$POOL_DIR/work/plan"
	configure_pool '[pool]' 'timeout = 3m' '[apply]' 'parallel = 2'
	signal_daemon STOP N1
	admin sh -c 'apply-drain <plan >outcomes' 3>&- &
	hung=$!
	eventually slots_are 3 'PartitionableSlot && ElbowroomCpus =?= 8'
	eventually slots_are 1 "$DRAINING"
	assert [ ! -s "$POOL_DIR/work/outcomes" ]
	signal_daemon CONT N1
	wait "$hung" || [ $? -eq 1 ]
	run -0 rows action machine,outcome,detail_code <"$POOL_DIR/work/outcomes"
	assert_line 'slot1@n2@pool.test|done|'
	assert_line 'slot1@n3@pool.test|done|'
	assert_line 'slot1@n4@pool.test|done|would-evict'
	run -0 admin condor_status -constraint 'Name == "slot1@n2@pool.test"' -af ElbowroomOwner
	assert_output "$owner"
	no_job_restarted

	# The daemon's own test of protection, and names that it must take as text.
	central_manager_conf >"$POOL_DIR/config.d/60-elbowroom"
	admin condor_reconfig
	eventually defrag_is on
	NOW=$(date +%s)
	write_plan "$(for_defrag slot1@n2@pool.test)" "$(for_defrag slot1@n4@pool.test)" \
		"action=defrag-on|machines=$owner slot1@n2@pool.test slot1@n4@pool.test $owner" |
		admin apply-drain
	eventually slots_are 2 "$DRAINING"
	assert_equal "$(slots "$DRAINING" | xargs)" 'slot1@n2@pool.test slot1@n3@pool.test'
	no_job_restarted
}
