#!/usr/bin/env bats
# The kinds of machine and job that sites have, with HTCondor as the judge.

load ../lib/common
load live
load machines

JOB_COUNT=130
LICENSED='((TARGET.RequestLicenses ?: 0) > 0)'

teardown() {
	stop_pool
}

# kind CORES CONFIG_LINE... -- SUBMIT_LINE...: one more startd with these settings of its own. A job
# with those submit lines holds part of it during the first half of the test.
kind() {
	CORES+=("$1")
	shift
	while [ "$1" != -- ]; do
		CONFIG+=("N${#CORES[@]}.$1")
		shift
	done
	HOLDERS+=("$(printf '%s\n' "${@:2}")")
}

# To test another kind of machine, add a line. Each has 2 GB a core.
machine_kinds() {
	CORES=() HOLDERS=()
	# A startd finds its custom resources by the names that are set for all.
	CONFIG=('MACHINE_RESOURCE_Licenses = 0' 'MACHINE_RESOURCE_GPUs = 0'
		'MACHINE_RESOURCE_INVENTORY_GPUs = /bin/true')
	kind 6 'MACHINE_RESOURCE_INVENTORY_GPUs = /usr/bin/printf DetectedGPUs="GPU-0,GPU-1,GPU-2"\n' \
		-- 'request_gpus = 1'
	kind 6 'MACHINE_RESOURCE_Licenses = 3' -- 'request_licenses = 2'
	kind 6 'MEMORY = 4048' -- 'request_cpus = 2' 'request_memory = 2048'
	kind 7 'CONSUMPTION_POLICY = true' 'CONSUMPTION_CPUS = quantize(TARGET.RequestCpus, {2})' \
		'MEMORY = 4048' -- 'request_cpus = 3' 'request_memory = 2048'
	kind 6 'START = TARGET.RequestMemory < 4000 && time() < 4000000000' -- 'request_cpus = 3'
	kind 6 "$TWO_KINDS_OF_GPU" -- 'request_gpus = 1' 'require_gpus = Capability > 7'
	# While busy it closes to jobs with licenses, and opens to others. No claim suits both.
	kind 6 'MACHINE_RESOURCE_Licenses = 4' "START = DynamicSlot =?= true || \
		ifThenElse(NumDynamicSlots > 0, !$LICENSED, $LICENSED || TARGET.RequestCpus > 5)" -- 'request_licenses = 1'
	# 1000 MB are free: enough for a request of 1000 only if that were not rounded.
	kind 6 'MEMORY = 4072' 'MUST_MODIFY_REQUEST_EXPRS = true' \
		'MODIFY_REQUEST_EXPR_REQUESTMEMORY = quantize(MY.RequestMemory, {768})' -- 'request_memory = 3000'
	kind 6 "MAXJOBRETIREMENTTIME = $FOREVER" -- 'request_cpus = 1'
	DRAINED=slot1@n${#CORES[@]}@pool.test
	# The same goes for a slot type's kind: 1 is partitionable, 2 a backfill slot, and 3 static.
	CONFIG+=('SLOT_TYPE_2_PARTITIONABLE = true' 'SLOT_TYPE_2_BACKFILL = true'
		'SLOT_TYPE_2_START = TARGET.RequestMemory > 1000')
	kind 6 'NUM_SLOTS_TYPE_1 = 0' 'SLOT_TYPE_3 = 50%' 'NUM_SLOTS_TYPE_3 = 2' -- 'request_cpus = 1'
	kind 8 'SLOT_TYPE_1 = 5/8' 'SLOT_TYPE_3 = 3/8' 'NUM_SLOTS_TYPE_3 = 1' -- 'request_cpus = 4'
	kind 8 'SLOT_TYPE_1 = 50%' 'NUM_SLOTS_TYPE_1 = 2' -- 'request_cpus = 3'
	kind 6 'SLOT_TYPE_2 = 100%' 'NUM_SLOTS_TYPE_2 = 1' -- 'request_cpus = 2'
}

# pick WORD...: sets PICKED to one of them, the same in every run.
pick() {
	SEED=$((${SEED:-7} * 16807 % 2147483647))
	PICKED=${*:SEED / 7 % $# + 1:1}
}

on_machine() {
	echo "regexp(\"@n$1@\", TARGET.Name)"
}

# Jobs that end at once, so that each gets its turn at whatever room there is. Most name a machine,
# or nearly all would fit somewhere.
seeded_jobs() {
	local job machine key
	printf '%s\n' 'executable = /bin/true' 'transfer_executable = false' \
		'should_transfer_files = NO' 'request_disk = 1024'
	for ((job = 0; job < JOB_COUNT; job++)); do
		machine=$((job % ${#CORES[@]} + 1))
		pick 1 1 2 2 3 4 5 6 7 'max({2, min({6, TARGET.Cpus})})' 'ifThenElse(TARGET.Cpus >= 6, 6, 4)'
		echo "job${job}_request_cpus = $PICKED"
		case $machine in
		8) pick 100 700 1000 1000 4048 ;;
		*) pick 100 100 1000 2000 2000 2001 4048 '500 * RequestCpus' ;;
		esac
		echo "job${job}_request_memory = $PICKED"
		# Mostly where there are any.
		for key in gpus licenses; do
			case $key-$machine in
			gpus-[16] | licenses-2) pick 0 1 1 2 3 ;;
			licenses-7) pick 0 1 ;;
			*) pick 1 0 0 0 0 0 0 0 0 0 0 0 0 0 ;;
			esac
			echo "job${job}_request_$key = $PICKED"
		done
		pick 'Capability > 7' 'Capability > 7' 'Capability < 7' ''
		((machine != 6)) || echo "job${job}_require_gpus = $PICKED"
		pick "$(on_machine $machine)"{,,,,,,,} true
		echo "job${job}_requirements = $job >= 0 && $PICKED"
	done
	# HTCondor 25 takes only one queue statement.
	for key in request_{cpus,memory,gpus,licenses} require_gpus requirements; do
		echo "$key = \$(job\$(Process)_$key)"
	done
	echo "queue $JOB_COUNT"
}

# verdicts_alone: "JOB VERDICT CODE" for each group of the snapshot, as if no other job waited.
verdicts_alone() {
	local demand
	# shellcheck disable=SC2094 # both only read it
	rows group demand <shot | while read -r demand; do
		awk -F, -v own="$demand" '$1 !~ /^(group|match|exception|closing)$/ || $3 == own' shot | analyze-demand
	done | awk 'NR == 1 || /^demand,/' | rows demand job,verdict,code | tr '|' ' '
}

# with_verdict PATTERN
with_verdict() {
	awk -v wanted="^($1)\$" '$2 ~ wanted { print $1 }' verdicts | sort
}

ended() {
	admin condor_history bob -constraint 'JobStatus == 4' -af:j Owner | cut -d' ' -f1 | sort
}

have_ended() {
	[ -z "$(comm -23 <(with_verdict "$1") <(ended))" ]
}

# just_these_start PATTERN: the jobs with those verdicts do, and no other though it has the chance.
just_these_start() {
	eventually have_ended "$1" || fail "did not start: $(comm -23 <(with_verdict "$1") <(ended) | xargs)"
	eventually slots_are 0 'RemoteOwner == "bob@pool.test"'
	negotiate
	assert_equal "$(ended)" "$(with_verdict "$1")"
	jobs_are 0 'Owner == "bob" && JobStatus != 1'
}

@test "a job fits exactly when HTCondor starts it, and a blocked one starts on the empty machine" {
	cd "$BATS_TEST_TMPDIR"
	machine_kinds
	start_pool "$(IFS=, && echo "${CORES[*]}")" "$EXECUTE_CONF" "$(condor_config "${CONFIG[@]}" "$SELDOM_POLLED" \
		'NEGOTIATOR_JOB_CONSTRAINT = Owner == "alice" || Released =?= true' 'MAX_CONCURRENT_UPLOADS_PER_USER = 0')"
	configure_pool '[demand]' 'wide = Owner == "bob"'
	for n in "${!HOLDERS[@]}"; do
		submit alice 1 "$FOREVER" "${HOLDERS[n]}" "requirements = $(on_machine $((n + 1)))"
	done
	seeded_jobs | as_user bob condor_submit -terse
	eventually slots_are "${#HOLDERS[@]}" 'Activity == "Busy"'
	echo 'N1.OFFLINE_MACHINE_RESOURCE_GPUs = GPU-2' >"$POOL_DIR/config.d/60-offline"
	admin condor_reconfig -startd -name "$STARTD"
	admin condor_drain "$DRAINED"
	eventually slots_are 1 'PartitionableSlot && Draining'
	eventually slots_are 1 'PartitionableSlot && OfflineGPUs == "GPU-2" && GPUs == 1'
	eventually slots_are $((${#HOLDERS[@]} - 1)) 'PartitionableSlot && NumDynamicSlots == 1'
	eventually slots_are 1 'BackfillSlot && Cpus == 4'
	admin snapshot >shot
	assert_equal "$(rows machine slot_type <shot | sort -u | xargs)" 'backfill partitionable shared static'
	verdicts_alone >verdicts
	assert_equal "$(with_verdict 'fits|blocked|waiting-turn|nowhere' | wc -l)" "$JOB_COUNT"
	for verdict in fits blocked nowhere; do
		assert [ "$(with_verdict $verdict | wc -l)" -ge 15 ]
	done
	grep -q refused-for-now verdicts
	grep -q other-drain verdicts

	as_user bob condor_qedit bob Released true
	just_these_start fits
	remove 'Owner == "alice"'
	admin condor_drain -cancel "$DRAINED"
	just_these_start 'fits|blocked|waiting-turn'
}

@test "a job that is short of a custom resource starts, and does not without elbowroom" {
	start_pool 6 "$EXECUTE_CONF" "$(condor_config 'MACHINE_RESOURCE_Licenses = 2')"
	configure_pool '[demand]' 'wide = RequestCpus > 1 || RequestLicenses > 1' 'max_share = 100%' \
		'[plan]' 'method = reserve'
	favour alice
	submit_finishable alice 8 'request_licenses = 1'
	eventually running 2
	submit bob 1 "$FOREVER" 'request_licenses = 2'
	finish 1.0 1.1
	eventually running 2 'Owner == "alice" && ProcId >= 2'
	negotiate
	running 0 'Owner == "bob"'

	cycle_until slots_are 1 'PartitionableSlot && ElbowroomCustom == "licenses=2" && ElbowroomReserved'
	finish 1.2
	eventually slots_are 1 'PartitionableSlot && Licenses == 1'
	# A job that needs no license starts beside the reservation; the one that is free stays so.
	submit alice 1 "$FOREVER"
	eventually running 1 'ClusterId == 3'
	negotiate
	running 1 'ClusterId == 1'
	finish 1.3
	eventually running 1 'Owner == "bob"'
	cycle_until slots_are 1 'PartitionableSlot && ElbowroomEnding == "taken"'
	no_job_restarted
}
