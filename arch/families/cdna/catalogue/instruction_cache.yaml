block:
  id: 13
  busy: icache.bandwidth_utilization
  title: Instruction cache
  about: The first-level cache (L1I) from which neighbouring CUs fetch the kernel's code.

metrics:
  icache.hit_rate:
    name: I-cache hit rate
    formula: 100 * SQC_ICACHE_HITS / (SQC_ICACHE_HITS + SQC_ICACHE_MISSES)
    unit: "%"
    peak: 100
    idle: no instruction fetches
    about: Share of fetches that hit, leaving out those for a line already on its way. In a long kernel, a low
      value means that unrolling or inlining has outgrown the cache.

  icache.strict_hit_rate:
    name: I-cache strict hit rate
    formula: 100 * SQC_ICACHE_HITS / (SQC_ICACHE_HITS + SQC_ICACHE_MISSES + SQC_ICACHE_MISSES_DUPLICATE)
    unit: "%"
    peak: 100
    idle: no instruction fetches
    about: Share of fetches that hit, with those for a line already on its way counted as misses. Short
      kernels score low because all waves start cold together.

  icache.request_hit_rate:
    name: I-cache hits per request
    formula: 100 * SQC_ICACHE_HITS / SQC_ICACHE_REQ
    unit: "%"
    peak: 100
    idle: no instruction fetches
    about: Hits as a share of every request that the instruction cache received.

  icache.bandwidth:
    name: I-cache bandwidth
    formula: sqc_line_bytes * SQC_ICACHE_REQ / ns
    unit: GB/s
    peak: sqc_peak
    about: Rate of instruction fetch, at one 64-byte line for each request.

  icache.bandwidth_utilization:
    name: I-cache bandwidth use
    formula: 100 * icache.bandwidth / sqc_peak
    unit: "%"
    peak: 100
    about: Instruction fetch as a share of the peak of one line per cache and cycle.

  icache.l2_bandwidth:
    name: I-cache to L2 bandwidth
    formula: sqc_line_bytes * SQC_TC_INST_REQ / ns
    unit: GB/s
    about: Rate at which code was read from the L2. It is near 0 once the kernel's loops fit in the cache.

  icache.l2_bandwidth_utilization:
    name: I-cache to L2 use
    formula: 100 * icache.l2_bandwidth / sqc_to_l2_peak
    unit: "%"
    peak: 100
    about: Code read from the L2 as a share of what that link can carry.

  icache.requests:
    name: I-cache requests
    formula: SQC_ICACHE_REQ / norm
    unit: requests per norm
    about: Fetches by the waves. One brings in several instructions.

  icache.hits:
    name: I-cache hits
    formula: SQC_ICACHE_HITS / norm
    unit: hits per norm
    about: Fetches that found their code in the cache.

  icache.misses:
    name: I-cache misses
    formula: SQC_ICACHE_MISSES / norm
    unit: misses per norm
    about: Fetches that were the first to ask for an absent line, and so went to the L2.

  icache.duplicate_misses:
    name: I-cache duplicate misses
    formula: SQC_ICACHE_MISSES_DUPLICATE / norm
    unit: misses per norm
    about: Fetches for a line that was already on its way. They wait, but add no L2 traffic.

  icache.fetch_latency:
    name: Instruction fetch latency
    formula: first(SQ_IFETCH_LEVEL_ACCUM / SQ_IFETCH, InstrFetchLatency)
    unit: cycles
    idle: no instruction fetches
    about: Mean time from a wave asking for code to receiving it.

  icache.latency:
    name: I-cache latency
    formula: SQC_ICACHE_INFLIGHT_LEVEL_ACCUM / SQC_ICACHE_REQ
    unit: cycles
    idle: no instruction fetches
    about: Mean time that a request stayed in flight inside the instruction cache.

  icache.l2_reads:
    name: I-cache to L2 reads
    formula: SQC_TC_INST_REQ / norm
    unit: requests per norm
    about: Lines of code read from the L2.

tables:
  1:
    title: I-cache speed of light
    about: Whether instruction supply holds the kernel back, which is rare unless its loops are very large.
    rows:
      - icache.bandwidth_utilization
      - icache.strict_hit_rate
      - icache.l2_bandwidth_utilization

  2:
    title: I-cache accesses
    about: Instruction fetches by outcome, and the time that they took.
    rows:
      - icache.requests
      - icache.hits
      - icache.misses
      - icache.duplicate_misses
      - icache.strict_hit_rate
      - icache.fetch_latency

  3:
    title: I-cache to L2
    about: The traffic that instruction misses cause.
    rows:
      - icache.l2_bandwidth
