# How rocprofv3 derives its composite counters on these chips. One is worked out if the profile lacks it and has
# its inputs. common/composites.yaml describes them; `about` replaces that where the meaning differs here.
derived:
  GPUBusy: {formula: {gfx1030: device.utilization}}
  GPU_UTIL: {formula: {gfx1030: device.utilization}}
  CP_UTIL: {formula: {gfx1030: device.processor_busy, gfx1100: null}}
  EA_UTIL: {formula: {gfx1030: 100 * GRBM_EA_BUSY / cycles, gfx1100: null}}
  GDS_UTIL: {formula: {gfx1030: 100 * GRBM_GDS_BUSY / cycles, gfx1100: null}}
  SPI_UTIL: {formula: {gfx1030: spi.utilization, gfx1100: null}}
  TA_UTIL: {formula: {gfx1030: device.address_busy, gfx1100: null}}
  Wavefronts: {formula: {gfx1030: SQ_WAVES, gfx1201: null}}
  VALUInsts: {formula: {gfx1030: SQ_INSTS_VALU / SQ_WAVES}}
  SALUInsts: {formula: {gfx1030: SQ_INSTS_SALU / SQ_WAVES}}
  SFetchInsts: {formula: {gfx1030: SQ_INSTS_SMEM / SQ_WAVES}}
  GDSInsts: {formula: {gfx1030: SQ_INSTS_GDS / SQ_WAVES, gfx1201: null}}
  VALUBusy: &valu
    formula: {gfx1201: 100 * SQ_INST_CYCLES_VALU / (wgps * cycles)}
    about: Vector ALU cycles over those of the WGPs. A WGP has four SIMDs, so it can probably reach 400%.
  ValuPipeIssueUtil: *valu
  OccupancyPercent: {formula: {gfx1030: occupancy.achieved}}
  MeanOccupancyPerCU:
    formula: {gfx1030: SQ_LEVEL_WAVES_ACCUM / (cus * cycles), gfx1100: SQ_WAVE_CYCLES / (cus * cycles)}
  MeanOccupancyPerActiveCU:
    formula: {gfx1100: SQ_WAVE_CYCLES / SQ_BUSY_CYCLES}
    about: Resident waves on an average WGP that had work, which is two CUs.
  WAVE_DEP_WAIT: {formula: {gfx1030: wave.dependency_share}}
  WAVE_ISSUE_WAIT: {formula: {gfx1030: wave.issue_wait_share}}
  ALUStalledByLDS: {formula: {gfx1030: 400 * SQ_WAIT_INST_LDS / (SQ_WAVES * cycles), gfx1201: null}}
  LDSBankConflict:
    formula: {gfx1030: 100 * SQC_LDS_BANK_CONFLICT / SQC_LDS_IDX_ACTIVE}
    about: Share of LDS's active cycles that were bank conflicts.
  LdsUtil: {formula: {gfx1201: lds.utilization}}
  LdsLatency: {formula: {gfx1030: SQ_INST_LEVEL_LDS_ACCUM / SQ_INSTS_LDS, gfx1201: null}}
  MemUnitBusy: {formula: {gfx1030: 100 * TA_BUSY_max / cycles}}
  L0CacheHit: {formula: {gfx1201: 100 * (TCP_REQ - TCP_REQ_MISS) / TCP_REQ}}
  L2CacheHit: {formula: {gfx1030: 100 * GL2C_HIT / (GL2C_HIT + GL2C_MISS)}}
  FETCH_SIZE: {formula: {gfx1030: fabric_read_bytes / 1024}}
  FetchSize: {formula: {gfx1201: fabric_read_bytes / 1024}}
  WRITE_SIZE: {formula: {gfx1030: fabric_write_bytes / 1024, gfx1201: null}}
  WriteUnitStalled: {formula: {gfx1030: 100 * GL2C_WRREQ_STALL_max / cycles}}
