# shellcheck shell=bash
# From ads to the verdict and the plan. Load it after ../lib/snapshot.

# use_case NAME: the ads of that folder become the test's.
use_case() {
	cp "$ROOT/tests/snapshot/cases/$1/machines.ads" machines
	cp "$ROOT/tests/snapshot/cases/$1/jobs.ads" jobs
}

# analysed COLUMNS ROW...: of the demands, sorted.
analysed() {
	take
	assert_equal "$(analyze-demand <shot | rows demand "$1" | sort)" "$(printf '%s\n' "${@:2}")"
}

# verdicts ROW...: OWNER|COUNT|VERDICT
verdicts() {
	analysed owner,count,verdict "$@"
}

# causes ROW...: OWNER|VERDICT|CODE
causes() {
	analysed owner,verdict,code "$@"
}

# planned KIND COLUMNS ROW...
planned() {
	take
	analyze-demand <shot | plan-drain >plan
	assert_equal "$(rows "$1" "$2" <plan)" "$(printf '%s\n' "${@:3}")"
}

# occupied HOST CORES JOBS SECONDS START [LINE...]: a machine with execute.conf, whose 1-core jobs
# end in that many seconds.
occupied() {
	local i
	machine "$1" "$2" "Cpus = $(($2 - $3))" "Memory = $(($2 * 2048 - $3 * 1024))" \
		"NumDynamicSlots = $3" 'HasElbowroom = true' "$(grep '^ElbowroomVersion = ' "$ROOT/etc/condor/execute.conf")" \
		"Start = ($5) && MY.ElbowroomRefuses =!= true" "${@:6}"
	for ((i = 1; i <= $3; i++)); do
		slot "slot1_$i@$1" 1 "JobStart = $((NOW - 60))" "MaxRuntime = $((60 + $4))"
	done
}

# reserved_for OWNER CORES: the lines of a reservation for the only group of the snapshot.
reserved_for() {
	printf '%s\n' "ElbowroomDemand = \"$(rows group demand <shot)\"" "ElbowroomOwner = \"$1\"" \
		"ElbowroomCpus = $2" 'ElbowroomMemoryMb = 128' 'ElbowroomJobs = 1' 'ElbowroomMethod = "reserve"' \
		"ElbowroomSince = $((NOW - 3000))" "ElbowroomUntil = $((NOW + 800))"
}
