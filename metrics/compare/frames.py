"""A comparison as polars frames, with the fields of its JSON."""

import polars as pl

from wavescope.metrics.compare.diff import Diff
from wavescope.metrics.export.frames import CHANGE, typed


def kernel_frame(diff: Diff, limit: int | None = None) -> pl.DataFrame:
    records = (
        record | {f"{side}_cause": cause for side, cause in record["causes"].items()}
        for record in map(diff.comparison.pair_record, diff.listed(limit))
    )
    verdicts = {
        "base_bound": str,
        "new_bound": str,
        "findings_came": pl.List(str),
        "findings_went": pl.List(str),
        "base_cause": str,
        "new_cause": str,
        "time_ratio": float,
    }
    return typed(records, base=str, new=str, label=str, base_ns=float, new_ns=float, **CHANGE, **verdicts)


def metric_frame(diff: Diff) -> pl.DataFrame:
    records = (change.record() for change in diff.metrics)
    return typed(records, key=str, name=str, unit=str, base=float, new=float, **CHANGE)


def code_frame(diff: Diff) -> pl.DataFrame:
    """A row per figure of each thread trace and compiled kernel, as in `metric_frame`, with its `kind`."""
    traces, builds = diff.code
    rows = [
        ("instructions", key, each.new.name, "cycles per wave", change)
        for each in traces
        for key, change in {"cycles": each.cycles, **each.classes}.items()
    ]
    rows += [
        (f"compiled {each.new.facts['arch']}", key, each.new.facts["symbol"], "", change)
        for each in builds
        for key, change in each.resources.items()
    ]
    names = dict.fromkeys(("kind", "key", "name", "unit"), str)
    records = (
        dict(zip(names, row, strict=True)) | {"base": change.base, "new": change.new, **change.record()}
        for *row, change in rows
    )
    return typed(records, **names, base=float, new=float, **CHANGE)


def flat_frame(diff: Diff, limit: int | None) -> pl.DataFrame:
    """One table: a row per kernel, with its mean time, then a row per metric and per figure of its code."""
    kernels = kernel_frame(diff, limit).select(
        pl.lit("kernel").alias("kind"),
        pl.lit("kernel.time").alias("key"),
        pl.coalesce("new", "base").alias("name"),
        pl.lit("ns").alias("unit"),
        pl.col("base_ns").alias("base"),
        pl.col("new_ns").alias("new"),
        *CHANGE,
    )
    metrics = metric_frame(diff).with_columns(kind=pl.lit("metric")).select(kernels.columns)
    return pl.concat([kernels, metrics, code_frame(diff)])
