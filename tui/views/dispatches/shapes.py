"""A kernel's launch shapes as a list of variants, so that autotuning reads as a sweep."""

from collections.abc import Sequence

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue.causes import UNKNOWN
from wavescope.metrics.analysis.dispatches import by_shape, marked_dispatches
from wavescope.metrics.compare.shapes import fastest_first, shape_causes
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.tui.render import numbers, variants
from wavescope.tui.render.layout import ALERT, STRONG
from wavescope.tui.render.table import Col, Row
from wavescope.tui.render.verdicts import cause_text
from wavescope.tui.views.dispatches.charts import WARM
from wavescope.tui.views.dispatches.rows import extent

# A shape is named by the first of these that tell the shapes apart.
_NAMING = (
    "workgroup_size",
    "grid_size",
    "lds_bytes",
    "vgprs",
    "agprs",
    "scratch_bytes",
    "sgprs",
    "wave_lanes",
)
_EXTENTS = {"workgroup_size": ("workgroup", "wg"), "grid_size": ("grid", "grid")}


def shape_rows(
    evaluator: Evaluator, selection: Selection, marked: pl.DataFrame | None = None
) -> pl.DataFrame:
    """A row for each launch shape of the selection's one kernel, fastest first.

    It has the launch, `name`, `calls`, `total_ns`, the median `ns`, its `ratio` to the fastest, `cause`, and
    that cause's words in `_limit`. `marked` holds the dispatches, where the caller has them already.
    """
    if marked is None:
        marked = marked_dispatches(evaluator, selection, None).with_columns(chosen=False)
    rows = fastest_first(by_shape(marked))
    known = {n: c for n, c in shape_causes(evaluator, selection, rows).items() if c.id != UNKNOWN}
    ids, words = {n: c.id for n, c in known.items()}, {n: cause_text(c) for n, c in known.items()}
    return rows.with_columns(
        name=pl.concat_str([_name_part(name) for name in _naming(rows)], separator=", ", ignore_nulls=True),
        cause=pl.col("shape").replace_strict(ids, default=None, return_dtype=pl.String),
        _limit=pl.col("shape").replace_strict(words, default=None, return_dtype=pl.String),
    )


def _naming(rows: pl.DataFrame) -> list[str]:
    chosen: list[str] = []
    told_apart = 1
    for name in _NAMING:
        if told_apart < rows.height:
            count = rows.select(_name_part(each).alias(each) for each in (*chosen, name)).n_unique()
            chosen += [name] if count > told_apart else []
            told_apart = count
    return chosen or ["grid_size"]


def _name_part(name: str) -> pl.Expr:
    if name in _EXTENTS:
        what, title = _EXTENTS[name]
        return pl.format(f"{title} {{}}", extent(what))
    title = variants.LAUNCH_FIGURES[name].title
    return pl.col(name).map_elements(lambda value: f"{title} {variants.launch_text(name, value)}", pl.String)


def _marks(row: Row) -> Text:
    parts = [
        f"{row['warm_up']} warm-up" if row["warm_up"] else "",
        numbers.counted(row["outlier"], "outlier") if row["outlier"] else "",
    ]
    return Text(", ".join(filter(None, parts)), ALERT if row["outlier"] else WARM)


def shape_columns(rows: pl.DataFrame, metrics: Sequence[Col] = ()) -> list[Col]:
    chosen = Col("chosen", draw=lambda row: Text("●" if row["chosen"] else "", STRONG))
    return [
        chosen,
        Col("name", "launch shape", kind="name"),
        *variants.time_columns(rows, Col("ns", "median"), "best", lambda row: row["ratio"] == 1),
        Col("calls", "calls", keep=7),
        Col("total_ns", "total", keep=3),
        *variants.launch_columns(rows, without=_naming(rows)),
        *metrics,
        *variants.limit_columns(rows),
        Col("outlier", kind="text", draw=_marks, keep=1),
    ]
