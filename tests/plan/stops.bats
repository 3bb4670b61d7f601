#!/usr/bin/env bats
# plan-drain: clearings under way, and how they end. Each plan's effects are fed back into the ads.
# shellcheck disable=SC2030,SC2031 # each test sets METHOD for itself

load ../lib/common
load ../lib/scene

declare -gA STOP=([defrag]=cancel [drain]=cancel [reserve]=unreserve)

# A clearing of n1 for ann's job began a minute ago.
under_way() {
	machine n1 8 8x1
	idle ann 1x8
	begins 'n1 ann 1'
	obey
	later 60
}

# wait_for SECONDS: lets time pass, with a lease that outlasts it.
wait_for() {
	later "$1"
	[[ $METHOD != reserve ]] || advertise n1 ElbowroomUntil=$((NOW + 900))
}

# stops ENDING CODE: the clearing of n1 ends, and so does what held the machine.
stops() {
	ends "n1 $1"
	coded plan.csv action "$2"
	assert_equal "$(csv-rows action action,ended <plan.csv | grep -v ^defrag)" "${STOP[$METHOD]}|$NOW"
}

@test "under way: a drain needs no further action, but the daemon's orders are renewed" {
	unlimited drain
	under_way
	plan
	acts
	new_scene
	unlimited defrag
	under_way
	plan
	shows plan.csv action action,machines 'defrag-on|'
}

@test "under way: a reservation is renewed before its lease runs out" {
	unlimited reserve
	under_way
	later 600
	plan
	shows plan.csv action action,since,until "renew|$((NOW - 660))|$((NOW + 900))"
}

@test "under way: a machine is presumed still to match while a drain hides its START" {
	unlimited drain
	under_way
	advertise n1 START=false
	ends
	noted clearing
}

taken() {
	under_way
	machine n1 8
	cycle
	machine n1 8 1x8,owner=ann,age=10
	dequeue ann
	ends 'n1 taken'
	obey
	later 60
	seen defrag=off
	plan
	acts
}
@test "stop: when a wide job has taken the room, after which there is nothing to do" {
	by_each_method taken
}

@test "stop: a reservation for two jobs outlasts the first" {
	unlimited reserve
	machine n1 16 16x1,age=3500,limit=3600
	idle ann 2x8
	cycle
	dequeue ann
	idle ann 1x8
	machine n1 16 1x8,owner=ann,age=10 4x1,age=3560,limit=3600
	ends
	dequeue ann
	machine n1 16 2x8,owner=ann,age=10
	ends 'n1 taken'
}

demand_gone() {
	under_way
	dequeue ann
	stops unneeded no-demand
}
@test "stop: when the demand has gone" {
	by_each_method demand_gone
}

@test "stop: a cancel names the drain's request id, and unreserve sets until to now" {
	METHOD=drain
	unlimited drain
	demand_gone
	shows plan.csv action drain_id 7
	new_scene
	METHOD=reserve
	unlimited reserve
	demand_gone
	shows plan.csv action until,backfill_until "$NOW|"
}

handed_over() {
	under_way
	dequeue ann
	idle bob 1x8
	ends
	assert_equal "$(csv-rows action owner,since <plan.csv | head -n 1)" "bob|$((NOW - 60))"
}
@test "stop: not if another demand can use what has been gathered" {
	by_each_method handed_over
}

unused() {
	under_way
	machine n1 8
	cycle 599
	ends
	later 1
	ends 'n1 unused'
	coded plan.csv action unused
}
@test "stop: when the room has stood unused for grace, and not a second before" {
	by_each_method unused
}

backed_off() {
	unused
	obey
	machine n1 8 8x1
	machine n2 8 8x1
	later 7199
	begins
	noted backed-off
	later 1
	begins 'n1 ann 1'
}
@test "backoff: a demand that left its room unused gets none anywhere for a while" {
	by_each_method backed_off
}

@test "backoff: it grows the next time, spares other demands, and 0 lifts it" {
	unlimited reserve
	backed_off
	obey
	later 60
	machine n1 8
	cycle 600
	ends 'n1 unused'
	obey
	machine n1 8 8x1
	later 28799
	idle bob 1x8
	begins 'n1 bob 1'
	unlimited reserve 'backoff = 0'
	makes_room_for 2
}

@test "backoff: also when small jobs took the room back after a drain, for lack of execute.conf" {
	unlimited drain 'evict = yes'
	advertise n1 HasElbowroom=
	under_way
	machine n1 8
	cycle 300
	machine n1 8 8x1,age=30
	ends 'n1 unused'
	noted backed-off
}

limits_do_not_delay() {
	under_way
	dequeue ann
	planning "method = $METHOD" 'max_concurrent = 0' 'per_hour = 0' '[demand]' 'max_share = 0'
	seen paused=yes saved=yes
	stops unneeded no-demand
}
@test "stop: neither a limit nor a pause delays it" {
	by_each_method limits_do_not_delay
}

unprotected_job() {
	unlimited "$METHOD"
	new_scene
	under_way
	undrained n1
	advertise n1 LastDrainStartTime= LastDrainStopTime= 'ChildElbowroomProtected={true, false}'
	plan
	assert_equal "$(csv-rows action action,method,ended <plan.csv | head -n 1)" 'renew|reserve|'
	assert_equal "$(csv-rows action machines <plan.csv | xargs)" ''
	unlimited "$METHOD" 'evict = yes'
	plan
	shows plan.csv clearing method "$METHOD"
}
@test "a clearing goes on without its drain where that could evict a job, unless evict = yes" {
	METHOD=defrag unprotected_job
	METHOD=drain unprotected_job
}

silent_schedd() {
	under_way
	dequeue ann
	silent ap1
	ends
	noted silent-schedd
	machine n2 8 8x1
	idle bob 1x8 Schedd=ap2
	begins 'n2 bob 1'
	dequeue bob
	wait_for $((24 * 3600 - 60))
	stops timed-out max-duration
}
@test "silent schedd: its clearing stays up to max_duration, and other schedds are served" {
	by_each_method silent_schedd
}

gone_schedd() {
	under_way
	dequeue ann
	seen
	ends
}
@test "silent schedd: one that has vanished from the collector is silent too" {
	by_each_method gone_schedd
}

@test "silent schedd: another's silence does not keep a clearing" {
	METHOD=reserve
	unlimited reserve
	under_way
	dequeue ann
	idle sam 1x1
	silent ap2
	stops unneeded no-demand
}

@test "marks: a drain of ours that has lost them is for the most urgent demand it could serve" {
	planning 'method = drain' '[demand]' 'priority = JobPrio' 'max_share = 100%'
	machine n1 8 6x1
	draining n1 'elbowroom: room' $((NOW - 600))
	idle ann 1x8 JobPrio=1
	idle bob 1x4 JobPrio=2
	idle cat 1x16 JobPrio=3
	plan
	shows plan.csv action action,owner,since "renew|bob|$((NOW - 600))"
	dequeue ann
	dequeue bob
	plan
	acts 'cancel|slot1@n1'
}

@test "marks: the site's own condor_defrag is ours to stop only with steer_defrag = no" {
	leaves_it() {
		machine n1 8 6x1
		draining n1 'Defrag cm.example.org' $((NOW - 600))
		seen defrag=off
		plan
		acts
		shows plan.csv clearing machine,ours 'slot1@n1|'
	}
	by_each_method leaves_it
	unlimited defrag 'steer_defrag = no' 'evict = yes'
	plan
	acts 'cancel|slot1@n1'
}

@test "a drain whose condor_defrag has stopped is told apart from one whose daemon runs" {
	machine n1 8 6x1
	draining n1 'Defrag DEFRAG@cm' $((NOW - 600))
	plan
	shows plan.csv note machine,code '|no-demand' 'slot1@n1|other-drain'
	daemon_is() { mlr --csv --infer-none put "\$kind == \"machine\" { \$drain_daemon = \"$1\" }" demand.csv; }
	daemon_is on | plan-drain >plan.csv
	shows plan.csv note code no-demand
	daemon_is off | plan-drain >plan.csv
	shows plan.csv note machine,code '|no-demand' 'slot1@n1|orphaned-drain'
	apply-drain --dry-run --ledger ledger <plan.csv >/dev/null
	run -1 status --ledger ledger --now "$NOW"
	assert_line -n 0 --partial WARNING
	assert_output --partial 'Drain left running'
	draining n1 'Defrag the disks' $((NOW - 600))
	unlimited defrag 'steer_defrag = no' 'evict = yes'
	ends
}

@test "our own earlier drain is not listed as another's once the machine clears again" {
	unlimited defrag
	under_way
	machine n1 8
	cycle
	machine n1 8 1x8,owner=ann,age=10
	dequeue ann
	cycle 120
	machine n1 8 8x1
	idle ann 1x8
	plan
	obey
	undrained n1
	advertise n1 "LastDrainStartTime=$((NOW - 240))" "LastDrainStopTime=$((NOW - 180))"
	later 20
	plan
	shows plan.csv clearing machine,ours 'slot1@n1|yes'
}

@test "marks: a clearing that another method began still ends" {
	unlimited reserve
	under_way
	dequeue ann
	unlimited drain
	plan
	acts 'unreserve|slot1@n1'
}

@test "stop: an administrator's own drain of a reserved machine is no failure" {
	unlimited reserve
	under_way
	advertise n1 Draining=true 'DrainReason="new disk"' "LastDrainStartTime=$NOW"
	ends 'n1 unneeded'
	acts 'unreserve|slot1@n1'
}

@test "marks: a reservation whose lease ran out has failed, and a drain that never began is retried" {
	unlimited reserve 'per_hour = 1'
	under_way
	later 840
	ends 'n1 failed'
	new_scene
	unlimited drain
	under_way
	undrained n1
	advertise n1 LastDrainStartTime= LastDrainStopTime=
	plan
	acts 'drain|slot1@n1'
	later 540
	ends 'n1 failed'
}

@test "marks: a stale machine is left alone, even if its clearing is no longer needed" {
	unlimited drain
	under_way
	dequeue ann
	advertise n1 LastHeardFrom=$((NOW - 901))
	plan
	acts
}

@test "daemon: it is switched off unless it is known to be off" {
	local state
	planning 'method = defrag'
	machine n1 8 8x1
	for state in unknown on; do
		seen defrag=$state
		plan
		acts 'defrag-off|'
	done
	seen defrag=off
	plan
	acts
}

@test "daemon: with steer_defrag = no it is only switched, by whether a job is blocked" {
	planning 'method = defrag' 'steer_defrag = no' 'evict = yes'
	machine n1 8 8x1,retirement=0
	idle ann 1x8
	plan
	shows plan.csv action action,machines 'defrag-on|'
	dequeue ann
	idle bob 1x16
	plan
	acts 'defrag-off|'
}

@test "lagging ads: a reservation for two is not cut to one while its room looks free" {
	unlimited reserve
	machine n1 16 16x1,age=3500,limit=3600
	idle ann 2x8
	cycle
	dequeue ann
	idle ann 1x8
	machine n1 16 8x1,age=3560,limit=3600
	cycle
	machine n1 16 1x8,owner=ann,age=65 4x1,age=3620,limit=3700
	begins
	shows plan.csv clearing jobs,ended '2|'
}

taken_unseen() {
	under_way
	machine n1 8
	cycle
	dequeue ann
	ends 'n1 unneeded'
	obey
	later 60
	machine n1 8 1x8,owner=ann,age=10
	ends
	machine n1 8 1x8,owner=ann,age=62
	ends 'n1 taken'
	shows plan.csv clearing ending taken
}
@test "lagging ads: a clearing whose job had left the queue before its slot showed counts as taken" {
	by_each_method taken_unseen
}

@test "silent schedd: the plan does not claim that no job waits" {
	unlimited reserve
	gone_schedd
	noted no-demand known
}

silent_with_room() {
	unlimited "$METHOD"
	new_scene
	under_way
	dequeue ann
	silent ap1
	machine n1 8
	ends
	assert_equal "$(csv-rows action action,until <plan.csv | head -n 1)" "cancel|$((NOW + 900))"
}
@test "a drain ends once there is room, and the reservation keeps that, also while the schedd is silent" {
	METHOD=defrag SEEN='' SILENT='' silent_with_room
	METHOD=drain silent_with_room
}

@test "marks: with method = reserve, marks without a lease never begin a drain" {
	unlimited reserve
	under_way
	advertise n1 ElbowroomUntil=
	plan
	acts 'reserve|slot1@n1'
}

@test "stop: machines = false ends everything, whatever steer_defrag says" {
	METHOD=reserve
	unlimited reserve
	under_way
	unlimited reserve 'steer_defrag = no' 'machines = false'
	stops unneeded excluded
	new_scene
	planning 'method = defrag' 'steer_defrag = no' 'evict = yes' 'machines = false'
	machine n1 8 8x1
	idle ann 1x8
	plan
	acts 'defrag-off|'
	draining n1 'Defrag cm'
	plan
	acts 'renew|slot1@n1' 'defrag-off|'
}

@test "daemon: unsteered, it stays off for a job that suits only a machine that another drains" {
	planning 'method = defrag' 'steer_defrag = no' 'evict = yes'
	machine n1 8 8x1
	draining n1 'kernel update'
	idle ann 1x8
	plan
	acts 'keep|slot1@n1' 'defrag-off|'
}

unjudged() {
	under_way
	plan
	sed -i 's/^\(demand,.*\),blocked,/\1,unknown,/' demand.csv
	verdicts 'ann|1|unknown'
	plan-drain <demand.csv >plan.csv
	shows plan.csv clearing machine,ended 'slot1@n1|'
}
@test "under way: a clearing lasts while its demand has idle jobs, whatever their verdict" {
	by_each_method unjudged
}

@test "a drain that began under evict = yes learns of evict = no in the next cycle" {
	unlimited drain 'evict = yes'
	under_way
	advertise n1 'ChildElbowroomProtected={false}'
	later 10 && plan
	acts
	unlimited drain
	plan
	acts 'renew|slot1@n1'
}
