# What a diff multiplies and compares.

# A change in time as a product. The first entry counts whose `when` holds on the slower side, or else on the faster, and
# whose amounts both sides have. Each factor is the change in its amount over that in the amount before it, and the time comes last.
factors:
  - when: running.hbm == running.factored
    amounts: {HBM bytes: fabric_bytes, time per byte: ns}
  - when: running.l2 == running.factored
    amounts: {L2 bytes: path.l2_bytes, time per byte: ns}
  - when: running.mfma == running.factored
    amounts: {matrix cycles: running.mfma * running.simd_time, cycles per busy cycle: account.total, time per cycle: ns}
  - when: running.valu == running.factored
    amounts: {vector cycles: running.valu * running.simd_time, cycles per busy cycle: account.total, time per cycle: ns}
  - when: running.salu == running.factored
    amounts: {scalar cycles: running.salu * running.simd_time, cycles per busy cycle: account.total, time per cycle: ns}
  - when: running.lds == running.factored
    amounts: {LDS cycles: SQ_LDS_IDX_ACTIVE, cycles per busy cycle: account.total, time per cycle: ns}
  - when: running.l1 == running.factored
    amounts: {L1 cycles: running.l1_cycles, cycles per busy cycle: account.total, time per cycle: ns}
  - when: running.queue == running.factored
    amounts: {memory queue cycles: TA_TA_BUSY_sum, cycles per busy cycle: account.total, time per cycle: ns}
  - when: "1"
    amounts:
      instructions: SQ_INSTS
      cycles per instruction: SQ_BUSY_CU_CYCLES
      cost of empty SIMDs: account.total
      time per cycle: ns

# Amounts that a diff compares besides. They overlap, so they do not multiply.
# A kernel is called unchanged only if the first of them was counted.
work:
  instructions: SQ_INSTS
  memory instructions: TA_TOTAL_WAVEFRONTS_sum
  LDS cycles: SQ_LDS_IDX_ACTIVE
  L1 accesses: TCP_TOTAL_CACHE_ACCESSES_sum
  L2 bytes: l1_to_l2_bytes
  HBM bytes: fabric_bytes

# Time over this is the length of a cycle.
cycles: min(cycles, ns * ghz)
