# What the roofline and the memory chart need beyond the other blocks' metrics.

quantities:
  # Packed instructions do two operations in each lane. These follow the data sheets.
  valu_f16_peak: 2 * valu_peak
  valu_f32_peak: {gfx90a: valu_peak, gfx942: 2 * valu_peak}
  mfma_f6f4_peak: {gfx950: 2 * mfma_8bit_peak}

  l1_to_l2_read_rate: l1_line_bytes * TCP_TCC_READ_REQ_sum / ns
  l1_to_l2_write_rate: l1.l2_bandwidth - l1_to_l2_read_rate
  # Requests to this device's memory are taken to be as large as the others.
  hbm_read_rate: fabric.read_bandwidth * min(fabric.hbm_read_share / 100, 1)
    if TCC_EA0_RDREQ_sum > 0 else 0 / ns
  hbm_write_rate: fabric.write_bandwidth * min(fabric.hbm_write_share / 100, 1)
    if TCC_EA0_WRREQ_sum > 0 else 0 / ns
  hbm_link_share: 100 * (hbm_read_rate + hbm_write_rate) / hbm_peak
