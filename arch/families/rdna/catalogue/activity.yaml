block:
  id: 17
  title: Activity
  about: Whether any part of each block had work. Stalls count, so none of these names a bound.
  archs: [gfx1030]

metrics:
  device.utilization:
    name: GPU busy
    formula: 100 * GRBM_GUI_ACTIVE / GRBM_COUNT
    unit: "%"
    peak: 100
    about: Share of the counted cycles in which the GPU had work.

  device.processor_busy:
    name: Command processor active
    formula: 100 * GRBM_CP_BUSY / cycles
    unit: "%"
    peak: 100
    about: Share of the active cycles in which the command processor had work.

  device.l2_busy:
    name: Any GL2 channel active
    formula: 100 * GRBM_GL2C_BUSY / cycles
    unit: "%"
    peak: 100
    about: Share of the active cycles in which some channel had work.

  device.address_busy:
    name: Any address unit active
    formula: 100 * GRBM_TA_BUSY / cycles
    unit: "%"
    peak: 100
    about: Share of the active cycles in which some CU had a vector memory instruction under way.

tables:
  1:
    title: GPU
    about: The blocks that all engines share.
    rows: [device.utilization, device.processor_busy, device.l2_busy]
  2:
    title: Shader engines
    about: The blocks within them.
    rows: [device.address_busy]
