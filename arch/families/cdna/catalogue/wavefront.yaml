block:
  id: 7
  busy: occupancy.achieved
  title: Wavefronts
  about: What the kernel asked for at launch, and how its waves spent their time.

metrics:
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
    idle: no waves
    about: Instructions of all kinds that the average wave executed. With very few, starting the wave costs as
      much as running it.

  wave.lifetime:
    name: Wave lifetime
    formula: quad_cycle * SQ_WAVE_CYCLES / SQ_WAVES
    unit: cycles
    idle: no waves
    about: Cycles for which the average wave stayed on its SIMD, running or waiting.

  wave.cycles:
    name: Wave cycles
    formula: quad_cycle * SQ_WAVE_CYCLES / norm
    unit: cycles per norm
    about: Resident time summed over all waves. It divides into dependency wait, issue wait and active cycles.

  wave.dependency_wait:
    name: Dependency wait cycles
    formula: quad_cycle * SQ_WAIT_ANY / norm
    unit: cycles per norm
    about: Wave time spent waiting for a memory result or a barrier. It does no harm while other waves keep
      the SIMD busy.

  wave.issue_wait:
    name: Issue wait cycles
    formula: quad_cycle * SQ_WAIT_INST_ANY / norm
    unit: cycles per norm
    about: Wave time with an instruction ready but not issued, because its pipeline was full or another wave
      was chosen.

  wave.active_cycles:
    name: Wave active cycles
    formula: quad_cycle * SQ_ACTIVE_INST_ANY / norm
    unit: cycles per norm
    about: Wave time spent executing instructions.

  wave.occupancy:
    name: Wavefront occupancy
    formula: first(SQ_LEVEL_WAVES_ACCUM / cycles, over_time(MeanOccupancyPerCU) * cus)
    unit: wavefronts
    peak: cus * waves_per_cu
    idle: no active cycles
    about: Mean number of waves resident on the whole GPU. More waves hide more latency, but a kernel that
      saturates a unit gains nothing from them.

  wave.occupancy_per_cu:
    name: Waves per busy CU
    formula: SQ_LEVEL_WAVES_ACCUM / SQ_BUSY_CU_CYCLES
    unit: wavefronts/CU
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
