# Words that fit a kernel better than the usual ones. docs/reference/findings.md explains the fields.

# Whoever calls a library cannot change its code. These come before a family's own.
by_name:
  - about: [l1, l2, memory-latency]
    when: name.fill and name.library
    says: Stores queue on their way to memory
    limit: store rate

  # Findings about the code
  - about: [low-occupancy, spills, lds-bank-conflicts, lds-unaligned, flat-lds, narrow-loads, index-math, divergence,
      uncoalesced-access, poor-l2-reuse, atomics, icache-misses, partial-wave]
    when: name.library
    aside: true
    advice: This lies in the library's code. Other shapes or types may make it choose another kernel.
  - about: [channel-imbalance]
    when: name.library
    advice: A large power-of-two stride sends every row to the same channel. Pad the leading dimension.

  # Fills and copies
  - about: &causes [launch, small-grid, tail, low-occupancy, mfma, valu, salu, lds, lds-replays, l1, l2, hbm,
      uncoalesced, atomics, spills, memory-latency, lds-latency, fetch]
    when: name.fill and name.library
    advice: "Fill less: drop the fill where the buffer is overwritten anyway (torch.empty, not torch.zeros), or clear
      many small buffers as one."
  - about: [uncoalesced]
    when: name.pytorch
    advice: PyTorch walks a tensor that is transposed, sliced or indexed. Keep it in the layout in which it is used,
      or fuse this step with its neighbours (torch.compile).
  - about: *causes
    when: name.copy and name.library
    advice: "Copy less: work in place, keep one type and layout so that .to() and .contiguous() have nothing to do,
      or join small copies into one."

  # What holds for every library
  - about: [launch, short-kernel]
    when: name.pytorch
    advice: Fuse it with its neighbours (torch.compile, or the foreach and fused optimizers), or capture the step as a graph.
  - about: [launch, short-kernel]
    when: name.library
    advice: Make fewer and larger calls, with the library's batched or grouped form, or capture them as a graph.
  - about: *causes
    when: name.collective
    advice: A collective's time includes waiting for the other ranks. Compare the ranks, and send fewer and larger messages.
  - about: [matrix-cores-unused]
    when: name.library
    advice: The library chose a kernel without matrix cores. Ask for types that they take, such as half precision with
      32-bit accumulation, pad the sizes to multiples of 16, or call hipBLASLt.
  - about: [mfma]
    when: name.library
    advice: Call it with a narrower type, or with less matrix work. The library's own tuning may close the gap that is left.
  - about: [small-grid, tail, tail-effect]
    when: name.library
    advice: "The library sizes the grid from your shapes. Batch calls or change the sizes, run other work beside it on
      another stream, or let the library tune for this shape."

  # Each library's own tuning
  - about: *causes
    when: name.blas
    advice: Tune the library for this shape (TunableOp in PyTorch, or hipblaslt-bench). Pad the sizes and leading
      dimensions to multiples of 16, try the other transposition, or use a narrower type.
  - about: [spills, low-occupancy]
    when: name.ck
    advice: Choose an instance of Composable Kernel with a smaller tile for each thread. ckProfiler tries them all.
  - about: *causes
    when: name.ck
    advice: Try Composable Kernel's other instances for this shape (ckProfiler). Pad the sizes to multiples of the
      tile, or use a narrower type.
  - about: *causes
    when: name.miopen
    advice: Let MIOpen search for this shape (torch.backends.cudnn.benchmark, or MIOPEN_FIND_ENFORCE=SEARCH). Try the
      channels-last layout, or a narrower type.
  - about: *causes
    when: name.aiter
    advice: Run AITER's tuner for this shape if the operator has one, use one of its fused operators, or use a narrower type.
  - about: *causes
    when: name.inductor
    advice: torch.compile wrote this kernel. Try mode="max-autotune", fixed shapes, contiguous inputs or a narrower type.
  - about: [atomics]
    when: name.pytorch
    advice: Many of the indices that PyTorch adds to are equal. Sum the values of equal indices first.
  - about: [hbm]
    when: name.pytorch
    advice: "Move fewer bytes: fuse it with its neighbours (torch.compile), or use a narrower type."
  - about: *causes
    when: name.pytorch
    advice: Fuse it with its neighbours (torch.compile). PyTorch's own kernels are fastest on contiguous tensors of one
      shape and type.
