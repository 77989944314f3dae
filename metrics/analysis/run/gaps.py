"""The measures of one GPU's gaps, tiny kernels and copies, for the rules in `traces/gaps.yaml`."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.breakdown import Stretch
from wavescope.metrics.analysis.run.coverage import blocking_calls, coverage, cut_ranks, lacks_ranks
from wavescope.metrics.analysis.run.gpu_run import GpuRun
from wavescope.metrics.analysis.run.intervals import END, START
from wavescope.metrics.analysis.run.operations import Launches
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection


def gap_measures(run: GpuRun, stretch: Stretch, rank: Launches) -> dict[str, Any]:
    spec, idle, cause, steps = trace_spec(), pl.col("idle"), pl.col("cause"), stretch.steps
    is_kernel = pl.col("kernel").is_not_null()
    tiny = is_kernel & (pl.col("ns") < spec.tiny_kernel_ns)
    times = {f"run.{name}_gaps": idle * (cause == name) for name in spec.gaps}
    loads = (cause == "launch") & (idle >= spec.long_call_ns) & pl.col("first")
    firsts = rank.operations.select(pl.col("kernel").is_first_distinct() & is_kernel).to_series()
    stretch = stretch._replace(steps=steps.with_columns(first=firsts.gather(steps["operation"])))
    times |= {
        "run.host_gaps": idle * (cause.is_in(["host", "launch"]) & ~loads),
        "run.launch_gaps": idle * loads,
        "run.quiet_gaps": idle * (pl.col("quiet") & (cause != "unknown")),
        "run.quiet_sync_gaps": idle * (pl.col("quiet") & (cause == "after_sync")),
        "run.tiny_time": pl.col("compute") * tiny,
        "run.copies": pl.col("exposed_copy"),
    }
    kernels, small, linked = steps.select(
        is_kernel.sum(), tiny=tiny.sum(), linked=pl.col("call").count()
    ).row(0)
    shares, covers = stretch.recurring_shares(times, run.total_ns), coverage(rank)
    for wait in ("after_sync", "data_loading"):
        hidden = 100 * _work_before_last(steps, wait) / run.total_ns
        shares[f"run.{wait}_gain"] = min(shares[f"run.{wait}_gaps"], hidden)
    # Without the waits, the GPU would still be idle for the rest of the host's work.
    shares["run.host_gaps"] += shares["run.after_sync_gaps"] - shares["run.after_sync_gain"]
    return shares | {
        "blocking_call": _longest_wait(run, rank) if "blocked" in run.causes else "",
        "run.lost_launches": 100 * covers.lost.height / (covers.lost.height + rank.operations.height),
        "run.clock_offset": abs(covers.late_ns),
        "run.idle": 100 * run.parts["idle"] / run.total_ns,
        "run.idle_seconds": run.parts["idle"] / 1e9,
        "run.syncs": run.causes.get("after_sync", (0, 0))[0],
        "run.linked": 100 * linked / steps.height,
        "run.kernels": kernels,
        "run.tiny_kernels": 100 * small / max(kernels, 1),
    }


def recording_measures(profile: Profile, scope: Selection, runs: Sequence[GpuRun]) -> list[dict[str, Any]]:
    return [{"run.damaged": len(cut_ranks(profile)), "run.lacks_ranks": int(lacks_ranks(profile))}] * len(
        runs
    )


def _work_before_last(steps: pl.DataFrame, cause: str) -> int:
    """Without a wait, the host's work can hide only behind work that the GPU was given earlier."""
    ends = ((steps["cause"] == cause) & (steps["idle"] > 0)).arg_true()
    work = pl.sum_horizontal("compute", "exposed_communication", "exposed_copy", "unrecorded")
    return int(steps.head(ends[-1]).select(work.sum()).item()) if len(ends) else 0


def _longest_wait(run: GpuRun, rank: Launches) -> str:
    """The name of the blocking call in the longest such gap."""
    waits = blocking_calls(rank)
    if gap := next((gap for gap in run.longest if gap.cause == "blocked"), None):
        opens = gap.start - coverage(rank).late_ns
        waits = waits.with_columns(START.clip(opens), END.clip(None, opens + gap.length_ns))
    return str(waits.top_k(1, by=END - START)["name"][0])
