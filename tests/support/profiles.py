"""Synthetic in-memory profiles, opened the way that files are."""

from pathlib import Path

import msgspec
import polars as pl

from wavescope.metrics.model.table import SCHEMA, Candidate, RankData, RankSource
from wavescope.metrics.opening import Options, _open_ranks, open_profile
from wavescope.metrics.readers.group.side_tables import add_tables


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
    return RankData(dispatches, RecordedCounters(frame.drop(SCHEMA.names()).cast(pl.Float64)), system or {})


def without_memory(candidate, options, wanted):
    """Stands in for `opening._open_ranks`, as if no rank fitted in memory."""
    return _open_ranks(candidate, msgspec.structs.replace(options, cached_bytes=0, read_bytes=0), wanted)


def profile_of(*ranks, device="mi300x", corrections=None, system=None, files=(), beside=()):
    """A profile of rows, columns or a `run_of` result. Several of them are ranks 0, 1 ..."""
    runs = [data if isinstance(data, RankData) else run_of(data, system) for data in ranks]
    sources = tuple(
        RankSource("synthetic", files, lambda wanted, run=run: run, rank if len(runs) > 1 else None)
        for rank, run in enumerate(runs)
    )
    candidate = add_tables(Candidate(Path("synthetic"), sources), beside)
    return open_profile(candidate, Options(device, corrections, cache=False))
