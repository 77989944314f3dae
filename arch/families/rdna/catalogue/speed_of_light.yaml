block:
  id: 2
  busy: busiest_unit
  leads: true
  title: Speed of light
  about: The main rates of every unit, each beside the most that the hardware can do.
  archs: [gfx1030]

metrics:
  valu.lane_rate:
    name: VALU FLOPs
    formula: valu_flops / ns
    unit: GFLOP/s
    peak: valu_peak
    about: "Lanes of all vector instructions, each counted once: integer ones too, and a fused multiply-add or a
      WMMA as one. It is no true count of FLOPs."

  valu.f64_lane_rate:
    name: VALU FLOPs (FP64)
    formula: wave_size * SQ_INSTS_VALU_DP_sum / ns
    unit: GFLOP/s
    peak: 4 * cus * ghz
    about: Lanes of double-precision instructions, which a Radeon runs at a small fraction of its FP32 rate.

  wgp.ipc:
    name: Instructions per cycle
    formula: (SQ_INSTS_ALL_sum - SQ_INSTS_INTERNAL_sum) / SQ_BUSY_CYCLES_sum
    unit: instr/cycle
    peak: 5
    better: higher
    about: Instructions that a busy WGP issued in a cycle, without waits and other internal ones.

  wave.occupancy:
    name: Resident waves
    formula:
      gfx1030: wgps * SQ_WAVE_CYCLES_sum / SQ_BUSY_CYCLES_sum
      gfx1151: SQ_WAVE_CYCLES_sum / SQ_BUSY_CYCLES_avr
    unit: wavefronts
    peak: waves_per_cu * cus
    about: Waves on the whole GPU at an average moment. More of them hide more latency.

  l2.hit_rate:
    name: GL2 hit rate
    formula: 100 * GL2C_HIT_sum / (GL2C_HIT_sum + GL2C_MISS_sum)
    unit: "%"
    peak: 100
    better: higher
    idle: no requests
    about: Lookups that GL2 answered itself. The rest go to the Infinity Cache or to memory.

  fabric.read_bandwidth:
    name: Fabric read bandwidth
    formula: fabric_read_bytes / ns
    unit: GB/s
    peak: hbm_peak
    may_exceed: true
    about: Data that GL2 fetched. No counter sees the Infinity Cache, whose hits can take this past the memory's
      peak.

  fabric.write_bandwidth:
    name: Fabric write bandwidth
    formula: fabric_write_bytes / ns
    unit: GB/s
    peak: hbm_peak
    may_exceed: true
    about: Data that GL2 wrote out. On RDNA 4 it is an upper limit, since a write of no counted size is taken as
      256 bytes.

  lds.bank_conflicts:
    name: LDS bank conflicts
    formula: SQC_LDS_BANK_CONFLICT
    unit: conflicts
    better: lower
    about: Cycles in a dispatch that LDS spent repeating accesses to one bank.

  wave.dependency_share:
    name: Waiting for a result
    formula: 100 * SQ_WAIT_ANY / SQ_WAVE_CYCLES
    unit: "%"
    peak: 100
    about: Share of the waves' time spent waiting for memory, a barrier or anything else.

  wave.issue_wait_share:
    name: Waiting to issue
    formula: 100 * SQ_WAIT_INST_ANY / SQ_WAVE_CYCLES
    unit: "%"
    peak: 100
    about: Share of the waves' time in which an instruction was ready and could not issue.

  l1.hit_rate:
    name: GL0 hit rate
    formula:
      gfx1030: 100 * (TCP_REQ_sum - TCP_REQ_MISS_sum) / TCP_REQ_sum
      gfx1250: 100 * (TX_VMW_REQ_sum - TX_VMW_REQ_MISS_sum) / TX_VMW_REQ_sum
    unit: "%"
    peak: 100
    better: higher
    idle: no requests
    about: Vector memory requests that the CU's own cache answered.

  l1.bandwidth:
    name: GL0 bandwidth
    formula:
      gfx1151: l1_bytes / ns
      gfx1250: (TX_VCA_CACHE_LOAD_BANDWIDTH_BYTES_sum + TX_VCA_CACHE_STORE_BANDWIDTH_BYTES_sum +
        TX_VCA_CACHE_ATOMIC_BANDWIDTH_BYTES_sum) / ns
    unit: GB/s
    peak:
      gfx1030: l1_peak
      gfx1250: 256 * cus * ghz
    about: Data asked of the CUs' vector caches. On RDNA each request counts as 64 bytes, however few are used.

  gl1.hit_rate:
    name: GL1 hit rate
    formula: 100 * (GL1C_REQ_sum - GL1C_REQ_MISS_sum) / GL1C_REQ_sum
    unit: "%"
    peak: 100
    better: higher
    idle: no requests
    about: Requests that the shader array's cache answered without GL2.

  gl1.l2_read_bandwidth:
    name: GL1 reads from GL2
    formula: gl1_read_bytes / ns
    unit: GB/s
    peak: gl1_peak
    about: Data that the shader arrays fetched from GL2.

  l2.read_bandwidth:
    name: GL2 read bandwidth
    formula: (32 * GL2C_READ_32_REQ_sum + 64 * GL2C_READ_64_REQ_sum + 96 * GL2C_COMPRESSED_READ_96_REQ_sum + 128
      * GL2C_READ_128_REQ_sum) / ns
    unit: GB/s
    peak: l2_peak
    about: Data that GL2 was asked to read, by all of its clients.

  scalar_cache.strict_hit_rate:
    name: Scalar cache hit rate
    formula: 100 * SQC_DCACHE_HITS_sum / (SQC_DCACHE_HITS_sum + SQC_DCACHE_MISSES_sum)
    unit: "%"
    peak: 100
    better: higher
    idle: no requests
    about: Scalar loads, such as of arguments and constants, that hit. Misses on a line that is already on its
      way do not count.

  scalar_cache.l2_bandwidth:
    name: Scalar cache fill bandwidth
    formula: 128 * SQC_TC_DATA_READ_REQ_sum / ns
    unit: GB/s
    peak: sqc_peak
    about: Data that the scalar caches fetched after missing.

  icache.strict_hit_rate:
    name: Instruction cache hit rate
    formula: 100 * SQC_ICACHE_HITS_sum / (SQC_ICACHE_HITS_sum + SQC_ICACHE_MISSES_sum)
    unit: "%"
    peak: 100
    better: higher
    idle: no requests
    about: Instruction fetches that hit. It falls when a loop is unrolled past the cache's size.

  icache.l2_bandwidth:
    name: Instruction cache fill bandwidth
    formula: 128 * SQC_TC_INST_REQ_sum / ns
    unit: GB/s
    peak: sqc_peak
    about: Code that the instruction caches fetched after missing.

tables:
  1:
    title: System speed of light
    about: Start here. A row near its peak names the unit that limits the kernel.
    rows: [valu.lane_rate, valu.f64_lane_rate, wgp.ipc, wave.occupancy, l2.hit_rate, fabric.read_bandwidth,
      fabric.write_bandwidth, lds.bank_conflicts, wave.dependency_share, wave.issue_wait_share, l1.hit_rate,
      l1.bandwidth, gl1.hit_rate, gl1.l2_read_bandwidth, l2.read_bandwidth, scalar_cache.strict_hit_rate,
      scalar_cache.l2_bandwidth, icache.strict_hit_rate, icache.l2_bandwidth]
