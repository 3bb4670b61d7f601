#!/usr/bin/env bats
# make install, the packages, and what they install, used away from the checkout.

load ../lib/common
load ../lib/project

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	unset ELBOWROOM_CONFIG
}

# files FOLDER: everything in it but folders, with man pages under their plain names.
files() {
	(cd "$1" && find . ! -type d | sed -E 's/(\.[15])\.gz$/\1/' | sort)
}

# away COMMAND...: with none of the checkout on PATH.
away() {
	PATH=/usr/bin:/bin "$@"
}

holds_execute_conf() {
	assert_equal "$(files "$1")" ./etc/condor/config.d/99-elbowroom.conf
	assert cmp "$1/etc/condor/config.d/99-elbowroom.conf" "$ROOT/etc/condor/execute.conf"
}

# links_work PREFIX
links_work() {
	run -0 broken_links "$1/share/doc/elbowroom" "$1/share/man"
	assert_output ''
}

demo_runs() {
	run -0 away "$1" demo "$BATS_TEST_TMPDIR/demo"
	assert_output --regexp 'defrag-on.*defrag-off'
	assert [ -s "$BATS_TEST_TMPDIR/demo/report.html" ]
}

@test "a build without libbsd's headers fails, and leaves no object with 32-bit times" {
	local object=$PWD/build/obj/common/base/units.o
	run -2 project_make CI= INCLUDES=-Icommon BUILD="$PWD/build" "$object"
	assert_output --partial strtonum
	assert [ ! -e "$object" ]
}

@test "install honours PREFIX and DESTDIR, and the tree works after it is moved" {
	local path
	run -0 project_make install PREFIX=/opt/er DESTDIR="$PWD/stage dir"
	run -0 files 'stage dir'
	refute_line --regexp '^\./([^o]|opt/er/etc/c)'
	for path in "$BUILD"/bin/*; do
		assert_line "./opt/er/libexec/elbowroom/${path##*/}"
	done
	assert_line ./opt/er/share/man/man1/elbowroom.1
	assert_line ./opt/er/share/man/man5/elbowroom.ini.5
	assert_line ./opt/er/share/elbowroom/condor/execute.conf
	assert_line ./opt/er/share/man/man1/elbowroom-bookings.1
	assert_line ./opt/er/share/elbowroom/bookings.ini
	refute_line ./opt/er/etc/elbowroom/bookings.ini
	assert_equal "$(ls 'stage dir/opt/er/bin')" elbowroom
	run -0 grep -rhoE '[^ ]*/bin/elbowroom' 'stage dir/opt/er/share/elbowroom/cron'
	assert_equal "$(sort -u <<<"$output")" /opt/er/bin/elbowroom

	mv 'stage dir/opt/er' 'new place'
	printf '[plan]\nlease = 7m\n' >'new place/etc/elbowroom/elbowroom.ini'
	run -0 away 'new place/bin/elbowroom' setting lease
	assert_output 420
	links_work 'new place'
	demo_runs 'new place/bin/elbowroom'
}

@test "the installed crontab finds elbowroom under any PREFIX" {
	local search
	project_make install PREFIX="$PWD/opt"
	search=$(sed -n 's/^PATH=//p' opt/share/elbowroom/cron/crontab)
	run -0 env -i PATH="$search" /bin/sh -c 'command -v elbowroom'
	assert_output "$PWD/opt/bin/elbowroom"
	project_make install PREFIX=/usr DESTDIR="$PWD/root"
	assert cmp root/usr/share/elbowroom/cron/crontab "$ROOT/cron/crontab"
}

@test "uninstall undoes install, and neither touches a config that was edited" {
	local config=root/etc/elbowroom/elbowroom.ini
	project_make install PREFIX=/usr DESTDIR="$PWD/root"
	assert cmp "$config" "$ROOT/etc/elbowroom.ini"
	touch root/usr/share/man/man1/other.1
	project_make uninstall PREFIX=/usr DESTDIR="$PWD/root"
	assert_equal "$(files root)" ./usr/share/man/man1/other.1

	project_make install PREFIX=/usr DESTDIR="$PWD/root"
	echo '; mine' >"$config"
	project_make install PREFIX=/usr DESTDIR="$PWD/root"
	project_make uninstall PREFIX=/usr DESTDIR="$PWD/root"
	assert_equal "$(cat "$config")" '; mine'
}

@test "the .deb holds what install installs, switches nothing on, and its demo runs" {
	project_make install PREFIX=/usr DESTDIR="$PWD/installed"
	project_make deb PACKAGES="$PWD"
	dpkg-deb -x elbowroom_*.deb root
	assert_equal "$(files root)" "$(files installed)"
	assert_equal "$(files root/etc)" ./elbowroom/elbowroom.ini
	dpkg-deb -e elbowroom_*.deb control
	assert_equal "$(ls control)" $'conffiles\ncontrol\nmd5sums'
	assert_equal "$(cat control/conffiles)" /etc/elbowroom/elbowroom.ini
	run -0 dpkg-deb -f elbowroom_*.deb Depends
	assert_output --regexp 'libcsv3.*libiniparser.*libpcre2'
	links_work root/usr
	demo_runs root/usr/bin/elbowroom

	dpkg-deb -x elbowroom-execute_*_all.deb node
	holds_execute_conf node
	assert_equal "$(dpkg-deb -I elbowroom-execute_*.deb conffiles)" /etc/condor/config.d/99-elbowroom.conf
	assert_equal "$(dpkg-deb -f elbowroom-execute_*.deb Depends)" ''
}

@test "the .rpm holds what install installs, runs no script, and its demo runs" {
	project_make install PREFIX=/usr DESTDIR="$PWD/installed"
	project_make rpm PACKAGES="$PWD"
	mkdir root
	rpm2archive - < <(cat elbowroom-[0-9]*.rpm) | tar -xz -C root
	assert_equal "$(files root)" "$(files installed)"
	run -0 rpm --dbpath "$PWD/db" -qp --scripts --triggers elbowroom-[0-9]*.rpm
	assert_output ''
	run -0 rpm --dbpath "$PWD/db" -qp --qf '[%{FILEFLAGS:fflags} %{FILENAMES}\n]' elbowroom-[0-9]*.rpm
	assert_line 'cn /etc/elbowroom/elbowroom.ini'
	run -0 rpm --dbpath "$PWD/db" -qp --requires elbowroom-[0-9]*.rpm
	assert_output --partial libcsv.so
	assert_line gawk
	links_work root/usr
	demo_runs root/usr/bin/elbowroom

	mkdir node
	rpm2archive - < <(cat elbowroom-execute-*.noarch.rpm) | tar -xz -C node
	holds_execute_conf node
	run -0 rpm --dbpath "$PWD/db" -qp --qf '[%{FILEFLAGS:fflags} %{FILENAMES}\n]' elbowroom-execute-*.rpm
	assert_output 'cn /etc/condor/config.d/99-elbowroom.conf'
}

@test "systemd accepts the installed units, and none is enabled" {
	project_make install PREFIX="$PWD/opt"
	run -0 files opt/lib
	assert_output "$(printf './systemd/system/elbowroom-%s\n' {cycle,daily-report}.{service,timer})"
	run -0 systemd-analyze verify --man=no opt/lib/systemd/system/*
	refute_output --partial elbowroom
	rm opt/bin/elbowroom
	run ! systemd-analyze verify --man=no opt/lib/systemd/system/*
}

# offered WORD...: what Tab offers for the last word.
offered() {
	COMP_WORDS=(elbowroom "$@") COMP_CWORD=$# COMPREPLY=()
	_elbowroom elbowroom "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

@test "bash completes commands, their flags and the flags' choices" {
	# shellcheck source=etc/packaging/completion.bash
	. "$ROOT/etc/packaging/completion.bash"
	assert_equal "$(offered a)" 'advise analyze-demand apply-drain'
	assert_equal "$(offered --config snapshot pl)" plan-drain
	assert_equal "$(offered --config = x.ini apply-drain --dr)" --dry-run
	assert_equal "$(offered report --format '')" 'text csv html prometheus'
	assert_equal "$(offered report --format = h)" html
	assert_equal "$(offered cycle --con)" --config
	assert_equal "$(offered --config '')" ''
}
