# shellcheck shell=bash
# For the suites of advise. Load it after common.

# sound_config: a host that runs every daemon, set up from etc/.
sound_config() {
	echo 'DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR STARTD'
	cat "$ROOT"/etc/condor/recipes/{no-preemption,fill-small-first}.conf \
		"$ROOT"/etc/condor/{central-manager,execute}.conf
}

# site LINE...: makes site.conf the sound config, and then these lines.
site() {
	{
		sound_config
		printf '%s\n' "$@"
	} >site.conf
}

# What makes the condor_defrag of a sound config one of the site's own, which drains by itself.
export OWN_DEFRAG='DEFRAG_NAME = own
DEFRAG_DRAINING_MACHINES_PER_HOUR = 120
DEFRAG_WHOLE_MACHINE_EXPR = Cpus >= 8'

# machine NAME CPUS [LINE...]: prints the ad of an empty machine that is set up from etc/.
machine() {
	printf '%s\n' "Name = \"slot1@$1\"" 'PartitionableSlot = true' "Cpus = $2" "TotalCpus = $2" \
		"TotalSlotCpus = $2" "Memory = $(($2 * 2048))" "TotalSlotMemory = $(($2 * 2048))" \
		'MyCurrentTime = 1800000000' 'HasElbowroom = true' 'Start = MY.ElbowroomRefuses =!= true' \
		"$(grep '^ElbowroomVersion = ' "$ROOT/etc/condor/execute.conf")" 'Rank = 0' \
		'MaxJobRetirementTime = ifThenElse(MY.ElbowroomProtects =?= true, 100000000, 1209600)' "${@:3}" ''
}

# queue CPUS...: prints an idle job of each width.
queue() {
	printf 'JobStatus = 1\nRequestCpus = %s\n\n' "$@"
}

# finished SECONDS...: prints a finished job of each run time.
finished() {
	printf 'JobStatus = 4\nRequestCpus = 1\nRemoteWallClockTime = %s\n\n' "$@"
}

# ask [FLAG...]: runs advise on site.conf. It leaves advice.csv, and the exit status in $exited.
ask() {
	exited=0
	advise --format csv --dump site.conf "$@" >advice.csv || exited=$?
	[ -s advice.csv ] || fail "advise printed nothing, and exited $exited"
}

# findings: "LEVEL CHECK" for each error and warning in advice.csv, whose rows start a line.
findings() {
	sed -En 's/^(error|warning),([^,]*),.*/\1 \2/p' advice.csv
}

# said CHECK COLUMN
said() {
	# shellcheck disable=SC2016
	mlr --icsv --ojsonl put -q -s check="$1" -s column="$2" \
		'$check == @check { print $*[@column] }' advice.csv
}

# finds_nothing [FLAG...]
finds_nothing() {
	ask "$@"
	assert_equal "$(findings)" ''
	assert_equal "$exited" 0
}

# finds LEVEL CHECK [FLAG...]: that is the only finding, and pasting its fix leaves none.
# The finding's text and fix are left for assert_output and assert_line.
finds() {
	ask "${@:3}"
	assert_equal "$(findings)" "$1 $2"
	assert_equal "$exited" "$([ "$1" = error ] && echo 1 || echo 0)"
	local text fix
	text=$(said "$2" text)
	fix=$(said "$2" fix)
	echo "$fix" >>site.conf
	finds_nothing "${@:3}"
	run printf '%s\n' "$text" "$fix"
}

# only_says LEVEL CHECK [FLAG...]: that is the only finding, and it has no line to paste.
only_says() {
	ask "${@:3}"
	assert_equal "$(findings):$(said "$2" fix)" "$1 $2:"
	run said "$2" text
}

# paste_fixes: gives the live pool every fix in advice.csv.
paste_fixes() {
	# shellcheck disable=SC2016
	mlr --icsv --ojsonl put -q '$level == "error" || $level == "warning" { print $fix }' \
		advice.csv >>"$POOL_DIR/config.d/99-pasted"
	eventually admin condor_reconfig -all
}
