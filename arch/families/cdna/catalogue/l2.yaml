block:
  id: 17
  busy: running.l2
  leads: true
  title: L2 cache
  about: The cache that all CUs of a die share, and its traffic over the fabric to HBM, the host and other
    GPUs.

quantities:
  l2_line_bytes: {gfx908: 64, gfx90a: 128}
  l2_peak: l2_line_bytes * l2_channels * ghz
  sector_bytes: 32
  fabric_128b_reads: {gfx942: TCC_BUBBLE_sum, gfx950: TCC_EA0_RDREQ_128B_sum}
  # On gfx950, FETCH_SIZE is only a lower limit: checks.yaml has it doubted.
  fabric_read_bytes:
    gfx908: first(32 * TCC_EA0_RDREQ_32B_sum + 64 * (TCC_EA0_RDREQ_sum - TCC_EA0_RDREQ_32B_sum), 1024
      * FETCH_SIZE, 1024 * FetchSize)
    gfx942: first(32 * TCC_EA0_RDREQ_32B_sum + 128 * fabric_128b_reads + 64 * (TCC_EA0_RDREQ_sum
      - TCC_EA0_RDREQ_32B_sum - fabric_128b_reads), 1024 * FETCH_SIZE, 1024 * FetchSize)
    gfx950: first(32 * TCC_EA0_RDREQ_32B_sum + 64 * TCC_EA0_RDREQ_64B_sum + 128 * fabric_128b_reads,
      1024 * FETCH_SIZE, 1024 * FetchSize)
  fabric_write_bytes: first(64 * TCC_EA0_WRREQ_64B_sum + 32 * (TCC_EA0_WRREQ_sum - TCC_EA0_WRREQ_64B_sum),
    1024 * WRITE_SIZE, 1024 * WriteSize)
  remote_reads: rest(TCC_EA0_RDREQ_sum, TCC_EA0_RDREQ_DRAM_sum)
  remote_writes: rest(TCC_EA0_WRREQ_sum, TCC_EA0_WRREQ_DRAM_sum)
  fabric_read_stall_cycles:
    gfx950: TCC_EA0_RDREQ_DRAM_CREDIT_STALL_sum + TCC_EA0_RDREQ_GMI_CREDIT_STALL_sum
      + TCC_EA0_RDREQ_IO_CREDIT_STALL_sum

metrics:
  device.hbm_peak:
    name: Peak HBM bandwidth
    formula: hbm_peak
    unit: GB/s
    about: What the memory clock and bus width allow. It is a fact of the device, not a measurement, and real
      kernels stay below it.

  l2.utilization:
    name: L2 utilization
    formula: 100 * TCC_BUSY_sum / (l2_channels * cycles)
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles in which an L2 channel had requests in hand, averaged over channels. Waiting on
      memory counts as busy.

  l2.bandwidth:
    name: L2 bandwidth
    formula: l2_line_bytes * TCC_REQ_sum / ns
    unit: GB/s
    peak: l2_peak
    about: Rate of L2 requests, at a whole line for each however little of it was used.

  l2.bandwidth_utilization:
    name: L2 bandwidth utilization
    formula: 100 * l2.bandwidth / l2_peak
    unit: "%"
    peak: 100
    about: L2 bandwidth as a share of the peak of one request per channel and cycle. Near the peak, reuse more
      data in the LDS or registers.

  l2.hit_rate:
    name: L2 hit rate
    formula: first(100 * TCC_HIT_sum / (TCC_HIT_sum + TCC_MISS_sum), L2CacheHit)
    unit: "%"
    peak: 100
    idle: no L2 requests
    about: Share of requests that found their line in the L2 or already on its way. Two requests to one line
      make a hit, so even a pure stream can score 50%.

  l2.read_bandwidth:
    name: L2 read bandwidth
    formula: {gfx950: sector_bytes * TCC_READ_SECTORS_sum / ns}
    unit: GB/s
    about: Rate of data read from the L2, counted in 32-byte sectors rather than whole lines.

  l2.write_bandwidth:
    name: L2 write bandwidth
    formula: {gfx950: sector_bytes * TCC_WRITE_SECTORS_sum / ns}
    unit: GB/s
    about: Rate of data written to the L2, counted in 32-byte sectors rather than whole lines.

  l2.atomic_bandwidth:
    name: L2 atomic bandwidth
    formula: {gfx950: sector_bytes * TCC_ATOMIC_SECTORS_sum / ns}
    unit: GB/s
    about: Rate of data touched by atomics in the L2, counted in 32-byte sectors.

  l2.requests:
    name: L2 requests
    formula: TCC_REQ_sum / norm
    unit: requests per norm
    about: Requests from every client, which means the vector, scalar and instruction caches and the command
      processor.

  l2.reads:
    name: L2 reads
    formula: TCC_READ_sum / norm
    unit: requests per norm
    about: Read requests, most of them misses in the vector L1s.

  l2.writes:
    name: L2 writes
    formula: TCC_WRITE_sum / norm
    unit: requests per norm
    about: Write requests. The L1s write through, so every store arrives here.

  l2.atomics:
    name: L2 atomics
    formula: TCC_ATOMIC_sum / norm
    unit: requests per norm
    about: Atomic requests. Those on one line are executed one after another.

  l2.streaming_requests:
    name: L2 streaming requests
    formula: TCC_STREAMING_REQ_sum / norm
    unit: requests per norm
    about: Requests marked non-temporal, whose lines are the first to be evicted.

  l2.bypass_requests:
    name: L2 bypass requests
    formula: {gfx950: TCC_BYPASS_REQ_sum / norm}
    unit: requests per norm
    about: Requests that passed through the L2 without being cached.

  l2.probes:
    name: L2 probes
    formula: TCC_PROBE_sum / norm
    unit: requests per norm
    about: Coherence checks from outside the L2, made when another agent uses memory that it may hold.

  l2.input_requests:
    name: L2 input buffer requests
    formula: {gfx950: TCC_IB_REQ_sum / norm}
    unit: requests per norm
    about: Requests as they arrived at the channels' input buffers, before any lookup.

  l2.hits:
    name: L2 hits
    formula: TCC_HIT_sum / norm
    unit: hits per norm
    about: Requests whose line was in the L2 or already being fetched.

  l2.misses:
    name: L2 misses
    formula: TCC_MISS_sum / norm
    unit: misses per norm
    about: Requests whose line was absent. Uncached reads always count as misses.

  l2.writebacks:
    name: L2 writebacks
    formula: TCC_WRITEBACK_sum / norm
    unit: cachelines per norm
    about: Lines written out to memory for any reason. Far more than the kernel's output means that lines
      leave before they are complete.

  l2.capacity_writebacks:
    name: L2 writebacks (internal)
    formula: TCC_NORMAL_WRITEBACK_sum / norm
    unit: cachelines per norm
    about: Dirty lines that the L2 wrote out of its own accord, usually to make room.

  l2.requested_writebacks:
    name: L2 writebacks (requested)
    formula: TCC_ALL_TC_OP_WB_WRITEBACK_sum / norm
    unit: cachelines per norm
    about: Dirty lines written out on a client's order, as a release fence can give.

  l2.capacity_evictions:
    name: L2 evictions (internal)
    formula: TCC_NORMAL_EVICT_sum / norm
    unit: cachelines per norm
    about: Lines dropped to make room. They cost time only if the kernel needs them again.

  l2.requested_evictions:
    name: L2 evictions (requested)
    formula: TCC_ALL_TC_OP_INV_EVICT_sum / norm
    unit: cachelines per norm
    about: Lines invalidated on a client's order, as an acquire fence can give.

  l2.nc_requests:
    name: L2 requests (NC)
    formula: TCC_NC_REQ_sum / norm
    unit: requests per norm
    about: Requests for non-coherent memory, which is cached between synchronization points.

  l2.uc_requests:
    name: L2 requests (UC)
    formula: TCC_UC_REQ_sum / norm
    unit: requests per norm
    about: Requests for uncached memory. If there are many, check for fine-grained or host allocations.

  l2.cc_requests:
    name: L2 requests (CC)
    formula: TCC_CC_REQ_sum / norm
    unit: requests per norm
    about: Requests for memory that the hardware keeps coherent while it is cached.

  l2.rw_requests:
    name: L2 requests (RW)
    formula: TCC_RW_REQ_sum / norm
    unit: requests per norm
    about: Requests for read-write cached memory, typically the device's own allocations.

  l2.latency_fifo_stall:
    name: L2 latency FIFO stall
    formula: {gfx950: TCC_LATENCY_FIFO_FULL_sum / norm}
    unit: cycles per norm
    about: Cycles in which a channel's queue of requests awaiting data was full, a sign of many slow misses.

  l2.write_fifo_stall:
    name: L2 write data FIFO stall
    formula: {gfx950: TCC_SRC_FIFO_FULL_sum / norm}
    unit: cycles per norm
    about: Cycles in which a channel had no room for more incoming write data.

  l2.input_stall:
    name: L2 input buffer stall
    formula: {gfx950: TCC_IB_STALL_sum / norm}
    unit: cycles per norm
    about: Cycles in which a request waited in the input buffer because the cache behind it was blocked.

  fabric.read_bandwidth:
    name: Fabric read bandwidth
    formula: fabric_read_bytes / ns
    unit: GB/s
    peak: hbm_peak
    about: Rate of data read into the L2 from HBM, the host or other GPUs. From MI300 on it includes Infinity
      Cache hits, which never reach HBM.

  fabric.write_bandwidth:
    name: Fabric write bandwidth
    formula: fabric_write_bytes / ns
    unit: GB/s
    peak: hbm_peak
    about: Rate of writes and atomics leaving the L2. Reads share the same HBM peak, so add the two to judge
      the load on memory.

  fabric.hbm_read_share:
    name: HBM share of reads
    formula: 100 * TCC_EA0_RDREQ_DRAM_sum / TCC_EA0_RDREQ_sum
    unit: "%"
    peak: 100
    idle: no fabric reads
    about: Share of fabric reads addressed to this device's own memory, by requests rather than bytes.

  fabric.remote_read_share:
    name: Remote share of reads
    formula: 100 * remote_reads / TCC_EA0_RDREQ_sum
    unit: "%"
    peak: 100
    idle: no fabric reads
    about: Share of fabric reads addressed to the host or another GPU. Those links are far slower than HBM, so
      a small share can set the kernel's time.

  fabric.uncached_read_share:
    name: Uncached share of reads
    formula: 100 * TCC_EA0_RD_UNCACHED_32B_sum / TCC_EA0_RDREQ_sum
    unit: "%"
    peak: 100
    idle: no fabric reads
    may_exceed: true
    about: Uncached reads against all fabric reads. They are counted in 32-byte pieces, so larger requests can
      take it past 100%.

  fabric.hbm_write_share:
    name: HBM share of writes
    formula: 100 * TCC_EA0_WRREQ_DRAM_sum / TCC_EA0_WRREQ_sum
    unit: "%"
    peak: 100
    idle: no fabric writes
    about: Share of fabric writes and atomics addressed to this device's own memory.

  fabric.remote_write_share:
    name: Remote share of writes
    formula: 100 * remote_writes / TCC_EA0_WRREQ_sum
    unit: "%"
    peak: 100
    idle: no fabric writes
    about: Share of fabric writes and atomics addressed to the host or another GPU.

  fabric.atomic_share:
    name: Atomic share of writes
    formula: 100 * TCC_EA0_ATOMIC_sum / TCC_EA0_WRREQ_sum
    unit: "%"
    peak: 100
    idle: no fabric writes
    about: Share of fabric write requests that were atomics which the L2 could not execute itself.

  fabric.uncached_write_share:
    name: Uncached share of writes
    formula: 100 * TCC_EA0_WR_UNCACHED_32B_sum / TCC_EA0_WRREQ_sum
    unit: "%"
    peak: 100
    idle: no fabric writes
    may_exceed: true
    about: Uncached writes and atomics against all fabric writes. They are counted in 32-byte pieces, so it
      can reach 200%.

  fabric.read_latency:
    name: Fabric read latency
    formula: TCC_EA0_RDREQ_LEVEL_sum / TCC_EA0_RDREQ_sum
    unit: cycles
    idle: no fabric reads
    about: Mean time that an L2 miss waited for its data. It rises as memory nears saturation, and when the
      data is remote.

  fabric.write_latency:
    name: Fabric write latency
    formula: TCC_EA0_WRREQ_LEVEL_sum / TCC_EA0_WRREQ_sum
    unit: cycles
    idle: no fabric writes
    about: Mean time for the fabric to acknowledge a write or an atomic. Waves seldom wait for it, except at a
      fence.

  fabric.atomic_latency:
    name: Fabric atomic latency
    formula: TCC_EA0_ATOMIC_LEVEL_sum / TCC_EA0_ATOMIC_sum
    unit: cycles
    idle: no fabric atomics
    about: Mean time for an atomic that was executed beyond the L2. Contention for one address lengthens it.

  fabric.read_stall:
    name: Fabric read stall
    formula: 100 * fabric_read_stall_cycles / TCC_BUSY_sum
    unit: "%"
    peak: 100
    idle: the L2 was never busy
    about: Share of the L2's busy cycles in which a read could not be sent, added over HBM, Infinity Fabric
      and PCIe.

  fabric.write_stall:
    name: Fabric write stall
    formula: {gfx950: 100 * TCC_EA0_WRREQ_STALL_sum / TCC_BUSY_sum}
    unit: "%"
    peak: 100
    idle: the L2 was never busy
    about: Share of the L2's busy cycles in which a write or an atomic could not be sent, whatever its
      destination.

  fabric.pcie_read_stall:
    name: Read stall on PCIe
    formula: {gfx950: 100 * TCC_EA0_RDREQ_IO_CREDIT_STALL_sum / TCC_BUSY_sum}
    unit: "%"
    peak: 100
    idle: the L2 was never busy
    about: Share of the L2's busy cycles in which PCIe could take no more reads. Copy data that is read
      repeatedly to the device.

  fabric.link_read_stall:
    name: Read stall on xGMI
    formula: {gfx950: 100 * TCC_EA0_RDREQ_GMI_CREDIT_STALL_sum / TCC_BUSY_sum}
    unit: "%"
    peak: 100
    idle: the L2 was never busy
    about: Share of the L2's busy cycles in which the Infinity Fabric links to other devices could take no
      more reads.

  fabric.hbm_read_stall:
    name: Read stall on HBM
    formula: {gfx950: 100 * TCC_EA0_RDREQ_DRAM_CREDIT_STALL_sum / TCC_BUSY_sum}
    unit: "%"
    peak: 100
    idle: the L2 was never busy
    about: Share of the L2's busy cycles in which local memory could take no more reads, a direct sign of
      saturation.

  fabric.pcie_write_stall:
    name: Write stall on PCIe
    formula: {gfx950: 100 * TCC_EA0_WRREQ_IO_CREDIT_STALL_sum / TCC_BUSY_sum}
    unit: "%"
    peak: 100
    idle: the L2 was never busy
    about: Share of the L2's busy cycles in which PCIe could take no more writes.

  fabric.link_write_stall:
    name: Write stall on xGMI
    formula: {gfx950: 100 * TCC_EA0_WRREQ_GMI_CREDIT_STALL_sum / TCC_BUSY_sum}
    unit: "%"
    peak: 100
    idle: the L2 was never busy
    about: Share of the L2's busy cycles in which the Infinity Fabric links to other devices could take no
      more writes.

  fabric.hbm_write_stall:
    name: Write stall on HBM
    formula: {gfx950: 100 * TCC_EA0_WRREQ_DRAM_CREDIT_STALL_sum / TCC_BUSY_sum}
    unit: "%"
    peak: 100
    idle: the L2 was never busy
    about: Share of the L2's busy cycles in which local memory could take no more writes.

  fabric.write_starvation:
    name: Write credit starvation
    formula: 100 * TCC_TOO_MANY_EA_WRREQS_STALL_sum / TCC_BUSY_sum
    unit: "%"
    peak: 100
    idle: the L2 was never busy
    about: Share of the L2's busy cycles in which a channel already had as many unacknowledged writes as it is
      allowed.

  fabric.reads:
    name: Fabric reads
    formula: TCC_EA0_RDREQ_sum / norm
    unit: requests per norm
    about: Read requests that left the L2, of all sizes and destinations.

  fabric.writes:
    name: Fabric writes
    formula: TCC_EA0_WRREQ_sum / norm
    unit: requests per norm
    about: Write and atomic requests that left the L2, of all sizes and destinations.

  fabric.atomics:
    name: Fabric atomics
    formula: TCC_EA0_ATOMIC_sum / norm
    unit: requests per norm
    about: Atomics sent beyond the L2, such as those on fine-grained memory.

  fabric.reads_32b:
    name: Fabric reads (32 B)
    formula: TCC_EA0_RDREQ_32B_sum / norm
    unit: requests per norm
    about: Reads of the smallest size. Cached loads fetch more at a time, so expect few.

  fabric.reads_64b:
    name: Fabric reads (64 B)
    formula:
      gfx908: rest(TCC_EA0_RDREQ_sum, TCC_EA0_RDREQ_32B_sum) / norm
      gfx942: rest(TCC_EA0_RDREQ_sum, TCC_EA0_RDREQ_32B_sum + fabric_128b_reads) / norm
      gfx950: TCC_EA0_RDREQ_64B_sum / norm
    unit: requests per norm
    about: Reads of 64 bytes, the usual size before MI300.

  fabric.reads_128b:
    name: Fabric reads (128 B)
    formula: fabric_128b_reads / norm
    unit: requests per norm
    about: Reads of a whole L2 line in one request.

  fabric.uncached_reads:
    name: Fabric reads (uncached)
    formula: TCC_EA0_RD_UNCACHED_32B_sum / norm
    unit: requests per norm
    about: Reads of memory that the L2 may not keep, in 32-byte pieces. Each reuse of that data crosses the
      fabric again.

  fabric.hbm_reads:
    name: HBM reads
    formula: TCC_EA0_RDREQ_DRAM_sum / norm
    unit: requests per norm
    about: Fabric reads addressed to this device's own memory.

  fabric.remote_reads:
    name: Remote reads
    formula: remote_reads / norm
    unit: requests per norm
    about: Fabric reads addressed to the host or another GPU. It is a difference of two counters, so a small
      value can be noise.

  fabric.pcie_read_bandwidth:
    name: PCIe read bandwidth
    formula: {gfx950: sector_bytes * TCC_EA0_RDREQ_IO_32B_sum / ns}
    unit: GB/s
    about: Rate of data read over PCIe, usually from host memory.

  fabric.link_read_bandwidth:
    name: xGMI read bandwidth
    formula: {gfx950: sector_bytes * TCC_EA0_RDREQ_GMI_32B_sum / ns}
    unit: GB/s
    about: Rate of data read from other devices over Infinity Fabric links.

  fabric.hbm_read_bandwidth:
    name: HBM read bandwidth
    formula: {gfx950: sector_bytes * TCC_EA0_RDREQ_DRAM_32B_sum / ns}
    unit: GB/s
    about: Rate of data read from this device's own memory, Infinity Cache hits included.

  fabric.writes_32b:
    name: Fabric writes (32 B)
    formula: rest(TCC_EA0_WRREQ_sum, TCC_EA0_WRREQ_64B_sum) / norm
    unit: requests per norm
    about: Writes and atomics of the smaller size. A large share of them points to scattered stores that fill
      only part of a line.

  fabric.uncached_writes:
    name: Fabric writes (uncached)
    formula: TCC_EA0_WR_UNCACHED_32B_sum / norm
    unit: requests per norm
    about: Writes and atomics to memory that the L2 may not keep, in 32-byte pieces.

  fabric.writes_64b:
    name: Fabric writes (64 B)
    formula: TCC_EA0_WRREQ_64B_sum / norm
    unit: requests per norm
    about: Writes and atomics of the larger size, which contiguous stores produce.

  fabric.hbm_writes:
    name: HBM writes and atomics
    formula: TCC_EA0_WRREQ_DRAM_sum / norm
    unit: requests per norm
    about: Fabric writes and atomics addressed to this device's own memory.

  fabric.hbm_plain_writes:
    name: HBM writes (no atomics)
    formula: {gfx950: TCC_EA0_WRREQ_WRITE_DRAM_sum / norm}
    unit: requests per norm
    about: Fabric writes addressed to this device's own memory. Atomics have a row of their own.

  fabric.remote_writes:
    name: Remote writes and atomics
    formula: remote_writes / norm
    unit: requests per norm
    about: Fabric writes and atomics addressed to the host or another GPU. It is a difference of two counters,
      so a small value can be noise.

  fabric.pcie_write_bandwidth:
    name: PCIe write bandwidth
    formula: {gfx950: sector_bytes * TCC_EA0_WRREQ_WRITE_IO_32B_sum / ns}
    unit: GB/s
    about: Rate of data written over PCIe, usually to host memory.

  fabric.link_write_bandwidth:
    name: xGMI write bandwidth
    formula: {gfx950: sector_bytes * TCC_EA0_WRREQ_WRITE_GMI_32B_sum / ns}
    unit: GB/s
    about: Rate of data written to other devices over Infinity Fabric links.

  fabric.hbm_write_bandwidth:
    name: HBM write bandwidth
    formula: {gfx950: sector_bytes * TCC_EA0_WRREQ_WRITE_DRAM_32B_sum / ns}
    unit: GB/s
    about: Rate of data written to this device's own memory, without atomics.

  fabric.hbm_atomics:
    name: HBM atomics
    formula: {gfx950: TCC_EA0_WRREQ_ATOMIC_DRAM_sum / norm}
    unit: requests per norm
    about: Fabric atomics addressed to this device's own memory.

  fabric.pcie_atomic_bandwidth:
    name: PCIe atomic bandwidth
    formula: {gfx950: sector_bytes * TCC_EA0_WRREQ_ATOMIC_IO_32B_sum / ns}
    unit: GB/s
    about: Rate of atomic traffic over PCIe, the slowest place for an atomic to go.

  fabric.link_atomic_bandwidth:
    name: xGMI atomic bandwidth
    formula: {gfx950: sector_bytes * TCC_EA0_WRREQ_ATOMIC_GMI_32B_sum / ns}
    unit: GB/s
    about: Rate of atomic traffic to other devices over Infinity Fabric links.

  fabric.hbm_atomic_bandwidth:
    name: HBM atomic bandwidth
    formula: {gfx950: sector_bytes * TCC_EA0_WRREQ_ATOMIC_DRAM_32B_sum / ns}
    unit: GB/s
    about: Rate of atomic traffic to this device's own memory.

tables:
  1:
    title: L2 speed of light
    about: How hard the L2 worked, and how much traffic it left for memory.
    rows:
      - l2.utilization
      - l2.bandwidth_utilization
      - l2.hit_rate
      - fabric.read_bandwidth
      - fabric.write_bandwidth
      - device.hbm_peak

  2:
    title: Fabric traffic
    about: Where the L2's misses and writebacks went, and how long they took.
    rows:
      - fabric.read_bandwidth
      - fabric.hbm_read_share
      - fabric.remote_read_share
      - fabric.uncached_read_share
      - fabric.write_bandwidth
      - fabric.hbm_write_share
      - fabric.remote_write_share
      - fabric.atomic_share
      - fabric.uncached_write_share
      - fabric.read_latency
      - fabric.write_latency
      - fabric.atomic_latency
      - fabric.read_stall
      - fabric.write_stall

  3:
    title: L2 accesses
    about: Requests by kind, outcome and memory type, and the lines that left the cache.
    rows:
      - l2.bandwidth
      - l2.read_bandwidth
      - l2.write_bandwidth
      - l2.atomic_bandwidth
      - l2.requests
      - l2.reads
      - l2.writes
      - l2.atomics
      - l2.streaming_requests
      - l2.bypass_requests
      - l2.probes
      - l2.input_requests
      - l2.hit_rate
      - l2.hits
      - l2.misses
      - l2.writebacks
      - l2.capacity_writebacks
      - l2.requested_writebacks
      - l2.capacity_evictions
      - l2.requested_evictions
      - l2.nc_requests
      - l2.uc_requests
      - l2.cc_requests
      - l2.rw_requests

  4:
    title: L2 stalls
    about: Queues inside the L2 that filled up, summed over channels.
    rows:
      - l2.latency_fifo_stall
      - l2.write_fifo_stall
      - l2.input_stall

  5:
    title: Fabric stalls
    about: Cycles in which the L2 had a request ready and could not send it.
    rows:
      - fabric.pcie_read_stall
      - fabric.link_read_stall
      - fabric.hbm_read_stall
      - fabric.pcie_write_stall
      - fabric.link_write_stall
      - fabric.hbm_write_stall
      - fabric.write_starvation

  6:
    title: Fabric requests
    about: The requests behind the fabric bandwidths, by size and by destination. The two breakdowns cover the
      same requests.
    rows:
      - fabric.reads_32b
      - fabric.reads_64b
      - fabric.reads_128b
      - fabric.uncached_reads
      - fabric.hbm_reads
      - fabric.remote_reads
      - fabric.pcie_read_bandwidth
      - fabric.link_read_bandwidth
      - fabric.hbm_read_bandwidth
      - fabric.writes_32b
      - fabric.uncached_writes
      - fabric.writes_64b
      - {metric: fabric.hbm_writes, archs: [gfx908, gfx90a, gfx942]}
      - fabric.hbm_plain_writes
      - fabric.remote_writes
      - fabric.pcie_write_bandwidth
      - fabric.link_write_bandwidth
      - fabric.hbm_write_bandwidth
      - fabric.atomics
      - fabric.hbm_atomics
      - fabric.pcie_atomic_bandwidth
      - fabric.link_atomic_bandwidth
      - fabric.hbm_atomic_bandwidth
