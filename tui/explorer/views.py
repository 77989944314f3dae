"""Pages that take the place of the tree and its detail."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec
from rich.text import Text

from wavescope.arch.errors import InputError
from wavescope.metrics.adhoc import formula_metric
from wavescope.metrics.evaluation import doubts
from wavescope.tui.explorer.detail import metric_page
from wavescope.tui.explorer.state import State
from wavescope.tui.render.changes import kernel_change
from wavescope.tui.render.layout import STRONG, Page, wrap
from wavescope.tui.render.pictures import picture
from wavescope.tui.render.system import notice_lines, system_lines


class View(NamedTuple):
    page: Callable[[State, int, int], Page]
    # Otherwise the kernel list keeps the keys, so that j and k run the view down the kernels.
    takes_focus: bool = True


def _name(state: State, width: int, height: int) -> Page:
    return Page("Full name", wrap(state.profile.kernels[state.kernel].name, width))


def _warnings(state: State, width: int, height: int) -> Page:
    tables = (
        table for block in state.profile.catalogue.blocks if not block.per_channel for table in block.tables
    )
    results = state.evaluator.values((row.metric for table in tables for row in table.rows), state.selection)
    rows = notice_lines(state.profile.notices, width) or [Text("The profile opened without warnings.")]
    if own := notice_lines(doubts(results), width):
        rows += [Text(), Text("This kernel", STRONG), *own]
    return Page("Warnings", rows)


def _system(state: State, width: int, height: int) -> Page:
    return Page("System", system_lines(state.profile, width))


def _formula(state: State, width: int, height: int) -> Page:
    try:
        page = metric_page(state, formula_metric(state.evaluator, state.choices.get("formula", "")), width)
    except InputError as error:
        return Page("Formula", wrap(str(error), width))
    return Page("Formula", page.rows, note=state.subject.timed_kernel().label)


def _pictured(name: str, takes_focus: bool = False) -> View:
    def page(state: State, width: int, height: int) -> Page:
        """With a baseline, the kernel's change heads every picture."""
        compared = state.comparison if name not in ("changes", "findings") and height > 8 else None
        head = kernel_change(compared, state.kernel, width) if compared else []
        drawn = picture(name, state.subject, width, height - len(head))
        return msgspec.structs.replace(drawn, head=[*head, *drawn.head])

    return View(page, takes_focus)


VIEWS = {
    "findings": _pictured("findings", takes_focus=True),
    "roofline": _pictured("roofline"),
    "memory": _pictured("memory"),
    "channels": _pictured("channels"),
    "dispatches": _pictured("dispatches", takes_focus=True),
    "occupancy": _pictured("occupancy"),
    "samples": _pictured("samples", takes_focus=True),
    "changes": _pictured("changes"),
    "formula": View(_formula, takes_focus=False),
    "plan": _pictured("plan", takes_focus=True),
    "spread": _pictured("spread", takes_focus=True),
    "name": View(_name, takes_focus=False),
    "warnings": View(_warnings),
    "system": View(_system),
}
