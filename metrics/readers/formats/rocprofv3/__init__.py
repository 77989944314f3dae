"""Raw rocprofv3 output: CSV files, JSON and rocpd databases."""
