# Groups of metrics for --set. A chip's set has those that it can measure.

compute_thruput_util:
  title: Compute utilization
  about: How busy the vector ALUs were, and what the waves waited for.
  metrics:
    gfx1030: [valu.issue_share, valu.lane_rate, wave.dependency_share, wave.issue_wait_share]
    gfx1250: [cu.active, wgp.ipc, wave.occupancy_per_cu]

mem_thruput:
  title: Memory throughput
  about: The traffic beyond GL2, and how often it hit.
  metrics: [fabric.read_bandwidth, fabric.write_bandwidth, l2.hit_rate]

launch_stats:
  title: Launch statistics
  about: The size of each dispatch and the registers and memory that it reserved.
  metrics:
    gfx1030: [launch.grid_size, launch.workgroup_size, wave.count, launch.vgprs, launch.lds, launch.scratch]
    gfx1250: [launch.workgroups_per_cu, occupancy.theoretical]

cause:
  title: Cause
  about: What names a kernel's bound, and so its cause.
  metrics:
    gfx1030: [hbm.utilization, lds.utilization, valu.issue_share, lds.conflict_share]
    gfx1151: [hbm.utilization, l2.bandwidth_utilization, l1.bandwidth_utilization, lds.utilization, valu.issue_share,
      lds.conflict_share]
    gfx1250: [fabric.read_bandwidth, fabric.write_bandwidth]
  collect:
    ALUs and LDS: [valu.issue_share + lds.utilization + lds.conflict_share + SQ_WAVES, wave.dependency_share]
    memory traffic: [known_read_bytes, known_write_bytes]
    caches: [l2.read_bandwidth, l2.write_bandwidth, l1.bandwidth_utilization]
