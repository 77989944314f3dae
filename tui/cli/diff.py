"""`wavescope diff`."""

import sys
from contextlib import suppress
from functools import partial

import wavescope.tui.cli.output as output
from wavescope.arch.errors import InputError
from wavescope.metrics.compare.comparison import Comparison, Side
from wavescope.metrics.compare.diff import Diff, chosen_pairs
from wavescope.metrics.compare.frames import flat_frame
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.export import flat
from wavescope.metrics.model.profile import places_of
from wavescope.metrics.names.symbols import printable
from wavescope.tui import loading
from wavescope.tui.cli.honoured import refuse_for_comparison
from wavescope.tui.process import lifetime
from wavescope.tui.request import Display, Request


def run(request: Request) -> int:
    subset, display = request.subset, request.display
    _refuse_unusable_flags(request)
    comparison = _compare(request)
    tables = [] if _lists_kernels(display) else loading.tables(comparison.new.evaluator, request)
    named = subset.kernel
    if not named and comparison.base.profile is comparison.new.profile:
        named = tuple(map(str, chosen_pairs(comparison.base.profile, comparison.new.profile, subset.pair)))
    diff = Diff(comparison, named, [row.metric for table in tables for row in table.rows])
    faults = [] if display.fail_over is None else _faults(diff, display.fail_over)
    try:
        _write(diff, request)
        sys.stdout.flush()
    except BrokenPipeError:
        # The exit status must still give the verdict when a reader such as `head` stops early.
        lifetime.release_stdout()
    with suppress(BrokenPipeError):
        for fault in faults:
            print("wavescope:", printable(fault), file=sys.stderr)
    return int(bool(faults))


def _faults(diff: Diff, limit: float) -> list[str]:
    """Why --fail-over trips, if it does."""
    if diff.comparison.of_builds:
        return [fault.sentence for fault in diff.build_faults(limit)]
    steps, pairs = diff.regressions(limit)
    slower = [(f"a {name}", time) for name, time in steps.items()]
    slower += [(pair.kernel.label, pair.time) for pair in pairs]
    return [f"{name} is {time.pct:.1f}% slower (limit {limit:g}%)" for name, time in slower]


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


def _refuse_unusable_flags(request: Request) -> None:
    display = request.display
    if display.format == "parquet" or display.table not in (None, "kernels"):
        raise InputError(
            "A comparison is written as text, JSON, CSV or Markdown, and holds kernels and metrics. "
            "Parquet and --table need one profile."
        )
    refuse_for_comparison(request)
    if _lists_kernels(display) and request.subset.names_tables:
        raise InputError(
            "--list-stats prints only the kernels, and -b, --set and --all add metrics: drop one."
        )


def _write(diff: Diff, request: Request) -> None:
    display, limit = request.display, request.display.max_stat_num
    files = places_of(diff.comparison.base.profile, diff.comparison.new.profile) if display.output else []
    write = partial(output.write, form=display.format, target=display.output, keep_out=files)
    output.set_numbers(display)
    if display.format == "json":
        write(diff.document(limit))
    elif display.format == "csv":
        rows = flat_frame(diff, limit)
        write(flat.csv(rows.filter(kind="kernel") if _lists_kernels(display) else rows))
        output.warn(diff.notices())
    else:
        from wavescope.tui.views.changes import diff_page, with_answer_in_view

        page = diff_page(diff, limit, request.subset.names_tables, _lists_kernels(display))
        on_screen = (
            display.format == "text" and not output.target_file(display.output) and sys.stdout.isatty()
        )
        if on_screen and not _lists_kernels(display):
            page = with_answer_in_view(page, diff, output.width(), output.height())
        write(page)
