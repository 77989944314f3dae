"""`wavescope sweep`."""

from functools import partial

from wavescope.arch.errors import InputError, Notice, first_few
from wavescope.metrics import sweeps
from wavescope.metrics.compare.sweep import Run, first_timed, sweep_document, sweep_frame
from wavescope.metrics.outputs import check_target, write_file
from wavescope.tui import loading
from wavescope.tui.cli import output
from wavescope.tui.cli.records import SweepRequest


def run(request: SweepRequest) -> int:
    display, target = request.display, output.target_file(request.display.output)
    if display.format == "parquet" and not target:
        raise InputError("Parquet is not printed: name a file with -o FILE.")
    found = sweeps.find_runs(request.paths)
    places = [*sweeps.places_of_runs(found), *loading.other_inputs(request)] if target else []
    if target:
        check_target(target, places)
    runs = sweeps.measure_all(found, loading.sweep_question(request))
    if all(each.error for each in runs):
        raise InputError(runs[0].error)
    if display.format == "json":
        output.deliver(output.as_json(sweep_document(runs)), target, places)
        return 0
    from wavescope.tui.render import numbers, tabular
    from wavescope.tui.render.layout import STRONG, wrap
    from wavescope.tui.render.sweep import run_names, sweep_table
    from wavescope.tui.render.system import notice_lines

    numbers.configure(display.time_unit, display.decimal)
    notices = _notices(runs, run_names(runs))
    if display.format == "text":
        width = output.width()
        page = sweep_table(runs, first_timed(runs), width)
        output.deliver(
            [*wrap(page.title, width, STRONG), *page.lines(), *notice_lines(notices, width)], target, places
        )
        return 0
    frame = sweep_frame(runs)
    if target and display.format == "parquet":
        write_file(target, partial(tabular.parquet, [frame]), places)
    else:
        unread = ["kernel", "likely"] if display.format == "markdown" else []
        output.deliver(tabular.pieces(display.format, [frame.drop(unread)]), target, places)
    output.warn(notices)
    return 0


def _notices(runs: list[Run], names: list[str]) -> list[Notice]:
    """Each kind of warning once, and each different error, with the runs that have it."""
    kinds: dict[tuple[str, str], dict[str, str]] = {}
    for each, name in zip(runs, names, strict=True):
        for code, message in [Notice("damaged-file", each.error)] if each.error else each.notices:
            apart = each.error or message in each.unknown.values()
            kind = code, message.replace(str(each.path), "") if apart else ""
            kinds.setdefault(kind, {}).setdefault(name, message)
    return [
        Notice(code, f"{first_few(list(own))}: {next(iter(own.values()))}")
        for (code, _), own in kinds.items()
    ]
