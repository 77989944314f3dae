"""Keeps the kernel list in its pane, with one kernel's launch shapes unfolded below its row."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace
from rich.text import Text

from wavescope.metrics.analysis.filtering import names_no_kernel
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.names.symbols import printable
from wavescope.tui.explorer.answers import Answers
from wavescope.tui.explorer.listing import Listing, listings, shape_table
from wavescope.tui.explorer.state import State
from wavescope.tui.explorer.window import Window
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import FAINT, Drawn, OnDemand, wrap
from wavescope.tui.render.page import Page, for_pane
from wavescope.tui.render.table import FittedTable, Table

INDENT = Text("│ ", FAINT)


class KernelList:
    def __init__(self, app: Window, answers: Answers, listed: Callable[[Listing], None]) -> None:
        self._app, self._answers, self._listed = app, answers, listed
        self.listing, self._step = Listing(), ""
        # Fitting the list to a width takes longer than a key may.
        self._fitted: dict[int, Drawn] = {}
        self._shapes: tuple[object, Table | None] = None, None  # what they answer, and their table
        self._fitted_shapes: dict[int, FittedTable] = {}

    def ask(self, state: State) -> None:
        def show(listing: Listing) -> None:
            self.listing, self._fitted, self._step = listing, {}, ""
            self._listed(listing)
            self._app.redraw()

        def late(step: str) -> None:
            self._step = step
            self._app.redraw()

        def show_shapes(table: Table) -> None:
            self._shapes, self._fitted_shapes = (_shapes_question(state), table), {}
            self._app.redraw()

        def shapes() -> Iterator[Table]:
            yield shape_table(replace(state.subject_of_kernel, number=state.unfolded))

        question = state.evaluator, state.scope, state.filter, state.sort, state.pins, state.comparison
        self._answers.ask("kernels", question, partial(listings, state), show, late)
        if self._is_unfolded(state):
            self._answers.ask("shapes", _shapes_question(state), shapes, show_shapes)

    def _is_unfolded(self, state: State) -> bool:
        """Only while the list is what the user moves in, so that elsewhere its rows are kernels."""
        on_list = state.level == "profile" and not state.view
        return on_list and state.unfolded in self.listing.rows and not state.scope.shape

    def shapes(self, state: State) -> FittedTable | None:
        question, table = self._shapes
        if not (table and self._is_unfolded(state) and question == _shapes_question(state)):
            return None
        if self._width not in self._fitted_shapes:
            self._fitted_shapes[self._width] = FittedTable(table, self._width - len(INDENT))
        return self._fitted_shapes[self._width]

    def shape(self, state: State) -> Selection | None:
        """The scope of the launch shape under the cursor."""
        shapes = self.shapes(state)
        if not shapes or state.shape is None or state.kernel != state.unfolded:
            return None
        return shapes.targets[state.shape] if state.shape < len(shapes.targets) else None

    def height(self, state: State) -> int:
        """The rows that the launch shapes add."""
        shapes = self.shapes(state)
        return len(shapes.head) + len(shapes.rows) if shapes else 0

    def shape_at(self, state: State, row: int) -> int:
        return row - self.listing.rows[state.unfolded or 0] - 2

    @property
    def _width(self) -> int:
        return max(self._app.size.width - 2, 10)

    def draw(self, state: State) -> None:
        listing, width = self.listing, self._width
        if not listing.table:
            return
        if width not in self._fitted:
            self._fitted[width] = for_pane(Page("Kernels", [listing.table]), width)
        page, at = self._fitted[width], listing.rows.get(state.kernel, 0)
        if not listing.rows:
            page = replace(page, rows=self._no_match(state))
        elif shapes := self.shapes(state):
            start, added = listing.rows[state.unfolded or 0] + 1, self.height(state)
            lines = OnDemand(added, lambda n: INDENT + (shapes.rows[n - 1] if n else shapes.head[0]))
            targets = OnDemand(added, lambda n: shapes.targets[n - 1] if n else None)
            page = replace(
                page, rows=_inserted(page.rows, start, lines), targets=_inserted(page.targets, start, targets)
            )
            at = start + 1 + (state.shape or 0) if self.shape(state) else at + added * (at >= start)
        self._app.kernels.show(page, at)

    def note(self, state: State) -> str:
        rows = self.listing.rows
        position = f"{rows.get(state.kernel, 0) + 1} of {len(rows)}" if rows else ""
        notes = (self._step[-30:], state.filter and f"/{state.filter[:20]}", position)
        return printable(" · ".join(filter(None, notes)))

    def _no_match(self, state: State) -> list[Text]:
        offer = self._app.prompt and names_no_kernel(state.profile, state.filter)
        way = " Enter searches the metrics for it." if offer else hint(" {back} clears the filter.")
        return wrap(self.listing.problem or f"No kernel matches.{way}", self._width)


def _shapes_question(state: State) -> object:
    return state.evaluator, state.scope, state.unfolded


def _inserted(rows: Sequence[Any], start: int, added: Sequence[Any]) -> Sequence[Any]:
    def row(n: int) -> Any:
        if n < start:
            return rows[n]
        return added[n - start] if n < start + len(added) else rows[n - len(added)]

    return OnDemand(len(rows) + len(added), row)
