"""What an export or a copy takes: the page in focus, as text and as data."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import msgspec
import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.export import frames
from wavescope.metrics.export.report import Report
from wavescope.metrics.names.symbols import printable
from wavescope.tui.explorer.detail import detail_page
from wavescope.tui.explorer.listing import Listing, listings
from wavescope.tui.explorer.session import Session
from wavescope.tui.explorer.state import State
from wavescope.tui.render import tabular
from wavescope.tui.render.hints import hint
from wavescope.tui.render.kernels import kernel_table
from wavescope.tui.render.layout import Drawn, plain_line
from wavescope.tui.render.system import title_parts
from wavescope.tui.views import VIEWS
from wavescope.tui.views.metric import export_values
from wavescope.tui.views.pages import export_view, exported_tables
from wavescope.tui.views.subject import Export

# Wide enough that the kernel list drops no column and cuts no label.
KERNEL_LIST_WIDTH = 400
_Tables = dict[str, Callable[[], Export]]


class Focus(NamedTuple):
    """Taken at the key press, so that the user can move on while it is worked out."""

    state: State
    name: str  # kernels, metrics, summary or a view
    page: Callable[[], Drawn]
    tables: _Tables  # by name, the main one first

    @classmethod
    def of(cls, session: Session) -> "Focus":
        app, state = session.app, session.state
        view = VIEWS.get(state.view)
        # Many views leave the keys with the kernel list, and are still what the user looks at.
        if app.pane is app.kernels and (not view or view.takes_focus or not app.detail.display):
            return cls(state, "kernels", partial(_kernel_page, state), {"kernels": partial(_kernels, state)})
        if not session.listing.kernels:
            raise InputError("No kernel is listed." + hint(" {back} clears the filter."))
        page = partial(detail_page, state, *app.detail.room)
        if view:
            names = (
                exported_tables(view.name, state.subject)
                if view.subject != "runs" or state.comparison
                else ()
            )
            tables: _Tables = {name: partial(export_view, view.name, state.subject, name) for name in names}
            return cls(state, view.name, page, tables)
        if app.pane is app.tree_pane:
            page = partial(msgspec.structs.replace, app.tree_pane.page)
            if rows := [node.row for node in app.tree_pane.page.targets if node.row]:
                return cls(state, "metrics", page, {"metrics": partial(export_values, state.subject, rows)})
        if state.node.row or state.node.tables:
            return cls(state, "metrics", page, {"metrics": partial(_metrics, state)})
        return cls(state, "summary", page, {"findings": partial(_findings, state)})

    @property
    def has_data(self) -> bool:
        return bool(self.tables)

    def text(self) -> tuple[str, Iterator[str]]:
        """The page's title and all of its lines."""
        page = self.page()
        if page.unwrapped:
            return page.title, iter([printable(page.unwrapped)])
        return page.title, (plain_line(line) for line in chain(page.head, page.rows))

    def data(self, form: str) -> Iterator[str]:
        """As csv, markdown or json. The last two also say what the table is of, and hold further tables."""
        state, profile = self.state, self.state.profile
        (table, main), *others = ((name, export()) for name, export in self.tables.items())
        more = {name: pl.concat(export.batches) for name, export in others}
        kernel = profile.kernels[state.kernel] if main.of_one_kernel else None
        baseline = state.baseline.label if state.baseline else None
        about = frames.table_heading(table, Report(state.evaluator, state.scope, [], {}), profile.notices)
        about |= {"kernel": kernel and kernel.name, "scope": state.scope.describe(), "baseline": baseline}
        about |= {name: frame.to_dicts() for name, frame in more.items()}
        if form == "markdown":
            facts = [*title_parts(profile)[:2], kernel.label if kernel else "", state.scope.describe()]
            facts.append(f"against {baseline}" if baseline else "")
            yield f"# {table.title()}\n\n{tabular.markdown_text(' · '.join(filter(None, facts)))}\n\n"
        batches = main.batches
        if table == "kernels" and form != "json":
            batches = [_as_listed(state, frame) for frame in batches]
        yield from tabular.pieces(form, batches, about)
        if form == "markdown":
            yield from (f"\n## {name.title()}\n\n{tabular.markdown(frame)}" for name, frame in more.items())
            yield from (
                f"\n> **{code}**: {tabular.markdown_text(text)}\n" for code, text, *_ in profile.notices
            )


def _listing(state: State) -> Listing:
    *_, complete = listings(state)
    if complete.problem:
        raise InputError(complete.problem)
    return complete


def _kernel_page(state: State) -> Drawn:
    listing = _listing(state)
    return kernel_table(listing.kernels, listing.columns, KERNEL_LIST_WIDTH)


def _kernels(state: State) -> Export:
    listed = pl.Series("rank", [kernel.number for kernel in _listing(state).kernels], pl.Int64).to_frame()
    frame = frames.kernel_frame(state.evaluator, state.scope, state.pins)
    if state.comparison:
        records = (
            {"rank": number, "base_ns": pair.time.base, **pair.time.record(), "verdict": pair.status}
            for number, pair in state.comparison.by_new_kernel.items()
        )
        frame = frame.join(frames.typed(records, rank=int, base_ns=float, **frames.CHANGE), "rank", "left")
    return Export([listed.join(frame, "rank", "left", maintain_order="left")], of_one_kernel=False)


def _as_listed(state: State, frame: pl.DataFrame) -> pl.DataFrame:
    """The kernel list's own columns, in its order."""
    compared = ["change_pct"] if state.comparison else []
    pins = [metric.key for metric in state.pins]
    return frame.select(
        "rank", "pct", "total_ns", "dispatches", "mean_ns", *compared, *pins, "cause", "label"
    )


def _metrics(state: State) -> Export:
    node, channels = state.node, state.evaluator.channels
    own = [node.row] if node.row else [row for table in node.tables for row in table.expanded(channels)]
    return export_values(state.subject, own)


def _findings(state: State) -> Export:
    return Export([frames.finding_frame(state.evaluator, state.selection)])
