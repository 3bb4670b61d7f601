#!/usr/bin/env bats
# The daily cron job: its files, its mail, and what retention removes.

load ../lib/common
load ../lib/report

setup() {
	# A zone in which it is about noon, so that the date cannot change under a test.
	TZ=NOON$(($(date -u +%-H) - 12))
	yesterday=$(date -d yesterday +%F)
	reports="$BATS_TEST_TMPDIR/my reports"
	mailbox=$BATS_TEST_TMPDIR/mail
	mkdir "$BATS_TEST_TMPDIR/bin"
	PATH=$BATS_TEST_TMPDIR/bin:$PATH
	fake_sendmail "{ echo \"\$*\"; cat; } >>'$mailbox'"
	settings
}

fake_sendmail() {
	printf '#!/bin/sh\n%s\n' "$1" >"$BATS_TEST_TMPDIR/bin/sendmail"
	chmod +x "$BATS_TEST_TMPDIR/bin/sendmail"
}

settings() {
	configure '[apply]' "ledger = $(ledger)" '[report]' "directory = $reports" "$@"
}

tell_yesterday() {
	eventful_day | story-ledger "$(ledger)" "$(date -d "$yesterday" +%s)"
}

@test "daily-report: writes yesterday's files, silently, and mails nothing unless asked" {
	tell_yesterday
	run -0 elbowroom daily-report
	assert_output ''
	assert_equal "$(LC_ALL=C ls -A "$reports")" \
		"$(printf '%s\n' elbowroom.prom "report-$yesterday"{-clearings.csv,.csv,.html,.txt})"
	assert_equal "$(<"$reports/report-$yesterday.txt")" "$(report)"
	assert_equal "$(<"$reports/report-$yesterday.html")" "$(report --format html)"
	assert_equal "$(<"$reports/elbowroom.prom")" "$(report --format prometheus)"
	assert [ ! -e "$mailbox" ]
}

@test "daily-report: mails the text, with the gist in the subject" {
	tell_yesterday
	settings 'mail_to = root, ops@localhost'
	run -0 elbowroom daily-report
	run -0 cat "$mailbox"
	assert_line --index 0 -- '-i -- root ops@localhost'
	assert_line 'To: root, ops@localhost'
	assert_line --regexp "^Subject: .*$yesterday: 5 things need a hand, 20 idle core-hours$"
	assert_equal "$(sed '1,/^$/d' "$mailbox")" "$(report)"

	fake_sendmail 'exit 75'
	run -1 elbowroom daily-report
	assert_output --partial 'cannot mail the report to root, ops@localhost'
}

@test "daily-report: the name before an address is no recipient" {
	tell_yesterday
	settings 'mail_to = Pool Admins <ops@localhost>, root, "Desk, Help" <help@localhost>'
	run -0 elbowroom daily-report
	assert_equal "$(head -n 1 "$mailbox")" '-i -- ops@localhost root help@localhost'
}

@test "daily-report: a day with no ledger is an error and a mail, and spoils no file" {
	mkdir "$reports" "$(ledger)"
	echo earlier >"$reports/report-$yesterday.txt"
	settings 'mail_to = root'
	run -1 elbowroom daily-report
	assert_output --partial "no ledger for $yesterday"
	assert_equal "$(ls -A "$reports")" "report-$yesterday.txt"
	assert_equal "$(cat "$reports"/*)" earlier
	run -0 cat "$mailbox"
	assert_line --regexp '^Subject: .*: no report$'
	assert_line --partial "no ledger for $yesterday"
}

@test "daily-report: on the morning when the ledger began, yesterday is not missed" {
	story-ledger "$(ledger)" "$(date -d 00:00 +%s)" <<<"cycle 2h 3h | $POOL"
	settings 'mail_to = root'
	run -0 elbowroom daily-report
	assert_output ''
	assert [ ! -e "$mailbox" ]
	tell 2020-02-02 <<<"cycle 2h 3h | $POOL"
	settings 'retention = unlimited'
	run -1 elbowroom daily-report
}

@test "daily-report: an earlier day leaves the metrics, and its own ledger, alone" {
	eventful_day | tell 2020-02-02
	settings 'retention = 2d'
	run -0 elbowroom daily-report --day 2020-02-02
	assert [ -s "$reports/report-2020-02-02.html" ]
	assert [ ! -e "$reports/elbowroom.prom" ]
	run -2 elbowroom daily-report --day ../x
	run -2 elbowroom daily-report --day 2026-02-30
}

@test "daily-report: retention removes old files of ours, and nothing else" {
	local old recent path
	old=$(date -ud '12 days ago' +%F) recent=$(date -ud '9 days ago' +%F)
	tell_yesterday
	tell "$old" <<<'cycle 0h 1m'
	tell "$recent" <<<'cycle 0h 1m'
	mkdir -p "$reports/report-2001-01-01.html" "$(ledger)/archive" "$(ledger)/bookings/$old.csv"
	local ours=("$(ledger)/$old.csv" "$reports/report-$old"{.txt,.html,.csv,-clearings.csv})
	local kept=("$(ledger)"/{"$recent.csv",2001-01-01.csv,"$old.csv.gz","archive/$old.csv",notes,"bookings/$old.csv/n1"}
		"$reports"/{"report-$recent.txt","report-$old.pdf","report-$old-mine.csv","$old.txt"}
		"$reports"/report-2001-01-0{1.html,2.txt})
	ln -s "$(ledger)/notes" "$reports/report-2001-01-02.txt"
	touch "${ours[@]}" "${kept[@]}"
	echo 'date,cost' >"$(ledger)/2001-01-01.csv"

	settings 'retention = unlimited'
	run -0 elbowroom daily-report
	for path in "${ours[@]}"; do assert [ -e "$path" ]; done
	settings 'retention = 10 days'
	run -0 elbowroom daily-report
	for path in "${ours[@]}"; do assert [ ! -e "$path" ]; done
	for path in "${kept[@]}"; do assert [ -e "$path" ]; done
}
