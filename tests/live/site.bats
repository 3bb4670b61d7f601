#!/usr/bin/env bats
# Each method on a pool as get_htcondor sets it up: see site-hosts.bash. Two owners' small jobs, from
# two access points, hold most cores on claims that they reuse. A wide job waits at each access point,
# one of them behind its owner's own small jobs.

load ../lib/common
load live
load switching

teardown() {
	stop_pool
}

# on HOST COMMAND...
on() {
	POOL_HOST=$1 "${@:2}"
}

# submit_at HOST OWNER COUNT SECONDS [SUBMIT_LINE...]: the hosts share no file system.
submit_at() {
	on "$1" submit "${@:2}" 'should_transfer_files = YES'
}

# start_site [CENTRAL_MANAGER_CONFIG_LINE...]
start_site() {
	local roles=$BATS_TEST_TMPDIR/roles
	mkdir "$roles"
	printf '%s\n' "$@" >"$roles/central_manager.conf"
	cp "$ROOT/etc/condor/execute.conf" "$roles/execute.conf"
	launch_pool site 4,4 "$roles"
	# If a schedd first authenticates to the negotiator while that is calling it, both stall for 20 s.
	on ap1 as_user alice condor_reschedule
	on ap2 as_user bob condor_reschedule
	# These keep the room from coming before a drain has begun.
	submit_at ap1 carol 2 3000 'requirements = Machine == "ep1.test"'
	submit_at ap1 carol 1 3000 'requirements = Machine == "ep2.test"'
	eventually slots_are 3 DynamicSlot
	# shellcheck disable=SC2016 # condor_submit's macro
	{
		submit_at ap1 alice 200 '$RANDOM_INTEGER(5,12)'
		submit_at ap2 bob 200 '$RANDOM_INTEGER(5,12)' 'request_memory = 700'
	}
	eventually slots_are 2 'PartitionableSlot && Cpus == 0'
	submit_at ap1 carol 1 3000 'request_cpus = 3' 'requirements = Machine == "ep1.test"'
	submit_at ap2 bob 1 3000 'request_cpus = 4' 'request_memory = 3000' 'requirements = Machine == "ep2.test"'
	eventually a_claim_is_reused
	assert slots_are 0 'DynamicSlot && Cpus > 1'
}

a_claim_is_reused() {
	[ -n "$(slots 'DynamicSlot && TotalClaimRunTime > TotalJobRunTime + 2')" ]
}

# give_token HOST: the one that docs/first-day.md makes, to the condor account there.
give_token() {
	on cm as_root condor_token_create -identity condor@cm.test \
		-authz READ -authz WRITE -authz ADMINISTRATOR -authz CONFIG |
		on "$1" admin sh -c 'umask 077 && cd ~condor && mkdir -p .condor/tokens.d && cat >.condor/tokens.d/elbowroom'
}

both_rooms_taken() {
	slots_are 2 'PartitionableSlot && ElbowroomEnding =?= "taken" && Draining =!= true'
}

# clears_by METHOD HOST: elbowroom runs on that host.
clears_by() {
	local host begun=Draining
	[ "$1" != reserve ] || begun=ElbowroomReserved
	export POOL_HOST=$2
	configure_pool '[demand]' 'max_share = 100%' '[plan]' "method = $1" 'max_concurrent = 2'
	run -1 cycle
	assert_output --partial 'not authorised'
	assert slots_are 0 'ElbowroomSince =!= undefined || LastDrainStartTime =!= undefined'

	give_token "$2"
	cycle_until slots_are 2 "PartitionableSlot && $begun"
	on ap1 as_user carol condor_rm -constraint 'Owner == "carol" && RequestCpus == 1'
	cycle_until slots_are 2 'DynamicSlot && Cpus > 1 && Activity == "Busy"'
	cycle_until both_rooms_taken
	run -0 reported ours,method,owner,cpus
	assert_output "$(printf "yes|$1|%s\n" 'bob|4' 'carol|3')"

	on ap1 as_user carol condor_rm carol
	on ap2 as_user bob condor_rm -constraint 'RequestCpus > 1'
	cycle_until slots_are 4 'DynamicSlot && Cpus == 1 && Machine == "ep1.test"'
	cycle_until slots_are 2 'PartitionableSlot && Cpus == 0'
	assert nothing_clears
	for host in ap1 ap2; do
		on "$host" no_job_restarted
	done
}

@test "at a site, reserve makes room for both wide jobs, from the central manager" {
	start_site
	clears_by reserve cm
	assert slots_are 0 'LastDrainStartTime =!= undefined'
}

@test "at a site, drain makes room for both wide jobs, from an access point" {
	start_site
	clears_by drain ap1
	assert slots_are 2 'PartitionableSlot && LastDrainStopTime > 0'
}

@test "at a site, defrag makes room for both wide jobs, from an access point, and is then left off" {
	start_site "$(central_manager_conf)" 'DEFRAG.ALLOW_CONFIG = condor@*'
	eventually grep -qs 'Doing nothing' "$POOL_DIR/log/cm/DefragLog"
	clears_by defrag ap2
	assert slots_are 2 'PartitionableSlot && LastDrainStopTime > 0'
	cycle_until on cm defrag_is off
	assert_equal "$(plan | rows action action)" ''
}
