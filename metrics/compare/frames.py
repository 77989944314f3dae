"""A comparison as polars frames, with the fields of its JSON."""

import polars as pl

from wavescope.metrics.compare.diff import Diff
from wavescope.metrics.frames import typed

_CHANGE = {"change_pct": float, "spread_pct": float, "verdict": str}


def kernel_frame(diff: Diff) -> pl.DataFrame:
    records = map(diff.comparison.pair_record, diff.pairs)
    judged = {
        "base_bound": str,
        "new_bound": str,
        "findings_came": pl.List(str),
        "findings_went": pl.List(str),
    }
    return typed(records, base=str, new=str, label=str, base_ns=float, new_ns=float, **_CHANGE, **judged)


def metric_frame(diff: Diff) -> pl.DataFrame:
    records = (change.record() for change in diff.metrics)
    return typed(records, key=str, name=str, unit=str, base=float, new=float, **_CHANGE)
