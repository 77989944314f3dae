"""The measures of one GPU's gaps, tiny kernels and copies, for the rules in `traces/gaps.yaml`."""

from typing import Any

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.breakdown import Stretch
from wavescope.metrics.analysis.run.gpu_run import GpuRun
from wavescope.metrics.analysis.run.operations import Launches


def gap_measures(run: GpuRun, stretch: Stretch, rank: Launches) -> dict[str, Any]:
    spec, idle, cause, steps = trace_spec(), pl.col("idle"), pl.col("cause"), stretch.steps
    is_kernel = pl.col("kernel").is_not_null()
    tiny = is_kernel & (pl.col("ns") < spec.tiny_kernel_ns)
    times = {f"run.{name}_gaps": idle * (cause == name) for name in spec.gaps}
    times |= {
        "run.host_gaps": idle * cause.is_in(["host", "launch"]),
        "run.tiny_time": pl.col("compute") * tiny,
        "run.copies": pl.col("exposed_copy"),
    }
    kernels, small, linked = steps.select(
        is_kernel.sum(), tiny=tiny.sum(), linked=pl.col("call").count()
    ).row(0)
    return stretch.recurring_shares(times, run.total_ns) | {
        "run.idle": 100 * run.parts["idle"] / run.total_ns,
        "run.idle_seconds": run.parts["idle"] / 1e9,
        "run.syncs": run.causes.get("after_sync", (0, 0))[0],
        "run.linked": 100 * linked / steps.height,
        "run.kernels": kernels,
        "run.tiny_kernels": 100 * small / max(kernels, 1),
    }
