"""How a flag is declared, and the flags that commands share. Each fills its namesake in `tui.request`."""

import argparse
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from wavescope.arch.formula import NORMALIZATIONS
from wavescope.tui.views import PRINTABLE, TABLES


class Flag(NamedTuple):
    names: list[str]
    settings: dict[str, Any]  # These are the keywords of argparse's `add_argument`.
    heading: str = ""  # The help lists the flag under this.


def whole_number(least: int, most: int) -> Any:
    def number(text: str) -> int:
        if not (text.isascii() and text.isdigit() and len(text) < 20 and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return number


def word(text: str) -> str:
    """An unset shell variable must not pass for "everything"."""
    if not text.replace(",", " ").strip():
        raise argparse.ArgumentTypeError("the value is empty")
    return text


def output_path(text: str) -> Path:
    """A Path forgets the slash that says that a folder was meant."""
    if text.endswith(("/", "/.")):
        raise argparse.ArgumentTypeError(f"{text!r} is a folder. Name a file")
    return Path(text)


def _percentage(text: str) -> float:
    number = text.strip().removesuffix("%").replace(",", ".")
    if not re.fullmatch(r"\d{1,9}(\.\d*)?|\.\d+", number.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage such as 5 or 2.5")
    return float(number)


def flag(usage: str, help: str, type: Any = None, **more: Any) -> Flag:
    """`usage` reads as in the help, such as "-o --output FILE". A flag without a value is a switch."""
    names = [name for name in usage.split() if not name.isupper()]
    values = tuple(filter(str.isupper, usage.split()))
    takes = {"type": type, "metavar": values[0] if len(values) == 1 else values}
    return Flag(names, {"help": help, **(takes if values else {"action": "store_true"}), **more})


def several(usage: str, help: str, type: Any = word, **more: Any) -> Flag:
    return flag(usage, help, type, **{"nargs": "+", "action": "extend", "default": [], **more})


def one_of(usage: str, help: str, choices: Iterable[str], usual: str | None = None, **more: Any) -> Flag:
    """The choices go in the help, where they can wrap."""
    listed = ", ".join(f"{choice} (default)" if choice == usual else choice for choice in choices)
    return flag(
        usage,
        f"{help}: {listed}",
        str.lower,
        **{"choices": tuple(choices), "default": usual, **more},
    )


def under(heading: str, *flags: Flag) -> list[Flag]:
    return [each._replace(heading=heading) for each in flags]


def device(default: str) -> list[Flag]:
    return [
        flag("--device MODEL", f"the GPU, such as mi250x or gfx90a (default: {default})", word),
        flag("--specs-correction NAME:VALUE,...", "override facts of the GPU, as in cu_per_gpu:110"),
    ]


def text_or(*formats: str) -> list[Flag]:
    # The default is left open, because the name after -o can suggest another format than text.
    return [
        one_of("--format NAME", "write", ("text", *formats), "text", default=None),
        flag("--ascii", "draw with ASCII only (default: if the locale is not UTF-8)"),
    ]


def analysis(repeated: str = "extend") -> list[Flag]:
    """The flags of every command that opens a profile. With "append", each -k and each -d is kept apart."""
    kernels = "kernels, by number (0 takes the most time) or part of a name"
    selection = (
        several("-k --kernel KERNEL", kernels, action=repeated),
        several("-d --dispatch ID", "dispatches, by their ids in the file: 7, 3-9, '> 5'", action=repeated),
        several("--gpu-id ID", "GPUs, by their ids in the file"),
        several("--rank N", "MPI ranks"),
        flag("--skip-first N", "leave out each kernel's first N calls", whole_number(0, 10**9), default=0),
        several("--range NAME", "in a trace: what these ranges or operators launched, by name or part of it"),
        several("--step N", "in a trace: what these steps launched, by their numbers: 7, 3-9"),
    )
    return [*under("selection", *selection, *METRICS), *NUMBERS, *INPUT]


def output(*more_formats: str) -> list[Flag]:
    list_stats = flag("--list-stats", "print only the table of kernels")
    return under("output", list_stats, *text_or("json", "csv", "markdown", *more_formats), OUTPUT_FILE)


DEMO = flag("--demo", "use a synthetic MI300X profile")
OUTPUT_FILE = flag("-o --output FILE", "write to this file, not to stdout", output_path)
CONFIG_DIR = flag(
    "--config-dir DIR", "your own metrics, sets and rules, or rocprof-compute's panel files", Path
)
_WITH_HELP = "add more passes, a trace, a thread trace or a compiled kernel of the same program; repeatable"
MORE_PASSES = flag("--with PATH", _WITH_HELP, Path, dest="more", action="append", default=[])
THREADS = flag("--threads N", "threads that read and compute (default: 4 at most)", whole_number(1, 1024))
NO_CACHE = flag("--no-cache", "neither read nor write the cache")
INPUT = under("input", *device("the profile's"), CONFIG_DIR, MORE_PASSES, NO_CACHE, THREADS)
_BLOCK_HELP = (
    "blocks, tables or metrics, by id (17, 2.1) or key (l2.hit_rate); `wavescope metrics` lists them"
)
METRICS = (
    several("-b --block ID", _BLOCK_HELP),
    several("--set NAME", "metric sets; `wavescope metrics --sets` lists them"),
    flag("--all", "every table, the per-channel ones included"),
)
NUMBERS = under(
    "numbers",
    one_of("-n --normal-unit UNIT", "give counts", NORMALIZATIONS, "per_kernel"),
    one_of("-t --time-unit UNIT", "one unit for all times in text", ("s", "ms", "us", "ns")),
    flag("--decimal N", "decimal places in text", whole_number(0, 15)),
    flag("--max-stat-num N", "list N kernels, or N rows of a table, at most", whole_number(1, 10**9)),
)
_PAIR_HELP = "compare these two kernels, each a number or part of a name; repeatable"
COMPARISON = (
    several("--pair BASE NEW", _PAIR_HELP, nargs=2, action="append"),
    flag(
        "--fail-over PCT",
        "exit 1 if a kernel's or a step's mean time grew by more than PCT percent, beyond noise; "
        "for two builds, if a kernel starts to spill or loses over PCT percent of its occupancy",
        _percentage,
    ),
)
VIEWS = under(
    "views",
    one_of("--view NAME", "show", PRINTABLE, nargs="+", action="extend", default=[]),
    one_of("--mem-level LEVEL", "the roofline's memory level", ("hbm", "l2", "gl1", "l1", "lds")),
    flag("--roofline-data-type TYPE", "the roofline's compute ceiling, such as fp64", str.lower),
    flag("--source DIR", "where the source files are now, if they have moved", Path),
    flag("--tuning DIR", "CLBlast's tuning database, to check Xgemm kernels against", Path),
)
_PER_DISPATCH_HELP = "a row per dispatch; short for --table dispatches"
REPORT_OUTPUT = output("parquet") + under(
    "output",
    one_of("--table NAME", "what CSV, Markdown or Parquet holds", TABLES),
    flag("--per-dispatch", _PER_DISPATCH_HELP, dest="table", action="store_const", const="dispatches"),
)
BASELINE = flag("--baseline PATH", "an earlier profile to compare with", Path)
REPORT = (DEMO, *analysis(), *under("comparison", BASELINE, *COMPARISON), *VIEWS, *REPORT_OUTPUT)
