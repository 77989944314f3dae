# common/checks.yaml explains the fields that it has too.
per_cycle:
  {GRBM_GUI_ACTIVE: xcds, GRBM_COUNT: xcds, GRBM_SPI_BUSY: xcds, CPC_CPC_STAT_BUSY: xcds, CPF_CPF_STAT_BUSY: xcds,
   SQ_CYCLES: ses, SQ_BUSY_CYCLES: ses, SQ_BUSY_CU_CYCLES: cus, TA_TA_BUSY_sum: cus, TD_TD_BUSY_sum: cus,
   TCP_GATE_EN1_sum: cus, TCP_GATE_EN2_sum: cus, TCC_CYCLE_sum: l2_channels, TCC_BUSY_sum: l2_channels}

# Likewise for counters of events, which say nothing of the time. An L2 channel takes one request in a cycle.
events_per_cycle:
  {TCC_REQ_sum: l2_channels, TCC_HIT_sum: l2_channels, TCC_MISS_sum: l2_channels, TCC_READ_sum: l2_channels,
   TCC_WRITE_sum: l2_channels, TCC_ATOMIC_sum: l2_channels, TCC_EA_RDREQ_sum: l2_channels,
   TCC_EA_WRREQ_sum: l2_channels, TCC_EA0_RDREQ_sum: l2_channels, TCC_EA0_WRREQ_sum: l2_channels}

# Each of the `counts` is at most the sum of `within`.
totals:
  - {counts: [TCC_HIT_sum, TCC_MISS_sum, TCC_READ_sum, TCC_WRITE_sum, TCC_ATOMIC_sum], within: [TCC_REQ_sum]}
  - {counts: [TCC_REQ_sum], within: [TCC_HIT_sum, TCC_MISS_sum]}
  - {counts: [TCC_EA0_RDREQ_32B_sum, TCC_EA0_RDREQ_64B_sum, TCC_EA0_RDREQ_128B_sum, TCC_EA0_RDREQ_DRAM_sum],
     within: [TCC_EA0_RDREQ_sum]}
  - {counts: [TCC_EA0_WRREQ_64B_sum, TCC_EA0_WRREQ_DRAM_sum], within: [TCC_EA0_WRREQ_sum]}
  - {counts: [TCP_TOTAL_READ_sum, TCP_TOTAL_WRITE_sum], within: [TCP_TOTAL_ACCESSES_sum]}
  - {counts: [TCP_UTCL1_TRANSLATION_HIT_sum, TCP_UTCL1_TRANSLATION_MISS_sum], within: [TCP_UTCL1_REQUEST_sum]}
  - {counts: [TA_BUFFER_WAVEFRONTS_sum, TA_FLAT_WAVEFRONTS_sum], within: [TA_TOTAL_WAVEFRONTS_sum]}
  - {counts: [SQC_ICACHE_HITS, SQC_ICACHE_MISSES], within: [SQC_ICACHE_REQ]}
  - {counts: [SQC_DCACHE_HITS, SQC_DCACHE_MISSES], within: [SQC_DCACHE_REQ]}
  - {counts: [SQ_INSTS_VALU, SQ_INSTS_SALU, SQ_INSTS_SMEM, SQ_INSTS_VMEM, SQ_INSTS_LDS], within: [SQ_INSTS]}
  - {counts: [SQ_LDS_BANK_CONFLICT], within: [SQ_LDS_IDX_ACTIVE]}

# Until May 2026, rocprofv3 gave half of all vector registers as VGPRs on these chips, and no AGPRs.
halved_registers: [gfx950]

# A launch fact that can be incomplete. It is doubted for a kernel in which one of the `signs` is above 0.
#   recorded  what the profile then gives: 0, or null
#   layouts   where it happens, if not in all
#   affects   the column that the doubt travels with
incomplete:
  lds_bytes:
    recorded: 0
    signs: [SQ_INSTS_LDS, SQ_LDS_IDX_ACTIVE, LDSInsts]
    layouts: [rocprofv3-csv]
    complete: [rocprofv3-json, rocpd]
    affects: lds_bytes
    what: LDS instructions with no LDS on record
    why: Dynamic LDS is missing from rocprofv3's CSV, but not from its JSON or rocpd
  agprs:
    recorded: null
    signs: [SQ_INSTS_MFMA, SQ_INSTS_VALU_MFMA_F16, SQ_INSTS_VALU_MFMA_BF16, SQ_INSTS_VALU_MFMA_F32,
      SQ_INSTS_VALU_MFMA_F64, SQ_INSTS_VALU_MFMA_I8, SQ_INSTS_VALU_MFMA_F8, SQ_INSTS_VALU_MFMA_F6F4,
      SQ_INSTS_VALU_MFMA_XF32, SQ_INSTS_VALU_MFMA_MOPS_F16, SQ_INSTS_VALU_MFMA_MOPS_BF16,
      SQ_INSTS_VALU_MFMA_MOPS_F32, SQ_INSTS_VALU_MFMA_MOPS_F64, SQ_INSTS_VALU_MFMA_MOPS_I8,
      SQ_INSTS_VALU_MFMA_MOPS_F8, SQ_INSTS_VALU_MFMA_MOPS_F6F4, SQ_INSTS_VALU_MFMA_MOPS_XF32,
      SQ_VALU_MFMA_BUSY_CYCLES, MfmaUtil]
    affects: vgprs
    what: matrix instructions with no AGPR count on record
    why: This profiler's release does not write it

# Counters that some releases of the profiler count too low, by architecture.
lower_limits:
  gfx950:
    counters: [FETCH_SIZE, FetchSize]
    note: FETCH_SIZE is a lower limit on this chip, as profilers from before 2026 give half of it
