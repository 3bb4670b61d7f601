#!/usr/bin/env bats
# Finished jobs, in the forms in which sites keep them.

load ../lib/snapshot

@test "history: files of one job each may be joined by cat" {
	machine a 8
	take --history "$BATS_TEST_DIRNAME/cases/history-no-blank-lines/history.ads"
	seen runtime owner,runtime_s 'bea|3600' 'bea|3600' 'bea|3600'
	printf '%s\n' 'Owner = "ann"' 'RemoteWallClockTime = 10' 'RequestCpus = 2' \
		'RequestCpus = 4' 'RemoteWallClockTime = 20' 'Owner = "bob"' >history
	take --history history
	seen runtime owner,cpus,runtime_s 'ann|2|10' 'bob|4|20'
}

@test "history: a request that went by the machine counts as what the job was given" {
	machine a 8
	take --history "$BATS_TEST_DIRNAME/cases/history-whole-machine/history.ads"
	seen runtime cpus 16 16 16
	finished=('JobStatus = 4' 'RemoteWallClockTime = 60')
	job elastic 'isUndefined(TARGET.Cpus) ? 4 : TARGET.Cpus' "${finished[@]}" 'CpusProvisioned = 6'
	job on_a_wide_claim 1 "${finished[@]}" 'CpusProvisioned = 12'
	job untold TotalSlotCpus "${finished[@]}"
	mv jobs history
	touch jobs
	take --history history
	seen runtime owner,cpus 'elastic|6' 'on_a_wide_claim|1'
}
