"""Every command, and its own flags. The module of the same name, beside this one, has its `run`."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import wavescope.tui.cli.flags as flags
from wavescope.arch.errors import InputError
from wavescope.tui.cli.flags import Flag, flag, one_of, several, whole_number, word

Parser = argparse.ArgumentParser


class _Parser(Parser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


class _Version(argparse.Action):
    def __call__(self, parser: Parser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("wavescope", version("wavescope"))
        parser.exit()


def _share(text: str) -> tuple[int, int]:
    task, _, tasks = text.partition("/")
    if not (task.isdecimal() and tasks.isdecimal() and len(text) < 20 and int(task) < int(tasks)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a task and a count from 0, such as 0/8 to 7/8")
    return int(task), int(tasks)


VERSION = flag("--version", "print the version", action=_Version, nargs=0)
_PATH = flag("path PATH", "a profile's folder or file (default: the current folder)", Path, nargs="?")
_TEXT_OR_JSON = flags.text_or("json")
_DIFF = (
    flag("baseline BASE", "the earlier profile", Path),
    flag("path NEW", "the later profile; without it, --pair compares two kernels of BASE", Path, nargs="?"),
    *flags.COMPARISON,
    *flags.analysis(),
    *flags.output(),
)
_UNSWEPT = ("--with", "--list-stats", "--max-stat-num")
_SWEEP = (
    flag("paths RUN", "profiles, or a folder of them", Path, nargs="+"),
    *(each for each in (*flags.analysis(), *flags.output("parquet")) if each.names[0] not in _UNSWEPT),
)
_PATHS_HELP = "a profile's folder or file; give two to compare them, the baseline first"
_ANALYZE = (
    several("-p --path PATH", _PATHS_HELP, Path, dest="paths"),
    flag(
        "--list-metrics ARCH", "list the metrics of this chip, or else of the profile's", nargs="?", const=""
    ),
    flag("--tui", "open the explorer"),
)
_METRICS = (
    flag("query QUERY", "words, an id, a key or a counter (default: list all)", nargs="*"),
    flag("--sets", "list the metric sets"),
    flag("--blocks", "list the counter blocks and their registers"),
)
_PLAN = (
    flag("--missing-from PATH", "plan only the counters that this profile lacks", Path),
    several("-k --kernel KERNEL", "record only these kernels of that profile"),
    flags.MORE_PASSES,
    flags.THREADS,
    *flags.device("the profile's, or mi300x"),
    flags.CONFIG_DIR,
    one_of("--format NAME", "write", ["json"], "json"),
)
_RECORD = (
    flag("program PROGRAM", "the program and its arguments, after --", nargs="*"),
    flag("-o --output FOLDER", "a new folder (default: recording, recording-2, ...)", word, dest="folder"),
    flag("--launcher COMMAND", "what starts the ranks, as in 'srun -n 8'", word),
    several("-k --kernel KERNEL", "count these kernels, by number or part of a name (default: the hottest)"),
    *flags.METRICS,
    flag("--code", "also record a thread trace of the hottest kernel, to find its lines"),
    flag("--timeout SECONDS", "end any run of the program that takes longer", whole_number(1, 10**7)),
    flag("--resume", "go on with the recording in FOLDER, and keep its finished steps"),
    flag("--dry-run", "print the commands, and start nothing"),
    *flags.device("the trace's"),
    flags.CONFIG_DIR,
    flags.THREADS,
)
_OCCUPANCY = (
    flag("--workgroup N", "threads per workgroup (default: 256)", whole_number(1, 1024), default=256),
    flag("--vgprs N", "vector registers per thread", whole_number(0, 512), default=0),
    flag("--agprs N", "accumulation registers per thread", whole_number(0, 512), default=0),
    flag("--sgprs N", "scalar registers per wave", whole_number(0, 512), default=0),
    flag("--lds BYTES", "LDS per workgroup: 16384 or 16k", word, default="0"),
    flag("--wave-size N", "lanes in a wave, 32 or 64 (default: the GPU's usual)", int, choices=(32, 64)),
)
_TUNING = (
    flag("database DIR", "the folder with CLBlast's xgemm_*.hpp files, or one of them", Path),
    flag("--name DEVICE_NAME", "the device, as OpenCL names it (default: list every AMD entry)", word),
    flag("--arch ARCH", "its architecture, such as gfx90a", word),
    one_of(
        "--precision BITS", "bits of a real or a complex number", ("16", "32", "64", "3232", "6464"), "32"
    ),
)
_SHARE_HELP = "digest every Nth rank, from the Ith (default: this task's share under Slurm)"
_CACHE = (
    one_of("action ACTION", "what to do", ("build", "info", "clear")),
    flag("paths PATH", "the profiles to build it for (default: the current folder)", Path, nargs="*"),
    flag("--share I/N", _SHARE_HELP, _share),
)


class Command(NamedTuple):
    summary: str
    flags: Sequence[Flag]
    usage: str = "[options]"
    examples: tuple[str, ...] = ()


EXPLORER = Command(
    "explore an AMD GPU profile in the terminal; in a pipe, print its report",
    (_PATH, VERSION, *flags.REPORT),
    "[PATH] [options]\n       wavescope COMMAND ...",
    ("--demo", "workloads/app", "workloads/after --baseline workloads/before"),
)
COMMANDS = {
    "record": Command(
        "run a program under rocprofv3, and find its kernels' causes",
        _RECORD,
        "[options] -- PROGRAM [ARG ...]",
        ("-o run1 -- ./app 4096", "-o run1 --launcher 'srun -n 8' --code -- python train.py"),
    ),
    "report": Command(
        "print a profile's summary or tables, or export them",
        (_PATH, *flags.REPORT),
        "[PATH] [options]",
        ("workloads/app", "workloads/app -k 0 -b 2 17", "workloads/app --format csv -o metrics.csv"),
    ),
    "diff": Command(
        "show what changed between two profiles",
        _DIFF,
        "BASE [NEW] [options]",
        ("before after -k gemm", "before after --fail-over 5", "run --pair 0 3"),
    ),
    "sweep": Command(
        "compare one kernel over many runs",
        _SWEEP,
        "RUN ... [options]",
        ("tiles/", "tile_64 tile_128 -k gemm -b l2.hit_rate", "tiles/ -o tiles.csv"),
    ),
    "analyze": Command(
        "report and diff, with the flags of rocprof-compute",
        (*_ANALYZE, flags.DEMO, *flags.analysis(repeated="append"), *flags.VIEWS, *flags.REPORT_OUTPUT),
        "-p PATH [-p PATH] [options]",
        ("-p workloads/app -k 0 -b 2 17", "-p before -k 0 -p after -k 1", "--list-metrics gfx90a"),
    ),
    "metrics": Command(
        "list and explain metrics",
        (*_METRICS, *flags.device("mi300x"), flags.CONFIG_DIR, *_TEXT_OR_JSON),
        "[QUERY] [options]",
        ("bank conflict", "l2.hit_rate --device mi250x"),
    ),
    "plan": Command(
        "choose the counter passes for the next rocprofv3 run",
        (*flags.METRICS, *_PLAN, flags.OUTPUT_FILE),
        examples=("--device mi300x -b 2 17 -o counters.json", "--missing-from workloads/app -o more.json"),
    ),
    "occupancy": Command(
        "work out how many waves a launch can keep on a CU",
        (*_OCCUPANCY, *flags.device("mi300x"), *_TEXT_OR_JSON),
        examples=("--device mi250x --workgroup 256 --vgprs 96 --lds 16k",),
    ),
    "tuning": Command(
        "show the GEMM parameters that CLBlast picks for a device",
        (*_TUNING, *_TEXT_OR_JSON),
        "DIR [options]",
        ("CLBlast/src/database/kernels/xgemm --arch gfx90a",),
    ),
    "cache": Command(
        "build, inspect or clear the cache that makes reopening quick",
        (*_CACHE, flags.THREADS, *_TEXT_OR_JSON),
        "build [PATH ...] | info | clear",
        ("build workloads/app   # under srun, tasks share the ranks", "info"),
    ),
    "completion": Command(
        "print a script for tab completion in your shell",
        (one_of("shell SHELL", "your shell", ("bash", "zsh", "tcsh")), *_TEXT_OR_JSON),
        "SHELL",
        (
            "bash > ~/.wavescope.bash    # source it in ~/.bashrc",
            "zsh > ~/.zfunc/_wavescope   # a folder in $fpath",
            "tcsh > ~/.wavescope.tcsh    # source it in ~/.tcshrc",
        ),
    ),
}


def add_flags(parser: Parser, declared: Iterable[Flag]) -> None:
    groups: dict[str, Any] = {"": parser}
    for names, settings, heading in declared:
        if heading not in groups:
            groups[heading] = parser.add_argument_group(heading)
        groups[heading].add_argument(*names, **settings)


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
    add_flags(parser, command.flags)
    return parser


def flags_of(name: str | None) -> list[str]:
    return [each for action in build(name)._actions for each in action.option_strings]
