block:
  id: 16
  busy: running.l1
  leads: true
  title: Vector L1 cache
  about: The write-through cache (vL1D) in each CU that all vector loads and stores pass through, and its
    translation cache.

quantities:
  l1_line_bytes: {gfx908: 64, gfx942: 128}
  l1_bytes: l1_line_bytes * TCP_TOTAL_CACHE_ACCESSES_sum
  l1_peak: l1_line_bytes * cus * ghz
  l1_to_l2_atomics: TCP_TCC_ATOMIC_WITH_RET_REQ_sum + TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum
  l1_to_l2_requests: TCP_TCC_READ_REQ_sum + TCP_TCC_WRITE_REQ_sum + l1_to_l2_atomics
  # A read fetches a whole line; a write or an atomic carries up to 64 bytes on every chip.
  l1_to_l2_bytes: l1_line_bytes * TCP_TCC_READ_REQ_sum + 64 * (TCP_TCC_WRITE_REQ_sum + l1_to_l2_atomics)
  # No counter reports hits, so they are the accesses that sent nothing to the L2.
  l1_hits: rest(TCP_TOTAL_CACHE_ACCESSES_sum, l1_to_l2_requests)
  l1_clocked_cycles: TCP_GATE_EN1_sum

metrics:
  l1.hit_rate:
    name: L1 hit rate
    formula: 100 * l1_hits / TCP_TOTAL_CACHE_ACCESSES_sum
    unit: "%"
    peak: 100
    idle: no L1 accesses
    about: Share of line accesses that needed no L2 request. Stores write through, and a streaming kernel has
      little to hit, so a low value is not always a fault.

  l1.bandwidth:
    name: L1 bandwidth
    formula: l1_bytes / ns
    unit: GB/s
    peak: l1_peak
    about: Rate of L1 accesses, at a whole line for each. Scattered accesses raise it without delivering more
      useful data.

  l1.bandwidth_utilization:
    name: L1 bandwidth utilization
    formula: 100 * l1.bandwidth / l1_peak
    unit: "%"
    peak: 100
    about: L1 bandwidth as a share of the peak of one line per CU and cycle.

  l1.utilization:
    name: L1 utilization
    formula: 100 * TCP_GATE_EN2_sum / l1_clocked_cycles
    unit: "%"
    peak: 100
    idle: the L1 was never active
    about: Share of the L1's clocked cycles in which it had requests in hand, including those waiting on the
      L2.

  l1.coalescing:
    name: L1 coalescing
    formula: 100 * 16 * TA_TOTAL_WAVEFRONTS_sum / TCP_TOTAL_ACCESSES_sum
    unit: "%"
    peak: 100
    idle: no L1 accesses
    may_exceed: true
    about: How well lanes' addresses merged, from 25% (a request per lane) to 100% (one per four lanes). Waves
      with few active lanes can pass 100%.

  l1.l2_data_stall:
    name: L1 stalled on L2 data
    formula: 100 * TCP_PENDING_STALL_CYCLES_sum / l1_clocked_cycles
    unit: "%"
    peak: 100
    idle: the L1 was never active
    about: Share of the L1's cycles stalled on a line that had been requested from the L2 and had not arrived.

  l1.l2_request_stall:
    name: L1 stalled on L2 request
    formula: 100 * TCP_TCR_TCP_STALL_CYCLES_sum / l1_clocked_cycles
    unit: "%"
    peak: 100
    idle: the L1 was never active
    about: Share of the L1's cycles in which it could not send a request because the path to the L2 was full.

  l1.address_stall:
    name: L1 stalled on address
    formula: {gfx950: 100 * TCP_TCP_TA_ADDR_STALL_CYCLES_sum / l1_clocked_cycles}
    unit: "%"
    peak: 100
    idle: the L1 was never active
    about: Share of the L1's cycles in which it held up addresses coming from the address unit.

  l1.data_stall:
    name: L1 stalled on data
    formula: {gfx950: 100 * TCP_TCP_TA_DATA_STALL_CYCLES_sum / l1_clocked_cycles}
    unit: "%"
    peak: 100
    idle: the L1 was never active
    about: Share of the L1's cycles in which it held up store data coming from the address unit.

  l1.latency_fifo_stall:
    name: L1 latency FIFO stall
    formula: {gfx950: 100 * TCP_LFIFO_STALL_CYCLES_sum / l1_clocked_cycles}
    unit: "%"
    peak: 100
    idle: the L1 was never active
    about: Share of the L1's cycles in which its queue of accesses awaiting data was full. More loads in
      flight will not help then.

  l1.request_fifo_stall:
    name: L1 request FIFO stall
    formula: {gfx950: 100 * TCP_RFIFO_STALL_CYCLES_sum / l1_clocked_cycles}
    unit: "%"
    peak: 100
    idle: the L1 was never active
    about: Share of the L1's cycles in which its queue of requests for the L2 was full.

  l1.read_return_stall:
    name: L1 read return stall
    formula: {gfx950: 100 * TCP_TCR_RDRET_STALL_sum / l1_clocked_cycles}
    unit: "%"
    peak: 100
    idle: the L1 was never active
    about: Share of the L1's cycles stalled by read data coming back from the L2.

  l1.read_tag_stall:
    name: L1 tag stall (read)
    formula: 100 * TCP_READ_TAGCONFLICT_STALL_CYCLES_sum / l1_clocked_cycles
    unit: "%"
    peak: 100
    idle: the L1 was never active
    about: Share of the L1's cycles lost to loads that collided in the tag lookup. Large power-of-two strides
      are a common cause.

  l1.write_tag_stall:
    name: L1 tag stall (write)
    formula: 100 * TCP_WRITE_TAGCONFLICT_STALL_CYCLES_sum / l1_clocked_cycles
    unit: "%"
    peak: 100
    idle: the L1 was never active
    about: Share of the L1's cycles lost to stores that collided in the tag lookup, as a transposed write can.

  l1.atomic_tag_stall:
    name: L1 tag stall (atomic)
    formula: 100 * TCP_ATOMIC_TAGCONFLICT_STALL_CYCLES_sum / l1_clocked_cycles
    unit: "%"
    peak: 100
    idle: the L1 was never active
    about: Share of the L1's cycles lost to atomics that collided in the tag lookup.

  l1.requests:
    name: L1 requests
    formula: TCP_TOTAL_ACCESSES_sum / norm
    unit: requests per norm
    about: Loads, stores and atomics from the address unit, before they are grouped by cache line.

  l1.reads:
    name: L1 reads
    formula: TCP_TOTAL_READ_sum / norm
    unit: requests per norm
    about: Load requests from the address unit, whether they hit or not.

  l1.writes:
    name: L1 writes
    formula: TCP_TOTAL_WRITE_sum / norm
    unit: requests per norm
    about: Store requests from the address unit. Their data always goes on to the L2.

  l1.atomics:
    name: L1 atomics
    formula: (TCP_TOTAL_ATOMIC_WITH_RET_sum + TCP_TOTAL_ATOMIC_WITHOUT_RET_sum) / norm
    unit: requests per norm
    about: Atomic requests from the address unit. The L1 forwards them; it does not execute them.

  l1.accesses:
    name: L1 line accesses
    formula: TCP_TOTAL_CACHE_ACCESSES_sum / norm
    unit: requests per norm
    about: Cache line lookups. Many per memory instruction mean that a wave's lanes are spread over many
      lines.

  l1.hits:
    name: L1 hits
    formula: l1_hits / norm
    unit: requests per norm
    about: Line accesses that were served without a request to the L2.

  l1.invalidations:
    name: L1 invalidations
    formula: TCP_TOTAL_WRITEBACK_INVALIDATES_sum / norm
    unit: requests per norm
    about: Orders to drop the cache's contents. Kernel boundaries cause a few; many point to fences or acquire
      atomics in a loop.

  l1.l2_bandwidth:
    name: L1 to L2 bandwidth
    formula: l1_to_l2_bytes / ns
    unit: GB/s
    about: Rate of traffic between the L1s and the L2, with every request counted at its full size.

  l1.tag_bank0_requests:
    name: L1 tag bank 0 requests
    formula: {gfx950: TCP_TAGRAM0_REQ_sum / norm}
    unit: requests per norm
    about: Lookups in the first of the four tag banks. Unequal counts mean that the access stride favours some
      banks.

  l1.tag_bank1_requests:
    name: L1 tag bank 1 requests
    formula: {gfx950: TCP_TAGRAM1_REQ_sum / norm}
    unit: requests per norm
    about: Lookups in the second tag bank, ideally a quarter of the total.

  l1.tag_bank2_requests:
    name: L1 tag bank 2 requests
    formula: {gfx950: TCP_TAGRAM2_REQ_sum / norm}
    unit: requests per norm
    about: Lookups in the third tag bank, ideally a quarter of the total.

  l1.tag_bank3_requests:
    name: L1 tag bank 3 requests
    formula: {gfx950: TCP_TAGRAM3_REQ_sum / norm}
    unit: requests per norm
    about: Lookups in the fourth tag bank, ideally a quarter of the total.

  l1.l2_reads:
    name: L1 to L2 reads
    formula: TCP_TCC_READ_REQ_sum / norm
    unit: requests per norm
    about: Lines fetched from the L2 for loads that missed or bypassed the L1.

  l1.l2_writes:
    name: L1 to L2 writes
    formula: TCP_TCC_WRITE_REQ_sum / norm
    unit: requests per norm
    about: Stores written through to the L2, up to 64 bytes each. Scattered stores need more of them for the
      same data.

  l1.l2_atomics:
    name: L1 to L2 atomics
    formula: l1_to_l2_atomics / norm
    unit: requests per norm
    about: Atomics forwarded to the L2, with or without a returned value.

  l1.latency:
    name: L1 latency
    formula:
      gfx908: TCP_TCP_LATENCY_sum / TCP_TA_TCP_STATE_READ_sum
      gfx942: null
      gfx950: TCP_TCP_LATENCY_sum / TCP_TA_TCP_STATE_READ_sum
    unit: cycles
    idle: no L1 accesses
    about: Mean time that a memory instruction spent in the L1, the wait for its misses included.

  l1.l2_read_latency:
    name: L1 to L2 read latency
    formula:
      gfx908: TCP_TCC_READ_REQ_LATENCY_sum / (TCP_TCC_READ_REQ_sum + TCP_TCC_ATOMIC_WITH_RET_REQ_sum)
      gfx942: null
      gfx950: TCP_TCC_READ_REQ_LATENCY_sum / (TCP_TCC_READ_REQ_sum + TCP_TCC_ATOMIC_WITH_RET_REQ_sum)
    unit: cycles
    idle: no reads reached the L2
    about: Mean round trip to the L2 for a read or a returning atomic. It grows with L2 misses and with
      queueing.

  l1.l2_write_latency:
    name: L1 to L2 write latency
    formula:
      gfx908: TCP_TCC_WRITE_REQ_LATENCY_sum / (TCP_TCC_WRITE_REQ_sum + TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum)
      gfx942: null
      gfx950: TCP_TCC_WRITE_REQ_LATENCY_sum / (TCP_TCC_WRITE_REQ_sum + TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum)
    unit: cycles
    idle: no writes reached the L2
    about: Mean time for the L2 to acknowledge a write or an atomic that returns nothing.

  l1.total_latency:
    name: L1 latency (total)
    formula: {gfx950: TCP_TCP_LATENCY_sum / norm}
    unit: cycles per norm
    about: Time in the L1 summed over memory instructions, so it grows with their number. The memory chart has
      the mean.

  l1.total_l2_read_latency:
    name: L1-L2 read latency (total)
    formula: {gfx950: TCP_TCC_READ_REQ_LATENCY_sum / norm}
    unit: cycles per norm
    about: Round trips to the L2 summed over all reads. The memory chart has the mean.

  l1.total_l2_write_latency:
    name: L1-L2 write wait (total)
    formula: {gfx950: TCP_TCC_WRITE_REQ_LATENCY_sum / norm}
    unit: cycles per norm
    about: Waits for the L2's acknowledgement summed over all writes. The memory chart has the mean.

  l1.nc_reads:
    name: L1 to L2 reads (NC)
    formula: TCP_TCC_NC_READ_REQ_sum / norm
    unit: requests per norm
    about: Reads of non-coherent memory, which is cached and made consistent only at synchronization points.

  l1.uc_reads:
    name: L1 to L2 reads (UC)
    formula: TCP_TCC_UC_READ_REQ_sum / norm
    unit: requests per norm
    about: Reads of uncached memory, such as fine-grained host allocations. Each one crosses the fabric.

  l1.cc_reads:
    name: L1 to L2 reads (CC)
    formula: TCP_TCC_CC_READ_REQ_sum / norm
    unit: requests per norm
    about: Reads of coherently cached memory, which the hardware keeps consistent with other agents.

  l1.rw_reads:
    name: L1 to L2 reads (RW)
    formula: TCP_TCC_RW_READ_REQ_sum / norm
    unit: requests per norm
    about: Reads of memory cached for both reading and writing, typically the device's own allocations.

  l1.rw_writes:
    name: L1 to L2 writes (RW)
    formula: TCP_TCC_RW_WRITE_REQ_sum / norm
    unit: requests per norm
    about: Writes to read-write cached memory, which the L2 can hold and merge.

  l1.nc_writes:
    name: L1 to L2 writes (NC)
    formula: TCP_TCC_NC_WRITE_REQ_sum / norm
    unit: requests per norm
    about: Writes to non-coherent memory, which other agents see only after a synchronization.

  l1.uc_writes:
    name: L1 to L2 writes (UC)
    formula: TCP_TCC_UC_WRITE_REQ_sum / norm
    unit: requests per norm
    about: Writes to uncached memory, which the L2 passes on to the fabric.

  l1.cc_writes:
    name: L1 to L2 writes (CC)
    formula: TCP_TCC_CC_WRITE_REQ_sum / norm
    unit: requests per norm
    about: Writes to coherently cached memory.

  l1.nc_atomics:
    name: L1 to L2 atomics (NC)
    formula: TCP_TCC_NC_ATOMIC_REQ_sum / norm
    unit: requests per norm
    about: Atomics on non-coherent memory.

  l1.uc_atomics:
    name: L1 to L2 atomics (UC)
    formula: TCP_TCC_UC_ATOMIC_REQ_sum / norm
    unit: requests per norm
    about: Atomics on uncached memory. They are executed beyond the L2 and pay the fabric's latency.

  l1.cc_atomics:
    name: L1 to L2 atomics (CC)
    formula: TCP_TCC_CC_ATOMIC_REQ_sum / norm
    unit: requests per norm
    about: Atomics on coherently cached memory.

  l1.rw_atomics:
    name: L1 to L2 atomics (RW)
    formula: TCP_TCC_RW_ATOMIC_REQ_sum / norm
    unit: requests per norm
    about: Atomics on read-write cached memory.

  tlb.requests:
    name: TLB requests
    formula: TCP_UTCL1_REQUEST_sum / norm
    unit: requests per norm
    about: Virtual addresses that the L1 asked its translation cache to translate.

  tlb.in_flight:
    name: TLB requests in flight
    formula: {gfx950: TCP_CLIENT_UTCL1_INFLIGHT_sum / norm}
    unit: requests per norm
    about: Outstanding translations summed over cycles. It grows with both their number and their latency.

  tlb.hit_rate:
    name: TLB hit rate
    formula: 100 * TCP_UTCL1_TRANSLATION_HIT_sum / TCP_UTCL1_REQUEST_sum
    unit: "%"
    peak: 100
    idle: no translations
    about: Share of translations found in the CU's own cache. Random or widely strided access to a large array
      lowers it.

  tlb.hits:
    name: TLB hits
    formula: TCP_UTCL1_TRANSLATION_HIT_sum / norm
    unit: requests per norm
    about: Translations found in the CU's own cache.

  tlb.misses:
    name: TLB misses
    formula: TCP_UTCL1_TRANSLATION_MISS_sum / norm
    unit: requests per norm
    about: Translations that had to come from the shared second-level cache or the page tables.

  tlb.misses_under_miss:
    name: TLB misses under a miss
    formula: {gfx950: TCP_UTCL1_TRANSLATION_MISS_UNDER_MISS_sum / norm}
    unit: requests per norm
    about: Translation misses that arrived while an earlier one was unresolved.

  tlb.permission_misses:
    name: TLB permission misses
    formula: TCP_UTCL1_PERMISSION_MISS_sum / norm
    unit: requests per norm
    about: Translations whose cached entry did not allow the access. Expect 0.

  tlb.in_flight_stall:
    name: TLB in-flight limit stall
    formula: {gfx950: TCP_UTCL1_STALL_INFLIGHT_MAX_sum / norm}
    unit: cycles per norm
    about: Cycles stalled because as many translations were outstanding as the cache can track.

  tlb.multi_miss_stall:
    name: TLB multiple-miss stall
    formula: {gfx950: TCP_UTCL1_STALL_MULTI_MISS_sum / norm}
    unit: cycles per norm
    about: Cycles stalled because several translations missed at once.

  tlb.serialization_stall:
    name: TLB serialization stall
    formula: {gfx950: TCP_UTCL1_SERIALIZATION_STALL_sum / norm}
    unit: cycles per norm
    about: Cycles stalled because translations had to be handled one at a time.

  tlb.thrashing_stall:
    name: TLB thrashing stall
    formula: {gfx950: TCP_UTCL1_THRASHING_STALL_sum / norm}
    unit: cycles per norm
    about: Cycles stalled because entries still in use were being displaced. The CU's waves touch too many
      pages at once.

  tlb.latency_fifo_stall:
    name: TLB latency FIFO stall
    formula: {gfx950: TCP_UTCL1_LFIFO_FULL_sum / norm}
    unit: cycles per norm
    about: Cycles in which the queue of accesses awaiting a translation was full.

  tlb.not_resident_stall:
    name: TLB not-resident stall
    formula: {gfx950: TCP_UTCL1_STALL_LFIFO_NO_RES_sum / norm}
    unit: cycles per norm
    about: Cycles stalled because the translation for the oldest queued access was not yet resident.

  tlb.utcl2_stall:
    name: TLB stalled on UTCL2
    formula: {gfx950: TCP_UTCL1_STALL_UTCL2_REQ_OUT_OF_CREDITS_sum / norm}
    unit: cycles per norm
    about: Cycles stalled because the second-level translation cache could take no more requests.

tables:
  1:
    title: L1 speed of light
    about: How hard the L1 worked, and how well the kernel's access pattern suits it.
    rows:
      - l1.hit_rate
      - l1.bandwidth_utilization
      - l1.utilization
      - l1.coalescing

  2:
    title: L1 stalls
    about: What held the L1 up. Stalls on the L2 point further out; tag stalls point to the access pattern.
    rows:
      - l1.l2_data_stall
      - l1.l2_request_stall
      - l1.address_stall
      - l1.data_stall
      - l1.latency_fifo_stall
      - l1.request_fifo_stall
      - l1.read_return_stall
      - l1.read_tag_stall
      - l1.write_tag_stall
      - l1.atomic_tag_stall

  3:
    title: L1 accesses
    about: What entered the L1 from the waves, and what it passed on to the L2.
    rows:
      - l1.requests
      - l1.reads
      - l1.writes
      - l1.atomics
      - l1.bandwidth
      - l1.hit_rate
      - l1.accesses
      - l1.hits
      - l1.invalidations
      - l1.l2_bandwidth
      - l1.tag_bank0_requests
      - l1.tag_bank1_requests
      - l1.tag_bank2_requests
      - l1.tag_bank3_requests
      - l1.l2_reads
      - l1.l2_writes
      - l1.l2_atomics
      - {metric: l1.latency, archs: [gfx908, gfx90a]}
      - {metric: l1.l2_read_latency, archs: [gfx908, gfx90a]}
      - {metric: l1.l2_write_latency, archs: [gfx908, gfx90a]}
      - l1.total_latency
      - l1.total_l2_read_latency
      - l1.total_l2_write_latency

  4:
    title: L1 to L2 by memory type
    about: Requests by the caching type of their page, which follows from how and where the memory was
      allocated.
    rows:
      - l1.nc_reads
      - l1.uc_reads
      - l1.cc_reads
      - l1.rw_reads
      - l1.rw_writes
      - l1.nc_writes
      - l1.uc_writes
      - l1.cc_writes
      - l1.nc_atomics
      - l1.uc_atomics
      - l1.cc_atomics
      - l1.rw_atomics

  5:
    title: Address translation
    about: The first-level translation cache (UTCL1), which is each CU's TLB.
    rows:
      - tlb.requests
      - tlb.in_flight
      - tlb.hit_rate
      - tlb.hits
      - tlb.misses
      - tlb.misses_under_miss
      - tlb.permission_misses

  6:
    title: Translation stalls
    about: Why address translation held up the L1.
    rows:
      - tlb.in_flight_stall
      - tlb.multi_miss_stall
      - tlb.serialization_stall
      - tlb.thrashing_stall
      - tlb.latency_fifo_stall
      - tlb.not_resident_stall
      - tlb.utcl2_stall
