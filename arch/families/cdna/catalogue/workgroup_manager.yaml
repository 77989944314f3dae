block:
  id: 6
  title: Workgroup manager
  about: The unit (SPI) in each shader engine that finds a CU with room for a workgroup and starts its waves.

quantities:
  # CDNA 4 counts each of the four scheduler pipes separately.
  launched_waves: {gfx908: SPI_CSN_WAVE, gfx950: SPI_CS0_WAVE + SPI_CS1_WAVE + SPI_CS2_WAVE + SPI_CS3_WAVE}
  pipe_busy_cycles: {gfx908: SPI_CSN_BUSY, gfx950: SPI_CS0_BUSY + SPI_CS1_BUSY + SPI_CS2_BUSY + SPI_CS3_BUSY}
  pipe_fifo_full_cycles:
    gfx950: SPI_CS0_CRAWLER_STALL + SPI_CS1_CRAWLER_STALL + SPI_CS2_CRAWLER_STALL + SPI_CS3_CRAWLER_STALL
  pipe_cycles: pipes * ses * cycles
  manager_cycles: ses * GRBM_SPI_BUSY / xcds
  vgpr_setup_cycles: {gfx908: 4 * SPI_VWC_CSC_WR, gfx950: SPI_VWC0_VDATA_VALID_WR + SPI_VWC1_VDATA_VALID_WR}

metrics:
  device.utilization:
    name: GPU utilization
    formula: first(100 * GRBM_GUI_ACTIVE / GRBM_COUNT, GPU_UTIL, GPUBusy)
    unit: "%"
    peak: 100
    idle: no cycles counted
    about: Share of the measured cycles in which any part of the GPU was working. It says nothing about how
      much of the GPU that was.

  device.cus:
    name: CUs on the device
    formula: cus
    unit: CUs
    about: Compute units that the device, or its partition, offers to a kernel.

  launch.workgroups:
    name: Workgroups
    formula:
      gfx908: SPI_CSN_NUM_THREADGROUPS
      gfx950: SPI_CS0_NUM_THREADGROUPS + SPI_CS1_NUM_THREADGROUPS + SPI_CS2_NUM_THREADGROUPS
        + SPI_CS3_NUM_THREADGROUPS
    unit: workgroups
    about: Workgroups that the hardware started. Each runs on one CU, so fewer workgroups than CUs leaves some
      idle.

  spi.pipe_occupancy:
    name: Scheduler pipe occupancy
    formula:
      gfx950: SPI_CSQ_P0_OCCUPANCY + SPI_CSQ_P1_OCCUPANCY + SPI_CSQ_P2_OCCUPANCY + SPI_CSQ_P3_OCCUPANCY
    unit: wave
    about: The wave occupancy counters of the four scheduler pipes, added up. Use wavefront occupancy for the
      mean number of resident waves.

  spi.pipe_utilization:
    name: Scheduler pipe utilization
    formula: 100 * pipe_busy_cycles / pipe_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: How busy the scheduler pipes were, averaged over all of them. One queue uses one pipe, so a lone
      kernel stays at or under about 25%.

  spi.pipe_wave_utilization:
    name: Scheduler pipe with waves
    formula: {gfx950: 100 * SPI_CSC_WAVE_CNT_BUSY / pipe_cycles}
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of scheduler pipe cycles in which waves were in flight.

  spi.utilization:
    name: Workgroup manager busy
    formula: 100 * GRBM_SPI_BUSY / GRBM_GUI_ACTIVE
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of the kernel's cycles in which a workgroup manager had work. The rest is mostly launch and
      completion overhead.

  spi.engine_utilization:
    name: Shader engine utilization
    formula: 100 * SQ_BUSY_CYCLES / (ses * cycles)
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of the kernel's cycles in which a shader engine held waves, averaged over engines. It is low
      for small grids and long tails.

  cu.utilization:
    name: SIMD utilization
    formula: 100 * SQ_BUSY_CU_CYCLES / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of the kernel's cycles in which a CU had a wave on any of its SIMDs, averaged over CUs. A
      waiting wave counts too.

  spi.vgpr_setup:
    name: VGPR setup per wave
    formula: vgpr_setup_cycles / launched_waves
    unit: cycles/wave
    idle: no waves launched
    about: Cycles spent filling a new wave's vector registers with its work-item ids.

  spi.sgpr_setup:
    name: SGPR setup per wave
    formula: SPI_SWC_CSC_WR / launched_waves
    unit: cycles/wave
    idle: no waves launched
    about: Cycles spent filling a new wave's scalar registers with the argument pointer, workgroup ids and the
      like.

  spi.manager_not_scheduled:
    name: Not scheduled (manager)
    formula: 100 * SPI_RA_REQ_NO_ALLOC_CSN / manager_cycles
    unit: "%"
    peak: 100
    idle: the workgroup manager was never busy
    about: Share of the manager's cycles in which a workgroup was not placed because of a bottleneck in the
      manager itself.

  spi.pipe_not_scheduled:
    name: Not scheduled (pipe)
    formula: 100 * SPI_RA_REQ_NO_ALLOC / manager_cycles
    unit: "%"
    peak: 100
    idle: the workgroup manager was never busy
    about: Share of the manager's cycles in which a scheduler pipe asked to place a workgroup and was granted
      nothing.

  spi.pipe_fifo_full:
    name: Scheduler pipe FIFO full
    formula: 100 * pipe_fifo_full_cycles / manager_cycles
    unit: "%"
    peak: 100
    idle: the workgroup manager was never busy
    about: Share of the manager's cycles in which a pipe could not start waves because the queue that tracks
      them was full.

  spi.resource_stall:
    name: Launch stall on resources
    formula: 100 * SPI_RA_RES_STALL_CSN / manager_cycles
    unit: "%"
    peak: 100
    idle: the workgroup manager was never busy
    about: Share of the manager's cycles in which a workgroup waited because no CU had room. It is normal for
      a large grid; the rows below say what ran out.

  spi.scratch_stall:
    name: Launch stall on scratch
    formula: 100 * SPI_RA_TMP_STALL_CSN / manager_cycles
    unit: "%"
    peak: 100
    idle: the workgroup manager was never busy
    about: Share of the manager's cycles in which a workgroup waited for scratch memory. Spills, call stacks
      and indexed private arrays need scratch.

  spi.wave_slots_full:
    name: SIMD out of wave slots
    formula: 100 * SPI_RA_WAVE_SIMD_FULL_CSN / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: How often a SIMD refused a wave because every slot was taken. Such a SIMD is already at full
      occupancy.

  spi.vgprs_full:
    name: SIMD out of VGPRs
    formula: 100 * SPI_RA_VGPR_SIMD_FULL_CSN / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: How often a SIMD refused a wave for lack of vector registers. Fewer VGPRs and AGPRs per work-item
      would let more waves in.

  spi.sgprs_full:
    name: SIMD out of SGPRs
    formula: 100 * SPI_RA_SGPR_SIMD_FULL_CSN / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: How often a SIMD refused a wave for lack of scalar registers, which is rare on CDNA.

  spi.lds_full:
    name: CU out of LDS
    formula: 100 * quad_cycle * SPI_RA_LDS_CU_FULL_CSN / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: How often a CU refused a workgroup for lack of LDS. A smaller shared-memory tile would let more
      workgroups in.

  spi.barriers_full:
    name: CU out of barriers
    formula: 100 * quad_cycle * SPI_RA_BAR_CU_FULL_CSN / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: How often a CU refused a workgroup because its barriers were all taken. Each workgroup of several
      waves holds one.

  spi.workgroup_limit:
    name: CU at workgroup limit
    formula: 100 * quad_cycle * SPI_RA_TGLIM_CU_FULL_CSN / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: How often a CU refused a workgroup because it already held as many as it is allowed.

  spi.wave_limit:
    name: CU at wavefront limit
    formula: 100 * quad_cycle * SPI_RA_WVLIM_STALL_CSN / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: How often a launch waited on the configured limit of waves in flight. Expect 0 unless such a limit
      is set.

tables:
  1:
    title: Manager utilization
    about: How much of the GPU the dispatch kept supplied with waves, and what starting them cost.
    rows:
      - spi.pipe_occupancy
      - device.utilization
      - spi.pipe_utilization
      - spi.pipe_wave_utilization
      - spi.utilization
      - spi.engine_utilization
      - cu.utilization
      - launch.workgroups
      - wave.count
      - spi.vgpr_setup
      - spi.sgpr_setup

  2:
    title: Resource allocation
    about: Why workgroups had to wait for a CU. The largest of the per-resource rows points to what caps
      occupancy.
    rows:
      - spi.manager_not_scheduled
      - spi.pipe_not_scheduled
      - spi.pipe_fifo_full
      - spi.resource_stall
      - spi.scratch_stall
      - spi.wave_slots_full
      - spi.vgprs_full
      - spi.sgprs_full
      - spi.lds_full
      - spi.barriers_full
      - spi.workgroup_limit
      - spi.wave_limit
