"""The table of a kernel's dispatches."""

from functools import partial

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue.metrics import Metric
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ALERT, STRONG
from wavescope.tui.render.table import Col, Row
from wavescope.tui.render.tables import abbreviate
from wavescope.tui.views.dispatches.charts import WARM

Place = tuple[int, int | None, int | None]  # a dispatch's id, rank and GPU


def place_of(row: Row) -> Place:
    return row["id"], row["rank"], row["gpu"]


def _extent(row: Row, what: str) -> str:
    sizes = [row[f"{what}_{axis}"] for axis in "xyz"]
    if None in sizes:
        sizes = [row[f"{what}_size"]]
    return "×".join(numbers.UNKNOWN if size is None else str(size) for size in sizes)


def extent(what: str) -> pl.Expr:
    """The size of the grid or the workgroup, without last axes of 1."""
    axes = pl.concat_str([f"{what}_{axis}" for axis in "xyz"], separator="×").str.replace("(×1)+$", "")
    return pl.coalesce(axes, pl.col(f"{what}_size").cast(pl.String))


def metric_columns(metric: Metric | None, unit: str) -> list[Col]:
    return [Col("value", abbreviate(metric.name, 14), partial(numbers.brief, unit=unit))] if metric else []


def _marks(row: Row) -> Text:
    if row["outlier"]:
        return Text(f"! outlier {numbers.factor(row['ratio']) if row['ratio'] is not None else ''}", ALERT)
    return Text("w warm-up" if row["warm_up"] else "", WARM)


def columns_of(rows: pl.DataFrame, metric: Metric | None, unit: str, start: Place | None) -> list[Col]:
    """Places and resources are shown where the rows differ in them."""

    def sign(row: Row) -> Text:
        return Text("◆" if start and start == place_of(row) else "●" if row["chosen"] else " ", STRONG)

    def varying(*columns: Col) -> list[Col]:
        return [c for c in columns if c.name in rows.columns and rows[c.name].min() != rows[c.name].max()]

    resources = {
        "lds_bytes": "LDS",
        "scratch_bytes": "scratch",
        "vgprs": "VGPRs",
        "agprs": "AGPRs",
        "sgprs": "SGPRs",
    }
    return [
        Col("chosen", draw=sign),
        Col("id", "id"),
        *varying(Col("rank", "rank"), Col("gpu", "GPU", keep=6)),
        *(
            Col(f"{what}_size", what, draw=partial(_extent, what=what), keep=keep)
            for what, keep in (("grid", 4), ("workgroup", 3))
            if rows[f"{what}_size"].max()
        ),
        *varying(*(Col(name, title, str, keep=2) for name, title in resources.items())),
        Col("ns", "time"),
        *metric_columns(metric, unit),
        Col("value", kind="bar", keep=1),
        # The row with the largest ratio has the widest mark.
        Col("ratio", kind="text", draw=_marks, keep=5),
    ]
