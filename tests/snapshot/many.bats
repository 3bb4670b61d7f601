#!/usr/bin/env bats
# Many machines that each stand apart, and many groups that tell them apart.

load ../lib/snapshot

# hosts COUNT [LINE]: machines node1.test and so on. In the line, @ is the machine's number.
hosts() {
	machine node@.test 8 "${@:2}"
	awk -v count="$1" -v RS= '{ for (n = 1; n <= count; n++) {
		ad = $0; gsub(/@/, n, ad); sub(/slot1[0-9]+/, "slot1@", ad); print ad "\n" } }' machines >all
	mv all machines
}

# groups COUNT LINE: one owner's jobs, likewise.
groups() {
	job bob 8 'ClusterId = @' "$2"
	awk -v count="$1" -v RS= '{ for (n = 1; n <= count; n++) { ad = $0; gsub(/@/, n, ad); print ad "\n" } }' jobs >all
	mv all jobs
}

# all_match COUNT: so many groups have a match, and none is unknown.
all_match() {
	take
	assert_equal "$(grep -c '^match,' shot) $(grep -c '^group,.*,unknown,' shot)" "$1 0"
}

@test "a clause that names machines picks those that it would on each alone" {
	hosts 40
	machine Node7.TEST 8
	machine number 8 'Machine = 7'
	machine none 8 'Machine = undefined'
	machine empty 8 'Machine = ""'
	clauses=(
		'stringListMember(Machine, "node1.test, node7.test,other")'
		'!stringListIMember(TARGET.Machine, Hosts)'
		'Machine == "node7.test" || ("node9.test" =?= TARGET.Machine && Cpus > 1)'
		'Machine =!= "node7.test"'
		'member(Machine, {"node3.test", "node7.test"})'
		'member(Machine, {"node3.test", 7})'
		'Wanted || false'
		'ifThenElse(Machine != "node2.test", size(Machine) == 10, true)'
		'regexp("^node(1|22)\.test$", Machine)'
		'regexp("NODE7", Machine, "i")'
		'regexp("node 7", Machine, "x")'
		'regexp("e12?\.|e3[0-2]", Machine)'
		'regexp("e1{0,1}4(\.x)?\.t(es)*t", Machine)'
		'regexp("(?i)NODE\d5", Machine)'
		'regexp("e\x31\.|(?:e2|e3)+9", Machine)'
		'!regexp("node[^]1]\.", Machine)'
		'!regexp("node1(", Machine)'
	)
	own=('Hosts = "node7.test,node8.test"' 'Wanted = Machine == "node5.test"')
	for n in "${!clauses[@]}"; do
		job "a$n" 8 "Requirements = ${clauses[n]}" "${own[@]}"
		# A function that is given the whole clause hides its tests.
		job "b$n" 8 "Requirements = bool(${clauses[n]})" "${own[@]}"
	done
	take
	rows match demand,classes <shot | sed 's/-[^|]*//' >found
	assert_equal "$(sed -n 's/^a//p' found)" "$(sed -n 's/^b//p' found)"
	assert_equal "$(grep -c ^a found)" 16
}

@test "jobs that name machines do not use up their owner's limit on work" {
	hosts 1500
	for clause in 'stringListMember(Machine, "node@.test,old@")' \
		'Machine == "node@.test" || Machine == "old@"' 'regexp("^node@[.]", Machine)'; do
		: >./jobs
		groups 1500 "Requirements = $clause"
		all_match 1500
	done
}

@test "a START that differs on each machine makes no group unknown" {
	hosts 1000 'Start = TARGET.Project =!= "p@" || TARGET.RequestMemory > 128 + @'
	groups 1000 'Project = "p@"'
	all_match 1000
}

@test "past a limit on different deadlines jobs still match, and one owner cannot have them all" {
	hosts 260 'Start = time() + TARGET.MaxRuntime < ToDie' "ToDie = $((NOW + 9000)) + @"
	groups 260 'MaxRuntime = 8700 + @'
	all_match 260
	assert [ "$(cut -d, -f1 shot | uniq | grep -c closing)" -lt 250 ]
	awk '/^Owner/ { $0 = "Owner = \"u" NR "\"" } 1' jobs >all
	mv all jobs
	all_match 260
	assert_equal "$(cut -d, -f1 shot | uniq | grep -c closing)" 250
}
