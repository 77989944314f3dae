"""What a view is given, and what it gives back as data."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import msgspec

from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Kernel, Profile
from wavescope.metrics.model.selection import Selection

if TYPE_CHECKING:
    from wavescope.metrics.compare.changes import MetricChange
    from wavescope.metrics.compare.comparison import Comparison


class Choices(msgspec.Struct, frozen=True):
    """What the user has set with a view's own keys or flags. A view subclasses it, with defaults."""


Own = TypeVar("Own", bound=Choices)


class Subject(msgspec.Struct, frozen=True):
    """A run, and perhaps one of its kernels and a baseline."""

    evaluator: Evaluator
    scope: Selection  # what the kernel list covers
    number: int | None = None  # of the kernel
    metric: Metric | None = None  # under the tree's cursor, or named with -b
    choices: tuple[Choices, ...] = ()  # at most one of each type
    comparison: "Comparison | None" = None
    columns: tuple[Metric, ...] = ()  # further metrics for an exported table: pinned, or named with -b
    printed: bool = False  # a printed page can neither scroll nor take keys
    on_terminal: bool = False  # only there may a page show source files that the user did not name

    @property
    def profile(self) -> Profile:
        return self.evaluator.profile

    @property
    def kernel(self) -> int:
        """The kernel's number, for a view that cannot do without one."""
        if self.number is None:
            raise InputError("This view shows one kernel, and none is chosen.")
        return self.number

    @property
    def selection(self) -> Selection:
        return self.scope if self.number is None else self.scope.of_kernels(self.number)

    def chosen(self, kind: type[Own]) -> Own:
        return next((each for each in self.choices if isinstance(each, kind)), kind())

    def choices_with(self, new: Choices) -> tuple[Choices, ...]:
        return (*(each for each in self.choices if type(each) is not type(new)), new)

    def timed_kernel(self) -> Kernel:
        """The kernel, with its times within the scope."""
        return (self.profile.kernels_in(self.selection) or [self.profile.kernels[self.kernel]])[0]

    def baseline(self) -> "Subject | None":
        """The kernel that this one is compared with."""
        pair = self.comparison.by_new_kernel.get(self.kernel) if self.comparison else None
        return (
            Subject(*self.comparison.base, pair.base.number)
            if self.comparison and pair and pair.base
            else None
        )

    def metric_changes(self, metrics: Sequence[Metric]) -> "list[MetricChange]":
        """Empty without a baseline for this kernel."""
        pair = self.comparison.by_new_kernel.get(self.kernel) if self.comparison else None
        return self.comparison.metrics(metrics, [pair]) if self.comparison and pair and pair.base else []


class Link(NamedTuple):
    """A row's target that is worked out only when it is followed."""

    scope: Callable[[], Selection] | None = None
    row: object = None  # what the view's own keys need to know of the row
    kernel: int | None = None
    view: str = ""
    choices: Callable[[], Choices] | None = None
    label: str = ""  # the footer's word after "Enter"
