#!/usr/bin/env bats
# plan-drain: how much room, for whom, where, and how often. Every case is clear-cut, so that tuning
# the estimates changes none of them. tests/plan/stops.bats has what happens next.
# shellcheck disable=SC2153 # scene.bash sets METHOD

load ../lib/common
load ../lib/scene

@test "plan: defrag marks the machine, and gives the daemon its name and the shape" {
	planning 'method = defrag'
	machine n1 8 8x1
	machine n2 4 4x1
	idle ann 1x8
	plan
	shows plan.csv action action,machine,machines,cpus,memory_mb,since,until \
		"mark|slot1@n1||8|8192|$NOW|$((NOW + 900))" 'defrag-on||slot1@n1|8|8192||'
	coded plan.csv action begun
}

@test "plan: drain and reserve begin with all the marks, and a lease" {
	local id columns=action,machine,startd,demand,cpus,memory_mb,gpus,since,until,owner,schedd,host
	machine n1 8 TotalSlotGPUs=1 8x1
	idle ann 1x8 RequestGPUs=1
	planning 'method = drain'
	plan
	id=$(csv-rows demand demand <demand.csv)
	shows plan.csv action "$columns" "drain|slot1@n1|n1|$id|8|8192|1|$NOW|$((NOW + 900))|ann|ap1|here"
	planning 'lease = 5m'
	plan
	shows plan.csv action "$columns" "reserve|slot1@n1|n1|$id|8|8192|1|$NOW|$((NOW + 300))|ann|ap1|here"
}

only_blocked_starts() {
	machine n1 8 8x1
	machine n2 4
	machine n3 16 1x16
	idle ann 9x1
	idle bob 1x4
	idle dan 1x16
	idle eve 1x32
	idle fay 1x8 'Requirements=noSuchFunction(TARGET.Name)'
	begins
	shows plan.csv note owner bob dan eve fay
	noted fits
	noted behind-large-jobs
	noted no-match
	noted unevaluable
	idle cat 1x8
	begins 'n1 cat 1'
}
@test "how much: only the verdict blocked starts a clearing, and a note explains each other one" {
	by_each_method only_blocked_starts
}

queue_ratio_counts() {
	local case
	full 12 8
	machine w1 4 2x2
	idle ann 8x8
	# Ten wide jobs, two of which run.
	for case in 100%:8 50%:3 41%:3 20%:0; do
		planning "method = $METHOD" 'max_concurrent = 12' '[demand]' 'max_share = 1' "queue_ratio = ${case%:*}"
		makes_room_for "${case#*:}"
	done
	noted queue-ratio 20% 2
}
@test "how much: queue_ratio is a share of the wide jobs, idle and running" {
	by_each_method queue_ratio_counts
}

max_share_counts() {
	full 9 8
	machine w1 8 2x4
	idle ann 20x8
	planning "method = $METHOD" 'max_concurrent = 10'
	makes_room_for 4
	noted max-share 50% '40 cores'
}
@test "how much: max_share caps the cores of running and coming wide jobs" {
	by_each_method max_share_counts
}

one_at_least() {
	full 3 8
	idle ann 3x8
	planning "method = $METHOD" 'max_concurrent = 3' '[demand]' 'queue_ratio = 0%' 'max_share = 1%'
	makes_room_for 1
}
@test "how much: always at least one job" {
	by_each_method one_at_least
}

free_and_coming_room() {
	full 5 8
	machine n6 8
	idle ann 3x8
	makes_room_for 2
	obey
	later 60
	begins
	noted clearing
	idle ann 1x8
	makes_room_for 1
}
@test "how much: room that is free or on its way counts first" {
	by_each_method free_and_coming_room
}

room_about_to_be_left() {
	machine n1 8 8x1
	machine w1 8 1x8,age=3500,limit=3600
	idle ann 1x8
	begins
	noted room-coming
	machine w1 8 1x8,age=60,limit=600000
	machine n1 8 8x1,age=3000,limit=3600
	begins 'n1 ann 1'
}
@test "how much: room that a wide job is about to leave counts first" {
	by_each_method room_about_to_be_left
}

@test "how much: one machine is reserved for two jobs when that is far cheaper than two machines" {
	unlimited reserve
	machine n1 16 16x1,age=3500,limit=3600
	machine n2 16 16x1,age=60,limit=80000
	idle ann 2x8
	begins 'n1 ann 2'
}

@test "how much: wait_cost says whether a shorter wait is worth a clearing" {
	machine n1 8 1x1,age=60,limit=3600
	machine w1 8 1x8,age=60,limit=36000
	idle ann 1x8
	unlimited reserve 'wait_cost = 0'
	begins
	unlimited reserve 'wait_cost = 1000'
	begins 'n1 ann 1'
}

concurrency() {
	local case
	full 11 8
	idle ann 11x8
	for case in 3:3 10%:2 1%:1 0:0; do
		planning "method = $METHOD" "max_concurrent = ${case%:*}"
		makes_room_for "${case#*:}"
	done
	noted max-concurrent
	planning "method = $METHOD" 'max_concurrent = 1'
	cycle
	planning "method = $METHOD" 'max_concurrent = 3'
	makes_room_for 2
}
@test "how much: max_concurrent is a count or a share that rounds up, and counts those under way" {
	by_each_method concurrency
}

priority_then_age() {
	full 3 8
	idle ann 1x8 JobPrio=0
	idle bob 1x8 JobPrio=0 QDate=$((NOW - 7200))
	idle cat 1x8 JobPrio=9
	planning "method = $METHOD" 'max_concurrent = 1'
	begins 'n1 bob 1'
	planning "method = $METHOD" 'max_concurrent = 1' '[demand]' 'priority = JobPrio'
	begins 'n1 cat 1'
}
@test "for whom: higher priority first, and else the oldest" {
	by_each_method priority_then_age
}

owners_in_turn() {
	full 8 8
	idle ann 9x8 JobPrio=1 QDate=$((NOW - 7200))
	idle bob 9x8 JobPrio=0
	planning "method = $METHOD" 'max_concurrent = 4'
	plan
	assert_equal "$(begun | cut -d' ' -f2 | sort | xargs)" 'ann ann bob bob'
	planning "method = $METHOD" 'max_concurrent = 4' '[demand]' 'priority = JobPrio'
	begins '* ann 1' '* ann 1' '* ann 1' '* ann 1'
}
@test "for whom: owners take turns, unless one has a higher priority" {
	by_each_method owners_in_turn
}

turns_across_cycles() {
	planning "method = $METHOD" 'max_concurrent = 1' '[demand]' 'max_share = 100%'
	full 2 8
	idle ann "9x$1" QDate=$((NOW - 7200))
	idle bob "9x$2"
	begins 'n1 ann *'
	obey
	later 60
	machine n1 8 "$((8 / $1))x$1,owner=ann,age=10"
	[[ $METHOD == reserve ]] || undrained n1
	begins 'n? bob *'
}
@test "for whom: narrow demands do not starve a whole-machine one, nor the reverse" {
	by_each_method turns_across_cycles 2 8
	by_each_method turns_across_cycles 8 2
}

@test "for whom: nor does one owner's narrow demand starve their whole-machine one" {
	planning 'method = reserve' 'max_concurrent = 2' '[demand]' 'max_share = 100%'
	full 4 8
	idle ann 40x2 QDate=$((NOW - 7200))
	idle ann 1x8
	plan
	assert_equal "$(csv-rows action cpus <plan.csv | sort | xargs)" '2 8'
}

@test "for whom: a narrow job on a wider job's claim does not count as that wide" {
	planning 'method = reserve' '[demand]' 'max_share = 25%'
	machine n1 8 8x1
	machine w1 8 1x8 'START=TARGET.Owner != "ann"'
	idle sam 1x2 JobStatus=2 'RemoteHost="slot1_1@w1"' GlobalJobId=
	idle ann 1x8
	begins
	later $((24 * 3600))
	machine n1 8 8x1
	begins 'n1 ann 1'
}

@test "for whom: narrow jobs that keep max_share full do not starve a wider one for ever" {
	planning 'method = reserve'
	machine n1 8 8x1
	machine w1 8 4x2
	idle ann 1x8
	begins
	later $((24 * 3600))
	machine n1 8 8x1
	begins '* ann 1'
}

declared_limits() {
	machine n1 8 8x1,limit=80000
	machine n2 8 8x1,limit=3900
	machine n3 8 8x1,limit=80000
	idle ann 1x8
	begins 'n2 ann 1'
	expected=$(csv-rows note expected <plan.csv)
	((expected > NOW && expected <= NOW + 600))
	noted clearing slot1@n2 "$(((expected - NOW) / 60))m"
}
@test "where: on the machine whose jobs' declared limits end soon, and the note says when" {
	by_each_method declared_limits
}

by_history() {
	finished slow 40x1 50000
	finished quick 40x1 4000
	machine n1 8 8x1,owner=slow
	machine n2 8 8x1,owner=quick
	machine n3 8 8x1,owner=slow
	idle ann 1x8
	begins 'n2 ann 1'
}
@test "where: on the machine whose owners' jobs have been short lately" {
	by_each_method by_history
}

@test "where: history is read given a job's age" {
	finished sam 40x1 36000
	machine n1 8 8x1,age=600
	machine n2 8 8x1,age=35500
	idle ann 1x8
	begins 'n2 ann 1'
}

@test "where: with nothing else known, jobs that have run for days are taken to go on" {
	machine n1 8 8x1,age=500000
	machine n2 8 8x1,age=600
	idle ann 1x8
	begins 'n2 ann 1'
}

smallest() {
	machine n1 64 7x8,age=60,limit=600000,memory=16384 8x1,limit=7200
	machine n2 16 1x8,age=60,limit=600000,memory=16384 8x1,limit=7200
	idle ann 1x8
	planning "method = $METHOD" '[demand]' 'max_share = 100%'
	begins 'n2 ann 1'
}
@test "where: of machines that cost the same, on the smallest" {
	by_each_method smallest
}

moves_only_if_clearly_better() {
	machine n2 8 2x1,limit=40000
	idle ann 1x8
	cycle 660
	machine n1 8 2x1,age=4260,limit=39000
	begins
	machine n1 8 2x1,age=4260,limit=4300
	begins 'n1 ann 1'
	ends 'n2 unneeded'
}
@test "where: a clearing goes on unless another machine is clearly better" {
	by_each_method moves_only_if_clearly_better
}

left_out() {
	unlimited "$METHOD" 'machines = TotalCpus < 16'
	machine n1 16 16x1
	machine n2 8 8x1 LastHeardFrom=$((NOW - 901))
	idle ann 1x8
	begins
	noted excluded 1 machines 1 stale_after
	shows plan.csv note machine '' slot1@n2
}
@test "where: not on a machine that is excluded or stale, and notes say so" {
	by_each_method left_out
}

rate_window() {
	full 9 8
	idle ann 9x8
	unlimited "$METHOD" "per_hour = $1"
	makes_room_for "$2"
	obey
	# They end, and their marks stay.
	later 60
	dequeue ann
	cycle $(($3 - 61))
	idle bob 9x8
	makes_room_for 0
	noted per-hour
	later 1
	makes_room_for "$2"
}
@test "rate: per_hour counts clearings that have ended, and 0.5 is one in two hours" {
	by_each_method rate_window 5 5 3600
	by_each_method rate_window 0.5 1 7200
}

@test "rate: anybody's drains count, finished or not" {
	full 6 8
	draining n1 maintenance $((NOW - 600))
	advertise n2 LastDrainStartTime=$((NOW - 3000)) LastDrainStopTime=$((NOW - 2000))
	advertise n3 LastDrainStartTime=$((NOW - 3600)) LastDrainStopTime=$((NOW - 2000))
	idle ann 6x8
	unlimited reserve 'per_hour = 3'
	makes_room_for 1
}

@test "rate: several clearings on one machine all count" {
	local owner
	unlimited reserve 'per_hour = 3'
	machine n1 8 8x1
	for owner in ann bob cat; do
		idle $owner 1x8
		begins "n1 $owner 1"
		obey
		later 60
		dequeue $owner
		cycle
	done
	idle dan 1x8
	begins
	noted per-hour 3 '2026-03-02 13:00 UTC'
}

paused() {
	full 2 8
	idle ann 1x8
	seen paused=yes
	begins
	noted paused
}
@test "plan: nothing starts in a pause" {
	by_each_method paused
}

@test "plan: saved input gives the same bytes, whatever the clock's zone and the locale" {
	full 4 8
	finished sam 20x1 5000
	idle ann 2x8
	idle bob 3x4
	plan
	assert [ -n "$(begun)" ]
	export TZ=Asia/Kathmandu LC_ALL=C.UTF-8
	analyze-demand <snapshot.csv | plan-drain | cmp - plan.csv
}

@test "at max_concurrent, a machine that is clearing takes on the jobs that it is cheapest for" {
	planning 'method = reserve' 'max_concurrent = 1' '[demand]' 'max_share = 100%'
	machine n1 16 16x1,age=3500,limit=3600
	machine n2 16 16x1,age=60,limit=36000
	idle ann 3x8
	begins 'n1 ann 2'
	noted max-concurrent
}

@test "where: a machine whose free cores a wide job fits is the last resort, in a pool of any size" {
	local i
	unlimited reserve
	for ((i = 1; i <= 12; i++)); do machine "p$i" 8 4x1,age=3500,limit=3600; done
	machine n1 8 8x1
	idle bob 1x4
	idle ann 1x8
	begins 'n1 ann 1'
	machine n1 4 4x1
	begins 'p1 ann 1'
}

@test "where: a machine that helps neither a smaller nor a larger job is found for one between" {
	unlimited reserve 'machines = Name == "slot1@n1"'
	machine n1 17 1x8,memory=6500 1x8,memory=2200 1x1,memory=300 TotalSlotMemory=10000
	machine n2 8 8x1
	idle bob 1x8 RequestMemory=2304 QDate=$((NOW - 7200))
	idle ann 1x8 RequestMemory=3328
	begins 'n1 ann 1'
}

@test "plan: the note on a job whose machines are out of service has that cause" {
	machine n1 8 8x1
	draining n1 kernel
	idle ann 1x8
	begins
	shows plan.csv note owner,code 'ann|other-drain'
}
