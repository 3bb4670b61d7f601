# shellcheck shell=bash
# For the suites that watch what machines admit. Load it after live.

# The first machine, as condor_update_machine_ad and condor_drain name it.
export STARTD=n1@pool.test SLOT=slot1@n1@pool.test
export EXECUTE_CONF=$ROOT/etc/condor/execute.conf

# Far longer than any test.
export FOREVER=9000

# Config lines for a pool of very many slots, which would cost much to look at every second.
export SELDOM_POLLED=$'POLLING_INTERVAL = 5\nUPDATE_INTERVAL = 6'

# A config line: GPU-a and GPU-b have Capability 8, and GPU-c and GPU-d have 6.
export TWO_KINDS_OF_GPU='MACHINE_RESOURCE_INVENTORY_GPUs = /usr/bin/printf DetectedGPUs="GPU-a,GPU-b,GPU-c,GPU-d"\n'
TWO_KINDS_OF_GPU+=$(printf 'GPU_%s=[id="GPU-%s";Capability=%s]\\n' a a 8.0 b b 8.0 c c 6.0 d d 6.0)

# condor_config LINE...: the path of a new HTCondor config file with these lines.
condor_config() {
	local path
	path=$(mktemp "$BATS_TEST_TMPDIR/XXXXXX.conf")
	printf '%s\n' "$@" >"$path"
	echo "$path"
}

# running COUNT [CONSTRAINT]: true when exactly that many jobs have really begun. The queue also
# shows a job as running while a machine is turning it away.
running() {
	jobs_are "$1" "JobStatus == 2 && NumJobStarts > 0 && (${2:-true})"
}

# remove CONSTRAINT
remove() {
	admin condor_rm -constraint "$1" >/dev/null
}

# favour alice|bob: gives that user by far the better priority.
favour() {
	admin condor_userprio -setfactor alice@pool.test 1000000 >/dev/null
	admin condor_userprio -setfactor bob@pool.test 1000000 >/dev/null
	admin condor_userprio -setfactor "$1@pool.test" 1 >/dev/null
}

negotiations() {
	grep -c 'Finished Negotiation Cycle' "$POOL_DIR/log/NegotiatorLog" || true
}

negotiations_reach() {
	[ "$(negotiations)" -ge "$1" ]
}

# negotiate: waits out three negotiation cycles, after which whatever could be matched has been.
negotiate() {
	eventually negotiations_reach $(($(negotiations) + 3))
}

# machine_has CONSTRAINT: in a pool of one machine.
machine_has() {
	slots_are 1 "PartitionableSlot && ($1)"
}

# apply_by_hand VERB [COLUMN=VALUE...]: applies that action to the first machine, with a lease of
# ten minutes from $NOW, which it sets, and waits for the collector. Needs ../lib/plans.
apply_by_hand() {
	local stamp=$SRANDOM
	NOW=$EPOCHSECONDS
	write_plan "$(action "$1" "$SLOT" "demand=$stamp" memory_mb=128 "until=$((NOW + 600))" "${@:2}")" |
		admin apply-drain >/dev/null
	eventually machine_has "ElbowroomDemand == \"$stamp\""
}

# free_cores_are COUNT: on the first machine.
free_cores_are() {
	slots_are 1 "Name == \"$SLOT\" && Cpus == $1"
}

# submit_finishable alice|bob COUNT [SUBMIT_LINE...]: jobs that run until `finish` names them.
# Unlike a removed job, such a job leaves its claim to be reused.
submit_finishable() {
	submit "$1" "$2" "\"-c 'until [ -e finish-\$(Cluster).\$(Process) ]; do sleep 1; done'\"" \
		'executable = /bin/sh' "${@:3}"
}

# finish JOB_ID...
finish() {
	local job
	for job; do
		touch "$POOL_DIR/work/finish-$job"
	done
}
