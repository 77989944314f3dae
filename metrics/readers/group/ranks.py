"""Telling the ranks of one MPI run from profiles that merely have numbers in their names."""

import re
import statistics
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

import msgspec
import polars as pl

from wavescope.arch.errors import InputError, Notice, first_few
from wavescope.metrics.model.table import Candidate
from wavescope.metrics.readers import names
from wavescope.metrics.readers.group import evidence
from wavescope.metrics.readers.identify import Tree
from wavescope.metrics.readers.names import stated_rank, without_numbers
from wavescope.metrics.readers.parsing import columns, delimited, sysinfo
from wavescope.metrics.support.grouping import group_by

_PASS = re.compile(rf"(?i){names.PASS_FOLDER.pattern[4:]}|(results_)?(pmc_perf|sqc?)_\w+")
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d):(\d\d)")
# Ranks start within this of one another; runs that follow one another, each of many passes, do not.
_TOGETHER_SECONDS = 60
_MOST_RANKS = 1_000_000
_ASSUMED = (
    "The {:,} numbered folders are taken as MPI ranks because they ran the same kernels. "
    "If they are separate runs, name one of them."
)


def merge(folder: Path, found: Sequence[Candidate], tree: Tree) -> list[Candidate]:
    """These profiles, all in or below the folder, with each run's ranks as one."""
    depth = len(folder.parts)
    single = (each for each in found if len(each.sources) == 1)
    alike = group_by(single, lambda each: without_numbers(_below(folder, each)))
    spanning = [group for group in alike.values() if len({each.path.parts[depth:][:1] for each in group}) > 1]
    runs = [(group, run) for group in spanning if (run := _as_ranks(folder, group, tree))]
    merged = []
    # The folder is the only name that a run's ranks have in common, so it can stand for just one run.
    if len(runs) == 1 and not any(each.path == folder for each in found):
        group, run = runs[0]
        taken = {each.path for each in group}
        merged, found = [run], [each for each in found if each.path not in taken]
    for name, branch in group_by(found, lambda each: each.path.parts[depth:][:1]).items():
        merged += merge(folder.joinpath(*name), branch, tree) if name and branch[1:] else branch
    return merged


def _below(folder: Path, candidate: Candidate) -> str:
    return "/".join(candidate.path.parts[len(folder.parts) :])


def _as_ranks(folder: Path, group: list[Candidate], tree: Tree) -> Candidate | None:
    places = [_below(folder, each) for each in group]
    stated = stated_rank(places[0]) is not None
    numbers = [stated_rank(name) or 0 for name in places] if stated else _numbering(places)
    if len(set(numbers)) < len(group) or max(numbers) >= _MOST_RANKS:
        return None
    ranks = dict(sorted(zip(numbers, group, strict=True), key=lambda pair: pair[0]))
    sample = dict(list(ranks.items())[: evidence.SAMPLE])
    from_zero, dense = min(numbers) == 0, max(numbers) - min(numbers) < 2 * len(numbers)
    bare = all(str(rank) in name.split("/") for rank, name in zip(numbers, places, strict=True))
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
        is_run = _may_be_ranks(list(sample.values())[:2])
        notices.append(Notice("ranks-assumed", _ASSUMED.format(len(ranks))))
    if not is_run:
        return None
    sources = tuple(msgspec.structs.replace(each.sources[0], rank=rank) for rank, each in ranks.items())
    notices += dict.fromkeys(notice for each in ranks.values() for notice in each.notices)
    # A rank that was stopped early leaves a folder or a file that is named like the others.
    beside = [*tree[folder].subfolders, *(file.path for file in tree[folder].files)]
    pattern = without_numbers(places[0].partition("/")[0])
    alike = [path.name for path in beside if without_numbers(path.name) == pattern]
    expected = {int(name) if name.isdecimal() else stated_rank(name) for name in alike}
    expected |= set(range(min(numbers), max(numbers)) if dense else ())
    notices += missing_ranks(set(ranks), sorted(rank for rank in expected if rank is not None))
    return Candidate(folder, sources, (*notices, *_lost_passes(ranks)))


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


def _numbering(titles: list[str]) -> list[int]:
    """Of the numbers in names such as node07.81234.3, those that tell all apart and start lowest."""
    places = zip(*map(names.numbers, titles), strict=True)
    return min((list(place) for place in places if len(set(place)) == len(titles)), key=min, default=[])


def _record(candidate: Candidate) -> dict[str, str]:
    files = candidate.sources[0].files
    return sysinfo.read(next((file for file in files if names.stem(file.name) == "sysinfo"), None))[0]


def _launched_together(records: dict[int, dict[str, str]]) -> bool | None:
    """Whether one command started them all at once. None if they agree but do not say when."""
    if len({record["command"] for record in records.values()}) > 1:
        return False
    if len({without_numbers(record.get("workload_path", "")) for record in records.values()}) > 1:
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
    spans = sorted(set(filter(None, map(_span, pair))))
    return len(spans) == 2 and spans[1][0] < spans[0][1]


def _span(candidate: Candidate) -> tuple[float, float] | None:
    """This runs on every opening, cached or not, so it reads just two columns of one table."""
    for path in (file for file in candidate.files if names.TABLE.fullmatch(file.name)):
        with suppress(InputError):
            table = columns.sniff(path)
            if table and len(times := columns.fields(table, ("start", "end"))) == 2:
                frame = delimited.read(table, times).frame.cast(pl.Float64).drop_nulls()
                frame = frame.filter(pl.col("start") > 0)
                return frame.select(pl.min("start"), pl.max("end")).row(0) if len(frame) else None
    return None


def _may_be_ranks(pair: list[Candidate]) -> bool:
    """Whether they ran mostly the same kernels, and not one after the other."""
    one, other = (evidence.contents(each.sources[0]) for each in pair)
    if not (one and other) or evidence.ran_in_turn([one, other]):
        return False
    return 2 * len(one.kernels & other.kernels) >= len(one.kernels | other.kernels)


def missing_ranks(found: set[int], expected: Iterable[int]) -> list[Notice]:
    if not (absent := [str(rank) for rank in islice(expected, _MOST_RANKS) if rank not in found]):
        return []
    which = f"ranks {first_few(absent)}" if absent[1:] else f"rank {absent[0]}"
    return [
        Notice("missing-ranks", f"There is no profile of {which}. Results cover the other {len(found):,}.")
    ]
