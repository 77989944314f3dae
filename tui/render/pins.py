"""Metrics as columns of the kernel table."""

from collections.abc import Sequence

from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import finite
from wavescope.metrics.model.selection import Selection
from wavescope.tui.render import numbers
from wavescope.tui.render.kernels import KernelColumn
from wavescope.tui.render.layout import squeeze
from wavescope.tui.render.tables import abbreviate

TITLE_WIDTH = 14


def pin_columns(evaluator: Evaluator, scope: Selection, pins: Sequence[Metric]) -> list[KernelColumn]:
    frame = evaluator.by_group(pins, scope.of_kernels(), ["kernel"]) if pins else None
    columns: list[KernelColumn] = []
    for metric in pins:
        assert frame is not None
        title = squeeze(abbreviate(metric.name, TITLE_WIDTH), TITLE_WIDTH)
        # A column is known by its title.
        while any(column.title == title for column in columns):
            title += "'"
        columns.append(
            _column(title, evaluator.unit(metric), dict(frame.select("kernel", metric.key).rows()))
        )
    return columns


def _column(title: str, unit: str, values: dict[int, float | None]) -> KernelColumn:
    return KernelColumn(
        title,
        len(numbers.brief(99.9, unit)) + 2,
        lambda kernel: numbers.brief(finite(values[kernel.number]), unit),
        lambda kernel: finite(values[kernel.number]),
        keep=7,
    )
