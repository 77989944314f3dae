"""Which GPU a profile ran on: models, the profile's own record, and counter blocks."""
