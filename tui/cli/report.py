"""`wavescope report`."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import wavescope.tui.cli.output as output
from wavescope.arch.catalogue.metrics import Metric
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.export.report import Report
from wavescope.metrics.model.profile import Profile, places_of
from wavescope.metrics.outputs import check_target
from wavescope.tui import loading
from wavescope.tui.cli.honoured import FOR_READING, settled
from wavescope.tui.request import Display, Request

if TYPE_CHECKING:
    from wavescope.tui.render.formats import Rows
    from wavescope.tui.render.page import Page

DOCUMENT_WIDTH = 100


def run(request: Request) -> int:
    if request.inputs.baseline:
        import wavescope.tui.cli.diff as diff

        return diff.run(request)
    if request.subset.pair or request.display.fail_over is not None:
        raise InputError("--pair and --fail-over need a baseline: see `wavescope diff --help`.")
    request = settled(request)
    display = request.display
    table, target = display.table, output.target_file(display.output)
    if display.format == "parquet" and not target:
        raise InputError(output.PARQUET_NEEDS_A_FILE)
    profile = loading.open_profile(request)
    if target:
        check_target(target, places_of(profile))
    evaluator = Evaluator(profile, display.normal_unit)
    by_default = request.subset.names_tables or (display.format == "json" and not display.list_stats)
    with_tables = table == "metrics" if table else by_default
    tables = loading.tables(evaluator, request) if with_tables else []
    report = Report.build(evaluator, loading.selection(profile, request), tables)
    write = partial(output.write, form=display.format, target=target, keep_out=_places_by_then(profile))
    output.set_numbers(display)
    if _asks_for_brief(report, table, display):
        from wavescope.tui.views.brief import brief_page
        from wavescope.tui.views.subject import Subject

        scope, [number] = report.selection.of_kernels(), report.selection.kernels
        write(brief_page(Subject(evaluator, scope, number, printed=True)))
    elif display.format in FOR_READING and table in (None, "metrics", "kernels", "findings"):
        write(_page(report, table, request), one_screen=_is_first_answer(report, table, display))
    elif table:
        rows, notices = _rows(report, table, request)
        write(rows)
        output.warn([] if display.format == "json" else notices)
    else:
        document = report.document(request.subset.all)
        write(document)
    return 0


def _places_by_then(profile: Profile) -> Iterator[Path]:
    """Drawing a page may read source files, so these are listed only as the output is written."""
    yield from places_of(profile)


def _metric_columns(report: Report, request: Request) -> list[Metric]:
    """Nobody reads hundreds of columns, but a program may, so its dispatches have them all by default."""
    table, for_programs = request.display.table, request.display.format not in FOR_READING
    is_wide = request.subset.names_tables or (table == "dispatches" and for_programs)
    chosen = loading.tables(report.evaluator, request) if is_wide and table != "metrics" else []
    return list({row.metric.key: row.metric for each in chosen for row in each.rows}.values())


def _asks_for_brief(report: Report, table: str | None, display: Display) -> bool:
    """Whether it is Markdown about one kernel, with no flag that asks for more."""
    is_plain = _is_first_answer(report, table, display) and not display.max_stat_num
    return display.format == "markdown" and bool(report.selection.kernels) and is_plain


def _is_first_answer(report: Report, table: str | None, display: Display) -> bool:
    """That should fit one screen."""
    asks_for_more = table or display.view or report.tables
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
    width, height = (output.width(), output.height()) if is_text else (DOCUMENT_WIDTH, None)
    columns = _metric_columns(report, request) if table == "kernels" else []
    return report_page(report, subject, table, display.view, display.max_stat_num, width, height, columns)


def _rows(report: Report, table: str, request: Request) -> tuple["Rows", list[Notice]]:
    """The table that --table names, with the report's warnings and its own."""
    from wavescope.metrics.evaluate.result import doubts, noted
    from wavescope.metrics.export import frames, tables
    from wavescope.tui.render.formats import Rows

    evaluator, selection, metrics = report.evaluator, report.selection, _metric_columns(report, request)
    batches = (
        [frames.metric_frame(report)]
        if table == "metrics"
        else tables.batches(table, evaluator, selection, metrics)
    )
    if limit := request.display.max_stat_num:
        batches = tables.first_rows(batches, limit)
    values = evaluator.values(metrics, selection)
    notices = [
        *report.notices(),
        *doubts(values),
        *noted(values),
        *tables.notices(table, evaluator),
    ]
    rows = Rows(batches, frames.table_heading(table, report, notices))
    if request.display.format in FOR_READING:
        from wavescope.tui.views.tables import readable

        rows = rows._replace(layout=partial(readable, table), if_empty=tables.why_empty(table))
    return rows, notices
