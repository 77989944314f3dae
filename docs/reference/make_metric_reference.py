"""Writes metrics.md from the catalogue: `uv run python docs/reference/make_metric_reference.py`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from wavescope.arch.catalogue.metrics import Block, Metric, Table, catalogue
from wavescope.arch.families.family import architectures, families, lineage

PAGE = Path(__file__).with_name("metrics.md")
VARIANTS = ", ".join(f"{name} as {own.extends}" for name, own in architectures().items() if own.variant)
INTRODUCTION = f"""# Metric reference

Generated from `arch/families/` by `uv run python docs/reference/make_metric_reference.py`.
`wavescope metrics KEY --device MODEL` shows a metric's formula, peak and counters.

- Instinct's tables, and those of gfx1151 and gfx1201, were checked against real profiles. Those of gfx1030,
  gfx1100 and gfx1250 were not, since we have none. [Radeon](../use/radeon.md) says what differs there.
- A key means the same on every chip. An id is a position in a table, so it varies. Both work with `-b`.
- Read {VARIANTS}.
- `–`: the chip's table has no such row. An id in brackets: the row exists, but the chip cannot measure it.
- `ch` is an L2 channel's number. `per norm` follows `-n`: per kernel, wave, cycle or second.
"""


def line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def table_lines(by_arch: dict[str, Table], archs: list[str]) -> Iterator[str]:
    # The newest chip has the most rows, so it sets the order.
    tables = list(reversed(by_arch.values()))
    metrics: dict[str, Metric] = {row.metric.key: row.metric for table in tables for row in table.rows}
    yield from (f"#### {tables[0].id} {tables[0].title}", "", tables[0].about, "")
    yield line(["Key", "Name", *archs, "Unit", "Description"])
    yield line(["---"] * (len(archs) + 4))
    for key, metric in metrics.items():
        ids = (ids_in(by_arch.get(arch), key) for arch in archs)
        yield line([f"`{key}`", metric.name, *ids, metric.unit or "–", metric.about])
    yield ""


def ids_in(table: Table | None, key: str) -> str:
    rows = [row for row in (table.rows if table else ()) if row.metric.key == key]
    return ", ".join(f"{row.id}" if row.metric.formula else f"({row.id})" for row in rows) or "–"


def chip_lines(title: str, archs: list[str]) -> Iterator[str]:
    blocks: dict[int, Block] = {}
    tables: dict[tuple[int, ...], dict[str, Table]] = {}
    for arch in archs:
        blocks |= {int(block.id): block for block in catalogue(arch).blocks}
        for table in catalogue(arch).tables():
            tables.setdefault(tuple(map(int, table.id.split("."))), {})[arch] = table
    yield from (f"## {title}", "")
    for number, block in sorted(blocks.items()):
        yield from (f"### {block.id} {block.title}", "", block.about, "")
        for position in sorted(position for position in tables if position[0] == number):
            yield from table_lines(tables[position], archs)


def page() -> str:
    """Chips that descend from one another share their tables."""
    lines = [INTRODUCTION]
    for family in families():
        related: dict[str, list[str]] = {}
        for arch in sorted(name for name, own in family.architectures.items() if not own.variant):
            related.setdefault(lineage(arch)[-1], []).append(arch)
        for archs in related.values():
            lines += chip_lines(family.product if archs[1:] else archs[0], archs)
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
