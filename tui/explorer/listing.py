"""The kernel list for a state."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.filtering import filter_kernels
from wavescope.metrics.analysis.triage.judge import Triage, has_triage, triage
from wavescope.tui.explorer.state import State
from wavescope.tui.render.kernels import kernel_table, with_changes, with_gains, with_operators, with_pins
from wavescope.tui.render.table import Table
from wavescope.tui.views.subject import Subject


class Listing(NamedTuple):
    table: Table | None = None
    rows: dict[int, int] = {}  # each listed kernel's row, by its number and in the order shown
    verdicts: Triage | None = None
    problem: str = ""  # with the filter


def listings(state: State) -> Iterator[Listing]:
    """The kernels and their times first, then with all that needs counters, then with a trace's operators."""
    profile, scope = state.profile, state.scope
    try:
        kernels = filter_kernels(state.evaluator, scope, profile.selected_kernels(scope), state.filter)
    except InputError as error:
        yield Listing(kernel_table([]), problem=str(error))
        return

    def in_order(table: Table, verdicts: Triage | None) -> Listing:
        table = replace(table, sort=state.sort)
        return Listing(table, {number: row for row, number in enumerate(table.ordered()["rank"])}, verdicts)

    if not profile.ran:
        from wavescope.tui.views.compiled import kernel_list

        yield in_order(kernel_list(profile, kernels, state.comparison), triage(state.evaluator, scope))
        return

    def listing(verdicts: Triage | None, operators: bool = False) -> Listing:
        table = kernel_table(kernels, verdicts)
        table = table if verdicts is None else with_gains(table, state.evaluator, scope)
        table = with_operators(table, profile, scope) if operators else table
        table = with_changes(table, state.comparison) if state.comparison else table
        table = with_pins(table, state.evaluator, scope, () if verdicts is None else state.pins)
        return in_order(table, verdicts)

    if not has_triage(profile, scope):
        yield listing(None)
    verdicts = triage(state.evaluator, scope)
    if not (profile.is_trace and profile.results.has("events", None)):
        yield listing(verdicts)
    if profile.is_trace:
        yield listing(verdicts, operators=True)


def has_shapes(state: State) -> bool:
    """Whether the kernel under the cursor was launched in several ways."""
    return state.profile.has_dispatches and state.profile.shapes(state.selection).height > 1


def shape_table(subject: Subject) -> Table:
    """A kernel's launch shapes, fastest first. Each row's target is the scope of its calls."""
    from wavescope.tui.views.dispatches import shape_scope
    from wavescope.tui.views.dispatches.shapes import shape_columns, shape_rows

    rows = shape_rows(subject.evaluator, subject.selection)
    return Table(rows, shape_columns(rows), partial(shape_scope, subject))
