"""PC samples: which files hold them, and which run they belong to. Nothing here parses a sample."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from wavescope.arch.errors import InputError
from wavescope.metrics.readers import limits, rocprofv3, streams
from wavescope.metrics.table import Candidate, Run, Source, Wanted

FORMAT = "pc-samples"
_TABLE = re.compile(
    r"(?P<prefix>.*?)[_ -]?pc_sampling_(?P<method>host_trap|stochastic)(?P<copy>.*?)\.[ct]sv(?:\.gz)?",
    re.IGNORECASE | re.DOTALL,
)
# How rocprof-compute names the outputs of its sampling run.
_WORKLOAD_PREFIX = "ps_file"
# JSON has addresses but is held in memory whole, so past this size a CSV of the same samples is read.
_SMALL_JSON_BYTES = 128 * 2**20
_SAMPLE_KEY = b'"inst_index"'


class SampleFile(NamedTuple):
    path: Path
    # The same process's table of dispatches, and its record of the machine.
    trace: Path | None = None
    agents: Path | None = None

    @property
    def is_json(self) -> bool:
        return ".json" in self.path.name.lower() and not claims(self.path.name)


def claims(name: str) -> bool:
    return _TABLE.fullmatch(name) is not None


def _prefix(path: Path) -> str | None:
    match = _TABLE.fullmatch(path.name) or rocprofv3.FILE_NAME.fullmatch(path.name)
    return match["prefix"] if match else None


def _outputs(files: Iterable[Path]) -> dict[tuple[Path, str], dict[str, Path]]:
    """Each process's files by kind, under their folder and the start of their names."""
    found: dict[tuple[Path, str], dict[str, Path]] = {}
    for path in sorted(files):
        if match := _TABLE.fullmatch(path.name):
            kind = (match["method"] + match["copy"]).lower()
        elif match := rocprofv3.FILE_NAME.fullmatch(path.name):
            kind = match.lastgroup or ""
        else:
            continue
        found.setdefault((path.parent, match["prefix"]), {}).setdefault(kind, path)
    return found


def _listed(folders: Iterable[Path]) -> list[Path]:
    files: list[Path] = []
    for folder in folders:
        with suppress(OSError):
            files += (path for path in folder.iterdir() if _prefix(path) is not None and path.is_file())
    return files


def _with_companions(path: Path, own: dict[str, Path]) -> SampleFile:
    return SampleFile(path, own.get("trace") or own.get("counters"), own.get("agents"))


def _json_has_samples(path: Path) -> bool:
    size, tail = 0, b""
    with suppress(InputError), streams.opened(path) as stream:
        while size <= limits.JSON_BYTES and (block := stream.read(2**20)):
            if _SAMPLE_KEY in tail + block:
                return True
            size, tail = size + len(block), block[-len(_SAMPLE_KEY) :]
    return False


def beside(files: Sequence[Path]) -> list[SampleFile]:
    """The samples of the run that wrote these files: a file for each sampled process."""
    named = set(files)
    processes = {(path.parent, prefix) for path in files if (prefix := _prefix(path)) is not None}
    found = []
    for (folder, prefix), own in _outputs(_listed({path.parent for path in files})).items():
        ours = (folder, prefix) in processes if processes else _WORKLOAD_PREFIX in prefix.lower()
        if not ours:
            continue
        asked = next((path for path in own.values() if path in named and claims(path.name)), None)
        path, document = asked or own.get("stochastic") or own.get("host_trap"), own.get("json")
        if document and not asked:
            # A run that wrote CSV files wrote its samples so too, which spares a look through its JSON.
            worth_a_look = (
                document.stat().st_size < _SMALL_JSON_BYTES
                if path
                else document in named or _WORKLOAD_PREFIX in prefix.lower()
            )
            path = document if worth_a_look and _json_has_samples(document) else path
        if path:
            found.append(_with_companions(path, own))
    return found


def _candidate(address: Path, file: SampleFile) -> Candidate:
    files = tuple(filter(None, file))
    return Candidate(address, (Source(FORMAT, files, partial(read_alone, file)),))


def read_alone(file: SampleFile, wanted: Wanted) -> Run:
    from wavescope.metrics.readers.samples.reading import as_run

    return as_run(file)


def find(files: Sequence[Path], others: Sequence[Candidate]) -> list[Candidate]:
    """A profile for each table among these files whose process left nothing but samples."""
    tables = [path for path in files if claims(path.name)]
    if not tables:
        return []
    read = {file for other in others for source in other.sources for file in source.files}
    outputs = _outputs(files)
    alone = [
        _with_companions(path, own)
        for own in outputs.values()
        if read.isdisjoint(own.values())
        for path in own.values()
        if claims(path.name)
    ]
    every = [*read, *(each.path for each in alone)]

    def address(path: Path) -> Path:
        shared = any(other != path and other.is_relative_to(path.parent) for other in every)
        return path if shared else path.parent

    return [_candidate(address(each.path), each) for each in alone]


def open_file(path: Path, siblings: Sequence[Path]) -> Candidate | None:
    """This file's samples alone, if it is named as a table of samples."""
    if not (match := _TABLE.fullmatch(path.name)):
        return None
    return _candidate(path, _with_companions(path, _outputs({path, *siblings})[path.parent, match["prefix"]]))
