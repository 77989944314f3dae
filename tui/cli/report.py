"""`wavescope report`."""

from argparse import Namespace

from wavescope.metrics.evaluation import Evaluator
from wavescope.metrics.opening import every_counter, locate, open_profile, summary_counters
from wavescope.metrics.report import Report
from wavescope.tui.cli import inputs, output

SUMMARY_KERNELS = 6


def run(options: Namespace) -> int:
    wanted = every_counter if options.all else summary_counters
    profile = open_profile(locate(inputs.profile_path(options)), inputs.open_options(options), wanted)
    evaluator = Evaluator(profile, options.normal_unit)
    with_tables = (inputs.asks_for_tables(options) or options.format != "text") and not options.list_stats
    tables = inputs.tables(evaluator, options) if with_tables else []
    report = Report.build(evaluator, inputs.selection(profile, options), tables)
    if options.format == "json":
        output.print_json(report.document())
        return 0

    from wavescope.tui.render import numbers
    from wavescope.tui.render.report import report_lines

    numbers.configure(options.time_unit, options.decimal)
    limit = options.max_stat_num or (len(profile.kernels) if options.list_stats else SUMMARY_KERNELS)
    output.print_lines(report_lines(report, output.width(), limit, not options.list_stats, options.view))
    return 0
