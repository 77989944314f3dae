"""Plans the passes of a rocprofv3 run."""
