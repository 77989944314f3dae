"""The tree of one kernel: its cause and findings, the account, the busiest units, and all metrics."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.causes import UNKNOWN
from wavescope.arch.catalogue.contents import raw_block
from wavescope.arch.catalogue.metrics import Block, Metric, Row, Table
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.spread import STRAGGLER_RULE
from wavescope.metrics.analysis.triage.account import account_table, way_to
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.metrics.compare.changes import Change
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.evaluate.result import Result
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.changes import change_cell
from wavescope.tui.render.layout import ALERT, FAINT, STRONG, bar, fit, sides
from wavescope.tui.render.tables import ESTIMATE, abbreviate, short_name, value_cell
from wavescope.tui.views.subject import Link, Subject

SETS_ABOUT = "Small groups of metrics, each of which the profiler can collect in a pass or two."
UNITS_ABOUT = "The share of the time that each unit works. From 80%, a unit limits the kernel."
REST_ABOUT = "Every metric by hardware block, the sets that can be recorded, and the raw counters."
TYPE_RATES = ("GFLOP/s", "GIOP/s")


class Values(NamedTuple):
    """Of the metrics on screen, by key."""

    results: Mapping[str, Result] = {}
    changes: Mapping[str, Change] = {}
    way: tuple[str, ...] = ()  # the keys from the top of the account to the cause
    verdict: Verdict | None = None

    @classmethod
    def of(cls, subject: Subject, metrics: Sequence[Metric]) -> "Values":
        """For the subject's kernel. It may read counters, so it belongs on a worker thread."""
        evaluator, selection = subject.evaluator, subject.selection
        verdict = triage(evaluator, subject.scope)[subject.kernel]
        results = {result.metric.key: result for result in evaluator.values(metrics, selection)}
        changes = {each.metric.key: each.change for each in subject.metric_changes(metrics)}
        return cls(results, changes, way_to(verdict.cause, evaluator, selection), verdict)

    def share(self, node: "Node") -> float | None:
        result = self.results.get(node.row.metric.key) if node.row else None
        return result.value if result else None


class Node:
    """A branch has tables, a metric has a row and perhaps parts, and a remark has neither."""

    opens: Link | None = None  # what Enter follows on a leaf

    def __init__(
        self,
        evaluator: Evaluator,
        title: str,
        parent: "Node | None" = None,
        about: str = "",
        tables: Sequence[Table] = (),
        row: Row | None = None,
        id: str = "",
        busy: str = "",
    ) -> None:
        self.evaluator, self.title, self.parent, self.about = evaluator, title, parent, about
        self.tables, self.row = tables, row
        self.busy = Metric(f"={busy}", title, busy, "%", by_shape=True, steady=True) if busy else None
        self.id = id if id[:1].isdigit() else ""
        self.depth: int = parent.depth + 1 if parent else 0

    @cached_property
    def children(self) -> list["Node"]:
        evaluator = self.evaluator
        if self.tables[1:]:
            return [Node(evaluator, t.title, self, t.about, [t], id=t.id) for t in self.tables]
        table = next((node.tables[0] for node in self.lineage() if node.tables), None)
        whole = self.row.metric.key if self.row else ""
        if table is None or (whole and not any(row.metric.part_of == whole for row in table.rows)):
            return []
        keys = {row.metric.key for row in table.rows}
        return [
            Node(
                evaluator,
                short_name(row.metric) if whole else row.metric.name,
                self,
                row=row,
                id=row.id or "",
            )
            for row in table.expanded(evaluator.channels)
            if (row.metric.part_of if row.metric.part_of in keys else "") == whole
        ]

    @cached_property
    def zeros(self) -> "Node":
        """Stands for those of a table's rows that are 0."""
        return Zeros(self.evaluator, "", self, self.about, self.tables)

    @property
    def is_branch(self) -> bool:
        return bool(self.tables or self.children)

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


class Zeros(Node):
    """Unfolding it shows the rows in their own places."""

    @cached_property
    def children(self) -> list[Node]:
        return []


class Remark(Node):
    """A finding of one rule. Without a rule it is the cause, with the finding that explains it."""

    def __init__(self, evaluator: Evaluator, title: str, rule: str = "") -> None:
        super().__init__(evaluator, title)
        self.rule, self.opens = rule, Link(view="spread" if rule == STRAGGLER_RULE else "code")

    def findings(self, verdict: Verdict) -> list[Finding]:
        if self.rule:
            return [finding for finding in verdict.findings if finding.rule == self.rule]
        return verdict.explaining


class Group(Node):
    """Its children are given to it. With a row it is a unit, whose children are the tables about it."""

    @cached_property
    def children(self) -> list[Node]:
        return []

    @property
    def collected(self) -> bool:
        return super().collected if self.row else any(child.collected for child in self.children)


class Tree:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        catalogue, account = evaluator.profile.catalogue, account_table(evaluator.profile.catalogue)
        blocks = [
            *(
                replace(block, tables=tuple(table for table in block.tables if table is not account))
                for block in sorted(catalogue.blocks, key=lambda block: not block.leads)
            ),
            Block("sets", "Sets", SETS_ABOUT, tuple(catalogue.sets.values())),
            raw_block(evaluator.profile.catalogue, evaluator.profile.counters, per_channel=True),
        ]
        self.summary = Remark(evaluator, "Cause")
        self._remarks: dict[str, Remark] = {}
        self.account = (
            Node(evaluator, "Where time goes", tables=[account], id=account.id) if account else None
        )
        self.units = _units(evaluator, blocks)
        self.rest = Group(evaluator, "All metrics", about=REST_ABOUT)
        self.rest.children += (
            Node(evaluator, b.title, self.rest, b.about, b.tables, id=b.id, busy=b.busy)
            for b in blocks
            if b.tables
        )
        # Every table of the catalogue lies under exactly one of these.
        self.roots = [*filter(None, [self.account]), *self.rest.children]
        self.show_all = False
        self.unfolded: set[Node] = {node for node in (self.account, self.units) if node and node.collected}
        if not self.unfolded and evaluator.profile.counters:
            # Without an account or a busy share, folded blocks would show no number at all.
            first = next((root for root in self.roots if root.id and root.collected), self.rest)
            self.unfolded = set(first.lineage())

    def _remarks_shown(self, current: Node, verdict: Verdict | None) -> list[Node]:
        """The cursor stays on a finding while the user steps through kernels that lack it."""
        found = verdict.findings[len(self.summary.findings(verdict)) :] if verdict else ()
        for finding in found:
            self._remarks.setdefault(finding.rule, Remark(self.evaluator, finding.title, finding.rule))
        nodes: list[Node] = [self.summary, *(self._remarks[finding.rule] for finding in found)]
        return list(dict.fromkeys([*nodes, current] if isinstance(current, Remark) else nodes))

    def shown(self, current: Node, values: Values = Values()) -> list[Node]:  # noqa: B008
        """The rows on screen. The ways to the current node and to the cause are there in any case."""
        way = set(current.lineage())

        def walk(node: Node) -> Iterator[Node]:
            yield node
            if node not in self.unfolded:
                below = (
                    [c for c in node.children if c in way or (c.row and c.row.metric.key in values.way)]
                    if node.row
                    else []
                )
            else:
                below = [c for c in node.children if self.show_all or c in way or c.collected]
            if node is self.units:
                below.sort(key=lambda unit: -(values.share(unit) or 0))
            zeros = _zeros(node, values) if node in self.unfolded else []
            if zeros[1:] and node.zeros not in self.unfolded:
                below = [child for child in below if child in way or child not in zeros]
            for child in below:
                yield from walk(child)
            if node in self.unfolded and (zeros[1:] or node.zeros is current):
                yield node.zeros

        branches = filter(None, (self.account, self.units, self.rest))
        shown = (top for top in branches if top in way or top.collected or (self.show_all and top.children))
        return [*self._remarks_shown(current, values.verdict), *(each for top in shown for each in walk(top))]

    def wanted(self, current: Node) -> list[Metric]:
        """The metrics whose values decide what is shown, and how."""
        nodes = self.shown(current)
        metrics = [metric for node in nodes if (metric := node.row.metric if node.row else node.busy)]
        if self.account in self.unfolded and self.account:
            metrics += [row.metric for row in self.account.tables[0].rows]
        return metrics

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

    def _is_overview(self, node: Node) -> bool:
        """Whether it is a unit or a part of the account, for which whole percents are enough."""
        return node.parent is self.units or any(each is self.account for each in node.lineage())

    def line(self, node: Node, values: Values, width: int) -> Text:
        indent = " " * node.depth
        if node.row:
            result = values.results.get(node.row.metric.key)
            meter = 10 if width > 56 else 4
            value = Text("…", FAINT) if result is None else value_cell(result, with_unit=width > 56)
            if result and result.value is not None and not result.notes and self._is_overview(node):
                value = Text(ESTIMATE * bool(result.metric.estimate) + numbers.percent(result.value))
            share = result.pct_of_peak if result else None
            right = Text.assemble(value, " ", bar(share, meter)) if _has_peaks(node) else value
            if change := values.changes.get(node.row.metric.key):
                right = Text.assemble(value, " ", fit(change_cell(change), 8, right=True))
            fold = " " if not node.children else "▾" if node in self.unfolded else "▸"
            on_way, is_cause = node.row.metric.key in values.way, values.way[-1:] == (node.row.metric.key,)
            name = abbreviate(node.title, width - node.depth - 2 - right.cell_len)
            label = Text(f"{indent}{fold}{name}", STRONG if on_way else "" if node.collected else FAINT)
            return sides(label.append(" ◀" if is_cause else "", ALERT), right, width)
        if isinstance(node, Remark):
            return _remark_line(node, values.verdict, width) if values.verdict else Text("…", FAINT)
        mark = "▾" if node in self.unfolded else "▸"
        if isinstance(node, Group) or node is self.account:
            return fit(f"{mark} {node.title}", width)
        have, total = node.count
        if isinstance(node, Zeros) and node.parent:
            zeros = _zeros(node.parent, values)
            types = sum(bool(each.row and each.row.metric.unit in TYPE_RATES) for each in zeros)
            parts = [
                numbers.counted(types, "unused type") if types else "",
                f"{len(zeros) - types} at 0" if zeros[types:] else "",
            ]
            return Text(f"{indent}{mark}{', '.join(filter(None, parts)) or 'none at 0'}", FAINT)
        note = Text(f"{have}/{total}" if have < total else "", FAINT)
        if node.busy and (busy := values.results.get(node.busy.key)) and busy.value is not None:
            note = Text.assemble(numbers.percent(busy.value), " ", bar(busy.value, 10 if width > 56 else 4))
        return sides(Text(f"{indent}{mark} {node.title}", "" if have else FAINT), note, width)


def _units(evaluator: Evaluator, blocks: Sequence[Block]) -> Group:
    """Each unit unfolds into the tables of the block whose busy share it gives."""
    catalogue, units = evaluator.profile.catalogue, Group(evaluator, "How busy", about=UNITS_ABOUT)
    for key in catalogue.rulebook.gauges.values():
        metric = catalogue.metrics[key]
        unit = Group(evaluator, metric.name.removesuffix(" busy"), units, row=Row(None, metric))
        tables = [table for block in blocks if key in block.busy for table in block.tables]
        unit.children += (Node(evaluator, t.title, unit, t.about, [t], id=t.id) for t in tables)
        units.children.append(unit)
    return units


def _remark_line(node: Remark, verdict: Verdict, width: int) -> Text:
    found = node.findings(verdict)
    if not node.rule:
        words = "cause unknown" if verdict.cause.id == UNKNOWN else verdicts.cause_text(verdict.cause)
        label = Text(f"◆ {words[0].upper()}{words[1:]}", STRONG)
    elif found:
        label = verdicts.mark(found[0]) + Text(found[0].title)
    else:
        return sides(Text(f"  {node.title}", FAINT), Text("not here", FAINT), width)
    stake = found[0].stake if found else None
    return sides(label, Text(numbers.percent(100 * stake) if stake else ""), width)


def _zeros(branch: Node, values: Values) -> list[Node]:
    """A row that was not 0 in the baseline is news."""

    def is_zero(key: str) -> bool:
        result, change = values.results.get(key), values.changes.get(key)
        return bool(result and result.value == 0 and not result.notes and not (change and change.base))

    folds = len(branch.tables) == 1 and not branch.tables[0].per_channel
    return (
        [c for c in branch.children if c.row and not c.children and is_zero(c.row.metric.key)]
        if folds
        else []
    )


def _has_peaks(leaf: Node) -> bool:
    """Whether its table has any. A unit stands in no table, and is a share itself."""
    table = next((node.tables[0] for node in leaf.lineage() if node.tables), None)
    return table is None or any(row.metric.peak for row in table.rows)


def _leaf(node: Node, metric: Metric) -> Node | None:
    if node.row and node.row.metric.key == metric.key:
        return node
    keys = (metric.key, metric.key.partition("[")[0])
    if not node.row and not any(row.metric.key in keys for table in node.tables for row in table.rows):
        return None
    return next(filter(None, (_leaf(child, metric) for child in node.children)), None)
