"""Views of one kernel, drawn alike for the explorer and the report. Each module has a `page`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import msgspec

from wavescope.arch.catalogue import Metric
from wavescope.metrics.evaluation import Evaluator
from wavescope.metrics.profile import Kernel, Profile
from wavescope.metrics.selection import Selection
from wavescope.tui.render.layout import Page

if TYPE_CHECKING:
    from wavescope.metrics.compare.comparison import Comparison


class Subject(msgspec.Struct, frozen=True):
    """What a picture is drawn of."""

    evaluator: Evaluator
    scope: Selection  # what the kernel list covers
    kernel: int  # its rank
    metric: Metric | None = None  # under the tree's cursor, or named with -b
    choices: dict[str, Any] = {}  # made with a view's own keys, or with flags
    comparison: "Comparison | None" = None

    @property
    def profile(self) -> Profile:
        return self.evaluator.profile

    @property
    def selection(self) -> Selection:
        return self.scope.of_kernels(self.kernel)

    def baseline(self) -> "Subject | None":
        """The kernel that this one is compared with, if there is one."""
        pair = self.comparison.by_new_rank.get(self.kernel) if self.comparison else None
        if not (self.comparison and pair and pair.base):
            return None
        base = self.comparison.base
        return Subject(base.evaluator, base.scope, pair.base.rank, self.metric, self.choices)

    def timed_kernel(self) -> Kernel:
        """The kernel, with its times within the scope."""
        return (self.profile.kernels_in(self.selection) or [self.profile.kernels[self.kernel]])[0]


def picture(name: str, subject: Subject, width: int, height: int) -> Page:
    page: Page = import_module(f"{__name__}.{name}").page(subject, width, height)
    return page


def adjusted(name: str, subject: Subject, what: str, target: object) -> dict[str, Any]:
    """The choices that one of the picture's own keys changes. `target` is the cursor row's."""
    changes: dict[str, Any] = import_module(f"{__name__}.{name}").adjusted(subject, what, target)
    return changes
