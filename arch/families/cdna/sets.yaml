# The groups of metrics that rocprof-compute's --set collects in one pass, and ours. An entry is table/key.

compute_thruput_util:
  title: Compute utilization
  about: How busy the CUs' pipelines were.
  metrics:
    gfx908: [11.2/salu.utilization, 11.2/valu.utilization]
    gfx90a: [11.2/valu.utilization, 11.2/vmem.utilization, 11.2/branch.utilization, 11.2/valu.active_threads]
    gfx942: [11.2/salu.utilization, 11.2/valu.utilization, 11.2/vmem.utilization, 11.2/branch.utilization]

compute_thruput_flops:
  title: Matrix throughput
  about: The matrix cores' rate on each input type.
  metrics:
    gfx908: [2.1/mfma.bf16_flops, 2.1/mfma.f16_flops, 2.1/mfma.f32_flops, 2.1/mfma.f64_flops,
      2.1/mfma.i8_iops]
    gfx942: [2.1/mfma.f8_flops, 2.1/mfma.bf16_flops, 2.1/mfma.f16_flops, 2.1/mfma.f32_flops,
      2.1/mfma.f64_flops, 2.1/mfma.i8_iops]

mem_thruput:
  title: Memory throughput
  about: LDS bandwidth and conflicts, and how busy the L1 and L2 were.
  metrics: [2.1/lds.bandwidth, 2.1/lds.conflicts_per_access, 16.1/l1.utilization, 17.1/l2.utilization]

launch_stats:
  title: Launch statistics
  about: The size of each dispatch and the registers and memory that it reserved.
  metrics: [7.1/launch.grid_size, 7.1/launch.workgroup_size, 7.1/wave.count, 7.1/launch.vgprs,
    7.1/launch.agprs, 7.1/launch.sgprs, 7.1/launch.lds, 7.1/launch.scratch]

cause:
  title: Cause
  about: What names a kernel's cause, in one pass. This is the recommended way to record.
  metrics: [account.empty, account.issuing, account.stalled, account.waiting, running.busiest, running.queue,
    running.waiting, running.waves, path.spread, lds.replay_share]
  # The counters of each formula go into one pass. The titles name what a profile lacks.
  collect:
    wave states: [account.wave_time + SQ_BUSY_CU_CYCLES + GRBM_GUI_ACTIVE]
    ALUs: [SQ_ACTIVE_INST_VALU, mfma.utilization]
    LDS: [SQ_LDS_IDX_ACTIVE + SQ_LDS_BANK_CONFLICT]
    memory path: [TA_TA_BUSY_sum + TD_TD_BUSY_sum, TA_TOTAL_WAVEFRONTS_sum, TD_STORE_WAVEFRONT_sum, path.spread,
      TCP_PENDING_STALL_CYCLES_sum, TCP_READ_TAGCONFLICT_STALL_CYCLES_sum]
    L2 and HBM traffic: [TCC_EA0_RDREQ_sum + TCC_EA0_WRREQ_sum, l2.atomic_share]
  # What that pass cannot see, for a profile that has counters already.
  then: [SQ_INSTS, SQ_ACTIVE_INST_SCA, SQ_LDS_UNALIGNED_STALL + SQ_LDS_ADDR_CONFLICT, SQ_INSTS_LDS, icache.miss_share,
    SQ_INSTS_SMEM + SQC_DCACHE_MISSES + SQC_DCACHE_MISSES_DUPLICATE, TCP_WRITE_TAGCONFLICT_STALL_CYCLES_sum,
    path.tlb_misses, l1_to_l2_requests, path.fabric_cycles, fabric_read_bytes, fabric_write_bytes, fabric.remote_share,
    TCC_EA0_RD_UNCACHED_32B_sum + TCC_EA0_WR_UNCACHED_32B_sum]
