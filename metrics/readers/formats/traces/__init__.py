"""Traces that hold their kernels and their host records in one file."""
