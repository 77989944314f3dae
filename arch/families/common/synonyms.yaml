# What users call things, CUDA's and Nsight Compute's words included. Plurals and letter case do not matter.
#   words  any of these, in a search
#   means  our word, which takes their place among other words
#   first  the best answers when nothing else is asked, in order; a chip skips those that it lacks
- {words: [tensor core, tensor pipe, tensor, matrix core, wmma, mma], means: mfma,
   first: [mfma.utilization, running.mfma, mfma.instructions]}
- {words: [warp stall, stall reason, warp state, warps issue stalled], means: stall,
   first: [account.stalled, account.waiting, wave.issue_wait, wave.dependency_wait]}
- {words: [long scoreboard], first: [account.waiting_memory, vmem.latency]}
- {words: [short scoreboard], first: [account.waiting_lds, lds.latency]}
- {words: [math pipe throttle], first: [account.stalled_valu, account.stalled_mfma]}
- {words: [lg throttle, tex throttle], first: [account.stalled_memory, running.queue]}
- {words: [mio throttle], first: [account.stalled_lds]}
- {words: [no instruction], first: [account.waiting_fetch, icache.hit_rate]}
- {words: [warp execution efficiency, active threads per warp, branch efficiency, divergence, warp divergence],
   first: [valu.active_threads]}
- {words: [warp cycles per instruction, issue slots busy, issue active, eligible warp], first: [account.issuing, cu.ipc]}
- {words: [achieved occupancy, active warp, warps active, achieved active warps per sm],
   first: [occupancy.achieved, wave.occupancy_per_cu]}
- {words: [occupancy], first: [occupancy.theoretical, occupancy.achieved]}
- {words: [waves per sm], first: [launch.rounds]}
- {words: [warp], means: wave, first: [wave.count, wave.occupancy, occupancy.waves_per_cu]}
- {words: [shared memory, shared mem, smem usage, shmem], means: lds,
   first: [lds.utilization, launch.lds, lds.conflict_share, lds.bandwidth]}
- {words: [bank conflict], first: [lds.conflict_share, lds.conflicts_per_access]}
- {words: [compute throughput, sm throughput, sm busy], first: [running.busiest, valu.utilization, mfma.utilization]}
- {words: [sm, streaming multiprocessor, multiprocessor], means: cu, first: [cu.utilization, cu.active, cu.ipc, device.cus]}
- {words: [cuda core, fma pipe, alu pipe], means: valu, first: [valu.utilization, valu.flops]}
- {words: [dram, dram throughput, memory throughput, memory bandwidth, device memory, global memory, vram], means: hbm,
   first: [hbm.utilization, fabric.read_bandwidth, fabric.write_bandwidth]}
- {words: [register, registers per thread, register pressure], means: vgpr, first: [launch.vgprs, launch.agprs, launch.sgprs]}
- {words: [local memory, spill, register spill, stack], means: scratch, first: [launch.scratch, vmem.buffer_share]}
- {words: [coalescing, coalesced, uncoalesced, sectors per request, global load efficiency],
   first: [path.spread, l1.accesses_per_instruction, l1.coalescing]}
- {words: [arithmetic intensity, operational intensity, flops per byte], means: intensity,
   first: [roofline.hbm_intensity, roofline.l2_intensity, roofline.l1_intensity]}
- {words: [block size, threads per block], first: [launch.workgroup_size]}
- {words: [thread block, cta], means: workgroup, first: [launch.workgroups, launch.workgroup_size]}
- {words: [l1/tex, l1tex, texture cache], means: l1, first: [l1.hit_rate, l1.bandwidth_utilization]}
- {words: [lts], means: l2, first: [l2.hit_rate, l2.bandwidth_utilization]}
- {words: [constant cache, constant memory], means: scalar cache, first: [scalar_cache.hit_rate]}
- {words: [duration, gpu time], first: [kernel.time]}
- {words: [elapsed cycles], first: [kernel.cycles]}
- {words: [sm frequency], first: [kernel.clock]}
- {words: [executed ipc], first: [cu.ipc]}
