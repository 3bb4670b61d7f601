# Turns the lines that scene.bash collects into machines.ads, jobs.ads and history.ads in `dir`.
# Fields are separated by tabs; the first is the time at which the line was written.

function put(file, name, value) { printf "%s = %s\n", name, value >(dir "/" file ".ads") }
function end_ad(file) { print "" >(dir "/" file ".ads") }
function quote(text) { return "\"" text "\"" }
function whole(number) { return sprintf("%.0f", number) }

# Stores NAME=VALUE in `into`.
function assign(into, word,    at) {
	at = index(word, "=")
	into[substr(word, 1, at - 1)] = substr(word, at + 1)
}

function put_all(file, ad,    name) {
	for (name in ad)
		if (ad[name] != "")
			put(file, name, ad[name])
	end_ad(file)
}

function run_jobs(slot, word, time, machine,    parts, size, job, ad, i, count) {
	count = split(word, parts, ",")
	split(parts[1], size, "x")
	job["owner"] = "sam"; job["age"] = 3600; job["retirement"] = 1000000
	job["memory"] = 1024 * size[2]; job["gpus"] = 0; job["disk"] = 1024
	for (i = 2; i <= count; i++)
		assign(job, parts[i])
	for (i = 0; i < size[1]; i++) {
		ad["Name"] = quote(slot)
		sub(/@/, "_" (++machine["NumDynamicSlots"]) "@", ad["Name"])
		ad["MyType"] = quote("Machine"); ad["DynamicSlot"] = "true"
		ad["LastHeardFrom"] = machine["LastHeardFrom"]
		ad["GlobalJobId"] = quote("ap1#" (++running + 1000) ".0#" whole(time - job["age"] - 60))
		ad["RemoteOwner"] = quote(job["owner"] "@example.org")
		ad["JobStart"] = job["age"] == "" ? "" : whole(time - job["age"])
		ad["MaxRuntime"] = job["limit"]; ad["CurrentRank"] = job["rank"]
		ad["Cmd"] = job["program"] == "" ? "" : quote(job["program"])
		if ("cluster" in job)
			sub(/#[0-9]+\.0/, "#" job["cluster"] "." running, ad["GlobalJobId"])
		ad["EnteredCurrentState"] = job["claimed"] == "" ? "" : whole(time - job["claimed"])
		ad["RetirementTimeRemaining"] = whole(job["retirement"] - (now - time))
		machine["Cpus"] -= ad["Cpus"] = size[2]
		machine["Memory"] -= ad["Memory"] = job["memory"]
		machine["GPUs"] -= ad["GPUs"] = job["gpus"]
		if ("concurrency" in job)
			ad["ConcurrencyLimits"] = quote(job["concurrency"])
		machine["Disk"] -= ad["Disk"] = job["disk"]
		put_all("machines", ad)
	}
}

function write_machine(slot,    field, count, ad, i) {
	count = split(machines[slot] changes[slot], field, "\t")
	ad["Name"] = quote(slot); ad["MyType"] = quote("Machine"); ad["PartitionableSlot"] = "true"
	ad["LastHeardFrom"] = now; ad["HasElbowroom"] = "true"; ad["ElbowroomVersion"] = 3
	ad["ChildElbowroomProtected"] = "{true}"
	ad["START"] = "MY.ElbowroomRefuses =!= true"
	ad["Requirements"] = "START"; ad["OpSys"] = quote("LINUX")
	ad["TotalSlotCpus"] = ad["TotalCpus"] = field[4]; ad["TotalSlotMemory"] = 2048 * field[4]
	ad["TotalSlotGPUs"] = 0; ad["TotalSlotDisk"] = 1000000
	for (i = 5; i <= count; i++)
		if (field[i] !~ /^[0-9]/)
			assign(ad, field[i])
	ad["Cpus"] = ad["TotalSlotCpus"]; ad["Memory"] = ad["TotalSlotMemory"]
	ad["GPUs"] = ad["TotalSlotGPUs"]; ad["Disk"] = ad["TotalSlotDisk"]
	for (i = 5; i <= count; i++)
		if (field[i] ~ /^[0-9]/)
			run_jobs(slot, field[i], field[1], ad)
	put_all("machines", ad)
}

function write_jobs(cluster,    field, count, size, ad, i) {
	count = split(clusters[cluster], field, "\t")
	split(field[4], size, "x")
	ad["MyType"] = quote("Job"); ad["Owner"] = quote(field[3]); ad["JobStatus"] = 1
	ad["JobUniverse"] = 5; ad["ClusterId"] = cluster; ad["QDate"] = whole(field[1] - 600)
	ad["RequestCpus"] = size[2]; ad["RequestMemory"] = 1024 * size[2]; ad["RequestDisk"] = 1024
	ad["Requirements"] = "true"; ad["Schedd"] = "ap1"
	for (i = 5; i <= count; i++)
		assign(ad, field[i])
	schedd = ad["Schedd"]
	delete ad["Schedd"]
	for (i = 0; i < size[1]; i++) {
		ad["ProcId"] = i
		ad["GlobalJobId"] = quote(schedd "#" cluster "." i "#" ad["QDate"])
		put_all("jobs", ad)
	}
}

function slot_name(name) { return name ~ /@/ ? name : "slot1@" name }

BEGIN {
	FS = "\t"
	printf "" >(dir "/jobs.ads")
	printf "" >(dir "/history.ads")
}
$2 == "machine" {
	if (!(slot_name($3) in machines))
		order[++machine_count] = slot_name($3)
	machines[slot_name($3)] = $0
}
$2 == "advertise" {
	for (f = 4; f <= NF; f++)
		changes[slot_name($3)] = changes[slot_name($3)] "\t" $f
}
$2 == "idle" { clusters[++cluster_count] = $0; owners[cluster_count] = $3 }
$2 == "dequeue" {
	for (c in owners)
		if (owners[c] == $3)
			delete clusters[c]
}
$2 == "finished" {
	split($4, size, "x")
	for (j = 0; j < size[1]; j++) {
		put("history", "Owner", quote($3)); put("history", "RequestCpus", size[2])
		put("history", "JobStatus", 4); put("history", "CompletionDate", $1)
		put("history", "LastRemoteWallClockTime", $5 + j)
		for (f = 6; f <= NF; f++)
			print ($f ~ /=/ ? $f : "MaxRuntime = " $f) >(dir "/history.ads")
		end_ad("history")
	}
}
END {
	for (m = 1; m <= machine_count; m++)
		write_machine(order[m])
	for (c = 1; c <= cluster_count; c++)
		if (c in clusters)
			write_jobs(c)
}
