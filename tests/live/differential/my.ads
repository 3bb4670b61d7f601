MyType = "Machine"
Name = "slot1@n1@host"
Cpus = 8
Memory = 16384
Load = 0.75
Doubled = Cpus * 2
Idle = true
OpSys = "LINUX"
Fits = TARGET.Needs <= MY.Memory && Owner != "mallory"
Sizes = { 1,Cpus,Doubled }
Sites = { "a","B",OpSys }
SiteNames = "a, linux,B"
Gpu0 = [ Id = "GPU-0"; Capability = 7.5; Memory = 8000 ]
Gpu1 = [ Id = "GPU-1"; Capability = 8.6; Memory = 24000 ]
Gpus = { Gpu0,Gpu1 }
Nested = [ depth = 1; inner = [ depth = parent.depth + Cpus; Memory = Load ] ]
