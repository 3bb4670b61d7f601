#!/usr/bin/env bats
# What `bookings`, `why`, `snapshot`, `status` and the report say of bookings.

load ../lib/common
load ../lib/scene
load ../lib/bookings

# cells COLUMNS < CSV
cells() { mlr --icsv --onidx --ofs '|' --infer-none cut -o -f "$1"; }

# n17 has 6 free cores, and is being emptied for disk-swap, which begins in 45 minutes.
disk_swap() {
	unlimited reserve
	host n17 8 2x1,age=1,limit=2640
	book '[disk-swap]' 'machines = Machine == "n17"' "from = $(after 2700)" "until = $(after 7200)"
	turn 0
}

# A cycle that reaches the ledger.
record() {
	turn 0
	apply-drain --dry-run --ledger ledger <plan.csv >/dev/null
	later 60
}

status_now() { elbowroom status --ledger ledger --now "$NOW" --format "$1"; }
report_of() { elbowroom report --ledger ledger --day 2026-03-02 "$@"; }

@test "bookings: it lists each booking and its machines, and changes nothing" {
	disk_swap
	host n2 2
	printf '%s\n' '[lab]' 'for = true' 'cpus = 2' 'from = 2026-06-01 09:00' >>bookings.ini
	plan
	run -0 ask bookings --format csv
	assert_equal "$(cells booking,node,code,window_from,wanted,idle_cpus <<<"$output")" \
		"disk-swap|n17|emptying|$((NOW + 2700))|1|6
disk-swap||under-way|$((NOW + 2700))|1|6
lab||too-early|1780304400|1|0"
	run -0 ask bookings
	assert_output --regexp 'next cycle.*\[disk-swap\].*2026-03-02 12:45 UTC.*n17.*\[lab\].*too-early.*slot1@n2'
	book
	run -0 ask bookings
	assert_line --regexp 'slot1@n17.*disk-swap'
	assert [ ! -e ledger ]
}

@test "bookings: its status is 1 for one that is late or cannot be met, and 2 for a bad file" {
	host n1 4 1x1,age=1,limit=9000
	plan
	run -0 ask bookings
	book '[swap]' 'machines = true' "from = $(after 600)"
	run -1 ask bookings
	assert_output --regexp 'late.*ap1#1001'
	book '[lab]' 'for = true' 'cpus = 5'
	run -1 ask bookings
	assert_output --partial cannot-be-met
	run -2 ask bookings --bookings missing.ini
	assert_output --partial missing.ini
}

@test "why: a small job and a wide one are told the booking, and how short a job could start" {
	disk_swap
	idle sam 1x1
	idle ann 1x4
	idle bob 1x8
	plan
	run -0 ask why --format csv 1.0 2.0 3.0
	assert_equal "$(cells verdict,code,booking <<<"$output" | xargs)" \
		'small|booked|disk-swap waiting-turn|booked|disk-swap waiting-turn|booked|'
	local limit
	limit=$(cells backfill_limit_s <<<"$output" | head -n 1)
	assert [ "$limit" -gt 0 ]
	assert [ "$limit" -le 2700 ]
	for job in 1.0 2.0; do
		run -0 ask why "$job"
		assert_line --regexp "cause .*n17 .*disk-swap.* $((limit / 60))m "
	done
	run -0 ask why 3.0
	assert_line --regexp 'cause .*n17 .*disk-swap'
	idle sam 1x1 "MaxRuntime=$limit"
	plan
	assert_equal "$(ask why --format csv 4.0 | cells code,booking)" 'fits|'
}

@test "why: a booking's own job fits, and a wide job that waits elsewhere hears of the booked room" {
	unlimited reserve
	host n1 4
	host n2 4 4x1
	book '[lab]' 'machines = Machine == "n1"' 'for = Owner == "pupil"' 'cpus = 4'
	turn
	idle pupil 1x1
	idle sam 1x1
	idle ann 1x4
	plan
	assert_equal "$(ask why --format csv 1.0 2.0 3.0 | cells code,booking,backfill_limit_s | xargs)" \
		'fits|| booked|lab| no-room|lab|'
	run -0 ask why 3.0
	assert_line --regexp '^  booked .*n1 .*lab'
}

@test "snapshot: its table names the booking that has a machine" {
	disk_swap
	plan
	run -0 ask "$BUILD/bin/snapshot" --format text
	assert_line --regexp '^slot1@n17 .* disk-swap$'
}

@test "status and the report: a booking has its name, and its idle cores are not a clearing's" {
	disk_swap
	host n2 8 5x1
	idle ann 1x8
	turn 0
	for _ in {1..10}; do record; done
	run -0 status_now text
	assert_line --regexp '^disk-swap +6 +under-way'
	run -0 status_now nagios
	assert_output --regexp ' clearings=1;.* clearing_idle_cores=3;.* booked_idle_cores=6;'
	run -0 status_now prometheus
	assert_line 'elbowroom_last_cycle_cores{use="booked"} 6'
	assert_line 'elbowroom_last_cycle_booking_idle_cores{booking="disk-swap"} 6'
	assert_line 'elbowroom_last_cycle_booking_in_trouble{booking="disk-swap"} 0'
	assert_line 'elbowroom_last_cycle_bad_bookings_file 0'
	run -0 report_of --format csv
	assert_line booked_idle_core_hours,1
	assert_line clearing_idle_core_hours,0.5
	assert_line clearings,1
	assert_equal "$(report_of --format csv --table bookings | cells booking,code,wanted,idle_core_hours)" \
		'disk-swap|under-way|1|1'
	run -0 report_of --format prometheus
	assert_line 'elbowroom_booking_idle_core_seconds{booking="disk-swap"} 3600'
	assert_regex "$(report_of)" 'disk-swap +under-way'
	assert_regex "$(report_of --format html)" 'class="booked".*disk-swap'
}

# warns TOPIC|NAME: after another cycle, Nagios warns and the report's latest topic is that.
warns() {
	record
	run -1 status_now nagios
	assert_output --partial "${1#*|}"
	run -0 status_now prometheus
	assert_line --regexp '^elbowroom_last_cycle_(booking_in_trouble\{.*\}|bad_bookings_file) 1$'
	run -0 cells topic,name < <(report_of --format csv --table attention)
	assert_line "$1"
}

@test "status: it warns while a booking is late, cannot be met or needs a hand, or the file is bad" {
	host n1 4 1x1,age=1,limit=9000
	book '[swap]' 'machines = true' "from = $(after 600)"
	warns 'booking|swap'
	book '[lab]' 'for = true' 'cpus = 5'
	warns 'booking|lab'
	roll
	taken kernel n1 "ran=$NOW" "ended=$NOW" failure=3
	warns 'booking|kernel'
	roll 'colour = red'
	warns 'bad-file|'
	roll '' 'colour = red'
	record
	assert_regex "$(status_now text)" 'bookings.ini:5'
	rm taken.n1
	roll
	record
	run -0 status_now nagios
}

@test "ledger: a booking gets a row when it changes, and the hosts' folder disturbs no reader" {
	disk_swap
	mkdir -p ledger/bookings/kernel
	echo 'since 1' >ledger/bookings/kernel/2026-03-01.csv
	record
	host n17 8 1x1,age=1,limit=600
	record
	record
	host n17 8
	record
	book
	record
	shows ledger/2026-03-02.csv booking booking,code,level 'disk-swap|under-way|6' 'disk-swap|ready|8'
	shows ledger/2026-03-02.csv cycle booked_cpus 6 7 7 8 8
	shows ledger/2026-03-02.csv action action,booking 'unreserve|disk-swap'
	assert_equal "$(report_of --format csv --table bookings | cells code,idle_core_hours)" 'ready|0.4667'
	assert_equal "$(report_of --format csv --table actions | cells action,booking)" 'unreserve|disk-swap'
	run -0 status_now prometheus
	refute_output --partial 'booking="disk-swap"'
}
