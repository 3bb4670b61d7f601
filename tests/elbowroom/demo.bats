#!/usr/bin/env bats
# `make demo` and `elbowroom demo`.

load ../lib/common
load ../lib/project

setup_file() {
	# A call to HTCondor would leave a trace, and the user's own settings would be refused.
	local tool
	cd "$BATS_FILE_TMPDIR" || return
	mkdir bin
	for tool in status q history on off drain config_val update_machine_ad; do
		printf '#!/bin/sh\ntouch "%s/called"\n' "$PWD" >"bin/condor_$tool"
	done
	chmod +x bin/*
	echo nonsense >broken.ini
	PATH=$PWD/bin:$PATH ELBOWROOM_CONFIG=$PWD/broken.ini elbowroom demo 'a folder' >out 2>errors
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

part() {
	sed -n "/^==== $1\\./,/^==== $(($1 + 1))\\./p" out
}

@test "with wide jobs queued, the demo says why they wait and reserves machines" {
	run -0 part 1
	assert_line --regexp '^bob-8c-.* 2  8 cores.* blocked '
	assert_line --regexp '^bob-64c-.* nowhere .*64 cores'
	assert_line --regexp '^reserve +slot1@'
	assert grep -q condor_update_machine_ad 'a folder/commands.txt'
	refute_output --partial execute.conf
}

@test "the README's example is what why prints in the demo" {
	run -0 sed -n '/^\$ elbowroom why/,/^```/{//!p}' "$ROOT/README.md"
	assert_line --regexp '^  clearing '
	assert_equal "$output" "$(part 2 | sed -n '/^job 2\.0/,/^$/p')"
}

@test "the demo switches defrag on for wide jobs, and off for small jobs alone" {
	assert_equal "$(part 3 | grep -o '^defrag-o[nf]*')" $'defrag-on\ndefrag-off'
}

@test "the demo ends with a simulated day's status and report, and says where its HTML is" {
	run -0 part 4
	assert_line --regexp '^OK: the last cycle ran '
	assert_line --partial 'Drain report for Monday 2026-03-02'
	assert_line --regexp '^simulated: .* 1,440 cycles$'
	assert_equal "${lines[-1]}" "The report with its charts: $PWD/a folder/report.html"
	assert grep -q '<svg' 'a folder/report.html'
}

@test "the demo calls no HTCondor, warns of nothing, and is short enough to read" {
	assert [ ! -e called ]
	# On a slow machine, simulate shows its progress.
	assert_equal "$(grep -v '^simulate: run ' errors)" ''
	assert [ "$(wc -l <out)" -le 165 ]
}

@test "the demo leaves a folder that is in use alone" {
	run -2 elbowroom demo bin
	assert_output 'demo: bin is not empty'
}

@test "make demo runs it, and again over its own files" {
	local folder=$BATS_TEST_TMPDIR/build
	mkdir -p "$folder/demo"
	touch "$folder/demo/report.html"
	ln -s "$BUILD/bin" "$folder/bin"
	run -0 project_make demo BUILD="$folder"
	assert_equal "${lines[-1]}" "The report with its charts: $folder/demo/report.html"
}
