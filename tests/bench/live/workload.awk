# Prints one run's jobs in the Standard Workload Format. Takes seed, hour (in seconds), cores, wide,
# and the run's from and until, in hours.
# Users 1 to 6 are the owners of simulate's scenarios, and queue more 1-core jobs than can run.
# User 7 brings one to four wide jobs about every three hours, and none in the last five.

# awk's own rand() differs from one awk to the next.
function between(least, most) {
	seed = seed * 16807 % 2147483647
	return least + (most - least) * seed / 2147483647
}

function job(at, hours, size, user) {
	printf "%d %d 0 %d %d -1 -1 %d -1 -1 1 %d 1 -1 1 1 -1 -1\n", ++jobs, at * hour, hours * hour + 0.5, size, size, user
}

BEGIN {
	seed = seed * 7919 + 1000003
	split("0.33 1 2 4 8 0.33", shortest)
	split("1 3 6 10 14 14", longest)
	for (user = 1; user <= 6; user++) {
		# Twice the owner's fair share.
		for (work = 0; work < (until + 14) * cores / 3; work += hours)
			job(0, hours = between(shortest[user], longest[user]), 1, user)
	}
	span = until - 5 - from
	for (burst = 0; burst < span / 3; burst++) {
		at = from + between(0, span)
		for (count = int(between(1, 5)); count > 0; count--)
			job(at, between(2, 6), wide, 7)
	}
}
