# What kind of kernel the counters show. Findings and their words go by these.

block: {id: 90}

quantities:
  kernel_waves: first(SQ_WAVES, launched_workgroups * waves_per_workgroup)
  only_stores: first(vmem.store_share >= 99, TCP_TCC_READ_REQ_sum < TCP_TCC_WRITE_REQ_sum / 100)
  # A wave has too few memory instructions for a loop over tiles.
  streams: TA_TOTAL_WAVEFRONTS_sum <= 16 * kernel_waves
  # With four elements for each thread, every SIMD would still have waves to choose from.
  many_narrow_waves: path.narrow >= 75 and launch.waves_per_simd >= 8
  matrix_cores_idle: first(SQ_INSTS_MFMA, running.mfma_or_none, mfma_flops) == 0
  vector_products: SQ_INSTS_VALU_FMA_F16 + SQ_INSTS_VALU_FMA_F32 + SQ_INSTS_VALU_FMA_F64 + SQ_INSTS_VALU_MUL_F16
    + SQ_INSTS_VALU_MUL_F32 + SQ_INSTS_VALU_MUL_F64
  # Every wave stores results, each of which took a long run of products, with about two loads for each product.
  sums_products: TD_STORE_WAVEFRONT_sum >= kernel_waves and vector_products >= 128 * TD_STORE_WAVEFRONT_sum
    and vector_products >= 0.4 * (TA_TOTAL_WAVEFRONTS_sum + SQ_INSTS_LDS)
    and vector_products < TA_TOTAL_WAVEFRONTS_sum + SQ_INSTS_LDS
  # A GEMM's helpers, which convert or add up its results, have no long loop.
  loops_long: first(SQ_INSTS_VALU, SQ_ACTIVE_INST_VALU) >= 512 * kernel_waves
