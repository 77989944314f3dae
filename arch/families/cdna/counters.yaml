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

# Where a chip differs from the table above. An architecture follows the nearest in its lineage.
chips:
  gfx908: {TCC: {instances: 32}}
  gfx942: {MC_VM_L2: {registers: 16}}

# First words of counter names that settle the block. An SQ event may begin like the block SQ_CS.
prefixes: {SQ: SQ, SQC: SQ}

# Reductions that are not named after their event, in the catalogue's spelling.
irregular: {TA_BUSY: TA_TA_BUSY, TCC_WRREQ_STALL: TCC_EA0_WRREQ_STALL}

# The events behind the profiler's composite counters, in the catalogue's spelling. An architecture follows the
# nearest in its lineage. A plan gives any other composite a pass of its own.
expansions:
  FETCH_SIZE:
    gfx90a: [TCC_EA0_RDREQ, TCC_EA0_RDREQ_32B]
    gfx942: [TCC_EA0_RDREQ, TCC_EA0_RDREQ_32B, TCC_BUBBLE]
    gfx950: []  # its definition depends on the ROCm release
  WRITE_SIZE:
    gfx90a: [TCC_EA0_WRREQ, TCC_EA0_WRREQ_64B]

# A level counter takes a second register to sum it. Whether two such pairs can share a pass is not known.
accumulators_per_pass: 1

# Work that one counter shows must move others. If one of `when` is above 0 and one of `moves` is 0 over the
# whole run, the chip probably does not count that event. For any counter not listed, 0 is a natural result.
expected:
  # Any wave takes cycles, runs instructions, and has them fetched from memory through L2.
  - when: [SQ_WAVES, SPI_CSN_WAVE, SPI_CS0_WAVE, SQ_INSTS, SQ_INSTS_VALU, TCC_REQ, TCC_HIT, TCC_MISS]
    moves: [GRBM_COUNT, GRBM_GUI_ACTIVE, GRBM_SPI_BUSY, CPC_CPC_STAT_BUSY, CPF_CPF_STAT_BUSY,
            SQ_CYCLES, SQ_BUSY_CYCLES, SQ_BUSY_CU_CYCLES, SQ_WAVES, SQ_WAVE_CYCLES, SQ_LEVEL_WAVES_ACCUM,
            SQ_INSTS, SQ_INSTS_VALU, SQ_ACTIVE_INST_ANY, SQ_ACTIVE_INST_VALU, SQ_THREAD_CYCLES_VALU,
            SQ_IFETCH, SQ_IFETCH_LEVEL_ACCUM, SQC_ICACHE_REQ, SPI_CSN_BUSY, SPI_CSN_WAVE,
            SPI_CSN_NUM_THREADGROUPS,
            TCC_CYCLE, TCC_BUSY, TCC_REQ, TCC_READ, TCC_HIT, TCC_MISS, TCC_EA0_RDREQ]
  - when: [SQ_INSTS_VMEM, TA_TOTAL_WAVEFRONTS, TCP_TOTAL_ACCESSES]
    moves: [SQ_INSTS_VMEM, SQ_INST_LEVEL_VMEM_ACCUM, TA_TA_BUSY, TA_TOTAL_WAVEFRONTS, TD_TD_BUSY, TCP_GATE_EN1,
            TCP_GATE_EN2, TCP_TOTAL_ACCESSES, TCP_TOTAL_CACHE_ACCESSES, TCP_UTCL1_REQUEST]
  - {when: [TCP_TOTAL_READ], moves: [TCP_TCC_READ_REQ]}
  - {when: [TCP_TOTAL_WRITE], moves: [TCP_TCC_WRITE_REQ, TCC_WRITE]}
  - {when: [TCP_TCC_READ_REQ], moves: [TCP_TOTAL_READ, TCP_TCC_READ_REQ_LATENCY, TCP_TCP_LATENCY]}
  - {when: [TCP_TCC_WRITE_REQ], moves: [TCP_TOTAL_WRITE, TCP_TCC_WRITE_REQ_LATENCY, TCC_WRITE]}
  - {when: [TCC_EA0_RDREQ], moves: [TCC_EA0_RDREQ_LEVEL]}
  - {when: [TCC_EA0_WRREQ], moves: [TCC_EA0_WRREQ_LEVEL]}
  - {when: [TCC_EA0_WRREQ_64B, TCC_NORMAL_WRITEBACK], moves: [TCC_EA0_WRREQ]}
  - {when: [SQ_INSTS_SMEM], moves: [SQC_DCACHE_REQ, SQ_INST_LEVEL_SMEM_ACCUM]}
  - {when: [SQ_LDS_BANK_CONFLICT], moves: [SQ_LDS_IDX_ACTIVE]}
  - {when: [SQ_INSTS_LDS], moves: [SQ_ACTIVE_INST_LDS, SQ_INST_LEVEL_LDS_ACCUM]}
  - {when: [SQ_INSTS_MFMA], moves: [SQ_VALU_MFMA_BUSY_CYCLES]}
