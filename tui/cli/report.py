"""`wavescope report`."""

from argparse import Namespace
from typing import TYPE_CHECKING

from wavescope.arch.errors import InputError
from wavescope.metrics.evaluation import Evaluator
from wavescope.metrics.opening import locate
from wavescope.metrics.report import Report
from wavescope.tui.cli import inputs, output

if TYPE_CHECKING:
    from rich.text import Text


def run(options: Namespace) -> int:
    if options.baseline:
        from wavescope.tui.cli import diff

        return diff.run(options)
    if options.pair or options.fail_over is not None:
        raise InputError("--pair and --fail-over need a baseline: see `wavescope diff --help`.")
    profile = inputs.opened(locate(inputs.profile_path(options)), options)
    evaluator = Evaluator(profile, options.normal_unit)
    with_tables = (inputs.asks_for_tables(options) or options.format != "text") and not options.list_stats
    tables = inputs.tables(evaluator, options) if with_tables else []
    report = Report.build(evaluator, inputs.selection(profile, options), tables)
    if options.format == "json":
        output.print_json(report.document())
    else:
        output.print_lines(_text(report, options))
    return 0


def _text(report: Report, options: Namespace) -> list["Text"]:
    from wavescope.metrics.samples import only_samples
    from wavescope.tui.render import numbers
    from wavescope.tui.render import report as render
    from wavescope.tui.render.system import notice_lines

    numbers.configure(options.time_unit, options.decimal)
    width, limit = output.width(), options.max_stat_num
    described = render.subjects(report, inputs.choices(options) | {"printed": True})
    if options.list_stats:
        lines = render.kernel_lines(report, width, limit)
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
