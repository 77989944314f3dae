block:
  id: 11
  busy: gl1.utilization
  title: GL1 cache
  about: The cache that the WGPs of one shader array share. Instinct GPUs have none.
  archs: [gfx1030]

metrics:
  gl1.busy:
    name: GL1 busy
    formula: 100 * GL1C_BUSY / GL1C_CYCLE
    unit: "%"
    peak: 100
    about: As gl1.utilization, but from the counters without _sum where a profile has both.

  gl1.starved:
    name: GL1 starved
    formula: 100 * GL1C_STARVE / GL1C_CYCLE
    unit: "%"
    peak: 100
    about: Share of the cycles in which it waited for a request.

  gl1.requests:
    name: GL1 requests
    formula: GL1C_REQ_sum / norm
    unit: requests per norm
    about: From the vector, scalar and instruction caches together.

  gl1.reads:
    name: GL1 reads
    formula: GL1C_REQ_READ_sum / norm
    unit: requests per norm
    about: Requests that read.

  gl1.writes:
    name: GL1 writes
    formula: GL1C_REQ_WRITE_sum / norm
    unit: requests per norm
    about: Requests that write, which all go on to GL2.

  gl1.misses:
    name: GL1 misses
    formula: GL1C_REQ_MISS_sum / norm
    unit: requests per norm
    about: Requests that it could not answer.

  gl1.l2_reads:
    name: GL1 read requests to GL2
    formula: GL1C_GL2_REQ_READ_sum / norm
    unit: requests per norm
    about: Reads of any size.

  gl1.l2_reads_128b:
    name: GL1 whole-line reads
    formula: GL1C_GL2_REQ_READ_128B_sum / norm
    unit: requests per norm
    about: Reads of all 128 bytes of a line.

  gl1.l2_writes:
    name: GL1 write requests to GL2
    formula: GL1C_GL2_REQ_WRITE_sum / norm
    unit: requests per norm
    about: Writes of any size.

  gl1.l2_stall_cycles:
    name: GL1 waits for GL2
    formula: GL1C_STALL_GL2_GL1_sum / norm
    unit: cycles per norm
    about: GL2 would take no new request.

  gl1.latency_fifo_stall:
    name: GL1 miss queue full
    formula: GL1C_STALL_LFIFO_FULL_sum / norm
    unit: cycles per norm
    about: It had as many misses under way as it can hold.

tables:
  1:
    title: Utilization
    about: How much of the time it worked.
    rows: [gl1.busy, gl1.starved]
  2:
    title: Requests
    about: What it was asked for.
    rows: [gl1.requests, gl1.reads, gl1.writes, gl1.misses]
  3:
    title: Hits
    about: How much it answered itself.
    rows: [gl1.hit_rate]
  4:
    title: To GL2
    about: What it passed on.
    rows: [gl1.l2_reads, gl1.l2_reads_128b, gl1.l2_writes]
  5:
    title: Stalls
    about: Where it was blocked.
    rows: [gl1.l2_stall_cycles, gl1.latency_fifo_stall]
