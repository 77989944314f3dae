"""The verdicts on all kernels of a scope."""

import threading
from typing import Any
from weakref import WeakKeyDictionary

from wavescope.arch.rules import Rule, rulebook
from wavescope.metrics.compiler import describe
from wavescope.metrics.contents import raw_metric
from wavescope.metrics.evaluation import Evaluator
from wavescope.metrics.profile import Kernel, Profile, finite
from wavescope.metrics.selection import Selection
from wavescope.metrics.triage import occupancy
from wavescope.metrics.triage.query import Query
from wavescope.metrics.triage.verdict import LEVELS, Bound, Evidence, Finding, Roofline, Verdict

REMEMBERED_SCOPES = 8
Row = dict[str, Any]
_remembered: WeakKeyDictionary[Profile, dict[Selection, "Triage"]] = WeakKeyDictionary()
_lock = threading.Lock()


def triage(evaluator: Evaluator, scope: Selection) -> "Triage":
    """Of every kernel within the scope's dispatches, GPUs and ranks."""
    scope = scope.of_kernels()
    with _lock:
        known = _remembered.setdefault(evaluator.profile, {})
        known[scope] = known.pop(scope) if scope in known else Triage(evaluator, scope)
        if len(known) > REMEMBERED_SCOPES:
            del known[next(iter(known))]
        return known[scope]


def is_judged(profile: Profile, scope: Selection) -> bool:
    return scope.of_kernels() in _remembered.get(profile, ())


class Triage:
    def __init__(self, evaluator: Evaluator, scope: Selection) -> None:
        self._catalogue, self._device = evaluator.profile.catalogue, evaluator.profile.device
        self._query = Query(evaluator, scope)
        self._rows: dict[int, Row] = {row["kernel"]: row for row in self._query.frame.to_dicts()}
        self._verdicts: dict[int, Verdict] = {}

    def __contains__(self, kernel: int) -> bool:
        return kernel in self._rows

    def __getitem__(self, kernel: int) -> Verdict:
        if kernel not in self._verdicts:
            row = self._rows[kernel]
            fit = occupancy.from_row(row)
            rules = self._catalogue.rules.items()
            findings = [
                self._finding(name, rule, row, fit) for name, rule in rules if row.get(f"when:{name}")
            ]
            findings.sort(key=lambda finding: -(finding.max_speedup or 0))
            checked = frozenset(name for name, _ in rules if row.get(f"when:{name}") is not None)
            self._verdicts[kernel] = Verdict(self._bound(row), tuple(findings), fit, _roofline(row), checked)
        return self._verdicts[kernel]

    def ranked(self, kernels: list[Kernel]) -> list[tuple[Kernel, Finding]]:
        """The kernels' findings, by the time that each could save; those without a figure come last."""
        found = [(kernel, finding) for kernel in kernels for finding in self[kernel.rank].findings]
        return sorted(found, key=lambda pair: -(pair[1].saving(pair[0].total_ns) or 0))

    def _bound(self, row: Row) -> Bound:
        busy = {unit: finite(row[f"busy:{unit}"]) for unit in self._query.gaps}
        missing = [unit for unit, share in busy.items() if share is None]
        gaps = list(dict.fromkeys(gap for unit in missing for gap in self._query.gaps[unit]))
        collect = tuple(gap.name for gap in gaps if gap.kind == "counter")
        if row["bound"] != "unknown":
            return Bound(row["bound"], row["busiest"], busy, self._left_out(busy, missing), collect)
        if not busy:
            reason = "the device is unknown: if it is an Instinct GPU, name it with --device"
            reason = f"there are no metrics for {self._device.arch}" if self._device.arch else reason
        elif not missing:
            reason = (
                f"profiling overhead dilutes its utilizations: the counters ran {row['overhead']:.1f}× "
                "as long as the kernel, so profile a longer launch"
            )
        else:
            dead = sorted(self._query.silent.intersection(c for u in missing for c in self._query.columns[u]))
            causes = [describe(gaps, self._device.arch), f"{', '.join(dead)} reads 0 throughout" * bool(dead)]
            cause = "; ".join(filter(None, causes)) or "its counters or durations have no values here"
            units = "any unit" if len(missing) == len(busy) else _titles(missing)
            reason = f"no busy share for {units}: {cause}"
        return Bound("unknown", None, busy, reason, collect)

    def _left_out(self, busy: dict[str, float | None], missing: list[str]) -> str | None:
        uncounted = [unit for unit in rulebook().units if unit not in busy]
        parts = [
            f"{_titles(missing)} not measured, and could be busier" * bool(missing),
            f"{self._device.arch} cannot count {_titles(uncounted)}, so it is left out" * bool(uncounted),
        ]
        return "; ".join(filter(None, parts)) or None

    def _finding(self, name: str, rule: Rule, row: Row, fit: occupancy.Occupancy | None) -> Finding:
        gain = finite(row[f"gain:{name}"])
        evidence = tuple(
            Evidence(self._catalogue.metrics.get(key) or raw_metric(key.removeprefix("counter.")), value)
            for key in rule.evidence
            if (value := finite(row[key])) is not None
        )
        severity = "warn" if gain and gain >= rulebook().thresholds.warn_speedup else "info"
        advice = rule.advice.replace("{occupancy}", fit.describe() if fit else "").strip()
        share = row["shape_share"] if rule.by_shape and row["shape_share"] is not None else 1.0
        return Finding(name, rule.title, severity, gain, evidence, advice, share)


def _titles(units: list[str]) -> str:
    return ", ".join(rulebook().units[unit].title for unit in units)


def _roofline(row: Row) -> Roofline | None:
    if not finite(row["roofline.flops"]):
        return None
    return Roofline(row["roofline.flops"], {at: finite(row[f"roofline.{at}_intensity"]) for at in LEVELS})
