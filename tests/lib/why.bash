# shellcheck shell=bash
# For the suites of `why` on saved ads.

load ../lib/snapshot

# busy HOST CORES RUNNING [LINE...]: with 1-core jobs that end after 10, 20, 30... minutes.
busy() {
	local i
	machine "$1" "$2" "Cpus = $(($2 - $3))" "Memory = $(($2 * 2048 - $3 * 1024))" \
		'HasElbowroom = true' 'ElbowroomVersion = 3' 'Start = MY.ElbowroomRefuses =!= true' "${@:4}"
	for ((i = 1; i <= $3; i++)); do
		slot "slot1_$i@$1" 1 "JobStart = $((NOW - 60))" "MaxRuntime = $((60 + i * 600))"
	done
}

# reserved_for JOB: the lines of a reservation for that job's demand, with an hour of backfill.
reserved_for() {
	printf '%s\n' "ElbowroomDemand = \"$(snapshot --machines machines --jobs jobs |
		rows group job,demand | sed -n "s/^$1|//p")\"" 'ElbowroomOwner = "bob"' 'ElbowroomCpus = 8' \
		'ElbowroomMemoryMb = 128' "ElbowroomSince = $((NOW - 300))" "ElbowroomUntil = $((NOW + 800))" \
		"ElbowroomBackfillUntil = $((NOW + 3600))" "ElbowroomExpected = $((NOW + 3600))"
}

reserve() {
	configure '[demand]' 'max_share = 100%' '[plan]' 'method = reserve' "$@"
}

ask() {
	why --machines machines --jobs jobs "$@"
}

# answer WORD COLUMN,...
answer() {
	ask --format csv "$1" | mlr --icsv --onidx --ofs '|' cut -o -f "$2" || true
}

# says WORD COLUMN,... ROW...
says() {
	assert_equal "$(answer "$1" "$2")" "$(printf '%s\n' "${@:3}")"
}
