"""What is measured, and its limits. Each function yields rows of the table."""

import re
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from profiles import RECIPES, generated
from results import Row, compared
from terminal import KERNELS, VERDICT, at_rest, launch, next_kernel
from timing import WAVESCOPE, Sample, Trial, alternate, process, python

READ_CSV = "import sys, polars\nfor path in sys.argv[1:]: polars.read_csv(path)"
IMPORT = python("import polars")
READ_SQL = (
    "import sqlite3, sys\n"
    "for row in sqlite3.connect(sys.argv[1]).execute('SELECT * FROM rocpd_pmc_event_0a_1b'): pass"
)
IDLE_SECONDS = 5


class Bench(NamedTuple):
    work: Path
    rounds: int
    own_small: Path | None

    def profile(self, name: str) -> Path:
        return self.own_small if name == "small" and self.own_small else generated(name, self.work)

    def title(self, name: str) -> str:
        return RECIPES[name].title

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
    text = partial(process, WAVESCOPE, "report", bench.profile("small"), "--no-cache")
    as_json, as_text, every, base = bench.time(bench.report("small"), text(), text("--all"), IMPORT)
    yield compared("Small report", as_json, base, "`import polars`", 1.9)
    yield compared("The same as text", as_text, base, "`import polars`", 1.7)
    yield compared("The same as text, `--all`", every, base, "`import polars`", 3)


def kernel_move(bench: Bench) -> Iterator[Row]:
    samples = bench.time(next_kernel(bench.profile("wide")), IMPORT)
    yield compared(f"Next kernel in the explorer, {bench.title('wide')}", *samples, "`import polars`", 0.15)


def wide(bench: Bench) -> Iterator[Row]:
    usual, every, base = bench.time(
        bench.report("wide"), bench.report("wide", "--all"), bench.read_csv("wide")
    )
    yield compared(f"Report on {bench.title('wide')}", usual, base, "`read_csv`", 0.7)
    yield compared("The same, `--all`", every, base, "`read_csv`", 1.8)


def new_question(bench: Bench) -> Iterator[Row]:
    """The round that is not counted fills the cache. Each later round asks about another kernel."""
    _clear_cache()
    questions = (bench.report("wide", "-k", str(n), cache=True) for n in count())
    samples = bench.time(lambda: next(questions)(), IMPORT)
    yield compared("A new question on them, cached", *samples, "`import polars`", 2.2)


def analyze(bench: Bench) -> Iterator[Row]:
    tables = process(WAVESCOPE, "analyze", "-p", bench.profile("wide"), "--no-cache")
    yield compared(
        f"`analyze` on {bench.title('wide')}", *bench.time(tables, bench.read_csv("wide")), "`read_csv`"
    )


def _read_trace(bench: Bench) -> Trial:
    return python(READ_CSV, *bench.profile("trace").glob("*kernel_trace.csv"))


def long_trace(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("trace"), _read_trace(bench))
    yield compared(f"Report on {bench.title('trace')}", *samples, "`read_csv`", 1.8, 700)


def first_kernel(bench: Bench) -> Iterator[Row]:
    samples = bench.time(launch(KERNELS, bench.profile("trace")), _read_trace(bench))
    yield compared("Explorer on that trace, launch to first kernel", *samples, "`read_csv`")


def ranks(bench: Bench) -> Iterator[Row]:
    """Both take so long that they are timed once."""
    files = sorted(bench.profile("ranks").rglob("*.csv"))
    process("cat", *files)()  # This warms the file cache.
    _clear_cache()
    samples = bench.report("ranks", cache=True)(), python(READ_CSV, *files)()
    yield compared("256 ranks, filling the cache", *samples, "`read_csv` of their files", 0.9)


def files_opened(bench: Bench) -> Iterator[Row]:
    """Another question fills the cache, so that no answer is remembered."""
    work = "Files opened by a small cached report"
    if not shutil.which("strace"):
        yield Row(work, "needs strace")
        return
    _clear_cache()
    bench.report("small", "-k", "0", cache=True)()
    with tempfile.NamedTemporaryFile("r") as log:
        strace = ("strace", "-f", "--successful-only", "-e", "trace=/^open", "-o", log.name)
        process(*strace, WAVESCOPE, "report", bench.profile("small"), "--format", "json")()
        opened = len(re.findall(r"^\d+ +open\w*\(", log.read(), re.MULTILINE))
    yield Row(work, f"{opened} files", limit="700", met=opened <= 700)


def explorer(bench: Bench) -> Iterator[Row]:
    samples = bench.time(launch(VERDICT, bench.profile("small")), python("import polars, textual.app"))
    yield compared(
        "Explorer on the small profile, launch to verdict", *samples, "importing polars and Textual"
    )


def per_pass(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("gzip"), bench.read_csv("gzip"))
    yield compared(f"Report on {bench.title('gzip')}", *samples, "`read_csv`")


def rocpd(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("rocpd"), python(READ_SQL, *bench.profile("rocpd").glob("*.db")))
    yield compared(f"Report on {bench.title('rocpd')}", *samples, "`sqlite3` over its readings")


def torch_trace(bench: Bench) -> Iterator[Row]:
    load = python("import json, sys; json.load(open(sys.argv[1]))", *bench.profile("torch").iterdir())
    yield compared(
        f"Report on {bench.title('torch')}", *bench.time(bench.report("torch"), load), "`json.load`", 0.6, 500
    )


def traced_ranks(bench: Bench) -> Iterator[Row]:
    """Four times the ranks may take five times as long, and half as much memory again. Each is timed once."""
    _clear_cache()
    few, many = (bench.report(name, cache=True)() for name in ("16-traces", "64-traces"))
    yield compared(f"Report on {bench.title('64-traces')}", many, few, "16 such ranks", 5, 1.5 * few.mib)


def thread_trace(bench: Bench) -> Iterator[Row]:
    samples = bench.time(bench.report("thread-trace"), bench.report("small"))
    yield compared(f"Report on {bench.title('thread-trace')}", *samples, "small report")


def build(bench: Bench) -> Iterator[Row]:
    """Each has three kernels, and a host object beside it."""
    text = process(WAVESCOPE, "report", bench.profile("build"), "--no-cache")
    as_json, as_text, base = bench.time(bench.report("build"), text, IMPORT)
    yield compared(f"Report on {bench.title('build')}", as_json, base, "`import polars`", 15, 300)
    yield compared("The same as text", as_text, base, "`import polars`", 15, 300)


def sent(bench: Bench) -> Iterator[Row]:
    with at_rest(bench.profile("wide")) as terminal:
        terminal.press("2", "All metrics")
        # The tree is short, so the cursor goes down and up again.
        moved = statistics.median(terminal.press(key).size for key in "jjjjjkkkkk" * 2)
        idle = terminal.idle_bytes(IDLE_SECONDS)
    yield Row("Sent for a cursor move in the tree", f"{moved:,.0f} bytes")
    yield Row(f"Sent in {IDLE_SECONDS} idle seconds", f"{idle:,} bytes")


def diff(bench: Bench) -> Iterator[Row]:
    """Against a copy, so that nothing read for one side can serve the other."""
    base = bench.profile("small")
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        for file in filter(Path.is_file, base.iterdir()):
            shutil.copyfile(file, Path(folder, file.name))
        both = process(WAVESCOPE, "diff", base, folder, "--format", "json", "--no-cache")
        samples = bench.time(both, bench.report("small"))
    yield compared("`diff` of two small profiles", *samples, "small report")


def sweep(bench: Bench) -> Iterator[Row]:
    """Of copies, so that nothing read for one run can serve another."""
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        for number in range(50):
            shutil.copytree(bench.profile("small"), Path(folder, f"tile_{number + 8}x{number}"))
        fifty = process(WAVESCOPE, "sweep", folder, "--format", "json", "--no-cache")
        samples = bench.time(fifty, bench.report("small"))
    yield compared("`sweep` of 50 small profiles", *samples, "small report")


ROWS: dict[str, Callable[[Bench], Iterable[Row]]] = {
    "next-kernel": kernel_move,
    "small": small,
    "wide": wide,
    "new-question": new_question,
    "analyze": analyze,
    "trace": long_trace,
    "first-kernel": first_kernel,
    "ranks": ranks,
    "files": files_opened,
    "explorer": explorer,
    "diff": diff,
    "sweep": sweep,
    "gzip": per_pass,
    "rocpd": rocpd,
    "torch": torch_trace,
    "traced-ranks": traced_ranks,
    "thread-trace": thread_trace,
    "build": build,
    "bytes": sent,
}
# The rows that have limits, which every change must keep.
QUICK = ("next-kernel", "small", "wide", "new-question", "trace", "ranks", "files")
