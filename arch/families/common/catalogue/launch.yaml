# What follows from a dispatch's duration and launch shape, without a counter.

quantities:
  launched_workgroups: ceil(grid_size / workgroup_size)
  # Some chips run waves of two sizes.
  launch_wave_size: largest(wave_lanes, wave_size)
  # A workgroup stays on one WGP. Where there are none, that is a CU.
  wgp_cus: 1
  # The parts of a WGP that each hold their own workgroups.
  wgp_parts: 1
  wgps: cus / wgp_cus
  workgroups_per_wgp: launched_workgroups / wgps
  # A grid that reaches more of the chip than this nearly fills it.
  launch.few_workgroups: workgroups_per_wgp > 0 and workgroups_per_wgp <= 0.75
  # More workgroups cannot help a grid that already takes nearly all of the room that the chip has for them.
  launch.has_room: not surely(launch.rounds > 0.75)
  round_waste: ceil(launch.rounds) / launch.rounds
  cu_waste: ceil(workgroups_per_wgp) / workgroups_per_wgp
  # A family's occupancy model defines these. Without one, what rests on them is unknown.
  waves_per_workgroup: null
  cu_wave_slots: null
  resident_groups: null
  # The share of the time that a larger grid could put to use.
  launch.unfilled: 100 * (1 - min(workgroups_per_wgp, 1))
  # Whether the memory path is full, for a family that can tell.
  launch.queue_full: 0

metrics:
  launch.grid_size:
    name: Grid size
    formula: grid_size
    unit: work items
    about: Work-items in the whole dispatch. In HIP terms it is blocks times threads per block, not the number
      of blocks.

  launch.workgroup_size:
    name: Workgroup size
    formula: workgroup_size
    unit: work items
    about: Work-items in one workgroup. A size that is not a multiple of the wave size leaves lanes of its last wave
      unused.

  launch.vgprs:
    name: VGPRs
    formula: vgprs
    unit: registers
    about: Vector registers allocated to each work-item, rounded up to the allocation granule. The more a wave
      takes, the fewer fit on a SIMD.

  launch.agprs:
    name: AGPRs
    formula: agprs
    unit: registers
    about: Accumulation registers allocated to each work-item, for matrix results or spills. From CDNA 2 on
      they share one file with the VGPRs.

  launch.sgprs:
    name: SGPRs
    formula: sgprs
    unit: registers
    about: Scalar registers allocated to each wave, for values that all its lanes share. They seldom limit
      occupancy.

  launch.lds:
    name: LDS per workgroup
    formula: lds_bytes
    unit: bytes
    about: Shared memory allocated to each workgroup. The workgroups on a CU divide its LDS, so this can cap
      occupancy.

  launch.scratch:
    name: Scratch per work-item
    formula: scratch_bytes
    unit: bytes/workitem
    better: lower
    about: Private memory for spills, call stacks and indexed local arrays. It lives in device memory and is
      far slower than registers.

  kernel.time:
    name: Kernel time
    formula: ns
    unit: ns
    better: lower
    about: Time from the start of the dispatch to its end. Counter collection runs kernels one at a time, so
      it can differ from an unprofiled run.

  launch.workgroups_per_cu:
    name: Launched workgroups per CU
    formula: ceil(grid_size / workgroup_size) / cus
    unit: workgroups
    by_shape: true
    about: The grid's workgroups over the CUs. Below 1, some CUs have nothing to do for the whole kernel.

  launch.waves_per_simd:
    name: Launched waves per SIMD
    formula: launched_workgroups * waves_per_workgroup / (cus * simds)
    unit: waves
    by_shape: true
    about: The grid's waves over the SIMDs. Below 2, a SIMD has no other wave to run while one waits.

  launch.lane_fill:
    name: Lanes filled by the workgroup
    formula: 100 * workgroup_size / round_up(workgroup_size, launch_wave_size)
    unit: "%"
    peak: 100
    by_shape: true
    about: A workgroup is padded to whole waves, and the lanes of the padding stay idle throughout.

  launch.rounds:
    name: Rounds of workgroups
    formula: launched_workgroups / (wgps * resident_groups)
    unit: rounds
    by_shape: true
    idle: the launch's registers are not recorded
    about: How many times the grid fills the GPU. At 1.1, a second round runs on a GPU that is nine tenths empty.

  occupancy.waves_per_cu:
    name: Theoretical waves per CU
    formula: resident_groups * waves_per_workgroup / wgp_cus
    unit: waves
    peak: cu_wave_slots
    by_shape: true
    idle: the launch's registers are not recorded
    about: Waves that fit on one CU at once, given the kernel's registers, LDS and workgroup size.

  occupancy.theoretical:
    name: Theoretical occupancy
    formula: 100 * occupancy.waves_per_cu / cu_wave_slots
    unit: "%"
    peak: 100
    by_shape: true
    idle: the launch's registers are not recorded
    about: Share of a CU's wave slots that this launch can fill. More waves hide more latency, but a kernel that
      already saturates a unit gains nothing from them.
