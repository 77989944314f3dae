"""An open profile in the explorer: its state, the way back, and the panes kept in step with both."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.compare.comparison import Comparison, Side
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.names.symbols import printable
from wavescope.tui.explorer import arrangement
from wavescope.tui.explorer.answers import Answers
from wavescope.tui.explorer.arrangement import Box, Boxes
from wavescope.tui.explorer.baseline import Baseline
from wavescope.tui.explorer.detail import detail_page, kernel_preview, launch_line
from wavescope.tui.explorer.footer import footer_words
from wavescope.tui.explorer.kernel_list import KernelList
from wavescope.tui.explorer.listing import Listing, has_shapes
from wavescope.tui.explorer.offers import Offer
from wavescope.tui.explorer.origin import Origin
from wavescope.tui.explorer.pane import Pane
from wavescope.tui.explorer.place import Place
from wavescope.tui.explorer.state import State
from wavescope.tui.explorer.tabs import Tab, tab_row, tab_title, tabs_of
from wavescope.tui.explorer.tree import Tree, Values
from wavescope.tui.explorer.window import Window
from wavescope.tui.keys import Key
from wavescope.tui.render import numbers, system
from wavescope.tui.render.layout import ALERT, FAINT, Drawn, OnDemand, wrap
from wavescope.tui.render.page import Page, for_pane
from wavescope.tui.render.table import Sort, Table
from wavescope.tui.views.pages import has_data, why_missing

# The cache is written once the user has had an answer and has paused.
IDLE_SECONDS = 0.4
# Every place is on a level and a tab, zoomed or not.
_POSITION = ("level", "view", "zoomed")


class Session:
    def __init__(self, app: Window, evaluator: Evaluator, selection: Selection, home: str = "") -> None:
        """`home` is the view of the whole profile at which the way back ends."""
        self.app, self.profile = app, evaluator.profile
        self._evaluators = {(self.profile, evaluator.normalization): evaluator}
        self.other: Baseline | None = None  # the profile named with --baseline
        self.origin = Origin()
        self.tree = Tree(evaluator)
        first = self.profile.kernels_in(selection)[0].number
        scope = selection if len(selection.kernels) > 1 else selection.of_kernels()
        self.state = State(evaluator, self.tree.summary, scope, first, view=home)
        self._in_scope = self._kernels_in(scope)
        # A sweep's scope belongs to the level above, so Esc leaves it alone.
        fields = {"level": "profile", "view": home, "zoomed": False, "filter": ""}
        fields["scope"] = scope if app.runs else Selection()
        self._home = Place(fields, app.detail if home else app.kernels)
        self._trail: list[Place] = []
        self._cursor_to_restore: tuple[int, int] | None = None
        self.offer, self._results = Offer(), Values()
        self.unfolds = False  # whether the kernel under the cursor has launch shapes to list
        self._tab_cells: list[Tab] = []
        self._detail_of: object = None  # the view or node whose page is in the detail pane
        self._answers = Answers(app, self._save_when_idle)
        self.kernel_list = KernelList(app, self._answers, self._keep_kernel_listed)
        self._saving: asyncio.TimerHandle | None = None

    @property
    def view(self) -> str:
        return self.state.view

    @property
    def listing(self) -> Listing:
        return self.kernel_list.listing

    @property
    def explained(self) -> State:
        """On a launch shape's row, the other panes are about its calls alone."""
        shape = self.kernel_list.shape(self.state)
        return replace(self.state, scope=shape, comparison=None) if shape else self.state

    def evaluator(self, normalization: str, profile: Profile | None = None) -> Evaluator:
        key = profile or self.profile, normalization
        if key not in self._evaluators:
            self._evaluators[key] = Evaluator(*key)
        return self._evaluators[key]

    def update(self, **changes: Any) -> None:
        state = replace(self.state, **changes)
        if "scope" in changes:
            self._in_scope = self._kernels_in(state.scope)
        # The list on screen may still be an earlier scope's, and no page can show a kernel that did not run.
        if self._in_scope and state.kernel not in self._in_scope:
            state = replace(state, kernel=self._in_scope[0])
        if changes.keys() & {"baseline", "evaluator", "scope"}:
            state = replace(state, comparison=self._comparison(state))
        self.state = state

    def _kernels_in(self, scope: Selection) -> list[int]:
        return self.profile.timings(scope.of_kernels(), ["kernel"])["kernel"].to_list()

    def _comparison(self, state: State) -> Comparison | None:
        if (baseline := state.baseline) is None:
            return None
        base = Side(self.evaluator(state.evaluator.normalization, baseline.profile), baseline.scope)
        return Comparison(base, Side(state.evaluator, state.scope), baseline.chosen, baseline.against)

    def forget(self) -> None:
        """Work every pane out again, after a change that the state does not hold."""
        self._answers.forget()
        self.update(baseline=self.state.baseline)

    def follow(self, pane: Pane) -> None:
        if pane is self.app.kernels and isinstance(pane.target, Selection):
            shape = self.kernel_list.shape_at(self.state, pane.cursor)
            self.update(kernel=self.state.unfolded, shape=shape)
        elif pane is self.app.kernels and pane.target:
            self.update(kernel=pane.target.number, shape=None)
        elif pane is self.app.tree_pane and pane.target:
            self.update(node=pane.target)

    def turn_kernel(self, steps: int) -> None:
        if rows := self.listing.rows:
            at = rows.get(self.state.kernel, 0) + steps
            self.update(kernel=list(rows)[max(0, min(at, len(rows) - 1))], shape=None)

    def reorder(self, choose: Callable[[Table], Sort]) -> None:
        """The table in the focused detail pane, or else the kernel list."""
        app, state = self.app, self.state
        # The page on screen may lag behind the state when keys come quickly.
        if app.pane is app.detail and (table := app.detail.table):
            chosen = choose(replace(table, sort=state.sorts.get(table.name, table.sort)))
            self.update(sorts=state.sorts | {table.name: chosen})
        elif table := self.listing.table:
            self.update(sort=choose(replace(table, sort=state.sort)))

    @property
    def target(self) -> object:
        """What Enter follows. A page that is still on its way has no target yet."""
        app, state = self.app, self.state
        if app.pane is app.tree_pane:
            return state.node.opens
        return app.pane.target if app.pane is app.kernels or self._shows_current_page else None

    @property
    def _shows_current_page(self) -> bool:
        return self._detail_of == (self.state.view or self.state.node)

    # The way down, and back.

    def show(self, pane: Pane | None = None, **changes: Any) -> None:
        """Change the place without leaving a way back, as a change of tab does."""
        self.update(**{"zoomed": False, **changes})
        self._cursor_to_restore = None
        self.app.pane = pane or self.first_pane

    @property
    def first_pane(self) -> Pane:
        if self.state.view:
            return self.app.detail
        return self.app.kernels if self.state.level == "profile" else self.app.tree_pane

    def remember(self, pane: Pane, *changing: str) -> None:
        """Put this place on the way back. The kernel is no part of it, so that J and K outlast an Esc."""
        fields = {name: getattr(self.state, name) for name in (*_POSITION, *changing) if name != "kernel"}
        detail = self.app.detail
        self._trail.append(Place(fields, pane, (detail.cursor, detail.top) if pane is detail else None))

    def go(self, pane: Pane | None = None, **changes: Any) -> None:
        """Change the place so that Esc undoes it."""
        self.remember(self.app.pane, *changes)
        self.show(pane, **changes)

    def forget_the_way(self) -> None:
        self._trail.clear()

    def way_back(self) -> Place | None:
        """A change of tab may have led to the last place already. Esc then goes to the one before."""
        # A sweep opens a run on one of its kernels, so from there the way back leads straight to the runs.
        home = [] if self.app.runs and self.state.level == "kernel" else [self._home]
        places = reversed([*home, *self._trail])
        return next((place for place in places if not place.is_shown(self.state, self.app.pane)), None)

    def go_back(self) -> None:
        place = self.way_back()
        while self._trail and self._trail.pop() is not place:
            pass
        if place:
            self.show(place.pane, **place.fields)
            if (node := place.fields.get("node")) and node.parent:
                self.tree.unfolded.update(node.parent.lineage())
            self._cursor_to_restore = place.cursor
            self._answers.forget("detail")
        elif self.app.runs:
            self.app.back_to_runs()

    def leave_view(self) -> None:
        """Go back to where the view was opened. The first screen's view gives way to the kernels."""
        view = self.view
        while self.view == view and self.way_back():
            self.go_back()
        if self.view == view:
            self.show(view="")

    def focus(self, pane: Pane) -> None:
        """Go to a pane, on the level and tab that has it."""
        app, state = self.app, self.state
        if pane is app.kernels:
            # This is a way up, so Esc must not lead down again through the steps that only moved.
            while self._trail and self._trail[-1].fields.keys() <= {*_POSITION, "node", "choices"}:
                self._trail.pop()
            self.show(level="profile", view="")
        elif pane is app.detail and state.view:
            return
        elif state.level == "profile":
            self.open_kernel(pane, view="")
        else:
            self.show(pane, view="")

    def open_kernel(self, pane: Pane | None, view: str) -> None:
        """From a launch shape's row, the kernel opens with that shape's calls alone."""
        shape = self.kernel_list.shape(self.state)
        self.go(pane, level="kernel", view=view, **({"scope": shape} if shape else {}))

    def click_tab(self, column: int) -> None:
        if column < len(self._tab_cells):
            self.show(view=self._tab_cells[column].view)

    def jump_to(self, metric: Metric) -> None:
        node = self.tree.reveal(metric, self.state.node)
        if node is None:
            raise InputError(f"{metric.name} stands in no table of this device.")
        self.go(level="kernel", view="", node=node)

    # What the window shows.

    def arrange(self, width: int, height: int) -> Boxes:
        app, state, kernels = self.app, self.state, len(self._in_scope)
        kernels += self.kernel_list.height(state)
        if state.zoomed:
            return {str(app.pane.id): Box(width, height, titled=app.pane is not app.kernels)}
        if state.view:
            page = app.detail.page
            if page.below and page.targets and self._shows_current_page:
                return arrangement.page_over_explanation(width, height, len(page.head) + len(page.rows))
            return {"detail": Box(width, height)}
        if width >= arrangement.WIDE and height >= arrangement.TWO_FLOORS:
            return arrangement.all_three(width, height, kernels)
        if state.level == "profile":
            return arrangement.list_over_preview(width, height, kernels)
        return arrangement.tree_beside_detail(width, height, str(app.pane.id))

    def offered(self, keys: list[Key]) -> list[Key]:
        return list(filter(Offer.of(self.state).includes, keys))

    def hints(self) -> dict[str, str]:
        return footer_words(self)

    def refresh(self) -> None:
        state, app, ask = self.state, self.app, self._answers.ask
        self.kernel_list.ask(state)
        self.kernel_list.draw(state)
        self._draw_path_and_tabs(self.kernel_list.note(state))
        if not self.listing.rows:
            self._answers.forget("detail", "preview", "tree", "launch")
            app.launch.paint([])
            for pane in (app.detail, app.preview, app.tree_pane):
                pane.show(Drawn())
            return
        # The order and the filter of the list change no other page.
        state = replace(self.explained, filter="", sort=Sort(""), unfolded=None, shape=None)
        if app.detail.display:
            self._ask_for_detail(state)
        if app.preview.display:
            self._ask_for_preview(state)
        if app.tree_pane.display:
            self._draw_tree()
        if app.launch.display:
            width = app.size.width - 2
            question: object = state.evaluator, state.selection, width
            ask("launch", question, lambda: [launch_line(state, width)], self._show_launch)
        question = state.scope, state.kernel, state.comparison, state.view, state.choices
        ask("offer", question, lambda: [(Offer.of(state), has_shapes(state))], self._show_offer)

    def _show_offer(self, offer: tuple[Offer, bool]) -> None:
        if offer != (self.offer, self.unfolds):
            self.offer, self.unfolds = offer
            self.app.redraw()

    def _show_launch(self, line: Text) -> None:
        self.app.launch.paint([Text.assemble(" ", line)])

    def _draw_path_and_tabs(self, list_note: str) -> None:
        app, state, rows = self.app, self.state, self.listing.rows
        name, *facts = system.title_parts(self.profile)
        path = [app.runs.name, app.runs.run_name] if app.runs else [name]
        if state.level == "kernel":
            kernel = app.kernels.target or self.profile.kernels[state.kernel]
            path.append(kernel.label)
            facts = [f"{rows.get(state.kernel, 0) + 1} of {len(rows)}"] if len(rows) > 1 else []
            facts += [numbers.duration(kernel.mean_ns)] if kernel.mean_ns else []
        versus = state.baseline.label if state.baseline else ""
        flags = system.flags(self.profile, state.scope, state.evaluator.normalization, versus)
        app.header.paint([system.path_line(path, facts, flags, app.size.width)])
        tabs = tabs_of(state.level, self.offer.views, state.view)
        note = list_note if app.kernels.display else ""
        row, self._tab_cells = tab_row(tabs, tab_title(state.level, state.view), note, app.size.width)
        app.tabs.paint([row])

    def _save_when_idle(self) -> None:
        def job() -> Iterator[None]:
            for profile in {profile for profile, _ in list(self._evaluators)}:
                profile.store.save()
            yield None

        def start() -> None:
            if self.app.is_running and any(profile.store.has_unsaved() for profile, _ in self._evaluators):
                self.app.background("cache", job, lambda _: None)

        if self._saving:
            self._saving.cancel()
        self._saving = asyncio.get_running_loop().call_later(IDLE_SECONDS, start)

    def _keep_kernel_listed(self, listing: Listing) -> None:
        if listing.rows and self.state.kernel not in listing.rows:
            self.update(kernel=next(iter(listing.rows)))

    def _ask_for_detail(self, state: State) -> None:
        pane, topic = self.app.detail, state.view or state.node
        # A view is drawn for the whole height. Only its page tells whether an explanation takes a part.
        width, height = pane.room[0], max(self.app.size.height - 4, 1) if state.view else pane.room[1]

        def job() -> Iterator[Drawn]:
            if state.view and not has_data(state.view, state.subject_of_kernel):
                yield Drawn("", wrap(why_missing(state.view), width))
            else:
                yield detail_page(state, width, height)

        def show(page: Drawn) -> None:
            if state.level == "kernel" and page.note == self.profile.kernels[state.kernel].label:
                page = replace(page, note="")  # The path names the kernel already.
            pane.show(page, keep_place=topic == self._detail_of)
            if self._cursor_to_restore:
                pane.return_to(*self._cursor_to_restore)
            self._detail_of, self._cursor_to_restore = topic, None
            # The footer and the explanation follow the row under the cursor.
            if pane.active:
                self.app.redraw()

        def late(step: str) -> None:
            _show_working(pane, step)
            self.app.redraw()

        self._answers.ask(
            "detail", (state, width, height), job, show, late, partial(_show_error, pane), topic
        )

    def _ask_for_preview(self, state: State) -> None:
        """The kernel under the list's cursor, or the row under a view's cursor."""
        pane, room = self.app.preview, self.app.preview.room
        explain, target = self.app.detail.page.below, self.app.detail.target
        question = (
            state,
            room,
            (self.app.detail.page.targets, self.app.detail.cursor) if state.view else None,
        )

        def job() -> Iterator[Drawn]:
            if not state.view:
                yield kernel_preview(state, *room)
            else:
                yield for_pane(Page("", explain(target) if explain and target is not None else []), *room)

        show = partial(pane.show, keep_place=False)
        late, fail = partial(_show_working, pane), partial(_show_error, pane)
        self._answers.ask("preview", question, job, show, late, fail, state.view)

    def _draw_tree(self) -> None:
        state, pane = self.explained, self.app.tree_pane
        nodes, metrics = self.tree.shown(state.node, self._results), self.tree.wanted(state.node)

        def values() -> Iterator[Values]:
            yield Values.of(state.subject, metrics)

        question = (state.evaluator, state.selection, metrics, state.comparison)
        self._answers.ask("tree", question, values, self._show_values, lambda _: self._show_values(Values()))
        results, width = self._results, pane.room[0]
        rows = OnDemand(len(nodes), lambda n: self.tree.line(nodes[n], results, width))
        pane.show(Drawn("", rows, targets=nodes), nodes.index(state.node))

    def _show_values(self, results: Values) -> None:
        self._results = results
        if self.app.tree_pane.display and self.listing.rows:
            self._draw_tree()


def _show_working(pane: Pane, step: str) -> None:
    pane.show(Drawn("", [Text(f"{printable(step or 'Working')}…", FAINT)]))


def _show_error(pane: Pane, error: InputError) -> None:
    pane.show(Drawn("Error", wrap(str(error), pane.room[0], ALERT)))
