"""The columns of sysinfo.csv: their older spellings, their values, and corrections typed by a user."""

import math
import re
from collections.abc import Mapping

from wavescope.arch.errors import InputError, Notice, suggest

COLUMN_OF_FACT = {
    "model": "gpu_model",
    "arch": "gpu_arch",
    "cus": "cu_per_gpu",
    "ses": "se_per_gpu",
    "sqcs": "sqc_per_gpu",
    "gl1s": "num_gl1c",
    "xcds": "num_xcd",
    "pipes": "pipes_per_gpu",
    "l2_channels": "total_l2_chan",
    "lds_banks": "lds_banks_per_cu",
    "wave_size": "wave_size",
    "waves_per_cu": "max_waves_per_cu",
    "memory_channels": "num_memory_channels",
    "ghz": "max_sclk",
    "memory_ghz": "max_mclk",
    "hbm_peak": "hbm_bw",
    "compute_partition": "compute_partition",
    "memory_partition": "memory_partition",
}
IN_GHZ = ("ghz", "memory_ghz")  # their columns are in MHz

_RENAMED = {
    "gpu_soc": "gpu_arch",
    "name": "gpu_model",
    "chip_id": "gpu_chip_id",
    "numcu": "cu_per_gpu",
    "numse": "se_per_gpu",
    "numsimd": "simd_per_cu",
    "numsqc": "sqc_per_gpu",
    "wavesize": "wave_size",
    "maxwavespercu": "max_waves_per_cu",
    "maxworkgroupsize": "workgroup_max_size",
    "sclk": "max_sclk",
    "mclk": "max_mclk",
    "l1": "gpu_l1",
    "l2": "gpu_l2",
    "l2banks": "total_l2_chan",
    "ldsbanks": "lds_banks_per_cu",
    "hbmbw": "hbm_bw",
    "num_hbm_channels": "num_memory_channels",
    "host_name": "hostname",
    "host_cpu": "cpu_model",
    "host_distro": "linux_distro",
    "host_kernel": "linux_kernel_version",
    "host_rocmver": "rocm_version",
    "date": "timestamp",
    "workload_name": "workload_path",
}
_TEXT = {
    "gpu_model": (r".+", "a model such as MI300X"),
    "gpu_arch": (r"gfx[0-9a-f]+", "an architecture such as gfx942"),
    "compute_partition": (r"[SDTQC]PX", "SPX, DPX, TPX, QPX or CPX"),
    "memory_partition": (r"NPS[1248]", "NPS1, NPS2, NPS4 or NPS8"),
}
NUMERIC_FACTS = {fact: column for fact, column in COLUMN_OF_FACT.items() if column not in _TEXT}
_FRACTIONAL = {"max_sclk", "max_mclk", "cur_sclk", "cur_mclk", "hbm_bw"}
_OTHER_NUMBERS = {"l2_banks", "simd_per_cu", "sa_per_se", "workgroup_max_size", "gpu_l1", "gpu_l2"}
_NUMERIC = {*NUMERIC_FACTS.values(), *_OTHER_NUMBERS, *_FRACTIONAL}
_MISSING = {"", "na", "n/a", "nan", "none", "null", "unknown", "0", "0.0"}
_LARGEST = 1e9


def canonical_record(record: Mapping[str, str]) -> dict[str, str]:
    """The record under today's column names. A column that has no usable value holds ""."""
    canonical: dict[str, str] = {}
    for name, value in record.items():
        column = _column(name)
        canonical[column] = canonical.get(column) or _clean(column, value)
    return canonical


def unreadable_values(record: Mapping[str, str]) -> list[Notice]:
    """A warning for each fact about the device that is recorded, but that `canonical_record` blanks."""
    canonical = canonical_record(record)
    return [
        Notice(
            "device-assumed",
            f"The profile's {column} is {text[:40]!r}, not {_expected(column)}, so it is ignored. "
            f"Set it with --specs-correction {column}:VALUE.",
        )
        for name, value in record.items()
        if (column := _column(name)) in COLUMN_OF_FACT.values() and not canonical[column]
        if (text := str(value).strip()).lower() not in _MISSING
    ]


def parse_corrections(text: str) -> dict[str, str]:
    """Read "num_xcd:8,max_sclk:2100" into current column names and their values."""
    pairs = {}
    for item in filter(str.strip, re.split("[,;]", text)):
        name, separator, value = item.replace("=", ":").partition(":")
        if not separator:
            raise InputError(f"--specs-correction takes name:value pairs such as num_xcd:8, not {item!r}.")
        pairs[name] = value
    return check_corrections(pairs)


def check_corrections(corrections: Mapping[str, str]) -> dict[str, str]:
    checked = {}
    for typed, value in corrections.items():
        name = _column(typed)
        column = COLUMN_OF_FACT.get(name, name)
        if column not in _NUMERIC and column not in _TEXT:
            hint = suggest(name, [*_NUMERIC, *_TEXT, *COLUMN_OF_FACT])
            choices = ", ".join(COLUMN_OF_FACT.values())
            raise InputError(f"--specs-correction has no {typed.strip()!r}.{hint} Choose from {choices}.")
        clean = _clean(column, value)
        if not clean:
            raise InputError(
                f"--specs-correction: {typed.strip()} must be {_expected(column)}, not {value!r}."
            )
        checked[column] = f"{float(clean) * 1000:.10g}" if name in IN_GHZ else clean
    return checked


def _expected(column: str) -> str:
    if column in _TEXT:
        return _TEXT[column][1]
    return "a positive number" if column in _FRACTIONAL else "a positive whole number"


def _column(name: str) -> str:
    lower = str(name).strip().lower()
    return _RENAMED.get(lower, lower)


def _clean(column: str, value: object) -> str:
    text = str(value).strip()
    if text.lower() in _MISSING:
        return ""
    if column == "gpu_arch":
        text = text.partition(":")[0].lower()
    elif column.endswith("_partition"):
        text = text.upper()
    if column in _TEXT:
        return text if re.fullmatch(_TEXT[column][0], text) else ""
    if column not in _NUMERIC and column != "gpu_chip_id":
        return text
    try:
        number = float(int(text, 16)) if text.lower().startswith("0x") else float(text)
    except (ValueError, OverflowError):
        number = math.nan
    usable = 0 < number < _LARGEST and (column in _FRACTIONAL or number.is_integer())
    return f"{number:.10g}" if usable else ""
