# shellcheck shell=bash
# For the suites that watch what becomes of running jobs. Load it after live, machines and switching.

# start_site METHOD CPUS,CPUS,... [LINE...]: these lines of config, then execute.conf. Jobs have
# HTCondor's own retirement time of 0. Every machine may be cleared at once, and room is kept for
# however long a loaded host takes to negotiate.
start_site() {
	local defrag=
	[ "$1" != defrag ] || defrag=$(central_manager_conf)
	start_logged_pool "$2" "$defrag" "${@:3}" "$(<"$EXECUTE_CONF")" "ELBOWROOM_KEEP_SECONDS = $FOREVER"
	use_method "$1"
	[ "$1" != defrag ] || eventually defrag_is_advertised
}

# start_logged_pool CPUS,CPUS,... [LINE...]
start_logged_pool() {
	# shellcheck disable=SC2016 # HTCondor's macro
	start_pool "$1" "$(condor_config 'EVENT_LOG = $(LOG)/EventLog' 'EVENT_LOG_MAX_SIZE = 0' "${@:2}")"
}

# use_method METHOD [PLAN_SETTING...]
use_method() {
	configure_pool '[demand]' 'max_share = 100%' '[plan]' "method = $1" 'max_concurrent = 100%' \
		'learn_backfill = no' "${@:2}"
}

defrag_is_advertised() {
	[ -n "$(admin condor_status -defrag -af Name)" ]
}

# on NUMBER: the submit line for a job that runs only on that machine.
on() {
	echo "requirements = regexp(\"@n$1@\", TARGET.Name)"
}

# tag WORD: the submit line that lets a test name its jobs.
tag() {
	echo "+Tag = \"$1\""
}

# ids CONSTRAINT: of the queued jobs.
ids() {
	admin condor_q -allusers -constraint "$1" -af 'strcat(ClusterId, ".", ProcId)'
}

# finish_all CONSTRAINT: of the jobs of submit_finishable.
finish_all() {
	local jobs
	jobs=$(ids "$1")
	# shellcheck disable=SC2086 # one word each
	finish $jobs
}

# node_has NUMBER CONSTRAINT: on that machine's partitionable slot.
node_has() {
	slots_are 1 "Name == \"slot1@n$1@pool.test\" && ($2)"
}

# jobs_seen COUNT: that many jobs run, by the queue and by the collector.
jobs_seen() {
	running "$1" && slots_are "$1" 'DynamicSlot && JobStart > 0' &&
		[ "$(admin condor_status -constraint PartitionableSlot -af NumDynamicSlots |
			awk '{ sum += $1 } END { print sum }')" -eq "$1" ]
}

# clearing_by METHOD: a constraint that is true once the method has taken hold of a machine.
clearing_by() {
	if [ "$1" = reserve ]; then
		echo 'ElbowroomReserved && Draining =!= true'
	else
		echo 'Draining =?= true'
	fi
}

# events CODE_PATTERN: the job of each such event in the pool's event log.
events() {
	sed -nE "s/^($1) \(0*([0-9]+)\.0*([0-9]+)\..*/\2.\3/p" "$POOL_DIR/log/EventLog"
}

# harmed: the jobs that were evicted or held, or whose shadow gave up. A running job that is removed
# counts as evicted, so these suites let jobs finish.
harmed() {
	events '004|007|012' | sort -u | paste -sd ' '
}

nobody_was_harmed() {
	assert_equal "$(harmed)" ''
}

# ran_to_end COUNT CONSTRAINT
ran_to_end() {
	[ "$(admin condor_history -constraint "JobStatus == 4 && ($2)" -af ProcId | wc -l)" -eq "$1" ]
}

# write_marks STARTD ATTRIBUTE_LINE...
write_marks() {
	printf '%s\n' "${@:2}" | admin condor_update_machine_ad -name "$1"
}
