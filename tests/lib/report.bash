# shellcheck shell=bash
# For the suites that need a ledger with a known story. tests/lib/story-ledger.c reads stories.

export TZ=UTC
DAY=2026-03-02
POOL='machines=4 | pool_cpus=100 | busy_cpus=80 | wide_cpus=16 | stranded_cpus=3 | unwanted_cpus=2'
POOL+=' | max_share=0.5 | host=cm | detailed=yes'

ledger() {
	echo "$BATS_TEST_TMPDIR/ledger"
}

# tell [DAY] < STORY: appends a story whose times count from that day's UTC midnight.
tell() {
	story-ledger "$(ledger)" "$(date -ud "${1:-$DAY}" +%s)"
}

# show FLAG...: the report for $DAY.
show() {
	report --ledger "$(ledger)" --day "$DAY" "$@"
}

# metrics NAME...: those values of the summary, joined by spaces.
metrics() {
	show --format csv | awk -F, -v names="$*" '
		{ value[$1] = $2 }
		END {
			count = split(names, name, " ")
			for (i = 1; i <= count; i++)
				printf "%s%s", name[i] in value ? value[name[i]] : "missing", i < count ? " " : "\n"
		}'
}

# table NAME COLUMN[,COLUMN...]: those columns of a CSV table, joined by "|".
table() {
	show --format csv --table "$1" |
		mlr --icsv --onidx --ofs '|' --infer-none cut -o -f "$2"
}

# Standard input on one line, as if it had not been wrapped.
unwrapped() {
	tr -s ' \n' ' '
}

# One owner in two accounting groups, of which cms is at its quota from 03:00; and a job of none.
day_with_groups() {
	local job='owner=pilot | cpus=8 | memory_mb=1024'
	local cms="$job | accounting_group=group_cms.pilot" atlas="$job | accounting_group=group_atlas.prod"
	cat <<-EOF
		cycle 0h 24h | every=10m | $POOL
		waiting 1h 3h | $cms | verdict=blocked | level=2 | queued=1h
		waiting 3h 24h | $cms | verdict=limited | level=2 | queued=1h | code=group-quota | reason=group_cms uses 8 of 8
		waiting 1h 4h | $atlas | verdict=blocked | level=1 | queued=1h
		waiting 1h 2h | owner=j.doe | accounting_group=group_atlas.j.doe | cpus=4 | verdict=waiting-turn | level=3 | queued=1h
		clearing 2h 4h | machine=n1 | ours=yes | $atlas | since=2h | level=5
		clearing 4h 5h | machine=n1 | ours=yes | $atlas | since=2h | ended=4h | ending=taken
		start 4h 5h | $atlas | job=1 | queued=1h | since=4h
		waiting 6h 7h | $job | verdict=fits | level=1 | queued=6h
	EOF
}

# A day on which a little of everything happens. Cron is down from 20:00 to 22:00.
eventful_day() {
	local alice='owner=alice | cpus=8 | memory_mb=16384' bob='owner=bob | cpus=16 | memory_mb=32768'
	local n1="machine=slot1@n1 | ours=yes | method=defrag | demand=a1 | $alice | since=1h | expected=2h30m"
	local n2="machine=slot1@n2 | ours=yes | method=defrag | demand=b1 | $bob | since=8h | expected=9h"
	cat <<-EOF
		cycle 0h 20h | every=10m | $POOL | method=defrag | defrag=off
		cycle 22h 24h | every=10m | $POOL | method=defrag | defrag=off
		waiting 30m 3h | $alice | verdict=blocked | level=2 | queued=30m
		waiting 3h 4h30m | $alice | verdict=blocked | level=1 | queued=30m
		start 3h 4h | $alice | job=1 | queued=30m | since=3h
		start 4h30m 5h30m | $alice | job=2 | queued=30m | since=4h30m
		action 1h 3h | action=defrag-on | outcome=done | reason=2 jobs of alice are blocked
		action 3h 3h1s | action=defrag-off | outcome=done | reason=no wide job is blocked
		clearing 1h 2h | $n1 | level=3
		clearing 2h 3h | $n1 | level=6
		clearing 3h 4h | $n1 | ended=3h | ending=taken
		waiting 8h 24h | $bob | verdict=blocked | level=1 | queued=8h
		clearing 8h 9h30m | $n2 | level=4
		clearing 9h30m 10h | $n2 | level=10 | ready=9h30m
		clearing 10h 11h | $n2 | ready=9h30m | ended=10h | ending=unused
		clearing 12h 14h | machine=slot1@n3 | since=12h | level=5 | reason=new disk
		clearing 14h 15h | machine=slot1@n3 | since=12h | ended=14h
		waiting 15h 24h | owner=carol | cpus=256 | memory_mb=1024 | verdict=nowhere | level=3 | queued=15h | reason=the largest machine has 32 cores
		silent 16h 16h30m | schedd=submit2 | reason=no answer within 30s
		action 17h 17h20m | action=mark | machine=slot1@n4 | outcome=failed | detail=not authorised
	EOF
}
