# Makes up a busy pool: awk -v machines=N -v part=PART -f scale.awk MACHINE_ADS JOB_ADS
# For each machine there are 30 running jobs, 100 idle ones, and half a group of idle jobs.
# The two files are recorded ads, which fill ours up to their real size. The parts:
#   machines                   partitionable slots, in full
#   slots, slots-full          dynamic slots, as snapshot asks for them or in full
#   groups, running, history   what snapshot asks of the schedds
#   idle-full                  every idle job, in full

# The same numbers in every awk.
function pick(n) {
	seed = seed * 16807 % 2147483647
	return int(seed / 7) % n
}

function put(name, value) {
	ad = ad name " = " value "\n"
	if (!(kind in padding))
		own[kind, tolower(name)] = 1
}

function text(name, value) {
	put(name, "\"" value "\"")
}

function start(what) {
	kind = what
	ad = ""
}

# A padded ad also gets what the recorded ad of its kind has, and the first of ours lacked.
function finish(padded,    n, i, line, words) {
	if (!(kind in padding)) {
		padding[kind] = ""
		n = split(recorded[kind], line, "\n")
		for (i = 1; i <= n; i++) {
			split(line[i], words, " ")
			if (!((kind, tolower(words[1])) in own))
				padding[kind] = padding[kind] line[i] "\n"
		}
	}
	printf "%s%s\n", ad, padded ? padding[kind] : ""
}

function site_name(n) {
	return "Site" n
}

function start_of(site,    common) {
	common = "(time() < RetireAt) && (isUndefined(IsBlackHole) || IsBlackHole == false) && " \
	    "(DESIRED_Sites =?= undefined || stringListMember(Site,DESIRED_Sites,\",\")) && " \
	    "(UNDESIRED_Sites =?= undefined ||  !stringListMember(Site,UNDESIRED_Sites,\",\")) && " \
	    "ifThenElse(TARGET.Duration =?= \"Long\",DieAt - time() > 144000,true) && " \
	    "((TARGET.RequestGPUs ?: 0) > 0 || RoomForCpuJobs) && " \
	    "(isUndefined(TARGET.Image) || ImageClause) && ( !isUndefined(TARGET.ProjectName))"
	if (site % 4 == 1)
		common = common " && ((TARGET.MaxRuntime ?: 0) < RetireAt - time())"
	if (site % 4 == 2)
		common = common " && ( !regexp(\"^project" site "\",TARGET.ProjectName))"
	if (site % 8 == 3)
		common = common " && (Owner != \"user" site "\" && TARGET.RequestMemory <= 4096 * TARGET.RequestCpus)"
	return "(" common ") && (MY.ElbowroomRefuses =!= true)"
}

function host_attributes() {
	text("Machine", host)
	text("MyAddress", "<" host ":9618?sock=startd_" (1000 + m) ">")
	text("Site", site_name(site))
	text("Microarch", "x86_64-v" (2 + site % 3))
	put("OpSysMajorVer", 8 + site % 2)
	put("HasContainers", site % 10 ? "true" : "false")
	put("CanPull", site % 3 ? "true" : "false")
	put("IsBlackHole", m % 499 ? "false" : "true")
	put("RetireAt", NOW + 40000 + m * 7919 % 400000)
	put("DieAt", NOW + 76000 + m * 7919 % 400000)
	put("RoomForCpuJobs", "GPUs == 0 || (Cpus > 8 * GPUs && Memory > 16000 * GPUs)")
	put("ImageClause", "HasContainers && (CanPull || substr(TARGET.Image,0,9) != \"docker://\")")
	put("Start", start_of(site))
	put("HasElbowroom", "true")
	put("ElbowroomVersion", 3)
	put("MaxJobRetirementTime", 259200)
	put("MyCurrentTime", heard)
	put("LoadAvg", (m * 31 % 6400) / 100)
	put("KeyboardIdle", 100000 + m * 13)
	put("DaemonStartTime", NOW - 300000 - m * 17)
}

function list(name, values, quote,    j, all) {
	for (j = 1; j <= jobs; j++)
		all = all (j > 1 ? "," : "") quote values[j] quote
	put(name, "{ " all " }")
}

function machine(    j, gpus, ids) {
	start("machine")
	text("Name", "slot1@" host)
	put("LastHeardFrom", heard)
	host_attributes()
	disk = 400000000 + m * 104729 % 1600000000
	gpus = m % 20 == 3 ? 4 : 0
	put("TotalSlotCpus", cores)
	put("TotalSlotMemory", cores * 4096 - m % 300)
	put("TotalSlotDisk", disk)
	put("TotalSlotGPUs", gpus)
	put("Cpus", cores - used_cpus)
	put("Memory", cores * 4096 - m % 300 - used_cpus * 2048)
	put("Disk", disk - jobs * 2097152)
	put("GPUs", gpus)
	for (j = 1; j <= gpus; j++) {
		ids = ids (j > 1 ? "," : "") "GPUs_GPU_" m "_" j
		put("GPUs_GPU_" m "_" j, "[ Id = \"GPU-" m "-" j "\"; Capability = " (6 + site % 4) ".0 ]")
	}
	if (gpus)
		put("AvailableGPUs", "{ " ids " }")
	put("NumDynamicSlots", jobs)
	list("ChildName", job_slot, "\"")
	list("ChildCpus", job_cpus)
	list("ChildMemory", job_memory)
	list("ChildDisk", job_disk)
	list("ChildGPUs", job_zero)
	list("ChildCurrentRank", job_zero)
	list("ChildActivity", job_activity, "\"")
	list("ChildState", job_state, "\"")
	list("ChildRemoteOwner", job_user, "\"")
	list("ChildRemoteUser", job_user, "\"")
	list("ChildEnteredCurrentState", job_start)
	list("ChildRetirementTimeRemaining", job_retirement)
	finish(1)
}

function slot(j, full) {
	start("slot")
	text("Name", job_slot[j])
	put("LastHeardFrom", heard)
	put("DynamicSlot", "true")
	put("Cpus", job_cpus[j])
	put("Memory", job_memory[j])
	put("Disk", job_disk[j])
	put("GPUs", 0)
	text("Activity", "Busy")
	put("JobStart", job_start[j])
	text("RemoteOwner", job_user[j])
	text("RemoteUser", job_user[j])
	text("GlobalJobId", job_id[j])
	put("RetirementTimeRemaining", job_retirement[j])
	if (job_limit[j])
		put("MaxRuntime", job_limit[j])
	if (full)
		host_attributes()
	finish(full)
}

function running(j) {
	start("job")
	put("JobStatus", 2)
	text("RemoteHost", job_slot[j])
	text("GlobalJobId", job_id[j])
	put("RequestCpus", job_cpus[j])
	put("RequestMemory", job_memory[j])
	if (job_limit[j])
		put("MaxRuntime", job_limit[j])
	finish(0)
}

function choose_jobs(    j, owner) {
	used_cpus = 0
	for (j = 1; j <= jobs; j++) {
		owner = pick(owners)
		job_cpus[j] = j <= WIDE[m % 5 + 1] ? 8 : 1
		used_cpus += job_cpus[j]
		job_memory[j] = job_cpus[j] * 2048
		job_disk[j] = 2097152
		job_zero[j] = 0
		job_activity[j] = "Busy"
		job_state[j] = "Claimed"
		job_slot[j] = "slot1_" j "@" host
		job_user[j] = "user" owner "@pool.test"
		job_start[j] = NOW - 300 - pick(40000)
		job_retirement[j] = 259200 - (heard - job_start[j])
		job_limit[j] = owner % 2 ? 43200 + owner * 60 : 0
		job_id[j] = "submit" (owner % 10) "#" (m + 1) "." j "#" (job_start[j] - 5000)
	}
}

function all_machines(    j) {
	for (m = 0; m < machines; m++) {
		site = int(m / 5) % SITES
		host = "node" m ".site" site ".test"
		heard = NOW - m % 300
		cores = CORES[m % 5 + 1]
		jobs = JOBS[m % 5 + 1]
		choose_jobs()
		if (part == "machines")
			machine()
		for (j = 1; part != "machines" && j <= jobs; j++) {
			if (part != "running")
				slot(j, part == "slots-full")
			else if (job_limit[j] || job_cpus[j] > 1)
				running(j)
		}
	}
}

function some_sites(    n, all) {
	for (n = 2 + pick(12); n > 0; n--)
		all = all site_name(pick(SITES)) (n > 1 ? "," : "")
	return all
}

# What the jobs of one group share. No two groups ask for the same disk.
function group_attributes(g,    owner, cpus, wants) {
	owner = g % owners
	cpus = REQUESTS[1 + pick(10)]
	start("job")
	put("JobStatus", 1)
	put("JobUniverse", 5)
	text("Owner", "user" owner)
	text("ProjectName", "project" (owner % 200))
	text("FileSystemDomain", "pool.test")
	put("RequestCpus", cpus)
	put("RequestMemory", cpus * (500 + 100 * pick(35)))
	put("RequestDisk", 1000000 + g * 4099)
	if (owner % 2)
		put("MaxRuntime", 3600 + 600 * pick(100))
	if (!pick(3))
		text("DESIRED_Sites", some_sites())
	if (!pick(10))
		text("UNDESIRED_Sites", some_sites())
	if (!pick(5))
		text("Duration", "Long")
	if (pick(2))
		text("Image", (pick(2) ? "docker://" : "/images/") "tool" pick(300))
	if (!pick(4))
		wants = wants "(TARGET.Microarch >= \"x86_64-v3\") && "
	if (!pick(5))
		wants = wants "(OpSysMajorVer == 9) && "
	if (!pick(10))
		wants = wants "(TARGET.Machine != \"node" pick(machines) ".site" pick(SITES) ".test\") && "
	if (!pick(100))
		wants = wants "( !regexp(\"site" pick(SITES) "[.]\",Machine)) && "
	if (!pick(20)) {
		put("RequestGPUs", 1 + pick(2))
		put("RequireGPUs", "Capability >= " (6 + pick(3)) ".0")
		wants = wants "(countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= RequestGPUs) && "
	}
	put("Requirements", wants "(TARGET.Arch == \"X86_64\") && (TARGET.OpSys == \"LINUX\") && " \
	    "(TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory) && " \
	    "(TARGET.Cpus >= RequestCpus) && " \
	    "((TARGET.FileSystemDomain == MY.FileSystemDomain) || (TARGET.HasFileTransfer))")
}

# A group's 200 jobs came in four submissions, and -group-by gives a row for each.
function all_groups(    g, shared, cluster, queued, proc) {
	for (g = 0; g < machines / 2; g++) {
		group_attributes(g)
		shared = ad
		for (cluster = 100000 + 4 * g; cluster < 100004 + 4 * g; cluster++) {
			queued = NOW - 600 - pick(80000)
			for (proc = 0; proc < (part == "groups" ? 1 : 50); proc++) {
				ad = shared
				put("QDate", queued)
				if (part == "groups") {
					put("JobCount", 50)
					text("JobIds", cluster ".0 ... " cluster ".49")
				} else {
					put("ClusterId", cluster)
					put("ProcId", proc)
					text("GlobalJobId", "submit" (g % owners % 10) "#" cluster "." proc "#" queued)
				}
				finish(part != "groups")
			}
		}
	}
}

function history(    n, owner) {
	for (n = 0; n < 5 * machines; n++) {
		owner = pick(owners)
		start("job")
		put("JobStatus", 4)
		text("Owner", "user" owner)
		put("RequestCpus", pick(20) ? 1 : 8)
		put("LastRemoteWallClockTime", (1200 + pick(10000 + owner * 997 % 30000)) ".0")
		if (owner % 2)
			put("MaxRuntime", 43200 + owner * 60)
		finish(0)
	}
}

BEGIN {
	RS = ""
	NOW = 1798217875
	SITES = 40
	split("16 32 32 64 64", CORES, " ")
	split("16 32 25 36 41", JOBS, " ")
	split("0 0 1 4 3", WIDE, " ")
	split("1 1 1 1 1 2 4 8 8 32", REQUESTS, " ")
	owners = int(machines / 20) + 1
	seed = 20260101
}

/\nPartitionableSlot = true/ { recorded["machine"] = $0 }
/\nDynamicSlot = true/ { recorded["slot"] = $0 }
/\nJobStatus = 1/ && !("job" in recorded) { recorded["job"] = $0 }

END {
	if (part == "history")
		history()
	else if (part == "groups" || part == "idle-full")
		all_groups()
	else
		all_machines()
}
