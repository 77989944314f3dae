block:
  id: 5
  busy: cpc.busy
  title: Command processor
  about: It reads packets from the queues and starts kernels. It matters only for very short ones.
  archs: [gfx1030]

metrics:
  cpc.busy:
    name: CPC busy
    formula: 100 * CPC_STAT_BUSY / CPC_ALWAYS_COUNT
    unit: "%"
    peak: 100
    about: Share of the cycles in which it had a packet in hand.

  cpc.idle:
    name: CPC idle
    formula: 100 * CPC_STAT_IDLE / CPC_ALWAYS_COUNT
    unit: "%"
    peak: 100
    about: Share of the cycles in which it had nothing to do.

  cpc.stalled:
    name: CPC stalled
    formula: 100 * CPC_STAT_STALL / CPC_ALWAYS_COUNT
    unit: "%"
    peak: 100
    about: Share of the cycles in which it had work and could not go on.

  cpc.cache_busy:
    name: CPC cache interface busy
    formula: 100 * CPC_TCIU_BUSY / CPC_ALWAYS_COUNT
    unit: "%"
    peak: 100
    about: Share of the cycles in which it was reading or writing through GL2.

  cpc.translation_busy:
    name: CPC translation busy
    formula: 100 * CPC_UTCL2IU_BUSY / CPC_ALWAYS_COUNT
    unit: "%"
    peak: 100
    about: Share of the cycles in which it was having an address translated.

  cpc.flush_busy:
    name: CPC cache control busy
    formula: 100 * CPC_GCRIU_BUSY / CPC_ALWAYS_COUNT
    unit: "%"
    peak: 100
    about: Share of the cycles in which it was flushing or invalidating caches.

  cpc.register_stall:
    name: CPC waits for registers
    formula: CPC_ME1_STALL_WAIT_ON_RCIU_READY / norm
    unit: cycles per norm
    about: Its engine waited for the register interface.

  cpc.read_stall:
    name: CPC waits for reads
    formula: CPC_ME1_STALL_WAIT_ON_MEM_READ / norm
    unit: cycles per norm
    about: Its engine waited for a read from memory.

  cpc.write_stall:
    name: CPC waits for writes
    formula: CPC_ME1_STALL_WAIT_ON_MEM_WRITE / norm
    unit: cycles per norm
    about: Its engine waited for a write to finish.

  cpc.packet_stall:
    name: CPC waits for packets
    formula: CPC_ME1_STALL_ON_DATA_FROM_ROQ / norm
    unit: cycles per norm
    about: Its engine waited for the next packet's data.

  cpc.cache_reads:
    name: CPC reads through GL2
    formula: CPC_TCIU_READ_REQUEST_SENT_sum / norm
    unit: requests per norm
    about: Its reads that went by the cache.

  cpc.cache_writes:
    name: CPC writes through GL2
    formula: CPC_TCIU_WRITE_REQUEST_SENT_sum / norm
    unit: requests per norm
    about: Its writes that went by the cache.

  cpc.direct_reads:
    name: CPC uncached reads
    formula: CPC_GUS_READ_REQUEST_SENT_sum / norm
    unit: requests per norm
    about: Its reads that went around the cache.

  cpc.direct_writes:
    name: CPC uncached writes
    formula: CPC_GUS_WRITE_REQUEST_SENT_sum / norm
    unit: requests per norm
    about: Its writes that went around the cache.

  cpc.firmware_hits:
    name: Firmware cache hits
    formula: CPC_MEC_INSTR_CACHE_HIT_sum / norm
    unit: hits per norm
    about: Fetches of its own firmware that hit.

  cpc.firmware_misses:
    name: Firmware cache misses
    formula: CPC_MEC_INSTR_CACHE_MISS_sum / norm
    unit: misses per norm
    about: Fetches of its own firmware that missed.

  cpc.firmware_hit_rate:
    name: Firmware cache hit rate
    formula: 100 * CPC_MEC_INSTR_CACHE_HIT_sum / (CPC_MEC_INSTR_CACHE_HIT_sum + CPC_MEC_INSTR_CACHE_MISS_sum)
    unit: "%"
    peak: 100
    better: higher
    idle: no requests
    about: It says nothing of the kernel's own code.

tables:
  1:
    title: Utilization
    about: How its cycles divide.
    rows: [cpc.busy, cpc.idle, cpc.stalled]
  2:
    title: Interfaces
    about: Which of its connections were in use.
    rows: [cpc.cache_busy, cpc.translation_busy, cpc.flush_busy]
  3:
    title: Stalls
    about: What its engine waited for.
    rows: [cpc.register_stall, cpc.read_stall, cpc.write_stall, cpc.packet_stall]
  4:
    title: Memory requests
    about: Its own traffic, such as packets and signals.
    rows: [cpc.cache_reads, cpc.cache_writes, cpc.direct_reads, cpc.direct_writes]
  5:
    title: Firmware cache
    about: The cache of the code that it runs itself.
    rows: [cpc.firmware_hits, cpc.firmware_misses, cpc.firmware_hit_rate]
