AcceptedWhileDraining = false
ActivationRequests = 31
Activity = "Idle"
Arch = "X86_64"
AssignedGPUs = "GPU-a0000001,GPU-a0000002,GPU-a0000003,GPU-a0000004"
AvailableGPUs = { GPUs_GPU_a0000001,GPUs_GPU_a0000002,GPUs_GPU_a0000003,GPUs_GPU_a0000004 }
CanHibernate = false
ChildAccountingGroup = { undefined,undefined,undefined,undefined,undefined,undefined,undefined,undefined }
ChildActivity = { "Busy","Busy","Busy","Busy","Busy","Busy","Busy","Busy" }
ChildCpus = { 1,1,1,1,1,1,1,1 }
ChildCurrentRank = { 0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0 }
ChildDisk = { 1024,1024,1024,1024,1024,1024,1024,1024 }
ChildDSlotId = { 1,2,3,4,5,6,7,8 }
ChildElbowroomGpuJobCpus = { 0,0,0,0,0,0,0,0 }
ChildElbowroomGpuJobMemory = { 0,0,0,0,0,0,0,0 }
ChildElbowroomServed = { 0,0,0,0,0,0,0,0 }
ChildEnteredCurrentState = { 1798556567,1798556567,1798556567,1798556568,1798556568,1798556569,1798556569,1798556570 }
ChildGPUs = { 0,0,0,0,0,0,0,0 }
ChildMemory = { 1024,1024,1024,1024,1024,1024,1024,1024 }
ChildName = { "slot1_1@n5@pool.test","slot1_2@n5@pool.test","slot1_3@n5@pool.test","slot1_4@n5@pool.test","slot1_5@n5@pool.test","slot1_6@n5@pool.test","slot1_7@n5@pool.test","slot1_8@n5@pool.test" }
ChildRemoteOwner = { "alice@pool.test","alice@pool.test","alice@pool.test","alice@pool.test","alice@pool.test","alice@pool.test","alice@pool.test","alice@pool.test" }
ChildRemoteUser = { "alice@pool.test","alice@pool.test","alice@pool.test","alice@pool.test","alice@pool.test","alice@pool.test","alice@pool.test","alice@pool.test" }
ChildRetirementTimeRemaining = { 0,0,0,0,0,0,0,0 }
ChildState = { "Claimed","Claimed","Claimed","Claimed","Claimed","Claimed","Claimed","Claimed" }
ClaimRequests = 8
COLLECTOR_HOST_STRING = "127.0.0.1"
CondorScratchDir = "#CoNdOrScRaTcHdIr#"
CondorVersion = "$CondorVersion: 25.14.1 2026-10-16 PackageID: 25.14.1+dfsg-1 $"
CpuBusy = false
Cpus = 0
CurrentRank = 0.0
DetectedGPUs = "GPU-a0000001, GPU-a0000002, GPU-a0000003, GPU-a0000004"
Disk = 80437644
ElbowroomAwaited = ifThenElse(MY.ElbowroomUntil =?= undefined,1,MY.ElbowroomJobs ?: 1) - (sum(MY.ChildElbowroomServed) ?: 0)
ElbowroomClosesClaim = MY.DynamicSlot =?= true && (MY.ElbowroomReserved || (MY.ElbowroomKeepFits && MY.ElbowroomKeepCloses =?= 1))
ElbowroomDrainUnmarked = (MY.ElbowroomCpus =?= undefined || (MY.ElbowroomEnded > 0 && MY.ElbowroomEnded < MY.LastDrainStartTime)) =?= true
ElbowroomGpuJobCpus = ifThenElse((MY.GPUs ?: 0) > 0,MY.Cpus,0)
ElbowroomGpuJobMemory = ifThenElse((MY.GPUs ?: 0) > 0,MY.Memory,0)
ElbowroomJustDrained = (time() < MY.LastDrainStopTime + MY.ElbowroomKeepSeconds) =?= true
ElbowroomKeeping = MY.ElbowroomRoomLeft && (MY.ElbowroomRoomLeftValue == 1 && time() >= MY.ElbowroomRoomLeftTime + MY.ElbowroomKeepSeconds) =!= true
ElbowroomKeepSeconds = 3 * 10 + 30
ElbowroomKeptRooms = min({ MY.ElbowroomKeepJobs,MY.Cpus / MY.ElbowroomKeepCpus,MY.Memory / max({ (MY.ElbowroomKeepMemoryMb ?: 0),1 }) })
ElbowroomRefuses = TARGET.RequestCpus =!= undefined && MY.BackfillSlot =!= true && ifThenElse(MY.ElbowroomReserved,MY.ElbowroomRefusesReserved,MY.ElbowroomRefusesDrained || (MY.ElbowroomKeeping &&  !MY.ElbowroomJobSuitsKeep))
ElbowroomReserved = (MY.ElbowroomLive && time() < MY.ElbowroomUntil && MY.ElbowroomUntil <= time() + (86400)) =?= true
ElbowroomReusedClaim = MY.DynamicSlot =?= true && MY.TotalClaimRunTime =!= undefined && MY.CLAIM_WORKLIFE =!= 0
ElbowroomRoomLeft = (MY.PartitionableSlot && MY.ElbowroomKeepFits && MY.ElbowroomKeepJobs > 0 &&  !MY.ElbowroomReserved) =?= true
ElbowroomServed = ifThenElse((MY.State == "Claimed" && (MY.JobStart ?: MY.EnteredCurrentState) >= MY.ElbowroomSince && MY.Cpus >= MY.ElbowroomCpus && quantize(MY.Memory,128) >= (MY.ElbowroomMemoryMb ?: 0) && (MY.GPUs ?: 0) >= (MY.ElbowroomGpus ?: 0) && MY.Disk >= (MY.ElbowroomDiskKb ?: 0) && MY.ElbowroomSlotHasCustom =!= false) =?= true,1,0)
ElbowroomVersion = 3
EnteredCurrentActivity = 1798556554
EnteredCurrentState = 1798556554
ExecuteVolume = "65024"
FileSystemDomain = "pool.test"
GPUs = 4
GPUs_Capability = 8.0
GPUs_DeviceName = "NVIDIA A100"
GPUs_DriverVersion = 12.4
GPUs_GlobalMemoryMb = 40960
GPUs_GPU_a0000001 = [ Id = "GPU-a0000001"; Capability = 8.0; DeviceName = "NVIDIA A100"; DeviceUuid = "a1"; DriverVersion = 12.4; GlobalMemoryMb = 40960; MaxSupportedVersion = 12040 ]
GPUs_GPU_a0000002 = [ Id = "GPU-a0000002"; Capability = 8.0; DeviceName = "NVIDIA A100"; DeviceUuid = "a2"; DriverVersion = 12.4; GlobalMemoryMb = 40960; MaxSupportedVersion = 12040 ]
GPUs_GPU_a0000003 = [ Id = "GPU-a0000003"; Capability = 8.0; DeviceName = "NVIDIA A100"; DeviceUuid = "a3"; DriverVersion = 12.4; GlobalMemoryMb = 40960; MaxSupportedVersion = 12040 ]
GPUs_GPU_a0000004 = [ Id = "GPU-a0000004"; Capability = 8.0; DeviceName = "NVIDIA A100"; DeviceUuid = "a4"; DriverVersion = 12.4; GlobalMemoryMb = 40960; MaxSupportedVersion = 12040 ]
GPUs_MaxSupportedVersion = 12040
HasElbowroom = true
HasFileTransfer = true
HasFileTransferPluginMethods = "box,data,dav,davs,file,ftp,gdrive,http,https,onedrive,s3,gs"
IsLocalStartd = false
JobPreemptions = 0
JobRankPreemptions = 0
JobStarts = 31
JobUserPrioPreemptions = 0
LastBenchmark = 0
LastFetchWorkCompleted = 0
LastFetchWorkSpawned = 0
LastHeardFrom = 1798556820
LoadAvg = 0.0
Machine = "pool.test"
MachineMaxVacateTime = 10 * 60
MachineResources = "Cpus Memory Disk Swap GPUs"
MappingMethod = "Hardlink"
MaxJobRetirementTime = 0
Memory = 57344
Microarch = "x86_64-v3"
MODIFY_REQUEST_EXPR_REQUESTCPUS = quantize(RequestCpus,{ 1 })
MODIFY_REQUEST_EXPR_REQUESTDISK = quantize(RequestDisk - ifthenelse(MappingMethod ?: "" != "Copy",ifthenelse(RequestedCatalogs =?= undefined || catalogs =?= undefined,0,sum(evalInEachContext(member(CatalogID,RequestedCatalogIDs) ? CatalogSize : 0,catalogs))),0),{ Target.DiskQuantum ?: 1024 })
MODIFY_REQUEST_EXPR_REQUESTMEMORY = quantize(RequestMemory,{ 128 })
MyAddress = "<127.0.0.1:31297?addrs=127.0.0.1-31297&alias=pool.test>"
MyCurrentTime = 1798556819
MyType = "Machine"
Name = "slot1@n5@pool.test"
NewDSlotNotMatch = 0
NextFetchWorkDelay = -1
NumDynamicSlots = 8
NumDynamicSlotsTime = 1798556751
NumDynamicSlotsValue = 8
OpSys = "LINUX"
OwnedBy = "nobody"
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
StartdIpAddr = "<127.0.0.1:31297?addrs=127.0.0.1-31297&alias=pool.test>"
State = "Unclaimed"
TargetType = "Job"
TimeToLive = 2147483647
TotalCpus = 8.0
TotalDisk = 80445836
TotalGPUs = 4
TotalMemory = 65536
TotalSlotCpus = 8
TotalSlotDisk = 80445836.0
TotalSlotGPUs = 4
TotalSlotMemory = 65536
TotalSlots = 9
UidDomain = "pool.test"
Unhibernate = MY.MachineLastMatchTime =!= undefined
VirtualMemory = 24681188
WithinResourceLimits = MY.Cpus > 0 && TARGET.RequestCpus <= MY.Cpus && MY.Memory > 0 && TARGET.RequestMemory <= MY.Memory && MY.Disk > 0 && (TARGET.RequestDisk - ifthenelse(MappingMethod ?: "" != "Copy",ifthenelse(RequestedCatalogs =?= undefined || catalogs =?= undefined,0,sum(evalInEachContext(member(CatalogID,RequestedCatalogIDs) ? CatalogSize : 0,catalogs))),0)) <= MY.Disk && (TARGET.RequestGPUs =?= undefined || MY.GPUs >= TARGET.RequestGPUs)

AcceptedWhileDraining = false
ActivationRequests = 21
Activity = "Idle"
Arch = "X86_64"
AssignedGPUs = "GPU-b0000001,GPU-b0000002,GPU-b0000003,GPU-b0000004"
AvailableGPUs = { GPUs_GPU_b0000003,GPUs_GPU_b0000004 }
CanHibernate = false
ChildAccountingGroup = { undefined,undefined,undefined,undefined,undefined }
ChildActivity = { "Busy","Busy","Busy","Busy","Busy" }
ChildCpus = { 1,1,1,1,1 }
ChildCurrentRank = { 0.0,0.0,0.0,0.0,0.0 }
ChildDisk = { 1024,1024,1024,1024,1024 }
ChildDSlotId = { 1,3,4,5,6 }
ChildElbowroomGpuJobCpus = { 0,1,0,1,0 }
ChildElbowroomGpuJobMemory = { 0,4096,0,4096,0 }
ChildElbowroomServed = { 0,1,0,1,0 }
ChildEnteredCurrentState = { 1798556567,1798556805,1798556568,1798556775,1798556569 }
ChildGPUs = { 0,1,0,1,0 }
ChildMemory = { 1024,4096,1024,4096,1024 }
ChildName = { "slot1_1@n6@pool.test","slot1_3@n6@pool.test","slot1_4@n6@pool.test","slot1_5@n6@pool.test","slot1_6@n6@pool.test" }
ChildRemoteOwner = { "alice@pool.test","games@pool.test","alice@pool.test","games@pool.test","alice@pool.test" }
ChildRemoteUser = { "alice@pool.test","games@pool.test","alice@pool.test","games@pool.test","alice@pool.test" }
ChildRetirementTimeRemaining = { 0,0,0,0,0 }
ChildState = { "Claimed","Claimed","Claimed","Claimed","Claimed" }
ClaimRequests = 8
COLLECTOR_HOST_STRING = "127.0.0.1"
Command = "CA_UPDATE_MACHINE_AD"
CondorScratchDir = "#CoNdOrScRaTcHdIr#"
CondorVersion = "$CondorVersion: 25.14.1 2026-10-16 PackageID: 25.14.1+dfsg-1 $"
CpuBusy = false
Cpus = 1
CurrentRank = 0.0
DetectedGPUs = "GPU-b0000001, GPU-b0000002, GPU-b0000003, GPU-b0000004"
Disk = 80440644
ElbowroomAccountingGroup = undefined
ElbowroomAwaited = ifThenElse(MY.ElbowroomUntil =?= undefined,1,MY.ElbowroomJobs ?: 1) - (sum(MY.ChildElbowroomServed) ?: 0)
ElbowroomBackfillOwners = undefined
ElbowroomBackfillUntil = 1798556755
ElbowroomBackoffs = undefined
ElbowroomCause = undefined
ElbowroomClosesClaim = MY.DynamicSlot =?= true && (MY.ElbowroomReserved || (MY.ElbowroomKeepFits && MY.ElbowroomKeepCloses =?= 1))
ElbowroomCpus = 1
ElbowroomCustom = undefined
ElbowroomDemand = "games-1c-06094a"
ElbowroomDiskKb = 1024
ElbowroomDrainUnmarked = (MY.ElbowroomCpus =?= undefined || (MY.ElbowroomEnded > 0 && MY.ElbowroomEnded < MY.LastDrainStartTime)) =?= true
ElbowroomEarlierStarts = undefined
ElbowroomEnded = undefined
ElbowroomEnding = undefined
ElbowroomExpected = 1798556757
ElbowroomGpuJobCpus = ifThenElse((MY.GPUs ?: 0) > 0,MY.Cpus,0)
ElbowroomGpuJobMemory = ifThenElse((MY.GPUs ?: 0) > 0,MY.Memory,0)
ElbowroomGpus = 1
ElbowroomHost = "pool.test"
ElbowroomHosts = undefined
ElbowroomJobAsksCustom = undefined
ElbowroomJobs = 4
ElbowroomJustDrained = (time() < MY.LastDrainStopTime + MY.ElbowroomKeepSeconds) =?= true
ElbowroomKeepCloses = undefined
ElbowroomKeepCpus = 1
ElbowroomKeepGpus = 1
ElbowroomKeepHost = "pool.test"
ElbowroomKeeping = MY.ElbowroomRoomLeft && (MY.ElbowroomRoomLeftValue == 1 && time() >= MY.ElbowroomRoomLeftTime + MY.ElbowroomKeepSeconds) =!= true
ElbowroomKeepJobs = 4
ElbowroomKeepMemoryMb = 4096
ElbowroomKeepSeconds = 3 * 10 + 30
ElbowroomKeepUntil = 1798557652
ElbowroomKeptRooms = min({ MY.ElbowroomKeepJobs,MY.Cpus / MY.ElbowroomKeepCpus,MY.Memory / max({ (MY.ElbowroomKeepMemoryMb ?: 0),1 }) })
ElbowroomMemoryMb = 4096
ElbowroomMethod = "reserve"
ElbowroomOverrunOwners = undefined
ElbowroomOwner = "games"
ElbowroomReady = undefined
ElbowroomRefuses = TARGET.RequestCpus =!= undefined && MY.BackfillSlot =!= true && ifThenElse(MY.ElbowroomReserved,MY.ElbowroomRefusesReserved,MY.ElbowroomRefusesDrained || (MY.ElbowroomKeeping &&  !MY.ElbowroomJobSuitsKeep))
ElbowroomReserved = (MY.ElbowroomLive && time() < MY.ElbowroomUntil && MY.ElbowroomUntil <= time() + (86400)) =?= true
ElbowroomReusedClaim = MY.DynamicSlot =?= true && MY.TotalClaimRunTime =!= undefined && MY.CLAIM_WORKLIFE =!= 0
ElbowroomRoomLeft = (MY.PartitionableSlot && MY.ElbowroomKeepFits && MY.ElbowroomKeepJobs > 0 &&  !MY.ElbowroomReserved) =?= true
ElbowroomSchedd = "pool.test"
ElbowroomServed = ifThenElse((MY.State == "Claimed" && (MY.JobStart ?: MY.EnteredCurrentState) >= MY.ElbowroomSince && MY.Cpus >= MY.ElbowroomCpus && quantize(MY.Memory,128) >= (MY.ElbowroomMemoryMb ?: 0) && (MY.GPUs ?: 0) >= (MY.ElbowroomGpus ?: 0) && MY.Disk >= (MY.ElbowroomDiskKb ?: 0) && MY.ElbowroomSlotHasCustom =!= false) =?= true,1,0)
ElbowroomSince = 1798556752
ElbowroomSlotHasCustom = undefined
ElbowroomTakenBy = undefined
ElbowroomUnseen = undefined
ElbowroomUntil = 1798557652
ElbowroomVersion = 3
EnteredCurrentActivity = 1798556554
EnteredCurrentState = 1798556554
ExecuteVolume = "65024"
FileSystemDomain = "pool.test"
GPUs = 2
GPUs_Capability = 7.5
GPUs_DeviceName = "Tesla T4"
GPUs_DriverVersion = 12.4
GPUs_GlobalMemoryMb = 15360
GPUs_GPU_b0000001 = [ Id = "GPU-b0000001"; Capability = 7.5; DeviceName = "Tesla T4"; DeviceUuid = "b1"; DriverVersion = 12.4; GlobalMemoryMb = 15360; MaxSupportedVersion = 12040 ]
GPUs_GPU_b0000002 = [ Id = "GPU-b0000002"; Capability = 7.5; DeviceName = "Tesla T4"; DeviceUuid = "b2"; DriverVersion = 12.4; GlobalMemoryMb = 15360; MaxSupportedVersion = 12040 ]
GPUs_GPU_b0000003 = [ Id = "GPU-b0000003"; Capability = 7.5; DeviceName = "Tesla T4"; DeviceUuid = "b3"; DriverVersion = 12.4; GlobalMemoryMb = 15360; MaxSupportedVersion = 12040 ]
GPUs_GPU_b0000004 = [ Id = "GPU-b0000004"; Capability = 7.5; DeviceName = "Tesla T4"; DeviceUuid = "b4"; DriverVersion = 12.4; GlobalMemoryMb = 15360; MaxSupportedVersion = 12040 ]
GPUs_MaxSupportedVersion = 12040
HasElbowroom = true
HasFileTransfer = true
HasFileTransferPluginMethods = "box,data,dav,davs,file,ftp,gdrive,http,https,onedrive,s3,gs"
IsLocalStartd = false
JobPreemptions = 0
JobRankPreemptions = 0
JobStarts = 21
JobUserPrioPreemptions = 0
LastBenchmark = 0
LastFetchWorkCompleted = 0
LastFetchWorkSpawned = 0
LastHeardFrom = 1798556829
LoadAvg = 0.0
Machine = "pool.test"
MachineMaxVacateTime = 10 * 60
MachineResources = "Cpus Memory Disk Swap GPUs"
MappingMethod = "Hardlink"
MaxJobRetirementTime = 0
Memory = 21504
Microarch = "x86_64-v3"
MODIFY_REQUEST_EXPR_REQUESTCPUS = quantize(RequestCpus,{ 1 })
MODIFY_REQUEST_EXPR_REQUESTDISK = quantize(RequestDisk - ifthenelse(MappingMethod ?: "" != "Copy",ifthenelse(RequestedCatalogs =?= undefined || catalogs =?= undefined,0,sum(evalInEachContext(member(CatalogID,RequestedCatalogIDs) ? CatalogSize : 0,catalogs))),0),{ Target.DiskQuantum ?: 1024 })
MODIFY_REQUEST_EXPR_REQUESTMEMORY = quantize(RequestMemory,{ 128 })
MyAddress = "<127.0.0.1:13117?addrs=127.0.0.1-13117&alias=pool.test>"
MyCurrentTime = 1798556829
MyType = "Machine"
Name = "slot1@n6@pool.test"
NewDSlotNotMatch = 0
NextFetchWorkDelay = -1
NumDynamicSlots = 5
NumDynamicSlotsTime = 1798556805
NumDynamicSlotsValue = 6
OfflineUniverses = {  }
OpSys = "LINUX"
OwnedBy = "nobody"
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
StartdIpAddr = "<127.0.0.1:13117?addrs=127.0.0.1-13117&alias=pool.test>"
State = "Unclaimed"
TargetType = "Job"
TimeToLive = 2147483647
TotalCpus = 6.0
TotalDisk = 80445764
TotalGPUs = 4
TotalMemory = 32768
TotalSlotCpus = 6
TotalSlotDisk = 80445764.0
TotalSlotGPUs = 4
TotalSlotMemory = 32768
TotalSlots = 6
UidDomain = "pool.test"
Unhibernate = MY.MachineLastMatchTime =!= undefined
VirtualMemory = 24681188
WithinResourceLimits = MY.Cpus > 0 && TARGET.RequestCpus <= MY.Cpus && MY.Memory > 0 && TARGET.RequestMemory <= MY.Memory && MY.Disk > 0 && (TARGET.RequestDisk - ifthenelse(MappingMethod ?: "" != "Copy",ifthenelse(RequestedCatalogs =?= undefined || catalogs =?= undefined,0,sum(evalInEachContext(member(CatalogID,RequestedCatalogIDs) ? CatalogSize : 0,catalogs))),0)) <= MY.Disk && (TARGET.RequestGPUs =?= undefined || MY.GPUs >= TARGET.RequestGPUs)
