"""`wavescope PATH`."""

import os
import sys
from argparse import Namespace
from functools import partial

from wavescope.tui.cli.process import afterwards


def is_wanted(options: Namespace) -> bool:
    """Whether the command opens the explorer. Textual draws on stderr."""
    if not (options.module == "explore" or getattr(options, "tui", False)):
        return False
    printed = (
        options.format != "text"
        or options.list_stats
        or options.table
        or options.output
        or options.fail_over is not None
    )
    capable = os.environ.get("TERM", "").lower() not in ("", "dumb", "unknown")
    return (
        not printed
        and capable
        and all(each and each.isatty() for each in (sys.stdin, sys.stdout, sys.stderr))
    )


def _forgive_stray_bytes() -> None:
    """Textual stops at input that is not UTF-8, such as an accent from a Latin-1 terminal."""
    import codecs

    from textual.drivers import linux_driver

    lenient = partial(codecs.getincrementaldecoder("utf-8"), errors="ignore")
    vars(linux_driver)["getincrementaldecoder"] = lambda encoding: lenient


def run(options: Namespace) -> int:
    if not is_wanted(options):
        from wavescope.tui.cli import report

        return report.run(options)

    from wavescope.tui.cli import terminal
    from wavescope.tui.explorer import loading
    from wavescope.tui.explorer.app import Explorer
    from wavescope.tui.render import numbers

    numbers.configure(options.time_unit, options.decimal)
    app = Explorer(partial(loading.start, options), options.ascii)
    _forgive_stray_bytes()
    terminal.end_on_signals(app.leave)
    terminal.end_on_hangup()
    error = app.run()
    # The explorer writes the cache while it is idle. Quitting does not wait for that.
    afterwards.clear()
    if failure := error or app.crash:
        raise failure
    return app.return_code or 0
