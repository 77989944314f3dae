# What each cause says and advises. docs/reference/findings.md explains the fields.

causes:
  launch:
    limit: too short
    says: The kernel is over almost as soon as it has launched
    evidence: [kernel.time, account.empty]
    nodes: [account.empty_launch]
    advice: Fuse it with a neighbour, or batch its calls.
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
