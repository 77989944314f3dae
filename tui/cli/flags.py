"""The flags that several commands share, and the kinds of value that flags take."""

import argparse
import re
from pathlib import Path
from typing import Any

from wavescope.arch.formula import NORMALIZATIONS

Parser = argparse.ArgumentParser
PICTURES = (
    "findings",
    "roofline",
    "memory",
    "channels",
    "dispatches",
    "occupancy",
    "samples",
    "spread",
    "plan",
)
TABLES = ("metrics", "kernels", "findings", "dispatches", "roofline", "ceilings")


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


def _percentage(text: str) -> float:
    number = text.strip().removesuffix("%").replace(",", ".")
    if not re.fullmatch(r"\d{1,9}(\.\d*)?|\.\d+", number.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage such as 5 or 2.5")
    return float(number)


class _Format(argparse.Action):
    def __call__(
        self, parser: Parser, namespace: argparse.Namespace, values: Any, option_string: str | None = None
    ) -> None:
        namespace.format, namespace.format_given = values, True


def several(parser: Any, *flags: str, **more: Any) -> None:
    parser.add_argument(*flags, **{"nargs": "+", "action": "extend", "default": [], "type": word, **more})


def one_of(parser: Any, *flags: str, choices: tuple[str, ...], help: str, **more: Any) -> None:
    """The choices go in the help, where they can wrap."""
    listed = ", ".join(
        f"{choice} (default)" if choice == more.get("default") else choice for choice in choices
    )
    parser.add_argument(*flags, type=str.lower, choices=choices, help=f"{help}: {listed}", **more)


def output_format(parser: Any, *formats: str) -> None:
    one_of(
        parser, "--format", action=_Format, choices=formats, default=formats[0], metavar="NAME", help="write"
    )
    parser.set_defaults(format_given=False)
    if "text" in formats:
        about = "draw with ASCII only (default: if the locale is not UTF-8)"
        parser.add_argument("--ascii", action="store_true", help=about)


def output_file(parser: Any) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write to this file, not to stdout")


def device(parser: Any, default: str = "the profile's") -> None:
    about = f"the GPU, such as mi250x or gfx90a (default: {default})"
    parser.add_argument("--device", type=word, metavar="MODEL", help=about)
    about = "override facts of the GPU, as in cu_per_gpu:110"
    parser.add_argument("--specs-correction", metavar="NAME:VALUE,...", help=about)


def config_dir(parser: Any) -> None:
    about = "your own metrics, sets and rules, or rocprof-compute's panel files"
    parser.add_argument("--config-dir", type=Path, metavar="DIR", help=about)


def more_passes(parser: Any) -> None:
    about = "add more counter passes of the same program; repeatable"
    parser.add_argument(
        "--with", dest="more", type=Path, action="append", default=[], metavar="PATH", help=about
    )


def threads(parser: Any) -> None:
    about = "threads that read and compute (default: 4 at most)"
    parser.add_argument("--threads", type=whole_number(1, 1024), metavar="N", help=about)


def metric_choice(parser: Any) -> None:
    about = "blocks, tables or metrics, by id (17, 2.1) or key (l2.hit_rate); `wavescope metrics` lists them"
    several(parser, "-b", "--block", metavar="ID", help=about)
    several(parser, "--set", metavar="NAME", help="metric sets; `wavescope metrics --sets` lists them")
    parser.add_argument("--all", action="store_true", help="every table, the per-channel ones included")


def analysis(parser: Parser, per_path: bool = False) -> None:
    """The flags of every command that opens a profile. `per_path` keeps each -k and each -d apart."""
    group = parser.add_argument_group("selection")
    action = "append" if per_path else "extend"
    about = "kernels, by number (0 takes the most time) or part of a name"
    several(group, "-k", "--kernel", action=action, metavar="KERNEL", help=about)
    about = "dispatches, by their ids in the file: 7, 3-9, '> 5'"
    several(group, "-d", "--dispatch", action=action, metavar="ID", help=about)
    several(group, "--gpu-id", metavar="ID", help="GPUs, by their ids in the file")
    several(group, "--rank", metavar="N", help="MPI ranks")
    metric_choice(group)

    group = parser.add_argument_group("numbers")
    units, about = tuple(NORMALIZATIONS), "give counts"
    one_of(group, "-n", "--normal-unit", choices=units, default="per_kernel", metavar="UNIT", help=about)
    units, about = ("s", "ms", "us", "ns"), "one unit for all times in text"
    one_of(group, "-t", "--time-unit", choices=units, metavar="UNIT", help=about)
    group.add_argument("--decimal", type=whole_number(0, 15), metavar="N", help="decimal places in text")
    group.add_argument(
        "--max-stat-num", type=whole_number(1, 10**9), metavar="N", help="list N kernels at most"
    )

    group = parser.add_argument_group("input")
    device(group)
    config_dir(group)
    more_passes(group)
    group.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    threads(group)


def demo(parser: Any) -> None:
    parser.add_argument("--demo", action="store_true", help="use a synthetic MI300X profile")


def comparison(parser: Any) -> None:
    about = "compare these two kernels, each a number or part of a name; repeatable"
    several(parser, "--pair", nargs=2, action="append", metavar=("BASE", "NEW"), help=about)
    about = "exit 1 if a kernel's mean time grew by more than PCT percent, beyond noise"
    parser.add_argument("--fail-over", type=_percentage, metavar="PCT", help=about)


def pictures(parser: Parser) -> None:
    group = parser.add_argument_group("views")
    one_of(
        group, "--view", nargs="+", action="extend", default=[], choices=PICTURES, metavar="NAME", help="show"
    )
    levels = ("hbm", "l2", "l1", "lds")
    one_of(group, "--mem-level", choices=levels, metavar="LEVEL", help="the roofline's memory level")
    about = "the roofline's compute ceiling, such as fp64"
    group.add_argument("--roofline-data-type", type=str.lower, metavar="TYPE", help=about)
    about = "CLBlast's tuning database, to check Xgemm kernels against"
    group.add_argument("--tuning", type=Path, metavar="DIR", help=about)


def output(parser: Parser, *more_formats: str) -> Any:
    group = parser.add_argument_group("output")
    group.add_argument("--list-stats", action="store_true", help="print only the table of kernels")
    output_format(group, "text", "json", "csv", "markdown", *more_formats)
    output_file(group)
    return group


def report_output(parser: Parser) -> None:
    group = output(parser, "parquet")
    one_of(group, "--table", choices=TABLES, metavar="NAME", help="what CSV, Markdown or Parquet holds")
    about = "a row per dispatch; short for --table dispatches"
    group.add_argument("--per-dispatch", dest="table", action="store_const", const="dispatches", help=about)


def report(parser: Parser) -> None:
    """Those of the report and the explorer, without the PATH."""
    demo(parser)
    analysis(parser)
    group = parser.add_argument_group("comparison")
    group.add_argument("--baseline", type=Path, metavar="PATH", help="an earlier profile to compare with")
    comparison(group)
    pictures(parser)
    report_output(parser)
