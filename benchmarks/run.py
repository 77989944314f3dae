"""Measures wavescope against its baselines on large synthetic profiles, and prints a Markdown table.

Needs Linux, and about 10 GB for the profiles and their cache. A full wide profile has about 2,650
counters. The gzip, rocpd and rank profiles have about 740: every total, and four per L2 channel.
"""

import argparse
import getpass
import os
import tempfile
from pathlib import Path

from results import HEAD, hardware
from rows import ROWS, Bench


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    work = Path(tempfile.gettempdir(), f"wavescope-benchmark-{getpass.getuser()}")
    add = parser.add_argument
    add("--work", type=Path, default=work, metavar="DIR", help="keeps the profiles (default: %(default)s)")
    add(
        "--small",
        type=Path,
        metavar="PATH",
        help="a workload of a few dispatches, such as AMD's vcopy sample",
    )
    add("--triage", type=Path, metavar="PATH", help="the profile for triage's share (default: the wide one)")
    add("--only", nargs="+", choices=ROWS, default=list(ROWS), metavar="NAME", help="rows: %(choices)s")
    add("--rounds", type=int, default=5, metavar="N", help="repeats of each row (default: %(default)s)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for path in filter(None, (options.small, options.triage)):
        if not path.exists():
            parser.error(f"{path} does not exist")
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
    for name in ("COLUMNS", "LINES", "NO_COLOR", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    os.environ.setdefault("POLARS_MAX_THREADS", str(min(4, len(os.sched_getaffinity(0)))))


def main() -> None:
    options = _options()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    _isolate(work)
    bench = Bench(work, options.rounds, options.small, options.triage)
    print(hardware())
    print(f"Medians of {options.rounds} rounds, with {os.environ['POLARS_MAX_THREADS']} polars threads.\n")
    print(HEAD, flush=True)
    for name in options.only:
        for row in ROWS[name](bench):
            print(row.markdown(), flush=True)


if __name__ == "__main__":
    main()
