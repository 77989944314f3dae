"""What is measured, and its targets. Each function yields rows of the table."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from profiles import RECIPES, generated
from results import Row, compared, duration
from terminal import KERNELS, VERDICT, launch, tour
from timing import WAVESCOPE, Sample, Trial, alternate, process, python

READ_CSV = "import sys, polars\nfor path in sys.argv[1:]: polars.read_csv(path)"
READ_SQL = (
    "import sqlite3, sys\n"
    "for row in sqlite3.connect(sys.argv[1]).execute('SELECT * FROM rocpd_pmc_event_0a_1b'): pass"
)
# The command line, with the report's verdicts or with empty ones.
WITH_TRIAGE = """
import collections, types, wavescope.metrics.report as report, wavescope.tui.cli as cli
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


def _from_empty_cache(trial: Trial) -> Trial:
    def emptied() -> Sample:
        _clear_cache()
        return trial()

    return emptied


def _clear_cache() -> None:
    process(WAVESCOPE, "cache", "clear")()


def small(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("small"), python("import polars"))
    yield compared(f"Report on {bench.title('small')}, no cache", *samples, "`import polars`", 2)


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
    yield compared(f"Report on {bench.title('rocpd')}, no cache", *samples, "`sqlite3` over its readings")


def reopen(bench: Bench) -> Iterator[Row]:
    """The round that is not counted fills the cache, as a user's first report does."""
    for name, *flags in (["wide"], ["wide", "--all"], ["gzip"], ["rocpd"], ["kernels"], ["wide-100k"]):
        _clear_cache()
        samples = bench.time(bench.report(name, *flags, cache=True), bench.report("small"))
        work = f"Report again on {bench.title(name)}" + "".join(f", `{flag}`" for flag in flags)
        yield compared(work, *samples, "small report", 1.5 if name in ("wide", "gzip") else 0)


def wide_100k(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("wide-100k"), bench.report("wide"))
    yield compared(f"Report on {bench.title('wide-100k')}, no cache", *samples, "10,000", 11, 1.2 * 1024)


def many_kernels(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("kernels"), bench.report("wide"))
    yield compared(f"Report on {bench.title('kernels')}, no cache", *samples, "200 kernels")


def ranks(bench: Bench) -> Iterator[Row]:
    names = "ranks", "ranks-long"
    reports = [bench.report(name, cache=True) for name in names]
    *first, base = bench.time(*map(_from_empty_cache, reports), bench.report("small"))
    for name, sample in zip(names, first, strict=True):
        yield compared(
            f"First report on {bench.title(name)}, filling the cache", sample, base, "small report"
        )
    _clear_cache()
    for name in names:
        built = process(WAVESCOPE, "cache", "build", bench.profile(name))()
        yield Row(f"`cache build` on {bench.title(name)}, once", duration(built.seconds), memory=built.memory)
    short, long, base = bench.time(*reports, bench.report("small"))
    for name, sample in zip(names, (short, long), strict=True):
        yield compared(f"Report on {bench.title(name)}, from a built cache", sample, base, "small report")
    growth = f"{long.mib / short.mib:.2f}×"
    yield Row("Its memory with four times the dispatches", long.memory, short.memory, growth)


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


ROWS: dict[str, Callable[[Bench], Iterable[Row]]] = {
    "small": small,
    "explorer": explorer,
    "wide": partial(_against_read_csv, "wide", (), (0.6, 500)),
    "all": partial(_against_read_csv, "wide", ("--all",), (2,)),
    "gzip": partial(_against_read_csv, "gzip", (), (1.5,)),
    "reopen": reopen,
    "wide-100k": wide_100k,
    "keys": keys,
    "bytes": sent,
    "imports": imports,
    "triage": triage,
    "diff": diff,
    "rocpd": rocpd,
    "kernels": many_kernels,
    "ranks": ranks,
    "explorer-wide": explorer_wide,
}
