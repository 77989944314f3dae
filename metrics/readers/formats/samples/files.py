"""Which files hold PC samples, which run they belong to, and the columns that they are read into."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.names import PROCESS_FILE, SAMPLE_TABLE
from wavescope.metrics.readers.parsing import limits, streams

# How rocprof-compute names the outputs of its sampling run.
_WORKLOAD_PREFIX = "ps_file"
# JSON has addresses but is held in memory whole, so past this size a CSV of the same samples is read.
_SMALL_JSON_BYTES = 128 * 2**20
_SAMPLE_KEY = b'"inst_index"'

# A row for each sample. `issued` and `reason` are null for host-trap samples, `address` in a CSV file.
SAMPLES = pl.Schema(
    {
        "id": pl.Int64,
        "time": pl.Float64,
        "address": pl.Int64,
        **dict.fromkeys(("instruction", "source", "issued", "reason"), pl.String),
    }
)
LAUNCHES = pl.Schema({"id": pl.Int64, "name": pl.String, "start": pl.Float64, "end": pl.Float64})


class SampleFile(NamedTuple):
    path: Path
    # The same process's table of dispatches, and its record of the machine.
    trace: Path | None = None
    agents: Path | None = None

    @property
    def is_json(self) -> bool:
        return ".json" in self.path.name.lower() and not is_table(self.path)


def is_table(path: Path) -> bool:
    return SAMPLE_TABLE.fullmatch(path.name) is not None


def prefix_of(path: Path) -> str | None:
    match = SAMPLE_TABLE.fullmatch(path.name) or PROCESS_FILE.fullmatch(path.name)
    return match["prefix"] if match else None


def by_process(files: Iterable[Path]) -> dict[tuple[Path, str | None], dict[str, Path]]:
    """Each process's files by kind, under their folder and the start of their names."""
    found: dict[tuple[Path, str | None], dict[str, Path]] = {}
    for path in sorted(files):
        if match := SAMPLE_TABLE.fullmatch(path.name):
            kind = (match["method"] + match["copy"]).lower()
        elif match := PROCESS_FILE.fullmatch(path.name):
            kind = match.lastgroup or ""
        else:
            continue
        found.setdefault((path.parent, match["prefix"]), {}).setdefault(kind, path)
    return found


def with_companions(path: Path, own: dict[str, Path]) -> SampleFile:
    return SampleFile(path, own.get("trace") or own.get("counters"), own.get("agents"))


def _json_has_samples(path: Path) -> bool:
    size, tail = 0, b""
    with suppress(InputError), streams.open_bytes(path) as stream:
        while size <= limits.JSON_BYTES and (block := stream.read(2**20)):
            if _SAMPLE_KEY in tail + block:
                return True
            size, tail = size + len(block), block[-len(_SAMPLE_KEY) :]
    return False


def sampled_by(files: Sequence[Path], beside: Iterable[Path]) -> list[SampleFile]:
    """The samples of the run that wrote these files: a file for each sampled process."""
    named = set(files)
    processes = {(path.parent, prefix) for path in files if (prefix := prefix_of(path)) is not None}
    found = []
    for (folder, prefix), own in by_process({*files, *beside}).items():
        in_workload = _WORKLOAD_PREFIX in (prefix or "").lower()
        ours = (folder, prefix) in processes if processes else in_workload
        if not ours:
            continue
        asked = next((path for path in own.values() if path in named and is_table(path)), None)
        path, document = asked or own.get("stochastic") or own.get("host_trap"), own.get("json")
        if document and not asked:
            # A run that wrote CSV files wrote its samples so too, which spares a look through its JSON.
            worth_a_look = (
                document.stat().st_size < _SMALL_JSON_BYTES if path else document in named or in_workload
            )
            path = document if worth_a_look and _json_has_samples(document) else path
        if path:
            found.append(with_companions(path, own))
    return found
