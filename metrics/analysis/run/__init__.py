"""The whole run, from a trace: where the time went, and who launched what."""
