# The units that can bound an Instinct kernel, and the findings that rest on its counters.

units:
  hbm: {title: HBM, share: hbm.utilization, advice: "Move fewer bytes: fuse kernels, or use narrower types."}
  l2: {title: L2, share: l2.bandwidth_utilization, advice: "Keep reused data in LDS or registers."}
  l1: {title: L1, share: l1.bandwidth_utilization, advice: "Load wider, or keep reused data in registers."}
  lds: {title: LDS, share: lds.utilization, advice: "Read wider, or keep more of the tile in registers."}
  valu: {title: VALU, share: valu.utilization, advice: "Run fewer vector instructions, or packed ones."}
  mfma: {title: MFMA, share: mfma.utilization, advice: "Overlap loads with matrix work, or narrow the type."}
  salu: {title: SALU, share: salu.utilization, advice: "Unroll loops, and hoist uniform address arithmetic."}

gauges: {HBM: running.hbm, L2: running.l2, L1: running.l1, Queue: running.queue, LDS: running.lds,
  VALU: running.valu, MFMA: running.mfma, SALU: running.salu}
alu_gauges: [VALU, MFMA, SALU]

# A remedy that also removes waits and other work has no ceiling, only the time at stake.
rules:
  timing-mismatch:
    title: Times and counters disagree
    when: kernel.overhead < 0.5
    explains: [outlier]
    evidence: [kernel.overhead, kernel.time]
    advice: The GPU counted under half of the cycles that the recorded time holds. Distrust this kernel's rates,
      and profile again on an idle GPU.

  low-clock:
    title: The GPU ran below its top clock
    when: ns >= 100000 and kernel.overhead >= 0.5 and kernel.overhead < 0.85
    evidence: [kernel.clock]
    advice: Power or heat holds it back, so its true peaks are lower than those shown. Compare versions in cycles.

  low-occupancy:
    title: Too few waves to hide latency
    when: cause.low_occupancy
    stake: account.empty_resources + account.waiting
    explains: [low-occupancy]
    by_shape: true
    evidence: [occupancy.theoretical, occupancy.achieved]
    advice: "{occupancy} Use a smaller tile, unroll less, or set __launch_bounds__."

  lds-size-unknown:
    title: LDS size may be missing
    when: lds.size_unknown
    advice: It runs LDS instructions, yet no LDS is on record. Those are shuffles, or its LDS is dynamic, in which
      case fewer waves may fit than the occupancy says.

  spills:
    title: Registers spill to memory
    when: scratch_bytes > 0
      and (surely(cause.spills) or surely(path.spilling) or surely(vmem.buffer_share > 0 and not name.buffer_library))
    stake: account.on_memory * first(vmem.buffer_share / 100, 1) if not surely(cause.spills) else account.on_memory
    explains: [spills]
    evidence: [launch.scratch, vmem.store_share]
    advice: Use a smaller tile, unroll less, and index local arrays only with constants. A lower
      __launch_bounds__ lets the compiler use more registers.

  lds-bank-conflicts:
    title: LDS bank conflicts
    when: first(lds.conflict_share, lds.conflict_time) >= 15
    share: first(lds.conflict_share / 100 * lds.utilization, lds.conflict_time) / 100
    relieves: [lds]
    explains: [lds-replays, lds]
    evidence: [lds.conflict_share, lds.utilization, lds.conflict_time]
    advice: Swizzle the shared array's index, or pad each row by the access width, so that neighbouring lanes
      use different banks.

  lds-unaligned:
    title: Unaligned LDS accesses
    when: lds.unaligned_share >= 15
    share: lds.unaligned_share / 100 * lds.utilization / 100
    relieves: [lds]
    explains: [lds-replays, lds]
    warns: lds.unaligned_share / 100 * running.lds >= 10
    evidence: [lds.unaligned_share, lds.utilization]
    advice: Align each row of the shared array to the access width. Padding by a single element is the usual culprit.

  flat-lds:
    title: LDS reached through generic pointers
    when: path.flat_lds
    stake: account.on_memory
    explains: [l1]
    evidence: [running.l1, running.lds]
    advice: A generic pointer sends each LDS access through the memory path. Index the shared array directly, not
      through a pointer that is chosen at run time.

  narrow-loads:
    title: Narrow loads and stores
    when: path.narrow >= 75 and not surely(path.flat_lds) and (cause.l1 or running.l1 >= 50
      or surely(cause.memory_latency or cause.l2 or cause.launch and many_narrow_waves))
    stake: account.on_memory
    explains: [l1]
    evidence: [path.narrow, running.l1]
    advice: Load 16 bytes for each lane, as a float4 does, and reuse values through registers or LDS.

  index-math:
    title: Index arithmetic fills the ALUs
    when: valu.integer_share >= 50 and running.valu >= 25 and roofline.flops > 0
    stake: valu.integer_share / 100 * (account.issuing_vector + account.stalled_valu)
    explains: [valu]
    evidence: [valu.integer_share, running.valu]
    advice: Hoist divisions and remainders out of the loop, and use 32-bit indices.

  divergence:
    title: Lanes idle in divergent code
    # Lanes that the workgroup's size leaves empty are partial-wave's business.
    when: valu.active_threads < 0.75 * wave_size * first(launch.lane_fill, 100) / 100
    share: (1 - valu.active_threads / wave_size) * valu.utilization / 100
    relieves: [valu]
    explains: [valu]
    evidence: [valu.active_threads, valu.utilization]
    advice: Sort or compact the work so that the lanes of a wave take the same branch and loop equally often.

  uncoalesced-access:
    title: Uncoalesced memory access
    when: path.scattered
    stake: account.on_memory
    explains: [uncoalesced]
    warns: path.spread >= 3
    evidence: [path.spread, l1.accesses_per_instruction]
    advice: Let neighbouring lanes touch neighbouring addresses. Swap the loop or thread indices, store
      structures as arrays, or transpose through LDS.

  poor-l2-reuse:
    title: Little reuse in L2
    # A stream asks L2 for what it takes from the fabric, whatever its hit rate reads.
    when: cause.hbm and l1_to_l2_bytes >= 1.25 * fabric_bytes and l1_to_l2_bytes < 2 * fabric_bytes
    evidence: [traffic.l2, traffic.fabric]
    advice: Data is used more than once, but mostly comes from memory again. Tile the loops, or reorder the
      workgroups, so that it is still in L2.

  atomics:
    title: Heavy use of atomics
    when: l2.atomic_share >= 10
    stake: account.on_memory
    explains: [atomics]
    evidence: [l2.atomic_share, l2.bandwidth_utilization]
    advice: Reduce within the wave or in LDS first, and issue one atomic for each workgroup.

  tlb-misses:
    title: Slow address translation
    when: path.translation >= 25 and ns >= 10000 or cause.translation
    stake: account.stalled_memory_translation + account.waiting_memory_translation
    explains: [translation]
    evidence: [path.translation, path.tlb_misses]
    advice: Prefetch managed memory or touch its pages beforehand, and keep each workgroup within fewer pages.

  remote-memory:
    title: Remote or uncached memory
    when: path.remote
    stake: first(account.on_memory, 100 * far_share)
    explains: [remote]
    evidence: [fabric.remote_share, fabric.uncached_share]
    advice: Keep the data in this GPU's own coarse-grained memory. Allocate it with hipMalloc, or prefetch
      managed memory before the launch.

  channel-imbalance:
    title: A few L2 channels do the work
    when: l2.channel_imbalance >= 3 and busiest_channel_utilization >= 10
    stake: account.on_memory
    explains: [l2]
    evidence: [l2.channel_imbalance, l2.bandwidth_utilization]
    advice: A large power-of-two stride sends every row to the same channel. Pad the leading dimension, or
      stagger where workgroups start.

  icache-misses:
    title: Instruction cache misses
    when: icache.miss_share >= 5 and awaited.fetch >= 0.1 and ns >= 50000 or cause.fetch
    stake: account.waiting_fetch
    explains: [fetch]
    evidence: [icache.miss_share]
    advice: Unroll and inline less, so that the hot loop fits the instruction cache.

  matrix-cores-unused:
    title: GEMM without matrix cores
    # A product with a vector reads its matrix once, and matrix cores would not speed that up.
    when: matrix_cores_idle and not surely(cause.hbm and path.l2_bytes < 1.25 * fabric_bytes)
      and (name.gemm and (surely(bound.valu or cause.valu) or surely(loops_long)) or surely(sums_products) and not name.library)
    stake: first(100 - account.empty, valu.utilization)
    explains: [valu, lds, l1, l2, hbm, memory-latency, lds-latency]
    warns: name.gemm and not cause.launch
    evidence: [valu.utilization, mfma.utilization]
    advice: Use a path that runs on the matrix cores, such as hipBLASLt, rocWMMA or Composable Kernel.
