#!/usr/bin/env bats
# The ledger's files: faults, other releases, and the examples in docs/ledger.md.
# tests/ledger/ledger.c tears a file at every byte. tests/ledger-*.csv.gz are days that releases wrote:
# every release must read them, so never rewrite them.

load ../lib/common
load ../lib/report

setup() {
	file=$(ledger)/$DAY.csv
}

use_released() {
	mkdir -p "$(ledger)"
	gzip -dc "$ROOT/tests/ledger-v1.csv.gz" >"$file"
}

@test "ledger: a file of version 1 still reads, and can be added to" {
	use_released
	assert_equal "$(metrics cycles clearing_idle_core_hours wide_jobs_started needs_a_hand)" '132 20 2 5'
	assert_equal "$(table clearings machine,ending)" $'slot1@n1|taken\nslot1@n2|unused\nslot1@n3|ended'
	tell <<<"cycle 20h 22h | every=10m | $POOL"
	assert_equal "$(metrics cycles clearing_idle_core_hours gap_seconds)" '144 20 0'
}

@test "ledger: a file of release 0.2.0 still reads, and the items that stand in it are known again" {
	mkdir -p "$(ledger)"
	gzip -dc "$ROOT/tests/ledger-0.2.0.csv.gz" >"$file"
	assert_equal "$(metrics cycles damaged_cycles clearings wide_jobs_started clearing_idle_gpu_hours)" '4 0 2 3 0.5333'
	run -0 table wide owner,accounting_group,custom
	assert_line "cy|'=cy|licenses=3"
	assert_line --partial "di|''tis|"
	apply-drain --dry-run --ledger "$(ledger)" <"$ROOT/tests/streams-0.2.0/plan.csv"
	assert_equal "$(grep -c '^end,' "$file") $(csv-rows waiting owner <"$file" | xargs)" '5 bo cy di'
}

@test "ledger: a torn last cycle costs that cycle only, and the next writer cuts it off" {
	eventful_day | tell
	truncate -s -20 "$file"
	assert_equal "$(metrics cycles damaged_cycles clearing_idle_core_hours)" '131 0 20'
	head -c 4096 /dev/zero >>"$file" # what a crash can leave
	assert_equal "$(metrics cycles damaged_cycles)" '131 0'
	tell <<<"cycle 23h50m 24h | every=10m | $POOL"
	assert_equal "$(metrics cycles damaged_cycles clearing_idle_core_hours)" '132 0 20'
	assert_equal "$(mlr --icsv --onidx filter "\$kind == \"cycle\"" 'then' count "$file")" 132
}

@test "ledger: a damaged line in the middle is named, and its cycle is a gap" {
	eventful_day | tell
	sed -i '4s/,/,"/' "$file"
	assert_equal "$(metrics cycles damaged_cycles gap_seconds clearing_idle_core_hours)" '131 1 7800 20'
	run -0 table attention message
	assert_line "1 cycle could not be read, starting at $file:4"
}

@test "ledger: damage needs a hand on its own day only, where a file holds parts of two" {
	tell <<<"cycle 0h 3d | every=30m | $POOL"
	sed -i '10s/,/,"/' "$file" # 02:00 UTC
	export TZ=Europe/Berlin
	assert_equal "$(metrics damaged_cycles) $(DAY=2026-03-03 metrics damaged_cycles)" '1 0'
	export TZ=America/Chicago
	assert_equal "$(DAY=2026-03-01 metrics damaged_cycles) $(metrics damaged_cycles)" '1 0'
}

@test "ledger: whole cycles that cannot be read are named, and not cut off as a torn one" {
	use_released
	sed -i 's/,*$//' "$file" # as some spreadsheets save empty cells
	cp "$file" "$BATS_TEST_TMPDIR/before"
	run -1 show
	assert_output --partial "$file:3: the ledger is damaged"
	tell <<<"cycle 20h 22h | every=10m | $POOL"
	local -r count=$(wc -l <"$BATS_TEST_TMPDIR/before")
	assert_equal "$(sed -n "2,${count}{s/,*$//;p}" "$file")" "$(sed 1d "$BATS_TEST_TMPDIR/before")"
	assert_equal "$(metrics cycles damaged_cycles)" '12 132'
}

@test "ledger: a day that cannot be read is named and left out, and is no day without cron" {
	tell <<<"cycle 0h 6d | every=30m | $POOL"
	gzip "$file"
	echo 'not a ledger' >"$(ledger)/2026-03-04.csv"
	mlr -I --csv --infer-none put "\$kind == \"cycle\" { \$version = 2 }" "$(ledger)/2026-03-06.csv"
	local range=(report --ledger "$(ledger)" --from "$DAY" --to 2026-03-07 --format csv)
	run -0 --separate-stderr "${range[@]}"
	assert_line cycles,144
	assert_line needs_a_hand,3
	assert_regex "${stderr:?}" "$file.gz is compressed.*03-04.csv:1: not a ledger.*03-06.csv:2: .* version 2"
	run -0 --separate-stderr "${range[@]}" --table attention
	assert_equal "$(cut -d, -f1 <<<"$output" | xargs)" 'topic damage damage damage'
	assert_equal "$(DAY=2026-03-03 metrics cycles needs_a_hand)" '48 0'
	run -1 show
	assert_output --partial "$file.gz is compressed"
}

@test "ledger: writers at once lose nothing, and a time written twice counts once" {
	local writer pids=()
	for writer in 0 1 2 2; do
		tell <<-EOF &
			cycle ${writer}m 24h | every=3m | $POOL
			clearing 1h 3h | machine=n1 | since=1h | level=4
			clearing 3h 4h | machine=n1 | since=1h | ended=3h
			start 3h 4h | owner=alice | cpus=8 | job=1 | since=3h
		EOF
		pids+=($!)
	done
	for writer in "${pids[@]}"; do wait "$writer"; done
	assert_equal "$(grep -c '^end,' "$file")" 1920
	assert_equal "$(metrics cycles damaged_cycles pool_core_hours wide_jobs_started)" '1440 0 2400 1'
	assert_equal "$(table clearings machine,idle_core_hours,ending)" 'n1|8|ended'
}

@test "ledger: no lock that a reader takes keeps a cycle out" {
	local record=(timeout 20 apply-drain --dry-run --ledger "$(ledger)") mode
	"${record[@]}" <"$ROOT/tests/streams-v1/plan.csv"
	for mode in --shared --exclusive; do
		run -0 flock "$mode" "$(ledger)" flock "$mode" "$file" "${record[@]}" <"$ROOT/tests/streams-v1/plan.csv"
	done
	assert_equal "$(grep -c '^end,' "$file")" 3
}

@test "ledger: only those who may write its folder can open the writers' lock" {
	local lock writer
	lock=$(ledger)/append.lock
	install -d -m 755 "$(ledger)"
	[ "$EUID" -ne 0 ] || chown 123:456 "$(ledger)"
	# The limit kills the writer while it holds the lock.
	(umask 000 && ulimit -c 0 -f 1 && tell <<<"cycle 0h 24h | $POOL") || writer=$?
	assert_equal "$(kill -l "$writer")" XFSZ
	assert_equal "$(stat -c '%a %u:%g' "$lock")" "600 $(stat -c %u:%g "$(ledger)")"
	tell <<<"cycle 0h 1h | $POOL"
	assert [ ! -e "$lock" ]
}

@test "ledger: a write that does not fit fails, and leaves whole cycles only" {
	tell_within() {
		trap '' XFSZ
		ulimit -f "$1"
		tell <<<"cycle 0h 24h | $POOL"
	}
	run -1 tell_within 2
	assert_output --partial "cannot write $file: File too large"
	assert_regex "$(tail -n 1 "$file")" '^end,'
	assert_equal "$(metrics cycles damaged_cycles)" "$(grep -c '^cycle,' "$file") 0"
}

@test "ledger: columns and kinds of a later release are passed over and kept" {
	use_released
	mlr -I --csv --infer-none put "\$later = \"x\"" 'then' reorder -f later 'then' \
		put "\$kind == \"silent\" { \$kind = \"weather\" }" "$file"
	tell <<<"cycle 20h 22h | every=10m | $POOL"
	assert_equal "$(metrics cycles clearing_idle_core_hours silent_schedds)" '144 20 0'
	assert_equal "$(mlr --icsv --onidx count-distinct -f later 'then' head -n 1 "$file")" \
		"x $(($(gzip -dc "$ROOT/tests/ledger-v1.csv.gz" | wc -l) - 1))"
}

@test "ledger: a day that an earlier release began gains the new columns" {
	use_released
	mlr -I --csv --infer-none cut -x -f paused "$file"
	tell <<<"cycle 20h 22h | every=10m | $POOL | paused=yes"
	assert_equal "$(metrics cycles clearing_idle_core_hours paused_seconds)" '144 20 7200'
	assert_equal "$(ls "$(ledger)")" "$DAY.csv"
}

@test "ledger: the first release's day gains reason codes, and keeps its rows and figures" {
	use_released
	cp "$file" "$BATS_TEST_TMPDIR/before"
	local n5='machine=n5 | ours=yes | since=20h' old
	old=$(head -n 1 "$file")
	tell <<-EOF
		cycle 20h 22h | every=10m | $POOL
		waiting 20h 21h | owner=bob | cpus=16 | verdict=nowhere | level=1 | code=first
		waiting 21h 22h | owner=bob | cpus=16 | verdict=nowhere | level=1 | code=second
		action 21h 21h1s | action=unreserve | machine=n5 | outcome=done | code=other-drain
		clearing 20h 21h | $n5
		clearing 21h 21h1s | $n5 | ended=21h | ending=unneeded | code=other-drain
		clearing 21h1s 22h | $n5 | ended=21h | ending=unneeded
	EOF
	assert_regex "$(head -n 1 "$file")" "^$old,code"
	mlr --csv --infer-none cut -f "$old" "$file" >"$BATS_TEST_TMPDIR/after"
	cmp -n "$(wc -c <"$BATS_TEST_TMPDIR/before")" "$BATS_TEST_TMPDIR"/{before,after}
	assert_equal "$(rows waiting code <"$file" | xargs) $(rows action code <"$file" | xargs)" 'first second other-drain'
	assert_equal "$(table clearings machine,code | tail -n 1)" 'n5|other-drain'
	assert_equal "$(metrics cycles damaged_cycles clearing_idle_core_hours wide_jobs_started)" '144 0 20 2'
}

@test "ledger: a file that gains columns keeps its owner, even if root adds them" {
	[ "$EUID" -eq 0 ] || skip 'only root can write a file for another owner'
	use_released
	chown 123:456 "$file"
	tell <<<"cycle 20h 21h | every=10m | $POOL"
	assert_equal "$(stat -c %u:%g "$file")" 123:456
}

@test "ledger: a later version, or another kind of file, is refused and left alone" {
	use_released
	mlr -I --csv --infer-none put "\$kind == \"cycle\" { \$version = 2 }" "$file"
	run -1 show
	assert_output --partial "$file:2: the ledger is of version 2"
	printf 'kind;time;changes\n' >"$file"
	run -1 show
	assert_output --partial "$file:1: not a ledger"
	run -1 tell <<<"cycle 0h 1h | $POOL"
	assert_equal "$(<"$file")" 'kind;time;changes'
}

@test "ledger: a file that a spreadsheet saved again gives the same report" {
	use_released
	local clean
	clean=$(show)
	mlr -I --csv --quote-all cat "$file"
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' "$file"
	truncate -s -2 "$file"
	assert_equal "$(show)" "$clean"
}

@test "ledger: docs/ledger.md names every column, and its examples print what it shows" {
	use_released
	local name line command='' wanted='' ran=0 page=$ROOT/docs/ledger.md
	tell 2026-03-03 <<<'cycle 0h 1m'
	for name in $(head -n 1 "$(ledger)/2026-03-03.csv" | tr , ' '); do
		grep -qF "\`$name\`" "$page" || fail "$name is not documented"
	done
	cd "$(ledger)"
	while IFS= read -r line; do
		if [[ $line == '    $ '* || $command == *\\ ]]; then
			command=${command%\\}${line#    $ }
		elif [[ -n $command && -n $line ]]; then
			wanted+=${line#    }$'\n'
		elif [[ -n $command ]]; then
			assert_equal "$(bash -o pipefail -c "$command" </dev/null)" "${wanted%$'\n'}"
			command='' wanted='' ran=$((ran + 1))
		fi
	done < <(cat "$page" && echo)
	assert_equal "$ran" 1
}
