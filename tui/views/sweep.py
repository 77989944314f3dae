"""One kernel over many runs, as one table."""

import os
import re
from collections.abc import Sequence
from functools import partial

import polars as pl

from wavescope.arch.errors import Notice, first_few
from wavescope.metrics.compare.sweep import Run, metrics_of, sweep_frame
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import ALERT, ALWAYS, FAINT, GOOD, STRONG, Cell, squeeze
from wavescope.tui.render.names import shortened
from wavescope.tui.render.page import Block, Gap, Page
from wavescope.tui.render.system import notice_blocks
from wavescope.tui.render.table import Col, Row, Table
from wavescope.tui.render.tables import abbreviate, value_cell
from wavescope.tui.render.verdicts import cause_text

LONGEST_TITLE = 14
# A printed table holds this many metrics beside the time and the cause. More get tables of their own.
METRICS_BESIDE = 2


def title(runs: Sequence[Run]) -> str:
    labels = {run.kernel.label for run in runs if run.kernel}
    return f"{numbers.counted(len(runs), 'run')}: {labels.pop() if len(labels) == 1 else 'a kernel of each'}"


def printed_page(runs: Sequence[Run], base: Run | None, width: int | None) -> Page:
    """It has every metric that was asked for. Without a width, they are all in one table."""
    table, keys = run_table(runs, base, width, ALWAYS), metrics_of(runs)
    blocks: list[Block] = [table]
    if width and len(keys) > METRICS_BESIDE:
        metrics = Table(table.frame, [c for c in table.columns if c.name in ("_run", *keys)])
        blocks = [Table(table.frame, [c for c in table.columns if c.name not in keys])]
        blocks += [block for panel in metrics.panels(width, ["_run"]) for block in (Gap(), panel)]
    return Page(title(runs), [*blocks, *notice_blocks(notices(runs))])


def run_table(runs: Sequence[Run], base: Run | None, width: int | None, keep_metrics: int = 7) -> Table:
    """`!` marks a run with warnings. One with neither a kernel nor an error is still being read."""
    names = run_names(runs)
    short = shortened(tuple(names), max(width // 4, 12)) if width else {}
    frame = sweep_frame(runs, base).with_columns(
        _at=pl.int_range(len(runs)),
        _run=pl.Series([short.get(name, name) for name in names]),
        _mark=pl.Series(["!" if run.notices or run.error else None for run in runs], dtype=pl.String),
    )
    best = frame["mean_ns"].min()

    def ratio(row: Row) -> Cell:
        return "base" if runs[row["_at"]] is base else numbers.factor(row["ratio"])

    def cause(row: Row) -> Cell:
        run = runs[row["_at"]]
        return cause_text(run.cause) if run.cause else "failed" if run.error else "…"

    def metric(key: str, row: Row) -> Cell:
        result = runs[row["_at"]].results.get(key)
        return value_cell(result) if result else numbers.UNKNOWN

    def heading(name: str) -> str:
        return squeeze(abbreviate(name, LONGEST_TITLE), LONGEST_TITLE) if width else name

    rare = [Col("agprs", "AGPR", keep=2), Col("scratch_bytes", "scratch", keep=1)]
    columns = [
        Col("_run", "run", kind="name"),
        Col("_mark", kind="text", style=lambda _: ALERT),
        Col("mean_ns", kind="bar", keep=6),
        Col("mean_ns", "time"),
        Col(
            "ratio",
            "ratio",
            draw=ratio,
            style=lambda r: f"{STRONG} {GOOD}" * bool(best and r["mean_ns"] == best),
        ),
        Col("cause", "cause", kind="text", draw=cause, style=lambda row: "" if row["cause"] else FAINT),
        Col("vgprs", "VGPR", keep=4),
        *(column for column in rare if frame[column.name].max()),
        Col("lds_bytes", "LDS", keep=3),
        Col("occupancy_pct", "occ", keep=5),
        *(
            Col(key, heading(result.metric.name), keep=keep_metrics, draw=partial(metric, key))
            for key, result in metrics_of(runs).items()
        ),
        *(
            [Col("label", "kernel", keep=0, kind="name")]
            if frame["label"].drop_nulls().n_unique() > 1
            else []
        ),
    ]
    return Table(frame, columns, lambda row: runs[row["_at"]], "sweep")


def run_names(runs: Sequence[Run]) -> list[str]:
    """The parts of the paths that tell them apart."""
    parts = [run.path.absolute().parts for run in runs]
    start = min(len(os.path.commonprefix(parts)), min(map(len, parts)) - 1)
    shared_end = len(os.path.commonprefix([each[start + 1 :][::-1] for each in parts]))
    names = [printable("/".join(each[start : len(each) - shared_end])) for each in parts]
    # What profilers add to a run's name, such as _counter_collection.csv.
    ending = re.search(r"_[a-z_]+\.[a-z.]+$", os.path.commonprefix([name[::-1] for name in names])[::-1])
    return [name.removesuffix(ending[0]) or name for name in names] if ending and names[1:] else names


def notices(runs: Sequence[Run]) -> list[Notice]:
    """Each kind of warning once, and each different error, with the runs that have it."""
    kinds: dict[tuple[str, str], dict[str, str]] = {}
    for run, name in zip(runs, run_names(runs), strict=True):
        for notice in [Notice("damaged-file", run.error)] if run.error else run.notices:
            apart = run.error or (notice.subject if notice.code == "unknown-metric" else "")
            kinds.setdefault((notice.code, apart), {}).setdefault(name, notice.message)
    return [
        Notice(code, f"{first_few(list(own))}: {next(iter(own.values()))}")
        for (code, _), own in kinds.items()
    ]
