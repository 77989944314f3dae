"""A trace's work by operator, shape, module, range or step, as a tree down to the kernels."""

from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from wavescope.metrics.analysis.run.graphs import graph_advice
from wavescope.metrics.analysis.run.groups import GROUPINGS, group_table, within_groups
from wavescope.metrics.analysis.run.operations import launches
from wavescope.metrics.model.selection import Selection
from wavescope.tui.render.layout import FAINT, squeeze
from wavescope.tui.render.page import Gap, Page, Prose
from wavescope.tui.render.run import group_columns
from wavescope.tui.render.table import Col, Row, Table
from wavescope.tui.views.subject import Choices, Link, Subject

TITLES = {
    "operators": "operator",
    "shapes": "operator and shape",
    "modules": "module",
    "ranges": "range",
    "steps": "step",
}
NOTES = {"ranges": "ranges include those within them", "modules": "the innermost, with its backward"}
MISSING = "This profile has no operators, ranges or steps."
NOTHING = (
    f"{MISSING} torch.profiler records them, as do "
    "`wavescope record -o run1 -- PROGRAM` and "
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

    def title(self) -> str:
        is_step = self.grouping == "steps" and "#" in self.name
        return f"step {self.name.rpartition('#')[2]}" if is_step else self.name

    def scope(self) -> Selection:
        profile, title = self.subject.profile, squeeze(self.title(), 30)
        return within_groups(profile, _listed(self.subject), self.grouping, [self.name], title)


def _listed(subject: Subject) -> Selection:
    return subject.scope.of_kernels()


def _groupings(subject: Subject) -> list[str]:
    """Those that the profile has records for."""
    return subject.profile.results.get("groupings", None, lambda: _recorded_groupings(subject))


def _recorded_groupings(subject: Subject) -> list[str]:
    found: set[str] = set()
    for rank in launches(subject.profile):
        has = {
            "operators": rank.operators.height or rank.from_graphs.any(),
            "shapes": rank.operators["dims"].count(),
            "modules": rank.has_stacks,
            "ranges": rank.ranges.height,
            "steps": rank.steps.height,
        }
        found.update(name for name in GROUPINGS if has[name])
        if len(found) == len(GROUPINGS):
            break
    return [name for name in GROUPINGS if name in found]


def _grouping(subject: Subject) -> str:
    return subject.chosen(GroupChoices).grouping or next(iter(_groupings(subject)), "")


def has_data(subject: Subject) -> bool:
    return subject.profile.has_table("events") and bool(_groupings(subject))


def usable_keys(subject: Subject) -> list[str]:
    usable = {"next": _groupings(subject)[1:], "unfold": True, "fold": subject.chosen(GroupChoices).unfolded}
    return [action for action, is_usable in usable.items() if is_usable]


def page(subject: Subject, width: int, height: int) -> Page:
    if not (grouping := _grouping(subject)):
        return Page("Groups", [Prose(NOTHING)])
    advice = [Prose(said, FAINT)] if (said := graph_advice(subject.profile)) else []
    if subject.printed:
        trees = (replace(_tree(subject, each), most=PRINTED_ROWS) for each in _groupings(subject))
        return Page("Groups", [*(block for tree in trees for block in (tree, Gap())), *advice])
    return Page(f"By {TITLES[grouping]}", [_tree(subject, grouping), *advice], NOTES.get(grouping, ""))


def _tree(subject: Subject, grouping: str) -> Table:
    profile, scope, unfolded = subject.profile, _listed(subject), subject.chosen(GroupChoices).unfolded
    groups = group_table(profile, scope, grouping)
    if grouping == "steps":
        groups = groups.sort(
            pl.col("name").str.extract(r"#(\d+)").cast(pl.Int64, strict=False), nulls_last=True
        )
    # Ranges overlap, so their shares are of all the work.
    whole = group_table(profile, scope, "steps" if "steps" in _groupings(subject) else "operators")[
        "gpu_ns"
    ].sum()
    whole = whole or sum(rank.operations["ns"].sum() for rank in launches(profile, scope))
    sign = pl.when(pl.col("name").is_in(list(unfolded))).then(pl.lit("▾")).otherwise(pl.lit("▸"))
    rows = groups.with_row_index("_place").with_columns(_sign=sign, _label="name")
    if unfolded:
        labels = {kernel.number: kernel.label for kernel in profile.kernels}
        label = pl.coalesce(
            "transfer", pl.col("kernel").replace_strict(labels, default=None, return_dtype=pl.String)
        )
        below = group_table(profile, scope, grouping, ("kernel", "transfer"), sorted(unfolded))
        below = below.join(rows.filter(_sign="▾").select("name", "_place"), "name", maintain_order="left")
        below = below.with_columns(_label="  " + label, instances=None)
        rows = pl.concat([rows, below], how="diagonal_relaxed").sort("_place", maintain_order=True)

    def target(row: Row) -> Link:
        group = Group(subject, grouping, row["name"])
        return Link(group.scope, group, kernel=row.get("kernel"), label="kernels")

    name, *figures = group_columns(TITLES[grouping])
    columns = [
        *([] if subject.printed else [Col("_sign", kind="text")]),
        replace(name, name="_label"),
        *figures,
    ]
    return Table(
        rows.with_columns(share_pct=100 * pl.col("gpu_ns") / (whole or 1)), columns, target, grouping
    )


def adjust(subject: Subject, action: str, target: object) -> GroupChoices:
    now, known = subject.chosen(GroupChoices), _groupings(subject)
    if action == "next" and known:
        return GroupChoices(known[(known.index(_grouping(subject)) + 1) % len(known)])
    if isinstance(target, Link) and isinstance(target.row, Group):
        own = {target.row.name}
        return replace(now, unfolded=now.unfolded | own if action == "unfold" else now.unfolded - own)
    return now
