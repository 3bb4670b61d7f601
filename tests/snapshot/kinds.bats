#!/usr/bin/env bats
# The kinds of machine and job that sites have, from their ads to the verdict and the plan.

load ../lib/snapshot
load judging

# licensed HOST TOTAL FREE [LINE...]: a machine of 8 cores with licenses.
licensed() {
	machine "$1" 8 'MachineResources = "Cpus Memory Disk Swap Licenses"' "TotalSlotLicenses = $2" \
		"Licenses = $3" 'HasElbowroom = true' 'ElbowroomVersion = 3' 'Start = MY.ElbowroomRefuses =!= true' "${@:4}"
}

@test "custom resources: a job that is short of one is blocked, and gets room for it" {
	configure '[demand]' 'wide = RequestLicenses > 1' '[plan]' 'method = reserve'
	slot slot1_1@a 1 'MachineResources = "Cpus Licenses"' 'Licenses = 1'
	licensed a 4 2 'Cpus = 6' 'Memory = 14336'
	slot slot1_2@a 1 'Licenses = 1'
	job four 1 'Requestlicenses = 4'
	job five 1 'RequestLicenses = 5'
	verdicts 'five|1|nowhere' 'four|1|blocked'
	seen machine custom,free_custom 'licenses=4|licenses=2'
	seen job custom licenses=1 licenses=1
	explained '5 licenses' '4 licenses'
	planned action action,machine,custom 'reserve|slot1@a|licenses=4'
	gives action begun '1 core' '128 MB' '4 licenses' <plan
}

@test "custom resources: they are used up by the jobs that fit, and count only where declared" {
	licensed a 4 4
	machine b 2
	job bob 2 'RequestLicenses = 3' 'Requirements = TARGET.Licenses >= RequestLicenses'
	job bob 2 'RequestLicenses = 3' 'Requirements = TARGET.Licenses >= RequestLicenses'
	job eve 2 'RequestLicenses = 9'
	verdicts 'bob|1|fits' 'bob|1|waiting-turn' 'eve|1|fits'
}

@test "custom resources: jobs that differ only in one are two demands" {
	licensed a 4 4
	job bob 2 'RequestLicenses = 1'
	job bob 2 'RequestLicenses = 2'
	take
	assert_equal "$(rows group demand <shot | sort -u | wc -l)" 2
}

@test "custom resources: the stream is the same whichever is met first; a fifth is named" {
	machine a 8 'MachineResources = "Cpus zeta Alpha"' 'TotalSlotzeta = 1' 'zeta = 1' \
		'TotalSlotAlpha = 2' 'Alpha = 2'
	machine b 8 'MachineResources = "c none d e"' 'TotalSlotc = 1' 'c = 1' 'TotalSlotd = 1' 'd = 1' \
		'TotalSlote = 1' 'e = 1' 'TotalSlotnone = 0'
	take 2>said
	seen machine custom 'alpha=2 zeta=1' 'c=1 d=1'
	assert_regex "$(<said)" 'e is past the limit of 4 custom resources'
}

@test "custom resources: marks are read back, unless they name one that no machine has" {
	licensed a 4 4 'ElbowroomCpus = 1' 'ElbowroomCustom = "w=1 x=1 y=1 z=1"'
	machine b 8 'MachineResources = "fpga"' 'TotalSlotfpga = 2' 'fpga = 2' 'ElbowroomCpus = 1' \
		'ElbowroomCustom = "fpga=2"'
	take
	seen marks machine,custom 'slot1@a|' 'slot1@b|fpga=2'
}

@test "custom resources: a cell that is no list of amounts is refused with its cause" {
	licensed a 4 4
	take
	for bad in 'licenses/not an amount' 'cpus=1/not a custom resource' 'a)||(b=1/not a resource' \
		'licenses=-1/not a whole number'; do
		run -1 analyze-demand < <(sed "s/licenses=4/${bad%/*}/" shot)
		assert_output --regexp ":[0-9]+: column (free_)?custom: .*${bad#*/}"
	done
}

@test "an offline GPU counts neither for the machine nor for a job that runs there" {
	machine a 4 'Cpus = 3' 'Memory = 7168' 'TotalSlotGPUs = 3' 'GPUs = 1' 'OfflineGPUs = "GPU-2"' \
		'AssignedGPUs = "GPU-0,GPU-1,GPU-2"' 'GPUs_GPU_0 = [ Capability = 7 ]' \
		'GPUs_GPU_1 = [ Capability = 7 ]' 'GPUs_GPU_2 = [ Capability = 9 ]'
	slot slot1_1@a 1 'GPUs = 1' 'AssignedGPUs = "GPU-0"' 'OfflineGPUs = "GPU-2"'
	job two 1 'RequestGPUs = 2'
	job three 1 'RequestGPUs = 3'
	job newest 1 'RequestGPUs = 1' 'RequireGPUs = Capability > 8'
	verdicts 'newest|1|nowhere' 'three|1|nowhere' 'two|1|blocked'
	seen machine gpus,free_gpus '2|1'
	seen job gpus 1
}

@test "a consumption policy sets the size of a job" {
	machine a 6 'Cpus = 3' 'ConsumptionCpus = quantize(TARGET.RequestCpus, {4})' \
		'ConsumptionMemory = TARGET.RequestMemory + 1'
	job bob 2
	job eve 5
	verdicts 'bob|1|blocked' 'eve|1|nowhere'
	seen match cpus,memory_mb '4|129'
}

@test "a slot's own Requirements hold" {
	machine sick 8 'Requirements = START && WithinResourceLimits && Healthy' 'Healthy = false'
	machine stopping 8 'Requirements = false'
	machine well 8 'Requirements = START && WithinResourceLimits && Healthy' 'Healthy = true'
	machine between_claims 8 'PartitionableSlot = false' 'State = "Preempting"' 'Requirements = false'
	job bob 8
	take
	matches 'bob: between_claims well'
}

@test "START is asked without the load of HTCondor's jobs, but with any other" {
	use_case start-on-load
	verdicts 'bea|1|blocked'
	sed -i 's/^TotalCondorLoadAvg = .*/TotalCondorLoadAvg = 1.0/' machines
	verdicts 'bea|1|nowhere'
}

@test "a pilot that retires before its room would come is no candidate" {
	use_case start-closes-first
	configure '[plan]' 'method = drain' 'evict = yes'
	planned action machine slot1@n2
	sed -i 's/^AcceptsUntil = .*/AcceptsUntil = 1800000060/' machines
	planned action machine
	assert_equal "$(rows note code <plan)" closes-first
}

@test "accepts_until is set by a deadline in START, and by no other use of the clock" {
	machine a 8 'Start = TARGET.Project =!= undefined && time() < ToRetire' "ToRetire = $((NOW + 500))"
	machine b 8 'Start = Young && CurrentTime <= 1800009000' 'Young = time() - DaemonStartTime < 1000' \
		"DaemonStartTime = $((NOW - 300))"
	machine heartbeat 8 'Start = time() - LastCheck < 600' "LastCheck = $((NOW - 10))"
	machine mornings 8 'Start = time() % 86400 < 30000'
	machine per_job 8 "Start = time() + TARGET.MaxRuntime < $((NOW + 500))"
	job bob 8
	take
	seen machine accepts_until $((NOW + 500)) $((NOW + 700)) '' '' ''
}

@test "a request that stretches fits if its least does, and needs room only for that" {
	use_case elastic-cores
	verdicts 'bea|1|fits'
	planned action machine
	seen match cpus 2
}

@test "what stretches takes its other requests along, and stops at the job's own Requirements" {
	machine a 16 'Cpus = 1'
	job steps 'TARGET.Cpus >= 8 ? 8 : 4' 'RequestMemory = 1024 * RequestCpus'
	job six TARGET.Cpus 'Requirements = TARGET.Cpus >= 6 && TARGET.Memory > 0'
	job whole TARGET.Cpus 'Requirements = Cpus == TotalSlotCpus'
	job any TARGET.Cpus
	take
	seen match cpus,memory_mb '4|4096' '6|128' '16|128' '1|128'
}

@test "a request fits if it does unrounded, but only the last job goes unrounded" {
	use_case memory-rounding
	verdicts 'bea|1|fits'
	: >machines
	: >./jobs
	machine a 8 'TotalSlotMemory = 3010' 'Memory = 3010'
	for _ in 1 2 3; do job bob 2 'RequestMemory = 1000'; done
	take
	run rows demand count,verdict < <(analyze-demand <shot)
	assert_line '2|fits'
}

@test "a consumption policy's size is not unrounded to fit" {
	machine a 8 'Cpus = 7' 'Memory = 1000' 'ConsumptionMemory = quantize(TARGET.RequestMemory, {128})'
	job bob 2 'RequestMemory = 1000'
	verdicts 'bob|1|blocked'
}

@test "messages tell sizes apart, and slots from hosts" {
	machine a 8
	machine a 4 'Name = "slot2@a"'
	job cores 12
	job memory 2 'RequestMemory = 16385'
	job disk 2 'RequestDisk = 104857601'
	take
	explained '12 cores' '8 cores'
	explained '16385 MB' memory '16 GB'
	explained '104857601 KB' disk '100 GB'
	run snapshot --machines machines --jobs jobs --format text
	assert_line --partial '1 machine with 2 slots, 12 cores'
}
