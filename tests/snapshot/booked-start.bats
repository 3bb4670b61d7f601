#!/usr/bin/env bats
# Which machines a booking of a size may have, by their START.

load ../lib/common

# booked START: how many machines the booking reserves, of one with that START.
booked() {
	cd "$BATS_TEST_TMPDIR" || return
	printf '%s\n' '[class]' 'for = Project == "class"' 'cpus = 2' >bookings.ini
	printf '%s\n' 'Name = "slot1@n1"' 'Machine = "n1"' 'PartitionableSlot = true' 'TotalSlotCpus = 4' \
		'Cpus = 4' 'TotalSlotMemory = 8192' 'Memory = 8192' 'HasElbowroom = true' 'Healthy = false' \
		"ElbowroomVersion = $(sed -n 's/^ElbowroomVersion = //p' "$BATS_TEST_DIRNAME/../../etc/condor/execute.conf")" \
		"Start = ($1) && MY.ElbowroomRefuses =!= true" >machines
	snapshot --now 1798217875 --machines machines --jobs /dev/null --bookings bookings.ini |
		analyze-demand | plan-drain | awk '/^action,reserve,/ { n++ } END { print n + 0 }'
}

@test "a START that asks something of the job does not count as a failed machine" {
	run booked '!isUndefined(TARGET.Project)'
	assert_output 1
	run booked 'Project =?= "class"'
	assert_output 1
	run booked '!isUndefined(TARGET.Project) && Healthy'
	assert_output 0
}
