#!/usr/bin/env bats
# method = defrag, from the queue to condor_defrag and back.

load ../lib/common
load live
load switching

teardown() {
	stop_pool
}

# An endless queue of 1-core jobs that end at different times.
busy_with_small_jobs() {
	# shellcheck disable=SC2016 # condor_submit's macro
	submit alice 300 '$RANDOM_INTEGER(12,20)'
	eventually slots_are 2 'PartitionableSlot && Cpus == 0'
}

never_drained() {
	slots_are 0 'LastDrainStartTime =!= undefined'
}

wide_jobs_ran() {
	[ "$(admin condor_history -constraint "$WIDE && JobStatus == 4" -af ProcId | wc -l)" -eq "$1" ]
}

# The shipped crontab's own line, with cron's bare environment. It must print nothing.
cron_until() {
	local line limit=$((SECONDS + ${PATIENCE:-180}))
	line=$(sed -n 's/^\* .* condor //p' "$ROOT/cron/crontab")
	until "$@"; do
		[ "$SECONDS" -lt "$limit" ] || fail "never came true: $*"
		run -0 admin env -i PATH="/pools/$POOL/bin:/usr/bin:/bin" \
			CONDOR_CONFIG="/pools/$POOL/condor_config" \
			ELBOWROOM_CONFIG="/pools/$POOL/elbowroom.ini" /bin/sh -c "$line"
		assert_output ''
		sleep 1
	done
}

@test "from a crontab, defrag is on only while wide jobs wait, and the report lists its drains" {
	start_defrag_pool 8,8
	use_defrag 'max_concurrent = 2' '[demand]' 'max_share = 100%'
	busy_with_small_jobs
	cron_until defrag_is off
	assert never_drained

	submit_wide 2
	cron_until slots_are 2 'PartitionableSlot && ElbowroomSince > 0'
	assert defrag_is on
	eventually slots_are 2 'DynamicSlot && Cpus == 8 && Activity == "Busy"'
	cron_until settled
	admin condor_rm bob
	eventually slots_are 2 'PartitionableSlot && NumDynamicSlots > 1 && LastDrainStartTime > 0'
	no_job_restarted

	run -0 reported machine,ours,method,owner,cpus
	assert_output "$(printf '%s|yes|defrag|bob|8\n' slot1@n{1,2}@pool.test)"
	run -0 reported ending
	assert_line taken
}

# By its log, since it may be on for less time than lies between two looks at it.
defrag_was_started_again() {
	[ "$(grep -c 'STARTING UP' "$POOL_DIR/log/DefragLog")" -ge 2 ]
}

status_is() {
	[ "$(admin condor_status -schedd -af ElbowroomStatus)" = "$1" ]
}

@test "as a schedd cron job it does the same, and publishes its status" {
	# shellcheck disable=SC2016 # HTCondor's macro
	start_pool_with 8,8 "$(central_manager_conf)" "$(<"$ROOT/cron/schedd-cron.conf")" \
		'SCHEDD_CRON_ELBOWROOM_EXECUTABLE = $(LOCAL_DIR)/bin/elbowroom' \
		'SCHEDD_CRON_ELBOWROOM_ENV = ELBOWROOM_CONFIG=$(LOCAL_DIR)/elbowroom.ini' \
		'SCHEDD_CRON_ELBOWROOM_PERIOD = 2s'
	use_defrag
	busy_with_small_jobs
	eventually grep -qs 'STARTING UP' "$POOL_DIR/log/DefragLog"
	eventually defrag_is off
	eventually status_is ok
	assert never_drained

	submit_wide 2 1
	eventually defrag_was_started_again
	eventually wide_jobs_ran 2
	eventually settled
	refute never_drained
	no_job_restarted

	configure_pool '[plan]' 'method = "sweep'
	eventually status_is failed
	run -0 admin condor_status -schedd -af ElbowroomMessage
	assert_output --partial 'elbowroom.ini:2'
}

@test "nothing drains for a job that fits nowhere, nor without execute.conf unless evict = yes" {
	start_pool 8 <(central_manager_conf)
	use_defrag
	eventually defrag_is on
	fill 8
	submit bob 1 3000 'request_cpus = 64'
	cycle_until defrag_is off
	assert_equal "$(plan | rows waiting cpus,verdict)" '64|nowhere'
	assert_equal "$(plan | rows action action)" ''

	submit_wide
	cycle
	assert defrag_is off
	assert_regex "$(plan | rows note code)" no-execute-conf
	assert never_drained
	no_job_restarted

	use_defrag 'evict = yes'
	cycle_until jobs_are 1 "$WIDE && JobStatus == 2"
	cycle_until settled
}

schedd_is_gone() {
	[ -z "$(admin condor_status -schedd -af Name)" ]
}

@test "an administrator's drain survives, and a hung or stopped schedd switches nothing off" {
	start_defrag_pool 8,8 "$LONG_RETIREMENT" 'SHUTDOWN_FAST_TIMEOUT = 5'
	use_defrag 'max_concurrent = 2'
	fill 16
	admin condor_drain -reason 'new kernel' slot1@n1@pool.test
	eventually slots_are 1 "$DRAINING"
	submit_wide
	cycle_until slots_are 2 "$DRAINING"
	admin condor_rm bob
	cycle_until defrag_is off
	eventually slots_are 1 "$DRAINING"
	assert_equal "$(slots "$DRAINING && DrainReason == \"new kernel\"")" slot1@n1@pool.test
	no_job_restarted

	submit_wide
	cycle_until slots_are 2 "$DRAINING"
	use_defrag 'max_concurrent = 2' '[pool]' 'timeout = 8s' '[apply]' 'deadline = 60s'
	signal_daemon STOP SCHEDD
	run -1 cycle
	assert_output --regexp 'condor_q.* 8s'
	refute_output --partial deadline
	assert defrag_is on
	assert slots_are 2 "$DRAINING"
	signal_daemon CONT SCHEDD
	no_job_restarted

	# A schedd that is killed leaves its jobs running, and then its ad is taken away.
	admin condor_off -fast -daemon schedd
	eventually schedd_is_gone
	run cycle
	assert defrag_is on
	assert slots_are 1 'PartitionableSlot && ElbowroomSince > 0 && ElbowroomEnded =?= undefined'
}

@test "when cron stops, the daemon's drains end with the lease, and no other drain does" {
	start_defrag_pool 8,2 "$LONG_RETIREMENT"
	fill 10
	admin condor_drain slot1@n2@pool.test
	submit_wide
	use_defrag 'lease = 40s' 'max_concurrent = 2' 'backoff = 0'
	cycle_until slots_are 2 "$DRAINING"
	eventually slots_are 1 "$DRAINING"
	assert_equal "$(slots "$DRAINING")" slot1@n2@pool.test
	assert slots_are 1 'PartitionableSlot && LastDrainStopTime >= ElbowroomUntil - 2'
	no_job_restarted
}

@test "DEFRAG missing from DAEMON_LIST, and missing authorisations, say what to change" {
	start_pool_with 8
	use_defrag
	fill 8
	submit_wide
	run -1 cycle
	assert_output --regexp 'DAEMON_LIST.*pool.test.*central-manager.conf'

	# As the message says. Installing it drains nothing.
	central_manager_conf >"$POOL_DIR/config.d/60-elbowroom"
	admin condor_reconfig
	eventually defrag_is on
	eventually grep -q 'Doing nothing' "$POOL_DIR/log/DefragLog"
	assert never_drained

	use_defrag '[apply]' 'ledger ='
	run -1 as_user alice elbowroom cycle
	assert_output --regexp 'central manager.*DEFRAG.ALLOW_CONFIG'
	admin condor_off -daemon defrag
	eventually defrag_is off
	run -1 as_user alice elbowroom cycle
	assert_output --regexp 'ADMINISTRATOR.*central manager'
	assert never_drained

	cycle_until slots_are 1 "$DRAINING"
	admin condor_rm bob
	eventually jobs_are 0 "$WIDE"
	run -1 as_user alice elbowroom cycle
	assert_output --regexp 'cancel slot1@n1@pool.test.*ADMINISTRATOR.*startd'
	cycle_until settled
}

idle_core_hours_reported() {
	[[ $(reported idle_core_hours) =~ [1-9] ]]
}

@test "dry runs change nothing, and report what the site's own condor_defrag costs" {
	# shellcheck disable=SC2016 # HTCondor's macro
	start_pool_with 8 "$LONG_RETIREMENT" 'DEFRAG_INTERVAL = 2' 'DEFRAG_DRAINING_MACHINES_PER_HOUR = 3600' \
		'DEFRAG_REQUIREMENTS = Cpus == 0 && min(ChildRetirementTimeRemaining) > 0' \
		'DAEMON_LIST = $(DAEMON_LIST) DEFRAG'
	configure_pool '[apply]' 'dry_run = yes'
	submit alice 8 3000
	eventually slots_are 1 "$DRAINING"
	admin condor_rm -constraint 'ProcId > 0'
	cycle_until slots_are 1 "$DRAINING && Cpus == 7"
	cycle
	cycle_until idle_core_hours_reported
	run -0 reported machine,ours
	assert_output 'slot1@n1@pool.test|no'
	assert defrag_is on
	assert slots_are 1 "$DRAINING && ElbowroomCpus =?= undefined"
}
