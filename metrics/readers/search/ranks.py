"""Telling the ranks of one MPI run from profiles that merely have numbers in their names."""

import re
import statistics
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import msgspec
import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import Candidate
from wavescope.metrics.readers.parsing import columns, delimited, streams, sysinfo
from wavescope.metrics.readers.search import candidates
from wavescope.metrics.readers.search.candidates import group_by

_NUMBER = re.compile(r"([0-9]+)")
_STATED = re.compile(r"(?i)(?:(?<![a-z])(?:mpi|world)?rank|procid)[-_.= ]?([0-9]+)")
_PASS = re.compile(r"(?i)(pmc|pass)_[0-9]+|(results_)?pmc_perf_\w+|(results_)?sqc?_\w+")
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d):(\d\d)")
# Evidence is taken from this many ranks, however many there are.
_SAMPLE = 6
# Ranks start within this of one another; runs that follow one another, each of many passes, do not.
_TOGETHER_SECONDS = 60
_MOST_RANKS = 1_000_000


def stated_rank(name: str) -> int | None:
    """The number in a name such as rank_3."""
    found = _STATED.findall(name)
    return int(found[-1]) if found else None


def numbered_folder(root: Path, folder: Path) -> Path:
    """The innermost folder from the root to this one that may be a rank's and holds whole passes."""
    found = root
    for depth, name in enumerate(folder.parts[len(root.parts) :], len(root.parts) + 1):
        if re.fullmatch(r"(?i)(pmc|pass)_[0-9]+", name):
            break
        if name.isdigit() or stated_rank(name) is not None:
            found = Path(*folder.parts[:depth])
    return found


def merge(folder: Path, found: Sequence[Candidate]) -> list[Candidate]:
    """These profiles, all in or below the folder, with each run's ranks as one."""
    depth = len(folder.parts)
    single = (each for each in found if len(each.sources) == 1)
    alike = group_by(single, lambda each: _NUMBER.sub("\0", _below(folder, each)))
    spanning = [group for group in alike.values() if len({each.path.parts[depth:][:1] for each in group}) > 1]
    runs = [(group, run) for group in spanning if (run := _as_ranks(folder, group))]
    merged = []
    # The folder is the only name that a run's ranks have in common, so it can stand for just one run.
    if len(runs) == 1 and not any(each.path == folder for each in found):
        group, run = runs[0]
        taken = {each.path for each in group}
        merged, found = [run], [each for each in found if each.path not in taken]
    for name, branch in group_by(found, lambda each: each.path.parts[depth:][:1]).items():
        merged += merge(folder.joinpath(*name), branch) if name and branch[1:] else branch
    return merged


def _below(folder: Path, candidate: Candidate) -> str:
    return "/".join(candidate.path.parts[len(folder.parts) :])


def _as_ranks(folder: Path, group: list[Candidate]) -> Candidate | None:
    names = [_below(folder, each) for each in group]
    stated = stated_rank(names[0]) is not None
    numbers = [stated_rank(name) or 0 for name in names] if stated else _numbering(names)
    if len(set(numbers)) < len(group) or max(numbers) >= _MOST_RANKS:
        return None
    ranks = dict(sorted(zip(numbers, group, strict=True), key=lambda pair: pair[0]))
    sample = dict(list(ranks.items())[:_SAMPLE])
    from_zero, dense = min(numbers) == 0, max(numbers) - min(numbers) < 2 * len(numbers)
    bare = all(str(rank) in name.split("/") for rank, name in zip(numbers, names, strict=True))
    records = {rank: record for rank, each in sample.items() if (record := _record(each)).get("command")}
    notices = []
    if stated:
        # A rank's command may name the rank. Sizes such as a matrix's rank neither start at 0 nor run on.
        is_run = from_zero or dense or (len(records) > 1 and _launched_together(records) is True)
    elif not (from_zero or dense):
        is_run = False
    elif len(records) > 1:
        together = _launched_together(records)
        named = all(str(rank) in record.get("workload_path", "") for rank, record in records.items())
        is_run = (bare or named) and (from_zero if together is None else together and (bare or from_zero))
    elif not (is_run := _ran_together(list(sample.values())[:2])) and bare and from_zero:
        is_run = _same_kernels(list(sample.values())[:2])
        message = (
            f"The {len(ranks):,} numbered folders are taken as MPI ranks because they ran the same kernels. "
            "If they are separate runs, name one of them."
        )
        notices.append(Notice("ranks-assumed", message))
    if not is_run:
        return None
    sources = tuple(msgspec.structs.replace(each.sources[0], rank=rank) for rank, each in ranks.items())
    notices += dict.fromkeys(notice for each in ranks.values() for notice in each.notices)
    return candidates.with_notices(Candidate(folder, sources), notices + _lost_passes(ranks))


def _lost_passes(ranks: dict[int, Candidate]) -> list[Notice]:
    """A notice if some ranks lack a pass that others have."""

    def passes(each: Candidate) -> set[str]:
        parts = (part for file in each.sources[0].files for part in file.parts[len(each.path.parts) :])
        return {name for part in parts if _PASS.fullmatch(name := part.partition(".")[0])}

    held = {rank: passes(each) for rank, each in ranks.items()}
    every = set[str]().union(*held.values())
    # A rank without any has its passes merged into one file.
    short = [rank for rank, own in held.items() if own and own != every]
    if not short:
        return []
    first, *others = sorted(every - held[short[0]])
    more = f" and {len(others):,} more" if others else ""
    message = (
        f"Rank {short[0]} lacks {first}{more}, which other ranks have, so those counters are unknown for it."
    )
    total = f" In all, {len(short):,} ranks lack passes." if short[1:] else ""
    return [Notice("damaged-file", message + total)]


def _numbering(names: list[str]) -> list[int]:
    """Of the numbers in names such as node07.81234.3, those that tell all apart and start lowest."""
    places = zip(*(map(int, _NUMBER.findall(name)) for name in names), strict=True)
    return min((list(place) for place in places if len(set(place)) == len(names)), key=min, default=[])


def _record(candidate: Candidate) -> dict[str, str]:
    files = candidate.sources[0].files
    return sysinfo.read(next((file for file in files if streams.stem(file).lower() == "sysinfo"), None))[0]


def _launched_together(records: dict[int, dict[str, str]]) -> bool | None:
    """Whether one command started them all at once. None if they agree but do not say when."""
    if len({record["command"] for record in records.values()}) > 1:
        return False
    if len({_NUMBER.sub("", record.get("workload_path", "")) for record in records.values()}) > 1:
        return False
    # The date is in the user's locale, so only its time of day is parsed, and the rest compared as text.
    stamps = [_TIME_OF_DAY.split(record.get("timestamp", ""), maxsplit=1) for record in records.values()]
    times = sorted(
        (before + after, int(hours) * 3600 + int(minutes) * 60 + int(seconds))
        for before, hours, minutes, seconds, after in (stamp for stamp in stamps if stamp[1:])
    )
    close = [
        day == next_day and end - start <= _TOGETHER_SECONDS
        for (day, start), (next_day, end) in pairwise(times)
    ]
    return statistics.median_high(close) if close else None


def _ran_together(pair: list[Candidate]) -> bool:
    """Whether their kernels ran at the same time. Neighbouring ranks share a node, and so a clock."""
    one, other = map(_span, pair)
    return bool(one and other and one != other and one[0] < other[1] and other[0] < one[1])


def _span(candidate: Candidate) -> tuple[float, float] | None:
    for path in candidate.sources[0].files:
        if ".csv" not in path.name.lower():
            continue
        try:
            table = columns.sniff(path)
            if table and len(times := columns.fields(table, ("start", "end"))) == 2:
                frame = delimited.read(table, times).frame.cast(pl.Float64).filter(pl.col("start") > 0)
                return (
                    frame.drop_nulls().select(pl.min("start"), pl.max("end")).row(0) if len(frame) else None
                )
        except InputError:
            continue
    return None


def _same_kernels(pair: list[Candidate]) -> bool:
    try:
        one, other = (
            set(each.sources[0].read(lambda name: False).dispatches["name"].unique()) for each in pair
        )
    except InputError:
        return False
    return 2 * len(one & other) >= len(one | other)
