#!/usr/bin/env bats
# The README and docs/first-day.md, followed on a real pool: the commands are taken from the pages themselves.

load ../lib/common
load ../lib/project
load live

teardown() {
	stop_pool
}

as_root() {
	"$ROOT/tests/live/pool" root "$POOL" env -u ELBOWROOM_CONFIG PATH=/usr/sbin:/usr/bin "$@"
}

# commands HEADING [PAGE]: those on the page between that heading and the next.
commands() {
	awk -v wanted="$1" '/^```/ { code = /sh$/; next }
		!code && /^#+ / { here = index($0, wanted) > 0 }
		code && here' "$ROOT/${2:-docs/first-day.md}" | grep .
}

# follow HEADING [PAGE]. The package is built beforehand, perhaps for another Debian than the pool's.
# The wide job is 2.0. `status` exits 1 while something needs a hand, and the reader goes on.
# shellcheck disable=SC2016
follow() {
	local script
	script=$(commands "$@" | sed -e '/^make deb$/d' -e 's/ 1234\.0$/ 2.0/' \
		-e 's/^apt-get install/dpkg --force-depends -i/' -e 's/^elbowroom status$/& || (($? == 1))/') || return
	as_root bash -eo pipefail -c "$script"
}

# A full machine and a wide job that starves. Of two machines that are too small for it, the site's
# condor_defrag drains one and an administrator the other. The system's folders are this pool's own,
# and the condor account can authenticate by token alone, as it would from another host.
new_site() {
	cat >"$BATS_TEST_TMPDIR/site.conf" <<-'CONF'
		SEC_DEFAULT_AUTHENTICATION_METHODS = IDTOKENS, FS
		SEC_READ_AUTHENTICATION_METHODS = IDTOKENS, FS, ANONYMOUS
		SEC_PASSWORD_DIRECTORY = $(LOCAL_DIR)/spool
		SEC_TOKEN_POOL_SIGNING_KEY_FILE = $(LOCAL_DIR)/spool/POOL
		TRUST_DOMAIN = pool.test
		ALLOW_ADMINISTRATOR = condor@* condor_pool@* root@*
		ALLOW_DAEMON = condor@* condor_pool@*
		ALLOW_NEGOTIATOR = $(ALLOW_DAEMON)
		ALLOW_CONFIG =
		DAEMON_LIST = $(DAEMON_LIST), DEFRAG
		DEFRAG_INTERVAL = 2
		DEFRAG_UPDATE_INTERVAL = 2
		DEFRAG_DRAINING_MACHINES_PER_HOUR = 3600
		DEFRAG_REQUIREMENTS = Name == "slot1@n2@pool.test"
		DEFRAG_WHOLE_MACHINE_EXPR = Cpus == TotalSlotCpus
		N2.MAXJOBRETIREMENTTIME = 7200
		N3.MAXJOBRETIREMENTTIME = 7200
	CONF
	start_pool 4,1,1 "$BATS_TEST_TMPDIR/site.conf"
	rm "$POOL_DIR"/bin/*
	submit alice 6 3600
	project_make deb PACKAGES="$POOL_DIR/work/build/packages"
	eventually slots_are 6 'DynamicSlot && JobStart > 0'
	admin condor_drain -reason 'Defrag the disks' slot1@n3@pool.test
	# shellcheck disable=SC2016
	as_root bash -ec 'mkdir layers && mount -t tmpfs none layers
		for top in etc usr var; do
			mkdir layers/$top layers/$top.work
			mount -t overlay -o "lowerdir=/$top,upperdir=$PWD/layers/$top,workdir=$PWD/layers/$top.work" none /$top
		done
		mkdir -p /etc/cron.d ~condor/.condor
		mount --bind ../config.d /etc/condor/config.d
		echo "SEC_CLIENT_AUTHENTICATION_METHODS = IDTOKENS, ANONYMOUS" >~condor/.condor/user_config'
	submit bob 1 3600 'request_cpus = 2'
	eventually slots_are 3 'PartitionableSlot && Cpus == 0'
	eventually draining_are n2 n3
}

# draining_are STARTD...
draining_are() {
	[ "$(admin condor_status -constraint 'PartitionableSlot && Draining' -af Name | cut -d@ -f2 | xargs)" = "$*" ]
}

defrag_is_off() {
	! as_root pgrep -x condor_defrag >/dev/null
}

switch_off_own_defrag() {
	sed -i '/^DAEMON_LIST.*DEFRAG/d' "$POOL_DIR/config.d/50-extra"
	run -0 follow 'Switch off your own'
	assert defrag_is_off
	eventually draining_are n3
}

# A new startd knows of no drain.
master_has_restarted() {
	slots_are 3 'PartitionableSlot && LastDrainStartTime =?= undefined'
}

# cron_runs COMMAND: the crontab's line for it, with as little around it as cron gives.
cron_runs() {
	local account words
	read -r _ _ _ _ _ account words < <(as_root grep "elbowroom $1\$" /etc/cron.d/elbowroom)
	as_root runuser -u "$account" -- env -i CONDOR_CONFIG="/pools/$POOL/condor_config" \
		"$(as_root grep ^PATH= /etc/cron.d/elbowroom)" sh -c "$words"
}

# after_cron COMMAND...
after_cron() {
	cron_runs cycle && "$@"
}

up_to_the_dry_run() {
	run -0 follow '1. Install'
	run -0 follow '2. Look at the pool'
	assert_output --partial blocked
	run -0 follow '3. Authorise'
	assert_line --regexp '^ *WRITE +IDTOKENS .*ALLOW +condor@pool.test'
	assert_line --regexp '^ *ADMINISTRATOR +IDTOKENS .*ALLOW +condor@pool.test'
	run -0 follow '4. Install execute.conf'
	eventually slots_are 3 'PartitionableSlot && HasElbowroom'
	run -0 cron_runs cycle
	assert_output ''
	assert slots_are 0 'ElbowroomCpus > 0'
}

remove_all() {
	run -0 follow '8. Remove'
	eventually slots_are 1 'PartitionableSlot && ElbowroomEnded > 0 && Draining =!= true'
	assert draining_are n3
	run -0 follow 'Remove the files'
	run -0 as_root find /etc /usr -name '*elbowroom*'
	assert_output ''
	no_job_restarted
}

@test "from the README alone: install, a group's question, and a wide job that starts" {
	new_site
	cp "$POOL_DIR"/work/build/packages/elbowroom-execute_*.deb "$POOL_DIR/work"
	submit alice 20 3600 'accounting_group = atlas'
	run -0 follow '# Install' README.md
	eventually slots_are 3 'PartitionableSlot && HasElbowroom'
	run -0 follow 'Start a wide job' README.md
	assert_line --regexp '^slot1@n1@pool.test +bob \(2 cores'
	run -0 follow 'Answer a ticket' README.md
	assert_line --regexp '^ *20 +3\.0 +alice '
	assert_line --regexp '^ *1 +2\.0 +bob .* blocked '
	admin condor_rm -constraint 'regexp("@n1@", RemoteHost)'
	eventually jobs_are 1 'Owner == "bob" && JobStatus == 2'
}

@test "the first day with reserve: install, token, dry run, status, why, report, pause, go live, switch off condor_defrag, remove" {
	new_site
	up_to_the_dry_run
	run -0 follow '5. See what'
	assert_line --regexp '^OK: the last cycle ran '
	assert_line --regexp '^  planned +slot1@n1@pool.test'
	assert_output --regexp 'bob +2 cores'
	follow '7. Pause'
	run -0 follow '6. Go live'
	refute_output --partial slot1@n1
	switch_off_own_defrag
	as_root rm /etc/elbowroom/pause
	eventually after_cron slots_are 1 'PartitionableSlot && ElbowroomReserved'
	run -0 follow '6. Go live'
	assert_line --regexp '^slot1@n1@pool.test +bob \(2 cores'
	remove_all
	# A restart waits for the jobs.
	as_root condor_rm -all
	eventually slots_are 0 DynamicSlot
	as_root condor_restart
	eventually master_has_restarted
	assert defrag_is_off
}

@test "the first day with defrag: the site's daemon leaves no drain, and the token switches and steers the new one" {
	new_site
	up_to_the_dry_run
	switch_off_own_defrag
	run -0 follow 'instead'
	as_root sh -c 'echo "DEFRAG_INTERVAL = 2" >/etc/condor/config.d/99-zz-hurry.conf && condor_reconfig'
	run -0 follow '6. Go live'
	eventually after_cron draining_are n1 n3
	remove_all
}
