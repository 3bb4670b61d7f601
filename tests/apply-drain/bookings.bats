#!/usr/bin/env bats
# apply-drain's actions for bookings, against fake tools.
# The programs and faults are shell code.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/plans
load ../lib/applying

FOR_GOOD=999999999999

# host STARTD [HOST]: an empty one.
host() {
	machine "$1"
	printf '%s\n' "Machine = \"${2:-$1}\"" 'State = "Unclaimed"' >>"$FAKE/$1.slot"
}

# closed STARTD [BOOKING]
closed() { echo "ElbowroomClosed = {1, $FOR_GOOD, \"${2:-kernel}\", \"here\"}" >"$FAKE/$1.drain"; }

# booked VERB STARTD [COLUMN=VALUE...]
booked() {
	local IFS='|'
	echo "action=$1|machine=slot1@$2|booking=kernel|node=$2|startds=1|since=$NOW|until=$((NOW + 900))|host=here${3:+|${*:3}}"
}

# runs HOST [STARTDS]: the action that starts ./program.
runs() { echo "action=run|machine=slot1@${2:-a}|booking=kernel|node=$1|run=$PWD/program|machines=${2:-a}"; }

# program [LINE...]: it notes its arguments in the file `ran`.
program() {
	printf '%s\n' '#!/bin/sh' "echo \"\$# \$1\" >>'$PWD/ran'" "$@" >program
	chmod +x program
}

# ended FILE: waits until the host's file has its program's result.
ended() {
	local _
	for _ in {1..200}; do
		! grep -q '^ended ' "ledger/bookings/kernel/$1" || return 0
		sleep 0.1
	done
	fail "no result in: $(cat "ledger/bookings/kernel/$1")"
}

@test "a host gets its file, its marks and its closure, and loses them again" {
	host a
	apply 0 "$(booked reserve a closed_from=1 "closed_until=$FOR_GOOD")"
	assert_outcomes 'done'
	assert_equal "$(cut -d' ' -f1 "$FAKE/calls" | xargs)" 'condor_update_machine_ad condor_config_val condor_reconfig'
	assert_called "-set ElbowroomClosed = {1, $FOR_GOOD, \"kernel\", \"here\"}"
	grep -q '^ElbowroomBooking = .*booking = "kernel"' "$FAKE/a.marks"
	grep -qx "since $NOW" ledger/bookings/kernel/a

	closed a
	: >"$FAKE/calls"
	apply 0 "$(booked renew a closed_from=1 "closed_until=$FOR_GOOD")"
	refute_called condor_reconfig

	apply 0 "$(booked unreserve a code=done)" 'kind=booking|booking=kernel|node=a|code=done'
	assert_called '-set ElbowroomClosed = {0, 0}'
	grep -qx 'ElbowroomBooking = undefined' "$FAKE/a.marks"
	grep -q '^done ' ledger/bookings/kernel/a
	apply 0 "$(booked unreserve a code=booking-deleted)"
	assert [ ! -e ledger/bookings/kernel/a ]
}

@test "a closure that is refused fails, another booking's host is not let go, and none is taken without its file" {
	host a
	fault config_val 'echo denied >&2; exit 1'
	apply 1 "$(booked reserve a closed_from=1 "closed_until=$FOR_GOOD")"
	assert_codes not-closed
	host a
	closed a other
	apply 0 "$(booked unreserve a)"
	assert_codes later-cycle

	rm -r ledger/bookings
	touch ledger/bookings
	: >"$FAKE/calls"
	apply 1 "$(booked reserve b)"
	assert_codes not-recorded
	refute_called condor_
}

@test "run: the program starts once, with the host's name alone, and its result reaches the host's file" {
	host a
	closed a
	program 'echo no such kernel >&2' 'exit 3'
	apply 0 "$(runs a)"
	assert_outcomes 'done'
	ended a
	grep -q '^failure .*no such kernel' ledger/bookings/kernel/a
	apply 0 "$(runs a)"
	assert_codes already-done
	assert_equal "$(<ran)" '1 a'
	assert_equal "$(cat ledger/*.csv | rows action action,booking,outcome | xargs)" 'run|kernel|done run|kernel|skipped'
}

@test "run: nothing starts unless each startd of the host says that it is empty and closed" {
	local change both
	program
	both="$(runs a) b"
	for change in "echo 'State = \"Claimed\"' >>b.slot" "echo 'DynamicSlot = true' >>b.slot" \
		"echo 'Machine = \"c\"' >>b.slot" ': >b.drain' 'closed b other' 'rm b.slot' \
		"echo 'ElbowroomClosed = {1, $((NOW + 1800)), \"kernel\", \"here\"}' >b.drain"; do
		host a && closed a && host b a && closed b
		(cd "$FAKE" && eval "$change")
		apply 0 "$both"
		[ "$(rows action detail_code <<<"$output")" = not-empty ] || fail "$change: $output"
	done
	closed b
	touch pause
	apply 0 "$both"
	assert_codes paused
	rm pause
	chmod -x program
	apply 1 "$both"
	assert_codes not-started
	chmod +x program
	run -1 apply-drain --ledger '' <plan.csv
	assert [ ! -e ran ]
	apply 0 "$both"
	ended a
	assert_equal "$(<ran)" '1 a'
}

@test "run: the cycle does not wait for the program, which is ended at run_timeout" {
	host a
	closed a
	program 'echo $$ >pid' 'exec sleep 60'
	configure '[apply]' "ledger = $PWD/ledger" 'run_timeout = 2'
	apply 0 "$(runs a)"
	run -1 grep '^ended' ledger/bookings/kernel/a
	ended a
	grep -q '^failure ' ledger/bookings/kernel/a
	run ! kill -0 "$(<pid)"
}

@test "run: an odd host name stays one argument, and its file stays in the folder" {
	local name='../x y;$(touch made)'
	program
	host a "$name"
	closed a
	apply 0 "$(runs "$name")"
	run -0 ls ledger/bookings/kernel
	ended "$output"
	assert_equal "$(<ran)" "1 $name"
	assert_equal "$(find ledger/bookings -type f | wc -l)" 1
	assert [ ! -e made ]
	host a -rf
	closed a
	apply 1 "$(runs -rf)"
	assert_codes not-started
}

@test "a dry run changes nothing, and its commands do the same when pasted" {
	local name='x y;$(touch made)'
	host a
	program
	write_plan "$(booked reserve a closed_from=1 "closed_until=$FOR_GOOD")" "$(runs "$name")" >plan.csv
	run -0 apply-drain --dry-run --format text <plan.csv
	refute_called condor_
	assert [ ! -e ran ]
	assert [ ! -e ledger/bookings ]
	sed -n 's/^    //p' <<<"$output" | sh
	assert_called '-set ElbowroomClosed = {1, '
	grep -q '^ElbowroomBookingRefuses = ' "$FAKE/a.marks"
	assert_equal "$(<ran)" "1 $name"
}

@test "a booking's unreserve that fails does not keep the machine's clearing open in the ledger" {
	fault status '[ "$startd" != a ] || [[ $* != *DynamicSlot* ]] || exit 1'
	write_plan "$(booked unreserve a)" >one.csv
	mlr --icsv --ocsv --infer-none put -q 'if ($kind == "end") { emit1 {"kind": "clearing", "machine": "slot1@a",
		"ours": "yes", "since": 5, "ended": 9, "ending": "taken"} } emit1 $*' 'then' unsparsify one.csv >plan.csv
	run -1 apply-drain <plan.csv
	assert_equal "$(cat ledger/*.csv | rows clearing ending)" taken
	run -1 elbowroom status --format nagios
	assert_output --regexp 'unreserve on slot1@a for kernel'
}

@test "a host that does not answer fails a renewal, unless its program has run" {
	host a
	apply 0 "$(booked reserve a)"
	fault status 'exit 1'
	apply 1 "$(booked renew a)"
	assert_codes tool-failed
	echo "ran $NOW" >>ledger/bookings/kernel/a
	apply 0 "$(booked renew a)"
	assert_codes restarting
}
