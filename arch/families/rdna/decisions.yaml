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
    # A unit under 60% is ruled out even where others were not measured.
    - {when: hbm.utilization >= 60 and bound.hbm, cause: hbm}
    - {when: l2.bandwidth_utilization >= 60 and bound.l2, cause: l2}
    - {when: l1.bandwidth_utilization >= 60 and bound.l1, cause: l1}
    - {when: lds.utilization >= 60 and bound.lds, cause: lds}
    - {when: valu.issue_share >= 60 and bound.valu, cause: valu}

spare:
  # The profiler's own totals serve as well as the requests.
  known_read_bytes: known(known_read_bytes)
  known_write_bytes: known(known_write_bytes)
