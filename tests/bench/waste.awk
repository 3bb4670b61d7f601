# Prints the waste benchmark as Markdown tables. Each input row is: label, workload, policy,
# settings, waste, mean wait, 95% wait, all idle, never started, killed, the three figures on
# due times, and both waits' standard errors. For each workload, the peer that tuning chose comes first.

function minutes(seconds, error) {
	return sprintf("%.1f +- %.1f", seconds / 60, error / 60)
}

function ratio(figures, workload, run) {
	return figures[workload, run] / figures[workload, "peer"]
}

# The geometric mean of a run's figures over the peer's, on the scenarios or on the traces.
function mean_ratio(figures, run, kind,    i, sum, count) {
	for (i = 1; i <= workload_count; i++) {
		if (kinds[workloads[i]] == kind) {
			sum += log(ratio(figures, workloads[i], run))
			count++
		}
	}
	return exp(sum / count)
}

function cell(waste_ratio, wait_ratio, tail_ratio) {
	return sprintf(" %.2f (%.2f, %.2f) |", waste_ratio, wait_ratio, tail_ratio)
}

function print_ratios(list,    runs, count, i, j, k, line, rule, name) {
	count = split(list, runs, ";")
	line = "\n| workload |"
	rule = "|---|"
	for (j = 1; j <= count; j++) {
		line = line " " runs[j] " |"
		rule = rule "--:|"
	}
	print line "\n" rule
	for (i = 1; i <= workload_count; i++) {
		name = workloads[i]
		line = "| " name " |"
		for (j = 1; j <= count; j++)
			line = line cell(ratio(waste, name, runs[j]), ratio(wait, name, runs[j]), ratio(tail, name, runs[j]))
		print line
		k = kinds[name]
		if (k == kinds[workloads[i + 1]])
			continue
		line = "| **" k "** |"
		for (j = 1; j <= count; j++)
			line = line cell(mean_ratio(waste, runs[j], k), mean_ratio(wait, runs[j], k), mean_ratio(tail, runs[j], k))
		print line
	}
}

BEGIN {
	for (i = split(scenarios, names, " "); i > 0; i--)
		is_scenario[names[i]] = 1
}

{
	run = $3 ($1 == "tuned" ? ", tuned" : $1 == "recorded" ? ", as recorded" : "") \
		($4 ~ /like_with_like=yes/ ? ", placed" : "")
	rows[NR] = sprintf("| %s | %s | %.0f | %d | %s | %s | %d | %d | %s | %s |", $2, run, $5, $8,
		minutes($6, $14), minutes($7, $15), $9, $10, $13 ? sprintf("%d%% (%d to %d%%)", $11, $12, $13) : "",
		$4 == "-" ? "" : "`" $4 "`")
	if (!($2 in kinds)) {
		workloads[++workload_count] = $2
		kinds[$2] = $2 in is_scenario ? "scenarios" : "traces"
		run = "peer"
	} else if ($1 == "peer" && $5 < waste[$2, "peer"] && $6 <= wait[$2, "peer"]) {
		run = "peer" # on these runs, it beats the chosen one on both counts
	}
	waste[$2, run] = $5
	wait[$2, run] = $6
	tail[$2, run] = $7
}

END {
	print "All of this is simulation. Waste and all idle are core-hours; waits are minutes,\nwith their standard errors.\n"
	print "| workload | policy | waste | all idle | mean wait | 95% wait | never started | killed | in time (time taken over time said) | settings |"
	print "|---|---|--:|--:|--:|--:|--:|--:|--:|---|"
	for (i = 1; i <= NR; i++)
		print rows[i]
	print "\nWaste (mean wait, 95% wait) as multiples of the best peer's:"
	print_ratios("defrag;drain;reserve;reserve, placed")
	print_ratios("reserve, tuned;reserve, tuned, placed")
}
