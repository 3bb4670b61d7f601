#!/usr/bin/env bats
# why, as an ordinary user who has only READ on the machines and cannot read the ledger.

load ../lib/common
load live
load switching

teardown() {
	stop_pool
}

# says ARGUMENTS COLUMN,... ROW: whether a user's question gets that answer.
says() {
	local answer
	# shellcheck disable=SC2086 # several arguments
	answer=$(as_user "${ASKER:-alice}" elbowroom why --format csv $1 |
		mlr --icsv --onidx --ofs '|' cut -o -f "$2") || true
	# shellcheck disable=SC2086
	[ "$answer" = "$3" ] || { echo "got: $answer"; as_user "${ASKER:-alice}" elbowroom why $1; false; }
}

@test "why is right for a job of each verdict and state, and its advice starts jobs" {
	local limit
	start_pool_with 8 'LICENCE_LIMIT = 0' 'STARTD.ALLOW_WRITE = condor@*' 'N1.ALLOW_WRITE = condor@*'
	configure_pool '[demand]' 'max_share = 100%' '[plan]' 'method = reserve'
	submit bob 1 0 # 1
	eventually jobs_are 0 true
	eventually slots_are 0 DynamicSlot
	submit alice 4 3000 '+MaxRuntime = 3000' # 2
	eventually jobs_are 4 'JobStatus == 2 && NumJobStarts == 1 && ClusterId == 2'
	eventually slots_are 1 'PartitionableSlot && Cpus == 4'
	eventually slots_are 4 'DynamicSlot && Activity == "Busy"'
	submit bob 2 3000 'request_cpus = 8' # 3
	submit bob 1 3000 'request_cpus = 64' # 4
	submit bob 1 3000 'request_cpus = 2' 'concurrency_limits = licence' # 5
	submit bob 1 3000 'request_cpus = 6' 'requirements = divine(Owner)' # 6
	submit bob 1 3000 'hold = true' # 7

	eventually says 5.0 verdict,code 'limited|concurrency-limit'
	assert says 3.0 verdict,clearing,planned,fit_cpus 'blocked||slot1@n1@pool.test|4'
	assert says '3.1 4.0 6.0' verdict,ahead $'blocked|1\nnowhere|0\nunknown|0'
	assert says '1.0 2.1 7.0 99.0' state,code $'finished|completed\nrunning|running\nheld|held\nmissing|no-such-job'
	run -1 as_user alice elbowroom why 99.0

	cycle_until slots_are 1 'PartitionableSlot && ElbowroomUntil > 0'
	chmod 700 "$POOL_DIR/work/ledger"
	run -1 as_user alice condor_ping -address "$(admin condor_status -limit 1 -af MyAddress)" WRITE
	assert says 3.0 verdict,clearing,planned,ahead 'blocked|slot1@n1@pool.test||0'
	run -0 as_user bob elbowroom why 3.0
	assert_line --regexp '^  start +in about [45][0-9]m'

	submit alice 1 3000 # 8
	assert says 8.0 verdict,code 'small|turned-away'
	limit=$(as_user alice elbowroom why --format csv 8.0 | mlr --icsv --onidx cut -f backfill_limit_s)
	assert jobs_are 1 'ClusterId == 8 && JobStatus == 1'
	as_user alice condor_qedit 8.0 MaxRuntime "$limit"
	eventually jobs_are 1 'ClusterId == 8 && JobStatus == 2 && NumJobStarts == 1'

	admin condor_rm 3 5 6 8
	cycle_until nothing_clears
	eventually slots_are 1 'PartitionableSlot && Cpus == 4'
	submit bob 1 3000 'request_cpus = 6' # 9
	assert says 9.0 fit_cpus 4
	# With the negotiator stopped, a job that has room stays idle.
	configure_pool '[pool]' 'timeout = 10s'
	signal_daemon STOP NEGOTIATOR
	as_user bob condor_qedit 9.0 RequestCpus 4
	eventually says 9.0 verdict fits
	configure_pool '; all defaults'
	signal_daemon CONT NEGOTIATOR
	eventually slots_are 1 'DynamicSlot && Cpus == 4 && Activity == "Busy"'
	admin condor_rm 2
	submit bob 2 3000 'request_cpus = 4' # 10
	eventually says 10.1 verdict waiting-turn
	submit alice 1 3000 'concurrency_limits = licence' # 11
	assert says 11.0 verdict,code 'small|concurrency-limit'
}

@test "at a site, an id that two schedds have is asked about" {
	launch_pool site 1
	POOL_HOST=ap1 submit alice 1 3000 'request_cpus = 2'
	POOL_HOST=ap2 submit bob 1 3000 'hold = true'
	export POOL_HOST=ap1 ASKER=carol
	run -1 as_user carol elbowroom why 1.0
	assert_output --partial '--schedd ap1.test'
	assert_output --partial '--schedd ap2.test'
	eventually says '1.0 --schedd ap1' owner,state,verdict 'alice|idle|nowhere'
	eventually says '1.0 --schedd ap2.test' owner,state 'bob|held'
}

@test "a group at its quota, a DAG within a DAG, and all wide jobs get their lines" {
	start_pool_with 8 'GROUP_NAMES = group_atlas, group_atlas.prod, group_cms' \
		'GROUP_QUOTA_group_atlas = 3' 'GROUP_QUOTA_group_atlas.prod = 2' 'GROUP_QUOTA_group_cms = 5' \
		'GROUP_ACCEPT_SURPLUS_group_cms = true' 'DAGMAN_USER_LOG_SCAN_INTERVAL = 1' 'DAGMAN_USE_STRICT = 0'
	configure_pool '[demand]' 'max_share = 100%'
	submit alice 2 3000 'accounting_group = group_atlas.prod' # 1
	submit alice 1 3000 'accounting_group = group_atlas' 'hold = true' # 2
	eventually slots_are 2 'DynamicSlot && Activity == "Busy"'

	# shellcheck disable=SC2016 # for condor_submit
	printf '%s\n' 'executable = /bin/sleep' 'arguments = 3000' 'request_disk = 1024' \
		'request_memory = 128' 'transfer_executable = false' 'should_transfer_files = NO' \
		'accounting_group = group_cms' 'request_cpus = $(cores)' 'queue $(jobs)' >"$POOL_DIR/work/node.sub"
	printf '%s\n' 'JOB huge node.sub' 'VARS huge cores="64" jobs="1"' >"$POOL_DIR/work/inner.dag"
	printf '%s\n' 'JOB wide node.sub' 'VARS wide cores="7" jobs="1"' 'SUBDAG EXTERNAL inner inner.dag' \
		>"$POOL_DIR/work/outer.dag"
	as_user bob condor_submit_dag outer.dag >/dev/null # 3
	eventually jobs_are 2 'DAGManJobId > 0 && JobUniverse == 5'
	submit bob 1 3000 'request_cpus = 32'
	submit alice 3 3000 'accounting_group = group_atlas.prod'

	eventually says atlas count,verdict,code,quota_group,quota_used,quota \
		'3|small|group-quota|group_atlas.prod|2|2'
	assert jobs_are 3 'Owner == "alice" && JobStatus == 1'
	run -0 as_user bob elbowroom why atlas
	assert_line 'group group_atlas: 3 idle jobs, 2 running, 1 held'
	assert_line --regexp '^  quota +group_atlas .* 2 .* 3 cores'
	assert_line --regexp '^  held .* 2\.0$'
	eventually says 3 count,cpus,verdict $'1|7|blocked\n1|64|nowhere'
	run -0 as_user bob elbowroom why 3
	assert_line --regexp '^DAG 3 of bob .* 1 sub-DAG: 2 idle jobs$'
	assert says --all cpus $'7\n64\n32'
}
