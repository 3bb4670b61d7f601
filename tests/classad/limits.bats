#!/usr/bin/env bats
# Any user writes job ads. One that is past a limit is unknown, and the cycle serves the rest.

load ../lib/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	MACHINES=$(recorded machines.ads) JOBS=$(recorded jobs.ads)
	configure '[plan]' 'method = defrag' 'evict = yes'
}

demands() {
	snapshot --machines "$MACHINES" --jobs "$JOBS" "$@" | analyze-demand >demand.csv
	rows demand owner,count,cpus,verdict,reason <demand.csv
}

# repeat COUNT TEXT
repeat() {
	awk 'BEGIN { for (i = ARGV[1]; i > 0; i--) printf "%s", ARGV[2] }' "$@"
}

# doubling COUNT FIRST NEXT: attributes A0 to ACOUNT. In NEXT, @ is the attribute before.
doubling() {
	local i
	echo "A0 = $2"
	for ((i = 1; i <= $1; i++)); do echo "A$i = ${3//@/A$((i - 1))}"; done
}

# judged VERDICT REASON: a wide job of mallory's, with the attributes on standard input, gets that
# verdict. Every other demand stays as it was, and the plan still makes room.
judged() {
	{
		awk -v RS= '/\nRequestCpus = 8\n/ { print; exit }' "$JOBS"
		printf '%s\n' 'Owner = "mallory"' 'ClusterId = 99' 'GlobalJobId = "pool.test#99.0#1"'
		cat
	} >mallory.ads
	[ -e before ] || demands >before
	# The limit of CPU time only turns a hang into a failure.
	(ulimit -t 20 && demands --jobs mallory.ads) >after 2>messages
	assert_equal "$(cat messages)" ""
	assert_equal "$(grep -v '^mallory' after)" "$(cat before)"
	run -0 grep '^mallory' after
	assert_output --regexp "^mallory\|1\|[0-9]+\|$1\|.*$2"
	assert [ "${#output}" -lt 500 ]
	run -0 rows action action < <(plan-drain <demand.csv)
	assert_line defrag-on
}

@test "long and deep expressions within the limits get a real verdict" {
	judged blocked '' <<<"Requirements = $(repeat 300 '(')true$(repeat 300 ')')"
	judged blocked '' <<<"Requirements = $(repeat 2000 'Machine != "bad.test" && ')true"
	judged blocked '' <<<"Requirements = $(repeat 60 '(A ?: 1 + ')1$(repeat 60 ')')"
	judged blocked '' < <(doubling 8 1 '@ + @' && echo 'Requirements = A8 == 256')
}

@test "deep nesting is unknown" {
	local opener
	for opener in '(' '!' '{' '[a=' 'f(' '1?1:' '1+'; do
		judged unknown 'nests more than 400 deep' <<<"Requirements = $(repeat 100000 "$opener")1"
	done
}

@test "an expression of too many parts is unknown" {
	judged unknown 'more than 50000 parts' <<<"Requirements = member(0, {$(repeat 60000 1,)0})"
}

@test "self-reference is unknown" {
	judged unknown 'refers to itself' <<<'Requirements = Requirements'
	judged unknown 'refers to itself' <<<$'Requirements = A\nA = B + 1\nB = A'
	judged unknown 'refers to itself' <<<$'Requirements = eval(A)\nA = "eval(A)"'
	judged unknown 'refers to itself' <<<$'Requirements = size(A.x) > 0\nA = {A}'
	judged unknown 'refers to itself' <<<'RequestMemory = RequestMemory * 2'
	judged unknown 'refers to itself' <<<'RequestCpus = TARGET.Requirements'
}

@test "a loop that only a machine's START enters is unknown" {
	judged unknown 'START of .*refers to itself' <<<$'Requirements = Machine == "pool.test" && TotalCpus == 32\nProjectX = ProjectX'
}

@test "exponential expansion is unknown" {
	judged unknown 'more than 200000 steps' < <(doubling 80 1 '@ + @' && echo 'Requirements = A80 > 0')
	judged unknown 'more than 200000 steps' < <(doubling 80 1 '@ + @' && echo 'RequestMemory = A80')
	judged unknown 'more than 200000 steps' \
		< <(doubling 80 '"x"' 'strcat(@, @)' && echo 'Requirements = size(A80) > 0')
	judged unknown 'more than 200000 steps' < <(doubling 80 '{}' '{@, @}' && echo 'Requirements = A80')
	judged unknown '(200000 steps|too long to match)' \
		< <(doubling 80 '"xx"' 'replaceAll("x", @, "xx")' && echo 'Requirements = A80 == ""')
}

@test "many clauses that are each within the limits are unknown together" {
	judged unknown 'matching it takes more than the limit on work' < <(
		doubling 13 'size(TARGET.Name)' '@ + @'
		echo "Requirements = $(seq -f 'A13 > -%g &&' 5000 | paste -sd ' ') true"
	)
}

@test "an owner's costly jobs have a limit together, which spares a plain job and other owners" {
	local n ad
	ad=$(awk -v RS= '/\nRequestCpus = 8\n/ { print; exit }' "$JOBS" && doubling 13 1 '@ + @')
	for n in {1..8}; do
		printf '%s\n' "$ad" 'Owner = "mallory"' "QDate = $n" \
			"Requirements = $(seq -f "A13 > -$n%g &&" 500 | paste -sd ' ') true" ''
	done >costly.ads
	printf '%s\n' "$ad" 'Owner = "mallory"' 'QDate = 9' 'Requirements = true' >>costly.ads
	demands >before
	run -0 demands --jobs costly.ads
	assert_equal "$(grep -v '^mallory' <<<"$output")" "$(cat before)"
	assert_equal "$(grep -c 'unknown|matching it takes more' <<<"$output")" 5
	assert_equal "$(grep -c "unknown|matching this owner's jobs takes more" <<<"$output")" 3
	assert_line --partial 'mallory|1|8|blocked|'
}

@test "a pathological regular expression is unknown" {
	judged unknown 'regular expression takes too long' \
		<<<"Requirements = regexp(\"^(a+)+\$\", \"$(repeat 60 a)b\")"
	judged unknown 'regular expression takes too long' \
		<<<"Requirements = regexp(\"a*a*a*a*a*[bc]\", \"$(repeat 100000 a)\")"
	judged unknown 'regular expression is too large' \
		<<<'Requirements = regexp("(((a{1,99}b){1,99}){1,99}){1,99}", Name)'
	judged unknown 'regular expression is too large' <<<"Requirements = regexp(\"$(repeat 9000 a)\", Name)"
}

@test "a huge string is unknown, and costs nothing where no expression reads it" {
	huge() { printf 'Note = "' && head -c "$1" /dev/zero | tr '\0' x && echo '"'; }
	judged unknown 'Note: .*longer than 1 MB' < <(huge 2M && echo 'Requirements = size(Note) > 0')
	judged unknown 'Note: .*longer than 1 MB' < <(huge 20M && echo 'Requirements = size(Note) > 0')
	judged blocked '' < <(huge 20M)
}
