#!/usr/bin/env bats
# Backfill on a queue of many clusters and several programs, and what it costs the schedd.

load ../lib/common
load live
load machines

teardown() {
	stop_pool
}

# As the negotiator has had them made. Jobs that are running would count too.
autoclusters() {
	admin condor_q -allusers -constraint 'JobStatus == 1' -af AutoClusterId | sort -u | wc -l
}

# splits_by ATTRIBUTE
splits_by() {
	admin condor_q -allusers -constraint 'JobStatus == 1' -af AutoClusterAttrs | grep -iw "$1" >/dev/null
}

finished() {
	[ "$(admin condor_history -constraint "JobStatus == 4 && $2" -af ClusterId | wc -l)" -eq "$1" ]
}

# one_job_clusters COUNT SUBMIT_LINE: alice's, in ten sizes, each with its own program and batch.
one_job_clusters() {
	local n
	{
		printf '%s\n' 'request_disk = 1024' 'transfer_executable = false' 'should_transfer_files = NO' "$2"
		for ((n = 0; n < $1; n++)); do
			printf '%s\n' "executable = /spool/$n/run" "batch_name = dag$n" "request_memory = 10$((n % 10))" queue
		done
	} >"$POOL_DIR/work/clusters.sub"
	as_user alice condor_submit -terse clusters.sub >/dev/null
	assert_equal "$(admin condor_q alice -af ClusterId | sort -u | wc -l)" "$1"
}

@test "a thousand clusters are not split, and an owner's short program passes their long one" {
	local before limit='+MaxRuntime = 3000' short='executable = /usr/bin/sleep'
	# These jobs wait for the marks that are on trial, as they would on a full machine.
	local gate='requirements = TARGET.ElbowroomBackfillOwners == "bob 3000 /usr/bin/sleep"'
	start_pool 8 "$(condor_config 'include ifexist : $(LOCAL_DIR)/work/execute.conf')"
	configure_pool '[plan]' 'method = reserve'
	submit bob 20 1 "$limit" "$short"
	one_job_clusters 1000 "$gate"
	submit_finishable bob 2 "$limit" "$gate" '+Tag = "long"'
	submit bob 2 1 "$limit" "$gate" "$short" '+Tag = "short"'
	eventually finished 20 true
	negotiate
	before=$(autoclusters)

	cp "$EXECUTE_CONF" "$POOL_DIR/work"
	admin condor_reconfig -addr "$(admin condor_status -constraint PartitionableSlot -af MyAddress)"
	eventually machine_has HasElbowroom
	submit_finishable bob 1 "$limit"
	eventually slots_are 1 'Cmd == "/bin/sh" && JobStart > 0'
	submit alice 1 "$FOREVER" 'request_cpus = 8'
	cycle_until machine_has 'ElbowroomBackfillUntil > time() && ElbowroomBackfillOwners =?= undefined'
	negotiate
	echo "# autoclusters: $before before, $(autoclusters) with a program each" >&3
	refute splits_by Cmd
	(($(autoclusters) <= 2 * before))
	(($(admin snapshot | csv-rows group demand | wc -l) <= 2 * before))

	as_user alice condor_qedit -constraint 'RequestCpus == 1 && Owner == "alice"' Cmd '"/bin/sleep"'
	cycle_until machine_has 'ElbowroomBackfillOwners == "bob 3000 /usr/bin/sleep"'
	eventually finished 2 'Tag == "short"'
	submit alice 1 1 'allowed_execute_duration = 60' "$limit" '+Tag = "enforced"'
	eventually finished 1 'Tag == "enforced"'
	negotiate
	echo "# $(autoclusters) with one program: $(admin condor_q -allusers -af AutoClusterAttrs | sort -u)" >&3
	jobs_are 2 'Tag == "long" && JobStatus == 1 && NumShadowStarts =?= undefined'
	assert splits_by Cmd
	refute splits_by JobBatchName
	(($(autoclusters) <= 2 * before))
}
