"""The catalogue without a profile: lists of metrics, one metric in full, and the counter blocks."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from wavescope.arch.catalogue import reference
from wavescope.arch.catalogue.metrics import Catalogue, Metric, Row, Table
from wavescope.arch.devices.counters import CounterBlock
from wavescope.arch.devices.device import Device
from wavescope.tui.render.layout import ACCENT, FAINT, STRONG, Cell, grid, joined, wrap
from wavescope.tui.render.numbers import UNKNOWN

PROSE_WIDTH = 100
LEAST_FLEXIBLE = 20


def row_list(rows: Sequence[Row], width: int) -> list[Text]:
    """Ids and keys are for typing, so they stay whole: a narrow terminal loses the units, then the names."""
    cells = [
        (row.id or UNKNOWN, row.metric.key, row.metric.name, reference.unit_of(row.metric) or UNKNOWN)
        if row.metric.formula
        else (row.id or UNKNOWN, row.metric.key, row.metric.name, "not measurable")
        for row in rows
    ]
    ids, keys, _, units = (max(map(len, column)) + 1 for column in zip(*cells, strict=True))
    spare = width - ids - keys - LEAST_FLEXIBLE
    count = 4 if spare >= units else 3 if spare >= 0 else 2
    titles = ("id", "key", "metric", "unit")[:count]
    return grid(titles, [row[:count] for row in cells], width, min(count - 1, 2))


def table_list(tables: Iterable[Table], width: int) -> list[Text]:
    return [
        line
        for table in tables
        for line in (
            Text(),
            *wrap(f"{table.id}  {table.title}", width, STRONG),
            *wrap(table.about, min(width, PROSE_WIDTH)),
            *row_list(table.rows, width),
        )
    ]


def explanation(catalogue: Catalogue, device: Device, metric: Metric, width: int) -> list[Text]:
    ids = reference.ids_of(catalogue, metric.key)
    unit = reference.unit_of(metric)
    facts = [
        metric.key,
        f"id{'s' if len(ids) > 1 else ''} {', '.join(ids)}" if ids else "",
        f"unit {unit}" if unit else "",
        "" if metric.better == "neither" else f"{metric.better} is better",
    ]
    lines = [Text(), *wrap(metric.name, width, STRONG), *joined(facts, width), Text()]
    lines += [*wrap(metric.about, min(width, PROSE_WIDTH)), Text()]
    if metric.formula is None:
        return [*lines, *wrap(f"Not measurable: {catalogue.arch} has no counter for it.", width, STRONG)]
    lines += wrap(metric.formula, width, ACCENT, "value = ")
    if metric.peak:
        lines += wrap(metric.peak, width, ACCENT, "peak  = ")
    parts = reference.parts(catalogue, device, metric)
    for part in parts:
        indent = "  " * (min(part.depth, 3) + 1)
        lines += wrap(f"{part.name} = {part.definition}", width, "", indent, f"{indent}    ")
    if "norm" in (catalogue.leaves(metric.formula) or ()):
        choices = ", ".join(f"{text} ({name})" for name, text in catalogue.normalizations.items())
        lines += wrap(f"norm follows -n: {choices}", width, FAINT, "  ", "      ")
    return [*lines, Text(), *wrap(", ".join(catalogue.counters(metric)) or "none", width, "", "counters: ")]


def block_list(blocks: Iterable[CounterBlock], width: int) -> list[Text]:
    """A description that does not fit beside its figures goes below them."""
    blocks = list(blocks)
    rows: list[list[Cell]] = [
        [block.name, _figure(block.registers), _instances(block), _figure(block.highest_event)]
        for block in blocks
    ]
    head, *figures = grid(("block", ">regs", ">copies", ">last event"), rows, width)
    room = width - head.cell_len - 2
    lines = [head]
    for block, line in zip(blocks, figures, strict=True):
        if room < LEAST_FLEXIBLE:
            lines += [line, *wrap(block.about, width, FAINT, "  ")]
        else:
            lines += wrap(block.about, width, "", f"{line.plain}  ")
    legend = (
        "regs: events that one pass can count. copies: instances that a counter can address, "
        f"up to those of the largest chip. {UNKNOWN}: not published."
    )
    return [Text(), *lines, Text(), *wrap(legend, width, FAINT)]


def _figure(number: int | None) -> str:
    return UNKNOWN if number is None else str(number)


def _instances(block: CounterBlock) -> str:
    ends = dict.fromkeys(filter(None, (block.instances, block.max_instances)))
    return "-".join(map(str, ends)) or UNKNOWN
