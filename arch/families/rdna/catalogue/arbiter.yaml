block:
  id: 14
  title: Memory arbiter
  about: The GCEA, which orders GL2's requests for the fabric.
  archs: [gfx1030]

metrics:
  arbiter.reads:
    name: Arbiter read requests
    formula: GCEA_RDRAM_REQ_PER_CLIGRP_sum / norm
    unit: requests per norm
    about: Reads queued for DRAM.

  arbiter.chained_reads:
    name: Chained reads
    formula: GCEA_RDRAM_CHAINED_REQ_PER_CLIGRP_sum / norm
    unit: requests per norm
    about: Reads sent right behind one to a neighbouring address, which DRAM serves faster.

  arbiter.read_banks:
    name: Banks with reads waiting
    formula: GCEA_RDRAM_NUM_BANKS_VLD_sum / norm
    unit: count per norm
    about: Summed over the cycles. More banks at once use DRAM better.

  arbiter.read_units:
    name: Data of reads
    formula: GCEA_RDRAM_SIZE_REQ_sum / norm
    unit: count per norm
    about: In units of 32 bytes.

  arbiter.writes:
    name: Arbiter write requests
    formula: GCEA_WDRAM_REQ_PER_CLIGRP_sum / norm
    unit: requests per norm
    about: Writes queued for DRAM.

  arbiter.chained_writes:
    name: Chained writes
    formula: GCEA_WDRAM_CHAINED_REQ_PER_CLIGRP_sum / norm
    unit: requests per norm
    about: Writes sent right behind one to a neighbouring address, which DRAM serves faster.

  arbiter.write_banks:
    name: Banks with writes waiting
    formula: GCEA_WDRAM_NUM_BANKS_VLD_sum / norm
    unit: count per norm
    about: Summed over the cycles. More banks at once use DRAM better.

  arbiter.write_units:
    name: Data of writes
    formula: GCEA_WDRAM_SIZE_REQ_sum / norm
    unit: count per norm
    about: In units of 32 bytes.

  arbiter.busy:
    name: Arbiter busy
    formula: 100 * GCEA_SARB_BUSY / GCEA_ALWAYS_COUNT
    unit: "%"
    peak: 100
    about: As arbiter.utilization, but from the counters without _sum where a profile has both.

  arbiter.stalled:
    name: Arbiter stalled
    formula: 100 * GCEA_SARB_STALLED / GCEA_ALWAYS_COUNT
    unit: "%"
    peak: 100
    about: As arbiter.stall, but from the counters without _sum where a profile has both.

  arbiter.starved:
    name: Arbiter starved
    formula: 100 * GCEA_SARB_STARVING / GCEA_ALWAYS_COUNT
    unit: "%"
    peak: 100
    about: Share of the cycles in which it could have sent a request and had none.

  arbiter.requests:
    name: Arbiter requests
    formula: GCEA_SARB_REQ_PER_VC_sum / norm
    unit: requests per norm
    about: All that it sent to the fabric.

  arbiter.dram_requests:
    name: Arbiter requests for DRAM
    formula: GCEA_SARB_DRAM_REQ_PER_VC_sum / norm
    unit: requests per norm
    about: Those of them for memory, and not for a device.

  arbiter.read_returns:
    name: Read replies
    formula: GCEA_RRET_VLD_sum / norm
    unit: count per norm
    about: Transfers of data back from the fabric.

  arbiter.write_returns:
    name: Write replies
    formula: GCEA_WRET_VLD_sum / norm
    unit: count per norm
    about: Acknowledgements of writes.

  arbiter.probes:
    name: Coherence probes
    formula: GCEA_PRB_REQ_sum / norm
    unit: requests per norm
    about: Questions from the CPU's side about lines that the GPU may hold.

tables:
  1:
    title: Reads
    about: On their way to DRAM.
    rows: [arbiter.reads, arbiter.chained_reads, arbiter.read_banks, arbiter.read_units]
  2:
    title: Writes
    about: On their way to DRAM.
    rows: [arbiter.writes, arbiter.chained_writes, arbiter.write_banks, arbiter.write_units]
  4:
    title: Arbitration
    about: Its last stage, before the fabric.
    rows: [arbiter.busy, arbiter.stalled, arbiter.starved, arbiter.requests, arbiter.dram_requests]
  5:
    title: Replies
    about: What came back.
    rows: [arbiter.read_returns, arbiter.write_returns, arbiter.probes]
