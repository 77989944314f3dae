# One cause for each Instinct kernel, and the factors of a change. docs/reference/findings.md explains the fields.

causes:
  launch:
    limit: too short
    says: The kernel is over almost as soon as it has launched
    evidence: [kernel.time, account.empty]
    nodes: [account.empty_launch]
    advice: Fuse it with a neighbour, or batch its calls. Tuning its code will gain little.
  small-grid:
    limit: grid too small
    says: The grid is too small to keep the GPU busy
    evidence: [launch.workgroups_per_cu, launch.waves_per_simd, account.empty]
    nodes: [account.empty_grid]
    advice: Launch more waves, spread evenly over the CUs.
  tail:
    limit: last round idle
    says: Most CUs finish early, and wait for a few long workgroups
    evidence: [account.empty, launch.workgroups_per_cu]
    nodes: [account.empty_tail]
    advice: Even out the work of the workgroups, or make them smaller.
  low-occupancy:
    limit: too few waves
    says: Too few waves fit on a CU to hide their waits
    evidence: [running.waves, occupancy.theoretical, running.waiting]
    nodes: [account.empty_resources]
    advice: Use fewer registers or less LDS. {occupancy}
  mfma:
    limit: matrix cores
    says: The matrix cores are the limit
    evidence: [running.mfma, roofline.flops]
    nodes: [account.stalled_mfma]
    advice: Only a narrower type, or less matrix work, will make it much faster.
    likely_advice: Overlap loads with the matrix work to fill the gaps, or use a narrower type.
  valu:
    limit: vector ALUs
    says: Vector arithmetic is the limit
    evidence: [running.valu, valu.active_threads]
    nodes: [account.stalled_valu, account.issuing_vector]
    advice: Run fewer vector instructions, or packed ones.
  salu:
    limit: scalar unit
    says: The scalar unit is the limit
    evidence: [running.salu, running.valu]
    nodes: [account.stalled_salu, account.issuing_scalar]
    advice: Unroll loops, and hoist uniform address arithmetic out of them.
  lds:
    limit: LDS bandwidth
    says: Shared memory (LDS) is the limit
    evidence: [running.lds, lds.replay_share]
    nodes: [account.stalled_lds_data, account.waiting_lds_data]
    advice: Read wider, or keep more of the tile in registers.
  lds-replays:
    limit: LDS conflicts
    says: Shared memory (LDS) is busy repeating accesses
    evidence: [running.lds, lds.replay_share]
    nodes: [account.stalled_lds_replays, account.waiting_lds_replays]
    advice: Swizzle the shared array's index, or pad its rows by a multiple of the access width.
  l1:
    limit: L1 load rate
    says: There are more memory instructions than L1 can take
    evidence: [running.l1, running.queue]
    nodes: [account.stalled_memory_l1, account.waiting_memory_l1]
    advice: Load wider, and reuse data through registers or LDS.
  l2:
    limit: L2 bandwidth
    says: Too many loads miss L1 and queue for L2
    evidence: [path.pending, running.l2, running.hbm]
    nodes: [account.stalled_memory_l2, account.waiting_memory_l2]
    advice: Stage larger tiles in LDS, so that each value is loaded fewer times.
  hbm:
    limit: memory bandwidth
    says: Memory bandwidth is the limit
    evidence: [running.hbm, traffic.fabric]
    nodes: [account.stalled_memory_fabric, account.waiting_memory_fabric]
    advice: "Move fewer bytes: fuse kernels, reuse data while it is cached, or use narrower types."
  uncoalesced:
    limit: scattered access
    says: Neighbouring lanes touch scattered addresses
    evidence: [path.spread, running.queue, running.l1]
    nodes: &memory [account.stalled_memory, account.waiting_memory]
    advice: Give neighbouring lanes neighbouring addresses.
  atomics:
    limit: atomics
    says: Atomics clog the memory path
    evidence: [l2.atomic_share, running.queue, running.waiting]
    nodes: *memory
    advice: Reduce locally first, or split the sum into fewer parts.
  spills:
    limit: register spills
    says: Registers spill to memory, and waves wait for them
    evidence: [launch.scratch, vmem.store_share, running.waiting]
    nodes: *memory
    advice: Use a smaller tile, or unroll less.
  translation:
    limit: TLB misses
    says: Loads wait for TLB misses or page faults
    evidence: [path.translation, path.tlb_misses]
    nodes: [account.stalled_memory_translation, account.waiting_memory_translation]
    advice: Prefetch or touch the pages beforehand, and stay within fewer pages.
  remote:
    limit: remote memory
    says: The data is in the host's or another GPU's memory, or uncached
    evidence: [fabric.remote_share, fabric.uncached_share]
    nodes: [account.stalled_memory_fabric, account.waiting_memory_fabric]
    advice: Keep the data in this GPU's memory.
  memory-latency:
    limit: memory latency
    says: Waves wait for loads, with too little else to do
    evidence: [running.waiting, path.in_flight, running.busiest]
    nodes: [account.waiting_memory, account.waiting_scalar]
    advice: Load earlier. Prefetch the next tile into registers before you use this one.
  lds-latency:
    limit: LDS latency
    says: Waves wait for shared memory (LDS) and at barriers
    evidence: [running.waiting, running.lds]
    nodes: [account.waiting_lds]
    advice: Batch LDS reads ahead of their use, and use fewer barriers.
  fetch:
    limit: code fetch
    says: Waves wait for their own code
    evidence: [icache.miss_share, running.waiting]
    nodes: [account.waiting_fetch]
    advice: Unroll and inline less, so that the hot loop fits the instruction cache.

decisions:
  timing:
    - when: kernel.overhead < 0.5 and ns * (1 - kernel.overhead) > 100000
      cause: outlier
      says: The recorded time is far longer than the GPU worked
      evidence: [kernel.overhead, kernel.time]
      advice: Distrust this kernel's times and rates, and profile again on an idle GPU.
    - {when: ns * kernel.overhead < 10000, cause: launch}

  counters:
    - {when: path.spilling and running.waiting >= 50 and awaited.memory == awaited.most, cause: spills, likely: true}
    - {when: "account.empty >= 30 and largest(running.hbm, running.l2, 0) < 60", ask: empty}
    - {when: running.lead >= 80, ask: unit}
    - {when: running.queue >= 80, ask: queue, evidence: [running.queue]}
    - {when: running.lead >= 60, ask: unit, likely: true}
    - {when: running.queue >= 60, ask: queue, likely: true, evidence: [running.queue]}
    - when: kernel.overhead > 2
      cause: unknown
      why: the counters ran over twice as long as the kernel, which dilutes them
      evidence: [kernel.overhead]
      advice: Profile a longer launch.
    - {when: known(account.empty + running.valu + running.lds + running.hbm + running.queue + path.in_flight), ask: waits}

  empty:
    - {when: account.empty_grid == account.empty_most, cause: small-grid}
    - {when: account.empty_resources == account.empty_most, cause: low-occupancy}
    # In so brief a kernel, a tail cannot be told from a slow start.
    - when: account.empty_launch == account.empty_most or account.empty_tail == account.empty_most and ns < 50000
      cause: launch
      says: Starting and draining take much of this brief kernel
    - {when: account.empty_tail == account.empty_most, cause: tail}

  unit:
    - {when: running.mfma == running.lead, cause: mfma}
    - {when: running.valu == running.lead, cause: valu}
    - {when: running.salu == running.lead, cause: salu}
    - {when: running.lds == running.lead and lds.replay_share >= 100 / 3, cause: lds-replays}
    - {when: running.lds == running.lead, cause: lds}
    - {ask: special}
    - {when: running.l1 == running.lead, cause: l1}
    - {when: running.l2 == running.lead, cause: l2, evidence: [running.l2]}
    - {cause: hbm}

  queue:
    - {ask: special}
    - {when: path.lookups >= path.pending, cause: l1}
    - {when: not known(path.lookups + path.pending), cause: unknown, why: the memory path is full at a place that was not measured}
    - {when: running.hbm >= 45 and not surely(path.fabric_part < 0.5), cause: hbm}
    - {cause: l2}

  special:
    - {when: path.translation >= path.in_flight / 2 and path.in_flight > 0, cause: translation}
    - {when: l2.atomic_share >= 25, cause: atomics}
    - {when: path.spilling, cause: spills}
    - {when: path.remote, cause: remote}
    - {when: path.scattered, cause: uncoalesced}

  # No unit is near its limit.
  waits:
    - {when: awaited.memory == awaited.most, ask: special}
    - {when: "awaited.fetch > largest(awaited.memory, awaited.lds, awaited.scalar)", cause: fetch}
    - when: SQ_WAIT_INST_ANY > max(SQ_WAIT_ANY, SQ_ACTIVE_INST_ANY)
      cause: unknown
      why: waves queue for a pipe that is not measured, or behind their own last instruction
      evidence: [account.stalled, running.busiest]
      advice: &sample A thread trace or PC samples would show the instruction.
    - {when: launch.waves_per_simd < 2, cause: small-grid, says: The grid has too few waves to hide their waits,
       nodes: [account.waiting]}
    - when: running.waves < 4 and launch.waves_per_simd >= 1.5 * running.waves
        and (occupancy.theoretical < 50 or surely(lds.size_unknown))
      cause: low-occupancy
      nodes: [account.waiting]
    - when: running.waiting < 50
      cause: unknown
      why: no unit is near its limit, and waves do not mostly wait
      evidence: [running.busiest, running.waiting]
      advice: *sample
    - {when: awaited.lds == awaited.most and awaited.lds > awaited.memory, ask: lds}
    - {cause: memory-latency}

  lds:
    - {when: lds.replay_share >= 50, cause: lds-replays}
    - {cause: lds-latency}

# A change in time as a product. The first entry counts whose `when` holds on the slower side, and whose amounts both
# sides have. Each factor is the change in its amount over that in the amount before it, and the time comes last.
factors:
  - when: running.hbm == running.factored
    amounts: {bytes: fabric_bytes, time per byte: ns}
  - when: running.l2 == running.factored
    amounts: {L2 bytes: path.l2_bytes, time per byte: ns}
  - when: running.mfma == running.factored
    amounts: {matrix cycles: running.mfma * running.simd_time, cycles per busy cycle: account.total, time per cycle: ns}
  - when: running.valu == running.factored
    amounts: {vector cycles: running.valu * running.simd_time, cycles per busy cycle: account.total, time per cycle: ns}
  - when: running.salu == running.factored
    amounts: {scalar cycles: running.salu * running.simd_time, cycles per busy cycle: account.total, time per cycle: ns}
  - when: running.lds == running.factored
    amounts: {LDS cycles: SQ_LDS_IDX_ACTIVE, cycles per busy cycle: account.total, time per cycle: ns}
  - when: running.l1 == running.factored
    amounts: {L1 cycles: running.l1_cycles, cycles per busy cycle: account.total, time per cycle: ns}
  - when: running.queue == running.factored
    amounts: {memory queue cycles: TA_TA_BUSY_sum, cycles per busy cycle: account.total, time per cycle: ns}
  - when: "1"
    amounts:
      instructions: SQ_INSTS
      cycles per instruction: SQ_BUSY_CU_CYCLES
      cost of empty SIMDs: account.total
      time per cycle: ns

# Amounts that a diff compares besides. They overlap, so they do not multiply.
work:
  instructions: SQ_INSTS
  memory instructions: TA_TOTAL_WAVEFRONTS_sum
  LDS cycles: SQ_LDS_IDX_ACTIVE
  L1 accesses: TCP_TOTAL_CACHE_ACCESSES_sum
  L2 bytes: l1_to_l2_bytes
  HBM bytes: fabric_bytes

# Time over this is the length of a cycle.
cycles: min(cycles, ns * ghz)
