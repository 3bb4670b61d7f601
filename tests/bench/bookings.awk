# Sums up the rows of tests/bench/bookings, and judges the targets.

function judge(what, value, limit, at_least,    met) {
	met = at_least ? value >= limit : value <= limit
	printf "%-58s %5.2f  target: at %s %.2f%s\n", what, value, at_least ? "least" : "most", limit,
		met ? "" : ", MISSED"
}

function over_drain(figure, key) {
	return figure[key, "elbowroom"] / figure[key, "condor_drain"]
}

function print_rolls(    i, key, n, idles, times) {
	printf "%-16s %16s %6s %14s %6s\n", "simulated roll", "idle core-hours", "ratio", "hours", "ratio"
	for (i = 1; i <= count; i++) {
		key = order[i] SUBSEP "roll"
		printf "%-16s %7.0f %8.0f %6.2f %6.0f %7.0f %6.2f\n", order[i],
			idle[key, "elbowroom"] / runs[key, "elbowroom"],
			idle[key, "condor_drain"] / runs[key, "elbowroom"], over_drain(idle, key),
			seconds[key, "elbowroom"] / runs[key, "elbowroom"] / 3600,
			seconds[key, "condor_drain"] / runs[key, "elbowroom"] / 3600, over_drain(seconds, key)
		if (order[i] != "declared-limits" && order[i] != "varied") {
			n++
			idles += log(over_drain(idle, key))
			times += log(over_drain(seconds, key))
		}
	}
	print ""
	if (n) {
		judge("idle over condor_drain's, geometric mean of " n, exp(idles / n), 0.3)
		judge("time over condor_drain's, geometric mean of " n, exp(times / n), 1.3)
	}
	if ("varied" in seen) {
		judge("varied: idle over condor_drain's", over_drain(idle, "varied" SUBSEP "roll"), 0.5)
		judge("varied: time over condor_drain's", over_drain(seconds, "varied" SUBSEP "roll"), 1.5)
	}
	print ""
}

function print_timed(kind, title,    i, key, ours, theirs, all, met, drained) {
	printf "%-16s %16s %14s %18s\n", title, "ready in time", "hours ahead", "idle beforehand"
	for (i = 1; i <= count; i++) {
		key = order[i] SUBSEP kind
		ours = key SUBSEP "elbowroom"
		theirs = key SUBSEP "condor_drain"
		printf "%-16s %4d %4d of %3d %7.1f %6.1f %9.0f %8.0f\n", order[i], in_time[ours], in_time[theirs],
			runs[ours], lead[ours] / runs[ours] / 3600, lead[theirs] / runs[ours] / 3600,
			before[ours] / runs[ours], before[theirs] / runs[ours]
		all += runs[ours]
		met += in_time[ours]
		drained += in_time[theirs]
	}
	print ""
	judge(met " of " all " in time; with condor_drain " drained, met / all, 0.9, 1)
	print ""
}

$1 == "simulation" {
	for (i = 1; i <= NF; i++)
		at[$i] = i
	next
}

{
	if (!($1 in seen))
		order[seen[$1] = ++count] = $1
	kind = substr($at["booking"], 1, 4)
	kinds[kind]
	key = $1 SUBSEP kind SUBSEP $at["by"]
	runs[key]++
	idle[key] += $at["idle_core_hours"]
	before[key] += $at["idle_before_core_hours"]
	seconds[key] += $at["seconds"]
	lead[key] += $at["lead_seconds"]
	in_time[key] += $at["in_time"] == "yes"
	if ($at["jobs_killed"] > 0 || (kind == "roll" && $at["seconds"] == "")) {
		print "bookings: a job was killed, or a roll did not finish: " $0 >"/dev/stderr"
		failed = 1
	}
}

END {
	print "Simulation. Each pair of figures is elbowroom's and then condor_drain's.\n"
	if ("roll" in kinds)
		print_rolls()
	if ("room" in kinds) {
		print_timed("room", "booked room")
		print_timed("host", "a host out")
	}
	exit failed
}
