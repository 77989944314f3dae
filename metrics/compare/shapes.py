"""A kernel's launch shapes against each other, as autotuning leaves them."""

import polars as pl
from msgspec.structs import replace

from wavescope.metrics.analysis.dispatches import SHAPE
from wavescope.metrics.analysis.triage.cause import Cause
from wavescope.metrics.analysis.triage.judge import Triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection

# Each shape is judged by itself, so this bounds the wait.
MOST_JUDGED = 16


def fastest_first(shapes: pl.DataFrame) -> pl.DataFrame:
    """The rows of `by_shape`, with the `ratio` of each median time to the shortest."""
    ns = pl.col("ns")
    ordered = shapes.sort("ns", nulls_last=True, maintain_order=True)
    return ordered.with_columns(ratio=pl.when(ns.min() > 0).then(ns / ns.min()))


def shape_causes(evaluator: Evaluator, selection: Selection, shapes: pl.DataFrame) -> dict[int, Cause]:
    """By the number in `shape`, for the first rows. The selection holds one kernel."""
    profile, [kernel] = evaluator.profile, selection.kernels

    def judge() -> dict[int, Cause]:
        causes = {}
        for row in shapes.head(MOST_JUDGED).iter_rows(named=True):
            own = replace(selection, shape=tuple((name, row[name]) for name in SHAPE))
            causes[row["shape"]] = Triage(evaluator, own)[kernel].cause
        return causes

    return profile.results.get("shape causes", selection, judge, 8) if profile.counters else {}
