block:
  id: 18
  title: L2 channels
  about: The L2 one channel at a time, to show strides that send most requests to a few of them.

metrics:
  l2.channel_hit_rate:
    name: L2 hit rate (all channels)
    # Summed apart, because a file may list different channels for the two.
    formula: 100 * channel_sum(TCC_HIT[ch]) / (channel_sum(TCC_HIT[ch]) + channel_sum(TCC_MISS[ch]))
    unit: "%"
    peak: 100
    idle: no L2 requests
    about: The hit rate from the per-channel counters added together. It should agree with the L2 hit rate.

  channel.hit_rate:
    name: Channel hit rate
    formula: 100 * TCC_HIT[ch] / (TCC_HIT[ch] + TCC_MISS[ch])
    unit: "%"
    peak: 100
    idle: no requests on this channel
    about: Share of this channel's requests that hit. One far above the rest often holds a line that every
      wave reads.

  channel.requests:
    name: Channel requests
    formula: TCC_REQ[ch] / norm
    unit: requests per norm
    about: Requests that this channel served. The address picks the channel, so padding a power-of-two row
      length evens them out.

  channel.reads:
    name: Channel reads
    formula: TCC_READ[ch] / norm
    unit: requests per norm
    about: Read requests that this channel served.

  channel.writes:
    name: Channel writes
    formula: TCC_WRITE[ch] / norm
    unit: requests per norm
    about: Write requests that this channel served.

  channel.atomics:
    name: Channel atomics
    formula: TCC_ATOMIC[ch] / norm
    unit: requests per norm
    about: Atomics that this channel served. A single shared counter puts them all on one channel of each L2.

  channel.fabric_reads:
    name: Channel fabric reads
    formula: TCC_EA0_RDREQ[ch] / norm
    unit: requests per norm
    about: Reads that this channel sent to the fabric after a miss.

  channel.fabric_writes:
    name: Channel fabric writes
    formula: TCC_EA0_WRREQ[ch] / norm
    unit: requests per norm
    about: Writes and atomics that this channel sent to the fabric.

  channel.fabric_atomics:
    name: Channel fabric atomics
    formula: TCC_EA0_ATOMIC[ch] / norm
    unit: requests per norm
    about: Atomics that this channel passed on instead of executing them.

  channel.read_latency:
    name: Channel read latency
    formula: TCC_EA0_RDREQ_LEVEL[ch] / TCC_EA0_RDREQ[ch]
    unit: cycles
    idle: no fabric reads on this channel
    about: Mean time that this channel's misses waited for data.

  channel.write_latency:
    name: Channel write latency
    formula: TCC_EA0_WRREQ_LEVEL[ch] / TCC_EA0_WRREQ[ch]
    unit: cycles
    idle: no fabric writes on this channel
    about: Mean time for the fabric to acknowledge this channel's writes and atomics.

  channel.atomic_latency:
    name: Channel atomic latency
    formula: TCC_EA0_ATOMIC_LEVEL[ch] / TCC_EA0_ATOMIC[ch]
    unit: cycles
    idle: no fabric atomics on this channel
    about: Mean time for the atomics that this channel sent to the fabric.

  channel.pcie_read_stall:
    name: Channel read stall (PCIe)
    formula:
      gfx950: TCC_EA0_RDREQ_IO_CREDIT_STALL[ch] / norm
    unit: cycles per norm
    about: Cycles in which this channel could not send a read over PCIe.

  channel.link_read_stall:
    name: Channel read stall (xGMI)
    formula:
      gfx950: TCC_EA0_RDREQ_GMI_CREDIT_STALL[ch] / norm
    unit: cycles per norm
    about: Cycles in which this channel could not send a read over an Infinity Fabric link.

  channel.hbm_read_stall:
    name: Channel read stall (HBM)
    formula:
      gfx950: TCC_EA0_RDREQ_DRAM_CREDIT_STALL[ch] / norm
    unit: cycles per norm
    about: Cycles in which this channel could not send a read to local memory.

  channel.pcie_write_stall:
    name: Channel write stall (PCIe)
    formula:
      gfx950: TCC_EA0_WRREQ_IO_CREDIT_STALL[ch] / norm
    unit: cycles per norm
    about: Cycles in which this channel could not send a write over PCIe.

  channel.link_write_stall:
    name: Channel write stall (xGMI)
    formula:
      gfx950: TCC_EA0_WRREQ_GMI_CREDIT_STALL[ch] / norm
    unit: cycles per norm
    about: Cycles in which this channel could not send a write over an Infinity Fabric link.

  channel.hbm_write_stall:
    name: Channel write stall (HBM)
    formula:
      gfx950: TCC_EA0_WRREQ_DRAM_CREDIT_STALL[ch] / norm
    unit: cycles per norm
    about: Cycles in which this channel could not send a write to local memory.

  channel.write_starvation:
    name: Channel write starvation
    formula: TCC_TOO_MANY_EA_WRREQS_STALL[ch] / norm
    unit: cycles per norm
    about: Cycles in which this channel was at its limit of unacknowledged writes.

  channel.reads_128b:
    name: Channel reads (128 B)
    formula:
      gfx942: TCC_BUBBLE[ch] / norm
    unit: requests per norm
    about: Whole-line reads that this channel sent to the fabric. On gfx950 this counter misses most of them;
      use the fabric's 128-byte reads.

tables:
  1:
    title: All channels
    about: The figure to hold each channel against.
    rows:
      - l2.channel_hit_rate

  2:
    title: Hit rate by channel
    about: Channels score alike when the kernel's data is spread evenly.
    per_channel: true
    rows:
      - channel.hit_rate

  3:
    title: Requests by channel
    about: A channel serves one request per cycle, so the busiest one limits the whole L2.
    per_channel: true
    rows:
      - channel.requests

  4:
    title: Request kinds by channel
    about: Whether an imbalance comes from loads, stores or atomics.
    per_channel: true
    rows:
      - channel.reads
      - channel.writes
      - channel.atomics

  5:
    title: Fabric requests by channel
    about: Uneven traffic here leaves part of the memory bandwidth unused.
    per_channel: true
    rows:
      - channel.fabric_reads
      - channel.fabric_writes
      - channel.fabric_atomics

  6:
    title: Read latency by channel
    about: A slow channel that is also a busy one is queueing.
    per_channel: true
    rows:
      - channel.read_latency

  7:
    title: Write latency by channel
    about: How long each channel's writes and atomics stayed on the fabric.
    per_channel: true
    rows:
      - channel.write_latency

  8:
    title: Atomic latency by channel
    about: A single slow channel points to one contended address.
    per_channel: true
    rows:
      - channel.atomic_latency

  9:
    title: Read stalls by channel
    about: Which destination held up each channel's reads.
    per_channel: true
    rows:
      - {metric: channel.pcie_read_stall, keep: true}
      - {metric: channel.link_read_stall, keep: true}
      - {metric: channel.hbm_read_stall, keep: true}

  10:
    title: Write stalls by channel
    about: Which destination or limit held up each channel's writes.
    per_channel: true
    rows:
      - {metric: channel.pcie_write_stall, keep: true}
      - {metric: channel.link_write_stall, keep: true}
      - {metric: channel.hbm_write_stall, keep: true}
      - channel.write_starvation

  12:
    title: 128-byte reads by channel
    about: Fabric reads that fetched a whole line at once.
    per_channel: true
    rows:
      - {metric: channel.reads_128b, keep: true}
