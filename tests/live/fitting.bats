#!/usr/bin/env bats
# A reservation holds what its job can really use, on a machine that still takes that job.

load ../lib/common
load live
load machines

teardown() {
	stop_pool
}

@test "a reservation keeps the kind of GPU that its job accepts, and no other" {
	start_pool 6 "$EXECUTE_CONF" "$(condor_config 'STARTD_DETECT_GPUS = false' "$TWO_KINDS_OF_GPU")"
	configure_pool '[demand]' 'wide = RequestGPUs > 1' 'max_share = 100%'
	favour alice
	submit_finishable alice 4 'request_gpus = 1' 'require_gpus = Capability > 7'
	eventually running 2
	submit bob 1 "$FOREVER" 'request_gpus = 2' 'gpus_minimum_capability = 7'
	cycle_until machine_has ElbowroomReserved
	finish 1.0
	eventually machine_has 'GPUs == 3'
	# The first could be given the free GPU that bob needs. The others could not.
	submit alice 1 "$FOREVER" 'request_gpus = 1'
	submit alice 2 "$FOREVER" 'request_gpus = 1' 'gpus_maximum_capability = 7'
	eventually running 2 'ClusterId == 4'
	negotiate
	running 3
	finish 1.1
	eventually running 1 'Owner == "bob"'
	cycle_until machine_has 'ElbowroomEnding == "taken"'
	no_job_restarted
}

@test "a job that the startd rounds with MY.RequestMemory starts on the machine reserved for it" {
	start_pool 2 "$EXECUTE_CONF" \
		"$(condor_config 'MODIFY_REQUEST_EXPR_REQUESTMEMORY = quantize(MY.RequestMemory, {256})')"
	configure_pool '[demand]' 'max_share = 100%'
	favour alice
	submit_finishable alice 4
	eventually running 2
	submit bob 1 "$FOREVER" 'request_cpus = 2' 'request_memory = 300'
	cycle_until machine_has 'ElbowroomReserved && ElbowroomMemoryMb == 512'
	finish 1.0 1.1
	eventually running 1 'Owner == "bob"'
	no_job_restarted
}

# cause_is JOB CODE
cause_is() {
	[[ $(admin why --format csv "$1") == *,"$2",* ]]
}

@test "a clearing moves off a node that fails its health check, and nobody is backed off" {
	local sick well
	start_pool 2,2 "$(condor_config 'NodeIsWell = true' 'STARTD_ATTRS = NodeIsWell' 'START = NodeIsWell')" \
		"$EXECUTE_CONF"
	configure_pool '[demand]' 'max_share = 100%'
	favour alice
	submit alice 4 "$FOREVER"
	eventually running 4
	submit bob 1 "$FOREVER" 'request_cpus = 2'
	cycle_until machine_has ElbowroomReserved
	sick=$(admin condor_status -constraint 'PartitionableSlot && ElbowroomReserved' -af Name | cut -d@ -f2)
	echo "${sick^^}.NodeIsWell = false" >"$POOL_DIR/config.d/60-sick"
	admin condor_reconfig -startd -name "$sick@pool.test"
	eventually machine_has '!NodeIsWell'
	cycle
	eventually machine_has 'NodeIsWell && ElbowroomReserved'
	eventually machine_has '!NodeIsWell && !ElbowroomReserved && ElbowroomCause == "no-longer-matches"'
	slots_are 0 'ElbowroomBackoffs =!= undefined'
	remove 'Owner == "alice"'
	eventually running 1 'Owner == "bob"'

	# With the other node shutting down, that is what the next job is told.
	submit bob 1 "$FOREVER" 'request_cpus = 2'
	well=$([ "$sick" = n1 ] && echo n2 || echo n1)
	# These startds share a master, which knows each by a name of its own.
	admin condor_off -peaceful -daemon startd \
		-addr "$(admin condor_status "slot1@$well@pool.test" -af MyAddress)"
	admin condor_off -daemon "${well^^}"
	eventually cause_is 3.0 shutting-down
}
