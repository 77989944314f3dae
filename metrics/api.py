"""The Python API, which `wavescope` exports. docs/reference/api.md describes it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, Literal, TypeVar

import polars as pl

from wavescope.arch.catalogue import metrics as catalogue
from wavescope.arch.catalogue.contents import pick_tables
from wavescope.arch.errors import InputError, suggest
from wavescope.arch.formula import NORMALIZATIONS
from wavescope.metrics import opening, sweeps
from wavescope.metrics.analysis.notices import report_notices
from wavescope.metrics.analysis.selecting import select
from wavescope.metrics.analysis.triage.gain import gains
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.compare import comparison
from wavescope.metrics.compare import frames as change_frames
from wavescope.metrics.compare.diff import Diff, chosen_pairs
from wavescope.metrics.compare.sweep import sweep_frame
from wavescope.metrics.evaluate import adhoc
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.export import flat, frames, tables
from wavescope.metrics.export.report import Report, device_record, metric_record
from wavescope.metrics.joining import open_together
from wavescope.metrics.model.table import Candidate
from wavescope.metrics.support.files import expanded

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
    level: str  # kernel, or code for one from a thread trace
    rule: str
    title: str
    severity: str
    max_speedup: float | None
    evidence: tuple[tuple[str, float], ...]  # metric keys and their values
    advice: str


@dataclass(frozen=True, kw_only=True)
class Cause:
    id: str
    likely: bool
    says: str
    advice: str  # It ends in the command, if there is one.
    command: str | None


@dataclass(frozen=True, kw_only=True)
class Account:
    """Percent of a kernel's time, without outlier calls."""

    empty: float
    issuing: float
    stalled: float
    waiting: float


@dataclass(frozen=True, kw_only=True)
class Gain:
    """What tuning could give one call. It has either the figures or a reason."""

    floor_ns: float | None
    target_ns: float | None
    speedup: float | None
    max_speedup: float | None
    packed_speedup: float | None  # in place of `speedup` if its FMAs are packed, which no counter shows
    reason: str | None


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
    cause: Cause
    account: Account | None
    gain: Gain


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

    def __init__(self, evaluator: Evaluator, words: Mapping[str, Any]) -> None:
        self._evaluator, self._words, self._profile = evaluator, words, evaluator.profile
        self._selection = select(self._profile, **words)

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
        """Those of the JSON report on the same selection."""
        notices = report_notices(self._evaluator, self._selection)
        return tuple(_record(Notice, notice.record()) for notice in notices)

    def select(
        self,
        *,
        kernel: _Words | None = None,
        dispatch: _Words | None = None,
        gpu_id: _Words | None = None,
        rank: _Words | None = None,
        normal_unit: Literal["per_kernel", "per_wave", "per_cycle", "per_second"] | None = None,
        skip_first: int | None = None,
        range: _Words | None = None,
        step: _Words | None = None,
    ) -> "Profile":
        """A part, chosen as with the flags of these names. A keyword that is left out keeps its value."""
        given = {
            "kernels": kernel,
            "dispatches": dispatch,
            "gpus": gpu_id,
            "ranks": rank,
            "ranges": range,
            "steps": step,
        }
        words: dict[str, Any] = {
            what: _words(value, what) for what, value in given.items() if value is not None
        }
        if skip_first is not None:
            words["skip_first"] = _calls(skip_first)
        return Profile(self._evaluator_for(normal_unit), {**self._words, **words})

    def table(self, name: str, *metrics: str) -> pl.DataFrame:
        """Any table that --table names. Kernels, dispatches and spread take a column for each metric."""
        _expect("name", name, str, "a table's name")
        return tables.frame(name, self._evaluator, self._selection, list(map(self._find, metrics)))

    def kernels(self, *metrics: str) -> pl.DataFrame:
        """A row per kernel, hottest first, with a further column for each metric."""
        return self.table("kernels", *metrics)

    def dispatches(self, *metrics: str) -> pl.DataFrame:
        """A row per dispatch, with a further column for each metric."""
        return self.table("dispatches", *metrics)

    def metrics(self, *blocks: _Word, set: str | None = None) -> pl.DataFrame:
        """A row per entry of the tables that -b and --set would pick, over all that is selected."""
        return frames.metric_frame(Report.build(self._evaluator, self._selection, self._tables(blocks, set)))

    def findings(self) -> pl.DataFrame:
        """A row per finding, warnings first, by the time at stake."""
        return self.table("findings")

    def trace(self, table: str = "run") -> pl.DataFrame:
        """One of a trace's tables: run, gaps, operators, shapes, ranges, steps, gemms or attention."""
        if table not in tables.RUN_TABLES:
            raise InputError(f"`table` must be one of {', '.join(tables.RUN_TABLES)}.")
        return self.table(table)

    def kernel(self, kernel: _Word) -> Kernel:
        """One kernel, by its rank or a part of its name that no other has."""
        ranks = self._profile.find_kernels(_words(kernel, "kernels")[0])
        selected = set(self._selection.kernels or ranks).intersection(ranks)
        matches = [k for k in self._profile.kernels_in(self._selection.of_kernels()) if k.number in selected]
        matches = [k for k in matches if kernel in (k.name, k.label)] or matches
        if len(matches) != 1:
            raise InputError(f"{kernel!r} names {len(matches)} of the selected kernels: see `kernels()`.")
        (found,) = matches
        verdict = triage(self._evaluator, self._selection)[found.number]
        findings = tuple(
            _record(Finding, each.record(), evidence=tuple((e.metric.key, e.value) for e in each.evidence))
            for each in verdict.findings
        )
        bound = {"bound": verdict.bound.unit, "bound_pct": verdict.bound.pct}
        known = found.record() | bound | {"cause": _record(Cause, verdict.cause.record())}
        known["account"] = verdict.account and Account(**verdict.account)
        known["gain"] = _record(Gain, gains(self._evaluator, self._selection)[found.number].record())
        return _record(Kernel, known, bound_reason=verdict.bound.reason, findings=findings)

    def metric(self, metric: str) -> Metric:
        """One metric over all that is selected: a key, an id, a counter or `=FORMULA`."""
        found = self._find(metric)
        (result,) = self._evaluator.statistics([found], self._selection)
        return _record(Metric, metric_record(catalogue.Row(None, found), result))

    def compare(self, baseline: "Profile", *, pairs: Iterable[tuple[_Word, _Word]] = ()) -> "Comparison":
        """What changed since the baseline. `pairs` holds (base, new) kernels that do not match by name."""
        _expect("baseline", baseline, Profile, "a Profile")
        pairs = list(_expect("pairs", pairs, Iterable, "a list of (base, new) kernels"))
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            raise InputError("`pairs` must be a list of (base, new) kernels.")
        named = [[*_words(base, "kernels"), *_words(new, "kernels")] for base, new in pairs]
        chosen = chosen_pairs(baseline._profile, self._profile, named)
        before, after = (side._profile.kernels_in(side._selection) for side in (baseline, self))
        if {"kernels", "dispatches"} & baseline._words.keys() and len(before) == len(after) == 1:
            chosen[after[0].number] = before[0].number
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
        if _expect("metric", word, str, "a key, an id, a counter or a formula, as text").startswith(
            adhoc.FORMULA_PREFIX
        ):
            return adhoc.formula_metric(self._evaluator, word)
        if found := adhoc.find_metric(self._profile, word):
            return found
        hint = suggest(word, [*self._profile.catalogue.metrics, *self._profile.counters])
        raise InputError(f"There is no metric or counter {word!r}.{hint} `metrics()` lists them.")

    def _tables(self, blocks: tuple[_Word, ...], named_set: str | None) -> list[catalogue.Table]:
        profile, words = self._profile, _words(blocks, "blocks") if blocks else []
        sets = [] if named_set is None else [_expect("set", named_set, str, "a set's name")]
        return pick_tables(profile.catalogue, profile.counters, self._evaluator.channels, words, sets)


class Comparison:
    """Two runs side by side. Get it from `Profile.compare`."""

    def __init__(self, compared: comparison.Comparison, new: Profile) -> None:
        self._new, self._words = new, new._words.get("kernels", [])
        self._diff = Diff(compared, self._words, [])

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return tuple(_record(Notice, notice.record()) for notice in self._diff.notices())

    def kernels(self) -> pl.DataFrame:
        """A row per kernel of the new run, hottest first, and then per removed one."""
        return change_frames.kernel_frame(self._diff)

    def metrics(self, *blocks: _Word, set: str | None = None) -> pl.DataFrame:
        """A row per metric key, over all that is selected."""
        metrics = [row.metric for table in self._new._tables(blocks, set) for row in table.rows]
        return change_frames.metric_frame(Diff(self._diff.comparison, self._words, metrics))

    def regressions(self, over_pct: float) -> tuple[KernelChange, ...]:
        """The steps and kernels that would trip `--fail-over`. A step has a label, and no names."""
        _expect("over_pct", over_pct, Real, "a number")
        steps, pairs = self._diff.regressions(over_pct)
        records = [
            {"base": None, "new": None, "label": name, **time.time_record()} for name, time in steps.items()
        ]
        records += map(self._diff.comparison.pair_record, pairs)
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
    _expect("device", device, str | None, "a name such as mi300x")
    _expect("specs_correction", specs_correction, str | None, "text such as cu_per_gpu:110")
    _expect("config_dir", config_dir, str | os.PathLike | None, "a path")
    _expect("more_passes", more_passes, os.PathLike | Iterable, "a path or a list of paths")
    candidate = _locate(path)
    more = [more_passes] if isinstance(more_passes, str | os.PathLike) else list(more_passes)
    folders = () if config_dir is None else (expanded(Path(config_dir)),)
    open_one = partial(
        opening.open_profile, options=opening.Options(device, specs_correction, cache, folders)
    )
    others = [_locate(each, "more_passes") for each in more]
    profile = open_together([candidate, *others], open_one) if others else open_one(candidate)
    profile.store.save()
    return Profile(Evaluator(profile), {})


def sweep(
    runs: _Path | Iterable[_Path],
    *metrics: str,
    kernel: _Words | None = None,
    skip_first: int = 0,
    device: str | None = None,
    cache: bool = True,
) -> pl.DataFrame:
    """A row per run, as `wavescope sweep` gives, with a further column for each metric."""
    _expect("runs", runs, os.PathLike | Iterable, "a path or a list of paths")
    paths = [runs] if isinstance(runs, str | os.PathLike) else list(runs)
    found = sweeps.find_runs(
        [expanded(Path(_expect("runs", path, str | os.PathLike, "paths"))) for path in paths]
    )
    words = {"kernels": [] if kernel is None else _words(kernel, "kernels"), "skip_first": _calls(skip_first)}
    options = opening.Options(_expect("device", device, str | None, "a name such as mi300x"), cache=cache)

    def column(word: str, evaluator: Evaluator) -> list[catalogue.Metric]:
        return [Profile(evaluator, {})._find(word)]

    columns = {repr(word): partial(column, word) for word in metrics}
    question = sweeps.Question(partial(opening.open_profile, options=options), words, columns)
    return sweep_frame(sweeps.measure_all(found, question))


def demo() -> Profile:
    """The synthetic MI300X profile of `wavescope --demo`."""
    return Profile(Evaluator(opening.open_profile(opening.locate(None))), {})


def to_csv(frame: pl.DataFrame) -> str:
    """Any frame of this API as the command line writes it. Lists are joined with semicolons."""
    return flat.csv(_expect("frame", frame, pl.DataFrame, "a polars DataFrame"))


def _expect(argument: str, value: _Record, kind: Any, what: str) -> _Record:
    if not isinstance(value, kind):
        raise InputError(f"`{argument}` must be {what}, not {type(value).__name__}.")
    return value


def _calls(skip_first: int) -> int:
    if _expect("skip_first", skip_first, int, "a number of calls") < 0:
        raise InputError("`skip_first` must be 0 or more.")
    return skip_first


def _locate(path: _Path, argument: str = "path") -> Candidate:
    return opening.locate(expanded(Path(_expect(argument, path, str | os.PathLike, "a path"))))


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
