"""The table of a sweep."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rich.text import Text

from wavescope.metrics.compare.sweep import Run, metrics_of
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import (
    ALERT,
    FAINT,
    GOOD,
    STRONG,
    Cell,
    Drawn,
    Slot,
    bar,
    fit,
    heading,
    line,
    squeeze,
)
from wavescope.tui.render.tables import abbreviate, value_cell
from wavescope.tui.render.verdicts import cause_text

LONGEST_NAME, LONGEST_TITLE = 40, 14
BARS = (24, 6)  # the widest, and the narrowest before columns go


class RunColumn(NamedTuple):
    title: str
    cell: Callable[[Run], Cell]
    order: Callable[[Run], Any]
    right: bool = True
    keep: int = 9  # on a narrow screen the lowest goes first


def run_names(runs: Sequence[Run]) -> list[str]:
    """The parts of the paths that tell them apart."""
    parts = [run.path.absolute().parts for run in runs]
    start = min(len(os.path.commonprefix(parts)), min(map(len, parts)) - 1)
    shared_end = len(os.path.commonprefix([each[start + 1 :][::-1] for each in parts]))
    names = [printable("/".join(each[start : len(each) - shared_end])) for each in parts]
    # What profilers add to a run's name, such as _counter_collection.csv.
    ending = re.search(r"_[a-z_]+\.[a-z.]+$", os.path.commonprefix([name[::-1] for name in names])[::-1])
    return [name.removesuffix(ending[0]) or name for name in names] if ending and names[1:] else names


def run_columns(runs: Sequence[Run], base: Run | None) -> list[RunColumn]:
    best = min(filter(None, (run.mean_ns for run in runs)), default=None)

    def ratio(run: Run) -> Text:
        text = "base" if run is base else numbers.factor(run.ratio_to(base))
        return Text(text, f"{STRONG} {GOOD}" if best and run.mean_ns == best else "")

    def cause(run: Run) -> Text:
        return Text(cause_text(run.cause) if run.cause else "")

    def launch(title: str, name: str, unit: str, keep: int) -> RunColumn:
        return RunColumn(
            title, lambda r: numbers.brief(r.launch.get(name), unit), lambda r: r.launch.get(name), keep=keep
        )

    def metric(key: str, name: str) -> RunColumn:
        def cell(run: Run) -> Cell:
            return value_cell(run.results[key]) if key in run.results else numbers.UNKNOWN

        title = squeeze(abbreviate(name, LONGEST_TITLE), LONGEST_TITLE)
        return RunColumn(
            title, cell, lambda run: run.results[key].value if key in run.results else None, keep=7
        )

    def label(run: Run) -> str:
        return squeeze(run.kernel.label, LONGEST_NAME) if run.kernel else ""

    extras = [launch("AGPR", "agprs", "", 2), launch("scratch", "scratch_bytes", "bytes", 1)]
    used = [column for column in extras if any(map(column.order, runs))]
    return [
        RunColumn("time", lambda run: numbers.duration(run.mean_ns), lambda run: run.mean_ns),
        RunColumn("ratio", ratio, lambda run: run.ratio_to(base)),
        RunColumn("cause", cause, lambda run: run.cause and run.cause.id, right=False),
        launch("VGPR", "vgprs", "", 4),
        *used,
        launch("LDS", "lds_bytes", "bytes", 3),
        RunColumn(
            "occ", lambda run: numbers.percent(run.occupancy_pct), lambda run: run.occupancy_pct, keep=5
        ),
        *(metric(key, result.metric.name) for key, result in metrics_of(runs).items()),
        *(
            [RunColumn("kernel", label, label, False, 0)]
            if len({label(run) for run in runs} - {""}) > 1
            else []
        ),
    ]


def sweep_table(
    runs: Sequence[Run], base: Run | None, width: int, sort: str = "", descending: bool = False
) -> Drawn:
    """A run with neither a kernel nor an error is still being read. `!` marks one with warnings."""
    columns, gap = run_columns(runs, base), 2 if width >= 100 else 1
    rows = list(zip(run_names(runs), runs, strict=True))
    if order := next((column.order for column in columns if column.title == sort), None):
        known = sorted(
            (row for row in rows if order(row[1]) is not None),
            key=lambda row: order(row[1]),
            reverse=descending,
        )
        rows = known + [row for row in rows if order(row[1]) is None]
    cells = [[column.cell(run) for column in columns] for _, run in rows]
    titles = [column.title + ("▼" if descending else "▲") * (column.title == sort) for column in columns]
    widths = [max(len(title), *(len(row[n]) for row in cells)) for n, title in enumerate(titles)]
    names = min(max(3, *(len(name) for name, _ in rows)), LONGEST_NAME, width // 4)

    def room() -> int:
        return width - names - 1 - 2 * gap - sum(own + gap for own in widths if own)

    for n in sorted(range(len(columns)), key=lambda n: columns[n].keep):
        if room() < BARS[1] and columns[n].keep < 9:
            widths[n] = room() + widths[n] - BARS[1] if not columns[n].keep and room() + widths[n] > 16 else 0
    layout = [Slot("run", names), Slot("", 1), Slot("", min(max(room(), 0), BARS[0]))]
    layout += [
        Slot(title, own, column.right) for title, own, column in zip(titles, widths, columns, strict=True)
    ]
    longest = max((run.mean_ns or 0 for run in runs), default=0)

    def draw(name: str, run: Run, own: list[Cell]) -> Text:
        start: list[Cell] = [squeeze(name, names), Text("!" if run.notices or run.error else "", ALERT)]
        if not run.kernel:
            reason = (run.error or "…").replace(str(run.path), name)
            return Text.assemble(
                line(layout, start, gap),
                " " * gap,
                fit(Text(printable(reason), FAINT), width - names - 1 - 2 * gap),
            )
        return line(
            layout, [*start, bar(run.mean_ns and 100 * run.mean_ns / longest, layout[2].width), *own], gap
        )

    labels = {run.kernel.label for run in runs if run.kernel}
    title = f"{numbers.counted(len(runs), 'run')}: {labels.pop() if len(labels) == 1 else 'a kernel of each'}"
    lines = [draw(name, run, own) for (name, run), own in zip(rows, cells, strict=True)]
    return Drawn(title, lines, [heading(layout, gap)], targets=[run for _, run in rows])
