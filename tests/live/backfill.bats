#!/usr/bin/env bats
# Backfill on a queue of many clusters and several programs, and what it costs the schedd.

load ../lib/common
load live
load machines

teardown() {
	stop_pool
}

# Of the idle jobs, as of the latest negotiation.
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
# As many runs of condor_submit would take minutes.
one_job_clusters() {
	as_user alice python3 - "$@" <<-'PYTHON'
		import sys, htcondor2
		schedd = htcondor2.Schedd()
		lines = "request_disk = 1024\ntransfer_executable = false\nshould_transfer_files = NO\n" + sys.argv[2]
		for n in range(int(sys.argv[1])): schedd.submit(htcondor2.Submit(
		    f"{lines}\nexecutable = /spool/{n}/run\nbatch_name = dag{n}\nrequest_memory = {100 + n % 10}\n"))
	PYTHON
	assert_equal "$(admin condor_q alice -af ClusterId | sort -u | wc -l)" "$1"
}

@test "a thousand clusters are not split, and an owner's short program passes their long one" {
	local before longest limit='+Minutes = 50' short='executable = /usr/bin/sleep'
	# These jobs wait for the marks that are on trial, as they would on a full machine.
	local gate='requirements = TARGET.ElbowroomBackfillOwners == "bob 3000 /usr/bin/sleep"'
	# shellcheck disable=SC2016 # HTCondor's own
	start_pool 8 "$(condor_config 'include ifexist : $(LOCAL_DIR)/work/execute.conf')"
	# The nodes are not told of this.
	configure_pool '[demand]' 'runtime_limit = Minutes * 60'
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
	# This shows that bob's jobs are not all short.
	longest=$(admin condor_history -af 'int(RemoteWallClockTime)' | sort -n | tail -1)
	eventually slots_are 1 "Cmd == \"/bin/sh\" && time() - JobStart > 2 * $longest + 2"
	# HTCondor 25 offers only a submitter's first thousand jobs.
	submit alice 1 "$FOREVER" 'request_cpus = 8' 'priority = 1'
	cycle_until machine_has 'ElbowroomBackfillUntil > time() && ElbowroomBackfillOwners =?= undefined'
	negotiate
	echo "# autoclusters: $before before, $(autoclusters) with a program each" >&3
	refute splits_by Cmd
	(($(autoclusters) <= 2 * before))
	(($(admin snapshot | csv-rows group demand | wc -l) <= 2 * before))

	as_user alice condor_qedit -constraint 'RequestCpus == 1 && Owner == "alice"' Cmd '"/bin/sleep"'
	cycle_until machine_has 'ElbowroomBackfillOwners == "bob 3000 /usr/bin/sleep"'
	eventually finished 2 'Tag == "short"'
	submit alice 1 1 'allowed_execute_duration = 60' "$limit" '+Tag = "enforced"' 'priority = 1'
	eventually finished 1 'Tag == "enforced"'
	negotiate
	echo "# autoclusters: $(autoclusters) with one program" >&3
	jobs_are 2 'Tag == "long" && JobStatus == 1 && NumShadowStarts =?= undefined'
	assert splits_by Cmd
	refute splits_by JobBatchName
	(($(autoclusters) <= 2 * before))
}
