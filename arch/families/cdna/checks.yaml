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
