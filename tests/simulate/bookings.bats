#!/usr/bin/env bats
# simulate --bookings. Cycles come 30 seconds after each minute.

load ../lib/common
load ../lib/simulate

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export TZ=UTC
}

# section NAME LINE...
section() {
	printf '%s\n' "[$1]" "${@:2}" >>bookings.ini
}

# priced COLUMNS FLAG...: for elbowroom and then for condor_drain.
priced() {
	figures "$1" --swf trace --bookings bookings.ini --start 2026-01-05 --days "${days:-1}" "${@:2}"
}

# One job of 4 hours, and a queue of 3-core half-hours that declare their run time.
long_and_short() {
	job 0 14400 1 14400
	for _ in {1..40}; do job 0 1800 3 1800; done
}

@test "a drain idles the cores that a booking backfills" {
	long_and_short >trace
	section reboot 'machines = true' 'run = /sbin/reboot'
	# The drain idles 3 cores for 3.5 hours. Both idle 4 for the 10 minutes that the host is away,
	# and for the half minute until the next cycle.
	run priced by,idle_core_hours,seconds,done,jobs_killed --machines 1x4
	assert_output "elbowroom 0.70 15000 1 0
condor_drain 11.20 14970 1 0"
}

@test "a roll takes at_once hosts at a time, each for work_time, with or without a program" {
	job 0 1 1 >trace
	section reboot 'machines = true' 'at_once = 2'
	for line in '' 'run = /sbin/reboot'; do
		echo "$line" >>bookings.ini
		# Three turns, and under two minutes for each to be noticed.
		run priced seconds,done --machines 6x4 --sweep work_time=30m,50m
		run awk '{ print int($1 / 600) * 10, $2 }' <<<"$output"
		assert_output $'90 6\n90 6\n150 6\n150 6'
	done
}

@test "a host is out for all of its window, and a job in the way makes it late" {
	job 0 14400 1 >trace
	section disk 'machines = Machine == "node1"' 'from = 2026-01-05 03:00' 'until = 2026-01-05 06:00'
	# 3 cores idle until 4:00 and 4 until 6:00, from 2:00, when the section is written.
	run priced in_time,late_seconds,idle_core_hours,idle_before_core_hours,jobs_killed --machines 1x4 --set notice=1h
	assert_output "no 3600 13.98 2.97 0
no 3600 13.97 2.98 0"
}

@test "booked room is free in time for each window, and only its own jobs get it" {
	{
		job 0 60 1
		job 32400 3600 2 -1 7 # at 9:00, of the class
		job 32400 3600 4 -1 8
	} >trace
	section class 'for = Owner == "user7"' 'jobs = 2' 'cpus = 2' 'from = 09:00' 'until = 11:00'
	# Of 8 core-hours in a window, the class uses 2 on the first day, unless the machine is drained.
	# By the second, a job has run for an hour, so the drain begins an hour ahead.
	days=2 run priced from,in_time,idle_core_hours,idle_before_core_hours --machines 1x4
	assert_output "1767603600 yes 6.30 0.30
1767603600 yes 8.10 0.10
1767690000 yes 8.30 0.30
1767690000 yes 12.03 4.03"
}

@test "the table says that it is a simulation, and begins two days before the first date" {
	job 0 60 1 >trace
	section disk 'machines = true' 'from = 2027-01-12 08:00' 'until = 2027-01-12 12:00'
	run simulate --swf trace --machines 1x4 --days 3 --bookings bookings.ini
	assert_output --partial "Simulation of trace: 3 days, 1 machine, 4 cores, 0 wide jobs

booking  from         by            idle  before    took  in time
disk     01-12 08:00  elbowroom       16       0  4m 30s  yes
disk     01-12 08:00  condor_drain    16       0  1m 30s  yes"
}

@test "it says what it had to guess, what picks nothing, and what lies outside the days" {
	job 0 60 1 >trace
	section kernel 'machines = UtsnameRelease != "6.1" && TotalCpus > 4'
	section disk 'machines = Machine == "n17.example.org"'
	section later 'machines = true' 'from = 2026-06-01 08:00'
	run priced booking,wanted,done --machines 2x4,3x8
	assert_output "simulate: [kernel] \`machines\` is undefined on simulated machines, so it picks them
simulate: [disk] picks no machine; the simulated ones have made-up names
simulate: [later] has no window in the simulated days; see --start and --days
kernel 3 3
kernel 3 3
disk 0 0
disk 0 0"
}

@test "a bad file, an empty one and a policy that has no bookings are refused" {
	: >bookings.ini
	run -2 simulate --bookings bookings.ini
	assert_output 'simulate: bookings.ini: no booking in it'
	section reboot 'machines = true' 'at_onse = 2'
	run -2 simulate --bookings bookings.ini
	assert_output --partial 'bookings.ini:3'
	run -2 simulate --bookings bookings.ini --policy switched
	assert_output --partial 'takes one --policy'
}

@test "room is not booked on the host that maintenance will want next" {
	job 0 60 1 >trace
	section class 'for = Owner == "class"' 'cpus = 4' 'from = 2026-01-05 08:00' 'until = 2026-01-05 09:00'
	section disk 'machines = Machine == "node1"' 'from = 2026-01-05 12:00' 'until = 2026-01-05 13:00'
	simulate --swf trace --machines 3x4 --days 1 --start 2026-01-05 --bookings bookings.ini \
		--ledger ledger >/dev/null
	run bash -c 'grep -h ",reserve,.*class: " ledger/*.csv | grep -o "slot1@node." | sort -u'
	assert_output slot1@node2
}

@test "history is trusted for three quarters of the time, and for a quarter before a set time" {
	{
		job 0 86400 1 86400
		for _ in {1..100}; do job 0 3600 1 -1; done
	} >trace
	# The jobs of an hour start on the hour. The last start at 22:00, and 3 cores idle from 23:00.
	# Then 4 idle for the work, and for two cycles.
	section reboot 'machines = true' 'at_once = 1' 'from = 2026-01-05 10:00'
	days=2 run priced idle_core_hours --machines 1x4 --set notice=0s
	assert_line --index 0 3.77
	# Now the last start at 19:00.
	rm bookings.ini
	section disk 'machines = true' 'from = 2026-01-06 00:00'
	days=2 run priced in_time,idle_before_core_hours --machines 1x4 --set notice=14h
	assert_line --index 0 'yes 12.00'
}
