block:
  id: 7
  busy: valu.issue_share
  title: Workgroup processors
  about: A WGP is two CUs that share LDS. What was launched on them, and what the waves ran and waited for.
  archs: [gfx1030]

metrics:
  wgp.utilization:
    name: WGP utilization
    formula: null
    unit: "%"
    peak: 100
    about: No counter tells how many of the WGPs had work.

  wave.count:
    name: Waves
    formula: SQ_WAVES_sum
    unit: wavefronts
    about: Waves that a dispatch started.

  wave.threads:
    name: Threads
    formula: SQ_ITEMS_sum
    unit: threads
    about: Work-items in those waves.

  wave.lifetime:
    name: Wave lifetime
    formula: SQ_WAVE_CYCLES_sum / SQ_WAVES_sum
    unit: cycles
    idle: no waves
    about: Cycles from an average wave's start to its end.

  wgp.instructions:
    name: All instructions
    formula: SQ_INSTS_ALL_sum / norm
    unit: instructions per norm
    about: Instructions of every kind, counted once for a wave.

  wgp.internal_instructions:
    name: Internal instructions
    formula: SQ_INSTS_INTERNAL_sum / norm
    unit: instructions per norm
    about: Waits, barriers and padding, which use no execution unit.

  valu.instructions:
    name: VALU instructions
    formula: SQ_INSTS_VALU_sum / norm
    unit: instructions per norm
    about: Vector arithmetic, with WMMA.

  salu.instructions:
    name: SALU instructions
    formula: SQ_INSTS_SALU_sum / norm
    unit: instructions per norm
    about: Arithmetic on values that a whole wave shares.

  smem.instructions:
    name: Scalar memory instructions
    formula: SQ_INSTS_SMEM_sum / norm
    unit: instructions per norm
    about: Loads of arguments and constants.

  valu.transcendentals:
    name: Transcendental instructions
    formula: SQ_INSTS_VALU_TRANS_sum / norm
    unit: instructions per norm
    about: Reciprocals, roots, logarithms and the like, which run at a lower rate.

  valu.dual_instructions:
    name: Dual-issue instructions
    formula: SQ_INSTS_DUAL_VALU_WAVE32_sum / norm
    unit: instructions per norm
    about: Pairs of vector operations issued as one. The data sheet's FP32 peak needs them.

  vmem.texture_instructions:
    name: Vector memory instructions
    formula: SQ_INSTS_TEX_sum / norm
    unit: instructions per norm
    about: Loads, stores and atomics that went to the address unit.

  lds.instructions:
    name: LDS instructions
    formula: SQ_INSTS_LDS_sum / norm
    unit: instructions per norm
    about: Accesses to shared memory, and shuffles between lanes.

  vmem.flat_instructions:
    name: Flat instructions
    formula: SQ_INSTS_FLAT_sum / norm
    unit: instructions per norm
    about: Accesses through a plain pointer.

  vmem.texture_loads:
    name: Vector loads
    formula: SQ_INSTS_TEX_LOAD_sum / norm
    unit: instructions per norm
    about: Loads that went to the address unit.

  vmem.texture_stores:
    name: Vector stores
    formula: SQ_INSTS_TEX_STORE_sum / norm
    unit: instructions per norm
    about: Stores that went to the address unit.

  vmem.flat_loads:
    name: Flat loads
    formula: SQ_INSTS_FLAT_LOAD_sum / norm
    unit: instructions per norm
    about: Loads through a plain pointer.

  vmem.flat_stores:
    name: Flat stores
    formula: SQ_INSTS_FLAT_STORE_sum / norm
    unit: instructions per norm
    about: Stores through a plain pointer.

  lds.direct_loads:
    name: LDS direct loads
    formula: SQ_INSTS_LDS_DIRECT_LOAD_sum / norm
    unit: instructions per norm
    about: Loads of one LDS value for all lanes. Compute kernels rarely have any.

  lds.parameter_loads:
    name: LDS parameter loads
    formula: SQ_INSTS_LDS_PARAM_LOAD_sum / norm
    unit: instructions per norm
    about: Loads of a pixel shader's inputs.

  lds.wave32_parameter_loads:
    name: LDS parameter loads in wave32
    formula: SQ_INSTS_WAVE32_LDS_PARAM_LOAD_sum / norm
    unit: instructions per norm
    about: Those of them in waves of 32 lanes.

  wave.fetch_share:
    name: Waiting for instructions
    formula: 100 * SQ_WAIT_IFETCH / SQ_WAVE_CYCLES
    unit: "%"
    peak: 100
    about: Share of the waves' time spent waiting for their next instruction to be fetched.

  wave.barrier_share:
    name: Waiting at barriers
    formula: 100 * SQ_WAIT_BARRIER / SQ_WAVE_CYCLES
    unit: "%"
    peak: 100
    about: Share of the waves' time spent waiting for the rest of their workgroup.

  wave.counter_share:
    name: Waiting for memory or LDS
    formula: 100 * SQ_WAIT_CNT_ANY / SQ_WAVE_CYCLES
    unit: "%"
    peak: 100
    about: Share of the waves' time spent in s_waitcnt, until a load or store was done.

tables:
  1:
    title: Utilization
    about: It is kept for its id.
    rows: [{metric: wgp.utilization, archs: [gfx1151]}]
  2:
    title: Launch
    about: The size of the dispatch, and what it reserved. SGPRs always read 128.
    rows: [launch.grid_size, launch.workgroup_size, launch.vgprs, launch.sgprs, launch.lds, launch.scratch]
  3:
    title: Waves
    about: What the launch became.
    rows: [wave.count, wave.threads]
  4:
    title: Lifetime
    about: How long a wave stays.
    rows: [wave.lifetime]
  5:
    title: Instruction mix
    about: What the waves ran.
    rows: [wgp.instructions, wgp.internal_instructions, valu.instructions, salu.instructions, smem.instructions,
      valu.transcendentals, valu.dual_instructions, vmem.texture_instructions, lds.instructions]
  6:
    title: Vector memory instructions
    about: By kind of access.
    rows: [vmem.flat_instructions, vmem.texture_loads, vmem.texture_stores, vmem.flat_loads, vmem.flat_stores]
  7:
    title: Special LDS instructions
    about: These belong to graphics.
    rows: [lds.direct_loads, lds.parameter_loads, lds.wave32_parameter_loads]
  9:
    title: Waits
    about: What the waves waited for. The first includes the others.
    rows: [wave.dependency_share, wave.fetch_share, wave.barrier_share, wave.counter_share]
  10:
    title: Instruction cache
    about: Whether the code fits.
    rows: [icache.strict_hit_rate]
  11:
    title: Scalar cache
    about: Whether the constants fit.
    rows: [scalar_cache.strict_hit_rate]
