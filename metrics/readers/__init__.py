"""The way in: scan, identify, group and read. `finding.discover` runs the first three."""
