# The units that can bound a kernel here, and the one finding that these counters can carry.

units:
  hbm:
    title: Memory
    share: hbm.utilization
    advice: "Move fewer bytes: fuse kernels, or use narrower types."
    above_peak: its traffic passes the memory's peak, so the Infinity Cache served it
  l2: {title: GL2, share: l2.bandwidth_utilization, advice: "Keep reused data in LDS or registers."}
  l1: {title: GL0, share: l1.bandwidth_utilization, advice: "Load wider, or keep reused data in registers."}
  lds: {title: LDS, share: lds.utilization, advice: "Read wider, or keep more of the tile in registers."}
  valu: {title: VALU, share: valu.issue_share, advice: "Run fewer vector instructions, or packed ones."}

# The shares are lower limits, so low ones do not show that latency is the bound.
undecided: no unit is shown to be 60% busy, and this chip's counters cannot rule one out

gauges: {Mem: hbm.utilization, GL2: l2.bandwidth_utilization, GL0: l1.bandwidth_utilization, LDS: lds.utilization,
  VALU: valu.issue_share}
alu_gauges: [VALU]
# When a gauge is only a lower limit.
lower_limits: {hbm.utilization: not known(fabric_bytes), valu.issue_share: "1"}

rules:
  lds-bank-conflicts:
    title: LDS bank conflicts
    when: lds.conflict_share >= 15
    share: lds.conflict_share / 100 * lds.utilization / 100
    relieves: [lds]
    explains: [lds]
    evidence: [lds.conflict_share, lds.utilization]
    advice: Swizzle the shared array's index, or pad each row by the access width, so that neighbouring lanes
      use different banks.
