"""The folders that Omniperf and rocprof-compute write."""
