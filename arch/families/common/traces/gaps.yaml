# Gaps and what fills them. docs/reference/run.md has the definitions.
# The files of this folder are read as one: each may add to `names`, `measures` and `rules`.

# Regular expressions over the names of kernels, calls and ranges.
names:
  copy: ^__amd_rocclr_copyBuffer
  graph: GraphLaunch
  allocation: ^(hip|cuda)\w*(Malloc|Free|HostAlloc|ModuleLoad|ModuleUnload)
  synchronize: ^(hip|cuda)((Device|Stream|Event|Ctx)Synchronize|Memcpy)
  asynchronous: Async
  drain: ^(hip|cuda)(Device|Stream|Ctx)Synchronize
  wait_for_event: StreamWait
  launch: ^(hip|cuda|cu)\w*(Launch(Cooperative)?Kernel|GraphLaunch)
  queued_copy: ^(hip|cuda)Memcpy\w*Async
  begin_capture: StreamBeginCapture
  end_capture: StreamEndCapture
  pause: ^(roctxProfilerPause|(hip|cuda)ProfilerStop)$
  resume: ^(roctxProfilerResume|(hip|cuda)ProfilerStart)$
  loader: ^enumerate\(Data(Loader|Pipe)\)

# The names that roctracer, rocprof and rocprofiler-sdk give to records that some tools file as kernels.
not_kernels:
  copy: ^(Copy(Host|Device)To(Host|Device)(2D)?|CopyImage(ToBuffer)?|CopyBufferToImage|SvmMemcpy|MEMORY_COPY_[A-Z_]+)$
  fill: ^(FillBuffer|FillImage|SvmMemFill)$
  wait: ^("?<barrier packet>"?|(Internal)?Marker|Barrier|Stream(Wait|Write))$

dispatch_gap_ns: 30000
# A launch or a blocking call names a gap only if it fills this much of it. Any call takes a few microseconds.
long_call_ns: 100000
# The clocks differ if most of at least `least_gaps` gaps end the same time after their launch, and no operation
# starts sooner than `late_from_ns` after its own. An idle GPU really starts about `usual_delay_ns` after a launch.
clock: {late_from_ns: 100000, usual_delay_ns: 10000, least_gaps: 5}
# A gap from this length on is quiet, unless calls, operators or ranges that launch no kernel fill half of it.
quiet_gap_ns: 1000000
# In a server, or where the data loader is marked, only a pause is left to doubt, and a pause is longer.
pause_ns: 20000000
tiny_kernel_ns: 10000
# Time counts as recurring up to this many times what the middle one of the run's thirds has, so that a
# warm-up or an edge of the recording, which lies in one third, counts for little.
recurring_times_median: 4.5

# What each cause of a gap means.
gaps:
  host: the host launches work late
  after_sync: the host waits for results before it goes on
  data_loading: the host waits for the data loader
  blocked: the host is inside a blocking call
  allocation: the host allocates memory or loads code
  launch: launch calls take long, as when they load code
  dispatch: the pause between queued operations
  dependency: work waits for an event or another stream
  unknown: the launch or its work was not recorded

# What the rules may name, for each rank and GPU. Shares are percent of the span, and count only what recurs.
measures:
  run.idle: {name: Idle, unit: "%"}
  run.idle_seconds: {name: Idle time, unit: s}
  run.host_gaps: {name: Idle while the host was late, unit: "%"}
  run.after_sync_gaps: {name: Idle after a synchronization, unit: "%"}
  run.quiet_gaps: {name: Idle without a record of the host's work, unit: "%"}
  run.quiet_sync_gaps: {name: Idle after a synchronization without such a record, unit: "%"}
  run.after_sync_gain: {name: Removing the waits gains at most, unit: "%"}
  run.data_loading_gaps: {name: Idle while data was loaded, unit: "%"}
  run.data_loading_gain: {name: Loading during the GPU's work gains at most, unit: "%"}
  run.blocked_gaps: {name: Idle while the host was blocked, unit: "%"}
  run.launch_gaps: {name: Idle during first launches, unit: "%"}
  run.lost_launches: {name: Launches whose work is missing, unit: "%"}
  run.clock_offset: {name: Difference between the clocks, unit: ns}
  run.damaged: {name: Ranks with a damaged file}
  run.lacks_ranks: {name: Whether ranks are missing}
  run.allocation_gaps: {name: Idle during allocations, unit: "%"}
  run.dispatch_gaps: {name: Idle between queued operations, unit: "%"}
  run.unknown_gaps: {name: Idle for no known reason, unit: "%"}
  run.syncs: {name: Gaps after a synchronization}
  run.linked: {name: Operations with a recorded call, unit: "%"}
  run.kernels: {name: Kernels}
  run.tiny_kernels: {name: Kernels under 10 µs, unit: "%"}
  run.tiny_time: {name: Time in kernels under 10 µs, unit: "%"}
  run.copies: {name: Exposed copies, unit: "%"}

# The reasons for which any finding about the run is only likely.
likely:
  a file of this run is cut short or damaged: run.damaged > 0
  the GPU's work is missing for some launches: run.lost_launches > 0
  the GPU's clock and the host's differ: run.clock_offset > 0

# As in rules.yaml. Besides, `likely` gives reasons for doubt, each with the formula under which it holds, and
# a title, advice or reason may have a {word} that the analysis gives beside the measures, such as a rank.
rules:
  host-bound:
    title: The host cannot keep the GPU fed
    when: run.host_gaps >= 10
    stake: run.host_gaps
    warns: "1"
    evidence: [run.host_gaps, run.idle]
    likely:
      &quiet no operator or range says what fills these gaps, which may be a wait for input or a pause of the recording:
        run.host_gaps - run.quiet_gaps < 10
    advice: Take work off the launching thread, which the longest gaps name.{host_function} Load data in the
      background, capture the step as a graph or compile it, or use larger batches. Tracing Python stacks slows the host too.

  sync-in-loop:
    title: Synchronization in the loop
    when: run.after_sync_gain >= 5 and run.syncs >= 3
    stake: run.after_sync_gain
    warns: "1"
    evidence: [run.after_sync_gaps, run.syncs, run.after_sync_gain]
    likely:
      *quiet : run.after_sync_gaps - run.quiet_sync_gaps < 5
    advice: The queue runs dry each time that the host waits. Remove the wait (.item(), .cpu(), printing a tensor,
      a blocking hipMemcpy), or make it only every few steps.

  slow-loader:
    title: The GPU waits for the data loader
    when: run.data_loading_gaps >= 5
    stake: run.data_loading_gaps
    warns: "1"
    evidence: [run.data_loading_gaps, run.data_loading_gain]
    advice: Load in more worker processes (num_workers, persistent_workers and prefetch_factor in PyTorch), or make
      each sample cheaper, such as by decoding it beforehand.{loader_function}

  blocked-host:
    title: The host waits for work that the trace does not show
    when: run.blocked_gaps >= 10
    stake: run.blocked_gaps
    warns: "1"
    evidence: [run.blocked_gaps]
    likely:
      the trace has no work on this GPU for that time: "1"
    advice: The host is inside {blocking_call}, so it is not late. Either the profiler dropped kernels or copies,
      or the call waits for another GPU or process. Record copies too, and check that the GPU is not shared.

  first-launches:
    title: First launches hold up the GPU
    when: run.launch_gaps >= 10
    stake: run.launch_gaps
    warns: "1"
    evidence: [run.launch_gaps]
    likely:
      a trace does not show what a launch call does: "1"
    advice: A kernel's first launch loads its code, once for each process. Warm up before you record or time the run.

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
    likely:
      without the calls, a pause of the recording or unrecorded work looks the same: "1"
    advice: Record the launch calls too, with `wavescope record -o run1 -- PROGRAM`, or with torch.profiler.
