"""What the command and the picture both say about a plan."""

from wavescope.metrics.plan.planner import Plan, named


def passes(count: int) -> str:
    return f"{count} pass{'es' * (count != 1)}"


def summary(plan: Plan) -> str:
    counters, metrics = len(plan.counters), len(plan.metrics)
    what = f"{counters} counter{'s' * (counters != 1)}"
    what += f" for {metrics} metric{'s' * (metrics != 1)}" * bool(metrics)
    return f"{passes(len(plan.passes))} (the registers alone need {plan.bound}): {what}."


def remarks(plan: Plan) -> list[str]:
    lines = []
    if plan.split:
        lines.append(f"Too many counters for one pass: {named(plan.split, 3)}.")
    if plan.impossible:
        lines.append(
            f"Left out, as {plan.device.arch} has no counters for them: {named(plan.impossible, 3)}."
        )
    return lines
