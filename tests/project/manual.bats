#!/usr/bin/env bats
# The manual keeps up with the programs.

load ../lib/common

setup() {
	cd "$ROOT" || return
}

@test "every message on the troubleshooting page is one that a program has" {
	local source=$BATS_TEST_TMPDIR/source words count=0
	# C strings that go on over several lines are joined.
	cat cmd/*/*.c common/*/*.c cron/* | sed -zE 's/"\n *"//g' >"$source"
	# shellcheck disable=SC2016
	while IFS= read -r words; do
		assert grep -qF -- "$words" "$source"
		count=$((count + 1))
	done < <(grep '^| `' docs/troubleshooting.md | cut -d'|' -f2 | grep -o '`[^`]*`' | tr -d '`' | sed 's/…/\n/g')
	assert [ "$count" -ge 50 ]
}

@test "every link between the pages leads to a file" {
	local page target missing=()
	for page in README.md docs/*.md; do
		while read -r target; do
			[ -e "$(dirname "$page")/$target" ] || missing+=("$page:$target")
		done < <(grep -oP '\]\(\K[^):#]+(?=[)#])' "$page")
	done
	assert_equal "${missing[*]}" ''
}

@test "docs/codes.md lists each reason code that a program has, and no other" {
	local source=$BATS_TEST_TMPDIR/source made listed code
	cat cmd/*/*.[ch] common/*/*.[ch] | tr '\n' ' ' >"$source"
	made=$(grep -oP '(REASON\([^,]+,|STOP\(\w+,|struct reason(\)| \w+ = )\{|code =)\s*"\K[a-z-]+(?=")' "$source" | sort -u)
	# shellcheck disable=SC2016
	listed=$(grep '^| `' docs/codes.md | cut -d'|' -f2 | grep -o '`[^`]*`' | tr -d '`' | sort -u)
	assert [ "$(wc -l <<<"$made")" -ge 30 ]
	assert_equal "$(comm -23 <(echo "$made") <(echo "$listed"))" ''
	for code in $listed; do
		assert grep -qF "\"$code\"" "$source"
	done
}
