"""Thread traces and compiled kernels as tables and as JSON. Source text is in neither."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from wavescope.metrics.analysis.code.codes import Code, by_line, line_of, thread_traces
from wavescope.metrics.analysis.code.judge import judge
from wavescope.metrics.analysis.code.resources import Compiled, compiled_kernels
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import INSTRUCTION_COUNTS, OTHER_TABLES

HOTTEST = 20


def selected_traces(profile: Profile, scope: Selection) -> list[Code]:
    """Dispatch ids narrow them only where they are the profile's own."""
    found = [code for code in thread_traces(profile) if not scope.kernels or code.kernel in scope.kernels]
    if profile.only_code and scope.dispatches:
        return [c for c in found if any(low <= (c.dispatch or 0) <= high for low, high in scope.dispatches)]
    return found


def _instructions(code: Code) -> pl.DataFrame:
    links = code.rows.select("row", "awaits").explode("awaits").drop_nulls()
    links = links.with_columns(awaits=code.rows["address"].gather(links["awaits"])).group_by("row").all()
    rows = code.rows.drop("awaits").join(links, "row", "left", maintain_order="left")
    return rows.select(
        "address", "text", "class", *INSTRUCTION_COUNTS, "source", pl.col("awaits").fill_null([])
    )


def instruction_frame(profile: Profile, scope: Selection) -> pl.DataFrame:
    frames = [
        _instructions(code).select(
            pl.lit(code.name).alias("kernel"), pl.lit(code.dispatch, pl.Int64).alias("dispatch"), pl.all()
        )
        for code in selected_traces(profile, scope)
    ]
    return (
        pl.concat(frames) if frames else pl.DataFrame(schema={"kernel": str, "dispatch": int, "address": int})
    )


def trace_record(profile: Profile, code: Code, every_row: bool) -> dict[str, Any]:
    rows, addresses = code.rows, code.rows["address"]
    hottest = _instructions(code).sort(-pl.col("latency"), "address")[: None if every_row else HOTTEST]
    lines = by_line(rows).drop_nulls("line").sort("latency", descending=True, maintain_order=True)
    places = rows.select(line_of()).to_series()
    return {
        "kernel": code.name,
        "dispatch": code.dispatch,
        "waves": code.waves,
        "count": rows.height,
        **rows.select(INSTRUCTION_COUNTS).sum().row(0, named=True),
        "by_class": code.by_class("latency"),
        "hottest": hottest.to_dicts(),
        "lines": lines.select("line", "latency").to_dicts(),
        "loops": [
            {"first": addresses[loop.first], "last": addresses[loop.last]}
            | {"latency": code.total(loop, "latency"), "trips": loop.trips}
            for loop in sorted(code.loops, key=code.total, reverse=True)
        ],
        "findings": [
            finding.record()
            | {"addresses": addresses[own[:HOTTEST]].to_list()}
            | {"lines": places[own[:HOTTEST]].drop_nulls().unique(maintain_order=True).to_list()}
            for finding, own in judge(profile, code).findings
        ],
    }


def selected_compiled(profile: Profile, scope: Selection) -> list[Compiled]:
    return [each for each in compiled_kernels(profile) if not scope.kernels or each.kernel in scope.kernels]


def compiled_frame(profile: Profile, scope: Selection) -> pl.DataFrame:
    return compiled_rows(selected_compiled(profile, scope))


def compiled_rows(found: Sequence[Compiled]) -> pl.DataFrame:
    fields = {"waves_per_cu": int, "pct": float, "limiter": str, "next_step": str}
    records = (each.record() for each in found)
    rows = [record | (record["occupancy"] or {}) for record in records]
    return pl.DataFrame(rows, {"name": str, **OTHER_TABLES["compiled"], **fields}).rename(
        {"pct": "occupancy_pct"}
    )


def code_records(profile: Profile, scope: Selection, every_row: bool) -> dict[str, list[dict[str, Any]]]:
    return {
        "instructions": [trace_record(profile, code, every_row) for code in selected_traces(profile, scope)],
        "compiled": [each.record() for each in selected_compiled(profile, scope)],
    }
