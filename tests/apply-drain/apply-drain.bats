#!/usr/bin/env bats
# apply-drain against fake tools: what it refuses, and how it meets faults.
# Faults are shell code; bats sets $stderr; each test has its own $NOW.
# shellcheck disable=SC1003,SC2016,SC2030,SC2031,SC2154

load ../lib/common
load ../lib/plans
load ../lib/applying

@test "a drain follows its marks, and repeats the protection test unless evict = yes" {
	settings '[pool]' 'collector = cm:9618' '[plan]' 'lease = 20m'
	apply 0 "$(action drain slot1@a)"
	assert_outcomes 'done'
	run cat "$FAKE/calls"
	assert_line -n 0 'condor_update_machine_ad -pool cm:9618 -name <sock@a>'
	assert_line -n 1 --regexp '^condor_drain -pool cm:9618 -graceful -resume-on-completion -start false -reason elbowroom.* -check .*ElbowroomProtected =\?= true <sock@a>$'
	run cat "$FAKE/a.marks"
	assert_line 'ElbowroomMemoryMb = 1024'
	assert_line 'ElbowroomDemand = "d1"'
	assert_line "ElbowroomLease = $((NOW + 1200))"
	assert_line 'ElbowroomEvicts = false'

	settings '[plan]' 'evict = yes' '[demand]' 'wide = RequestCpus > 4' 'runtime_limit = MY.Minutes * 60'
	apply 0 "$(action drain slot1@b)"
	grep -qx 'ElbowroomJobIsWide = TARGET.RequestCpus > 4' "$FAKE/b.marks"
	grep -qx 'ElbowroomJobLimit = min({ *TARGET.Minutes \* 60, *TARGET.AllowedExecuteDuration *})' "$FAKE/b.marks"
	assert_called '1 GB <sock@b>'
	grep -qx 'ElbowroomEvicts = true' "$FAKE/b.marks"
}

@test "an empty mark is written only to replace one that the machine has" {
	echo 'ElbowroomReady = 5' >"$FAKE/a.marks"
	apply 0 "$(action mark slot1@a)"
	run cat "$FAKE/a.marks"
	assert_line 'ElbowroomReady = undefined'
	refute_line --partial ElbowroomUnseen
}

@test "a drain that the startd's check refuses leaves the machine reserved, and is no failure" {
	fault drain 'echo "Draining check expression is false, error code 10003" >&2; exit 1'
	apply 0 "$(action drain slot1@a)"
	assert_codes would-evict
	grep -q '^ElbowroomVerdict = ifThenElse' "$FAKE/a.marks"
}

@test "with evict = no nothing drains on a machine that lacks this release's execute.conf" {
	sed -i 's/Version = 3/Version = 2/' "$FAKE/a.slot"
	apply 1 "$(action drain slot1@a)"
	assert_codes no-execute-conf
	refute_called condor_drain
	settings '[plan]' 'evict = yes'
	apply 0 "$(action drain slot1@a)"
	assert_called condor_drain
}

@test "unreserve ends the lease and the clearing now, whatever its row says" {
	local until
	for until in '' $((NOW + 999)); do
		apply 0 "$(action unreserve slot1@a "until=$until")"
		run cat "$FAKE/a.marks"
		assert_line "ElbowroomUntil = $NOW"
		assert_line "ElbowroomEnded = $NOW"
	done
}

@test "a bad row anywhere stops the whole plan, with its line and cause" {
	local row cause
	while IFS='>' read -r row cause; do
		apply 1 "$(action drain slot1@a)" "$row"
		assert_said "standard input:4: $cause"
		assert_output ''
	done <<-ROWS
		action=drian|machine=slot1@b>column action: "drian" is none of
		action=drain|machine=>column machine: drain needs a slot's name
		action=drain|machine=slot1@>column machine: drain needs a slot's name
		action=drain|machine=$(printf '%02000d' 0)>column machine: longer than the limit
		action=cancel|machine=slot1@a>a second action for slot1@a
		action=defrag-off|machine=slot1@b>column machine: defrag-off is for the whole pool
		$(action reserve slot1@b)>column until: reserve needs the end of its lease
		$(action renew slot1@b cpus= until=$((NOW + 99)))>column cpus: renew needs the cores
		$(action reserve slot1@b ended=1 until=$((NOW + 99)))>column ended: reserve has no effect
		$(action mark slot1@b cpus=eight)>column cpus:
	ROWS
	refute_called condor
	assert [ ! -e ledger ]
}

@test "a plan that is cut off, empty, stale or from the future is refused" {
	write_plan "$(action drain slot1@a)" | sed '$d' >cut.csv
	run -1 apply-drain <cut.csv
	assert_output --partial 'standard input:3: no `end` row'
	run -1 apply-drain </dev/null
	assert_output --partial 'standard input:1: empty'
	NOW=$((NOW + 2000))
	apply 1 "$(action drain slot1@a)"
	assert_said 'in the future'
	NOW=$((NOW - 2900))
	apply 1 "$(action drain slot1@a)"
	assert_said 'longer than the lease of 15m'
	run -0 apply-drain --dry-run <plan.csv
	assert_outcomes dry-run
	refute_called condor
}

@test "a plan works after a spreadsheet has saved it and somebody changed a machine" {
	write_plan "$(action drain slot1@a startd=a 'address=<sock@a>')" |
		sed 's/slot1@a/slot1@b /; s/,drain,/,Drain,/; 1s/^/\xef\xbb\xbf/; s/$/\r/' |
		head -c -2 >plan.csv
	run -0 apply-drain <plan.csv
	assert_called 'condor_update_machine_ad -name <sock@b>'
	assert_called 'GB -check'
	assert [ ! -s "$FAKE/a.marks" ]
}

@test "one failure does not stop the rest, and is a message and exit 1" {
	fault drain '[ "$startd" != a ] || { echo "error code 10001: already draining" >&2; exit 1; }'
	apply 1 "$(action mark slot1@gone)" "$(action drain slot1@a)" "$(action drain slot1@b)" \
		action=defrag-off
	assert_outcomes failed failed 'done' 'done'
	assert_codes tool-failed tool-failed
	assert_said 'slot1@gone: condor_status: Error: Failed to locate startd gone'
	assert_said 'slot1@a: condor_drain: error code 10001'
	run -0 grep -r 'already draining' ledger
}

@test "a change that was accepted but did not take effect is a failure" {
	draining b elbowroom 1
	machine c
	fault drain 'exit 0'
	fault update_machine_ad '[ "$startd" != c ] || exit 0'
	apply 1 "$(action drain slot1@a)" "$(action cancel slot1@b)" "$(action mark slot1@c)"
	assert_codes no-effect no-effect no-effect
	assert_regex "$(sort <<<"$stderr")" 'slot1@b: .*cancel.*slot1@a: .*drain.*slot1@c: .*marks'
}

@test "without its marks a drain does not start, but a cancel goes ahead" {
	draining b elbowroom 1
	fault update_machine_ad 'exit 1'
	apply 1 "$(action drain slot1@a)" "$(action cancel slot1@b drain_id=1)"
	assert_outcomes failed failed
	refute_called -graceful
	assert_called '-cancel -request-id 1 <sock@b>'
}

@test "only our own drain is cancelled, even when another has the same request id" {
	machine c
	machine d
	draining a 'kernel update' 1
	draining b 'Defrag site@cm' 1
	draining c 'elbowroom: room' 2
	draining d 'Defrag elbowroom@cm' 1
	settings '[plan]' 'method = drain'
	mapfile -t cancels < <(for name in a b c d; do action cancel "slot1@$name" drain_id=1; done)
	apply 0 "${cancels[@]}"
	assert_outcomes skipped skipped skipped 'done'
	assert_codes other-drain other-drain later-cycle
	assert_equal "$(grep condor_drain "$FAKE/calls")" 'condor_drain -cancel -request-id 1 <sock@d>'

	settings '[plan]' 'method = defrag'
	apply 0 "${cancels[@]}"
	assert_outcomes skipped skipped skipped 'done'
	settings '[plan]' 'method = defrag' 'steer_defrag = no' 'evict = yes'
	apply 0 "${cancels[@]}"
	assert_outcomes skipped 'done' skipped 'done'
}

@test "nothing starts beside another's drain or another host's clearing" {
	draining a 'kernel update' 1
	printf '%s\n' 'ElbowroomHost = "there"' "ElbowroomUntil = $((NOW + 900))" >"$FAKE/b.marks"
	apply 0 "$(action drain slot1@a)" "$(action reserve slot1@b until=$((NOW + 900)))"
	assert_outcomes skipped skipped
	assert_codes other-drain other-host
	refute_called condor
}

@test "a plan applied again, at once or after later cycles, changes nothing" {
	apply 0 "$(action drain slot1@a)" "$(action reserve slot1@b until=$((NOW + 900)))"
	cp plan.csv first.csv
	run -0 apply-drain <first.csv
	assert_equal "$(grep -c condor_drain "$FAKE/calls")" 1

	later=$((NOW + 5))
	actions=("$(action cancel slot1@a ready=$later)" "$(action unreserve slot1@b ended=$later)")
	NOW=$later apply 0 "${actions[@]}"
	: >"$FAKE/calls"
	run -0 apply-drain <first.csv
	assert_outcomes skipped skipped
	refute_called condor
}

@test "marks that make no sense do not keep a drain from being cancelled" {
	draining a elbowroom 1
	printf '%s\n' 'ElbowroomSince = 99999999999' 'ElbowroomReady = "soon"' 'ElbowroomEnded = -1' \
		'ElbowroomMethod = { 1 }' >"$FAKE/a.marks"
	apply 0 "$(action cancel slot1@a)"
	assert_outcomes 'done'
	assert_called '-cancel -request-id 1 <sock@a>'
}

@test "a reservation that the machine would ignore is a failure" {
	sed -i /HasElbowroom/d "$FAKE/a.slot"
	apply 1 "$(action reserve slot1@a until=$((NOW + 900)))"
	assert_codes no-execute-conf
	echo 'START = TARGET.Owner != "nobody"' >>"$FAKE/b.slot"
	apply 1 "$(action reserve slot1@b until=$((NOW + 900)))"
	assert_codes start-replaced
	assert [ ! -s "$FAKE/b.marks" ]
	echo 'START = MY.ElbowroomRefuses =!= true' >>"$FAKE/b.slot"
	apply 0 "$(action reserve slot1@b until=$((NOW + 900)))"
}

@test "in a pause nothing starts, but clearings go on and end" {
	machine c
	draining b elbowroom 1
	touch pause
	apply 0 "$(action drain slot1@a)" "$(action cancel slot1@b)" \
		"$(action renew slot1@c until=$((NOW + 900)))" 'action=defrag-on|machines=slot1@a'
	assert_outcomes skipped 'done' 'done' 'done'
	refute_called @a
	run -0 grep -x 'DEFRAG_DRAINING_MACHINES_PER_HOUR = 0' "$FAKE/knobs"

	settings '[plan]' 'steer_defrag = no' 'evict = yes'
	apply 0 action=defrag-on
	assert_outcomes skipped
	assert [ ! -e "$FAKE/running" ]
}

@test "names stay text, in a real run and in a pasted dry run" {
	odd='$(touch${IFS}x);`id`'\''*&é'
	machine "$odd"
	machine c -fast@c
	apply 0 "$(action drain "slot1@$odd" 'owner=a"b\c, $(LOG)\')" "$(action drain -fast@c)"
	assert_outcomes 'done' 'done'
	assert_called " <sock@$odd>"
	assert_called ' <sock@c>'
	refute_called -fast

	# The dry run goes by name.
	sed 's/ [^ ]*$//' "$FAKE/calls" | sort >real
	cp "$FAKE/$odd.marks" marks
	: >"$FAKE/calls"
	fault status '[[ $* != *"-af MyAddress" ]] || { echo "<sock@$startd>"; exit; }'
	apply-drain --dry-run --format text <plan.csv | sed -n 's/^    //p' >pasted
	refute_called condor
	bash -e pasted
	sed 's/ [^ ]*$//' "$FAKE/calls" | sort | diff real -
	assert_called " slot1@$odd"
	refute_called -fast
	diff <(grep -v " = undefined$" marks) <(grep -v " = undefined$" "$FAKE/$odd.marks")
	assert_equal "$(find . -name x)" ''
}

@test "a hung machine delays none of 200 others" {
	# The hung one comes first, and answers only when all the others are done.
	local actions=("$(action mark slot1@a)") i
	for i in {1..200}; do
		machine "n$i"
		actions+=("action=mark|machine=slot1@n$i|cpus=8")
	done
	fault update_machine_ad 'if [ "$startd" = a ]; then
		until [ "$(grep -c "name <sock@n" calls)" -eq 200 ]; do sleep 0.2; done; fi'
	settings '[pool]' 'timeout = 2m'
	apply 0 "${actions[@]}"
	assert_equal "$(rows action outcome <<<"$output" | grep -c 'done')" 201
}

@test "a machine that never answers fails its action at the timeout" {
	fault update_machine_ad '[ "$startd" != a ] || exec sleep 600'
	settings '[pool]' 'timeout = 5s'
	apply 1 "$(action mark slot1@a)"
	assert_codes tool-failed
	assert_regex "$stderr" 'slot1@a.*condor_update_machine_ad.* 5s'
}

@test "a condor_defrag that is not ours is not switched off" {
	touch "$FAKE/running"
	fault status '[[ $* != *"^elbowroom"* ]] || exit 0'
	apply 0 action=defrag-off
	refute_called condor_off
}

@test "the daemon's orders and the machines' actions do not wait for each other" {
	fault update_machine_ad 'until [ -e knobs ]; do sleep 0.1; done'
	apply 0 "$(action mark slot1@a)" 'action=defrag-on|machines=slot1@a'
	fault update_machine_ad ''
	fault off 'until [ -s b.marks ]; do sleep 0.1; done'
	apply 0 "$(action mark slot1@b)" action=defrag-off
	touch "$FAKE/running"
	fault off 'kill -KILL $PPID'
	apply 1 "$(action mark slot1@b)" action=defrag-off
	assert_outcomes 'done' failed
	assert_codes tool-failed
	assert_regex "$stderr" 'condor_defrag.*killed'
}

@test "no more than \`parallel\` commands run at once, and stops come before starts" {
	draining b elbowroom 1
	settings '[apply]' 'parallel = 1'
	apply 0 "$(action drain slot1@a)" "$(action cancel slot1@b)"
	assert_equal "$(awk '{ print $NF }' "$FAKE/calls" | xargs)" '<sock@b> <sock@b> <sock@a> <sock@a>'
}

@test "a ledger that cannot be written stops no action" {
	touch ledger
	apply 1 "$(action drain slot1@a)"
	assert_outcomes 'done'
	assert_said 'this cycle is missing from the ledger'
	run -0 apply-drain --ledger '' <plan.csv
	run -0 apply-drain --ledger elsewhere <plan.csv
	assert [ -d elsewhere ]
}

@test "dry_run = yes runs nothing, and the ledger says so" {
	settings '[apply]' 'dry_run = yes'
	apply 0 "$(action drain slot1@a)" 'action=defrag-on|machines=slot1@b'
	assert_outcomes dry-run dry-run
	assert_output --partial 'condor_on -name ""$master"" -daemon defrag'
	refute_called condor
	assert_equal "$(cat ledger/*.csv | rows action outcome | xargs)" 'dry-run dry-run'
}

@test "condor_defrag ends a drain only when the custom resources are free too" {
	apply 0 "$(action mark slot1@a custom=licenses=3 method=defrag)" 'action=defrag-on|machines=slot1@a'
	local free
	for free in 2 3; do
		cat "$FAKE/a.marks"
		printf '%s\n' 'Cpus = 8' 'Memory = 1024' 'Disk = 1' "Licenses = $free" ''
	done >slots.ads
	run -0 classad-eval slots.ads < <(sed -n 's/^DEFRAG_WHOLE_MACHINE_EXPR = //p' "$FAKE/knobs")
	assert_equal "${lines[*]}" 'false true'
}

@test "the daemon is switched on the named central manager, and gets only knobs it allows" {
	settings '[pool]' 'collector = far:9618' '[apply]' 'central_manager = boss@far'
	apply 0 'action=defrag-on|machines=slot1@a slot1@$(LOG)'
	assert_called 'condor_on -pool far:9618 -name boss@far -daemon defrag'
	run grep '^DEFRAG_REQUIREMENTS' "$FAKE/knobs"
	assert_output --partial "time() < $((NOW + 900)) "
	assert_output --partial slot1@a
	assert_output --partial ChildElbowroomProtected
	refute_output --partial '$(LOG)'
	assert_equal "$(cut -d' ' -f1 "$FAKE/knobs" | sort)" \
		"$(sed -n '/^DEFRAG.SETTABLE/,/^$/p' "$ROOT/etc/condor/central-manager.conf" |
			grep -o 'DEFRAG_[A-Z_]*' | sort)"
	apply 0 action=defrag-off
	assert_called 'condor_off -pool far:9618 -name boss@far -daemon defrag'
}

@test "a list of machines too long for one command is cut between names" {
	apply 0 "action=defrag-on|machines=$(seq -s ' ' -f 'slot1@node%05g.example.org' 2000)"
	run -0 grep -c 'node00001.example.org .*example.org", " ")' "$FAKE/knobs"
	refute_called node02000
}

@test "with steer_defrag = no the daemon is only switched" {
	printf '%s\n' 'MASTER defrag' 'Not defined' 12 >"$FAKE/master"
	settings '[plan]' 'steer_defrag = no' 'evict = yes'
	apply 0 action=defrag-on
	assert_called 'condor_on -name cm -daemon defrag'
	refute_called -rset
}

@test "a daemon that would not start at rest is not started" {
	local list name rate cause
	while IFS='|' read -r list name rate cause; do
		printf '%s\n' "$list" "$name" "$rate" >"$FAKE/master"
		apply 1 action=defrag-on
		assert_codes defrag-setup
		assert_said "$cause"
	done <<-'MASTERS'
		MASTER DEFRAG2|elbowroom|0|DEFRAG is not in DAEMON_LIST on cm; install central-manager.conf
		MASTER DEFRAG|Not defined|0|DEFRAG_NAME is not elbowroom on cm
		MASTER DEFRAG|elbowroom|5|would drain machines of its own choice
	MASTERS
	refute_called condor_on
}

@test "a daemon that does not start, take its orders or stop is a failure" {
	settings '[pool]' 'timeout = 5s'
	fault on 'exit 0'
	apply 1 action=defrag-on
	assert_codes no-effect
	assert_said MasterLog
	touch "$FAKE/running"
	fault reconfig 'exit 0'
	apply 1 action=defrag-on
	assert_codes no-effect
	assert_said orders
	fault off 'exit 0'
	apply 1 action=defrag-off
	assert_codes no-effect
	settings '[plan]' 'lease = 30s'
	NOW=$EPOCHSECONDS
	apply 1 action=defrag-on
	assert_codes defrag-setup
	assert_regex "$stderr" 'DEFRAG_INTERVAL.* 30\b.*lease'
}

@test "a startd is asked by address, and by name once if the plan has none or a wrong one" {
	local name
	for name in c d e; do machine $name; done
	settings '[apply]' 'parallel = 1'
	apply 0 "$(action mark slot1@a 'address=<sock@a>')" "$(action mark slot1@b)" \
		"$(action mark slot1@c 'address=<sock@gone>')" "$(action mark slot1@d 'address=<sock@a>')" \
		"$(action mark slot1@e address=-help)"
	assert_outcomes 'done' 'done' 'done' 'done' 'done'
	assert_equal "$(sed 's/<sock@\(.*\)>/\U\1/' "$FAKE/queries" | xargs)" 'A A b B GONE c C A d D e E'
}

@test "another host's clearing is its own while the lease runs, as the planner sees it" {
	printf '%s\n' 'ElbowroomHost = "there"' "ElbowroomSince = $((NOW - 5))" "ElbowroomUntil = $((NOW + 600))" >"$FAKE/a.marks"
	printf '%s\n' 'ElbowroomHost = "there"' "ElbowroomSince = $((NOW - 5))" "ElbowroomUntil = $((NOW - 1))" >"$FAKE/b.marks"
	apply 0 "$(action drain slot1@a)" "$(action drain slot1@b)"
	assert_outcomes skipped 'done'
	assert_codes other-host
}

@test "a daemon that cannot tell who asks is not said to need an ALLOW_ list" {
	local unknown='echo "AUTHENTICATE:1003:Failed to authenticate with any method" >&2; exit 1'
	fault update_machine_ad "$unknown"
	fault off "$unknown"
	touch "$FAKE/running"
	apply 1 "$(action mark slot1@a)" action=defrag-off
	assert_codes not-authenticated not-authenticated
	refute_regex "$stderr" ALLOW_
	fault update_machine_ad 'echo "SECMAN:2010:Received DENIED" >&2; exit 1'
	apply 1 "$(action mark slot1@a)"
	assert_codes not-authorised
	assert_said ALLOW_WRITE
}

@test "a condor_defrag that hangs or refuses is not taken to have stopped" {
	local complaint code
	while IFS='|' read -r complaint code; do
		fault config_val "[[ \$* != *-debug* ]] || echo '$complaint' >&2; exit 1"
		apply 1 action=defrag-off
		assert_codes "$code"
	done <<-'COMPLAINTS'
		condor_read(): timeout reading 5 bytes|tool-failed
		SECMAN:2010:Received "DENIED"|not-authorised
	COMPLAINTS
}
