#!/usr/bin/env bats
# A reservation on a live pool survives odd jobs, and one that does not hold is found out.

load ../lib/common
load live
load machines

teardown() {
	stop_pool
}

reserved() {
	slots_are 1 "Name == \"$SLOT\" && ElbowroomUntil > time()"
}

# Now and then the schedd gives the claim up without trying the next job on it.
claim_was_tried() {
	jobs_are 1 'ClusterId == 3 && (JobStatus == 2 || NumShadowStarts > 0)' ||
		slots_are 0 'DynamicSlot && Cpus == 3'
}

@test "a job that a reused claim refuses shows as running, and keeps its cleared machine" {
	local since
	start_pool 2,3 "$(condor_config 'START = MY.Closed =!= true')" "$EXECUTE_CONF"
	configure_pool '[demand]' 'max_share = 100%' '[plan]' 'method = reserve'
	submit_finishable bob 1 'request_cpus = 3'
	submit_finishable alice 2 'requirements = TARGET.TotalSlotCpus == 2'
	eventually running 3
	submit bob 1 "$FOREVER" 'request_cpus = 2'
	cycle_until reserved
	since=$(admin condor_status "$SLOT" -af ElbowroomSince)
	echo 'Closed = true' | admin condor_update_machine_ad -name n2@pool.test
	# The job is running when idle jobs are asked for, and idle when running ones are.
	# shellcheck disable=SC2016
	printf '%s\n' '#!/bin/sh' 'PATH=$(echo "$PATH" | cut -d: -f2-)' \
		'case "$*" in *-factory*) until [ "$(condor_q 3.0 -af JobStatus)" = 1 ]; do sleep 0.2; done ;; esac' \
		'exec condor_q "$@"' >"$POOL_DIR/bin/condor_q"
	chmod +x "$POOL_DIR/bin/condor_q"
	finish 1.0
	eventually claim_was_tried
	cycle
	rm "$POOL_DIR/bin/condor_q"
	cycle
	slots_are 1 "Name == \"$SLOT\" && ElbowroomSince == $since && ElbowroomEnded =?= undefined"
	finish 2.0 2.1
	eventually running 1 'ClusterId == 3'
}

@test "jobs that declare one second and take six do not keep a reserved machine full" {
	start_pool 4 "$EXECUTE_CONF"
	favour alice
	configure_pool '[pool]' 'history_jobs = 0' '[plan]' 'method = reserve' 'lease = 60s'
	submit alice 400 6 '+MaxRuntime = 1'
	eventually free_cores_are 0
	submit bob 1 "$FOREVER" 'request_cpus = 4'
	cycle_until running 1 'Owner == "bob"'
	no_job_restarted
}

@test "a job gets its room though small jobs with a better priority want a spare core in every negotiation" {
	# A match takes one core, so that some are always spare, as on a large machine where jobs keep ending.
	start_pool 8 "$(condor_config 'CLAIM_PARTITIONABLE_LEFTOVERS = false')" "$EXECUTE_CONF"
	favour alice
	configure_pool '[plan]' 'learn_backfill = no'
	submit_finishable alice 1 'request_memory = 8000'
	eventually running 1
	submit bob 1 "$FOREVER" 'request_memory = 12000'
	cycle_until reserved
	submit alice 400 0
	finish 1.0
	cycle_until running 1 'Owner == "bob"'
}

@test "a reservation that the node ignores is ended, and reported" {
	start_pool 2 "$EXECUTE_CONF" "$(condor_config 'ELBOWROOM_MAX_LEASE = 1')"
	favour alice
	configure_pool '[plan]' 'method = reserve' 'lease = 90s' 'learn_backfill = no'
	submit alice 1 "$FOREVER"
	submit alice 100 5
	eventually running 2
	submit bob 1 "$FOREVER" 'request_cpus = 2'
	cycle_until slots_are 1 'PartitionableSlot && ElbowroomCause =?= "not-holding"'
	run admin elbowroom status
	assert_output --partial 'reservation does not hold'
}
