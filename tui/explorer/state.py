"""All that decides what the panes show. Each page is a function of one State."""

from typing import Any

import msgspec

from wavescope.arch.catalogue import Metric
from wavescope.metrics.compare.comparison import Comparison
from wavescope.metrics.evaluation import Evaluator
from wavescope.metrics.profile import Profile
from wavescope.metrics.selection import Selection
from wavescope.tui.explorer.baseline import Baseline
from wavescope.tui.explorer.tree import Node
from wavescope.tui.render.pictures import Subject


class State(msgspec.Struct, frozen=True):
    evaluator: Evaluator
    node: Node  # under the tree's cursor
    scope: Selection  # what the kernel list covers
    kernel: int  # the rank under the kernel list's cursor
    view: str = ""  # a key of `views.VIEWS`, shown in place of the tree and its detail
    filter: str = ""
    sort: str = "total"
    descending: bool = True
    choices: dict[str, Any] = {}  # made with a view's own keys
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
    def subject(self) -> Subject:
        return Subject(self.evaluator, self.scope, self.kernel, self.metric, self.choices, self.comparison)
