#!/usr/bin/env bats
# Quotas, ceilings and concurrency limits, from saved ads to the plan.

load ../lib/common
load ../lib/scene

# A running job's owner that has a dot is its accounting group.
snapshot() {
	sed -i -e 's/^RemoteOwner = \(".*\..*@.*\)/&\nAccountingGroup = \1/' machines.ads
	local flags=()
	[ ! -e books ] || { sed "s/@NOW@/$NOW/" books >accounting.ads; flags+=(--accounting accounting.ads); }
	[ ! -e limits ] || flags+=(--limits limits)
	command snapshot "$@" "${flags[@]}"
}

# group NAME QUOTA POLICY USED [LINE...]: a later ad replaces an earlier one.
group() {
	local parent='<none>'
	[[ $1 != *.* ]] || parent=${1%.*}
	printf '%s\n' "Name = \"$1\"" "AccountingGroup = \"$parent\"" 'IsAccountingGroup = true' \
		'LastUpdate = @NOW@' "ConfigQuota = $2" "EffectiveQuota = $2" "SubtreeQuota = $2" \
		"SurplusPolicy = \"$3\"" "WeightedResourcesUsed = $4" "Requested = $4" "${@:5}" '' >>books
}

root() { group '<none>' "$1" byquota 0 'EffectiveQuota = 0'; }

# submitter NAME PRIORITY USED [LINE...]
submitter() {
	printf '%s\n' "Name = \"$1@example.org\"" 'IsAccountingGroup = false' 'LastUpdate = @NOW@' \
		"Priority = $2" "WeightedResourcesUsed = $3" "${@:4}" '' >>books
}

# grouped OWNER GROUP COUNTxCORES [ATTRIBUTE=VALUE...]
grouped() { idle "$1" "$3" "AccountingGroup=\"$2.$1\"" "${@:4}"; }

codes() { shows demand.csv demand owner,count,code "$@"; }

# A pool of 32 cores, in which cms may have $1 and uses $2.
cms_has() {
	root 32
	group cms "$1" no "$2"
	group rest $((32 - $1)) byquota 0
}

# situation NAME [FLAG...]: plans on ads recorded from a real pool.
situation() {
	configure '[plan]' 'method = reserve' 'backoff = 0' '[demand]' 'max_share = 100%' '[pool]' 'host = pool.test'
	command snapshot --machines "$(recorded "$1/machines.ads")" \
		--jobs "$(recorded "$1/jobs.ads")" "${@:2}" >snapshot.csv
	analyze-demand <snapshot.csv >demand.csv
	plan-drain <demand.csv >plan.csv
}

reserves() { csv-rows action action,accounting_group <plan.csv | sed -n 's/^reserve|//p' | sort -u; }

@test "recorded: nothing is cleared for a group at its quota, and the note has the figures" {
	situation over-quota
	assert_equal "$(reserves)" group_cms.cmspilot
	situation over-quota --accounting <(gzip -dc "$ROOT/tests/recorded/over-quota/accounting.ads.gz")
	verdicts 'bob|10|limited'
	assert_equal "$(reserves)" ''
	noted group-quota group_cms 8 '8 cores'
}

@test "recorded: nothing is cleared for a job at a concurrency limit, and one job at a limit of 2" {
	situation concurrency-limit --limits <(echo 'FRONTIER_LIMIT = 1')
	codes 'bob|3|concurrency-limit'
	assert_equal "$(reserves)" ''
	situation concurrency-limit --limits <(echo 'FRONTIER_LIMIT = 2')
	shows demand.csv demand count,verdict '1|blocked' '2|limited'
}

@test "recorded: one owner's jobs in two groups are two demands, and one gets room" {
	situation two-groups-one-owner --accounting <(gzip -dc "$ROOT/tests/recorded/over-quota/accounting.ads.gz")
	shows demand.csv demand accounting_group,verdict 'group_atlas.mcore.atlasprd|blocked' \
		'group_cms.cmspilot|limited'
	assert_equal "$(csv-rows demand demand <demand.csv | sort -u | wc -l)" 2
	assert_equal "$(reserves)" group_atlas.mcore.atlasprd
}

@test "a quota is shared by all of its demands, and the last job may overshoot" {
	unlimited reserve
	full 4 8
	cms_has 17 0
	grouped ann cms 2x8
	grouped bob cms 2x8
	makes_room_for 3
	codes 'ann|2|no-room' 'bob|1|no-room' 'bob|1|group-quota'
}

@test "free room goes to no job beyond its limit, but to the next in line" {
	machine n1 16
	echo 'licence_LIMIT = 3' >limits
	idle ann 2x8 'ConcurrencyLimits="Licence:2"'
	later 1
	idle bob 1x8
	begins
	codes 'ann|1|fits' 'ann|1|concurrency-limit' 'bob|1|fits'
}

@test "a clearing under way keeps its part of the quota from a more urgent demand" {
	unlimited reserve
	full 4 8
	cms_has 8 0
	submitter cms.bob 1 0
	grouped ann cms 1x8
	cycle
	grouped bob cms 1x8
	begins
	codes 'bob|1|group-quota' 'ann|1|no-room'
}

becomes_limited() {
	rm -f books
	full 4 8
	cms_has 8 0
	grouped ann cms 1x8
	cycle
	cms_has 8 8
	ends 'n1 unneeded'
	coded plan.csv action limited
	grouped bob rest 1x8
	ends
	coded plan.csv action passed-on
}

@test "a clearing whose demand becomes limited ends, or passes on" {
	by_each_method becomes_limited
}

@test "a demand that is backed off leaves its part of the quota to another" {
	unlimited reserve
	full 4 8
	cms_has 8 0
	grouped ann cms 1x8
	back_off cms.ann n4
	later 1
	grouped bob cms 1x8
	begins 'n? bob 1'
}

@test "a group at its quota gets room only where its own small jobs must end" {
	unlimited reserve
	full 3 8
	machine n4 8 8x1,owner=cms.sam,age=60
	cms_has 8 8
	grouped ann cms 2x8
	begins 'n4 ann 1'
	codes 'ann|1|no-room' 'ann|1|group-quota'
	obey
	later 60
	ends
	cms_has 8 16
	ends 'n4 unneeded'
}

@test "no job need end for a limited one that has room already" {
	unlimited reserve
	machine n1 8 8x1,owner=cms.sam
	machine n2 8
	cms_has 8 8
	grouped ann cms 1x8
	begins
	codes 'ann|1|group-quota'
}

@test "surplus is what other groups do not request, or have no machines for" {
	full 3 8
	machine gpu 8 8x1 'OpSys="GPU"'
	root 32
	group cms 8 byquota 8
	group rest 24 no 0
	grouped ann cms 1x8
	grouped bob rest 30x1
	analyze
	codes 'ann|1|no-surplus' 'bob|30|not-wide'
	dequeue bob
	grouped bob rest 30x1 'Requirements=OpSys == "GPU"'
	analyze
	codes 'ann|1|no-room' 'bob|30|not-wide'
}

@test "a backfill slot adds no cores to what another group can request" {
	full 3 8
	machine gpu 8 8x1 'OpSys="GPU"'
	machine slot2@gpu 8 'OpSys="GPU"' BackfillSlot=true
	root 32
	group cms 8 byquota 8
	group rest 24 no 0
	grouped ann cms 2x8 'Requirements=OpSys == "LINUX"'
	grouped bob rest 30x1 'Requirements=OpSys == "GPU"'
	analyze
	codes 'ann|2|no-room' 'bob|30|not-wide'
}

@test "a ceiling holds only while its ad is renewed, and a schedd's limit holds too" {
	full 2 8
	submitter ann 500 8 'Ceiling = 8'
	submitter bob 600 8 'Ceiling = 8' "LastUpdate = $((NOW - 60))"
	printf '%s\n' 'MyType = "Scheduler"' 'Name = "ap2"' 'MaxJobsRunning = 5' 'ShadowsRunning = 5' '' >>books
	idle ann 1x8
	idle bob 1x8
	idle cat 1x8 Schedd=ap2
	analyze
	codes 'ann|1|submitter-ceiling' 'cat|1|schedd-limit' 'bob|1|no-room'
}

@test "demands are served by priority, then by group, floor and the submitter's priority" {
	planning 'method = reserve' 'max_concurrent = 2' '[demand]' 'max_share = 100%' 'priority = JobPrio'
	full 8 8
	root 64
	group cms 32 byquota 0 'GroupSortKey = 0.9'
	group rest 32 byquota 0 'GroupSortKey = 0.1'
	submitter cms.ann 1 0
	submitter rest.bob 900 0
	submitter rest.cat 800 0
	submitter rest.dan 999 0 'Floor = 8'
	grouped ann cms 1x8
	grouped bob rest 1x8
	grouped cat rest 1x8
	grouped dan rest 1x8
	grouped eve cms 1x8 JobPrio=1
	begins 'n1 eve 1' 'n2 dan 1'
	shows demand.csv demand owner eve dan cat bob ann
}

@test "a job that the job router has taken, or that cools down, is no demand" {
	full 1 8
	idle ann 1x8 'Managed="External"'
	idle bob 1x8 "JobCoolDownExpiration=$((NOW + 1))"
	idle cat 1x8 "JobCoolDownExpiration=$NOW" 'Managed="Schedd"'
	analyze
	verdicts 'cat|1|blocked'
}

# unusable WORDS FLAG FILE: snapshot names the cause, and no job is limited.
unusable() {
	situation "${SITUATION:-over-quota}" "${@:2}" 2>said
	assert_regex "$(<said)" "going on without .*$1"
	refute_regex "$(csv-rows demand verdict <demand.csv)" limited
}

@test "accounting ads that are stale, cut off, mixed or of the wrong kind limit nothing" {
	gzip -dc "$ROOT/tests/recorded/over-quota/accounting.ads.gz" >whole
	unusable 'older than the snapshot' --accounting <(sed 's/^LastUpdate = .*/LastUpdate = 1798260000/' whole)
	unusable 'several negotiators, pool.test and two' --accounting whole \
		--accounting <(sed 's/^NegotiatorName.*/NegotiatorName = "two"/' whole)
	unusable 'a Job ad' --accounting <(gzip -dc "$ROOT/tests/recorded/over-quota/jobs.ads.gz")
	unusable 'no accounting ad' --accounting /dev/null
	unusable 'group <none> is missing' --accounting <(sed '1,/^$/d' whole)
	local lines
	for lines in 20 27 60 140 150 170 186; do
		unusable 'cut off' --accounting <(head -n "$lines" whole)
	done
	run -1 situation_snapshot --accounting absent
	assert_output --partial 'cannot open absent'
}

situation_snapshot() {
	command snapshot --machines "$(recorded machines.ads)" --jobs /dev/null "$@"
}

@test "limits that are cut off, no numbers or of the wrong kind limit nothing" {
	SITUATION=concurrency-limit
	unusable 'cut off' --limits <(printf '# Configuration from negotiator\nCONCURRENCY_LIMIT_DEFAULT = 1\n')
	unusable 'no number' --limits <(echo 'FRONTIER_LIMIT = few')
	unusable 'sets no limit' --limits <(echo 'Name = "slot1"')
}

@test "the ad of a group that has left the configuration limits nothing" {
	full 4 8
	group '<none>' 32 byquota 0 'DaemonLastReconfigTime = 200'
	group rest 32 no 0 'DaemonLastReconfigTime = 200'
	group cms 8 no 8 'DaemonLastReconfigTime = 100'
	grouped ann cms 1x8
	analyze
	verdicts 'ann|1|blocked'
}

# keeps [MACHINE|JOBS...]: plans, and exactly these keep marks are written.
keeps() {
	local IFS=$'\n'
	plan
	assert_equal "$(csv-rows action keep_until,machine,keep_jobs <plan.csv |
		sed -n 's/^[0-9][0-9]*|slot1@//p')" "$*"
}

@test "room is kept where a wide job's end frees the quota, and not for a demand that stays limited" {
	unlimited reserve
	machine n1 8 1x8,owner=cms.sam
	machine n2 8 1x8,owner=rest.tom
	cms_has 8 8
	grouped ann cms 3x8
	keeps 'n1|1'
	codes 'ann|3|group-quota'
	cms_has 8 16
	keeps
	cms_has 8 8
	submitter cms.ann 1 0 'Ceiling = 0'
	keeps
}

@test "room is kept where a wide job's end frees a concurrency limit" {
	unlimited reserve
	machine n1 8 1x8,owner=ann,concurrency=licence
	machine n2 8 1x8,owner=ann
	echo 'LICENCE_LIMIT = 1' >limits
	idle ann 2x8 'ConcurrencyLimits="licence"'
	keeps 'n1|1'
	codes 'ann|2|concurrency-limit'
}

@test "room that was just left stays kept while the books still count the job that left it" {
	unlimited reserve
	machine n1 8
	advertise n1 ElbowroomKeepCpus=8 ElbowroomKeepMemoryMb=8192 ElbowroomKeepJobs=1 \
		"ElbowroomKeepUntil=$((NOW + 900))" 'ElbowroomKeepHost="here"' \
		ElbowroomRoomLeftValue=1 "ElbowroomRoomLeftTime=$NOW"
	cms_has 8 8
	grouped ann cms 1x8
	keeps
	later 300
	keeps 'n1|'
}

@test "a group whose small jobs take its quota back elsewhere costs one clearing, and is backed off" {
	unlimited reserve
	machine n1 8 8x1,owner=cms.sam
	machine n2 8 8x1
	cms_has 8 8
	grouped ann cms 2x8
	begins 'n1 ann 1'
	obey
	later 60
	machine n1 8
	machine n2 8 8x1,owner=cms.sam
	ends
	codes 'ann|1|fits' 'ann|1|group-quota'
	obey
	later 600
	ends 'n1 unused'
	obey
	later 60
	machine n1 8 8x1
	begins
	later 7200
	begins 'n2 ann 1'
}

@test "a demand that no machine may be cleared for leaves its part of the quota to another" {
	unlimited reserve 'machines = OpSys != "GPU"'
	full 3 8
	machine gpu 8 8x1 'OpSys="GPU"'
	cms_has 8 0
	grouped ann cms 1x8 'Requirements=OpSys == "GPU"'
	later 1
	grouped bob cms 1x8
	begins 'n? bob 1'
}

@test "a deferred job that fits now leaves its part of the quota to one that is due" {
	unlimited reserve
	full 3 8
	machine n4 4
	cms_has 4 0
	grouped ann cms 1x4 "DeferralTime=$((NOW + 86400))"
	grouped bob cms 1x8
	begins 'n? bob 1'
}

@test "jobs that are deferred or backed off request no surplus" {
	full 4 8
	root 32
	group cms 8 byquota 8
	group rest 24 no 0
	grouped ann cms 1x8
	grouped bob rest 3x8 "DeferralTime=$((NOW + 86400))"
	analyze
	codes 'ann|1|no-room' 'bob|3|no-room'
	dequeue bob
	grouped bob rest 3x8
	analyze
	codes 'ann|1|no-surplus' 'bob|3|no-room'
	back_off rest.bob n4
	analyze
	codes 'ann|1|no-room' 'bob|3|no-room'
}

@test "room that goes to a submitter whom the negotiator serves first is no reason for a backoff" {
	local _
	unlimited reserve
	submitter ann 900 0
	submitter bob 1 0
	idle ann 1x8
	for _ in 1 2 3; do
		machine n1 8 8x1
		begins 'n1 ann 1'
		obey
		later 60
		idle bob 1x8
		machine n1 8 1x8,owner=bob,age=10
		ends 'n1 taken'
		obey
		later 60
		dequeue bob
	done
}

@test "a group that regroups may accept no surplus, so it takes none from another" {
	unlimited reserve
	full 4 8
	root 32
	group cms 4 byquota 16
	group osg 4 regroup 4 'Requested = 100'
	group rest 24 no 0
	grouped ann cms 1x8
	cycle
	codes 'ann|1|no-room'
}

@test "a group that regroups may accept surplus, so its subgroups may have some" {
	unlimited reserve
	full 4 8
	root 32
	group cms 8 regroup 0 'EffectiveQuota = 0'
	group cms.prod 8 byquota 8
	group rest 24 no 0
	grouped ann cms.prod 4x8
	cycle
	codes 'ann|3|no-room' 'ann|1|no-surplus'
}

@test "a group below its quota gets room although another group fills max_share" {
	planning 'method = reserve' 'max_concurrent = 4'
	full 2 8
	machine w1 8 1x8,owner=rest.bob
	machine w2 8 1x8,owner=rest.bob
	grouped ann cms 2x8
	begins
	noted max-share
	root 32
	group cms 16 no 0
	group rest 16 byquota 16
	begins 'n1 ann 1'
	noted max-share
}
