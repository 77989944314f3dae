"""`wavescope PATH`."""

import sys
from argparse import Namespace
from functools import partial

from wavescope.tui.cli.process import afterwards


def run(options: Namespace) -> int:
    printed = (
        options.format != "text"
        or options.list_stats
        or options.table
        or options.output
        or options.fail_over is not None
    )
    if printed or not (sys.stdout.isatty() and sys.stdin.isatty()):
        from wavescope.tui.cli import report

        return report.run(options)

    from wavescope.tui.explorer import loading
    from wavescope.tui.explorer.app import Explorer
    from wavescope.tui.render import numbers

    numbers.configure(options.time_unit, options.decimal)
    app = Explorer(partial(loading.start, options))
    error = app.run()
    # The explorer writes the cache while it is idle. Quitting does not wait for that.
    afterwards.clear()
    if error:
        raise error
    return app.return_code or 0
