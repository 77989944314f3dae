"""What an export or a copy takes: the page in focus, as text and as data."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import msgspec
import polars as pl

from wavescope.arch.catalogue import Row, Table
from wavescope.arch.errors import InputError
from wavescope.metrics import frames, roofline
from wavescope.metrics.adhoc import formula_metric
from wavescope.metrics.names import printable
from wavescope.metrics.report import Report
from wavescope.tui.explorer.detail import node_page
from wavescope.tui.explorer.listing import Listing, listings
from wavescope.tui.explorer.session import Session
from wavescope.tui.explorer.state import State
from wavescope.tui.explorer.views import VIEWS
from wavescope.tui.render import tabular
from wavescope.tui.render.changes import metric_changes
from wavescope.tui.render.kernels import kernel_table
from wavescope.tui.render.layout import Page
from wavescope.tui.render.pictures.changes import moved_metrics
from wavescope.tui.render.pictures.dispatches import Choice
from wavescope.tui.render.system import title_parts

# Wide enough that the kernel list drops no column and cuts no label.
KERNEL_LIST_WIDTH = 400
_CHANGE = {"change_pct": float, "spread_pct": float, "verdict": str}
Batches = Iterable[pl.DataFrame]


class Focus(NamedTuple):
    """Taken at the key press, so that the user can move on while it is worked out."""

    state: State
    name: str  # kernels, metrics, summary or a view
    page: Callable[[], Page]

    @classmethod
    def of(cls, session: Session) -> "Focus":
        app, state = session.app, session.state
        view = VIEWS.get(state.view)
        # Many views leave the keys with the kernel list, and are still what the user looks at.
        if app.pane is app.kernels and (not view or view.takes_focus or not app.detail.display):
            return cls(state, "kernels", partial(_kernel_page, state))
        if not session.listing.kernels:
            raise InputError("No kernel is listed. Esc clears the filter.")
        if view:
            return cls(state, state.view, partial(view.page, state, *app.detail.room))
        name = "metrics" if state.node.row or state.node.tables else "summary"
        if app.pane is app.tree_pane:
            return cls(state, name, partial(msgspec.structs.replace, app.tree_pane.page))
        return cls(state, name, partial(node_page, state, *app.detail.room))

    @property
    def has_data(self) -> bool:
        return self.name in _DATA and (self.name != "changes" or self.state.comparison is not None)

    def text(self) -> tuple[str, Iterator[str]]:
        """The page's title and all of its lines. A full name is one line, however it wraps on screen."""
        if self.name == "name":
            return "Full name", iter([printable(self.state.profile.kernels[self.state.kernel].name)])
        page = self.page()
        return page.title, (printable(line.plain).rstrip() for line in chain(page.head, page.rows))

    def data(self, form: str) -> Iterator[str]:
        """As csv, markdown or json. The last two also say what the table is of."""
        state, profile = self.state, self.state.profile
        table = "findings" if self.name == "summary" else self.name
        kernel = None if self.name in ("kernels", "findings", "roofline") else profile.kernels[state.kernel]
        baseline = state.baseline.label if state.baseline else None
        more = {"ceilings": roofline.ceilings(profile)} if table == "roofline" else {}
        about = frames.table_heading(table, Report(state.evaluator, state.scope, [], {}), profile.notices)
        about |= {"kernel": kernel and kernel.name, "scope": state.scope.describe(), "baseline": baseline}
        about |= {name: frame.to_dicts() for name, frame in more.items()}
        if form == "markdown":
            facts = [*title_parts(profile)[:2], kernel.label if kernel else "", state.scope.describe()]
            facts.append(f"against {baseline}" if baseline else "")
            yield f"# {table.title()}\n\n{tabular.markdown_text(' · '.join(filter(None, facts)))}\n\n"
        yield from tabular.pieces(form, _DATA[self.name](state), about)
        if form == "markdown":
            yield from (f"\n## {name.title()}\n\n{tabular.markdown(frame)}" for name, frame in more.items())
            yield from (f"\n> **{code}**: {tabular.markdown_text(text)}\n" for code, text in profile.notices)


def _listing(state: State) -> Listing:
    *_, complete = listings(state)
    if complete.problem:
        raise InputError(complete.problem)
    return complete


def _kernel_page(state: State) -> Page:
    listing = _listing(state)
    return kernel_table(listing.kernels, listing.columns, KERNEL_LIST_WIDTH)


def _kernels(state: State) -> Batches:
    listed = pl.Series("rank", [kernel.rank for kernel in _listing(state).kernels], pl.Int64).to_frame()
    frame = frames.kernel_frame(state.evaluator, state.scope, state.pins)
    if state.comparison:
        records = (
            {"rank": rank, "base_ns": pair.time.base, **pair.time.record(), "verdict": pair.status}
            for rank, pair in state.comparison.by_new_rank.items()
        )
        frame = frame.join(frames.typed(records, rank=int, base_ns=float, **_CHANGE), "rank", "left")
    return [listed.join(frame, "rank", "left", maintain_order="left")]


def _metrics(state: State) -> Batches:
    node, channels = state.node, state.evaluator.channels
    own = [node.row] if node.row else [row for table in node.tables for row in table.expanded(channels)]
    return _values(state, own)


def _formula(state: State) -> Batches:
    return _values(state, [Row(None, formula_metric(state.evaluator, state.choices.get("formula", "")))])


def _values(state: State, rows: list[Row]) -> Batches:
    report = Report.build(state.evaluator, state.selection, [Table("", "", "", tuple(rows))])
    frame = frames.metric_frame(report)
    if compared := metric_changes(state.subject, [row.metric for row in rows]):
        changes = frames.typed((each.record() for each in compared), key=str, base=float, **_CHANGE)
        frame = frame.join(changes, "key", "left", maintain_order="left")
    return [frame]


def _dispatches(state: State) -> Batches:
    listed = state.scope.listed if isinstance(state.scope, Choice) else state.scope
    metrics = [*filter(None, [state.metric]), *state.pins]
    return frames.dispatch_batches(state.evaluator, listed.of_kernels(state.kernel), metrics)


def _changes(state: State) -> Batches:
    """The kernel's time, and then every metric that moved."""
    assert state.comparison
    pair = state.comparison.by_new_rank[state.kernel]
    time = {"key": "kernel.time", "name": "Mean time", "unit": "ns", "base": pair.time.base}
    time |= {"new": pair.time.new, **pair.time.record(), "verdict": pair.status}
    moved = moved_metrics(state.comparison, pair) if pair.base else []
    records = [time, *(change.record() for change in moved)]
    return [frames.typed(records, key=str, name=str, unit=str, base=float, new=float, **_CHANGE)]


_DATA: dict[str, Callable[[State], Batches]] = {
    "kernels": _kernels,
    "metrics": _metrics,
    "formula": _formula,
    "summary": lambda state: [frames.finding_frame(state.evaluator, state.selection)],
    "findings": lambda state: [frames.finding_frame(state.evaluator, state.scope.of_kernels())],
    "dispatches": _dispatches,
    "roofline": lambda state: [frames.roofline_frame(state.evaluator, state.scope)],
    "changes": _changes,
}
