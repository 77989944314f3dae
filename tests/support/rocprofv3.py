"""Writes a synthetic `Run` as rocprofv3 would: CSV files, JSON or a rocpd database."""

import csv
import gzip
import json
import sqlite3
from contextlib import closing
from dataclasses import replace

from support.runs import PASSES, write_csv

MI300X = {
    "name": "gfx942",
    "product_name": "AMD Instinct MI300X",
    "device_id": 29857,
    "cu_count": 304,
    "simd_per_cu": 4,
    "num_shader_banks": 32,
    "num_xcc": 8,
    "wave_front_size": 64,
    "max_waves_per_cu": 32,
    "max_engine_clk_fcompute": 2100,
    "hive_id": 2**64 - 5,
}
RADEON = MI300X | {
    "name": "gfx1100",
    "product_name": "Radeon RX 7900 XTX",
    "device_id": 29772,
    "cu_count": 96,
    "num_shader_banks": 6,
    "num_xcc": 1,
    "wave_front_size": 32,
}
CPU = dict.fromkeys(MI300X, 0) | {"name": "Synthetic CPU", "product_name": "Synthetic CPU"}
# By node id. The first GPU is not the one that runs the kernels.
AGENTS = (CPU, RADEON, MI300X, MI300X, MI300X)
AGENT_IDS = {"plain": lambda n: n, "agent": lambda n: f"Agent {n}", "gpu": lambda n: f"GPU {n - 1}"}


def only(run, counters):
    """The run as one pass measures it."""
    kept = [
        replace(d, counters={n: v for n, v in d.counters.items() if n in counters}) for d in run.dispatches
    ]
    return replace(run, dispatches=kept)


def moved(run, ns=0, gpu=None):
    """The run later, or on another GPU."""
    later = [replace(d, start=d.start + ns, end=d.end + ns, gpu=gpu or d.gpu) for d in run.dispatches]
    return replace(run, dispatches=later)


def _shuffled(items, rng):
    items = list(items)
    if rng:
        rng.shuffle(items)
    return items


def _instances(value, count):
    """Whole numbers that add up to the value."""
    share = value // count
    return [value - share * (count - 1), *[share] * (count - 1)]


def _agent_records():
    return [
        {"node_id": n, "logical_node_id": n, "id": {"handle": 7000 + n}, "type": 2 if n else 1, **agent}
        | {"mem_banks": [{"width": 8192, "mem_clk_max": 1300}]}
        for n, agent in enumerate(AGENTS)
    ]


def _kernel_ids(run):
    kernels = {id(d.kernel): d.kernel for d in run.dispatches}
    return {key: (number, kernel) for number, (key, kernel) in enumerate(kernels.items(), 11)}


def _write_table(path, rows, rng=None):
    names = _shuffled(rows[0], rng)
    rows = [{name: row[name] for name in names} for row in _shuffled(rows, rng)]
    return write_csv(path, rows, quoting=csv.QUOTE_NONNUMERIC)


def _file(prefix, name):
    prefix.parent.mkdir(parents=True, exist_ok=True)
    return prefix.with_name(f"{prefix.name}_{name}")


def write_agents(prefix):
    rows = [
        {"Node_Id": n, "Logical_Node_Id": n, "Agent_Type": "GPU" if n else "CPU"}
        | {name.title(): value for name, value in agent.items()}
        for n, agent in enumerate(AGENTS)
    ]
    return _write_table(_file(prefix, "agent_info.csv"), rows)


def _launch(d, ids):
    k = d.kernel
    return {
        "Correlation_Id": 3 * d.id + 40,
        "Dispatch_Id": d.id,
        "Agent_Id": AGENT_IDS[ids](d.gpu),
        "Queue_Id": 1,
        "Stream_Id": 5,
        "Kernel_Name": k.name,
        "LDS_Block_Size": k.lds,
        "Scratch_Size": k.scratch,
        "VGPR_Count": k.vgprs,
        "Accum_VGPR_Count": k.agprs,
        "SGPR_Count": k.sgprs,
        "Start_Timestamp": d.start,
        "End_Timestamp": d.end,
    }


def write_counters(run, prefix, rng=None, ids="agent", without=()):
    rows = [
        {name: cell for name, cell in _launch(d, ids).items() if name not in without}
        | {"Process_Id": 99, "Grid_Size": d.kernel.grid_size, "Workgroup_Size": d.kernel.workgroup_size}
        | {"Counter_Name": name, "Counter_Value": float(value)}
        for d in run.dispatches
        for name, value in d.counters.items()
    ]
    return _write_table(_file(prefix, "counter_collection.csv"), rows, rng)


def write_trace(run, prefix, rng=None, ids="agent", without=(), renamed=None):
    rows = [
        {"Kind": "KERNEL_DISPATCH"}
        | {
            (renamed or {}).get(name, name): cell
            for name, cell in _launch(d, ids).items()
            if name not in without
        }
        | {f"Workgroup_Size_{axis}": size for axis, size in zip("XYZ", d.kernel.workgroup, strict=True)}
        | {f"Grid_Size_{axis}": size for axis, size in zip("XYZ", d.kernel.grid, strict=True)}
        for d in run.dispatches
    ]
    return _write_table(_file(prefix, "kernel_trace.csv"), rows, rng)


def write_csvs(run, prefix, rng=None, ids="agent"):
    """PREFIX_agent_info.csv, the trace and any counters. Returns the last of these."""
    write_agents(prefix)
    trace = write_trace(run, prefix, rng, ids)
    return write_counters(run, prefix, rng, ids) if run.counter_names else trace


def json_process(run, rng=None, instances=4):
    kernels = _kernel_ids(run)
    handles = {name: {"handle": 2**63 + index} for index, name in enumerate(run.counter_names)}

    def dispatch(d):
        info = {
            "agent_id": {"handle": 7000 + d.gpu},
            "kernel_id": kernels[id(d.kernel)][0],
            "dispatch_id": d.id,
            "queue_id": {"handle": 1},
            "private_segment_size": d.kernel.scratch,
            "group_segment_size": d.kernel.lds,
            "workgroup_size": dict(zip("xyz", d.kernel.workgroup, strict=True)),
            "grid_size": dict(zip("xyz", d.kernel.grid, strict=True)),
        }
        call = {"stream_id": {"handle": 5}, "correlation_id": {"internal": 3 * d.id + 40, "external": 0}}
        return {"start_timestamp": d.start, "end_timestamp": d.end, "dispatch_info": info} | call

    def collection(d):
        parts = [(name, part) for name, value in d.counters.items() for part in _instances(value, instances)]
        readings = [{"counter_id": handles[name], "value": part} for name, part in _shuffled(parts, rng)]
        return {"dispatch_data": dispatch(d), "records": readings}

    return {
        "metadata": {"node": {"hostname": "synthetic"}, "command": ["./solver", "a b"]}
        | {"init_time": run.dispatches[0].start, "fini_time": run.dispatches[-1].end},
        "agents": _shuffled(_agent_records(), rng),
        "counters": _shuffled(({"id": handle, "name": name} for name, handle in handles.items()), rng),
        "kernel_symbols": [
            {"kernel_id": number, "formatted_kernel_name": k.name, "arch_vgpr_count": k.vgprs}
            | {"accum_vgpr_count": k.agprs, "sgpr_count": k.sgprs}
            for number, k in _shuffled(kernels.values(), rng)
        ],
        "callback_records": {
            "counter_collection": [collection(d) for d in _shuffled(run.dispatches, rng) if d.counters]
        },
        "buffer_records": {"kernel_dispatch": [dispatch(d) for d in _shuffled(run.dispatches, rng)]},
    }


def write_json(run, prefix, rng=None, instances=4, compressed=False):
    path = _file(prefix, "results.json" + ".gz" * compressed)
    text = json.dumps({"rocprofiler-sdk-tool": [json_process(run, rng, instances)]}).encode()
    path.write_bytes(gzip.compress(text) if compressed else text)
    return path


def write_rocpd(run, prefix, rng=None, instances=4, guid="0a_1b"):
    """Only the columns that hold what a profile shows. Another guid adds a process to the same file."""
    path, kernels = _file(prefix, "results.db"), _kernel_ids(run)
    pmc_ids = {name: number for number, name in enumerate(run.counter_names, 50)}
    readings = (
        (d.id + 500, pmc_ids[name], part)
        for d in run.dispatches
        for name, value in d.counters.items()
        for part in _instances(value, instances)
    )
    sizes = ", ".join(f"{what}_size_{axis}" for what in ("grid", "workgroup") for axis in "xyz")
    tables = {
        "metadata": ("tag, value", [(1, "schema_version", "3")]),
        "info_node": ("hostname", [(1, "synthetic")]),
        "info_process": ("pid, command", [(99, 99, "./solver 'a b'")]),
        "info_agent": (
            "type, logical_index, name, product_name, extdata",
            [
                (n, "GPU" if n else "CPU", n, agent["name"], agent["product_name"], json.dumps(agent))
                for n, agent in enumerate(_agent_records())
            ],
        ),
        "info_pmc": ("name", [(number, name) for name, number in pmc_ids.items()]),
        "info_kernel_symbol": (
            "kernel_name, display_name, arch_vgpr_count, accum_vgpr_count, sgpr_count",
            [(number, "mangled.kd", k.name, k.vgprs, k.agprs, k.sgprs) for number, k in kernels.values()],
        ),
        "kernel_dispatch": (
            "dispatch_id, event_id, agent_id, kernel_id, start, `end`, "
            f"private_segment_size, group_segment_size, {sizes}, queue_id, stream_id",
            [
                (None, d.id, d.id + 500, d.gpu, kernels[id(k)][0], d.start, d.end, k.scratch, k.lds)
                + (*k.grid, *k.workgroup, 1, 5)
                for d in _shuffled(run.dispatches, rng)
                for k in [d.kernel]
            ],
        ),
        "event": ("stack_id, correlation_id", [(d.id + 500, 3 * d.id + 40, 0) for d in run.dispatches]),
        # The first row is a driver's event, which belongs to no dispatch.
        "pmc_event": (
            "event_id, pmc_id, value REAL",
            ((None, *row) for row in [(1, 50, 1e9), *_shuffled(readings, rng)]),
        ),
    }
    with closing(sqlite3.connect(path)) as database, database:
        for name, (columns, rows) in tables.items():
            database.execute(f"CREATE TABLE rocpd_{name}_{guid} (id INTEGER PRIMARY KEY, {columns})")
            marks = ", ?" * len(columns.split(","))
            database.executemany(f"INSERT INTO rocpd_{name}_{guid} VALUES (?{marks})", rows)
    return path


WRITERS = {"csv": write_csvs, "json": write_json, "rocpd": write_rocpd}


def write_passes(ranks, folder, write=write_csvs, passes=PASSES, hosts=("node1",), **options):
    """A run for each rank, as pmc_N/HOST/PID_*. Ranks fill the hosts in order. Returns each pass's files."""
    return [
        [
            write(
                moved(only(run, counters), number * 10**10),
                folder / f"pmc_{number}" / hosts[rank * len(hosts) // len(ranks)] / str(999 * number + rank),
                **options,
            )
            for rank, run in enumerate(ranks)
        ]
        for number, counters in enumerate(passes, 1)
    ]
