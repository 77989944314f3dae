"""Synthetic in-memory profiles, opened the way that files are."""

from pathlib import Path

import polars as pl

from wavescope.metrics.opening import Options, open_profile
from wavescope.metrics.table import SCHEMA, Candidate, Run, Source


class RecordedCounters:
    """Counter columns that note, in `fetched`, which of them were asked for."""

    def __init__(self, frame):
        self.frame, self.names, self.fetched = frame, frame.columns, set()

    def fetch(self, names):
        self.fetched.update(names)
        return self.frame.select(names)


def run_of(data, system=None):
    """A run from rows (a list of dicts) or columns (a dict of lists, where a scalar is repeated).

    The dispatch table's columns (id, gpu, name, ns, grid_size, vgprs ...) go there, and any other is a
    counter. Ids count from 0, the GPU is 0, the kernel is "kernel" and it takes 1000 ns, unless given.
    """
    frame = pl.DataFrame(data, strict=False, infer_schema_length=None)
    defaults = {"id": pl.int_range(pl.len()), "gpu": 0, "name": pl.lit("kernel"), "ns": 1000}
    frame = frame.with_columns(**{name: defaults.get(name) for name in SCHEMA if name not in frame})
    dispatches = frame.select(SCHEMA.names()).cast(SCHEMA)
    dispatches = dispatches.with_columns(ns=pl.when(pl.col("ns") > 0).then("ns"))
    return Run(dispatches, RecordedCounters(frame.drop(SCHEMA.names()).cast(pl.Float64)), system or {})


def profile_of(*ranks, device="mi300x", corrections=None, system=None):
    """A profile of rows, columns or a `run_of` result. Several of them are ranks 0, 1 ..."""
    runs = [data if isinstance(data, Run) else run_of(data, system) for data in ranks]
    sources = tuple(
        Source("synthetic", (), lambda wanted, run=run: run, rank if len(runs) > 1 else None)
        for rank, run in enumerate(runs)
    )
    return open_profile(Candidate(Path("synthetic"), sources), Options(device, corrections, cache=False))
