# The blocks of the chip that have performance counters.
#   registers      distinct events that one pass can count
#   instances      copies of the block that a counter can address; max_instances on the largest chip
#   highest_event  the last event number
#   streaming      the block's id in the streaming counter stream, which is global or per shader engine (se)
# A figure that is left out is not published.
blocks:
  ATC: {about: Address translation cache for system memory, registers: 4, highest_event: 23}
  ATC_L2: {about: Second level of the address translation cache, registers: 2, highest_event: 7}
  CB: {about: Colour buffer (graphics), registers: 4, instances: 4, streaming: [se, 0]}
  CP_PIPE_STATS: {about: Pipeline statistics kept by the command processor}
  CPC: {about: Command processor that decodes compute packets and launches kernels, registers: 2, streaming: [global, 1]}
  CPF: {about: Command processor that fetches packets from the queues, registers: 2, streaming: [global, 2]}
  CPG: {about: Command processor for graphics, registers: 2, streaming: [global, 0]}
  DB: {about: Depth buffer (graphics), registers: 4, instances: 4, streaming: [se, 1]}
  GCEA: {about: Arbiter between the L2 cache and the data fabric, registers: 2, instances: 16, highest_event: 76}
  GDS: {about: Data share that all CUs can reach, registers: 4, streaming: [global, 3]}
  GRBM: {about: Register bus manager that counts clock and busy cycles, registers: 2}
  GRBM_SE: {about: Busy cycles of each shader engine, registers: 4}
  HW_INFO: {about: Static facts about the hardware}
  IA: {about: Input assembler (graphics), registers: 4, streaming: [global, 6]}
  IOMMU_V2: {about: The host's I/O address translation}
  KERNEL_DRIVER: {about: Statistics kept by the kernel driver}
  MC_VM_L2: {about: Second-level cache of GPU page table entries, registers: 8, highest_event: 20}
  PA_SC: {about: Scan converter (graphics), registers: 8, streaming: [se, 4]}
  PA_SU: {about: Primitive setup (graphics), registers: 4, streaming: [se, 2]}
  RLC: {about: Microcontroller for power state and context switches, registers: 2, highest_event: 7}
  RMI: {about: Memory interface of the render back end (graphics), registers: 4, instances: 8}
  RPB: {about: Buffer for requests that leave for the host bus, registers: 4, highest_event: 62}
  SDMA: {about: Copy engines, registers: 2, instances: 2, max_instances: 8}
  SPI: {about: Workgroup manager that places waves on CUs, registers: 6, streaming: [se, 8]}
  SQ: {about: "Sequencer: waves, instructions, LDS, and the scalar and instruction caches", registers: 8, streaming: [se, 9]}
  SQ_CS: {about: Sequencer events of compute shaders alone}
  SQ_GS: {about: Sequencer events of geometry shaders alone (graphics)}
  SQ_HS: {about: Sequencer events of hull shaders alone (graphics)}
  SQ_PS: {about: Sequencer events of pixel shaders alone (graphics)}
  SQ_VS: {about: Sequencer events of vertex shaders alone (graphics)}
  SX: {about: Shader export (graphics), registers: 4, streaming: [se, 3]}
  TA: {about: Address unit of the vector memory path, registers: 2, instances: 16, streaming: [se, 5]}
  TCA: {about: Arbiter between the L1 caches and the L2 channels, registers: 4, instances: 2, streaming: [global, 5]}
  TCC: {about: L2 cache channels and their traffic to the fabric, registers: 4, instances: 16, streaming: [global, 4]}
  TCP: {about: Vector L1 cache, registers: 4, instances: 16, streaming: [se, 7]}
  TCS: {about: Texture cache path to system memory, streaming: [global, 7]}
  TD: {about: Data return unit of the vector memory path, registers: 2, instances: 16, streaming: [se, 6]}
  UMC: {about: Memory controllers, registers: 0, instances: 32, max_instances: 32, highest_event: 255}
  VGT: {about: Vertex grouper and tessellator (graphics), registers: 4, streaming: [se, 10]}
  WD: {about: Work distributor (graphics), registers: 4}

# Where a gfx9 chip differs from the table above. An architecture follows the nearest in its lineage.
gfx9:
  gfx908: {TCC: {instances: 32}}
  gfx942: {MC_VM_L2: {registers: 16}}

# Later chips have other blocks, of which only the registers are known.
later:
  - archs: [gfx1150, gfx1151, gfx1152, gfx1153]
    registers: {SQ: 8, TA: 2, TCP: 4, CPC: 2, SPI: 6, GRBM: 2, GCEA: 2, GL1A: 4, GL1C: 4, GL2A: 4, GL2C: 4}
  - archs: [gfx1250]
    registers:
      {SQ: 8, SQG: 8, TCP: 8, CPC: 2, CPF: 2, SPI: 6, GRBM: 2, GL1A: 4, GL1C: 4, GL2A: 4, GL2C: 4, CHA: 4, CHC: 4,
       GLARBA: 4, GLARBC: 4, UTCL1: 4, GCR: 2, GC_EA_SE: 2, GC_CANE: 1, SDMA: 6}
later_blocks:
  CHA: Arbiter of the cache hub
  CHC: Cache hub, the path to L2 for clients outside the shader engines
  GC_CANE: The graphics core's CANE interface
  GC_EA_SE: Fabric arbiter of each shader engine
  GCR: Cache flush and invalidation requests
  GL1A: Arbiter of the shader array's L1 cache
  GL1C: L1 cache of a shader array
  GL2A: Arbiter of the L2 cache
  GL2C: L2 cache channels
  GLARBA: Address side of the global arbiter
  GLARBC: Channel side of the global arbiter
  SQG: Sequencer events of a whole shader engine
  UTCL1: First-level address translation cache

# Counter prefixes that are not their block's name.
prefixes: {SQC: SQ, SP: SQ, TX: TCP}

# Reductions that are not named after their event, in the catalogue's spelling.
irregular: {TA_BUSY: TA_TA_BUSY, TCC_WRREQ_STALL: TCC_EA0_WRREQ_STALL}

# Counters that a busy kernel may well leave at 0. A zero elsewhere, over a whole run, suggests that the chip
# does not count the event. Each entry is a pattern for a part of the name.
often_zero: [
  '\[', ATOMIC, STALL, CONFLICT, SPILL, _FAIL, FULL, _LIM_, _IDLE, MISS, _HIT, _32B, _64B, _128B, BUBBLE,
  '_(UC|NC|CC|RW|NT)_', UNCACHED, STREAM, PROBE, EVICT, WRITEBACK, _WB, _INV, _GMI, _IO_, _GDS, LDS, MFMA,
  BUFFER, FLAT, _WR, WRITE, STORE, 'SQ_INSTS_(VALU_|BRANCH|SENDMSG|VSKIPPED|EXP|SMEM)', SQ_WAVES_,
  'SQ_(ACTIVE|WAIT)_INST_(MISC|EXP)', SQC_, 'SQ_.*SMEM', '^(CPC|CPF|SPI|TD)_', UTCL, VOLATILE, COALESC, TAGRAM,
  '_RD', READ, FETCH, Fetch, Write, Mfma, Stall, Hit, Lds, Flat, Gds]
