# cdna/devices.yaml explains the fields. A design without a `default` has no listed model.
#   by_cus  models share chip ids, so one counts only with its exact CUs. Profiles do not record the memory
#           reliably, so only a listed model has a peak.
#   caveat  a warning for every profile
designs:
  gfx1030: {<<: &rdna {waves_per_cu: 32, lds_banks: 32, pipes: 2, wave_size: 32, by_cus: true}, default: RX6900XT}
  gfx1031: *rdna
  gfx1032: *rdna
  gfx1100: {<<: *rdna, default: RX7900XTX}
  gfx1101: *rdna
  gfx1102: *rdna
  gfx1103: *rdna
  gfx1150: *rdna
  gfx1151: {<<: *rdna, default: 8060S, l2_banks: 8}
  gfx1152: *rdna
  gfx1153: *rdna
  gfx1200: {<<: *rdna, default: RX9060XT}
  gfx1201: {<<: *rdna, default: RX9070XT}
  gfx1250:
    <<: *rdna
    default: MI455X
    l2_banks: 24
    waves_per_cu: 64
    pipes: 4
    caveat: The figures, occupancy and metrics of gfx1250 are unconfirmed. No real profile has been seen.

models:
  RX6900XT: &navi21
    {arch: gfx1030, chip_ids: [0x73BF, 0x73AF], cus: 80, ses: 4, sclk: 2250, mclk: 1000, memory_channels: 16,
     unverified: [ghz, hbm_peak]}
  RX6800XT: {<<: *navi21, chip_ids: [0x73BF], cus: 72, unverified: [ses, ghz, hbm_peak]}
  RX6800: {<<: *navi21, chip_ids: [0x73BF], cus: 60, ses: 3, sclk: 2105, unverified: [ses, ghz, hbm_peak]}
  V620: {<<: *navi21, chip_ids: [0x73A1], cus: 72, sclk: 2200, unverified: [ses, ghz]}
  RX7900XTX: &navi31 {arch: gfx1100, chip_ids: [0x744C], cus: 96, ses: 6, sclk: 2500, mclk: 1250, memory_channels: 24}
  RX7900XT: {<<: *navi31, cus: 84, sclk: 2400, memory_channels: 20}
  W7900: {<<: *navi31, chip_ids: [0x7448], sclk: 2495, mclk: 1125, unverified: [ghz]}
  W7800-48GB: {<<: *navi31, chip_ids: [0x7449], cus: 70, sclk: 2525, mclk: 1125,
    unverified: [cus, ses, ghz, hbm_peak]}
  8060S: &halo {arch: gfx1151, chip_ids: [0x1586], cus: 40, ses: 2, sclk: 2900, mclk: 1000, memory_channels: 8}
  8050S: {<<: *halo, cus: 32, sclk: 2800, unverified: [hbm_peak]}
  RX9060XT:
    {arch: gfx1200, chip_ids: [0x7590], cus: 32, ses: 2, sclk: 3130, mclk: 1250, memory_channels: 8,
     unverified: [cus, ses, ghz, hbm_peak]}
  RX9070XT: &navi48 {arch: gfx1201, chip_ids: [0x7550], cus: 64, ses: 4, sclk: 2970, mclk: 1250, memory_channels: 16}
  R9700: {<<: *navi48, chip_ids: [0x7551], sclk: 2920, unverified: [ghz]}
  MI455X:
    {arch: gfx1250, chip_ids: [0x75C1], cus: 256, ses: 16, sclk: 2400, mclk: 1900, memory_channels: 384,
     partitions: {SPX: 8}, unverified: [ses, ghz, memory_ghz, memory_channels, hbm_peak]}

name_pattern: '(?<![A-Z0-9])(RX|W|R|V|MI)?[ _-]?(\d{3,4})(?:[ _-]?(XTX|XT|S|X|48GB))?(?![A-Z0-9])'
aliases: {MI455: MI455X, 7900XTX: RX7900XTX, 7900XT: RX7900XT, 9070XT: RX9070XT, 9060XT: RX9060XT, 6900XT: RX6900XT,
  6800XT: RX6800XT, W780048GB: W7800-48GB}
