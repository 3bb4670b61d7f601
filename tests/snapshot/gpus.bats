#!/usr/bin/env bats
# GPUs are individuals: only those that a job accepts are room for it.
# shellcheck disable=SC2154 # bats sets $stderr

load ../lib/snapshot
load judging

# with_gpus CAPABILITY...: the machine `a`. A capability with a star is that of a GPU in use.
with_gpus() {
	local each number=0 lines=() free=() busy=0
	for each; do
		lines+=("GPUs_GPU_$((++number)) = [ Id = \"GPU-$number\"; Capability = ${each%\*} ]")
		if [[ $each == *\* ]]; then
			slot "slot1_$((++busy))@a" 1 'GPUs = 1' "AssignedGPUs = \"GPU-$number\""
		else
			free+=("GPUs_GPU_$number")
		fi
	done
	occupied a 16 0 0 true "Cpus = $((16 - busy))" "Memory = $((32768 - 1024 * busy))" \
		"NumDynamicSlots = $busy" "TotalSlotGPUs = $#" "GPUs = ${#free[@]}" "${lines[@]}" \
		"AvailableGPUs = { $(IFS=, && echo "${free[*]}") }"
}

# wants OWNER GPUS CONSTRAINT
wants() {
	job "$1" 1 "RequestGPUs = $2" "RequireGPUs = $3"
}

@test "two free T4s are no room for a job that needs the two busy A100s" {
	use_case mixed-gpus
	causes 'irc|blocked|no-room'
	seen machine custom,free_custom 'gpus_of_kind_1=2 gpus_of_kind_2=2|gpus_of_kind_1=2'
	seen job custom gpus_of_kind_2=1 gpus_of_kind_2=1
	planned action action,gpus,custom 'reserve|2|gpus_of_kind_2=2'
	assert_regex "$(rows action start_terms <plan)" 'Heldgpus_of_kind_2 = [^;]*GPU-c0000001[^;]*GPU-c0000002'
	sed -i 's/^GPUsMinMemory = .*/GPUsMinMemory = 15000/' jobs
	causes 'irc|fits|fits'
}

@test "free GPUs of a kind are counted for one job only" {
	with_gpus 6 6 8 '8*'
	wants new 1 'Capability > 7'
	wants new 1 'Capability > 7'
	wants old 2 'Capability < 7'
	causes 'new|fits|fits' 'new|waiting-turn|behind-large-jobs' 'old|fits|fits'
}

@test "a job that accepts two kinds of three fits on whichever is free" {
	with_gpus 6 '7*' 8
	wants bob 1 'Capability > 6'
	causes 'bob|fits|fits'
	seen exception custom gpus_of_kind_3=1
}

@test "a job that names one GPU does not fit while that is busy" {
	with_gpus '8*' 8
	wants first 1 'Id == "GPU-1"'
	wants second 1 'Id == "GPU-2"'
	causes 'first|waiting-turn|refused-for-now' 'second|fits|fits'
}

@test "a kind of GPU past the limit of custom resources is named, and gives no false fit" {
	with_gpus 1 2 3 4 '5*'
	wants bob 1 'Capability == 5'
	run -0 --separate-stderr take
	assert_regex "$stderr" 'gpus_of_kind_5 is past the limit'
	causes 'bob|waiting-turn|refused-for-now'
}

@test "if no GPU will do, the reason says what was asked and what exists" {
	use_case gpu-nowhere
	causes 'backup|nowhere|no-match'
	explained 'GlobalMemoryMb >= 80000' A100 'GlobalMemoryMb 40960' T4
	run rows group reason <shot
	refute_output --partial countMatches
}
