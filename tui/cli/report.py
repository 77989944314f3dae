"""`wavescope report`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import wavescope.tui.cli.output as output
from wavescope.arch.errors import InputError
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.export.report import Report
from wavescope.metrics.model.profile import places_of
from wavescope.metrics.outputs import check_target, write_file
from wavescope.tui import loading
from wavescope.tui.request import Display, Request
from wavescope.tui.views import EXPORTED_BY, TABLES

if TYPE_CHECKING:
    from rich.text import Text

FOR_READING = ("text", "markdown")
ONE_TABLE = ("csv", "parquet")


def run(request: Request) -> int:
    display = request.display
    if display.list_stats and display.table not in (None, "kernels"):
        raise InputError(f"--list-stats asks for the kernels, and --table for the {display.table}: drop one.")
    if request.inputs.baseline:
        return _compare(request)
    if request.subset.pair or display.fail_over is not None:
        raise InputError("--pair and --fail-over need a baseline: see `wavescope diff --help`.")
    table, target = _chosen_table(request.display), output.target_file(display.output)
    if display.format == "parquet" and not target:
        raise InputError("Parquet is not printed: name a file with -o FILE.")
    profile = loading.open_profile(request)
    places = places_of(profile) if target else []
    if target:
        check_target(target, places)
    evaluator = Evaluator(profile, display.normal_unit)
    by_default = display.format == "json" or request.subset.names_tables
    with_tables = table == "metrics" if table else by_default and not display.list_stats
    tables = loading.tables(evaluator, request) if with_tables else []
    report = Report.build(evaluator, loading.selection(profile, request), tables)
    if display.format in FOR_READING:
        from wavescope.tui.render import numbers

        numbers.configure(display.time_unit, display.decimal)
    if display.format == "text" and _has_own_text(table, request):
        output.deliver(_text(report, table, request), target, places)
    elif table:
        _write_table(report, table, request, places)
    elif display.format == "json":
        output.deliver(output.as_json(report.document(request.subset.all)), target, places)
        if display.view:
            print("wavescope: Left out --view: only text and Markdown hold pictures.", file=sys.stderr)
    else:
        output.deliver(_markdown(report, request), target, places)
    return 0


def _compare(request: Request) -> int:
    import wavescope.tui.cli.diff as diff

    if request.display.format == "parquet" or request.display.table not in (None, "kernels"):
        raise InputError(
            "A comparison is written as text, JSON, CSV or Markdown, and holds kernels and metrics. "
            "Drop --baseline to use Parquet or --table."
        )
    return diff.run(request)


def _chosen_table(display: Display) -> str | None:
    """The one table that is asked for, if it is not the whole report."""
    table = display.table
    if display.view and (table or display.format in ONE_TABLE):
        if display.view != (table or display.view[0],) or display.view[0] not in TABLES:
            raise InputError(
                "--view draws pictures, which a table cannot hold. "
                f"Drop it, and choose with --table: {', '.join(TABLES)}."
            )
        table = display.view[0]
    if not table and display.format in ONE_TABLE:
        return "kernels" if display.list_stats else "metrics"
    return table


def _has_own_text(table: str | None, request: Request) -> bool:
    if table == "kernels":
        return not request.subset.names_tables
    return table in (None, "metrics", "findings")


def _write_table(report: Report, table: str, request: Request, places: list[Path]) -> None:
    from wavescope.metrics.export.frames import table_heading
    from wavescope.tui.cli.printed.tables import export_table
    from wavescope.tui.render import tabular

    form = request.display.format
    # Nobody reads hundreds of columns, but a program may.
    takes_metrics = table in EXPORTED_BY and EXPORTED_BY[table].exports_metrics
    named = request.subset.names_tables
    wide = (named or form not in FOR_READING) if takes_metrics else named and table == "kernels"
    columns = loading.tables(report.evaluator, request) if wide else []
    batches, _, notices = export_table(table, report, columns)
    if table == "kernels":
        unread = ["name"] if form in FOR_READING else []
        batches = (frame.drop(unread)[: request.display.max_stat_num] for frame in batches)
    if form == "parquet" and (target := output.target_file(request.display.output)):
        write_file(target, partial(tabular.parquet, batches), places)
    elif form == "csv":
        output.deliver_bytes(tabular.csv_pieces(batches), request.display.output, places)
    else:
        about = table_heading(table, report, notices)
        width = None if output.target_file(request.display.output) else output.width()
        output.deliver(tabular.pieces(form, batches, about, width), request.display.output, places)
    if form != "json":
        output.warn(notices)


def _markdown(report: Report, request: Request) -> str:
    from wavescope.tui.cli.printed import markdown
    from wavescope.tui.cli.printed import report as render
    from wavescope.tui.views.pages import opening_view

    has_code = report.profile.only_code or report.profile.has_table("instructions")
    views = request.display.view or ([opening_view(report.profile) or "code"] if has_code else [])
    subjects = render.report_subjects(report, loading.view_choices(request), *views[:1])
    pictures = render.picture_lines(views, subjects, markdown.PICTURE_WIDTH)
    return markdown.document(report, request.display.max_stat_num, request.display.list_stats, pictures)


def _text(report: Report, table: str | None, request: Request) -> list["Text"]:
    from wavescope.metrics.analysis.ranking import all_findings
    from wavescope.tui.cli.printed import report as render
    from wavescope.tui.render.layout import wrap
    from wavescope.tui.render.system import notice_lines
    from wavescope.tui.views import findings
    from wavescope.tui.views.pages import opening_view

    width, limit = output.width(), request.display.max_stat_num
    view = request.display.view[0] if request.display.view else opening_view(report.profile)
    subjects = render.report_subjects(report, loading.view_choices(request), view)
    if request.display.list_stats or table == "kernels":
        lines = render.kernel_lines(report, width, limit)
    elif table == "findings":
        found = all_findings(
            report.evaluator, report.selection, report.profile.selected_kernels(report.selection)
        )
        lines = findings.finding_table(found, width).lines() if found else wrap("No findings.", width)
    elif table == "metrics":
        lines = render.table_lines(report, width)[1:]
    elif request.display.view:
        lines = render.picture_lines(request.display.view, subjects, width)
    elif report.tables:
        lines = render.kernel_lines(report, width, limit or render.LISTED_KERNELS)
        lines += render.table_lines(report, width)
    elif view == "run" and not request.subset.kernel:
        return render.trace_lines(report, subjects[0], (width, output.height()), limit)
    elif view and view != "run":
        lines = render.picture_lines([view], subjects, width)
    else:
        return render.answer_lines(report, subjects, (width, output.height()), limit)
    return [*lines, *notice_lines(report.notices(), width)]
