# What the causes go by: how busy each unit is while it has waves, and what the memory path does.

block: {id: 90}

quantities:
  # The time in which a SIMD holds a wave, and the estimated time in which a CU does.
  running.simd_time: first(SQ_BUSY_CU_CYCLES, account.cycles)
  running.cu_time: least(account.total, largest(TD_TD_BUSY_sum,
    running.simd_time / least(1, account.fit, launch.waves_per_simd / least(1, launch.workgroups_per_cu))))
  # L2 and the fabric serve the whole GPU, so only the launch is taken out of their time.
  running.started: 1 - min(largest(account.empty_launch, 0), 50) / 100
  running.l1_cycles: largest(TCP_TOTAL_CACHE_ACCESSES_sum, TCP_TOTAL_ACCESSES_sum / 4)
  running.mfma_or_none: {gfx908: unknown, gfx90a: running.mfma}
  running.data_units: largest(running.lds, running.l1, running.l2, running.hbm)
  # An arithmetic pipe that is not full is not the limit while the waves mostly wait.
  running.lead: largest(running.data_units,
    unknown if surely(running.busiest < 80 and running.waiting > 200 / 3) else running.busiest)
  # Passes that saw different runs give more waves than a SIMD holds, or more stalls than cycles.
  running.impossible: surely(running.waves > 1.1 * cu_wave_slots / simds) or surely(path.pending > 110)
  # What a diff leads with.
  running.factored: running.busiest if surely(running.busiest >= 80) else running.known_queue if launch.queue_full
    else running.busiest if surely(running.busiest >= 60) else running.known_queue if running.known_queue >= 60 else unknown
  running.known_queue: first(running.queue, unknown)
  launch.queue_full: surely(running.queue >= 80)

  path.tags: 100 * (TCP_READ_TAGCONFLICT_STALL_CYCLES_sum + first(TCP_WRITE_TAGCONFLICT_STALL_CYCLES_sum, 0))
    / running.cu_time
  path.lookups: running.l1 + largest(path.tags, 0)
  path.fabric_cycles: TCC_EA0_RDREQ_LEVEL_sum + TCC_EA0_WRREQ_LEVEL_sum
  path.l2_latency: 200
  path.fabric_part: path.fabric_cycles / (path.fabric_cycles + path.l2_latency * l1_to_l2_requests)
  path.fabric: path.pending * path.fabric_part
  path.l2: path.pending - largest(path.fabric, 0)
  path.other: max(path.in_flight - running.l1 - path.pending, 0)
  path.all: running.l1 + path.pending + path.other
  path.scattered: path.spread >= 3 or path.spread >= 2 and path.lookups >= 50
  path.l2_bytes: first(l1_to_l2_bytes, l2_line_bytes * TCC_REQ_sum)
  # Each wave stores enough to fill its scratch, and the data does not go on to memory as results would.
  path.spilling: TD_STORE_WAVEFRONT_sum / first(SQ_WAVES, launched_workgroups * waves_per_workgroup) >= scratch_bytes / 16
    and scratch_bytes > 0 and vmem.store_share >= 20 and path.l2_bytes >= fabric_bytes
  # Every kernel reads a few kilobytes of arguments from uncached host memory.
  path.remote: far_share >= 0.2 and far_share * fabric_bytes > 262144 and far_share * fabric_bytes / ns > 1
  # Later chips cannot count flat instructions that reach LDS, which show as lookups that never happen.
  path.flat_lds: first(SQ_INSTS_FLAT_LDS_ONLY / TA_TOTAL_WAVEFRONTS_sum >= 0.25,
    path.spread < 0.5 and valu.active_threads >= 48 and running.lds >= 10 and running.l1 >= 30)
  lds.size_unknown: lds_bytes == 0 and SQ_INSTS_LDS > 0

metrics:
  running.mfma:
    <<: &busy {unit: "%", peak: 100, steady: true, by_shape: true, may_exceed: true}
    name: Matrix cores busy
    formula:
      gfx90a: first(100 * SQ_VALU_MFMA_BUSY_CYCLES / (simds * running.simd_time), mfma.utilization)
    about: Share of the time in which a SIMD holds a wave that its matrix core works.

  running.valu:
    <<: *busy
    name: Vector ALUs busy
    formula: first(100 * SQ_ACTIVE_INST_VALU / running.simd_time, valu.utilization)
    about: Share of the time in which a SIMD holds a wave that its vector ALU works. On MI300 it can pass 100%.

  running.salu:
    <<: *busy
    name: Scalar ALU busy
    formula: first(100 * SQ_ACTIVE_INST_SCA / running.simd_time, salu.utilization)
    about: Share of the time in which a SIMD holds a wave that the scalar unit works for it.

  running.lds:
    <<: *busy
    name: LDS busy
    formula: 100 * SQ_LDS_IDX_ACTIVE / running.cu_time
    about: Share of the time in which a CU holds a wave that its shared memory works, replays included.

  running.l1:
    <<: *busy
    name: L1 busy
    formula: 100 * running.l1_cycles / running.cu_time
    about: Share of the time in which a CU holds a wave that its L1 looks up tags or takes addresses.

  running.l2:
    <<: *busy
    name: L2 busy
    formula: l2.bandwidth_utilization / running.started
    about: L2 requests as a share of their peak, once the kernel has started.

  running.hbm:
    <<: *busy
    name: HBM busy
    formula: hbm.utilization / running.started
    about: Fabric traffic as a share of the memory's peak, once the kernel has started.

  running.busiest:
    <<: *busy
    name: Busiest unit
    formula: largest(running.mfma_or_none, running.valu, running.salu, running.data_units)
    about: The highest of the units' busy shares. Below 60%, waits and not throughput decide the time.

  running.queue:
    <<: *busy
    name: Memory queue full
    formula: 100 * TA_TA_BUSY_sum / running.cu_time
    about: Share of the time that the address unit holds an instruction, even a blocked one. From 80% the memory
      path is full, whatever the bandwidths say, and more waves cannot help.

  running.waiting:
    <<: *busy
    name: Wave time spent waiting
    formula: 100 * SQ_WAIT_ANY / account.wave_time
    about: Share of an average wave's life that it waits for a result or at a barrier.

  running.waves:
    name: Waves on a busy SIMD
    formula: account.wave_time / SQ_BUSY_CU_CYCLES
    unit: waves
    steady: true
    about: The waves that a SIMD holds while it holds any. They are what hides one wave's wait.

  path.in_flight:
    <<: *busy
    name: Memory access in flight
    formula: 100 * TD_TD_BUSY_sum / running.cu_time
    about: Share of the time that a CU has a vector load or store outstanding.

  path.pending:
    <<: *busy
    name: L1 waiting for L2
    formula: 100 * TCP_PENDING_STALL_CYCLES_sum / running.cu_time
    about: Share of the time that L1, which works in order, is held up by a miss, a write or an atomic.

  path.translation:
    <<: *busy
    name: Time in address translation
    formula: path.other if surely(path.other / 100 * running.cu_time / TA_TOTAL_WAVEFRONTS_sum >= 300)
      or surely(path.tlb_misses >= 5) else 0 * path.other
    estimate: true
    about: Time in flight that neither L1 nor L2 explains, when it is too long for hits or the TLB misses often.

  path.tlb_misses:
    name: TLB requests that miss
    formula: 100 * TCP_UTCL1_TRANSLATION_MISS_sum / TCP_UTCL1_REQUEST_sum
    unit: "%"
    peak: 100
    idle: no translation requests
    about: Misses in the CU's own TLB. The rate alone proves nothing, since tuned GEMMs reach several percent.

  path.spread:
    name: Lines touched over ideal
    formula: 4 * TCP_TOTAL_CACHE_ACCESSES_sum / TCP_TOTAL_ACCESSES_sum
    unit: ×
    idle: no vector memory instructions
    about: Cache lookups over those that neighbouring addresses would need. 1 is coalesced, and 4 fully scattered.

  path.narrow:
    name: Narrow memory instructions
    formula: 100 * max(min((64 - TCP_TOTAL_ACCESSES_sum / TA_TOTAL_WAVEFRONTS_sum) / 48, 1), 0)
    unit: "%"
    peak: 100
    idle: no vector memory instructions
    about: Share of the memory instructions that are coalesced and move at most 4 bytes for each lane.

  vmem.store_share:
    name: Stores among memory instructions
    formula: 100 * TD_STORE_WAVEFRONT_sum / TA_TOTAL_WAVEFRONTS_sum
    unit: "%"
    peak: 100
    idle: no vector memory instructions
    about: In a kernel with scratch, a high share suggests that registers are being spilled.

  lds.replay_share:
    name: LDS cycles that are replays
    formula: min(100, 100 * (SQ_LDS_BANK_CONFLICT + largest(SQ_LDS_UNALIGNED_STALL, 0) + largest(SQ_LDS_ADDR_CONFLICT, 0))
      / SQ_LDS_IDX_ACTIVE)
    unit: "%"
    peak: 100
    idle: no LDS accesses
    about: Cycles spent repeating accesses that met in a bank or at an address, or were unaligned.

  lds.conflict_time:
    name: Time lost to LDS conflicts
    formula: 100 * SQ_LDS_BANK_CONFLICT / (cus * ghz * ns)
    unit: "%"
    peak: 100
    about: Bank conflicts as a share of all CUs' cycles at the top clock. It needs no other counter.

  lds.unaligned_share:
    name: LDS cycles lost to misalignment
    formula: 100 * SQ_LDS_UNALIGNED_STALL / SQ_LDS_IDX_ACTIVE
    unit: "%"
    peak: 100
    idle: no LDS accesses
    about: Cycles spent splitting wide accesses whose address is no multiple of their width.

  valu.integer_share:
    name: Integer vector instructions
    formula: {gfx90a: 100 * (SQ_INSTS_VALU_INT32 + SQ_INSTS_VALU_INT64) / SQ_INSTS_VALU}
    unit: "%"
    peak: 100
    idle: no vector instructions
    about: In a floating-point kernel, these mostly work out indices and addresses.

  icache.miss_share:
    name: Instruction fetches that miss
    formula: 100 * (SQC_ICACHE_MISSES + SQC_ICACHE_MISSES_DUPLICATE) / SQC_ICACHE_REQ
    unit: "%"
    peak: 100
    idle: no instruction fetches
    about: Misses in the instruction cache, with those on a line that is already on its way.

  kernel.clock:
    name: Effective clock
    formula: cycles / ns if kernel.overhead <= 1.02 else unknown
    unit: GHz
    peak: ghz
    may_exceed: true
    steady: true
    idle: the counters ran longer than the kernel
    about: Counted cycles over the duration. Below the device's highest clock, power or heat is holding the GPU back.

  traffic.lds:
    name: Bytes through LDS
    formula: lds.moved_bytes
    unit: bytes
    about: What one call moves through shared memory, at the full width of each cycle that is no replay.

  traffic.l1:
    name: Bytes looked up in L1
    formula: l1_bytes
    unit: bytes
    about: What one call asks of L1, at a whole line for each lookup.

  traffic.l2:
    name: Bytes between L1 and L2
    formula: l1_to_l2_bytes
    unit: bytes
    about: What one call's L1 misses, writes and atomics move. Near the fabric's bytes, L2 gives no reuse.

  traffic.fabric:
    name: Bytes to and from HBM
    formula: fabric_bytes
    unit: bytes
    about: What one call reads and writes over the fabric. Compare it with the least that the algorithm needs.

tables:
  6:
    title: Busy while running
    about: How full each unit is while it has waves, without outlier calls. The causes go by these.
    rows: [running.mfma, running.valu, running.salu, running.lds, running.l1, running.l2, running.hbm,
      running.busiest, running.queue, running.waiting, running.waves, kernel.clock]
  7:
    title: Signs of a cause
    about: What tells the causes of one unit apart.
    rows: [path.in_flight, path.pending, path.translation, path.tlb_misses, path.spread, path.narrow,
      vmem.store_share, lds.replay_share, lds.unaligned_share, icache.miss_share, valu.integer_share, lds.conflict_time]
  8:
    title: Bytes moved
    about: The traffic of one call at each level of the memory system.
    rows: [traffic.lds, traffic.l1, traffic.l2, traffic.fabric]
