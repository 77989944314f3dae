block:
  id: 4
  title: Roofline
  about: Work against traffic. Its FLOPs are the lanes of all vector instructions, integer ones too.
  archs: [gfx1030]

metrics:
  gl1.l2_bandwidth:
    name: GL1 to GL2 bandwidth
    formula: (gl1_read_bytes + gl1_write_bytes) / ns
    unit: GB/s
    about: Reads and writes between the shader arrays and GL2.

  gl1.bandwidth:
    name: GL1 bandwidth
    formula: l1_to_gl1_bytes / ns
    unit: GB/s
    about: Reads and writes between the CUs and GL1.

  roofline.l2_intensity:
    name: Intensity at GL2
    formula: valu_flops / (gl1_read_bytes + gl1_write_bytes)
    unit: FLOP/byte
    idle: no traffic at this level
    about: Vector lanes for each byte that GL1 exchanged with GL2.

  roofline.gl1_intensity:
    name: Intensity at GL1
    formula: valu_flops / l1_to_gl1_bytes
    unit: FLOP/byte
    idle: no traffic at this level
    about: Vector lanes for each byte that GL0 exchanged with GL1.

  roofline.l1_intensity:
    name: Intensity at GL0
    formula: valu_flops / l1_bytes
    unit: FLOP/byte
    idle: no traffic at this level
    about: Vector lanes for each byte asked of GL0.

  roofline.lds_intensity:
    name: Intensity at LDS
    formula: valu_flops / lds_bytes_moved
    unit: FLOP/byte
    idle: no traffic at this level
    about: Vector lanes for each byte of LDS.

  roofline.flops:
    name: Roofline FLOP rate
    formula: valu_flops / ns
    unit: GFLOP/s
    about: "The kernel's height on the roofline: lanes of all vector instructions, each counted once."

tables:
  1:
    title: Rates
    about: What the kernel reached.
    rows: [valu.lane_rate, valu.f64_lane_rate, gl1.l2_bandwidth, gl1.bandwidth, l1.bandwidth, lds.bandwidth]
  2:
    title: Points
    about: Where that puts it.
    rows: [roofline.l2_intensity, roofline.gl1_intensity, roofline.l1_intensity, roofline.lds_intensity,
      roofline.flops]
