"""The CSV files of rocprof v1 and v2: which of them make one run, and reading them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, partial
from itertools import combinations
from pathlib import Path
from typing import TypeVar

import msgspec
import polars as pl

from wavescope.arch.devices.counters import composites
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.passes import Loaded, Pass
from wavescope.metrics.model.table import LAUNCH, Candidate, RankData, RankSource, Wanted
from wavescope.metrics.readers.counters import passes, wide
from wavescope.metrics.readers.formats.rocprof import rocminfo
from wavescope.metrics.readers.parsing import columns, delimited, streams, sysinfo
from wavescope.metrics.readers.parsing.beginning import first_dispatches
from wavescope.metrics.readers.parsing.header import TableFile
from wavescope.metrics.readers.search import ranks
from wavescope.metrics.readers.search.candidates import group_by
from wavescope.metrics.readers.search.reader import Reader
from wavescope.metrics.readers.search.walk import Folder, Walk, natural

_PASS_FOLDER = re.compile(r"(?i)pmc_\d+")
# Two files are one run if this share of their launches is the same.
_AGREEMENT = 0.9
_Item = TypeVar("_Item")


class _Part:
    """One pass: a file, or a file per process."""

    def __init__(self, paths: list[Path], table: TableFile | None) -> None:
        self.paths, self.table = paths, table

    @cached_property
    def counters(self) -> frozenset[str]:
        return frozenset(columns.counters(self.table) if self.table else ())

    @cached_property
    def launches(self) -> list[tuple[object, ...]]:
        """Each dispatch's kernel and shape. Empty if the pass cannot be read."""
        try:
            return _read_part(self, lambda name: False, []).dispatches.select("name", *LAUNCH).rows()
        except InputError:
            return []


def _is_pass_folder(folder: Path) -> bool:
    return bool(_PASS_FOLDER.fullmatch(folder.name))


class Rocprof(Reader):
    def claim(self, folder: Folder) -> Collection[Path]:
        """Its files have any names, so none is known to be its own before it is opened."""
        self.files += folder.files
        return ()

    def find(self, root: Path, others: Sequence[Candidate]) -> list[Candidate]:
        return _find(root, self.files, self.walk)

    def open_file(self, path: Path, siblings: Sequence[Path]) -> Candidate | None:
        if not columns.may_hold_dispatches(path) or _sniff(path) is None:
            return None
        root, files = path.parent, siblings
        if _is_pass_folder(root):
            home = self.walk.listing_or_empty(root := root.parent)
            folders = filter(_is_pass_folder, (root / entry.name for entry in home.subfolders))
            files = home.files + [file for each in folders for file in self.walk.listing_or_empty(each).files]
        elif any("pmc_perf" in file.name.lower() for file in siblings):
            return None  # The file is part of a workload.
        found = _find(root, [path, *(file for file in files if file != path)], self.walk)
        return next((Candidate(path, run.sources) for run in found if path in run.sources[0].files), None)


def _find(root: Path, files: Sequence[Path], walk: Walk) -> list[Candidate]:
    homes: dict[Path, dict[Path, TableFile | None]] = {}
    for path in filter(columns.may_hold_dispatches, files):
        table = _sniff(path)
        in_pass = _is_pass_folder(path.parent)
        if table or (in_pass and path.name.lower().startswith("results")):
            home = path.parent.parent if in_pass and path.parent != root else path.parent
            homes.setdefault(home, {})[path] = table
        if not walk.tried_table(table is not None):
            break
    endings = (rocminfo.ENDING, "sysinfo.csv")
    records = group_by(
        (path for path in files if path.name.lower().endswith(endings)), lambda path: path.parent
    )
    found = []
    for home, tables in homes.items():
        runs = [parts for parts in _runs(tables) if any(part.table for part in parts)]
        for parts in runs:
            path = home if len(runs) == 1 else next(part.table.path for part in parts if part.table)
            found.append(Candidate(path, (_source(parts, records.get(home, [])),)))
    return found


def _sniff(path: Path) -> TableFile | None:
    try:
        table = columns.sniff(path)
    except InputError:
        return None
    fields = columns.fields(table, ("id", "grid_size", "start", "counter")) if table else {}
    return table if "id" in fields and "counter" not in fields and len(fields) > 1 else None


def _runs(tables: dict[Path, TableFile | None]) -> Iterable[list[_Part]]:
    """Group one folder's files, and those of its pass folders, into runs."""
    parts: dict[tuple[Path, str], _Part] = {}
    for path in sorted(tables, key=natural):
        part = parts.setdefault((path.parent, _run_name(path, tables[path])), _Part([], None))
        part.paths.append(path)
        part.table = part.table or tables[path]
    replayed: dict[str, list[_Part]] = {}
    loose: dict[int | None, list[_Part]] = {}
    for (folder, name), part in parts.items():
        if _is_pass_folder(folder):
            replayed.setdefault(name, []).append(part)
        else:
            loose.setdefault(ranks.stated_rank(name), []).append(part)
    yield from replayed.values()
    for alike in loose.values():
        yield from _by_launches(alike)


def _run_name(path: Path, table: TableFile | None) -> str:
    """The file's name without its process id."""
    name = streams.stem(path)
    numbered = re.fullmatch(r"(.*\D)(\d+)", name)
    if not numbered or ranks.stated_rank(name) is not None:
        return path.name
    process = columns.fields(table, ["process"]) if table else {}
    own = [table.first_row[at : at + 1] for at, _ in process.values() if table]
    return numbered[1] if _is_pass_folder(path.parent) or own == [(numbered[2],)] else path.name


def _by_launches(parts: list[_Part]) -> Iterable[list[_Part]]:
    """Join files that measure different things of the same launches, unless there are two ways to do so."""
    partners = {part: {part} for part in parts}
    for one, other in combinations(parts, 2):
        if one.counters != other.counters and _same_run(one.launches, other.launches):
            partners[one].add(other)
            partners[other].add(one)
    for part in parts:
        run = [each for each in parts if each in partners[part]] if len(partners[part]) > 1 else [part]
        if any(partners[each] != partners[part] for each in run):
            yield [part]
        elif part is run[0]:
            yield run


def _same_run(one: list[tuple[object, ...]], other: list[tuple[object, ...]]) -> bool:
    short, long = sorted((one, other), key=len)
    kernels = {launch[0] for launch in short}
    # A counter run may have been limited to some kernels, or stopped early.
    long = [launch for launch in long if launch[0] in kernels]
    shared = Counter(short) & Counter(long)
    # A kernel that never has the same shape and registers in both was rebuilt, or given other work.
    if not short or {launch[0] for launch in shared} != kernels:
        return False
    return short == long[: len(short)] or shared.total() >= _AGREEMENT * max(len(short), len(long))


def _source(parts: list[_Part], records: list[Path]) -> RankSource:
    paths = [path for part in parts for path in part.paths]
    stems = {streams.stem(path) for path in paths}
    own = [path for path in records if path.name.rsplit(".", 2)[0] in stems]
    # A run without --stats or a trace leaves no record; another in its folder stands in, and says so.
    record = next(iter(own or sorted(records)), None)

    names = {name.lower() for part in parts if part.table for name in part.table.names}
    layout = "rocprof-v1" if "kernelname" in names else "rocprof-v2" if "queue_id" in names else "wide"
    is_trace = layout != "wide" and len(paths) == 1 and not parts[0].counters
    files = (*paths, *([record] if record else []))
    read = partial(_read, parts, record, bool(own), is_trace)
    beginning = partial(first_dispatches, paths[0]) if is_trace else None
    return RankSource(
        layout, files, read, early_timings=layout == "wide", may_be_trace=is_trace, beginning=beginning
    )


def _read(parts: list[_Part], record: Path | None, own: bool, is_trace: bool, wanted: Wanted) -> RankData:
    """`own` is whether the record of the machine is this run's."""
    notices: list[Notice] = []
    read_parts = _read_each(parts, lambda part: _read_part(part, wanted, notices), notices)
    # The pass with times and no counters is the complete one, so it leads.
    read_parts.sort(key=lambda each: bool(each.counters.names))
    dispatches, counters, unmatched = passes.join(read_parts)
    if record and record.suffix.lower() == ".txt":
        system, damage = rocminfo.read(record, dispatches["gpu"].drop_nulls().unique().to_list())
    else:
        system, damage = sysinfo.read(record)
    if system and record and not own and record.name.lower() != "sysinfo.csv":
        message = f"The GPU is taken from {record.name}, in the same folder. Override it with --device."
        notices.append(Notice("device-assumed", message))
    return RankData(dispatches, counters, system, notices + unmatched + damage, timeline=is_trace)


def _read_each(items: Sequence[_Item], read: Callable[[_Item], Pass], notices: list[Notice]) -> list[Pass]:
    """What can be read. A damaged file is left out with a notice, unless all are damaged."""
    found, errors = [], []
    for item in items:
        try:
            found.append(read(item))
        except InputError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    notices += [Notice("damaged-file", f"One file is left out. {error}") for error in errors]
    return found


def _read_part(part: _Part, wanted: Wanted, notices: list[Notice]) -> Pass:
    def read(path: Path) -> Pass:
        table = columns.sniff(path)
        if table is None:
            raise InputError(f"{path} holds no table of dispatches.")
        whole, more = wide.read_pass(table, wanted)
        notices.extend(more)
        return _merge_xcds(whole, table) if columns.fields(table, ["xcc"]) else whole

    # A launcher has a file of its own, with a header and no rows.
    busy = [path for path in part.paths if not part.paths[1:] or not _is_idle(path)]
    processes = _read_each(busy or part.paths, read, notices)
    if len(processes) == 1:
        return processes[0]
    # Process ids change from pass to pass, and so may their order. A process keeps its GPU.
    processes.sort(key=lambda each: each.dispatches["gpu"][0] or 0)
    whole = passes.stack(processes)
    dispatches = whole.dispatches.with_columns(id=pl.int_range(pl.len()))
    return msgspec.structs.replace(whole, label=part.paths[0].parent.name, dispatches=dispatches)


def _is_idle(path: Path) -> bool:
    table = _sniff(path)
    return table is not None and not table.first_row


def _merge_xcds(whole: Pass, table: TableFile) -> Pass:
    """From a row per XCD to a row per dispatch: totals summed, L2 channels side by side."""
    xcd = delimited.read(table, columns.fields(table, ["xcc"])).frame["xcc"].fill_null(0)
    if not (xcds := xcd.n_unique()) > 1:
        return whole
    ids = whole.dispatches["id"]
    # Where each row has an id of its own, a dispatch starts with its first XCD.
    dispatch = ids if ids.n_unique() < len(ids) else (xcd == xcd.min()).cum_sum()
    names = whole.counters.names
    channels = {name: found for name in names if (found := re.fullmatch(r"(TCC_\w+)\[(\d+)\]", name))}
    per_xcd = 1 + max((int(found[2]) for found in channels.values()), default=0)
    merged = [
        pl.col(name)
        .filter(pl.col("xcc") == die)
        .first()
        .alias(f"{found[1]}[{die * per_xcd + int(found[2])}]")
        for name, found in channels.items()
        for die in xcd.unique().sort()
    ]
    merged += [
        pl.when(pl.col(name).count() == xcds).then(_over_xcds(name)) for name in names if name not in channels
    ]
    rows = pl.DataFrame([dispatch.alias("dispatch"), xcd, *whole.counters.fetch(names).get_columns()])
    values = (
        rows.with_row_index("row").group_by("dispatch", maintain_order=True).agg(pl.first("row"), *merged)
    )
    counters = Loaded(values.drop("dispatch", "row"))
    return Pass(whole.label, whole.dispatches[values["row"]], counters, cut=whole.cut)


def _over_xcds(name: str) -> pl.Expr:
    column = pl.col(name)
    if name.endswith(("_min", "_max")):
        return column.min() if name.endswith("_min") else column.max()
    ratio = name in composites() and composites()[name].ratio
    return column.mean() if ratio or name.endswith("_avr") else column.sum()
