#!/usr/bin/env bats
# apply-drain on pools with settings that real sites have.
# shellcheck disable=SC2034 # write_plan reads NOW

load ../lib/common
load ../lib/plans
load live
load switching

teardown() {
	stop_pool
}

# apply ACTION...: prints each action's outcome and code.
apply() {
	NOW=$(date +%s)
	write_plan "$@" | admin apply-drain 2>"$BATS_TEST_TMPDIR/stderr" | rows action outcome,detail_code
}

negotiations_reach() {
	[ "$(grep -c 'Finished Negotiation Cycle' "$POOL_DIR/log/NegotiatorLog")" -ge "$1" ]
}

@test "a drain admits no job under DEFAULT_DRAINING_START_EXPR, so it evicts none" {
	start_pool_with 2 'DEFAULT_DRAINING_START_EXPR = true'
	submit alice 1 3000
	eventually slots_are 1 'Activity == "Busy"'
	NOW=$(date +%s)
	write_plan "$(action drain slot1@n1@pool.test cpus=2)" | admin apply-drain
	eventually slots_are 1 "$DRAINING"
	submit bob 1 3000
	eventually negotiations_reach $(($(grep -c 'Finished Neg' "$POOL_DIR/log/NegotiatorLog") + 4))
	assert jobs_are 1 'Owner == "bob" && JobStatus == 1 && NumJobMatches =?= undefined'
	admin condor_rm alice
	eventually slots_are 0 "$DRAINING"
	write_plan "$(action unreserve slot1@n1@pool.test cpus=2)" | admin apply-drain
	eventually jobs_are 1 'Owner == "bob" && JobStatus == 2 && NumJobStarts > 0'
	no_job_restarted
}

@test "a job that starts just before the reservation does not make its drain fail" {
	start_pool_with 2 'POLLING_INTERVAL = 600' 'UPDATE_INTERVAL = 600'
	submit alice 1 3000 'hold = true'
	# shellcheck disable=SC2016
	printf '%s\n' '#!/bin/sh' '[ -e released ] || condor_release alice >released' \
		'until grep -q "Idle -> Busy" ../log/StartLog.n1; do sleep 0.05; done' \
		'exec "$(PATH=/usr/sbin:/usr/bin command -v condor_update_machine_ad)" "$@"' \
		>"$POOL_DIR/bin/condor_update_machine_ad"
	chmod +x "$POOL_DIR/bin/condor_update_machine_ad"
	NOW=$(date +%s)
	assert_equal "$(apply "$(action drain slot1@n1@pool.test cpus=2)")" 'done|'
	eventually slots_are 1 "$DRAINING"
	no_job_restarted
}

@test "condor_defrag drains a machine with an idle claim, but none with an unprotected job" {
	start_defrag_pool 2,2
	local first='requirements = regexp("@n1@", TARGET.Name)' second='requirements = regexp("@n2@", TARGET.Name)'
	submit alice 1 3000 "$first"
	submit alice 1 3000 "$second" 'max_job_retirement_time = 0'
	submit bob 1 1 "$first" 'keep_claim_idle = 3000'
	submit bob 1 1 "$second" 'keep_claim_idle = 3000'
	eventually jobs_are 2 true
	eventually slots_are 2 'PartitionableSlot && member("Idle", ChildActivity) && member("Busy", ChildActivity)'
	NOW=$(date +%s)
	write_plan "$(for_defrag slot1@n1@pool.test)" "$(for_defrag slot1@n2@pool.test)" \
		'action=defrag-on|machines=slot1@n1@pool.test slot1@n2@pool.test' | admin apply-drain
	eventually slots_are 1 "$DRAINING"
	eventually grep -q 'Drained 0 machines\|Drained 1 machines' "$POOL_DIR/log/DefragLog"
	assert_equal "$(slots "$DRAINING")" slot1@n1@pool.test
	no_job_restarted
}

address() {
	admin condor_status -constraint PartitionableSlot -af MyAddress
}

address_is_new() {
	local now
	now=$(admin condor_status -any -constraint 'MyType == "StartD" || MyType == "Machine"' -af MyAddress | sort -u)
	[[ $now == '<'* && $now != *"$1"* ]]
}

@test "at a site: a stopped condor_defrag, addresses, a restart and a lost signing key" {
	local roles=$BATS_TEST_TMPDIR/roles old
	mkdir "$roles"
	central_manager_conf >"$roles/central_manager.conf"
	cp "$ROOT/etc/condor/execute.conf" "$roles/execute.conf"
	launch_pool site 2 "$roles"
	as_root condor_token_create -identity condor@cm.test |
		admin sh -c 'umask 077 && cd ~condor && mkdir -p .condor/tokens.d && cat >.condor/tokens.d/t'

	use_defrag
	eventually grep -q 'Inserting.*elbowroom@' "$POOL_DIR/log/cm/CollectorLog"
	assert_equal "$(plan | rows action action)" defrag-off
	cycle_until defrag_is off
	assert_equal "$(plan | rows pool defrag)" off
	assert_equal "$(plan | rows action action)" ''

	# With no such collector, only the address can lead to the startd.
	old=$(admin snapshot | rows machine address)
	assert_equal "$old" "$(address)"
	configure_pool '[pool]' 'collector = cm.test:9617'
	NOW=$(date +%s)
	run -0 apply "$(action drain slot1@ep1.test "address=$old")"
	assert_output 'done|'

	configure_pool '; all defaults'
	# A socket's name comes from the master's process id, which here is always 1.
	POOL_HOST=ep1 as_root sh -c 'echo STARTD_ARGS = -f -sock restarted >/etc/condor/config.d/60-socket'
	POOL_HOST=ep1 as_root condor_restart -fast -master
	eventually address_is_new "$old"
	run -0 apply "$(action mark slot1@ep1.test "address=$old")"
	assert_output 'done|'

	POOL_HOST=ep1 as_root rm /etc/condor/passwords.d/POOL
	run -1 apply "$(action mark slot1@ep1.test)"
	assert_output 'failed|not-authenticated'
	run -1 grep ALLOW_ "$BATS_TEST_TMPDIR/stderr"
}
