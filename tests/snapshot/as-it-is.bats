#!/usr/bin/env bats
# A job fits a machine as it is now, and as the startd would size the job.
# shellcheck disable=SC2154 # bats sets $stderr

load ../lib/snapshot
load judging

@test "a START that opens once the GPU is taken lets a job fit" {
	use_case start-opens-when-busy
	causes 'bea|fits|fits'
	seen exception cpus,classes '4|0'
	sed -i 's/^RequestCpus = 4/RequestCpus = 7/' jobs
	causes 'bea|fits|fits'
	sed -i 's/^Cpus = 7/Cpus = 6/' machines
	causes 'bea|nowhere|no-match'
}

@test "jobs beyond the room of a machine that matches only while busy get no clearing" {
	occupied a 8 4 600 'MY.NumDynamicSlots > 0'
	job bob 4
	job bob 4
	causes 'bob|fits|fits' 'bob|waiting-turn|matches-while-busy'
	planned action machine
}

@test "a machine that has room, and refuses while its jobs run, does not fit" {
	occupied a 8 2 600 'MY.NumDynamicSlots < 2'
	job bob 4
	causes 'bob|waiting-turn|refused-for-now'
	seen exception cpus,classes '0|0'
	occupied b 8 8 600 true
	causes 'bob|blocked|no-room'
	planned action machine slot1@b
}

@test "what is in use is read from the Child lists, the load, and by the job's Requirements too" {
	occupied lists 8 2 600 'size(MY.ChildCpus) < 2' 'ChildCpus = { 1,1 }'
	occupied loaded 8 2 600 'TotalLoadAvg < 1' 'TotalLoadAvg = 2.0' 'TotalCondorLoadAvg = 2.0'
	occupied plain 8 2 600 true
	job lists 2 'Requirements = Machine == "lists"'
	job loaded 2 'Requirements = Machine == "loaded"'
	job alone 2 'Requirements = Machine == "plain" && TARGET.NumDynamicSlots == 0'
	job plain 2 'Requirements = Machine == "plain"'
	causes 'alone|waiting-turn|refused-for-now' 'lists|waiting-turn|refused-for-now' \
		'loaded|waiting-turn|refused-for-now' 'plain|fits|fits'
}

@test "a job that stretches does not fit in less than START wants" {
	occupied a 8 6 600 'TARGET.RequestCpus >= 4'
	job bob 'max({2, TARGET.Cpus})'
	causes 'bob|waiting-turn|refused-for-now'
}

@test "with MUST_MODIFY_REQUEST_EXPRS a request fits only if it does once rounded" {
	use_case must-round-request
	causes 'bea|blocked|no-room'
	sed -i 's/^MUST_MODIFY_REQUEST_EXPRS = .*/MUST_MODIFY_REQUEST_EXPRS = false/' machines
	causes 'bea|fits|fits'
}

@test "a request is rounded with the job as MY and the slot as TARGET" {
	occupied a 8 8 600 true 'MODIFY_REQUEST_EXPR_REQUESTMEMORY = quantize(MY.RequestMemory, {256})' \
		'MODIFY_REQUEST_EXPR_REQUESTCPUS = quantize(MY.RequestCpus, {TARGET.TotalSlotCpus / 2})'
	job bob 3 'RequestMemory = 300'
	planned action action,cpus,memory_mb 'reserve|4|512'
	assert_regex "$(rows action start_terms <plan)" 'AskedMemory = \(quantize\(TARGET.RequestMemory'
}

@test "an OCU and a broken slot never end, so they are not waited for" {
	machine ocu 8 'Cpus = 3' 'Memory = 14336' 'NumDynamicSlots = 2'
	slot slot1_1@ocu 4 'OCU = true' 'Activity = "Idle"'
	slot slot1_2@ocu 1
	machine broken 8 'Cpus = 3' 'Memory = 14336' 'NumDynamicSlots = 2'
	slot slot1_1@broken 0 'Memory = 0' 'SlotBrokenReason = "cannot clean up"'
	slot slot1_2@broken 1
	job four 4
	job six 6
	causes 'four|blocked|no-room' 'six|nowhere|no-match'
	seen machine machine,cpus 'slot1@broken|4' 'slot1@ocu|4'
	seen job cpus 1 1
}

@test "jobs that are sized only roughly get a warning" {
	machine a 8 'MachineResources = "Cpus Licenses"' 'TotalSlotLicenses = 1' 'Licenses = 1'
	job bob 2 'JobUniverse = 11' 'MinHosts = 2' 'RequestLicenses = 1.0'
	job bob 2 'ProcId = 1'
	run -0 --separate-stderr take
	assert_equal "$stderr" ''
	job bob 4 'JobUniverse = 11' 'MinHosts = 2' 'ClusterId = 1' 'ProcId = 1'
	job eve 2 'RequestLicenses = 0.5'
	run -0 --separate-stderr take
	assert_regex "$stderr" 'parallel job 1 has several queue statements.*job 4 asks for a fraction of licenses'
	printf '%s\n' 'Owner = "bob"' 'JobStatus = 1' 'JobUniverse = 11' 'RequestCpus = 2' 'JobCount = 2' \
		'JobIds = "7.0 ... 7.1"' >./jobs
	run -0 --separate-stderr take
	assert_regex "$stderr" 'parallel job 7 has several'
}
