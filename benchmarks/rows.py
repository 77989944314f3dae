"""What is measured, and its targets. Each function yields rows of the table."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from profiles import RECIPES, generated
from results import Row, compared, duration
from terminal import KERNELS, VERDICT, launch, timeline_tour, tour
from timing import WAVESCOPE, Sample, Trial, alternate, process, python

READ_CSV = "import sys, polars\nfor path in sys.argv[1:]: polars.read_csv(path)"
COPY_CSV = "import sys, polars\npolars.read_csv(sys.argv[1]).write_csv(sys.stdout.buffer)"
READ_SQL = (
    "import sqlite3, sys\n"
    "for row in sqlite3.connect(sys.argv[1]).execute('SELECT * FROM rocpd_pmc_event_0a_1b'): pass"
)
# The command line, with the report's verdicts or with empty ones.
WITH_TRIAGE = """
import collections, types, wavescope.metrics.export.report as report, wavescope.tui.cli as cli
assert report.triage
{}
cli.main()
"""
NO_VERDICTS = "report.triage = lambda *_: collections.defaultdict(lambda: types.SimpleNamespace(record=dict))"
IDLE_SECONDS = 5


class Bench(NamedTuple):
    work: Path
    rounds: int
    own_small: Path | None
    own_triage: Path | None

    def profile(self, name: str) -> Path:
        return self.own_small if name == "small" and self.own_small else generated(name, self.work)

    def title(self, name: str) -> str:
        return f"`{self.own_small.name}`" if name == "small" and self.own_small else RECIPES[name].title

    def report(self, name: str, *flags: str, cache: bool = False) -> Trial:
        flags += () if cache else ("--no-cache",)
        return process(WAVESCOPE, "report", self.profile(name), "--format", "json", *flags)

    def read_csv(self, name: str) -> Trial:
        folder = self.profile(name)
        return python(READ_CSV, *sorted(folder.glob("results_*")) or [folder / "pmc_perf.csv"])

    def time(self, *trials: Trial) -> list[Sample]:
        return alternate(trials, self.rounds)


def _clear_cache() -> None:
    process(WAVESCOPE, "cache", "clear")()


def small(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("small"), python("import polars"))
    yield compared(f"Report on {bench.title('small')}, no cache", *samples, "`import polars`", 1.5)
    every = process(WAVESCOPE, "report", bench.profile("small"), "--all", "--no-cache")
    yield compared(
        "The same as text, `--all`", *bench.time(every, python("import polars")), "`import polars`", 3
    )


def explorer(bench: Bench) -> Iterator[Row]:
    samples = bench.time(launch(VERDICT, bench.profile("small")), python("import polars, textual.app"))
    yield compared(f"Explorer on {bench.title('small')}, launch to verdict", *samples, "imports", 1.5)


def explorer_wide(bench: Bench) -> Iterator[Row]:
    launches = (launch(pattern, bench.profile("wide")) for pattern in (KERNELS, VERDICT))
    kernels, verdict, base = bench.time(*launches, python("import polars, textual.app"))
    yield compared(f"Explorer on {bench.title('wide')}, launch to kernels", kernels, base, "imports")
    yield compared("The same, launch to verdict", verdict, base, "imports")


def _against_read_csv(
    name: str, flags: tuple[str, ...], limits: tuple[float, ...], bench: Bench
) -> list[Row]:
    samples = bench.time(bench.report(name, *flags), bench.read_csv(name))
    work = f"Report on {bench.title(name)}, no cache" + "".join(f", `{flag}`" for flag in flags)
    return [compared(work, *samples, "`read_csv`", *limits)]


def rocpd(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("rocpd"), python(READ_SQL, *bench.profile("rocpd").glob("*.db")))
    yield compared(f"Report on {bench.title('rocpd')}, no cache", *samples, "`sqlite3` over its readings", 1)


def rocpd_explorer(bench: Bench) -> Iterator[Row]:
    samples = bench.time(*(launch(pattern, bench.profile("rocpd")) for pattern in (KERNELS, VERDICT)))
    yield compared(f"Explorer on {bench.title('rocpd')}, launch to kernels", *samples, "to verdict", 0.5)


def long_trace(bench: Bench) -> Iterator[Row]:
    (path,) = bench.profile("trace").glob("*kernel_trace.csv")
    samples = bench.time(bench.report("trace"), python(READ_CSV, path))
    yield compared(f"Report on {bench.title('trace')}, no cache", *samples, "`read_csv`", 2, 700)
    export = process(WAVESCOPE, "report", path.parent, "--per-dispatch", "--format", "csv", "--no-cache")
    samples = bench.time(export, python(COPY_CSV, path))
    yield compared("Its `--per-dispatch` export", *samples, "`read_csv` and `write_csv`", 3)


def one_kernel(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("calls-of-one"), bench.report("calls-of-200"))
    yield compared(f"Report on {bench.title('calls-of-one')}, no cache", *samples, "200 kernels", 1.3)


def new_question(bench: Bench) -> Iterator[Row]:
    """The round that is not counted fills the cache. Each later round asks about another kernel."""
    for name, flags, most in (("wide", [], 1.3), ("wide", ["--all"], 1.5)):
        _clear_cache()
        questions = (bench.report(name, *flags, "-k", str(n), cache=True) for n in count())
        samples = bench.time(partial(_next_trial, questions), bench.report("small", *flags))
        work = f"New question on {bench.title(name)}, cached" + "".join(f", `{flag}`" for flag in flags)
        yield compared(work, *samples, "small report", most)


def _next_trial(trials: Iterator[Trial]) -> Sample:
    return next(trials)()


def wide_100k(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("wide-100k"), bench.report("wide"))
    yield compared(f"Report on {bench.title('wide-100k')}, no cache", *samples, "10,000", 11, 1.2 * 1024)


def many_kernels(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("kernels"), bench.report("wide"))
    yield compared(f"Report on {bench.title('kernels')}, no cache", *samples, "200 kernels")


def ranks(bench: Bench) -> Iterator[Row]:
    """A first opening takes so long that it is timed once."""
    (base,), first = bench.time(bench.report("small")), {}
    for name in ("ranks-long", "ranks"):
        _clear_cache()
        first[name] = bench.report(name, cache=True)()
    short, long = first["ranks"], first["ranks-long"]
    yield compared(
        f"First report on {bench.title('ranks')}, filling the cache", short, base, "small report", 25
    )
    growth = long.mib / short.mib
    yield Row(
        "Its memory with four times the dispatches",
        long.memory,
        short.memory,
        f"{growth:.2f}×",
        "",
        "1.1×",
        growth <= 1.1,
    )
    process(WAVESCOPE, "cache", "build", bench.profile("ranks"))()
    for flag in ("-k", "-d"):
        questions = (bench.report("ranks", flag, str(n), cache=True) for n in count(1))
        samples = bench.time(partial(_next_trial, questions), bench.report("small"))
        yield compared(f"New question on them ({flag}), from a built cache", *samples, "small report", 3)


def ranks_explorer(bench: Bench) -> Iterator[Row]:
    (first,) = bench.time(launch(KERNELS, bench.profile("ranks")))
    work = f"Explorer on {bench.title('ranks')}, launch to kernels"
    yield Row(work, duration(first.seconds), memory=first.memory, limit="2 s", met=first.seconds <= 2)


def _percentile_95(seconds: list[float]) -> Sample:
    return Sample(statistics.quantiles(seconds, n=20, method="inclusive")[-1], 0)


def keys(bench: Bench) -> Iterator[Row]:
    names = ["wide", "wide-100k", "gzip", "kernels"]
    profiles = ["--demo", *map(bench.profile, names)]
    rounds = [[tour(profile) for profile in profiles] for _ in range(bench.rounds)]
    demo, *large = (
        [p for each in own for p in each.kernels + each.tree] for own in zip(*rounds, strict=True)
    )
    for moment, what, most in (("first", "paint", 1.5), ("last", "new content", 0)):
        base = _percentile_95([getattr(paint, moment) for paint in demo])
        for name, paints in zip(names, large, strict=True):
            ours = _percentile_95([getattr(paint, moment) for paint in paints])
            yield compared(f"Key to {what} (95th percentile), {bench.title(name)}", ours, base, "demo", most)


def torch_trace(bench: Bench) -> Iterator[Row]:
    load = python("import json, sys; json.load(open(sys.argv[1]))", *bench.profile("torch").iterdir())
    whole, quarter, base = bench.time(bench.report("torch"), bench.report("torch-quarter"), load)
    yield compared(f"Report on {bench.title('torch')}, no cache", whole, base, "`json.load`", 0.5, 1536)
    yield compared("The same, against its size", whole, quarter, "a quarter of it", 4, 4 * quarter.mib)


def timeline(bench: Bench) -> Iterator[Row]:
    rounds = [
        [timeline_tour(each) for each in ("--demo", bench.profile("trace"))] for _ in range(bench.rounds)
    ]
    demo, ours = (_percentile_95([p.last for each in own for p in each]) for own in zip(*rounds, strict=True))
    yield compared(
        f"Key to paint in the timeline (95th percentile), {bench.title('trace')}", ours, demo, "demo", 1.5
    )


def thread_trace(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("thread-trace"), bench.report("small"))
    yield compared(f"Report on {bench.title('thread-trace')}, no cache", *samples, "small report", 1.5)


def sent(bench: Bench) -> Iterator[Row]:
    seen = tour(bench.profile("wide"), IDLE_SECONDS)
    yield Row(
        f"Bytes sent in {IDLE_SECONDS} idle seconds",
        f"{seen.idle_bytes:,}",
        limit="0",
        met=not seen.idle_bytes,
    )
    sizes = [paint.size for paint in seen.tree]
    measured = f"median {statistics.median(sizes):,.0f}, most {max(sizes):,}"
    yield Row("Bytes for a cursor move in the tree at 80x24", measured, limit="4,000", met=max(sizes) <= 4000)


def imports(bench: Bench) -> Iterator[Row]:
    for flag in ("--help", "--version"):
        command = [sys.executable, "-X", "importtime", WAVESCOPE, flag]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
        heavy = sorted(loaded & {"polars", "textual"})
        row = compared(f"`{flag}`", *bench.time(process(WAVESCOPE, flag), python("pass")), "bare Python")
        measured = f"{row.measured}, imports {' and '.join(heavy) or 'neither'}"
        yield row._replace(measured=measured, limit="no polars or Textual", met=not heavy)


def triage(bench: Bench) -> Iterator[Row]:
    """The share that a report saves when its verdicts are left out."""
    path = bench.own_triage or bench.profile("wide")
    arguments = "report", path, "--format", "json", "--no-cache"
    whole, bare = bench.time(*(python(WITH_TRIAGE.format(line), *arguments) for line in ("", NO_VERDICTS)))
    share = 1 - bare.seconds / whole.seconds
    row = compared(f"Triage's share of the report on `{path.name}`", whole, bare, "without verdicts")
    yield row._replace(ratio=f"{share:.0%}", limit="20%", met=share <= 0.2)


def diff(bench: Bench) -> Iterator[Row]:
    """Against a copy, so that nothing read for one side can serve the other."""
    base = bench.profile("small")
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        for file in filter(Path.is_file, base.iterdir()):
            shutil.copyfile(file, Path(folder, file.name))
        both = process(WAVESCOPE, "diff", base, folder, "--format", "json", "--no-cache")
        samples = bench.time(both, bench.report("small"))
    yield compared(f"`diff` of two copies of {bench.title('small')}", *samples, "one report", 1.5)


def sweep(bench: Bench) -> Iterator[Row]:
    """Of copies, so that nothing read for one run can serve another."""
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        for number in range(50):
            shutil.copytree(bench.profile("small"), Path(folder, f"tile_{number + 8}x{number}"))
        fifty = process(WAVESCOPE, "sweep", folder, "--format", "json", "--no-cache")
        samples = bench.time(fifty, bench.report("small"))
    yield compared(f"`sweep` of 50 copies of {bench.title('small')}", *samples, "one report", 8)


ROWS: dict[str, Callable[[Bench], Iterable[Row]]] = {
    "small": small,
    "explorer": explorer,
    "wide": partial(_against_read_csv, "wide", (), (0.6, 500)),
    "all": partial(_against_read_csv, "wide", ("--all",), (1.5,)),
    "gzip": partial(_against_read_csv, "gzip", (), (1.5,)),
    "new-question": new_question,
    "wide-100k": wide_100k,
    "keys": keys,
    "torch": torch_trace,
    "timeline": timeline,
    "thread-trace": thread_trace,
    "bytes": sent,
    "imports": imports,
    "triage": triage,
    "diff": diff,
    "sweep": sweep,
    "trace": long_trace,
    "one-kernel": one_kernel,
    "rocpd": rocpd,
    "rocpd-explorer": rocpd_explorer,
    "ranks-explorer": ranks_explorer,
    "kernels": many_kernels,
    "ranks": ranks,
    "explorer-wide": explorer_wide,
}
# These take under three minutes together, their profiles included.
QUICK = ("small", "wide", "all", "new-question", "trace", "thread-trace", "diff")
