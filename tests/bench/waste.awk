# Prints the waste benchmark as Markdown tables. Each input row is: level, workload, policy,
# settings, waste, mean wait, 95% wait, all idle, never started, killed. For each level and
# workload, the peer to beat comes first.

function minutes(seconds) {
	return sprintf("%.0f", seconds / 60)
}

function ratio(figures, level, workload, policy) {
	return figures[level, workload, policy] / figures[level, workload, peer[level, workload]]
}

# The geometric mean of a policy's waste over the peer's, on the scenarios or on every workload.
function mean_ratio(level, policy, with_traces,    i, sum, count) {
	for (i = 1; i <= workload_count; i++) {
		if (with_traces || workloads[i] in is_scenario) {
			sum += log(ratio(waste, level, workloads[i], policy))
			count++
		}
	}
	return count ? exp(sum / count) : 0
}

function print_figures(level, title,    i) {
	if (!(level in row_count))
		return
	print "\n" title "\n"
	print "| workload | policy | waste | all idle | mean wait | 95% wait | never started | killed | settings |"
	print "|---|---|--:|--:|--:|--:|--:|--:|---|"
	for (i = 1; i <= row_count[level]; i++)
		print rows[level, i]
}

function print_ratios(level,    i, j, line, name) {
	print "\nWaste (and mean wait) as a multiple of the best " level " peer's:\n"
	print "| workload | best peer | defrag | drain | reserve | foresight |"
	print "|---|---|--:|--:|--:|--:|"
	for (i = 1; i <= workload_count; i++) {
		name = workloads[i]
		line = "| " name " | " peer[level, name] " |"
		for (j = 1; j <= method_count; j++)
			line = line sprintf(" %.2f (%.2f) |", ratio(waste, level, name, methods[j]),
				ratio(wait, level, name, methods[j]))
		print line
	}
	for (i = 0; i <= has_traces; i++) {
		line = "| geometric mean | " (i ? "all workloads" : "scenarios") " |"
		for (j = 1; j <= method_count; j++)
			line = line sprintf(" %.2f |", mean_ratio(level, methods[j], i))
		print line
	}
}

function print_untuned(    i, j, line, name, switches) {
	split("yes no", switches, " ")
	print "\nWaste (and mean wait) of reserve at the default wait_cost, as a multiple of the best prompt peer's:\n"
	print "| workload | the defaults | `learn_backfill = no` |\n|---|--:|--:|"
	for (i = 1; i <= workload_count; i++) {
		name = workloads[i]
		line = "| " name " |"
		for (j = 1; j <= 2; j++)
			line = line sprintf(" %.2f (%.2f) |",
				waste["untuned", name, "learn_backfill=" switches[j]] / waste["prompt", name, peer["prompt", name]],
				wait["untuned", name, "learn_backfill=" switches[j]] / wait["prompt", name, peer["prompt", name]])
		print line
	}
}

# Lists the workloads where the policy wastes more than `most` times the peer, or waits longer.
function misses(policy, most, with_traces,    i, name, list) {
	for (i = 1; i <= workload_count; i++) {
		name = workloads[i]
		if (!with_traces && !(name in is_scenario))
			continue
		if (ratio(waste, "prompt", name, policy) > most)
			list = list sprintf("; %s wastes %.2f", name, ratio(waste, "prompt", name, policy))
		if (ratio(wait, "prompt", name, policy) > 1)
			list = list sprintf("; %s waits %.3f", name, ratio(wait, "prompt", name, policy))
	}
	return list
}

function print_target(target, missed) {
	print "| " target " | " (missed == "" ? "met" : "missed: " substr(missed, 3)) " |"
}

function print_mean_target(with_traces,    mean) {
	mean = mean_ratio("prompt", "reserve", with_traces)
	print_target("reserve: at most 1/3, as the geometric mean of " (with_traces ? "all workloads" : "the scenarios"),
		(mean > 1 / 3 ? sprintf("; the mean is %.2f", mean) : "") misses("reserve", 1e9, with_traces))
}

BEGIN {
	method_count = split("defrag drain reserve foresight", methods, " ")
	for (i = split(scenarios, names, " "); i > 0; i--)
		is_scenario[names[i]] = 1
}

{
	if (!seen[$2]++)
		workloads[++workload_count] = $2
	if (!($2 in is_scenario))
		has_traces = 1
	if (!(($1, $2) in peer))
		peer[$1, $2] = $3
	key = $1 == "untuned" ? $4 : $3
	waste[$1, $2, key] = $5
	wait[$1, $2, key] = $6
	rows[$1, ++row_count[$1]] = sprintf("| %s | %s | %.0f | %d | %s | %s | %d | %d | %s |", $2, $3, $5, $8,
		minutes($6), minutes($7), $9, $10, $4 == "-" ? "" : "`" $4 "`")
}

END {
	print "All of this is simulation. Waste and all idle are core-hours; waits are minutes."
	print_figures("prompt", "Each policy at its best prompt settings:")
	print_figures("recorded", "The traces as recorded, with no endless queue and no tuning:")
	print_untuned()
	print_ratios("patient")
	print_ratios("prompt")
	print "\n| target, against the best prompt peer and with no longer a mean wait | result |\n|---|---|"
	for (i = 0; i <= has_traces; i++)
		print_mean_target(i)
	print_target("reserve: at most 1/2 in each workload", misses("reserve", 0.5, 1))
	print_target("drain: at most 1 in each workload", misses("drain", 1, 1))
	print_target("defrag: at most 1 in each workload", misses("defrag", 1, 1))
}
