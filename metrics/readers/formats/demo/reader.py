"""Offers the demo as a profile like any other."""

from functools import cache
from pathlib import Path

import polars as pl

from wavescope.arch.errors import Notice
from wavescope.metrics.model.table import (
    SCHEMA,
    Candidate,
    RankData,
    RankSource,
    TableData,
    TableSource,
    Wanted,
)
from wavescope.metrics.readers.formats.demo.model import ModelCounters
from wavescope.metrics.readers.formats.demo.samples import sample_counts
from wavescope.metrics.readers.formats.demo.schedule import load_workload, schedule
from wavescope.metrics.readers.formats.demo.thread_trace import thread_trace
from wavescope.metrics.readers.formats.demo.trace import with_trace

SYNTHETIC = Notice("synthetic", "These numbers come from a model, not from a GPU.")


def demo() -> Candidate:
    samples = TableSource(find=tuple, read=lambda _files: sample_counts())
    events = TableSource(find=tuple, read=lambda _files: TableData(_traced()[1]))
    instructions = TableSource(find=tuple, read=lambda _files: thread_trace())
    tables = {"samples": samples, "events": events, "instructions": instructions}
    return Candidate(Path("demo"), (RankSource("synthetic", (), _generate, tables=tables),))


@cache
def _traced() -> tuple[pl.DataFrame, pl.DataFrame]:
    return with_trace(schedule(load_workload().kernels))


def _generate(_wanted: Wanted) -> RankData:
    workload = load_workload()
    launches = _traced()[0]
    system = {key: str(value) for key, value in workload.system.items()}
    return RankData(
        launches.select(SCHEMA.names()).cast(SCHEMA),
        ModelCounters(launches, system),
        system,
        [SYNTHETIC],
        timeline=True,
    )
