"""An open profile in the explorer: holds the state, and keeps the panes in step with it."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import msgspec
from rich.text import Text

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.filtering import names_no_kernel
from wavescope.metrics.analysis.triage.account import way_to
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.compare.comparison import Comparison, Side
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.names.symbols import printable
from wavescope.tui.explorer.background import Job
from wavescope.tui.explorer.baseline import Baseline
from wavescope.tui.explorer.detail import banner, detail_page
from wavescope.tui.explorer.listing import Listing, listings
from wavescope.tui.explorer.pane import Pane
from wavescope.tui.explorer.state import State
from wavescope.tui.explorer.tree import Node, Tree, Values
from wavescope.tui.explorer.window import Window
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import ALERT, FAINT, Drawn, OnDemand, wrap
from wavescope.tui.render.numbers import counted
from wavescope.tui.render.page import Page, for_pane
from wavescope.tui.render.system import header
from wavescope.tui.render.table import Sort

# Clearing a pane for a result that comes sooner than this would only flicker.
PATIENCE_SECONDS = 0.12
# The cache is written once the user has had an answer and has paused.
IDLE_SECONDS = 0.4


class Session:
    def __init__(self, app: Window, evaluator: Evaluator, selection: Selection) -> None:
        self.app, self.profile = app, evaluator.profile
        self._evaluators = {(self.profile, evaluator.normalization): evaluator}
        self.other: Baseline | None = None  # the profile named with --baseline
        self.kernel_count, self.has_banner = len(self.profile.kernels), self.profile.is_trace
        self.tree = Tree(evaluator)
        first = self.profile.kernels_in(selection)[0].number
        scope = selection if len(selection.kernels) > 1 else selection.of_kernels()
        self.state = State(evaluator, self.tree.summary, scope, first)
        self.first_scope, self._in_scope = scope, self._kernels_in(scope)
        self.listing = Listing()
        self._fitted: dict[
            int, Drawn
        ] = {}  # the listing by width, since fitting it takes longer than a key may
        self.trail: list[tuple[Node, str, Pane]] = []  # where links were followed from
        self.home_view = ""  # the highest question that the profile can answer, to which Esc leads back
        self.pane_before_view = app.kernels
        self._results = Values()
        self._asked: dict[str, object] = {}
        self._waiting: dict[str, object] = {}
        self._overdue: set[str] = set()
        self._progress: dict[str, str] = {}
        self._saving: asyncio.TimerHandle | None = None
        self._subject: object = None

    @property
    def view(self) -> str:
        return self.state.view

    def evaluator(self, normalization: str, profile: Profile | None = None) -> Evaluator:
        key = profile or self.profile, normalization
        if key not in self._evaluators:
            self._evaluators[key] = Evaluator(*key)
        return self._evaluators[key]

    def update(self, **changes: Any) -> None:
        state = msgspec.structs.replace(self.state, **changes)
        if "scope" in changes:
            self._in_scope = self._kernels_in(state.scope)
        # The list on screen may still be an earlier scope's, and no page can show a kernel that did not run.
        if self._in_scope and state.kernel not in self._in_scope:
            state = msgspec.structs.replace(state, kernel=self._in_scope[0])
        if changes.keys() & {"baseline", "evaluator", "scope"}:
            state = msgspec.structs.replace(state, comparison=self._comparison(state))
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
        self._asked.clear()
        self.update(baseline=self.state.baseline)

    def follow(self, pane: Pane) -> None:
        """Take up the row that a pane's cursor has moved to."""
        if pane is self.app.kernels and pane.target:
            self.update(kernel=pane.target.number)
        elif pane is self.app.tree_pane and pane.target:
            self.update(node=pane.target)
            self.trail.clear()

    def jump_to(self, metric: Metric) -> None:
        state, app = self.state, self.app
        node = self.tree.reveal(metric, state.node)
        if node is None:
            raise InputError(f"{metric.name} stands in no table of this device.")
        self.trail.append((state.node, state.view, app.pane))
        self.update(node=node, view="")
        app.pane = app.detail if app.zoomed else app.tree_pane

    def go_back(self) -> None:
        node, view, self.app.pane = self.trail.pop()
        self.tree.unfolded.update(node.parent.lineage() if node.parent else ())
        self.update(node=node, view=view)

    def refresh(self) -> None:
        state, app = self.state, self.app
        per = state.evaluator.normalization
        versus = state.baseline.label if state.baseline else ""
        app.header.paint([header(self.profile, state.scope, per, app.size.width, versus)])
        if self.profile.is_trace:
            size = app.size.width
            self._ask(
                "banner", (state.scope, size), lambda: [banner(state, size)], app.banner.paint, lambda: None
            )
        order = state.filter, state.sort
        question: object = (state.evaluator, state.scope, order, state.pins, state.comparison)
        self._ask("kernels", question, partial(listings, state), self._show_listing, lambda: None)
        self._draw_kernels()
        if not self.listing.rows:
            self._show_nothing()
            return
        if app.detail.display:
            room = app.detail.room
            subject = state.view or state.node
            show = partial(self._show_detail, subject)
            question = msgspec.structs.replace(state, filter="", sort=Sort("")), room
            self._ask("detail", question, lambda: [detail_page(state, *room)], show, self._detail_is_late)
        if app.tree_pane.display:
            self._draw_tree()

    def _ask(
        self, slot: str, question: object, job: Job, show: Callable[[Any], None], late: Callable[[], None]
    ) -> None:
        """Start the job, unless its answer is already on screen or on its way."""
        if self._asked.get(slot) == question:
            return
        self._asked[slot] = self._waiting[slot] = question

        def answered(result: object) -> None:
            self._waiting.pop(slot, None)
            self._progress.pop(slot, None)
            self._overdue.discard(slot)
            show(result)
            self._save_when_idle()

        def progressed(step: str) -> None:
            self._progress[slot] = step
            if slot == "kernels":
                self._draw_kernels()
            elif slot == "detail" and slot in self._overdue:
                late()

        def failed(error: InputError) -> None:
            self._waiting.pop(slot, None)
            late()
            if slot == "detail":
                self.app.detail.show(Drawn("Error", wrap(str(error), self.app.detail.room[0], ALERT)))
            else:
                self.app.complain(error)

        def overdue() -> None:
            if self._waiting.get(slot) is question and self.app.is_running and self.app.session is self:
                self._overdue.add(slot)
                late()

        self._overdue.discard(slot)
        topic = self.state.view or self.state.node if slot == "detail" else None
        self.app.background(slot, job, answered, failed, progressed, topic)
        asyncio.get_running_loop().call_later(PATIENCE_SECONDS, overdue)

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

    def _show_listing(self, listing: Listing) -> None:
        self.listing, self._fitted = listing, {}
        if listing.rows and self.state.kernel not in listing.rows:
            self.update(kernel=next(iter(listing.rows)))
        self.refresh()

    def _draw_kernels(self) -> None:
        pane, state, listing = self.app.kernels, self.state, self.listing
        kernels, width = listing.rows, pane.room[0]
        if not listing.table:
            return
        if width not in self._fitted:
            self._fitted[width] = for_pane(Page("Kernels", [listing.table]), width)
        at = kernels.get(state.kernel, 0)
        page = msgspec.structs.replace(self._fitted[width], note=f"{at + 1 if kernels else 0}/{len(kernels)}")
        if state.filter:
            page.note = f"/{state.filter[:20]} · {page.note}"
        if step := self._progress.get("kernels"):
            page.note = f"{printable(step)[-40:]} · {page.note}"
        if not kernels:
            offer = self.app.prompt and names_no_kernel(self.profile, state.filter)
            way = " Enter searches the metrics for it." if offer else hint(" {back} clears the filter.")
            reason = listing.problem or f"No kernel matches.{way}"
            page.rows = wrap(reason, pane.room[0])
        pane.show(page, at)

    def _show_nothing(self) -> None:
        for slot, pane in (("detail", self.app.detail), ("tree", self.app.tree_pane)):
            if self._asked.pop(slot, None):
                self._waiting.pop(slot, None)
                self.app.slots[slot].cancel()
            pane.show(Drawn())

    def _show_detail(self, subject: object, page: Drawn) -> None:
        self.app.detail.show(page, keep_place=subject == self._subject)
        self._subject = subject

    def _detail_is_late(self) -> None:
        self.app.detail.show(
            Drawn("", [Text(f"{printable(self._progress.get('detail', 'Working'))}…", FAINT)])
        )

    def _draw_tree(self) -> None:
        state, pane = self.state, self.app.tree_pane
        nodes, metrics = self.tree.shown(state.node, self._results), self.tree.wanted(state.node)

        def values() -> Iterator[Values]:
            results = state.evaluator.values(metrics, state.selection)
            changes = {each.metric.key: each.change for each in state.subject.metric_changes(metrics)}
            cause = triage(state.evaluator, state.scope)[state.kernel].cause
            way = way_to(cause, state.evaluator, state.selection)
            yield Values({result.metric.key: result for result in results}, changes, way)

        question = (state.evaluator, state.selection, metrics, state.comparison)
        self._ask("tree", question, values, self._show_values, partial(self._show_values, Values()))
        results, width = self._results, pane.room[0]
        rows = OnDemand(len(nodes), lambda n: self.tree.line(nodes[n], results, self._summary_note(), width))
        pane.show(Drawn("Metrics", rows, targets=nodes), nodes.index(state.node))

    def _summary_note(self) -> Text:
        verdicts, kernel = self.listing.verdicts, self.state.kernel
        findings = verdicts[kernel].findings if verdicts and kernel in verdicts else ()
        warned = any(finding.severity == "warn" for finding in findings)
        return Text(counted(len(findings), "finding") if findings else "", ALERT if warned else FAINT)

    def _show_values(self, results: Values) -> None:
        self._results = results
        if self.app.tree_pane.display and self.listing.rows:
            self._draw_tree()
