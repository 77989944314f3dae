"""`wavescope sweep`."""

from functools import partial

from wavescope.arch.errors import InputError
from wavescope.metrics import sweeps
from wavescope.metrics.compare.sweep import first_timed, sweep_document
from wavescope.metrics.outputs import check_target
from wavescope.tui import loading
from wavescope.tui.cli import output
from wavescope.tui.cli.records import SweepRequest


def run(request: SweepRequest) -> int:
    display, target = request.display, output.target_file(request.display.output)
    if display.format == "parquet" and not target:
        raise InputError(output.PARQUET_NEEDS_A_FILE)
    found = sweeps.find_runs(request.paths)
    places = [*sweeps.places_of_runs(found), *loading.other_inputs(request)] if target else []
    if target:
        check_target(target, places)
    runs = sweeps.measure_all(found, loading.sweep_question(request))
    if all(each.error for each in runs):
        raise InputError(runs[0].error)
    write = partial(output.write, form=display.format, target=target, keep_out=places)
    output.set_numbers(display)
    if display.format == "json":
        write(sweep_document(runs))
        return 0
    from wavescope.tui.views import sweep as view

    if display.format in ("csv", "parquet"):
        write(view.run_table(runs, first_timed(runs), None))
        output.warn(view.notices(runs))
    else:
        write(
            view.printed_page(runs, first_timed(runs), output.width() if display.format == "text" else None)
        )
    return 0
