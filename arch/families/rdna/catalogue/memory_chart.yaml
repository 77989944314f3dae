block:
  id: 3
  busy: hbm.utilization
  title: Memory chart
  about: The traffic at each step from the WGPs to memory.
  archs: [gfx1030]

metrics:
  icache.requests:
    name: Instruction fetches
    formula: SQC_ICACHE_REQ_sum / norm
    unit: requests per norm
    about: Requests to the instruction caches.

  scalar_cache.requests:
    name: Scalar cache requests
    formula: SQC_DCACHE_REQ_sum / norm
    unit: requests per norm
    about: Requests to the scalar caches.

  lds.requests:
    name: LDS requests
    formula: SQ_INSTS_LDS_sum / norm
    unit: requests per norm
    about: Instructions sent to shared memory.

  lds.cu_utilization:
    name: LDS busy per CU
    formula: 100 * SQC_LDS_IDX_ACTIVE_sum / (cus * cycles)
    unit: "%"
    peak: 100
    about: Active LDS cycles over those of the CUs. Two CUs share one LDS, so it probably cannot pass 50%;
      lds.utilization allows for that.

  lds.conflict_share:
    name: LDS cycles lost to conflicts
    formula: 100 * SQC_LDS_BANK_CONFLICT_sum / SQC_LDS_IDX_ACTIVE_sum
    unit: "%"
    better: lower
    idle: no LDS accesses
    peak: 100
    about: Share of LDS's active cycles that repeated an access because lanes met in one bank.

  lds.bandwidth:
    name: LDS bandwidth
    formula: lds_bytes_moved / ns
    unit: GB/s
    peak: lds_peak
    about: What LDS would have moved with every bank in use in each cycle that was no conflict.

  l1.gl1_read_bandwidth:
    name: GL0 reads from GL1
    formula: 64 * TCP_GL1_REQ_READ_sum / ns
    unit: GB/s
    about: Data that the CUs' caches fetched after missing.

  l1.gl1_write_bandwidth:
    name: GL0 writes to GL1
    formula: 64 * TCP_GL1_REQ_WRITE_sum / ns
    unit: GB/s
    about: Stores that the CUs' caches passed on.

  gl1.utilization:
    name: GL1 utilization
    formula: 100 * GL1C_BUSY_sum / GL1C_CYCLE_sum
    unit: "%"
    peak: 100
    about: Share of the cycles in which GL1 had a request, stalled or not.

  gl1.l2_stall_share:
    name: GL1 held up by GL2
    formula: 100 * GL1C_STALL_GL2_GL1_sum / GL1C_BUSY_sum
    unit: "%"
    better: lower
    peak: 100
    about: Share of GL1's busy cycles in which GL2 would take no more.

  gl1.l2_write_bandwidth:
    name: GL1 writes to GL2
    formula: gl1_write_bytes / ns
    unit: GB/s
    about: Stores that the shader arrays passed on.

  l2.utilization:
    name: GL2 utilization
    formula: 100 * GL2C_BUSY_sum / GL2C_CYCLE_sum
    unit: "%"
    peak: 100
    about: Share of the cycles in which a GL2 channel had a request. Stalls count, so it names no bound.

  arbiter.utilization:
    name: Memory arbiter utilization
    formula: 100 * GCEA_SARB_BUSY_sum / GCEA_ALWAYS_COUNT_sum
    unit: "%"
    peak: 100
    about: Share of the cycles in which the arbiter in front of memory had work.

  arbiter.stall:
    name: Memory arbiter stall
    formula: 100 * GCEA_SARB_STALLED_sum / GCEA_ALWAYS_COUNT_sum
    unit: "%"
    better: lower
    peak: 100
    about: Share of the cycles in which it had a request that the fabric would not take.

  arbiter.read_bandwidth:
    name: DRAM read bandwidth
    formula: 32 * GCEA_RDRAM_SIZE_REQ_sum / ns
    unit: GB/s
    about: "Reads addressed to memory, as the arbiter counts them: before the Infinity Cache."

  arbiter.write_bandwidth:
    name: DRAM write bandwidth
    formula: 32 * GCEA_WDRAM_SIZE_REQ_sum / ns
    unit: GB/s
    about: "Writes addressed to memory, as the arbiter counts them: before the Infinity Cache."

tables:
  1:
    title: Instruction cache
    about: One serves each WGP.
    rows: [icache.requests, icache.strict_hit_rate, icache.l2_bandwidth]
  2:
    title: Scalar cache
    about: It holds arguments and constants for a WGP.
    rows: [scalar_cache.requests, scalar_cache.strict_hit_rate, scalar_cache.l2_bandwidth]
  3:
    title: GL0
    about: Each CU's own vector cache.
    rows: [l1.read_accesses, l1.write_accesses, l1.hit_rate, l1.bandwidth]
  4:
    title: LDS
    about: The shared memory of a WGP.
    rows: [lds.requests, lds.cu_utilization, lds.conflict_share, lds.bandwidth]
  5:
    title: GL0 to GL1
    about: What leaves the CUs.
    rows: [l1.gl1_read_bandwidth, l1.gl1_write_bandwidth]
  6:
    title: GL1
    about: The cache of a shader array.
    rows: [gl1.utilization, gl1.hit_rate, gl1.l2_stall_share]
  7:
    title: GL1 to GL2
    about: What leaves the shader arrays.
    rows: [gl1.l2_read_bandwidth, gl1.l2_write_bandwidth]
  8:
    title: GL2
    about: The cache of the whole GPU.
    rows: [l2.utilization, l2.hit_rate, fabric.read_bandwidth, fabric.write_bandwidth]
  9:
    title: Memory
    about: What goes on to the Infinity Cache and DRAM.
    rows: [arbiter.utilization, arbiter.stall, arbiter.read_bandwidth, arbiter.write_bandwidth]
