# The cause follows the bound, since these counters say no more. docs/reference/findings.md explains the fields.

no_account: This chip's counters cannot divide a kernel's time into an account.

causes:
  hbm:
    limit: memory bandwidth
    says: Memory bandwidth is the limit
    evidence: [hbm.utilization, l2.hit_rate]
    advice: "Move fewer bytes: fuse kernels, reuse data while it is cached, or use narrower types."
  l2:
    limit: GL2 bandwidth
    says: The GL2 cache's bandwidth is the limit
    evidence: [l2.bandwidth_utilization, gl1.hit_rate]
    advice: Stage larger tiles in LDS, so that each value is loaded fewer times.
  l1:
    limit: GL0 load rate
    says: There are more memory requests than GL0 can take
    evidence: [l1.bandwidth_utilization, l1.hit_rate]
    advice: Load wider, give neighbouring lanes neighbouring addresses, and reuse data through registers or LDS.
  lds:
    limit: LDS bandwidth
    says: Shared memory (LDS) is the limit
    evidence: [lds.utilization, lds.conflict_share]
    advice: Read wider, or keep more of the tile in registers.
  valu:
    limit: vector ALUs
    says: Vector arithmetic is the limit
    evidence: [valu.issue_share]
    advice: Run fewer vector instructions, or packed ones. For a matrix product, use WMMA.

decisions:
  counters:
    - when: not has_busy_shares
      cause: unknown
      why: no peaks are confirmed for this chip
      advice: Compare the rates of block 2 between versions of the kernel.
    - {when: bound.high, ask: unit}
    - {ask: unit, likely: true}
    - when: known(hbm.utilization) and known(valu.issue_share) and known(lds.utilization)
      cause: unknown
      why: no unit is shown to be 60% busy, and this chip's counters say no more
      evidence: [wave.dependency_share, occupancy.achieved]
      advice: A thread trace shows what the waves wait for. The code view gives the command that records one.
  unit:
    - when: bound.hbm and hbm.utilization > 100
      cause: hbm
      says: Memory traffic is the limit, and the Infinity Cache serves it
      advice: Move fewer bytes. Expect it to slow down once its data no longer fits that cache.
    - {when: bound.hbm, cause: hbm}
    - {when: bound.l2, cause: l2}
    - {when: bound.l1, cause: l1}
    - {when: bound.lds, cause: lds}
    - {when: bound.valu, cause: valu}

work: {vector instructions: SQ_INSTS_VALU, LDS cycles: SQC_LDS_IDX_ACTIVE, memory bytes: fabric_bytes}
