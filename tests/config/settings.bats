#!/usr/bin/env bats
# elbowroom.ini: as people type and save it, as they get it wrong, and as documented.
# shellcheck disable=SC1111 # a case has curly quotes

load ../lib/common

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# Prints "SECTION NAME = DEFAULT" for each row of the table in settings.c.
declared() {
	tr -d '\n' <"$ROOT/common/config/settings.c" | grep -o '{"[a-z]*", NAMED([^}]*}' |
		sed -E 's/\{"(\w+)", NAMED\((\w+)\), \w+, +"(.*)",.*/\1 \2 = \3/; s/ $//'
}

# refused: reads lines of TEXT~MESSAGE. With that config, a program says so and does nothing.
refused() {
	local text message said status
	while IFS='~' read -r text message; do
		printf '%b\n' "$text" >e.ini
		status=0
		said=$(plan-drain --config e.ini <"$ROOT/tests/streams-v1/demand.csv" 2>&1 >output) || status=$?
		# shellcheck disable=SC2053
		[[ $status == 2 && ! -s output && $said == 'plan-drain: e.ini:'${message//[/\\[} ]] ||
			fail "$text: status $status, and: $said"$'\n'"not: $message"
	done
}

@test "settings: etc/elbowroom.ini and its man page have every setting, in its section, with its default" {
	declared >wanted
	assert_equal "$(wc -l <wanted)" "$(grep -c '", NAMED(' "$ROOT/common/config/settings.c")"
	awk '/^\[/ { gsub(/[][]/, ""); section = $0 } sub(/^;/, "") { print section, $0 }' \
		"$ROOT/etc/elbowroom.ini" | diff wanted -
	awk '/^\.Ss \[/ { gsub(/[][]/, ""); section = $2 } sub(/^\.It Ic /, "") { sub(/ No/, ""); print section, $0 }' \
		<(sed '/^\.Sh SETTINGS OF/q' "$BUILD/elbowroom.ini.5") | diff wanted -
}

@test "settings: etc/elbowroom.ini changes nothing, with or without its semicolons" {
	local names
	mapfile -t names < <(declared | cut -d' ' -f2)
	elbowroom setting "${names[@]}" >defaults
	sed 's/^;//' "$ROOT/etc/elbowroom.ini" >e.ini
	elbowroom --config e.ini setting "${names[@]}" | diff defaults -
	elbowroom --config "$ROOT/etc/elbowroom.ini" setting "${names[@]}" | diff defaults -
}

@test "settings: the defaults that scripts rely on" {
	run -0 elbowroom setting timeout min_wait priority runtime_limit queue_ratio max_share method machines \
		max_concurrent per_hour max_duration grace lease evict steer_defrag dry_run ledger pause_file
	assert_equal "${lines[*]}" '30 0 0 MaxRuntime 100% 50% reserve true 10% unlimited 86400 600 900 no yes no /var/log/elbowroom /etc/elbowroom/pause'
	assert_equal "$(elbowroom setting wide)" 'RequestCpus > 1 || RequestMemory > 8192 || RequestGPUs > 0'
}

@test "settings: values take the spellings that people type" {
	local section name typed wanted got
	while IFS='~' read -r section name typed wanted; do
		printf '[%s]\n%s = %b\n' "$section" "$name" "$typed" >e.ini
		got=$(elbowroom --config e.ini setting "$name")
		[[ $got == "$wanted" ]] || fail "$name = $typed gave $got, not $wanted"
	done <<-'EOF'
		plan~grace~10m~600
		plan~grace~10 min~600
		plan~grace~5 Minutes~300
		plan~grace~1h 30m~5400
		plan~grace~090~90
		plan~grace~"5m"~300
		plan~grace~5m; was 10m~300
		plan~grace~5m # was 10m~300
		plan~evict~Yes~yes
		plan~evict~on~yes
		plan~evict~TRUE~yes
		plan~evict~Off~no
		plan~method~Reserve~reserve
		plan~max_concurrent~08~8
		plan~max_concurrent~2.5 %~2.5%
		plan~max_concurrent~Unlimited~100%
		plan~per_hour~.5~0.5
		demand~max_share~50 %~50%
		demand~max_share~0.25~25%
		demand~max_share~25 percent~25%
		demand~wide~"RequestCpus >= 8"~RequestCpus >= 8
		demand~wide~RequestCpus >= 8 && Owner != "ann"~RequestCpus >= 8 && Owner != "ann"
		demand~wide~'Project == "a#1;2"' ; why~Project == "a#1;2"
		demand~wide~regexp("^a\\\\d", Owner)~regexp("^a\\d", Owner)
		demand~wide~RequestCpus >= 8 ||\\\n  RequestGPUs > 0~RequestCpus >= 8 || RequestGPUs > 0
		report~retention~unlimited~unlimited
		report~retention~2 weeks~1209600
		apply~ledger~/srv/Zoë's logs~/srv/Zoë's logs
	EOF
}

@test "settings: backslashes in single quotes stay, with every release of iniparser" {
	local value
	for value in 'regexp("^n\d+", Machine)' 'Note == "a\\b;\"c\""'; do
		configure '[plan]' "machines = '$value' ; why"
		assert_equal "$(elbowroom setting machines)" "$value"
	done
	configure '[apply]' "ledger = 'logs\\'"
	assert_equal "$(elbowroom setting ledger)" "logs\\"
}

@test "settings: a file as editors save it, or as copied from a web page, reads as a clean one" {
	local edit
	printf '%s\n' '[pool]' 'schedds = ap1, ap2' '[plan]' 'method = drain' 'grace = 5 min' >clean.ini
	while read -r edit; do
		sed -E "$edit" clean.ini | head -c -1 >e.ini
		assert_equal "$edit: $(elbowroom --config e.ini setting schedds method grace)" "$edit: "$'ap1, ap2\ndrain\n300'
	done <<-'EOF'
		s/$/\r/
		1s/^/\xef\xbb\xbf/
		s/ /\xc2\xa0/g
		s/^[^=]*/\U&/
		s/^/\t  /; s/$/ \t/
		s/ = /=/
		s/$/ ; a comment/
		s/^\[(.*)\]/\n# caf\xe9 \\\n[ \1 ]/
	EOF
}

@test "settings: an unknown, misplaced or repeated one gets its file, line and cause" {
	refused <<-'EOF'
		[plan]\n\nmax_concurent = 2~3: [plan] max_concurent: unknown setting (did you mean max_concurrent?)
		[plan]\nmax-duration = 2h~2: [plan] max-duration: unknown setting (did you mean max_duration?)
		[plan]\ncolour = red~2: [plan] colour: unknown setting; elbowroom.ini(5) lists them
		[plans]\nmethod = drain~1: [plans]: unknown section; *
		[pool]\nmethod = drain~2: [pool] method: this setting belongs under [plan]
		method = drain~1: method: this setting belongs under [plan]
		[plan]\nevict = no\n[plan]\nEvict = yes~4: [plan] evict: already set on line 2
		[plan]\nmethod: drain~2: "method: drain" is neither [section] nor name = value
		[plan\nmethod = drain~1: "[plan" is neither [section] nor name = value
	EOF
}

@test "settings: a bad value gets its file, line and cause" {
	refused <<-'EOF'
		[plan]\ngrace = soon~2: [plan] grace: "soon" is not a duration; *
		[plan]\ngrace = -5m~2: [plan] grace: "-5m" is not a duration; *
		[plan]\ngrace =~2: [plan] grace: no value; leave the line out for the default, 10m
		[plan]\nlease = 0~2: [plan] lease: "0" is less than the least, 1s
		[plan]\nlease = 1d~2: [plan] lease: "1d" is more than the most, 12h
		[plan]\nevict = maybe~2: [plan] evict: "maybe" is neither yes nor no
		[plan]\nmethod = evict~2: [plan] method: "evict" is not a method; *
		[plan]\nper_hour = 0,5~2: [plan] per_hour: "0,5" has a comma; *
		[plan]\nper_hour = 5%~2: [plan] per_hour: "5%" must be a plain number, not a share
		[plan]\nmax_concurrent = 0.1~2: [plan] max_concurrent: "0.1" is neither a count, *
		[demand]\nmax_share = 50~2: [demand] max_share: "50" is not a share; write 50% or a fraction
		[demand]\nmax_share = 150%~2: [demand] max_share: "150%" is more than 100%
		[demand]\nwide = RequestCpus >~2: [demand] wide: *expected*
		[apply]\nparallel = 0~2: [apply] parallel: "0" is not a whole number from 1 *
		[plan]\nsteer_defrag = no\nmethod = defrag~2: [plan] steer_defrag = no needs evict = yes, *
	EOF
}

@test "settings: a value that would be cut short or misread is refused" {
	refused <<-EOF
		[apply]\nledger = /srv/pool#2~2: ledger: # starts a comment; *
		[report]\nmail_to = ann@example.org; bob@example.org~2: [report] mail_to: ; starts a comment, *
		[demand]\nwide = Project == "a ;b"~2: [demand] wide: *put it all in single quotes)
		[demand]\nwide = "ann" == Owner~2: wide: the value starts with a quote, so part of it would be lost; *
		[apply]\nledger = "/srv/logs~2: ledger: the quote is not closed
		[apply]\nledger = “/srv/logs”~2: ledger: the value starts with a curly quote; *
		[plan]\rmethod = drain\r~1: lines end in CR alone; *
		\xff\xfe[\x00p\x00~1: a NUL byte: *UTF-16*
		[pool]\nschedds = $(printf 'ap,%.0s' {1..400})~2: the setting is longer than the limit of 1000 bytes
	EOF
}

@test "settings: a path from the home folder, or a word for true, is refused" {
	local line
	for line in apply/ledger apply/pause_file report/directory; do
		configure "[${line%/*}]" "${line#*/} = ~/here"
		run -2 elbowroom setting
		assert_output --partial ":2: [${line%/*}] ${line#*/}: ~ is not expanded; write the whole path"
	done
	refused <<-EOF
		[plan]\nmachines = All~2: [plan] machines: "All" would name an attribute; write true
		[demand]\nwide = yes~2: [demand] wide: "yes" would name an attribute; write true
	EOF
	configure '[plan]' 'machines = AllowsWide'
	run -0 elbowroom setting machines
	assert_output AllowsWide
}

@test "settings: --config comes before ELBOWROOM_CONFIG, and a file that cannot be read is an error" {
	configure '[plan]' 'method = drain'
	printf '[plan]\nmethod = reserve\n' >e.ini
	assert_equal "$(plan-drain <"$ROOT/tests/streams-v1/demand.csv" | csv-rows totals method)" drain
	assert_equal "$(plan-drain --config e.ini <"$ROOT/tests/streams-v1/demand.csv" | csv-rows totals method)" reserve
	run -2 analyze-demand --config missing.ini </dev/null
	assert_output 'analyze-demand: cannot read missing.ini: No such file or directory'
	run -2 env ELBOWROOM_CONFIG=. analyze-demand </dev/null
	assert_output 'analyze-demand: cannot read .: Is a directory'
}
