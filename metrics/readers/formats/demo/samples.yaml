# Synthetic PC samples for the kernels in kernels.yaml, under a part of each name. Nothing here was measured.
# A site is [source line, instruction, weight, share of its samples that issued, why the others stalled].

stencil27:
  file: stencil.hip
  sites:
    - [41, "v_lshl_add_u64 v[2:3], v[2:3], 2, s[4:5]", 1.2, 0.62, ARBITER_NOT_WIN]
    - [42, "global_load_dword v6, v[2:3], off", 1.6, 0.21, ARBITER_WIN_EX_STALL]
    - [42, "s_waitcnt vmcnt(0)", 9.1, 0, WAITCNT]
    - [42, "ds_write_b32 v5, v6", 3.4, 0.08, ARBITER_WIN_EX_STALL]
    - [44, "s_barrier", 6.3, 0.02, BARRIER_WAIT]
    - [51, "ds_read_b32 v8, v7 offset:128", 17.8, 0.06, ARBITER_WIN_EX_STALL]
    - [51, "ds_read_b32 v9, v7 offset:896", 12.7, 0.07, ARBITER_WIN_EX_STALL]
    - [51, "s_waitcnt lgkmcnt(1)", 27.4, 0, WAITCNT]
    - [52, "v_fmac_f32_e32 v4, s8, v8", 3.9, 0.71, ARBITER_NOT_WIN]
    - [52, "s_waitcnt lgkmcnt(0)", 12.2, 0, WAITCNT]
    - [52, "v_fmac_f32_e32 v4, s9, v9", 3.1, 0.66, ALU_DEPENDENCY]
    - [56, "global_store_dword v[0:1], v4, off", 1.3, 0.25, ARBITER_WIN_EX_STALL]

# Written in assembly, so it has no source lines.
Cijk_:
  sites:
    - [0, "buffer_load_dwordx4 v[8:11], v0, s[8:11], 0 offen", 3.2, 0.4, ARBITER_WIN_EX_STALL]
    - [0, "ds_read_b128 v[16:19], v2 offset:512", 6.1, 0.7, ARBITER_WIN_EX_STALL]
    - [0, "s_waitcnt lgkmcnt(4)", 5.2, 0, WAITCNT]
    - [0, "v_mfma_f32_16x16x16_bf16 a[0:3], v[16:17], v[32:33], a[0:3]", 41.5, 0.26, ARBITER_WIN_EX_STALL]
    - [0, "v_mfma_f32_16x16x16_bf16 a[4:7], v[18:19], v[32:33], a[4:7]", 39.8, 0.25, ARBITER_WIN_EX_STALL]
    - [0, "s_barrier", 4.2, 0.03, BARRIER_WAIT]

triad:
  file: vector.hip
  sites:
    - [17, "s_waitcnt lgkmcnt(0)", 3.1, 0, WAITCNT]
    - [19, "global_load_dwordx2 v[2:3], v[2:3], off", 5.4, 0.03, ARBITER_WIN_EX_STALL]
    - [19, "s_waitcnt vmcnt(0)", 86.2, 0, WAITCNT]
    - [19, "v_fmac_f64_e32 v[2:3], s[6:7], v[4:5]", 0.4, 0.8, ARBITER_NOT_WIN]
    - [19, "global_store_dwordx2 v[0:1], v[2:3], off", 4.9, 0.03, ARBITER_WIN_EX_STALL]

gather_faces:
  file: faces.hip
  sites:
    - [28, "s_waitcnt vmcnt(0)", 13.6, 0, WAITCNT]
    - [31, "global_load_dwordx2 v[6:7], v[4:5], off", 29.3, 0.01, ARBITER_WIN_EX_STALL]
    - [31, "s_waitcnt vmcnt(1)", 51.7, 0, WAITCNT]
    - [32, "v_fmac_f64_e32 v[8:9], v[6:7], v[10:11]", 0.8, 0.7, ALU_DEPENDENCY]
    - [35, "global_store_dwordx2 v[0:1], v[8:9], off", 4.6, 0.02, ARBITER_WIN_EX_STALL]

reaction_rates:
  file: chemistry.hip
  sites:
    - [88, "s_waitcnt vmcnt(2)", 12.4, 0, WAITCNT]
    - [114, "scratch_store_dwordx2 off, v[40:41], off offset:96", 6.2, 0.1, ARBITER_WIN_EX_STALL]
    - [121, "v_rcp_f64_e32 v[12:13], v[10:11]", 5.3, 0.3, ALU_DEPENDENCY]
    - [137, "scratch_load_dwordx2 v[40:41], off, off offset:96", 7.1, 0.15, ARBITER_WIN_EX_STALL]
    - [137, "s_waitcnt vmcnt(0)", 48.8, 0, WAITCNT]
    - [138, "v_fma_f64 v[2:3], v[40:41], v[12:13], v[2:3]", 20.2, 0.6, ALU_DEPENDENCY]

trace_particles:
  file: particles.hip
  sites:
    - [58, "s_waitcnt vmcnt(0)", 7.7, 0, WAITCNT]
    - [66, "s_and_saveexec_b64 s[2:3], vcc", 6.4, 0.45, ALU_DEPENDENCY]
    - [66, "s_cbranch_execz 41", 5.8, 0.3, NO_INSTRUCTION_AVAILABLE]
    - [69, "v_fma_f32 v8, v4, v5, v8", 34.1, 0.15, ARBITER_NOT_WIN]
    - [73, "v_sqrt_f32_e32 v9, v8", 14.5, 0.08, ARBITER_NOT_WIN]
    - [78, "v_mul_f32_e32 v4, v9, v6", 31.5, 0.15, ARBITER_NOT_WIN]

matmul_naive:
  file: matmul.hip
  sites:
    - [24, "v_lshl_add_u64 v[4:5], v[4:5], 0, s[2:3]", 8.6, 0.16, ARBITER_NOT_WIN]
    - [24, "global_load_dwordx2 v[10:11], v[4:5], off", 4.2, 0.17, ARBITER_WIN_EX_STALL]
    - [27, "s_waitcnt vmcnt(0)", 18.9, 0, WAITCNT]
    - [27, "v_fma_f16 v20, v10, v12, v20", 68.3, 0.17, ARBITER_NOT_WIN]

residual_histogram:
  file: residual.hip
  sites:
    - [12, "s_waitcnt vmcnt(0)", 31.2, 0, WAITCNT]
    - [13, "v_cvt_i32_f32_e32 v2, v2", 0.9, 0.8, ALU_DEPENDENCY]
    - [15, "global_atomic_add v[0:1], v3, off", 67.9, 0.01, ARBITER_WIN_EX_STALL]

reduce_norm:
  file: residual.hip
  sites:
    - [39, "global_load_dwordx2 v[4:5], v[2:3], off", 1.4, 0.9, ARBITER_WIN_EX_STALL]
    - [40, "s_waitcnt vmcnt(0)", 91.3, 0, WAITCNT]
    - [40, "v_fmac_f64_e32 v[0:1], v[4:5], v[4:5]", 4.6, 0.75, ALU_DEPENDENCY]
    - [46, "s_barrier", 2.7, 0.05, BARRIER_WAIT]

apply_boundary:
  file: boundary.hip
  sites:
    - [21, "s_waitcnt lgkmcnt(0)", 14.8, 0, WAITCNT]
    - [26, "s_waitcnt vmcnt(0)", 66.1, 0, WAITCNT]
    - [29, "v_fma_f64 v[2:3], v[4:5], v[6:7], v[2:3]", 12.9, 0.42, ARBITER_NOT_WIN]
    - [31, "global_store_dwordx2 v[0:1], v[2:3], off", 6.2, 0.07, ARBITER_WIN_EX_STALL]

clear_flags:
  file: vector.hip
  sites:
    - [6, "s_load_dword s3, s[0:1], 0x8", 21.5, 0.08, NO_INSTRUCTION_AVAILABLE]
    - [6, "s_waitcnt lgkmcnt(0)", 59.3, 0, WAITCNT]
    - [7, "global_store_dword v[0:1], v2, off", 19.2, 0.1, ARBITER_WIN_EX_STALL]
