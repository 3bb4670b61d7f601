#!/usr/bin/env bats
# The whole pipeline with method = drain and method = reserve. The small jobs' owner always has the
# better priority, claims are reused, and retirement time is 0.

load ../lib/common
load live
load machines

WIDE='Owner == "bob"'
SMALL='Owner == "alice"'

teardown() {
	stop_pool
}

# busy_pool CPUS [CONDOR_CONFIG_LINE...]: jobs 1.0, 1.1 and so on fill one machine, and more small
# jobs wait behind them. The running ones declare a limit of 3000 seconds.
busy_pool() {
	start_pool "$1" "$EXECUTE_CONF" "$(condor_config 'ELBOWROOM_KEEP_SECONDS = 9000' "${@:2}")"
	favour alice
	submit_finishable alice "$1" '+MaxRuntime = 3000'
	eventually running "$1"
	submit alice $((2 * $1)) "$FOREVER"
	eventually slots_are "$1" 'DynamicSlot && Activity == "Busy"'
}

mark_of() {
	admin condor_status -constraint PartitionableSlot -af "Elbowroom$1"
}

clearing() {
	machine_has 'Draining =?= true || (ElbowroomMethod == "reserve" && ElbowroomUntil > time())'
}

# ended_as ENDING
ended_as() {
	machine_has "ElbowroomEnding == \"$1\" && Draining =!= true && (ElbowroomUntil ?: 0) <= time()"
}

completed() {
	[ -n "$(admin condor_history -constraint "JobStatus == 4 && $1" -af ClusterId)" ]
}

# wide_jobs_are_in COUNT: by the queue, and by the ads, which lag behind it.
wide_jobs_are_in() {
	running "$1" "$WIDE" && slots_are "$1" 'DynamicSlot && Cpus > 1 && Activity == "Busy"'
}

# Of 10 cores, the one that comes free goes to a small job, on the claim that it had.
wide_job_starves() {
	submit bob 1 "$FOREVER" 'request_cpus = 8'
	finish 1.0
	eventually running 1 'ClusterId == 2'
	eventually slots_are 1 'JobId == "2.0" && TotalClaimRunTime > TotalJobRunTime'
	negotiate
	running 0 "$WIDE"
}

# The two jobs that were not in the way ran on, and no cycle is needed to reopen the machine.
machine_returns_to_work() {
	running 2 "$SMALL"
	finish 1.9
	eventually running 2 'ClusterId == 2'
	cycle_until ended_as taken
	remove "$WIDE"
	eventually running 10 "$SMALL"
	cycle
	ended_as taken
	jobs_are 0 'ClusterId == 1'
	no_job_restarted
}

@test "drain: a starving 8-core job starts, no job is killed, and the machine returns to work" {
	busy_pool 10
	configure_pool '[plan]' 'method = drain'
	wide_job_starves
	cycle_until machine_has 'Draining && regexp("^elbowroom", DrainReason) && ElbowroomCpus == 8'
	plan >"$BATS_TEST_TMPDIR/plan"
	gives note clearing '1 job' "$SLOT" <"$BATS_TEST_TMPDIR/plan"
	assert [ "$(rows note expected <"$BATS_TEST_TMPDIR/plan")" -gt "$EPOCHSECONDS" ]
	finish 1.{1..8}
	eventually free_cores_are 8
	cycle
	eventually wide_jobs_are_in 1
	machine_returns_to_work
}

@test "reserve: the same with no drain, and a short job backfills" {
	busy_pool 10
	wide_job_starves
	configure_pool '[plan]' 'method = reserve'
	cycle_until clearing
	finish 1.{1..3}
	eventually free_cores_are 3
	submit alice 1 1 '+Tag = "long"' '+MaxRuntime = 9000' 'priority = -1'
	submit alice 1 1 '+Tag = "short"' '+MaxRuntime = 60' 'priority = -2'
	cycle
	eventually completed 'Tag == "short"'
	jobs_are 1 'Tag == "long" && NumJobStarts == 0'
	finish 1.{4..8}
	eventually wide_jobs_are_in 1
	machine_returns_to_work
	machine_has 'LastDrainStartTime =?= undefined'
}

@test "reserve: an owner whose jobs have been short backfills without declaring a limit" {
	busy_pool 8
	configure_pool '[plan]' 'method = reserve'
	remove 'ClusterId == 2'
	submit bob 20 1
	finish 1.{0..6}
	eventually jobs_are 0 "$WIDE"
	eventually free_cores_are 7
	submit alice 1 "$FOREVER" 'request_cpus = 8'
	cycle_until clearing
	submit alice 1 "$FOREVER" '+Tag = "unknown"'
	submit bob 1 1 '+Tag = "usual"'
	cycle_until machine_has 'ElbowroomBackfillOwners =?= "bob"'
	eventually completed 'Tag == "usual"'
	negotiate
	jobs_are 1 'Tag == "unknown" && NumJobStarts == 0'
	finish 1.7
	eventually running 1 'RequestCpus == 8'
	no_job_restarted
}

@test "reserve: one machine makes room for two jobs, and reopens only for the second" {
	busy_pool 5
	configure_pool '[demand]' 'max_share = 100%' '[plan]' 'method = reserve' 'max_concurrent = 2'
	submit bob 2 "$FOREVER" 'request_cpus = 2' 'request_memory = 1000' 'request_disk = 1500'
	cycle_until machine_has 'ElbowroomUntil > time() && ElbowroomJobs == 2'
	finish 1.0 1.1
	eventually wide_jobs_are_in 1
	finish 1.2
	eventually free_cores_are 1
	cycle
	negotiate
	running 0 'ClusterId == 2'
	finish 1.3
	eventually wide_jobs_are_in 2
	finish 1.4
	eventually running 1 'ClusterId == 2'
	cycle_until ended_as taken
	no_job_restarted
}

@test "reserve: cycles renew the lease, and when they stop the reservation lapses" {
	local since last
	busy_pool 4
	configure_pool '[plan]' 'method = reserve' 'lease = 5m'
	submit bob 1 "$FOREVER" 'request_cpus = 4'
	cycle_until clearing
	since=$(mark_of Since)
	# A longer lease makes the renewal due, with no need to race a short one.
	configure_pool '[plan]' 'method = reserve' 'lease = 30m'
	cycle_until machine_has "ElbowroomSince == $since && ElbowroomUntil > time() + 600"
	remove "$WIDE"
	cycle_until ended_as unneeded

	configure_pool '[plan]' 'method = reserve' 'lease = 25s'
	submit bob 1 "$FOREVER" 'request_cpus = 4'
	cycle_until clearing
	finish 1.0 1.1
	last=$(mark_of Until)
	eventually running 2 'ClusterId == 2'
	running 2 "ClusterId == 2 && JobCurrentStartDate >= $last"
	no_job_restarted
}

# never_startable METHOD
never_startable() {
	local since
	busy_pool 5 'NEGOTIATOR_SUBMITTER_CONSTRAINT = Name != "bob@pool.test"'
	configure_pool '[plan]' "method = $1" 'grace = 5s'
	submit bob 1 "$FOREVER" 'request_cpus = 4'
	cycle_until clearing
	since=$(mark_of Since)
	finish 1.{0..3}
	cycle_until ended_as unused
	cycle_until running 5 "$SMALL"
	eventually free_cores_are 0

	assert_equal "$(admin snapshot | admin analyze-demand | rows demand cpus,verdict | grep ^4)" '4|blocked'
	cycle
	assert_equal "$(plan | rows note code)" backed-off
	ended_as unused
	assert_equal "$(mark_of Since)" "$since"
	running 0 "$WIDE"
	no_job_restarted
}

@test "drain: a job that the negotiator never sees costs one clearing, and is backed off" {
	never_startable drain
}

@test "reserve: a job that the negotiator never sees costs one clearing, and is backed off" {
	never_startable reserve
}
