# The operators whose rates follow from their shapes, and where each has its inputs.
gemms:
  aten::mm: {a: 0}
  aten::addmm: {a: 1, bias: 0}
  aten::bmm: {a: 0}
  aten::baddbmm: {a: 1, bias: 0}
  aten::_scaled_mm: {a: 0, output_bytes: 2}
attention:
  aten::_scaled_dot_product_flash_attention: {query: 0, causal: 4}
  aten::_scaled_dot_product_efficient_attention: {query: 0, causal: 6}
  aten::_scaled_dot_product_flash_attention_backward: {query: 1, causal: 11, times: 2.5}
  aten::_scaled_dot_product_efficient_attention_backward: {query: 1, causal: 11, times: 2.5}
# By how a type's name starts: its bytes, and its name on the roofline.
types:
  c10::BFloat16: [2, bf16]
  c10::Half: [2, fp16]
  c10::Float8: [1, fp8]
  float: [4, fp32]
  double: [8, fp64]
