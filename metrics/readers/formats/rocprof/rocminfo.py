"""The output of rocminfo, which rocprof v1 leaves in <name>.sysinfo.txt."""

import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from wavescope.arch.devices.sysinfo import canonical_record
from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.readers.parsing import streams

# A node of 64 partitions prints 7,000 lines.
_MOST_LINES = 50_000
_TEXT = {"name": "gpu_arch", "marketing name": "gpu_model"}
_NUMBERS = {
    "chip id": "gpu_chip_id",
    "compute unit": "cu_per_gpu",
    "simds per cu": "simd_per_cu",
    "shader engines": "se_per_gpu",
    "shader arrs. per eng.": "sa_per_se",
    "wavefront size": "wave_size",
    "workgroup max size": "workgroup_max_size",
    "max waves per cu": "max_waves_per_cu",
    "max clock freq. (mhz)": "max_sclk",
    "l1": "gpu_l1",
    "l2": "gpu_l2",
}


def read(path: Path, gpus: Collection[int]) -> tuple[dict[str, str], list[Notice]]:
    """The record of the GPUs with these ids. A damaged file gives a notice, never an error."""
    try:
        agents, version = _agents(path)
    except InputError as error:
        return {}, [Notice("damaged-file", f"{error} Without it, name the GPU with --device.")]
    record, notices = _used(agents, gpus, path)
    return record | ({"rocm_version": version} if version and record else {}), notices


def from_flattened(flat: object, gpus: Collection[int], path: Path) -> tuple[dict[str, str], list[Notice]]:
    """From the same output as rocprof's JSON has it, with keys such as Agent2.CacheInfo.L1."""
    labels = {label.replace(" ", ""): label for label in (*_TEXT, *_NUMBERS, "node", "device type")}
    agents: dict[str, dict[str, str]] = {}
    for key, value in flat.items() if isinstance(flat, dict) else ():
        agent, _, label = key.lower().replace("cacheinfo.", "").partition(".")
        if label in labels:
            agents.setdefault(agent, {})[labels[label]] = str(value)
    listed = [agent for agent in agents.values() if agent.get("device type", "").upper() == "GPU"]
    return _used(listed, gpus, path) if listed else ({}, [])


def _used(
    agents: list[dict[str, str]], gpus: Collection[int], path: Path
) -> tuple[dict[str, str], list[Notice]]:
    # Early releases count the GPUs from 0; later ones give the node, which counts CPUs too.
    by_node = [agent for agent in agents if agent.get("node") in set(map(str, gpus))]
    by_index = [agent for index, agent in enumerate(agents) if index in gpus]
    used = max(by_node, by_index, key=len) or agents
    records = [_record(agent) for agent in used]
    if any(record != records[0] for record in records):
        message = f"{path.name} lists GPUs of different kinds for this run. Name one with --device."
        return {}, [Notice("mixed-devices", message)]
    return records[0], []


def _agents(path: Path) -> tuple[list[dict[str, str]], str]:
    """The GPU agents, and the ROCm version if the command's path shows it."""
    sections: list[dict[str, str]] = [{}]
    with streams.open_bytes(path) as stream:
        for line in islice(streams.lines(path, stream), _MOST_LINES):
            if re.fullmatch(r"(?i)agent \d+", line.strip()):
                sections.append({})
            label, _, value = line.partition(":")
            # Pools and ISAs, further down, use some of the same labels.
            sections[-1].setdefault(label.strip().lower(), value.strip())
    agents = [section for section in sections if section.get("device type", "").upper() == "GPU"]
    if not agents:
        raise InputError(f"{path} lists no GPU.")
    version = re.search(r"rocm-(\d+(\.\d+)+)", sections[0].get("cmd", ""))
    return agents, version[1] if version else ""


def _record(agent: dict[str, str]) -> dict[str, str]:
    text = {column: agent[label] for label, column in _TEXT.items() if label in agent}
    # Numbers are followed by themselves in hexadecimal: 64(0x40).
    numbers = {column: agent[label].partition("(")[0] for label, column in _NUMBERS.items() if label in agent}
    return canonical_record(text | numbers)
