"""What the explorer compares with."""

import msgspec

from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection


class Baseline(msgspec.Struct, frozen=True):
    profile: Profile
    label: str
    scope: Selection = Selection()
    against: int | None = None  # one kernel for all; otherwise each has its match
    chosen: dict[int, int] = {}  # the user's own pairs, from a kernel's number to that in the baseline
