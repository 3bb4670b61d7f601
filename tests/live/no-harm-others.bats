#!/usr/bin/env bats
# What belongs to others stays theirs: an owner's machine, a site's condor_defrag, a wide job's room.

load ../lib/common
load live
load machines
load switching
load harm

teardown() {
	stop_pool
}

# harmed_on NUMBER: how many of the guests of that machine, who are the cluster of that number.
harmed_on() {
	harmed | tr ' ' '\n' | grep -c "^$1\." || true
}

# owners_arrive TAG: one job on each of the three machines that have owners.
owners_arrive() {
	local node
	for node in 1 2 3; do
		submit_finishable bob 1 "$(on $node)" "$(tag "$1")" '+Owners = true'
	done
	eventually running 3 "Tag == \"$1\""
	eventually slots_are 3 'PartitionableSlot && TotalSlotCpus == 5 && Cpus == 0'
}

# owners_come_first EVICTED: so many guests of each machine have been evicted before.
owners_come_first() {
	eventually slots_are 3 'PartitionableSlot && TotalSlotCpus == 5 && Cpus == 1 && ElbowroomReserved'
	owners_arrive "beside$1"
	assert_equal "$(harmed_on 1) $(harmed_on 2) $(harmed_on 3)" "$1 $1 $1"
	owners_arrive "instead$1"
	negotiate
	assert_equal "$(harmed_on 1) $(harmed_on 2) $(harmed_on 3)" "$(($1 + 1)) $(($1 + 1)) $(($1 + 1))"
}

negotiator_has() {
	[ "$(admin condor_config_val -negotiator "$1")" = "$2" ]
}

@test "under each method, an owner's job takes a free core or evicts one guest, as it would without us" {
	local node method
	start_site defrag 5,5,5,3 N{1,2,3}'.RANK = TARGET.Owners =?= true' 'ALLOW_PSLOT_PREEMPTION = true' \
		'PREEMPTION_REQUIREMENTS = TARGET.Tag =?= "urgent"' 'CLAIM_WORKLIFE = 0'
	for node in 1 2 3; do
		submit alice 4 "$FOREVER" "$(on $node)"
	done
	submit alice 3 "$FOREVER" "$(on 4)"
	eventually jobs_seen 15
	favour bob
	node=0
	for method in defrag drain reserve reserve; do
		use_method $method
		node=$((node + 1))
		submit alice 1 "$FOREVER" 'request_cpus = 2' "$(on $node)"
		cycle_until node_has $node 'ElbowroomReserved'
	done

	# n4 has no owners. There a better priority would evict one job.
	submit bob 1 "$FOREVER" "$(on 4)" "$(tag urgent)"
	owners_come_first 0
	echo 'ALLOW_PSLOT_PREEMPTION = false' >>"$POOL_DIR/config.d/50-extra"
	admin condor_reconfig -daemon negotiator
	eventually negotiator_has ALLOW_PSLOT_PREEMPTION false
	finish_all 'Tag == "beside0"'
	owners_come_first 1
	assert [ "$(harmed_on 4)" -le 1 ]
	assert slots_are 0 'LastDrainStartTime > 0'
}

site_drain() {
	admin condor_status -direct "$STARTD" -constraint PartitionableSlot \
		-af Draining DrainReason DrainingRequestId ElbowroomSince
	admin pgrep -x condor_defrag
}

notes() {
	plan | rows note code,machine
}

@test "no method touches a site's own condor_defrag, whose drain needs a hand once it is switched off" {
	local method before
	# shellcheck disable=SC2016 # HTCondor's macro
	start_site reserve 3,2 'MAXJOBRETIREMENTTIME = 9000' 'DAEMON_LIST = $(DAEMON_LIST) DEFRAG' \
		'DEFRAG_NAME = site' 'DEFRAG_INTERVAL = 2' 'DEFRAG_UPDATE_INTERVAL = 2' \
		'DEFRAG_DRAINING_MACHINES_PER_HOUR = 3600' "DEFRAG_REQUIREMENTS = Name == \"$SLOT\""
	submit alice 1 "$FOREVER" "$(on 1)"
	submit alice 1 "$FOREVER" "$(on 2)"
	eventually jobs_seen 2
	eventually node_has 1 'regexp("^Defrag site", DrainReason)'
	eventually defrag_is_advertised
	before=$(site_drain)

	# n1 has room for the wide job, if only its drain were cancelled.
	for method in reserve defrag drain; do
		use_method $method
		submit bob 1 "$FOREVER" 'request_cpus = 2'
		# For n2, method = defrag would like a daemon, and says that this one is not its own.
		run cycle
		assert_equal "$(site_drain)" "$before"
		[ $method != defrag ] || assert_output --partial DEFRAG_NAME
		eventually node_has 2 "ElbowroomReserved && ElbowroomMethod == \"$method\""
		remove 'Owner == "bob"'
		cycle_until node_has 2 'ElbowroomEnded > 0 && Draining =!= true'
		assert_equal "$(site_drain)" "$before"
		run -0 notes
		refute_line --partial orphaned-drain
		run -0 admin elbowroom status --format nagios
	done

	admin condor_off -daemon defrag
	eventually defrag_is off
	run -0 notes
	assert_line "orphaned-drain|$SLOT"
	cycle
	run admin elbowroom status
	assert_output --regexp "NEEDS A HAND.*Drain left running.*$SLOT"
	run -1 admin elbowroom status --format nagios
	assert node_has 1 'Draining'
	nobody_was_harmed
}

@test "the room that a 4-GPU job leaves goes to the next, not to 1-GPU jobs of a better priority" {
	start_site reserve 4 'MACHINE_RESOURCE_GPUs = GPU-0, GPU-1, GPU-2, GPU-3' 'CLAIM_WORKLIFE = 0' \
		'NEGOTIATOR_DEPTH_FIRST = true'
	favour alice
	submit_finishable bob 2 'request_gpus = 4'
	eventually jobs_seen 1
	submit alice 4 "$FOREVER" 'request_gpus = 1'
	cycle_until machine_has 'ElbowroomKeepGpus == 4'
	finish 1.0
	eventually jobs_are 0 'ClusterId == 1 && ProcId == 0'
	eventually some_job_runs
	assert running 1 'Owner == "bob"'
	assert running 0 'Owner == "alice"'

	eventually jobs_seen 1
	finish 1.1
	eventually free_cores_are 4
	cycle_until running 4 'Owner == "alice"'
}

some_job_runs() {
	! running 0
}

@test "the room that an administrator's drain makes goes to the wide job that waits" {
	start_site reserve 2 'MAXJOBRETIREMENTTIME = 9000'
	favour alice
	submit_finishable alice 1
	eventually jobs_seen 1
	admin condor_drain -resume-on-completion -reason 'by hand' "$SLOT"
	eventually machine_has Draining
	submit alice 2 "$FOREVER"
	submit bob 1 "$FOREVER" 'request_cpus = 2'
	cycle_until machine_has 'ElbowroomKeepCpus == 2'
	assert machine_has 'DrainReason == "by hand"'
	finish 1.0
	eventually jobs_are 0 'ClusterId == 1'
	eventually some_job_runs
	assert running 1 'Owner == "bob"'
	nobody_was_harmed
}

@test "marks that overwrite execute.conf's own attributes keep no job out beyond the lease" {
	local lease count=0
	start_site reserve 1 'CLAIM_WORKLIFE = 0'
	write_marks "$STARTD" Elbowroom{Refuses,Leased,Reserved,Keeping,Verdict,DrainComing}' = true'
	for lease in undefined "$EPOCHSECONDS" 'time() + 60' 'CurrentTime + 60' \
		"$((EPOCHSECONDS + 86400 + 9000))"; do
		# A good lease does keep it out, so the job that starts owes that to the bad one.
		write_marks "$STARTD" "ElbowroomLease = $((EPOCHSECONDS + 9000))"
		eventually slots_are 0 DynamicSlot
		submit alice 1 0
		((count > 0)) || negotiate
		assert jobs_are 1 'JobStatus == 1'
		write_marks "$STARTD" "ElbowroomLease = $lease"
		eventually ran_to_end $((++count)) true
	done
	write_marks "$STARTD" 'ElbowroomProtects = true'
	submit alice 1 "$FOREVER"
	eventually slots_are 1 'DynamicSlot && Activity == "Busy" && ElbowroomProtects && RetirementTimeRemaining < 1'
}

@test "a PREEMPT that asks START about the running job evicts none for a reservation" {
	# shellcheck disable=SC2016 # HTCondor's macro
	start_site reserve 2 'START = TARGET.Banned =!= true' 'PREEMPT = ($(START)) =?= false'
	submit_finishable alice 2
	eventually jobs_seen 2
	submit bob 1 "$FOREVER" 'request_cpus = 2'
	cycle_until slots_are 2 'DynamicSlot && ElbowroomReserved'
	negotiate
	finish_all 'Owner == "alice"'
	eventually running 1 'Owner == "bob"'
	nobody_was_harmed
}
