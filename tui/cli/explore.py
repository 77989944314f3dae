"""`wavescope PATH`."""

from functools import partial

from wavescope.tui.process import terminal
from wavescope.tui.process.lifetime import afterwards
from wavescope.tui.request import Request


def run(request: Request) -> int:
    if not (request.display.wants_explorer and terminal.is_interactive()):
        import wavescope.tui.cli.report as report

        return report.run(request)

    from wavescope.tui.explorer import loading
    from wavescope.tui.explorer.app import Explorer
    from wavescope.tui.render import numbers

    numbers.configure(request.display.time_unit, request.display.decimal)
    app = Explorer(partial(loading.start, request), request.display.ascii)
    terminal.end_on_signals(app.leave)
    terminal.end_on_hangup()
    error = app.run()
    # The explorer writes the cache while it is idle. Quitting does not wait for that.
    afterwards.clear()
    if failure := error or app.crash:
        raise failure
    return app.return_code or 0
