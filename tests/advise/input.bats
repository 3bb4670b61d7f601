#!/usr/bin/env bats
# What advise reads, what it admits to not having seen, and how it prints.
# shellcheck disable=SC2016 # $(MACRO) is HTCondor's

setup() {
	load ../lib/common
	load ../lib/advise
	cd "$BATS_TEST_TMPDIR" || return
}

@test "the knobs of a host that was not seen are not checked, whatever this host's say" {
	site 'DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR DEFRAG' 'MAXJOBRETIREMENTTIME = 0'
	finds_nothing
	assert_regex "$(said host-not-seen text)" 'execute nodes was not seen: .*MAXJOBRETIREMENTTIME'
	assert_equal "$(said method-drain level)" not-checked
	site 'DAEMON_LIST = MASTER STARTD' 'NEGOTIATOR_DEPTH_FIRST = false'
	finds_nothing
	assert_regex "$(said host-not-seen text)" 'central manager was not seen: .*NEGOTIATOR_DEPTH_FIRST'
	assert_equal "$(said method-defrag level)" not-checked
}

@test "each file is a host of its own" {
	site 'DAEMON_LIST = MASTER NEGOTIATOR DEFRAG' 'START = true'
	sound_config >good.conf
	{ sound_config && printf '%s\n' 'DAEMON_LIST = STARTD' 'START = true'; } >bad.conf
	ask good.conf bad.conf
	assert_equal "$(findings)" 'error clause-overwritten'
	assert_equal "$(said clause-overwritten where)" 'file bad.conf'
	assert_regex "$(said method-drain text)" 'missing on some nodes, such as file bad.conf'
}

@test "a file with no DAEMON_LIST is for the daemons whose knobs it sets" {
	printf '%s\n' 'DEFRAG_INTERVAL = 300' 'DEFRAG_DRAINING_MACHINES_PER_HOUR = 5' >site.conf
	finds error drain-rate
	assert_equal "$(grep -c '^not-checked,host-not-seen' advice.csv)" 2
}

@test "the ads, not HTCondor's defaults, give the knobs that a file of a few lines leaves out" {
	echo 'CLAIM_WORKLIFE = 600' >site.conf
	machine a 8 >machines.ads
	finds_nothing --machines machines.ads
	assert_equal "$(said method-reserve level)" ready
	machine a 8 'PartitionableSlot = false' >machines.ads
	ask --machines machines.ads
	assert_equal "$(said method-reserve level)" not-ready
	machine a 8 >machines.ads
	printf '%s\n' "$OWN_DEFRAG" 'MAXJOBRETIREMENTTIME = 0' >site.conf
	finds error drain-kills --machines machines.ads
	printf '%s\n' "$OWN_DEFRAG" 'CLAIM_WORKLIFE = 600' >site.conf
	finds_nothing --machines machines.ads
	ask
	assert_equal "$(said drain-kills level)" error
}

@test "machine ads alone show the nodes' faults, one finding for all that share one" {
	local name
	for name in a b c d; do machine "$name" 8 'PartitionableSlot = false'; done >machines.ads
	machine e 8 'Start = true' >>machines.ads
	machine f 8 'Draining = true' 'Start = false' >>machines.ads
	run -1 advise --format csv --machines machines.ads
	echo "$output" >advice.csv
	assert_equal "$(findings)" $'error clause-overwritten\nwarning static-slots'
	assert_equal "$(said static-slots where)" 'machine slot1@a and 3 more'
	assert_equal "$(said clause-overwritten where)" 'machine slot1@e'
	assert_regex "$(said host-not-seen text)" 'execute nodes was not seen: CLAIM_WORKLIFE'
}

@test "a value that only its host can work out is not checked" {
	site 'MAXJOBRETIREMENTTIME = $ENV(RETIREMENT)'
	finds_nothing
	assert_equal "$(said drain-kills level)" not-checked
	site 'A = $(B)' 'B = $(A)' 'CLAIM_WORKLIFE = $(A)'
	finds_nothing
	assert_regex "$(said worklife-overwritten text)" 'in a circle'
}

@test "an included command is never run, and leaves the knobs not checked" {
	site 'include command : touch ran'
	finds_nothing
	assert [ ! -e ran ]
	assert_regex "$(said drain-kills text)" "may be set again later: .*command's output"
}

@test "a config.d is read in order, without its leftovers" {
	mkdir config.d
	sound_config >config.d/10-site
	echo 'START = true' >config.d/20-start
	echo 'MAXJOBRETIREMENTTIME = 0' >config.d/30-old.rpmsave
	echo 'LOCAL_CONFIG_DIR = config.d' >site.conf
	ask
	assert_equal "$(findings)" 'error clause-overwritten'
}

@test "CRLF, a byte-order mark and any letter case change nothing" {
	cp "$ROOT/tests/advise/typed.conf" site.conf
	ask
	assert_equal "$(findings | wc -l)" 7
	mv advice.csv clean.csv
	sed -E '1s/^/\xef\xbb\xbf/; s/^([A-Za-z_]+) *=/\L\1\t=/; s/$/\r/' \
		"$ROOT/tests/advise/typed.conf" >site.conf
	ask
	diff clean.csv advice.csv
}

@test "bad input names the file, the line and the cause, and gives no advice" {
	printf 'START = true\nthis is no knob\n' >site.conf
	run -1 --separate-stderr advise --dump site.conf
	assert_output ''
	# shellcheck disable=SC2154 # run sets it
	assert_regex "$stderr" '^advise: site.conf:2: expected NAME = VALUE'
	printf 'if true\nSTART = true\n' >site.conf
	run -1 advise --dump site.conf
	assert_output 'advise: site.conf:1: "if" has no "endif"'
	echo 'include : site.conf' >site.conf
	run -1 advise --dump site.conf
	assert_output --partial 'does one include itself?'
	run -1 advise --dump - </dev/null
	assert_output --partial 'standard input: it sets no knob'
	printf 'START = true\rRANK = 0\r' >site.conf
	run -1 advise --dump site.conf
	assert_output --partial 'site.conf:1: a line ends in CR alone'
	run -1 advise --dump "$(recorded machines.ads)"
	assert_output --partial 'give them with --machines'
	run -1 advise --machines "$(recorded jobs.ads)"
	assert_output --partial 'this is a Job ad'
	run -2 advise --jobs "$(recorded jobs.ads)"
}

@test "the text can be pasted as it is printed, and points to a recipe that exists" {
	site 'NEGOTIATOR_DEPTH_FIRST = false' 'START = true'
	run -1 advise --dump site.conf
	assert_line '1 error, 1 warning; 1 not checked.'
	assert_line --regexp '^  See .*recipes/fill-small-first.conf$'
	local snippet
	sed -n 's/^  See //p' <<<"$output" | while read -r snippet; do
		(cd "$ROOT/etc/condor" && test -f "$snippet")
	done
	sed -n '/elbowroom.ini:$/q; /^      /p' <<<"$output" >>site.conf
	run -0 advise --dump - <site.conf
	assert_line 'No finding; 1 not checked.'
}

@test "a name from the pool stays text" {
	machine $'=cmd(),\\"x\\" \e[31m' 8 'Start = true' >machines.ads
	run -1 advise --machines machines.ads
	refute_output --partial $'\e'
	run -1 advise --machines machines.ads --format csv
	echo "$output" >advice.csv
	assert_equal "$(said clause-overwritten where)" $'machine slot1@=cmd(),"x" \e[31m'
}

@test "with no collector it checks this host, and with no HTCondor it says what to do" {
	mkdir bin
	run -1 env PATH="$PWD/bin" "$BUILD/bin/advise"
	assert_output --regexp 'condor_config_val.*give --dump'
	site 'START = true'
	printf '#!/bin/sh\nexec cat site.conf\n' >bin/condor_config_val
	printf '#!/bin/sh\necho collector is down >&2\nexit 1\n' >bin/condor_status
	chmod +x bin/*
	run -1 env PATH="$PWD/bin:$PATH" advise --format csv
	echo "$output" >advice.csv
	assert_equal "$(said clause-overwritten where)" 'this host'
	assert_regex "$(said no-answer text)" 'collector is down'
}

@test "a node with another version of execute.conf counts as one without" {
	local version
	for version in 'ElbowroomVersion = '{2,4}; do
		site "$version"
		finds_nothing
		assert_equal "$(grep -c '^not-ready,method-' advice.csv)" 3
		site
		{ machine a 8 && machine b 8 "$version"; } >machines.ads
		ask --machines machines.ads
		assert_equal "$(grep -c '^not-ready,method-.*such as machine slot1@b' advice.csv)" 3
	done
}
