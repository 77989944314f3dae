block:
  id: 14
  busy: scalar_cache.bandwidth_utilization
  title: Scalar cache
  about: The first-level cache (sL1D) for kernel arguments, constants and other loads that are uniform across
    a wave.

metrics:
  scalar_cache.hit_rate:
    name: Scalar cache hit rate
    formula: 100 * SQC_DCACHE_HITS / (SQC_DCACHE_HITS + SQC_DCACHE_MISSES)
    unit: "%"
    peak: 100
    idle: no scalar cache requests
    about: Share of scalar accesses that hit, leaving out those for a line already on its way. Waves that read
      the same constants keep it near 100%.

  scalar_cache.strict_hit_rate:
    name: Scalar strict hit rate
    formula: 100 * SQC_DCACHE_HITS / (SQC_DCACHE_HITS + SQC_DCACHE_MISSES + SQC_DCACHE_MISSES_DUPLICATE)
    unit: "%"
    peak: 100
    idle: no scalar cache requests
    about: Share of scalar accesses that hit, with those for a line already on its way counted as misses.

  scalar_cache.request_hit_rate:
    name: Scalar hits per request
    formula: 100 * SQC_DCACHE_HITS / SQC_DCACHE_REQ
    unit: "%"
    peak: 100
    idle: no scalar cache requests
    about: Hits as a share of every request that the scalar cache received.

  scalar_cache.bandwidth:
    name: Scalar cache bandwidth
    formula: sqc_line_bytes * SQC_DCACHE_REQ / ns
    unit: GB/s
    peak: sqc_peak
    about: Rate of scalar accesses, at a whole 64-byte line for each however little of it was read.

  scalar_cache.bandwidth_utilization:
    name: Scalar cache bandwidth use
    formula: 100 * scalar_cache.bandwidth / sqc_peak
    unit: "%"
    peak: 100
    about: Scalar accesses as a share of the peak of one line per cache and cycle.

  scalar_cache.l2_bandwidth:
    name: Scalar to L2 bandwidth
    formula: sqc_line_bytes * (SQC_TC_DATA_READ_REQ + SQC_TC_DATA_WRITE_REQ + SQC_TC_DATA_ATOMIC_REQ) / ns
    unit: GB/s
    about: Rate of traffic between the scalar caches and the L2, nearly all of it read misses.

  scalar_cache.l2_bandwidth_utilization:
    name: Scalar to L2 use
    formula: 100 * scalar_cache.l2_bandwidth / sqc_to_l2_peak
    unit: "%"
    peak: 100
    about: Scalar traffic to the L2 as a share of what that link can carry.

  scalar_cache.requests:
    name: Scalar cache requests
    formula: SQC_DCACHE_REQ / norm
    unit: requests per norm
    about: Scalar accesses of every kind. One serves a whole wave.

  scalar_cache.hits:
    name: Scalar cache hits
    formula: SQC_DCACHE_HITS / norm
    unit: requests per norm
    about: Scalar accesses that found their line in the cache.

  scalar_cache.misses:
    name: Scalar cache misses
    formula: SQC_DCACHE_MISSES / norm
    unit: requests per norm
    about: Scalar accesses that were the first to ask for an absent line, and so went to the L2.

  scalar_cache.duplicate_misses:
    name: Scalar duplicate misses
    formula: SQC_DCACHE_MISSES_DUPLICATE / norm
    unit: requests per norm
    about: Scalar accesses to a line that was already on its way. They wait, but add no L2 traffic.

  scalar_cache.reads:
    name: Scalar reads
    formula: (SQC_DCACHE_REQ_READ_1 + SQC_DCACHE_REQ_READ_2 + SQC_DCACHE_REQ_READ_4 + SQC_DCACHE_REQ_READ_8
      + SQC_DCACHE_REQ_READ_16) / norm
    unit: requests per norm
    about: Scalar loads of all widths. The compiler merges loads of adjacent values into wider ones.

  scalar_cache.atomics:
    name: Scalar atomics
    formula: SQC_DCACHE_ATOMIC / norm
    unit: requests per norm
    about: Scalar atomic requests, which compiled code rarely makes.

  scalar_cache.reads_4b:
    name: Scalar reads (4 B)
    formula: SQC_DCACHE_REQ_READ_1 / norm
    unit: requests per norm
    about: Loads of one register, such as an int or a float.

  scalar_cache.reads_8b:
    name: Scalar reads (8 B)
    formula: SQC_DCACHE_REQ_READ_2 / norm
    unit: requests per norm
    about: Loads of two registers, such as a pointer or a double.

  scalar_cache.reads_16b:
    name: Scalar reads (16 B)
    formula: SQC_DCACHE_REQ_READ_4 / norm
    unit: requests per norm
    about: Loads of four registers, such as two pointers or a buffer descriptor.

  scalar_cache.reads_32b:
    name: Scalar reads (32 B)
    formula: SQC_DCACHE_REQ_READ_8 / norm
    unit: requests per norm
    about: Loads of eight registers, typically a run of kernel arguments.

  scalar_cache.reads_64b:
    name: Scalar reads (64 B)
    formula: SQC_DCACHE_REQ_READ_16 / norm
    unit: requests per norm
    about: Loads of sixteen registers, the widest that there are.

  scalar_cache.latency:
    name: Scalar cache latency
    formula: SQC_DCACHE_INFLIGHT_LEVEL_ACCUM / SQC_DCACHE_REQ
    unit: cycles
    idle: no scalar cache requests
    about: Mean time that a request stayed in flight inside the scalar cache.

  scalar_cache.l2_reads:
    name: Scalar to L2 reads
    formula: SQC_TC_DATA_READ_REQ / norm
    unit: requests per norm
    about: Lines that the scalar caches read from the L2.

  scalar_cache.l2_writes:
    name: Scalar to L2 writes
    formula: SQC_TC_DATA_WRITE_REQ / norm
    unit: requests per norm
    about: Writes from the scalar caches to the L2. Compilers store through the vector path, so expect 0.

  scalar_cache.l2_atomics:
    name: Scalar to L2 atomics
    formula: SQC_TC_DATA_ATOMIC_REQ / norm
    unit: requests per norm
    about: Scalar atomics passed on to the L2.

  scalar_cache.l2_stall_cycles:
    name: Scalar to L2 stall cycles
    formula: SQC_TC_STALL / norm
    unit: cycles per norm
    about: Cycles in which a request was ready and the link to the L2 could not take it.

tables:
  1:
    title: Scalar cache speed of light
    about: Whether uniform loads hold the kernel back, as they can when it walks a large constant table.
    rows:
      - scalar_cache.bandwidth_utilization
      - scalar_cache.strict_hit_rate
      - scalar_cache.l2_bandwidth_utilization

  2:
    title: Scalar cache accesses
    about: Scalar requests by outcome and by width.
    rows:
      - scalar_cache.requests
      - scalar_cache.hits
      - scalar_cache.misses
      - scalar_cache.duplicate_misses
      - scalar_cache.strict_hit_rate
      - scalar_cache.reads
      - scalar_cache.atomics
      - scalar_cache.reads_4b
      - scalar_cache.reads_8b
      - scalar_cache.reads_16b
      - scalar_cache.reads_32b
      - scalar_cache.reads_64b

  3:
    title: Scalar cache to L2
    about: The traffic that scalar misses cause.
    rows:
      - scalar_cache.l2_bandwidth
      - scalar_cache.l2_reads
      - scalar_cache.l2_writes
      - scalar_cache.l2_atomics
      - scalar_cache.l2_stall_cycles
