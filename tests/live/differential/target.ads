MyType = "Job"
Owner = "alice"
Cpus = 2
Disk = 1024
Needs = Cpus * 5000
Fallback = Load + Disk
Idle = false
Fits = countMatches(MY.RequireGpus,TARGET.Gpus) >= 1
RequireGpus = Capability >= 8.0 && Memory > Needs
Sizes = { Cpus,Disk }
Sites = { Owner,"b" }
Wish = [ Memory = TARGET.Memory / 2; Id = Owner ]
ClusterId = 1
ProcId = 0
JobStatus = 1
JobUniverse = 5
Requirements = true
