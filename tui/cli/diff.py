"""`wavescope diff`."""

import sys
from contextlib import suppress

import wavescope.tui.cli.output as output
from wavescope.arch.errors import InputError
from wavescope.metrics.compare.comparison import Comparison, Side
from wavescope.metrics.compare.diff import Diff, chosen_pairs
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import places_of
from wavescope.metrics.names.symbols import printable
from wavescope.tui import loading
from wavescope.tui.process import lifetime
from wavescope.tui.request import Display, Request


def run(request: Request) -> int:
    subset, display = request.subset, request.display
    if display.format == "parquet":
        raise InputError("A comparison can be written as text, CSV, Markdown or JSON, not as Parquet.")
    comparison = _compare(request)
    tables = [] if _lists_kernels(display) else loading.tables(comparison.new.evaluator, request)
    named = subset.kernel
    if not named and comparison.base.profile is comparison.new.profile:
        named = tuple(map(str, chosen_pairs(comparison.base.profile, comparison.new.profile, subset.pair)))
    diff = Diff(comparison, named, [row.metric for table in tables for row in table.rows])
    if display.fail_over is not None and not diff.checked_pairs():
        untimed = any(pair.base and pair.new and pair.time.pct is None for pair in diff.pairs)
        way = "Record both with timestamps" if untimed else "--pair BASE NEW pairs kernels whose names differ"
        raise InputError(
            f"--fail-over has nothing to judge: no selected kernel has durations on both sides. {way}."
        )
    slower = diff.regressions(display.fail_over) if display.fail_over is not None else []
    try:
        _write(diff, request)
        sys.stdout.flush()
    except BrokenPipeError:
        # The exit status must still give the verdict when a reader such as `head` stops early.
        lifetime.release_stdout()
    with suppress(BrokenPipeError):
        for pair in slower:
            message = f"{pair.kernel.label} is {pair.time.pct:.1f}% slower (limit {display.fail_over:g}%)"
            print("wavescope:", printable(message), file=sys.stderr)
    return int(bool(slower))


def _compare(request: Request) -> Comparison:
    one_run = request.inputs.baseline == request.inputs.path and request.subset.pair
    base = loading.open_profile(request) if one_run else loading.open_baseline(request)
    new = base if one_run else loading.open_profile(request)
    scopes = loading.baseline_scope(base, request), loading.scope(new, request)
    pairs = chosen_pairs(base, new, request.subset.pair)
    if not pairs and request.subset.baseline_dispatch is not None:
        # Dispatches of one kernel on each side are meant to be compared, whatever the kernels' names.
        before, after = base.kernels_in(scopes[0]), new.kernels_in(scopes[1])
        pairs = {after[0].number: before[0].number} if len(before) == len(after) == 1 else {}
    unit = request.display.normal_unit
    return Comparison(Side(Evaluator(base, unit), scopes[0]), Side(Evaluator(new, unit), scopes[1]), pairs)


def _lists_kernels(display: Display) -> bool:
    return display.list_stats or display.table == "kernels"


def _write(diff: Diff, request: Request) -> None:
    display = request.display
    files = places_of(diff.comparison.base.profile, diff.comparison.new.profile) if display.output else []
    if display.format == "json":
        output.deliver(output.as_json(diff.document()), display.output, files)
        return
    from wavescope.tui.cli.printed import diff as render
    from wavescope.tui.render import numbers

    numbers.configure(display.time_unit, display.decimal)
    limit = display.max_stat_num or (len(diff.pairs) if _lists_kernels(display) else None)
    extent = limit, request.subset.names_tables, not _lists_kernels(display)
    if display.format == "text":
        output.deliver(render.text_lines(diff, output.width(), *extent), display.output, files)
    else:
        text = render.csv(diff) if display.format == "csv" else render.markdown(diff, *extent)
        output.deliver(text, display.output, files)
