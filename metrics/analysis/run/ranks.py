"""The measures of communication and of ranks against each other, for the rules in `traces/ranks.yaml`."""

import statistics
from collections.abc import Sequence
from typing import Any

import polars as pl

from wavescope.metrics.analysis.run.breakdown import Stretch
from wavescope.metrics.analysis.run.gpu_run import GpuRun
from wavescope.metrics.analysis.run.operations import Launches
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection


def communication_measures(run: GpuRun, stretch: Stretch, rank: Launches) -> dict[str, Any]:
    hidden = run.communication_ns - run.parts["exposed_communication"]
    shares = stretch.recurring_shares({"run.communication": pl.col("exposed_communication")}, run.total_ns)
    return shares | {"run.overlap": 100 * hidden / run.communication_ns if run.communication_ns else None}


def straggler_measures(profile: Profile, scope: Selection, runs: Sequence[GpuRun]) -> list[dict[str, Any]]:
    return [_against_the_others(run, runs) for run in runs]


def _against_the_others(run: GpuRun, runs: Sequence[GpuRun]) -> dict[str, float | None]:
    """Ranks that wait for one another do so inside their collectives, so the rest is each one's own work."""

    waits = any(other.communication_ns for other in runs)

    def own_work(each: GpuRun) -> int:
        return each.total_ns - each.parts["exposed_communication" if waits else "idle"]

    others = [own_work(each) for each in runs if each.rank != run.rank]
    if not others or not (usual := statistics.median(others)):
        return {"run.own_work": None, "run.lag": None}
    return {"run.own_work": own_work(run) / usual, "run.lag": 100 * (own_work(run) - usual) / run.total_ns}
