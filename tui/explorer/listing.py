"""The kernel list's rows and columns for a state."""

from collections.abc import Iterator
from typing import NamedTuple

from wavescope.metrics.profile import Kernel
from wavescope.metrics.triage.judge import Triage, is_judged, triage
from wavescope.tui.explorer.state import State
from wavescope.tui.render.kernels import KernelColumn, kernel_columns
from wavescope.tui.render.verdicts import bound_column


class Listing(NamedTuple):
    kernels: list[Kernel] = []
    columns: list[KernelColumn] = []
    verdicts: Triage | None = None


def listings(state: State) -> Iterator[Listing]:
    """The kernels and their times first, then again with their verdicts."""
    scope = state.scope
    kernels = state.profile.kernels_in(scope.of_kernels())
    words = state.filter.casefold().split()
    kernels = [
        kernel
        for kernel in kernels
        if (not scope.kernels or kernel.rank in scope.kernels)
        and all(word in kernel.label.casefold() or word in kernel.name.casefold() for word in words)
    ]
    if not is_judged(state.profile, scope):
        yield _sorted(kernels, kernel_columns(state.profile.kernels, [bound_column(None)]), state)
    verdicts = triage(state.evaluator, scope)
    listing = _sorted(kernels, kernel_columns(state.profile.kernels, [bound_column(verdicts)]), state)
    yield listing._replace(verdicts=verdicts)


def _sorted(kernels: list[Kernel], columns: list[KernelColumn], state: State) -> Listing:
    """Unknown values go last in either direction."""
    order = next((column for column in columns if column.title == state.sort), columns[0]).order
    known = [kernel for kernel in kernels if order(kernel) is not None]
    known.sort(key=order, reverse=state.descending)  # type: ignore[arg-type]
    return Listing([*known, *(kernel for kernel in kernels if order(kernel) is None)], columns)
