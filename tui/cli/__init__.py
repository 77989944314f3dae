"""The command line. Polars and Textual are imported only by the command that needs them."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from wavescope.arch.errors import InputError
from wavescope.tui.cli import process
from wavescope.tui.cli.parser import parse
from wavescope.tui.cli.status import showing_progress


def _command(arguments: Sequence[str]) -> int:
    try:
        options = parse(arguments)
    except SystemExit:  # how argparse ends --help and --version
        return 0
    with showing_progress():
        status: int = import_module(f"wavescope.tui.cli.{options.module}").run(options)
    return status


def run(arguments: Sequence[str], answered: Callable[[], None] = lambda: None) -> int:
    """Run one command and return its exit status. `answered` is called once its output is complete."""
    try:
        status = _command(arguments)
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
        print("wavescope:", error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        process.afterwards.clear()


def main() -> None:
    os.environ.setdefault("POLARS_MAX_THREADS", str(min(4, os.cpu_count() or 1)))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Latin-1 locale has no bars
    status = run(sys.argv[1:], process.release_stdout)
    sys.stderr.flush()
    # A normal exit would wait for a worker that is still inside polars, and tear down modules for nothing.
    os._exit(status)
