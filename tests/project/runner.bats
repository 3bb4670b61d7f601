#!/usr/bin/env bats
# What `make check` counts, and what it installs.

load ../lib/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# suite NAME BODY...: a suite with a test for each body.
suite() {
	local body number=0
	for body in "${@:2}"; do
		printf '@%s "%s %d" {\n%s\n}\n' test "$1" $((number += 1)) "$body"
	done >"$1.bats"
}

# The bats that runs this test must not be seen by the one under test.
runner() {
	env -i PATH="${PATH//"$BATS_LIBEXEC:"/}" TMPDIR="$BATS_TEST_TMPDIR" "$ROOT/tests/run" "$@" 3>&-
}

@test "the runner counts passes and failures, and says skips aloud" {
	suite good true 'skip "no such luck"'
	suite bad false true
	run -0 runner good.bats
	assert_line --regexp '^SKIPPED: good 2.*: no such luck$'
	assert_equal "${lines[-1]}" '1 passed, 0 failed'
	run -1 runner good.bats bad.bats
	assert_line --regexp '^FAILED: bad 1'
	assert_equal "${lines[-1]}" '2 passed, 1 failed'
}

@test "the runner fails on no suite, an empty or missing one, and a test that vanishes" {
	run -1 runner
	assert_equal "${lines[-1]}" '0 passed, 1 failed'
	suite empty
	# shellcheck disable=SC2016
	suite killed true 'kill -KILL $$'
	run -1 runner empty.bats missing.bats killed.bats
	assert_line 'FAILED: empty.bats is missing, or has no tests'
	assert_line 'FAILED: bats reported 1 of 2 tests of killed.bats'
	assert_equal "${lines[-1]}" '1 passed, 3 failed'
}

@test "the runner prints a result while other tests run, and runs each live test once" {
	# shellcheck disable=SC2016
	local awaits='for _ in {1..600}; do grep -q "^ok . $1" said && return; sleep 0.1; done; false'
	mkdir live bin
	# With no namespaces, no pool is installed.
	ln -s /bin/false bin/unshare
	ln -s /bin/false bin/sudo
	suite 'live/a (b)' "set -- plain; $awaits" true false
	suite plain "set -- 'live/a (b) 2'; $awaits"
	PATH=$PWD/bin:$PATH runner 'live/a (b).bats' plain.bats >said || [ $? -eq 1 ]
	run -0 cat said
	assert_line -n 0 1..4
	assert_line --regexp '^ok [34] live/a \(b\) 1'
	assert_line --regexp '^FAILED: live/a \(b\) 3'
	assert_equal "${lines[-1]}" '3 passed, 1 failed'
}

@test "the runner fails if bats does after its tests, or never runs" {
	suite good true
	mkdir bin
	printf '#!/bin/sh\necho ok 1 good; exit 3\n' >bin/bats
	chmod +x bin/bats
	PATH=$PWD/bin:$PATH run -1 runner good.bats
	assert_line 'FAILED: bats ended with status 3 after good.bats'
	ln -s /bin/false bin/xargs
	PATH=$PWD/bin:$PATH run -1 runner good.bats
	assert_line 'FAILED: bats never reported on good.bats'
	assert_equal "${lines[-1]}" '0 passed, 1 failed'
}

@test "deps installs only what is lacking, through sudo unless it is root" {
	local name
	mkdir bin
	for name in bash cat env flock sort clang-format clang-tidy; do
		ln -s "$(command -v "$name" || echo /bin/true)" "bin/$name"
	done
	printf '#!/bin/sh\necho 1000\n' >bin/id
	chmod +x bin/id
	run -1 env PATH="$PWD/bin" "$ROOT/mk/deps" lint
	assert_output "deps: install this system's equivalents of these Debian packages: mandoc shellcheck"
	ln -s /bin/false bin/apt-get
	run -1 env PATH="$PWD/bin" "$ROOT/mk/deps" lint
	assert_output 'deps: as root, run: apt-get install mandoc shellcheck'
	printf '#!/bin/sh\necho "$*" >>asked\n' >bin/sudo
	chmod +x bin/sudo
	run -0 env PATH="$PWD/bin" "$ROOT/mk/deps" lint
	run -0 cat asked
	assert_line -n 0 --regexp 'apt-get .* update$'
	assert_line -n 1 --regexp 'apt-get .* install -y --no-install-recommends mandoc shellcheck$'
}

@test "make bench runs every benchmark" {
	local target count=0
	run -0 env MAKEFLAGS= make -C "$ROOT" --print-data-base --dry-run clean
	run -0 grep '^bench' <<<"$output"
	# bench-NAME-VARIANT is a way to work on bench-NAME, such as tuning it.
	while read -r target; do
		assert_line --regexp "^bench:.* $target( |\$)"
		count=$((count + 1))
	done < <(grep -oE '^bench-[a-z]+:' <<<"$output" | tr -d :)
	assert [ "$count" -ge 2 ]
}
