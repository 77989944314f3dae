"""What the command and the picture both say about a plan."""

from wavescope.arch.devices.counters import gating_remedy
from wavescope.metrics.plan.planner import Plan, named


def passes(count: int) -> str:
    return f"{count} pass{'' if count == 1 else 'es'}"


def summary(plan: Plan) -> str:
    counters, metrics = len(plan.counters), len(plan.metrics)
    what = f"{counters} counter{'' if counters == 1 else 's'}"
    what += f" for {metrics} metric{'' if metrics == 1 else 's'}" if metrics else ""
    return f"{passes(len(plan.passes))} (the registers alone need {plan.bound}): {what}."


def profiler(plan: Plan) -> str:
    """Whose definitions the plan follows, to start a sentence."""
    return f"The installed {plan.installation.path}" if plan.installation else "A stock ROCm"


def remarks(plan: Plan) -> list[str]:
    lines = []
    if plan.split:
        lines.append(f"Too many counters for one pass: {named(plan.split, 3)}.")
    if plan.impossible:
        lines.append(
            f"Left out, as {plan.device.arch} has no counters for them: {named(plan.impossible, 3)}."
        )
    if plan.unlisted:
        whose = "the installed rocprofv3" if plan.installation else "a stock ROCm"
        lines.append(f"Left out, as {whose} does not define their counters: {named(plan.unlisted, 3)}.")
    if plan.installation and (lacking := [name for name in plan.lacking if name not in plan.counters]):
        lines.append(f"{profiler(plan)} lacks these for {plan.device.arch}: {' '.join(lacking)}.")
    if plan.crowded_out:
        keys = " ".join(metric.key.partition("[")[0] for metric in plan.crowded_out[:2])
        lines.append(
            "Left out, as rocprofv3 cannot start with so many channels defined: "
            f"{named(plan.crowded_out, 3)}. Plan a few at a time, such as -b {keys}, and add each run "
            "with --with."
        )
    if remedy := gating_remedy(plan.device.arch):
        lines.append(f"Most counters read 0 on this GPU by default. {remedy}")
    return lines
