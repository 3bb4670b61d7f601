#!/usr/bin/env bats
# A site upgrades the programs and the execute nodes at different times, with clearings under way.

load ../lib/common
load live
load machines

OLD=$BATS_TEST_DIRNAME/upgrade

teardown() {
	stop_pool
}

# starving_pool EXECUTE_CONF: as when the marks were recorded. Jobs 1.0 to 1.3 fill the machine, and
# more of a better user's wait in front of bob's 3-core job.
starving_pool() {
	start_pool 4 "$(condor_config 'MAXJOBRETIREMENTTIME = 86400')" "$1" \
		"$(condor_config 'ELBOWROOM_KEEP_SECONDS = 9000')"
	favour alice
	submit_finishable alice 4 '+MaxRuntime = 3000'
	eventually running 4
	eventually slots_are 4 'DynamicSlot && Activity == "Busy"'
	submit alice 8 "$FOREVER"
	submit bob 1 "$FOREVER" 'request_cpus = 3'
}

# old_settings METHOD: the first release's file, with every one of its settings in force.
old_settings() {
	sed -E -e 's/^;([a-z_]+ =)/\1/' -e "s/^method =.*/method = $1/" -e 's/^timeout =.*/timeout = 2m/' \
		-e "s,= /(var/log|etc)/elbowroom,= /pools/$POOL/work," "$OLD/elbowroom.ini" >"$POOL_DIR/elbowroom.ini"
}

# old_marks NAME AGE: writes those marks, with their times moved so that the clearing began that many
# seconds ago, at $SINCE.
old_marks() {
	local recorded
	SINCE=$((EPOCHSECONDS - $2))
	recorded=$(sed -n 's/^ElbowroomSince = //p' "$OLD/$1.marks")
	awk -v by=$((SINCE - recorded)) '$3 ~ /^[0-9]+$/ && length($3) == 10 { $3 = sprintf("%.0f", $3 + by) } 1' \
		"$OLD/$1.marks" | admin condor_update_machine_ad -name "$STARTD"
	eventually machine_has "ElbowroomSince == $SINCE"
}

# No small job takes the two cores that come free first.
cores_stay_free() {
	finish 1.0 1.1
	eventually free_cores_are 2
	negotiate
	running 0 'ClusterId == 2'
}

old_clearing_ends_as_taken() {
	cycle_until machine_has "ElbowroomEnding =?= \"taken\" && ElbowroomSince == $SINCE && Draining =!= true"
	eventually running 1 'Owner == "bob"'
}

@test "today's programs carry on the first release's reservation, and begin one, under its execute.conf" {
	starving_pool "$OLD/execute.conf"
	old_settings reserve
	# A longer lease makes the renewal due.
	sed -i 's/^lease =.*/lease = 30m/' "$POOL_DIR/elbowroom.ini"
	old_marks reserved 0
	cycle_until machine_has "ElbowroomSince == $SINCE && ElbowroomUntil > $SINCE + 900"
	cores_stay_free
	cycle
	finish 1.2
	old_clearing_ends_as_taken
	remove 'Owner == "bob"'
	eventually running 3 'ClusterId == 2'
	eventually free_cores_are 0

	submit bob 1 "$FOREVER" 'request_cpus = 2'
	cycle_until machine_has "ElbowroomSince > $SINCE && ElbowroomCpus == 2 && ElbowroomUntil > time()"
	finish 1.3
	eventually free_cores_are 1
	negotiate
	running 3 'ClusterId == 2'
	remove 'ClusterId == 2 && JobStatus == 2'
	eventually running 1 'Owner == "bob"'
	no_job_restarted
}

@test "today's programs end the first release's drain once there is room" {
	starving_pool "$OLD/execute.conf"
	old_settings drain
	old_marks draining 0
	admin condor_drain -graceful -resume-on-completion -reason 'elbowroom: room for 3 cores, 128 MB' "$SLOT"
	eventually machine_has Draining
	cycle
	cores_stay_free
	cycle
	machine_has 'Draining && DrainingRequestId == "1"'
	finish 1.2
	old_clearing_ends_as_taken
	running 1 'ClusterId == 1'
	no_job_restarted
}

@test "today's execute.conf obeys the first release's marks" {
	starving_pool "$EXECUTE_CONF"
	old_marks reserved 10
	cores_stay_free
	submit alice 1 1 '+Tag = "short"' '+MaxRuntime = 60'
	eventually jobs_are 0 'Tag == "short"'
	finish 1.2
	eventually running 1 'Owner == "bob"'

	remove 'Owner == "bob"'
	old_marks ended 5
	eventually running 3 'ClusterId == 2'
	no_job_restarted
}
