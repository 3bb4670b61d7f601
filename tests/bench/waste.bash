# shellcheck shell=bash
# What the waste benchmark and its search share: the workloads, and how their runs are pooled.
# docs/benchmarks.md explains the method.

set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C ELBOWROOM_CONFIG=/dev/null

BENCH=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
SIMULATE=${SIMULATE:-${ELBOWROOM_BUILD:-$BENCH/../../build}/bin/simulate}
PUBLIC_DATA=${PUBLIC_DATA:-$BENCH/../../../shared/data}

# Tab-separated: workload, policy, settings, and the waste and both waits on the tuning runs.
export PEER_SETTINGS=${PEER_SETTINGS:-$BENCH/waste-peers.tsv}
export METHOD_SETTINGS=${METHOD_SETTINGS:-$BENCH/waste-methods.tsv}

SCENARIOS=(rare-bursts heavy-bursts declared-limits mixed)
declare -A TRACES=([cerit]=cerit-2013.swf.gz [hpc2n]=hpc2n-2002.swf.gz
	[metacentrum]=metacentrum-2009.swf.gz)

# workloads [NAME...]: those named, or else all that can be run here.
workloads() {
	local name
	if (($#)); then
		printf '%s\n' "$@"
		return
	fi
	printf '%s\n' "${SCENARIOS[@]}"
	for name in cerit hpc2n metacentrum; do
		if [ -r "$PUBLIC_DATA/${TRACES[$name]}" ]; then
			echo "$name"
		else
			echo "skipping $name: no ${TRACES[$name]} in \$PUBLIC_DATA" >&2
		fi
	done
}

# days_of TRACE tuning|reporting
days_of() {
	case $1:$2 in
	cerit:tuning) echo --skip-days 10 --days 20 ;;
	# As recorded, this pool is busy only in the last month.
	cerit:reporting) if [ -n "${AS_RECORDED:-}" ]; then echo --skip-days 30 --days 59; else echo --skip-days 30 --days 30; fi ;;
	hpc2n:tuning) echo --skip-days 365 --days 60 ;;
	hpc2n:reporting) echo --skip-days 485 --days 60 ;;
	metacentrum:tuning) echo --skip-days 30 --days 30 ;;
	metacentrum:reporting) echo --skip-days 60 --days 30 ;;
	esac
}

# parts WORKLOAD tuning|reporting: the flags of each run, one run a line. The two share no jobs.
# A trace has no seed, but a second more or less between negotiation cycles changes its whole course.
parts() {
	local seconds intervals=(59 60 61)
	if [ -z "${TRACES[$1]:-}" ]; then
		if [ "$2" = tuning ]; then set -- 1 2; else set -- 101 102 103; fi
		printf -- '--days 7 --seed %d\n' "$@"
		return
	fi
	[ "$2" != tuning ] || intervals=(60)
	[ -z "${AS_RECORDED:-}" ] || intervals=({50..70})
	for seconds in "${intervals[@]}"; do
		echo "$(days_of "$1" "$2") --set negotiator_interval=${seconds}s"
	done
}

# most_clearing WORKLOAD: the limit on machines clearing at once, for every policy alike.
most_clearing() {
	case $1 in
	cerit) echo 7 ;;
	hpc2n) echo 2 ;;
	metacentrum) echo 3 ;;
	*) echo 10 ;;
	esac
}

# quietly COMMAND...: without simulate's progress, and its count of what it left out.
quietly() {
	{ "$@" 2>&1 >&3 | sed '/: left out /d; /: run [0-9]* of /d' >&2; } 3>&1
}

# trace_of WORKLOAD: with SMALL_JOBS='FIRST DAYS', only its 1-core jobs of those days, with no limits.
trace_of() {
	gzip -dc "$PUBLIC_DATA/${TRACES[$1]}" | awk -v small="${SMALL_JOBS:-}" '
		BEGIN { split(small, days) }
		small == "" { print; next }
		!/^ *[0-9]/ { next }
		origin == "" { origin = $2 + days[1] * 86400 }
		$5 <= 1 && $8 <= 1 && $2 >= origin && $2 < origin + days[2] * 86400 { $9 = -1; print }'
}

# simulate_once WORKLOAD FLAG...
simulate_once() {
	local workload=$1 filler=(--replay-queue)
	shift
	[ -z "${AS_RECORDED:-}" ] || filler=()
	# No peer has a ceiling on the wide jobs' share, so elbowroom gets none either.
	set -- --format csv --set max_share=100% ad_delay=5s "max_concurrent=$(most_clearing "$workload")" "$@"
	case $workload in
	cerit) set -- --machines 20x80:505G,48x12:90G --swf-memory bytes-per-job "$@" ;;
	hpc2n) set -- --machines 8x32 "$@" ;;
	metacentrum) set -- --machines 25x32 "$@" ;;
	*)
		"$SIMULATE" --scenario "$workload" "$@"
		return
		;;
	esac
	# A cycle each minute would take five times as long to simulate. The peers still poll at 30 s.
	"$SIMULATE" --swf <(trace_of "$workload") "${filler[@]}" \
		--set cycle_interval=5m "$@"
}

# measure WORKLOAD tuning|reporting FLAG...: for each policy and swept point, over all the runs:
# policy, swept settings, waste, mean wait, 95% wait, all idle, never started, killed, the
# percentage of rooms that came by their due time, the spread of the time that they took, and the
# standard errors of both waits.
measure() {
	local workload=$1 part=$2 flags
	shift 2
	parts "$workload" "$part" | while read -ra flags; do
		quietly simulate_once "$workload" "${flags[@]}" "$@"
	done | awk -F, -v OFS='\t' '
		function standard_error(sum, squares, n,    variance) {
			variance = n > 1 ? (squares - sum * sum / n) / (n - 1) : 0
			return variance > 0 ? sqrt(variance / n) : 0
		}
		$1 == "simulation" { for (i = 1; i <= NF; i++) { name[i] = $i; at[$i] = i }; next }
		{
			settings = ""
			for (i = 3; i < at["clearing_idle_core_hours"]; i++)
				settings = settings (i > 3 ? " " : "") name[i] "=" $i
			key = $2 OFS (settings == "" ? "-" : settings)
			if (!(key in runs)) order[++count] = key
			runs[key]++
			jobs[key] += $at["wide_jobs"]
			waste[key] += $at["clearing_idle_core_hours"]
			waited[key] += $at["mean_wait_seconds"] * $at["wide_jobs"]
			p95[key] += $at["p95_wait_seconds"]
			means[key] += $at["mean_wait_seconds"]
			mean_squares[key] += $at["mean_wait_seconds"] ^ 2
			p95_squares[key] += $at["p95_wait_seconds"] ^ 2
			idle[key] += $at["idle_core_hours"]
			never[key] += $at["never_started"]
			killed[key] += $at["jobs_killed"]
			due[key] += $at["rooms_due"]
			in_time[key] += $at["rooms_in_time"]
			early[key] += $at["p10_percent_of_due"]
			late[key] += $at["p90_percent_of_due"]
		}
		END {
			for (i = 1; i <= count; i++) {
				key = order[i]
				printf "%s\t%.1f\t%.0f\t%.0f\t%.0f\t%d\t%d\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\n", key, waste[key],
					waited[key] / jobs[key], p95[key] / runs[key], idle[key], never[key], killed[key],
					due[key] ? 100 * in_time[key] / due[key] : 0, early[key] / runs[key], late[key] / runs[key],
					standard_error(means[key], mean_squares[key], runs[key]),
					standard_error(p95[key], p95_squares[key], runs[key])
			}
		}'
}

# best_peer WORKLOAD: the stored row of the peer to beat, which the search lists first.
best_peer() {
	awk -F'\t' -v workload="$1" '$1 == workload { print; found = 1; exit } END { exit !found }' \
		"$PEER_SETTINGS"
}
