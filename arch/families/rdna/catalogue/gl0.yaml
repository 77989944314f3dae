block:
  id: 9
  busy: l1.bandwidth_utilization
  title: GL0 cache
  about: Each CU's vector cache. Its keys start with l1, as those of the same cache on Instinct GPUs do.
  archs: [gfx1030]

metrics:
  l1.busy:
    name: GL0 busy
    formula: 100 * TCP_GATE_EN2 / (wgps * cycles)
    unit: "%"
    peak: 100
    about: Cycles in which its core was clocked, over those of the WGPs. Stalls count.

  l1.accesses:
    name: GL0 requests
    formula: TCP_REQ_sum / norm
    unit: requests per norm
    about: Lookups of a cache line. A scattered access takes many.

  l1.read_accesses:
    name: GL0 reads
    formula: TCP_REQ_READ_sum / norm
    unit: requests per norm
    about: Lookups for loads.

  l1.write_accesses:
    name: GL0 writes
    formula: TCP_REQ_WRITE_sum / norm
    unit: requests per norm
    about: Lookups for stores.

  l1.misses:
    name: GL0 misses
    formula: TCP_REQ_MISS_sum / norm
    unit: requests per norm
    about: Lookups that had to go on to GL1.

  l1.gl1_reads:
    name: GL0 read requests to GL1
    formula: TCP_GL1_REQ_READ_sum / norm
    unit: requests per norm
    about: Reads of any size.

  l1.gl1_reads_128b:
    name: GL0 whole-line reads
    formula: TCP_GL1_REQ_READ_128B_sum / norm
    unit: requests per norm
    about: Reads of all 128 bytes of a line.

  l1.gl1_writes:
    name: GL0 write requests to GL1
    formula: TCP_GL1_REQ_WRITE_sum / norm
    unit: requests per norm
    about: Writes of any size.

  l1.address_stall_cycles:
    name: GL0 holds up the address unit
    formula: TCP_TCP_TA_REQ_STALL_sum / norm
    unit: cycles per norm
    about: It would take no new request.

  l1.gl1_stall_cycles:
    name: GL0 held up by GL1
    formula: TCP_GL1_TCP_BACK_PRESSURE_sum / norm
    unit: cycles per norm
    about: GL1 would take no new request.

  l1.data_stall_cycles:
    name: GL0 data queue full
    formula: TCP_DATA_FIFO_STALL_sum / norm
    unit: cycles per norm
    about: Its queue of data had no room.

tables:
  1:
    title: Utilization
    about: How much of the time it worked.
    rows: [l1.busy]
  2:
    title: Requests
    about: What the waves asked for.
    rows: [l1.accesses, l1.read_accesses, l1.write_accesses, l1.misses]
  3:
    title: Hits
    about: How much it answered itself.
    rows: [l1.hit_rate]
  4:
    title: To GL1
    about: What it passed on.
    rows: [l1.gl1_reads, l1.gl1_reads_128b, l1.gl1_writes]
  5:
    title: Stalls
    about: Where it was blocked.
    rows: [l1.address_stall_cycles, l1.gl1_stall_cycles, l1.data_stall_cycles]
