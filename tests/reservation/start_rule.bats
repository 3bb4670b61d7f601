#!/usr/bin/env bats
# The START rule exists twice: for the startd in execute.conf and start_text.c, and in start_rule.c.

load ../lib/common

# Prints what a startd with HTCondor's defaults and this file has in its slots' ads. The closure
# differs from case to case, so it stays an attribute.
expand() {
	awk '
		function expanded(text,    parts, done, name, usual) {
			while (match(text, /\$\([A-Za-z_]+(:[a-z0-9]+)?\)/)) {
				split(substr(text, RSTART + 2, RLENGTH - 3), parts, ":")
				name = parts[1]; usual = parts[2]
				done = done substr(text, 1, RSTART - 1)
				done = done (name == "ElbowroomClosed" ? "MY." name : name in knob ? knob[name] : usual)
				text = substr(text, RSTART + RLENGTH)
			}
			return done text
		}
		BEGIN {
			knob["CLAIM_WORKLIFE"] = 1200
			knob["MODIFY_REQUEST_EXPR_REQUESTCPUS"] = "quantize(RequestCpus,{1})"
			knob["MODIFY_REQUEST_EXPR_REQUESTMEMORY"] = "quantize(RequestMemory,{128})"
			knob["MODIFY_REQUEST_EXPR_REQUESTDISK"] = "quantize(RequestDisk,{1024})"
			knob["MUST_MODIFY_REQUEST_EXPRS"] = "false"
		}
		/^#/ || NF == 0 { next }
		{
			while (sub(/\\$/, "") && (getline more) > 0)
				$0 = $0 more
			name = $1
			sub(/^[^=]*= */, "")
			value = expanded($0)
			knob[name] = value
		}
		END {
			count = split("START CLAIM_WORKLIFE " knob["STARTD_ATTRS"], names, " ")
			for (i = 1; i <= count; i++)
				if (names[i] in knob)
					print names[i] " = " knob[names[i]]
		}' | sed 's/  */ /g; s/unparse(/string(/g' # the evaluator lacks unparse, which is tried live
}

@test "execute.conf and the C rule agree on seeded random machines, reservations and jobs" {
	expand <"$ROOT/etc/condor/execute.conf" >"$BATS_TEST_TMPDIR/conf.ad"
	start-rule "$BATS_TEST_TMPDIR/conf.ad"
}

@test "the comparison notices a change to any part of the clause" {
	local change
	for change in 's/time() >= MY.ElbowroomRoomLeftTime/time() > MY.ElbowroomRoomLeftTime/' \
		's/KeepVerdict ?: MY.ElbowroomKeep2Verdict/Keep2Verdict ?: MY.ElbowroomKeepVerdict/' \
		's/ && !MY.ElbowroomReserved//' 's/ || MY.ElbowroomKeep2EndsClaim//' \
		's/(MY.ElbowroomDrainComing =?= true || /(/' 's/(MY.Activity != "Idle" && MY.LastHeardFrom > 0)/true/' \
		's/\[0\] <= time()/[0] < time()/' 's/MY.ElbowroomBookingRefuses =?= true/false/' \
		's/ || time() < MY.ElbowroomBooking.until//' 's/ && MY.State != "Claimed"//'; do
		sed "$change" "$ROOT/etc/condor/execute.conf" | expand >"$BATS_TEST_TMPDIR/conf.ad"
		run start-rule "$BATS_TEST_TMPDIR/conf.ad"
		[[ $output == *'in case'* ]] || fail "not noticed: $change"
	done
}
