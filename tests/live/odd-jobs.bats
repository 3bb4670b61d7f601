#!/usr/bin/env bats
# Parallel and deferred jobs on a live pool that is full of small jobs with the better priority.

load ../lib/common
load live
load machines

teardown() {
	stop_pool
}

reserved() {
	slots_are "$1" 'PartitionableSlot && ElbowroomUntil > time()'
}

# full_pool CPUS,... COUNT [CONDOR_CONFIG_LINE...]: jobs 1.0, 1.1 and so on fill it.
full_pool() {
	start_pool "$1" "$(condor_config "${@:3}")" "$EXECUTE_CONF"
	configure_pool '[demand]' 'max_share = 100%' '[plan]' 'method = reserve' 'max_concurrent = 2'
	favour alice
	submit_finishable alice "$2" '+MaxRuntime = 3000'
	eventually running "$2"
	submit alice 20 "$FOREVER"
	eventually slots_are "$2" 'DynamicSlot && Activity == "Busy"'
}

# finish_on STARTD: its small jobs end.
finish_on() {
	# shellcheck disable=SC2046
	finish $(admin condor_q -allusers -constraint "ClusterId == 1 && regexp(\"@$1@\", RemoteHost)" -af:j ClusterId | cut -d' ' -f1)
}

# starves: a core comes free, and goes to a small job.
starves() {
	finish 1.0
	eventually running 1 'ClusterId == 2'
	negotiate
	running 0 'Owner == "bob"'
}

@test "a parallel job of two hosts starves, and starts once both machines are cleared" {
	# With less time between negotiations, HTCondor can match one host twice and lose its claim.
	# shellcheck disable=SC2016
	full_pool 3,3 6 'NEGOTIATOR_INTERVAL = 6' 'NEGOTIATOR_CYCLE_DELAY = 6' 'NEGOTIATOR_MIN_INTERVAL = 6' \
		'DedicatedScheduler = "DedicatedScheduler@pool.test"' \
		'STARTD_ATTRS = $(STARTD_ATTRS) DedicatedScheduler'
	submit bob 1 "$FOREVER" 'universe = parallel' 'machine_count = 2' 'request_cpus = 2'
	starves
	cycle_until slots_are 2 'PartitionableSlot && ElbowroomUntil > time() && ElbowroomHosts == 2'
	finish_on n1
	cycle_until slots_are 1 'DynamicSlot && Cpus == 2 && State == "Claimed"'
	cycle
	reserved 2
	finish_on n2
	cycle_until slots_are 2 'DynamicSlot && Cpus == 2 && Activity == "Busy"'
	cycle_until slots_are 2 'PartitionableSlot && ElbowroomCause =?= "taken"'
	no_job_restarted
}

@test "a deferred job gets no room a day ahead, and has it when its time comes" {
	local start
	full_pool 3 3
	submit bob 1 "$FOREVER" 'request_cpus = 2' "deferral_time = $((EPOCHSECONDS + 86400))" \
		'deferral_prep_time = 5' 'deferral_window = 3000'
	starves
	cycle
	assert_equal "$(plan | rows note code)" too-early
	reserved 0
	start=$((EPOCHSECONDS + 25))
	admin condor_qedit 3.0 DeferralTime "$start" >/dev/null
	cycle_until reserved 1
	finish 1.1 1.2
	cycle_until jobs_are 1 'Owner == "bob" && JobStatus == 2'
	eventually slots_are 1 'DynamicSlot && Cpus == 2'
	running 1 'Owner == "alice"'
	no_job_restarted
}
