# Ranks and their communication. gaps.yaml explains the fields, and docs/reference/collectives.md the method.

names:
  # RCCL and MSCCL; the all-reduces of vLLM, SGLang, AITER and QuickReduce; MoRI's and DeepEP's exchanges between experts.
  communication: (?i:nccl|rccl|msccl|cross_device_reduce|quickreduce)|(^|[ :\d])(allreduce_|allReduceQuant|allgather_|reduce_scatter_|Ep(Dispatch|Combine)[A-Z])|deep_ep::(intra|inter)node\w*::\w*(dispatch|combine)

collectives:
  # The first kind that fits counts: by PyTorch's name of the collective (`operators`), or else by the kernel's.
  # Only kinds that end together on all members are matched. Bus bandwidth is bytes × passes × (n − 1) / n ÷ transfer.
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
  run.own_work: {name: Own work over the other ranks', unit: ×}
  run.lag: {name: Own work beyond the other ranks', unit: "%"}

rules:
  exposed-communication:
    title: Communication is not hidden
    when: run.communication >= 5
    stake: run.communication
    warns: "1"
    evidence: [run.communication, run.overlap]
    advice: Overlap collectives with compute on another stream, send fewer bytes, or give each GPU more work.
      Their time includes waiting for the slowest rank, so compare the ranks first.

  straggler:
    title: One rank keeps the others waiting
    when: run.own_work >= 1.15 and run.lag >= 5
    stake: run.lag
    warns: "1"
    evidence: [run.own_work, run.lag]
    advice: Compare its kernels and gaps with another rank's. Look for an uneven split of the data, extra work
      such as logging, or a slower GPU or CPU binding.
