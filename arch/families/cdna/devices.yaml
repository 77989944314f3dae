# What the chips of an architecture share, and the model assumed when a profile names none.
#   l2_banks         L2 channels per XCD
#   memory_channels  those of a model that is not listed, where all models have as many
designs:
  gfx908: &cdna1
    {default: MI100, l2_banks: 32, memory_channels: 32, waves_per_cu: 40, lds_banks: 32, pipes: 4, wave_size: 64}
  gfx90a: &cdna2 {<<: *cdna1, default: MI210, waves_per_cu: 32}
  gfx942: &cdna3 {<<: *cdna2, default: MI300X, l2_banks: 16, memory_channels: null}
  gfx940: {<<: *cdna3, default: MI300A}
  gfx941: *cdna3
  gfx950: {<<: *cdna3, default: MI350X}

# One unpartitioned device as the runtime shows it: an MI250 or MI250X card is two.
#   chip_ids    PCI device ids, with those of virtual functions
#   sclk, mclk  highest shader and memory clock, in MHz
#   partitions  XCDs in each compute partition mode
#   unverified  device facts that no profile or data sheet has confirmed
models:
  MI100:
    {arch: gfx908, chip_ids: [0x738C], cus: 120, ses: 8, sclk: 1502, mclk: 1200, memory_channels: 32}
  MI210: &mi210
    {arch: gfx90a, chip_ids: [0x740F], cus: 104, ses: 8, sclk: 1700, mclk: 1600, memory_channels: 32}
  MI250: {<<: *mi210, chip_ids: [0x740C]}
  MI250X: {<<: *mi210, chip_ids: [0x7408], cus: 110}
  MI300X: &mi300x
    arch: gfx942
    chip_ids: [0x74A1, 0x74B5, 0x74A9, 0x74BD]
    cus: 304
    ses: 32
    sclk: 2100
    mclk: 1300
    memory_channels: 128
    partitions: {SPX: 8, DPX: 4, QPX: 2, CPX: 1}
  MI300A:
    <<: *mi300x
    chip_ids: [0x74A0, 0x74B4]
    cus: 228
    ses: 24
    partitions: {SPX: 6, TPX: 2, CPX: 1}
  MI308X:
    <<: *mi300x
    chip_ids: [0x74A2, 0x74B6, 0x74A8, 0x74BC]
    cus: 80
    ses: 16
    sclk: 1420
    partitions: {SPX: 4, DPX: 2, CPX: 1}
    unverified: [cus, ses, ghz]
  MI325X: {<<: *mi300x, chip_ids: [0x74A5, 0x74B9], mclk: 1500}
  MI350X: &mi350x {<<: *mi300x, arch: gfx950, chip_ids: [0x75A0, 0x75B0], cus: 256, sclk: 2200, mclk: 1900}
  MI355X: {<<: *mi350x, chip_ids: [0x75A3, 0x75B3], sclk: 2400, mclk: 2000, unverified: [cus, ses, memory_ghz]}
  MI350P:
    <<: *mi350x
    chip_ids: [0x75A8]
    cus: 128
    ses: 16
    memory_channels: 64
    partitions: {SPX: 4, DPX: 2, CPX: 1}
    unverified: [ghz, memory_ghz, memory_channels]
  MI358: {<<: *mi350x, chip_ids: [0x75A2], unverified: [cus, ses, ghz, memory_ghz, memory_channels]}

# Finds a model or a series in a name such as "AMD Instinct MI300X", in capitals. Its groups, joined, are the name.
name_pattern: '(MI)[ _-]?(\d{3})(?:[ -]?([A-Z]))?(?![A-Z0-9])'
# Names that profilers give to a whole series. They settle the architecture, not the model.
series: {MI200: gfx90a, MI300: gfx942}
aliases: {MI350: MI350X, MI355: MI355X, MI325: MI325X, MI308: MI308X}
