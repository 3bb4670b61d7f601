#!/usr/bin/env bats
# The report's figures, on ledgers whose story is known.

load ../lib/common
load ../lib/report

@test "report: the totals of a small ledger are those worked out by hand" {
	eventful_day | tell
	# 22 hours of cycles, 10 minutes apart, on 100 cores.
	assert_equal "$(metrics cycles covered_seconds gap_seconds pool_core_hours)" '132 79200 7200 2200'
	# n1: 3 + 6. n2: 4 x 1.5 + 10 x 0.5. n3, somebody else's: 5 x 2. 20 of 2200 is 0.9091%.
	assert_equal "$(metrics own_idle_core_hours other_drains_idle_core_hours)" '20 10'
	assert_equal "$(metrics {clearing,drained}_idle_core_hours clearing_idle_percent)" '20 10 0.9091'
	# 16, 64, 3 and 2 cores throughout; the other 15 less the clearings await a match.
	# A schedd is silent for half an hour, and might have had jobs for those 2.
	assert_equal "$(metrics {wide,small,{stranded,unwanted,unseen,unmatched}_idle}_core_hours)" '352 1408 66 43 1 300'
	# Alice's jobs waited 2.5 and 4 hours. Bob's 1 and Carol's 3 are left.
	assert_equal "$(metrics wide_jobs_started wide_wait_{mean,max}_seconds wide_jobs_waiting)" '2 11700 14400 4'
	assert_equal "$(metrics wide_share_percent max_share_percent defrag_on_seconds)" '16 50 7200'
	assert_equal "$(metrics room_{expected,actual}_mean_seconds)" '4500 6300'
}

@test "report: the tables of a small ledger are those worked out by hand" {
	eventful_day | tell
	run -0 table clearings machine,ours,owner,seconds,idle_core_hours,expected_seconds,actual_seconds,ending,reason
	assert_output - <<-EOF
		slot1@n1|yes|alice|7200|9|5400|7200|taken|
		slot1@n2|yes|bob|7200|11|3600|5400|unused|
		slot1@n3|no||7200|10|||ended|new disk
	EOF
	run -0 table wide owner,cpus,started,wait_mean_seconds,waiting_peak,waiting,waiting_job_hours
	assert_output $'carol|256|0||3|3|21\nbob|16|0||1|1|14\nalice|8|2|11700|2|0|6.5'
	run -0 table defrag seconds,why_on,why_off
	assert_output '7200|2 jobs of alice are blocked|no wide job is blocked'
	run -0 table actions action,machine,outcome,count
	assert_output $'defrag-on||done|12\nmark|slot1@n4|failed|2\ndefrag-off||done|1'
	run -0 table attention topic,name
	assert_output $'failed-action|slot1@n4\nsilent-schedd|submit2\ngap|\nnowhere|carol\nunused|bob'
}

@test "report: a gap is shown, and neither clearings nor the daemon are carried through it" {
	tell <<-EOF
		cycle 0h 6h | every=5m | $POOL | defrag=on
		cycle 6h5m 12h | every=5m | $POOL | defrag=on
		cycle 15h 23h | every=5m | $POOL | defrag=on
		clearing 11h 16h | machine=n1 | since=11h | level=10
		clearing 16h 17h | machine=n1 | since=11h | ended=16h
		clearing 11h 13h | machine=n2 | since=11h | level=1
	EOF
	run -0 table gaps seconds
	assert_output $'300\n10800\n3600'
	assert_equal "$(metrics clearing_idle_core_hours defrag_on_seconds)" "21 $((86400 - 14700))"
	run -0 table clearings machine,idle_core_hours,ending
	assert_output $'n1|20|ended\nn2|1|lost'
	run -0 show
	assert_line --partial 'Gap: no cycle from 12:00 to 15:00 (3h)'
	assert_line 'No core-hours are counted for the 4h 5m of gaps.'
	assert_line --regexp '^12:00 +unknown +a gap in the ledger'
	run -0 show --format html
	assert_line --regexp '<rect class="gap" x="50.000%" width="12.500%"'
}

@test "report: late cycles, a run by hand and a change of period are no gaps" {
	tell <<-EOF
		cycle 40s 8h | every=5m | $POOL
		cycle 3h2m 3h3m | $POOL
		cycle 8h3m 16h | every=5m | $POOL
		cycle 16h 24h | every=1m | $POOL
	EOF
	assert_equal "$(metrics gap_seconds needs_a_hand)" '0 0'
}

@test "report: hours in which only the odd cycle gets through are gaps, not a slower cron" {
	tell < <(
		echo "cycle 0h 10h | every=1m | $POOL"
		for minute in 612 637 645 664 692 707 729 739; do
			echo "cycle ${minute}m ${minute}m1s | $POOL"
		done
		echo "cycle 760m 24h | every=1m | $POOL"
	)
	# Of the 160 minutes, eight have a cycle.
	assert_equal "$(metrics gap_seconds needs_a_hand)" "$((152 * 60)) 9"
}

@test "report: a clearing is one clearing, though cron is down from one file to the next" {
	local n1='machine=n1 | ours=yes | owner=alice | cpus=8 | since=20h'
	tell <<-EOF
		cycle 0h 22h | every=5m | $POOL
		cycle 25h 48h | every=5m | $POOL
		clearing 20h 27h | $n1 | level=2
		clearing 27h 28h | $n1 | ended=27h | ending=taken
		clearing 21h 23h | machine=n2 | ours=yes | since=21h | level=1
	EOF
	TZ=America/Chicago run -0 table clearings machine,seconds,idle_core_hours,ending
	assert_output $'n1|25200|8|taken\nn2|3600|1|lost'
	assert_equal "$(TZ=America/Chicago metrics clearings clearings_{taken,lost})" '2 1 1'
}

@test "report: a clearing across midnight is split between its days, in any time zone" {
	local n1='machine=n1 | ours=yes | owner=alice | cpus=8 | since=22h'
	tell <<-EOF
		cycle 0h 3d | every=15m | $POOL
		clearing 22h 27h | $n1 | level=4
		clearing 27h 28h | $n1 | ended=27h | ending=taken
		start 23h45m 24h45m | owner=bob | cpus=8 | job=1 | queued=23h | since=23h40m
		start 24h 25h | owner=bob | cpus=8 | job=2 | queued=23h | since=23h55m
	EOF
	local columns=seconds,idle_core_hours,ending
	assert_equal "$(table clearings $columns)" '7200|8|under-way'
	assert_equal "$(DAY=2026-03-03 table clearings $columns)" '18000|12|taken'
	assert_equal "$(metrics wide_jobs_started) $(DAY=2026-03-03 metrics wide_jobs_started)" '2 0'
	# Midnight in Berlin is at 23:00 UTC, and in Kathmandu at 18:15.
	assert_equal "$(TZ=Europe/Berlin metrics clearing_idle_core_hours)" 4
	assert_equal "$(TZ=Europe/Berlin DAY=2026-03-03 table clearings $columns)" '18000|16|taken'
	assert_equal "$(TZ=Asia/Kathmandu DAY=2026-03-03 metrics clearing_idle_core_hours cycles)" '20 96'

	run -0 report --ledger "$(ledger)" --from "$DAY" --to 2026-03-04 --format csv
	assert_line clearings,1
	assert_line clearing_idle_core_hours,20
	assert_line pool_core_hours,7200
	assert_line wide_jobs_started,2
}

@test "report: the days on which the clocks change have 23 and 25 hours" {
	local eve
	for eve in 2026-03-28 2026-10-24 2026-09-05; do
		tell $eve <<-EOF
			cycle 0h 3d | every=30m | $POOL
			clearing 0h 3d | machine=n1 | since=0h | level=2
		EOF
	done
	local names=(cycles pool_core_hours clearing_idle_core_hours gap_seconds)
	assert_equal "$(TZ=Europe/Berlin DAY=2026-03-29 metrics "${names[@]}")" '46 2300 46 0'
	assert_equal "$(TZ=Europe/Berlin DAY=2026-10-25 metrics "${names[@]}")" '50 2500 50 0'
	# In Chile the skipped hour is midnight itself.
	assert_equal "$(TZ=America/Santiago DAY=2026-09-06 metrics "${names[@]}")" '46 2300 46 0'
	TZ=Europe/Berlin DAY=2026-10-25 run -0 show
	assert_line 'Drain report for Sunday 2026-10-25 (CEST to CET, 25 hours)'
}

@test "report: a month runs from its first day to its last, in local time" {
	local month last
	# shellcheck disable=SC2030
	export TZ=Europe/Berlin
	for last in 2024-02-29 2025-12-31 2026-03-31; do
		month=${last%-*}
		tell "$month-01" <<<"cycle 0h 1h | every=30m | $POOL"
		tell "$last" <<<"cycle 20h 26h | every=30m | $POOL"
		run -0 report --ledger "$(ledger)" --month "$month" --format csv
		assert_line "begin_timestamp_seconds,$(date -d "$month-01" +%s)"
		assert_line "end_timestamp_seconds,$(date -d "$last + 1 day" +%s)"
		assert_output "$(report --ledger "$(ledger)" --from "$month-01" --to "$last" --format csv)"
	done
}

@test "report: no share is above 100%, even when the ads disagree or the pool is empty" {
	tell <<-EOF
		cycle 0h 24h | every=30m | pool_cpus=10 | busy_cpus=50 | wide_cpus=70 | stranded_cpus=30
		clearing 0h 12h | machine=n1 | since=0h | level=1000
		cycle 24h 48h | every=30m | pool_cpus=0
	EOF
	assert_equal "$(metrics {clearing_idle,wide_share,wide_share_peak}_percent)" '50 50 100'
	assert_equal "$(DAY=2026-03-03 metrics {clearing_idle,wide_share}_percent)" '0 0'
	DAY=2026-03-03 run -0 show --format html
	refute_output --regexp '[^a-z](nan|inf)[^a-z]'
}

@test "report: a day of dry runs says what the site's own condor_defrag cost" {
	# With method = defrag, each plan takes the daemon's drain for its own and would cancel it.
	tell <<-EOF
		cycle 0h 24h | every=10m | $POOL | method=defrag | defrag=on | dry_run=yes
		action 0h 24h | action=defrag-off | outcome=dry-run | reason=no wide job waits
		action 2h 5h | action=cancel | machine=n1 | outcome=dry-run
		clearing 2h 5h | machine=n1 | ours=yes | method=defrag | since=2h | ended=2h | ending=unneeded | level=7
		clearing 5h 6h | machine=n1 | since=2h | ended=5h
		clearing 8h 9h | machine=n2 | since=8h | level=4 | reason=Defrag cm
		clearing 8h 9h | machine=n3 | since=8h | level=1 | reason=Defragmenting the disk
	EOF
	assert_equal "$(metrics dry_run_cycles clearings site_defrag_idle_core_hours clearing_idle_core_hours)" \
		'144 0 25 25'
	run -0 unwrapped < <(show)
	assert_output --partial 'Every cycle was a dry run'
	assert_output --partial "The site's own condor_defrag cost 25.0 of them, in 2 drains."
	assert_output --partial 'condor_defrag was on for 1d.'
}

@test "report: a clearing goes on until an action to stop it succeeds" {
	local n1='machine=n1 | ours=yes | method=drain | since=1h | level=6'
	tell <<-EOF
		cycle 0h 24h | every=30m | $POOL
		clearing 1h 2h | $n1
		clearing 2h 3h | $n1 | ended=2h | ending=timed-out
		action 2h 3h | action=cancel | machine=n1 | outcome=failed | detail=no answer
		clearing 3h 3h30m | $n1 | ended=3h | ending=timed-out
		action 3h 3h30m | action=cancel | machine=n1 | outcome=done
	EOF
	assert_equal "$(table clearings seconds,idle_core_hours,ending)" '7200|12|timed-out'
	assert_equal "$(metrics clearing_idle_core_hours failed_actions)" '12 2'
}

@test "report: a pause, a failed clearing and a demand that cannot be judged need a hand" {
	tell <<-EOF
		cycle 0h 20h | every=30m | $POOL
		cycle 20h 24h | every=30m | $POOL | paused=yes
		clearing 1h 2h | machine=n1 | ours=yes | owner=bob | cpus=8 | memory_mb=1024 | since=30m | ended=1h | ending=failed | reason=it never drained
		waiting 3h 5h | owner=eve | cpus=4 | memory_mb=512 | verdict=unknown | level=2 | reason=no function userMap
	EOF
	run -0 unwrapped < <(show)
	assert_output --partial 'Failed clearing: 1 clearing for bob (8 cores, 1 GB), first on n1: it never drained'
	assert_output --partial 'Paused: for 4h'
	assert_output --partial '2 jobs of eve (4 cores, 512 MB), from 03:00 to 04:30: no function userMap'
}

@test "report: an action that fails in one way on many machines is one thing to mend" {
	tell <<-EOF
		cycle 0h 24h | every=30m | $POOL
		action 1h 1h1s | action=drain | machine=n1 | outcome=failed | detail=n1 is not authorised
		action 2h 3h | action=drain | machine=n2 | outcome=failed | detail=n2 is not authorised
		action 5h 5h1s | action=drain | machine=n3 | outcome=failed | detail=n3 is not authorised
		action 0h 1s | action=drain | machine=n4 | outcome=failed | detail=no answer
		action 6h 6h1s | action=cancel | machine=n4 | outcome=failed | detail=no answer
	EOF
	run -0 table attention message
	assert_output - <<-EOF
		drain on n2 and 2 other slots, 4 times from 01:00 to 05:00: n2 is not authorised
		drain on n4, once at 00:00: no answer
		cancel on n4, once at 06:00: no answer
	EOF
	assert_equal "$(metrics failed_actions) $(table actions machine | xargs)" '6 n2 n4 n1 n3 n4'
}

@test "report: jobs stay in their row when the startd rounds their memory up" {
	tell <<-EOF
		cycle 0h 24h | every=30m | $POOL
		start 1h 2h | owner=bob | cpus=8 | memory_mb=8064 | job=1 | queued=30m | since=1h
		waiting 2h 4h | owner=bob | cpus=8 | memory_mb=8000 | verdict=blocked | level=1
		start 4h 5h | owner=bob | cpus=8 | memory_mb=8064 | job=2 | queued=2h | since=4h
		start 4h 5h | owner=bob | cpus=8 | memory_mb=8192 | job=3 | queued=4h | since=4h
	EOF
	assert_equal "$(table wide memory_mb,started,waiting_peak)" $'8000|2|1\n8192|1|0'
}

@test "report: jobs that stay blocked while nothing is cleared for them need a hand" {
	local job='cpus=8 | memory_mb=1024 | level=2'
	tell <<-EOF
		cycle 0h 24h | every=30m | $POOL
		cycle 24h 48h | every=30m | $POOL | dry_run=yes
		waiting 18h 48h | owner=starved | $job | verdict=blocked
		waiting 18h30m 24h | owner=recent | $job | verdict=blocked
		waiting 0h 20h | owner=gone | $job | verdict=blocked
		waiting 0h 24h | owner=queued | $job | verdict=waiting-turn
		waiting 0h 24h | owner=served | $job | verdict=blocked
		clearing 9h 24h | machine=n1 | ours=yes | owner=served | since=9h | level=1
		waiting 0h 24h | owner=moving | $job | verdict=blocked
		start 4h 5h | owner=moving | cpus=8 | memory_mb=1024 | job=1 | since=4h
	EOF
	run -0 table attention topic,message
	assert_output --regexp '^starved\|2 jobs of starved \(8 cores, 1 GB\), blocked for 6h with [^|]*$'
	assert_equal "$(DAY=2026-03-03 metrics needs_a_hand)" 0
}

@test "report: the default is yesterday, and the rest of today is no gap" {
	# A zone in which it is about noon, so that the date cannot change under the test.
	local hour midnight
	hour=$(date -u +%-H)
	# shellcheck disable=SC2031
	export TZ=NOON$((hour - 12))
	midnight=$(date -d '00:00 yesterday' +%s)
	story-ledger "$(ledger)" "$midnight" <<<"cycle 0s $(($(date +%s) - midnight))s | every=10m | $POOL"
	run -0 report --ledger "$(ledger)"
	assert_line --index 0 --partial "$(date -d yesterday +%F)"
	assert_equal "$(DAY=today metrics gap_seconds)" 0
}

@test "report: a day with no ledger is a message in every format, not a page of zeros" {
	run -1 --separate-stderr show
	assert_regex "${stderr:?}" "no ledger for $DAY: cannot read .*/ledger"
	mkdir "$(ledger)"
	run -1 show
	assert_output --partial 'holds none yet'
	tell 2026-03-01 <<<"cycle 0h 24h | every=30m | $POOL"
	local flags
	for flags in text html prometheus csv 'csv --table clearings'; do
		# shellcheck disable=SC2086
		run -1 --separate-stderr show --format $flags
		assert_output ''
		assert_regex "$stderr" "no ledger for $DAY: .* from 2026-03-01 to 2026-03-01"
	done
}

@test "report: a wrong call says what is wrong" {
	local flags message
	while IFS='|' read -r flags message; do
		# shellcheck disable=SC2086
		run -2 report $flags
		assert_output --partial -- "$message"
	done <<-EOF
		--day 02.03.2026|write YYYY-MM-DD
		--day 2026-02-30|there is no day 2026-02-30
		--day $DAY --from $DAY|either --day
		--month 2026-13|not a month; write YYYY-MM
		--month $DAY|not a month
		--month 2026-03 --day $DAY|either --day
		--month 2026-03 --from $DAY|either --day
		--to $DAY|--to needs --from
		--from 2026-03-03 --to $DAY|--from is later than --to
		--from 2020-01-01 --to $DAY|limit of 366
		--table wide|--table needs --format csv
		--compare-to $DAY|--compare-to needs --compare-from
		--day $DAY --compare-from $DAY|must end before $DAY
		--day $DAY --compare-from 2026-02-02 --compare-to 2026-02-01|later than --compare-to
		--compare-from $DAY --format prometheus|is for text, html and the CSV table summary
		--format csv --table drains|not one of summary, attention, clearings
	EOF
}

@test "report: the time before the ledger's first cycle is no gap, but a later morning's is" {
	tell <<-EOF
		cycle 14h 24h | every=10m | $POOL
		cycle 5d14h 6d | every=10m | $POOL
	EOF
	assert_equal "$(metrics gap_seconds needs_a_hand)" '0 0'
	assert_equal "$(TZ=America/Chicago metrics gap_seconds)" 21600 # only its evening
	run -0 unwrapped < <(show)
	assert_output --partial 'since the ledger began at 14:00'
	assert_equal "$(DAY=2026-03-07 metrics gap_seconds needs_a_hand)" '50400 1'
	run -0 report --ledger "$(ledger)" --from 2026-02-01 --to "$DAY" --format csv
	assert_line gap_seconds,0
}

@test "report: the reason why jobs fit nowhere is that of the jobs that wait last" {
	local job='cpus=8 | memory_mb=1024 | verdict=nowhere | level=1'
	tell <<-EOF
		cycle 0h 24h | every=30m | $POOL
		waiting 1h 2h | owner=at-once | $job | queued=1h | reason=removed
		waiting 2h 24h | owner=at-once | $job | queued=2h | reason=waits
		waiting 1h 2h | owner=later | $job | queued=1h | reason=removed
		waiting 5h 24h | owner=later | $job | queued=5h | reason=waits
	EOF
	run -0 table attention message
	assert_equal "$(grep -c 'still waiting: waits$' <<<"$output")" 2
}

@test "report: a range is set beside an earlier one, day for day" {
	local job='owner=alice | cpus=8 | memory_mb=1024'
	tell <<-EOF
		cycle 0h 2d | every=30m | $POOL | dry_run=yes
		cycle 2d 2d12h | every=30m | $POOL
		clearing 0h 10h | machine=n1 | since=0h | level=8 | reason=Defrag
		waiting 0h 24h | $job | verdict=blocked | level=3
		start 24h 25h | $job | job=1 | queued=4h | since=24h
		clearing 50h 52h | machine=n1 | ours=yes | $job | since=50h | level=3
		waiting 49h 52h | $job | verdict=blocked | level=1
		start 52h 53h | $job | job=2 | queued=49h | since=52h
	EOF
	run -0 unwrapped < <(DAY=2026-03-04 show --compare-from 2026-03-02)
	assert_output --partial 'first day 2026-03-02 2026-03-04 last day 2026-03-03 2026-03-04'
	assert_output --partial 'dry runs 100% 0% wide jobs started a day 0.50 2.0 their mean wait 20h 3h'
	assert_output --partial 'wide jobs waiting, on average 1.5 0.25'
	# 80 core-hours in two days, and 6 in half a day.
	assert_output --partial 'idle core-hours of clearing a day 40.0 12.0'
	DAY=2026-03-04 run -0 show --compare-from 2026-03-02 --compare-to 2026-03-02 --format csv
	assert_line --index 0 metric,value,earlier
	assert_line clearing_idle_core_hours,6,80
	assert_line wide_wait_mean_seconds,10800,
	DAY=2026-03-04 show --compare-from 2026-03-02 --format html | xmllint --xpath '//h2[. = "Was it worth it?"]' -
	run -1 show --compare-from 2026-02-01
	assert_output --partial 'no ledger for 2026-02-01 to 2026-03-01'
}

@test "report: the dots in a user's domain do not end its group's name" {
	local job='owner=pilot | cpus=8 | verdict=blocked | level=1 | queued=1h'
	tell <<-EOF
		cycle 0h 24h | every=10m | $POOL
		waiting 1h 5h | $job | accounting_group=cms.ann@cern.ch
		waiting 1h 3h | $job | accounting_group=cms.bo@cern.ch
		waiting 1h 2h | $job | accounting_group=atlas.prod.cy@bnl.gov
	EOF
	assert_equal "$(table groups accounting_group,waiting_job_hours)" $'cms|6\natlas.prod|1'
}

@test "report: each accounting group has its waits for room and for a quota, and its cost" {
	day_with_groups | tell
	run -0 table groups accounting_group,started,wait_mean_seconds,waiting,waiting_job_hours,room_job_hours,limited_job_hours,clearings,idle_core_hours
	assert_output $'group_cms|0||2|46|4|42|0|0\ngroup_atlas|1|10800|0|6|6|0|1|10\n|0||0|1|0|0|0|0'
	assert_equal "$(table wide owner,accounting_group,limited_job_hours)" \
		$'pilot|group_cms.pilot|42\npilot|group_atlas.prod|0\nj.doe|group_atlas.j.doe|0\npilot||0'
	assert_equal "$(table clearings accounting_group)" group_atlas.prod
	assert_equal "$(metrics wide_waiting_{room,limited}_job_hours needs_a_hand)" '10 42 0'
	run -0 unwrapped < <(show)
	assert_output --partial 'waited 10.0 job-hours for room, and 42.0 for a quota or limit'
	assert_output --partial 'group_atlas 1 3h 6.0 0 0'
	show --format html | xmllint --xpath '//path[@class="limited"] | //h2[. = "Accounting groups"]' - | grep -c . | grep -x 2
	run -0 show --format prometheus
	promtool check metrics <<<"$output"
	assert_line 'elbowroom_group_wide_waiting_limited_job_seconds{group="group_cms"} 151200'
	assert_line 'elbowroom_group_own_idle_core_seconds{group="group_atlas"} 36000'
}
