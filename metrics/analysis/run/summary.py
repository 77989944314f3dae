"""Each rank's and GPU's breakdown, gaps and findings."""

import statistics
from collections.abc import Sequence
from typing import Any

import msgspec
import polars as pl

from wavescope.arch.catalogue.traces import catalogue_of, trace_spec
from wavescope.metrics.analysis.findings import Finding, by_stake
from wavescope.metrics.analysis.rule_query import apply_rules
from wavescope.metrics.analysis.run.breakdown import PARTS, Stretch, stretch_of
from wavescope.metrics.analysis.run.operations import Launches, launches
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

LONGEST_GAPS = 10


class Gap(msgspec.Struct, frozen=True):
    at_ns: int  # from the start of the span
    length_ns: int
    cause: str
    host: str | None  # the operator or range that was open in the middle of it
    next: str  # the operation that ends it
    start: int  # on the trace's clock


class GpuRun(msgspec.Struct):
    """It is also the subject of its own findings."""

    rank: int | None
    gpu: int | None
    label: str
    parts: dict[str, int]  # nanoseconds, by `PARTS`
    communication_ns: int
    work_ns: int  # the sum of the operations' times
    graphs_ns: int  # in operations that graphs launched
    unlinked_ns: int  # in operations without a host record
    causes: dict[str, tuple[int, int]]  # the gaps' count and time, the most time first
    longest: list[Gap]
    findings: list[Finding] = []
    number: int = -1
    pct: float = 100

    @property
    def total_ns(self) -> int:
        return sum(self.parts.values())


def run_summary(profile: Profile, scope: Selection) -> list[GpuRun]:
    """Empty for a profile without a timeline. Of a scope, only its ranks, GPUs, ranges and steps count."""
    scope = Selection(gpus=scope.gpus, ranks=scope.ranks, within=scope.within)
    return (
        profile.results.get("run", scope, lambda: _summarize(profile, scope), 4) if profile.is_trace else []
    )


def run_findings(runs: Sequence[GpuRun]) -> list[Finding]:
    """Each rule once, for the GPU on which the most is at stake."""
    found = by_stake(finding for run in runs for finding in run.findings)
    return by_stake({finding.rule: finding for finding in reversed(found)}.values())


def _summarize(profile: Profile, scope: Selection) -> list[GpuRun]:
    runs, measures = [], []
    for rank in launches(profile, scope):
        chosen = scope.within.operations[rank.rank] if scope.within else None
        gpus = rank.operations["gpu"].unique().sort()
        for gpu in gpus.drop_nulls() if gpus.count() else [None]:
            if not scope.gpus or gpu in scope.gpus:
                stretch = stretch_of(rank, gpu, chosen)
                place = [f"rank {rank.rank}"] * (len(profile.ranks) > 1) + [f"GPU {gpu}"] * (gpus.count() > 1)
                if (run := _describe(profile, rank, gpu, ", ".join(place) or "the run", stretch)).total_ns:
                    runs.append(run)
                    measures.append(_measure(run, stretch))
    if _records_thread_traces(profile):
        return runs
    spec = trace_spec()
    rows = [own | _against_the_others(run, runs) for run, own in zip(runs, measures, strict=True)]
    for run, found in zip(
        runs, apply_rules(catalogue_of(spec.measures), spec.rules, runs, rows), strict=True
    ):
        run.findings = [
            msgspec.structs.replace(each, level="run", rank=run.rank or 0, gpu=run.gpu) for each in found
        ]
    return runs


def _records_thread_traces(profile: Profile) -> bool:
    """Thread tracing stalls the run that it records. One added from another run's folder stalled nothing."""
    for source in (rank.source for rank in profile.by_rank if "instructions" in rank.source.tables):
        beside = {folder for file in source.files for folder in file.absolute().parents[:2]}
        for file in source.tables["instructions"].find() or ():
            folder = file.absolute().parent
            if (folder.parent if folder.name.startswith("ui_output") else folder) in beside:
                return True
    return False


def _describe(profile: Profile, rank: Launches, gpu: int | None, label: str, stretch: Stretch) -> GpuRun:
    steps = stretch.steps
    gaps = steps.select("operation", "start", "idle", "cause").filter(pl.col("idle") > 0)
    causes = gaps.group_by("cause").agg(pl.len(), pl.sum("idle")).sort("idle", "cause", descending=True)
    top = gaps.filter(pl.col("idle") >= pl.col("idle").top_k(LONGEST_GAPS).min())
    top = top.top_k(LONGEST_GAPS, by=["idle", "start"]).sort("idle", "start", descending=True)
    ending = rank.operations[top["operation"]]
    hosts = rank.open_at(ending["thread"], top["start"] - top["idle"] // 2)
    longest = [
        Gap(
            start - idle - steps["start"][0],
            idle,
            cause,
            host,
            name or profile.kernels[kernel].label,
            start - idle,
        )
        for (start, idle, cause), host, (name, kernel) in zip(
            top.select("start", "idle", "cause").rows(),
            hosts,
            ending.select("name", "kernel").rows(),
            strict=True,
        )
    ]
    graphs, unlinked = (
        int(steps["ns"].filter(flags.gather(steps["operation"])).sum())
        for flags in (rank.from_graphs, rank.operations["at"].is_null())
    )
    parts = {part: stretch.total(part) for part in PARTS}
    counted = {cause: (count, ns) for cause, count, ns in causes.rows()}
    return GpuRun(
        rank.rank,
        gpu,
        label,
        parts,
        stretch.communication_ns,
        int(steps["ns"].sum()),
        graphs,
        unlinked,
        counted,
        longest,
    )


def _measure(run: GpuRun, stretch: Stretch) -> dict[str, Any]:
    spec, idle, cause = trace_spec(), pl.col("idle"), pl.col("cause")
    is_kernel = pl.col("kernel").is_not_null()
    tiny = is_kernel & (pl.col("ns") < spec.tiny_kernel_ns)
    times = {
        f"run.{name}_gaps": idle * (cause == name)
        for name in ("after_sync", "allocation", "dispatch", "unknown")
    }
    times |= {
        "run.host_gaps": idle * cause.is_in(["host", "launch"]),
        "run.tiny_time": pl.col("compute") * tiny,
    }
    times |= {"run.communication": pl.col("exposed_communication"), "run.copies": pl.col("exposed_copy")}
    steps, third = stretch.steps, -(-stretch.steps.height // 3)
    thirds = pl.concat(
        steps.slice(n * third, third).select(**{k: t.sum() for k, t in times.items()}) for n in range(3)
    )
    each = pl.all()
    recurring = (
        thirds.select(each.sum().clip(0, None).cast(pl.Float64)).row(0),
        thirds.select(each.median()).row(0),
    )
    shares = {
        key: 100 * min(total, max(spec.recurring_times_median * median, 0)) / run.total_ns
        for key, total, median in zip(times, *recurring, strict=True)
    }
    kernels, small, linked = steps.select(
        is_kernel.sum(), tiny=tiny.sum(), linked=pl.col("call").count()
    ).row(0)
    hidden = run.communication_ns - run.parts["exposed_communication"]
    return shares | {
        "run.idle": 100 * run.parts["idle"] / run.total_ns,
        "run.idle_seconds": run.parts["idle"] / 1e9,
        "run.syncs": run.causes.get("after_sync", (0, 0))[0],
        "run.linked": 100 * linked / steps.height,
        "run.kernels": kernels,
        "run.tiny_kernels": 100 * small / max(kernels, 1),
        "run.overlap": 100 * hidden / run.communication_ns if run.communication_ns else None,
    }


def _against_the_others(run: GpuRun, runs: Sequence[GpuRun]) -> dict[str, float | None]:
    """Ranks that wait for one another do so inside their collectives, so the rest is each one's own work."""

    waits = any(other.communication_ns for other in runs)

    def own_work(each: GpuRun) -> int:
        return each.total_ns - each.parts["exposed_communication" if waits else "idle"]

    others = [own_work(each) for each in runs if each.rank != run.rank]
    if not others or not (usual := statistics.median(others)):
        return {"run.own_work": None, "run.lag": None}
    return {"run.own_work": own_work(run) / usual, "run.lag": 100 * (own_work(run) - usual) / run.total_ns}
