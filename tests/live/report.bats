#!/usr/bin/env bats
# The report against what HTCondor's own tools say of the same pool.

load ../lib/common
load live
load machines

teardown() {
	stop_pool
}

# reported FLAG...: of a range, since the test may run across midnight.
reported() {
	admin elbowroom report --from yesterday --to today "$@"
}

# free_cores CONSTRAINT
free_cores() {
	admin condor_status -constraint "PartitionableSlot && ($1)" -af Cpus | awk '{ sum += $1 } END { print sum + 0 }'
}

# idle_cores_agree: one cycle in a ledger of its own has the cores of $wanted.
idle_cores_agree() {
	rm -rf "$POOL_DIR/work/ledger"
	cycle --dry-run >/dev/null || return
	got=$(reported --format prometheus | awk '
		$1 == "elbowroom_covered_seconds" { seconds = $2 }
		/^elbowroom_([a-z]+_idle|group_wide)_core_seconds/ && $2 > 0 && !/own/ {
			gsub(/elbowroom_|(_idle)?_core_seconds/, "", $1)
			print $1, $2 / seconds
		}' | LC_ALL=C sort)
	[ "$got" = "$wanted" ]
}

# waited CORES SINCE: that job's wait runs from SINCE to its start, which the shadow and starter bracket.
waited() {
	local least most wait
	read -r least most < <(admin condor_history -constraint "RequestCpus == $1" \
		-af "JobCurrentStartDate - ($2) - 1" "JobCurrentStartExecutingDate - ($2) + 1")
	wait=$(reported --format csv --table wide | awk -F, -v cpus="$1" '$2 == cpus && $5 == 1 { print $6 }')
	[[ -n $wait && $wait -ge $least && $wait -le $most ]] ||
		fail "the job of $1 cores waited ${wait:-an unknown time}, not $least to $most seconds"
}

finished() {
	[ "$(admin condor_history -af ClusterId | wc -l)" -eq "$1" ]
}

@test "idle cores and waits agree with the pool, given a quota, a sick node, a drain and a held job" {
	start_pool 24,3,5 "$EXECUTE_CONF" "$(condor_config 'GROUP_NAMES = cms atlas' 'GROUP_QUOTA_cms = 2' \
		'GROUP_QUOTA_atlas = 8' 'N2.START = NODE_IS_HEALTHY =?= true && TARGET.Owner =!= "eve"' \
		'NODE_IS_HEALTHY = false' "STARTD_ATTRS = \$(STARTD_ATTRS) NODE_IS_HEALTHY")"
	local gate='requirements = MY.Wait =!= true' wanted got limited released
	submit alice 1 "$FOREVER" 'request_cpus = 4' "$gate" '+Wait = true' 'hold = true'
	admin condor_drain -reason 'new disk' slot1@n3@pool.test
	eventually slots_are 1 'Draining =?= true'
	submit alice 1 "$FOREVER" 'request_cpus = 6' "$gate" 'accounting_group = atlas'
	# A schedd fills what is left of a slot that it was given, whatever the quota.
	submit bob 2 "$FOREVER" 'accounting_group = cms'
	eventually running 3
	eventually slots_are 3 'Activity == "Busy"'
	submit bob 3 "$FOREVER" 'accounting_group = cms'
	negotiate

	limited=$(admin condor_q -allusers -constraint 'JobStatus == 1' -af RequestCpus | wc -l)
	assert_equal "$limited $(free_cores true)" '3 24'
	wanted=$(printf '%s\n' "closed $(free_cores 'START =?= false && Draining =!= true')" \
		"drained $(free_cores 'Draining =?= true')" 'group_wide{group="atlas"} 6' "limited $limited" \
		"unwanted $(($(free_cores 'START =!= false && Draining =!= true') - limited))")
	eventually idle_cores_agree || fail "the report has"$'\n'"$got"$'\n'"not"$'\n'"$wanted"

	rm -r "$POOL_DIR/work/ledger"
	submit alice 1 "$FOREVER" 'request_cpus = 8' "$gate" '+Wait = true'
	as_user alice condor_qedit 2.0 Wait true
	as_user alice condor_vacate_job -fast 2.0
	as_user alice condor_release 1.0
	eventually jobs_are 3 'RequestCpus > 1 && JobStatus == 1'
	eventually slots_are 2 'DynamicSlot =?= true'
	released=$(admin condor_q 1.0 -af EnteredCurrentStatus)
	cycle --dry-run
	assert_equal "$(plan | csv-rows waiting cpus,queued | sort)" \
		"$(admin condor_q alice -af RequestCpus EnteredCurrentStatus | tr ' ' '|' | sort)"

	as_user alice condor_qedit alice Wait false
	eventually running 5
	eventually slots_are 5 'Activity == "Busy"'
	cycle --dry-run
	remove 'Owner == "alice"'
	eventually finished 3
	waited 4 "$released"
	waited 6 'JobLastStartDate + int(RemoteWallClockTime - LastRemoteWallClockTime)'
	waited 8 QDate
}
