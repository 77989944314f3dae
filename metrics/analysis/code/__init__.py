"""A kernel's instructions: traced, sampled or only compiled."""
