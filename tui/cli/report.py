"""`wavescope report`."""

import sys
from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING

from wavescope.arch.errors import InputError
from wavescope.metrics.evaluation import Evaluator
from wavescope.metrics.files import check_target, places_of, write_file
from wavescope.metrics.opening import locate
from wavescope.metrics.report import Report
from wavescope.tui.cli import inputs, output
from wavescope.tui.cli.flags import TABLES

if TYPE_CHECKING:
    from rich.text import Text

FOR_READING = ("text", "markdown")
ONE_TABLE = ("csv", "parquet")


def run(options: Namespace) -> int:
    output.settle_format(options)
    if options.list_stats and options.table not in (None, "kernels"):
        raise InputError(f"--list-stats asks for the kernels, and --table for the {options.table}: drop one.")
    if options.baseline:
        return _compare(options)
    if options.pair or options.fail_over is not None:
        raise InputError("--pair and --fail-over need a baseline: see `wavescope diff --help`.")
    table, target = _table(options), output.file_named(options.output)
    if options.format == "parquet" and not target:
        raise InputError("Parquet is not printed: name a file with -o FILE.")
    profile = inputs.opened(locate(inputs.profile_path(options)), options)
    places = places_of(profile)
    if target:
        check_target(target, places)
    evaluator = Evaluator(profile, options.normal_unit)
    by_default = options.format == "json" or inputs.asks_for_tables(options)
    with_tables = table == "metrics" if table else by_default and not options.list_stats
    tables = inputs.tables(evaluator, options) if with_tables else []
    report = Report.build(evaluator, inputs.selection(profile, options), tables)
    if options.format in FOR_READING:
        from wavescope.tui.render import numbers

        numbers.configure(options.time_unit, options.decimal)
    if options.format == "text" and _has_own_text(table, options):
        output.deliver(_text(report, table, options), target, places)
    elif table:
        _write_table(report, table, options)
    elif options.format == "json":
        output.deliver(output.as_json(report.document()), target, places)
        if options.view:
            print("wavescope: Left out --view: only text and Markdown hold pictures.", file=sys.stderr)
    else:
        output.deliver(_markdown(report, options), target, places)
    return 0


def _compare(options: Namespace) -> int:
    from wavescope.tui.cli import diff

    if options.format == "parquet" or options.table not in (None, "kernels"):
        raise InputError(
            "A comparison is written as text, JSON, CSV or Markdown, and holds kernels and metrics. "
            "Drop --baseline to use Parquet or --table."
        )
    options.list_stats |= options.table == "kernels"
    return diff.run(options)


def _table(options: Namespace) -> str | None:
    """The one table that is asked for, if it is not the whole report."""
    table: str | None = options.table
    if options.view and (table or options.format in ONE_TABLE):
        if options.view != [table or options.view[0]] or options.view[0] not in TABLES:
            raise InputError(
                "--view draws pictures, which a table cannot hold. "
                f"Drop it, and choose with --table: {', '.join(TABLES)}."
            )
        table = options.view[0]
    if not table and options.format in ONE_TABLE:
        return "kernels" if options.list_stats else "metrics"
    return table


def _has_own_text(table: str | None, options: Namespace) -> bool:
    if table == "kernels":
        return not inputs.asks_for_tables(options)
    return table in (None, "metrics", "findings")


def _write_table(report: Report, table: str, options: Namespace) -> None:
    from wavescope.metrics.frames import table_batches, table_heading, table_notices
    from wavescope.tui.render import tabular

    form, places = options.format, places_of(report.profile)
    # Nobody reads hundreds of columns, but a program may.
    every_metric = table == "dispatches" and form not in FOR_READING
    wide = table in ("kernels", "dispatches") and (every_metric or inputs.asks_for_tables(options))
    columns = inputs.tables(report.evaluator, options) if wide else []
    batches = table_batches(table, report, columns)
    if table == "kernels":
        unread = ["name"] * (form in FOR_READING)
        batches = (frame.drop(unread)[: options.max_stat_num] for frame in batches)
    notices = table_notices(table, report, columns)
    if form == "parquet" and (target := output.file_named(options.output)):
        write_file(target, partial(tabular.parquet, batches), places)
    else:
        about = table_heading(table, report, notices)
        output.deliver(tabular.pieces(form, batches, about), options.output, places)
    if form != "json":
        output.warn(notices)


def _markdown(report: Report, options: Namespace) -> str:
    from wavescope.tui.render import markdown
    from wavescope.tui.render import report as render

    described = render.subjects(report, inputs.choices(options) | {"printed": True})
    pictures = render.picture_lines(options.view, described, markdown.PICTURE_WIDTH)
    return markdown.document(report, options.max_stat_num, options.list_stats, pictures)


def _text(report: Report, table: str | None, options: Namespace) -> list["Text"]:
    from wavescope.metrics.samples import only_samples
    from wavescope.metrics.triage.judge import triage
    from wavescope.tui.render import report as render
    from wavescope.tui.render.layout import wrap
    from wavescope.tui.render.pictures import findings
    from wavescope.tui.render.system import notice_lines

    width, limit = output.width(), options.max_stat_num
    described = render.subjects(report, inputs.choices(options) | {"printed": True})
    if options.list_stats or table == "kernels":
        lines = render.kernel_lines(report, width, limit)
    elif table == "findings":
        found = triage(report.evaluator, report.selection).ranked(render.listed_kernels(report))
        lines = findings.table(found, width).lines() if found else wrap("No findings.", width)
    elif table == "metrics":
        lines = render.table_lines(report, width)[1:]
    elif options.view:
        lines = render.picture_lines(options.view, described, width)
    elif report.tables:
        lines = render.kernel_lines(report, width, limit or render.LISTED_KERNELS)
        lines += render.table_lines(report, width)
    elif only_samples(report.profile):
        lines = render.picture_lines(["samples"], described, width)
    else:
        return render.answer_lines(report, described, (width, output.height()), limit)
    return [*lines, *notice_lines(report.notices(), width)]
