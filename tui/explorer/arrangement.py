"""How the rows between the tabs and the keys are shared out among the panes."""

from typing import NamedTuple

# From this width the kernel list, the tree and the detail share one screen.
WIDE = 140
# Below this width the tree and the detail take turns.
TWO_PANES = 64
# Below this height a pane has the rows to itself.
TWO_FLOORS = 10


class Box(NamedTuple):
    width: int = 0
    height: int = 0
    titled: bool = True  # whether a rule with its title heads it
    divided: bool = False  # whether a line parts it from the pane on its left


# By the id of the widget. One without a box is hidden.
Boxes = dict[str, Box]


def list_over_preview(width: int, height: int, kernels: int) -> Boxes:
    """At 80x24 the list has 12 rows. A shorter list leaves the rest to the preview."""
    upper = min(kernels + 2, height - height * 2 // 5) if height >= TWO_FLOORS else height
    return {"kernels": Box(width, upper, titled=False), "preview": Box(width, height - upper)}


def tree_beside_detail(width: int, height: int, focus: str) -> Boxes:
    launch = int(height >= TWO_FLOORS)
    boxes, height = {"launch": Box(width, launch)}, height - launch
    if width < TWO_PANES:
        return boxes | {focus: Box(width, height)}
    left = min(max(width * 45 // 100 if width < 120 else width * 36 // 100, 30), 64)
    return boxes | {"tree": Box(left, height), "detail": Box(width - left, height, divided=True)}


def all_three(width: int, height: int, kernels: int) -> Boxes:
    upper = min(kernels + 2, height // 3 + 1)
    return {"kernels": Box(width, upper, titled=False)} | tree_beside_detail(width, height - upper, "tree")


def page_over_explanation(width: int, height: int, lines: int) -> Boxes:
    upper = min(lines + 2, height - height * 3 // 7) if height >= TWO_FLOORS else height
    return {"detail": Box(width, upper), "preview": Box(width, height - upper, titled=False)}
