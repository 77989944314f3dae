"""Thread traces and compiled kernels."""
