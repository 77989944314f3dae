"""The command line. Polars and Textual are imported only by the command that needs them."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module

from wavescope.arch.errors import InputError
from wavescope.tui.cli import charset, output, process
from wavescope.tui.cli.parser import parse
from wavescope.tui.cli.status import showing_progress


def _command(arguments: Sequence[str], prepare: Callable[[Namespace], None]) -> int:
    try:
        options = parse(arguments)
    except SystemExit:  # how argparse ends --help and --version
        return 0
    prepare(options)
    # Formats for programs stay UTF-8.
    output.use_ascii(getattr(options, "ascii", False) and output.chosen_format(options) == "text")
    with showing_progress():
        status: int = import_module(f"wavescope.tui.cli.{options.module}").run(options)
    return status


def run(
    arguments: Sequence[str],
    answered: Callable[[], None] = lambda: None,
    prepare: Callable[[Namespace], None] = lambda options: None,
) -> int:
    """Run one command and return its exit status. `answered` is called once its output is complete."""
    try:
        status = _command(arguments, prepare)
        sys.stdout.flush()
        answered()
        process.finish()
        return status
    except InputError as error:
        from wavescope.metrics.names import printable

        print("wavescope:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        return 2
    except BrokenPipeError:
        return 0
    except OSError as error:  # such as a full disk under redirected output
        from wavescope.tui.cli.limits import shortage

        print("wavescope:", shortage(str(error)) or error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        process.afterwards.clear()


def _prepare(options: Namespace) -> None:
    """What concerns the whole process, and so is left alone when another program calls `run`."""
    from wavescope.tui.cli import explore, limits

    options.ascii = getattr(options, "ascii", False) or sys.stdout.encoding == "ascii"
    charset.set_streams(options.ascii)
    reads_profiles = hasattr(options, "threads")
    limits.settle(getattr(options, "threads", None), reads_profiles)
    if reads_profiles and limits.are_tight():
        from wavescope.tui.cli import guardian

        guardian.watch(full_screen=explore.is_wanted(options))


def main() -> None:
    # Start-up makes many objects and no garbage, and collecting at the usual pace takes a tenth of it.
    gc.set_threshold(200_000)
    try:
        process.hear_interrupts()
        charset.set_streams(charset.ascii_by_default())
        status = run(sys.argv[1:], process.release_stdout, _prepare)
    except KeyboardInterrupt:  # a second one
        status = 130
    except BaseException as error:  # a polars panic is no Exception
        from wavescope.tui.cli.failure import explain

        message, status = explain(error)
        if process.interrupted:
            status = 130
        else:
            with suppress(OSError):
                print("wavescope:", message, file=sys.stderr)
    with suppress(OSError):
        sys.stderr.flush()
    # A normal exit would wait for a worker that is still inside polars, and tear down modules for nothing.
    os._exit(status)
