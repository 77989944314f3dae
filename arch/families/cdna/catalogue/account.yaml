# Where a kernel's time went. docs/reference/findings.md explains the model, and what it rests on.
# Wave counters tick once per visit to a SIMD. A CU visits one SIMD a cycle, so they compare with CU cycles.

block: {id: 90}

quantities:
  # The profiler's overhead adds cycles that the kernel did not have.
  account.cycles: cus * least(cycles, ns * ghz)
  # Despite its name, SQ_BUSY_CU_CYCLES counts the SIMDs that hold a wave.
  account.total: largest(account.cycles, SQ_BUSY_CU_CYCLES)
  account.wave_time: SQ_ACTIVE_INST_ANY + SQ_WAIT_INST_ANY + SQ_WAIT_ANY
  account.occupied: unknown if surely(abs(account.wave_time / SQ_WAVE_CYCLES - 1) > 0.25)
    else 100 * SQ_BUSY_CU_CYCLES / account.total

  # The share of the SIMDs that the grid can keep busy, and the waves that fit on one.
  account.reach: min(launch.workgroups_per_cu / ceil(launch.workgroups_per_cu), launch.waves_per_simd, 1)
  account.fit: occupancy.waves_per_cu / simds
  account.launch_ns: 8000
  account.empty_most: largest(account.empty_grid, account.empty_resources, account.empty_launch, account.empty_tail)

  account.issued: first(SQ_ACTIVE_INST_VALU + SQ_ACTIVE_INST_SCA + SQ_ACTIVE_INST_LDS + SQ_ACTIVE_INST_VMEM
    + SQ_ACTIVE_INST_FLAT + SQ_ACTIVE_INST_MISC, SQ_ACTIVE_INST_ANY)

  # A queue's length grows as u * u / (1 - u) with its unit's busy share u.
  queued.mfma_share: {gfx908: 0, gfx90a: "min(largest(running.mfma, 0), 98)"}
  queued.valu_share: min(running.valu, 98)
  queued.salu_share: min(largest(running.salu, 0), 98)
  queued.lds_share: min(running.lds, 98)
  queued.memory_share: min(running.queue, 98)
  queued.mfma: queued.mfma_share * queued.mfma_share / (100 - queued.mfma_share)
  queued.valu: queued.valu_share * queued.valu_share / (100 - queued.valu_share)
  queued.salu: queued.salu_share * queued.salu_share / (100 - queued.salu_share)
  queued.lds: queued.lds_share * queued.lds_share / (100 - queued.lds_share)
  queued.memory: queued.memory_share * queued.memory_share / (100 - queued.memory_share)
  queued.all: queued.mfma + queued.valu + queued.salu + queued.lds + queued.memory

  # The share of the time with a result outstanding. The constants are nominal latencies, in cycles.
  awaited.memory: min(path.in_flight / 100, 1)
  awaited.lds: min(largest(running.lds / 100, 64 * SQ_INSTS_LDS / (quad_cycle * account.wave_time)), 1)
  awaited.scalar: min((50 * SQ_INSTS_SMEM + 500 * (SQC_DCACHE_MISSES + SQC_DCACHE_MISSES_DUPLICATE))
    / (quad_cycle * account.wave_time), 1)
  awaited.fetch: min(300 * (SQC_ICACHE_MISSES + SQC_ICACHE_MISSES_DUPLICATE) / (quad_cycle * account.wave_time), 1)
  awaited.all: awaited.memory + awaited.lds + largest(awaited.scalar, 0) + largest(awaited.fetch, 0)
  awaited.most: largest(awaited.memory, awaited.lds, awaited.scalar, awaited.fetch)

  launch.unfilled: first(account.empty + account.waiting, 100 * (1 - min(launch.workgroups_per_cu, 1)))
  account.on_memory: account.stalled_memory + account.waiting_memory

metrics:
  account.empty:
    <<: &share {unit: "%", peak: 100, steady: true, by_shape: true}
    name: Empty
    formula: 100 - account.occupied
    idle: &disagree its wave counters are 0, or their passes disagree by over 25%
    about: Time in which a SIMD holds no wave at all. With issuing, stalled and waiting it makes 100%.

  account.empty_grid:
    <<: [&estimate {estimate: true}, *share]
    name: "Empty: grid too small"
    part_of: account.empty
    formula: min(account.empty, 100 * (1 - account.reach))
    about: SIMDs that the grid never reaches, or leaves early because its workgroups do not divide evenly.

  account.empty_resources:
    <<: [*estimate, *share]
    name: "Empty: waves do not fit"
    part_of: account.empty
    formula: min(account.empty - account.empty_grid, 100 * largest(account.reach - account.fit, 0))
    about: SIMDs left empty because registers or LDS allow a CU fewer waves than it has SIMDs.

  account.empty_launch:
    <<: [*estimate, *share]
    name: "Empty: launch"
    part_of: account.empty
    formula: min(account.empty - account.empty_grid - account.empty_resources, 100 * account.launch_ns / ns)
    about: The few microseconds in which any kernel starts up and drains.

  account.empty_tail:
    <<: [*estimate, *share]
    name: "Empty: tail"
    part_of: account.empty
    formula: account.empty - account.empty_grid - account.empty_resources - account.empty_launch
    about: What nothing else explains. Usually a few long workgroups run on after the others have ended.

  account.issuing:
    <<: *share
    name: Issuing
    formula: account.occupied * SQ_ACTIVE_INST_ANY / account.wave_time
    idle: *disagree
    about: Time in which waves execute instructions.

  account.issuing_vector:
    <<: [&issuing {part_of: account.issuing}, *share]
    name: "Issuing: vector"
    formula: account.issuing * SQ_ACTIVE_INST_VALU / account.issued
    about: Executing vector and matrix instructions.

  account.issuing_scalar:
    <<: [*issuing, *share]
    name: "Issuing: scalar"
    formula: account.issuing * SQ_ACTIVE_INST_SCA / account.issued
    about: Executing scalar arithmetic and scalar loads.

  account.issuing_lds:
    <<: [*issuing, *share]
    name: "Issuing: LDS"
    formula: account.issuing * SQ_ACTIVE_INST_LDS / account.issued
    about: Issuing reads and writes of shared memory.

  account.issuing_memory:
    <<: [*issuing, *share]
    name: "Issuing: memory"
    formula: account.issuing * (SQ_ACTIVE_INST_VMEM + SQ_ACTIVE_INST_FLAT) / account.issued
    about: Issuing vector loads, stores and atomics.

  account.issuing_branch:
    <<: [*issuing, *share]
    name: "Issuing: branches"
    formula: account.issuing * SQ_ACTIVE_INST_MISC / account.issued
    about: Executing branches and messages.

  account.stalled:
    <<: *share
    name: Stalled
    formula: account.occupied * SQ_WAIT_INST_ANY / account.wave_time
    idle: *disagree
    about: Time in which waves are ready, but their pipe is taken. It need not be waste, since a GEMM near its peak
      spends most of its time queueing for the matrix cores.

  account.stalled_mfma:
    <<: [&stalled {part_of: account.stalled, idle: no unit was busy}, *estimate, *share]
    name: "Stalled: matrix cores"
    formula: {gfx90a: account.stalled * queued.mfma / queued.all + 0 * running.mfma}
    about: Queueing for the matrix cores. The stalled time is shared out by how busy each unit is.

  account.stalled_valu:
    <<: [*stalled, *estimate, *share]
    name: "Stalled: vector ALUs"
    formula: account.stalled * queued.valu / queued.all
    about: Queueing for the vector ALUs.

  account.stalled_salu:
    <<: [*stalled, *estimate, *share]
    name: "Stalled: scalar ALU"
    formula: account.stalled * queued.salu / queued.all + 0 * running.salu
    about: Queueing for the CU's one scalar unit.

  account.stalled_lds:
    <<: [*stalled, *estimate, *share]
    name: "Stalled: LDS"
    formula: account.stalled * queued.lds / queued.all
    about: Queueing for shared memory.

  account.stalled_lds_data:
    <<: [&stalled_lds {part_of: account.stalled_lds, idle: no LDS accesses}, *estimate, *share]
    name: "Stalled: LDS: moving data"
    formula: account.stalled_lds * (1 - lds.replay_share / 100)
    about: The part in which the LDS does useful work.

  account.stalled_lds_replays:
    <<: [*stalled_lds, *estimate, *share]
    name: "Stalled: LDS: replays"
    formula: account.stalled_lds * lds.replay_share / 100
    about: The part in which the LDS repeats accesses that conflict or are unaligned.

  account.stalled_memory:
    <<: [*stalled, *estimate, *share]
    name: "Stalled: memory"
    formula: account.stalled * queued.memory / queued.all
    about: Queueing to issue a load or a store, because the memory path is full.

  account.stalled_memory_l1:
    <<: [&stalled_memory {part_of: account.stalled_memory, idle: no vector memory instructions}, *estimate, *share]
    name: "Stalled: memory: L1 lookups"
    formula: account.stalled_memory * running.l1 / path.all
    about: &l1 The part in which L1 looks up lines. More or narrower instructions, and scattered lanes, raise it.

  account.stalled_memory_l2:
    <<: [*stalled_memory, *estimate, *share]
    name: "Stalled: memory: L2"
    formula: account.stalled_memory * path.l2 / path.all
    doubts: &with_fabric [[not known(path.fabric), "includes the fabric's part, whose counters were not collected"]]
    about: &l2 The part in which L1 waits for L2.

  account.stalled_memory_fabric:
    <<: [*stalled_memory, *estimate, *share]
    name: "Stalled: memory: HBM or beyond"
    formula: account.stalled_memory * path.fabric / path.all
    about: &fabric The part in which L2 in turn waits for the fabric, which leads to HBM, the host and other GPUs.

  account.stalled_memory_translation:
    <<: [*stalled_memory, *estimate, *share]
    name: "Stalled: memory: translation"
    formula: account.stalled_memory * path.translation / path.all
    about: &translation The part spent on TLB misses and page faults.

  account.stalled_memory_hits:
    <<: [*stalled_memory, *estimate, *share]
    name: "Stalled: memory: hit latency"
    formula: account.stalled_memory * (path.other - path.translation) / path.all
    about: &hits The part that even a hit in L1 takes to return.

  account.waiting:
    <<: *share
    name: Waiting
    formula: account.occupied * SQ_WAIT_ANY / account.wave_time
    idle: *disagree
    about: Time in which waves wait for a result or at a barrier. It costs nothing while other waves keep a unit full.

  account.waiting_memory:
    <<: [&waiting {part_of: account.waiting, idle: nothing was awaited}, *estimate, *share]
    name: "Waiting: memory"
    formula: account.waiting * awaited.memory / awaited.all
    about: Waiting for vector loads and stores. No counter sees barriers, which count as what the slowest wave awaits.

  account.waiting_memory_l1:
    <<: [&waiting_memory {part_of: account.waiting_memory, idle: no vector memory instructions}, *estimate, *share]
    name: "Waiting: memory: L1 lookups"
    formula: account.waiting_memory * running.l1 / path.all
    about: *l1

  account.waiting_memory_l2:
    <<: [*waiting_memory, *estimate, *share]
    name: "Waiting: memory: L2"
    formula: account.waiting_memory * path.l2 / path.all
    doubts: *with_fabric
    about: *l2

  account.waiting_memory_fabric:
    <<: [*waiting_memory, *estimate, *share]
    name: "Waiting: memory: HBM or beyond"
    formula: account.waiting_memory * path.fabric / path.all
    about: *fabric

  account.waiting_memory_translation:
    <<: [*waiting_memory, *estimate, *share]
    name: "Waiting: memory: translation"
    formula: account.waiting_memory * path.translation / path.all
    about: *translation

  account.waiting_memory_hits:
    <<: [*waiting_memory, *estimate, *share]
    name: "Waiting: memory: hit latency"
    formula: account.waiting_memory * (path.other - path.translation) / path.all
    about: *hits

  account.waiting_lds:
    <<: [*waiting, *estimate, *share]
    name: "Waiting: LDS"
    formula: account.waiting * awaited.lds / awaited.all
    about: Waiting for shared memory, and at the barriers around it.

  account.waiting_lds_data:
    <<: [&waiting_lds {part_of: account.waiting_lds, idle: no LDS accesses}, *estimate, *share]
    name: "Waiting: LDS: moving data"
    formula: account.waiting_lds * (1 - lds.replay_share / 100)
    about: The part in which the LDS does useful work.

  account.waiting_lds_replays:
    <<: [*waiting_lds, *estimate, *share]
    name: "Waiting: LDS: replays"
    formula: account.waiting_lds * lds.replay_share / 100
    about: The part in which the LDS repeats accesses that conflict or are unaligned.

  account.waiting_scalar:
    <<: [*waiting, *estimate, *share]
    name: "Waiting: scalar loads"
    formula: account.waiting * awaited.scalar / awaited.all
    about: Waiting for arguments and constants.

  account.waiting_fetch:
    <<: [*waiting, *estimate, *share]
    name: "Waiting: instruction fetch"
    formula: account.waiting * awaited.fetch / awaited.all
    about: Waiting for code that is not in the instruction cache.

tables:
  5:
    title: Account
    about: All of the kernel's time, without outlier calls. The largest part need not be the cause. ~ marks an estimate.
    rows: [account.empty, account.empty_grid, account.empty_resources, account.empty_launch, account.empty_tail,
      account.issuing, account.issuing_vector, account.issuing_scalar, account.issuing_lds, account.issuing_memory,
      account.issuing_branch,
      account.stalled, {metric: account.stalled_mfma, keep: true}, account.stalled_valu, account.stalled_salu,
      account.stalled_lds, account.stalled_lds_data, account.stalled_lds_replays,
      account.stalled_memory, account.stalled_memory_l1, account.stalled_memory_l2, account.stalled_memory_fabric,
      account.stalled_memory_translation, account.stalled_memory_hits,
      account.waiting, account.waiting_memory, account.waiting_memory_l1, account.waiting_memory_l2,
      account.waiting_memory_fabric, account.waiting_memory_translation, account.waiting_memory_hits,
      account.waiting_lds, account.waiting_lds_data, account.waiting_lds_replays, account.waiting_scalar,
      account.waiting_fetch]
