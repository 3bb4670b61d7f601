#!/usr/bin/env bats
# The room that a wide job leaves, and claims that are wider than their jobs.

load ../lib/common
load ../lib/scene

# keeps [MACHINE|CPUS|JOBS|CLOSES...]: plans, and exactly these keep marks are written.
keeps() {
	local IFS=$'\n'
	plan
	assert_equal "$(csv-rows action keep_until,machine,keep_cpus,keep_jobs,keep_closes <plan.csv |
		sed -n 's/^[0-9][0-9]*|slot1@//p')" "$*"
}

# also_keeps [MACHINE|CPUS|JOBS...]: the latest plan has these in the second place.
also_keeps() {
	local IFS=$'\n'
	assert_equal "$(csv-rows action keep2_until,machine,keep2_cpus,keep2_jobs <plan.csv |
		sed -n 's/^[0-9][0-9]*|slot1@//p')" "$*"
}

# kept MACHINE [ATTRIBUTE=VALUE...]: it has marks for one 8-core job, just written.
kept() {
	advertise "$1" ElbowroomKeepCpus=8 ElbowroomKeepMemoryMb=8192 ElbowroomKeepJobs=1 \
		"ElbowroomKeepUntil=$((NOW + 900))" 'ElbowroomKeepHost="here"' "${@:2}"
}

marked_renewed_and_ended() {
	machine n1 8 1x8,owner=ann
	machine n2 4 4x1
	keeps
	idle bo 3x8
	keeps 'n1|8|1|'
	assert_equal "$(csv-rows action action,machine <plan.csv | grep slot1)" 'keep|slot1@n1'
	begins
	kept n1
	later 400
	keeps
	later 60
	keeps 'n1|8|1|'
	dequeue bo
	keeps 'n1|||'
	assert_equal "$(csv-rows action code,keep_until <plan.csv | grep ^keep)" "keep-ended|$NOW"
}

@test "under every method the marks are set while a wide job waits, renewed at half the lease, and ended" {
	by_each_method marked_renewed_and_ended
}

@test "a machine that begins to clear gets them in the same action, if more jobs wait than it is for" {
	unlimited reserve
	machine n1 8 8x1
	idle ann 1x8
	keeps
	idle ann 4x8
	keeps 'n1|8|1|'
	acts 'reserve|slot1@n1'
}

@test "the room is kept for the largest job that waits and then the smallest; claims close if their owner has small jobs" {
	unlimited reserve
	machine n1 16 1x16,owner=ann
	machine n2 16 1x16,owner=bo
	idle cy 1x16
	idle cy 3x4
	idle bo 1x1
	keeps 'n1|16|1|' 'n2|16|1|1'
	also_keeps 'n1|4|4' 'n2|4|4'
}

@test "the room that a 4-GPU job leaves is no room for 1-GPU jobs, while another 4-GPU job waits" {
	unlimited reserve
	machine n1 8 TotalSlotGPUs=4 1x4,gpus=4,owner=ann
	idle bo 4x1 RequestGPUs=1 "QDate=$((NOW - 9000))"
	idle ann 1x4 RequestGPUs=4
	plan
	shows plan.csv action keep_gpus,keep_jobs,keep2_gpus '4|1|1'
	machine n1 8 TotalSlotGPUs=4
	kept n1 ElbowroomKeepCpus=4 ElbowroomKeepMemoryMb=4096 ElbowroomKeepGpus=4
	analyze
	shows demand.csv demand owner,count,code 'bo|4|reserved' 'ann|1|fits'
}

@test "another user's 250 kinds of job, which fit none of the machines, do not switch keeping off" {
	local i
	unlimited reserve
	machine n1 32 1x8 24x1
	machine big 64 1x48 16x1
	for ((i = 0; i < 250; i++)); do idle odd 1x48 "RequestMemory=$((2000 + 128 * i))" "QDate=$((NOW - 9000))"; done
	idle bob 1x8
	keeps 'big|48|1|' 'n1|8|1|'
}

@test "the room that somebody's drain leaves is kept too, and the drain is left alone" {
	unlimited reserve
	machine n1 16 4x1
	draining n1 'new disks'
	idle ann 5x8
	keeps 'n1|8|2|'
	acts 'keep|slot1@n1'
}

@test "a narrow job that waits does not give small jobs a part of the room that a wider one could use" {
	unlimited reserve
	machine n1 32 1x32,owner=ann
	idle cy 1x32
	idle cy 1x10
	keeps 'n1|32|1|'
	machine n1 32
	kept n1 ElbowroomKeepCpus=32
	plan
	shows plan.csv totals kept_cpus 32
}

@test "nothing is kept past max_share, in a pause, for a job that cannot use it, or on a machine that is not ours" {
	planning 'method = reserve' '[demand]' 'max_share = 50%'
	machine n1 8 1x8,limit=4000
	machine n2 8 1x8,limit=5000
	machine n3 8 1x8,limit=6000
	machine n4 8 1x8,limit=7000
	idle ann 9x8
	keeps 'n3|8|1|' 'n4|8|1|'
	seen paused=yes
	keeps

	unset SEEN
	unlimited reserve 'machines = Name != "slot1@n1"'
	advertise n2 ElbowroomVersion=
	kept n3 'ElbowroomKeepHost="there"' ElbowroomKeepJobs=5
	keeps 'n4|8|1|'
	dequeue ann
	idle ann 1x16
	keeps
}

@test "nothing is kept for a demand that is backed off" {
	unlimited reserve
	machine n1 8 8x1
	machine n2 8 1x8,age=60,limit=900000
	idle ann 1x8
	cycle
	machine n1 8
	cycle 700
	kept n2
	ends 'n1 unused'
	keeps 'n2|||'
}

@test "a cycle writes to a bounded number of machines, those whose jobs end soonest" {
	local i
	unlimited reserve
	for ((i = 100; i < 250; i++)); do machine "n$i" 8 "1x8,limit=$((9000 - i))"; done
	idle ann 500x8
	plan
	assert_equal "$(csv-rows action machine <plan.csv | sed -n '1p;$p;$=' | xargs)" 'slot1@n150 slot1@n249 100'
}

@test "kept cores are booked as a cost until the machine gives them back, and are no clearing" {
	unlimited reserve
	machine n1 10
	idle ann 1x8
	kept n1 ElbowroomRoomLeftValue=1 "ElbowroomRoomLeftTime=$NOW"
	later 209
	keeps
	shows plan.csv totals clearing_cpus,kept_cpus '8|8'
	shows plan.csv clearing machine
	later 300
	keeps
	shows plan.csv totals clearing_cpus,kept_cpus '0|'
}

@test "the recorded pool: small jobs on wide claims are not wide, and the claim's other cores are idle" {
	local ads=$ROOT/tests/recorded/reused-wide-claim
	planning 'method = reserve'
	snapshot --machines <(zcat "$ads/machines.ads.gz") --jobs <(zcat "$ads/jobs.ads.gz") >snapshot.csv
	assert_equal "$(csv-rows job on_wide_claim,machine,cpus,unused_cpus,wide <snapshot.csv | grep ^yes)" \
		$'yes|slot1@n1@pool.test|1||\nyes|slot1@n2@pool.test|12|11|'
	analyze-demand <snapshot.csv | plan-drain >plan.csv
	assert_equal "$(csv-rows totals cpus,busy_cpus,wide_cpus <plan.csv | awk -F'|' '{ print $1 - $2, $3 }')" '11 0'
}

@test "a backfilled job with little disk has not taken a room that is short of disk" {
	unlimited reserve
	machine n1 8 2x1,disk=450000 6x1
	idle ann 1x1 RequestMemory=9000 RequestDisk=800000
	cycle
	machine n1 8 2x1,disk=450000 1x1,memory=9216,age=10
	plan
	shows plan.csv clearing machine,ending 'slot1@n1|'
	machine n1 8 1x1,memory=9216,disk=800768,age=10
	ends 'n1 taken'
}
