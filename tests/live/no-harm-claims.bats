#!/usr/bin/env bats
# Clearings that begin while short jobs follow each other on their claims.
# shellcheck disable=SC2034 # write_plan reads NOW

load ../lib/common
load ../lib/plans
load live
load machines
load switching
load harm

teardown() {
	stop_pool
}

# The queue is endless, but only a few of its jobs exist at a time.
submit_short_jobs() {
	favour alice
	submit alice 100000 1 'max_idle = 40'
}

starts() {
	events 001 | wc -l
}

starts_reach() {
	[ "$(starts)" -ge "$1" ]
}

# reusing CORES: twice that many jobs start, so that at least half of them follow another.
reusing() {
	eventually starts_reach $(($(starts) + 2 * $1))
}

@test "each method makes room amid short jobs, and evicts none" {
	local method count=0
	start_site defrag 3
	submit_short_jobs
	for method in defrag drain reserve; do
		use_method $method
		reusing 3
		submit bob 1 0 'request_cpus = 3'
		cycle_until ran_to_end $((++count)) 'Owner == "bob"'
		cycle_until nothing_clears
	done
	nobody_was_harmed
}

# apply_to_all VERB: for a job of 2 cores, on each of ten machines.
apply_to_all() {
	local node actions=()
	NOW=$EPOCHSECONDS
	for node in {1..10}; do
		actions+=("$(action "$1" "slot1@n$node@pool.test" cpus=2 "until=$((NOW + 600))")")
	done
	assert_equal "$(write_plan "${actions[@]}" | admin apply-drain | rows action outcome | uniq -c | xargs)" '10 done'
}

@test "50 reservations that begin amid short jobs charge no job a run" {
	local round charged='NumShadowStarts > 1 || (JobStatus != 2 && NumShadowStarts > (NumJobStarts ?: 0))'
	start_site reserve 1,1,1,1,1,1,1,1,1,1
	submit_short_jobs
	for round in {1..5}; do
		reusing 10
		apply_to_all reserve
		# The last ones end early, when HTCondor 25 has yet to give up the claims that they closed.
		eventually slots_are 0 "DynamicSlot && ($round < 5 || Activity != \"Idle\")"
		apply_to_all unreserve
	done
	eventually slots_are 10 "PartitionableSlot && min(ChildEnteredCurrentState) >= $NOW"
	assert_equal "$(admin condor_q -allusers -constraint "$charged" -af:j NumShadowStarts &&
		admin condor_history -constraint "$charged" -af:j NumShadowStarts)" ''
	run -1 grep REFUSED "$POOL_DIR/log/ShadowLog"
	nobody_was_harmed
}
