"""The output of rocprof v1 and v2."""
