"""A disposable columnar copy of each rank that has been opened. Any fault in it costs only time."""
