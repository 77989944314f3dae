# common/roofline.yaml and cdna/roofline.yaml explain the fields.
levels:
  hbm: {peak: hbm_peak, columns: [HBMBw], title: memory}
  l2: {peak: l2_peak, columns: [L2Bw], title: GL2}
  gl1: {peak: gl1_peak, title: GL1}
  l1: {peak: l1_peak, title: GL0}
  lds: {peak: lds_peak, columns: [LDSBw]}
pipes:
  fp32 vector: {peak: valu_peak, flops: valu_flops}
caveat: FLOPs here are the lanes of all vector instructions, integer ones too, and each counts once.
