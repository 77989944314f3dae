"""`wavescope diff`."""

import sys
from argparse import Namespace
from contextlib import suppress

from wavescope.arch.errors import InputError
from wavescope.metrics.compare.comparison import Comparison, Side
from wavescope.metrics.compare.diff import Diff, chosen_pairs
from wavescope.metrics.evaluation import Evaluator
from wavescope.metrics.files import places_of
from wavescope.metrics.names import printable
from wavescope.metrics.opening import locate
from wavescope.tui.cli import inputs, output, process


def run(options: Namespace) -> int:
    output.settle_format(options)
    if options.format == "parquet":
        raise InputError("A comparison can be written as text, CSV, Markdown or JSON, not as Parquet.")
    base = inputs.opened(locate(options.baseline), options, more_passes=False)
    new = inputs.opened(locate(inputs.profile_path(options)), options)
    sides = [
        Side(Evaluator(profile, options.normal_unit), inputs.scope(profile, options))
        for profile in (base, new)
    ]
    comparison = Comparison(sides[0], sides[1], chosen_pairs(base, new, options.pair))
    tables = inputs.tables(sides[1].evaluator, options) if not options.list_stats else []
    diff = Diff(comparison, options.kernel, [row.metric for table in tables for row in table.rows])
    if options.fail_over is not None and not diff.judged():
        untimed = any(pair.base and pair.new and pair.time.pct is None for pair in diff.pairs)
        way = "Record both with timestamps" if untimed else "--pair BASE NEW pairs kernels whose names differ"
        raise InputError(
            f"--fail-over has nothing to judge: no selected kernel has durations on both sides. {way}."
        )
    slower = diff.regressions(options.fail_over) if options.fail_over is not None else []
    try:
        write(diff, options)
        sys.stdout.flush()
    except BrokenPipeError:
        # The verdict must outlive a reader that has seen enough.
        process.release_stdout()
    with suppress(BrokenPipeError):
        for pair in slower:
            message = f"{pair.kernel.label} is {pair.time.pct:.1f}% slower (limit {options.fail_over:g}%)"
            print("wavescope:", printable(message), file=sys.stderr)
    return int(bool(slower))


def write(diff: Diff, options: Namespace) -> None:
    files = places_of(diff.comparison.base.profile, diff.comparison.new.profile)
    if options.format == "json":
        output.deliver(output.as_json(diff.document()), options.output, files)
        return
    from wavescope.tui.render import diff as render
    from wavescope.tui.render import numbers

    numbers.configure(options.time_unit, options.decimal)
    limit = options.max_stat_num or (len(diff.pairs) if options.list_stats else None)
    extent = limit, inputs.asks_for_tables(options), not options.list_stats
    if options.format == "text":
        output.deliver(render.text_lines(diff, output.width(), *extent), options.output, files)
    else:
        text = render.csv(diff) if options.format == "csv" else render.markdown(diff, *extent)
        output.deliver(text, options.output, files)
