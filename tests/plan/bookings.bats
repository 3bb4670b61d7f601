#!/usr/bin/env bats
# The planner's rules for maintenance and bookings. Lead times and costs are not pinned here.

load ../lib/common
load ../lib/scene
load ../lib/bookings

# A job that began just now, and declares that it runs for so many hours.
for_hours() { echo "age=1,limit=$(($1 * 3600))"; }

three_hosts() {
	host n1 4 "4x1,$(for_hours 1)"
	host n2 4 "1x1,$(for_hours 20)"
	host n3 4 "1x1,$(for_hours 40)"
}

class() { printf '%s\n' "[$1]" 'for = Course == "physics"' "${@:2}"; }

@test "bookings: at_once is a count, a share that rounds up, or all; the cheapest go first" {
	three_hosts
	roll 'at_once = 1'
	books 'reserve|n1|kernel'
	roll 'at_once = 40%'
	books 'reserve|n1|kernel' 'reserve|n2|kernel'
	roll
	books 'reserve|n1|kernel' 'reserve|n2|kernel' 'reserve|n3|kernel'
}

@test "bookings: the program runs only on an empty host, once, and then the next host is taken" {
	three_hosts
	roll 'at_once = 1'
	turn
	taken kernel n1
	books
	stand 'kernel|n1|emptying|' 'kernel||under-way|'
	host n1 4
	books 'run|n1|kernel'
	shows plan.csv action action,closed_from 'renew|1' 'run|'
	turn
	taken kernel n1 "ran=$NOW"
	books
	stand 'kernel|n1|running|' 'kernel||under-way|'
	taken kernel n1 "ran=$NOW" "ended=$NOW"
	books
	advertise n1 'Kernel="new"'
	books 'unreserve|n1|kernel' 'reserve|n2|kernel'
	assert_equal "$(whole kernel count,done_count)" '3|1'
}

@test "bookings: an empty host is not ready while a restart would open it" {
	host n1 4
	book '[swap]' 'machines = true'
	turn
	advertise n1 ElbowroomClosed=
	plan
	stand 'swap|n1|closing|' 'swap||under-way|'
	turn
	plan
	stand 'swap|n1|empty|' 'swap||ready|'
}

@test "bookings: a host that is absent, has failed or is still picked keeps its place in at_once" {
	three_hosts
	host n1 4
	roll 'at_once = 1'
	turn
	taken kernel n1 "ran=$NOW" "ended=$NOW" failure=3
	advertise n1 'Kernel="new"'
	books
	stand 'kernel|n1|run-failed|yes' 'kernel||needs-hand|yes'

	advertise n1 Kernel=
	taken kernel n1 "ran=$((NOW - 600))" "ended=$NOW"
	books
	stand 'kernel|n1|still-picked|' 'kernel||under-way|'
	taken kernel n1 "ran=$((NOW - 3601))" "ended=$NOW"
	books
	stand 'kernel|n1|still-picked|yes' 'kernel||needs-hand|yes'

	lose n1
	books
	stand 'kernel|n1|not-back|yes' 'kernel||needs-hand|yes'
	taken kernel n1 "ran=$((NOW - 7200))"
	books
	stand 'kernel|n1|run-failed|yes' 'kernel||needs-hand|yes'
	taken kernel n1
	books
	coded plan.csv booking absent
	rm taken.n1
	books 'reserve|n2|kernel'
}

@test "bookings: a host is all its startds and static slots, and is empty only when they all are" {
	machine a@n1 4 'Machine="n1"' 'Tag=1'
	machine b@n1b 4 1x1 'Machine="n1"'
	machine s@n1c 1 'Machine="n1"' PartitionableSlot= 'State="Claimed"' 'RemoteOwner="sam@x"' "JobStart=$NOW"
	host n2 4
	book '[swap]' 'machines = Tag =?= 1' 'run = /bin/true'
	books 'reserve|a@n1|swap' 'reserve|b@n1b|swap' 'reserve|s@n1c|swap'
	turn
	machine b@n1b 4 'Machine="n1"'
	books
	machine s@n1c 1 'Machine="n1"' PartitionableSlot= 'State="Unclaimed"'
	books 'run|a@n1|swap'
	assert_regex "$(csv-rows action machines <plan.csv)" 'n1 n1b n1c'
	taken swap n1 startds=3
	lose b@n1b
	books
	coded plan.csv booking absent
}

@test "bookings: a set time closes the host for just its window, and nothing begins weeks ahead" {
	host n1 4 "4x1,$(for_hours 2)"
	book '[swap]' 'machines = true' 'run = /bin/true' "from = $(after 3000000)" "until = $(after 3003600)"
	books
	stand 'swap||too-early|'
	book '[swap]' 'machines = true' 'run = /bin/true' "from = $(after 7300)" "until = $(after 9000)"
	books 'reserve|n1|swap'
	shows plan.csv action closed_from,closed_until "$((NOW + 7300))|$((NOW + 9000))"
	assert [ "$(csv-rows action backfill_until <plan.csv)" -le $((NOW + 7300)) ]
	turn
	host n1 4
	books
	turn 7300
	books 'run|n1|swap'
	turn 3600
	books 'unreserve|n1|swap'
	stand 'swap||over|'
}

@test "bookings: one that will be late says so beforehand, and names only the jobs in its way" {
	host n1 4 "1x1,owner=quick,age=1,limit=600" "3x1,owner=slow,$(for_hours 9)"
	book '[swap]' 'machines = true' "from = $(after 3600)"
	turn
	assert_equal "$(whole swap code)" late
	assert_regex "$(whole swap reason)" 'ap1#1002\.0 of slow'
	refute_regex "$(whole swap reason)" quick

	new_scene
	host n1 4 "1x1,owner=quick,age=1,limit=600" "3x1,owner=slow,$(for_hours 9)"
	book "$(class lab 'cpus = 4' "from = $(after 3600)")"
	plan
	assert_equal "$(whole lab code)" late
	assert_regex "$(whole lab reason)" 'of slow'
	turn
	plan
	assert_regex "$(whole lab reason)" 'ap1#1002\.0 of slow'
	refute_regex "$(whole lab reason)" quick
}

@test "bookings: those that overlap are served in the file's order, and the other says so" {
	host n1 4
	book "$(class first 'cpus = 4')" "$(class second 'cpus = 4')"
	books 'reserve|n1|first'
	stand 'first|slot1@n1|ready|' 'first||ready|' 'second||cannot-be-met|yes'
	turn
	book "$(class second 'cpus = 4')" "$(class first 'cpus = 4')"
	books 'reserve|n1|second'
	assert_equal "$(whole first code)" cannot-be-met
	book '[swap]' 'machines = true' "$(class first 'cpus = 4')"
	books 'reserve|n1|swap'
	assert_equal "$(whole first code)" cannot-be-met
}

@test "bookings: a machine that another gives back in time is no obstacle" {
	host n1 4
	book "$(class late 'cpus = 4' "from = $(after 3000000)")" "$(class soon 'cpus = 4' "until = $(after 3600)")"
	turn
	books
	assert_equal "$(whole late code)" too-early
}

@test "bookings: marks that are right are not written again, whatever the machine has free" {
	host n1 4 TotalSlotGPUs=2 Rank=5
	host n2 4 TotalSlotGPUs=2 'Kernel="new"'
	book '[swap]' 'machines = Kernel =!= "new"' "$(class lab 'cpus = 2')"
	turn
	plan
	shows snapshot.csv booked booking,cpus,gpus,rank 'swap||0|' 'lab|2|0|'
	acts
}

@test "bookings: a machine that fails or leaves is replaced" {
	local first
	host n1 4
	host n2 4
	host n3 4
	book "$(class lab 'jobs = 2' 'cpus = 2')"
	turn
	for _ in 1 2; do
		first=$(whole lab machines)
		first=${first%% *}
		advertise "$first" Healthy=false 'START=MY.Healthy && MY.ElbowroomRefuses =!= true'
		turn
		assert_equal "$(whole lab code,ready_count)" 'ready|2'
		refute_regex "$(whole lab machines)" "$first"
	done
	first=$(whole lab machines)
	lose "${first#slot1@}"
	plan
	stand 'lab||cannot-be-met|yes'
}

@test "bookings: a deleted section lets its machines go, and its hosts' files" {
	host n1 4
	roll
	turn
	taken kernel n1
	book
	books 'unreserve|n1|kernel'
	coded plan.csv action booking-deleted
	stand 'kernel||forgotten|'
}

@test "bookings: a bad file lets nothing go, takes nothing, and room is still made" {
	unlimited reserve
	host n1 4 4x1
	host n2 8 8x1 'Kernel="new"'
	host n3 4 4x1
	roll 'at_once = 1'
	turn 600
	taken kernel n1
	roll 'at_onse = 2'
	idle ann 1x8
	begins 'n2 ann 1'
	assert_regex "$(<said)" 'bookings.ini:4: .*status 1'
	shows plan.csv action action,machine,booking 'renew|slot1@n1|kernel' 'reserve|slot1@n2|'
	stand '||bad-file|yes'
}

@test "bookings: no room is made on a machine that one has, or will take first" {
	unlimited reserve
	host n1 8 "8x1,$(for_hours 5)"
	idle ann 1x8
	begins 'n1 ann 1'
	book '[swap]' 'machines = true' "from = $(after 3000000)"
	begins 'n1 ann 1'
	book '[swap]' 'machines = true' "from = $(after 18000)"
	plan
	refute_regex "$(csv-rows action owner <plan.csv)" ann
	noted booked
	book
	turn
	roll
	ends 'n1 unneeded'
	coded plan.csv action booked
}

@test "bookings: a host that comes back empty is kept for a wide job" {
	unlimited reserve
	host n1 8
	roll
	turn
	idle ann 1x8
	plan
	shows demand.csv demand verdict,code 'waiting-turn|booked'
	taken kernel n1 "ran=$NOW" "ended=$NOW"
	advertise n1 'Kernel="new"'
	plan
	shows plan.csv action action,booking,keep_cpus 'unreserve|kernel|' 'keep||8'
}

@test "bookings: they count against neither max_concurrent nor max_share, and are no clearings" {
	planning 'max_concurrent = 1' '[demand]' 'max_share = 34%'
	host n1 8 4x1
	host n2 8 4x1
	host n3 8 8x1 'Kernel="new"'
	roll
	books 'reserve|n1|kernel' 'reserve|n2|kernel'
	turn
	idle ann 1x8
	begins 'n3 ann 1'
	shows plan.csv totals booked_cpus,clearing_cpus '8|0'
	shows plan.csv clearing machine
}

@test "bookings: in a pause nothing is taken and no program runs, but what is taken stays" {
	three_hosts
	host n1 4
	roll 'at_once = 1'
	turn
	book '[kernel]' 'machines = true' 'run = /bin/true' "$(class lab 'cpus = 1')"
	seen paused=yes
	later 600
	books
	acts 'renew|slot1@n1'
	assert_equal "$(whole lab code)" paused
	seen paused=
	books 'reserve|n2|kernel' 'reserve|n3|kernel' 'run|n1|kernel'
}

@test "bookings: a host that the machines setting leaves out is not taken, and that is said" {
	planning 'machines = Machine != "n2"'
	host n1 4 1x1
	host n2 4 1x1
	roll
	books 'reserve|n1|kernel'
	assert_equal "$(whole kernel code,needs_hand)" 'cannot-be-met|yes'
}

@test "bookings: a saved snapshot replays to the same plan without the file" {
	three_hosts
	host n4 4 'Kernel="new"'
	roll 'at_once = 2' "$(class lab 'cpus = 2' 'from = Mon 12:01' 'until = Mon 17:00')"
	turn
	taken kernel n1 "ran=$NOW"
	plan
	assert_regex "$(csv-rows booking node,code <plan.csv)" 'n1\|running'
	rm bookings.ini
	analyze-demand <snapshot.csv | plan-drain | cmp - plan.csv
}

@test "bookings: hosts that are picked again wait their turn, and one that was only just done stops the roll" {
	local name
	roll 'at_once = 1'
	for name in a b c; do
		host "$name" 4 4x1
		taken kernel "$name" "ran=$((NOW - 9000)) ended=$((NOW - 8990)) done=$((NOW - 8000))"
	done
	books 'reserve|a|kernel'
	assert_equal "$(csv-rows action closed_until <plan.csv)" ''
	taken kernel c "ran=$((NOW - 900)) ended=$((NOW - 890)) done=$((NOW - 120))"
	books
	stand 'kernel|c|picked-again|yes' 'kernel||needs-hand|yes'
}

@test "bookings: a host stays closed while its program runs, though its section is renamed or deleted" {
	host a 4
	roll
	turn
	taken kernel a "ran=$((NOW - 30))"
	book '[other]' 'machines = true' 'run = /bin/true'
	books
	book
	books
	stand
	taken kernel a "ran=$((NOW - 900)) ended=$((NOW - 600))"
	books 'unreserve|a|kernel'
	stand 'kernel||forgotten|'
}

@test "bookings: a host that is done is noted as done, though another booking takes it at once" {
	host a 4
	roll
	turn
	taken kernel a "ran=$((NOW - 900)) ended=$((NOW - 600))"
	advertise a 'Kernel="new"'
	roll '[disk-swap]' 'machines = true'
	books 'reserve|a|disk-swap'
	assert_equal "$(csv-rows booking booking,node,code <plan.csv | head -n 1)" 'kernel|a|done'
}

@test "bookings: with a bad file too, a host whose program runs stays closed past its window" {
	host a 4
	roll "until = $(after 100)"
	turn 200
	taken kernel a "ran=$((NOW - 150))"
	book '[kernel]' 'machnes = true'
	plan
	assert_equal "$(csv-rows action code,closed_until <plan.csv)" 'running|999999999999'
}

@test "bookings: a program that may outlast its window starts behind a closure that does too" {
	local until=$((NOW + 60 + 3600 + 900))
	host a 4
	roll "from = $(after 50)" "until = $(after 300)"
	turn
	books 'run|a|kernel'
	shows plan.csv action action,closed_until "renew|$until" 'run|'
	turn
	taken kernel a "ran=$((NOW - 60))"
	plan
	shows plan.csv action action
	later 600
	taken kernel a "ran=$((NOW - 660)) ended=$((NOW - 600))"
	books 'unreserve|a|kernel'
}
