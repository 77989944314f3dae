"""Charts of upright bars, for trends, histograms and curves."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.text import Text

from wavescope.tui.render.layout import FAINT, fit

_EIGHTHS = " ▁▂▃▄▅▆▇█"


def uprights(shares: Sequence[float | None], styles: Sequence[str], height: int) -> list[Text]:
    """A bar one cell wide for each share of the height. Anything above 0 shows."""
    levels = [max(round(share * height * 8), 1) if share and share > 0 else 0 for share in shares]
    return [
        Text.assemble(
            *(
                (_EIGHTHS[min(max(level - 8 * row, 0), 8)], style)
                for level, style in zip(levels, styles, strict=True)
            )
        )
        for row in reversed(range(height))
    ]


def with_scale(rows: Sequence[Text], below: Sequence[Text], top: str, margin: int) -> list[Text]:
    """The bars beside an axis from 0 to `top`, then the lines below them. The first of those is the foot."""
    edges = [f"{top}┤", *["│"] * (len(rows) - 1), "0└", *[""] * (len(below) - 1)]
    return [
        Text.assemble(fit(Text(edge, FAINT), margin, right=True), row)
        for edge, row in zip(edges, [*rows, *below], strict=True)
    ]


def labels_at(labels: Sequence[tuple[int, str]], width: int) -> str:
    """Each centred on its cell. One that would touch an earlier one is left out."""
    cells = " " * width
    for at, label in labels:
        start = max(min(at - len(label) // 2, width - len(label)), 0)
        if not cells[max(start - 1, 0) : start + len(label) + 1].strip():
            cells = cells[:start] + label + cells[start + len(label) :]
    return cells[:width]


def beside(left: Sequence[Text], right: Sequence[Text], left_width: int) -> list[Text]:
    return [Text.assemble(fit(a, left_width), b) for a, b in zip_longest(left, right, fillvalue=Text())]
