"""Every table by its name. --table, the explorer and the API all take their rows from here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import polars as pl

from wavescope.arch.catalogue.contents import pick_tables
from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.analysis import roofline
from wavescope.metrics.analysis.spread import spread
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.export import frames
from wavescope.metrics.export.report import Report
from wavescope.metrics.model.selection import Selection

RATE_TABLES = ("gemms", "attention", "convolutions", "norms", "elementwise")
RUN_TABLES = (
    "run",
    "gaps",
    *RATE_TABLES,
    "operators",
    "shapes",
    "modules",
    "ranges",
    "steps",
    "phases",
    "idle_functions",
    "collectives",
    "waits",
)
# These tables take a further column for each metric.
WITH_METRICS = ("kernels", "dispatches", "spread")
_NEEDS = {
    **dict.fromkeys(RATE_TABLES, "a PyTorch trace made with record_shapes=True"),
    **dict.fromkeys(("run", "gaps"), "a trace, made without counters"),
    **dict.fromkeys(("modules", "idle_functions"), "a PyTorch trace made with with_stack=True"),
    **dict.fromkeys(("collectives", "waits"), "a trace of a job on several GPUs"),
    "phases": "a PyTorch trace of vLLM or SGLang that has their ranges for steps",
    "instructions": "a thread trace, which --view code shows how to record",
    "compiled": "the program, its code object or a listing, added with --with",
}


def _metrics(evaluator: Evaluator, selection: Selection) -> pl.DataFrame:
    profile = evaluator.profile
    every = pick_tables(profile.catalogue, profile.counters, evaluator.channels, [], [])
    return frames.metric_frame(Report.build(evaluator, selection, every))


def _spread(evaluator: Evaluator, selection: Selection, metrics: Sequence[Metric] = ()) -> pl.DataFrame:
    """A row per kernel, rank and GPU, with each kernel's slowest place first."""
    places, by = spread(evaluator.profile, selection), ["kernel", "rank", "gpu"]
    if metrics:
        places = places.join(evaluator.by_group(metrics, selection, by), by, "left", nulls_equal=True)
    labels = pl.Series("label", [kernel.label for kernel in evaluator.profile.kernels], pl.String)
    places = places.select("kernel", labels.gather(places["kernel"]), pl.exclude("kernel"))
    return places.sort("kernel", -pl.col("total_ns"), "rank", "gpu", nulls_last=True)


def _run(name: str, evaluator: Evaluator, selection: Selection) -> pl.DataFrame:
    from wavescope.metrics.export.run import run_frame

    return run_frame(evaluator.profile, selection, name)


def _instructions(evaluator: Evaluator, selection: Selection) -> pl.DataFrame:
    from wavescope.metrics.export.code import instruction_frame

    return instruction_frame(evaluator.profile, selection)


def _compiled(evaluator: Evaluator, selection: Selection) -> pl.DataFrame:
    from wavescope.metrics.export.code import compiled_frame

    return compiled_frame(evaluator.profile, selection)


TABLES: dict[str, Callable[..., pl.DataFrame]] = {
    "metrics": _metrics,
    "kernels": frames.kernel_frame,
    "findings": frames.finding_frame,
    "roofline": frames.roofline_frame,
    "ceilings": lambda evaluator, selection: roofline.ceilings(evaluator.profile),
    "dispatches": frames.dispatch_frame,
    "instructions": _instructions,
    "compiled": _compiled,
    **{name: partial(_run, name) for name in RUN_TABLES},
    "spread": _spread,
}


def frame(
    name: str, evaluator: Evaluator, selection: Selection, metrics: Sequence[Metric] = ()
) -> pl.DataFrame:
    if name not in TABLES:
        raise InputError(f"There is no table {name!r}. Use one of {', '.join(TABLES)}.")
    if name in WITH_METRICS:
        return TABLES[name](evaluator, selection, metrics)
    if metrics:
        raise InputError(f"The table {name} has no columns for metrics. These do: {', '.join(WITH_METRICS)}.")
    return TABLES[name](evaluator, selection)


def batches(
    name: str, evaluator: Evaluator, selection: Selection, metrics: Sequence[Metric] = ()
) -> Iterable[pl.DataFrame]:
    """The rows of `frame` in at least one piece. A long table comes in pieces of a bounded size."""
    if name == "dispatches":
        return frames.dispatch_batches(evaluator, selection, metrics)
    return [frame(name, evaluator, selection, metrics)]


def first_rows(pieces: Iterable[pl.DataFrame], most: int) -> Iterator[pl.DataFrame]:
    for piece in pieces:
        yield piece.head(most)
        if (most := most - piece.height) <= 0:
            return


def why_empty(name: str) -> str:
    needs = _NEEDS.get(name, "a trace that recorded them" if name in RUN_TABLES else "")
    return f"The table {name} has no rows for this selection." + (f" It needs {needs}." if needs else "")


def notices(name: str, evaluator: Evaluator) -> list[Notice]:
    """The doubts about one table's own numbers, which come on top of the report's notices."""
    if name in RUN_TABLES and not evaluator.profile.is_trace:
        return evaluator.profile.event_notices()
    if name != "ceilings":
        return []
    ceilings, remarks = roofline.roofs(evaluator.profile)
    doubts = [*remarks, *(ceiling.doubt for ceiling in ceilings.values() if ceiling.doubt)]
    return [Notice("roofline", text) for text in doubts]
