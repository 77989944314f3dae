"""A trace's work by operator, shape, range or step, as a tree down to the kernels."""

from typing import Any, NamedTuple

import polars as pl
from msgspec.structs import replace
from rich.text import Text

from wavescope.metrics.analysis.run.groups import GROUPINGS, group_table, within_groups
from wavescope.metrics.analysis.run.operations import launches
from wavescope.metrics.export.run import run_frame
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import FAINT, Drawn, OnDemand, Slot, heading, line, squeeze, wrap
from wavescope.tui.render.run import group_cells
from wavescope.tui.views.subject import Choices, Export, Link, Subject

TITLES = {"operators": "operator", "shapes": "operator and shape", "ranges": "range", "steps": "step"}
NOTHING = (
    "This profile has no operators, ranges or steps. torch.profiler records them, as do "
    "`rocprofv3 --kernel-trace --hip-runtime-trace --marker-trace` and "
    "`rocprof-compute profile --torch-trace`."
)
PRINTED_ROWS = 10


class GroupChoices(Choices, frozen=True):
    grouping: str = ""
    unfolded: frozenset[str] = frozenset()


class Group(NamedTuple):
    subject: Subject
    grouping: str
    name: str

    def scope(self) -> Selection:
        profile, title = self.subject.profile, squeeze(self.name.replace("ProfilerStep#", "step "), 30)
        return within_groups(profile, _listed(self.subject), self.grouping, [self.name], title)


def _listed(subject: Subject) -> Selection:
    return subject.scope.of_kernels()


def _groupings(subject: Subject) -> list[str]:
    """Those that the profile has records for."""
    ranks = launches(subject.profile)
    has = {
        name: any(getattr(rank, name).height for rank in ranks) for name in ("operators", "ranges", "steps")
    }
    has["shapes"] = any(rank.operators["dims"].count() for rank in ranks)
    return [name for name in GROUPINGS if has[name]]


def _grouping(subject: Subject) -> str:
    return subject.chosen(GroupChoices).grouping or next(iter(_groupings(subject)), "")


def page(subject: Subject, width: int, height: int) -> Drawn:
    if not (grouping := _grouping(subject)):
        return Drawn("Groups", wrap(NOTHING, width))
    if subject.printed:
        pages = (_tree(subject, each, width, PRINTED_ROWS) for each in _groupings(subject))
        return Drawn("Groups", [row for each in pages for row in (*each.lines(), Text())][:-1])
    return _tree(subject, grouping, width)


def _tree(subject: Subject, grouping: str, width: int, most: int | None = None) -> Drawn:
    profile, scope, unfolded = subject.profile, _listed(subject), subject.chosen(GroupChoices).unfolded
    groups = group_table(profile, scope, grouping)
    if grouping == "steps":
        groups = groups.sort(
            pl.col("name").str.extract(r"(\d+)").cast(pl.Int64, strict=False), nulls_last=True
        )
    # Ranges overlap, so their shares are of all the work.
    whole = group_table(profile, scope, "steps" if "steps" in _groupings(subject) else "operators")[
        "gpu_ns"
    ].sum()
    whole = whole or sum(rank.operations["ns"].sum() for rank in launches(profile, scope))
    rows = groups[:most].with_row_index("place").with_columns(child=False)
    if unfolded:
        below = group_table(profile, scope, grouping, ("kernel", "transfer")).filter(
            pl.col("name").is_in(list(unfolded))
        )
        below = below.join(rows.select("name", "place"), "name", maintain_order="left").with_columns(
            child=True, instances=None
        )
        rows = pl.concat([rows, below], how="diagonal_relaxed").sort("place", maintain_order=True)
    meter = 20 if width >= 120 else 8 if width >= 60 else 0
    columns = [
        Slot("", meter),
        Slot("share", 5, True),
        Slot("GPU time", 8, True),
        Slot("calls", 6, True),
    ]
    columns += [Slot("kernels", 7, True)]
    columns.append(Slot(TITLES[grouping], max(width - sum(c.width + 1 for c in columns if c.width), 8)))

    def draw(index: int) -> Text:
        row, room = rows.row(index, named=True), columns[-1].width
        name = Text(("▾ " if row["name"] in unfolded else "▸ ") + printable(squeeze(row["name"], room - 2)))
        if row["child"]:
            label = row["transfer"] or profile.kernels[row["kernel"]].label
            name = Text(f"    {printable(squeeze(label, room - 4))}", FAINT if row["transfer"] else "")
        return line(columns, [*group_cells(row, float(whole), meter), name])

    def target(index: int) -> Any:
        row = rows.row(index, named=True)
        group = Group(subject, grouping, row["name"])
        return Link(group.scope, group, kernel=row["kernel"] if row["child"] else None)

    note = hint("{open} scopes every pane") if grouping != "ranges" else "ranges include those within them"
    return Drawn(
        f"By {TITLES[grouping]}",
        OnDemand(rows.height, draw),
        [heading(columns)],
        note,
        OnDemand(rows.height, target),
    )


def adjust(subject: Subject, action: str, target: object) -> GroupChoices:
    now, known = subject.chosen(GroupChoices), _groupings(subject)
    if action == "next" and known:
        return GroupChoices(known[(known.index(_grouping(subject)) + 1) % len(known)])
    if isinstance(target, Link) and isinstance(target.row, Group):
        own = {target.row.name}
        return replace(now, unfolded=now.unfolded | own if action == "unfold" else now.unfolded - own)
    return now


def export(subject: Subject, table: str) -> Export:
    return Export([run_frame(subject.profile, _listed(subject), table)], of_one_kernel=False)


def shown_table(subject: Subject) -> str:
    return _grouping(subject) or GROUPINGS[0]
