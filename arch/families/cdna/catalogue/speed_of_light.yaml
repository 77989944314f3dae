block:
  id: 2
  busy: running.busiest
  leads: true
  title: Speed of light
  about: The main rates of every unit, each beside the most that the hardware can do.

tables:
  1:
    title: System speed of light
    about: Start here. A row near its peak names the unit that limits the kernel; if none is near, look at
      occupancy and latency.
    rows:
      - {metric: valu.flops, keep: true}
      - {metric: valu.iops, keep: true}
      - mfma.f8_flops
      - {metric: mfma.bf16_flops, keep: true}
      - {metric: mfma.f16_flops, keep: true}
      - {metric: mfma.f32_flops, keep: true}
      - {metric: mfma.f64_flops, keep: true}
      - mfma.f6f4_flops
      - {metric: mfma.i8_iops, keep: true}
      - cu.active
      - salu.utilization
      - valu.utilization
      - {metric: mfma.utilization, keep: true}
      - {metric: vmem.utilization, keep: true}
      - {metric: branch.utilization, keep: true}
      - valu.active_threads
      - cu.ipc
      - wave.occupancy
      - lds.bandwidth
      - lds.conflicts_per_access
      - l1.hit_rate
      - l1.bandwidth
      - l2.hit_rate
      - l2.bandwidth
      - fabric.read_bandwidth
      - fabric.write_bandwidth
      - fabric.read_latency
      - fabric.write_latency
      - scalar_cache.hit_rate
      - scalar_cache.bandwidth
      - icache.hit_rate
      - icache.bandwidth
      - icache.fetch_latency
