#!/usr/bin/env bats
# The negotiator's ranks that advise judges and prints. tests/live/placement.bats tries them.
# shellcheck disable=SC2016 # $(MACRO) is HTCondor's

setup() {
	load ../lib/common
	load ../lib/advise
	cd "$BATS_TEST_TMPDIR" || return
	local listed='MachineResources = "Cpus Memory Disk Swap GPUs'
	machine plain 24 "$listed\"" 'IsFast = true' >plain.ad
	machine gpu 6 "$listed\"" 'IsFast = false' {,TotalSlot}'GPUs = 4' >gpu.ad
	machine memory 8 "$listed\"" 'IsFast = false' {,TotalSlot}'Memory = 262144' >memory.ad
	machine fpga 4 "$listed fpga\"" 'IsFast = false' {,TotalSlot}'fpga = 1' >fpga.ad
	cat ./*.ad >machines.ads
	DEPTH_FIRST='NEGOTIATOR_DEPTH_FIRST = true'
}

manager() {
	printf '%s\n' 'DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR' "$@" >site.conf
}

# order KNOB [ATTRIBUTE...]: the machines from the best, by the last such line of site.conf.
order() {
	local name rank
	rank=$(sed -e :a -e '/\\$/N; s/\\\n//; ta' site.conf | sed -n "s/^$1 = //p" | tail -n 1)
	for name in plain gpu memory fpga; do
		{ grep . $name.ad && printf '%s\n' 'RequestCpus = 1' 'RequestMemory = 2048' "${@:2}"; } >slot
		echo "$(classad-eval slot <<<"${rank//TARGET./}") $name"
	done | sort -gr | cut -d' ' -f2 | paste -sd' '
}

@test "the rank keeps small jobs off GPUs, custom resources and large memory, with ads or without" {
	manager
	finds warning breadth-first --machines machines.ads
	assert_equal "$(order NEGOTIATOR_PRE_JOB_RANK)" 'plain fpga memory gpu'
	assert_equal "$(order NEGOTIATOR_PRE_JOB_RANK 'RequestMemory = 16384')" 'memory plain fpga gpu'
	manager
	finds warning breadth-first
	assert_equal "$(order NEGOTIATOR_PRE_JOB_RANK)" 'plain fpga memory gpu'
}

@test "a machine's RANK, and then a free slot, still outweigh the rest" {
	manager
	finds warning breadth-first --machines machines.ads
	sed -i 's/^Rank = 0/Rank = 1\nRemoteOwner = "guest"/' gpu.ad
	sed -i 's/^Rank = 0/Rank = NoSuch/' fpga.ad
	echo 'RemoteOwner = "ann"' >>plain.ad
	assert_equal "$(order NEGOTIATOR_PRE_JOB_RANK)" 'gpu fpga memory plain'
}

@test "a rank that fills the scarce machines first is found" {
	manager "$DEPTH_FIRST"
	finds warning scarce-first --machines machines.ads
	manager "$DEPTH_FIRST" 'NEGOTIATOR_PRE_JOB_RANK = -100 * TotalSlotCpus - Cpus'
	only_says warning scarce-first --machines machines.ads
	local recipe
	for recipe in fill-small-first like-with-like; do
		manager "$DEPTH_FIRST" "$(cat "$ROOT/etc/condor/recipes/$recipe.conf")"
		finds_nothing --machines machines.ads
		assert_equal "$(said breadth-first level)" ''
	done
}

@test "a rank of the site's own is not touched: the new one only decides between equals" {
	local own
	for own in 0 '0.5 * IsFast'; do
		manager "NEGOTIATOR_PRE_JOB_RANK = $own"
		finds warning breadth-first --machines machines.ads
		refute_line --regexp '^NEGOTIATOR_PRE'
		assert_equal "$(order NEGOTIATOR_POST_JOB_RANK)" 'plain fpga memory gpu'
	done
}

@test "no line is given where it would overrule the site, or fill the scarce machines" {
	local own
	for own in '5 * IsFast + Memory' -Cpus '1 - IsFast' NoSuch $'0\nNEGOTIATOR_POST_JOB_RANK = IsFast'; do
		manager "NEGOTIATOR_PRE_JOB_RANK = $own"
		only_says warning breadth-first --machines machines.ads
	done
	manager 'NEGOTIATOR_PRE_JOB_RANK = IsFast'
	only_says warning breadth-first
}

@test "a rank that spreads jobs by any measure of how empty a machine is" {
	local rank
	for rank in Memory SlotWeight -TotalLoadAvg -NumDynamicSlots '-size(ChildCpus)' 'Memory > 8192'; do
		site "NEGOTIATOR_PRE_JOB_RANK = $rank"
		finds warning breadth-first
		site "NEGOTIATOR_PRE_JOB_RANK = -($rank)"
		finds_nothing
	done
	site 'NEGOTIATOR_PRE_JOB_RANK = Speed * Cpus'
	finds_nothing
	assert_equal "$(said breadth-first level)" not-checked
}

@test "one machine cannot be filled badly" {
	manager
	finds_nothing --machines plain.ad
}
