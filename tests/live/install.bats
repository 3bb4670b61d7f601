#!/usr/bin/env bats
# An installed elbowroom, with nothing of the checkout in reach, acts on a real pool.

load ../lib/common
load ../lib/project
load live

teardown() {
	stop_pool
}

# A full machine, a wide job that starves, and no elbowroom on the pool's PATH.
starving_pool() {
	start_pool 4 "$ROOT/etc/condor/execute.conf"
	rm "$POOL_DIR"/bin/*
	configure_pool '[plan]' 'method = reserve'
	submit alice 4 3600
	eventually slots_are 4 'DynamicSlot && Activity == "Busy"'
	submit bob 1 3600 'request_cpus = 2'
}

# reserved_by COMMAND: one cycle of that installed command, and then whether the machine is reserved.
reserved_by() {
	admin "$1" cycle && slots_are 1 'PartitionableSlot && ElbowroomCpus == 2 && ElbowroomUntil > time()'
}

# acts PREFIX: the tree that is installed there, in the pool's folder.
acts() {
	local command=/pools/$POOL/$1/bin/elbowroom
	run -0 admin "$command" demo demo
	assert_output --regexp 'defrag-on.*defrag-off'
	assert slots_are 0 'ElbowroomCpus > 0'
	eventually reserved_by "$command"
	run -0 admin "$command" cycle
	assert_output ''
}

@test "from the .deb, demo runs and cycle acts on the pool" {
	starving_pool
	project_make deb PACKAGES="$BATS_TEST_TMPDIR"
	dpkg-deb -x "$BATS_TEST_TMPDIR"/elbowroom_*.deb "$POOL_DIR/deb"
	acts deb/usr
}

@test "installed from a clone of a git URL, demo runs and cycle acts on the pool" {
	local clone=$BATS_TEST_TMPDIR/clone
	[ -e "$ROOT/.git" ] || skip "this tree is no git checkout"
	# Under sudo the checkout is another user's.
	git config --file "$clone.config" safe.directory '*'
	GIT_CONFIG_GLOBAL=$clone.config git clone -q "file://$ROOT" "$clone"
	# Unoptimised only to save time.
	env -u BUILD -u SANITIZE make -s -C "$clone" install CFLAGS=-O0 PREFIX="$BATS_TEST_TMPDIR/local" >/dev/null
	rm -rf "$clone"
	starving_pool
	mv "$BATS_TEST_TMPDIR/local" "$POOL_DIR/"
	acts local
}
