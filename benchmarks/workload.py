"""A synthetic application of any size: variants of the demo's kernels, with counters from its model."""

from itertools import zip_longest

import polars as pl
from msgspec.structs import replace
from polars import col

from wavescope.metrics.readers.formats.demo.model import GHZ, RAMP_NS, ModelCounters
from wavescope.metrics.readers.formats.demo.schedule import Kernel, load_workload, schedule

SYSTEM = {key: str(value) for key, value in load_workload().system.items()} | {
    "workload_name": "benchmark (synthetic)"
}
CHANNELS = int(SYSTEM["total_l2_chan"])
PASSES = 13
FIRST_START = 716_535_240_679_793
PERIOD_NS = 2_000_000  # from one launch to the next
# The per-channel counters of a full MI300X profile, as its passes group them.
CHANNEL_GROUPS = (
    ("TCC_HIT", "TCC_MISS", "TCC_READ", "TCC_REQ"),
    ("TCC_ATOMIC", "TCC_BUBBLE", "TCC_CYCLE", "TCC_EA0_ATOMIC"),
    ("TCC_EA0_ATOMIC_LEVEL", "TCC_EA0_RDREQ", "TCC_EA0_RDREQ_32B", "TCC_EA0_RDREQ_LEVEL"),
    ("TCC_EA0_WRREQ", "TCC_EA0_WRREQ_64B", "TCC_EA0_WRREQ_LEVEL", "TCC_RW_REQ"),
    ("TCC_TAG_STALL", "TCC_TOO_MANY_EA_WRREQS_STALL", "TCC_WRITE"),
)
_LAUNCH = {
    "Dispatch_ID": "id",
    "GPU_ID": "gpu",
    "Grid_Size": "grid_size",
    "Workgroup_Size": "workgroup_size",
    "LDS_Per_Workgroup": "lds_bytes",
    "Scratch_Per_Workitem": "scratch_bytes",
    "Arch_VGPR": "vgprs",
    "Accum_VGPR": "agprs",
    "SGPR": "sgprs",
    "Kernel_Name": "name",
}
LAUNCH = list(_LAUNCH)
TIMES = ["Start_Timestamp", "End_Timestamp"]


def _variant(kernel: Kernel, number: int) -> Kernel:
    """Another name and a smaller problem. A grid that only just fills the GPU stays as it is."""
    shape = kernel.shapes[0]
    groups = [size // step for size, step in zip(shape.grid, shape.workgroup, strict=True)]
    axis = groups.index(max(groups))
    large = groups[0] * groups[1] * groups[2] > 10_000
    kept = max(groups[axis] // (2 + number % 7), 1) if large else groups[axis]
    grid = tuple(kept * shape.workgroup[n] if n == axis else shape.grid[n] for n in range(3))
    us = RAMP_NS / 1000 + (shape.us - RAMP_NS / 1000) * kept / groups[axis]
    stem = kernel.name.removeprefix("void ").split("<")[0].split("(")[0].split("::")[-1][:18]
    name = (
        f"void solver::stage{number}_{stem}<double, {shape.workgroup[0]}, solver::Layout<3, true>>"
        "(solver::View<double, 3>, solver::View<double const, 3>, solver::Extent const&, int)"
    )
    return replace(kernel, name=name, first_launch=1.0, shapes=[replace(shape, grid=grid, us=us, launches=1)])


def _unmodelled(channel: int) -> dict[str, pl.Expr]:
    """The per-channel counters that the demo leaves out."""
    return {
        f"TCC_CYCLE[{channel}]": (col("ns") * GHZ).round(),
        f"TCC_EA0_RDREQ_32B[{channel}]": pl.lit(0.0),
        f"TCC_EA0_WRREQ_64B[{channel}]": col(f"TCC_WRITE[{channel}]"),
        f"TCC_RW_REQ[{channel}]": col(f"TCC_REQ[{channel}]"),
        f"TCC_TAG_STALL[{channel}]": col(f"TCC_REQ[{channel}]") // 200,
    }


class Application:
    """Launches its kernels in turn. Unless `full`, only the first group of counters is per channel."""

    def __init__(self, kernels: int, full: bool = True) -> None:
        demo = load_workload().kernels
        self._kernels = schedule([_variant(demo[n % len(demo)], n) for n in range(kernels)])
        self._full = full
        totals = [name for name in ModelCounters(self._kernels.head(1), SYSTEM).names if "[" not in name]
        self._levels = [name.removesuffix("_ACCUM") for name in totals if name.endswith("_ACCUM")]
        totals += self._levels
        groups = CHANNEL_GROUPS if full else CHANNEL_GROUPS[:1]
        self.passes = [
            totals[number::PASSES] + [f"{name}[{n}]" for n in range(CHANNELS) for name in group]
            for number, group in zip_longest(range(PASSES), groups, fillvalue=())
        ]
        self.counters = [name for names in self.passes for name in names]

    def dispatches(self, first: int, count: int) -> pl.DataFrame:
        """Rows of the wide layout. Each depends on its number alone, so a run can be made in pieces."""
        number = pl.int_range(first, first + count, eager=True)
        launches = self._kernels[number % self._kernels.height].with_columns(
            id=number,
            ns=(col("ns") * (1 + 0.03 * (number * 12.9898).sin())).round().cast(pl.Int64),
            cache_luck=1 + 0.02 * (number * 78.233).sin(),
        )
        model = ModelCounters(launches, SYSTEM)
        modelled = set(model.names)
        counters = model.fetch([name for name in self.counters if name in modelled]).cast(pl.Float64)
        rows = pl.concat([launches, counters], how="horizontal")
        rows = rows.with_columns((col(f"{level}_ACCUM") // 80).alias(level) for level in self._levels)
        if self._full:
            rows = rows.with_columns(**{k: v for n in range(CHANNELS) for k, v in _unmodelled(n).items()})
        start = FIRST_START + col("id") * PERIOD_NS
        return rows.select(
            *(col(source).alias(name) for name, source in _LAUNCH.items()),
            *self.counters,
            Start_Timestamp=start,
            End_Timestamp=start + col("ns"),
        )
