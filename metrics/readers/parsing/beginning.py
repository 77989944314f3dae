"""The first dispatches of a long trace, to show while the rest is read."""

from pathlib import Path

import polars as pl

from wavescope.metrics.readers.parsing import columns, delimited


def first_dispatches(path: Path) -> pl.DataFrame | None:
    """Those in the first block of a table that has a row for each dispatch."""
    if (table := columns.sniff(path)) is None:
        return None
    batch = next(iter(delimited.batches(table, columns.fields(table, columns.DISPATCH_FIELDS), [])), None)
    return columns.dispatches(batch.frame, path)[0] if batch and batch.frame.height else None
