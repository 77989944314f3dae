# cdna/memory_chart.yaml explains the fields.
legend: "◀ reads  ▶ writes  % on a link: of its peak. Memory includes the Infinity Cache"

boxes:
  WGP: {VALU: valu.issue_share, wait: wave.dependency_share}
  GL0: {hit: l1.hit_rate}
  LDS: {conflicts: lds.conflict_share}
  GL1: {hit: gl1.hit_rate}
  GL2: {hit: l2.hit_rate}
  Memory: {peak: device.hbm_peak}

links:
  - {ends: [WGP, GL0], share: l1.bandwidth_utilization, rates: [l1.bandwidth]}
  - {ends: [WGP, LDS], share: lds.utilization, rates: [lds.bandwidth]}
  - {ends: [GL0, GL1], share: gl1_share, rates: [l1.gl1_read_bandwidth, l1.gl1_write_bandwidth]}
  - {ends: [GL1, GL2], share: l2.bandwidth_utilization, rates: [gl1.l2_read_bandwidth, gl1.l2_write_bandwidth]}
  - {ends: [GL2, Memory], share: hbm.utilization, rates: [known_read_rate, known_write_rate]}

layouts:
  - least_width: 120
    columns: [12, 16, 12, 12, 15]
    places: {WGP: [0, 0, 2], GL0: [1, 0], LDS: [1, 1], GL1: [2, 0], GL2: [3, 0], Memory: [4, 0]}
  - least_width: 76
    columns: [11, 12, 9, 11]
    places: {WGP: [0, 0, 3], GL0: [1, 0], LDS: [1, 2], GL1: [2, 0], GL2: [3, 0, 1, 4], Memory: [3, 2]}
