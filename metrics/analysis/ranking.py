"""The findings about some kernels and their run, whichever records show them."""

from collections.abc import Sequence

from msgspec.structs import replace

from wavescope.metrics.analysis.findings import Finding, by_stake
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Kernel
from wavescope.metrics.model.selection import Selection


def kernel_findings(evaluator: Evaluator, scope: Selection, kernels: Sequence[Kernel]) -> list[Finding]:
    """In the order in which to act on them. Of a kernel's thread traces, the costliest speaks for it."""
    verdicts, profile = triage(evaluator, scope), evaluator.profile
    found = [finding for kernel in kernels for finding in verdicts[kernel.number].findings]
    if profile.has_table("instructions"):
        from wavescope.metrics.analysis.code.codes import thread_traces
        from wavescope.metrics.analysis.code.judge import judge

        traces = {code.kernel: code for code in sorted(thread_traces(profile), key=lambda code: code.cost)}
        found += [
            replace(pointed.finding, subject=kernel)
            for kernel in kernels
            if kernel.number in traces
            for pointed in judge(profile, traces[kernel.number]).findings
            if all(pointed.finding.rule != each.rule for each in verdicts[kernel.number].findings)
        ]
    return by_stake(found)


def all_findings(evaluator: Evaluator, scope: Selection, kernels: Sequence[Kernel]) -> list[Finding]:
    """With those about a trace's whole run. Stakes compare as times, since their shares have other wholes."""
    found = kernel_findings(evaluator, scope, kernels)
    if not evaluator.profile.is_trace:
        return found
    from wavescope.metrics.analysis.run.summary import run_findings, run_summary

    return by_stake([*run_findings(run_summary(evaluator.profile, scope)), *found])
