"""What the explorer compares with."""

import msgspec

from wavescope.metrics.profile import Profile
from wavescope.metrics.selection import Selection


class Baseline(msgspec.Struct, frozen=True):
    profile: Profile
    label: str
    scope: Selection = Selection()
    against: int | None = None  # one kernel for all; otherwise each has its match
    chosen: dict[int, int] = {}  # the user's own pairs, from the new rank to the baseline's
