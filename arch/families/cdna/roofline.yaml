# A pipe is a data type on the vector ALUs or on the matrix cores. common/roofline.yaml has the memory levels.
#   flops   the catalogue's name for the work that the pipe did
#   packed  its peak assumes packed instructions, which the counters count as one operation
pipes:
  fp64 vector: {peak: valu_peak, columns: [FP64Flops], flops: valu_f64_flops}
  fp64 matrix: {peak: mfma_f64_peak, columns: [MFMAF64Flops], flops: mfma_f64_flops}
  fp32 vector: {peak: valu_f32_peak, columns: [FP32Flops], flops: valu_f32_flops, packed: true}
  fp32 matrix: {peak: mfma_f32_peak, columns: [MFMAF32Flops], flops: mfma_f32_flops}
  fp16 vector: {peak: valu_f16_peak, columns: [FP16Flops], flops: valu_f16_flops, packed: true}
  fp16 matrix: {peak: mfma_16bit_peak, columns: [MFMAF16Flops], flops: mfma_f16_flops}
  bf16 matrix: {peak: mfma_16bit_peak, columns: [MFMABF16Flops], flops: mfma_bf16_flops}
  fp8 matrix: {peak: mfma_8bit_peak, columns: [MFMAF8Flops], flops: mfma_f8_flops}
  # One counter holds the work of both.
  fp6 matrix: {peak: mfma_f6f4_peak, columns: [MFMAF6Flops, MFMAF6F4Flops], flops: mfma_f6f4_flops}
  fp4 matrix: {peak: mfma_f6f4_peak, columns: [MFMAF4Flops, MFMAF6F4Flops], flops: mfma_f6f4_flops}
