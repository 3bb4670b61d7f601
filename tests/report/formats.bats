#!/usr/bin/env bats
# How each format lays the report out.

load ../lib/common
load ../lib/report

setup_file() {
	busy-ledger "$BATS_FILE_TMPDIR/busy" 1000 "$(date -ud "$DAY" +%s)" 1440
}

busy() {
	report --ledger "$BATS_FILE_TMPDIR/busy" --day "$DAY" "$@"
}

# Puts the name in every place where the pool's text reaches the report.
tell_of() {
	tell <<-EOF
		cycle 0h 24h | every=30m | $POOL | host=$1
		clearing 1h 2h | machine=$1 | ours=yes | owner=$1 | demand=$1 | cpus=8 | since=1h | level=1
		clearing 3h 4h | machine=$1 | since=3h | level=1 | reason=$1
		waiting 1h 2h | owner=$1 | cpus=8 | verdict=nowhere | level=1 | reason=$1
		silent 1h 2h | schedd=$1 | reason=$1
		action 1h 2h | action=drain | machine=$1 | outcome=failed | detail=$1
		action 1h 2h | action=defrag-on | outcome=done | reason=$1
	EOF
}

@test "report text: a busy day on 1,000 machines is a short mail, with what needs a hand first" {
	run -0 --keep-empty-lines busy
	assert_line --index 3 'NEEDS A HAND'
	assert [ "${#lines[@]}" -le 80 ]
	assert [ "$(wc -L <<<"$output")" -le 80 ]
	refute_line --regexp ' $'
	assert_line "elbowroom report --day $DAY --format csv --table NAME"
	# Five are shown. With the header, the table has six lines more than are left out.
	local left_out
	left_out=$(sed -n 's/.* and \(.*\) more in the CSV table "clearings"/\1/p' <<<"$output")
	assert_equal "$(busy --format csv --table clearings | wc -l)" $((${left_out/,/} + 6))
}

@test "report text: a quiet day says so" {
	tell <<<"cycle 0h 24h | every=30m | $POOL"
	run -0 unwrapped < <(show)
	assert_output --partial 'NEEDS A HAND Nothing. COST AND GAIN No machine was cleared or drained.'
	refute_output --partial CSV
}

@test "report csv: the clearings of a range add up to its total, however many there are" {
	busy-ledger "$(ledger)" 1000 "$(date -ud "$DAY" +%s)" $((4 * 1440))
	local range=(--ledger "$(ledger)" --from "$DAY" --to 2026-03-05) count sum
	read -r count sum < <(report "${range[@]}" --format csv --table clearings |
		mlr --icsv --onidx --ofmt %.0f stats1 -a count,sum -f idle_core_hours)
	assert [ "$count" -gt 4000 ]
	run -0 report "${range[@]}" --format csv
	assert_line "clearings,$count"
	assert_equal "$(awk -F, '$1 == "clearing_idle_core_hours" { printf "%.0f", $2 }' <<<"$output")" "$sum"
	run -0 grep -E '<figcaption>Timeline|in the CSV table' < <(report "${range[@]}" --format html | tr -d ,)
	assert_output --partial 'of the 4000 costliest'
	assert_output --partial "and $((count - 2000)) more in the CSV table &quot;clearings"
}

@test "report html: one well-formed file with its charts, and nothing to fetch or run" {
	eventful_day | tell
	local page=$BATS_TEST_TMPDIR/page.html
	show --format html >"$page"
	xmllint --noout "$page"
	run -1 grep -Ei '<script|<link|<img|src=|href=|@import|https?:|url\([^#]' "$page"
	run -0 xmllint --xpath '//figure[.//svg]/figcaption/text()' "$page"
	assert_output $'All cores\nThe idle cores alone, by cause\nWide jobs waiting\nTimeline, by machine'
	assert_equal "$(xmllint --xpath 'string(//h2)' "$page")" 'Needs a hand'
	# 16 of 100 cores, but for the gap from 20:00 to 22:00; and a bar from 08:00 to 10:00.
	assert_equal "$(xmllint --xpath 'string(//path[@class="wide"]/@d)' "$page")" \
		'M0 1000H0V840H400V1000H440V840H480V1000Z'
	assert_equal "$(xmllint --xpath 'concat(//rect[@class="unused"]/@x, //rect[@class="unused"]/@width)' "$page")" \
		'33.33%8.33%'
}

@test "report html: a busy day shows ten clearings, and the rest unfold" {
	local page=$BATS_TEST_TMPDIR/page.html cell='td[@data-label="Machine"]' count
	busy --format html >"$page"
	count=$(($(busy --format csv --table clearings | wc -l) - 1))
	assert_equal "$(xmllint --xpath "concat(count(//$cell), ' ', count(//details//$cell))" "$page")" \
		"$count $((count - 10))"
}

@test "report prometheus: promtool passes it, and it is in base units" {
	eventful_day | tell
	show --format prometheus | promtool check metrics
	run -0 show --format prometheus
	assert_line 'elbowroom_clearing_idle_core_seconds 72000'
	assert_line 'elbowroom_clearing_idle_ratio 0.009091'
	tell 2026-03-04 <<<"cycle 0h 24h | every=30m | $POOL"
	DAY=2026-03-04 run -0 show --format prometheus
	promtool check metrics <<<"$output"
	refute_output --partial wide_wait_mean
}

@test "report: names stay text in every format" {
	local name shown cell page=$BATS_TEST_TMPDIR/page.html
	for name in '<script>alert(1)</script>' '=cmd()' '@a,"b"&amp;' "'quoted'" 'Zoë Müller' \
		'two\nlines' 'a -<b> -' '\033[2J%s%n'; do
		rm -rf "$(ledger)"
		tell_of "$name"
		shown=${name/\\033/\\x1b} # control characters are spelled out
		cell=$shown
		[[ $name != [=@\']* ]] || cell=\'$shown

		run -0 unwrapped < <(show)
		assert_output --partial "Schedd did not answer: $shown, in 2 cycles from 01:00 to 01:30: $shown"
		assert_output --partial "someone else ($shown)"

		assert_equal "$(table clearings machine,owner,reason)" "$cell|$cell|"$'\n'"$cell||$cell"
		assert_equal "$(table attention name)" "$cell"$'\n'"$cell"$'\n'"$cell"
		run -1 grep -E '(^|,)"?[=@]' "$(ledger)/$DAY.csv" <(
			for table in attention clearings wide defrag actions; do show --format csv --table $table; done
		)

		show --format html >"$page"
		assert_equal "$(xmllint --xpath 'concat(count(//script), //td[@data-label="Machine"])' "$page")" "0$shown"
		run -1 grep -F -- "$shown" <(show --format prometheus)
	done
}

@test "report: a name that is very long, or not UTF-8, leaves the HTML valid and the mail readable" {
	local name
	for name in 'Zo\353' '\357\277\277\302\233\355\240\200\303' "$(printf 'n%.0s' {1..3000})" \
		"x$(printf 'é%.0s' {1..1500})" "$(printf '\\377%.0s' {1..900})" "$(printf 'a b %.0s' {1..700})c" \
		"$(printf 'e\xcc\x88\xcc\x88\xcc\x88\xcc\x88\xcc\x88\xcc\x88\xcc\x88\xcc\x88\xcc\x88\xcc\x88\xcc\x88\xcc\x88\xcc\x88\xcc\x88 %.0s' {1..50})c"; do
		rm -rf "$(ledger)"
		tell_of "$name"
		show --format html | xmllint --noout -
		show >"$BATS_TEST_TMPDIR/mail"
		iconv -f UTF-8 -t UTF-16 "$BATS_TEST_TMPDIR/mail" >/dev/null
		run -1 env LC_ALL=C grep -aE '^.{999}' "$BATS_TEST_TMPDIR/mail"
	done
}

@test "report text: columns line up beside stray bytes and wide letters" {
	local owner
	tell < <(
		echo "cycle 0h 24h | every=30m | $POOL"
		for owner in ann '\251\251' 山田; do
			echo "waiting 1h 2h | owner=$owner | cpus=8 | verdict=blocked | level=1"
		done
	)
	run -0 grep -a '8 cores' < <(show)
	assert_equal "${#lines[@]}" 3
	assert_line --partial '\xa9\xa9'
	assert_equal "$(for line in "${lines[@]}"; do LC_ALL=C.UTF-8 wc -L <<<"$line"; done | sort -u | wc -l)" 1
}

@test "report: docs/report.md names every metric and column" {
	eventful_day | tell
	local name table
	for name in $(
		show --format csv | cut -d, -f1
		for table in attention clearings wide groups defrag actions gaps; do
			show --format csv --table $table | sed -n '1s/,/ /gp'
		done
	); do
		grep -qF "\`$name\`" "$ROOT/docs/report.md" || fail "$name is not documented"
	done
}
