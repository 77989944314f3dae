"""Turns the words of a command line into a typed record. argparse's results go no further than this."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import wavescope.tui.cli.equivalents as equivalents
from wavescope.arch.errors import InputError, suggest
from wavescope.tui.cli.commands import COMMANDS, build, flags_of

if TYPE_CHECKING:
    from wavescope.tui.cli.records import Invocation

FORMATS = {".csv": "csv", ".md": "markdown", ".markdown": "markdown", ".json": "json", ".parquet": "parquet"}
# Text under one of these names would open in no program.
_NOT_WRITTEN = re.compile(r"(?i)\.(svg|png|jpg|pdf|html|xlsx?|ods|db|arrow|feather|xml|jsonl)")
# These promise what no --format gives.
_NEVER_WRITTEN = re.compile(r"(?i)\.(tsv|t?gz|bz2|xz|zst|zip|tar)")


def parse(arguments: Sequence[str], ascii_default: bool = False) -> "Invocation":
    first = arguments[0] if arguments else ""
    # A folder may well be called "profile". Only a recording names a program after "--".
    if first in equivalents.COMMANDS and ("--" in arguments or not os.path.lexists(first)):
        raise InputError(equivalents.COMMANDS[first])
    name = first if first in COMMANDS else None
    parser = build(name)
    words = list(arguments[1:] if name else arguments)
    # argparse would take the program's flags for ours, and drop a second "--".
    end = words.index("--") if name == "record" and "--" in words else len(words)
    parsed, unknown = parser.parse_known_args(words[:end])
    if name == "record":
        if parsed.program:
            raise InputError(f"Put -- before the program, as in `wavescope record -- {parsed.program[0]}`.")
        parsed.program = words[end + 1 :]
    if unknown:
        flag = unknown[0].partition("=")[0]
        raise InputError(f"Unexpected {flag!r}.{_hint(flag, name, first)} See `{parser.prog} --help`.")
    values = vars(parsed)
    values.setdefault("tui", not name)
    values["ascii"] = values.get("ascii") or ascii_default
    values["format"] = _format_of(values.get("output"), values.get("format"))
    if name == "diff" and values["path"] is None:
        values["path"] = _reclaim_path(values) or (values["baseline"] if values["pair"] else None)
        if values["path"] is None:
            raise InputError("Name a second profile, or two kernels of this one with --pair BASE NEW.")
    if "path" in values:
        values["path"] = _profile_path(values, could_be_command=not name)
    if name == "analyze":
        values["kernels_per_path"], values["dispatches_per_path"] = (
            values.pop("kernel"),
            values.pop("dispatch"),
        )
    # This comes after --help has ended, which need not wait for msgspec.
    from wavescope.tui.cli.records import fill

    return fill(name or "explore", values)


def _hint(unknown: str, command: str | None, first: str) -> str:
    if not unknown.startswith("-"):
        if command == "analyze":
            return " Put -p before a path."
        return "" if command else suggest(first, COMMANDS)
    if command == "analyze" and unknown in equivalents.FLAGS:
        return f" {equivalents.FLAGS[unknown]}"
    if others := [name for name in COMMANDS if unknown in flags_of(name)]:
        return f" It is a flag of `wavescope {others[0]}`."
    return suggest(unknown, flags_of(command))


def _format_of(output: Path | None, chosen: str | None) -> str:
    """Without --format, the ending of the file named with -o decides."""
    if output and (
        _NEVER_WRITTEN.fullmatch(output.suffix) or (not chosen and _NOT_WRITTEN.fullmatch(output.suffix))
    ):
        raise InputError(
            f"-o cannot write {output.suffix} files. "
            f"Use one of .txt, {', '.join(FORMATS)}. In the explorer, e saves SVG."
        )
    return chosen or FORMATS.get(output.suffix.lower() if output else "", "text")


def _profile_path(values: dict[str, Any], could_be_command: bool) -> Path | None:
    """None stands for the demo."""
    if values.get("demo"):
        if values["path"]:
            raise InputError("Give a PATH or --demo, not both.")
        return None
    path: Path = values["path"] or _reclaim_path(values) or Path()
    if could_be_command and not os.path.lexists(path) and (hint := suggest(str(path), COMMANDS)):
        raise InputError(f"{path} is neither a path nor a command.{hint}")
    return path


def _reclaim_path(values: dict[str, Any]) -> Path | None:
    """In `-k 0 PATH`, argparse gives PATH to -k."""
    for words in (
        values[flag] for flag in ("kernel", "dispatch", "gpu_id", "rank", "step", "range", "block", "set")
    ):
        # Without a slash it could as well be a kernel or a key that is named like a folder.
        if len(words) > 1 and os.sep in words[-1]:
            return Path(words.pop())
    return None
