"""Every command and flag."""

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from wavescope.arch.errors import InputError, suggest
from wavescope.arch.formula import NORMALIZATIONS

Parser = argparse.ArgumentParser
PICTURES = ("findings", "roofline", "memory", "channels", "dispatches", "occupancy", "samples", "spread")

TABLES = ("metrics", "kernels", "findings", "dispatches", "roofline", "ceilings")


class _Parser(Parser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


class _Version(argparse.Action):
    def __call__(self, parser: Parser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("wavescope", version("wavescope"))
        parser.exit()


def whole_number(least: int, most: int) -> Any:
    def number(text: str) -> int:
        if not (text.isascii() and text.isdigit() and len(text) < 20 and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return number


def _word(text: str) -> str:
    """An unset shell variable must not pass for "everything"."""
    if not text.replace(",", " ").strip():
        raise argparse.ArgumentTypeError("the value is empty")
    return text


def _several(parser: Any, *flags: str, metavar: str, help: str, **more: Any) -> None:
    more.setdefault("type", _word)
    parser.add_argument(*flags, nargs="+", action="extend", default=[], metavar=metavar, help=help, **more)


def _format(parser: Parser, *formats: str) -> None:
    parser.add_argument("--format", type=str.lower, choices=formats, default=formats[0], help="output format")


def _device(parser: Any) -> None:
    parser.add_argument("--device", type=_word, metavar="MODEL", help="the GPU, such as mi300x or gfx90a")
    parser.add_argument("--specs-correction", metavar="NAME:VALUE,...", help="override facts of the device")


def _config_dir(parser: Any) -> None:
    parser.add_argument(
        "--config-dir", type=Path, metavar="DIR", help="your own metrics, or rocprof-compute's panels"
    )


def _metric_choice(parser: Any) -> None:
    _several(parser, "-b", "--block", metavar="ID", help="blocks, tables or metrics, by id (2.1) or key")
    _several(parser, "--set", metavar="NAME", help="metric sets; see `wavescope metrics --sets`")
    parser.add_argument("--all", action="store_true", help="every table, the per-channel ones included")


def _analysis(parser: Parser) -> None:
    """The flags of every command that opens a profile."""
    group = parser.add_argument_group("selection")
    _several(group, "-k", "--kernel", metavar="KERNEL", help="ranks by total time from 0, or parts of names")
    _several(group, "-d", "--dispatch", metavar="ID", help="dispatch ids as in the file: 7, 3-9, '> 5'")
    _several(group, "--gpu-id", metavar="ID", help="GPUs as in the file")
    _several(group, "--rank", metavar="N", help="MPI ranks")
    _metric_choice(group)
    group = parser.add_argument_group("numbers")
    group.add_argument(
        "-n",
        "--normal-unit",
        type=str.lower,
        choices=NORMALIZATIONS,
        default="per_kernel",
        help="what counts are per",
    )
    group.add_argument(
        "-t",
        "--time-unit",
        type=str.lower,
        choices=("s", "ms", "us", "ns"),
        help="a fixed unit for times in text",
    )
    group.add_argument("--decimal", type=whole_number(0, 15), metavar="N", help="decimals in text")
    group.add_argument("--max-stat-num", type=whole_number(1, 10**9), metavar="N", help="kernels to list")
    group = parser.add_argument_group("input")
    _device(group)
    _config_dir(group)
    group.add_argument(
        "--with",
        dest="more",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="more passes of the same run",
    )
    group.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")


def _profile(parser: Parser) -> None:
    parser.add_argument(
        "path", nargs="?", type=Path, metavar="PATH", help="a profile's folder or file (default: .)"
    )
    parser.add_argument("--demo", action="store_true", help="use a synthetic MI300X profile")
    _analysis(parser)
    group = parser.add_argument_group("comparison")
    group.add_argument("--baseline", type=Path, metavar="PATH", help="an earlier profile to compare with")
    _comparison(group)
    group = parser.add_argument_group("pictures")
    _several(group, "--view", metavar="NAME", choices=PICTURES, type=str.lower, help=", ".join(PICTURES))
    levels = ("hbm", "l2", "l1", "lds")
    group.add_argument("--mem-level", type=str.lower, choices=levels, help="the roofline's memory level")
    group.add_argument(
        "--roofline-data-type", type=str.lower, metavar="TYPE", help="its ceiling, such as fp64"
    )
    group.add_argument(
        "--tuning", type=Path, metavar="DIR", help="CLBlast's database, to check Xgemm against"
    )
    _output(parser, "parquet")
    parser.add_argument("--table", type=str.lower, choices=TABLES, help="what CSV, Markdown or Parquet holds")
    parser.add_argument(
        "--per-dispatch",
        dest="table",
        action="store_const",
        const="dispatches",
        help="short for --table dispatches",
    )


def _percentage(text: str) -> float:
    number = text.strip().removesuffix("%").replace(",", ".")
    if not re.fullmatch(r"\d{1,9}(\.\d*)?|\.\d+", number.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage such as 5 or 2.5")
    return float(number)


def _comparison(parser: Any) -> None:
    parser.add_argument(
        "--pair",
        nargs=2,
        action="append",
        default=[],
        type=_word,
        metavar=("BASE", "NEW"),
        help="compare these two kernels, each a rank or part of a name",
    )
    parser.add_argument(
        "--fail-over", type=_percentage, metavar="PCT", help="exit 1 if a kernel is slower by more than this"
    )


def _output(parser: Parser, *formats: str) -> None:
    parser.add_argument("--list-stats", action="store_true", help="the kernel table alone")
    _format(parser, "text", "json", "csv", "markdown", *formats)
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write there, not to stdout")


def _diff(parser: Parser) -> None:
    parser.add_argument("baseline", type=Path, metavar="BASE", help="the earlier profile")
    parser.add_argument("path", type=Path, metavar="NEW", help="the later profile")
    _comparison(parser)
    _analysis(parser)
    _output(parser)
    parser.set_defaults(demo=False)


def _metrics(parser: Parser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="words, an id, a key or a counter")
    parser.add_argument("--sets", action="store_true", help="list the metric sets")
    parser.add_argument("--blocks", action="store_true", help="list the counter blocks and their registers")
    _config_dir(parser)
    _device(parser)
    _format(parser, "text", "json")


def _occupancy(parser: Parser) -> None:
    _device(parser)
    parser.add_argument(
        "--workgroup", type=whole_number(1, 1024), default=256, metavar="N", help="threads (256)"
    )
    for flag, what in (("vgprs", "vector"), ("agprs", "accumulation"), ("sgprs", "scalar")):
        parser.add_argument(
            f"--{flag}", type=whole_number(0, 512), default=0, metavar="N", help=f"{what} registers"
        )
    parser.add_argument("--lds", type=_word, default="0", metavar="BYTES", help="per workgroup: 16384 or 16k")
    _format(parser, "text", "json")


def _tuning(parser: Parser) -> None:
    parser.add_argument(
        "database", type=Path, metavar="DIR", help="CLBlast's xgemm_*.hpp files, or one of them"
    )
    parser.add_argument("--name", type=_word, metavar="DEVICE_NAME", help="as OpenCL reports it")
    parser.add_argument("--arch", type=_word, help="such as gfx90a")
    parser.add_argument(
        "--precision", choices=("16", "32", "64", "3232", "6464"), default="32", help="default: 32"
    )
    _format(parser, "text", "json")


def _plan(parser: Parser) -> None:
    _metric_choice(parser)
    parser.add_argument("--missing-from", type=Path, metavar="PATH", help="only what this profile lacks")
    _device(parser)
    _config_dir(parser)
    _format(parser, "json")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write there, not to stdout")


# name: (module, summary, flags)
COMMANDS = {
    "report": ("report", "print what the explorer shows", _profile),
    "diff": ("diff", "compare two profiles", _diff),
    "metrics": ("catalogue", "list and explain metrics", _metrics),
    "plan": ("plan", "write rocprofv3's input file for the counters that metrics need", _plan),
    "occupancy": ("occupancy", "how many waves a launch can keep on a CU", _occupancy),
    "tuning": ("tuning", "the GEMM parameters that CLBlast picks for a device", _tuning),
}


def build(command: str | None) -> Parser:
    """One command's parser; for None, the explorer's, whose help lists the others."""
    if command is None:
        listed = "".join(f"\n  {name:<11}{summary}" for name, (_, summary, _) in COMMANDS.items())
        parser = _Parser(
            prog="wavescope",
            usage="wavescope [PATH] [options]\n       wavescope COMMAND ...",
            description=f"Explore an AMD GPU profile in the terminal.\n\ncommands (each has --help):{listed}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
        _profile(parser)
        parser.set_defaults(module="explore")
        return parser
    module, summary, add_flags = COMMANDS[command]
    parser = _Parser(
        prog=f"wavescope {command}", description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
    )
    add_flags(parser)
    parser.set_defaults(module=module)
    return parser


def _reclaim_path(options: argparse.Namespace) -> None:
    """In `-k 0 PATH`, argparse gives PATH to -k."""
    if getattr(options, "path", True) or options.demo:
        return
    for words in (options.kernel, options.dispatch, options.gpu_id, options.rank, options.block, options.set):
        # Without a slash it could as well be a kernel or a key that is named like a folder.
        if len(words) > 1 and os.sep in words[-1]:
            options.path = Path(words.pop())
            return


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    command = arguments[0] if arguments and arguments[0] in COMMANDS else None
    parser = build(command)
    options, unknown = parser.parse_known_args(arguments[bool(command) :])
    if unknown:
        flag = unknown[0].partition("=")[0]
        flags = [name for action in parser._actions for name in action.option_strings]
        hint = (
            suggest(flag, flags) if flag.startswith("-") else suggest(arguments[0], COMMANDS) * (not command)
        )
        raise InputError(f"Unexpected {flag!r}.{hint} See `{parser.prog} --help`.")
    _reclaim_path(options)
    return options
