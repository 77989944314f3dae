# The synthetic profile behind --demo: an imaginary solver on an MI300X. Nothing here was measured.
# The fields are those of Kernel in schedule.py; instruction counts are per wave.

system:
  workload_name: demo (synthetic)
  command: ./solver --steps 40
  compute_partition: SPX
  memory_partition: NPS1
  gpu_series: MI300
  gpu_model: MI300X_A1
  gpu_arch: gfx942
  gpu_chip_id: 29857
  gpu_l1: 32
  gpu_l2: 4096
  cu_per_gpu: 304
  simd_per_cu: 4
  se_per_gpu: 32
  wave_size: 64
  workgroup_max_size: 1024
  max_waves_per_cu: 32
  max_sclk: 2100
  max_mclk: 1300
  l2_banks: 16
  total_l2_chan: 128
  lds_banks_per_cu: 32
  sqc_per_gpu: 160
  pipes_per_gpu: 4
  num_xcd: 8
  num_memory_channels: 128

kernels:
  # LDS bound: an unpadded tile makes each access conflict about three times.
  - name: void solver::stencil27<float, 32>(float*, float const*, solver::Extent)
    shapes: [{grid: [512, 512, 512], workgroup: [32, 4, 4], launches: 40, us: 900}]
    first_launch: 1.22
    resources: {vgprs: 40, sgprs: 32, lds_bytes: 5120}
    resident_waves: 29
    valu: {FMA_F32: 27, ADD_F32: 6, MUL_F32: 2, INT32: 26, INT64: 4, OTHER: 10}
    work: {salu: 22, branches: 4, lds: 28, lds_conflicts: 2.8, loads: 2, stores: 1,
           l2_reads: 2.2, l2_read_hits: 0.4}

  # MFMA bound and healthy: 9728 x 8192 x 8192 in BF16, exactly four tiles for each CU.
  - name: Cijk_Ailk_Bljk_BBS_BH_MT256x256x64_MI16x16x1_SN_GRVW8_ISA942_PGR2_PLR1_WG32_8_1
    shapes: [{grid: [9728, 32, 1], workgroup: [256, 1, 1], launches: 16, us: 1450}]
    first_launch: 1.12
    resources: {vgprs: 256, agprs: 256, sgprs: 96, lds_bytes: 65536}
    resident_waves: 4
    limited_by: [VGPR, LDS]
    buffer_addressing: true
    valu: {MUL_F32: 256, CVT: 128, INT32: 520, OTHER: 3100}
    work: {mfma: 32768, salu: 2900, branches: 140, lds: 6144, lds_cycles: 6, loads: 2048, stores: 64,
           l1_lookups: 16, l2_reads: 8, l2_writes: 8, l2_read_hits: 0.82}

  # HBM bound: streams three arrays of doubles.
  - name: void solver::triad<double>(double*, double const*, double const*, double, unsigned long)
    shapes: [{grid: [67108864, 1, 1], workgroup: [256, 1, 1], launches: 40, us: 388}]
    resources: {vgprs: 8, sgprs: 16}
    resident_waves: 28
    valu: {FMA_F64: 1, INT32: 3, INT64: 4, OTHER: 2}
    work: {salu: 4, branches: 1, loads: 2, stores: 1, l1_lookups: 16, l2_reads: 4, l2_writes: 8,
           l2_read_hits: 0.01, fabric_latency: 1450}

  # Uncoalesced, with a power-of-two stride that favours one L2 channel of each XCD.
  - name: solver::gather_faces(double*, double const*, int const*, int)
    shapes: [{grid: [4096, 4096, 1], workgroup: [64, 4, 1], launches: 12, us: 950}]
    resources: {vgprs: 24, sgprs: 32}
    resident_waves: 30
    valu: {FMA_F64: 6, ADD_F64: 3, INT32: 22, INT64: 10, OTHER: 8}
    work: {salu: 12, branches: 2, loads: 4, stores: 1, l1_lookups: 54, l2_reads: 20, l2_writes: 8,
           l2_read_hits: 0.62, hot_channels: 0.55, fabric_latency: 900}

  # Latency bound: registers leave room for two waves per SIMD, and it still spills.
  - name: void solver::chemistry::reaction_rates<double, 53>(solver::State<double>, double*, double)
    shapes: [{grid: [128, 128, 128], workgroup: [64, 4, 1], launches: 8, us: 1100}]
    first_launch: 1.3
    resources: {vgprs: 256, sgprs: 96, scratch_bytes: 448}
    resident_waves: 7.8
    limited_by: [VGPR]
    valu: {FMA_F64: 2600, MUL_F64: 950, ADD_F64: 620, TRANS_F64: 110, CVT: 60, INT32: 380, OTHER: 640}
    work: {salu: 720, smem: 140, branches: 90, loads: 60, stores: 20, spill_loads: 220, spill_stores: 110,
           l1_lookups: 8, l2_reads: 2.4, l2_writes: 4.6, l2_read_hits: 0.6}

  # VALU bound and divergent: neighbouring particles take different branches.
  - name: solver::trace_particles(solver::Particle*, solver::Mesh const*, float, int)
    shapes: [{grid: [4194304, 1, 1], workgroup: [256, 1, 1], launches: 16, us: 420}]
    outlier: [11, 1.9]
    resources: {vgprs: 64, sgprs: 64}
    resident_waves: 27
    valu: {FMA_F32: 1150, MUL_F32: 480, ADD_F32: 390, TRANS_F32: 90, CVT: 40, INT32: 430, OTHER: 520}
    work: {active_threads: 19, salu: 860, smem: 12, branches: 310, loads: 14, stores: 3,
           l2_reads: 2, l2_read_hits: 0.58}

  # A GEMM on the VALU: 4096 x 4096 x 1024 in FP16, 4 x 4 results for each thread.
  - name: solver::matmul_naive(__half*, __half const*, __half const*, int, int, int)
    shapes: [{grid: [1024, 1024, 1], workgroup: [16, 16, 1], launches: 8, us: 660}]
    resources: {vgprs: 72, sgprs: 32}
    resident_waves: 25
    limited_by: [VGPR]
    valu: {FMA_F16: 16384, INT32: 2100, INT64: 1030, OTHER: 1900}
    work: {salu: 1050, branches: 260, loads: 1024, stores: 4, l1_lookups: 8, l2_reads: 0.6, l2_writes: 8,
           l2_read_hits: 0.93}

  # Nearly all of its L2 requests are atomics.
  - name: solver::residual_histogram(unsigned int*, float const*, float, int)
    shapes: [{grid: [16777216, 1, 1], workgroup: [256, 1, 1], launches: 24, us: 130}]
    resources: {vgprs: 12, sgprs: 16}
    resident_waves: 30
    valu: {MUL_F32: 1, ADD_F32: 1, CVT: 1, INT32: 6, INT64: 3, OTHER: 4}
    work: {salu: 5, branches: 1, loads: 1, atomics: 1, l1_lookups: 14, l2_atomics: 24, l2_read_hits: 0.02}

  # Latency bound: 32 workgroups for 304 CUs.
  - name: void solver::reduce_norm<double, 256>(double*, double const*, unsigned long)
    shapes: [{grid: [8192, 1, 1], workgroup: [256, 1, 1], launches: 24, us: 85}]
    resources: {vgprs: 16, sgprs: 32, lds_bytes: 2048}
    resident_waves: 4
    valu: {FMA_F64: 256, ADD_F64: 8, INT32: 30, INT64: 512, OTHER: 280}
    work: {salu: 540, branches: 265, lds: 16, lds_cycles: 4, loads: 256, stores: 0.25, l1_lookups: 16,
           l2_reads: 4, l2_writes: 1, l2_read_hits: 0.02, fabric_latency: 420}

  # Workgroups of 96 leave every second wave half empty. It runs on a fine and a coarse mesh.
  - name: void solver::apply_boundary<double>(solver::Field<double>, solver::Boundary const*)
    shapes:
      - {grid: [1536, 1024, 1], workgroup: [96, 1, 1], launches: 20, us: 38}
      - {grid: [768, 512, 1], workgroup: [96, 1, 1], launches: 20, us: 12}
    resources: {vgprs: 32, sgprs: 48}
    resident_waves: 24
    valu: {FMA_F64: 22, MUL_F64: 8, ADD_F64: 10, INT32: 34, INT64: 12, OTHER: 16}
    work: {active_threads: 48, salu: 30, smem: 6, branches: 6, loads: 6, stores: 2, l1_lookups: 12,
           l2_reads: 3, l2_writes: 6, l2_read_hits: 0.55}

  # Too short to be worth a launch of its own.
  - name: solver::clear_flags(int*, int)
    shapes: [{grid: [622592, 1, 1], workgroup: [256, 1, 1], launches: 40, us: 4}]
    first_launch: 1.6
    resources: {vgprs: 4, sgprs: 16}
    resident_waves: 18
    valu: {INT32: 2, INT64: 1, OTHER: 2}
    work: {salu: 3, branches: 1, stores: 1}
