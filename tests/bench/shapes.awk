# Makes up a pool of N slots, and a queue in proportion, that is hard on one part of the planner:
# awk -v shape=SHAPE -v n=N -v dir=FOLDER -f shapes.awk
# It writes the files machines, jobs, history, accounting, limits and ini there.

function put(file, lines) {
	gsub(/; /, "\n", lines)
	print lines "\n" >(dir "/" file)
}

# `running` is words of the form COUNTxCORESxMB, with xGPUS if they have any.
function machine(slot, host, cores, running, more,    words, size, i, j, cpus, memory, gpus, count) {
	for (i = split(running, words, " "); i > 0; i--) {
		split(words[i], size, "x")
		for (j = 0; j < size[1]; j++) {
			put("machines", "Name = \"slot" slot "_" (++count) "@n" host "\"; DynamicSlot = true; Cpus = " size[2] \
			    "; Memory = " size[3] "; GPUs = " (size[4] + 0) "; Disk = 1024; JobStart = " (NOW - 600 - 60 * count - host % 97) \
			    "; RemoteOwner = \"" (size[2] > 1 ? "u" host % owners : "sam") "@pool\"" held)
			cpus += size[2]; memory += size[3]; gpus += size[4]
		}
	}
	put("machines", "Name = \"slot" slot "@n" host "\"; Machine = \"n" host "\"; SlotID = " slot \
	    "; PartitionableSlot = true; TotalSlotCpus = " cores "; Cpus = " (cores - cpus) \
	    "; TotalSlotMemory = 65536; Memory = " (65536 - memory) "; TotalSlotDisk = 900000000; Disk = 800000000" \
	    "; TotalSlotGPUs = " gpus + 0 "; GPUs = 0; HasElbowroom = true; ElbowroomVersion = 3" \
	    "; ChildElbowroomProtected = {true}; Start = MY.ElbowroomRefuses =!= true; Requirements = START" \
	    "; DedicatedScheduler = \"DedicatedScheduler@ap\"" more)
}

function machines(cores, running, more,    i) {
	for (i = 0; i < n; i++)
		machine(1, i, cores, running, more)
}

# One job of each kind. They differ in memory, and % in `more` is the kind's number.
function kinds(count, cores, more,    i, own) {
	for (i = 0; i < count; i++) {
		own = more
		gsub(/%/, i, own)
		put("jobs", "Owner = \"u" i % owners "\"; JobStatus = 1; JobUniverse = 5; ClusterId = " (++cluster) \
		    "; ProcId = 0; QDate = " (NOW - 7200) "; RequestCpus = " cores "; RequestMemory = " (2000 + i) \
		    "; RequestDisk = " (1024 * (i + 1)) "; Requirements = true" own)
	}
}

function history(owner, cores, seconds,    i) {
	for (i = 0; i < 6; i++)
		put("history", "Owner = \"" owner "\"; JobStatus = 4; RequestCpus = " cores \
		    "; LastRemoteWallClockTime = " (seconds + 100 * i))
}

function everybodys_history(cores, seconds,    i) {
	for (i = 0; i < owners; i++)
		history("u" i, cores, seconds)
}

function quota(group, cores, used) {
	put("accounting", "Name = \"" group "\"; AccountingGroup = \"<none>\"; IsAccountingGroup = true; LastUpdate = " NOW \
	    "; ConfigQuota = " cores "; EffectiveQuota = " cores "; SubtreeQuota = " cores \
	    "; SurplusPolicy = \"no\"; WeightedResourcesUsed = " used "; Requested = " used)
}

function setting(line) { print line >(dir "/ini") }

function marks(number, more) {
	return "; ElbowroomDemand = \"gone" number "\"; ElbowroomCpus = 8; ElbowroomMemoryMb = 2048; ElbowroomJobs = 1" \
	    "; ElbowroomMethod = \"reserve\"; ElbowroomSince = " (NOW - 1200) "; ElbowroomUntil = " (NOW + 800) more
}

function parallel(hosts) {
	return "; JobUniverse = 11; MinHosts = " hosts "; MaxHosts = " hosts "; Scheduler = \"DedicatedScheduler@ap\""
}

BEGIN {
	NOW = 1798217875
	FULL = "8x1x1024"
	WIDE = "1x8x8192"
	owners = n / 10
	printf "" >(dir "/history")
	printf "" >(dir "/accounting")
	print "OTHER_LIMIT = 1" >(dir "/limits")
	setting("[plan]")
	if (shape == "many-owners") {
		owners = n
		machines(8, FULL); kinds(n, 8)
	} else if (shape == "one-large-demand") {
		machines(8, FULL)
		for (i = 0; i < n; i++) kinds(1, 8)
	} else if (shape == "parallel") {
		machines(8, FULL); kinds(n, 8, parallel(2))
	} else if (shape == "parallel-too-many-hosts") {
		machines(8, FULL); kinds(n / 2, 8, parallel(n / 10 + 1))
	} else if (shape ~ /^slots-per-startd/) {
		setting("method = defrag")
		setting("evict = " (shape ~ /evict/ ? "yes" : "no"))
		for (i = 0; i < n; i++) machine(1 + int(i / 25), i % 25, 8, FULL)
		kinds(n, 8)
	} else if (shape == "deferred") {
		machines(8, FULL); kinds(n, 8, "; DeferralTime = " (NOW + 400000) " + %; DeferralPrepTime = 300")
	} else if (shape == "gpus") {
		machines(8, "4x1x1024x1 4x1x1024"); kinds(n, 1, "; RequestGPUs = 4")
	} else if (shape == "limited") {
		held = "; ConcurrencyLimits = \"db\""
		print "DB_LIMIT = " n >(dir "/limits")
		machines(16, WIDE " " FULL); kinds(n, 8, held)
	} else if (shape == "within-limits") {
		setting("machines = false")
		print "DB_LIMIT = " n / 2 >(dir "/limits")
		machines(8, FULL); kinds(n, 8, "; ConcurrencyLimits = \"db\"")
	} else if (shape == "backed-off") {
		owners = 1
		# The name is a hash of u0.
		machines(8, FULL, "; ElbowroomBackoffs = \"55ef5f48fcbc+8c0m0g:1:" (NOW + 3600) "\""); kinds(n, 8)
	} else if (shape == "keeping-room") {
		machines(32, "1x8x8192 24x1x1024"); kinds(n, 8); everybodys_history(8, 3000)
	} else if (shape == "keeping-for-nobody") {
		machines(16, "1x8x1024 8x1x8000"); kinds(n, 8); everybodys_history(8, 3000)
	} else if (shape == "no-machine") {
		machines(8, FULL, "; ElbowroomVersion = 2"); kinds(n, 8)
	} else if (shape == "closing-machines") {
		machines(8, FULL, "; Start = time() < " (NOW + 60) " && MY.ElbowroomRefuses =!= true"); kinds(n, 8)
	} else if (shape == "closing-to-each-job") {
		for (i = 0; i < n; i++)
			machine(1, i, 8, FULL, "; ToDie = " (NOW + 200000 + i * 600 / n) \
			    "; Start = time() + TARGET.Lasts < ToDie && MY.ElbowroomRefuses =!= true")
		kinds(n, 8, "; Lasts = 199999 - % * 600 / " n)
	} else if (shape == "one-machine-each") {
		machines(8, FULL); kinds(n, 8, "; Requirements = Machine == \"n%\"")
	} else if (shape == "too-slow") {
		machines(8, FULL); kinds(n, 8); history("sam", 1, 200000)
	} else if (shape == "starving") {
		machines(8, FULL); kinds(n, 8, "; QDate = " (NOW - 100000)); history("sam", 1, 400000)
	} else if (shape == "delays-others") {
		machines(16, WIDE " " FULL); kinds(n, 16); everybodys_history(16, 40000)
		setting("[demand]\nmax_share = 100%")
	} else if (shape == "passing-on") {
		for (i = 0; i < n; i++) machine(1, i, 8, "6x1x1024", i % 10 ? "" : marks(i))
		kinds(n, 8, "; Requirements = Machine == \"n1\"")
	} else if (shape == "after-drains") {
		machines(8, "6x1x1024", "; LastDrainStartTime = " (NOW - 300) "; LastDrainStopTime = " (NOW - 10)); kinds(n, 8)
	} else if (shape == "fitting") {
		machines(16, "14x1x1024"); kinds(n, 2, "; Requirements = Machine == \"n%\""); kinds(1, 8)
	} else if (shape == "stranded-cores") {
		machines(16, "8x1x8192"); kinds(5 * n, 4)
	} else if (shape == "memory") {
		machines(16, "8x1x8192"); kinds(n, 1, "; RequestMemory = 30000 + %")
	} else if (shape == "custom") {
		held = "; Fpgas = 1"
		machines(16, FULL, "; MachineResources = \"Cpus Memory Disk Fpgas\"; TotalSlotFpgas = 8; Fpgas = 0")
		kinds(n, 2, "; RequestFpgas = 4")
	} else if (shape == "behind-large-jobs") {
		machines(8, WIDE); kinds(n, 8)
	} else if (shape == "sized-by-machine") {
		for (i = 0; i < n; i++) machine(1, i, i % 2 ? 8 : 16, i % 2 ? WIDE : "1x16x8192")
		kinds(n, "TARGET.TotalSlotCpus")
	} else if (shape == "drained") {
		machines(8, FULL, "; Draining = true; DrainReason = \"kernel\""); kinds(n, 8)
	} else if (shape == "limited-behind-large-jobs") {
		print "DB_LIMIT = " n / 2 >(dir "/limits")
		for (i = 0; i < n; i++) machine(1, i == n - 1 ? "z" : i, 8, i == n - 1 ? FULL : WIDE)
		kinds(n, 8, "; ConcurrencyLimits = \"db\"")
	} else if (shape == "over-quota") {
		held = "; AccountingGroup = \"cms.sam@pool\""
		quota("<none>", 16 * n, 0); quota("cms", 4 * n, 16 * n)
		machines(16, WIDE " " FULL); kinds(n, 8, "; AccountingGroup = \"cms.u\"")
	} else if (shape == "room-elsewhere") {
		for (i = 0; i < n; i++) machine(1, i, 8, i % 2 ? FULL : "", "; Suits = " (i % 2))
		kinds(n, 8, "; Requirements = Suits == 1")
	} else if (shape == "room-kept") {
		# The name is that of the first kind of 8 cores.
		own = marks("", "; ElbowroomDemand = \"u0-8c-c891d3\"")
		for (i = 0; i < n / 10; i++) kinds(1, 8)
		for (i = 0; i < n; i++) machine(1, i, 8, i % 10 ? FULL : "4x1x1024", i % 10 ? "" : own)
		kinds(n, 4)
	} else if (shape == "parallel-claims") {
		held = "; JobStart = undefined; Disk = 9000000"
		machines(16, WIDE " " FULL); kinds(n, 8, parallel(2))
	} else if (shape == "unsteered") {
		setting("method = defrag\nsteer_defrag = no\nevict = yes\nmachines = false")
		machines(8, FULL); kinds(n, 8)
	} else {
		print "shapes.awk: there is no shape " shape >"/dev/stderr"
		exit 2
	}
}
