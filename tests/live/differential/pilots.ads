# Made-up machines in the manner of a grid's pilots: GPUs, containers, site lists and a lifetime.
# The first ad holds what they share. Each later one is a machine, and lists what sets it apart.
MyType = "Machine"
TargetType = "Job"
Arch = "X86_64"
OpSys = "LINUX"
OpSysAndVer = "AlmaLinux9"
OpSysMajorVer = 9
Microarch = "x86_64-v3"
State = "Unclaimed"
Activity = "Idle"
PartitionableSlot = true
SlotType = "Partitionable"
FileSystemDomain = "pilots.test"
HasFileTransfer = true
HasFileTransferPluginMethods = "file,http,https,osdf"
HasContainer = true
HasDockerURL = true
HasSingularity = true
GLIDEIN_Site = "Nowhere"
TotalCpus = TotalSlotCpus
TotalSlotCpus = 32
TotalSlotMemory = 131072
TotalSlotDisk = 80000000.0
Cpus = 12
Memory = 65536
Disk = 20000000
ChildCpus = { 8,8,4 }
ChildMemory = { 16384,16384,32768 }
GPUs = size(AvailableGPUs)
AvailableGPUs = {  }
TimeLeft = GLIDEIN_ToDie - time()
SiteIsWanted = stringListIMember(GLIDEIN_Site,TARGET.DESIRED_Sites ?: GLIDEIN_Site,",") &&  !stringListIMember(GLIDEIN_Site,TARGET.UNDESIRED_Sites ?: "",",")
ImageWillRun = isUndefined(TARGET.SingularityImage) || (regexp("^/cvmfs/",TARGET.SingularityImage) ? HAS_CVMFS_oasis_opensciencegrid_org : HasDockerURL)
SparesItsGpus = GPUs == 0 || (TARGET.RequestGPUs ?: 0) > 0 || Cpus - TARGET.RequestCpus >= 4 * GPUs
Start = CurrentTime < GLIDEIN_ToRetire && TimeLeft > (TARGET.JobDurationCategory =?= "Long" ? 100000 : 3600) && isString(TARGET.ProjectName) && SiteIsWanted && ImageWillRun && SparesItsGpus && (LocalRule ?: true)
WithinResourceLimits = Cpus >= max({ 1,TARGET.RequestCpus }) && Memory >= TARGET.RequestMemory && Disk >= TARGET.RequestDisk && (isUndefined(TARGET.RequestGPUs) || TARGET.RequestGPUs <= (isUndefined(TARGET.RequireGPUs) ? GPUs : countMatches(TARGET.RequireGPUs,AvailableGPUs)))
Requirements = Start && WithinResourceLimits

Name = "slot1@plain.test"

Name = "slot1@full.test"
Cpus = 0
Memory = 0

Name = "slot1@cvmfs.test"
GLIDEIN_Site = "UA Little Rock ITS"
HAS_CVMFS_oasis_opensciencegrid_org = true
has_avx2 = true
PelicanPluginVersion = "7.100.1"
LocalRule = TARGET.Want_MPI =!= true

Name = "slot1@old.test"
OpSysAndVer = "CentOS7"
OpSysMajorVer = 7
Microarch = "x86_64-v2"
HasDockerURL = false
HasFileTransferPluginMethods = "file,http"
PelicanPluginVersion = "7.9.0"
LocalRule = TARGET.ProjectX != "banned"

Name = "slot1@large.test"
TotalSlotCpus = 128
TotalSlotMemory = 1048576

Name = "slot1@two-gpus.test"
GPUs_GPU_a = [ Id = "GPU-a"; Capability = 8.0; DeviceName = "NVIDIA A100"; DriverVersion = 12.4; GlobalMemoryMb = 40960 ]
GPUs_GPU_b = [ Id = "GPU-b"; Capability = 8.0; DeviceName = "NVIDIA A100"; DriverVersion = 12.4; GlobalMemoryMb = 40960 ]
AvailableGPUs = { GPUs_GPU_a,GPUs_GPU_b }

Name = "slot1@mixed-gpus.test"
GPUs_GPU_a = [ Id = "GPU-a"; Capability = 6.1; DeviceName = "GeForce GTX 1080"; DriverVersion = 11.8; GlobalMemoryMb = 8192 ]
GPUs_GPU_b = [ Id = "GPU-b"; Capability = 8.9; DeviceName = "NVIDIA L40"; DriverVersion = 12.8; GlobalMemoryMb = 46068 ]
AvailableGPUs = { GPUs_GPU_a,GPUs_GPU_b }
Cpus = 8

Name = "slot1@good-gpu-taken.test"
GPUs_GPU_a = [ Id = "GPU-a"; Capability = 6.1; DeviceName = "GeForce GTX 1080"; GlobalMemoryMb = 8192 ]
GPUs_GPU_b = [ Id = "GPU-b"; Capability = 8.9; DeviceName = "NVIDIA L40"; DriverVersion = 12.8; GlobalMemoryMb = 46068 ]
AvailableGPUs = { GPUs_GPU_a }

Name = "slot1_2@static.test"
PartitionableSlot = false
SlotType = "Static"
TotalSlotCpus = 1
Cpus = 1
Memory = 2048
