"""A folder written by Omniperf or rocprof-compute: which of its files hold the run.

An earlier run may have left files there. Dates do not survive a copy, so content decides.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import polars as pl

from wavescope.arch.errors import InputError, Notice, first_few
from wavescope.metrics.model.table import Candidate, RankSource
from wavescope.metrics.readers import names
from wavescope.metrics.readers.counters import wide
from wavescope.metrics.readers.formats.workload import assembly
from wavescope.metrics.readers.identify import DISPATCH_KINDS, File, Folder
from wavescope.metrics.readers.names import LONG_PASS, MERGED, NATIVE_PASS, WIDE_PASS
from wavescope.metrics.readers.parsing import columns, delimited, heads
from wavescope.metrics.readers.parsing.header import TableFile

# The folder in which rocprof-compute records passes before it converts them.
UNFINISHED = "out"
_OWN = re.compile(
    r"(results_|pmc_|sqc?_|counters_|dispatch_|kernel_symbols_|ps_file|(torch|api|ml_api)_trace|timestamps"
    r"|sysinfo|roofline).*"
)
_NATIVE_KINDS = ("counters", "dispatch", "kernel_symbols")
# So many counters of each pass are compared in every row; the rest, in the first.
_WHOLE_COLUMNS = 8
_COMPARED_BYTES = 4 * 2**20


def in_folder(folder: Folder) -> Candidate | None:
    """The workload, if the folder is one. Its faults show only when it is read."""
    if not (source := _source(_tables(folder))):
        return None
    found = _candidate(folder.path, source, folder)
    foreign = (f for f in folder.files if f.path not in source.files and not _OWN.fullmatch(f.stem))
    if unused := [file.name for file in foreign if file.kind in DISPATCH_KINDS]:
        message = (
            f"Not part of this workload: {first_few(unused)}. Name a file to open it, or add it with --with."
        )
        return found.with_notices(Notice("other-profiles", message, left_out=tuple(unused)))
    return found


def of_file(file: File, folder: Folder) -> Candidate | None:
    """The workload, if the file is named as one of its tables."""
    is_own = file.stem == MERGED or (MERGED in file.stem and file.kind in ("wide", "long", None))
    return table_alone(file, folder) if is_own else None


def table_alone(file: File, folder: Folder) -> Candidate | None:
    """The workload that this file is part of, or else the file's own table."""
    path, tables = file.path, _tables(folder)
    if file.stem == MERGED:
        return _candidate(path, _merged_source(path, tables), folder)
    source = _source(tables | {file.stem: path} if file.stem in tables else tables)
    if source and (path in source.files or (file.stem in tables and WIDE_PASS.fullmatch(file.stem))):
        return _candidate(path, source, folder)
    table = _peek(path)
    if table is None or len(columns.fields(table)) < 2 or columns.has(table, "agentid"):
        return None
    # Level files belong to pmc_perf.csv; a table by another name may come from another run.
    return Candidate(path, (assembly.single(_layout(table), path, [], None, tables.get("sysinfo")),))


def _candidate(path: Path, source: RankSource, folder: Folder) -> Candidate:
    """It has a notice if tables that are read also lie there in another form, with other content."""
    used = {names.stem(file.name): file for file in source.files}
    twins = ((used.get(f.stem, f.path), f.path) for f in folder.files if names.TABLE.fullmatch(f.name))
    differing = [
        (a, b)
        for a, b in twins
        if a != b and heads.head(a, _COMPARED_BYTES) != heads.head(b, _COMPARED_BYTES)
    ]
    if not differing:
        return Candidate(path, (source,))
    own, twin = differing[0]
    more = f", and likewise for {len(differing) - 1:,} more" if differing[1:] else ""
    message = f"Read {own.name}, not {twin.name}, which differs{more}. Move the unwanted file away."
    left_out = tuple(twin.name for _, twin in differing)
    return Candidate(path, (source,), (Notice("conflicting-files", message, left_out=left_out),))


def _tables(folder: Folder) -> dict[str, Path]:
    """The tables by their stems, pass 2 before pass 10, and level files last.

    Of two forms of one pass, that of most passes wins; otherwise the plain CSV does.
    """

    def form(name: str) -> str:
        return name.lower().partition(".")[2]

    found: dict[str, Path] = {}
    forms = Counter(form(file.name) for file in folder.files if LONG_PASS.fullmatch(file.stem))
    for file in sorted(folder.files, key=lambda file: wide.level_counter(file.path) is not None):
        if names.TABLE.fullmatch(file.name):
            first = found.setdefault(file.stem, file.path)
            if LONG_PASS.fullmatch(file.stem) and forms[form(file.name)] > forms[form(first.name)]:
                found[file.stem] = file.path
    # The lists of counters to collect are text files under the names of the passes.
    for file in folder.files:
        is_renamed = (
            file.stem not in found and _OWN.fullmatch(file.stem) and not names.USUAL.fullmatch(file.name)
        )
        if is_renamed and (file.stem == "sysinfo" or (file.kind != "listing" and _peek(file.path))):
            found[file.stem] = file.path
    return found


def _peek(path: Path) -> TableFile | None:
    try:
        return columns.sniff(path)
    except InputError:
        return None


def _source(tables: Mapping[str, Path]) -> RankSource | None:
    """A folder often holds its data twice, so exactly one form is taken."""
    system = tables.get("sysinfo")
    if results := [path for stem, path in tables.items() if _is_long_pass(stem, path)]:
        return assembly.per_pass("per-pass", results, system)
    unjoined = [path for stem, path in tables.items() if WIDE_PASS.fullmatch(stem)]
    merged = tables.get(MERGED)
    if merged and not (unjoined and _is_stale(merged, unjoined)):
        return _merged_source(merged, tables)
    if unjoined:
        files = [*unjoined, *_level_files(tables), *_timestamps(_peek(unjoined[0]), tables)]
        return assembly.per_pass("wide-passes", files, system)
    native: dict[str, list[list[Path]]] = {}
    for match in filter(None, map(NATIVE_PASS.fullmatch, tables)):
        stems = [f"{kind}_{match[2]}_{match[3]}" for kind in _NATIVE_KINDS]
        if match[1] == "counters" and (system or all(stem in tables for stem in stems)):
            beside = tables[match[0]].with_name
            native.setdefault(match[2], []).append([tables.get(s, beside(f"{s}.csv.gz")) for s in stems])
    return assembly.per_process(native, system) if native else None


def _is_long_pass(stem: str, path: Path) -> bool:
    if not stem.startswith("results_"):
        return False
    if LONG_PASS.fullmatch(stem):
        return True
    # rocprofv2 gives such names to wide tables, and rocprofv3 can be told to.
    table = _peek(path)
    return table is not None and columns.has(table, "countername") and not columns.has(table, "agentid")


def _level_files(tables: Mapping[str, Path]) -> list[Path]:
    return [path for stem, path in tables.items() if stem.startswith("sq") and wide.level_counter(path)]


def _timestamps(table: TableFile | None, tables: Mapping[str, Path]) -> list[Path]:
    """The run without counters, unless its times have been copied into the table."""
    needed = table and "timestamps" in tables and not columns.fields(table, ["start"])
    return [tables["timestamps"]] if needed else []


def _layout(table: TableFile | None) -> str:
    if table and columns.has(table, "countername"):
        return "long"
    return "omniperf-1" if table and "kernelname" in map(str.lower, table.names) else "wide"


def _merged_source(path: Path, tables: Mapping[str, Path]) -> RankSource:
    table = _peek(path)
    layout = _layout(table)
    sides = [] if layout == "long" else _level_files(tables)
    return assembly.single(layout, path, sides, tables.get("timestamps"), tables.get("sysinfo"))


def _is_stale(path: Path, unjoined: Sequence[Path]) -> bool:
    """Whether the merged file was not made from these passes."""
    merged, passes = _peek(path), list(filter(None, map(_peek, unjoined)))
    if merged is None or not merged.first_row:
        return True
    joined = wide.first_values(merged)
    firsts = [wide.first_values(each) for each in passes]
    measured: dict[str, set[float | None]] = {}
    for first in firsts:
        for name, value in first.items():
            measured.setdefault(name, set()).add(value)
    if any(name not in joined or joined[name] not in values for name, values in measured.items()):
        return True
    # Of a counter that several passes measure, the merged file has any one's values.
    shared = {name for name in measured if sum(name in first for first in firsts) > 1}
    chosen = [list(islice((n for n in first if n not in shared), _WHOLE_COLUMNS)) for first in firsts]
    frames = [frame for frame in map(_whole, passes, chosen) if frame is not None]
    if not frames:
        return False
    ours = _whole(merged, [name for frame in frames for name in frame.columns])
    if ours is None or ours.height < min(frame.height for frame in frames):
        return True
    return not all(
        ours[theirs.name].drop_nulls().is_in(theirs.implode()).all() for frame in frames for theirs in frame
    )


def _whole(table: TableFile, chosen: list[str]) -> pl.DataFrame | None:
    """These counters, unless the file is damaged."""
    held = columns.counters(table)
    if chosen and table.first_row:
        with suppress(InputError):
            frame, damage = delimited.read(table, {name: held[name] for name in chosen})
            return None if damage else frame
    return None
