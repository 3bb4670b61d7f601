# shellcheck shell=bash
# Small pools as saved ads. In an ad, a later line replaces an earlier one of the same name.

NOW=1800000000

setup() {
	load ../lib/common
	cd "$BATS_TEST_TMPDIR" || return
	touch machines jobs
}

# machine HOST CORES [LINE...]: an empty partitionable slot, with 2 GB a core and 100 GB of disk.
machine() {
	printf '%s\n' "Name = \"slot1@$1\"" "Machine = \"$1\"" 'PartitionableSlot = true' \
		"TotalSlotCpus = $2" "Cpus = $2" "TotalSlotMemory = $(($2 * 2048))" \
		"Memory = $(($2 * 2048))" 'TotalSlotDisk = 104857600' 'Disk = 104857600' \
		"LastHeardFrom = $NOW" 'Start = true' 'Requirements = START && WithinResourceLimits' \
		'WithinResourceLimits = TARGET.RequestCpus <= MY.Cpus' "${@:3}" '' >>machines
}

# slot NAME CORES [LINE...]: a dynamic slot with 1 GB.
slot() {
	printf '%s\n' "Name = \"$1\"" 'DynamicSlot = true' "Cpus = $2" 'Memory = 1024' \
		'RemoteOwner = "alice@pool.test"' "LastHeardFrom = $NOW" "${@:3}" '' >>machines
}

# job OWNER CORES [LINE...]: an idle job, in a cluster of its own.
job() {
	CLUSTER=$((${CLUSTER:-0} + 1))
	printf '%s\n' "Owner = \"$1\"" "RequestCpus = $2" 'RequestMemory = 128' 'RequestDisk = 1024' \
		'JobStatus = 1' "ClusterId = $CLUSTER" 'ProcId = 0' "QDate = $((NOW - 1000))" \
		"GlobalJobId = \"submit#$CLUSTER.0#1\"" 'Requirements = true' "${@:3}" '' >>./jobs
}

# take [FLAG...]: writes the snapshot to the file `shot`.
# shellcheck disable=SC2120 # the suites pass the flags
take() {
	snapshot --machines machines --jobs jobs "$@" >shot
}

# seen KIND COLUMNS ROW...: the snapshot has exactly these rows of that kind.
seen() {
	assert_equal "$(rows "$1" "$2" <shot)" "$(printf '%s\n' "${@:3}")"
}

# explained FIGURE...: the reason of some group has these, as `gives` takes them. A group has no code yet.
explained() {
	gives group '' "$@" <shot
}

# matches LINE...: for each owner with a match, "OWNER: HOST...". No name may have a comma.
matches() {
	assert_equal "$(awk -F, '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		$1 == "match" {
			owner[++count] = $at["demand"]
			sub(/-.*/, "", owner[count])
			for (n = split($at["classes"], ranges, " "); n > 0; n--) {
				last = split(ranges[n], ends, "-")
				for (class = ends[1] + 0; class <= ends[last] + 0; class++)
					has[count, class] = 1
			}
		}
		$1 == "machine" {
			for (i = 1; i <= count; i++)
				if ((i, $at["class"]) in has)
					hosts[i] = hosts[i] " " substr($at["machine"], 7)
		}
		END { for (i = 1; i <= count; i++) print owner[i] ":" hosts[i] }' shot)" \
		"$(printf '%s\n' "$@")"
}
