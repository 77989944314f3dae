"""The synthetic profile obeys the physics of an MI300X, and each kernel has the trait it is there to show."""

import polars as pl
import pytest
from polars import col

from wavescope.arch.devices.device import resolve_device
from wavescope.metrics.model.table import SCHEMA
from wavescope.metrics.opening import locate
from wavescope.metrics.readers.formats.demo.channels import PER_CHANNEL

CYCLES = col("GRBM_GUI_ACTIVE") / 8
CU_CYCLES = 304 * CYCLES
FABRIC_BYTES = 128 * col("TCC_BUBBLE_sum") + 32 * (col("TCC_EA0_WRREQ_sum") + col("TCC_EA0_WRREQ_64B_sum"))
BUSY = {
    "hbm": FABRIC_BYTES / col("ns") / 5324.8,
    "l2": col("TCC_REQ_sum") / (128 * CYCLES),
    "l1": col("TCP_TOTAL_CACHE_ACCESSES_sum") / CU_CYCLES,
    "lds": col("SQ_LDS_IDX_ACTIVE") / CU_CYCLES,
    "valu": col("SQ_ACTIVE_INST_VALU") / CU_CYCLES,
    "mfma": col("SQ_VALU_MFMA_BUSY_CYCLES") / (4 * CU_CYCLES),
    "salu": col("SQ_ACTIVE_INST_SCA") / CU_CYCLES,
}
WAVES_PER_WORKGROUP = (col("workgroup_size") + 63) // 64
RESIDENT = col("SQ_LEVEL_WAVES_ACCUM") / col("SQ_BUSY_CU_CYCLES")


def generate():
    (source,) = locate(None).sources
    return source.read(lambda name: False)


def channels(name):
    return [f"{name}[{n}]" for n in range(128)]


@pytest.fixture(scope="module")
def run():
    return generate()


@pytest.fixture(scope="module")
def table(run):
    return run.dispatches.hstack(run.counters.fetch(run.counters.names))


def test_says_that_it_is_synthetic(run):
    assert locate(None).sources[0].format == "synthetic"
    assert "synthetic" in run.system["workload_name"]
    assert [notice.code for notice in run.notices] == ["synthetic"]


def test_is_the_same_every_time(table):
    again = generate()
    assert again.dispatches.hstack(again.counters.fetch(again.counters.names)).equals(table)


def test_keeps_the_table_contract(run):
    assert run.dispatches.schema == SCHEMA
    unrecorded = {column.name for column in run.dispatches if column.has_nulls()}
    assert unrecorded == {"wave_lanes", "cu_mode"}
    asked = ["TCC_HIT[7]", "SQ_WAVES", "SQ_INSTS_GDS"]
    assert run.counters.fetch(asked).schema == pl.Schema(dict.fromkeys(asked, pl.Float64))


def test_counts_are_whole_and_not_negative(run):
    values = pl.concat(run.counters.fetch(run.counters.names).get_columns())
    assert (values.is_finite() & (values >= 0) & (values == values.round())).all(ignore_nulls=False)


INVARIANTS = {
    **{f"{unit} is under its peak": share < 1 for unit, share in BUSY.items()},
    **{f"{name} adds up": pl.sum_horizontal(channels(name)) == col(f"{name}_sum") for name in PER_CHANNEL},
    "clock": 2 * col("ns") == CYCLES,
    "grid": col("grid_size") == col("grid_x") * col("grid_y") * col("grid_z"),
    "waves": col("SQ_WAVES") == col("grid_size") // col("workgroup_size") * WAVES_PER_WORKGROUP,
    "busy CUs": col("SQ_BUSY_CU_CYCLES") <= CYCLES * col("SPI_CSN_NUM_THREADGROUPS").clip(upper_bound=304),
    "wave time": col("SQ_WAVE_CYCLES")
    == pl.sum_horizontal("SQ_ACTIVE_INST_ANY", "SQ_WAIT_ANY", "SQ_WAIT_INST_ANY"),
    "wave level": (4 * col("SQ_WAVE_CYCLES") - col("SQ_LEVEL_WAVES_ACCUM")).abs() <= 4,
    "registers": 4 * (512 // (col("vgprs") + col("agprs"))).clip(upper_bound=8) >= RESIDENT,
    "LDS space": RESIDENT / WAVES_PER_WORKGROUP * col("lds_bytes") <= 65536,
    "resident waves were launched": col("SQ_LEVEL_WAVES_ACCUM") / CYCLES <= col("SQ_WAVES"),
    "L1 feeds L2": col("TCC_REQ_sum")
    == pl.sum_horizontal(
        "TCP_TCC_READ_REQ_sum", "TCP_TCC_WRITE_REQ_sum", "TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum"
    ),
    "L1 filters": col("TCC_REQ_sum") <= col("TCP_TOTAL_CACHE_ACCESSES_sum"),
    "L2 hits or misses": col("TCC_HIT_sum") + col("TCC_MISS_sum") == col("TCC_REQ_sum"),
    "a channel hits or misses": col("TCC_HIT[7]") + col("TCC_MISS[7]") == col("TCC_REQ[7]"),
    "misses feed the fabric": col("TCC_EA0_RDREQ_sum") <= col("TCC_MISS_sum"),
    "a channel takes one request a cycle": pl.max_horizontal(channels("TCC_REQ")) <= CYCLES,
}


@pytest.mark.parametrize("name", INVARIANTS)
def test_every_launch_is_physical(table, name):
    assert table.select(INVARIANTS[name]).to_series().all(ignore_nulls=False)


def test_kernels_by_total_time_and_their_bounds(table):
    shares = [share.mean().alias(unit) for unit, share in BUSY.items()]
    kernels = table.group_by("name").agg(col("ns").sum(), *shares).sort("ns", descending=True)
    bounds = [
        max(row, key=row.get) if max(row.values()) >= 0.6 else "latency"
        for row in kernels.select(list(BUSY)).to_dicts()
    ]
    assert bounds == ["lds", "mfma", "hbm", "latency", "latency", "valu", "valu", *["latency"] * 4]


@pytest.mark.parametrize(
    ("kernel", "trait", "low", "high"),
    [
        ("stencil27", col("SQ_LDS_BANK_CONFLICT") / col("SQ_LDS_IDX_ACTIVE"), 0.7, 0.8),
        ("Cijk_", 512 * col("SQ_INSTS_VALU_MFMA_MOPS_BF16") / (2 * 9728 * 8192 * 8192), 1, 1),
        ("triad", FABRIC_BYTES / (3 * 8 * col("grid_size")), 0.99, 1),
        ("gather_faces", pl.max_horizontal(channels("TCC_REQ")) * 128 / col("TCC_REQ_sum"), 8, 10),
        ("reaction_rates", col("TA_BUFFER_WAVEFRONTS_sum") / col("SQ_INSTS_VMEM"), 0.7, 0.9),
        ("trace_particles", col("SQ_THREAD_CYCLES_VALU") / col("SQ_ACTIVE_INST_VALU"), 16, 24),
        ("matmul_naive", 128 * col("SQ_INSTS_VALU_FMA_F16") / (2 * 4096 * 4096 * 1024), 1, 1),
        ("residual_histogram", col("TCC_ATOMIC_sum") / col("TCC_REQ_sum"), 0.9, 1),
    ],
)
def test_kernel_shows_its_trait(table, kernel, trait, low, high):
    assert low <= table.filter(col("name").cast(str).str.contains(kernel)).select(trait.mean()).item() <= high


def test_system_record_resolves_without_a_warning(run):
    _, notices = resolve_device(run.system)
    assert notices == []
