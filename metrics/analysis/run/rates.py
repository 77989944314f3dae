"""The rates of GEMM and attention operators, from their recorded shapes."""

import math
from typing import Any

import msgspec
import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.roofline import roofs
from wavescope.metrics.analysis.run.groups import in_scope
from wavescope.metrics.analysis.run.operations import launches
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

_SHAPE = ("name", "dims", "types", "flags")
_SIZES: dict[str, dict[str, Any]] = {
    "gemms": dict.fromkeys("bmnk", int),
    "attention": {**dict.fromkeys(("b", "h", "sq", "sk", "d"), int), "causal": bool},
}
_RATES: dict[str, Any] = {"flops": int, "bytes": int, "peak": str, "peak_tflops": float}


def rate_table(profile: Profile, scope: Selection, kind: str) -> pl.DataFrame:
    """A row per rank, GPU and shape, of `gemms` or `attention`. `flops` and `bytes` are those of one call."""
    return rates_and_kernels(profile, scope, kind).drop("kernel")


def rates_and_kernels(profile: Profile, scope: Selection, kind: str) -> pl.DataFrame:
    """The `rate_table`, with the `kernel` that runs longest in each shape."""
    return profile.results.get("rates", (scope, kind), lambda: _rates(profile, scope, kind), 4)


def _rates(profile: Profile, scope: Selection, kind: str) -> pl.DataFrame:
    known, parts = list(getattr(trace_spec(), kind)), []
    for rank in launches(profile, scope):
        operators = rank.operators.filter(pl.col("name").is_in(known)).drop_nulls(["dims", "types"])
        pairs = in_scope(rank, rank.launched_in(operators), scope)
        if scope.kernels:
            # A rate needs all of a call's time, so the calls that launched these kernels stay whole.
            pairs = pairs.filter(pl.col("kernel").is_in(scope.kernels).any().over("record"))
        timed = pairs.hstack(operators.select(_SHAPE)[pairs["record"]]).group_by("gpu", *_SHAPE)
        totals = timed.agg(_longest_kernel("ns"), calls=pl.n_unique("record"), gpu_ns=pl.sum("ns"))
        parts.append(totals.with_columns(rank=rank.rank or 0))
    # Each distinct shape is a line of JSON with its own number of inputs.
    rows = [row | work for row in pl.concat(parts).to_dicts() if (work := _work(profile, kind, row))]
    alike = {"rank": int, "gpu": int, "operator": str, "dtype": str, **_SIZES[kind], **_RATES}
    frame = (
        pl.DataFrame(rows, alike | {"calls": int, "gpu_ns": int, "kernel": int})
        .group_by(*alike)
        .agg(pl.sum("calls", "gpu_ns"), _longest_kernel("gpu_ns"))
        .filter(pl.col("gpu_ns") > 0)
    )
    tflops = pl.col("flops").cast(pl.Float64) * pl.col("calls") / pl.col("gpu_ns") / 1000
    share = tflops / pl.col("peak_tflops")
    saving = (pl.col("gpu_ns") * (1 - share)).clip(lower_bound=0)
    return frame.with_columns(tflops=tflops, pct_of_peak=100 * share, saving_ns=saving).sort(
        -pl.col("gpu_ns"), *alike
    )


def _longest_kernel(time: str) -> pl.Expr:
    return pl.col("kernel").sort_by(time, "kernel").drop_nulls().last()


def _work(profile: Profile, kind: str, row: dict[str, Any]) -> dict[str, Any] | None:
    """None for shapes that the operator cannot have, as when a tensor is nested or sparse."""
    spec = trace_spec()
    try:
        dims, types, flags = (msgspec.json.decode(row[name] or "[]") for name in _SHAPE[1:])
        first = spec.gemms[row["name"]].a if kind == "gemms" else spec.attention[row["name"]].query
        size, pipe = next(found for start, found in spec.types.items() if types[first].startswith(start))
        work = (
            _gemm(row["name"], dims, size) if kind == "gemms" else _attention(row["name"], dims, flags, size)
        )
    except (msgspec.DecodeError, StopIteration, LookupError, TypeError, ValueError, AttributeError):
        return None
    if not (isinstance(work["flops"], int) and 0 < work["flops"] < 2**63 and 0 < work["bytes"] < 2**63):
        return None
    ceilings = roofs(profile).ceilings
    math_roof = ceilings.get(f"{pipe} matrix") or ceilings.get(f"{pipe} vector")
    if math_roof and (memory := ceilings.get("hbm")):
        by_memory = memory.value * work["flops"] / work["bytes"]
        roof = math_roof if math_roof.value <= by_memory else memory
        work |= {"peak": f"{roof.name}, {roof.source}", "peak_tflops": min(math_roof.value, by_memory) / 1000}
    return work | {"operator": row["name"], "dtype": types[first]}


def _gemm(name: str, dims: list[list[int]], size: int) -> dict[str, Any]:
    spec = trace_spec().gemms[name]
    (*batch, m, k), (*_, _, n) = dims[spec.a], dims[spec.a + 1]
    b, bias = math.prod(batch), 0 if spec.bias is None else math.prod(dims[spec.bias])
    moved = size * (b * (m * k + k * n) + bias) + (spec.output_bytes or size) * b * m * n
    return {"b": b, "m": m, "n": n, "k": k, "flops": 2 * b * m * n * k, "bytes": moved}


def _attention(name: str, dims: list[list[int]], flags: list[bool], size: int) -> dict[str, Any]:
    spec = trace_spec().attention[name]
    (b, h, sq, d), (_, kv_heads, sk, _), (*_, value_d) = dims[spec.query : spec.query + 3]
    causal = flags[spec.causal]
    flops = 2 * b * h * sq * sk * (d + value_d) * spec.times / (2 if causal and sq == sk else 1)
    moved = size * b * (h * sq + kv_heads * sk) * (d + value_d)
    return {"b": b, "h": h, "sq": sq, "sk": sk, "d": d, "causal": causal, "flops": int(flops), "bytes": moved}
