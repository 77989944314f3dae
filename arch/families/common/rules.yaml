# The verdicts. docs/reference/findings.md explains the fields, and says which thresholds have not been tried on hardware.

thresholds:
  bound_pct: 60       # from here the busiest unit names the bound
  high_pct: 80
  overhead: 2         # kernel.overhead above which low utilizations prove nothing
  warn_speedup: 1.10
  outlier_pct: 50     # from this share of a kernel's time, its outlier calls are the cause
  least_speedup: 1.02 # a smaller gain is lost in the noise between runs

# Formulas see each as name.KEY: 1 for a kernel whose name matches.
names:
  gemm: (?i)^Cijk_|gemm|matmul
  # These address ordinary memory with buffer instructions.
  buffer_library: '^Cijk_|^triton_|\bck(_tile)?::'
  # The runtime picks these launches, and collectives leave CUs free on purpose.
  fixed_launch: ^__amd_rocclr_|^(void )?(nccl|rccl|msccl)
  # Whose kernel it is. A user's own kernel may have a library's types among its arguments, so the start counts.
  blas: ^(void )?(Cijk_|Custom_Cijk_|rocblas_|hipblaslt_|rocsolver|rocsparse)
  ck: '^(void )?(ck(_tile)?::|kernel_\w+<(ck::|Gridwise))|^_ZN(2ck|7ck_tile)'
  miopen: ^(void )?(?:(?i:miopen)|igemm_(fwd|bwd|wrw)_gtc|naive_conv_(ab_|(non)?packed_)|gcnAsmConv|SubTensorOpWith|Im\dd2Col|Col2Im\dd)
  aiter: '^(void )?aiter::|^_ZN5aiter|^fmha_(fwd|bwd)_hd\d|^fmoe_\w+_g1u\d'
  pytorch: '^(void )?(at::(native|cuda)::|(vectorized_|unrolled_)?elementwise_kernel<.*(Functor|at::native))|^_ZN2at6native'
  inductor: ^triton_(poi|red|per|tem|for)_fused
  collective: ^(void )?(nccl|rccl|msccl)
  runtime: ^__amd_rocclr_
  # What it does
  fill: ^__amd_rocclr_fill|\bFillFunctor\b
  copy: ^__amd_rocclr_copy|direct_copy_kernel|\w+16_copy_kernel_cuda|CatArrayBatchedCopy

# name.library is 1 if any of these is.
libraries: [blas, ck, miopen, aiter, pytorch, inductor, collective, runtime]

# A family adds its own rules to these, which need no counter.
rules:
  outlier-calls:
    title: A few calls are far slower
    when: outliers.pct > 0
    stake: outliers.pct
    all_calls: true
    explains: [outlier]
    warns: outliers.pct >= 10
    advice: "{outliers} A slow first call is usually page faults or loading, so warm up or prefetch."

  short-kernel:
    title: Very short kernel
    when: ns < 10000
    evidence: [kernel.time]
    advice: Launching it costs about as much as running it, so fuse it with a neighbour or batch its calls.
      The profiler's overhead makes its utilizations read low.

  small-grid:
    title: Grid too small for the GPU
    # No grid brings a kernel below the few microseconds that a launch takes.
    when: cause.small_grid or not name.fixed_launch and launch.workgroups_per_cu > 0 and not surely(ns < 4100)
      and (launch.few_workgroups or launch.has_room and surely(bound.latency and launch.waves_per_simd < 2))
    stake: launch.unfilled
    explains: [small-grid]
    by_shape: true
    evidence: [launch.workgroups_per_cu, launch.waves_per_simd]
    advice: Launch more workgroups, with smaller tiles, less work for each thread or a split of the reduction
      (split-K). Failing that, run other kernels beside it on another stream.

  tail-effect:
    title: Last round underfills the GPU
    # Brief workgroups start and end out of step, so they form no rounds.
    when: launch.rounds > 1 and launch.rounds < 5 and ns / ceil(launch.rounds) >= 10000 and not name.fixed_launch
      and (round_waste if surely(not bound.high and not launch.queue_full) else cu_waste) > 1.05
    # Where a unit is or may be saturated, a thin last round just runs faster: only idle CUs are sure to cost.
    speedup: round_waste if surely(not bound.high and not launch.queue_full) else cu_waste
    by_shape: true
    explains: [tail, small-grid]
    evidence: [launch.rounds, occupancy.waves_per_cu]
    advice: Size the grid or the tile so that the workgroups fill whole rounds, or make them small enough for
      there to be many rounds.

  partial-wave:
    title: Workgroup is not whole waves
    # A handful of brief workgroups would end no sooner with full waves.
    when: launch.lane_fill < 100 and not first(ns < 10000 and workgroups_per_wgp < 1, 0)
    speedup: 100 / launch.lane_fill
    by_shape: true
    relieves: [valu, salu]
    explains: [valu, salu]
    evidence: [launch.lane_fill, launch.workgroup_size]
    advice: Make the workgroup size a multiple of the wave size, which is 64 on Instinct GPUs and usually 32 on Radeon.
