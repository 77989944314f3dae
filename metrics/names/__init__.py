"""Kernel names: demangling, and short labels."""
