#!/usr/bin/env bats
# What the programs make of a machine's execute.conf.

load ../lib/common
load ../lib/scene

confs() { shows snapshot.csv machine machine,conf_version,has_elbowroom,keep_s "$@"; }

# conf_notes ROW...: the plan's notes on execute.conf, as CODE|MACHINE|COUNT.
conf_notes() {
	local IFS=$'\n'
	assert_equal "$(csv-rows note code,machine,count <plan.csv |
		awk '/^(start-replaced|old-execute-conf|no-execute-conf)\|slot/')" "$*"
}

@test "a slot's own START is trusted, through references, unless a drain hides it" {
	machine n1 8 'ElbowroomKeepSeconds=3 * 300 + 30'
	machine n2 8 ElbowroomVersion=
	machine n3 8 HasElbowroom= ElbowroomVersion= START=true
	machine n4 8 'START=TARGET.ElbowroomRefuses =!= true && Owner != "ElbowroomRefuses"'
	machine n5 8 'START=Ours && MY.Theirs' Ours=true Theirs=Inner 'Inner=elbowroomrefuses =!= true'
	machine n6 8 START=Ours 'Ours=true || Theirs' Theirs=Ours
	machine n7 8 START=false Draining=true
	analyze
	confs 'slot1@n1|3|yes|930' 'slot1@n2|1||' 'slot1@n3|||' 'slot1@n4|3||210' \
		'slot1@n5|3|yes|210' 'slot1@n6|3||210' 'slot1@n7|3|yes|210'
}

@test "nothing is reserved where START was replaced, and a reservation there ends" {
	unlimited reserve
	machine n1 8 8x1
	idle ann 1x8
	cycle
	later 200
	machine n1 8 7x1 1x1,age=20
	advertise n1 START=true SlotTypeID=3
	ends 'n1 failed'
	shows plan.csv action action,code 'unreserve|start-replaced'
	cycle
	begins
	shows plan.csv note owner,code 'ann|start-replaced' '|start-replaced'
	noted start-replaced 'SLOT_TYPE_3_START ='
}

@test "the recorded pool with SLOT_TYPE_1_START: its reservation ends, and one note says why" {
	configure '[pool]' 'host = pool.test' '[plan]' 'method = reserve'
	snapshot --machines "$(recorded slot-type-start/machines.ads)" --jobs "$(recorded slot-type-start/jobs.ads)" |
		analyze-demand | plan-drain >plan.csv
	shows plan.csv action action,machine,code 'unreserve|slot1@n1@pool.test|start-replaced'
	noted start-replaced 'SLOT_TYPE_1_START ='
}

@test "another release's execute.conf counts as none, and the plan counts such machines" {
	other_versions() {
		machine n1 8 8x1 ElbowroomVersion=
		machine n2 8 8x1 ElbowroomVersion=2
		machine n3 8 8x1 ElbowroomVersion=4
		machine n4 8 8x1 HasElbowroom=
		idle ann 1x8
		begins
		conf_notes 'no-execute-conf|slot1@n4|1' 'old-execute-conf|slot1@n1|3'
		shows plan.csv totals machine_count,old_conf_machines,unready_machines '4|3|4'
		machine n5 8 8x1
		begins 'n5 ann 1'
	}
	by_each_method other_versions
}

@test "a drain that an earlier release began ends, unless the machine protects its jobs" {
	unlimited drain
	machine n1 8 8x1
	idle ann 1x8
	cycle
	advertise n1 ElbowroomUntil=
	plan
	acts 'renew|slot1@n1'
	advertise n1 ElbowroomVersion=2
	plan
	shows plan.csv action action,code 'cancel|no-execute-conf'
}

@test "a request is rounded as each machine's ad says, and otherwise as HTCondor does by default" {
	machine n1 8 8x1 'MODIFY_REQUEST_EXPR_REQUESTMEMORY=quantize(RequestMemory, {3000})' \
		'MODIFY_REQUEST_EXPR_REQUESTCPUS=quantize(RequestCpus, {4})'
	machine n2 8 8x1 MODIFY_REQUEST_EXPR_REQUESTMEMORY=RequestMemory
	machine n3 8 8x1
	idle ann 1x3 RequestMemory=1000
	analyze
	shows snapshot.csv group cpus,memory_mb '3|1000'
	shows snapshot.csv match cpus,memory_mb '4|3000' '3|1000' '3|1024'
}
