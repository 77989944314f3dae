# The roofline's ceilings. A family adds its pipes, and may list other levels.
#   peak     the catalogue's name for the theoretical ceiling
#   columns  the measured ceiling in roofline.csv; the first that was measured counts

# The first is the default. The metric roofline.LEVEL_intensity places a kernel at each.
levels:
  hbm: {peak: hbm_peak, columns: [HBMBw]}
  l2: {peak: l2_peak, columns: [L2Bw]}
  l1: {peak: l1_peak, columns: [L1Bw]}
  lds: {peak: lds_peak, columns: [LDSBw]}
