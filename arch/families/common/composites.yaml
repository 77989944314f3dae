# Counters that the profiler computes from others and writes beside the raw ones.
#   ratio  a ratio, mean or constant: a sum over dispatches means nothing
FETCH_SIZE: {unit: KiB, about: Data that the L2 cache read from the fabric.}
WRITE_SIZE: {unit: KiB, about: Data that the L2 cache wrote to the fabric.}
FetchSize: {unit: KiB, about: Another name for FETCH_SIZE.}
WriteSize: {unit: KiB, about: Another name for WRITE_SIZE.}
MemWrites32B: {unit: requests, about: "Writes to the fabric, counted in units of 32 bytes."}
WRITE_REQ_32B: {unit: requests, about: Another name for MemWrites32B.}
Wavefronts: {unit: waves, about: Waves launched.}
VALUInsts: {unit: instr/wave, ratio: true, about: Vector ALU instructions in an average wave.}
SALUInsts: {unit: instr/wave, ratio: true, about: Scalar ALU instructions in an average wave.}
VFetchInsts: {unit: instr/wave, ratio: true, about: "Vector loads in an average wave, without flat ones."}
VWriteInsts: {unit: instr/wave, ratio: true, about: "Vector stores in an average wave, without flat ones."}
SFetchInsts: {unit: instr/wave, ratio: true, about: Scalar loads in an average wave.}
FlatVMemInsts: {unit: instr/wave, ratio: true, about: "Flat instructions that reach memory, in an average wave."}
FlatLDSInsts: {unit: instr/wave, ratio: true, about: "Flat instructions that reach LDS, in an average wave."}
LDSInsts: {unit: instr/wave, ratio: true, about: "LDS instructions in an average wave, without flat ones."}
GDSInsts: {unit: instr/wave, ratio: true, about: GDS instructions in an average wave.}
GPUBusy: {unit: "%", ratio: true, about: Share of the cycles in which the GPU had work.}
GPU_UTIL: {unit: "%", ratio: true, about: Share of the cycles in which the GPU had work.}
VALUBusy: {unit: "%", ratio: true, about: Share of the time that the vector ALUs were working.}
SALUBusy: {unit: "%", ratio: true, about: Share of the time that the scalar ALUs were working.}
VALUUtilization: {unit: "%", ratio: true, about: Lanes active in an average vector instruction. Divergence lowers it.}
L2CacheHit: {unit: "%", ratio: true, about: L2 requests that hit.}
MemUnitBusy: {unit: "%", ratio: true, about: Share of the time that the vector memory unit was working or stalled.}
MemUnitStalled: {unit: "%", ratio: true, about: Share of the time that the vector memory unit was stalled.}
WriteUnitStalled: {unit: "%", ratio: true, about: Share of the time that L2 writes waited for the fabric.}
ALUStalledByLDS: {unit: "%", ratio: true, about: Share of the time that waves waited to issue an LDS instruction.}
LDSBankConflict: {unit: "%", ratio: true, about: Share of the time that LDS spent on bank conflicts.}
OccupancyPercent: {unit: "%", ratio: true, about: Resident waves as a share of the wave slots.}
MeanOccupancyPerCU: {unit: waves, ratio: true, about: Resident waves on an average CU.}
MeanOccupancyPerActiveCU: {unit: waves, ratio: true, about: Resident waves on an average CU that had work.}
LdsLatency: {unit: cycles, ratio: true, about: Mean time that an LDS instruction was in flight.}
SmemLatency: {unit: cycles, ratio: true, about: Mean time that a scalar memory instruction was in flight.}
VmemLatency: {unit: cycles, ratio: true, about: Mean time that a vector memory instruction was in flight.}
InstrFetchLatency: {unit: cycles, ratio: true, about: Mean time that an instruction fetch was in flight.}
CU_NUM: {unit: CUs, ratio: true, about: "The device's CU count, the same for every dispatch."}
SE_NUM: {unit: SEs, ratio: true, about: "The device's shader engine count, the same for every dispatch."}
SIMD_NUM: {unit: SIMDs, ratio: true, about: "The device's SIMD count, the same for every dispatch."}
MAX_WAVE_SIZE: {unit: lanes, ratio: true, about: "The device's wave size, the same for every dispatch."}
CP_UTIL: {unit: "%", ratio: true, about: Share of the active cycles in which the command processor had work.}
EA_UTIL: {unit: "%", ratio: true, about: Share of the active cycles in which the memory arbiter had work.}
GDS_UTIL: {unit: "%", ratio: true, about: Share of the active cycles in which the global data share had work.}
SPI_UTIL: {unit: "%", ratio: true, about: Share of the active cycles in which the workgroup manager had work.}
TA_UTIL: {unit: "%", ratio: true, about: Share of the active cycles in which some address unit had work.}
ValuPipeIssueUtil: {unit: "%", ratio: true, about: Share of the time that the vector ALUs were issuing.}
WAVE_DEP_WAIT: {unit: "%", ratio: true, about: Share of the waves' time spent waiting for a result.}
WAVE_ISSUE_WAIT: {unit: "%", ratio: true, about: Share of the waves' time spent waiting to issue.}
LdsUtil: {unit: "%", ratio: true, about: Share of the time that LDS was working.}
L0CacheHit: {unit: "%", ratio: true, about: Requests to the CUs' vector caches that hit.}
