# What a graph launches. docs/reference/run.md has the definitions.

names:
  # vLLM's range around the capture of the graphs for one batch size.
  capture_size: ^capture_(\d{1,9})_
  # A graph's copies and fills, as they are captured and as they run.
  move: ^(hip|cuda)Mem(cpy|set)\w*Async|^__amd_rocclr_(copy|fill)Buffer

# A replay fits a captured graph if they have this share of their operations in common.
least_in_common: 0.8

# The kinds of kernels that no operator owns, by name in any letter case. The first that fits decides, after
# communication and copies.
kernel_kinds:
  - [elementwise, '^triton_poi_|elementwise|act_and_mul|rotary|(^|[^a-z])rope']
  - [experts, 'moe|expert|_matmul_ogs|_finalize_matmul|routing|bitmatrix|topk_?(forward|softmax|gating)|grouped_topk|mul_mat_id']
  - [attention, 'attention|attn|fmha|flash|(^|[^a-z])(mha|mla|pa)_|_fwd_(grouped_)?kernel_stage|_and_cache']
  - [norm, '(rms|layer|batch|group|l2)_?norm|(^|[^a-z])norm|softmax|^triton_(red|per)_.*rsqrt']
  - [GEMM, 'Cijk_|gemm|gemv|matmul|mul_mat|wvSplitK|LLMM|^triton_tem_.*mm']
  - [elementwise, 'silu|gelu|relu|swiglu|quant|bin_bcast|unary|(^|[^a-z])(add|mul|cast|scale|fill|cpy|copy)([^a-z]|$)']
