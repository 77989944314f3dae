"""The rates of operators against the GPU's peaks, and what each shape could save."""

import polars as pl

from wavescope.arch.catalogue.gains import gainbook
from wavescope.arch.catalogue.traces import rated_operators, trace_spec
from wavescope.metrics.analysis.roofline import PEAK, roofs
from wavescope.metrics.analysis.run.groups import in_scope
from wavescope.metrics.analysis.run.operations import Launches, launches
from wavescope.metrics.analysis.run.shapes import SHAPE, work_of
from wavescope.metrics.evaluate.compiler import Compiler
from wavescope.metrics.model.profile import Profile
from wavescope.metrics.model.selection import Selection

OVER_MATH = "It beats the peak, so the peak is in doubt: it may use a narrower type or fewer operations."
OVER_MEMORY = "It beats HBM's peak, so its data came from a cache, or is smaller than its shape."


def rate_table(profile: Profile, scope: Selection, kind: str) -> pl.DataFrame:
    """A row per rank, GPU and shape, of a kind in rates.yaml. `flops` and `bytes` are those of one call."""
    return rates_and_kernels(profile, scope, kind).drop("kernel")


def rates_and_kernels(profile: Profile, scope: Selection, kind: str) -> pl.DataFrame:
    """The `rate_table`, with the `kernel` that runs longest in each shape."""
    return profile.results.get("rates", (scope, kind), lambda: _rates(profile, scope, kind), 16)


def _rates(profile: Profile, scope: Selection, name: str) -> pl.DataFrame:
    kind = trace_spec().rates[name]
    timed = profile.results.get("timed shapes", scope, lambda: _timed_shapes(profile, scope), 4)
    if "flops" not in kind.formulas:
        # A copy may cross a link that is far slower than memory.
        timed = timed.filter(~pl.col("copies"))
    work = work_of(timed.select(SHAPE).unique(), kind)
    rows = _with_math_peak(profile, timed.join(work, SHAPE, nulls_equal=True)).rename({"name": "operator"})
    alike = ["rank", "gpu", "operator", "dtype", *kind.sizes, "shape", "flops", "bytes", "roof", "gflops"]
    frame = (
        rows.group_by(alike)
        .agg(pl.sum("calls", "gpu_ns").cast(pl.Int64), _longest_kernel("gpu_ns"))
        .filter(pl.col("gpu_ns") > 0)
        .sort(-pl.col("gpu_ns"), *alike)
    )
    if "causal" in kind.sizes:
        frame = frame.cast({"causal": pl.Boolean})
    return _against_the_peak(profile, frame).drop("roof", "gflops")


def _timed_shapes(profile: Profile, scope: Selection) -> pl.DataFrame:
    return pl.concat(_of_rank(rank, scope) for rank in launches(profile, scope))


def _of_rank(rank: Launches, scope: Selection) -> pl.DataFrame:
    rated = pl.col("name").is_in(list(rated_operators()))
    pairs = rank.launched_by(rated & pl.col("dims").is_not_null())
    # Work counts once, for the outermost operator that has a rate. That one holds the most operations.
    depth = rank.operators["start"].gather(pairs["record"])
    pairs = pairs.sort(-pl.len().over("record").cast(pl.Int64), depth, "record")
    pairs = in_scope(rank, pairs.unique("operation", keep="first"), scope)
    if scope.kernels:
        # A rate needs all of a call's time, so the calls that launched these kernels stay whole.
        pairs = pairs.filter(pl.col("kernel").is_in(scope.kernels).any().over("record"))
    calls = (
        pairs.with_columns(rank.operations["role"].gather(pairs["operation"]))
        .group_by("gpu", "record")
        .agg(pl.sum("ns"), _longest_kernel("ns"), copies=(pl.col("role") == "copy").any())
    )
    shapes = calls.hstack(rank.operators.select(SHAPE)[calls["record"]])
    totals = shapes.group_by("gpu", *SHAPE, "kernel", "copies").agg(calls=pl.len(), gpu_ns=pl.sum("ns"))
    return totals.with_columns(rank=pl.lit(rank.rank or 0, pl.Int64))


def _longest_kernel(time: str) -> pl.Expr:
    return pl.col("kernel").sort_by(time, "kernel").drop_nulls().last()


def _with_math_peak(profile: Profile, rows: pl.DataFrame) -> pl.DataFrame:
    """Adds the name of the `roof` and its `gflops`, by the data type and the kernel that ran."""
    ceilings, pipe = roofs(profile).ceilings, pl.col("pipe")
    known: dict[str, tuple[str, float | None]] = {}
    for name in rows["pipe"].unique():
        if ceiling := ceilings.get(f"{name} matrix") or ceilings.get(f"{name} vector"):
            known[name] = f"{ceiling.name}, {ceiling.source}", ceiling.value
    kernels = profile.kernel_names().gather(rows["kernel"])
    compiler = Compiler(profile.catalogue, profile.device.facts(), profile.columns)
    for wide, narrow in trace_spec().narrower.items():
        peak = compiler.name(narrow.peak).constant if profile.catalogue.defines(narrow.peak) else None
        known[narrow.name] = f"{narrow.name}, {PEAK}", peak
        applies = (pl.col("pipe") == wide) & kernels.str.contains(narrow.kernels)
        pipe = pl.when(applies).then(pl.lit(narrow.name)).otherwise(pipe)
    schema = {"pipe": str, "roof": str, "gflops": float}
    peaks = pl.DataFrame([(name, *each) for name, each in known.items()], schema, orient="row")
    return rows.with_columns(pipe=pipe).join(peaks, "pipe", "left")


def _against_the_peak(profile: Profile, frame: pl.DataFrame) -> pl.DataFrame:
    """The saving is measured against the target that a kernel's gain has."""
    book, hbm = gainbook(profile.device.arch), roofs(profile).ceilings.get("hbm")
    flops, moved, ns = pl.col("flops"), pl.col("bytes"), pl.col("gpu_ns") / pl.col("calls")
    math_ns = pl.when(flops.is_null()).then(0).otherwise(flops / pl.col("gflops"))
    memory_ns = moved / pl.lit(hbm and hbm.value, pl.Float64)
    by_math = math_ns >= memory_ns

    def by_limit(of_math: pl.Expr, of_memory: pl.Expr) -> pl.Expr:
        return pl.when(by_math).then(of_math).when(~by_math).then(of_memory)

    least = by_limit(math_ns, memory_ns)
    target = (least / book.efficiency + book.launch_ns).clip(upper_bound=ns)
    return frame.with_columns(
        peak=by_limit(pl.col("roof"), pl.lit(hbm and f"{hbm.name}, {hbm.source}", pl.String)),
        peak_tflops=flops / least / 1000,
        tflops=flops / ns / 1000,
        gb_s=moved / ns,
        pct_of_peak=100 * least / ns,
        target_ns=target,
        saving_ns=(ns - target) * pl.col("calls") * (ns >= book.least_speedup * target),
        doubt=pl.when(least > ns).then(by_limit(pl.lit(OVER_MATH), pl.lit(OVER_MEMORY))),
    )
