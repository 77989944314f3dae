block:
  id: 90
  title: Triage
  about: What the verdicts rest on. These tables are wavescope's own; rocprof-compute has no block 90.
  archs: [gfx1030, gfx1250]

quantities:
  has_busy_shares: {gfx1030: 1, gfx1250: 0}
  busiest_unit:
    gfx1030: largest(hbm.utilization, lds.utilization, valu.issue_share)
    gfx1151: largest(hbm.utilization, l2.bandwidth_utilization, l1.bandwidth_utilization, lds.utilization,
      valu.issue_share)

metrics:
  hbm.utilization:
    name: Memory utilization
    formula: 100 * least_fabric_bytes / ns / hbm_peak
    unit: "%"
    may_exceed: true
    doubts:
      - - not known(fabric_bytes)
        - a lower limit, since not all of the reads and writes were counted
      - - hbm.utilization > 100
        - above the memory's peak, so the Infinity Cache served the traffic
    peak: 100
    about: Traffic beyond GL2 over the memory's peak. With only reads or only writes counted, it is a lower
      limit.

  l2.bandwidth_utilization:
    name: GL2 bandwidth used
    formula: 100 * (l2.read_bandwidth + l2.write_bandwidth) / l2_peak
    unit: "%"
    peak: 100
    about: Reads and writes over what its channels can move.

  l1.bandwidth_utilization:
    name: GL0 bandwidth used
    formula: {gfx1151: 100 * l1.bandwidth / l1_peak}
    unit: "%"
    peak: 100
    about: Requests over what the CUs' caches can take.

  lds.utilization:
    name: LDS busy
    formula: 100 * SQC_LDS_IDX_ACTIVE / (wgps * cycles)
    unit: "%"
    peak: 100
    about: Share of the active cycles in which a WGP's LDS worked, conflicts included.

  valu.issue_share:
    name: VALU busy, at least
    formula: {gfx1030: 100 * SQ_INSTS_VALU / (simds * cus * cycles)}
    unit: "%"
    peak: 100
    about: Vector instructions over the SIMDs' cycles. WMMA, FP64 and wave64 instructions take several cycles
      and count once.

  kernel.overhead:
    name: Counted time over kernel time
    formula: cycles / (ns * ghz)
    unit: ×
    about: Well above 1, the counters ran on while the kernel did not, and shares of cycles read low.

  device.hbm_peak:
    name: Memory peak
    formula: hbm_peak
    unit: GB/s
    about: From the model's data sheet, since profiles do not record the memory's clock reliably.

  roofline.hbm_intensity:
    name: Intensity at memory
    formula: valu_flops / fabric_bytes
    unit: FLOP/byte
    idle: no traffic at this level
    about: Vector lanes for each byte beyond GL2.

  occupancy.achieved:
    name: Achieved occupancy
    formula:
      gfx1030: 100 * SQ_WAVE_CYCLES / (cu_wave_slots * cus * cycles)
      gfx1250: 100 * wave.occupancy_per_cu / cu_wave_slots
    unit: "%"
    peak: 100
    about: Share of the GPU's wave slots that were filled on average.

tables:
  1:
    title: Busy shares
    about: The busiest unit names the bound from 60%. Below that these counters cannot tell what holds the
      kernel back.
    rows: [hbm.utilization, l2.bandwidth_utilization, l1.bandwidth_utilization, lds.utilization,
      valu.issue_share, kernel.overhead, device.hbm_peak, roofline.hbm_intensity]
  3:
    title: Launch and occupancy
    about: How the grid fills the GPU. Values are for the launch shape with the most time, never a mean of
      shapes.
    rows: [launch.workgroups_per_cu, launch.waves_per_simd, launch.lane_fill, launch.rounds,
      occupancy.waves_per_cu, occupancy.theoretical, occupancy.achieved, kernel.time]
