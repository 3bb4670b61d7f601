#!/usr/bin/env bats
# The streams between the programs: damaged, edited, from other releases, and as documented.
# shellcheck disable=SC2016 # messages quote names in backticks

load ../lib/common

V1=$ROOT/tests/streams-v1
SECOND=$ROOT/tests/streams-0.2.0

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	configure '[pool]' 'host = here' '[plan]' 'method = reserve' '[apply]' 'dry_run = yes' 'ledger = ledger'
}

# refuses PROGRAM MESSAGE: it fails on standard input with that one line, a glob, and writes nothing.
refuses() {
	local status=0 said
	cat >input
	said=$("$1" <input 2>&1 >output) || status=$?
	# shellcheck disable=SC2053
	[[ $status == 1 && $said == "$1: standard input:"$2 && $said != *$'\n'* && ! -s output && ! -e ledger ]] ||
		fail "$1: status $status, $(wc -c <output) bytes of output, and: $said"$'\n'"not: $2"
}

# each_reader COMMAND: runs it with PROGRAM, a good input for it, and the program that writes that.
each_reader() {
	"$@" analyze-demand "$V1/snapshot.csv" snapshot
	"$@" plan-drain "$V1/demand.csv" analyze-demand
	"$@" apply-drain "$V1/plan.csv" plan-drain
}

# with KIND COLUMN VALUE FILE: the stream with that cell changed in the first row of that kind.
with() {
	# shellcheck disable=SC2016
	mlr --csv --infer-none put -s kind="$1" -s column="$2" \
		'begin { @done = false } if (!@done && $kind == @kind) { $*[@column] = "'"$3"'"; @done = true }' "$4"
}

line_of() { grep -n -m 1 "^$1," "$2" | cut -d: -f1; }

cut_off() {
	local size rows
	size=$(wc -c <"$2") rows=$(wc -l <"$2")
	refuses "$1" "1: empty, where the output of $3 should be" </dev/null
	head -n 1 "$2" | refuses "$1" "1: no \`end\` row: the output of $3 is cut off"
	head -n -1 "$2" | refuses "$1" "$((rows - 1)): no \`end\` row: the output of $3 is cut off"
	head -c $((size - 9)) "$2" | refuses "$1" "$rows: the row has * cells, * the stream is cut off"
	sed '/"/ { s/".*/"a/; q; }' "$2" | refuses "$1" '*: a quote is never closed: the stream is cut off'
}
@test "streams: one that is empty or cut off gets its line and the cause, and nothing is written" {
	each_reader cut_off
}

wrong_kind() {
	local other
	for other in "$V1"/*.csv; do
		[[ $other == "$2" ]] || refuses "$1" "2: this is the output of *, where that of $3 should be" <"$other"
	done
	printf 'Name = "slot1@n1"\nCpus = 8\n' | refuses "$1" "1: not the CSV*that $3 writes*"
	printf '[{"Name": "slot1@n1"}]\n' | refuses "$1" "1: not the CSV*that $3 writes*"
	analyze-demand --format text <"$V1/snapshot.csv" >table
	refuses "$1" "1: not the CSV*that $3 writes*" <table
	gzip -c "$2" | refuses "$1" '1: a NUL byte: the file is compressed*'
	gzip -dc "$ROOT/tests/ledger-v1.csv.gz" >day.csv
	refuses "$1" '[0-9]*: the row of kind `pool`*is missing' <day.csv
}
@test "streams: a file of the wrong kind is told from the right one" {
	each_reader wrong_kind
}

out_of_shape() {
	cat "$2" "$2" | refuses "$1" "$(($(wc -l <"$2") + 1)): a row follows the \`end\` row*"
	sed 2d "$2" | refuses "$1" '2: the row of kind `pool`*is missing'
	sed 2p "$2" | refuses "$1" '3: a second row of kind `pool`*'
	sed '3s/$/,/' "$2" | refuses "$1" '3: the row has * cells, but the header has *'
	sed '1s/,gpus,/,cpus,/' "$2" | refuses "$1" '1: the column cpus is there twice'
	sed '3s/,/,a"b/' "$2" | refuses "$1" '3: a stray quote in a cell'
	sed '2s/,1,17/,2,17/' "$2" | refuses "$1" '2: the stream has format 2, from a later elbowroom*'
	tr , ';' <"$2" | tr -d '"' | refuses "$1" '1: columns are separated by semicolons*'
	tr , '\t' <"$2" | tr -d '"' | refuses "$1" '1: columns are separated by tabs*'
}
@test "streams: one that is doubled, out of shape or of a later version is refused" {
	each_reader out_of_shape
}

@test "streams: a bad cell is named by line and column" {
	local kind column value cause file=$V1/demand.csv
	while IFS='|' read -r kind column value cause; do
		with "$kind" "$column" "$value" "$file" >edited.csv
		refuses plan-drain "$(line_of "$kind" "$file"): $cause" <edited.csv
	done <<-'EOF'
		machine|cpus|8.5|column cpus: "8.5" is not a whole number*
		job|started|1772452800000|column started: *from 0 to 1000000000000
		demand|count|-1|column count: "-1" is not a whole number*
		demand|priority|nan|column priority: "nan" is not a number
		demand|verdict|stuck|column verdict: "stuck" is none of: small fits blocked*
		demand|verdict||the demand has no verdict
		machine|draining|maybe|column draining: "maybe" is neither yes nor no
		match|classes|3-1|column classes: "3-1" is not a list*
		job|machine|n9|no row before this one describes the machine "n9"
	EOF
}

@test "streams: a pool that has lost a column or its machines, or has one twice, is refused" {
	local file=$V1/snapshot.csv first
	first=$(line_of machine "$file")
	sed '1s/,draining,/,drained,/' "$file" | refuses analyze-demand "$first: the header lacks the column draining*"
	sed "${first}p" "$file" | refuses analyze-demand "$((first + 1)): the machine slot1@n1 is there twice"
	grep -vE '^(machine|marks|job),' "$file" | refuses analyze-demand '[0-9]*: the output of snapshot lists no machine'
}

as_saved() {
	local edit
	"$1" <"$2" >clean.csv
	while read -r edit; do
		sed -E "$edit" "$2" | "$1" | cmp - clean.csv || fail "$1 after $edit"
	done <<-'EOF'
		s/$/\r/
		1s/^/\xef\xbb\xbf/
		1s/.*/\U&/; 1s/_/ /g
		s/$/,,/
		3s/$/\n\n,,,/
		s/,(8|8192),/,\1.0,/g
		s/,yes,/,TRUE,/g
		1s/$/,future/; 2,$s/$/,x/
		2{p; s/^pool/future/;}
	EOF
	head -c -1 "$2" | "$1" | cmp - clean.csv
	mlr --csv --infer-none --quote-all sort-within-records "$2" | "$1" | cmp - clean.csv
}
@test "streams: what editors, spreadsheets and later releases do to one changes nothing" {
	each_reader as_saved
}

@test "streams: names with commas, quotes, line ends and accents pass through whole" {
	with demand owner ' Zoë, \"=x\"\nand more' "$V1/demand.csv" | plan-drain >plan.csv
	csv-rows note owner <plan.csv >owners
	assert_equal "$(head -n 2 owners)" $' Zoë, "=x"\nand more'
	run analyze-demand --format text < <(with schedd schedd 'a\u001b[2Jb' "$V1/snapshot.csv")
	assert_success
	assert_output --partial 'Schedd a\x1b[2Jb did not answer'
}

@test "streams: no cell is a formula to a spreadsheet, and names and negative numbers pass unchanged" {
	local name cell
	while IFS='|' read -r name cell; do
		printf '%s\n' 'Owner = "bob"' "AccountingGroup = \"$name\"" 'ClusterId = 1' 'ProcId = 0' 'JobStatus = 1' \
			'RequestCpus = 2' 'RequestMemory = 128' 'Requirements = true' >jobs.ads
		configure '[demand]' 'priority = -1.5' '[plan]' 'method = reserve'
		snapshot --machines "$(recorded machines.ads)" --jobs jobs.ads | tee snapshot.csv |
			analyze-demand | tee demand.csv | plan-drain >plan.csv
		assert_equal "$(csv-rows group accounting_group,priority <snapshot.csv)" "$cell|-1.5"
		assert_equal "$(csv-rows demand accounting_group,priority <demand.csv)" "$cell|-1.5"
		assert_equal "$(csv-rows waiting accounting_group <plan.csv)" "$cell"
		apply-drain --dry-run --ledger ledger <plan.csv >outcome.csv
		assert_equal "$(cat ledger/*.csv | csv-rows waiting accounting_group)" "$cell"
		rm -r ledger
	done <<-'EOF'
		=cmd()|'=cmd()
		+a,b|'+a,b
		-1+cmd()|'-1+cmd()
		@x|'@x
		'=x|''=x
		'tis|''tis
		a=b|a=b
	EOF
}

@test "streams: a name that an earlier release wrote without a guard keeps its first character" {
	with demand owner "'tis" "$V1/demand.csv" | plan-drain | csv-rows note owner >owners
	assert_equal "$(head -n 1 owners)" "''tis"
	with demand owner ' \t=x,y' "$V1/demand.csv" | plan-drain | csv-rows note owner >owners
	assert_equal "$(head -n 1 owners)" $'\' \t=x,y'
}

@test "streams: a long run of commas is text inside quotes, and empty cells outside" {
	local commas=,,,,,,,,,,,,
	with demand owner "$commas"'\"'"$commas"'\n'"$commas" "$V1/demand.csv" | plan-drain >plan.csv
	csv-rows note owner <plan.csv >owners
	assert_equal "$(head -n 2 owners)" "$commas\"$commas"$'\n'"$commas"
	printf '%s\n' kind,a "pool$commas" | refuses analyze-demand '2: the row has 13 cells, but the header has 2'
}

@test "streams: a row past the limits is refused" {
	{ head -n 2 "$V1/snapshot.csv" && head -c 17000000 /dev/zero | tr '\0' x; } >long.csv
	refuses analyze-demand '3: the line is longer than the limit of 16 MB' <long.csv
	seq -s, 1001 | refuses analyze-demand '1: more than the limit of 1000 columns'
}

@test "streams: a full disk is a failure" {
	local format
	for format in csv text; do
		run -1 bash -c "analyze-demand --format $format <'$V1/snapshot.csv' >/dev/full"
		assert_output --regexp '^analyze-demand: cannot write .*: No space left on device$'
		run -1 bash -c "plan-drain --format $format <'$V1/demand.csv' >/dev/full"
		assert_output --regexp '^plan-drain: cannot write .*: No space left on device$'
	done
}

@test "streams: a file name in place of standard input, or a wrong flag, is exit 2" {
	run -2 plan-drain demand.csv
	assert_output 'plan-drain: unexpected argument "demand.csv"; the input is standard input (see --help)'
	run -2 analyze-demand --format json
	assert_output 'analyze-demand: --format json: choose one of csv|text (see --help)'
	run -2 analyze-demand --config
	assert_output 'analyze-demand: --config needs a value (see --help)'
}

@test "version 1: a snapshot opens whole" {
	local kind columns
	columns=$(head -n 1 "$V1/snapshot.csv")
	analyze-demand <"$V1/snapshot.csv" >demand.csv
	for kind in pool schedd machine marks job runtime match; do
		csv-rows $kind "$columns" <"$V1/demand.csv" >wanted
		assert [ -s wanted ]
		csv-rows $kind "$columns" <demand.csv | diff wanted -
	done
	columns=${columns/,reason/}
	assert_equal "$(csv-rows demand "$columns" <demand.csv)" "$(csv-rows demand "$columns" <"$V1/demand.csv")"
}

@test "version 1: a demand stream opens, and its marks are understood" {
	plan-drain <"$V1/demand.csv" >plan.csv
	run csv-rows clearing machine,ours,owner,since,ending <plan.csv
	assert_line 'slot1@n1|yes|ann|1772452800|'
	assert_line 'slot1@n4|||1772451000|'
	assert_line 'slot1@n7|yes|gil|1772449800|unused'
	assert_equal "$(csv-rows totals machine_count,cpus,busy_cpus,wide_cpus <plan.csv)" '8|54|26|16'
	assert_equal "$(csv-rows clearing backoffs <plan.csv | xargs)" "$(csv-rows marks backoffs <"$V1/demand.csv" | xargs)"
}

@test "version 1: a plan opens whole" {
	local columns=action,machine,reason,startd,expected_idle_core_hours,demand,cpus,memory_mb,gpus,disk_kb
	columns+=,since,until,backfill_until,jobs,owner,schedd,host,method,expected,earlier_starts,backoffs
	apply-drain <"$V1/plan.csv" >outcome.csv
	assert_equal "$(csv-rows action action,outcome <outcome.csv)" $'renew|dry-run\nreserve|dry-run'
	assert_equal "$(csv-rows action $columns <outcome.csv)" "$(csv-rows action $columns <"$V1/plan.csv")"
	assert_equal "$(csv-rows cycle pool_cpus,busy_cpus <ledger/2026-03-02.csv)" '54|26'
	assert_equal "$(csv-rows silent schedd <ledger/2026-03-02.csv)" ap2
	assert_equal "$(csv-rows start owner <ledger/2026-03-02.csv)" dan
}

# same_rows KIND COLUMNS SAVED NEW: the new stream has the saved one's rows, with two names guarded.
same_rows() {
	csv-rows "$1" "$2" <"$3" | sed -E "s/\|(=cy|'tis)/|'\1/" >wanted
	assert [ -s wanted ]
	csv-rows "$1" "$2" <"$4" | diff wanted -
}

@test "release 0.2.0: a snapshot opens whole" {
	local kind columns
	columns=$(head -n 1 "$SECOND/snapshot.csv")
	analyze-demand <"$SECOND/snapshot.csv" >demand.csv
	for kind in pool schedd machine marks job runtime match quota submitter limit; do
		same_rows $kind "$columns" "$SECOND/demand.csv" demand.csv
	done
	same_rows demand "${columns/,reason/}" "$SECOND/demand.csv" demand.csv
}

@test "release 0.2.0: a demand stream opens, and its marks and keep marks are understood" {
	plan-drain <"$SECOND/demand.csv" >plan.csv
	same_rows clearing machine,ours,owner,accounting_group,custom,since,idle_cpus "$SECOND/plan.csv" plan.csv
	same_rows waiting owner,accounting_group,cpus,custom,count,verdict "$SECOND/plan.csv" plan.csv
	grep -vE '^(demand|match),' "$SECOND/demand.csv" | plan-drain | csv-rows action machine,code >actions
	assert grep -qx 'slot1@n1|keep-ended' actions
}

@test "release 0.2.0: a plan opens whole" {
	local columns=action,machine,code,reason,demand,owner,accounting_group,cpus,memory_mb,custom,since,until
	columns+=,backfill_until,keep_cpus,keep_memory_mb,keep_gpus,keep_jobs,keep_closes,keep_until,keep_host
	apply-drain <"$SECOND/plan.csv" >outcome.csv
	same_rows action $columns "$SECOND/plan.csv" outcome.csv
	assert_equal "$(csv-rows cycle pool_cpus,old_conf_machines,clearing_gpus <ledger/2026-03-02.csv)" '28|1|1'
}

@test "streams: docs/streams.md names every column and kind, and its examples print what it shows" {
	local name line command='' wanted='' ran=0 page=$ROOT/docs/streams.md text
	text=$(<"$page")
	analyze-demand <"$V1/snapshot.csv" | tee demand.csv | plan-drain | tee plan.csv | apply-drain >outcome.csv
	for name in $(head -qn 1 ./*.csv | tr , '\n' | sort -u) $(cut -d, -f1 demand.csv plan.csv | sort -u); do
		[[ $text == *"\`$name\`"* ]] || fail "$name is not documented"
	done
	export TMPDIR=$PWD
	cd "$V1"
	while IFS= read -r line; do
		if [[ $line == '    $ '* || $command == *\\ ]]; then
			command=${command%\\}${line#    $ }
		elif [[ -n $command && -n $line ]]; then
			wanted+=${line#    }$'\n'
		elif [[ -n $command ]]; then
			assert_equal "$(bash -o pipefail -c "$command" </dev/null)" "${wanted%$'\n'}"
			command='' wanted='' ran=$((ran + 1))
		fi
	done < <(sed -n '/^## Examples/,/^## Streams/p' "$page")
	assert_equal "$ran" 2
}
