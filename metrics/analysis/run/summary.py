"""Each rank's and GPU's breakdown, gaps and findings."""

import msgspec
import polars as pl

from wavescope.arch.catalogue.traces import catalogue_of, trace_spec
from wavescope.metrics.analysis.rule_query import apply_rules
from wavescope.metrics.analysis.run.breakdown import PARTS, Stretch, stretch_of
from wavescope.metrics.analysis.run.coverage import coverage
from wavescope.metrics.analysis.run.functions import function_words
from wavescope.metrics.analysis.run.gaps import gap_measures, recording_measures
from wavescope.metrics.analysis.run.gpu_run import Gap, GpuRun
from wavescope.metrics.analysis.run.operations import Launches, launches
from wavescope.metrics.analysis.run.ranks import communication_measures, rank_measures
from wavescope.metrics.analysis.run.unfused import unfused_measures
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

LONGEST_GAPS = 10
# A topic gives the measures and words that its rules name. These take one GPU's run, stretch and rank.
OF_ONE_GPU = (
    gap_measures,
    unfused_measures,
    communication_measures,
)
# These take the profile, the scope and all runs, and give a row for each run.
OF_ALL_GPUS = (
    recording_measures,
    function_words,
    rank_measures,
)


def run_summary(profile: Profile, scope: Selection) -> list[GpuRun]:
    """Empty for a profile without a timeline. Of a scope, only its ranks, GPUs, ranges and steps count."""
    scope = Selection(gpus=scope.gpus, ranks=scope.ranks, within=scope.within)
    return (
        profile.results.get("run", scope, lambda: _summarize(profile, scope), 4) if profile.is_trace else []
    )


def _summarize(profile: Profile, scope: Selection) -> list[GpuRun]:
    runs, rows = [], []
    for rank in launches(profile, scope):
        gpus = rank.operations["gpu"].unique().sort()
        for gpu in gpus.drop_nulls() if gpus.count() else [None]:
            if not scope.gpus or gpu in scope.gpus:
                stretch = stretch_of(rank, gpu, scope.within)
                place = [f"rank {rank.rank}"] * (len(profile.ranks) > 1) + [f"GPU {gpu}"] * (gpus.count() > 1)
                if (run := _describe(profile, rank, gpu, ", ".join(place) or "the run", stretch)).total_ns:
                    runs.append(run)
                    rows.append({k: v for topic in OF_ONE_GPU for k, v in topic(run, stretch, rank).items()})
    if _records_thread_traces(profile):
        return runs
    spec = trace_spec()
    for across in OF_ALL_GPUS:
        rows = [row | more for row, more in zip(rows, across(profile, scope, runs), strict=True)]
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
    gaps = steps.select("operation", "start", "idle", "cause", "unrecorded").filter(pl.col("idle") > 0)
    causes = gaps.group_by("cause").agg(pl.len(), pl.sum("idle")).sort("idle", "cause", descending=True)
    # What is left of a mostly unrecorded gap has no one place.
    gaps = gaps.filter(pl.col("idle") > pl.col("unrecorded"))
    top = gaps.filter(pl.col("idle") >= pl.col("idle").top_k(LONGEST_GAPS).min())
    top = top.top_k(LONGEST_GAPS, by=["idle", "start"]).sort("idle", "start", descending=True)
    ending = rank.operations[top["operation"]]
    hosts = rank.open_at(ending["thread"], top["start"] - top["idle"] // 2 - coverage(rank).late_ns)
    longest = [
        Gap(
            start - idle - steps["start"][0] + steps["gap"][0],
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
        int(steps["idle"].filter(steps["quiet"]).sum()),
        counted,
        longest,
    )
