#!/usr/bin/env bats
# The recipe like-with-like, alone and with fill-small-first.

load ../lib/common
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
