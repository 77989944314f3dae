"""A kernel's time on each rank and GPU, the slowest first."""

import msgspec
import polars as pl
from rich.text import Text

from wavescope.metrics.analysis.spread import STRAGGLER_RATIO, has_spread, place_name
from wavescope.metrics.export import tables
from wavescope.metrics.model.profile import finite
from wavescope.metrics.model.selection import Selection
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ACCENT, ALERT, BAD
from wavescope.tui.render.page import Page, Prose
from wavescope.tui.render.table import Col, Table
from wavescope.tui.render.tables import abbreviate
from wavescope.tui.views.subject import Subject

TITLE = "Spread over ranks and GPUs"
MISSING = "This profile has one rank and one GPU, so nothing is spread."


def has_data(subject: Subject) -> bool:
    return has_spread(subject.profile)


def page(subject: Subject, width: int, height: int) -> Page:
    profile, metric = subject.profile, subject.metric
    if not has_spread(profile):
        return Page(TITLE, [Prose(MISSING)])
    # A scope of one place would leave nothing to compare with.
    selection = msgspec.structs.replace(subject.selection, gpus=(), ranks=())
    places = tables.frame("spread", subject.evaluator, selection, [metric] if metric else [])
    names = [place_name(profile, rank, gpu) for rank, gpu in places.select("rank", "gpu").rows()]
    columns = [
        Col("_where", "where", kind="text"),
        Col("dispatches", "calls", keep=4),
        Col("total_ns", "total"),
        Col("mean_ns", "mean", keep=2),
    ]
    if metric:
        unit = subject.evaluator.unit(metric)
        columns.append(
            Col(metric.key, abbreviate(metric.name, 14), lambda value: numbers.brief(finite(value), unit))
        )
    columns += [
        Col("ratio", "/median", numbers.factor),
        Col("total_ns", kind="bar", keep=1, style=lambda row: BAD if row["straggler"] else ACCENT),
        Col("straggler", show=lambda slow: Text("◀ straggler" * slow, ALERT), keep=3, kind="text"),
    ]
    frame = places.with_columns(_where=pl.Series(names, dtype=pl.String))
    table = Table(frame, columns, lambda row: _only(subject.scope, row["rank"], row["gpu"]), "spread")
    return Page(TITLE, [table], subject.timed_kernel().label, [Prose(_verdict(places, names))])


def _only(scope: Selection, rank: int | None, gpu: int | None) -> Selection:
    return msgspec.structs.replace(
        scope, ranks=() if rank is None else (rank,), gpus=() if gpu is None else (gpu,)
    )


def _verdict(places: pl.DataFrame, slowest_first: list[str]) -> str:
    slow, worst = places.select(pl.sum("straggler"), pl.max("ratio")).row(0)
    if worst is None:
        return "These dispatches have no durations."
    if places.height == 1:
        return f"This kernel ran only on {slowest_first[0]}."
    if not slow:
        return f"Even: none of {places.height} takes {STRAGGLER_RATIO}× the median time."
    others = f"; {slow - 1} more of {places.height} lag too" if slow > 1 else ""
    return f"The slowest, {slowest_first[0]}, takes {numbers.factor(worst)} the median time{others}."
