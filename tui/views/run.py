"""Whether the kernels are the problem at all: a trace's breakdown, findings, gaps, operators and rates."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace
from rich.text import Text

from wavescope.arch.catalogue.causes import CAUSE_SET
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.run.groups import group_table
from wavescope.metrics.analysis.run.operations import kernel_roles
from wavescope.metrics.analysis.run.rates import rate_table
from wavescope.metrics.analysis.run.summary import GpuRun, run_findings, run_summary
from wavescope.metrics.export.run import run_frame
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.plan import rocprofv3
from wavescope.tui.render import run as render
from wavescope.tui.render import verdicts
from wavescope.tui.render.commands import command_lines
from wavescope.tui.render.layout import FAINT, STRONG, Drawn, PageBuilder, clip, grid, wrap
from wavescope.tui.views.subject import Export, Subject
from wavescope.tui.views.timeline import moment_of

TITLE = "The whole run"
PLANNED_KERNELS = 3


def page(subject: Subject, width: int, height: int) -> Drawn:
    profile, scope = subject.profile, subject.scope.of_kernels()
    if not (runs := run_summary(profile, scope)):
        return Drawn(TITLE, no_timeline(subject, width))
    most, text = 5 if height < 25 or subject.printed else 10, min(width, 110)
    page = PageBuilder().add([render.breakdown_line(runs, width)] if subject.printed else [])
    page.add(wrap(render.what_dominates(runs, bool(subject.scope.within)), text, STRONG), "timeline").add(
        wrap(render.caveats(runs), text, FAINT)
    )
    if subject.comparison and subject.comparison.base.profile is not profile:
        from wavescope.metrics.compare.runs import run_change

        change = run_change(subject.comparison)
        page.gap().add(render.change_lines(change, width, most) if change else [])
    for finding in run_findings(runs):
        page.gap().add(verdicts.finding_lines(placed(finding, runs), text))
    if runs[1:]:
        _add_table(page, render.gpu_table(runs, width), [_scope_of(run, scope) for run in runs])
    idlest = max(runs, key=lambda run: run.parts["idle"])
    if idlest.longest:
        page.gap().add(
            wrap(f"Gaps of {idlest.label}, which is idle longest:" if runs[1:] else "", width, FAINT)
        )
        page.add(render.cause_table(idlest, width))
        first_rank = idlest.rank == runs[0].rank
        moments = [
            moment_of(subject, idlest.gpu, gap.start, gap.length_ns) if first_rank else None
            for gap in idlest.longest
        ]
        _add_table(page, render.gap_table(idlest, width, most), moments)
    for grouping in ("operators", "ranges"):
        if (groups := group_table(profile, scope, grouping)).height:
            work = sum(run.work_ns for run in runs)
            cells = [
                [*render.group_cells(row, work, 10), row["name"]] for row in groups.head(most).to_dicts()
            ]
            _add_table(
                page,
                grid(["", ">share", ">GPU time", ">calls", ">kernels", grouping], cells, width, 5),
                ["groups"],
            )
    rates = [row for kind in ("gemms", "attention") for row in rate_table(profile, scope, kind).to_dicts()]
    rates = [row for row in rates if (row["rank"], row["gpu"]) == (runs[0].rank or 0, runs[0].gpu)]
    page.gap().add(
        render.rate_lines(sorted(rates, key=lambda row: -row["gpu_ns"])[:most], width) if rates else []
    )
    page.gap().add(plan_lines(subject, text))
    built = page.build(TITLE, subject.scope.describe())
    return replace(built, rows=clip(built.rows, width))


def placed(finding: Finding, runs: Sequence[GpuRun]) -> Finding:
    return replace(finding, title=f"{finding.title} ({finding.subject.label})") if runs[1:] else finding


def _add_table(page: PageBuilder, lines: list[Text], targets: Sequence[object]) -> None:
    page.gap().add(lines[:1])
    for number, row in enumerate(lines[1:]):
        page.add([row], targets[number] if number < len(targets) else None)


def _scope_of(run: GpuRun, scope: Selection) -> Selection:
    return replace(
        scope, ranks=() if run.rank is None else (run.rank,), gpus=() if run.gpu is None else (run.gpu,)
    )


def no_timeline(subject: Subject, width: int) -> list[Text]:
    why = (
        "Collecting counters makes kernels take turns"
        if subject.profile.counters
        else "This profile has no start times"
    )
    said = f"{why}, so it cannot show how the run really went. Record a trace, and add it with --with:"
    flags = ("--kernel-trace", "--hip-runtime-trace", "--memory-copy-trace", "--marker-trace")
    folder = rocprofv3.new_folder("trace-out", subject.profile)
    command = rocprofv3.record_command(subject.profile, *flags, "-d", folder)
    return [*wrap(said, width), *command_lines(command, width)]


def plan_lines(subject: Subject, width: int) -> list[Text]:
    """For a trace alone: the way to the causes of the kernels that compute longest."""
    profile = subject.profile
    roles = kernel_roles(profile)
    kernels = sorted(
        profile.kernels_in(subject.scope.of_kernels()), key=lambda kernel: -(kernel.total_ns or 0)
    )
    hot = [str(kernel.number) for kernel in kernels if roles[kernel.number] == "compute"][:PLANNED_KERNELS]
    if profile.counters or not hot or not profile.catalogue.stock:
        return []
    source: list[str | Path] = ["--missing-from", profile.path, *rocprofv3.device_flags(profile)]
    plan = ("--set", CAUSE_SET, *source, "-k", *hot, "-o", rocprofv3.usual_plan_file(profile))
    said = wrap("To learn why the hottest kernels are slow, plan their counters:", width, indent="→ ")
    return [*said, *command_lines(rocprofv3.command("wavescope", "plan", *plan), width)]


def export(subject: Subject, table: str) -> Export:
    return Export([run_frame(subject.profile, subject.scope, table)], of_one_kernel=False)
