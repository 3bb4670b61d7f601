#!/usr/bin/env bats
# `status`, on ledgers whose story is known. tests/cron/cycle.bats has the cycles that fail.

load ../lib/common
load ../lib/report

# as_of TIME FLAG...: the status at that time of $DAY, such as "09:05" or "09:05 tomorrow".
as_of() {
	elbowroom status --ledger "$(ledger)" --now "$(date -ud "$DAY $1" +%s)" "${@:2}"
}

@test "status: clearings, who waits, what was done, and how old all that is" {
	eventful_day | tell
	run -0 unwrapped < <(as_of 02:05)
	assert_output --partial "OK: the last cycle ran 5m ago, at $DAY 02:00:00 UTC, on cm."
	assert_output --partial '100 cores: 16 running wide jobs, 6 idle while clearing. NEEDS A HAND Nothing.'
	assert_output --partial 'defrag-on done'
	assert_output --partial 'slot1@n1 alice (8 cores, 16 GB) 01:00 6 '
	assert_output --partial 'figures below are 5m old'
	refute_regex "$(as_of 02:01)" 'figures below'
	assert_output --partial 'alice (8 cores, 16 GB) 2 1h 30m blocked'
	assert_regex "$(as_of 09:40)" 'ready since 09:30'
	assert_regex "$(as_of 12:00)" 'slot1@n3 +someone else \(new disk\) +12:00 +5'
	run -0 unwrapped < <(as_of 05:00)
	assert_output --partial 'CLEARINGS AND DRAINS None. WIDE JOBS WAITING None.'
}

@test "status: Nagios gets one line and the plugins' exit codes" {
	eventful_day | tell
	run -0 as_of 02:05 --format nagios
	assert_output "ELBOWROOM OK - last cycle 5m ago, 1 clearing, 2 wide jobs waiting | age=300s;;900;0 $(
		echo clearings=1 clearing_idle_cores=6 waiting_jobs=2 limited_jobs=0 failed_actions=0 old_conf_machines=0 booked_idle_cores=0 needs_a_hand=0 | sed -E 's/=[0-9]+/&;;;0/g'
	)"
	run -0 as_of 15:05 --format nagios # a job that fits nowhere is its owner's fault
	assert_output --partial needs_a_hand=0
	run -1 as_of 16:05 --format nagios
	assert_output --partial 'WARNING - Schedd did not answer: submit2: no answer within 30s |'
	run -1 as_of 17:05 --format nagios
	assert_output --partial 'WARNING - Failed action: mark on slot1@n4: not authorised |'
	run -0 as_of 17:25 --format nagios
	run -0 as_of 20:05 --format nagios
	run -2 as_of 20:05:01 --format nagios
	assert_output --regexp '^ELBOWROOM CRITICAL - Cycles have stopped'
	run -2 as_of '12:00 next week' --format nagios
	configure '[plan]' 'lease = 2h'
	run -0 as_of 21:00 --format nagios
}

@test "status: a pause and a dry run are said, and a failed clearing warns for a lease" {
	tell <<-EOF
		cycle 0h 1h | $POOL | dry_run=yes
		action 0h 1h | action=reserve | machine=n1 | outcome=dry-run
		cycle 1h 2h | $POOL | paused=yes
		cycle 2h 4h | $POOL
		action 2h 2h1s | action=drain | machine=n2 | outcome=done
		clearing 3h 4h | machine=n2 | ours=yes | since=2h | ended=3h | ending=failed | reason=it never began
	EOF
	assert_regex "$(as_of 00:30)" 'It was a dry run.*reserve +n1 +dry-run'
	run -0 as_of 00:30 --format nagios
	assert_output --partial '(dry run) |'
	assert_regex "$(as_of 01:30)" 'Paused: nothing new starts'
	run -0 as_of 01:30 --format nagios
	assert_output --partial '(paused) |'
	assert_regex "$(as_of 02:00)" 'drain +n2 +done'
	refute_regex "$(as_of 02:01)" n2
	run -1 as_of 03:15 --format nagios
	assert_output --partial 'first on n2: it never began'
	run -0 as_of 03:16 --format nagios
}

@test "status: the last whole cycle is found past a torn one, an empty file and midnight" {
	eventful_day | tell
	truncate -s -20 "$(ledger)/$DAY.csv"
	touch "$(ledger)/2026-03-03.csv"
	run -0 as_of '00:01 tomorrow' --format prometheus
	assert_line "elbowroom_last_cycle_timestamp_seconds $(date -ud "$DAY 23:40" +%s)"
}

@test "status: the first release's ledger" {
	mkdir "$(ledger)"
	gzip -dc "$ROOT/tests/ledger-v1.csv.gz" >"$(ledger)/$DAY.csv"
	run -0 as_of 02:05 --format nagios
	assert_output --partial '1 clearing, 2 wide jobs waiting'
}

@test "status: what it cannot tell is an error, and to Nagios UNKNOWN" {
	unknown() {
		run "-$1" --separate-stderr elbowroom status "${@:3}"
		assert_output ''
		assert_regex "${stderr:?}" "$2"
		run -3 --separate-stderr elbowroom status "${@:3}" --format nagios
		assert_output --regexp "^ELBOWROOM UNKNOWN - .*$2"
		assert_equal "${#lines[@]}" 1
	}
	unknown 1 'cannot read' --ledger "$(ledger)"
	mkdir "$(ledger)"
	unknown 1 'holds no cycle' --ledger "$(ledger)"
	echo nonsense >"$(ledger)/$DAY.csv"
	unknown 1 "$DAY.csv:1: not a ledger" --ledger "$(ledger)"
	unknown 2 'unknown flag --leger' --leger x
	unknown 2 '--now: ' --now noon
	configure '[plan]' 'leese = 1m'
	unknown 2 'leese: unknown setting'
}

@test "status: no message breaks Nagios's line" {
	tell <<-EOF
		cycle 0h 1h | $POOL
		action 0h 1h | action=drain | machine=a\\174b | outcome=failed | detail=two\\nlines $(printf 'é%.0s' {1..900})
	EOF
	run -1 as_of 00:30 --format nagios
	assert_equal "${#lines[@]} $(tr -dc '|' <<<"$output")" '1 |'
	assert [ "$(wc -c <<<"$output")" -le 1024 ]
	iconv -f UTF-8 -t UTF-8 <<<"$output" >/dev/null
}

@test "status: the metrics pass promtool, are documented, and share no name with the report's" {
	local name
	eventful_day | tell
	run -0 as_of 17:05 --format prometheus
	promtool check metrics <<<"$output"
	assert_line 'elbowroom_last_cycle_failed_actions 1'
	assert_line 'elbowroom_last_cycle_cores{use="wide"} 16'
	while read -r name; do
		assert grep -qF "\`${name#elbowroom_last_cycle_}\`" "$ROOT/docs/monitoring.md"
	done < <(awk '$2 == "TYPE" { print $3 }' <<<"$output")
	while read -r name; do
		assert_line "# TYPE $name gauge"
	done < <(grep -oE 'elbowroom_[a-z_]+' "$ROOT/etc/prometheus/alerts.yml")
	assert_equal "$(cat - <(show --format prometheus) <<<"$output" | awk '$2 == "TYPE" && seen[$3]++')" ''
}

@test "status: waiting jobs and clearings are told by accounting group and verdict" {
	{
		day_with_groups
		printf '%s\n' 'waiting 3h 4h | owner=x | accounting_group=a"b\\c\377 | cpus=2 | verdict=blocked | level=1'
	} | tell
	run -0 as_of 03:05 --format prometheus
	promtool check metrics <<<"$output"
	assert_line 'elbowroom_last_cycle_waiting_jobs{group="group_cms",verdict="limited"} 2'
	assert_line 'elbowroom_last_cycle_waiting_jobs{group="group_cms",verdict="blocked"} 0'
	assert_line 'elbowroom_last_cycle_waiting_jobs{group="a\"b\\c\\xff",verdict="blocked"} 1'
	assert_line 'elbowroom_last_cycle_oldest_wait_seconds{group="group_cms"} 7200'
	assert_line 'elbowroom_last_cycle_clearings{group="group_atlas"} 1'
	assert_line 'elbowroom_last_cycle_clearings{group="<none>"} 0'
	assert_regex "$(as_of 03:05)" 'group_cms.pilot \(8 cores, 1 GB\) +2 +2h +limited: group_cms uses 8 of 8'
}

@test "status: figures that have changed since their row say when they are from, and others do not" {
	local job='owner=ann | cpus=8 | verdict=limited | level=1 | code=group-quota'
	local action='action=drain | machine=n1 | outcome=failed'
	tell <<-EOF
		cycle 0h 1h | $POOL
		waiting 0h 1m | $job | reason=uses 8 of 8
		waiting 1m 30m | $job | reason=uses 16 of 8
		waiting 30m 31m | $job | reason=uses 24 of 8
		waiting 31m 32m | $job | reason=uses 32 of 8
		waiting 32m 1h | $job | reason=uses 24 of 8
		action 40m 41m | $action | detail=not authorised
		action 41m 1h | $action | detail=no answer
	EOF
	assert_regex "$(as_of 00:09)" 'limited: as of 00:00, uses 8 of 8'
	assert_regex "$(as_of 00:29)" 'limited: uses 16 of 8'
	assert_regex "$(as_of 00:31)" 'limited: as of 00:30, uses 24 of 8'
	assert_regex "$(as_of 00:32)" 'limited: uses 24 of 8'
	assert_regex "$(as_of 00:49)" 'n1: as of 00:40, not authorised'
	assert_regex "$(as_of 00:50)" 'n1: no answer'
	assert_equal "$(rows waiting reason <"$(ledger)/$DAY.csv" | wc -l)" 3
}

@test "status: progress and the due time follow each cycle, and cost the ledger no row" {
	local n1='machine=n1 | ours=yes | owner=ann | cpus=1 | since=1s | expected=1h | level=3 | short=Memory | short_needed=8192'
	tell <<-EOF
		cycle 0h 1h | $POOL
		clearing 0h 20m | $n1 | short_free=1024 | due=1h
		clearing 20m 30m | $n1 | short_free=2048 | due=3h
		clearing 30m 1h | $n1 | short_free=2048 | due=3h1m
	EOF
	assert_regex "$(as_of 00:19)" ' 1 GB of the 8 GB of memory +01:00, in 41m'
	assert_regex "$(as_of 00:40)" ' 2 GB of the 8 GB of memory +03:00, in 2h 20m'
	assert_equal "$(rows clearing machine <"$(ledger)/$DAY.csv")" n1
	assert_equal "$(rows end changes <"$(ledger)/$DAY.csv" | grep -c .)" 1
}

@test "status: every format has the same state, which is OK only if nothing needs a hand" {
	local case state words=(OK WARNING CRITICAL)
	eventful_day | tell
	for case in 02:05=0 15:05=0 16:05=1 17:05=1 21:00=2; do
		state=${case#*=}
		run "-$((state > 0))" as_of "${case%=*}"
		assert_line -n 0 --regexp "^${words[state]}:"
		assert_equal "$(grep -A1 '^NEEDS A HAND' <<<"$output" | grep -c '^\*')" $((state > 0))
		run "-$state" as_of "${case%=*}" --format nagios
		run -0 as_of "${case%=*}" --format prometheus
		assert_line "elbowroom_last_cycle_state $state"
		assert_line "elbowroom_last_cycle_needs_a_hand $((state > 0))"
	done
	assert_regex "$(as_of 15:05)" 'WORTH KNOWING.*Fits nowhere'
}

@test "status: a name that is very long, or not UTF-8, leaves every format valid and its lines short" {
	local long format
	long=$(printf 'x%.0s' {1..5000})
	tell <<-EOF
		cycle 0h 1h | $POOL | host=$long
		clearing 0h 1h | machine=$long | ours=yes | owner=Zo\\353$long | cpus=8 | since=1s
		waiting 0h 1h | owner=Zo\\353$long | cpus=8 | verdict=nowhere | level=1 | reason=none is $long
		action 0h 1h | action=drain | machine=\\377$long | outcome=failed | detail=not authorised
	EOF
	for format in text nagios; do
		run -1 as_of 00:30 --format "$format"
		iconv -f UTF-8 -t UTF-8 <<<"$output" >/dev/null
		assert_output --partial 'not authorised'
		assert [ "$(wc -L <<<"$output")" -le 600 ]
	done
	assert_regex "$(as_of 00:30)" 'Zo.xebxxx'
	as_of 00:30 --format prometheus | promtool check metrics
}

@test "status: each alert rule fires when it should, and only then" {
	run -0 promtool test rules "$BATS_TEST_DIRNAME/alerts.yml"
}
