#!/usr/bin/env bats
# The C unit tests in tests/unit.

load common

@test "every program in tests/unit passes" {
	local source name failed=()
	cd "$BATS_TEST_TMPDIR"
	# With no source there, the pattern itself is taken for a name, and fails.
	for source in "$ROOT"/tests/unit/*.c; do
		name=$(basename "$source" .c)
		echo "== $name"
		"$BUILD/tests/unit/$name" || failed+=("$name")
	done
	assert_equal "${failed[*]}" ""
}
