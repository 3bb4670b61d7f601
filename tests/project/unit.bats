#!/usr/bin/env bats
# The C unit tests, which lie in the folders of what they test.

load ../lib/common

@test "every unit test in C passes" {
	local source ran=0 failed=()
	cd "$BATS_TEST_TMPDIR"
	for source in "$ROOT"/tests/*/*.c; do
		source=${source#"$ROOT"/}
		[[ $source != tests/lib/* && $source != tests/fuzz/* ]] || continue
		echo "== $source"
		"$BUILD/${source%.c}" || failed+=("$source")
		ran=$((ran + 1))
	done
	assert_equal "${failed[*]}" ""
	assert [ "$ran" -gt 0 ]
}
