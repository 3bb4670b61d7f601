#!/usr/bin/env bats
# Where jobs go under the ranks of advise and of the recipes.
# shellcheck disable=SC2016 # $(NAME) is HTCondor's macro

load ../lib/common
load ../lib/advise
load live
load machines

RECIPES=$ROOT/etc/condor/recipes

teardown() {
	stop_pool
}

# put alice|bob COUNT MACHINE_NUMBER: runs jobs there, and waits for its ad to show them.
put() {
	submit "$1" "$2" "$FOREVER" "requirements = TARGET.Name =!= undefined && regexp(\"@n$3@\", TARGET.Name)"
	eventually slots_are 1 "PartitionableSlot && regexp(\"@n$3@\", Name) && TotalSlotCpus - Cpus == $2"
}

# next_job_goes_to alice|bob MACHINE_NUMBER
next_job_goes_to() {
	submit "$1" 1 "$FOREVER" '+Next = true'
	eventually running 1 "Next && Owner == \"$1\""
	run admin condor_q "$1" -constraint Next -af RemoteHost
	assert_output --partial "@n$2@"
}

@test "without like-with-like: a job goes to the fullest machine, among another user's" {
	start_pool 3,3
	put alice 1 1
	put bob 2 2
	next_job_goes_to alice 2
}

@test "with like-with-like: a job joins its user's, and takes any other core when there is none" {
	start_pool 2,4,1 "$RECIPES/like-with-like.conf"
	put alice 1 1
	put bob 1 2
	next_job_goes_to bob 2
	submit alice 4 "$FOREVER"
	eventually running 7
}

@test "with fill-small-first too: small machines fill first, and among them like goes to like" {
	start_pool 5,5,10 "$RECIPES/like-with-like.conf" "$RECIPES/fill-small-first.conf"
	put alice 1 1
	put bob 2 2
	put alice 1 3
	next_job_goes_to alice 1
	remove 'Owner == "bob"'
	eventually slots_are 1 'PartitionableSlot && Cpus == TotalSlotCpus'
	put alice 3 2
	remove 'regexp("@n3@", RemoteHost)'
	eventually slots_are 1 'PartitionableSlot && Cpus == 10'
	put bob 1 3
	next_job_goes_to bob 2
}

# n1 is plain. The others are smaller, and have GPUs, 32 GB for each core, and an FPGA.
start_mixed_pool() {
	start_pool 4,2,2,2 "$(condor_config 'STARTD_DETECT_GPUS = false' 'MACHINE_RESOURCE_GPUs = 0' \
		'N2.MACHINE_RESOURCE_GPUs = 2' 'N3.MEMORY = 65536' 'MACHINE_RESOURCE_fpga = 1' \
		'MACHINE_RESOURCE_NAMES = GPUs' 'N4.MACHINE_RESOURCE_NAMES = GPUs fpga')" "$@"
}

# scarce_jobs_start CPU_JOBS: those go to the plain machine, and leave room for the others.
scarce_jobs_start() {
	submit alice "$1" "$FOREVER"
	eventually running "$1"
	running "$1" 'regexp("@n1@", RemoteHost)'
	local request
	for request in 'request_gpus = 1' 'request_memory = 32768' 'request_fpga = 1'; do
		submit bob 1 "$FOREVER" 'request_cpus = 2' "$request"
	done
	eventually running 3 'Owner == "bob"'
}

negotiator_fills_in_turn() {
	[ "$(admin condor_config_val -negotiator NEGOTIATOR_DEPTH_FIRST)" = true ]
}

@test "with the rank of advise: CPU jobs go to the plain machine, and GPU and other jobs still start" {
	cd "$BATS_TEST_TMPDIR"
	start_mixed_pool
	admin advise --nodes 0 --format csv >advice.csv
	paste_fixes
	eventually negotiator_fills_in_turn
	scarce_jobs_start 4
}

@test "with fill-small-first: likewise" {
	start_mixed_pool "$RECIPES/fill-small-first.conf"
	scarce_jobs_start 4
}

@test "with like-with-like: likewise, but a rank of the site's own stays in force" {
	start_mixed_pool "$RECIPES/like-with-like.conf"
	scarce_jobs_start 1
	remove 'Owner == "bob"'
	echo 'NEGOTIATOR_PRE_JOB_RANK = TotalSlotMemory > 32768' |
		cat - "$RECIPES"/{like-with-like,fill-small-first}.conf >"$POOL_DIR/config.d/99-own"
	admin condor_reconfig -daemon negotiator
	eventually negotiator_fills_in_turn
	eventually slots_are 3 'PartitionableSlot && Cpus == TotalSlotCpus'
	next_job_goes_to alice 3
}
