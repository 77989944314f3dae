"""Reads the demo's kernels and lays out their launches."""

import math
import random
from pathlib import Path
from typing import Literal

import msgspec
import polars as pl

from wavescope.arch import data
from wavescope.metrics.model.table import DIMENSIONS, SCHEMA, SUBMISSION

FLOAT_OPS = [f"{op}_F{bits}" for op in ("ADD", "MUL", "FMA", "TRANS") for bits in (16, 32, 64)]
# OTHER is moves, compares and the like, which have no counter of their own.
VALU_OPS = (*FLOAT_OPS, "INT32", "INT64", "CVT", "OTHER")


class Record(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelt field must fail, not fall back to a default."""


class Shape(Record):
    grid: tuple[int, int, int]
    workgroup: tuple[int, int, int]
    launches: int
    us: float


class Resources(Record):
    vgprs: int
    sgprs: int
    agprs: int = 0
    lds_bytes: int = 0
    scratch_bytes: int = 0


class Work(Record):
    """The instructions that one wave runs, and what each costs."""

    salu: float
    branches: float
    smem: float = 3.0
    mfma: float = 0.0  # 16x16x16 in BF16
    active_threads: float = 64.0
    lds: float = 0.0
    lds_cycles: float = 2.0  # per instruction, without conflicts
    lds_conflicts: float = 0.0  # extra cycles per useful cycle
    loads: float = 0.0
    stores: float = 0.0
    atomics: float = 0.0
    spill_loads: float = 0.0
    spill_stores: float = 0.0
    l1_lookups: float = 4.0  # per instruction: 4 for consecutive floats, 64 at worst
    l2_reads: float = 2.0  # 128-byte requests per load
    l2_writes: float = 4.0  # 64-byte requests per store
    l2_atomics: float = 0.0  # requests per atomic
    l2_read_hits: float = 0.0  # share of reads
    hot_channels: float = 0.0  # share of reads that aim at one channel of each XCD
    fabric_latency: float = 620.0  # cycles per read


class Kernel(Record):
    name: str
    shapes: list[Shape]
    resources: Resources
    resident_waves: float  # mean per busy CU
    valu: dict[str, float]  # by VALU_OPS
    work: Work
    limited_by: list[Literal["VGPR", "LDS"]] = []  # what keeps more waves out, if not wave slots
    buffer_addressing: bool = False  # ordinary loads and stores use buffer instructions
    first_launch: float = 1.0  # times the usual duration
    outlier: tuple[int, float] = (0, 1.0)  # a launch, and times the usual duration


class Workload(Record):
    system: dict[str, str | int]
    kernels: list[Kernel]


def load_workload() -> Workload:
    return data.load(str(Path(__file__).with_name("kernels.yaml")), Workload)


def schedule(kernels: list[Kernel]) -> pl.DataFrame:
    """One row per launch: the dispatch table's columns, and the description of its kernel."""
    noise = random.Random(942)
    shapes = [(kernel, shape) for kernel in kernels for shape in kernel.shapes]
    launches = []
    for row, (kernel, shape) in enumerate(shapes):
        slow_launch, slowdown = kernel.outlier
        for n in range(shape.launches):
            stretch = (kernel.first_launch if n == 0 else 1) * (slowdown if n == slow_launch else 1)
            ns = round(1000 * shape.us * stretch * noise.uniform(0.97, 1.03))
            # Every kernel's launches are spread evenly over the run, which interleaves them.
            launches.append((n / shape.launches, row, ns, noise.uniform(0.98, 1.02)))
    _, rows, durations, cache_luck = zip(*sorted(launches), strict=True)
    return (
        pl.DataFrame([_describe(kernel, shape) for kernel, shape in shapes])[list(rows)]
        .with_columns(
            id=pl.int_range(pl.len()), gpu=0, ns=pl.Series(durations), cache_luck=pl.Series(cache_luck)
        )
        .with_columns(**dict.fromkeys(("start", "end", "wave_lanes", "cu_mode", *SUBMISSION)))
        .cast(SCHEMA)
    )


def _describe(kernel: Kernel, shape: Shape) -> dict[str, object]:
    return {
        "name": kernel.name,
        "grid_size": math.prod(shape.grid),
        "workgroup_size": math.prod(shape.workgroup),
        **dict(zip(DIMENSIONS, shape.grid + shape.workgroup, strict=True)),
        **msgspec.structs.asdict(kernel.resources),
        **msgspec.structs.asdict(kernel.work),
        **dict.fromkeys(VALU_OPS, 0.0),
        **kernel.valu,
        "resident_waves": kernel.resident_waves,
        "buffer_addressing": float(kernel.buffer_addressing),
        "short_of_vgprs": float("VGPR" in kernel.limited_by),
        "short_of_lds": float("LDS" in kernel.limited_by),
        "short_of_slots": float(not kernel.limited_by),
    }
