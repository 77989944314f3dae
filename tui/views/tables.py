"""How people read the tables that --table names."""

import polars as pl
from msgspec.structs import replace

from wavescope.metrics.export.tables import RATE_TABLES
from wavescope.tui.render import compiled, run
from wavescope.tui.render.table import Col, Table

_PLACE = (Col("rank", "rank"), Col("gpu", "GPU"))
# These tables show every column, so each needs the columns that name a row.
_KEYS = {
    "dispatches": ("rank", "id"),
    "spread": ("kernel", "rank", "gpu"),
    "roofline": ("kernel", "label"),
    "ceilings": ("name",),
    "instructions": ("kernel", "dispatch", "address"),
    "run": ("rank", "gpu"),
    "idle_functions": ("name",),
    "steps": ("number", "name"),
    "phases": ("phase",),
    "collectives": ("rank", "gpu", "kind"),
    "waits": ("rank", "gpu"),
}


def readable(name: str, frame: pl.DataFrame) -> Table:
    """In the columns of the table's view, where that view lists the same rows."""
    if name in _KEYS:
        return replace(Table.of(frame), keys=[key for key in _KEYS[name] if frame[key].count()])
    if name == "compiled":
        return Table(frame.with_columns(_label="name"), compiled.COLUMNS)
    if name == "gaps":
        table = Table(frame, run.GAP_COLUMNS)
    elif name in RATE_TABLES:
        table = run.rate_table(name, frame)
    else:
        # Ranges nest, so their times do not add up to a whole of which each has a share.
        table = Table(frame, [column for column in run.group_columns(name) if column.name != "share_pct"])
    places = [column for column in _PLACE if frame[column.name].n_unique() > 1]
    return replace(table, columns=[*places, *table.columns])
