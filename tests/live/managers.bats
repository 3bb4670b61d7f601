#!/usr/bin/env bats
# Highly available central managers, and what a schedd says of its jobs.

load ../lib/common
load live

teardown() {
	stop_pool
}

# config LINE...: prints the name of a file with these lines.
config() {
	printf '%s\n' "$@" >"$BATS_TEST_TMPDIR/lines.conf"
	echo "$BATS_TEST_TMPDIR/lines.conf"
}

# judged OWNER|CPUS|VERDICT...
judged() {
	[ "$(admin snapshot | analyze-demand | rows demand owner,cpus,verdict | sort)" = "$(printf '%s\n' "$@")" ]
}

## Two managers

on_backup() {
	admin env CONDOR_CONFIG="/pools/$POOL/work/backup/condor_config" "$@"
}

# A second master, with a collector on another port, and a negotiator that is held as condor_had holds it.
start_backup() {
	local home=/pools/$POOL/work/backup
	admin mkdir "$home"
	printf '%s\n' "include : /pools/$POOL/condor_config" "LOG = $home" "SPOOL = $home" "LOCK = $home" \
		"RUN = $home" 'DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR' 'COLLECTOR_ARGS = -f -p 9619' \
		'MASTER_NAME = backup' 'NEGOTIATOR_NAME = backup' 'NEGOTIATOR.DB_LIMIT = 7' >"$POOL_DIR/work/backup/condor_config"
	on_backup condor_master </dev/null &>/dev/null 3>&- 4>&-
	eventually negotiator_is on_backup Alive
	on_backup condor_off -daemon negotiator
	eventually negotiator_is on_backup Hold
}

negotiator_is() { [[ $("$1" condor_who -quick) == *"NEGOTIATOR = \"$2\""* ]]; }

# backup_lists COUNT FLAG...
backup_lists() { [ "$(admin condor_status -pool 127.0.0.1:9619 "${@:2}" -af Name | wc -l)" -eq "$1" ]; }

primary_is_down() { ! admin condor_status -pool 127.0.0.1:9618 &>/dev/null; }

mark() { admin condor_status -pool 127.0.0.1:9619 -constraint PartitionableSlot -af "Elbowroom$1"; }

renewed() {
	on_backup elbowroom cycle --if-negotiator --config "/pools/$POOL/elbowroom.ini" && [ "$(mark Until)" -gt "$1" ]
}

limit_is() { [ "$(on_backup snapshot | csv-rows limit name,maximum | grep '^db')" = "db|$1" ]; }

@test "the backup manager goes on with the primary's clearing, by its own collector and negotiator" {
	local since until
	start_pool 2 "$ROOT/etc/condor/execute.conf" "$(config 'USE_SHARED_PORT = false' \
		'COLLECTOR_HOST = 127.0.0.1:9618, 127.0.0.1:9619' 'SEC_USE_FAMILY_SESSION = false' 'DB_LIMIT = 5')"
	configure_pool '[pool]' 'host = managers' '[plan]' 'lease = 5m'
	start_backup
	submit alice 2 3600
	eventually jobs_are 2 'JobStatus == 2'
	submit bob 1 3600 'request_cpus = 2' 'concurrency_limits = db'
	cycle_until backup_lists 1 -constraint 'PartitionableSlot && ElbowroomSince > 0'
	since=$(mark Since) until=$(mark Until)
	run -0 on_backup elbowroom cycle --if-negotiator --schedd-cron
	assert_line 'ElbowroomStatus = "standby"'
	eventually backup_lists 1 -subsystem accounting -constraint 'Name == "<none>" && NegotiatorName == "pool.test"'

	admin condor_off -daemon negotiator
	eventually negotiator_is admin Hold
	admin condor_off -daemon collector
	eventually primary_is_down
	on_backup condor_on -daemon negotiator
	eventually limit_is 7
	backup_lists 1 -subsystem accounting -constraint 'Name == "<none>" && NegotiatorName == "pool.test"'
	run -0 admin elbowroom cycle --if-negotiator --schedd-cron
	assert_line 'ElbowroomStatus = "standby"'

	configure_pool '[pool]' 'host = managers' 'collector = 127.0.0.1:9618, 127.0.0.1:9619' '[plan]' 'lease = 1h'
	eventually renewed "$until"
	assert_equal "$(mark Since)" "$since"
	run -0 as_user bob elbowroom why 2.0
	assert_output --partial slot1@n1@pool.test
	admin condor_rm alice
	eventually jobs_are 1 'Owner == "bob" && JobStatus == 2'
}

## Schedds

@test "a job fits where its schedd lets it start, and a schedd that spells the collector otherwise keeps its jobs" {
	local rule='(SLOT.TotalSlotCpus < 4 || JOB.Large =?= true) && OWNER.JobsHeld < 1'
	rule+=' && regexp("^(alice|bob)@pool.test$", OWNER.Name)'
	start_pool 2,4 "$(config 'SCHEDD.COLLECTOR_HOST = 127.0.0.1:9618' 'NEGOTIATOR_JOB_CONSTRAINT = false' \
		"START_VANILLA_UNIVERSE = $rule")"
	assert_equal "$(admin condor_status -schedd -af CollectorHost)" 127.0.0.1:9618
	submit alice 1 3600 'request_cpus = 2'
	submit alice 1 3600 'request_cpus = 3'
	submit alice 1 3600 'request_cpus = 4' '+Large = true'
	submit alice 1 3600 'request_cpus = 8' 'universe = parallel' 'machine_count = 2'
	submit bob 1 3600 'hold = true'
	submit bob 1 3600 'request_cpus = 2' '+Large = true'
	eventually judged 'alice|2|fits' 'alice|3|nowhere' 'alice|4|fits' 'alice|8|nowhere' 'bob|2|nowhere'
	run -0 as_user bob elbowroom why 6.0
	assert_output --partial 'OWNER.JobsHeld'

	echo 'NEGOTIATOR_JOB_CONSTRAINT = true' >"$POOL_DIR/config.d/60-start"
	admin condor_reconfig -daemon negotiator
	eventually jobs_are 2 'JobStatus == 2 && (ClusterId == 1 || ClusterId == 3)'
}
