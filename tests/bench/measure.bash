# shellcheck shell=bash
# shellcheck disable=SC2034 # the benchmarks read these
# For benchmarks of time and memory. Each removes $work, and exits with $missed.

work=$(mktemp -d)
missed=0

# measure COMMAND...: sets `seconds` (of CPU) and `megabytes`.
measure() {
	command time -o "$work/used" -f '%U %S %M' "$@" >"$work/output"
	read -r seconds megabytes < <(awk '{ printf "%.2f %.0f\n", $1 + $2, $3 / 1000 }' "$work/used")
}

# row WHAT VALUE [LIMIT]
row() {
	local verdict=
	if (($# > 2)); then
		verdict="target: under $3"
		awk -v value="$2" -v limit="$3" 'BEGIN { exit value >= limit }' ||
			verdict+=', MISSED' missed=1
	fi
	printf '%-52s %12s  %s\n' "$1" "$2" "$verdict"
}

ratio() {
	awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2f", a / b }'
}
