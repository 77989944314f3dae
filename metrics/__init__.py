"""The engine: readers, the dispatch table, evaluation, triage, comparison and planning."""
