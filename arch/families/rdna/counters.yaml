# The counter blocks of the chips after gfx9, of which only the registers are known.
# cdna/counters.yaml explains the fields.
blocks:
  CHA: {about: Arbiter of the cache hub}
  CHC: {about: "Cache hub, the path to L2 for clients outside the shader engines"}
  CPC: {about: Command processor that decodes compute packets and launches kernels}
  CPF: {about: Command processor that fetches packets from the queues}
  GCEA: {about: Arbiter between the L2 cache and the data fabric}
  GCR: {about: Cache flush and invalidation requests}
  GC_CANE: {about: The graphics core's CANE interface}
  GC_EA_SE: {about: Fabric arbiter of each shader engine}
  GL1A: {about: Arbiter of the shader array's L1 cache}
  GL1C: {about: L1 cache of a shader array}
  GL2A: {about: Arbiter of the L2 cache}
  GL2C: {about: L2 cache channels}
  GLARBA: {about: Address side of the global arbiter}
  GLARBC: {about: Channel side of the global arbiter}
  GRBM: {about: Register bus manager that counts clock and busy cycles}
  SDMA: {about: Copy engines}
  SPI: {about: Workgroup manager that places waves on CUs}
  SQ: {about: "Sequencer: waves, instructions, LDS, and the scalar and instruction caches"}
  SQG: {about: Sequencer events of a whole shader engine}
  TA: {about: Address unit of the vector memory path}
  TCP: {about: Vector L1 cache}
  UTCL1: {about: First-level address translation cache}

# Each chip has just the blocks that it lists.
only_listed: true
chips:
  gfx1030:
    SQ: {registers: 8}
    TA: {registers: 2}
    TCP: {registers: 4}
    CPC: {registers: 2}
    SPI: {registers: 6}
    GRBM: {registers: 2}
    GCEA: {registers: 2}
    GL1A: {registers: 4}
    GL1C: {registers: 4}
    GL2A: {registers: 4}
    GL2C: {registers: 4}
  gfx1250:
    SQ: {registers: 8}
    SQG: {registers: 8}
    TCP: {registers: 8}
    CPC: {registers: 2}
    CPF: {registers: 2}
    SPI: {registers: 6}
    GRBM: {registers: 2}
    GL1A: {registers: 4}
    GL1C: {registers: 4}
    GL2A: {registers: 4}
    GL2C: {registers: 4}
    CHA: {registers: 4}
    CHC: {registers: 4}
    GLARBA: {registers: 4}
    GLARBC: {registers: 4}
    UTCL1: {registers: 4}
    GCR: {registers: 2}
    GC_EA_SE: {registers: 2}
    GC_CANE: {registers: 1}
    SDMA: {registers: 6}

prefixes: {SQC: SQ, SP: SQ, TX: TCP}

# Counters that only rocprof-compute defines. Its profiles are read, but a plan for a stock rocprofv3 leaves them out.
beyond_stock:
  gfx1250:
    GC_EA_SE_DRAM_RD_CMD_POP_sum GC_EA_SE_DRAM_WR_CMD_POP_sum GC_EA_SE_SARB_DRAM_RD_SIZE_REQ_sum
    GC_EA_SE_SARB_DRAM_WR_SIZE_REQ_sum GC_EA_SE_SARB_OUTSTANDING_DRAM_RD_sum GC_EA_SE_SARB_OUTSTANDING_DRAM_WR_sum
    SP_VALU_FLOPS_FP16_TRANS_sum SP_VALU_FLOPS_FP16_sum SP_VALU_FLOPS_FP32_TRANS_sum SP_VALU_FLOPS_FP32_sum
    SP_VALU_FLOPS_FP64_TRANS_sum SP_VALU_FLOPS_FP64_sum SP_VALU_IOPS_sum SQG_LEVEL_WGP_ACTIVE SQG_WAVE_CYCLES_sum
    SQ_INSTS_INTERNAL_sum SQ_VALU_WMMA_FLOP_FP64_sum SQ_VALU_WMMA_FLOP_I4_sum TX_VCA_CACHE_ATOMIC_BANDWIDTH_BYTES_sum
    TX_VCA_CACHE_LOAD_BANDWIDTH_BYTES_sum TX_VCA_CACHE_STORE_BANDWIDTH_BYTES_sum TX_VCA_LDS_LOAD_BANDWIDTH_BYTES_sum
    TX_VCA_LDS_STORE_BANDWIDTH_BYTES_sum TX_VMW_LDS_BANK_CONFLICT_sum TX_VMW_LDS_INPUT_ACTIVE_sum

expected:
  - {when: [SQ_WAVES], moves: [SPI_CSN_WAVE, SQ_WAVE_CYCLES, SQ_BUSY_CYCLES]}
  # Any wave runs vector instructions and has them fetched through GL2, so these need no witness.
  - {when: [], moves: [SQ_INSTS_VALU, GRBM_GUI_ACTIVE, GL2C_EA_RDREQ]}
  - {when: [], together: true, moves: [GL2C_HIT, GL2C_MISS]}
  - {when: [TCP_GL1_REQ_READ, SQ_INSTS_FLAT], moves: [TCP_REQ]}

# On these chips whole blocks stop counting at the usual power state, so one silent counter puts its block's
# other zeros in doubt, and those of the composite counters.
gating:
  architectures: [gfx11, gfx120]
  remedy: Set the performance level first, with `sudo amd-smi set -g N -l stable_std`, and back to `auto` afterwards.
