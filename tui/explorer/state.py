"""All that decides what the panes show. Each page is a function of one State."""

import msgspec

from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.compare.comparison import Comparison
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection
from wavescope.tui.explorer.baseline import Baseline
from wavescope.tui.explorer.tree import Node
from wavescope.tui.render.table import Sort
from wavescope.tui.views import VIEWS, Level
from wavescope.tui.views.subject import Choices, Subject


class State(msgspec.Struct, frozen=True):
    evaluator: Evaluator
    node: Node  # under the tree's cursor
    scope: Selection  # what the kernel list covers
    kernel: int  # the number under the kernel list's cursor
    level: Level = "profile"
    view: str = ""  # a key of `views.VIEWS`; without one, the level shows its list or its tree
    zoomed: bool = False  # whether the focused pane has the screen to itself
    unfolded: int | None = None  # the kernel whose launch shapes are rows of the list
    shape: int | None = None  # which of those rows the cursor is on
    filter: str = ""
    sort: Sort = Sort("total_ns")  # of the kernel list
    sorts: dict[str, Sort] = {}  # of the detail pane's tables, by their names
    choices: tuple[Choices, ...] = ()  # made with a view's own keys
    pins: tuple[Metric, ...] = ()
    baseline: Baseline | None = None
    comparison: Comparison | None = None  # follows from the baseline, the evaluator and the scope

    @property
    def profile(self) -> Profile:
        return self.evaluator.profile

    @property
    def selection(self) -> Selection:
        return self.scope.of_kernels(self.kernel)

    @property
    def metric(self) -> Metric | None:
        return self.node.row.metric if self.node.row else None

    @property
    def subject_of_kernel(self) -> Subject:
        shown = self.evaluator, self.scope, self.kernel, self.metric
        return Subject(*shown, self.choices, self.comparison, self.pins, on_terminal=True)

    @property
    def subject(self) -> Subject:
        """What the page on screen is about."""
        if self.level == "profile" and self.view and VIEWS[self.view].kernel_optional:
            return msgspec.structs.replace(self.subject_of_kernel, number=None)
        return self.subject_of_kernel
