#!/usr/bin/env bats
# The command that dispatches to the programs.

load ../lib/common

# A copy of the command, beside stand-ins that say how they were called.
stand_ins() {
	OWN="$BATS_TEST_TMPDIR/own folder"
	mkdir "$OWN"
	cp "$BUILD/bin/elbowroom" "$OWN/"
	cat >"$OWN/snapshot" <<-'SCRIPT'
		#!/bin/sh
		printf '[%s]' "${0##*/}" "$@"
		printf '\n%s\n%s\n' "$ELBOWROOM_CONFIG" "$PATH"
		exit 7
	SCRIPT
	chmod +x "$OWN/snapshot"
	cp "$OWN/snapshot" "$OWN/cycle"
}

@test "a program gets its words as they are, and its folder first on PATH" {
	stand_ins
	ln -s "$OWN/elbowroom" "$BATS_TEST_TMPDIR/link"
	run -7 "$BATS_TEST_TMPDIR/link" snapshot --jobs 'a b' '' --config own.ini --version
	assert_line -n 0 '[snapshot][--jobs][a b][][--config][own.ini][--version]'
	assert_line -n 2 "$OWN:$PATH"
}

@test "with no PATH, a program gets the system's and not the current folder" {
	stand_ins
	run -7 env -u PATH "$OWN/elbowroom" snapshot
	assert_line -n 2 "$OWN:/usr/bin:/bin:/usr/sbin:/sbin"
}

@test "--config reaches a script through the environment, wherever it stands" {
	local call
	stand_ins
	for call in '--config x.ini cycle -v' 'cycle --config x.ini -v' 'cycle -v --config=x.ini'; do
		# shellcheck disable=SC2086
		run -7 "$OWN/elbowroom" $call
		assert_line -n 0 '[cycle][-v]'
		assert_line -n 1 x.ini
	done
	run -2 "$OWN/elbowroom" cycle --config
	assert_output 'elbowroom: --config needs a value (see --help)'
}

@test "a mistyped command is refused with the nearest one" {
	run -2 elbowroom snapshto
	assert_output 'elbowroom: unknown command "snapshto" (did you mean snapshot?)'
	run -2 elbowroom plan
	assert_output --partial 'did you mean plan-drain?'
	run -2 elbowroom ../../../bin/true
	assert_output 'elbowroom: unknown command "../../../bin/true" (see --help)'
	run -2 elbowroom --dry-run cycle
	assert_output --partial "a command's flags go after it"
	run -2 elbowroom
	assert_line 'elbowroom: name a command'
}

@test "a program missing from the folder is named, and not looked for on PATH" {
	stand_ins
	run -1 "$OWN/elbowroom" plan-drain
	assert_output "elbowroom: cannot run $OWN/plan-drain: No such file or directory"
}

@test "every command that is built is in the help and the man page, and has --help and --version" {
	local path name
	for path in "$BUILD"/bin/* setting; do
		name=${path##*/}
		[ "$name" != elbowroom ] || continue
		run -0 elbowroom --help
		assert_line --regexp "^  $name  "
		assert grep -qE "^\.It Cm $name( |$)" "$ROOT/cmd/elbowroom/elbowroom.1"
		run -0 elbowroom "$name" --help
		assert_line -n 0 --partial "usage: elbowroom $name"
		run -0 elbowroom help "$name"
		assert_line -n 0 --partial "usage: elbowroom $name"
		run -0 elbowroom "$name" --version
		assert_output --regexp 'elbowroom\)? [0-9]+\.[0-9]+\.[0-9]+$'
	done
}

@test "setting prints values as a script wants them, or none at all" {
	configure '[plan]' 'lease = 10 min' 'evict = On'
	run -0 elbowroom setting lease evict method
	assert_output $'600\nyes\nreserve'
	run -2 elbowroom setting lease evcit
	assert_output 'elbowroom: evcit: unknown setting (did you mean evict?)'
	run -0 elbowroom --config /dev/null setting lease
	assert_output 900
	run -1 bash -c 'elbowroom setting lease >/dev/full'
	assert_output --partial 'cannot write to standard output'
}

@test "setting with no name checks the config file" {
	configure '[plan]' 'lease = 10m'
	run -0 elbowroom setting
	assert_output "$ELBOWROOM_CONFIG: no errors"
	configure '[plan]' 'lease = soon'
	run -2 elbowroom setting
	assert_output --partial "$ELBOWROOM_CONFIG:2"
}
