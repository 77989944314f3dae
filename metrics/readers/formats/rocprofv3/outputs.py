"""The files that one process wrote: they share a folder and the start of their names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.formats.rocprofv3.records import Extent
from wavescope.metrics.readers.formats.sdk.names import FILE_NAME
from wavescope.metrics.readers.parsing import content, streams

PASS_FOLDER = re.compile(r"(?:pmc|pass)_\d+", re.IGNORECASE)
# The same run may be there in several formats. Earlier ones are read faster, or hold more.
_KINDS = ("counters", "rocpd", "json", "trace")
_MODULES = {"counters": "tables", "trace": "tables", "rocpd": "rocpd", "json": "document"}
_RANK = re.compile(r"rank[_.-]?(\d{1,9})", re.IGNORECASE)
# rocprof-compute keeps these beside its markers, for the operators alone.
_TORCH_TRACE = re.compile(r"torch_trace_|ml_api_trace_|\._")
_SQLITE = b"SQLite format 3\0"


def parser(kind: str) -> Any:
    """The module for this kind of file. Most runs need only one."""
    return import_module(f"{__package__}.{_MODULES[kind]}")


def natural(text: object) -> list[str]:
    """A sort key that puts pmc_2 before pmc_10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(text))]


@dataclass(eq=False)
class Output:
    folder: Path
    prefix: str
    files: dict[str, Path] = field(default_factory=dict)
    # Its id, if its file holds other ranks too.
    process: str | None = None

    @property
    def kinds(self) -> list[str]:
        """The kinds of its files that hold dispatches, the best first."""
        kinds = [kind for kind in _KINDS if kind in self.files]
        # With no counter file beside a CSV trace, the far slower JSON has no counters either.
        return ["trace", "json"] if kinds == ["json", "trace"] and "agents" in self.files else kinds

    @property
    def lead(self) -> Path:
        return self.files[self.kinds[0]]

    @property
    def rank(self) -> int | None:
        """The rank that its name states."""
        found = _RANK.search(self.prefix)
        return int(found[1]) if found else None

    @cached_property
    def pass_folder(self) -> Path | None:
        """pmc_N or pass_N, directly above the files or above their host's folder."""
        return next(
            (each for each in (self.folder, self.folder.parent) if PASS_FOLDER.fullmatch(each.name)), None
        )

    @property
    def host(self) -> str:
        return "" if self.folder == self.pass_folder else self.folder.name

    def per_process(self) -> list["Output"]:
        """Itself, or an output for each rank that was merged into its file."""
        try:
            merged = [] if self.kinds[0] == "json" else parser(self.kinds[0]).processes(self.lead)
        except InputError:
            return [self]
        return [replace(self, process=process) for process in merged] or [self]

    @cached_property
    def extent(self) -> Extent:
        found = Extent()
        for kind in self.kinds:
            try:
                found = parser(kind).extent(self.files[kind])
            except InputError:
                return Extent()
            if not found.idle:
                break
        return found


def content_kind(path: Path) -> str | None:
    """Whether the file is a rocpd database or rocprofv3's JSON. Too much damage raises InputError."""
    with streams.open_bytes(path) as stream:
        start = stream.read(256)
    kind = "rocpd" if start.startswith(_SQLITE) else "json" if b"{" in start else None
    return kind if kind and parser(kind).recognises(path) else None


def collect(files: Iterable[Path]) -> list[Output]:
    """The outputs that hold dispatches, or were meant to, in the order of their names."""
    found: dict[tuple[Path, str], Output] = {}
    renamed: dict[Path, list[tuple[str, Path]]] = {}
    for path in sorted(files, key=natural):
        if (match := FILE_NAME.fullmatch(path.name)) and (kind := match.lastgroup):
            output = found.setdefault((path.parent, match["prefix"]), Output(path.parent, match["prefix"]))
            if kind not in output.files and (kind not in ("rocpd", "json") or _is_ours(path, kind, output)):
                output.files[kind] = path
        elif kind := renamed_kind(path):
            renamed.setdefault(path.parent, []).append((kind, path))
    for folder, own in renamed.items():
        _add_renamed(found, folder, own)
    return [output for output in found.values() if output.kinds]


def renamed_kind(path: Path) -> str | None:
    kind = None if _TORCH_TRACE.match(path.name) else content.kind_of(path)
    return kind if kind in ("counters", "trace", "agents", "json") else None


def is_output(path: Path) -> bool:
    return bool(FILE_NAME.fullmatch(path.name) or renamed_kind(path))


def _add_renamed(found: dict[tuple[Path, str], Output], folder: Path, files: list[tuple[str, Path]]) -> None:
    """Names no longer say what belongs together. A folder with one file of each kind holds one output."""
    named = [output for output in found.values() if output.folder == folder]
    kinds = [*(kind for output in named for kind in output.files), *(kind for kind, _ in files)]
    if len(set(kinds)) == len(kinds) and not named[1:]:
        prefix = named[0].prefix if named else files[0][1].name
        found.setdefault((folder, prefix), Output(folder, prefix)).files.update(files)
        return
    records = [*(path for kind, path in files if kind == "agents")]
    records += [output.files["agents"] for output in named if "agents" in output.files]
    for kind, path in files:
        found[folder, path.name] = Output(folder, path.name, {kind: path})
    for output in found.values():
        if output.folder == folder and len(records) == 1:
            output.files.setdefault("agents", records[0])


def _is_ours(path: Path, kind: str, output: Output) -> bool:
    """Many programs write results.json and *.db. A damaged one counts where rocprofv3 would have put it."""
    named = "_results." in path.name.lower()
    if named and output.pass_folder:
        return True
    try:
        return content_kind(path) == kind or (named and output.prefix.isdigit() and not path.stat().st_size)
    except InputError:
        return named
