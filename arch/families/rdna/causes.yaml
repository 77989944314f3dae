# What each cause says and advises. docs/reference/findings.md explains the fields.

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
