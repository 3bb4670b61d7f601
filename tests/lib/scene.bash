# shellcheck shell=bash
# Small pools for the real snapshot | analyze-demand | plan-drain, one cycle after another.
# A test works in its own folder, where each cycle leaves snapshot.csv, demand.csv and plan.csv.

NOW=1772452800 # 2026-03-02 12:00 UTC

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# bats traces every command of every function, which takes far longer than the programs do.
	set +T
	declare -ft "$BATS_TEST_NAME"
	planning
}

# planning [SETTING...] ['[demand]' SETTING...]: the config, where [plan] is the first heading.
planning() { configure '[pool]' 'host = here' '[plan]' "$@"; }

# Only the limit under test should bind.
unlimited() { planning "method = $1" 'max_concurrent = 100%' "${@:2}" '[demand]' 'max_share = 100%'; }

describe() {
	local IFS=$'\t'
	echo "$NOW$IFS$*" >>scene
}

# machine NAME CORES [COUNTxCORES[,KEY=VALUE...]]... [ATTRIBUTE=VALUE...]: describes it, or anew.
# It has 2 GB for each core. Its jobs' keys: owner, age, limit, retirement, memory, gpus, disk,
# concurrency, rank and claimed (the claim's age).
# With an empty age, the slot is claimed and its job has yet to start.
machine() { describe machine "$@"; }

# full COUNT CORES: machines n1, n2... full of 1-core jobs.
full() {
	local i
	for ((i = 1; i <= $1; i++)); do machine "n$i" "$2" "$2x1"; done
}

# advertise NAME ATTRIBUTE=VALUE...: these stay in the machine's ad when it is described anew.
advertise() { describe advertise "$@"; }

# draining NAME REASON [SINCE]
draining() {
	advertise "$1" Draining=true "DrainReason=\"$2\"" 'DrainingRequestId="7"' START= \
		Requirements=false "LastDrainStartTime=${3:-$NOW}"
}

undrained() {
	advertise "$1" Draining= DrainReason= DrainingRequestId= Requirements=START \
		'START=MY.ElbowroomRefuses =!= true' "LastDrainStopTime=$NOW"
}

# idle OWNER COUNTxCORES [ATTRIBUTE=VALUE...]: jobs of 1 GB a core that have waited ten minutes.
idle() { describe idle "$@"; }

# back_off GROUP.OWNER MACHINE: its marks say that this submitter's 8-core job left room unused.
back_off() {
	local scene=$BATS_TEST_TMPDIR/backoff-$2 marks
	mkdir "$scene"
	marks=$(cd "$scene" && unset -f snapshot && machine n1 8 8x1 &&
		idle "${1#*.}" 1x8 "AccountingGroup=\"$1\"" && cycle && machine n1 8 && cycle 600 && plan &&
		csv-rows action backoffs <plan.csv)
	advertise "$2" "ElbowroomBackoffs=\"$marks\""
}

# dequeue OWNER: their idle jobs leave the queue.
dequeue() { describe dequeue "$@"; }

# finished OWNER COUNTxCORES SECONDS [LIMIT] ['ATTRIBUTE = VALUE'...]: jobs in the history.
finished() { describe finished "$@"; }

later() { NOW=$((NOW + $1)); }

new_scene() { : >scene; }

# What saved ads cannot say is edited into the snapshot: `seen COLUMN=VALUE...` sets cells of the
# row of kind pool, and `silent SCHEDD` adds a schedd that did not answer.
seen() { SEEN="saved= $*"; }
silent() { SEEN=${SEEN:-saved=} SILENT=$1; }

edit_snapshot() {
	awk -F, -v OFS=, -v seen="$SEEN" -v silent="${SILENT-}" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		$1 != "pool" { print; next }
		{
			count = split(seen, words, " ")
			for (i = 1; i <= count; i++) {
				split(words[i], word, "=")
				$at[word[1]] = word[2]
			}
			print
		}
		silent != "" {
			for (i = 1; i <= NF; i++) $i = ""
			$1 = "schedd"; $at["schedd"] = silent; $at["reason"] = "no answer"
			print
		}' snapshot.csv >edited.csv
	mv edited.csv snapshot.csv
}

analyze() {
	awk -v dir=. -v now="$NOW" -f "$ROOT/tests/lib/scene.awk" scene
	snapshot --machines machines.ads --jobs jobs.ads --history history.ads --now "$NOW" >snapshot.csv
	[[ -z ${SEEN-} ]] || edit_snapshot
	analyze-demand <snapshot.csv >demand.csv
}

plan() {
	analyze
	plan-drain <demand.csv >plan.csv
}

# Does to the ads what apply-drain, the startds and condor_defrag would do with the plan.
obey() {
	local texts=demand,owner,accounting_group,schedd,host,method,ending,earlier_starts,backoffs
	local numbers=cpus,memory_mb,gpus,disk_kb,since,until,backfill_until,jobs,expected,ready,ended
	texts+=,backfill_owners,overrun_owners,cause,taken_by
	numbers+=,unseen,hosts,rank,spare_gpus,starved
	csv-rows action "booking,action,machine,machines,$texts,$numbers" <plan.csv | sed -n 's/^|//p' >actions
	awk -F'|' -v OFS='\t' -v now="$NOW" -v texts="$texts" -v numbers="$numbers" '
		function drain(slot, reason) {
			print now, "advertise", slot, "Draining=true", "DrainReason=\"" reason "\"", "START=",
				"DrainingRequestId=\"7\"", "Requirements=false", "LastDrainStartTime=" now
		}
		BEGIN {
			text_count = split(texts, names, ",")
			for (i = split(texts "," numbers, names, ","); i > 0; i--) {
				name = ""
				for (j = split(names[i], words, "_"); j > 0; j--)
					name = toupper(substr(words[j], 1, 1)) substr(words[j], 2) name
				names[i] = name
			}
		}
		$2 != "" && $1 != "keep" {
			for (i = 4; i <= NF; i++)
				print now, "advertise", $2, "Elbowroom" names[i - 3] "=" (i - 3 <= text_count && $i != "" ? "\"" $i "\"" : $i)
		}
		$1 == "drain" { drain($2, "elbowroom") }
		$1 == "defrag-on" { for (i = split($3, slots, " "); i > 0; i--) drain(slots[i], "Defrag elbowroom") }
		$1 == "cancel" {
			print now, "advertise", $2, "Draining=", "DrainReason=", "DrainingRequestId=",
				"START=MY.ElbowroomRefuses =!= true", "Requirements=START", "LastDrainStopTime=" now
		}' actions >>scene
}

# cycle [SECONDS]: plans, obeys, and lets a minute or that long pass.
cycle() {
	plan
	obey
	later "${1:-60}"
}

# shows FILE KIND COLUMNS ROW...: the stream's rows of that kind are exactly these.
shows() {
	local got IFS=$'\n'
	got=$(csv-rows "$2" "$3" <"$1")
	[[ $got == "${*:4}" ]] || fail "$1 has $2 rows ($3):"$'\n'"$got"$'\nnot:\n'"${*:4}"$'\n'"$(told)"
}

told() { [[ ! -e demand.csv ]] || plan-drain --format text <demand.csv; }

verdicts() { shows demand.csv demand owner,count,verdict "$@"; }

# coded FILE KIND CODE [FIGURE...]: as `gives`.
coded() { gives "${@:2}" <"$1" || { told && false; }; }

noted() { coded plan.csv note "$@"; }

# Prints "MACHINE OWNER JOBS" for each clearing that the plan begins, by whatever method.
begun() {
	csv-rows action action,machine,since,ended,owner,jobs <plan.csv |
		awk -F'|' -v now="$NOW" '$1 ~ /^(mark|drain|reserve)$/ && $3 == now && $4 == "" {
			sub(/^slot1@/, "", $2)
			print $2, $5, $6
		}'
}

# begins ["MACHINE OWNER JOBS"...]: plans, and exactly these clearings begin. Globs may be used.
begins() {
	local got wanted
	plan
	got=$(begun)
	printf -v wanted '%s;' "$@"
	# shellcheck disable=SC2053
	[[ ${got//$'\n'/;}\; == $wanted && $(grep -c . <<<"$got") == "$#" ]] ||
		fail "began: ${got:-nothing}"$'\n'"not: ${*:-nothing}"$'\n'"$(told)"
}

# makes_room_for COUNT: plans, and the clearings that begin are for that many jobs in all.
makes_room_for() {
	local got
	plan
	got=$(begun | awk '{ jobs += $3 } END { print jobs + 0 }')
	[[ $got == "$1" ]] || fail "room for $got jobs, not $1"$'\n'"$(told)"
}

# ends ["MACHINE ENDING"...]: plans, and exactly these clearings end.
ends() {
	local got IFS=$'\n'
	plan
	got=$(csv-rows action machine,ending <plan.csv | sed -n 's/^slot1@\(.*\)|\(..*\)/\1 \2/p')
	[[ $got == "$*" ]] || fail "ended: ${got:-nothing}"$'\n'"not: ${*:-nothing}"$'\n'"$(told)"
}

# acts [ACTION|MACHINE...]: the latest plan has exactly these actions.
acts() { shows plan.csv action action,machine "$@"; }

# by_each_method COMMAND: runs it in a new scene with METHOD set to each in turn.
by_each_method() {
	local start=$NOW
	declare -ft "$1"
	for METHOD in defrag drain reserve; do
		echo "method = $METHOD"
		NOW=$start SEEN='' SILENT=''
		new_scene
		unlimited "$METHOD"
		"$@"
	done
}
declare -ft by_each_method
