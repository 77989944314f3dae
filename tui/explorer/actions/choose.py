"""Choosing what the panes show: filters, searches, order, scope and normalization."""

import re

import polars as pl
from rich.text import Text

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.catalogue.search import search
from wavescope.arch.errors import InputError
from wavescope.arch.formula import NORMALIZATIONS
from wavescope.metrics.analysis.filtering import names_no_kernel
from wavescope.metrics.analysis.selecting import select
from wavescope.tui.explorer.prompt import Prompt
from wavescope.tui.explorer.session import Session
from wavescope.tui.explorer.window import Content
from wavescope.tui.render.layout import FAINT, Drawn
from wavescope.tui.render.page import Page, Prose, for_pane
from wavescope.tui.render.table import WANTED, Col, Sort, Table
from wavescope.tui.render.tables import value_cell
from wavescope.tui.views import VIEWS
from wavescope.tui.views.pages import adjust_view

MOST_MATCHES, MOST_VALUES = 100, 40


def find(session: Session) -> None:
    (_filter_kernels if session.state.level == "profile" else _search_metrics)(session)


def _filter_kernels(session: Session) -> None:
    if session.view:
        session.go(view="")
    before, kernel = session.state.filter, session.state.kernel

    def accept(text: str) -> None:
        if names_no_kernel(session.profile, text):
            session.update(filter=before, kernel=kernel)
            _search_metrics(session, text)
        else:
            # However often the filter is edited, one step back clears it.
            session.update(filter="")
            session.go(filter=text)

    session.app.ask(
        Prompt(
            "filter",
            accept,
            text=before,
            hint="part of a name, cause = spills, share > 5, l2.hit_rate < 50",
            changed=lambda text: session.update(filter=text),
            cancelled=lambda: session.update(filter=before),
        )
    )


def _search_metrics(session: Session, text: str = "") -> None:
    evaluator = session.state.evaluator
    rows = session.tree.searchable()

    def matches(query: str, width: int) -> Drawn:
        found = search(query, rows, session.profile.catalogue)[:MOST_MATCHES]
        # Per-channel counters would have to be read first, while the user types.
        live = [row.metric for row in found[:MOST_VALUES] if "[" not in row.metric.key]
        results = {each.metric.key: each for each in evaluator.values(live, session.state.selection)}

        def value(metric: Metric) -> Text:
            if not evaluator.collected(metric):
                return Text("not collected", FAINT)
            return value_cell(results[metric.key], with_unit=True) if metric.key in results else Text()

        by_key = {row.metric.key: row.metric for row in found}
        schema = dict.fromkeys(("id", "name", "key"), pl.String)
        frame = pl.DataFrame([(r.id, r.metric.name, r.metric.key) for r in found], schema, orient="row")
        columns = [
            Col("id", "id", kind="word", style=lambda row: FAINT),
            Col("name", "metric", kind="name"),
            Col("key", "value", draw=lambda row: value(by_key[row["key"]])),
            Col("key", "key", kind="text", keep=WANTED, style=lambda row: FAINT),
        ]
        table = Table(frame, columns, lambda row: by_key[row["key"]])
        return for_pane(Page("Metrics", [table if found else Prose("Nothing matches.")]), width)

    hint = "a name, an id, a counter, or CUDA's word: warp stall, shared memory"
    session.app.ask(Prompt("search", session.jump_to, text, hint, choices=matches))


def sort(level: Content) -> None:
    level.reorder(Table.next_sort)


def reverse(level: Content) -> None:
    def opposite(table: Table) -> Sort:
        now = table.sort or table.next_sort()
        return Sort(now.column, not now.descending)

    level.reorder(opposite)


def normalize(session: Session) -> None:
    names = list(NORMALIZATIONS)
    following = names[(names.index(session.state.evaluator.normalization) + 1) % len(names)]
    session.update(evaluator=session.evaluator(following))


def toggle_uncollected(session: Session) -> None:
    session.tree.show_all = not session.tree.show_all
    session.update(node=session.tree.nearest_shown(session.state.node))
    session.app.say(f"Metrics that were not collected are {'shown' if session.tree.show_all else 'hidden'}.")


def ask_for_scope(session: Session) -> None:
    def accept(text: str) -> None:
        start, *parts = re.split(r"(?i)(dispatch(?:es)?|gpus?|ranks?|skip(?:[ -]first)?)", text)
        words: dict[str, list[str]] = {"d": [start] if start.strip() else [], "g": [], "r": [], "s": ["0"]}
        for name, numbers in zip(parts[::2], parts[1::2], strict=True):
            if not numbers.strip(" ,"):
                raise InputError(f"Give a number after {name}.")
            words[name[0].lower()].append(numbers)
        if not re.fullmatch(r"\d{1,9}", skip := words["s"][-1].strip(" ,")):
            raise InputError("skip takes a number of calls, as in skip 2.")
        session.go(
            session.app.pane,
            scope=select(
                session.profile,
                dispatches=words["d"],
                gpus=words["g"],
                ranks=words["r"],
                skip_first=int(skip),
            ),
        )

    session.app.ask(
        Prompt("scope", accept, hint="skip 2, dispatch 3-9, gpu 2, rank 0-3; empty for everything")
    )


def adjust(session: Session, what: str) -> None:
    """A view's own key."""
    state = session.state

    def act(action: str) -> None:
        session.update(choices=adjust_view(state.view, state.subject, action, session.target))

    if label := next(key.asks for key in VIEWS[state.view].own_keys if key.action == what):
        session.app.ask(Prompt(label, lambda text: act(f"{what} {text}")))
    else:
        act(what)
