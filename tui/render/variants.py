"""The list of a kernel's variants, which are the runs of a sweep or the kernel's launch shapes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import polars as pl

from wavescope.tui.render import numbers
from wavescope.tui.render.layout import FAINT, GOOD, STRONG, Cell
from wavescope.tui.render.table import Col, Row


class LaunchFigure(NamedTuple):
    title: str
    unit: str
    keep: int


LAUNCH_FIGURES = {
    "workgroups": LaunchFigure("workgroups", "", 3),
    "workgroup_size": LaunchFigure("wg size", "", 4),
    "vgprs": LaunchFigure("VGPR", "", 5),
    "agprs": LaunchFigure("AGPR", "", 2),
    "sgprs": LaunchFigure("SGPR", "", 0),
    "lds_bytes": LaunchFigure("LDS", "bytes", 4),
    "scratch_bytes": LaunchFigure("scratch", "bytes", 6),
    "wave_lanes": LaunchFigure("lanes", "", 2),
    "occupancy_pct": LaunchFigure("occupancy", "%", 5),
}


def launch_text(name: str, value: float | None) -> str:
    unit = LAUNCH_FIGURES[name].unit
    if value is None or unit == "bytes":
        return numbers.amount(value, unit)
    return numbers.percent(value) if unit else f"{value:,.0f}"


def time_columns(frame: pl.DataFrame, time: Col, against: str, is_base: Callable[[Row], bool]) -> list[Col]:
    """The time and its `ratio` to the base's. The fastest row stands out."""
    fastest = frame[time.name].min()

    def ratio(row: Row) -> Cell:
        return against if is_base(row) else numbers.factor(row["ratio"])

    def style(row: Row) -> str:
        return f"{STRONG} {GOOD}" if fastest and row[time.name] == fastest else ""

    return [time, Col("ratio", f"vs {against}", draw=ratio, style=style)]


def launch_columns(frame: pl.DataFrame, without: Sequence[str] = (), prefix: str = "") -> list[Col]:
    """Those in which the rows differ."""

    def column(name: str) -> Col:
        title, _, keep = LAUNCH_FIGURES[name]
        return Col(prefix + name, title, lambda value: launch_text(name, value), keep)

    known = (name for name in LAUNCH_FIGURES if prefix + name in frame.columns and name not in without)
    return [column(name) for name in known if frame[prefix + name].drop_nulls().n_unique() > 1]


def limit_columns(frame: pl.DataFrame) -> list[Col]:
    """The words are in `_limit`. The column goes if no row has any."""
    limit = Col("_limit", "limit", kind="text", style=lambda row: "" if row["cause"] else FAINT)
    return [limit] if frame["_limit"].count() else []
