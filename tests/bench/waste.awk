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

function longer_waits(name, run, other,    list) {
	if (wait[name, run] > wait[name, other])
		list = sprintf("; the mean wait on %s is %.3f", name, wait[name, run] / wait[name, other])
	if (tail[name, run] > tail[name, other])
		list = list sprintf("; the 95%% wait on %s is %.3f", name, tail[name, run] / tail[name, other])
	return list
}

function print_target(target, missed) {
	print "| " target " | " (missed == "" ? "met" : "missed: " substr(missed, 3)) " |"
}

function print_waste_target(kind, most,    run, mean, missed, i) {
	if (!(kind in has_kind))
		return
	run = "reserve, tuned, placed"
	mean = mean_ratio(waste, run, kind)
	missed = mean > most ? sprintf("; it wastes %.2f", mean) : ""
	for (i = 1; i <= workload_count; i++) {
		if (kinds[workloads[i]] == kind)
			missed = missed longer_waits(workloads[i], run, "peer") \
				(killed[workloads[i], run] ? "; jobs are killed on " workloads[i] : "")
	}
	print_target(sprintf("tuned and placed, `reserve` wastes at most %.2f on the %s, with neither wait longer", most, kind), missed)
}

function print_trace_targets(    i, name, longer, astray, share) {
	for (i = 1; i <= workload_count; i++) {
		name = workloads[i]
		if (kinds[name] != "traces")
			continue
		longer = longer longer_waits(name, "reserve, as recorded", "none, as recorded")
		share = in_time[name, "reserve"]
		astray = astray (share < 40 || share > 60 ? sprintf("; %d%% on %s", share, name) : "")
	}
	print_target("on the traces as recorded, neither wait is longer than with no defragmentation", longer)
	print_target("on the traces, 40 to 60% of rooms come by their due time", astray)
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
		has_kind[kinds[$2] = $2 in is_scenario ? "scenarios" : "traces"] = 1
		run = "peer"
	} else if ($1 == "peer" && $5 < waste[$2, "peer"] && $6 <= wait[$2, "peer"]) {
		run = "peer" # on these runs, it beats the chosen one on both counts
	}
	waste[$2, run] = $5
	wait[$2, run] = $6
	tail[$2, run] = $7
	killed[$2, run] = $10
	in_time[$2, run] = $11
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
	print "\n| target | result |\n|---|---|"
	print_waste_target("scenarios", 0.30)
	print_waste_target("traces", 0.50)
	if ("traces" in has_kind)
		print_trace_targets()
}
