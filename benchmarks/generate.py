"""Writes a synthetic profile: `python benchmarks/generate.py LAYOUT FOLDER DISPATCHES KERNELS`."""

import gzip
import json
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import polars as pl
from builds import build
from polars import col
from traces import kernel_trace, thread_trace, torch, torch_ranks
from workload import LAUNCH, PERIOD_NS, SYSTEM, TIMES, Application

BATCH = 2500  # dispatches in memory at once
RANKS = 256


def _batches(application: Application, dispatches: int) -> Iterator[pl.DataFrame]:
    for first in range(0, dispatches, BATCH):
        yield application.dispatches(first, min(BATCH, dispatches - first))


def _start_workload(folder: Path) -> None:
    folder.mkdir(parents=True)
    pl.DataFrame([SYSTEM]).write_csv(folder / "sysinfo.csv")


def _append(rows: pl.DataFrame, path: Path) -> None:
    header = not path.exists()
    with path.open("ab") as file:
        rows.write_csv(file, include_header=header)


def _append_wide(rows: pl.DataFrame, folder: Path) -> None:
    """Each level counter has a file of its own, in which its sum goes by a common name."""
    levels = {name.removesuffix("_ACCUM"): name for name in rows.columns if name.endswith("_ACCUM")}
    _append(rows.drop(*levels, *levels.values()), folder / "pmc_perf.csv")
    _append(rows.select("Dispatch_ID", "GPU_ID", "Kernel_Name", *TIMES), folder / "timestamps.csv")
    for level, total in levels.items():
        _append(rows.select(*LAUNCH, *TIMES, level, SQ_ACCUM_PREV_HIRES=total), folder / f"{level}.csv")


def wide(folder: Path, dispatches: int, kernels: int, full: bool = True) -> None:
    _start_workload(folder)
    for rows in _batches(Application(kernels, full), dispatches):
        _append_wide(rows, folder)


def ranks(folder: Path, dispatches: int, kernels: int, count: int = RANKS) -> None:
    """A wide workload of `dispatches` for each rank."""
    application, at_once = Application(kernels, full=False), max(BATCH // dispatches, 1)
    for first in range(0, count, at_once):
        batch = application.dispatches(first * dispatches, min(at_once, count - first) * dispatches)
        for rank, rows in enumerate(batch.iter_slices(dispatches), first):
            earlier = rank * dispatches * PERIOD_NS
            own = rows.with_columns(col(TIMES) - earlier, col("Dispatch_ID") % dispatches, GPU_ID=rank % 8)
            _start_workload(folder / f"rank_{rank}")
            _append_wide(own, folder / f"rank_{rank}")


def _readings(rows: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    """A row for each dispatch and counter, dispatch by dispatch."""
    long = rows.unpivot(names, index="Dispatch_ID", variable_name="Counter_Name", value_name="Counter_Value")
    return long.sort("Dispatch_ID", maintain_order=True)


def per_pass(folder: Path, dispatches: int, kernels: int) -> None:
    application = Application(kernels, full=False)
    _start_workload(folder)
    with ExitStack() as stack:
        paths = (folder / f"results_pmc_perf_{n}.csv.gz" for n in range(len(application.passes)))
        files = [stack.enter_context(gzip.open(path, "wb", compresslevel=6)) for path in paths]
        for batch in _batches(application, dispatches):
            for number, (names, file) in enumerate(zip(application.passes, files, strict=True)):
                for rows in batch.iter_slices(100_000 // len(names)):
                    text = _pass_rows(rows, names, number).write_csv(
                        include_header=not file.tell(), line_terminator="\r\n"
                    )
                    file.write(text.encode())


def _pass_rows(rows: pl.DataFrame, names: list[str], number: int) -> pl.DataFrame:
    launches = rows.select(
        "GPU_ID",
        pl.lit(f"0001fa75-7f32-7f32-9068-{number:012x}").alias("GUID"),
        (col("Dispatch_ID") + 1).alias("Correlation_Id"),
        *(name for name in LAUNCH if name != "GPU_ID"),
        col(TIMES) + number * 60 * 10**9,
        Kernel_ID=0,
    )
    return launches.join(_readings(rows, names), on="Dispatch_ID", maintain_order="right")


_SIZES = ", ".join(f"{what}_size_{axis}" for what in ("grid", "workgroup") for axis in "xyz")
# Only the columns of rocpd's schema that hold what a profile shows.
_ROCPD = {
    "metadata": "tag, value",
    "info_node": "hostname",
    "info_process": "pid, command",
    "info_agent": "type, logical_index, name, product_name, extdata",
    "info_pmc": "name",
    "info_kernel_symbol": "kernel_name, display_name, arch_vgpr_count, accum_vgpr_count, sgpr_count",
    "kernel_dispatch": "dispatch_id, event_id, agent_id, kernel_id, start, `end`, "
    f"private_segment_size, group_segment_size, {_SIZES}",
    "pmc_event": "event_id, pmc_id, value REAL",
}
_AGENT = {
    **{"name": "gfx942", "product_name": "AMD Instinct MI300X", "device_id": 29857, "type": 2},
    **{"node_id": 0, "logical_node_id": 0, "cu_count": 304, "simd_per_cu": 4, "num_shader_banks": 32},
    **{"num_xcc": 8, "wave_front_size": 64, "max_waves_per_cu": 32, "max_engine_clk_fcompute": 2100},
    "mem_banks": [{"width": 8192, "mem_clk_max": 1300}],
}


def rocpd(folder: Path, dispatches: int, kernels: int) -> None:
    application = Application(kernels, full=False)
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "synthetic_results.db")) as database, database:

        def insert(table: str, rows: Iterable[tuple[object, ...]]) -> None:
            """Ids count from 1."""
            marks = ", ?" * len(_ROCPD[table].split(","))
            database.executemany(f"INSERT INTO rocpd_{table}_0a_1b VALUES (NULL{marks})", rows)

        for table, columns in _ROCPD.items():
            database.execute(f"CREATE TABLE rocpd_{table}_0a_1b (id INTEGER PRIMARY KEY, {columns})")
        insert("metadata", [("schema_version", "3")])
        insert("info_node", [("synthetic",)])
        insert("info_process", [(99, SYSTEM["command"])])
        insert("info_agent", [("GPU", 0, _AGENT["name"], _AGENT["product_name"], json.dumps(_AGENT))])
        insert("info_pmc", ((name,) for name in application.counters))
        symbols = application.dispatches(0, kernels)
        symbols = symbols.select(pl.lit("mangled.kd"), "Kernel_Name", "Arch_VGPR", "Accum_VGPR", "SGPR")
        insert("info_kernel_symbol", symbols.iter_rows())
        number = col("Dispatch_ID")
        pmc_id = col("Counter_Name").cast(pl.Enum(application.counters)).to_physical().cast(pl.Int64) + 1
        launch = [number, number + 1, 1, number % kernels + 1, *TIMES, "Scratch_Per_Workitem"]
        launch += ["LDS_Per_Workgroup", "Grid_Size", 1, 1, "Workgroup_Size", 1, 1]
        for rows in _batches(application, dispatches):
            insert("kernel_dispatch", rows.select(**{f"c{n}": c for n, c in enumerate(launch)}).iter_rows())
            readings = _readings(rows, application.counters)
            insert("pmc_event", readings.select(number + 1, pmc_id, "Counter_Value").iter_rows())


LAYOUTS = {"wide": wide, "per-pass": per_pass, "rocpd": rocpd, "ranks": ranks}
LAYOUTS |= {"torch-ranks": torch_ranks, "build": build}
LAYOUTS |= {"torch": torch, "kernel-trace": kernel_trace, "thread-trace": thread_trace}

if __name__ == "__main__":
    LAYOUTS[sys.argv[1]](Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
