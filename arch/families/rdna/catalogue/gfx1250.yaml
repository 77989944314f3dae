block:
  id: 2
  leads: true
  title: Speed of light
  about: The main rates of every unit. Nothing here has been checked against a real profile.
  archs: [gfx1250]

metrics:
  valu.f16_flops:
    name: VALU FLOPs in FP16
    formula: {gfx1250: SP_VALU_FLOPS_FP16_sum / ns}
    unit: GFLOP/s
    about: Vector arithmetic in FP16.

  valu.f32_flops:
    name: VALU FLOPs in FP32
    formula: {gfx1250: SP_VALU_FLOPS_FP32_sum / ns}
    unit: GFLOP/s
    about: Vector arithmetic in FP32.

  valu.f64_flops:
    name: VALU FLOPs in FP64
    formula: {gfx1250: SP_VALU_FLOPS_FP64_sum / ns}
    unit: GFLOP/s
    about: Vector arithmetic in FP64.

  valu.iops:
    name: VALU integer rate
    formula: {gfx1250: SP_VALU_IOPS_sum / ns}
    unit: GIOP/s
    about: Vector arithmetic on integers.

  valu.f16_transcendental_flops:
    name: Transcendental FLOPs in FP16
    formula: {gfx1250: SP_VALU_FLOPS_FP16_TRANS_sum / ns}
    unit: GFLOP/s
    about: Roots, logarithms and the like in FP16.

  valu.f32_transcendental_flops:
    name: Transcendental FLOPs in FP32
    formula: {gfx1250: SP_VALU_FLOPS_FP32_TRANS_sum / ns}
    unit: GFLOP/s
    about: Roots, logarithms and the like in FP32.

  valu.f64_transcendental_flops:
    name: Transcendental FLOPs in FP64
    formula: {gfx1250: SP_VALU_FLOPS_FP64_TRANS_sum / ns}
    unit: GFLOP/s
    about: Roots, logarithms and the like in FP64.

  mfma.f64_flops:
    name: WMMA rate in FP64
    formula: {gfx1250: 64 * SQ_VALU_WMMA_FLOP_FP64_sum / ns}
    unit: GFLOP/s
    about: Matrix arithmetic on FP64 inputs. No peak is confirmed.

  mfma.f32_flops:
    name: WMMA rate in FP32
    formula: {gfx1250: 128 * SQ_VALU_WMMA_FLOP_FP32_sum / ns}
    unit: GFLOP/s
    about: Matrix arithmetic on FP32 inputs. No peak is confirmed.

  mfma.f16_flops:
    name: WMMA rate in FP16
    formula: {gfx1250: 2048 * SQ_VALU_WMMA_FLOP_FP16_sum / ns}
    unit: GFLOP/s
    about: Matrix arithmetic on FP16 inputs. No peak is confirmed.

  mfma.bf16_flops:
    name: WMMA rate in BF16
    formula: {gfx1250: 2048 * SQ_VALU_WMMA_FLOP_BF16_sum / ns}
    unit: GFLOP/s
    about: Matrix arithmetic on BF16 inputs. No peak is confirmed.

  mfma.f8_flops:
    name: WMMA rate in FP8
    formula: {gfx1250: 4096 * SQ_VALU_WMMA_FLOP_FP8_sum / ns}
    unit: GFLOP/s
    about: Matrix arithmetic on FP8 inputs. No peak is confirmed.

  mfma.f6_flops:
    name: WMMA rate in FP6
    formula: {gfx1250: 8192 * SQ_VALU_WMMA_FLOP_FP6_sum / ns}
    unit: GFLOP/s
    about: Matrix arithmetic on FP6 inputs. No peak is confirmed.

  mfma.f4_flops:
    name: WMMA rate in FP4
    formula: {gfx1250: 8192 * SQ_VALU_WMMA_FLOP_FP4_sum / ns}
    unit: GFLOP/s
    about: Matrix arithmetic on FP4 inputs. No peak is confirmed.

  mfma.i8_iops:
    name: WMMA rate in I8
    formula: {gfx1250: 4096 * SQ_VALU_WMMA_FLOP_I8_sum / ns}
    unit: GIOP/s
    about: Matrix arithmetic on I8 inputs. No peak is confirmed.

  mfma.i4_iops:
    name: WMMA rate in I4
    formula: {gfx1250: 8192 * SQ_VALU_WMMA_FLOP_I4_sum / ns}
    unit: GIOP/s
    about: Matrix arithmetic on I4 inputs. No peak is confirmed.

  cu.active:
    name: Active WGPs
    formula: {gfx1250: SQG_LEVEL_WGP_ACTIVE_ACCUM / SQG_CYCLES_sum}
    unit: WGPs
    peak: cus
    about: WGPs that had a wave at an average moment. This chip's tools call them CUs.

  wave.occupancy_per_cu:
    name: Resident waves per CU
    formula: {gfx1250: SQG_WAVE_CYCLES_sum / (cus * cycles)}
    unit: wavefronts/CU
    peak: waves_per_cu
    about: Waves on a CU at an average moment.

  lds.load_bandwidth:
    name: LDS load bandwidth
    formula: {gfx1250: TX_VCA_LDS_LOAD_BANDWIDTH_BYTES_sum / ns}
    unit: GB/s
    peak: 512 * cus * ghz
    about: Data read from shared memory.

  lds.store_bandwidth:
    name: LDS store bandwidth
    formula: {gfx1250: TX_VCA_LDS_STORE_BANDWIDTH_BYTES_sum / ns}
    unit: GB/s
    peak: 256 * cus * ghz
    about: Data written to shared memory.

  lds.conflicts_per_access:
    name: LDS conflicts per access
    formula:
      gfx1250: TX_VMW_LDS_BANK_CONFLICT_sum / (TX_VMW_LDS_INPUT_ACTIVE_sum - TX_VMW_LDS_BANK_CONFLICT_sum)
    unit: conflicts/access
    peak: 64
    better: lower
    idle: no LDS accesses
    about: Repeated cycles for each useful one.

  gl1.arbiter_busy:
    name: GL1 arbiter busy
    formula: {gfx1250: 100 * GL1A_BUSY_sum / GL1A_CYCLE_sum}
    unit: "%"
    peak: 100
    about: Share of the cycles in which it had a request to pass on.

  l2.bandwidth:
    name: GL2 bandwidth
    formula: {gfx1250: 256 * GL2C_REQ_sum / ns}
    unit: GB/s
    peak: 256 * l2_channels * ghz
    about: Requests to GL2, each taken as a whole line.

  fabric.read_latency:
    name: Memory read latency
    formula: {gfx1250: GC_EA_SE_SARB_OUTSTANDING_DRAM_RD_sum / GC_EA_SE_DRAM_RD_CMD_POP_sum}
    unit: cycles
    better: lower
    about: Mean time that a read spent beyond GL2.

  fabric.write_latency:
    name: Memory write latency
    formula: {gfx1250: GC_EA_SE_SARB_OUTSTANDING_DRAM_WR_sum / GC_EA_SE_DRAM_WR_CMD_POP_sum}
    unit: cycles
    better: lower
    about: Mean time until a write beyond GL2 was acknowledged.

  scalar_cache.bandwidth:
    name: Scalar cache bandwidth
    formula: {gfx1250: 64 * SQC_DCACHE_REQ_sum / ns}
    unit: GB/s
    peak: sqc_peak
    about: Requests to the scalar caches, each taken as a whole line.

  icache.bandwidth:
    name: Instruction cache bandwidth
    formula: {gfx1250: 64 * SQC_ICACHE_REQ_sum / ns}
    unit: GB/s
    peak: sqc_peak
    about: Instruction fetches, each taken as a whole line.

  icache.fetch_latency:
    name: Instruction fetch latency
    formula: {gfx1250: SQ_IFETCH_LEVEL_ACCUM / SQ_IFETCH_REQS_sum}
    unit: cycles
    better: lower
    about: Mean time that a fetch took.

tables:
  1:
    title: System speed of light
    about: Compute rates have no peaks, since the published figures disagree.
    rows: [valu.f16_flops, valu.f32_flops, valu.f64_flops, valu.iops, valu.f16_transcendental_flops,
      valu.f32_transcendental_flops, valu.f64_transcendental_flops, mfma.f64_flops, mfma.f32_flops,
      mfma.f16_flops, mfma.bf16_flops, mfma.f8_flops, mfma.f6_flops, mfma.f4_flops, mfma.i8_iops, mfma.i4_iops,
      cu.active, wgp.ipc, wave.occupancy_per_cu, lds.load_bandwidth, lds.store_bandwidth,
      lds.conflicts_per_access, l1.hit_rate, l1.bandwidth, gl1.arbiter_busy, l2.hit_rate, l2.bandwidth,
      fabric.read_bandwidth, fabric.write_bandwidth, fabric.read_latency, fabric.write_latency,
      scalar_cache.strict_hit_rate, scalar_cache.bandwidth, icache.strict_hit_rate, icache.bandwidth,
      icache.fetch_latency]
