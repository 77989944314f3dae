"""The catalogue without a profile: lists of metrics, one metric in full, and the counter blocks."""

from collections.abc import Iterable, Sequence

from wavescope.arch.catalogue import metrics, reference
from wavescope.arch.catalogue.metrics import Catalogue, Metric, Row
from wavescope.arch.devices.counters import CounterBlock
from wavescope.arch.devices.device import Device
from wavescope.tui.render.layout import ACCENT, FAINT, STRONG
from wavescope.tui.render.numbers import UNKNOWN
from wavescope.tui.render.page import Block, Facts, Gap, Prose
from wavescope.tui.render.table import Col, Table


def _table(name: str, rows: Sequence[Sequence[object]], *columns: Col) -> Table:
    import polars as pl

    return Table(pl.DataFrame(rows, [column.name for column in columns], orient="row"), columns, name=name)


def row_list(rows: Sequence[Row]) -> Table:
    """Ids and keys are for typing, so they stay whole: a narrow terminal loses the units, then the names."""
    cells = [
        (row.id or UNKNOWN, m.key, m.name, reference.unit_of(m) or UNKNOWN if m.formula else "not measurable")
        for row in rows
        for m in [row.metric]
    ]
    typed = Col("id", "id", kind="word"), Col("key", "key", kind="word")
    return _table(
        "metrics",
        cells,
        *typed,
        Col("name", "metric", keep=2, kind="text"),
        Col("unit", "unit", keep=1, kind="word"),
    )


def table_list(tables: Iterable[metrics.Table]) -> list[Block]:
    sections = (
        (Gap(), Prose(f"{t.id}  {t.title}", STRONG), Prose(t.about), row_list(t.rows)) for t in tables
    )
    return [block for section in sections for block in section]


def explanation(catalogue: Catalogue, device: Device, metric: Metric) -> list[Block]:
    ids = reference.ids_of(catalogue, metric.key)
    unit = reference.unit_of(metric)
    facts = [
        metric.key,
        f"id{'s' if len(ids) > 1 else ''} {', '.join(ids)}" if ids else "",
        f"unit {unit}" if unit else "",
        "" if metric.better == "neither" else f"{metric.better} is better",
    ]
    blocks: list[Block] = [Gap(), Prose(metric.name, STRONG), Facts(facts), Gap(), Prose(metric.about), Gap()]
    if metric.formula is None:
        return [*blocks, Prose(f"Not measurable: {catalogue.arch} has no counter for it.", STRONG)]
    blocks += [Prose(metric.formula, ACCENT, "value = "), Prose(metric.peak or "", ACCENT, "peak  = ")]
    for part in reference.parts(catalogue, device, metric):
        blocks.append(Prose(f"{part.name} = {part.definition}", mark="  " * (min(part.depth, 3) + 1)))
    if "norm" in (catalogue.leaves(metric.formula) or ()):
        choices = ", ".join(f"{text} ({name})" for name, text in catalogue.normalizations.items())
        blocks.append(Prose(f"norm follows -n: {choices}", FAINT, "  "))
    return [*blocks, Gap(), Prose(", ".join(catalogue.counters(metric)) or "none", mark="counters: ")]


def block_list(blocks: Sequence[CounterBlock]) -> list[Block]:
    rows = [(block.name, block.registers, _instances(block), block.highest_event) for block in blocks]
    figures = Col("registers", "regs"), Col("instances", "copies"), Col("highest_event", "last event")
    legend = (
        "regs: events that one pass can count. copies: instances that a counter can address, "
        f"up to those of the largest chip. {UNKNOWN}: not published."
    )
    table = _table("blocks", rows, Col("name", "block", kind="word"), *figures)
    widest = max(len(block.name) for block in blocks)
    abouts = (Prose(block.about, mark=block.name.ljust(widest + 2)) for block in blocks)
    return [Gap(), table, Gap(), Prose(legend, FAINT), Gap(), *abouts]


def _instances(block: CounterBlock) -> str:
    ends = dict.fromkeys(filter(None, (block.instances, block.max_instances)))
    return "-".join(map(str, ends)) or UNKNOWN
