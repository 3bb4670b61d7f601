#!/usr/bin/env bats
# plan-drain: a clearing survives a glimpse of the queue, and a reservation is seen to hold.

load ../lib/common
load ../lib/scene

# starting OWNER SECONDS: the queue has shown a wide job as running for so long, and no slot does.
starting() {
	idle "$1" 1x8 JobStatus=2 'RemoteHost="slot1_1@n2"' "EnteredCurrentStatus=$((NOW - $2))"
}

glimpse() {
	machine n1 8 8x1
	machine n2 1 1x1
	idle ann 1x8
	cycle
	machine n1 8 1x1
	dequeue ann
	starting ann 5
	idle bob 1x4
	ends
	shows plan.csv clearing owner,ended 'ann|'
	dequeue bob
	later 60
	ends 'n1 unneeded'
}
@test "glimpse: a job that shows as running for a moment, on no slot, keeps its clearing" {
	by_each_method glimpse
}

@test "glimpse: another owner's job keeps nothing" {
	unlimited reserve
	machine n1 8 8x1
	idle ann 1x8
	cycle
	dequeue ann
	starting bob 5
	ends 'n1 unneeded'
}

long_clearing() {
	unlimited "$METHOD" 'lease = 12h'
	machine n1 8 8x1
	idle ann 1x8
	cycle 7200
	dequeue ann
	ends
	coded plan.csv action demand-unseen
	obey
	later 60
	idle ann 1x8
	cycle
	dequeue ann
	ends
	obey
	later 60
	ends 'n1 unneeded'
}
@test "glimpse: hours of clearing end only when a second cycle finds no demand" {
	by_each_method long_clearing
}

reserved() {
	unlimited reserve
	machine n1 8 8x1
	idle ann 1x8
	cycle 280
}

@test "holding: a reservation that admits a job which it should refuse ends, and the machine rests" {
	reserved
	machine n1 8 7x1 1x1,age=20
	ends 'n1 failed'
	coded plan.csv action not-holding
	obey
	later 60
	begins
	noted resting
}

@test "holding: jobs that came before the marks could, or that backfill, are no sign of that" {
	reserved
	machine n1 8 6x1 1x1,age=270 1x1,age=20,limit=60
	ends
}

@test "holding: nor are jobs that started beside a room which is short of a GPU" {
	unlimited reserve
	machine n1 5 1x1,gpus=1 TotalSlotGPUs=1
	idle ann 1x2 RequestGPUs=1
	begins 'n1 ann 1'
	cycle 280
	machine n1 5 1x1,gpus=1,age=3880 2x1,age=20 TotalSlotGPUs=1
	ends
}

@test "holding: nor those beside a room that backfill or a job about to start has filled since" {
	unlimited reserve
	machine n1 10 10x1
	idle ann 1x8
	cycle 280
	machine n1 10 2x1,age=30 8x1,age=20,limit=60
	ends
	machine n1 10 2x1,age=20 1x8,owner=ann,age=
	ends
}

@test "holding: nor backfill that started a minute after its match, or whose slot cannot tell its limit" {
	reserved
	local due
	due=$(csv-rows action backfill_until <plan.csv)
	machine n1 8 7x1 "1x1,age=20,limit=$((due - (NOW - 80)))"
	ends
	machine n1 8 7x1 '1x1,age=20,limit=Minutes * 60'
	ends
}

@test "holding: nor a job that has left the queue, if only the schedd could have told its limit" {
	reserved
	machine n1 8 7x1 1x1,age=20
	unlimited reserve '[demand]' 'runtime_limit = Minutes * 60'
	ends
}

@test "taken: the marks and the plan say whose job took the room" {
	reserved
	machine n1 8 1x8,owner=bob,age=10
	ends 'n1 taken'
	shows plan.csv clearing owner,taken_by,code 'ann|bob|taken-by-other'
}
