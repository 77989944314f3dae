# The decisions that lead to a kernel's cause. docs/reference/findings.md explains the fields.

decisions:
  timing:
    - when: kernel.overhead < 0.5 and ns * (1 - kernel.overhead) > 100000
      cause: outlier
      says: The recorded time is far longer than the GPU worked
      evidence: [kernel.overhead, kernel.time]
      advice: Distrust this kernel's times and rates, and profile again on an idle GPU.
    - {when: ns * kernel.overhead < 10000, cause: launch}

  counters:
    - {when: path.spilling and running.waiting >= 50 and awaited.memory == awaited.most, cause: spills, likely: true}
    - {when: "account.empty >= 30 and largest(running.hbm, running.l2, 0) < 60", ask: empty}
    - {when: running.lead >= 80, ask: unit}
    - {when: running.queue >= 80, ask: queue, evidence: [running.queue]}
    - {when: running.lead >= 60, ask: unit, likely: true}
    - {when: running.queue >= 60, ask: queue, likely: true, evidence: [running.queue]}
    - when: kernel.overhead > 2
      cause: unknown
      why: the counters ran over twice as long as the kernel, which dilutes them
      evidence: [kernel.overhead]
      advice: Profile a longer launch.
    - {when: known(account.empty + running.valu + running.lds + running.hbm + running.queue + path.in_flight), ask: waits}

  empty:
    - {when: account.empty_grid == account.empty_most, cause: small-grid}
    - {when: account.empty_resources == account.empty_most, cause: low-occupancy}
    # In so brief a kernel, a tail cannot be told from a slow start.
    - when: account.empty_launch == account.empty_most or account.empty_tail == account.empty_most and ns < 50000
      cause: launch
      says: Starting and draining take much of this brief kernel
    - {when: account.empty_tail == account.empty_most, cause: tail}

  unit:
    - {when: running.mfma == running.lead, cause: mfma}
    - {when: running.valu == running.lead, cause: valu}
    - {when: running.salu == running.lead, cause: salu}
    - {when: running.lds == running.lead and lds.replay_share >= 100 / 3, cause: lds-replays}
    - {when: running.lds == running.lead, cause: lds}
    - {ask: special}
    - {when: running.l1 == running.lead, cause: l1}
    - {when: running.l2 == running.lead, cause: l2, evidence: [running.l2]}
    - {cause: hbm}

  queue:
    - {ask: special}
    - {when: path.lookups >= path.pending, cause: l1}
    - {when: not known(path.lookups + path.pending), cause: unknown, why: the memory path is full at a place that was not measured}
    - {when: running.hbm >= 45 and not surely(path.fabric_part < 0.5), cause: hbm}
    - {cause: l2}

  special:
    - {when: path.translation >= path.in_flight / 2 and path.in_flight > 0, cause: translation}
    - {when: l2.atomic_share >= 25, cause: atomics}
    - {when: path.spilling, cause: spills}
    - {when: path.remote, cause: remote}
    - {when: path.scattered, cause: uncoalesced}

  # No unit is near its limit.
  waits:
    - {when: awaited.memory == awaited.most, ask: special}
    - {when: "awaited.fetch > largest(awaited.memory, awaited.lds, awaited.scalar)", cause: fetch}
    - when: SQ_WAIT_INST_ANY > max(SQ_WAIT_ANY, SQ_ACTIVE_INST_ANY)
      cause: unknown
      why: waves queue for a pipe that is not measured, or behind their own last instruction
      evidence: [account.stalled, running.busiest]
      advice: &sample A thread trace or PC samples would show the instruction.
    - {when: launch.waves_per_simd < 2, cause: small-grid, says: The grid has too few waves to hide their waits,
       nodes: [account.waiting]}
    - when: running.waves < 4 and launch.waves_per_simd >= 1.5 * running.waves
        and (occupancy.theoretical < 50 or surely(lds.size_unknown))
      cause: low-occupancy
      nodes: [account.waiting]
    - when: running.waiting < 50
      cause: unknown
      why: no unit is near its limit, and waves do not mostly wait
      evidence: [running.busiest, running.waiting]
      advice: *sample
    - {when: awaited.lds == awaited.most and awaited.lds > awaited.memory, ask: lds}
    - {cause: memory-latency}

  lds:
    - {when: lds.replay_share >= 50, cause: lds-replays}
    - {cause: lds-latency}
