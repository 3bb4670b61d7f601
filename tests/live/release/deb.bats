#!/usr/bin/env bats
# dpkg upgrades the first release's packages while a clearing is under way. That release has to be
# built from git's history first, so `make check` leaves this suite to .ci/run.

load ../../lib/common
load ../../lib/project
load ../live
load ../machines

FIRST_RELEASE=f977179

teardown() {
	stop_pool
}

# Unoptimised only to save time.
build_first_release() {
	# Under sudo the checkout is another user's.
	git config --file git.config safe.directory '*'
	export GIT_CONFIG_GLOBAL=$PWD/git.config
	git -C "$ROOT" cat-file -e "$FIRST_RELEASE" 2>/dev/null || skip "git's history lacks the first release"
	mkdir first
	git -C "$ROOT" archive "$FIRST_RELEASE" | tar -x -C first
	env -u BUILD -u SANITIZE -u CI MAKEFLAGS='' make -s -C first deb CFLAGS=-O0 PACKAGES="$PWD/old" >/dev/null
}

# install_deb FILE...: into a system of its own. The question about the edited settings gets its default answer.
install_deb() {
	mkdir -p "$SYSTEM"/var/lib/dpkg
	echo >answers
	dpkg --root="$SYSTEM" --log="$PWD/dpkg.log" --force-depends --refuse-downgrade -E -i "$@" <answers
}

installed() {
	admin "/pools/$POOL/system/usr/bin/elbowroom" --config "/pools/$POOL/system/etc/elbowroom/elbowroom.ini" "$@"
}

# after_cycle CONSTRAINT: whether the machine meets it after one more cycle.
after_cycle() {
	installed cycle && slots_are 1 "PartitionableSlot && ($1)"
}

cycles_in_ledger() {
	cat "$POOL_DIR"/work/ledger/*.csv | grep '^cycle,' | cut -d, -f2
}

@test "an upgrade of the first release's .deb keeps the settings and the ledger, and makes room again" {
	local since settings cycles
	cd "$BATS_TEST_TMPDIR"
	build_first_release
	project_make deb PACKAGES="$PWD/new"
	start_pool 2 first/etc/condor/execute.conf
	rm "$POOL_DIR"/bin/*
	SYSTEM=$POOL_DIR/system
	install_deb old/elbowroom_*.deb
	sed -i -E -e 's/^;method =.*/method = reserve/' -e 's/^;timeout =.*/timeout = 2m/' \
		-e "s,^;ledger =.*,ledger = /pools/$POOL/work/ledger," "$SYSTEM/etc/elbowroom/elbowroom.ini"
	settings=$(<"$SYSTEM/etc/elbowroom/elbowroom.ini")
	favour alice
	submit_finishable alice 2
	eventually slots_are 2 'DynamicSlot && Activity == "Busy"'
	submit alice 4 "$FOREVER"
	submit bob 1 "$FOREVER" 'request_cpus = 2'
	eventually after_cycle 'ElbowroomUntil > time()'
	finish 1.0
	eventually after_cycle 'Cpus == 1'
	since=$(admin condor_status -constraint PartitionableSlot -af ElbowroomSince)
	cycles=$(cycles_in_ledger)
	run -2 installed status

	install_deb new/elbowroom_*.deb new/elbowroom-execute_*.deb
	assert_equal "$(installed --version)" "$(elbowroom --version)"
	assert_equal "$(<"$SYSTEM/etc/elbowroom/elbowroom.ini")" "$settings"
	installed cycle
	assert_equal "$(cycles_in_ledger | head -n -1)" "$cycles"
	run installed status
	assert_line --regexp 'release.*execute\.conf.* 1 machine'
	# That file counts as none, so the clearing ends and the free core goes back to work.
	eventually machine_has "ElbowroomSince == $since && ElbowroomCause =?= \"no-execute-conf\""
	eventually running 1 'ClusterId == 2'

	cp "$SYSTEM/etc/condor/config.d/99-elbowroom.conf" "$POOL_DIR/config.d/50-extra"
	admin condor_reconfig -name "$STARTD" -startd
	eventually after_cycle "ElbowroomReserved && ElbowroomSince > $since"
	run installed status --format prometheus
	assert_line 'elbowroom_last_cycle_old_conf_machines 0'

	finish 1.1
	remove 'ClusterId == 2 && JobStatus == 2'
	eventually after_cycle 'ElbowroomEnding =?= "taken"'
	eventually running 1 'Owner == "bob"'
	no_job_restarted
	run -0 installed report --from yesterday --to today --format csv
	assert_line clearings,2
	assert_line clearings_taken,1
	assert_line damaged_cycles,0
}
