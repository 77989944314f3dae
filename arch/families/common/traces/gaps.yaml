# Gaps and what fills them. docs/reference/run.md has the definitions.
# The files of this folder are read as one: each may add to `names`, `measures` and `rules`.

# Regular expressions over the names of kernels, calls and ranges.
names:
  copy: ^__amd_rocclr_copyBuffer
  graph: GraphLaunch
  allocation: ^(hip|cuda)\w*(Malloc|Free|HostAlloc|ModuleLoad|ModuleUnload)
  synchronize: ^(hip|cuda)((Device|Stream|Event|Ctx)Synchronize|Memcpy)
  asynchronous: Async

# The names that roctracer, rocprof and rocprofiler-sdk give to records that some tools file as kernels.
not_kernels:
  copy: ^(Copy(Host|Device)To(Host|Device)(2D)?|CopyImage(ToBuffer)?|CopyBufferToImage|SvmMemcpy|MEMORY_COPY_[A-Z_]+)$
  fill: ^(FillBuffer|FillImage|SvmMemFill)$
  wait: ^("?<barrier packet>"?|(Internal)?Marker|Barrier|Stream(Wait|Write))$

dispatch_gap_ns: 30000
tiny_kernel_ns: 10000
# Time counts as recurring up to this many times what the middle one of the run's thirds has, so that a
# warm-up or an edge of the recording, which lies in one third, counts for little.
recurring_times_median: 4.5

# What each cause of a gap means.
gaps:
  host: the host launches work late
  after_sync: the host waits for results before it goes on
  allocation: the host allocates memory or loads code
  launch: launch calls take long
  dispatch: the pause between queued operations
  dependency: work waits for an event or another stream
  unknown: no launch call was recorded

# What the rules may name, for each rank and GPU. Shares are percent of the span, and count only what recurs.
measures:
  run.idle: {name: Idle, unit: "%"}
  run.idle_seconds: {name: Idle time, unit: s}
  run.host_gaps: {name: Idle while the host was late, unit: "%"}
  run.after_sync_gaps: {name: Idle after a synchronization, unit: "%"}
  run.allocation_gaps: {name: Idle during allocations, unit: "%"}
  run.dispatch_gaps: {name: Idle between queued operations, unit: "%"}
  run.unknown_gaps: {name: Idle for no known reason, unit: "%"}
  run.syncs: {name: Gaps after a synchronization}
  run.linked: {name: Operations with a recorded call, unit: "%"}
  run.kernels: {name: Kernels}
  run.tiny_kernels: {name: Kernels under 10 µs, unit: "%"}
  run.tiny_time: {name: Time in kernels under 10 µs, unit: "%"}
  run.copies: {name: Exposed copies, unit: "%"}

# As in rules.yaml. Besides, `likely` gives reasons for doubt, each with the formula under which it holds, and
# a title, advice or reason may have a {word} that the analysis gives beside the measures, such as a rank.
rules:
  host-bound:
    title: The host cannot keep the GPU fed
    when: run.host_gaps >= 10
    stake: run.host_gaps
    warns: "1"
    evidence: [run.host_gaps, run.idle]
    advice: Take work off the launching thread, which the longest gaps name. Load data in the background, capture
      the step as a graph or compile it, or use larger batches. Tracing Python stacks slows the host too.

  sync-in-loop:
    title: Synchronization in the loop
    when: run.after_sync_gaps >= 5 and run.syncs >= 3
    stake: run.after_sync_gaps
    warns: "1"
    evidence: [run.after_sync_gaps, run.syncs]
    advice: The queue runs dry each time that the host waits. Remove the wait (.item(), .cpu(), printing a tensor,
      a blocking hipMemcpy), or make it only every few steps.

  allocation-in-loop:
    title: Allocation in the loop
    when: run.allocation_gaps >= 5
    stake: run.allocation_gaps
    warns: "1"
    evidence: [run.allocation_gaps]
    advice: Allocate once and reuse the buffers, or use a pool (hipMallocAsync). In PyTorch, drop empty_cache()
      and keep the shapes fixed.

  tiny-kernels:
    title: Many tiny kernels
    when: run.kernels >= 100 and run.tiny_kernels >= 50 and run.tiny_time + run.dispatch_gaps >= 10
    stake: run.tiny_time + run.dispatch_gaps
    warns: "1"
    evidence: [run.tiny_kernels, run.tiny_time, run.dispatch_gaps]
    advice: Each costs about as much to launch as to run. Fuse them (torch.compile, fused optimizers), or batch
      their work.

  blocking-copies:
    title: Copies hold up the GPU
    when: run.copies >= 5
    stake: run.copies
    warns: "1"
    evidence: [run.copies]
    advice: Keep the data on the GPU, or copy asynchronously from pinned memory on a stream of its own
      (pin_memory and non_blocking in PyTorch).

  unexplained-idle:
    title: The GPU is idle, and the trace cannot say why
    # Seconds of idling are no short warm-up, even where they do not recur.
    when: run.linked < 50 and (run.unknown_gaps >= 15 or (run.idle >= 50 and run.idle_seconds >= 5))
    stake: run.idle
    warns: "1"
    evidence: [run.idle, run.linked]
    advice: Record the launch calls too, with rocprofv3 --kernel-trace --hip-runtime-trace --marker-trace, or with
      torch.profiler.
