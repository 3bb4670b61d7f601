# Prints the benchmark's results, in the workload's hours. Takes each run's window, and then for
# each pool its POLICY.jobs and its POLICY.processes, which are lines of /proc/PID/stat.
# A job is busy for as long as it sleeps, so a core counts as idle for every other second.

function min(a, b) { return a < b ? a : b }
function max(a, b) { return a > b ? a : b }

# Returns the mean of values[1..runs], with their range.
function spread(values, format,    i, sum, least, most) {
	for (i = 1; i <= runs; i++) {
		sum += values[i]
		least = i == 1 ? values[i] : min(least, values[i])
		most = i == 1 ? values[i] : max(most, values[i])
	}
	return sprintf(format " (" format " to " format ")", sum / runs, least, most)
}

function column(table, policy, format,    i, values) {
	for (i = 1; i <= runs; i++) values[i] = table[policy, i]
	return spread(values, format)
}

function total(table, policy,    i, sum) {
	for (i = 1; i <= runs; i++) sum += table[policy, i]
	return sum
}

function compare(title, table, peer,    i, each) {
	for (i = 1; i <= runs; i++) each = each sprintf(" %.2f", table["elbowroom", i] / table[peer, i])
	printf "%s, elbowroom / %s: %.2f; in each run:%s\n", title, peer, total(table, "elbowroom") / total(table, peer), each
}

FILENAME ~ /window$/ {
	runs++
	from = $2; until = $3; cores = $4; hour = $5
	ticks[runs] = $6
	next
}

FILENAME ~ /processes$/ {
	load[runs] += 100 * ($14 + $15 + $16 + $17) / ticks[runs]
	if ($2 == "(condor_startd)") startds[policy, runs] += $14 + $15
	if ($2 == "(condor_negotiat)") negotiator[policy, runs] += $14 + $15
	next
}

FNR == 1 {
	policy = FILENAME
	gsub(/.*\/|\.jobs$/, "", policy)
	if (runs == 1) policies[++count] = policy
	idle[policy, runs] = cores * (until - from) / hour
}

!seen[policy, runs, $1]++ {
	cpus = $2; queued = $3; start = $4; seconds = $5
	if (start > 0) idle[policy, runs] -= cpus * max(min(start + seconds, until) - max(start, from), 0) / hour
	starts[policy, runs] += start >= from && start < until
	restarted[policy] += $6 > 1
	if (cpus == 1) next
	wide[policy, runs]++
	unstarted[policy] += start == 0 || start > until
	waited[policy, runs] += ((start > 0 ? min(start, until) : until) - queued) / hour * 60
}

END {
	print "| pool | idle core-hours | added to `none` | mean wait, minutes | wide jobs that started | jobs killed |"
	print "|---|--:|--:|--:|--:|--:|"
	for (p = 1; p <= count; p++) {
		policy = policies[p]
		for (i = 1; i <= runs; i++) {
			added[policy, i] = idle[policy, i] - idle["none", i]
			# What `none` idles is spent on starting jobs, and a wide job saves some starts.
			per_start[policy, i] = idle[policy, i] - idle["none", i] * starts[policy, i] / starts["none", i]
			wait[policy, i] = waited[policy, i] / wide[policy, i]
		}
		printf "| %s | %s | %s | %s | %d of %d | %d |\n", policy, column(idle, policy, "%.0f"), column(added, policy, "%.0f"),
			column(wait, policy, "%.0f"), total(wide, policy) - unstarted[policy], total(wide, policy), restarted[policy]
	}
	print ""
	split("always-on switched", peers)
	for (p = 1; p <= 2; p++) {
		compare("Added idle", added, peers[p])
		compare("Added idle, with no credit for saved starts", per_start, peers[p])
		compare("All idle", idle, peers[p])
		compare("Mean wait", wait, peers[p])
		compare("CPU of the startds", startds, peers[p])
		compare("CPU of the negotiator", negotiator, peers[p])
	}
	print "The daemons and jobs took " spread(load, "%.0f") " percent of the host's processors."
}
