#!/usr/bin/env bats
# Clearings that max_duration would end before they have room.

load ../lib/common
load ../lib/scene

HOUR=3600

waits_for_the_last_day() {
	finished sam 10x1 $((40 * HOUR))
	machine n1 8 8x1,age=$HOUR
	idle ann 1x8
	begins
	noted too-slow '1d 15h' slot1@n1
	later $((16 * HOUR))
	machine n1 8 8x1,age=$((17 * HOUR))
	begins 'n1 ann 1'
}
@test "no clearing begins until its room is likely to come within max_duration" {
	by_each_method waits_for_the_last_day
}

@test "a dear machine that is in time beats any number of cheap ones that are not" {
	unlimited reserve 'wait_cost = 0'
	finished sam 10x1 $((30 * HOUR))
	for i in {1..11}; do machine "n$i" 8 8x1,age=$HOUR; done
	machine z1 8 7x1,age=$((29 * HOUR)) 1x1,age=$((10 * HOUR))
	idle ann 1x8
	begins 'z1 ann 1'
}

@test "a declared limit alone does not rule a machine out, until its job has run for max_duration" {
	unlimited reserve
	machine n1 8 8x1,limit=$((168 * HOUR)),age=$((23 * HOUR))
	idle ann 1x8
	begins 'n1 ann 1'
	machine n1 8 8x1,limit=$((168 * HOUR)),age=$((25 * HOUR))
	begins
	noted too-slow
}

is_given_up() {
	machine n1 8 8x1
	idle ann 1x8
	cycle
	ends
	finished sam 10x1 $((60 * HOUR))
	ends 'n1 timed-out'
	coded plan.csv action too-slow
}
@test "a clearing is given up once history shows that its jobs are too long" {
	by_each_method is_given_up
}

@test "a clearing does not pass to a demand whose room would come too late" {
	unlimited reserve
	finished sam 10x1 $((2 * HOUR))
	finished tom 10x1 $((60 * HOUR))
	machine n1 8 4x1 4x1,owner=tom
	idle ann 1x4
	cycle
	dequeue ann
	idle bob 1x8
	ends 'n1 unneeded'
	idle cat 1x3
	ends
	coded plan.csv action passed-on
}

@test "a job that is deferred for days is too early, and not too slow" {
	unlimited reserve
	finished sam 10x1 $((40 * HOUR))
	machine n1 8 8x1
	idle ann 1x8 "DeferralTime=$((NOW + 72 * HOUR))" DeferralPrepTime=300
	begins
	noted too-early
}

@test "a machine on which another wide job fits is taken if all others are too slow" {
	unlimited reserve
	finished sam 10x1 $((2 * HOUR))
	finished tom 10x1 $((60 * HOUR))
	machine n1 8 8x1,owner=tom
	machine n2 8 6x1
	idle bob 1x2
	idle ann 1x8
	begins 'n2 ann 1'
}

# Sam's history goes back far enough to show his longest jobs whole.
long_history() {
	unlimited reserve
	finished sam 1x1 $((10 * HOUR))
	later $((100 * HOUR))
	finished sam "$1x1" $((10 * HOUR))
	machine n1 2 1x1
}

@test "a clearing goes on at odds at which it would not begin" {
	long_history 7
	idle ann 1x2
	cycle
	finished sam 16x1 $((60 * HOUR))
	ends
	finished sam 32x1 $((60 * HOUR))
	ends 'n1 timed-out'
}

@test "other owners' history does not rule a machine out" {
	unlimited reserve
	finished tom 10x1 $((60 * HOUR))
	machine n1 8 8x1
	idle ann 1x8
	begins 'n1 ann 1'
}

@test "an old job without history is judged by its age, not by its limit or by others' jobs" {
	unlimited reserve
	finished tom 10x1 $((600 * HOUR))
	machine n1 2 1x1,age=$((25 * HOUR))
	machine n2 2 1x1,age=$((25 * HOUR)),limit=$((168 * HOUR))
	idle ann 2x2
	begins
	noted too-slow '1d 3h'
}

@test "the time given for a room that is too slow is no later than the jobs' declared limits" {
	unlimited reserve
	machine n1 2 1x1,age=$((140 * HOUR)),limit=$((168 * HOUR))
	idle ann 1x2
	begins
	noted too-slow '1d 4h' slot1@n1
}

@test "a machine that may be in time is found behind many that are not" {
	unlimited reserve
	finished sam 10x1 $((30 * HOUR))
	for i in {1..11}; do machine "n$i" 8 8x1,age=$HOUR; done
	machine z1 8 8x1,owner=tom,limit=$((168 * HOUR))
	idle ann 1x8
	begins 'z1 ann 1'
}

@test "a clearing is not given up because jobs without history grow older than max_duration" {
	unlimited reserve
	machine n1 8 8x1,limit=$((168 * HOUR)),age=$((24 * HOUR - 30))
	idle ann 1x8
	cycle
	machine n1 8 8x1,limit=$((168 * HOUR)),age=$((24 * HOUR + 30))
	ends
	shows plan.csv clearing machine slot1@n1
}

@test "one host of a parallel job is not given up early" {
	unlimited reserve
	machine n1 8 8x1
	machine n2 8 8x1,owner=tom
	idle ann 1x8 JobUniverse=11 MinHosts=2
	begins 'n1 ann 1' 'n2 ann 1'
	obey
	later 60
	finished sam 10x1 $((60 * HOUR))
	ends
}

@test "a clearing that may begin is not said to take longer than it may last" {
	unlimited reserve
	machine n1 8 7x1 1x1,limit=$((250 * HOUR))
	idle ann 1x8
	begins 'n1 ann 1'
	coded plan.csv action begun 1d,
	noted clearing 1d
	shows plan.csv action expected $((NOW + 24 * HOUR))
	planning 'lease = 12h'
	cycle $((10 * HOUR))
	ends
	noted clearing 14h
}
