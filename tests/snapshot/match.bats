#!/usr/bin/env bats
# Which machines snapshot lists for a group of idle jobs.

load ../lib/snapshot

@test "match: a full machine counts as if it were empty" {
	machine full 8 'Cpus = 0' 'Memory = 0' 'Disk = 0' 'Start = NumDynamicSlots == 0' \
		'NumDynamicSlots = 8'
	machine small 4
	job bob 8 'Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory > 9000 && TARGET.Disk > 1'
	take
	matches 'bob: full'
}

@test "match: Requirements and START both count, and the reason names the clause" {
	machine a 8 'Fast = true' 'Start = TARGET.Project =!= "x"'
	machine b 8
	job any 8
	job fast 8 'Requirements = Fast'
	job x 8 'Project = "x"'
	job both 8 'Project = "x"' 'Requirements = Fast'
	job none 8 'Requirements = true && TARGET.Arch == "ARM"'
	take
	matches 'any: a b' 'fast: a' 'x: b'
	assert_equal "$(rows group reason <shot | grep -c .)" 2
	explained slot1@a 'TARGET.Project =!= "x"'
	explained 'TARGET.Arch == "ARM"'
	refute_regex "$(rows group reason <shot)" true
}

@test "match: memory, disk and GPUs count even if no expression mentions them" {
	machine gpu 4 'TotalSlotGPUs = 2' 'GPUs = 0' 'Cpus = 3'
	machine plain 8 'TotalSlotDisk = 2097152' 'Disk = 2097152'
	job disk 1 'RequestDisk = 4194304'
	job gpus 1 'RequestGPUs = 2'
	job memory 1 'RequestMemory = 9000'
	job huge 1 'RequestDisk = 209715200'
	take
	matches 'disk: gpu' 'gpus: gpu' 'memory: plain'
	explained '200 GB' disk '100 GB'
}

@test "match: a busy GPU counts, if it is of the kind required" {
	local busy=('TotalSlotGPUs = 1' 'GPUs = 0' 'Cpus = 3' 'AvailableGPUs = { }')
	machine new 4 "${busy[@]}" 'GPUs_GPU_1 = [ Id = "GPU-1"; Capability = 8.6 ]'
	machine old 4 "${busy[@]}" 'GPUs_GPU_2 = [ Id = "GPU-2"; Capability = 6.1 ]'
	job bob 1 'RequestGPUs = 1' 'RequireGPUs = Capability >= Least' 'Least = 7.5'
	take
	matches 'bob: new'
}

@test "match: a GPU that is not free and that no job can hold is out of service" {
	machine a 4 'TotalSlotGPUs = 2' 'GPUs = 1'
	job one 1 'RequestGPUs = 1'
	job two 1 'RequestGPUs = 2'
	take
	matches 'one: a'
	seen machine gpus,free_gpus '1|1'
}

@test "match: the room is the request as a startd rounds it, and may depend on the machine" {
	machine a 4
	machine b 8
	job odd 1 'RequestMemory = 1000' 'RequestDisk = 1'
	job whole 1 'RequestCpus = TARGET.TotalSlotCpus'
	take
	matches 'odd: a b' 'whole: a' 'whole: b'
	seen match cpus,memory_mb,disk_kb '1|1024|1024' '4|128|1024' '8|128|1024'
	seen group cpus,wide '1|' '4|yes'
}

@test "match: a draining machine, which hides its START, is presumed to match" {
	machine bydefrag 8 'Draining = true' 'Start = false'
	machine closed 8 'Start = false'
	job bob 8
	take
	matches 'bob: bydefrag'
	snapshot --machines "$(recorded machines-draining.ads)" --jobs jobs >shot
	matches "bob:$(printf ' n%s@pool.test' 1 2 3 4)"
}

@test "match: our own clauses in START are left out" {
	machine drained 8 "LastDrainStopTime = $NOW" \
		'Start = TARGET.RequestCpus >= 8 || time() - (LastDrainStopTime ?: 0) > 60'
	machine reserved 8 'ElbowroomRefuses = TARGET.RequestCpus < 8' \
		'Start = Owner != "eve" && (MY.ElbowroomRefuses =!= true)'
	job bob 2
	job eve 2
	take
	matches 'bob: drained reserved' 'eve: drained'
}

@test "match: static slots, and a startd with several partitionable slots, are told apart" {
	machine one 8
	machine two 4
	machine two 4 'Name = "slot2@two"'
	machine whole 8 'PartitionableSlot = false' 'State = "Claimed"'
	job bob 8
	take
	seen machine machine,slot_type,free_cpus 'slot1@one|partitionable|8' 'slot1@two|shared|4' \
		'slot1@whole|static|0' 'slot2@two|shared|4'
	matches 'bob: one whole'
}

@test "match: a function that the evaluator lacks is unknown by name, never a guess" {
	machine a 8 'Start = Owner != "eve" || consult(Owner)'
	job bob 8 'Requirements = divine(Machine)'
	job eve 8
	job sam 8
	take
	matches 'sam: a'
	seen group owner,verdict 'bob|unknown' 'eve|unknown' 'sam|'
	explained Requirements divine
	explained START slot1@a consult
}

@test "match: a job may read any attribute of its own through eval()" {
	machine a 8
	machine b 8
	job bob 8 'Requirements = Machine == eval("Wanted")' 'Wanted = "a"'
	job bob 8 'Requirements = Machine == eval("Wanted")' 'Wanted = "b"'
	take
	matches 'bob: a' 'bob: b'
}

@test "match: among many machines, shared answers are those that each would give alone" {
	local n expected=() less=() like=() own=() mixed=()
	for n in {100..229}; do
		extra=("Level = $((n * 7 % 50))" "Zone = \"z$((n % 3))\"" "Start = Owner != \"own\" || Level > Floor")
		((n % 4)) || extra+=("Floor = $((n % 40))")
		machine "m$n" 8 "${extra[@]}"
		((n * 7 % 50 >= 20)) || less+=("m$n")
		((n % 3 != 1)) || like+=("m$n")
		((n * 7 % 50 <= (n % 4 ? 45 : n % 40))) || own+=("m$n")
		((n % 3 == 0 && n * 7 % 50 % 2)) || mixed+=("m$n")
	done
	job less 1 'Requirements = 20 > TARGET.Level'
	job like 1 'Requirements = TARGET.Zone == "Z1"'
	job own 1 'Floor = 45'
	job mixed 1 'Requirements = Zone != "z0" || Level % 2 == 0'
	take
	expected=("less: ${less[*]}" "like: ${like[*]}" "own: ${own[*]}" "mixed: ${mixed[*]}")
	matches "${expected[@]}"
}

@test "match: every expression of the Open Science Pool's machines can be evaluated" {
	[ -e "$PUBLIC_DATA/ospool-machines.ads.gz" ] || skip "no public data"
	gzip -dc "$PUBLIC_DATA/ospool-machines.ads.gz" >machines
	job named 1 'ProjectName = "p"'
	job nameless 1
	take
	run rows group owner,verdict,reason <shot
	assert_line --index 0 'named||'
	assert_line --index 1 --regexp '^nameless\|\|.*refuses'
}
