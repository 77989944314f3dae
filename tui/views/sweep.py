"""One kernel over many runs, as one table."""

import os
import re
from collections.abc import Sequence
from functools import partial

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.causes import UNKNOWN
from wavescope.arch.errors import Notice, first_few
from wavescope.metrics.compare.factors import Why
from wavescope.metrics.compare.sweep import Run, metrics_of, sweep_frame
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render import changes, numbers, variants
from wavescope.tui.render.layout import ALERT, ALWAYS, FAINT, STRONG, Cell, squeeze
from wavescope.tui.render.names import shortened
from wavescope.tui.render.page import Block, Gap, Heading, Page, Prose
from wavescope.tui.render.system import notice_blocks
from wavescope.tui.render.table import PRIVATE, WANTED, Col, Row, Sort, Table
from wavescope.tui.render.tables import abbreviate, value_cell
from wavescope.tui.render.verdicts import cause_text

LONGEST_TITLE = 14
# Longer names lose the words with which all of them start and end.
LONGEST_WHOLE_NAME = 20
FASTEST_FIRST = Sort("mean_ns", descending=False)
# A printed table holds this many metrics beside the time and the cause. More get tables of their own.
METRICS_BESIDE = 2


def title(runs: Sequence[Run]) -> str:
    followed = next((run.followed for run in runs if run.followed), None)
    return numbers.counted(len(runs), "run") + (f": {followed.kernel.label}" if followed else "")


def page(
    runs: Sequence[Run], base: Run | None, width: int, words: str = "", sort: Sort = FASTEST_FIRST
) -> Page:
    """The explorer's list. Each row's target is its run."""
    table = listed(runs, base, width, words, sort)
    blocks = [table if table.frame.height else Prose("No run matches.")]
    return Page(title(runs), blocks, below=partial(explanation, runs, base))


def listed(runs: Sequence[Run], base: Run | None, width: int | None, words: str, sort: Sort) -> Table:
    """The runs that hold all `words`."""
    table = run_table(runs, base, width, WANTED)
    return replace(table, frame=table.frame.filter(pl.col("_at").is_in(matching(runs, words))), sort=sort)


def matching(runs: Sequence[Run], words: str) -> list[int]:
    """The places of the runs that have every word in their name, their kernel or their limit."""

    def text(run: Run, name: str) -> str:
        parts = name, run.kernel.label if run.kernel else "", run.cause.id if run.cause else "", _limit(run)
        return " ".join(filter(None, parts)).casefold()

    texts = map(text, runs, run_names(runs))
    return [at for at, own in enumerate(texts) if all(word in own for word in words.casefold().split())]


def explanation(runs: Sequence[Run], base: Run | None, run: Run | None) -> list[Block]:
    """A run against the base, and then what limits it."""
    if run is None:
        return []
    names = dict(zip((each.path for each in runs), run_names(runs), strict=True))
    blocks: list[Block] = [Heading(names[run.path])]
    if base and base.path != run.path and base.cause and run.cause:
        time = run.time_against(base)
        blocks = [
            Heading(f"{names[run.path]} against {names[base.path]}"),
            changes.headline(changes.why_sentence(Why(time)), time),
            changes.time_doubts(base.kernel, run.kernel),
            changes.outcome(time, base.cause, run.cause, run.findings_against(base)),
            Gap(),
        ]
    if run.cause and run.cause.id != UNKNOWN:
        blocks += [Prose(run.cause.sentence, STRONG), Prose(run.cause.advice, mark="→ ")]
    warnings = (Prose(notice.message, FAINT, "! ") for notice in run.notices[:2])
    return [*blocks, Prose(run.error or "", ALERT, "! "), *warnings]


def _limit(run: Run) -> str | None:
    if run.cause:
        return None if run.cause.id == UNKNOWN else cause_text(run.cause)
    return "failed" if run.error else "…"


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
    short = shortened(tuple(names), max(width // 3, 12)) if width else {}
    launches = [{name: run.launch.get(name) for name in variants.LAUNCH_FIGURES} for run in runs]
    launch = pl.DataFrame(launches, dict.fromkeys(variants.LAUNCH_FIGURES, pl.Float64))
    frame = sweep_frame(runs, base).with_columns(
        *launch.select(pl.all().name.prefix(PRIVATE)),
        _at=pl.int_range(len(runs)),
        _run=pl.Series([short.get(name, name) for name in names]),
        _mark=pl.Series(["!" if run.notices or run.error else None for run in runs], dtype=pl.String),
        _limit=pl.Series(list(map(_limit, runs)), dtype=pl.String),
    )

    def metric(key: str, row: Row) -> Cell:
        result = runs[row["_at"]].results.get(key)
        return value_cell(result) if result else numbers.UNKNOWN

    def heading(name: str) -> str:
        return squeeze(abbreviate(name, LONGEST_TITLE), LONGEST_TITLE) if width else name

    mean = Col("mean_ns", "mean", draw=lambda row: changes.mean_cell(runs[row["_at"]].kernel))
    renamed = frame["label"].drop_nulls().n_unique() > 1
    columns = [
        Col("_run", "run", kind="name"),
        Col("_mark", kind="text", style=lambda _: ALERT),
        *variants.time_columns(frame, mean, "base", lambda row: runs[row["_at"]] is base),
        *variants.launch_columns(frame, prefix=PRIVATE),
        *(
            Col(key, heading(result.metric.name), keep=keep_metrics, draw=partial(metric, key))
            for key, result in metrics_of(runs).items()
        ),
        *variants.limit_columns(frame),
        *([Col("label", "kernel", keep=1, kind="name")] if renamed else []),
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
    if ending and names[1:]:
        names = [name.removesuffix(ending[0]) or name for name in names]
    return _without_shared_ends(names) if max(map(len, names)) > LONGEST_WHOLE_NAME else names


def _without_shared_ends(names: list[str]) -> list[str]:
    # A number stays with the word that says what it counts, as in tile_64.
    words = [re.split(r"(?=[_/-]\D)", name) for name in names]
    start = min(len(os.path.commonprefix(words)), min(map(len, words)) - 1)
    end = len(os.path.commonprefix([own[start + 1 :][::-1] for own in words]))
    short = ["".join(own[start : len(own) - end]).lstrip("_/-") for own in words]
    return short if len(set(short)) > 1 and all(short) else names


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
