# shellcheck shell=bash
# Bookings in the pools of scene.bash. $NOW begins on Monday 2026-03-02 at 12:00.

export TZ=UTC

# book LINE...: makes these lines bookings.ini, beside the test's config.
book() { printf '%s\n' "$@" >bookings.ini; }

# roll [LINE...]: a rolling update.
roll() { book '[kernel]' 'machines = Kernel =!= "new"' 'run = /bin/true' "$@"; }

# after SECONDS: that long from now, as the file wants it.
after() { date -d "@$((NOW + $1))" '+%F %T'; }

# host NAME CORES ...: as `machine`, on a host of that name.
host() { machine "$@" "Machine=\"$1\""; }

# lose NAME: the machine leaves the collector, and loses its marks.
lose() { sed -i -E "/^[0-9]+\t(machine|advertise)\t(slot1@)?$1\t/d" scene; }

# taken BOOKING HOST [COLUMN=VALUE...]: what the host's file says, which saved ads cannot.
taken() { echo "booking=$1 node=$2 since=$((NOW - 60)) startds=1 ${*:3}" >"taken.$2"; }

# Its messages and status are kept in `said`, and the taken hosts are edited in.
snapshot() {
	{ command snapshot "$@" 2>said || echo "status $?" >>said; } |
		awk -F, -v OFS=, -v taken="$(cat taken.* 2>/dev/null | tr '\n' ';')" '
			NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; width = NF }
			$1 == "end" {
				for (row = split(taken, rows, ";") - 1; row > 0; row--) {
					split("", cell)
					for (i = 1; i <= split(rows[row], words, " "); i++) {
						split(words[i], word, "=")
						cell[at[word[1]]] = word[2]
					}
					printf "taken"
					for (i = 2; i <= width; i++) printf ",%s", cell[i]
					print ""
				}
			}
			{ print }'
}

# Does to the ads what apply-drain would do with the bookings' actions, each on the slot it names.
obey_bookings() {
	local texts=booking,for,served,host
	local numbers=window_from,window_until,cpus,memory_mb,jobs,since,until,backfill_until,expected
	csv-rows action "action,machine,closed_from,closed_until,$texts,$numbers" <plan.csv |
		awk -F'|' -v OFS='\t' -v now="$NOW" -v columns="$texts,$numbers" '
			$5 == "" || $1 == "run" { next }
			$1 == "unreserve" { print now, "advertise", $2, "ElbowroomBooking=", "ElbowroomClosed="; next }
			{
				marks = ""
				for (i = split(columns, names, ","); i > 0; i--) {
					value = $(i + 4)
					gsub(/"/, "\\\"", value)
					if (value != "") marks = marks names[i] " = " (i <= 4 ? "\"" value "\"" : value) "; "
				}
				print now, "advertise", $2, "ElbowroomBooking=[" marks "]",
					"ElbowroomClosed=" ($4 == "" ? "" : "{" $3 ", " $4 ", \"" $5 "\", \"" $8 "\"}")
			}' >>scene
}

# turn [SECONDS]: a `cycle` in which the bookings are obeyed too.
turn() {
	plan
	obey
	obey_bookings
	later "${1:-60}"
}

# books [ACTION|SLOT|BOOKING...]: plans, and the bookings have exactly these actions besides renewals.
books() {
	local got IFS=$'\n'
	plan
	got=$(csv-rows action action,machine,booking <plan.csv | sed '/|$/d; /^renew/d; s/|slot1@/|/')
	[[ $got == "$*" ]] || fail "got:"$'\n'"$got"$'\nnot:\n'"$*"$'\n'"$(told)"
}

# stand [BOOKING|NODE|CODE|NEEDS_HAND...]: the latest plan has exactly these states.
stand() { shows plan.csv booking booking,node,code,needs_hand "$@"; }

# whole BOOKING COLUMNS: those of its state as a whole.
whole() { csv-rows booking "booking,node,$2" <plan.csv | sed -n "s/^$1||//p"; }

# ask PROGRAM WORD...: runs it on the ads of the latest plan.
ask() { "$1" --machines machines.ads --jobs jobs.ads --history history.ads --now "$NOW" "${@:2}"; }
