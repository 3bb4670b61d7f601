#!/usr/bin/env bats
# Saved ads, as HTCondor writes them and as people pass them on.

load ../lib/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$(recorded machines.ads)" machines.ads
	cp "$(recorded jobs.ads)" jobs.ads
}

# same_after COMMAND...: passing both files through it changes nothing in the snapshot.
same_after() {
	[ -e clean.csv ] || snapshot --machines machines.ads --jobs jobs.ads >clean.csv
	"$@" <machines.ads >saved-machines.ads
	"$@" <jobs.ads >saved-jobs.ads
	refute cmp -s jobs.ads saved-jobs.ads
	snapshot --machines saved-machines.ads --jobs saved-jobs.ads >saved.csv
	assert cmp clean.csv saved.csv
}

# refused machines|jobs MESSAGE: standard input as that file gets this message, and no stream.
refused() {
	local machines=machines.ads jobs=jobs.ads
	cat >bad.ads
	if [ "$1" = machines ]; then machines=bad.ads; else jobs=bad.ads; fi
	run -1 --separate-stderr snapshot --machines "$machines" --jobs "$jobs"
	assert_output ""
	# shellcheck disable=SC2154 # run sets it
	assert_equal "$stderr" "snapshot: bad.ads:$2"
}

@test "a byte-order mark and CRLF change nothing" {
	same_after sed '1s/^/\xef\xbb\xbf/'
	same_after sed 's/$/\r/'
	same_after sed -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r\r/'
}

@test "indentation, spacing, comments, letter case and no last newline change nothing" {
	same_after sed -e 's/^/  \t/' -e 's/$/ \t/'
	same_after sed 's/ = /=/'
	same_after sed -e '1i # saved on Monday' -e 's/^$/\n\n/'
	same_after sed -E 's/^[^ ]+/\U&/'
	same_after head -c -2
}

@test "what HTCondor's tools print between ads changes nothing" {
	same_after sed -e '1i -- Schedd: pool.test : <127.0.0.1:9618?... @ 03/02/26 12:00:00' \
		-e "\$a All queues are empty"
	same_after sed 's/^$/*** Offset = 0 ClusterId = 1/'
}

@test "a shell's prompts, pasted along with the ads, change nothing" {
	local prompt
	for prompt in '[root@cm ~]#' 'alice@ap1:~/my jobs$' '$' 'alice@mac ~ %' '(base) [bob@ap2 tmp]$'; do
		same_after sed -e "1i $prompt condor_q -long -constraint 'Cpus == 1'" -e "\$a $prompt "
	done
	same_after sed '1i [root@cm ~]# cat saved.ads'
	refused jobs "1: expected 'Name = value' but found 'alice 50%'; save the output of \`condor_q -allusers -long\` instead" <<<'alice 50%'
	refused jobs '2: the command that wrote this failed: Error: no schedd' <<<$'$ condor_q -long\nError: no schedd'
}

@test "a later line of an ad replaces an earlier one, and a string can end in a backslash" {
	printf '%s\n' 'Cpus = 1' 'Path = "C:\"' 'CPUS = 2' '' 'Cpus = 3' >two.ads
	run -0 classad-eval two.ads <<<$'Cpus\nsize(Path)'
	assert_output $'2\n3\n3\nundefined'
}

@test "an ad has nothing of the ads before it, however like them it is" {
	# Each ad leaves out, repeats or respells some of the names, and keeps or changes their values.
	awk 'function pick(n) { seed = seed * 16807 % 2147483647; return int(seed / 7) % n }
	BEGIN {
		seed = 1
		count = split("A AB ABC Name Names Other B A", names, " ")
		for (ad = 0; ad < 8000; ad++) {
			split("", value)
			print "Number = " ad
			for (i = 1; i <= count; i++) {
				if (pick(6) > 0)
					print (pick(9) ? names[i] : tolower(names[i])) " = " (value[names[i]] = pick(3) * 5)
			}
			print ""
			for (i = 1; i < count; i++)
				print (names[i] in value ? value[names[i]] : "undefined") >("expected." i)
		}
	}' >many.ads
	printf '%s\n' A AB ABC Name Names Other B | classad-eval many.ads >found
	assert cmp <(cat expected.?) found
}

@test "UTF-16 and compressed files are refused as such" {
	local cause='1: a NUL byte: the file is compressed, binary or UTF-16; it must be UTF-8 text'
	refused jobs "$cause" < <(iconv -t UTF-16 jobs.ads)
	refused machines "$cause" < <(iconv -t UTF-16BE machines.ads)
	refused machines "$cause" <"$ROOT/tests/recorded/machines.ads.gz"
}

@test "line ends of a lone CR are refused as such" {
	refused jobs '1: the lines end in CR alone; save the file with LF or CRLF' < <(tr '\n' '\r' <jobs.ads)
}

@test "the default tables say which command to run" {
	local table='this is the table that HTCondor prints by default; save the output of'
	refused machines "1: $table \`condor_status -long\` instead" <<-'EOF'
		Name               OpSys      Arch   State     Activity LoadAv Mem    ActvtyTime

		slot1@n1@pool.test LINUX      X86_64 Unclaimed Idle      0.000 16384  0+00:00:00
	EOF
	refused jobs "4: $table \`condor_q -allusers -long\` instead" <<-'EOF'


		-- Schedd: pool.test : <127.0.0.1:9618?... @ 03/02/26 12:00:00
		OWNER BATCH_NAME    SUBMITTED   DONE   RUN    IDLE  TOTAL JOB_IDS
		bob   ID: 3        3/2  11:00      _      _      5      5 3.0-4
	EOF
}

@test "-json, -xml, -long:new and -af say which command to run" {
	local instead="save the output of \`condor_status -long\` instead"
	local brackets='this is JSON or bracketed ads, as from -json or -long:new'
	refused machines "1: $brackets; $instead" <<<$'[\n{\n  "Cpus": 8\n}\n]'
	refused machines "1: $brackets; $instead" <<<$'{\n[\n  Cpus = 8;\n]\n}'
	refused machines "1: this is XML, as from -xml; $instead" <<<$'<?xml version="1.0"?>\n<classads>'
	refused machines "1: expected 'Name = value' but found 'slot1@n1 8'; $instead" <<<'slot1@n1 8'
}

@test "a bad value gets its file, line, attribute and column" {
	refused machines "7: the value of Start: column 10: expected ')' but found the end" \
		< <(sed '7i Start = (Cpus > 1' machines.ads)
	refused jobs "3: the value of Note: column 1: the closing quote is missing" \
		< <(sed '3i Note = "open' jobs.ads)
	refused jobs "3: the value of Note: column 1: expected a value but found the end" \
		< <(sed '3i Note =' jobs.ads)
}

@test "a line that is no attribute is shown, without its control characters" {
	refused jobs "9: expected 'Name = value' but found '\\x1b[1mbold'" \
		< <(head -n 8 jobs.ads && echo $'\e[1mbold')
}

@test "a file that is cut off, or saved from a command that failed, says so" {
	refused jobs "6: expected 'Name = value' but found 'Requ'; the file seems to be cut off" \
		< <(head -n 5 jobs.ads && printf Requ)
	refused jobs "1: the command that wrote this failed: -- Failed to fetch ads from: <127.0.0.1>" \
		<<<'-- Failed to fetch ads from: <127.0.0.1>'
}

@test "ads with no blank line between them are refused, not merged" {
	local line
	line=$(grep . jobs.ads | grep -n '^MyType' | sed -n '2s/:.*//p')
	refused jobs "$line: a second MyType in one ad: a blank line must end each ad" < <(grep . jobs.ads)
	refused jobs "$line: a second MyType in one ad: a blank line must end each ad" \
		< <(grep . jobs.ads | sed 's/^MyType/mytype/')
}

@test "a missing file and a folder are errors" {
	run -1 snapshot --machines absent.ads --jobs jobs.ads
	assert_output "snapshot: cannot read absent.ads: No such file or directory"
	run -1 snapshot --machines . --jobs jobs.ads
	assert_output "snapshot: cannot read .: Is a directory"
}
