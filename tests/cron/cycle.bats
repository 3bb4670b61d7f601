#!/usr/bin/env bats
# The cron wrapper, around the real pipeline with a stand-in for snapshot.
# shellcheck disable=SC2016,SC2154 # stand-ins are shell code; bats sets $stderr

load ../lib/common

# The recorded pool has no execute.conf.
DEFRAG=('[plan]' 'method = defrag' 'evict = yes')

setup_file() {
	snapshot --machines "$(recorded machines.ads)" --jobs "$(recorded jobs.ads)" \
		>"$BATS_FILE_TMPDIR/snapshot.csv"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir bin
	cp "$BUILD"/bin/{elbowroom,analyze-demand,plan-drain,apply-drain,status} "$ROOT/cron/cycle" bin/
	cp "$BATS_FILE_TMPDIR/snapshot.csv" .
	PATH=$PWD/bin:$PATH
	export TMPDIR=$PWD
	stand_in snapshot 'cat snapshot.csv'
	configure "${DEFRAG[@]}" '[apply]' 'dry_run = yes' "ledger = $PWD/ledger"
}

teardown() {
	rm -rf /dev/shm/elbowroom-*-"${BATS_TEST_TMPDIR//\//%}"%*
}

# stand_in PROGRAM CODE
stand_in() {
	printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
	chmod +x "bin/$1"
}

@test "a cycle is silent when all is well, and leaves its ledger" {
	run -0 env -i PATH=/usr/bin:/bin bin/elbowroom cycle --config "$ELBOWROOM_CONFIG"
	assert_output ''
	run -0 grep -r defrag-on ledger
}

@test "--dry-run reaches apply-drain, and shows the reason and the commands" {
	configure "${DEFRAG[@]}" '[apply]' "ledger = $PWD/ledger"
	run -0 elbowroom cycle --dry-run
	assert_line 'defrag-on: dry-run'
	assert_line "  $(cat ledger/*.csv | rows action reason | tail -n 1)"
	assert_output --partial condor_on
}

@test "a second cycle leaves quietly, with or without a ledger" {
	local ledger
	stand_in snapshot 'elbowroom cycle >second 2>&1; echo "exit $?" >>second
		elbowroom cycle --schedd-cron >status; cat snapshot.csv'
	for ledger in "$PWD/ledger" ''; do
		configure "${DEFRAG[@]}" '[apply]' 'dry_run = yes' "ledger = $ledger" 'deadline = 20s'
		run -0 elbowroom cycle
		assert_equal "$(<second)" 'exit 0'
		run -0 grep -x 'ElbowroomStatus = "busy"' status
	done
}

@test "no lock that a reader takes keeps a cycle from running, with or without a ledger" {
	local ledger
	for ledger in "$PWD/ledger" ''; do
		configure "${DEFRAG[@]}" '[apply]' 'dry_run = yes' "ledger = $ledger"
		run -0 flock bin/cycle elbowroom cycle --schedd-cron
		assert_line 'ElbowroomStatus = "ok"'
	done
	assert_equal "$(stat -c %a "elbowroom-cycle-$EUID")" 700
}

@test "only those who may write the ledger's folder can open the cycle's lock, even an earlier release's" {
	install -d -m 755 ledger
	install -m 660 /dev/null ledger/cycle.lock
	run -0 elbowroom cycle
	assert_equal "$(stat -c %a ledger/cycle.lock)" 600
	rm ledger/cycle.lock
	chmod g+w ledger
	[ "$EUID" -ne 0 ] || chown 123:456 ledger
	run -0 elbowroom cycle
	assert_equal "$(stat -c '%a %u:%g' ledger/cycle.lock)" "620 $(stat -c %u:%g ledger)"
}

@test "a cycle that has nowhere to put its lock runs, and says so" {
	configure "${DEFRAG[@]}" '[apply]' 'dry_run = yes' 'ledger ='
	ln -s bin "elbowroom-cycle-$EUID"
	run -0 --separate-stderr flock bin elbowroom cycle --schedd-cron
	assert_line 'ElbowroomStatus = "ok"'
	assert_regex "$stderr" "elbowroom-cycle-$EUID"
}

@test "a hung stage is stopped at the deadline, and the next cycle runs" {
	configure "${DEFRAG[@]}" '[apply]' 'dry_run = yes' "ledger = $PWD/ledger" 'deadline = 1s'
	stand_in snapshot 'trap "" TERM; exec sleep 600'
	run -1 elbowroom cycle
	assert_output 'cycle: snapshot was stopped at the deadline of 1s; find what is slow, or raise [apply] deadline'
	configure "${DEFRAG[@]}" '[apply]' 'dry_run = yes' "ledger = $PWD/ledger"
	stand_in snapshot 'cat snapshot.csv'
	run -0 elbowroom cycle
	run -0 grep -r defrag-on ledger
}

@test "a whole snapshot is acted on even though a schedd was silent" {
	stand_in snapshot 'cat snapshot.csv; echo "snapshot: s2 is silent" >&2; exit 1'
	run -1 elbowroom cycle
	assert_output 'snapshot: s2 is silent'
	run -0 grep -r defrag-on ledger
}

@test "a stage that fails or is killed gives one cause, and nothing is done" {
	stand_in snapshot 'echo "snapshot: no collector" >&2; exit 1'
	run -1 elbowroom cycle
	assert_output 'snapshot: no collector'
	stand_in snapshot 'head -n 5 snapshot.csv; kill -KILL $$'
	run -1 elbowroom cycle
	assert_output --partial 'the output of snapshot is cut off'
	assert_line 'cycle: snapshot ended with status 137'
	stand_in snapshot 'exit 0'
	run -1 elbowroom cycle
	assert_output --partial 'empty, where the output of snapshot should be'
	assert_equal "$(ls ledger)" $'cycle.failed\ncycle.lock'
}

@test "status and the metrics file show a cycle that failed before apply-drain, until one works" {
	local now
	now=$(date +%s)
	"$BUILD/bin/snapshot" --machines "$(recorded machines.ads)" --jobs "$(recorded jobs.ads)" --now "$now" >snapshot.csv
	configure "${DEFRAG[@]}" '[apply]' 'dry_run = yes' "ledger = $PWD/ledger" '[report]' "metrics_file = $PWD/my metrics/a.prom"
	mkdir 'my metrics'
	stand_in snapshot '[ ! -e down ] || { echo "snapshot: no collector" >&2; exit 1; }; cat snapshot.csv'
	touch down
	run -1 elbowroom cycle
	run -2 elbowroom status --format nagios
	assert_output --regexp 'no cycle has been recorded yet.*snapshot: no collector'
	assert grep -qx 'elbowroom_last_cycle_timestamp_seconds 0' 'my metrics/a.prom'

	rm down
	(umask 077 && elbowroom cycle)
	run -0 elbowroom status --format nagios
	assert_equal "$(<'my metrics/a.prom')" "$(elbowroom status --format prometheus)"
	assert_equal "$(stat -c '%a %n' 'my metrics'/*)" '644 my metrics/a.prom'

	touch down
	ln 'my metrics/a.prom' being-read
	run -1 elbowroom cycle
	run -1 elbowroom status --format nagios
	assert_output --regexp 'WARNING - Failed cycle: .* ago: snapshot: no collector'
	assert grep -qx 'elbowroom_last_cycle_failed 1' 'my metrics/a.prom'
	assert grep -qx "elbowroom_last_cycle_timestamp_seconds $now" 'my metrics/a.prom'
	assert grep -qx 'elbowroom_last_cycle_failed 0' being-read

	# A cycle that fails in part is in the ledger, which says the rest.
	stand_in snapshot 'cat snapshot.csv; exit 1'
	run -1 elbowroom cycle
	assert grep -qx 'elbowroom_last_cycle_failed 0' 'my metrics/a.prom'
}

# cannot_record FAULT REPAIR STATE MESSAGE: both are shell code. The ledger is a small disk of its
# own. Cycles run without root's power over files, and the metrics are on another disk.
cannot_record() {
	unshare -m true 2>/dev/null || skip 'it needs root, to mount a disk'
	mkdir disk
	stand_in snapshot "exec '$BUILD/bin/snapshot' --machines '$(recorded machines.ads)' --jobs '$(recorded jobs.ads)' --now \$EPOCHSECONDS"
	configure "${DEFRAG[@]}" '[apply]' 'dry_run = yes' "ledger = $PWD/disk/ledger" '[report]' "metrics_file = $PWD/a.prom"
	run unshare -m bash -c 'cycle() { setpriv --bounding-set -dac_override,-chown,-fowner elbowroom cycle; }
		mount -t tmpfs -o size=64k none disk && cycle || exit
		eval "$1"
		for _ in {1..50}; do cycle || break; done
		elbowroom status >text; echo "text $?"
		elbowroom status --format nagios; echo "nagios $?"
		cat a.prom
		eval "$2"
		cycle && elbowroom status >/dev/null; echo "repaired $?"' - "$1" "$2"
	assert_line 'text 1'
	assert_line "nagios $3"
	assert_line --regexp "^ELBOWROOM .*Failed cycle: .*$4"
	assert_line 'elbowroom_last_cycle_failed 1'
	assert_line "elbowroom_last_cycle_state $3"
	assert_line 'repaired 0'
	run -1 compgen -G "/dev/shm/elbowroom-*-${PWD//\//%}%*"
}

@test "status is not OK while the ledger's disk is full" {
	cannot_record 'cat /dev/zero >disk/fill' 'rm disk/fill' 1 'No space left'
}

@test "status is not OK while the ledger's disk is read-only" {
	cannot_record 'mount -o remount,ro disk' 'mount -o remount,rw disk' 1 'Read-only'
}

@test "status is not OK while the ledger is another account's" {
	cannot_record 'chown -R 123 disk/ledger' 'chown -R 0 disk/ledger' 1 'Permission denied'
}

@test "status is not OK while the ledger's folder is missing and cannot be made" {
	cannot_record 'rm -r disk/ledger; chmod 555 disk' 'chmod 755 disk' 2 'Permission denied'
}

@test "status believes no note of a failure that an unrelated account has left" {
	local spare=/dev/shm/elbowroom-0-${PWD//\//%}%ledger
	[ "$EUID" -eq 0 ] || skip 'it needs root'
	story-ledger ledger $((EPOCHSECONDS - 5)) <<<'cycle 0h 1s'
	mkdir "$spare"
	echo "$EPOCHSECONDS no collector" >"$spare/cycle.failed"
	run -1 elbowroom status --format nagios
	chown -R 123 "$spare"
	run -0 elbowroom status --format nagios
}

@test "metrics that cannot be written fail the cycle, after it has done its work" {
	configure "${DEFRAG[@]}" '[apply]' 'dry_run = yes' "ledger = $PWD/ledger" '[report]' "metrics_file = $PWD/nowhere/a.prom"
	run -1 elbowroom cycle
	assert_output "cycle: cannot write $PWD/nowhere/a.prom: No such file or directory"
	run -0 grep -r defrag-on ledger
}

@test "a ledger that cannot be made does not stop the cycle" {
	touch ledger
	run -1 elbowroom cycle --dry-run
	assert_line 'defrag-on: dry-run'
	assert_output --partial 'missing from the ledger'
}

@test "a wrong flag or config is exit 2" {
	run -2 elbowroom cycle --dry
	assert_output 'cycle: unknown flag --dry (see --help)'
	configure '[apply]' 'dedline = 1m'
	run -2 elbowroom cycle
	assert_output --partial 'elbowroom.ini:2: [apply] dedline: unknown setting'
}

@test "--schedd-cron prints every attribute, and only attributes, however the cycle goes" {
	run -0 --separate-stderr elbowroom cycle --schedd-cron --dry-run
	assert_line 'ElbowroomStatus = "ok"'
	assert_line 'ElbowroomMessage = ""'
	assert_line --regexp '^ElbowroomActions = [1-9]'
	assert_line 'ElbowroomDryRun = true'
	names=$(cut -d' ' -f1 <<<"$output")
	assert_equal "$names" "$(sed -n 's/^\.It Va //p' "$ROOT/cron/elbowroom-cycle.1")"

	stand_in apply-drain 'cat >/dev/null
		printf "%s\n" "action,drain,\"a,b\",failed,x" "action,mark,c,done,not failed,"
		printf "no \"x\"\\\\\nEvil = 1\n" >&2; exit 1'
	run -1 --separate-stderr elbowroom cycle --schedd-cron
	assert_line "ElbowroomMessage = \"no 'x''\""
	assert_line 'ElbowroomActions = 2'
	assert_line 'ElbowroomFailedActions = 1'
	assert_equal "$(cut -d' ' -f1 <<<"$output")" "$names"

	configure 'nonsense'
	run -2 --separate-stderr elbowroom cycle --schedd-cron
	assert_line 'ElbowroomStatus = "failed"'
	assert_equal "$(cut -d' ' -f1 <<<"$output")" "$names"
}

@test "--if-negotiator runs a cycle only where the master has a negotiator running" {
	configure "${DEFRAG[@]}" '[pool]' 'host = managers' '[apply]' 'dry_run = yes' "ledger = $PWD/ledger"
	local said
	for said in 'NEGOTIATOR = "Hold"' ''; do
		stand_in condor_who "echo '$said'"
		run -0 elbowroom cycle --if-negotiator
		assert_output ''
		run -0 elbowroom cycle --if-negotiator --schedd-cron
		assert_line 'ElbowroomStatus = "standby"'
		assert [ ! -e ledger ]
	done
	stand_in condor_who 'echo "MASTER = \"Alive\""; echo "NEGOTIATOR = \"Alive\""'
	run -0 elbowroom cycle --if-negotiator
	run -0 grep -r defrag-on ledger
}

@test "--if-negotiator fails if it cannot tell, or if the managers would not share their clearings" {
	stand_in condor_who 'echo "no LOG folder" >&2; exit 1'
	run -2 elbowroom cycle --if-negotiator
	assert_output --partial 'set [pool] host to the same name'
	configure '[pool]' 'host = managers' '[apply]' "ledger = $PWD/ledger"
	run -1 elbowroom cycle --if-negotiator
	assert_output 'cycle: cannot tell whether the negotiator runs here: no LOG folder'
}
