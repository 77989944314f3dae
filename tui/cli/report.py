"""`wavescope report`."""

import sys
from functools import partial
from typing import TYPE_CHECKING

import wavescope.tui.cli.output as output
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.export.report import Report
from wavescope.metrics.model.profile import places_of
from wavescope.metrics.outputs import check_target
from wavescope.tui import loading
from wavescope.tui.request import Display, Request
from wavescope.tui.views import TABLES

if TYPE_CHECKING:
    from wavescope.tui.render.formats import Rows
    from wavescope.tui.render.page import Page

FOR_READING = ("text", "markdown")
ONE_TABLE = ("csv", "parquet")
DOCUMENT_WIDTH = 100
# The flags that only a view can honour.
VIEW_FLAGS = ("mem_level", "roofline_data_type", "source", "tuning")


def run(request: Request) -> int:
    display = request.display
    if display.list_stats and display.table not in (None, "kernels"):
        raise InputError(f"--list-stats asks for the kernels, and --table for the {display.table}: drop one.")
    if request.inputs.baseline:
        import wavescope.tui.cli.diff as diff

        return diff.run(request)
    if request.subset.pair or display.fail_over is not None:
        raise InputError("--pair and --fail-over need a baseline: see `wavescope diff --help`.")
    table, target = _chosen_table(display), output.target_file(display.output)
    if display.format == "parquet" and not target:
        raise InputError(output.PARQUET_NEEDS_A_FILE)
    profile = loading.open_profile(request)
    places = places_of(profile) if target else []
    if target:
        check_target(target, places)
    evaluator = Evaluator(profile, display.normal_unit)
    by_default = display.format == "json" or request.subset.names_tables
    with_tables = table == "metrics" if table else by_default and not display.list_stats
    tables = loading.tables(evaluator, request) if with_tables else []
    report = Report.build(evaluator, loading.selection(profile, request), tables)
    write = partial(output.write, form=display.format, target=target, keep_out=places)
    output.set_numbers(display)
    if display.format in FOR_READING and _has_own_page(table, request):
        write(_page(report, table, request), one_screen=_is_brief(report, table, display))
    elif table:
        rows, notices = _rows(report, table, request)
        write(rows)
        output.warn([] if display.format == "json" else notices)
    else:
        write(report.document(request.subset.all))
    return 0


def _chosen_table(display: Display) -> str | None:
    """The one table that is asked for, if it is not the whole report."""
    table = display.table
    if display.view and (table or display.list_stats or display.format not in FOR_READING):
        if display.list_stats or display.view != (table or display.view[0],) or display.view[0] not in TABLES:
            raise InputError(
                "--view draws pictures, which only a whole report in text or Markdown can hold. "
                f"Drop it, and choose with --table: {', '.join(TABLES)}."
            )
        table = display.view[0]
    if not table and display.format in ONE_TABLE:
        table = "kernels" if display.list_stats else "metrics"
    for flag in VIEW_FLAGS if table or display.list_stats or display.format == "json" else ():
        if getattr(display, flag):
            raise InputError(
                f"--{flag.replace('_', '-')} changes a view, which only a whole report in text or Markdown "
                "can hold. Drop it."
            )
    return table


def _has_own_page(table: str | None, request: Request) -> bool:
    if table == "kernels":
        return not request.subset.names_tables
    # Markdown has the room for all that is known of each finding.
    return table in (None, "metrics") or (table == "findings" and request.display.format == "text")


def _is_brief(report: Report, table: str | None, display: Display) -> bool:
    """Whether it is the first answer, which should fit one screen."""
    asks_for_more = table or display.list_stats or display.view or report.tables
    return not (asks_for_more or report.selection.kernels[1:])


def _page(report: Report, table: str | None, request: Request) -> "Page":
    from wavescope.tui.views.report import report_page
    from wavescope.tui.views.subject import Subject

    display, is_text = request.display, request.display.format == "text"
    metric = next((row.metric for each in report.tables for row in each.rows), None)
    choices = loading.view_choices(request)
    # Markdown and -o files hold no source text at all, so only stdout matters here.
    subject = Subject(
        report.evaluator,
        report.selection,
        None,
        metric,
        choices,
        printed=True,
        on_terminal=sys.stdout.isatty(),
    )
    size = (output.width(), output.height()) if is_text else (DOCUMENT_WIDTH, None)
    part = "kernels" if display.list_stats else table
    return report_page(report, subject, part, display.view, display.max_stat_num, *size)


def _rows(report: Report, table: str, request: Request) -> tuple["Rows", list[Notice]]:
    """The table that --table names, with the report's warnings and its own."""
    from wavescope.metrics.evaluate.result import doubts
    from wavescope.metrics.export import frames, tables
    from wavescope.tui.render.formats import Rows

    evaluator, selection, for_reading = (
        report.evaluator,
        report.selection,
        request.display.format in FOR_READING,
    )
    # Nobody reads hundreds of columns, but a program may.
    wide = request.subset.names_tables or (table == "dispatches" and not for_reading)
    columns = loading.tables(evaluator, request) if wide and table != "metrics" else []
    metrics = [row.metric for each in columns for row in each.rows]
    batches = (
        [frames.metric_frame(report)]
        if table == "metrics"
        else tables.batches(table, evaluator, selection, metrics)
    )
    if table == "kernels":
        unread = ["name", "bound", "bound_pct"] if for_reading else []
        batches = (frame.drop(unread)[: request.display.max_stat_num] for frame in batches)
    notices = [
        *report.notices(),
        *doubts(evaluator.values(metrics, selection)),
        *tables.notices(table, evaluator),
    ]
    return Rows(batches, frames.table_heading(table, report, notices)), notices
