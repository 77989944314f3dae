"""The first screen of a kernel's code: its hottest lines or instructions, and the one under the cursor."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.instructions import instruction_spec
from wavescope.metrics.analysis.code.codes import COST, line_of
from wavescope.metrics.analysis.code.sources import Sources
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render.layout import FAINT, STRONG, UNEXPORTED, squeeze
from wavescope.tui.render.page import Block, Gap, Heading, Picture, Prose
from wavescope.tui.render.table import WANTED, Col, Table
from wavescope.tui.views.code.choices import Shown, link_to
from wavescope.tui.views.code.samples import reason_words
from wavescope.tui.views.code.table import instruction_table, line_table
from wavescope.tui.views.subject import Link

# A line whose main activity takes less than this share of it is given its second one too.
ONE_ACTIVITY = 0.6
AWAITED = {"vmem": "memory", "scratch": "scratch", "lds": "LDS", "smem": "scalar loads"}
# The explanation grows in a pane with this many rows.
ROOMY_HEIGHT = 36
# In fewer columns, a line's counts would take the room of its text.
COUNTS_FROM = 120


def hot_lines(now: Shown, sources: Sources, width: int) -> Table:
    table = line_table(now, sources)
    frame = table.frame.with_columns(_place=pl.Series(_short_places(table.frame["_place"].to_list())))
    *figures, place, text = table.columns
    if not now.code.cost:
        return replace(table, frame=frame)
    frame = frame.join(_activities(now), "line", "left", nulls_equal=True, maintain_order="left")
    share, bar, *counts = figures
    mostly = Col("mostly", "mostly", kind="text", keep=WANTED)
    counts = [replace(count, keep=1) for count in counts if width >= COUNTS_FROM]
    return replace(table, frame=frame, columns=[share, bar, *counts, place, mostly, replace(text, keep=2)])


def hot_instructions(now: Shown, sources: Sources) -> Table:
    table = instruction_table(now, sources, now.hottest())
    columns = [column for column in table.columns if column.name not in ("row", "stall", "idle")]
    return replace(
        table, columns=columns, target=lambda row: link_to(now, [row["row"]])._replace(row=row["row"])
    )


def place_of(now: Shown, target: object) -> str | None:
    """The source line of a row's target, such as `kernel.hip:12`."""
    if not (isinstance(target, Link) and isinstance(target.row, int) and target.row < now.rows.height):
        return None
    place: str | None = now.rows.select(line_of(now.mode == "outermost")).item(target.row, 0)
    return place


def explanation(now: Shown, sources: Sources, size: tuple[int, int], target: object) -> list[Block]:
    if not (isinstance(target, Link) and isinstance(target.row, int)):
        return []
    width, roomy = size[0], size[1] >= ROOMY_HEIGHT
    if not now.by_lines:
        awaited = now.rows["awaits"][target.row].to_list()
        if awaited:
            return [Heading("what it waits for"), _listed(now, sources, awaited[::-1], roomy)]
        before = 5 if roomy else 2
        around = range(max(target.row - before, 0), min(target.row + before + 1, now.rows.height))
        return [Heading("in the listing"), _listed(now, sources, around, roomy)]
    place = place_of(now, target)
    own = now.rows.filter(line_of(now.mode == "outermost").eq_missing(place))
    own = own.filter(COST > 0) if own["cost"].sum() else own
    return [
        *(_source(sources, place, width, 4 if roomy else 1) if place else []),
        Gap(keep=1),
        Heading("its instructions, hottest first" if now.code.cost else "its instructions"),
        _listed(now, sources, own.sort(-COST, "row")["row"].to_list(), roomy),
    ]


def _source(sources: Sources, place: str, width: int, reach: int) -> list[Block]:
    name, _, number = place.rpartition(":")
    heading = Heading(squeeze(os.path.normpath(name or place), max(width - 8, 8)))
    if not (lines := sources.around(place, reach)):
        return [heading, Prose("Its text is not here. --source DIR says where the files are.", FAINT)]
    rows = [
        Text.assemble(
            (f"{at:>6}  ", STRONG if str(at) == number else FAINT),
            Text.assemble((printable(text), UNEXPORTED), style="" if str(at) == number else FAINT),
        )
        for at, text in lines.items()
    ]
    return [heading, Picture(rows)]


def _listed(now: Shown, sources: Sources, rows: Sequence[int], roomy: bool) -> Table:
    table = instruction_table(now, sources, rows)
    columns = [column for column in table.columns if column.name in ("cost", "address", "text", "reason")]
    return Table(table.frame, columns, titled=False, most=11 if roomy else 5, least=2)


def _short_places(places: Sequence[str]) -> list[str]:
    """Without their folders, unless two files have one name."""
    files = [PurePosixPath(file) for file in {place.rpartition(":")[0] for place in places}]
    names = Counter(file.name for file in files)
    unique = {str(file) for file in files if names[file.name] == 1}
    return [PurePosixPath(place).name if place.rpartition(":")[0] in unique else place for place in places]


def _activities(now: Shown) -> pl.DataFrame:
    """What each line's time is `mostly` spent on."""
    rows, kind = now.rows, pl.col("class")
    titles = {name: each.title for name, each in instruction_spec().classes.items()}
    awaited = kind.gather(pl.col("awaits").list.last()).replace_strict(AWAITED, default=None)
    choices = [pl.format("waits for {}", awaited), kind.replace_strict(titles)]
    if "stall" in rows.columns:
        is_stalled = (kind == "vmem") & (2 * pl.col("stall") > COST)
        choices.insert(0, pl.when(is_stalled).then(pl.lit("memory queue full")))
    parts = rows.select(line_of(now.mode == "outermost"), "cost", activity=pl.coalesce(choices))
    if "reason" in rows.columns and rows["reason"].count():
        reasons = {reason: reason_words(reason)[0] for reason in rows["reason"].drop_nulls().unique()}
        stalled = rows["reason"].replace_strict(reasons, default=None).set(~(rows["reason_pct"] >= 50), None)
        parts = parts.with_columns(activity=pl.coalesce(stalled, "activity"))
    totals = parts.group_by("line", "activity").agg(COST.sum()).filter(COST > 0).sort(-COST, "activity")
    activity = pl.col("activity")
    mostly = pl.when(COST.first() >= ONE_ACTIVITY * COST.sum()).then(activity.first())
    both = activity.head(2).str.join(", ").str.replace(r"^(waits for .*), waits for", "${1} and")
    return totals.group_by("line").agg(mostly=mostly.otherwise(both))
