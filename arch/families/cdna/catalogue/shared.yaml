# Quantities that several blocks share.

nominal: [nominal_read_bytes, nominal_write_bytes]

quantities:
  unknown: 0 / 0
  # Each XCD counts its own active cycles.
  cycles: GRBM_GUI_ACTIVE / xcds
  cu_cycles: cus * cycles
  # The sequencer visits one of a CU's four SIMDs each cycle, so its wave timers tick every fourth cycle.
  quad_cycle: 4
  # One pass has no room for the fabric requests' sizes, and nearly all requests have the full size.
  nominal_read_bytes: {gfx908: 64, gfx942: 128}
  nominal_write_bytes: 64
  # The instruction and scalar caches are one block, the SQC, which neighbouring CUs share.
  sqc_line_bytes: 64
  sqc_peak: sqc_line_bytes * sqcs * ghz
  sqc_to_l2_peak: 2 * sqc_peak
