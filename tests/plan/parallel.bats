#!/usr/bin/env bats
# Parallel jobs: room on as many machines as they need, or on none.

load ../lib/common
load ../lib/scene

# parallel HOSTS: ann's job needs 8 cores on each.
parallel() { idle ann 1x8 JobUniverse=11 "MinHosts=$1"; }

all_or_none() {
	full 4 8
	parallel 3
	makes_room_for 3
	verdicts 'ann|1|blocked'
	unlimited "$METHOD" 'machines = Name == "slot1@n1" || Name == "slot1@n2"'
	begins
	noted not-all-hosts
	planning "method = $METHOD" 'max_concurrent = 2' '[demand]' 'max_share = 100%'
	idle bob 1x4
	begins 'n1 bob 1'
	noted not-all-hosts max_concurrent 2
}
@test "parallel: every host gets room, or none does and others may use the machines" {
	by_each_method all_or_none
}

@test "parallel: it fits only whole, and needs enough machines that name its scheduler" {
	machine n1 8
	machine n2 8 8x1
	parallel 2
	begins 'n2 ann 1'
	verdicts 'ann|1|blocked'
	machine n2 8
	analyze
	verdicts 'ann|1|fits'
	machine n2 8 1x8
	analyze
	verdicts 'ann|1|waiting-turn'
	dequeue ann
	advertise n1 'DedicatedScheduler="d@ap1"'
	idle ann 1x8 JobUniverse=11 MinHosts=2 'Scheduler="d@ap1"'
	analyze
	shows demand.csv demand verdict,code 'nowhere|too-few-hosts'
}

@test "parallel: the first room is backfilled until the last is due, and grace waits for it" {
	unlimited reserve 'lease = 1h'
	machine n1 8 8x1,age=0,limit=600
	machine n2 8 8x1,age=0,limit=7200
	parallel 2
	plan
	shows plan.csv action machine,backfill_until "slot1@n1|$((NOW + 7200))" "slot1@n2|$((NOW + 7200))"
	obey
	later 600
	machine n1 8
	cycle 1200
	ends
	shows plan.csv clearing machine,ready 'slot1@n1|' 'slot1@n2|'
}

@test "parallel: a claim that the dedicated scheduler holds is progress, and the next machine is cleared" {
	configure '[pool]' 'host = pool.test' '[plan]' 'method = reserve' '[demand]' 'max_share = 100%'
	snapshot --machines "$(recorded parallel-universe/machines.ads)" \
		--jobs "$(recorded parallel-universe/jobs.ads)" | analyze-demand >demand.csv
	assert_equal "$(csv-rows demand hosts,count,verdict,hosts_ready <demand.csv | grep ^2)" '2|1|blocked|1'
	plan-drain <demand.csv >plan.csv
	assert_equal "$(csv-rows action action,machine <plan.csv | grep ^reserve)" 'reserve|slot1@n1@pool.test'
}

@test "parallel: at max_concurrent, its other hosts share the machines that have begun" {
	planning 'method = reserve' 'max_concurrent = 2' '[demand]' 'max_share = 100%'
	full 4 8
	idle ann 1x4 JobUniverse=11 MinHosts=4
	begins 'n1 ann 2' 'n2 ann 2'
}

@test "parallel: a host that has room is not said to wait for the negotiator" {
	machine n1 8
	machine n2 8 8x1
	parallel 2
	plan
	noted clearing 1 hosts
	machine n2 8
	plan
	noted fits 2 negotiator
}

@test "parallel: many jobs that need too many hosts leave the others their plan" {
	planning 'method = reserve' 'max_concurrent = 20' '[demand]' 'max_share = 100%'
	full 40 8
	local kind
	for ((kind = 1; kind <= 60; kind++)); do
		idle ann 1x8 JobUniverse=11 MinHosts=21 RequestMemory=$((128 * kind)) QDate=$((NOW - 7200))
	done
	idle bob 2x8
	idle cy 1x8 JobUniverse=11 MinHosts=2
	plan
	assert_equal "$(begun | cut -d' ' -f2 | sort | xargs)" 'bob bob cy cy'
	assert_equal "$(csv-rows note owner,code <plan.csv | grep -c '^ann|not-all-hosts$')" 60
	# They are refused without a try, which is what keeps the plan's cost down.
	noted not-all-hosts many
}

@test "parallel: one owner's tries in vain do not cost another's larger job its try" {
	unlimited reserve 'machines = Name != "slot1@n3"'
	full 6 8
	local kind
	for ((kind = 1; kind <= 120; kind++)); do
		idle ann 1x8 JobUniverse=11 MinHosts=3 RequestMemory=$((128 * kind)) QDate=$((NOW - 7200)) \
			'Requirements=regexp("n[123]", TARGET.Name)'
	done
	idle cy 1x8 JobUniverse=11 MinHosts=4
	begins 'n? cy 1' 'n? cy 1' 'n? cy 1' 'n? cy 1'
}

@test "parallel: machines that it could not use are still offered to like jobs" {
	unlimited reserve 'machines = Name != "slot1@n3"'
	full 3 8
	idle ann 1x8 JobUniverse=11 MinHosts=3 QDate=$((NOW - 7200))
	idle cy 1x8 JobUniverse=11 MinHosts=2 QDate=$((NOW - 3600))
	idle bob 1x8
	plan
	assert_equal "$(begun | cut -d' ' -f2 | xargs)" 'cy cy'
	dequeue cy
	begins 'n? bob 1'
}
