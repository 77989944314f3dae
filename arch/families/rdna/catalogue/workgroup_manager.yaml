block:
  id: 6
  title: Workgroup manager
  about: It places workgroups on WGPs that have room.
  archs: [gfx1030]

metrics:
  spi.utilization:
    name: Workgroup manager busy
    formula: 100 * GRBM_SPI_BUSY / cycles
    unit: "%"
    peak: 100
    about: Share of the active cycles in which it had waves to place or still running.

  spi.waves:
    name: Waves placed
    formula: SPI_CSN_WAVE / norm
    unit: wavefronts per norm
    about: Compute waves that it started.

  spi.wave_rate:
    name: Waves placed per cycle
    formula: SPI_CSN_WAVE / cycles
    unit: wavefronts/cycle
    about: A high rate means short waves, for which starting costs more than running.

tables:
  1:
    title: Utilization
    about: How much of the time it was needed.
    rows: [spi.utilization]
  2:
    title: Waves
    about: What it started.
    rows: [spi.waves, spi.wave_rate]
