block:
  id: 13
  busy: l2.bandwidth_utilization
  title: GL2 cache
  about: The L2 cache of the whole GPU, and the last that counters can see.
  archs: [gfx1030]

metrics:
  l2.hits:
    name: GL2 hits
    formula: GL2C_HIT_sum / norm
    unit: hits per norm
    about: Lookups that found their line.

  l2.misses:
    name: GL2 misses
    formula: GL2C_MISS_sum / norm
    unit: misses per norm
    about: Lookups that did not.

  l2.requests:
    name: GL2 requests
    formula: GL2C_REQ_sum / norm
    unit: requests per norm
    about: Of all kinds, from all clients.

  l2.reads:
    name: GL2 reads
    formula: GL2C_READ_sum / norm
    unit: requests per norm
    about: Requests that read.

  l2.writes:
    name: GL2 writes
    formula: GL2C_WRITE_sum / norm
    unit: requests per norm
    about: Requests that write.

  l2.atomics:
    name: GL2 atomics
    formula: GL2C_ATOMIC_sum / norm
    unit: requests per norm
    about: Atomic operations, which are carried out here.

  fabric.hbm_reads:
    name: Reads from DRAM
    formula: GL2C_EA_RDREQ_DRAM_sum / norm
    unit: requests per norm
    about: Misses addressed to the GPU's memory.

  fabric.hbm_writes:
    name: Writes to DRAM
    formula: GL2C_EA_WRREQ_DRAM_sum / norm
    unit: requests per norm
    about: Write-backs addressed to the GPU's memory.

  l2.write_bandwidth:
    name: GL2 write bandwidth
    formula: 64 * GL2C_WRITE_sum / ns
    unit: GB/s
    about: Data written to GL2, with each request taken as 64 bytes.

tables:
  1:
    title: Hits
    about: How much it answered itself.
    rows: [l2.hit_rate, l2.hits, l2.misses]
  2:
    title: Requests
    about: What came in, and what went on.
    rows: [l2.requests, l2.reads, l2.writes, l2.atomics, fabric.hbm_reads, fabric.hbm_writes]
  3:
    title: Bandwidth
    about: What its clients moved.
    rows: [l2.read_bandwidth, l2.write_bandwidth]
