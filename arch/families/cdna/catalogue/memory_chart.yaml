block:
  id: 3
  busy: running.hbm
  leads: true
  title: Memory chart
  about: Requests, hit rates and latencies at each level from the wavefronts to HBM.

tables:
  1:
    title: Memory chart
    about: The rows follow a request outwards, from instruction issue through the LDS and first-level caches
      to the L2, the fabric and HBM.
    rows:
      - wave.occupancy_per_cu
      - wave.lifetime
      - salu.instructions
      - smem.instructions
      - valu.instructions
      - {metric: mfma.instructions, keep: true}
      - vmem.instructions
      - lds.instructions
      - cu.gds_instructions
      - branch.instructions
      - cu.active
      - device.cus
      - launch.vgprs
      - launch.sgprs
      - launch.lds
      - launch.scratch
      - wave.count
      - launch.workgroups
      - lds.requests
      - lds.utilization
      - lds.latency
      - l1.reads
      - l1.writes
      - l1.atomics
      - l1.hit_rate
      - {metric: l1.latency, keep: true}
      - l1.coalescing
      - l1.l2_request_stall
      - l1.l2_reads
      - l1.l2_writes
      - l1.l2_atomics
      - scalar_cache.requests
      - scalar_cache.request_hit_rate
      - scalar_cache.latency
      - scalar_cache.l2_reads
      - scalar_cache.l2_writes
      - scalar_cache.l2_atomics
      - icache.requests
      - icache.request_hit_rate
      - icache.latency
      - icache.l2_reads
      - l2.reads
      - l2.writes
      - l2.atomics
      - l2.hit_rate
      - {metric: l1.l2_read_latency, keep: true}
      - {metric: l1.l2_write_latency, keep: true}
      - fabric.reads
      - fabric.writes
      - fabric.atomics
      - fabric.read_latency
      - fabric.write_latency
      - fabric.atomic_latency
      - fabric.hbm_reads
      - fabric.hbm_writes
