AcceptedWhileDraining = false
ActivationRequests = 12
Activity = "Idle"
Arch = "X86_64"
AssignedGPUs = "GPU-c0000001,GPU-c0000002,GPU-d0000001,GPU-d0000002"
AvailableGPUs = { GPUs_GPU_d0000001,GPUs_GPU_d0000002 }
CanHibernate = false
ChildAccountingGroup = { undefined,undefined }
ChildActivity = { "Busy","Busy" }
ChildCpus = { 1,1 }
ChildCurrentRank = { 0.0,0.0 }
ChildDisk = { 1024,1024 }
ChildDSlotId = { 1,2 }
ChildElbowroomGpuJobCpus = { 1,1 }
ChildElbowroomGpuJobMemory = { 1024,1024 }
ChildElbowroomServed = { 0,0 }
ChildEnteredCurrentState = { 1798558031,1798558037 }
ChildGPUs = { 1,1 }
ChildMemory = { 1024,1024 }
ChildName = { "slot1_1@n3@pool.test","slot1_2@n3@pool.test" }
ChildRemoteOwner = { "games@pool.test","games@pool.test" }
ChildRemoteUser = { "games@pool.test","games@pool.test" }
ChildRetirementTimeRemaining = { 0,0 }
ChildState = { "Claimed","Claimed" }
ClaimRequests = 11
COLLECTOR_HOST_STRING = "127.0.0.1"
Command = "CA_UPDATE_MACHINE_AD"
CondorScratchDir = "#CoNdOrScRaTcHdIr#"
CondorVersion = "$CondorVersion: 25.14.1 2026-10-16 PackageID: 25.14.1+dfsg-1 $"
CpuBusy = false
Cpus = 4
CurrentRank = 0.0
DetectedGPUs = "GPU-c0000001, GPU-c0000002, GPU-d0000001, GPU-d0000002"
Disk = 77988364
ElbowroomAwaited = ifThenElse(MY.ElbowroomUntil =?= undefined,1,MY.ElbowroomJobs ?: 1) - (sum(MY.ChildElbowroomServed) ?: 0)
ElbowroomClosesClaim = MY.DynamicSlot =?= true && (MY.ElbowroomReserved || (MY.ElbowroomKeepFits && MY.ElbowroomKeepCloses =?= 1))
ElbowroomDrainUnmarked = (MY.ElbowroomCpus =?= undefined || (MY.ElbowroomEnded > 0 && MY.ElbowroomEnded < MY.LastDrainStartTime)) =?= true
ElbowroomGpuJobCpus = ifThenElse((MY.GPUs ?: 0) > 0,MY.Cpus,0)
ElbowroomGpuJobMemory = ifThenElse((MY.GPUs ?: 0) > 0,MY.Memory,0)
ElbowroomJustDrained = (time() < MY.LastDrainStopTime + MY.ElbowroomKeepSeconds) =?= true
ElbowroomKeepCloses = undefined
ElbowroomKeepCpus = 1
ElbowroomKeepGpus = 2
ElbowroomKeepHost = "pool.test"
ElbowroomKeeping = MY.ElbowroomRoomLeft && (MY.ElbowroomRoomLeftValue == 1 && time() >= MY.ElbowroomRoomLeftTime + MY.ElbowroomKeepSeconds) =!= true
ElbowroomKeepJobs = 3
ElbowroomKeepMemoryMb = 1024
ElbowroomKeepSeconds = 3 * 5 + 30
ElbowroomKeepUntil = 1798558962
ElbowroomKeptRooms = min({ MY.ElbowroomKeepJobs,MY.Cpus / MY.ElbowroomKeepCpus,MY.Memory / max({ (MY.ElbowroomKeepMemoryMb ?: 0),1 }) })
ElbowroomRefuses = TARGET.RequestCpus =!= undefined && MY.BackfillSlot =!= true && ifThenElse(MY.ElbowroomReserved,MY.ElbowroomRefusesReserved,MY.ElbowroomRefusesDrained || (MY.ElbowroomKeeping &&  !MY.ElbowroomJobSuitsKeep))
ElbowroomReserved = (MY.ElbowroomLive && time() < MY.ElbowroomUntil && MY.ElbowroomUntil <= time() + (86400)) =?= true
ElbowroomReusedClaim = MY.DynamicSlot =?= true && MY.TotalClaimRunTime =!= undefined && MY.CLAIM_WORKLIFE =!= 0
ElbowroomRoomLeft = (MY.PartitionableSlot && MY.ElbowroomKeepFits && MY.ElbowroomKeepJobs > 0 &&  !MY.ElbowroomReserved) =?= true
ElbowroomRoomLeftTime = 1798558056
ElbowroomRoomLeftValue = 1
ElbowroomServed = ifThenElse((MY.State == "Claimed" && (MY.JobStart ?: MY.EnteredCurrentState) >= MY.ElbowroomSince && MY.Cpus >= MY.ElbowroomCpus && quantize(MY.Memory,128) >= (MY.ElbowroomMemoryMb ?: 0) && (MY.GPUs ?: 0) >= (MY.ElbowroomGpus ?: 0) && MY.Disk >= (MY.ElbowroomDiskKb ?: 0) && MY.ElbowroomSlotHasCustom =!= false) =?= true,1,0)
ElbowroomVersion = 3
EnteredCurrentActivity = 1798557927
EnteredCurrentState = 1798557927
ExecuteVolume = "65024"
FileSystemDomain = "pool.test"
GPUs = 2
GPUs_DriverVersion = 12.4
GPUs_GPU_c0000001 = [ Id = "GPU-c0000001"; Capability = 8.0; DeviceName = "NVIDIA A100"; DriverVersion = 12.4; GlobalMemoryMb = 40960; MaxSupportedVersion = 12040 ]
GPUs_GPU_c0000002 = [ Id = "GPU-c0000002"; Capability = 8.0; DeviceName = "NVIDIA A100"; DriverVersion = 12.4; GlobalMemoryMb = 40960; MaxSupportedVersion = 12040 ]
GPUs_GPU_d0000001 = [ Id = "GPU-d0000001"; Capability = 7.5; DeviceName = "Tesla T4"; DriverVersion = 12.4; GlobalMemoryMb = 15360; MaxSupportedVersion = 12040 ]
GPUs_GPU_d0000002 = [ Id = "GPU-d0000002"; Capability = 7.5; DeviceName = "Tesla T4"; DriverVersion = 12.4; GlobalMemoryMb = 15360; MaxSupportedVersion = 12040 ]
GPUs_MaxSupportedVersion = 12040
HasElbowroom = true
HasFileTransfer = true
HasFileTransferPluginMethods = "box,data,dav,davs,file,ftp,gdrive,http,https,onedrive,s3,gs"
IsLocalStartd = false
JobPreemptions = 0
JobRankPreemptions = 0
JobStarts = 12
JobUserPrioPreemptions = 0
LastBenchmark = 0
LastFetchWorkCompleted = 0
LastFetchWorkSpawned = 0
LastHeardFrom = 1798558063
LoadAvg = 2.79
Machine = "pool.test"
MachineMaxVacateTime = 10 * 60
MachineResources = "Cpus Memory Disk Swap GPUs"
MappingMethod = "Hardlink"
MaxJobRetirementTime = 0
Memory = 63488
Microarch = "x86_64-v3"
MODIFY_REQUEST_EXPR_REQUESTCPUS = quantize(RequestCpus,{ 1 })
MODIFY_REQUEST_EXPR_REQUESTDISK = quantize(RequestDisk - ifthenelse(MappingMethod ?: "" != "Copy",ifthenelse(RequestedCatalogs =?= undefined || catalogs =?= undefined,0,sum(evalInEachContext(member(CatalogID,RequestedCatalogIDs) ? CatalogSize : 0,catalogs))),0),{ Target.DiskQuantum ?: 1024 })
MODIFY_REQUEST_EXPR_REQUESTMEMORY = quantize(RequestMemory,{ 128 })
MyAddress = "<127.0.0.1:26545?addrs=127.0.0.1-26545&alias=pool.test>"
MyCurrentTime = 1798558062
MyType = "Machine"
Name = "slot1@n3@pool.test"
NewDSlotNotMatch = 0
NextFetchWorkDelay = -1
NumDynamicSlots = 2
NumDynamicSlotsTime = 1798558037
OfflineUniverses = {  }
OpSys = "LINUX"
PartitionableSlot = true
PrivateNetworkName = "pool.test"
PslotRollupInformation = true
Rank = 0.0
Requirements = Start && WithinResourceLimits
RetirementTimeRemaining = 0
SlotID = 1
SlotType = "Partitionable"
SlotTypeID = 1
SlotWeight = Cpus
Start = (true) && (MY.ElbowroomRefuses =!= true)
StartdIpAddr = "<127.0.0.1:26545?addrs=127.0.0.1-26545&alias=pool.test>"
State = "Unclaimed"
TargetType = "Job"
TimeToLive = 2147483647
TotalCpus = 6.0
TotalDisk = 77990412
TotalGPUs = 4
TotalMemory = 65536
TotalSlotCpus = 6
TotalSlotDisk = 77990412.0
TotalSlotGPUs = 4
TotalSlotMemory = 65536
TotalSlots = 3
UidDomain = "pool.test"
Unhibernate = MY.MachineLastMatchTime =!= undefined
VirtualMemory = 24681188
WithinResourceLimits = MY.Cpus > 0 && TARGET.RequestCpus <= MY.Cpus && MY.Memory > 0 && TARGET.RequestMemory <= MY.Memory && MY.Disk > 0 && (TARGET.RequestDisk - ifthenelse(MappingMethod ?: "" != "Copy",ifthenelse(RequestedCatalogs =?= undefined || catalogs =?= undefined,0,sum(evalInEachContext(member(CatalogID,RequestedCatalogIDs) ? CatalogSize : 0,catalogs))),0)) <= MY.Disk && (TARGET.RequestGPUs =?= undefined || MY.GPUs >= TARGET.RequestGPUs)

AcceptedWhileDraining = false
ActivationRequests = 12
Activity = "Busy"
Arch = "X86_64"
AssignedGPUs = "GPU-c0000001"
AvailableGPUs = { GPUs_GPU_c0000001 }
CanHibernate = false
ClaimEndTime = 0
ClaimRequests = 11
ClientMachine = "127.0.0.1"
COLLECTOR_HOST_STRING = "127.0.0.1"
Command = "CA_UPDATE_MACHINE_AD"
CondorScratchDir = "#CoNdOrScRaTcHdIr#"
CondorVersion = "$CondorVersion: 25.14.1 2026-10-16 PackageID: 25.14.1+dfsg-1 $"
CpuBusy = false
Cpus = 1
CpusUsage = 0.0
CurrentRank = 0.0
DetectedGPUs = "GPU-c0000001, GPU-c0000002, GPU-d0000001, GPU-d0000002"
Disk = 1024
DiskUsage = 47
DSlotId = 1
DynamicSlot = true
EnteredCurrentActivity = 1798558055
EnteredCurrentState = 1798558031
ExecutableSize = 47
ExecuteVolume = "65024"
FileSystemDomain = "pool.test"
GlobalJobId = "pool.test#5.1#1798558029"
GPUs = 1
GPUs_Capability = 8.0
GPUs_DeviceName = "NVIDIA A100"
GPUs_DriverVersion = 12.4
GPUs_GlobalMemoryMb = 40960
GPUs_GPU_c0000001 = [ Id = "GPU-c0000001"; Capability = 8.0; DeviceName = "NVIDIA A100"; DriverVersion = 12.4; GlobalMemoryMb = 40960; MaxSupportedVersion = 12040 ]
GPUs_MaxSupportedVersion = 12040
HasElbowroom = true
HasFileTransfer = true
HasFileTransferPluginMethods = "box,data,dav,davs,file,ftp,gdrive,http,https,onedrive,s3,gs"
ImageSize = 31504
IsLocalStartd = false
IsSplittable = true
JobId = "5.1"
JobPreemptions = 0
JobRankPreemptions = 0
JobStart = 1798558055
JobStarts = 12
JobUniverse = 5
JobUserPrioPreemptions = 0
LastBenchmark = 0
LastFetchWorkCompleted = 0
LastFetchWorkSpawned = 0
LastHeardFrom = 1798558064
LoadAvg = 0.0
Machine = "pool.test"
MachineMaxVacateTime = 10 * 60
MachineResources = "Cpus Memory Disk Swap GPUs"
MappingMethod = "Hardlink"
MaxJobRetirementTime = 0
Memory = 1024
Microarch = "x86_64-v3"
MyAddress = "<127.0.0.1:26545?addrs=127.0.0.1-26545&alias=pool.test>"
MyCurrentTime = 1798558062
MyType = "Machine"
Name = "slot1_1@n3@pool.test"
NewDSlotNotMatch = 0
NextFetchWorkDelay = -1
OfflineUniverses = {  }
OpSys = "LINUX"
ParentSlotId = 1
PrivateNetworkName = "pool.test"
PslotRollupInformation = true
PublicClaimId = "<127.0.0.1:26545?addrs=127.0.0.1-26545&alias=pool.test>#1798557922#29#..."
Rank = 0.0
RemoteAutoregroup = false
RemoteNegotiatingGroup = "<none>"
RemoteOwner = "games@pool.test"
RemoteScheddName = "pool.test"
RemoteUser = "games@pool.test"
Requirements = Start && WithinResourceLimits
RetirementTimeRemaining = 0
SlotID = 1
SlotType = "Dynamic"
SlotTypeID = 1
SlotWeight = Cpus
Start = (true) && (MY.ElbowroomRefuses =!= true)
StartdIpAddr = "<127.0.0.1:26545?addrs=127.0.0.1-26545&alias=pool.test>"
State = "Claimed"
TargetType = "Job"
TimeToLive = 2147483647
TotalClaimRunTime = 27
TotalCpus = 6.0
TotalDisk = 77990412
TotalGPUs = 4
TotalJobRunTime = 9
TotalMemory = 65536
TotalSlotCpus = 1
TotalSlotDisk = 1024.0
TotalSlotGPUs = 1
TotalSlotMemory = 1024
TotalSlots = 3
UidDomain = "pool.test"
Unhibernate = MY.MachineLastMatchTime =!= undefined
VirtualMemory = 0

AcceptedWhileDraining = false
ActivationRequests = 12
Activity = "Busy"
Arch = "X86_64"
AssignedGPUs = "GPU-c0000002"
AvailableGPUs = { GPUs_GPU_c0000002 }
CanHibernate = false
ClaimEndTime = 0
ClaimRequests = 11
ClientMachine = "127.0.0.1"
COLLECTOR_HOST_STRING = "127.0.0.1"
Command = "CA_UPDATE_MACHINE_AD"
CondorScratchDir = "#CoNdOrScRaTcHdIr#"
CondorVersion = "$CondorVersion: 25.14.1 2026-10-16 PackageID: 25.14.1+dfsg-1 $"
CpuBusy = false
Cpus = 1
CPUsUsage = 0.0
CurrentRank = 0.0
DetectedGPUs = "GPU-c0000001, GPU-c0000002, GPU-d0000001, GPU-d0000002"
Disk = 1024
DiskUsage = 47
DSlotId = 2
DynamicSlot = true
EnteredCurrentActivity = 1798558037
EnteredCurrentState = 1798558037
ExecutableSize = 47
ExecuteVolume = "65024"
FileSystemDomain = "pool.test"
GlobalJobId = "pool.test#5.0#1798558029"
GPUs = 1
GPUs_Capability = 8.0
GPUs_DeviceName = "NVIDIA A100"
GPUs_DriverVersion = 12.4
GPUs_GlobalMemoryMb = 40960
GPUs_GPU_c0000002 = [ Id = "GPU-c0000002"; Capability = 8.0; DeviceName = "NVIDIA A100"; DriverVersion = 12.4; GlobalMemoryMb = 40960; MaxSupportedVersion = 12040 ]
GPUs_MaxSupportedVersion = 12040
HasElbowroom = true
HasFileTransfer = true
HasFileTransferPluginMethods = "box,data,dav,davs,file,ftp,gdrive,http,https,onedrive,s3,gs"
ImageSize = 31500
IsLocalStartd = false
IsSplittable = true
JobId = "5.0"
JobPid = 418
JobPreemptions = 0
JobRankPreemptions = 0
JobStart = 1798558037
JobStarts = 12
JobUniverse = 5
JobUserPrioPreemptions = 0
LastBenchmark = 0
LastFetchWorkCompleted = 0
LastFetchWorkSpawned = 0
LastHeardFrom = 1798558064
LoadAvg = 0.0
Machine = "pool.test"
MachineMaxVacateTime = 10 * 60
MachineResources = "Cpus Memory Disk Swap GPUs"
MappingMethod = "Hardlink"
MaxJobRetirementTime = 0
Memory = 1024
MemoryUsage = ((ResidentSetSize + 1023) / 1024)
Microarch = "x86_64-v3"
MyAddress = "<127.0.0.1:26545?addrs=127.0.0.1-26545&alias=pool.test>"
MyCurrentTime = 1798558062
MyType = "Machine"
Name = "slot1_2@n3@pool.test"
NewDSlotNotMatch = 0
NextFetchWorkDelay = -1
OfflineUniverses = {  }
OpSys = "LINUX"
ParentSlotId = 1
PrivateNetworkName = "pool.test"
PslotRollupInformation = true
PublicClaimId = "<127.0.0.1:26545?addrs=127.0.0.1-26545&alias=pool.test>#1798557922#36#..."
Rank = 0.0
RemoteOwner = "games@pool.test"
RemoteScheddName = "pool.test"
RemoteUser = "games@pool.test"
Requirements = Start && WithinResourceLimits
ResidentSetSize = 0
RetirementTimeRemaining = 0
SlotID = 1
SlotType = "Dynamic"
SlotTypeID = 1
SlotWeight = Cpus
Start = (true) && (MY.ElbowroomRefuses =!= true)
StartdIpAddr = "<127.0.0.1:26545?addrs=127.0.0.1-26545&alias=pool.test>"
State = "Claimed"
TargetType = "Job"
TimeToLive = 2147483647
TotalClaimRunTime = 27
TotalCpus = 6.0
TotalDisk = 77990412
TotalGPUs = 4
TotalJobRunTime = 27
TotalMemory = 65536
TotalSlotCpus = 1
TotalSlotDisk = 1024.0
TotalSlotGPUs = 1
TotalSlotMemory = 1024
TotalSlots = 3
UidDomain = "pool.test"
Unhibernate = MY.MachineLastMatchTime =!= undefined
VirtualMemory = 0
