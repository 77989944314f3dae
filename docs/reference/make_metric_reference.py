"""Writes docs/metrics.md from the catalogue: `uv run python docs/make_metric_reference.py`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from wavescope.arch.architecture import architectures
from wavescope.arch.catalogue import Block, Metric, Table, catalogue

PAGE = Path(__file__).with_name("metrics.md")
ARCHS = [name for name, design in architectures().items() if not design.variant]
VARIANTS = ", ".join(f"{name} as {own.extends}" for name, own in architectures().items() if own.variant)
INTRODUCTION = f"""# Metric reference

Generated from `arch/catalogue/` by `uv run python docs/make_metric_reference.py`.
`wavescope metrics KEY --device MODEL` shows a metric's formula, peak and counters.

- A key is the same on every chip. An id is a position in a table, so it varies. Both work with `-b`.
- Read {VARIANTS}.
- `–`: the chip's table has no such row. An id in brackets: the row exists, but the chip cannot measure it.
- `ch` is an L2 channel's number. `per norm` follows `-n`: per kernel, wave, cycle or second.
"""


def line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def table_lines(by_arch: dict[str, Table]) -> Iterator[str]:
    # The newest chip has the most rows, so it sets the order.
    tables = list(reversed(by_arch.values()))
    metrics: dict[str, Metric] = {row.metric.key: row.metric for table in tables for row in table.rows}
    yield from (f"### {tables[0].id} {tables[0].title}", "", tables[0].about, "")
    yield line(["Key", "Name", *ARCHS, "Unit", "Description"])
    yield line(["---"] * (len(ARCHS) + 4))
    for key, metric in metrics.items():
        ids = (ids_in(by_arch.get(arch), key) for arch in ARCHS)
        yield line([f"`{key}`", metric.name, *ids, metric.unit or "–", metric.about])
    yield ""


def ids_in(table: Table | None, key: str) -> str:
    rows = [row for row in (table.rows if table else ()) if row.metric.key == key]
    return ", ".join(f"{row.id}" if row.metric.formula else f"({row.id})" for row in rows) or "–"


def page() -> str:
    blocks: dict[int, Block] = {}
    tables: dict[tuple[int, ...], dict[str, Table]] = {}
    for arch in ARCHS:
        blocks |= {int(block.id): block for block in catalogue(arch).blocks}
        for table in catalogue(arch).tables():
            tables.setdefault(tuple(map(int, table.id.split("."))), {})[arch] = table
    lines = [INTRODUCTION]
    for number, block in sorted(blocks.items()):
        lines += [f"## {block.id} {block.title}", "", block.about, ""]
        for position in sorted(position for position in tables if position[0] == number):
            lines += table_lines(tables[position])
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
