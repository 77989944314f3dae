"""The one list of findings, which every output filters."""

from collections.abc import Sequence

from wavescope.metrics.analysis.findings import Finding, by_stake
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Kernel
from wavescope.metrics.model.selection import Selection


def findings(
    evaluator: Evaluator, selection: Selection, kernels: Sequence[Kernel] | None = None
) -> list[Finding]:
    """Those of the run on each GPU and of the selected kernels: warnings first, by the time at stake.

    A page that shows only a few kernels can name them, so that the others need not be judged.
    """
    profile, verdicts = evaluator.profile, triage(evaluator, selection)
    judged = profile.selected_kernels(selection) if kernels is None else kernels
    found = [finding for kernel in judged for finding in verdicts[kernel.number].findings]
    if kernels is None and not selection.kernels and profile.has_table("compiled"):
        from wavescope.metrics.analysis.code.compiled_findings import compiled_findings

        found += compiled_findings(profile).get(None, [])
    if not profile.is_trace:
        return by_stake(found)
    from wavescope.metrics.analysis.run.summary import run_summary

    return by_stake([*(each for run in run_summary(profile, selection) for each in run.findings), *found])


def once_per_rule(found: Sequence[Finding]) -> list[Finding]:
    """Keeps a run-level finding only for the GPU on which the most is at stake."""
    worst = {each.rule: each for each in reversed(found) if each.level == "run"}
    return [each for each in found if each.level != "run" or worst[each.rule] is each]
