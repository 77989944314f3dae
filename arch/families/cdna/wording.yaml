# Words that fit what the counters show. common/wording.yaml comes first.

by_counters:
  # A kernel that only stores
  - about: [l2]
    when: only_stores
    says: Stores queue for L2
    advice: Store fewer bytes, in whole cache lines, or leave the writing to the kernel that uses the data.
  - about: [l1]
    when: only_stores
    limit: L1 store rate
    advice: &store_wider Store 16 bytes for each lane, as a float4 does.
  - about: [narrow-loads]
    when: only_stores
    title: Narrow stores
    advice: *store_wider
  - about: [hbm]
    when: only_stores
    advice: "Store fewer bytes: use a narrower type, or leave the writing to the kernel that uses the data."
  - about: [memory-latency]
    when: only_stores
    says: Waves wait for their stores, with too little else to do
    advice: Give each thread several stores of 16 bytes, with no barrier or fence between them.
  - about: [translation]
    when: only_stores
    says: Stores wait for TLB misses or page faults
  - about: [launch]
    when: only_stores and many_narrow_waves
    advice: Store 16 bytes for each lane, so that fewer waves have to start. Or fuse it with a neighbour.

  # Narrow loads
  - about: [launch]
    when: many_narrow_waves
    advice: Load wider, 16 bytes for each lane, so that fewer waves have to start. Or fuse it with a neighbour.
  - about: [memory-latency]
    when: path.narrow >= 75
    advice: Load wider, 16 bytes for each lane, and earlier, so that more bytes are on their way while a wave waits.

  # Each thread has a few elements, so there is no tile to stage or prefetch.
  - about: [memory-latency]
    when: streams
    advice: Give each thread several elements, and load them all before you use the first.
  - about: [l2]
    when: streams and l1_to_l2_bytes < 1.25 * fabric_bytes
    says: Loads and stores queue for L2
    advice: "Little is read twice, so move fewer bytes: fuse kernels, or use narrower types."

  # Only the counters suggest that it is a GEMM.
  - about: [matrix-cores-unused]
    when: not name.gemm
    title: Likely a GEMM without matrix cores
    advice: Each thread sums a long run of products. If that multiplies two matrices, use the matrix cores, through
      hipBLASLt, rocWMMA or Composable Kernel. Otherwise load wider, and reuse values through registers or LDS.
