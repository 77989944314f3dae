"""Who waits for whom: each rank's waiting, and the collectives by group, kind and size."""

import polars as pl
from msgspec.structs import replace

from wavescope.metrics.analysis.ranking import findings, once_per_rule
from wavescope.metrics.analysis.run.collectives import collective_table, has_collectives, wait_table
from wavescope.metrics.analysis.run.ranks import RANK_RULES, limits
from wavescope.metrics.analysis.run.summary import run_summary
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.page import Block, Gap, Page, Prose
from wavescope.tui.render.run import placed
from wavescope.tui.render.table import WANTED, Col, Table
from wavescope.tui.views.subject import Subject

TITLE = "Collectives"
MISSING = (
    "This profile has no collectives. They are in a trace of a job on several GPUs, one file for each rank."
)
PRINTED_ROWS = 16
_COLLECTIVES = (
    Col("kind", "kind", kind="word"),
    Col("group", "group", kind="name", keep=2),
    Col("members", "ranks", keep=3),
    Col("bytes", "size"),
    Col("calls", "calls", "{:,}".format),
    Col("time_ns", "time", keep=WANTED),
    Col("transfer_ns", "transfer"),
    Col("wait_ns", "wait"),
    Col("bus_bandwidth", "bus GB/s", numbers.digits),
)


def has_data(subject: Subject) -> bool:
    return has_collectives(subject.profile)


def page(subject: Subject, width: int, height: int) -> Page:
    profile, scope = subject.profile, subject.scope.of_kernels()
    if not has_data(subject):
        return Page(TITLE, [Prose(MISSING)])
    if (rows := collective_table(profile, scope)).is_empty():
        return Page(TITLE, [Prose("No collective ran here.")], scope.describe())
    most = PRINTED_ROWS if subject.printed else None
    blocks: list[Block] = []
    for finding in once_per_rule(findings(subject.evaluator, scope, kernels=())):
        if finding.rule in RANK_RULES:
            blocks += [*verdicts.finding_blocks(placed(finding, run_summary(profile, scope))), Gap()]
    if (waits := wait_table(profile, scope))["wait_ns"].count():
        blocks += [replace(_waits(subject, waits), most=most), Gap()]
    several = waits.height > 1
    blocks += [Table(_over_ranks(rows), _COLLECTIVES, name="collectives", most=most), Gap()]
    notes = ["Times are a rank's mean."] * several + limits(profile, scope)
    return Page(TITLE, [*blocks, Prose(" ".join(notes), FAINT)], scope.describe(), scrolls=True)


def _waits(subject: Subject, waits: pl.DataFrame) -> Table:
    """The rank that waits least comes first, since the others wait for it."""
    columns = [
        Col("rank", "rank"),
        *[Col("gpu", "GPU")] * waits["rank"].is_duplicated().any(),
        Col("times_last", "times last", "{:,}".format),
        Col("wait_ns", "wait"),
        Col("wait_ns", kind="bar", keep=1),
        Col("exposed_wait_ns", "exposed", keep=3),
        Col("transfer_ns", "transfer"),
        Col("clock_offset_ns", "clock", lambda ns: "-" * (ns < 0) + numbers.duration(abs(ns)), keep=2),
    ]
    scope, ranked = subject.scope.of_kernels(), bool(subject.profile.ranks)
    return Table(
        waits.sort("wait_ns", nulls_last=True, maintain_order=True),
        columns,
        lambda row: replace(scope, ranks=(row["rank"],)) if ranked else replace(scope, gpus=(row["gpu"],)),
        "waits",
    )


def _over_ranks(rows: pl.DataFrame) -> pl.DataFrame:
    merged = rows.group_by("group", "kind", "bytes", maintain_order=True).agg(
        pl.max("members", "calls"), pl.mean("time_ns", "transfer_ns", "wait_ns", "bus_bandwidth")
    )
    return merged.sort("time_ns", descending=True, maintain_order=True)
