# shellcheck shell=bash
# Loaded by every suite: the programs on PATH, bats-assert, and no config but the test's own.

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert
set -o pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=${ELBOWROOM_BUILD:-$ROOT/build}
export ROOT BUILD
export PATH=$BUILD/bin:$BUILD/tests/lib:$PATH
export ELBOWROOM_CONFIG=/dev/null

# Public ads and traces that are not part of the project. Tests that want them skip without.
export PUBLIC_DATA=${PUBLIC_DATA:-$ROOT/../shared/data}

# configure LINE...: makes these lines the config of every program that the test runs.
configure() {
	export ELBOWROOM_CONFIG=$BATS_TEST_TMPDIR/elbowroom.ini
	printf '%s\n' "$@" >"$ELBOWROOM_CONFIG"
}

# rows KIND COLUMN[,COLUMN...]: those columns of a stream's rows of that kind, joined by "|".
rows() {
	csv-rows "$@"
}

# gives KIND CODE [FIGURE...]: the stream on its input has a row of that kind and code, whose reason has
# these figures and names, whole and in this order. The words around them may change.
gives() {
	local got figure pattern="^\\Q$2\\E\\|"
	got=$(csv-rows "$1" code,reason)
	for figure in "${@:3}"; do pattern+=".*(?<![\\w.])\\Q$figure\\E(?!\\w|\\.\\d)"; done
	grep -qP -- "$pattern" <<<"$got" || fail "no $1 has the code $2${3:+ and ${*:3}}, only:"$'\n'"$got"
}

# recorded NAME: the path of a file recorded from a real pool, such as machines.ads.
# Machines that had an execute.conf then pass for having today's.
recorded() {
	local path=$BATS_FILE_TMPDIR/recorded-${1//\//-}
	local draft=$path.$BASHPID
	[ -e "$path" ] || {
		gzip -dc "$ROOT/tests/recorded/$1.gz" |
			sed '/^ElbowroomVersion = /d; /^HasElbowroom = true/a ElbowroomVersion = 3' >"$draft"
		mv "$draft" "$path"
	}
	echo "$path"
}
