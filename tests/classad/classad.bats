#!/usr/bin/env bats
# The ClassAd evaluator. tests/live/differential.bats compares it with HTCondor's.

load ../lib/common

setup() {
	GIVEN=$ROOT/tests/live/differential
	cd "$BATS_TEST_TMPDIR" || return
}

# values_are ADS [TARGET_ADS]: for each line of input, "EXPRESSION => VALUE".
values_are() {
	grep -v '^#' >wanted
	sed 's/ => .*//' wanted >expressions
	classad-eval "$@" <expressions >values
	paste expressions values | sed 's/\t/ => /' >got
	run diff wanted got
	assert_success
}

@test "operators and functions have HTCondor's values" {
	values_are "$GIVEN/my.ads" <"$GIVEN/values.txt"
}

@test "the manual lists just the functions that there are, and each has a test" {
	local name
	sed -nE 's/^    \{"([A-Za-z_]+)", "[a-zA-Z*]*", [A-Z].*/\1/p' "$ROOT"/common/classad/*.c | sort >built
	sed -n '/^## ClassAds/,/^## /s/^> //p' "$ROOT/docs/limits.md" | tr ' ' '\n' | sort >listed
	assert [ -s built ]
	assert_equal "$(cat listed)" "$(cat built)"
	while read -r name; do
		assert grep -q "\b$name(" "$GIVEN/values.txt"
	done <built
}

@test "a bare name is sought in its own ad first, and MY and TARGET swap in the other ad" {
	values_are "$GIVEN/my.ads" "$GIVEN/target.ads" <<-'EOF'
		Cpus => 8
		TARGET.Cpus => 2
		Disk => 1024
		MY.Disk => undefined
		TARGET.Memory => undefined
		TARGET.Needs => 10000
		TARGET.Fallback => 1024.75
		TARGET.Wish.Memory => 8192
		Fits && TARGET.Fits => true
		countMatches(TARGET.RequireGpus, Gpus) => 1
		countMatches(TARGET.RequireGpus, MY.Gpus) => 0
		countMatches(TARGET.RequireGpus, Gpus) * Cpus => 2
	EOF
}

@test "what the evaluator lacks is unknown by name, unless the result does not depend on it" {
	values_are "$GIVEN/my.ads" "$GIVEN/target.ads" <<-'EOF'
		userMap("groups", Owner) == "cms" => unknown (the function userMap() is not supported)
		isUndefined(random(2)) => unknown (the function random() is not supported)
		random(2) || true => unknown (the function random() is not supported)
		true || random(2) => true
		ifThenElse(Idle, 1, formatTime()) => 1
		string(Gpu0) => unknown (making a string of an ad is not supported)
		size(TARGET) => unknown (size() of a whole ad is not supported)
		parent.Cpus => unknown ('parent' is not supported while matching)
		int(1e30) => unknown (a real number does not fit in a whole number)
	EOF
}

@test "?: binds as in the release that wrote the ads, and is unknown when that decides and is not known" {
	local release
	for release in 23.9.6 23.10.1 25.0.0; do
		echo "CondorVersion = \"\$CondorVersion: $release 2025-01-01 \$\"" >"$release.ads"
	done
	values_are 23.9.6.ads <<<'1 ?: 2 + 3 => 1'
	values_are 23.10.1.ads <<<'1 ?: 2 + 3 => 4'
	values_are 25.0.0.ads 23.10.1.ads <<<'1 ?: 2 + 3 => 4'
	values_are 25.0.0.ads 23.9.6.ads <<-'EOF'
		1 ?: 2 + 3 => unknown (?: without brackets has a different value before HTCondor 23.10)
		undefined ?: 2 + 3 => 5
		(1 ?: 2) + 3 => 4
	EOF
}

@test "a malformed expression gets its column and the cause" {
	values_are "$GIVEN/my.ads" <<-'EOF'
		(Cpus > 1 => malformed (column 10: expected ')' but found the end)
		Cpus = 8 => malformed (column 6: expected an operator but found '=' (to compare, write ==))
		Cpus > 1 and Idle => malformed (column 10: expected an operator but found 'and')
		Memory > 8GB => malformed (column 10: a number cannot have a unit or letters in it)
		Cpus == 08 => malformed (column 9: a whole number cannot start with 0)
		Owner == "bob => malformed (column 10: the closing quote is missing)
		Cpus > $(WIDE) => malformed (column 8: a $(MACRO) is not expanded here)
		9223372036854775808 => malformed (column 1: the number does not fit in 64 bits)
		-9223372036854775809 => malformed (column 1: the number does not fit in 64 bits)
	EOF
	values_are "$GIVEN/my.ads" <<<$'Owner == \xe2\x80\x9cbob\xe2\x80\x9d => malformed (column 10: a curly quote; type a plain ")'
}

@test "a quoted name stays text" {
	local string
	# shellcheck disable=SC1003,SC2016
	for string in '") || true || ("' 'ends in \' '\"' $'two\nlines' '$(MACRO)'; do
		printf 'X = %s\nY = %s\n' "$(classad-quote "$string")" "$(classad-quote --config "$string")" >ad
		values_are ad <<<"size(X) == ${#string} && X =?= Y => true"
		refute grep -q '^Y.*\$' ad
	done
}
