block:
  id: 11
  busy: largest(running.valu, running.mfma_or_none, running.salu)
  leads: true
  title: Compute pipelines
  about: Arithmetic rates, and how busy the vector, matrix, scalar and branch pipelines were.

quantities:
  # The counters see instructions, so operation counts assume that every lane is active.
  lanes: 64
  valu_f16_flops:
    gfx90a: lanes * (SQ_INSTS_VALU_ADD_F16 + SQ_INSTS_VALU_MUL_F16 + 2 * SQ_INSTS_VALU_FMA_F16
      + SQ_INSTS_VALU_TRANS_F16)
  valu_f32_flops:
    gfx90a: lanes * (SQ_INSTS_VALU_ADD_F32 + SQ_INSTS_VALU_MUL_F32 + 2 * SQ_INSTS_VALU_FMA_F32
      + SQ_INSTS_VALU_TRANS_F32)
  valu_f64_flops:
    gfx90a: lanes * (SQ_INSTS_VALU_ADD_F64 + SQ_INSTS_VALU_MUL_F64 + 2 * SQ_INSTS_VALU_FMA_F64
      + SQ_INSTS_VALU_TRANS_F64)
  valu_flops: {gfx90a: valu_f16_flops + valu_f32_flops + valu_f64_flops}
  # No counter tells a packed FMA, which does two, from a plain one. It matters where FMAs are most of the work.
  fmas_may_be_packed:
    gfx90a: 2 * lanes * (SQ_INSTS_VALU_FMA_F16 + SQ_INSTS_VALU_FMA_F32) > valu_flops / 2
      and not surely(SQ_INSTS_VALU_FMA_F16 + SQ_INSTS_VALU_FMA_F32 < SQ_INSTS_VALU / 2)
      and not surely(mfma_wide_flops > valu_flops)
  valu_iops: {gfx90a: lanes * (SQ_INSTS_VALU_INT32 + SQ_INSTS_VALU_INT64)}
  valu_peak: 2 * lanes * cus * ghz
  # The matrix counters advance once for this many operations.
  ops_per_mop: 512
  mfma_f6f4_flops: {gfx950: ops_per_mop * SQ_INSTS_VALU_MFMA_MOPS_F6F4}
  mfma_f8_flops: {gfx942: ops_per_mop * SQ_INSTS_VALU_MFMA_MOPS_F8}
  mfma_f16_flops:
    gfx90a: first(ops_per_mop * SQ_INSTS_VALU_MFMA_MOPS_F16, MfmaFlopsF16)
  mfma_bf16_flops:
    gfx90a: first(ops_per_mop * SQ_INSTS_VALU_MFMA_MOPS_BF16, MfmaFlopsBF16)
  mfma_f32_flops:
    gfx90a: first(ops_per_mop * SQ_INSTS_VALU_MFMA_MOPS_F32, MfmaFlopsF32)
  mfma_f64_flops:
    gfx90a: first(ops_per_mop * SQ_INSTS_VALU_MFMA_MOPS_F64, MfmaFlopsF64)
  mfma_iops: {gfx90a: ops_per_mop * SQ_INSTS_VALU_MFMA_MOPS_I8}
  mfma_wide_flops: {gfx90a: mfma_f16_flops + mfma_bf16_flops + mfma_f32_flops + mfma_f64_flops}
  mfma_flops:
    gfx90a: mfma_wide_flops
    gfx942: mfma_wide_flops + mfma_f8_flops
    gfx950: mfma_wide_flops + mfma_f8_flops + mfma_f6f4_flops
  total_flops: {gfx90a: valu_flops + mfma_flops}
  mfma_f32_peak: 256 * cus * ghz
  mfma_tf32_peak: {gfx942: 1024 * cus * ghz, gfx950: unknown}
  mfma_f64_peak: {gfx90a: 256 * cus * ghz, gfx950: 128 * cus * ghz}
  mfma_16bit_peak: {gfx90a: 1024 * cus * ghz, gfx942: 2048 * cus * ghz, gfx950: 4096 * cus * ghz}
  mfma_8bit_peak: {gfx90a: 1024 * cus * ghz, gfx942: 4096 * cus * ghz, gfx950: 8192 * cus * ghz}
  issued_instructions: SQ_INSTS_VALU + SQ_INSTS_VMEM + SQ_INSTS_SALU + SQ_INSTS_SMEM + SQ_INSTS_LDS
    + SQ_INSTS_BRANCH + SQ_INSTS_SENDMSG + SQ_INSTS_VSKIPPED

metrics:
  valu.flops:
    name: VALU FLOP rate
    formula: valu_flops / ns
    unit: GFLOP/s
    peak: valu_peak
    doubts: &packed [[fmas_may_be_packed, "it may be half of the true figure, since a packed FMA does two and counts as one"]]
    about: Floating-point rate of the vector ALUs, counting masked lanes as if they worked. The peak is one
      unpacked FMA per lane and cycle.

  valu.iops:
    name: VALU integer rate
    formula: valu_iops / ns
    unit: GIOP/s
    peak: valu_peak
    about: Integer rate of the vector ALUs, counting masked lanes as if they worked. Index and address
      arithmetic is included.

  mfma.f8_flops:
    name: MFMA F8 FLOP rate
    formula: mfma_f8_flops / ns
    unit: GFLOP/s
    peak: mfma_8bit_peak
    about: Matrix core rate on 8-bit floats. The dense peak is twice that of 16-bit inputs.

  mfma.bf16_flops:
    name: MFMA BF16 FLOP rate
    formula: mfma_bf16_flops / ns
    unit: GFLOP/s
    peak: mfma_16bit_peak
    about: Matrix core rate on bfloat16 inputs, against the dense peak at the highest clock.

  mfma.f16_flops:
    name: MFMA F16 FLOP rate
    formula: mfma_f16_flops / ns
    unit: GFLOP/s
    peak: mfma_16bit_peak
    about: Matrix core rate on half-precision inputs, against the dense peak at the highest clock.

  mfma.f32_flops:
    name: MFMA F32 FLOP rate
    formula: mfma_f32_flops / ns
    unit: GFLOP/s
    peak: mfma_f32_peak
    about: Matrix core rate on single-precision inputs. 16-bit inputs have at least four times this peak.

  mfma.f64_flops:
    name: MFMA F64 FLOP rate
    formula: mfma_f64_flops / ns
    unit: GFLOP/s
    peak: mfma_f64_peak
    about: Matrix core rate on double-precision inputs. The peak is twice the vector ALUs' on CDNA 2 and 3,
      and equal to it on CDNA 4.

  mfma.f6f4_flops:
    name: MFMA F6/F4 FLOP rate
    formula: mfma_f6f4_flops / ns
    unit: GFLOP/s
    peak: 16384 * cus * ghz
    about: Matrix core rate on 6-bit and 4-bit floats, which share one counter and one peak.

  mfma.i8_iops:
    name: MFMA INT8 rate
    formula: mfma_iops / ns
    unit: GIOP/s
    peak: mfma_8bit_peak
    about: Matrix core rate on 8-bit integers, against the dense peak at the highest clock.

  cu.active:
    name: Active CUs
    formula: SQ_BUSY_CU_CYCLES / cycles
    unit: CUs
    peak: cus
    idle: no active cycles
    about: Mean number of CUs that held a wave. It falls short when the grid is small or a few workgroups
      finish late.

  cu.ipc:
    name: Instructions per cycle
    formula: SQ_INSTS / SQ_BUSY_CU_CYCLES
    unit: instr/cycle
    peak: 5
    idle: no CU was busy
    about: Instructions per cycle of a busy CU. Reaching 5 takes five waves issuing to different pipelines at
      once; pure vector code tops out near 1.

  cu.issued_ipc:
    name: IPC while issuing
    formula: issued_instructions / SQ_ACTIVE_INST_ANY
    unit: instr/cycle
    idle: no instructions issued
    about: Instructions per cycle in which a wave was executing, with waiting time left out. Instructions that
      take several issue slots lower it.

  salu.utilization:
    name: SALU utilization
    formula: first(100 * SQ_ACTIVE_INST_SCA / cu_cycles, over_time(SALUBusy))
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles in which the scalar unit was executing. A CU has only one, so heavy uniform
      arithmetic can hold up all four SIMDs.

  valu.utilization:
    name: VALU utilization
    formula: first(100 * SQ_ACTIVE_INST_VALU / cu_cycles, over_time(VALUBusy))
    unit: "%"
    peak: 100
    idle: no active cycles
    may_exceed: true
    about: Share of cycles in which the vector ALUs were executing, whatever the number of active lanes. Dual
      issue can take it past 100%.

  valu.co_issue:
    name: VALU co-issue efficiency
    formula:
      gfx950: 100 * SQ_ACTIVE_INST_VALU2 / rest(SQ_ACTIVE_INST_VALU, SQ_ACTIVE_INST_VALU2)
    unit: "%"
    peak: 100
    idle: no VALU instructions
    about: Share of the vector ALUs' issuing cycles in which two instructions went out together.

  vmem.utilization:
    name: VMEM utilization
    formula: {gfx90a: 100 * (SQ_ACTIVE_INST_FLAT + SQ_ACTIVE_INST_VMEM) / cu_cycles}
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles spent issuing vector memory instructions. The wait for their data is not included,
      so it stays low even when memory is the limit.

  branch.utilization:
    name: Branch utilization
    formula: {gfx90a: 100 * SQ_ACTIVE_INST_MISC / cu_cycles}
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles spent issuing branches and messages.

  valu.active_threads:
    name: VALU active threads
    formula: first(SQ_THREAD_CYCLES_VALU / SQ_ACTIVE_INST_VALU, wave_size * VALUUtilization / 100)
    unit: threads
    peak: wave_size
    idle: no VALU instructions
    about: Mean number of lanes enabled in a vector instruction. Divergent branches and partly filled waves
      lower it, at no saving in time.

  mfma.utilization:
    name: MFMA utilization
    formula:
      gfx90a: first(100 * SQ_VALU_MFMA_BUSY_CYCLES / (simds * cu_cycles), over_time(MfmaUtil))
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles in which the matrix cores, one for each SIMD, were working. A low value in a large
      GEMM means that operands arrive too slowly.

  mfma.instruction_cycles:
    name: Cycles per MFMA
    formula: {gfx90a: SQ_VALU_MFMA_BUSY_CYCLES / SQ_INSTS_MFMA}
    unit: cycles/instr
    idle: no MFMA instructions
    about: Cycles for which the average matrix instruction held its core. It follows from the tile shape and
      input type.

  vmem.latency:
    name: VMEM latency
    formula:
      gfx90a: first(SQ_INST_LEVEL_VMEM_ACCUM / SQ_INSTS_VMEM, VmemLatency)
    unit: cycles
    idle: no vector memory instructions
    about: Mean time from issuing a vector memory instruction to its completion, queueing included. Other
      waves or independent work must cover it.

  smem.latency:
    name: SMEM latency
    formula: {gfx90a: SQ_INST_LEVEL_SMEM_ACCUM / SQ_INSTS_SMEM}
    unit: cycles
    idle: no scalar memory instructions
    about: Mean time from issuing a scalar load to its completion. Most waves pay it at their start, to read
      the kernel's arguments.

  ops.flops:
    name: Floating-point operations
    formula: total_flops / norm
    doubts: *packed
    unit: ops per norm
    about: Vector and matrix floating-point operations of all precisions. A count above what the algorithm
      needs points to padding, masked lanes or recomputation.

  ops.iops:
    name: Integer operations
    formula: (valu_iops + mfma_iops) / norm
    unit: ops per norm
    about: Vector and matrix integer operations. Scalar ones are not included.

  ops.f8:
    name: F8 operations
    formula: mfma_f8_flops / norm
    unit: ops per norm
    about: Operations on 8-bit floats, all on the matrix cores.

  ops.f16:
    name: F16 operations
    formula: (valu_f16_flops + mfma_f16_flops) / norm
    unit: ops per norm
    about: Half-precision operations on the vector ALUs and matrix cores together.

  ops.bf16:
    name: BF16 operations
    formula: mfma_bf16_flops / norm
    unit: ops per norm
    about: Matrix operations on bfloat16. Element-wise bfloat16 code usually runs, and is counted, as single
      precision.

  ops.f32:
    name: F32 operations
    formula: (valu_f32_flops + mfma_f32_flops) / norm
    unit: ops per norm
    about: Single-precision operations on the vector ALUs and matrix cores together.

  ops.f64:
    name: F64 operations
    formula: (valu_f64_flops + mfma_f64_flops) / norm
    unit: ops per norm
    about: Double-precision operations on the vector ALUs and matrix cores together.

  ops.f6f4:
    name: F6/F4 operations
    formula: mfma_f6f4_flops / norm
    unit: ops per norm
    about: Operations on 6-bit and 4-bit floats, all on the matrix cores.

  ops.i8:
    name: INT8 operations
    formula: mfma_iops / norm
    unit: ops per norm
    about: Matrix operations on 8-bit integers.

tables:
  1:
    title: Compute speed of light
    about: Arithmetic rates against their peaks. The matrix rows share the same cores, so their shares of peak
      add up.
    rows:
      - valu.flops
      - valu.iops
      - mfma.f8_flops
      - mfma.bf16_flops
      - mfma.f16_flops
      - mfma.f32_flops
      - mfma.f64_flops
      - mfma.f6f4_flops
      - mfma.i8_iops

  2:
    title: Pipeline use
    about: How busy each pipeline was, averaged over all CUs including idle ones, and how long memory
      instructions took.
    rows:
      - cu.ipc
      - cu.issued_ipc
      - salu.utilization
      - valu.utilization
      - valu.co_issue
      - vmem.utilization
      - branch.utilization
      - valu.active_threads
      - mfma.utilization
      - mfma.instruction_cycles
      - vmem.latency
      - smem.latency

  3:
    title: Operation counts
    about: The arithmetic done, by type. A multiply-add counts as two, and every instruction as 64 active
      lanes.
    rows:
      - ops.flops
      - ops.iops
      - ops.f8
      - ops.f16
      - ops.bf16
      - ops.f32
      - ops.f64
      - ops.f6f4
      - ops.i8
