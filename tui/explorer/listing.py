"""The kernel list's rows and columns for a state."""

from collections.abc import Iterator
from typing import NamedTuple

from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.filtering import filter_kernels
from wavescope.metrics.analysis.triage.judge import Triage, has_triage, triage
from wavescope.metrics.model.profile import Kernel
from wavescope.tui.explorer.state import State
from wavescope.tui.render.changes import change_column
from wavescope.tui.render.kernels import KernelColumn, kernel_columns
from wavescope.tui.render.pins import pin_columns
from wavescope.tui.render.verdicts import cause_column


class Listing(NamedTuple):
    kernels: list[Kernel] = []
    columns: list[KernelColumn] = []
    verdicts: Triage | None = None
    problem: str = ""  # with the filter


def listings(state: State) -> Iterator[Listing]:
    """The kernels and their times first, then again with all that needs counters."""
    profile, scope = state.profile, state.scope
    kernels = profile.selected_kernels(scope)
    try:
        kernels = filter_kernels(state.evaluator, scope, kernels, state.filter)
    except InputError as error:
        yield Listing([], kernel_columns(profile.kernels), problem=str(error))
        return
    compared = [change_column(state.comparison)] if state.comparison else []
    if not has_triage(profile, scope):
        yield _sort(kernels, kernel_columns(profile.kernels, [*compared, cause_column(None)]), state)
    verdicts = triage(state.evaluator, scope)
    extra = [*compared, *pin_columns(state.evaluator, scope, state.pins), cause_column(verdicts)]
    yield _sort(kernels, kernel_columns(profile.kernels, extra), state)._replace(verdicts=verdicts)


def _sort(kernels: list[Kernel], columns: list[KernelColumn], state: State) -> Listing:
    """Unknown values go last in either direction."""
    order = next((column for column in columns if column.title == state.sort), columns[0]).order
    known = [kernel for kernel in kernels if order(kernel) is not None]
    known.sort(key=order, reverse=state.descending)  # type: ignore[arg-type]
    return Listing([*known, *(kernel for kernel in kernels if order(kernel) is None)], columns)
