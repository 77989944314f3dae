"""The metric tree: a summary, the sets, the blocks and the raw counters."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from rich.text import Text

from wavescope.arch.catalogue import Block, Metric, Row, Table
from wavescope.metrics.compare.changes import Change
from wavescope.metrics.contents import raw_block
from wavescope.metrics.evaluation import Evaluator, Result
from wavescope.tui.render.changes import change_cell
from wavescope.tui.render.layout import FAINT, bar, fit, sides
from wavescope.tui.render.tables import abbreviated, value_cell

SETS_ABOUT = "Small groups of metrics, each of which the profiler can collect in one pass."


class Values(NamedTuple):
    """Of the metrics on screen, by key."""

    results: Mapping[str, Result] = {}
    changes: Mapping[str, Change] = {}


class Node:
    """A branch has tables, a leaf has a row, and the summary has neither."""

    def __init__(
        self,
        evaluator: Evaluator,
        title: str,
        parent: "Node | None" = None,
        about: str = "",
        tables: Sequence[Table] = (),
        row: Row | None = None,
        id: str = "",
    ) -> None:
        self.evaluator, self.title, self.parent, self.about = evaluator, title, parent, about
        self.tables, self.row = tables, row
        self.id = id if id[:1].isdigit() else ""
        self.depth: int = parent.depth + 1 if parent else 0

    @cached_property
    def children(self) -> list["Node"]:
        evaluator = self.evaluator
        if len(self.tables) == 1:
            rows = self.tables[0].expanded(evaluator.channels)
            return [Node(evaluator, row.metric.name, self, row=row, id=row.id or "") for row in rows]
        return [Node(evaluator, t.title, self, t.about, [t], id=t.id) for t in self.tables]

    @cached_property
    def count(self) -> tuple[int, int]:
        """How many of its metrics the profile has, and how many there are. A channel's stands for all."""
        evaluator = self.evaluator
        channel = min((min(channels) for channels in evaluator.compiler.channels.values()), default=0)
        rows = [self.row] if self.row else [row for table in self.tables for row in table.expanded([channel])]
        return sum(evaluator.collected(row.metric) for row in rows), len(rows)

    @property
    def collected(self) -> bool:
        if len(self.tables) > 1:
            return any(child.collected for child in self.children)
        return self.count[0] > 0 or not self.count[1]

    def lineage(self) -> Iterator["Node"]:
        yield self
        yield from self.parent.lineage() if self.parent else ()


class Tree:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        catalogue = evaluator.profile.catalogue
        blocks = [
            Block("sets", "Sets", SETS_ABOUT, tuple(catalogue.sets.values())),
            *catalogue.blocks,
            raw_block(evaluator.profile.counters, per_channel=True),
        ]
        self.summary = Node(evaluator, "Summary")
        branches = (Node(evaluator, b.title, None, b.about, b.tables, id=b.id) for b in blocks if b.tables)
        self.roots = [self.summary, *branches]
        self.show_all = False
        first = next((root for root in self.roots if root.id and root.collected), None)
        self.unfolded: set[Node] = {first} if first else set()

    def shown(self, current: Node) -> list[Node]:
        """The rows on screen. The way to the current node is there even if it was not collected."""
        way = set(current.lineage())

        def walk(nodes: Sequence[Node]) -> Iterator[Node]:
            for node in nodes:
                if self.show_all or node in way or node.collected:
                    yield node
                    yield from walk(node.children) if node in self.unfolded else ()

        return list(walk(self.roots))

    def nearest_shown(self, node: Node) -> Node:
        return next((n for n in node.lineage() if self.show_all or n.collected), self.summary)

    def searchable(self) -> list[Row]:
        """The blocks come before the sets, so that a metric is found under its own id."""
        tables = [table for root in self.roots if root.title != "Sets" for table in root.tables]
        rows = (row for table in tables for row in table.expanded(self.evaluator.channels[:1]))
        return [row for row in rows if row.id or "[" not in row.metric.key or row.metric.key.endswith("[0]")]

    def reveal(self, metric: Metric, near: Node) -> Node | None:
        """Unfold the way to the metric: in the branch at hand if it is there, else in its first table."""
        candidates = [near, *(root for root in self.roots if root.title != "Sets")]
        leaf = next(filter(None, (_leaf(node, metric) for node in candidates)), None)
        if leaf and leaf.parent:
            self.unfolded.update(leaf.parent.lineage())
        return leaf

    def line(self, node: Node, values: Values, summary_note: Text, width: int) -> Text:
        indent = " " * node.depth
        if node.row:
            result = values.results.get(node.row.metric.key)
            meter = 10 if width > 56 else 4
            value = Text("…", FAINT) if result is None else value_cell(result, with_unit=width > 56)
            share = result.pct_of_peak if result else None
            right = Text.assemble(value, " ", bar(share, meter)) if _has_peaks(node.parent) else value
            if change := values.changes.get(node.row.metric.key):
                right = Text.assemble(value, " ", fit(change_cell(change), 8, right=True))
            name = abbreviated(node.title, width - node.depth - 2 - right.cell_len)
            return sides(Text(f"{indent} {name}", "" if node.collected else FAINT), right, width)
        if not node.tables:
            return sides(Text(f"◆ {node.title}"), summary_note, width)
        have, total = node.count
        mark = "▾" if node in self.unfolded else "▸"
        count = Text(f"{have}/{total}" if have < total else str(total), FAINT)
        return sides(Text(f"{indent}{mark} {node.title}", "" if have else FAINT), count, width)


def _has_peaks(branch: Node | None) -> bool:
    return branch is not None and any(row.metric.peak for row in branch.tables[0].rows)


def _leaf(node: Node, metric: Metric) -> Node | None:
    if node.row:
        return node if node.row.metric.key == metric.key else None
    keys = (metric.key, metric.key.partition("[")[0])
    if not any(row.metric.key in keys for table in node.tables for row in table.rows):
        return None
    return next(filter(None, (_leaf(child, metric) for child in node.children)), None)
