"""What an export or a copy takes: the page in focus, as text and as data."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.metrics import Row
from wavescope.arch.errors import InputError
from wavescope.metrics.export import flat, frames, tables
from wavescope.metrics.export.report import Report, metric_record
from wavescope.metrics.names.symbols import printable
from wavescope.tui.explorer.detail import detail_page
from wavescope.tui.explorer.listing import listings
from wavescope.tui.explorer.session import Session
from wavescope.tui.explorer.state import State
from wavescope.tui.render import formats
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import Drawn, plain_line
from wavescope.tui.render.page import Facts, Page, as_markdown, for_pane
from wavescope.tui.render.system import notice_blocks, title_parts
from wavescope.tui.render.table import Table
from wavescope.tui.views import VIEWS
from wavescope.tui.views.pages import exported_tables

if TYPE_CHECKING:
    from wavescope.tui.explorer.sweep import Sweep

# Wide enough that the kernel list drops no column and cuts no label.
KERNEL_LIST_WIDTH = 400
_Batches = Iterable[pl.DataFrame]
_Tables = dict[str, Callable[[], _Batches]]


class Focus(NamedTuple):
    """Taken at the key press, so that the user can move on while it is worked out."""

    state: State
    name: str  # kernels, metrics, summary or a view
    page: Callable[[], Drawn]
    tables: _Tables  # by name, the one under the cursor first
    row: State | None = None  # of the list's row, which may be one launch shape

    @classmethod
    def of(cls, session: Session) -> "Focus":
        app, state = session.app, session.state
        view = VIEWS.get(state.view)
        if app.pane is app.kernels and not view:
            data: _Tables = {"kernels": lambda: [_kernel_list(state).data()]}
            return cls(state, "kernels", partial(_kernel_page, state), data, session.explained)
        if not session.listing.rows:
            raise InputError("No kernel is listed." + hint(" {back} clears the filter."))
        page: Callable[[], Drawn] = partial(detail_page, state, *app.detail.room)
        shown = app.detail.table if app.pane is app.detail else None
        if view:
            return cls(state, view.name, page, _view_tables(state, shown or app.detail.table, bool(shown)))
        node = state.node
        if app.pane is app.tree_pane:
            page = partial(replace, app.tree_pane.page)
            if rows := [each.row for each in app.tree_pane.page.targets if each.row]:
                return cls(state, "metrics", page, {"metrics": partial(_metrics, state, rows)})
        if node.row or node.tables:
            channels = state.evaluator.channels
            rows = (
                [node.row] if node.row else [row for each in node.tables for row in each.expanded(channels)]
            )
            return cls(state, "metrics", page, {"metrics": partial(_metrics, state, rows)})
        data = {"findings": lambda: [tables.frame("findings", state.evaluator, state.selection)]}
        return cls(state, "summary", page, data)

    @property
    def has_data(self) -> bool:
        return bool(self.tables)

    @property
    def has_brief(self) -> bool:
        """Whether the page is about a kernel as a whole, so that its Markdown is that kernel's brief."""
        return self.name in ("kernels", "summary") or (self.name, self.state.level) == ("changes", "kernel")

    def copied(self) -> tuple[str, Iterator[str]]:
        """A title, and the lines for the clipboard. Any row of the tree stands for its kernel."""
        if self.has_brief or self.name == "metrics":
            return "the brief", iter(self._brief().splitlines())
        return self.text()

    def _brief(self) -> str:
        from wavescope.tui.views.brief import brief

        return brief((self.row or self.state).subject_of_kernel)

    def text(self) -> tuple[str, Iterator[str]]:
        """The page's title and all of its lines."""
        return _text(self.page())

    def data(self, form: str) -> Iterator[str | bytes]:
        """As csv, markdown or json. The last two also say what the table is of, and hold further tables."""
        if form == "markdown" and self.has_brief:
            yield self._brief()
            return
        state, profile = self.state, self.state.profile
        (name, batches), *others = self.tables.items()
        more = {own: pl.concat(rows()) for own, rows in others if form != "csv"}
        of_run = name == "kernels" or (self.name in VIEWS and VIEWS[self.name].subject == "run")
        kernel = None if of_run else profile.kernels[state.kernel]
        baseline = state.baseline.label if state.baseline else None
        about = frames.table_heading(name, Report(state.evaluator, state.scope, [], {}), profile.notices)
        about |= {"kernel": kernel and kernel.name, "scope": state.scope.describe(), "baseline": baseline}
        about |= {own: frame.to_dicts() for own, frame in more.items()}
        if form == "markdown":
            facts = [*title_parts(profile)[:2], kernel.label if kernel else "", state.scope.describe()]
            facts.append(f"against {baseline}" if baseline else "")
            yield as_markdown(Page(name.title(), [Facts(facts)])) + "\n"
        rows = [_whole_kernel_rows(state)] if (name, form) == ("kernels", "json") else batches()
        yield from formats.pieces(formats.Rows(rows, about), form)
        if form == "markdown":
            further = [Page(own.title(), [Table.of(frame)]).as_section() for own, frame in more.items()]
            yield "\n" + as_markdown(Page("", [*chain(*further), *notice_blocks(profile.notices)]))


class RunsFocus(NamedTuple):
    """The same for a sweep. Its data are those of `wavescope sweep`, for the rows as listed."""

    name: str
    page: Callable[[], Drawn]
    data: Callable[[str], list[str]]
    has_data: bool
    has_brief: bool = False

    @classmethod
    def of(cls, sweep: "Sweep") -> "RunsFocus":
        from wavescope.metrics.compare.sweep import sweep_document
        from wavescope.tui.views.sweep import title

        table, every, base = sweep.table(None), sweep.runs, sweep.base
        page = Page(title(every), [table])

        def data(form: str) -> list[str]:
            if form == "json":
                return [json.dumps(sweep_document([every[at] for at in table.ordered()["_at"]], base)) + "\n"]
            return [as_markdown(page) if form == "markdown" else flat.csv(table.data())]

        if sweep.view:
            return cls(sweep.view, partial(replace, sweep.app.detail.page), data, has_data=False)
        return cls("sweep", partial(for_pane, page, KERNEL_LIST_WIDTH), data, has_data=True)

    def text(self) -> tuple[str, Iterator[str]]:
        return _text(self.page())

    def copied(self) -> tuple[str, Iterator[str]]:
        return self.text()


def _text(page: Drawn) -> tuple[str, Iterator[str]]:
    if page.unwrapped:
        return page.title, iter([printable(page.unwrapped)])
    return page.title, (plain_line(line) for line in chain(page.head, page.rows))


def _view_tables(state: State, shown: Table | None, has_cursor: bool) -> _Tables:
    """What --table would give for the view, after the table under the cursor if that is another."""
    if state.view == "changes":
        from wavescope.tui.views.changes import change_frame

        found: _Tables = {"changes": lambda: [change_frame(state.subject)]} if state.comparison else {}
    else:
        found = {name: partial(_batches, state, name) for name in exported_tables(state.view, state.subject)}
    if not shown or (found and not has_cursor):
        return found
    sort = state.sorts.get(shown.name)
    first = found.pop(shown.name, None)
    if sort or not first:
        first = partial(_as_shown, replace(shown, sort=sort or shown.sort), first)
    return {shown.name: first, **found}


def _as_shown(table: Table, whole: Callable[[], _Batches] | None) -> _Batches:
    """The rows in the order shown. They have the columns of the `whole` table if it can be sorted alike."""
    if whole and table.sort and table.name != "dispatches":
        frame = pl.concat(whole())
        table = replace(table, frame=frame) if table.sort.column in frame.columns else table
    return [table.data()]


def _batches(state: State, name: str) -> _Batches:
    selection = state.scope.of_kernels() if VIEWS[state.view].subject == "run" else state.selection
    selection = state.scope if name == "roofline" else selection
    extra = dict.fromkeys(filter(None, (state.metric, *state.pins))) if name in tables.WITH_METRICS else ()
    return tables.batches(name, state.evaluator, selection, list(extra))


def _kernel_list(state: State) -> Table:
    *_, complete = listings(state)
    if complete.problem or not complete.table:
        raise InputError(complete.problem)
    return complete.table


def _kernel_page(state: State) -> Drawn:
    return for_pane(Page("Kernels", [_kernel_list(state)]), KERNEL_LIST_WIDTH)


def _whole_kernel_rows(state: State) -> pl.DataFrame:
    """The listed kernels with all that --table kernels says of them."""
    frame = tables.frame("kernels", state.evaluator, state.scope, state.pins)
    if state.comparison:
        records = (
            {"rank": number, "base_ns": pair.time.base, **pair.time.record(), "verdict": pair.status}
            for number, pair in state.comparison.by_new_kernel.items()
        )
        frame = frame.join(frames.typed(records, rank=int, base_ns=float, **frames.CHANGE), "rank", "left")
    return _kernel_list(state).data().select("rank").join(frame, "rank", "left", maintain_order="left")


def _metrics(state: State, rows: Sequence[Row]) -> _Batches:
    """With a baseline, each metric's change too."""
    metrics = [row.metric for row in rows]
    results = state.evaluator.statistics(metrics, state.selection)
    records = list(map(metric_record, rows, results))
    frame = frames.typed(records, **frames.metric_frame(Report(state.evaluator, state.scope, [], {})).schema)
    if changes := state.subject.metric_changes(metrics):
        compared = ({"base": each.change.base, **each.change.record()} for each in changes)
        frame = frame.hstack(frames.typed(compared, base=float, **frames.CHANGE))
    return [replace(Table.of(frame), sort=state.sorts.get("metrics")).data()]
