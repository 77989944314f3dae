# The cause follows the bound, since these counters say no more. docs/reference/findings.md explains the fields.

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
