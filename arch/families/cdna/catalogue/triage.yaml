block:
  id: 90
  title: Triage
  about: What the verdicts rest on. These tables are wavescope's own; rocprof-compute has no block 90.

quantities:
  counted_fabric_bytes: fabric_read_bytes + fabric_write_bytes
  fabric_bytes: first(counted_fabric_bytes, first(fabric_read_bytes, nominal_read_bytes * TCC_EA0_RDREQ_sum)
    + first(fabric_write_bytes, nominal_write_bytes * TCC_EA0_WRREQ_sum))
  memory_busy: largest(hbm.utilization, l2.bandwidth_utilization, l1.bandwidth_utilization)
  far_share: largest(fabric.remote_share, fabric.uncached_share) / 100
  # Older MI300 files sum each channel over the XCDs, so the total is used where there is one.
  busiest_channel_utilization: l2.channel_imbalance
    * first(l2.bandwidth_utilization, 100 * channel_mean(TCC_REQ[ch]) / (ns * ghz))
  # The matrix cores' peak over the vector ALUs', for the type that has the most FLOPs.
  matrix_advantage:
    gfx90a: (mfma_f64_peak if valu_f64_flops > valu_flops / 2 else mfma_f32_peak
      if valu_f32_flops > valu_flops / 2 else mfma_16bit_peak) / valu_peak
  # A matrix type whose counter is missing counts as unused only if the other types explain the instructions.
  typed_mfma_instructions:
    gfx90a: SQ_INSTS_VALU_MFMA_I8 + SQ_INSTS_VALU_MFMA_F16 + SQ_INSTS_VALU_MFMA_BF16 + SQ_INSTS_VALU_MFMA_F32
      + SQ_INSTS_VALU_MFMA_F64
  proven_flops:
    gfx90a: total_flops
    gfx942: first(total_flops, valu_flops + mfma_wide_flops
      if SQ_INSTS_MFMA <= 1.01 * typed_mfma_instructions else unknown)

metrics:
  hbm.utilization:
    name: HBM utilization
    formula: 100 * fabric_bytes / ns / hbm_peak
    unit: "%"
    peak: 100
    may_exceed: true
    about: Traffic between L2 and the fabric, as a share of the memory's peak. From MI300 on it includes hits in the
      Infinity Cache, so it only estimates what reaches HBM, and can pass 100%.

  kernel.overhead:
    name: Counted over elapsed cycles
    formula: cycles / (ns * ghz)
    unit: ×
    about: Cycles that the counters ran for, over those that fit in the kernel's duration. Far above 1, the
      profiler's own overhead has diluted every utilization that is measured in cycles.

  lds.conflict_share:
    name: LDS cycles lost to conflicts
    formula: 100 * SQ_LDS_BANK_CONFLICT / SQ_LDS_IDX_ACTIVE
    unit: "%"
    peak: 100
    idle: no LDS accesses
    about: Share of the LDS's working cycles spent replaying accesses whose lanes met in one bank.

  l1.accesses_per_instruction:
    name: L1 accesses per instruction
    formula: TCP_TOTAL_CACHE_ACCESSES_sum / TA_TOTAL_WAVEFRONTS_sum
    unit: accesses
    idle: no vector memory instructions
    about: Cache lookups that an average memory instruction takes. Unit stride needs 4 to 16, depending on the
      width of the elements; at 64, every lane has a line to itself.

  vmem.buffer_share:
    name: Spill or buffer instructions
    formula: 100 * TA_BUFFER_WAVEFRONTS_sum / TA_TOTAL_WAVEFRONTS_sum
    unit: "%"
    peak: 100
    idle: no vector memory instructions
    about: Share of the memory instructions that use buffer addressing. Compiled HIP code uses it for spills and
      the stack, but GEMM libraries use it for ordinary loads.

  l2.atomic_share:
    name: Atomic share of L2 requests
    formula: 100 * TCC_ATOMIC_sum / TCC_REQ_sum
    unit: "%"
    peak: 100
    idle: no L2 requests
    about: Share of the L2's requests that are atomics. Those to one address run one after another.

  fabric.remote_share:
    name: Remote share of traffic
    formula: 100 * (remote_reads + remote_writes) / (TCC_EA0_RDREQ_sum + TCC_EA0_WRREQ_sum)
    unit: "%"
    peak: 100
    idle: no fabric requests
    about: Share of the fabric's reads and writes that went to the host or to another GPU, over links far slower
      than HBM.

  fabric.uncached_share:
    name: Uncached share of traffic
    formula: 100 * sector_bytes * (TCC_EA0_RD_UNCACHED_32B_sum + TCC_EA0_WR_UNCACHED_32B_sum) / fabric_bytes
    unit: "%"
    peak: 100
    idle: no fabric requests
    about: Share of the fabric's bytes that belong to uncached or fine-grained memory, of which L2 keeps no copy.

  l2.channel_imbalance:
    name: Busiest L2 channel over mean
    formula: channel_max(TCC_REQ[ch]) / channel_mean(TCC_REQ[ch])
    unit: ×
    idle: no L2 requests
    about: Requests to the busiest channel, over those to an average one. At 1 the addresses are spread evenly.

  roofline.flops:
    name: FLOP rate, all types
    formula: proven_flops / ns
    doubts: &packed [[fmas_may_be_packed, "it may be half of the true figure, since a packed FMA does two and counts as one"]]
    unit: GFLOP/s
    idle: it ran matrix instructions of a type whose counter was not collected
    about: Floating-point work of the vector ALUs and the matrix cores together. Every lane counts as active, and
      integer work does not count.

  roofline.hbm_intensity:
    name: Intensity at HBM
    formula: proven_flops / fabric_bytes
    doubts: *packed
    unit: FLOP/byte
    idle: no fabric traffic, or FLOPs of a type that was not collected
    about: FLOPs for each byte that crosses the fabric. Reuse in L2, L1 or LDS raises it.

  roofline.l2_intensity:
    name: Intensity at L2
    formula: proven_flops / l1_to_l2_bytes
    doubts: *packed
    unit: FLOP/byte
    idle: no traffic to L2, or FLOPs of a type that was not collected
    about: FLOPs for each byte that the L1 caches ask of L2. Near the intensity at HBM, L2 is giving no reuse.

  roofline.l1_intensity:
    name: Intensity at L1
    formula: proven_flops / l1_bytes
    doubts: *packed
    unit: FLOP/byte
    idle: no L1 accesses, or FLOPs of a type that was not collected
    about: FLOPs for each byte of cache line that the kernel touches. Keeping values in registers or LDS raises it.

  roofline.lds_intensity:
    name: Intensity at LDS
    formula: proven_flops / lds.moved_bytes
    doubts: *packed
    unit: FLOP/byte
    idle: no LDS accesses, or FLOPs of a type that was not collected
    about: FLOPs for each byte moved through LDS. A larger tile for each thread raises it.

tables:
  1:
    title: Busy shares
    about: How close each unit runs to its limit. The busiest names the kernel's bound.
    rows:
      - hbm.utilization
      - l2.bandwidth_utilization
      - l1.bandwidth_utilization
      - lds.utilization
      - valu.utilization
      - mfma.utilization
      - salu.utilization
      - kernel.overhead
  2:
    title: Symptoms
    about: The ratios that findings watch. A poor one costs little while another unit is the limit.
    rows:
      - lds.conflict_share
      - valu.active_threads
      - l1.accesses_per_instruction
      - vmem.buffer_share
      - l2.hit_rate
      - l2.atomic_share
      - fabric.remote_share
      - fabric.uncached_share
      - l2.channel_imbalance
  3:
    title: Launch and occupancy
    about: How the grid fills the GPU. Values are for the launch shape with the most time, never a mean of shapes.
    rows:
      - launch.workgroups_per_cu
      - launch.waves_per_simd
      - launch.lane_fill
      - launch.rounds
      - occupancy.waves_per_cu
      - occupancy.theoretical
      - occupancy.achieved
  4:
    title: Roofline
    about: The kernel's place on the roofline, at each level of the memory system.
    rows:
      - roofline.flops
      - roofline.hbm_intensity
      - roofline.l2_intensity
      - roofline.l1_intensity
      - roofline.lds_intensity
