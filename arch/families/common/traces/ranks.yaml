# Ranks and their communication. gaps.yaml explains the fields, and docs/reference/collectives.md the method.

names:
  # RCCL and MSCCL; the all-reduces of vLLM, SGLang, AITER and QuickReduce; MoRI's and DeepEP's exchanges between experts.
  communication: (?i:nccl|rccl|msccl|cross_device_reduce|quickreduce)|(^|[ :\d])(allreduce_|allReduceQuant|allgather_|reduce_scatter_|Ep(Dispatch|Combine)[A-Z])|deep_ep::(intra|inter)node\w*::\w*(dispatch|combine)

collectives:
  # The first kind that fits counts: by PyTorch's name of the collective (`operators`), or else by the kernel's.
  # Only kinds that end together on all members are matched. Bus bandwidth is bytes × passes × (n - 1) / n / transfer.
  kinds:
    reduce-scatter: {operators: (?i)reduce_?scatter, kernels: (?i)reduce_?scatter, ends_together: true, passes: 1}
    all-reduce: {operators: (?i)all_?reduce, kernels: (?i)all_?reduce|cross_device_reduce|quickreduce, ends_together: true, passes: 2}
    all-gather: {operators: (?i)all_?gather, kernels: (?i)all_?gather, ends_together: true, passes: 1}
    uneven all-to-all: {operators: (?i)all_?to_?all_?v, kernels: Ep(Dispatch|Combine)|deep_ep}
    all-to-all: {operators: (?i)all_?to_?all, kernels: (?i)all_?to_?all, ends_together: true, passes: 1}
    barrier: {operators: (?i)barrier, ends_together: true}
    broadcast: {operators: (?i)broadcast, kernels: Broadcast}
    reduce: {operators: (?i)reduce, kernels: Kernel_Reduce_}
    gather: {operators: (?i)gather}
    scatter: {operators: (?i)scatter}
    send or receive: {operators: (?i)send|recv, kernels: SendRecv}
  # Pairs that rest on their order alone must end within this time, plus this share of the longest duration.
  end_tolerance_ns: 100000
  end_tolerance_share: 0.25
  # A rank is last only by this much or more.
  least_lead_ns: 1000
  # A rank is among the late if it waits for at most this share of the longest wait.
  late_share: 0.1
  # Smaller messages measure latency, so findings do not cite their bandwidth.
  large_bytes: 1000000

# Why a rank is late, by the part of its time that most exceeds a usual rank's.
lateness:
  compute: Rank {rank} computes for {own}, and a usual rank for {usual}. Compare their kernels (--view spread). If all
    are slower, check that GPU's clock and temperature. If only some are, even out the data or the work.
  idle: Rank {rank} is idle for {own}, and a usual rank for {usual}, mostly where {cause}. Look at its gaps
    (--rank {rank}), its CPU binding, and work that only it does, such as logging.
  exposed_copy: Rank {rank} copies for {own}, and a usual rank for {usual}. Check what only it copies, and whether
    its process is bound to the CPU and memory nearest its GPU.
  unknown: No part of rank {rank}'s recorded time explains the delay. Record more steps, and compare its gaps
    (--rank {rank}) and its CPU binding with another rank's.

measures:
  run.communication: {name: Exposed communication, unit: "%"}
  run.overlap: {name: Communication hidden by compute, unit: "%"}
  run.transfer: {name: Exposed transfer, unit: "%"}
  run.unsplit: {name: Exposed time that may be waiting, unit: "%"}
  run.exchanges: {name: Exposed broadcasts and sends, unit: "%"}
  run.bus_bandwidth: {name: Bus bandwidth, unit: GB/s}
  run.wait: {name: Exposed waiting for other ranks, unit: "%"}
  run.late: {name: Delays in which it is last, unit: "%"}
  run.lag: {name: The others wait for it, unit: "%"}
  run.top_late: {name: Most delays in which one rank is last, unit: "%"}
  run.matched: {name: Collectives matched across ranks, unit: "%"}
  run.guessed: {name: Matched by their order alone, unit: "%"}
  run.absent: {name: Whether members of a group are missing}
  run.own_work: {name: Own work over the other ranks', unit: ×}
  run.extra_work: {name: Own work beyond the other ranks', unit: "%"}

rules:
  exposed-communication:
    title: Communication is not hidden
    when: largest(run.transfer, run.unsplit) >= 5
    stake: largest(run.transfer, run.unsplit)
    warns: "1"
    evidence: [run.transfer, run.unsplit, run.bus_bandwidth, run.overlap]
    likely:
      "{why_unsplit}, so waiting cannot be told from transfer": known(run.unsplit)
      "{absence}": run.absent > 0
      &guessed the trace names no groups, so collectives are paired by their order: run.guessed > 50
    advice: "{if_transfer} collectives with compute on another stream, send fewer bytes, or give each GPU more work.
      Compare the bus bandwidth (--view collectives) with what rccl-tests reaches on the same GPUs."

  exposed-exchanges:
    title: Broadcasts or sends hold up the GPU
    when: run.exchanges >= 10
    stake: run.exchanges
    warns: "1"
    evidence: [run.exchanges]
    likely:
      their members do not end together, so waiting cannot be told from transfer: "1"
    advice: A receiver waits for its sender, so see on the timeline which rank comes last. In a pipeline, even out the
      stages or use more micro-batches. With experts, even out their tokens.

  straggler:
    title: One rank keeps the others waiting
    when: surely(run.late >= 66 and run.lag >= 3) or surely(run.own_work >= 1.15 and run.extra_work >= 5)
    stake: largest(run.lag, run.extra_work)
    warns: "1"
    evidence: [run.lag, run.late, run.own_work]
    likely:
      no collective shows that the others wait for it: run.extra_work > 0
      other ranks are last at times: run.late < 85 and run.lag > 0
      "{absence}": run.absent > 0
      &few many collectives have no match on the other ranks: run.matched < 75
      *guessed : run.guessed > 50
    advice: "{why_late}"

  rank-jitter:
    title: Ranks take turns at being late
    when: run.wait >= 5 and run.top_late < 66
    stake: run.wait
    warns: "1"
    evidence: [run.wait, run.top_late, run.transfer]
    likely:
      "{absence}": run.absent > 0
      *few : run.matched < 75
      *guessed : run.guessed > 50
    advice: Every rank waits for whichever is last, so overlap will not help. Look for pauses that strike at random,
      such as garbage collection (collect on all ranks in the same step) or data loading, and for batches of uneven size.
