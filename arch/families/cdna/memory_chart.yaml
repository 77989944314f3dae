# The memory system as boxes and links. Figures are metrics or quantities of the catalogue.

legend: "◀ reads  ▶ writes  % on a link: of its peak (LDS: cycles, with conflicts)"

# Each box's figures, by label. A narrow chart has room for those before any latency.
boxes:
  CU: {VALU: valu.utilization, MFMA: mfma.utilization, SALU: salu.utilization}
  Vector L1: {hit: l1.hit_rate, latency: l1.latency}
  Scalar L1: {hit: scalar_cache.hit_rate, latency: scalar_cache.latency}
  Instr. cache: {hit: icache.hit_rate, latency: icache.latency}
  LDS: {conflicts: lds.conflict_share, latency: lds.latency}
  L2: {hit: l2.hit_rate, read: l1.l2_read_latency, write: l1.l2_write_latency}
  Fabric: {remote: fabric.remote_share, read: fabric.read_latency, write: fabric.write_latency}
  HBM: {peak: device.hbm_peak}

# Boxes whose figures are short enough to keep a margin in a narrow chart.
padded: [Vector L1, Scalar L1]

#   share   of the link's peak. A link whose share is that of the kernel's bound is marked as the limit.
#   rates   its reads and its writes, or their total
#   onward  the next box. If nearly all traffic goes on to it, that link is marked instead of this one.
links:
  - {ends: [CU, Vector L1], share: l1.bandwidth_utilization, rates: [l1.bandwidth]}
  - {ends: [CU, Scalar L1], share: scalar_cache.bandwidth_utilization, rates: [scalar_cache.bandwidth]}
  - {ends: [CU, Instr. cache], share: icache.bandwidth_utilization, rates: [icache.bandwidth]}
  - {ends: [CU, LDS], share: lds.utilization, rates: [lds.moved_rate]}
  - {ends: [Vector L1, L2], share: l2.bandwidth_utilization, rates: [l1_to_l2_read_rate, l1_to_l2_write_rate]}
  - {ends: [Scalar L1, L2], share: scalar_cache.l2_bandwidth_utilization, rates: [scalar_cache.l2_bandwidth]}
  - {ends: [Instr. cache, L2], share: icache.l2_bandwidth_utilization, rates: [icache.l2_bandwidth]}
  - {ends: [L2, Fabric], share: hbm.utilization, rates: [fabric.read_bandwidth, fabric.write_bandwidth], onward: HBM}
  - {ends: [Fabric, HBM], share: hbm_link_share, rates: [hbm_read_rate, hbm_write_rate]}

# The first layout that fits is drawn. If none does, the links of the last are listed.
#   columns  their widths
#   places   each box's column and lane, then the lanes that it spans and its least height
layouts:
  - least_width: 136
    latencies: true
    columns: [11, 23, 21, 21, 13]
    places: {CU: [0, 0, 4], Vector L1: [1, 0], Scalar L1: [1, 1], Instr. cache: [1, 2], LDS: [1, 3],
      L2: [2, 0, 3], Fabric: [3, 0, 1, 5], HBM: [4, 0]}
  # A narrow chart turns the corner at the fabric.
  - least_width: 100
    columns: [12, 18, 13, 18]
    places: &narrow {CU: [0, 0, 3], Vector L1: [1, 0], Scalar L1: [1, 1], LDS: [1, 2],
      L2: [2, 0, 2], Fabric: [3, 0, 1, 4], HBM: [3, 2]}
  - {least_width: 76, columns: [11, 12, 9, 11], places: *narrow}
