#!/usr/bin/env bats
# bookings.ini: as people type it, and as they get it wrong.
# Each test has its own time zone.
# shellcheck disable=SC2030,SC2031

load ../lib/common
load ../lib/scene
load ../lib/bookings

# reads COLUMNS: those of the file's bookings, on a pool of one host.
reads() {
	[ -e machines.ads ] || { host n1 4 && analyze; }
	command snapshot --machines machines.ads --jobs jobs.ads --now "$NOW" | csv-rows booking "$1"
}

# refused: reads lines of TEXT~LINE~WORDS. That file is refused, with the line and those words.
refused() {
	local text line words said status
	while IFS='~' read -r text line words; do
		printf '%b\n' "$text" >b.ini
		status=0
		said=$(bookings --bookings b.ini --machines /dev/null --jobs /dev/null 2>&1) || status=$?
		[[ $status == 2 && $said == "bookings: b.ini:$line: "*"$words"* ]] ||
			fail "$text: status $status, and: $said"
	done
}

# window FROM UNTIL NOW: the window as of that local time, in UTC.
window() {
	book '[a]' 'machines = true' "from = $1" "until = $2"
	NOW=$(date -d "$3" +%s) reads window_from,window_until | tr '|' '\n' | sed 's/^/@/' |
		date -uf - '+%m-%d %H:%M' | paste -sd' '
}

@test "bookings.ini: each mistake is named with its line" {
	refused <<-'EOF'
		machines = true~1~machines
		[a]\n\n# comment\nmachine = true~4~machines?
		[a]\nmachines = true\ncolour = red~3~colour
		[a]\nmachines = true\nmachines = false~3~line 2
		[a]\nmachines = true\n[A]\nmachines = true~3~line 1
		[a b]\nmachines = true~1~[a b]
		[../a]\nmachines = true~1~[../a]
		[]\nmachines = true~1~
		[a]\nmachines = Machine ==~2~machines
		[a]\nmachines =~2~machines
		[a]\nmachines = all~2~true
		[a]\nmachines = n[1-4]~2~Machine ==
		[a]\nmachines = n17.example.org~2~Machine ==
		[a]\nmachines = node-17~2~Machine ==
		[a]\nfor = "alice"~2~Owner ==
		[a]\nmachines = true\n[b]\nfrom = 2027-01-12 08:00~3~[b]
		[a]\nmachines = true\ncpus = 4~3~for
		[a]\nfor = true\nrun = /bin/true~3~maintenance
		[a]\nfor = true\nat_once = 1~3~maintenance
		[a]\nfor = true\njobs = 0~3~jobs
		[a]\nfor = true\njobs = 10001~3~10000
		[a]\nfor = true\ncpus = 2.5~3~cpus
		[a]\nfor = true\nmemory = 8~3~8G
		[a]\nfor = true\nmemory = 8 cores~3~memory
		[a]\nmachines = true\nat_once = 0~3~at_once
		[a]\nmachines = true\nat_once = 0.5~3~at_once
		[a]\nmachines = true\nat_once = 120%~3~at_once
		[a]\nmachines = true\nrun = reboot~3~path
		[a]\nmachines = true\nrun = /sbin/reboot now~3~arguments
		[a]\nmachines = true\nuntil = 17:00~3~date
		[a]\nmachines = true\nfrom = Thu 09:00~3~until
		[a]\nmachines = true\nfrom = 09:00\nuntil = Thu 17:00~4~until
		[a]\nmachines = true\nfrom = 09:00\nuntil = 09:00~4~same
		[a]\nmachines = true\nuntil = 2027-01-12 08:00\nfrom = 2027-01-12 09:00~4~after
	EOF
}

@test "bookings.ini: a time that could be read in two ways, or never comes, is refused" {
	local time
	export TZ='CET-1CEST,M3.5.0,M10.5.0/3'
	for time in '01/02/2027 08:00' '1.2.2027 08:00' '01-02-2027 08:00' '27-01-12 08:00' '01-02-03 08:00' \
		2027-01-12 '2027-02-30 08:00' '2027-01-12 8:00 pm' '2027-01-12 08:00 UTC' '2027-01-12T08:00Z' \
		'2027-01-12 08:00+02:00' '2027-01-12 8:5' '2027-03-28 02:30' '2027-10-31 02:30' 9 9.00 24:00 \
		'Thu' 'Mon-Fri 09:00' 'Tue, Thu 09:00' 'Thu 2027-01-12 08:00' '2027-01-1208:00' '2027-01-128:00' \
		'2027-1-118:00'; do
		printf '[a]\\nmachines = true\\nfrom = %s~3~%s\n' "$time" "$time"
	done | refused
}

@test "bookings.ini: values take the spellings that people type" {
	local text columns wanted got
	while IFS='~' read -r text columns wanted; do
		printf '[A]\n%b\n' "$text" >bookings.ini
		got=$(reads "$columns")
		[[ $got == "$wanted" ]] || fail "$text gave $got, not $wanted"
	done <<-'EOF'
		machines = true~booking,jobs,at_once,window_from,window_until~a||||
		machines = true\nAT_ONCE = 5 % ; a few~at_once~0.05
		machines = true\nat_once = 100%~at_once~
		machines = true\nat_once = 1~at_once~1
		machines = HasOldKernel~booking~a
		for = true\nmemory = 8G~jobs,cpus,memory_mb~1|1|8192
		for = true\nmemory = 1.5 GiB\r~memory_mb~1536
		for = true\nmemory = 2000~memory_mb~2048
		for = true\njobs = 030\ncpus = 4\ngpus = 1~jobs,cpus,gpus~30|4|1
		for = Owner == "a" || \\\n  Owner == "b"~jobs~
		machines = true\nfrom = 2026-03-03T8:00~window_from~1772524800
		machines = true\nfrom = 2026-03-03  08:00:30\nuntil = 12:00~window_from,window_until~1772524830|1772539200
		machines = true\nfrom = tuesday 8:00\nuntil = TUE 12:00~window_from,window_until~1772524800|1772539200
	EOF
}

@test "bookings.ini: weekly and daily times keep to the clock as summer time begins and ends" {
	export TZ='CET-1CEST,M3.5.0,M10.5.0/3'
	assert_equal "$(window 'Thu 09:00' 'Thu 17:00' '2027-03-25 16:59')" '03-25 08:00 03-25 16:00'
	assert_equal "$(window 'Thu 09:00' 'Thu 17:00' '2027-03-25 17:00')" '04-01 07:00 04-01 15:00'
	assert_equal "$(window 'Thu 09:00' 'Thu 17:00' '2027-10-28 17:00')" '11-04 08:00 11-04 16:00'
	assert_equal "$(window 'Fri 18:00' 'Mon 06:00' '2027-03-28 12:00')" '03-26 17:00 03-29 04:00'
	assert_equal "$(window 22:00 06:00 '2027-10-31 05:00')" '10-30 20:00 10-31 05:00'
	# The hour that the clocks skip or repeat must not make a window of a day or a week.
	assert_equal "$(window 'Sun 02:30' 'Sun 03:15' '2027-03-28 12:00')" '04-04 00:30 04-04 01:15'
	assert_equal "$(window 02:00 03:00 '2027-03-28 12:00')" '03-29 00:00 03-29 01:00'
	assert_equal "$(window 01:00 02:30 '2027-03-28 00:00')" '03-28 00:00 03-28 01:30'
	assert_equal "$(window 02:15 02:45 '2027-10-31 04:00')" '11-01 01:15 11-01 01:45'
}

@test "bookings.ini: the example books nothing, and is right without its semicolons" {
	cp "$ROOT/etc/bookings.ini" .
	assert_equal "$(grep -c '^[^;#]' bookings.ini)" 0
	sed -i 's/^;//' bookings.ini
	assert_equal "$(reads booking | xargs)" 'kernel disk-swap physics-101 interactive'
}
