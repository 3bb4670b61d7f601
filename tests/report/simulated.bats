#!/usr/bin/env bats
# The report samples a pool once a cycle, while the simulator counts from event to event.

load ../lib/common
load ../lib/report

# within PERCENT COUNTED REPORTED
within() {
	awk -v percent="$1" -v a="$2" -v b="$3" \
		'BEGIN { exit !(a > 0 && (a - b) ^ 2 <= (a * percent / 100) ^ 2) }' ||
		fail "the simulator counted $2, and the report says $3"
}

# agrees POLICY SCENARIO: over two days, so that clearings cross midnight.
agrees() {
	local waste idle clearings jobs unstarted
	read -r waste idle clearings jobs unstarted < <(
		simulate --policy "$1" --scenario "$2" --machines 12x32 --days 2 --start "$DAY" \
			--ledger "$(ledger)" --format csv | mlr --icsv --onidx \
			cut -o -f clearing_idle_core_hours,idle_core_hours,clearings,wide_jobs,never_started
	)
	local -A says
	local name value
	while IFS=, read -r name value; do
		says[$name]=$value
		[[ $name != *_percent ]] || assert [ "${value%.*}" -lt 100 -o "$value" = 100 ]
	done < <(report --ledger "$(ledger)" --from "$DAY" --to 2026-03-03 --format csv)

	assert [ "$clearings" -ge 10 ]
	within 2 "$waste" "${says[clearing_idle_core_hours]}"
	# Room that is kept after a wide job is waste too, but belongs to no clearing.
	within 5 "$waste" "$(sum "${says[own_idle_core_hours]}" "${says[other_drains_idle_core_hours]}")"
	within 2 "$idle" "$(sum "${says[clearing_idle_core_hours]}" "${says[stranded_idle_core_hours]}" \
		"${says[unwanted_idle_core_hours]}" "${says[unmatched_idle_core_hours]}")"
	# The last cycle's own starts are in no later snapshot.
	within 5 "$clearings" $((says[clearings] + says[other_drains]))
	assert_equal "${says[wide_jobs_started]} ${says[gap_seconds]}" "$((jobs - unstarted)) 0"
}

sum() {
	printf '%s\n' "$@" | awk '{ sum += $1 } END { print sum }'
}

@test "report: idle core-hours are within 2% of the simulator's own count, for defrag" {
	agrees defrag heavy-bursts
}

@test "report: idle core-hours are within 2% of the simulator's own count, for drain" {
	agrees drain mixed
}

@test "report: idle core-hours are within 2% of the simulator's own count, for reserve" {
	agrees reserve declared-limits
}

@test "report: idle core-hours are within 2% of the simulator's own count, for dry runs" {
	agrees always-on heavy-bursts
}
