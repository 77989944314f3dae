"""The measures of attention that runs as separate GEMMs and a softmax."""

from typing import Any

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec
from wavescope.metrics.analysis.run.breakdown import Stretch
from wavescope.metrics.analysis.run.gpu_run import GpuRun
from wavescope.metrics.analysis.run.operations import Launches
from wavescope.metrics.analysis.run.shapes import SHAPE, work_of


def unfused_measures(run: GpuRun, stretch: Stretch, rank: Launches) -> dict[str, Any]:
    """Fusing keeps the arithmetic of the two GEMMs, so only the rest of attention's time is at stake."""
    names, name = trace_spec().names, pl.col("name")
    if not rank.operators["name"].str.contains(f"{names['softmax']}|{names['unfused_attention']}").any():
        return {}
    work = stretch.steps.select(pl.col("operation").cast(pl.UInt32), "ns").drop_nulls().sort("operation")
    for role in ("batched_product", "softmax", "unfused_attention"):
        owners = rank.launched_by(name.str.contains(names[role])).unique("operation")
        work = work.join(owners.rename({"record": role}), "operation", "left", maintain_order="left")
    product, in_math = pl.col("batched_product"), pl.col("unfused_attention").is_not_null()
    work = work.with_columns(before=product.forward_fill(), after=product.backward_fill())
    rest = work.filter(product.is_null())
    rest = rest.with_columns(found=pl.col("before").is_in(_score_products(rank, rest).implode()))
    ns, math_ns = (int(rest.filter(own)["ns"].sum()) for own in (in_math | pl.col("found"), in_math))
    return {"run.unfused_attention": 100 * ns / run.total_ns, "run.math_attention": 100 * math_ns / (ns or 1)}


def _score_products(rank: Launches, rest: pl.DataFrame) -> pl.Series:
    """The batched GEMMs whose result a softmax takes, and the next batched GEMM after it."""
    triples = rest.select("before", "softmax", "after").drop_nulls().unique()

    def sizes(role: str, kind: str) -> pl.DataFrame:
        shapes = rank.operators.select(SHAPE)[triples[role]]
        work = work_of(shapes.unique(), trace_spec().rates[kind])
        return shapes.join(work, SHAPE, "left", nulls_equal=True, maintain_order="left")

    scores, softmax, values = sizes("before", "gemms"), sizes("softmax", "norms"), sizes("after", "gemms")
    fits = (scores["b"] * scores["m"] * scores["n"] == softmax["elements"]) & (scores["n"] == values["k"])
    return triples["before"].filter(fits & (scores["b"] * scores["m"] == values["b"] * values["m"]))
