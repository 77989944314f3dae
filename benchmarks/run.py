"""Measures wavescope against its baselines on large synthetic profiles, and prints a Markdown table.

Needs Linux, uv, strace and about 4 GB for the profiles and their cache. A full wide profile has about 2,650
counters. The gzip, rocpd and rank profiles have about 740: every total, and four per L2 channel.
"""

import argparse
import getpass
import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from unittest import mock

from install import install
from results import HEAD, Row, hardware
from rows import QUICK, ROWS, Bench


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    work = Path(tempfile.gettempdir(), f"wavescope-benchmark-{getpass.getuser()}")
    add = parser.add_argument
    add(
        "--work",
        type=Path,
        default=work,
        metavar="DIR",
        help="keeps the profiles and the installation (default: %(default)s)",
    )
    add(
        "--small",
        type=Path,
        metavar="PATH",
        help="a workload of a few dispatches, such as AMD's vcopy sample",
    )
    add("--only", nargs="+", choices=ROWS, metavar="NAME", help="rows: %(choices)s")
    add("--rounds", type=int, metavar="N", help="repeats of each row (default: 3)")
    add("--quick", action="store_true", help="the rows that have limits, in two rounds")
    add("--against", metavar="COMMIT", help="measure that commit too, below each row")
    options = parser.parse_args()
    options.only = options.only or (QUICK if options.quick else list(ROWS))
    options.rounds = (2 if options.quick else 3) if options.rounds is None else options.rounds
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.small and not options.small.exists():
        parser.error(f"{options.small} does not exist")
    return options


def _isolate(work: Path) -> None:
    """The user's cache, settings and terminal play no part. Baselines get as many threads as wavescope."""
    os.environ.update(
        WAVESCOPE_CACHE_DIR=str(work / "cache"),
        WAVESCOPE_CACHE_SIZE="50G",
        XDG_CONFIG_HOME=str(work / "config"),
        XDG_STATE_HOME=str(work / "state"),
        TERM="xterm-256color",
        COLORTERM="truecolor",
        LC_ALL="C.UTF-8",
    )
    for name in (
        "COLUMNS",
        "LINES",
        "NO_COLOR",
        "PYTHONDONTWRITEBYTECODE",
        "PYTHONPYCACHEPREFIX",
        "PYTHONPATH",
    ):
        os.environ.pop(name, None)
    os.environ.setdefault("POLARS_MAX_THREADS", str(min(4, len(os.sched_getaffinity(0)))))


def _earlier(rows: Callable[[Bench], Iterable[Row]], bench: Bench, programs: Path) -> list[Row]:
    with mock.patch.dict(os.environ, PATH=f"{programs}:{os.environ['PATH']}"):
        try:
            return list(rows(bench))
        except SystemExit:
            return [Row("The same", "fails")]


def main() -> None:
    options = _options()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    _isolate(work)
    bench = Bench(work, options.rounds, options.small)
    earlier = install(work / "earlier-venv", options.against) if options.against else None
    os.environ["PATH"] = f"{install(work / 'venv')}:{os.environ['PATH']}"
    print(hardware())
    print(f"Medians of {options.rounds} rounds, with {os.environ['POLARS_MAX_THREADS']} polars threads.\n")
    print(HEAD, flush=True)
    for name in options.only:
        for row in ROWS[name](bench):
            print(row.markdown(), flush=True)
        for row in _earlier(ROWS[name], bench, earlier) if earlier else ():
            print(row._replace(work=f"{row.work}, at {options.against}").markdown(), flush=True)


if __name__ == "__main__":
    main()
