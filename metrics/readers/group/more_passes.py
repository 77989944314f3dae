"""Adds the passes of a later run to a profile, whatever the layouts of the two."""

from collections.abc import Sequence
from functools import partial

import msgspec
import polars as pl

from wavescope.arch.devices.counters import gating_remedy
from wavescope.arch.devices.device import resolve_device
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.passes import Amended, Pass, pass_times
from wavescope.metrics.model.table import PER_CHANNEL, Candidate, Counters, RankData, RankSource, Wanted
from wavescope.metrics.names.matching import common_names
from wavescope.metrics.readers.counters.passes import join
from wavescope.metrics.readers.group.side_tables import add_tables, files_beside

_SAME_RUN = "--with takes more passes of the same run; --baseline compares two runs."


def with_passes(candidate: Candidate, others: list[Candidate], optional: bool = False) -> Candidate:
    """The profile keeps its dispatches, durations and counters, and gains those that it lacks.

    `optional` passes that do not fit cost a warning, and not the profile.
    """
    for other in others:
        ours, theirs = (sorted(each.sources, key=lambda s: s.rank or 0) for each in (candidate, other))
        if len(ours) != len(theirs):
            raise InputError(
                f"{candidate.path} has {len(ours)} rank(s) and {other.path} has {len(theirs)}, "
                f"so they cannot be paired. {_SAME_RUN}"
            )
        label = str(other.path)
        if ours[0].summary or theirs[0].summary:
            raise InputError(
                "A summary has no dispatches that passes could be paired with. Leave out --with."
            )
        sources = tuple(
            msgspec.structs.replace(
                old,
                files=(*old.files, *new.files),
                read=partial(_read, old, new, label, len(ours) > 1, optional),
                cache_key_parts=ascii(
                    (
                        old.cache_key_parts,
                        len(old.files),
                        label,
                        new.format,
                        new.cache_key_parts,
                        len(ours) > 1,
                    )
                ),
            )
            for old, new in zip(ours, theirs, strict=True)
        )
        notices = (*candidate.notices, *other.notices)
        candidate = add_tables(
            msgspec.structs.replace(candidate, sources=sources, notices=notices),
            files_beside(candidate, other),
        )
    return candidate


def _read(
    old_source: RankSource,
    new_source: RankSource,
    label: str,
    of_several: bool,
    optional: bool,
    wanted: Wanted,
) -> RankData:
    old = old_source.read(wanted)
    try:
        new = new_source.read(wanted)
        if optional:
            return _joined(old, new, label)
    except InputError as error:
        if not (of_several or optional):
            raise
        lost = Notice("damaged-file", f"The counters of {label} are left out. {error}")
        return msgspec.structs.replace(old, notices=[*old.notices, lost])
    return _joined(old, new, label)


def _joined(old: RankData, new: RankData, label: str) -> RankData:
    notices = _compare_devices(old, new, label)
    rows = _partners(old.dispatches, new.dispatches, label)
    # Given the old run's identities, the new passes agree with it row for row.
    known = old.dispatches
    added = new.dispatches.with_columns(pass_times(new.dispatches)).select(pl.all().gather(rows))
    added = added.with_columns(
        *known.select("id", "gpu", "name"), *(known[n].fill_null(added[n]) for n in ("ns", "grid_size"))
    )
    counters = _Added(new.counters, rows, _folded_channels(old, new))
    dispatches, joined, _ = join(
        [Pass("profile", known, _ungated(old, counters)), Pass(label, added, counters)]
    )
    if absent := rows.null_count():
        message = (
            f"{label} has no sure match for {absent:,} of the {len(rows):,} dispatches, which lack its "
            "counters: their kernel, launch size or number of launches differs there."
        )
        notices.append(Notice("unmatched-dispatches", message))
    if extra := new.dispatches.height - rows.count():
        message = f"Left out {extra:,} unmatched {'dispatches' if extra > 1 else 'dispatch'} of {label}."
        notices.append(Notice("unmatched-dispatches", message))
    system = old.system if resolve_device(old.system)[0].arch else old.system | new.system
    notices = list(dict.fromkeys(old.notices + new.notices + notices))
    return RankData(dispatches, joined, system, notices, timeline=old.timeline)


def _ungated(old: RankData, new: Counters) -> Counters:
    """Where a power state can silence counters, zeros give way to a run that has recorded them again."""
    if not gating_remedy(resolve_device(old.system)[0].arch):
        return old.counters
    both = old.counters.fetch([name for name in old.counters.names if name in new.names])
    return Amended(old.counters, [column.clear(len(column)) for column in both if not column.max()])


def _compare_devices(old: RankData, new: RankData, label: str) -> list[Notice]:
    ours, theirs = (resolve_device(run.system)[0] for run in (old, new))
    if ours.arch and theirs.arch and ours.arch != theirs.arch:
        raise InputError(f"{label} ran on {theirs.arch} and the profile on {ours.arch}. {_SAME_RUN}")
    if ours.cus and theirs.cus and ours.cus != theirs.cus:
        message = f"{label} ran on {theirs.cus} CUs and the profile on {ours.cus}: counters may disagree."
        return [Notice("mixed-devices", message)]
    return []


def _partners(old: pl.DataFrame, new: pl.DataFrame, label: str) -> pl.Series:
    """For each old dispatch, the row of the same launch in the new run, or null."""
    spelling = common_names(old["name"].unique(), new["name"].unique())
    old, new = (
        f.with_columns(pl.col("name").replace_strict(spelling)).with_row_index("row") for f in (old, new)
    )
    ours, theirs = old.join(new, on="name", how="semi"), new.join(old, on="name", how="semi")
    if ours.is_empty():
        raise InputError(f"{label} has no kernel in common with the profile. {_SAME_RUN}")
    if (gpus := ours["gpu"].n_unique()) != theirs["gpu"].n_unique():
        raise InputError(
            f"The profile ran on {gpus} GPU(s) and {label} on {theirs['gpu'].n_unique()}, "
            f"so their dispatches cannot be paired. {_SAME_RUN}"
        )
    # Profilers number GPUs differently, but in the same order.
    ours, theirs = (
        f.with_columns(pl.col("gpu").rank("dense").fill_null(1)).sort("row") for f in (ours, theirs)
    )
    key = ["name", "gpu"]
    key += [size for size in ("grid_size", "workgroup_size") if ours[size].count() and theirs[size].count()]
    pairs = _by_turn(ours, theirs, key)
    rest = (
        ours.join(pairs, on="row", how="anti"),
        theirs.join(pairs, left_on="row", right_on="partner", how="anti"),
    )
    pairs = pl.concat([pairs, _by_id(*rest, key, (old["id"][0], new["id"][0]))])
    if pairs.is_empty():
        raise InputError(
            f"{label} launches the kernels with other sizes, or another number of times. {_SAME_RUN}"
        )
    return old.select("row").join(pairs, on="row", how="left", maintain_order="left")["partner"]


def _pair(ours: pl.DataFrame, theirs: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    return ours.join(theirs.select(*key, partner="row"), on=key, nulls_equal=True).select("row", "partner")


def _by_turn(ours: pl.DataFrame, theirs: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """The nth launch is the nth launch, where both runs have equally many."""
    turns = {"turn": pl.int_range(pl.len()).over(key), "turns": pl.len().over(key)}
    return _pair(ours.with_columns(**turns), theirs.with_columns(**turns), [*key, *turns])


def _by_id(ours: pl.DataFrame, theirs: pl.DataFrame, key: list[str], firsts: tuple[int, int]) -> pl.DataFrame:
    """Where one run recorded only some launches, ids tell which. They count from 0 or from 1."""
    ours, theirs = (
        a.join(b, on=key, how="semi", nulls_equal=True) for a, b in ((ours, theirs), (theirs, ours))
    )
    ours, theirs = (frame.unique([*key, "id"], keep="none") for frame in (ours, theirs))
    shifts = [firsts[0] - firsts[1]] if set(firsts) <= {0, 1} else [-1, 0, 1]
    trials = [_pair(ours, theirs.with_columns(pl.col("id") + shift), [*key, "id"]) for shift in shifts]
    whole = [pairs for pairs in trials if pairs.height == min(ours.height, theirs.height)]
    return whole[0] if len(whole) == 1 else trials[0].clear()


def _folded_channels(old: RankData, new: RankData) -> int | None:
    """Older MI300 files have the channels of one XCD, each summed over the XCDs. If so, how many."""
    matches = (filter(None, map(PER_CHANNEL.fullmatch, run.counters.names)) for run in (old, new))
    ours, theirs = (1 + max((int(match[2]) for match in found), default=-1) for found in matches)
    return ours if 0 < ours < theirs == ours * (resolve_device(new.system)[0].xcds or 0) else None


class _Added:
    """The new counters in the old run's rows, and with its channels."""

    def __init__(self, counters: Counters, rows: pl.Series, channels: int | None) -> None:
        self._counters, self._rows = counters, rows
        self._parts: dict[str, list[str]] = {}
        for name in counters.names:
            found = PER_CHANNEL.fullmatch(name)
            whole = f"{found[1]}[{int(found[2]) % channels}]" if found and channels else name
            self._parts.setdefault(whole, []).append(name)
        self.names: Sequence[str] = list(self._parts)

    def fetch(self, names: Sequence[str]) -> pl.DataFrame:
        frame = self._counters.fetch([part for name in names for part in self._parts[name]])
        totals = (pl.sum_horizontal(self._parts[name], ignore_nulls=False).alias(name) for name in names)
        return frame.select(totals).select(pl.all().gather(self._rows))
