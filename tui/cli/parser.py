"""Every command, and the flags that are its own."""

import argparse
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from wavescope.arch.errors import InputError, suggest
from wavescope.tui.cli import equivalents, flags
from wavescope.tui.cli.flags import Parser, whole_number, word


class _Parser(Parser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


class _Version(argparse.Action):
    def __call__(self, parser: Parser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("wavescope", version("wavescope"))
        parser.exit()


def explorer_flags(parser: Parser) -> None:
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    flags.report(parser)


def _path(parser: Parser) -> None:
    about = "a profile's folder or file (default: the current folder)"
    parser.add_argument("path", nargs="?", type=Path, metavar="PATH", help=about)


def _explore(parser: Parser) -> None:
    _path(parser)
    explorer_flags(parser)


def _report(parser: Parser) -> None:
    _path(parser)
    flags.report(parser)


def _diff(parser: Parser) -> None:
    parser.add_argument("baseline", type=Path, metavar="BASE", help="the earlier profile")
    parser.add_argument("path", type=Path, metavar="NEW", help="the later profile")
    flags.comparison(parser)
    flags.analysis(parser)
    flags.output(parser)
    parser.set_defaults(demo=False)


def _analyze(parser: Parser) -> None:
    about = "a profile's folder or file; give two to compare them, the baseline first"
    flags.several(parser, "-p", "--path", dest="paths", type=Path, metavar="PATH", help=about)
    about = "list the metrics of this chip, or else of the profile's"
    parser.add_argument("--list-metrics", nargs="?", const="", metavar="ARCH", help=about)
    parser.add_argument("--tui", action="store_true", help="open the explorer")
    flags.demo(parser)
    flags.analysis(parser, per_path=True)
    flags.pictures(parser)
    flags.report_output(parser)


def _metrics(parser: Parser) -> None:
    about = "words, an id, a key or a counter (default: list all)"
    parser.add_argument("query", nargs="*", metavar="QUERY", help=about)
    parser.add_argument("--sets", action="store_true", help="list the metric sets")
    parser.add_argument("--blocks", action="store_true", help="list the counter blocks and their registers")
    flags.device(parser, "mi300x")
    flags.config_dir(parser)
    flags.output_format(parser, "text", "json")


def _occupancy(parser: Parser) -> None:
    about = "threads per workgroup (default: 256)"
    parser.add_argument("--workgroup", type=whole_number(1, 1024), default=256, metavar="N", help=about)
    for flag, about in (
        ("--vgprs", "vector registers per thread"),
        ("--agprs", "accumulation registers per thread"),
        ("--sgprs", "scalar registers per wave"),
    ):
        parser.add_argument(flag, type=whole_number(0, 512), default=0, metavar="N", help=about)
    parser.add_argument(
        "--lds", type=word, default="0", metavar="BYTES", help="LDS per workgroup: 16384 or 16k"
    )
    flags.device(parser, "mi300x")
    flags.output_format(parser, "text", "json")


def _tuning(parser: Parser) -> None:
    about = "the folder with CLBlast's xgemm_*.hpp files, or one of them"
    parser.add_argument("database", type=Path, metavar="DIR", help=about)
    about = "the device, as OpenCL names it (default: list every AMD entry)"
    parser.add_argument("--name", type=word, metavar="DEVICE_NAME", help=about)
    parser.add_argument("--arch", type=word, help="its architecture, such as gfx90a")
    widths, about = ("16", "32", "64", "3232", "6464"), "bits of a real or a complex number"
    flags.one_of(parser, "--precision", choices=widths, default="32", metavar="BITS", help=about)
    flags.output_format(parser, "text", "json")


def _plan(parser: Parser) -> None:
    flags.metric_choice(parser)
    about = "plan only the counters that this profile lacks"
    parser.add_argument("--missing-from", type=Path, metavar="PATH", help=about)
    flags.more_passes(parser)
    flags.threads(parser)
    flags.device(parser, "the profile's, or mi300x")
    flags.config_dir(parser)
    flags.output_format(parser, "json")
    flags.output_file(parser)


def _share(text: str) -> tuple[int, int]:
    task, _, tasks = text.partition("/")
    if not (task.isdecimal() and tasks.isdecimal() and len(text) < 20 and int(task) < int(tasks)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a task and a count from 0, such as 0/8 to 7/8")
    return int(task), int(tasks)


def _cache(parser: Parser) -> None:
    flags.one_of(parser, "action", choices=("build", "info", "clear"), metavar="ACTION", help="what to do")
    about = "the profiles to build it for (default: the current folder)"
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help=about)
    about = "digest every Nth rank, from the Ith (default: this task's share under Slurm)"
    parser.add_argument("--share", type=_share, metavar="I/N", help=about)
    flags.threads(parser)
    flags.output_format(parser, "text", "json")


def _completion(parser: Parser) -> None:
    flags.one_of(parser, "shell", choices=("bash", "zsh", "tcsh"), metavar="SHELL", help="your shell")
    flags.output_format(parser, "text", "json")


class Command(NamedTuple):
    module: str  # in this package, with a `run(options)`
    summary: str
    add_flags: Callable[[Parser], None]
    usage: str = "[options]"
    examples: tuple[str, ...] = ()


EXPLORER = Command(
    "explore",
    "explore an AMD GPU profile in the terminal; in a pipe, print its report",
    _explore,
    "[PATH] [options]\n       wavescope COMMAND ...",
    ("--demo", "workloads/app", "workloads/after --baseline workloads/before"),
)
COMMANDS = {
    "report": Command(
        "report",
        "print a profile's summary or tables, or export them",
        _report,
        "[PATH] [options]",
        ("workloads/app", "workloads/app -k 0 -b 2 17", "workloads/app --format csv -o metrics.csv"),
    ),
    "diff": Command(
        "diff",
        "show what changed between two profiles",
        _diff,
        "BASE NEW [options]",
        ("before after -k gemm", "before after --fail-over 5"),
    ),
    "analyze": Command(
        "analyze",
        "report and diff, with the flags of rocprof-compute",
        _analyze,
        "-p PATH [-p PATH] [options]",
        ("-p workloads/app -k 0 -b 2 17", "-p before -k 0 -p after -k 1", "--list-metrics gfx90a"),
    ),
    "metrics": Command(
        "catalogue",
        "list and explain metrics",
        _metrics,
        "[QUERY] [options]",
        ("bank conflict", "l2.hit_rate --device mi250x"),
    ),
    "plan": Command(
        "plan",
        "choose the counter passes for the next rocprofv3 run",
        _plan,
        examples=("--device mi300x -b 2 17 -o counters.json", "--missing-from workloads/app -o more.json"),
    ),
    "occupancy": Command(
        "occupancy",
        "work out how many waves a launch can keep on a CU",
        _occupancy,
        examples=("--device mi250x --workgroup 256 --vgprs 96 --lds 16k",),
    ),
    "tuning": Command(
        "tuning",
        "show the GEMM parameters that CLBlast picks for a device",
        _tuning,
        "DIR [options]",
        ("CLBlast/src/database/kernels/xgemm --arch gfx90a",),
    ),
    "cache": Command(
        "cache",
        "build, inspect or clear the cache that makes reopening quick",
        _cache,
        "build [PATH ...] | info | clear",
        ("build workloads/app   # under srun, tasks share the ranks", "info"),
    ),
    "completion": Command(
        "completion",
        "print a script for tab completion in your shell",
        _completion,
        "SHELL",
        (
            "bash > ~/.wavescope.bash    # source it in ~/.bashrc",
            "zsh > ~/.zfunc/_wavescope   # a folder in $fpath",
            "tcsh > ~/.wavescope.tcsh    # source it in ~/.tcshrc",
        ),
    ),
}


def build(name: str | None) -> Parser:
    """One command's parser; for None, the explorer's, whose help lists the others."""
    command, prog = (COMMANDS[name], f"wavescope {name}") if name else (EXPLORER, "wavescope")
    parts = [f"{command.summary[0].upper()}{command.summary[1:]}."]
    if command.examples:
        parts.append("examples:" + "".join(f"\n  {prog} {example}" for example in command.examples))
    if not name:
        listed = "".join(f"\n  {each:<12}{other.summary}" for each, other in COMMANDS.items())
        parts.append(f"commands (each has --help):{listed}")
    parser = _Parser(
        prog=prog,
        usage=f"{prog} {command.usage}",
        description="\n\n".join(parts),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.add_flags(parser)
    parser.set_defaults(module=command.module)
    return parser


def flags_of(name: str | None) -> list[str]:
    return [flag for action in build(name)._actions for flag in action.option_strings]


def _reclaim_path(options: argparse.Namespace) -> None:
    """In `-k 0 PATH`, argparse gives PATH to -k."""
    if getattr(options, "path", True) or options.demo:
        return
    for words in (options.kernel, options.dispatch, options.gpu_id, options.rank, options.block, options.set):
        # Without a slash it could as well be a kernel or a key that is named like a folder.
        if len(words) > 1 and os.sep in words[-1]:
            options.path = Path(words.pop())
            return


def _hint(unknown: str, command: str | None, first: str) -> str:
    if not unknown.startswith("-"):
        return " Put -p before a path." if command == "analyze" else suggest(first, COMMANDS) * (not command)
    if command == "analyze" and unknown in equivalents.FLAGS:
        return f" {equivalents.FLAGS[unknown]}"
    if others := [name for name in COMMANDS if unknown in flags_of(name)]:
        return f" It is a flag of `wavescope {others[0]}`."
    return suggest(unknown, flags_of(command))


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    first = arguments[0] if arguments else ""
    # A folder may well be called "profile". Only a recording names a program after "--".
    if first in equivalents.COMMANDS and ("--" in arguments or not os.path.lexists(first)):
        raise InputError(equivalents.COMMANDS[first])
    command = first if first in COMMANDS else None
    parser = build(command)
    options, unknown = parser.parse_known_args(arguments[bool(command) :])
    if unknown:
        flag = unknown[0].partition("=")[0]
        raise InputError(f"Unexpected {flag!r}.{_hint(flag, command, first)} See `{parser.prog} --help`.")
    _reclaim_path(options)
    return options
