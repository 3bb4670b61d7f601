#!/usr/bin/env bats
# Jobs with a deferral_time: room is made so as to be ready when they may match.

load ../lib/common
load ../lib/scene

# deferred SECONDS [WINDOW]: ann's job may match so long from now. The Requirements are condor_submit's.
deferred() {
	MATCHES=$((NOW + $1))
	idle ann 1x8 DeferralTime=$((MATCHES + 300)) DeferralPrepTime=300 "DeferralWindow=${2:-60}" \
		'Requirements=time() >= DeferralTime - DeferralPrepTime && time() < DeferralTime + DeferralWindow'
}

begins_in_time() {
	machine n1 8 8x1,age=0,limit=3600
	deferred 36000
	begins
	verdicts 'ann|1|blocked'
	shows plan.csv note code,expected "too-early|$MATCHES"
	later 32400
	machine n1 8 8x1,age=0,limit=3600
	begins 'n1 ann 1'
}
@test "deferred: the clearing begins when it must, and no sooner" {
	by_each_method begins_in_time
}

@test "deferred: early room is backfilled until the job may match, and grace counts from then" {
	unlimited reserve 'lease = 1h'
	machine n1 8 8x1,age=0,limit=3600
	deferred 3600 3600
	cycle 1500
	machine n1 8
	plan
	shows plan.csv action action,backfill_until,ready "renew|$MATCHES|"
	obey
	later 2100
	ends
	obey
	later 600
	ends 'n1 unused'
}

@test "deferred: a clearing ends once its job's window has passed" {
	unlimited reserve 'lease = 1h'
	machine n1 8 8x1,age=0,limit=600
	deferred 600
	cycle 1200
	ends 'n1 unneeded'
	coded plan.csv action no-longer-matches
}

@test "deferred: free room goes first to jobs that can start now" {
	machine n1 8
	machine n2 8 8x1
	deferred 36000
	idle bob 1x8 QDate=$((NOW - 1))
	analyze
	verdicts 'bob|1|fits' 'ann|1|blocked'
}

@test "deferred: the room that a wide job leaves is not kept for it" {
	unlimited reserve
	machine n1 8 1x8
	deferred 36000
	plan
	acts
	idle bob 1x8
	plan
	acts 'keep|slot1@n1'
}

@test "deferred: a window that has passed, or a time that moves with the clock, gets no room" {
	machine n1 8 8x1
	deferred -1000
	idle bob 1x8 'DeferralTime=time() + 9000' DeferralPrepTime=300 \
		'Requirements=time() >= DeferralTime - DeferralPrepTime'
	begins
	verdicts 'ann|1|nowhere' 'bob|1|nowhere'
}

@test "deferred: no start is promised where no room can be made" {
	unlimited drain
	machine n1 8 8x1 HasElbowroom=
	deferred 600
	begins
	shows plan.csv note owner,code,expected 'ann|no-execute-conf|' '|no-execute-conf|'
}

@test "deferred: a job that has room is said to wait for its time, not for the negotiator" {
	machine n1 8
	deferred 36000
	plan
	shows plan.csv note code,expected "fits|$MATCHES"
	noted fits 1 'its time'
}
