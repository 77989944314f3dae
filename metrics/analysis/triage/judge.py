"""The verdicts on all kernels of a scope."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.causes import ACCOUNT, LAUNCH, UNKNOWN
from wavescope.arch.catalogue.rules import Rule
from wavescope.arch.catalogue.traces import trace_spec
from wavescope.arch.families.family import products
from wavescope.arch.families.hardware import roofline_spec
from wavescope.metrics.analysis import occupancy, spread
from wavescope.metrics.analysis.findings import Evidence, Finding, by_stake
from wavescope.metrics.analysis.triage.cause import Cause
from wavescope.metrics.analysis.triage.query import query_for
from wavescope.metrics.analysis.triage.verdict import Bound, Roofline, Verdict
from wavescope.metrics.evaluate.compiler import describe
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model import rerun
from wavescope.metrics.model.profile import Kernel, Profile, finite
from wavescope.metrics.model.selection import Selection

REMEMBERED_SCOPES = 8
Row = dict[str, Any]


def triage(evaluator: Evaluator, scope: Selection) -> "Triage":
    """Of every kernel within the scope's dispatches, GPUs and ranks."""
    scope = scope.of_kernels()
    return evaluator.profile.results.get("triage", scope, lambda: Triage(evaluator, scope), REMEMBERED_SCOPES)


def has_triage(profile: Profile, scope: Selection) -> bool:
    return profile.results.has("triage", scope.of_kernels())


def _cause_in_code(top: Finding, unknown: Cause) -> Cause:
    """It is only likely, because a thread trace follows a few waves of one dispatch."""
    from wavescope.arch.catalogue.instructions import instruction_spec

    rule = instruction_spec().rules[top.rule]
    name = next(iter(rule.explains), top.rule)
    return Cause(name, True, top.title, top.advice, lacks=unknown.lacks, limit=rule.limit)


class Triage:
    def __init__(self, evaluator: Evaluator, scope: Selection) -> None:
        self._catalogue, self._device = evaluator.profile.catalogue, evaluator.profile.device
        self._book = self._catalogue.rulebook
        self._query = query_for(evaluator.profile)
        self._profile, self._scope, rows = evaluator.profile, scope, self._query.rows(evaluator, scope)
        self._rows: dict[int, Row] = {row["kernel"]: row for row in reversed(rows)}
        self._all_calls: dict[int, Row] = {row["kernel"]: row for row in rows}
        self._kernels = {kernel.number: kernel for kernel in evaluator.profile.kernels_in(scope)}
        self._verdicts: dict[int, Verdict] = {}

    def __contains__(self, kernel: int) -> bool:
        return kernel in self._rows

    def __getitem__(self, kernel: int) -> Verdict:
        if kernel not in self._verdicts:
            self._verdicts[kernel] = self._judge(self._kernels[kernel], self._rows[kernel])
        return self._verdicts[kernel]

    @cached_property
    def _outliers(self) -> dict[int, str]:
        return describe_outliers(self._profile, self._scope)

    @cached_property
    def _record(self) -> Callable[..., str]:
        return rerun.record_commands(self._profile)

    def _recording(self, kernel: Kernel) -> str:
        """Without -k, `record` counts only the hottest kernels. It never counts a collective."""
        if re.search(trace_spec().names["communication"], kernel.name):
            return ""
        named = kernel.number >= rerun.HOT_KERNELS or self._profile.only_code
        return self._record(*rerun.cause_flags(self._profile), *(rerun.kernel_flags(kernel) if named else ()))

    def _judge(self, kernel: Kernel, row: Row) -> Verdict:
        query, whole = self._query, self._all_calls[kernel.number]
        fit = occupancy.from_row(whole, self._device.arch)
        cause = query.causes.cause(row, self._profile, self._recording(kernel))

        def doubts(texts: Iterable[str]) -> tuple[str, ...]:
            columns = query.columns_of(texts) if self._profile.doubts else ()
            return self._profile.notes_about(columns, kernel.number)

        def marked(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
            return tuple(
                replace(each, at_least=bool(row.get(f"at least:{key}")), doubts=doubts([key]))
                for each in map(self._as_estimate, evidence)
                for key in [each.metric.key]
            )

        cause = replace(cause, evidence=marked(cause.evidence))
        fit = fit and occupancy.as_recorded(
            fit, self._profile, kernel.number, doubts(["occupancy.theoretical"])
        )
        if fit and whole["scratch_bytes"]:
            from wavescope.metrics.analysis.code.resources import may_spill

            fit = fit.given_spills(may_spill(self._profile, kernel.number, whole["scratch_bytes"]))
        cause = replace(cause, doubts=doubts(query.causes.formulas(row)) if cause.id != UNKNOWN else ())
        if row["outlier_pct"] >= self._book.thresholds.outlier_pct:
            cause = query.causes.of_outliers(cause)

        def fill(advice: str) -> str:
            outliers = self._outliers.get(kernel.number, "") if row["outlier_pct"] else ""
            limiter = fit.describe() if fit and fit.limiter_title else ""
            return advice.replace("{occupancy}", limiter).replace("{outliers}", outliers).strip()

        found = []
        for rule, usual in query.rules.findings(kernel, row):
            own = query.wording.reworded(self._weigh(usual, rule, row, cause), row, cause.advice)
            own = replace(own, evidence=marked(own.evidence), doubts=doubts(rule.formulas().values()))
            found.append(replace(own, kernel=kernel.number, advice=fill(own.advice)))
        found = sorted(by_stake(found), key=lambda finding: not finding.explains)
        # A finding that explains the cause knows better what to change.
        cause = replace(cause, advice=found[0].advice if found and found[0].explains else fill(cause.advice))
        in_code, rules = self._code_findings(kernel), {finding.rule for finding in found}
        found += [finding for finding in in_code if finding.rule not in rules]
        # A thread trace measures, where a launch's sizes only suggest.
        if in_code and (cause.id == UNKNOWN or (cause.unsettled and not self._profile.counters)):
            cause, top = _cause_in_code(in_code[0], cause), in_code[0].rule
            found = [replace(each, explains=each.rule == top) for each in found]
        compiled, checked = self._compiled_findings(kernel, cause)
        found += [*self._launch_findings(kernel), *compiled]
        found.sort(key=lambda finding: (not finding.explains, finding.severity != "warn"))
        parts = {part: finite(row.get(f"account.{part}")) for part in ACCOUNT}
        account = {part: pct for part, pct in parts.items() if pct is not None}
        keys = [key for key in self._book.gauges.values() if self._catalogue.metrics[key].formula]
        gauges = {key: finite(row.get(key)) for key in keys}
        measured = [key for key, share in gauges.items() if share is not None]
        return Verdict(
            cause,
            account if len(account) == len(parts) else None,
            gauges,
            self._bound(whole),
            tuple(found),
            fit,
            self._roofline(whole, doubts(["roofline.flops"])),
            query.rules.checked(row).union(checked),
            frozenset(key for key in measured if row.get(f"at least:{key}")),
            {key: notes for key in measured if (notes := doubts([key]))},
            frozenset(filter(query.is_nominal, measured)),
            self._device.arch,
            query.counters,
        )

    def _as_estimate(self, evidence: Evidence) -> Evidence:
        nominal = self._query.is_nominal(evidence.metric.key)
        return replace(evidence, metric=replace(evidence.metric, estimate=True)) if nominal else evidence

    @cached_property
    def _slowest_places(self) -> dict[int, Row]:
        return spread.slowest_places(self._profile, self._scope)

    def _launch_findings(self, kernel: Kernel) -> list[Finding]:
        slowest = self._slowest_places.get(kernel.number)
        found = [spread.straggler_finding(self._profile, kernel, slowest)] if slowest else []
        if self._profile.tuning is None:
            return found
        from wavescope.metrics.analysis.gemm.tuning import tuning_findings

        return found + tuning_findings(self._profile, self._scope, kernel)

    def _compiled_findings(self, kernel: Kernel, cause: Cause) -> tuple[list[Finding], Iterable[str]]:
        """With the rules that were checked. They are only notes where a measurement gives the cause."""
        if not self._profile.has_table("compiled"):
            return [], ()
        from wavescope.metrics.analysis.code.compiled_findings import RULES, compiled_findings

        if (found := compiled_findings(self._profile).get(kernel.number)) is None:
            return [], ()
        severity = {} if cause.id == UNKNOWN else {"severity": "info"}
        return [replace(each, subject=kernel, **severity) for each in found], RULES

    def _code_findings(self, kernel: Kernel) -> list[Finding]:
        """Of a kernel's thread traces, the costliest speaks for it."""
        if not self._profile.has_table("instructions"):
            return []
        from wavescope.metrics.analysis.code.codes import thread_traces
        from wavescope.metrics.analysis.code.judge import judge

        traces = [code for code in thread_traces(self._profile) if code.kernel == kernel.number]
        if not traces:
            return []
        costliest = max(reversed(traces), key=lambda code: code.cost)
        return [replace(each.finding, subject=kernel) for each in judge(self._profile, costliest).findings]

    def _weigh(self, finding: Finding, rule: Rule, row: Row, cause: Cause) -> Finding:
        """Where the cause says nothing of the code, or the rule nothing of causes, the gain decides."""
        by_gain = not rule.explains or cause.steady.id in (LAUNCH, UNKNOWN)
        warns = (
            by_gain and (finding.max_speedup or 0) >= self._book.thresholds.warn_speedup
        ) or finding.severity == "warn"
        warns |= not {cause.id, cause.steady.id}.isdisjoint(rule.explains)
        shape = row["shape_share"] if rule.by_shape and row["shape_share"] is not None else 1.0
        steady = 1 if rule.all_calls else 1 - row["outlier_pct"] / 100
        return replace(
            finding,
            severity="warn" if warns else "info",
            time_share=shape,
            stake=finding.stake and finding.stake * shape * steady,
            explains=cause.id in rule.explains,
        )

    def _bound(self, row: Row) -> Bound:
        busy = {unit: finite(row[f"busy:{unit}"]) for unit in self._query.gaps}
        missing = [unit for unit, share in busy.items() if share is None]
        gaps = list(dict.fromkeys(gap for unit in missing for gap in self._query.gaps[unit]))
        collect = tuple(gap.name for gap in gaps if gap.kind == "counter")
        measured = (unit for unit in busy if unit not in missing)
        estimates = tuple(unit for unit in measured if self._query.is_nominal(self._book.units[unit].share))
        doubted = [doubt.note for doubt in self._query.doubts]
        if row["bound"] != "unknown":
            above = self._book.units[row["bound"]].above_peak if (row["busiest"] or 0) > 100 else ""
            unit = self._book.units.get(row["bound"])
            least = "its share is a lower limit" if unit and row.get(f"at least:{unit.share}") else ""
            caveats = "; ".join(filter(None, [above, least, self._left_out(busy, missing), *doubted]))
            return Bound(row["bound"], row["busiest"], busy, caveats or None, collect, self._book, estimates)
        if self._book.undecided and not missing:
            reason = self._book.undecided
        elif not busy:
            reason = f"the device is unknown: if it is an {products()} GPU, name it with --device"
            reason = f"there are no metrics for {self._device.arch}" if self._device.arch else reason
        elif doubted and not missing:
            reason = doubted[0]
        elif not missing:
            reason = (
                f"profiling overhead dilutes its utilizations: the counters ran {row['overhead']:.1f}× "
                "as long as the kernel, so profile a longer launch"
            )
        else:
            dead = sorted(
                self._profile.silent.intersection(c for u in missing for c in self._query.columns[u])
            )
            causes = [
                describe(gaps, self._device.arch),
                f"{', '.join(dead)} reads 0 throughout" if dead else "",
            ]
            cause = "; ".join(filter(None, causes)) or "its counters or durations have no values here"
            units = "any unit" if len(missing) == len(busy) else self._titles(missing)
            reason = f"no busy share for {units}: {cause}"
        return Bound("unknown", None, busy, reason, collect, self._book, estimates)

    def _left_out(self, busy: dict[str, float | None], missing: list[str]) -> str | None:
        uncounted = [unit for unit in self._book.units if unit not in busy]
        parts = [
            f"{self._titles(missing)} not measured, and could be busier" if missing else "",
            f"{self._device.arch} cannot count {self._titles(uncounted)}, so it is left out"
            if uncounted
            else "",
        ]
        return "; ".join(filter(None, parts)) or None

    def _titles(self, units: list[str]) -> str:
        return ", ".join(self._book.units[unit].title for unit in units)

    def _roofline(self, row: Row, doubts: tuple[str, ...]) -> Roofline | None:
        if not finite(row["roofline.flops"]):
            return None
        levels = roofline_spec(self._device.arch).levels
        intensity = {at: finite(row[f"roofline.{at}_intensity"]) for at in levels}
        notes = (note for note in self._query.rate_notes if row[f"rate:{note}"])
        return Roofline(row["roofline.flops"], intensity, (*notes, *doubts))


MOST_LISTED = 4


def describe_outliers(profile: Profile, scope: Selection) -> dict[int, str]:
    """By kernel. The ids are those of the first rank that has outliers of it."""
    found = profile.outliers(scope)
    if found.is_empty():
        return {}
    groups = profile.groups.filter(
        scope.group_filter(), "outlier", pl.col("kernel").is_in(found["kernel"].implode())
    )
    places = groups.group_by("kernel").agg(pl.min("rank"))
    within = replace(scope, kernels=tuple(found["kernel"]), ranks=tuple(places["rank"].drop_nulls().unique()))
    calls = (
        profile.dispatches(within)
        .join(places, ["kernel", "rank"], "semi", nulls_equal=True)
        .sort("kernel", "id")
    )
    slow = pl.col("excess_ns").is_not_null()
    runs = calls.with_columns(slow=slow, run=slow.rle_id().over("kernel")).group_by(
        "kernel", "run", maintain_order=True
    )
    first, last = pl.min("id"), pl.max("id")
    spans = runs.agg(
        pl.first("slow"),
        span=pl.when(first == last).then(pl.format("{}", first)).otherwise(pl.format("{}-{}", first, last)),
    )
    listed = spans.group_by("kernel").agg(
        slow=pl.col("span").filter("slow").head(MOST_LISTED + 1),
        others=pl.col("span").filter(~pl.col("slow")).head(MOST_LISTED + 1),
    )
    rows = found.join(listed, "kernel").select("kernel", "calls", "excess_ns", "slow", "others").rows()
    return {row[0]: _sentence(*row) for row in rows}


def _sentence(kernel: int, calls: int, excess_ns: float, slow: list[str], others: list[str]) -> str:
    ids = ", ".join(slow[:MOST_LISTED]) + (" and more" if slow[MOST_LISTED:] else "")
    which = f"One call (id {ids}) takes" if calls == 1 else f"{calls:,} calls (ids {ids}) take"
    flag = f", as -k {kernel} -d {' '.join(others)} does" if 0 < len(others) <= MOST_LISTED else ""
    them = "it" if calls == 1 else "them"
    return f"{which} {excess_ns / 1e6:,.2f} ms more than usual. The account leaves {them} out{flag}."
