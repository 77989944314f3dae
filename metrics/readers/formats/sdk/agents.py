"""The machine's agents: which GPU an id means, and what sysinfo.csv would say of it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from wavescope.arch.devices.sysinfo import canonical_record
from wavescope.arch.errors import InputError, Notice
from wavescope.arch.families.family import family_of
from wavescope.metrics.readers.parsing import delimited
from wavescope.metrics.readers.parsing.header import Kind, bare_name, known_columns

# An agent's record under the JSON's field names, which are agent_info.csv's in lower case.
Agent = Mapping[str, Any]

_TEXT_COLUMNS = {"name": "gpu_arch", "product_name": "gpu_model"}
_NUMBER_COLUMNS = {
    "device_id": "gpu_chip_id",
    "cu_count": "cu_per_gpu",
    "simd_per_cu": "simd_per_cu",
    "num_shader_banks": "se_per_gpu",
    "simd_arrays_per_engine": "sa_per_se",
    "num_xcc": "num_xcd",
    "wave_front_size": "wave_size",
    "max_waves_per_cu": "max_waves_per_cu",
    "workgroup_max_size": "workgroup_max_size",
    "max_engine_clk_fcompute": "max_sclk",
}
_IDS = ("node_id", "logical_node_id")
_COLUMNS: dict[str, tuple[str, Kind]] = {
    **{bare_name(name): (name, "int") for name in (*_NUMBER_COLUMNS, *_IDS)},
    **{bare_name(name): (name, "text") for name in (*_TEXT_COLUMNS, "agent_type")},
}


def read_gpus(path: Path) -> tuple[list[Agent], list[Notice]]:
    """The GPUs in agent_info.csv. A damaged file gives a notice, never an error."""
    try:
        table = delimited.sniff(path, lambda names: {"nodeid", "agenttype"} <= set(map(bare_name, names)))
        if table is None or not table.first_row:
            raise InputError(f"{path} holds no table of agents.")
        frame, notices = delimited.read(table, known_columns(table.names, _COLUMNS))
    except InputError as error:
        return [], [Notice("damaged-file", f"{error} Without it, name the GPU with --device.")]
    gpus = frame.filter(pl.col("agent_type").str.to_uppercase() == "GPU").drop_nulls("node_id")
    return list(gpus.sort("node_id").to_dicts()), notices


def number(agent: Agent) -> int | None:
    """The id that a profile shows for this GPU: the one that rocprofv3 writes by default."""
    return next((agent[name] for name in reversed(_IDS) if isinstance(agent.get(name), int)), None)


def renumber(ids: pl.Series, example: str, gpus: Sequence[Agent]) -> pl.Series:
    """The ids of a file that writes them like `example`, as `number` gives them."""
    by_node = {gpu["node_id"]: number(gpu) for gpu in gpus}
    logical = {number(gpu): number(gpu) for gpu in gpus}
    style = example.strip().lower()
    readings: list[Mapping[Any, int | None]] = [by_node, logical]
    if style.startswith("gpu"):
        readings = [dict(enumerate(by_node.values()))]
    elif style.startswith("agent"):
        readings.reverse()
    used = set(ids.drop_nulls().unique())
    reading = next((each for each in readings if each and used <= each.keys()), {})
    changes = {old: new for old, new in reading.items() if old in used and old != new}
    return ids.replace(changes) if changes else ids


def system(gpus: Sequence[Agent], dispatches: pl.DataFrame) -> tuple[dict[str, str], list[Notice]]:
    """The record of the GPU that ran most dispatches. An id that no agent has fits only if all are alike."""
    records = {number(gpu): _record(gpu) for gpu in gpus}
    busiest_first = dispatches["gpu"].value_counts().sort("count", "gpu", descending=[True, False])["gpu"]
    used = [records[gpu] for gpu in busiest_first if gpu in records]
    if not used:
        every = list(records.values())
        return (every[0] if len(set(map(_kind, every))) == 1 else {}), []
    kinds = list(dict.fromkeys(map(_kind, used)))
    if len(kinds) == 1:
        return used[0], []
    message = (
        f"The kernels ran on different GPUs: {'; '.join(kinds)}. Peaks and utilizations assume the first. "
        "Choose another with --gpu-id and --device."
    )
    return used[0], [Notice("mixed-devices", message)]


def _kind(record: Mapping[str, str]) -> str:
    return f"{record.get('gpu_model') or record.get('gpu_arch')} with {record.get('cu_per_gpu', '?')} CUs"


def _record(agent: Agent) -> dict[str, str]:
    record = {column: agent.get(name) for name, column in (_TEXT_COLUMNS | _NUMBER_COLUMNS).items()}
    match agent.get("mem_banks"):
        case [{"mem_clk_max": clock, "width": int(width)}, *_] if bits := family_of(
            str(agent.get("name")).partition(":")[0]
        ).memory_channel_bits:
            record |= {"max_mclk": clock, "num_memory_channels": width // bits}
    canonical = canonical_record({column: str(value) for column, value in record.items()})
    return {column: value for column, value in canonical.items() if value}
