"""The Python API, which `wavescope` exports. Its names, keywords, fields and columns may only grow."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import polars as pl

from wavescope.arch import catalogue
from wavescope.arch.errors import InputError, suggest
from wavescope.arch.formula import NORMALIZATIONS
from wavescope.metrics import adhoc, frames, opening
from wavescope.metrics.cache.building import save
from wavescope.metrics.compare import comparison
from wavescope.metrics.compare import frames as change_frames
from wavescope.metrics.compare.diff import Diff, chosen_pairs
from wavescope.metrics.contents import pick_tables
from wavescope.metrics.evaluation import Evaluator
from wavescope.metrics.report import Report, device_record, metric_record
from wavescope.metrics.table import Candidate
from wavescope.metrics.triage.judge import triage

_Path = str | os.PathLike[str]
_Word = int | str
_Words = _Word | Iterable[_Word]
_Record = TypeVar("_Record")


@dataclass(frozen=True, kw_only=True)
class Device:
    """The GPU. A field is None where unknown."""

    model: str | None
    arch: str | None
    cus: int | None
    xcds: int | None
    l2_channels: int | None
    ghz: float | None
    hbm_peak: float | None  # GB/s


@dataclass(frozen=True, kw_only=True)
class Notice:
    """A warning about a profile."""

    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    rule: str
    title: str
    severity: str
    max_speedup: float | None
    evidence: tuple[tuple[str, float], ...]  # metric keys and their values
    advice: str


@dataclass(frozen=True, kw_only=True)
class Kernel:
    rank: int  # by total time, from 0
    name: str
    label: str
    dispatches: int
    total_ns: float | None
    pct: float | None
    mean_ns: float | None
    bound: str
    bound_pct: float | None
    bound_reason: str | None  # why the bound is unknown, or what it leaves out
    findings: tuple[Finding, ...]


@dataclass(frozen=True, kw_only=True)
class Metric:
    key: str
    name: str
    unit: str
    value: float | None
    mean: float | None
    min: float | None
    max: float | None
    peak: float | None
    pct_of_peak: float | None
    unavailable: str | None  # why the value is None
    notes: tuple[str, ...]  # reasons to doubt it


@dataclass(frozen=True, kw_only=True)
class KernelChange:
    """A kernel's mean time per dispatch in two runs. A side that lacks the kernel is None."""

    base: str | None
    new: str | None
    label: str
    base_ns: float | None
    new_ns: float | None
    change_pct: float | None
    spread_pct: float | None
    verdict: str


class Profile:
    """An open profile, or a part of one. Get it from `open`, `demo` or `select`."""

    def __init__(self, evaluator: Evaluator, words: Mapping[str, list[str]]) -> None:
        self._evaluator, self._words, self._profile = evaluator, words, evaluator.profile
        self._selection = self._profile.select(**words)

    def __repr__(self) -> str:
        return f"<wavescope.Profile {str(self.path)!r}: {self._profile.count(self._selection)} dispatches>"

    @property
    def path(self) -> Path:
        return self._profile.path

    @property
    def device(self) -> Device:
        return _record(Device, device_record(self._profile))

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return tuple(_record(Notice, notice._asdict()) for notice in self._profile.notices)

    def select(
        self,
        *,
        kernel: _Words | None = None,
        dispatch: _Words | None = None,
        gpu_id: _Words | None = None,
        rank: _Words | None = None,
        normal_unit: Literal["per_kernel", "per_wave", "per_cycle", "per_second"] | None = None,
    ) -> "Profile":
        """A part, chosen as with the flags of these names. A keyword that is left out keeps its value."""
        given = {"kernels": kernel, "dispatches": dispatch, "gpus": gpu_id, "ranks": rank}
        words = {what: _words(value, what) for what, value in given.items() if value is not None}
        return Profile(self._evaluator_for(normal_unit), {**self._words, **words})

    def kernels(self, *metrics: str) -> pl.DataFrame:
        """A row per kernel, hottest first, with a further column for each metric."""
        return frames.kernel_frame(self._evaluator, self._selection, list(map(self._find, metrics)))

    def dispatches(self, *metrics: str) -> pl.DataFrame:
        """A row per dispatch, with a further column for each metric."""
        return frames.dispatch_frame(self._evaluator, self._selection, list(map(self._find, metrics)))

    def metrics(self, *blocks: _Word, set: str | None = None) -> pl.DataFrame:
        """A row per entry of the tables that -b and --set would pick, over all that is selected."""
        return frames.metric_frame(Report.build(self._evaluator, self._selection, self._tables(blocks, set)))

    def findings(self) -> pl.DataFrame:
        """A row per finding, the one that could save the most time first."""
        return frames.finding_frame(self._evaluator, self._selection)

    def kernel(self, kernel: _Word) -> Kernel:
        """One kernel, by its rank or a part of its name that no other has."""
        ranks = self._profile.find_kernels(_words(kernel, "kernels")[0])
        selected = set(self._selection.kernels or ranks).intersection(ranks)
        matches = [k for k in self._profile.kernels_in(self._selection.of_kernels()) if k.rank in selected]
        matches = [k for k in matches if kernel in (k.name, k.label)] or matches
        if len(matches) != 1:
            raise InputError(f"{kernel!r} names {len(matches)} of the selected kernels: see `kernels()`.")
        (found,) = matches
        verdict = triage(self._evaluator, self._selection)[found.rank]
        findings = tuple(
            _record(Finding, each.record(), evidence=tuple((e.metric.key, e.value) for e in each.evidence))
            for each in verdict.findings
        )
        bound = {"bound": verdict.bound.unit, "bound_pct": verdict.bound.pct}
        known = msgspec.structs.asdict(found) | bound
        return _record(Kernel, known, bound_reason=verdict.bound.reason, findings=findings)

    def metric(self, metric: str) -> Metric:
        """One metric over all that is selected: a key, an id, a counter or `=FORMULA`."""
        found = self._find(metric)
        (result,) = self._evaluator.statistics([found], self._selection)
        return _record(Metric, metric_record(catalogue.Row(None, found), result))

    def compare(self, baseline: "Profile", *, pairs: Iterable[tuple[_Word, _Word]] = ()) -> "Comparison":
        """What changed since the baseline. `pairs` holds (base, new) kernels that do not match by name."""
        named = [[*_words(base, "kernels"), *_words(new, "kernels")] for base, new in pairs]
        chosen = chosen_pairs(baseline._profile, self._profile, named)
        before, after = (side._profile.kernels_in(side._selection) for side in (baseline, self))
        if {"kernels", "dispatches"} & baseline._words.keys() and len(before) == len(after) == 1:
            chosen[after[0].rank] = before[0].rank
        elif baseline._selection.kernels and baseline._words["kernels"] != self._words.get("kernels"):
            raise InputError("Select kernels on the new profile alone, or one kernel on each side.")
        base = comparison.Side(baseline._evaluator_for(self._evaluator.normalization), baseline._selection)
        new = comparison.Side(self._evaluator, self._selection)
        return Comparison(comparison.Comparison(base, new, chosen), self)

    def _evaluator_for(self, unit: str | None) -> Evaluator:
        if unit is None or unit == self._evaluator.normalization:
            return self._evaluator
        if unit not in NORMALIZATIONS:
            raise InputError(f"There is no normal_unit {unit!r}. Use one of {', '.join(NORMALIZATIONS)}.")
        return Evaluator(self._profile, unit)

    def _find(self, word: str) -> catalogue.Metric:
        if word.startswith(adhoc.FORMULA_PREFIX):
            return adhoc.formula_metric(self._evaluator, word)
        if found := adhoc.find_metric(self._profile, word):
            return found
        hint = suggest(word, [*self._profile.catalogue.metrics, *self._profile.counters])
        raise InputError(f"There is no metric or counter {word!r}.{hint} `metrics()` lists them.")

    def _tables(self, blocks: tuple[_Word, ...], named_set: str | None) -> list[catalogue.Table]:
        profile, words = self._profile, _words(blocks, "blocks") if blocks else []
        sets = [] if named_set is None else [named_set]
        return pick_tables(profile.catalogue, profile.counters, self._evaluator.channels, words, sets)


class Comparison:
    """Two runs side by side. Get it from `Profile.compare`."""

    def __init__(self, compared: comparison.Comparison, new: Profile) -> None:
        self._new, self._words = new, new._words.get("kernels", [])
        self._diff = Diff(compared, self._words, [])

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return tuple(_record(Notice, notice._asdict()) for notice in self._diff.notices())

    def kernels(self) -> pl.DataFrame:
        """A row per kernel of the new run, hottest first, and then per removed one."""
        return change_frames.kernel_frame(self._diff)

    def metrics(self, *blocks: _Word, set: str | None = None) -> pl.DataFrame:
        """A row per metric key, over all that is selected."""
        metrics = [row.metric for table in self._new._tables(blocks, set) for row in table.rows]
        return change_frames.metric_frame(Diff(self._diff.comparison, self._words, metrics))

    def regressions(self, over_pct: float) -> tuple[KernelChange, ...]:
        """The kernels that would trip `--fail-over`."""
        if not self._diff.judged():
            raise InputError("No selected kernel has durations on both sides. `pairs` pairs renamed kernels.")
        records = map(self._diff.comparison.pair_record, self._diff.regressions(over_pct))
        return tuple(_record(KernelChange, record) for record in records)


def open(
    path: _Path,
    *,
    device: str | None = None,
    specs_correction: str | None = None,
    config_dir: _Path | None = None,
    more_passes: _Path | Iterable[_Path] = (),
    cache: bool = True,
) -> Profile:
    """Open a profile's folder or file. `more_passes` is `--with`; the other keywords are named as flags."""
    candidate = _locate(path)
    if more := [more_passes] if isinstance(more_passes, str | os.PathLike) else list(more_passes):
        from wavescope.metrics.more_passes import with_passes

        candidate = with_passes(candidate, list(map(_locate, more)))
    folders = () if config_dir is None else (Path(config_dir).expanduser(),)
    options = opening.Options(device, specs_correction, cache, folders)
    profile = opening.open_profile(candidate, options)
    save(profile)
    return Profile(Evaluator(profile), {})


def demo() -> Profile:
    """The synthetic MI300X profile of `wavescope --demo`."""
    return Profile(Evaluator(opening.open_profile(opening.locate(None))), {})


def _locate(path: _Path) -> Candidate:
    return opening.locate(Path(path).expanduser())


def _words(value: _Words, what: str) -> list[str]:
    """As they would be typed after a flag. An empty list must not pass for "everything"."""
    if isinstance(value, range) and value and value.step == 1 and what == "dispatches":
        return [f"{value[0]}-{value[-1]}"]
    words = list(map(str, value if isinstance(value, Iterable) and not isinstance(value, str) else [value]))
    if not words or not all(word.replace(",", " ").strip() for word in words):
        raise InputError(f"The choice of {what} is empty. Leave it out to take them all.")
    return words


def _record(kind: type[_Record], known: Mapping[str, Any], **more: Any) -> _Record:
    values = {**known, **more}
    return kind(**{field.name: values[field.name] for field in fields(kind)})  # type: ignore[arg-type]
