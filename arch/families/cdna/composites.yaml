# The profiler's composite counters for the matrix cores. common/composites.yaml has the others.
MfmaUtil: {unit: "%", ratio: true, about: Share of the time that the matrix cores were working.}
MfmaFlops: {unit: FLOP, about: Matrix core operations of all floating-point types.}
MfmaFlopsBF16: {unit: FLOP, about: Matrix core operations on BF16.}
MfmaFlopsF16: {unit: FLOP, about: Matrix core operations on FP16.}
MfmaFlopsF32: {unit: FLOP, about: Matrix core operations on FP32.}
MfmaFlopsF64: {unit: FLOP, about: Matrix core operations on FP64.}
TOTAL_16_OPS: {unit: FLOP, about: "16-bit operations, vector and matrix together."}
TOTAL_32_OPS: {unit: FLOP, about: "32-bit operations, vector and matrix together."}
TOTAL_64_OPS: {unit: FLOP, about: "64-bit operations, vector and matrix together."}
