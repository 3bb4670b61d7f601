#!/usr/bin/env bats
# Maintenance and bookings, on hosts that each have a name of their own.

load ../lib/common
load live
load machines
load switching
load harm

teardown() {
	stop_pool
}

# start_hosts CPUS,CPUS,... [LINE...]: n1.test, n2.test..., each with the Kernel "old".
start_hosts() {
	local names=() i
	for i in 1 2 3; do
		names+=("N$i.NETWORK_HOSTNAME = n$i.test" "N$i.Kernel = \"old\""
			"N$i.PERSISTENT_CONFIG_DIR = \$(SPOOL)/n$i")
	done
	# shellcheck disable=SC2016 # HTCondor's macro
	start_logged_pool "$1" "${names[@]}" 'STARTD_ATTRS = $(STARTD_ATTRS) Kernel' 'MASTER_BACKOFF_CONSTANT = 1' "${@:2}" \
		"$(<"$EXECUTE_CONF")"
	WORK=$POOL_DIR/work
	admin mkdir "/pools/$POOL"/spool/n{1,2,3}
}

# book LINE...: makes these lines bookings.ini.
book() {
	printf '%s\n' "$@" >"$POOL_DIR/bookings.ini"
}

# program LINE...: the script that `run = $PROGRAM` starts. It notes its hosts in the file `ran`.
program() {
	# shellcheck disable=SC2016 # the script's own
	printf '%s\n' '#!/bin/bash -e' 'name=${1%.test}' 'echo "$1" >>"${0%/*}/ran"' "$@" >"$WORK/program"
	chmod +x "$WORK/program"
	: >"$WORK/ran"
	chmod a+w "$WORK/ran"
	PROGRAM=/pools/$POOL/work/program
}

at() {
	admin date -d "@$1" '+%F %T'
}

# stands BOOKING CODE
stands() {
	grep -q "^$1,,$2," < <(admin elbowroom bookings --format csv)
}

host_has() {
	slots_are 1 "Machine == \"n$1.test\" && PartitionableSlot && ($2)"
}

# Notes the hosts that are taken now, for most_taken.
rolled_out() {
	admin condor_status -constraint 'DynamicSlot =!= true && (ElbowroomIsClosed || ElbowroomBooking =!= undefined)' \
		-af Machine | sort -u | wc -l >>"$BATS_TEST_TMPDIR/taken"
	slots_are "$1" 'PartitionableSlot && Kernel == "new" && !ElbowroomIsClosed && ElbowroomBooking =?= undefined'
}

most_taken() {
	sort -n "$BATS_TEST_TMPDIR/taken" | tail -n 1
}

backfilled() {
	cycle && [ -n "$(admin condor_history -constraint "Owner == \"bob\" && JobStartDate > $2 &&
		regexp(\"@n$1@\", LastRemoteHost)" -af ProcId)" ]
}

@test "a rolling update restarts each host once, one at a time, with backfill and no eviction" {
	local first since
	# shellcheck disable=SC2016 # HTCondor's macro
	start_hosts 2,2,2 'LOCAL_CONFIG_FILE = $(LOCAL_DIR)/work/kernels'
	# shellcheck disable=SC2016 # the script's own
	program 'echo "${name^^}.Kernel = \"new\"" >>"${0%/*}/kernels"' \
		'condor_restart -startd -addr "$(condor_status -af MyAddress -constraint "Machine == \"$1\"")"'
	for first in 1 2 3; do
		submit_finishable alice 1 "$(on "$first")" "$(tag long)" "+MaxRuntime = $((first * 1000))"
	done
	eventually jobs_seen 3
	submit bob 500 4 '+MaxRuntime = 60' 'max_idle = 10'
	book '[kernel]' 'machines = Kernel != "new"' 'at_once = 1' "run = $PROGRAM"
	cycle_until host_has 1 'ElbowroomBooking.booking == "kernel"'
	since=$EPOCHSECONDS
	eventually backfilled 1 "$since"
	assert_equal "$(<"$WORK/ran")" ''
	finish_all 'Tag == "long"'
	PATIENCE=400 cycle_until rolled_out 3
	assert_equal "$(sort "$WORK/ran" | xargs)" 'n1.test n2.test n3.test'
	assert_equal "$(most_taken)" 1
	assert stands kernel 'done'
	nobody_was_harmed
}

@test "a program that fails stops the roll, and its host stays out until it has had a hand" {
	start_hosts 1,1
	# A host stays closed for a third of this after its program has ended.
	configure_pool '[plan]' 'lease = 60s'
	program 'echo no such kernel >&2' 'exit 3'
	book '[kernel]' 'machines = Kernel != "new"' 'at_once = 1' "run = $PROGRAM"
	cycle_until stands kernel needs-hand
	submit alice 2 "$FOREVER"
	cycle_until running 1
	negotiate
	cycle
	assert running 1
	assert_equal "$(<"$WORK/ran")" n1.test
	run -1 admin elbowroom bookings
	assert_output --regexp 'no such +kernel'
	rm "$WORK/ledger/bookings/kernel/n1.test"
	cycle_until stands kernel needs-hand
	assert_equal "$(xargs <"$WORK/ran")" 'n1.test n1.test'
	book
	cycle_until running 2
	assert [ ! -e "$WORK/ledger/bookings/kernel" ]
}

restarted_since() {
	slots_are "$2" "DynamicSlot =!= true && DaemonStartTime > $1"
}

@test "no job starts in a window on any slot of the host, across a restart and without cycles" {
	local began address
	start_hosts 2,1 'N1.SLOT_TYPE_1 = cpus=1' 'N1.SLOT_TYPE_2 = cpus=1' 'N1.NUM_SLOTS_TYPE_2 = 1' \
		'N2.NETWORK_HOSTNAME = n1.test'
	eventually slots_are 3 'Machine == "n1.test"'
	book '[disk-swap]' 'machines = regexp("^slot1@n1@", Name)' "from = $(at "$EPOCHSECONDS")" \
		"until = $(at $((EPOCHSECONDS + FOREVER)))"
	cycle_until slots_are 3 ElbowroomIsClosed
	began=$EPOCHSECONDS
	submit alice 3 "$FOREVER"
	negotiate
	for address in $(admin condor_status -af MyAddress | sort -u); do
		admin condor_restart -startd -addr "$address"
	done
	eventually restarted_since "$began" 3
	negotiate
	assert jobs_are 3 'JobStatus == 1 && (NumShadowStarts ?: 0) == 0'

	book '[disk-swap]' 'machines = true' "from = $(at "$began")" "until = $(at $((EPOCHSECONDS + 20)))"
	cycle
	eventually running 3
}

@test "a class's room is free when its window opens, only its jobs get it, and the pool has it back" {
	local from
	start_hosts 6
	favour alice
	submit_finishable alice 6 "$(tag first)"
	eventually jobs_seen 6
	submit alice 10 "$FOREVER"
	from=$((EPOCHSECONDS + 45))
	book '[class]' 'for = Course == "physics"' 'jobs = 2' 'cpus = 2' 'memory = 128M' \
		"from = $(at "$from")" "until = $(at $((from + FOREVER)))"
	cycle_until slots_are 6 'DynamicSlot && ElbowroomBooking.booking == "class"'
	assert stands class late
	finish_all 'Tag == "first"'
	cycle_until stands class ready
	eventually running 2 'Tag =!= "first"'
	eventually host_has 1 "time() >= $from"
	assert host_has 1 'Cpus == 4'

	submit_finishable bob 2 'request_cpus = 2' '+Course = "physics"'
	eventually running 2 'Owner == "bob"'
	cycle_until host_has 1 'sum(ChildElbowroomBookingServed) == 2'
	finish 3.0
	eventually host_has 1 'Cpus == 2'
	negotiate
	assert running 2 'Owner == "alice"'

	book
	cycle_until running 4 'Owner == "alice"'
	nobody_was_harmed
}
