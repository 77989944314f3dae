"""The report: the kernels, the verdict on the hottest, and what to fix first."""

from collections.abc import Sequence

from msgspec.structs import replace

from wavescope.arch.catalogue.causes import UNKNOWN
from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.analysis.ranking import findings, once_per_rule
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.export.report import Report
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.gains import run_saving
from wavescope.tui.render.kernels import kernel_table, metric_cell, with_gains, with_operators
from wavescope.tui.render.layout import FAINT, STRONG
from wavescope.tui.render.page import Block, Gap, Heading, Page, Picture, Prose, as_text
from wavescope.tui.render.system import notice_blocks, title_parts
from wavescope.tui.render.table import Col, Table
from wavescope.tui.render.tables import footnotes, metric_table
from wavescope.tui.views import VIEWS
from wavescope.tui.views import findings as findings_view
from wavescope.tui.views.pages import first_kernels, opening_view, view_page
from wavescope.tui.views.subject import Subject

PICTURE_HEIGHT = 20
# How many kernels are listed: at least, above metrics, on a tall screen, and in a document.
FEWEST, ABOVE_METRICS, ON_SCREEN, IN_DOCUMENT = 3, 6, 12, 20
MOST_FINDINGS = 8
# On a short screen, the advice of the run's first finding goes last, and that of the others early.
LATER_ADVICE, FIRST_ADVICE = 2, 9


def report_page(
    report: Report,
    subject: Subject,
    part: str | None,
    views: Sequence[str],
    limit: int | None,
    width: int,
    height: int | None,
    columns: Sequence[Metric] = (),
) -> Page:
    """`part` is kernels, findings or metrics. Without a height it is a document, which leaves nothing out."""
    opening = opening_view(report.profile)
    if part == "kernels":
        blocks = _with_columns(_kernels(report, limit), report, columns, height and width)
    elif part == "findings":
        found = findings(report.evaluator, report.selection)
        blocks = _cut(findings_view.finding_blocks(found), limit)
        if not height:
            for finding in found[:limit]:
                blocks += verdicts.finding_blocks(
                    replace(finding, title=f"{finding.title} ({finding.subject.label})")
                )
    elif part == "metrics":
        blocks = _metrics(report)
    elif not height:
        if not views and (report.profile.has_table("instructions") or opening not in ("", "run")):
            views = [opening or "code"]
        blocks = _document(report, subject, limit, width)
        blocks += _cut(_views(report, subject, views, width), limit)
        blocks += _metrics(report)
    elif views:
        blocks = [*_cut(_views(report, subject, views, width), limit), *_metrics(report)]
    elif report.tables:
        blocks = [_kernels(report, limit or ABOVE_METRICS), *_metrics(report)]
    elif opening not in ("", "run"):
        blocks = [*_launch_warnings(report), *_cut(_views(report, subject, [opening], width), limit)]
    else:
        # A bare trace has no summary to leave room for.
        usual = ON_SCREEN if opening == "run" else min(max(height // 4, ABOVE_METRICS), ON_SCREEN)
        most = limit or usual
        kernels = replace(_kernels(report, most), least=None if limit else FEWEST)
        blocks = [*_run(subject, width), kernels, run_saving(kernels), *_answer(report, subject, most, width)]
    title = " · ".join(filter(None, [*title_parts(report.profile), report.selection.describe()]))
    notices = notice_blocks(report.notices())
    page = Page(title, [*blocks, *([Heading("Warnings")] if notices and not height else []), *notices])
    # The shell's prompt needs the last line.
    return _with_fewer_kernels(page, width, height - 1) if height else page


def _with_fewer_kernels(page: Page, width: int, height: int) -> Page:
    """If all else has gone and the page is still too long, other kernels' rows go, and the launch stays."""
    table = next((each for each in page.tables if each.name == "kernels" and each.least), None)
    if not table or (excess := len(as_text(page, width, height)) - height) <= 0:
        return page
    shorter = replace(table, least=max(FEWEST - excess, 1))
    return replace(page, blocks=[shorter if block is table else block for block in page.blocks])


def _kernels(report: Report, most: int | None) -> Table:
    kernels = report.profile.selected_kernels(report.selection)
    table = kernel_table(kernels, triage(report.evaluator, report.selection), numbered=True)
    table = with_gains(table, report.evaluator, report.selection)
    table = with_operators(table, report.profile, report.selection) if report.profile.is_trace else table
    shown = [column for column in table.columns if table.frame[column.name][:most].count()]
    return replace(table, columns=shown, most=most)


def _with_columns(
    kernels: Table, report: Report, metrics: Sequence[Metric], width: int | None
) -> list[Block]:
    """With a width, the metrics follow the usual table in panels. Without one, they widen it."""
    if not metrics:
        return [kernels]
    values = report.evaluator.by_group(metrics, report.selection, ["kernel"]).rename({"kernel": "rank"})
    frame = kernels.frame.join(values, "rank", "left", maintain_order="left")
    columns = [Col(metric.key, metric.key, draw=metric_cell(metric, report.evaluator)) for metric in metrics]
    wide = replace(kernels, frame=frame, columns=[*kernels.columns, *columns], complete=True)
    if not width:
        return [wide]
    keys = [column for column in kernels.columns if column.name in ("rank", "label")]
    panels = replace(wide, columns=[*keys, *columns], rest=lambda rest: "").panels(width, ("rank", "label"))
    return [kernels, *(block for panel in panels for block in (Gap(), panel))]


def _cut(blocks: Sequence[Block], limit: int | None) -> list[Block]:
    return [replace(each, most=limit) if limit and isinstance(each, Table) else each for each in blocks]


def _subjects(report: Report, subject: Subject, view: str = "") -> list[Subject]:
    """The kernels named with -k, or else the hottest."""
    selected = [kernel.number for kernel in report.profile.selected_kernels(report.selection)]
    shown = selected if report.selection.kernels else first_kernels(report.profile, view, selected)[:1]
    scope = report.selection if view and VIEWS[view].lists_kernels else report.selection.of_kernels()
    return [replace(subject, scope=scope, number=number) for number in shown]


def _views(report: Report, subject: Subject, names: Sequence[str], width: int) -> list[Block]:
    return [
        block
        for place, own in enumerate(_subjects(report, subject, names[0]) if names else [])
        for name in names
        if not place or VIEWS[name].subject != "run"
        for block in view_page(name, own, width, PICTURE_HEIGHT).as_section()
    ]


def _launch_warnings(report: Report) -> list[Block]:
    """A page about code does not show what is wrong with its launches."""
    found = findings(report.evaluator, report.selection) if report.profile.ran else []
    warnings = [each for each in found if each.severity == "warn" and each.level == "kernel"]
    return [
        block
        for each in once_per_rule(warnings)
        for block in verdicts.finding_blocks(
            replace(each, title=f"{each.title} ({each.subject.label})"), keep=FIRST_ADVICE
        )
    ]


def _run(subject: Subject, width: int) -> list[Block]:
    """A trace's breakdown, what dominates it, and the findings about the whole run."""
    if not subject.profile.is_trace:
        return []
    from wavescope.metrics.analysis.run.summary import run_summary
    from wavescope.tui.render import run
    from wavescope.tui.views import steps

    if not (runs := run_summary(subject.profile, subject.scope)):
        return []
    blocks: list[Block] = [Picture([run.breakdown_line(runs, width)])]
    blocks.append(Prose(run.what_dominates(runs, bool(subject.scope.within)), STRONG))
    blocks += steps.summary_blocks(subject)
    for place, finding in enumerate(once_per_rule(findings(subject.evaluator, subject.scope, []))):
        # Someone who names a kernel wants its advice before the run's.
        keep = LATER_ADVICE if place or subject.scope.kernels else FIRST_ADVICE
        blocks += verdicts.finding_blocks(run.placed(finding, runs), keep=keep)
    return [*blocks, Gap(keep=6)]


def _summaries(subjects: Sequence[Subject], width: int) -> list[Block]:
    from wavescope.tui.views.summary import summary_blocks

    return [
        block
        for own in subjects
        for block in (Heading(f"{own.kernel} {own.timed_kernel().label}"), *summary_blocks(own, width))
    ]


def _answer(report: Report, subject: Subject, most: int, width: int) -> list[Block]:
    """The hottest kernel's summary and the other kernels' warnings. A bare trace gets a plan instead."""
    subjects = _subjects(report, subject)[:most]
    if report.selection.kernels:
        return _summaries(subjects, width)
    warnings = [
        each for each in findings_view.worthwhile(subject) if each.severity == "warn" and each.level != "run"
    ]
    if opening_view(report.profile) == "run":
        from wavescope.tui.views.run import plan_blocks

        more = Prose("More: --view run (gaps, operators, GEMM rates), groups or timeline.", FAINT)
        blocks, summarized = [*plan_blocks(subjects[0]), more], None
    else:
        blocks, summarized = _summaries(subjects, width), subjects[0].kernel
    if all(finding.kernel == summarized for finding in warnings):
        return blocks
    table = replace(findings_view.finding_table(warnings), most=MOST_FINDINGS, least=2)
    return [*blocks, Heading(f"{findings_view.TITLE} ({findings_view.NOTE})"), table]


def _document(report: Report, subject: Subject, limit: int | None, width: int) -> list[Block]:
    """Every finding, and the summary of each listed kernel about which something is known."""
    kernels = _kernels(report, limit or (None if report.selection.kernels else IN_DOCUMENT))
    by_kernel, listed = triage(report.evaluator, report.selection), kernels.frame["rank"][: kernels.most]
    telling = [
        n for n in listed if n == listed[0] or by_kernel[n].findings or by_kernel[n].cause.id != UNKNOWN
    ]
    subjects = [replace(subject, scope=subject.scope.of_kernels(), number=number) for number in telling]
    run = view_page("run", subject, width, 0).as_section() if report.profile.is_trace else []
    found = findings_view.finding_blocks(findings(report.evaluator, report.selection))
    listing: list[Block] = [Heading("Kernels"), kernels, run_saving(kernels)]
    return [*run, *listing, Heading("Findings"), *found, *_summaries(subjects, width)]


def _metrics(report: Report) -> list[Block]:
    if not report.tables:
        return []
    selected = report.profile.kernels_in(report.selection)
    count = numbers.counted(sum(kernel.dispatches for kernel in selected), "dispatch")
    over = selected[0].label if len(selected) == 1 else f"{len(selected)} kernels together (-k picks one)"
    per = report.evaluator.normalization.replace("_", " ")
    blocks: list[Block] = [Gap(), Prose(f"Metrics over {count} of {over}; counts are {per}.")]
    for table in report.tables:
        title = f"{table.id} {table.title}" if table.id[0].isdigit() else table.title
        blocks += [Gap(), Heading(title), metric_table(table.rows, report.results)]
        blocks += footnotes([report.results[row.metric.key] for row in table.rows], reasons=True)
    return blocks
