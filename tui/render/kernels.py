"""The kernel table."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from wavescope.metrics.model.profile import Kernel
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import Cell, Drawn, OnDemand, Slot, bar, heading, line, squeeze

LEAST_LABEL, TIGHT_LABEL = 22, 14
# Columns kept longer than this, such as the cause and pins, say more than the share's bar.
KEEP_BAR = 5


class KernelColumn(NamedTuple):
    title: str
    width: int
    cell: Callable[[Kernel], Cell]
    order: Callable[[Kernel], float | str | None]
    right: bool = True
    keep: int = 5  # on a narrow screen the lowest goes first


def kernel_columns(kernels: Sequence[Kernel], extra: Sequence[KernelColumn] = ()) -> list[KernelColumn]:
    """The sortable columns, the label last."""
    longest = max((kernel.total_ns or 0 for kernel in kernels), default=0)
    time = max(7, len(numbers.duration(longest)))
    calls = max(5, len(str(max((kernel.dispatches for kernel in kernels), default=0))))
    return [
        KernelColumn("total", time, lambda k: numbers.duration(k.total_ns), lambda k: k.total_ns, keep=3),
        KernelColumn("calls", calls, lambda k: str(k.dispatches), lambda k: k.dispatches, keep=8),
        KernelColumn("mean", time, lambda k: numbers.duration(k.mean_ns), lambda k: k.mean_ns, keep=2),
        *extra,
        KernelColumn("kernel", 0, lambda k: k.label, lambda k: k.label.casefold(), right=False, keep=9),
    ]


def kernel_table(
    kernels: Sequence[Kernel],
    columns: Sequence[KernelColumn],
    width: int,
    sort: tuple[int, bool] | None = None,
) -> Drawn:
    """`sort` is the column to mark, and whether it descends."""
    gap = 2 if width >= 100 else 1
    number_width = len(str(max((kernel.number for kernel in kernels), default=0)))
    bar_width = 20 if width >= 150 else 10 if width >= 100 else 6 if width >= 60 else 0
    titles = [column.title for column in columns]
    if sort:
        titles[sort[0]] += "▼" if sort[1] else "▲"
    widths = [max(column.width, len(column.title) + 1) for column in columns[:-1]]

    def room() -> int:
        return width - number_width - bar_width - 4 - 3 * gap - sum(w + gap for w in widths if w)

    for n in sorted(range(len(widths)), key=lambda n: columns[n].keep):
        if room() < LEAST_LABEL and columns[n].keep > KEEP_BAR:
            bar_width = 0
        # The sorted column stays, unless the share shows the same order.
        least = TIGHT_LABEL if columns[n].keep > KEEP_BAR else LEAST_LABEL
        if room() < least and not (sort and sort[0] == n and n):
            widths[n] = 0
    if hidden := sum(not own and c.keep > KEEP_BAR for own, c in zip(widths, columns, strict=False)):
        titles[-1] += f" (+{hidden} col)"
    layout = [
        Slot("#", number_width, True),
        Slot("share of time" if bar_width > 12 else "share", bar_width),
        Slot("", 4, True),
        *(Slot(t, w, c.right) for t, w, c in zip(titles, [*widths, max(room(), 1)], columns, strict=True)),
    ]

    def draw(index: int) -> Text:
        kernel = kernels[index]
        fixed: list[Cell] = [str(kernel.number), bar(kernel.pct, bar_width), numbers.percent(kernel.pct)]
        cells = [column.cell(kernel) for column in columns[:-1]]
        return line(layout, [*fixed, *cells, squeeze(kernel.label, layout[-1].width)], gap)

    return Drawn("Kernels", OnDemand(len(kernels), draw), [heading(layout, gap)], targets=kernels)
