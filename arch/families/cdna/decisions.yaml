# The decisions that lead to a kernel's cause. docs/reference/findings.md explains the fields.

decisions:
  timing:
    - when: ns > 100000 and kernel.overhead < 0.5 and ns * (1 - kernel.overhead) > 100000
      cause: outlier
      says: The recorded time is far longer than the GPU worked
      evidence: [kernel.overhead, kernel.time]
      advice: Distrust this kernel's times and rates, and profile again on an idle GPU.
    - {when: ns * kernel.overhead < 10000, cause: launch}

  counters:
    - {when: path.spilling and running.waiting >= 50 and awaited.memory == awaited.most, cause: spills, likely: true}
    - {when: "account.empty >= 30 and largest(running.hbm, running.l2, 0) < 60", ask: empty}
    - when: running.mfma >= 80 or running.valu >= 80 or running.salu >= 80
        or running.lds >= 80 or running.l1 >= 80 or running.l2 >= 80 or running.hbm >= 80
      ask: unit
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
    - {when: account.empty_grid == account.empty_most and launch.has_room, cause: small-grid}
    - when: account.empty_grid >= 25 and account.empty_grid == account.empty_most
      cause: tail
      says: The workgroups do not divide evenly over the CUs
      nodes: [account.empty_grid]
    - {when: account.empty_resources == account.empty_most, cause: low-occupancy}
    # In so brief a kernel, a tail cannot be told from a slow start.
    - when: account.empty_launch == account.empty_most or account.empty_tail == account.empty_most and ns < 50000
      cause: launch
      says: Starting and draining take much of this brief kernel
    # The tail is what is left over, so it also holds whatever the passes disagree by.
    - {when: account.empty_tail == account.empty_most and not running.impossible, cause: tail}

  # The lead is at least 60 here. Saying so rules a unit out even where the lead is only a lower limit.
  unit:
    - {when: running.mfma >= 60 and running.mfma == running.lead, cause: mfma}
    - {when: running.valu >= 60 and running.valu == running.lead, cause: valu}
    - {when: running.salu >= 60 and running.salu == running.lead, cause: salu}
    - {when: running.lds >= 60 and running.lds == running.lead, ask: full_lds}
    - {when: running.l1 >= 60 and running.l1 == running.lead, ask: full_l1}
    - {when: running.l2 >= 60 and running.l2 == running.lead, ask: full_l2}
    - {when: running.hbm >= 60 and running.hbm == running.lead, ask: full_hbm}
    - {cause: unknown}
  full_lds: [{when: lds.replay_share >= 100 / 3, cause: lds-replays}, {cause: lds}]
  full_l1: [{ask: special}, {cause: l1}]
  full_l2: [{ask: special}, {cause: l2, evidence: [running.l2]}]
  full_hbm: [{ask: special}, {cause: hbm}]

  queue:
    - {ask: special}
    - {when: path.lookups >= path.pending, cause: l1}
    - {when: not known(path.lookups + path.pending), cause: unknown, why: the memory path is full at a place that was not measured}
    - when: not known(running.hbm)
      cause: unknown
      why: the memory path is full, at L2 or at HBM, whose traffic was not measured
      evidence: [path.pending, running.l2]
    - {when: running.hbm >= 45 and not surely(path.fabric_part < 0.5), cause: hbm}
    - {cause: l2}

  special:
    - when: path.in_flight > 0 and path.other >= path.in_flight / 2 and path.translation >= path.in_flight / 2
      cause: translation
    - {when: TCC_ATOMIC_sum > 0 and l2.atomic_share >= 25, cause: atomics}
    - {when: path.spilling, cause: spills}
    - {when: fabric_bytes > 262144 and fabric_bytes / ns > 1 and path.remote, cause: remote}
    - {when: TCP_TOTAL_ACCESSES_sum > 0 and path.scattered, cause: uncoalesced}

  # No unit is near its limit.
  waits:
    - {when: awaited.memory == awaited.most, ask: special}
    - {when: "awaited.fetch > largest(awaited.memory, awaited.lds, awaited.scalar)", cause: fetch}
    - when: SQ_WAIT_INST_ANY > max(SQ_WAIT_ANY, SQ_ACTIVE_INST_ANY)
      cause: unknown
      why: waves queue for a pipe that is not measured, or behind their own last instruction
      evidence: [account.stalled, running.busiest]
      advice: &sample A thread trace or PC samples would show the instruction.
    - {when: launch.waves_per_simd < 2 and launch.has_room, cause: small-grid,
       says: The grid has too few waves to hide their waits, nodes: [account.waiting]}
    - {when: launch.waves_per_simd < 2 and occupancy.theoretical < 50, cause: low-occupancy, likely: true,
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
    - {when: running.lds > 0 and awaited.lds == awaited.most and awaited.lds > awaited.memory, ask: lds}
    - {cause: memory-latency}

  lds:
    - {when: surely(lds.replay_share >= 50), cause: lds-replays}
    - {cause: lds-latency}

  signs:
    - {when: scratch_bytes >= 256 and not surely(not path.spilling), cause: spills}
    - {when: lds.conflict_time >= 40, cause: lds-replays, evidence: [lds.conflict_time]}
    - {when: launch.few_workgroups and not name.fixed_launch, cause: small-grid}

spare:
  # These only refine or check what other counters give.
  SQ_WAVES + SQ_WAVE_CYCLES + TCP_WRITE_TAGCONFLICT_STALL_CYCLES_sum: "1"
  l1_to_l2_bytes: known(path.l2_bytes) and not known(path.fabric_cycles)
  counted_fabric_bytes: known(fabric_bytes)
  # The scalar unit cannot have more than the issue cycles that the vector ALUs leave.
  SQ_ACTIVE_INST_SCA: 100 * (SQ_ACTIVE_INST_ANY - SQ_ACTIVE_INST_VALU) / running.simd_time < max(running.lead, 60)
  # No link to the host or to another GPU carries so much of the memory's peak.
  far_share: running.hbm >= 60
