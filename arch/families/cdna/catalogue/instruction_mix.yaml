block:
  id: 10
  title: Instruction mix
  about: Instructions by pipeline and type, each counted once per wave however many lanes were active.

metrics:
  valu.instructions:
    name: VALU instructions
    formula: SQ_INSTS_VALU / norm
    unit: instructions per norm
    about: Vector ALU instructions, matrix instructions included.

  valu.non_mfma_instructions:
    name: VALU instr (without MFMA)
    formula:
      gfx90a: rest(SQ_INSTS_VALU, SQ_INSTS_MFMA) / norm
    unit: instructions per norm
    about: Ordinary per-lane instructions, which include moves, comparisons and address arithmetic as well as
      the kernel's mathematics.

  vmem.instructions:
    name: VMEM instructions
    formula: SQ_INSTS_VMEM / norm
    unit: instructions per norm
    about: Vector loads, stores and atomics on global, generic and scratch memory. Wider accesses move the
      same data in fewer.

  vmem.non_lds_instructions:
    name: VMEM instr (without LDS)
    formula:
      gfx90a: rest(SQ_INSTS_VMEM, SQ_INSTS_FLAT_LDS_ONLY) / norm
      gfx942: null
    unit: instructions per norm
    about: Vector memory instructions, leaving out generic ones whose addresses all fell in the LDS.

  mfma.instructions:
    name: MFMA instructions
    formula: {gfx90a: SQ_INSTS_MFMA / norm}
    unit: instructions per norm
    about: Matrix multiply-add instructions. A matrix kernel that shows 0 is not using the matrix cores.

  salu.instructions:
    name: SALU instructions
    formula: SQ_INSTS_SALU / norm
    unit: instructions per norm
    about: Scalar ALU instructions, which handle loop counters, uniform addresses and execution masks once for
      the whole wave.

  smem.instructions:
    name: SMEM instructions
    formula: SQ_INSTS_SMEM / norm
    unit: instructions per norm
    about: Scalar memory instructions, mostly loads of kernel arguments and of data that the compiler knows to
      be uniform.

  branch.instructions:
    name: Branch instructions
    formula: SQ_INSTS_BRANCH / norm
    unit: instructions per norm
    about: Jumps and conditional branches. Many per VALU instruction suggest short loops that could be
      unrolled.

  cu.gds_instructions:
    name: GDS instructions
    formula: SQ_INSTS_GDS / norm
    unit: instructions per norm
    about: Global data share and global wave sync instructions. Most HIP kernels have none.

  valu.int32_instructions:
    name: VALU INT32 instructions
    formula: {gfx90a: SQ_INSTS_VALU_INT32 / norm}
    unit: instructions per norm
    about: 32-bit integer instructions, which in a floating-point kernel are mostly index arithmetic.

  valu.int64_instructions:
    name: VALU INT64 instructions
    formula: {gfx90a: SQ_INSTS_VALU_INT64 / norm}
    unit: instructions per norm
    about: 64-bit integer instructions, usually pointer arithmetic. 32-bit offsets from a uniform base are
      cheaper.

  valu.f16_adds:
    name: VALU F16 adds
    formula: {gfx90a: SQ_INSTS_VALU_ADD_F16 / norm}
    unit: instructions per norm
    about: Half-precision additions and subtractions.

  valu.f16_multiplies:
    name: VALU F16 multiplies
    formula: {gfx90a: SQ_INSTS_VALU_MUL_F16 / norm}
    unit: instructions per norm
    about: Half-precision multiplications that were not fused with an addition.

  valu.f16_fmas:
    name: VALU F16 FMAs
    formula: {gfx90a: SQ_INSTS_VALU_FMA_F16 / norm}
    unit: instructions per norm
    about: Half-precision fused multiply-adds, worth two operations per lane.

  valu.f16_transcendentals:
    name: VALU F16 transcendentals
    formula: {gfx90a: SQ_INSTS_VALU_TRANS_F16 / norm}
    unit: instructions per norm
    about: Half-precision reciprocals, roots, exponentials, logarithms, sines and cosines.

  valu.f32_adds:
    name: VALU F32 adds
    formula: {gfx90a: SQ_INSTS_VALU_ADD_F32 / norm}
    unit: instructions per norm
    about: Single-precision additions and subtractions.

  valu.f32_multiplies:
    name: VALU F32 multiplies
    formula: {gfx90a: SQ_INSTS_VALU_MUL_F32 / norm}
    unit: instructions per norm
    about: Single-precision multiplications that were not fused with an addition.

  valu.f32_fmas:
    name: VALU F32 FMAs
    formula: {gfx90a: SQ_INSTS_VALU_FMA_F32 / norm}
    unit: instructions per norm
    about: Single-precision fused multiply-adds. They do two operations for the price of one, so peak rates
      need them.

  valu.f32_transcendentals:
    name: VALU F32 transcendentals
    formula: {gfx90a: SQ_INSTS_VALU_TRANS_F32 / norm}
    unit: instructions per norm
    about: Single-precision reciprocals, roots, exponentials, logarithms, sines and cosines. They are slower
      than an FMA, and each division needs one.

  valu.f64_adds:
    name: VALU F64 adds
    formula: {gfx90a: SQ_INSTS_VALU_ADD_F64 / norm}
    unit: instructions per norm
    about: Double-precision additions and subtractions. In a single-precision kernel, look for a literal
      without its f suffix.

  valu.f64_multiplies:
    name: VALU F64 multiplies
    formula: {gfx90a: SQ_INSTS_VALU_MUL_F64 / norm}
    unit: instructions per norm
    about: Double-precision multiplications that were not fused with an addition.

  valu.f64_fmas:
    name: VALU F64 FMAs
    formula: {gfx90a: SQ_INSTS_VALU_FMA_F64 / norm}
    unit: instructions per norm
    about: Double-precision fused multiply-adds, including those that divisions and math library calls expand
      to.

  valu.f64_transcendentals:
    name: VALU F64 transcendentals
    formula: {gfx90a: SQ_INSTS_VALU_TRANS_F64 / norm}
    unit: instructions per norm
    about: Double-precision reciprocal and square root estimates, which begin each division or sqrt.

  valu.conversions:
    name: VALU conversions
    formula: {gfx90a: SQ_INSTS_VALU_CVT / norm}
    unit: instructions per norm
    about: Conversions between number types. They take VALU time and add no FLOPs.

  mfma.i8_instructions:
    name: MFMA INT8 instructions
    formula: {gfx90a: SQ_INSTS_VALU_MFMA_I8 / norm}
    unit: instructions per norm
    about: Matrix instructions on 8-bit integers, which accumulate in 32 bits.

  mfma.f8_instructions:
    name: MFMA F8 instructions
    formula: {gfx942: SQ_INSTS_VALU_MFMA_F8 / norm}
    unit: instructions per norm
    about: Matrix instructions on 8-bit floats (FP8 or BF8).

  mfma.f16_instructions:
    name: MFMA F16 instructions
    formula: {gfx90a: SQ_INSTS_VALU_MFMA_F16 / norm}
    unit: instructions per norm
    about: Matrix instructions on half-precision inputs, which accumulate in single precision.

  mfma.bf16_instructions:
    name: MFMA BF16 instructions
    formula: {gfx90a: SQ_INSTS_VALU_MFMA_BF16 / norm}
    unit: instructions per norm
    about: Matrix instructions on bfloat16 inputs, which accumulate in single precision.

  mfma.f32_instructions:
    name: MFMA F32 instructions
    formula: {gfx90a: SQ_INSTS_VALU_MFMA_F32 / norm}
    unit: instructions per norm
    about: Matrix instructions on single-precision inputs.

  mfma.f64_instructions:
    name: MFMA F64 instructions
    formula: {gfx90a: SQ_INSTS_VALU_MFMA_F64 / norm}
    unit: instructions per norm
    about: Matrix instructions on double-precision inputs.

  mfma.f6f4_instructions:
    name: MFMA F6/F4 instructions
    formula: {gfx950: SQ_INSTS_VALU_MFMA_F6F4 / norm}
    unit: instructions per norm
    about: Matrix instructions on 6-bit or 4-bit floats.

tables:
  1:
    title: Instructions by pipeline
    about: Where the instruction stream went. Different pipelines can issue in the same cycle, from different
      waves.
    rows:
      - valu.non_mfma_instructions
      - vmem.non_lds_instructions
      - {metric: vmem.instructions, archs: [gfx942, gfx950]}
      - lds.instructions
      - mfma.instructions
      - salu.instructions
      - smem.instructions
      - branch.instructions

  2:
    title: VALU instructions
    about: Vector arithmetic by type. Moves, comparisons and some other instructions are in no row, so the
      rows fall short of the total.
    rows:
      - valu.int32_instructions
      - valu.int64_instructions
      - valu.f16_adds
      - valu.f16_multiplies
      - valu.f16_fmas
      - valu.f16_transcendentals
      - valu.f32_adds
      - valu.f32_multiplies
      - valu.f32_fmas
      - valu.f32_transcendentals
      - valu.f64_adds
      - valu.f64_multiplies
      - valu.f64_fmas
      - valu.f64_transcendentals
      - valu.conversions

  3:
    title: Vector memory instructions
    about: Global and generic accesses go through a pointer. Buffer accesses are spills and stack traffic, or
      loads that a tuned library wrote that way.
    rows:
      - vmem.global_instructions
      - vmem.global_reads
      - vmem.global_writes
      - vmem.global_atomics
      - vmem.buffer_instructions
      - vmem.buffer_coalescable
      - vmem.buffer_reads
      - vmem.buffer_writes
      - vmem.buffer_atomics

  4:
    title: Matrix instructions
    about: Matrix instructions by input type. Their shapes differ, so judge the work done by the FLOP rates.
    rows:
      - mfma.i8_instructions
      - mfma.f8_instructions
      - mfma.f16_instructions
      - mfma.bf16_instructions
      - mfma.f32_instructions
      - mfma.f64_instructions
      - mfma.f6f4_instructions
