# The operators whose rates follow from their recorded shapes. docs/reference/run.md has the definitions.
# Each kind is a table of that name.
#   sizes     its columns
#   shape     the parts of a shape's text, each with the formula under which it is shown
#   defaults  for the names that a form or a call leaves out
#   formulas  for one call, each of which may name those before it. A kind without `flops` is bound by memory.
#   forms     operators, with a pattern for each input that counts, by its place. Their formulas go first.
# A pattern names a tensor's dimensions in order. `*name` is the product of any number of them, `name?` may be
# missing, and `_` is not used. After `=`, it names the values of an argument, where true is 1.
# Formulas may also name `size`, the bytes of an element of the first tensor; `read`, the bytes of all tensors that
# have a pattern; and `elements` and `widest`, the count and the bytes of the elements that they broadcast to.
# A shape may name `input` and `other`, the dimensions of the first two tensors.
rates:
  gemms:
    title: GEMM (M×N×K)
    sizes: [b, m, n, k]
    shape: {"{b}×": b > 1, "{m}×{n}×{k}": "1"}
    defaults: {bias: "0", output_size: size}
    formulas:
      flops: 2 * b * m * n * k
      bytes: size * (b * (m * k + k * n) + bias) + output_size * b * m * n
    forms:
      - operators: [aten::mm, aten::bmm]
        inputs: {0: "*b m k", 1: "*_ _ n"}
      - operators: [aten::addmm, aten::baddbmm]
        inputs: {1: "*b m k", 2: "*_ _ n", 0: "*bias"}
      - operators: [aten::_scaled_mm]
        inputs: {0: "*b m k", 1: "*_ _ n"}
        formulas: {output_size: "2"}

  attention:
    title: attention
    sizes: [b, h, sq, sk, d, causal]
    shape: {"{sq}×{sk}×{d}": "1", " causal": causal, ", {b}×{h} heads": "1"}
    defaults: {times: "1"}
    formulas:
      flops: 2 * b * h * sq * sk * (d + dv) * times / (2 if causal and sq == sk else 1)
      bytes: size * b * (h * sq + kv_heads * sk) * (d + dv)
    forms:
      - operators: [aten::_scaled_dot_product_flash_attention]
        inputs: {0: b h sq d, 1: _ kv_heads sk _, 2: _ _ _ dv, 4: = causal}
      - operators: [aten::_scaled_dot_product_efficient_attention]
        inputs: {0: b h sq d, 1: _ kv_heads sk _, 2: _ _ _ dv, 6: = causal}
      - operators:
          - aten::_scaled_dot_product_flash_attention_backward
          - aten::_scaled_dot_product_efficient_attention_backward
        inputs: {1: b h sq d, 2: _ kv_heads sk _, 3: _ _ _ dv, 11: = causal}
        formulas: {times: "2.5"}

  convolutions:
    title: convolution (input, weights)
    sizes: [b, channels, filters, groups, stride]
    shape: {"{input}, {other}": "1", " stride {stride}": stride > 1}
    # One value of an argument stands for all axes that the input has.
    defaults: {py: px * known(y), pz: px * known(z), ey: ex * known(y), ez: ex * known(z), sy: stride, sz: stride,
               dy: dx, dz: dx, y: "1", z: "1", ky: "1", kz: "1", products: "1"}
    formulas:
      filters: w1 * groups if transposed else w0
      pixels: x * y * z
      weights: w0 * w1 * kx * ky * kz
      # Each weight meets each pixel of the output, or of the input if the convolution is transposed.
      flops: 2 * b * weights * (pixels if transposed else outputs) * products
      bytes: size * (b * filters * outputs + (b * channels * pixels + weights) * products)
    forms:
      - operators: [aten::convolution]
        inputs: {0: "b channels x y? z?", 1: "w0 w1 kx ky? kz?", 3: "= stride sy? sz?", 4: "= px py? pz?",
                 5: "= dx dy? dz?", 6: = transposed, 7: "= ex ey? ez?", 8: = groups}
        formulas:
          # How far the filter reaches beyond the padding.
          rx: dx * (kx - 1) + 1 - 2 * px
          ry: dy * (ky - 1) + 1 - 2 * py
          rz: dz * (kz - 1) + 1 - 2 * pz
          ox: (x - 1) * stride + rx + ex if transposed else floor((x - rx) / stride) + 1
          oy: (y - 1) * sy + ry + ey if transposed else floor((y - ry) / sy) + 1
          oz: (z - 1) * sz + rz + ez if transposed else floor((z - rz) / sz) + 1
          outputs: ox * oy * oz
      - operators: [aten::convolution_backward]
        inputs: {1: "b channels x y? z?", 2: "w0 w1 kx ky? kz?", 0: "_ _ *outputs", 4: "= stride *_",
                 7: = transposed, 9: = groups, 10: = of_input of_weights _}
        formulas: {products: of_input + of_weights}

  norms:
    title: norm
    sizes: [elements]
    shape: {"{input}": "1"}
    defaults: {results: "1"}
    formulas:
      bytes: read + widest * elements * results
    forms:
      - operators: [aten::native_layer_norm, aten::native_group_norm, aten::native_batch_norm, aten::miopen_batch_norm,
                    aten::_native_batch_norm_legit, aten::_native_batch_norm_legit_no_training, aten::rms_norm,
                    aten::_fused_rms_norm, aten::_softmax, aten::_log_softmax, aiter::rms_norm, aiter::rmsnorm2d_fwd]
        inputs: {0: "*_"}
      - operators: [aten::native_layer_norm_backward, aten::native_group_norm_backward,
                    aten::native_batch_norm_backward, aten::miopen_batch_norm_backward, aten::_fused_rms_norm_backward,
                    aten::_softmax_backward_data, aten::_log_softmax_backward_data]
        inputs: {0: "*_", 1: "*_"}
      # These add a residual first, and write the sum too.
      - operators: [aiter::rmsnorm2d_fwd_with_add, aiter::rmsnorm2d_fwd_with_add_ck, _C::fused_add_rms_norm]
        inputs: {0: "*_", 1: "*_"}
        formulas: {results: "2"}

  elementwise:
    title: elementwise
    sizes: [elements]
    shape: {"{input}": "1", ", {other}": others > 1}
    defaults: {results: "1"}
    formulas:
      bytes: read + widest * elements * results
    forms:
      - operators: [aten::relu, aten::relu_, aten::gelu, aten::silu, aten::silu_, aten::sigmoid, aten::tanh, aten::exp,
                    aten::log, aten::neg, aten::abs, aten::sqrt, aten::rsqrt, aten::reciprocal, aten::sin, aten::cos,
                    aten::clamp, aten::clamp_, aten::clamp_min, aten::clamp_min_, aten::leaky_relu, aten::hardtanh_]
        inputs: {0: "*_"}
      - operators: [aten::add, aten::add_, aten::sub, aten::sub_, aten::mul, aten::mul_, aten::div, aten::div_,
                    aten::pow, aten::maximum, aten::minimum, aten::masked_fill_, aten::lerp_, aten::threshold_backward,
                    aten::gelu_backward, aten::silu_backward, aten::sigmoid_backward, aten::tanh_backward]
        inputs: {0: "*_", 1: "*others"}
      - operators: [aten::addcmul, aten::addcmul_, aten::addcdiv, aten::addcdiv_, aten::where]
        inputs: {1: "*_", 2: "*others", 0: "*_"}
      # The first tensor is written, and not read.
      - operators: [aten::copy_]
        inputs: {0: "*_", 1: "*_"}
        formulas: {results: "0"}
      - operators: [aten::fill_]
        inputs: {0: "*_"}
        formulas: {results: "0"}

# By how a type's name starts: its bytes, and its name on the roofline.
types:
  c10::BFloat16: [2, bf16]
  c10::Half: [2, fp16]
  c10::Float8: [1, fp8]
  float: [4, fp32]
  double: [8, fp64]
  long: [8, int64]
  int: [4, int32]
  short: [2, int16]
  signed char: [1, int8]
  unsigned char: [1, int8]
  bool: [1, int8]

# Kernels that multiply in a narrower type than their operands have. `peak` is a quantity of the catalogue.
narrower:
  fp32: {kernels: "_S_MX_|(?i:[tx]f32)", name: tf32 matrix, peak: mfma_tf32_peak}

names:
  unfused_attention: ^aten::_scaled_dot_product_attention_math$
  softmax: ^aten::_softmax$
  batched_product: ^aten::(bmm|baddbmm)$

measures:
  run.unfused_attention: {name: Attention's work besides its GEMMs, unit: "%"}
  run.math_attention: {name: Of that in PyTorch's math back end, unit: "%"}

rules:
  unfused-attention:
    title: Attention runs unfused
    when: run.unfused_attention >= 2
    stake: run.unfused_attention
    warns: run.unfused_attention >= 5
    evidence: [run.unfused_attention, run.math_attention]
    likely:
      it was recognized by its shapes alone: run.math_attention < 50
    advice: The scores go to memory and back between two GEMMs. Call scaled_dot_product_attention, which fuses
      them. If that falls back to its math back end, run it under sdpa_kernel(SDPBackend.FLASH_ATTENTION), and
      PyTorch says why, such as the data type, the mask or the head size.
