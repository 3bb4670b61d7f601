#!/usr/bin/env bats
# The manual keeps up with the programs.

load ../lib/common
load ../lib/project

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
	assert [ "$count" -ge 25 ]
}

@test "every link between the pages leads to a file, and to a heading in it" {
	run -0 broken_links .
	assert_output ''
}

# settings: the name of each, in elbowroom.ini and in execute.conf.
settings() {
	sed -n 's/^;\(\w*\) =.*/\1/p' etc/elbowroom.ini
	sed -n '/^## Settings/,/^## /s/^\(\w*\) =.*/\1/p' etc/condor/execute.conf
}

@test "each setting has a comment above it, and the man page has those very words" {
	local name file words page
	page=$(sed '/^\./d' "$BUILD/elbowroom.ini.5" | tr -d ' \n')
	assert [ "$(settings | wc -l)" -ge 37 ]
	for name in $(settings); do
		file=etc/elbowroom.ini
		[[ $name != ELBOWROOM_* ]] || file=etc/condor/execute.conf
		words=$(awk -v name="$name" '$1 == name || $1 == ";" name { print text; exit }
			{ text = sub(/^# /, "") ? text $0 : "" }' "$file" | tr -d ' ')
		[[ -n $words && $page == *"$words"* ]] || fail "$name is not explained in $file and the man page"
	done
}

@test "no other page lists the settings or repeats a default" {
	local names
	names=$(settings | paste -sd'|')
	run -1 grep -nE -e '^\|[^|]*\bsettings? \| (default|meaning) \|' \
		-e "\`($names)\`( \([0-9]|: [0-9].* by default)" -e "^\\.It (Ic|Ev) ($names)( |\$)" \
		README.md docs/*.md cmd/*/*.1 cron/*.1 etc/elbowroom.ini.5.in
}

@test "docs/codes.md lists each reason code that a program has, and no other" {
	local source=$BATS_TEST_TMPDIR/source made listed code
	cat cmd/*/*.[ch] common/*/*.[ch] | tr '\n' ' ' >"$source"
	made=$(grep -oP '(REASON\([^,]+,|STOP\(\w+,|struct reason(\)| \w+ = )\{|code =)\s*"\K[a-z-]+(?=")' "$source" | sort -u)
	# shellcheck disable=SC2016
	listed=$(grep '^- `' docs/codes.md | cut -d: -f1 | grep -o '`[^`]*`' | tr -d '`' | sort -u)
	assert [ "$(wc -l <<<"$made")" -ge 30 ]
	assert_equal "$(comm -23 <(echo "$made") <(echo "$listed"))" ''
	for code in $listed; do
		assert grep -qF "\"$code\"" "$source"
	done
}

@test "each flag in a command's help is in its man page, or is one that all commands take" {
	local page name flag count=0
	for page in cmd/*/elbowroom-*.1 cron/*.1; do
		name=${page##*/elbowroom-}
		for flag in $(elbowroom "${name%.1}" --help | sed -nE 's/^  --([a-z-]+).*/\1/p'); do
			[[ $flag =~ ^(config|help|version)$ ]] || grep -qE -- "(Fl|,|\|) -$flag( |\$)" "$page" ||
				fail "$page lacks --$flag"
			count=$((count + 1))
		done
	done
	assert [ "$count" -ge 60 ]
}
