block:
  id: 7
  title: Wavefronts
  about: What the kernel asked for at launch, and how its waves spent their time.

metrics:
  launch.grid_size:
    name: Grid size
    formula: grid_size
    unit: work items
    better: neither
    about: Work-items in the whole dispatch. In HIP terms it is blocks times threads per block, not the number
      of blocks.

  launch.workgroup_size:
    name: Workgroup size
    formula: workgroup_size
    unit: work items
    better: neither
    about: Work-items in one workgroup. A size that is not a multiple of 64 leaves lanes of its last wave
      unused.

  launch.vgprs:
    name: VGPRs
    formula: vgprs
    unit: registers
    better: neither
    about: Vector registers allocated to each work-item, rounded up to the allocation granule. The more a wave
      takes, the fewer fit on a SIMD.

  launch.agprs:
    name: AGPRs
    formula: agprs
    unit: registers
    better: neither
    about: Accumulation registers allocated to each work-item, for matrix results or spills. From CDNA 2 on
      they share one file with the VGPRs.

  launch.sgprs:
    name: SGPRs
    formula: sgprs
    unit: registers
    better: neither
    about: Scalar registers allocated to each wave, for values that all its lanes share. They seldom limit
      occupancy.

  launch.lds:
    name: LDS per workgroup
    formula: lds_bytes
    unit: bytes
    better: neither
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

  kernel.cycles:
    name: Kernel cycles
    formula: cycles
    unit: cycles
    better: lower
    about: Shader clock cycles for which the GPU was active. It includes some microseconds of overhead around
      the kernel, which distorts short ones.

  wave.count:
    name: Wavefronts
    formula: first(launched_waves, Wavefronts)
    unit: wavefronts
    better: neither
    about: Waves of 64 work-items that the dispatch started. Filling the GPU takes at least one for each of a
      CU's four SIMDs.

  wave.saved:
    name: Saved wavefronts
    formula: SQ_WAVES_SAVED
    unit: wavefronts
    better: lower
    about: Waves written out to memory by a context switch. Anything above 0 means that the kernel was
      preempted and its timing disturbed.

  wave.restored:
    name: Restored wavefronts
    formula: SQ_WAVES_RESTORED
    unit: wavefronts
    better: lower
    about: Waves brought back from memory after a context switch.

  wave.instructions:
    name: Instructions per wave
    formula: SQ_INSTS / SQ_WAVES
    unit: instr/wavefront
    better: neither
    idle: no waves
    about: Instructions of all kinds that the average wave executed. With very few, starting the wave costs as
      much as running it.

  wave.lifetime:
    name: Wave lifetime
    formula: quad_cycle * SQ_WAVE_CYCLES / SQ_WAVES
    unit: cycles
    better: neither
    idle: no waves
    about: Cycles for which the average wave stayed on its SIMD, running or waiting.

  wave.cycles:
    name: Wave cycles
    formula: quad_cycle * SQ_WAVE_CYCLES / norm
    unit: cycles per norm
    better: neither
    about: Resident time summed over all waves. It divides into dependency wait, issue wait and active cycles.

  wave.dependency_wait:
    name: Dependency wait cycles
    formula: quad_cycle * SQ_WAIT_ANY / norm
    unit: cycles per norm
    better: lower
    about: Wave time spent waiting for a memory result or a barrier. It does no harm while other waves keep
      the SIMD busy.

  wave.issue_wait:
    name: Issue wait cycles
    formula: quad_cycle * SQ_WAIT_INST_ANY / norm
    unit: cycles per norm
    better: lower
    about: Wave time with an instruction ready but not issued, because its pipeline was full or another wave
      was chosen.

  wave.active_cycles:
    name: Wave active cycles
    formula: quad_cycle * SQ_ACTIVE_INST_ANY / norm
    unit: cycles per norm
    better: neither
    about: Wave time spent executing instructions.

  wave.occupancy:
    name: Wavefront occupancy
    formula: first(SQ_LEVEL_WAVES_ACCUM / cycles, over_time(MeanOccupancyPerCU) * cus)
    unit: wavefronts
    peak: cus * waves_per_cu
    better: higher
    idle: no active cycles
    about: Mean number of waves resident on the whole GPU. More waves hide more latency, but a kernel that
      saturates a unit gains nothing from them.

  wave.occupancy_per_cu:
    name: Waves per busy CU
    formula: SQ_LEVEL_WAVES_ACCUM / SQ_BUSY_CU_CYCLES
    unit: wavefronts/CU
    better: higher
    idle: no CU was busy
    about: Mean number of waves on a CU while it had any. Idle CUs do not lower it, so it separates a resource
      limit from a small grid.

tables:
  1:
    title: Launch
    about: The size of the dispatch and the registers and memory that it reserved. These set the highest
      occupancy it can reach.
    rows:
      - launch.grid_size
      - launch.workgroup_size
      - wave.count
      - wave.saved
      - wave.restored
      - launch.vgprs
      - launch.agprs
      - launch.sgprs
      - launch.lds
      - launch.scratch

  2:
    title: Run time
    about: How long the kernel ran, and how its waves' time divides between working and waiting.
    rows:
      - kernel.time
      - kernel.cycles
      - wave.instructions
      - wave.cycles
      - wave.dependency_wait
      - wave.issue_wait
      - wave.active_cycles
      - wave.occupancy
