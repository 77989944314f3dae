"""A thread trace's findings, each with the instructions that it is about."""

from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from wavescope.arch.catalogue.instructions import instruction_spec
from wavescope.arch.catalogue.traces import catalogue_of
from wavescope.metrics.analysis.code.codes import COST, Code
from wavescope.metrics.analysis.code.flow import TEXT
from wavescope.metrics.analysis.findings import Finding
from wavescope.metrics.analysis.rule_query import apply_rules
from wavescope.metrics.model.profile import Profile

CLASS, ROW, STALL, HITS = (pl.col(name) for name in ("class", "row", "stall", "hits"))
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
    figures: Figures = {key: code.share(total) for key, total in cycles.sum().row(0, named=True).items()}
    figures |= _pipes(code, rows)
    quiet = replace(next(iter(spec.rules.values())), when=spec.saturated)

    def applied() -> list[Finding]:
        return apply_rules(catalogue_of(spec.measures), {**spec.rules, "": quiet}, [code], [figures])[0]

    # Wave files are large, so they are read only if their answer would make a finding.
    figures["code.imbalance"] = float("inf")
    found = applied()
    if any(finding.rule == "" for finding in found):
        return Judgement([], True, figures | {"code.imbalance": None})
    if any("code.imbalance" in spec.rules[finding.rule].when for finding in found):
        figures["code.imbalance"], late = _late_wave(profile, code)
        cycles = cycles.with_columns(rows.select((COST * (late == ROW)).alias("code.late_wave")))
        figures["code.late_wave"] = code.share(int(cycles["code.late_wave"].sum()))
        found = applied()

    def pointed(finding: Finding) -> Pointed:
        own = cycles[spec.rules[finding.rule].evidence[0]].to_frame("own").with_row_index("row")
        finding = replace(finding, level="code", kernel=code.kernel)
        return Pointed(finding, own.filter(pl.col("own") > 0).sort(-pl.col("own"), "row")["row"].to_list())

    # Of equal stakes, the rule that comes first is the more particular.
    order = sorted(
        found, key=lambda f: (f.severity != "warn", -(f.stake or 0), list(spec.rules).index(f.rule))
    )
    return Judgement(list(map(pointed, order)), False, figures)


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
    drains = (
        TEXT.str.contains(r"vmcnt\(0\)|loadcnt\w* 0x0$") & pl.col("in_loop") & (pl.col("awaits_load") > 1)
    )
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
