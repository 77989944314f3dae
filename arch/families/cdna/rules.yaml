# The verdicts. docs/triage.md explains the fields, and says which thresholds have not been tried on hardware.

thresholds:
  bound_pct: 60       # from here the busiest unit names the bound
  high_pct: 80
  overhead: 2         # kernel.overhead above which low utilizations prove nothing
  warn_speedup: 1.10
  least_speedup: 1.02 # a smaller gain is lost in the noise between runs

units:
  hbm: {title: HBM, share: hbm.utilization, advice: "Move fewer bytes: fuse kernels, or use narrower types."}
  l2: {title: L2, share: l2.bandwidth_utilization, advice: "Keep reused data in LDS or registers."}
  l1: {title: L1, share: l1.bandwidth_utilization, advice: "Load wider, or keep reused data in registers."}
  lds: {title: LDS, share: lds.utilization, advice: "Read wider, or keep more of the tile in registers."}
  valu: {title: VALU, share: valu.utilization, advice: "Run fewer vector instructions, or packed ones."}
  mfma: {title: MFMA, share: mfma.utilization, advice: "Overlap loads with matrix work, or narrow the type."}
  salu: {title: SALU, share: salu.utilization, advice: "Unroll loops, and hoist uniform address arithmetic."}

# Formulas see each as name.KEY: 1 for a kernel whose name matches.
names:
  gemm: (?i)^Cijk_|gemm|matmul
  # These address ordinary memory with buffer instructions.
  buffer_library: '^Cijk_|^triton_|\bck(_tile)?::'
  # The runtime picks these launches, and collectives leave CUs free on purpose.
  fixed_launch: ^__amd_rocclr_|^(void )?(nccl|rccl|msccl)

rules:
  short-kernel:
    title: Very short kernel
    when: ns < 10000
    evidence: [kernel.time]
    advice: Launching it costs about as much as running it, so fuse it with a neighbour or batch its calls.
      The profiler's overhead makes its utilizations read low.

  small-grid:
    title: Grid too small for the GPU
    when: not name.fixed_launch and launch.workgroups_per_cu > 0
      and (launch.workgroups_per_cu < 1 or largest(bound.latency and launch.waves_per_simd < 2, 0))
    # No grid brings a kernel below the few microseconds that a launch takes.
    speedup: least(1 / launch.workgroups_per_cu if launch.workgroups_per_cu < 1
      else first(2 / launch.waves_per_simd, 1), ns / (4000 if ns < 10000 else 1000))
    by_shape: true
    evidence: [launch.workgroups_per_cu, launch.waves_per_simd]
    advice: Launch more workgroups, with smaller tiles, less work for each thread or a split of the reduction
      (split-K). Failing that, run other kernels beside it on another stream.

  tail-effect:
    title: Last round underfills the GPU
    # Brief workgroups start and end out of step, so they form no rounds.
    when: launch.rounds > 1 and launch.rounds < 5 and ns / ceil(launch.rounds) >= 10000 and not name.fixed_launch
      and (round_waste if largest(not bound.high, 0) else cu_waste) > 1.05
    # Where a unit is or may be saturated, a thin last round just runs faster: only idle CUs are sure to cost.
    speedup: round_waste if largest(not bound.high, 0) else cu_waste
    by_shape: true
    evidence: [launch.rounds, occupancy.waves_per_cu]
    advice: Size the grid or the tile so that the workgroups fill whole rounds, or make them small enough for
      there to be many rounds.

  partial-wave:
    title: Workgroup is not whole waves
    # A handful of brief workgroups would end no sooner with full waves.
    when: launch.lane_fill < 100 and not first(ns < 10000 and launch.workgroups_per_cu < 1, 0)
    speedup: 100 / launch.lane_fill
    by_shape: true
    relieves: [valu, salu]
    evidence: [launch.lane_fill, launch.workgroup_size]
    advice: Make the workgroup size a multiple of the wave size, which is 64 on Instinct GPUs.

  low-occupancy:
    title: Too few waves to hide latency
    # With a single round the grid is the limit, and freeing registers would add no wave.
    when: bound.latency and occupancy.theoretical < 50 and resident_groups < groups_by_workgroups
      and launch.rounds > 1
    speedup: 100 / occupancy.theoretical
    by_shape: true
    evidence: [occupancy.theoretical, occupancy.achieved]
    advice: "{occupancy} Use a smaller tile, unroll less, or set __launch_bounds__."

  spills:
    title: Registers spill to memory
    when: scratch_bytes > 0 and vmem.buffer_share > 0 and not name.buffer_library
    share: vmem.buffer_share / 100 * memory_busy / 100
    relieves: [hbm, l2, l1]
    evidence: [launch.scratch, vmem.buffer_share]
    advice: Shorten live ranges, unroll less, and index local arrays only with constants. A lower
      __launch_bounds__ lets the compiler use more registers.

  lds-bank-conflicts:
    title: LDS bank conflicts
    when: lds.conflict_share >= 15
    share: lds.conflict_share / 100 * lds.utilization / 100
    relieves: [lds]
    evidence: [lds.conflict_share, lds.utilization]
    advice: Pad each row of the shared array by one element, or swizzle its index, so that neighbouring lanes
      use different banks.

  divergence:
    title: Lanes idle in divergent code
    # Lanes that the workgroup's size leaves empty are partial-wave's business.
    when: valu.active_threads < 0.75 * wave_size * first(launch.lane_fill, 100) / 100
    share: (1 - valu.active_threads / wave_size) * valu.utilization / 100
    relieves: [valu]
    evidence: [valu.active_threads, valu.utilization]
    advice: Sort or compact the work so that the lanes of a wave take the same branch and loop equally often.

  uncoalesced-access:
    title: Uncoalesced memory access
    # Ideal streams of wide elements reach the high twenties.
    when: l1.accesses_per_instruction >= 30
    speedup: l1.accesses_per_instruction / 16
    relieves: [hbm, l2, l1]
    evidence: [l1.accesses_per_instruction, l1.bandwidth_utilization]
    advice: Let neighbouring lanes touch neighbouring addresses. Swap the loop or thread indices, store
      structures as arrays, or transpose through LDS.

  poor-l2-reuse:
    title: Little reuse in L2
    when: l2.hit_rate < 50 and (bound.hbm or bound.l2 or bound.l1)
    evidence: [l2.hit_rate, hbm.utilization]
    advice: If data is used more than once, tile the loops so that it is still in L2. A pure stream has
      nothing to gain.

  atomics:
    title: Heavy use of atomics
    when: l2.atomic_share >= 10
    share: l2.atomic_share / 100 * memory_busy / 100
    relieves: [hbm, l2, l1]
    evidence: [l2.atomic_share, l2.bandwidth_utilization]
    advice: Reduce within the wave or in LDS first, and issue one atomic for each workgroup.

  remote-memory:
    title: Remote or uncached memory
    # Every kernel reads a few kilobytes of arguments from uncached host memory.
    when: far_share >= 0.2 and far_share * fabric_bytes > 262144 and far_share * fabric_bytes / ns > 1
    share: far_share
    relieves: [hbm]
    evidence: [fabric.remote_share, fabric.uncached_share]
    advice: Keep the data in this GPU's own coarse-grained memory. Allocate it with hipMalloc, or prefetch
      managed memory before the launch.

  channel-imbalance:
    title: A few L2 channels do the work
    when: l2.channel_imbalance >= 3 and busiest_channel_utilization >= 10
    speedup: l2.channel_imbalance
    relieves: [l2]
    evidence: [l2.channel_imbalance, l2.bandwidth_utilization]
    advice: A large power-of-two stride sends every row to the same channel. Pad the leading dimension, or
      stagger where workgroups start.

  matrix-cores-unused:
    title: GEMM without matrix cores
    when: name.gemm and bound.valu and first(SQ_INSTS_MFMA, mfma.utilization, mfma_flops) == 0
    speedup: first(matrix_advantage, mfma_16bit_peak / valu_peak)
    relieves: [hbm, l2, l1, lds, valu, mfma, salu]
    evidence: [valu.utilization, mfma.utilization]
    advice: Use a path that runs on the matrix cores, such as hipBLASLt, rocWMMA or Composable Kernel. For
      half precision in rocBLAS, ask for 32-bit accumulation.
