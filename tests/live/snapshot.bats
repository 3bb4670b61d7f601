#!/usr/bin/env bats
# What snapshot reads from a real pool.

setup() {
	load ../lib/common
	load ../lib/plans
	load live
	SHOT=$BATS_TEST_TMPDIR/snapshot.csv
	CONF=$BATS_TEST_TMPDIR/site.conf
}

teardown() {
	stop_pool
}

take() {
	admin snapshot >"$SHOT"
}

# shows KIND COLUMNS ROW...: a new snapshot has exactly these rows of that kind.
shows() {
	take 2>/dev/null || true
	[ "$(rows "$1" "$2" <"$SHOT")" = "$(printf '%s\n' "${@:3}")" ]
}

# seen KIND COLUMNS ROW...: the last snapshot had exactly these rows of that kind.
seen() {
	assert_equal "$(rows "$1" "$2" <"$SHOT")" "$(printf '%s\n' "${@:3}")"
}

@test "snapshot: idle jobs, factories, running jobs and history, the same live as saved" {
	cat >"$CONF" <<-'CONF'
		MAXJOBRETIREMENTTIME = 3600
		START = TARGET.Project =!= "banned"
	CONF
	start_pool 2 "$CONF"
	submit bob 2 2
	eventually jobs_are 0 true
	submit alice 1 3000 'request_cpus = 2' '+MaxRuntime = 4000'
	eventually slots_are 1 'Activity == "Busy"'
	submit alice 3 3000
	submit bob 40 3000 'request_cpus = 2' 'max_idle = 2'
	submit bob 1 3000 'request_cpus = 2' '+Project = "banned"'
	submit bob 1 3000 'request_cpus = 2' 'hold = true'
	eventually jobs_are 6 'JobStatus == 1'
	eventually shows job owner,cpus,limit_s,wide 'alice|2|4000|yes'

	take
	seen schedd schedd,answered 'pool.test|yes'
	seen group owner,count,cpus,job 'alice|3|1|3.0' 'bob|40|2|4.0' 'bob|1|2|5.0'
	seen runtime owner,cpus 'bob|1' 'bob|1'
	gives group '' slot1@n1@pool.test 'TARGET.Project =!= "banned"' <"$SHOT"
	run rows job retirement_s <"$SHOT"
	assert [ "$output" -gt 3000 ]

	admin condor_status -long >"$BATS_TEST_TMPDIR/machines"
	admin condor_q -allusers -long >"$BATS_TEST_TMPDIR/jobs"
	admin condor_q -allusers -factory -long >"$BATS_TEST_TMPDIR/factories"
	run rows group demand,count,job,reason < <(snapshot --machines "$BATS_TEST_TMPDIR/machines" \
		--jobs "$BATS_TEST_TMPDIR/jobs" --jobs "$BATS_TEST_TMPDIR/factories")
	seen group demand,count,job,reason "${lines[@]}"

	configure_pool '[pool]' 'history_jobs = 1'
	take
	seen runtime owner 'bob'
	configure_pool '[pool]' 'history_jobs = 0'
	take
	seen runtime owner
}

@test "snapshot: marks are read back, and neither a reservation nor a drain hides a match" {
	echo 'MAXJOBRETIREMENTTIME = 3600' >"$CONF"
	start_pool 2 "$CONF" "$ROOT/etc/condor/execute.conf"
	submit alice 3 3000
	eventually slots_are 2 'Activity == "Busy"'
	take
	local demand until=$((EPOCHSECONDS + 900))
	demand=$(rows group demand <"$SHOT")

	# shellcheck disable=SC2034 # write_plan reads it
	NOW=$EPOCHSECONDS
	write_plan "$(action reserve slot1@n1@pool.test demand=bob-2c-000000 cpus=2 "until=$until")" |
		admin apply-drain
	eventually slots_are 1 'PartitionableSlot && ElbowroomReserved'
	take
	seen marks demand,cpus,method,until "bob-2c-000000|2|reserve|$until"
	seen match demand,classes "$demand|0"

	admin condor_drain -reason 'new disks' slot1@n1@pool.test
	eventually shows machine draining,drain_reason,drain_id,has_elbowroom 'yes|new disks|1|yes'
	seen match demand,classes "$demand|0"
}

@test "snapshot: a hung schedd and a missing one each get a row, and the other is read" {
	cat >"$CONF" <<-'CONF'
		START = false
		SECOND = $(SCHEDD)
		SECOND_ARGS = -f -local-name SECOND
		SECOND.SCHEDD_NAME = second
		SECOND.SCHEDD_LOG = $(LOG)/SchedLog.second
		SECOND.SPOOL = $(LOCAL_DIR)/work
		SECOND.SCHEDD_ADDRESS_FILE = $(LOG)/.second_address
		SECOND.SCHEDD_DAEMON_AD_FILE = $(LOG)/.second_classad
		DAEMON_LIST = $(DAEMON_LIST) SECOND
		DC_DAEMON_LIST = $(DC_DAEMON_LIST) SECOND
	CONF
	start_pool 2 "$CONF"
	eventually shows schedd schedd,answered 'pool.test|yes' 'second@pool.test|yes'
	submit alice 2 3000
	printf '%s\n' 'executable = /bin/sleep' 'transfer_executable = false' 'queue 3' |
		as_user bob condor_submit -name second@pool.test -terse
	take
	seen group schedd,owner,count 'pool.test|alice|2' 'second@pool.test|bob|3'

	configure_pool '[pool]' 'schedds = pool.test, gone@pool.test'
	run -1 take
	assert_output --partial 'schedd gone@pool.test did not answer'
	seen schedd schedd,answered 'gone@pool.test|' 'pool.test|yes'
	seen group owner,count 'alice|2'

	configure_pool '[pool]' 'timeout = 8s'
	"$ROOT/tests/live/pool" root "$POOL" kill -STOP "$(admin pgrep -f '^condor_schedd.*SECOND')"
	eventually shows schedd answered,reason 'yes|' '|condor_q: no answer within 8s'
	seen group owner,count 'alice|2'
}

@test "snapshot: the defrag daemon's state, and a collector with no schedd or no machine" {
	start_pool 2 "$ROOT/etc/condor/central-manager.conf"
	eventually shows pool defrag on
	admin condor_off -daemon defrag
	eventually shows pool defrag off

	admin condor_off -daemon schedd
	eventually shows schedd answered,reason '|the collector lists no schedd'
	run -1 take

	admin condor_off -daemon N1
	eventually slots_are 0 true
	run -1 admin snapshot
	assert_output --regexp '^snapshot: the collector lists no machine[^,]*$'
}

@test "snapshot: static slots, and a startd with two partitionable slots" {
	cat >"$CONF" <<-'CONF'
		N1.NUM_SLOTS_TYPE_1 = 2
		N1.SLOT_TYPE_1 = 50%
		N2.NUM_SLOTS_TYPE_1 = 2
		N2.SLOT_TYPE_1 = 50%
		N2.SLOT_TYPE_1_PARTITIONABLE = false
	CONF
	start_pool 4,2,4 "$CONF"
	submit alice 1 3000 'requirements = Name == "slot2@n2@pool.test"'
	eventually shows machine machine,slot_type,cpus,free_cpus \
		'slot1@n1@pool.test|shared|2|2' 'slot1@n2@pool.test|static|1|1' \
		'slot1@n3@pool.test|partitionable|4|4' 'slot2@n1@pool.test|shared|2|2' \
		'slot2@n2@pool.test|static|1|0'
	eventually shows job machine,owner 'slot2@n2@pool.test|alice'
}

@test "snapshot: a GPU that is in use counts for a job that needs its kind" {
	cat >"$CONF" <<-'CONF'
		STARTD_DETECT_GPUS = false
		MACHINE_RESOURCE_INVENTORY_GPUs = /usr/bin/printf \
			DetectedGPUs="GPU-a,GPU-b"\nGPU_a=[id="GPU-a";Capability=8.0]\nGPU_b=[id="GPU-b";Capability=6.0]\n
	CONF
	start_pool 4 "$CONF"
	submit alice 2 3000 'request_gpus = 1' 'require_gpus = Capability > 7'
	submit bob 1 3000 'request_gpus = 2' 'require_gpus = Capability > 7'
	eventually slots_are 1 'Activity == "Busy"'
	eventually shows machine gpus,free_gpus '2|1'
	seen match gpus,classes '1|0'
	run rows group owner,count,reason <"$SHOT"
	assert_line 'alice|1|'
	assert_line --regexp '^bob\|1\|.'
	gives group '' '2 GPUs' 'Capability > 7' <"$SHOT"
}
