#!/usr/bin/env bats
# From ads to the report: why cores are idle, what groups got, and how long jobs waited.

load ../lib/common
load ../lib/report
load ../lib/scene

snapshot() {
	sed -i -e 's/^RemoteOwner = \(".*\..*@.*\)/&\nAccountingGroup = \1/' machines.ads
	local flags=()
	[ ! -e books ] || { sed "s/@NOW@/$NOW/" books >accounting.ads; flags+=(--accounting accounting.ads); }
	[ ! -e limits ] || flags+=(--limits limits)
	[ ! -e running ] || cat running >>jobs.ads
	command snapshot "$@" "${flags[@]}"
}

# quota GROUP CORES USED: a later ad of the root replaces an earlier one.
quota() {
	local ad=('AccountingGroup = "<none>"' 'IsAccountingGroup = true' 'LastUpdate = @NOW@' 'SurplusPolicy = "no"')
	QUOTAS=$((${QUOTAS:-0} + $2))
	printf '%s\n' 'Name = "<none>"' "${ad[@]}" 'SurplusPolicy = "byquota"' {Config,Subtree}"Quota = $QUOTAS" \
		'EffectiveQuota = 0' {WeightedResourcesUsed,Requested}' = 0' '' >>books
	printf '%s\n' "Name = \"$1\"" "${ad[@]}" {Config,Effective,Subtree}"Quota = $2" \
		{WeightedResourcesUsed,Requested}" = $3" '' >>books
}

# record [SECONDS]: a dry run, which stands for a minute or that long.
record() {
	plan
	apply-drain --dry-run --ledger "$(ledger)" <plan.csv >/dev/null
	later "${1:-60}"
}

# idle_are ['CAUSE CORES'...]: in a single cycle, exactly these causes have cores.
idle_are() {
	rm -rf "$(ledger)"
	record
	assert_equal "$(show --format prometheus | awk '/^elbowroom_[a-z]+_idle_core_seconds/ && !/own/ && $2 > 0 {
		split($1, word, "_"); print word[2], $2 / 60 }' | sort)" "$(printf '%s\n' "$@")"
}

@test "causes: a machine that takes no job is closed, with or without a queue" {
	machine sick 4 'START=TARGET.Owner != "eve" && Healthy' Healthy=false
	machine owned 2 'State="Owner"' 'START=KeyboardIdle > 600' KeyboardIdle=0
	machine stopping 16 START= Requirements=false
	machine picky 8 'START=TARGET.Owner =?= "eve"'
	idle_are 'closed 22' 'unwanted 8'
	idle ann 100x1
	idle_are 'closed 22' 'unwanted 8'
	run -0 command status --ledger "$(ledger)" --now "$NOW" --format prometheus
	assert_line 'elbowroom_last_cycle_cores{use="closed"} 22'
}

@test "causes: no small job awaits a match on cores that START keeps from it now" {
	machine n1 8 6x1 'START=TARGET.RequestCpus > 1 || MY.Cpus > 2'
	idle ann 20x1
	idle_are 'unwanted 2'
}

@test "causes: while a schedd is silent, it is not known that no job wants the cores" {
	machine n1 8 2x1
	idle ann 2x1
	silent ap9
	idle_are 'unmatched 2' 'unseen 4'
}

@test "causes: a job accounts for its own cores, and those beyond a quota or limit are kept idle by it" {
	machine n1 16 2x1,owner=cms.ann
	quota cms 3 2
	idle ann 5x1 'AccountingGroup="cms.ann"'
	idle_are 'limited 4' 'unmatched 1' 'unwanted 9'
	echo 'DB_LIMIT = 1' >limits
	idle bob 2x4 'AccountingGroup="rest.bob"' 'ConcurrencyLimits="db"'
	quota rest 50 0
	idle_are 'limited 8' 'unmatched 5' 'unwanted 1'
}

@test "causes: an administrator's drain is no cost of making room, and condor_defrag's is" {
	machine n1 8 3x1
	machine n2 8 6x1
	draining n1 'Defrag the disks'
	draining n2 'Defrag cm'
	idle_are 'clearing 2' 'drained 5'
	run -0 unwrapped < <(show)
	assert_output --regexp 'Making room left 0.03 .* drains left 0.08 '
}

@test "causes: cores are stranded for lack of memory only as far as jobs wait for them" {
	machine n1 8 1x1,memory=16000
	idle ann 3x1
	idle_are 'stranded 3' 'unwanted 4'
}

@test "causes: GPUs are stranded where jobs wait for them, and CPU jobs have the cores or the memory" {
	machine cores 8 8x1 TotalSlotGPUs=4
	machine memory 8 1x1,memory=16000 TotalSlotGPUs=2
	machine shared 8 1x8,gpus=1 TotalSlotGPUs=2
	machine sick 8 8x1 TotalSlotGPUs=4 START=false
	record 1800
	idle ann 3x2 RequestGPUs=1
	record 1800
	idle bob 20x2 RequestGPUs=1
	record 1800
	# Half an hour each with 0, 3 and 6.
	assert_equal "$(metrics stranded_idle_gpu_hours)" 4.5
	show --format prometheus | grep -x 'elbowroom_stranded_idle_gpu_seconds 16200'
	show | unwrapped | grep -F '4.5 GPU-hours were stranded'
	show --format html | grep -F '4.5 GPU-hours were stranded'
}

@test "groups: each has its wide jobs' core-hours, and its hours blocked below its quota" {
	machine n1 16 1x8,owner=cms.ann 8x1
	machine n2 16 1x4,owner=cms.bob 1x4,owner=lhcb.eve 8x1
	quota cms 40 12
	quota lhcb 4 4
	idle ann 2x8 'AccountingGroup="cms.ann"'
	idle bob 1x6 'AccountingGroup="cms.bob"'
	idle eve 1x8 'AccountingGroup="lhcb.eve"'
	idle sam 1x7
	record 1800
	record 1800
	dequeue ann
	dequeue bob
	record 1800
	assert_equal "$(table groups accounting_group,wide_core_hours,below_quota_hours | sort)" $'cms|18|1\nlhcb|6|0\n|0|'
	run -0 show --format prometheus
	assert_line 'elbowroom_group_wide_core_seconds{group="cms"} 64800'
	assert_line 'elbowroom_group_below_quota_seconds{group="cms"} 3600'
	show | grep -E '^cms +18.0 +1.0 '
	assert_equal "$(show --format html | xmllint --xpath 'string(//tr[td = "cms"]/td[@data-label="Hours below quota"])' -)" 1.0
}

@test "groups: what an earlier release did not record is not known, and the causes still add up" {
	mkdir "$(ledger)"
	gzip -dc "$ROOT/tests/ledger-0.2.0.csv.gz" >"$(ledger)/$DAY.csv"
	assert_equal "$(metrics {closed,limited}_idle_core_hours stranded_idle_gpu_hours)" '  '
	assert_equal "$(table groups wide_core_hours,below_quota_hours | sort -u)" '|'
	run -1 grep -E 'closed_idle|below_quota|group_wide_core' < <(show --format prometheus)
	tell <<-EOF
		cycle 20h 21h | every=10m | $POOL | closed_cpus=6 | stranded_gpus=1
		running 20h 21h | accounting_group=cms.ann | level=16
	EOF
	assert_equal "$(metrics closed_idle_core_hours stranded_idle_gpu_hours)" '6 '
	assert_equal "$(table groups wide_core_hours | sort -u)" ''
	assert_equal "$(metrics pool_core_hours {wide,small,{clearing,drained,closed,stranded,unwanted,unseen,unmatched}_idle}_core_hours |
		awk '{ for (i = 2; i <= NF; i++) $1 -= $i; print $1 ^ 2 < 1e-6 }')" 1
}

@test "waits: an idle job has waited since it last became idle, for the planner too" {
	planning '[demand]' 'min_wait = 5m'
	machine n1 8 8x1
	idle fresh 1x8 "QDate=$((NOW - 86400))" "EnteredCurrentStatus=$((NOW - 60))" NumHolds=1
	idle evicted 1x8 "QDate=$((NOW - 86400))" "EnteredCurrentStatus=$((NOW - 900))"
	idle deferred 1x8 "QDate=$((NOW - 86400))" "DeferralTime=$((NOW - 300))" DeferralPrepTime=100
	idle due 1x8 "QDate=$((NOW - 86400))" "DeferralTime=$((NOW - 30))"
	idle later 1x8 "QDate=$((NOW - 86400))" "DeferralTime=$((NOW + 86400))"
	plan
	assert_equal "$(csv-rows waiting owner,verdict,queued <plan.csv | sort)" "$(printf '%s\n' \
		"deferred|blocked|$((NOW - 400))" "due|blocked|$((NOW - 30))" "evicted|blocked|$((NOW - 900))" "fresh|small|$((NOW - 60))")"
}

# runs OWNER SLOT_NUMBER [LINE...]: the ad of the job in that dynamic slot of n1.
runs() {
	printf '%s\n' "Owner = \"$1\"" 'JobStatus = 2' "RemoteHost = \"slot1_$2@n1\"" 'RequestCpus = 8' \
		'RequestMemory = 1024' "${@:3}" '' >>running
}

@test "waits: a job that started has not waited while it was held, or ran before" {
	machine n1 40 40x1
	idle held 2x8 "QDate=$((NOW - 86400))" "EnteredCurrentStatus=$((NOW - 500))" NumHolds=1
	record
	dequeue held
	# The scene queues each job a minute before its start, which is 10 seconds ago.
	machine n1 40 1x8,age=10,owner={plain,held,brief,evicted,retried}
	runs plain 1
	runs held 2 'NumHolds = 1'
	runs brief 3 'NumHolds = 1'
	runs evicted 4 "LastVacateTime = $((NOW - 30))"
	runs retried 5 "JobLastStartDate = $((NOW - 65))" 'LastRemoteWallClockTime = 25.0'
	record
	assert_equal "$(table wide owner,wait_mean_seconds | sort)" $'brief|0\nevicted|20\nheld|550\nplain|60\nretried|30'
}

@test "waits: that of a job that was held is not known if no cycle watched the queue" {
	tell <<-EOF
		cycle 0h 2h | every=1m | $POOL
		cycle 5h 6h | every=1m | $POOL
		waiting 0h 1h | owner=ann | cpus=8 | verdict=blocked | level=1 | queued=1s | released=1s
		start 5h 6h | owner=ann | cpus=8 | job=1 | since=4h50m
	EOF
	assert_equal "$(table wide started,wait_mean_seconds)" '1|'
}
