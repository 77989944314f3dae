"""A trace's tables, and its part of the JSON."""

from typing import Any

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.breakdown import PARTS
from wavescope.metrics.analysis.run.collectives import collective_table, wait_table
from wavescope.metrics.analysis.run.functions import idle_functions
from wavescope.metrics.analysis.run.gpu_run import Gap, GpuRun
from wavescope.metrics.analysis.run.groups import GROUPINGS, group_table
from wavescope.metrics.analysis.run.rates import rate_table
from wavescope.metrics.analysis.run.step_times import phase_table, step_table
from wavescope.metrics.analysis.run.summary import run_summary
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

_GAP = {"at_ns": int, "length_ns": int, "cause": str, "host": str, "next": str}
_TIMES = ("span", "busy", *PARTS, "communication", "graphs", "unlinked")


def _times(run: GpuRun) -> dict[str, Any]:
    busy = run.total_ns - run.parts["idle"] - run.parts["unrecorded"]
    values = (run.total_ns, busy, *run.parts.values(), run.communication_ns, run.graphs_ns, run.unlinked_ns)
    return {"rank": run.rank or 0, "gpu": run.gpu} | {
        f"{name}_ns": ns for name, ns in zip(_TIMES, values, strict=True)
    }


def _gap(gap: Gap) -> dict[str, Any]:
    return {name: getattr(gap, name) for name in _GAP}


def run_frame(profile: Profile, scope: Selection, table: str) -> pl.DataFrame:
    """One of a trace's tables, with rows for each rank and GPU."""
    if table == "idle_functions":
        return idle_functions(profile, scope)
    if table in ("collectives", "waits"):
        return (wait_table if table == "waits" else collective_table)(profile, scope)
    if table == "steps":
        return step_table(profile, scope)
    if table == "phases":
        return phase_table(profile, scope)
    if table in GROUPINGS:
        return group_table(profile, scope, table, ("rank", "gpu"))
    if table in trace_spec().rates:
        return rate_table(profile, scope, table)
    runs, place = run_summary(profile, scope), {"rank": int, "gpu": int}
    if table == "run":
        return pl.DataFrame(list(map(_times, runs)), place | {f"{name}_ns": int for name in _TIMES})
    gaps = [_times(run) | _gap(gap) for run in runs for gap in run.longest]
    # A kernel's gaps are those that it ends.
    labels = [profile.kernels[number].label for number in scope.kernels]
    return pl.DataFrame([gap for gap in gaps if not labels or gap["next"] in labels], {**place, **_GAP})


def run_records(profile: Profile, scope: Selection) -> list[dict[str, Any]]:
    scope = scope.of_kernels()
    runs = run_summary(profile, scope)
    lists = {
        table: run_frame(profile, scope, table).partition_by("rank", "gpu", as_dict=True, include_key=False)
        for table in (
            "collectives",
            "waits",
            "operators",
            "modules",
            "idle_functions",
            "ranges",
            "steps",
            "phases",
            *trace_spec().rates,
        )
    }
    records = []
    for run in runs:
        causes = {cause: {"count": count, "ns": ns} for cause, (count, ns) in run.causes.items()}
        gaps = {"count": sum(count for count, _ in run.causes.values()), "causes": causes}
        own: dict[str, Any] = {
            name: each.get((run.rank or 0, run.gpu), pl.DataFrame()).to_dicts()
            for name, each in lists.items()
        }
        own["waits"] = next(iter(own["waits"]), None)
        findings = [finding.record() for finding in run.findings]
        records.append(
            _times(run)
            | {"gaps": gaps | {"longest": list(map(_gap, run.longest))}, **own, "findings": findings}
        )
    return records
