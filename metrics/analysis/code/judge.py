"""A thread trace's findings, each with the instructions that it is about."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.instructions import instruction_spec
from wavescope.arch.catalogue.rules import Rule
from wavescope.arch.catalogue.traces import catalogue_of
from wavescope.metrics.analysis.code.codes import COST, Code
from wavescope.metrics.analysis.code.flow import TEXT
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.rule_query import apply_rules
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import EVERYTHING, Profile

CLASS, ROW, STALL, HITS = (pl.col(name) for name in ("class", "row", "stall", "hits"))
AT_PEAK = "memory-peak"
Figures = dict[str, float | None]


class Pointed(NamedTuple):
    finding: Finding
    rows: list[int]  # the costliest first


class Judgement(NamedTuple):
    findings: list[Pointed]
    saturated: bool
    figures: Figures


def judge(profile: Profile, code: Code) -> Judgement:
    return profile.results.get(
        f"findings of {code.name} in {code.origin}", None, lambda: _judge(profile, code)
    )


def _judge(profile: Profile, code: Code) -> Judgement:
    spec, rows = instruction_spec(), _with_links(code)
    cycles = rows.select(**_cycles(code, rows))
    figures = _shares(code, cycles) | _pipes(code, rows) | {"code.memory_use": _memory_use(profile, code)}
    quiet = replace(next(iter(spec.rules.values())), when=spec.saturated)

    # Wave files are large, so they are read only if their answer would make a finding.
    figures["code.imbalance"] = float("inf")
    found = _applied(code, {**spec.rules, "": quiet}, figures)
    if any(finding.rule == "" for finding in found):
        return Judgement([], True, figures | {"code.imbalance": None})
    if any("code.imbalance" in spec.rules[finding.rule].when for finding in found):
        figures["code.imbalance"], late = _late_wave(profile, code)
        cycles = cycles.with_columns(rows.select((COST * (late == ROW)).alias("code.late_wave")))
        figures["code.late_wave"] = code.share(int(cycles["code.late_wave"].sum()))
        found = _applied(code, spec.rules, figures)
    if any(finding.rule == AT_PEAK for finding in found):
        found = [finding for finding in found if finding.rule not in spec.normal_at_peak]
    return Judgement(list(_one_for_each_wait(code, rows, cycles, figures, found)), False, figures)


def _shares(code: Code, cycles: pl.DataFrame) -> Figures:
    return {key: code.share(total) for key, total in cycles.sum().row(0, named=True).items()}


def _applied(code: Code, rules: dict[str, Rule], figures: Figures) -> list[Finding]:
    """Of equal stakes, the rule that comes first is the more particular."""
    found = apply_rules(catalogue_of(instruction_spec().measures), rules, [code], [figures])[0]
    return sorted(
        found,
        key=lambda f: (f.severity != "warn", f.rule != AT_PEAK, -(f.stake or 0), list(rules).index(f.rule)),
    )


def _one_for_each_wait(
    code: Code, rows: pl.DataFrame, cycles: pl.DataFrame, figures: Figures, found: list[Finding]
) -> Iterator[Pointed]:
    """A finding takes its waits from the later ones, which must then hold without them.

    One that no longer does leaves its figure as evidence, and some their advice.
    """
    spec = instruction_spec()
    while found:
        finding, *later = found
        rule, found = spec.rules[finding.rule], later
        own = cycles[rule.evidence[0]]
        order = rows.select(ROW, own=own).filter(own > 0).sort(-pl.col("own"), "row")["row"].to_list()
        if order and not rows["in_loop"][order[0]]:
            finding = replace(finding, advice=spec.advice_outside_loops.get(finding.rule, finding.advice))
        if rule.stake in spec.exclusive and later:
            cycles = cycles.with_columns(pl.col(spec.exclusive) * ((own == 0) | (rows["class"] != "wait")))
            rules = {name: each for name, each in spec.rules.items() if any(f.rule == name for f in later)}
            found = _applied(code, rules, figures | _shares(code, cycles))
            for lost in later:
                if all(each.rule != lost.rule for each in found):
                    finding = replace(finding, evidence=(*finding.evidence, *lost.evidence[:1]))
                    if lost.severity == "warn" and lost.rule in spec.still_advised:
                        finding = replace(finding, advice=f"{finding.advice} {lost.advice}")
        yield Pointed(replace(finding, level="code", kernel=code.kernel), order)


def _memory_use(profile: Profile, code: Code) -> float | None:
    """The share of memory's peak bandwidth that the kernel's counters show."""
    if code.kernel is None or not profile.counters:
        return None
    metrics = profile.catalogue.metrics
    known = [metrics[key] for key in instruction_spec().memory_use if key in metrics]
    results = Evaluator(profile).values(known, EVERYTHING.of_kernels(code.kernel))
    return next((each.value for each in results if each.value is not None), None)


def _with_links(code: Code) -> pl.DataFrame:
    """Adds what each row is, and for a wait how many of each kind it awaits."""
    patterns, is_memory = instruction_spec().patterns, CLASS.is_in(["vmem", "scratch"])
    load = TEXT.str.contains(patterns["load"])
    kinds = {
        "memory": is_memory & ~pl.col("spill"),
        "spill": pl.col("spill"),
        "load": is_memory & ~pl.col("spill") & load,
        "narrow": is_memory & ~pl.col("spill") & TEXT.str.contains(patterns["narrow"]),
        "lds": CLASS == "lds",
    }
    in_loop = pl.any_horizontal(False, *(ROW.is_between(loop.first, loop.last) for loop in code.loops))
    rows = code.rows.with_columns(**kinds, in_loop=in_loop)
    links = rows.select("row", "awaits").explode("awaits").drop_nulls()
    links = links.hstack(rows.select(list(kinds))[links["awaits"]])
    behind = ROW.cast(pl.Int64) - pl.col("awaits")
    counts = links.group_by("row").agg(
        *(pl.sum(kind).alias(f"awaits_{kind}") for kind in kinds),
        behind=behind.filter("load", behind > 0).min(),
    )
    return rows.join(counts, "row", "left", maintain_order="left").with_columns(
        pl.col("^awaits_.*$").fill_null(0)
    )


def _cycles(code: Code, rows: pl.DataFrame) -> dict[str, pl.Expr]:
    """For each measure that is a share, the cycles that each row adds to it."""
    spec, latency = instruction_spec(), pl.col("latency")
    awaits = {kind: pl.col(f"awaits_{kind}") > 0 for kind in ("memory", "spill", "narrow", "lds")}
    # A wait for spills is theirs alone, since nothing else about it is worth changing first.
    memory = awaits["memory"] & ~awaits["spill"]
    notable = memory & (100 * latency >= spec.notable_pct * code.cost)
    drains = TEXT.str.contains(spec.patterns["drain"]) & pl.col("in_loop") & (pl.col("awaits_load") > 1)
    looped = rows.filter("in_loop")
    others = looped.filter(CLASS != "matrix").group_by("class").agg(COST.sum()).sort("cost", "class")["class"]
    largest = others[-1] if len(others) and "matrix" in looped["class"] else ""
    return {
        "code.memory_waits": latency * memory,
        "code.early_waits": latency
        * (notable & (pl.col("behind") <= spec.near_instructions)).fill_null(False),
        "code.drains": latency * (notable & drains),
        "code.spills": latency * (pl.col("spill") | awaits["spill"]),
        "code.spill_instructions": latency * pl.col("spill"),
        "code.memory_stalls": STALL * pl.col("memory"),
        "code.memory": latency * memory + STALL * pl.col("memory"),
        "code.sleep": latency * (CLASS == "sleep"),
        "code.narrow": latency * (pl.col("narrow") | (memory & awaits["narrow"])),
        "code.lds": STALL * pl.col("lds") + latency * (awaits["lds"] & ~awaits["memory"] & ~awaits["spill"]),
        "code.barriers": latency * (CLASS == "barrier"),
        "code.padding": latency * TEXT.str.starts_with("s_nop"),
        "code.outside_loops": COST * ~pl.col("in_loop"),
        "code.besides_matrix": COST * (pl.col("in_loop") & (largest == CLASS)),
        "code.valu": latency * (CLASS == "valu"),
    }


def _pipes(code: Code, rows: pl.DataFrame) -> Figures:
    """The measures that are no share of the waves' time."""
    patterns = instruction_spec().pipe_cycles
    held = pl.coalesce(
        pl.when(TEXT.str.contains(pattern)).then(cycles) for pattern, cycles in patterns.items()
    )
    is_matrix = (CLASS == "matrix") & (HITS > 0)
    width = (
        pl.when(TEXT.str.contains(r"^\w+(byte|8)\w* "))
        .then(1)
        .when(TEXT.str.contains(r"^\w+(short|16)\w* "))
        .then(2)
        .otherwise(4)
    )
    matrix, valu, narrow, loads, narrow_bytes = rows.select(
        matrix=pl.when(is_matrix.any(), ~(is_matrix & held.is_null()).any()).then((HITS * held).sum()),
        valu=((pl.col("latency") - STALL) * (CLASS == "valu")).sum(),
        narrow=(HITS * pl.col("narrow")).sum(),
        loads=(HITS * pl.col("load")).sum(),
        narrow_bytes=(HITS * pl.col("narrow") * width).sum(),
    ).row(0)
    waves, costliest = rows["concurrency"][0], max(code.loops, key=code.total, default=None)
    return {
        "code.least_matrix_pipe": matrix and code.share(matrix),
        "code.matrix_pipe": matrix and waves and min(code.share(matrix * waves), 100),
        "code.valu_pipe": waves and min(code.share(valu * waves), 100),
        "code.narrow_loads": 100 * narrow / loads if loads else None,
        "code.narrow_bytes": narrow_bytes / narrow if narrow else None,
        "code.trips": costliest and costliest.trips,
    }


def _late_wave(profile: Profile, code: Code) -> tuple[float | None, int]:
    """How unevenly waves wait at barriers, and the row at which the one that waits least is held longest."""
    waves = (
        profile.table("waves")
        .frame.filter(origin=code.origin)
        .join(code.rows["address", "row", "class"], "address")
    )
    cycles, at_barrier = pl.col("cycles"), CLASS == "barrier"
    each = waves.group_by("wave").agg(
        share=cycles.filter(at_barrier).sum() / cycles.sum(), row=ROW.get((cycles * ~at_barrier).arg_max())
    )
    shares = each.filter(pl.col("share") > 0).sort("share", "wave")
    return (shares["share"][-1] / shares["share"][0], shares["row"][0]) if shares.height > 1 else (None, -1)
