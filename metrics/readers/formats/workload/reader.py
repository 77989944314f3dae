"""A folder written by Omniperf or rocprof-compute: which of its files hold the run."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import Candidate, RankSource
from wavescope.metrics.readers.counters import wide
from wavescope.metrics.readers.formats.workload import assembly, leftovers
from wavescope.metrics.readers.parsing import columns, content, streams
from wavescope.metrics.readers.parsing.header import TableFile
from wavescope.metrics.readers.search import candidates, refusals
from wavescope.metrics.readers.search.reader import Reader
from wavescope.metrics.readers.search.walk import Folder, Walk

_TABLE_ENDINGS = (".csv", ".csv.gz", ".tsv", ".tsv.gz", ".txt")
_MERGED = "pmc_perf"
_WIDE_PASS = re.compile(r"pmc_perf_(\d+|sqc?_\w+)")
_LONG_PASS = re.compile(r"results_(pmc_perf(_\w+)?|sqc?_\w+)")
_UNFINISHED = "out"
_OWN = re.compile(
    r"(results_|pmc_|sqc?_|counters_|dispatch_|kernel_symbols_|ps_file|torch_trace|api_trace|ml_api_trace).*|timestamps.*"
)
_NATIVE_KINDS = ("counters", "dispatch", "kernel_symbols")
_NATIVE = re.compile(r"counters_(\w+)_(\d+)")


class Workload(Reader):
    def __init__(self, walk: Walk) -> None:
        super().__init__(walk)
        self._found: list[Candidate] = []

    def claim(self, folder: Folder) -> Collection[Path]:
        """A workload owns its whole folder, with all below it. Its faults show only when it is read."""
        if not (source := _source(_tables(folder.files))):
            return ()
        found = _candidate(folder.path, source, folder.files)
        found = candidates.with_notices(found, list(leftovers.unused(source.files, _foreign(folder.files))))
        if any(entry.name == _UNFINISHED for entry in folder.subfolders):
            found = self._with_unfinished_passes(found)
        self._found.append(found)
        folder.subfolders.clear()
        return folder.files

    def _with_unfinished_passes(self, workload: Candidate) -> Candidate:
        """The profiler records each pass in a folder of its own, and converts it afterwards."""
        from wavescope.metrics.readers.formats.rocprofv3.reader import Rocprofv3
        from wavescope.metrics.readers.more_passes import with_passes

        reader, top = Rocprofv3(self.walk), self.walk.listing_or_empty(workload.path / _UNFINISHED)
        for folder in (top, *self.walk.below(top)):
            reader.claim(folder)
        for run in reader.find(top.path, []):
            if len(run.sources) == 1 and workload.sources[0].format in ("per-pass", "wide-passes"):
                workload = with_passes(workload, [run], optional=True)
            else:
                message = f"{run.path} holds passes that are not part of this profile. --with adds them."
                workload = candidates.with_notices(workload, [Notice("other-profiles", message)])
        return workload

    def find(self, root: Path, others: Sequence[Candidate]) -> list[Candidate]:
        return self._found

    def open_file(self, path: Path, siblings: Sequence[Path]) -> Candidate | None:
        if _MERGED not in path.name.lower():
            return None
        if found := _open_table(path, siblings):
            return found
        raise refusals.not_a_profile(path)


class AnyTable(Reader):
    """The last resort for a file that no other reader knows."""

    def claim(self, folder: Folder) -> Collection[Path]:
        self.files += [file for file in folder.files if content.kind_of(file) == "long"]
        return ()

    def find(self, root: Path, others: Sequence[Candidate]) -> list[Candidate]:
        found = (_open_table(file, self.walk.listing_or_empty(file.parent).files) for file in self.files)
        return list(filter(None, found))

    def open_file(self, path: Path, siblings: Sequence[Path]) -> Candidate | None:
        return _open_table(path, siblings)


def _open_table(path: Path, files: Sequence[Path]) -> Candidate | None:
    """The workload that this file is part of, or else the file's own table. `files` lie beside it."""
    if path.suffix.lower() == ".db":
        return None
    tables = _tables(files)
    stem = streams.stem(path).lower()
    if stem == _MERGED:
        return _candidate(path, _merged_source(path, tables), files)
    source = _source(tables | {stem: path} if stem in tables else tables)
    if source and (path in source.files or (stem in tables and _WIDE_PASS.fullmatch(stem))):
        return _candidate(path, source, files)
    table = columns.sniff(path)
    if table is None or len(columns.fields(table)) < 2 or columns.has(table, "agentid"):
        return None
    # Level files belong to pmc_perf.csv; a table by another name may come from another run.
    return Candidate(path, (assembly.single(_layout(table), path, [], None, tables.get("sysinfo")),))


def _candidate(path: Path, source: RankSource, files: Sequence[Path]) -> Candidate:
    tables = [file for file in files if _ending(file) not in ("", ".txt")]
    return Candidate(path, (source,), tuple(leftovers.conflicts(source.files, tables)))


def _foreign(files: Sequence[Path]) -> list[Path]:
    """Those that the workload's own profiler does not write."""
    return [file for file in files if not _OWN.fullmatch(streams.stem(file).lower())]


def _ending(path: Path) -> str:
    return next(filter(path.name.lower().endswith, _TABLE_ENDINGS), "")


def _tables(files: Sequence[Path]) -> dict[str, Path]:
    """The tables by lower-case stem, pass 2 before pass 10.

    Of two forms of one pass, that of most passes wins; otherwise the plain CSV does.
    """
    found: dict[str, Path] = {}
    forms = Counter(_ending(path) for path in files if _LONG_PASS.fullmatch(streams.stem(path).lower()))
    for path in sorted(filter(_ending, files), key=_order):
        stem = streams.stem(path).lower()
        # The lists of counters to collect are text files under the names of the passes.
        if path.suffix.lower() != ".txt" or stem == "sysinfo" or (stem == _MERGED and _peek(path)):
            first = found.setdefault(stem, path)
            if _LONG_PASS.fullmatch(stem) and forms[_ending(path)] > forms[_ending(first)]:
                found[stem] = path
    return found


def _order(path: Path) -> tuple[bool, str]:
    padded = re.sub(r"\d+", lambda number: number[0].zfill(12), path.name.lower())
    return wide.level_counter(path) is not None, padded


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
    unjoined = [path for stem, path in tables.items() if _WIDE_PASS.fullmatch(stem)]
    merged = tables.get(_MERGED)
    if merged and not (unjoined and _is_stale(merged, unjoined)):
        return _merged_source(merged, tables)
    if unjoined:
        files = [*unjoined, *_level_files(tables), *_timestamps(_peek(unjoined[0]), tables)]
        return assembly.per_pass("wide-passes", files, system)
    native: dict[str, list[list[Path]]] = {}
    for match in filter(None, map(_NATIVE.fullmatch, tables)):
        stems = [f"{kind}_{match[1]}_{match[2]}" for kind in _NATIVE_KINDS]
        if system or all(stem in tables for stem in stems):
            beside = tables[match[0]].with_name
            native.setdefault(match[1], []).append([tables.get(s, beside(f"{s}.csv.gz")) for s in stems])
    return assembly.per_process(native, system) if native else None


def _is_long_pass(stem: str, path: Path) -> bool:
    if not stem.startswith("results_"):
        return False
    if _LONG_PASS.fullmatch(stem):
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


def _is_stale(merged: Path, unjoined: Sequence[Path]) -> bool:
    table = _peek(merged)
    if table is None or not table.first_row:
        return True
    return leftovers.is_stale(table, list(filter(None, map(_peek, unjoined))))
