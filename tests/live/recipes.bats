#!/usr/bin/env bats
# Each recipe's scenario runs twice: the trouble shows without the snippet, and not with it.
# shellcheck disable=SC2016 # $(NAME) is HTCondor's macro

load ../lib/common
load live
load machines

RECIPES=$ROOT/etc/condor/recipes

teardown() {
	stop_pool
}

# optional_lines RECIPE: the settings that it has commented out.
optional_lines() {
	sed -n 's/^#\([A-Z]\)/\1/p' "$RECIPES/$1.conf"
}

## Partitionable slots with no preemption, safe to drain

preempting_site() {
	condor_config 'SLOT_TYPE_1 = cpus=1' 'NUM_SLOTS_TYPE_1 = 2' 'SLOT_TYPE_1_PARTITIONABLE = false' \
		'RANK = TARGET.Owner =?= "bob"'
}

@test "without no-preemption: slots are static, and both a rank and a drain evict" {
	start_pool 2 "$(preempting_site)"
	slots_are 0 PartitionableSlot
	submit alice 2 "$FOREVER"
	eventually running 2
	submit bob 1 "$FOREVER"
	eventually running 1 'Owner == "bob"'
	admin condor_drain "$SLOT"
	eventually jobs_are 3 'JobStatus == 1 && NumJobStarts > 0'
}

@test "with no-preemption: the slot is partitionable, and neither a rank nor a drain evicts" {
	start_pool 2 "$(preempting_site)" "$RECIPES/no-preemption.conf"
	slots_are 1 'PartitionableSlot && TotalSlotCpus == 2'
	submit alice 2 "$FOREVER"
	eventually running 2
	submit bob 1 "$FOREVER"
	negotiate
	admin condor_drain "$SLOT"
	eventually slots_are 2 'DynamicSlot && Activity == "Retiring"'
	negotiate
	running 2 'Owner == "alice"'
	no_job_restarted
}

## Keep freed cores for wide jobs after a drain

# The recipe's own commented lines for the central manager, at a test's pace.
defrag_site() {
	optional_lines keep-freed-cores
	printf '%s\n' 'KEEP_FREED_CPUS = 4' 'MAXJOBRETIREMENTTIME = 86400' 'DEFRAG_INTERVAL = 2' \
		'DEFRAG_DRAINING_MACHINES_PER_HOUR = 1800' \
		'DEFRAG_REQUIREMENTS = $(DEFRAG_REQUIREMENTS) && Cpus == 0 && LastDrainStartTime =?= undefined'
}

# condor_defrag frees 4 of 5 cores while small jobs of a better user wait beside a 4-core job.
defrag_frees_cores() {
	start_pool 5 "$@" "$(condor_config "$(defrag_site)")"
	favour alice
	submit alice 4 "$FOREVER" '+Early = true'
	eventually running 4
	submit alice 1 "$FOREVER"
	eventually running 5
	eventually slots_are 1 'PartitionableSlot && Draining'
	submit alice 8 "$FOREVER"
	submit bob 1 "$FOREVER" 'request_cpus = 4'
	negotiate
	remove Early
	eventually slots_are 1 'PartitionableSlot && LastDrainStopTime > 0'
}

@test "without keep-freed-cores: small jobs retake what condor_defrag freed" {
	defrag_frees_cores
	eventually running 5 'Owner == "alice" && Early =!= true'
	running 0 'Owner == "bob"'
}

@test "with keep-freed-cores: the wide job gets what condor_defrag freed, and small jobs return" {
	defrag_frees_cores "$RECIPES/keep-freed-cores.conf" "$(condor_config 'KEEP_FREED_SECONDS = 20')"
	eventually running 1 'Owner == "bob"'
	remove 'Owner == "bob"'
	eventually running 5 'Owner == "alice"'
}

## Fill small machines to 80% first

# The busy cores of the small machines and of the big ones, each in falling order.
busy_cores() {
	admin condor_status -constraint PartitionableSlot -af TotalSlotCpus 'TotalSlotCpus - Cpus' |
		sort -k1,1n -k2,2nr | cut -d' ' -f2 | paste -sd' '
}

# place COUNT CPUS: submits that many jobs, and waits until the ads show every job of the queue.
place() {
	local queued
	submit alice "$1" "$FOREVER" "request_cpus = $2"
	queued=$(admin condor_q -allusers -af 'RequestCpus' | paste -sd+)
	eventually busy_cores_total $((queued))
}

busy_cores_total() {
	local busy
	busy=$(busy_cores)
	[ $((${busy// /+})) -eq "$1" ]
}

@test "without fill-small-first: six small jobs reach the big machines" {
	start_pool 5,5,10,10
	place 6 1
	run busy_cores
	assert_output --regexp '^[0-9] [0-9] [1-9] [0-9]$'
}

@test "with fill-small-first: six small jobs land on the small machines, but none on one at 80%" {
	start_pool 5,5,10,10 "$RECIPES/fill-small-first.conf"
	place 6 1
	run busy_cores
	assert_output --regexp '^[1-5] [1-5] 0 0$'
	remove true
	eventually jobs_are 0 true
	eventually busy_cores_total 0
	place 2 4
	place 1 1
	assert_equal "$(busy_cores)" '4 4 1 0'
}

@test "with fill-small-first and its optional lines: even a burst stops at 80%" {
	start_pool 5,5,10,10 "$RECIPES/fill-small-first.conf" \
		"$(condor_config "$(optional_lines fill-small-first)")"
	place 10 1
	assert_equal "$(busy_cores)" '4 4 2 0'
}

## Priority classes

# No job starts until open_pool, so that all compete at once.
closed_site() {
	condor_config 'START = $(START:true) && MY.Open =?= true' 'CLAIM_WORKLIFE = 0'
}

open_pool() {
	negotiate
	echo 'Open = true' | admin condor_update_machine_ad -name "$STARTD"
}

run_order() {
	eventually jobs_are 0 true
	admin condor_history -af JobCurrentStartDate Tag | sort -n | cut -d' ' -f2 | paste -sd' '
}

queue_classes() {
	favour alice
	submit alice 1 1 'priority = -5' '+Tag = "alice-low"'
	submit bob 1 1 '+Tag = "bob-mid"'
	submit alice 1 1 '+Tag = "alice-mid"'
	submit bob 1 1 'priority = 1' '+Tag = "bob-high"'
	submit alice 1 1 'priority = 9' '+Tag = "alice-high"'
	open_pool
}

@test "without priority-classes: the better user's low job runs before another's high one" {
	start_pool 1 "$(closed_site)"
	queue_classes
	run run_order
	assert_output --regexp 'alice-low.* bob-high'
}

@test "with priority-classes: jobs run by class, then first in first out, whoever owns them" {
	start_pool 1 "$(closed_site)" "$RECIPES/priority-classes.conf"
	queue_classes
	assert_equal "$(run_order)" 'bob-high alice-high bob-mid alice-mid alice-low'
	submit alice 1 "$FOREVER" 'priority = -1'
	eventually running 1
	submit bob 1 "$FOREVER" 'priority = 1'
	negotiate
	running 1 'Owner == "alice"'
	no_job_restarted
}

@test "with priority-classes: room is made for a high job before an older low one, with or without its setting" {
	start_pool 2 "$RECIPES/priority-classes.conf" "$EXECUTE_CONF"
	submit alice 2 "$FOREVER"
	eventually slots_are 2 'DynamicSlot && Activity == "Busy"'
	submit alice 1 "$FOREVER" 'request_cpus = 2' 'priority = -1'
	negotiate
	submit bob 1 "$FOREVER" 'request_cpus = 2' 'priority = 1'
	configure_pool '[plan]' 'method = reserve'
	assert_equal "$(plan | rows action action,owner)" 'reserve|bob'

	configure_pool '[plan]' 'method = reserve' "$(sed -n 's/^#     //p' "$RECIPES/priority-classes.conf")"
	cycle_until slots_are 1 'PartitionableSlot && ElbowroomOwner == "bob"'
	remove 'ClusterId == 1'
	eventually running 1 'Owner == "bob"'
}

## One user's DAGs one after the other

# submit_dag alice|bob NAME [DAG_LINE]: by default, a DAG of one job that runs until it is removed.
submit_dag() {
	printf '%s\n' 'executable = /bin/sleep' "arguments = $FOREVER" 'request_disk = 1024' \
		'request_memory = 128' 'transfer_executable = false' 'should_transfer_files = NO' \
		'+Tag = "$(tag)"' queue >"$POOL_DIR/work/node.sub"
	printf '%s\n' 'JOB node node.sub' "VARS node tag=\"$2\"" >"$POOL_DIR/work/$2.dag"
	echo "SUBDAG EXTERNAL inner $2.dag" >"$POOL_DIR/work/outer-$2.dag"
	as_user "$1" condor_submit_dag "${3:-}$2.dag" >/dev/null
}

queue_dags() {
	start_pool 4 "$(condor_config 'DAGMAN_USER_LOG_SCAN_INTERVAL = 1' 'DAGMAN_USE_STRICT = 0')" "$@"
	submit_dag alice first outer-
	submit_dag alice second
	submit_dag bob other
}

@test "without dags-in-turn: one user's DAGs run side by side" {
	queue_dags
	eventually running 3 'Tag =!= undefined'
}

@test "with dags-in-turn: the second DAG waits for the first, but no sub-DAG or other user does" {
	queue_dags "$RECIPES/dags-in-turn.conf"
	eventually running 2 'Tag == "first" || Tag == "other"'
	negotiate
	jobs_are 0 'Tag == "second"'
	remove 'Tag == "first"'
	eventually running 1 'Tag == "second"'
}

## Wide jobs first

# A better user's small jobs and a 4-core job wait for an empty machine.
queue_wide_and_small() {
	start_pool 6 "$(closed_site)" "$@"
	favour alice
	submit alice 8 "$FOREVER"
	submit bob 1 "$FOREVER" 'request_cpus = 4'
	open_pool
}

# charged_is NAME WEIGHT: what the negotiator counts against that submitter.
charged_is() {
	[ "$(admin condor_userprio -modular -constraint "Name == \"$1@pool.test\"" \
		-af 'int(WeightedResourcesUsed)')" = "$2" ]
}

@test "without wide-first: small jobs take the machine, and a 4-core job weighs 4" {
	queue_wide_and_small
	eventually running 6 'Owner == "alice"'
	remove 'Owner == "alice"'
	eventually running 1 'Owner == "bob"'
	eventually charged_is bob 4
}

@test "with wide-first: the wide job goes first and weighs 1, and small jobs get the rest" {
	queue_wide_and_small "$RECIPES/wide-first.conf"
	eventually running 1 'Owner == "bob"'
	eventually running 2 'Owner == "alice"'
	eventually charged_is wide.bob 1
	submit bob 1 "$FOREVER" 'request_gpus = 1'
	jobs_are 1 'RequestGPUs == 1 && AcctGroup == "wide"'
}

## Together

# all_together FILE...
all_together() {
	start_pool 2 "$(closed_site)" "$@" "$EXECUTE_CONF"
	favour alice
	submit alice 2 1 '+Tag = "mid"'
	submit bob 1 1 'request_cpus = 2' 'priority = -1' '+Tag = "low-wide"'
	submit bob 1 1 'request_cpus = 2' '+Tag = "mid-wide"'
	# It takes all the memory, so that both cores come free at once.
	submit bob 1 1 'priority = 1' 'request_memory = 4096' '+Tag = "high"'
	open_pool
}

@test "all recipes and execute.conf combine: by class, and wide first within one" {
	all_together "$RECIPES"/*.conf
	assert_equal "$(run_order)" 'high mid-wide mid mid low-wide'
}
