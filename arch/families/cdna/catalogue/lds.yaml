block:
  id: 12
  busy: running.lds
  leads: true
  title: Local data share
  about: The banked on-chip memory (LDS) in each CU that holds a workgroup's shared variables.

quantities:
  lds_data_cycles: rest(SQ_LDS_IDX_ACTIVE, SQ_LDS_BANK_CONFLICT)
  # An upper bound, which has every bank move a 4-byte word in every conflict-free cycle.
  lds_data_bytes: 4 * lds_banks * lds_data_cycles
  lds.moved_bytes: 4 * lds_banks * max(lds_data_cycles - largest(SQ_LDS_UNALIGNED_STALL, 0), 0)
  lds.moved_rate: lds.moved_bytes / ns
  lds_peak: 128 * cus * ghz
  lds_worst_conflicts: 32

metrics:
  lds.utilization:
    name: LDS utilization
    formula: 100 * SQ_LDS_IDX_ACTIVE / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles in which the LDS was serving accesses. Cycles lost to bank conflicts count as busy.

  lds.access_rate:
    name: LDS access rate
    formula: 100 * 2 * SQ_ACTIVE_INST_LDS / cu_cycles
    unit: "%"
    peak: 100
    idle: no active cycles
    about: Share of cycles in which SIMDs were sending instructions to the LDS.

  lds.bandwidth:
    name: LDS bandwidth
    formula: lds_data_bytes / ns
    doubts: &unaligned [[lds.unaligned_share >= 5, "inflated: it counts the cycles of unaligned stalls as data"]]
    unit: GB/s
    peak: lds_peak
    about: The rate that the LDS's conflict-free cycles could have carried. Masked lanes and narrow accesses
      make the real rate lower.

  lds.bandwidth_utilization:
    name: LDS bandwidth utilization
    formula: 100 * lds.bandwidth / lds_peak
    doubts: *unaligned
    unit: "%"
    peak: 100
    about: LDS bandwidth as a share of its peak. Near 100%, only keeping more values in registers helps.

  lds.conflicts_per_access:
    name: LDS conflicts per access
    formula: SQ_LDS_BANK_CONFLICT / lds_data_cycles
    unit: conflicts/access
    peak: lds_worst_conflicts
    idle: no LDS accesses
    about: Extra cycles per useful cycle, caused by lanes addressing different words of one bank. At 1,
      accesses take twice as long; padding or swizzling rows helps.

  lds.conflict_rate:
    name: LDS bank conflict rate
    formula: 100 * lds.conflicts_per_access / lds_worst_conflicts
    unit: "%"
    peak: 100
    idle: no LDS accesses
    about: Bank conflicts as a share of the worst case, with every lane on one bank. Even 3% means that
      accesses take twice as long.

  lds.instructions:
    name: LDS instructions
    formula: SQ_INSTS_LDS / norm
    unit: instructions per norm
    about: Shared-memory loads, stores and atomics, and the lane permutes that pass through the LDS.

  lds.requests:
    name: LDS requests
    formula: SQ_INSTS_LDS / norm
    unit: requests per norm
    about: Requests from the waves to the LDS, one for each LDS instruction.

  lds.loads:
    name: LDS loads
    formula: {gfx950: SQ_INSTS_LDS_LOAD / norm}
    unit: instructions per norm
    about: Instructions that read shared memory. Many per store means that staged data is well reused.

  lds.stores:
    name: LDS stores
    formula: {gfx950: SQ_INSTS_LDS_STORE / norm}
    unit: instructions per norm
    about: Instructions that write registers to shared memory.

  lds.atomics:
    name: LDS atomics
    formula: {gfx950: SQ_INSTS_LDS_ATOMIC / norm}
    unit: instructions per norm
    about: Atomic instructions on shared memory. Lanes that update the same word take turns.

  lds.load_bandwidth:
    name: LDS load bandwidth
    formula: {gfx950: 64 * SQ_INSTS_LDS_LOAD_BANDWIDTH / ns}
    unit: GB/s
    about: Rate of data read from shared memory, counted rather than inferred from busy cycles.

  lds.store_bandwidth:
    name: LDS store bandwidth
    formula: {gfx950: 64 * SQ_INSTS_LDS_STORE_BANDWIDTH / ns}
    unit: GB/s
    about: Rate of data written to shared memory, counted rather than inferred from busy cycles.

  lds.atomic_bandwidth:
    name: LDS atomic bandwidth
    formula: {gfx950: 64 * SQ_INSTS_LDS_ATOMIC_BANDWIDTH / ns}
    unit: GB/s
    about: Rate of data updated by shared-memory atomics.

  lds.latency:
    name: LDS latency
    formula: first(SQ_INST_LEVEL_LDS_ACCUM / SQ_INSTS_LDS, LdsLatency)
    unit: cycles
    idle: no LDS instructions
    about: Mean time from issuing an LDS instruction to its completion. Conflicts and queueing behind other
      waves lengthen it.

  lds.busy_cycles:
    name: LDS busy cycles
    formula: SQ_LDS_IDX_ACTIVE / norm
    unit: cycles per norm
    about: Cycles that the LDS spent on indexed accesses, conflicts included.

  lds.atomic_return_cycles:
    name: LDS atomic return cycles
    formula: SQ_LDS_ATOMIC_RETURN / norm
    unit: cycles per norm
    about: Cycles spent on atomics that hand back the old value. Leaving the result unused lets the compiler
      pick the form that does not.

  lds.bank_conflict_cycles:
    name: LDS bank conflict cycles
    formula: SQ_LDS_BANK_CONFLICT / norm
    unit: cycles per norm
    better: lower
    about: Cycles lost because lanes needed different words from one bank. Power-of-two strides are the usual
      cause.

  lds.address_conflict_cycles:
    name: LDS address conflicts
    formula: SQ_LDS_ADDR_CONFLICT / norm
    unit: cycles per norm
    better: lower
    about: Cycles lost because lanes collided on one address, as atomics on a popular histogram bin do.

  lds.unaligned_stall_cycles:
    name: LDS unaligned stall cycles
    formula: SQ_LDS_UNALIGNED_STALL / norm
    unit: cycles per norm
    better: lower
    about: Cycles lost to misaligned loads and stores. Align shared arrays to the width of the access.

  lds.violations:
    name: LDS out-of-range accesses
    formula: SQ_LDS_MEM_VIOLATIONS / norm
    unit: accesses per norm
    better: lower
    about: Accesses outside the workgroup's LDS allocation. Check the indexing and the dynamic shared-memory
      size if there are any.

  lds.command_fifo_full:
    name: LDS command FIFO full
    formula: {gfx950: SQ_LDS_CMD_FIFO_FULL / norm}
    unit: cycles per norm
    about: Cycles in which the LDS could queue no more instructions, because waves issued them faster than it
      served them.

  lds.data_fifo_full:
    name: LDS data FIFO full
    formula: {gfx950: SQ_LDS_DATA_FIFO_FULL / norm}
    unit: cycles per norm
    about: Cycles in which the queue that carries data into the LDS was full.

tables:
  1:
    title: LDS speed of light
    about: How busy the LDS was. Utilization well above bandwidth utilization usually means bank conflicts.
    rows:
      - lds.utilization
      - lds.access_rate
      - lds.bandwidth_utilization
      - lds.conflict_rate

  2:
    title: LDS accesses
    about: Shared-memory traffic, and the cycles that each kind of conflict cost.
    rows:
      - lds.instructions
      - lds.loads
      - lds.stores
      - lds.atomics
      - lds.load_bandwidth
      - lds.store_bandwidth
      - lds.atomic_bandwidth
      - lds.bandwidth
      - lds.latency
      - lds.conflicts_per_access
      - lds.busy_cycles
      - lds.atomic_return_cycles
      - lds.bank_conflict_cycles
      - lds.address_conflict_cycles
      - lds.unaligned_stall_cycles
      - lds.violations
      - lds.command_fifo_full
      - lds.data_fifo_full
