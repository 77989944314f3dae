"""The synthetic MI300X profile behind --demo, generated in memory."""

from pathlib import Path

from wavescope.arch.errors import Notice
from wavescope.metrics.demo.model import ModelCounters
from wavescope.metrics.demo.schedule import load_workload, schedule
from wavescope.metrics.table import SCHEMA, Candidate, Run, Source, Wanted

SYNTHETIC = Notice("synthetic", "These numbers come from a model, not from a GPU.")


def demo_candidate() -> Candidate:
    return Candidate(Path("demo"), (Source("synthetic", (), _generate),))


def _generate(_wanted: Wanted) -> Run:
    workload = load_workload()
    launches = schedule(workload.kernels)
    system = {key: str(value) for key, value in workload.system.items()}
    return Run(launches.select(SCHEMA.names()), ModelCounters(launches, system), system, [SYNTHETIC])
