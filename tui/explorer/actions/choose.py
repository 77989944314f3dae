"""Choosing what the panes show: filters, searches, order, scope and normalization."""

import re

from rich.text import Text

from wavescope.arch.errors import InputError
from wavescope.arch.formula import NORMALIZATIONS
from wavescope.metrics.search import search
from wavescope.tui.explorer.prompt import Prompt
from wavescope.tui.explorer.session import Session
from wavescope.tui.render.layout import FAINT, Cell, Page, grid
from wavescope.tui.render.pictures import adjusted

MOST_MATCHES = 100


def find(session: Session) -> None:
    (_filter_kernels if session.app.pane is session.app.kernels else _search_metrics)(session)


def _filter_kernels(session: Session) -> None:
    before = session.state.filter
    session.app.ask(
        Prompt(
            "filter",
            accept=lambda text: None,
            text=before,
            hint="part of a name, l2.hit_rate < 50, mean > 1ms, bound = hbm",
            changed=lambda text: session.update(filter=text),
            cancelled=lambda: session.update(filter=before),
        )
    )


def _search_metrics(session: Session) -> None:
    evaluator = session.state.evaluator
    rows = session.tree.searchable()

    def matches(query: str, width: int) -> Page:
        found = search(query, rows, session.profile.catalogue)[:MOST_MATCHES]
        cells: list[list[Cell]] = [
            [
                Text(row.id or "", FAINT),
                row.metric.name,
                Text(row.metric.key if evaluator.collected(row.metric) else "not collected", FAINT),
            ]
            for row in found
        ]
        head, *lines = grid(["id", "metric", "key"], cells, width, 2)
        return Page("Metrics", lines or [Text("Nothing matches.")], [head], targets=[r.metric for r in found])

    hint = "a name, an id, a counter or words of a description"
    session.app.ask(Prompt("search", session.jump_to, hint=hint, choices=matches))


def sort(session: Session) -> None:
    columns = session.listing.columns
    if columns:
        titles = [column.title for column in columns]
        place = titles.index(session.state.sort) if session.state.sort in titles else -1
        following = columns[(place + 1) % len(columns)]
        session.update(sort=following.title, descending=following.right)


def reverse(session: Session) -> None:
    session.update(descending=not session.state.descending)


def normalize(session: Session) -> None:
    names = list(NORMALIZATIONS)
    following = names[(names.index(session.state.evaluator.normalization) + 1) % len(names)]
    session.update(evaluator=session.evaluator(following))


def uncollected(session: Session) -> None:
    session.tree.show_all = not session.tree.show_all
    session.update(node=session.tree.nearest_shown(session.state.node))
    session.app.say(f"Metrics that were not collected are {'shown' if session.tree.show_all else 'hidden'}.")


def scope(session: Session) -> None:
    def accept(text: str) -> None:
        start, *parts = re.split(r"(?i)(dispatch(?:es)?|gpus?|ranks?)", text)
        words: dict[str, list[str]] = {"d": [start] if start.strip() else [], "g": [], "r": []}
        for name, numbers in zip(parts[::2], parts[1::2], strict=True):
            if not numbers.strip(" ,"):
                raise InputError(f"Give a number after {name}.")
            words[name[0].lower()].append(numbers)
        session.update(scope=session.profile.select((), words["d"], words["g"], words["r"]))

    session.app.ask(Prompt("scope", accept, hint="dispatch 3-9, gpu 2, rank 0-3; empty for everything"))


def adjust(session: Session, what: str) -> None:
    """A view's own key."""
    state = session.state
    changes = adjusted(state.view, state.subject, what, session.app.detail.target)
    session.update(choices=state.choices | changes)
