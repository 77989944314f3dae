"""A place in the explorer that Esc can lead back to."""

from typing import Any, NamedTuple

from wavescope.tui.explorer.pane import Pane
from wavescope.tui.explorer.state import State


class Place(NamedTuple):
    # The fields of the state that the step away from here changed, with the values that they had.
    fields: dict[str, Any]
    pane: Pane
    cursor: tuple[int, int] | None = None  # of the detail pane: the cursor's row, and the first in view

    def is_shown(self, state: State, pane: Pane) -> bool:
        return pane is self.pane and all(getattr(state, name) == was for name, was in self.fields.items())
