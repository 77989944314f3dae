"""Numbers as people read them: three digits and a scaled unit."""

import math
from collections.abc import Sequence
from functools import lru_cache

UNKNOWN = "–"
TIME_UNITS = {"ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9}
_LADDERS: dict[str, tuple[float, int, Sequence[str]]] = {
    # unit: (step, its own place, the ladder)
    "ns": (1000, 0, ("ns", "µs", "ms", "s")),
    "GB/s": (1000, 3, ("B/s", "kB/s", "MB/s", "GB/s", "TB/s")),
    "GFLOP/s": (1000, 1, ("MFLOP/s", "GFLOP/s", "TFLOP/s", "PFLOP/s")),
    "GIOP/s": (1000, 1, ("MIOP/s", "GIOP/s", "TIOP/s", "PIOP/s")),
    "bytes": (1024, 0, ("B", "KiB", "MiB", "GiB")),
    "KiB": (1024, 0, ("KiB", "MiB", "GiB", "TiB")),
}


class _Preferences:
    time_unit: str | None = None
    decimals: int | None = None


def configure(time_unit: str | None = None, decimals: int | None = None) -> None:
    """Set once from the command line: a fixed unit for times, a fixed number of decimals."""
    _Preferences.time_unit, _Preferences.decimals = time_unit, decimals
    brief.cache_clear()


def digits(value: float) -> str:
    value += 0  # Minus zero becomes zero.
    if _Preferences.decimals is not None:
        return f"{value:.{_Preferences.decimals}f}"
    size = abs(value)
    if value == int(value) or size >= 99.95:
        return f"{value:.0f}"
    return (
        f"{value:.1e}" if size < 0.001 else f"{value:.{max(0, 2 - math.floor(math.log10(size * 1.0005)))}f}"
    )


def _scale(value: float, step: float, place: int, ladder: Sequence[str]) -> tuple[str, str]:
    while abs(value) >= 999.5 and place < len(ladder) - 1:
        value, place = value / step, place + 1
    while 0 < abs(value) < 1 and place > 0:
        value, place = value * step, place - 1
    return digits(value), ladder[place]


def count(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    if abs(value) < 99_999.5 or _Preferences.decimals is not None:
        return digits(value)
    if abs(value) >= 1e21:
        return f"{value:.2e}"
    return " ".join(_scale(value, 1000, 0, ("", "k", "M", "G", "T", "P", "E")))


def split(value: float | None, unit: str) -> tuple[str, str]:
    """The number and the unit that it has been scaled to."""
    if value is None:
        return UNKNOWN, unit
    if unit == "ns" and _Preferences.time_unit:
        return digits(value / TIME_UNITS[_Preferences.time_unit]), _Preferences.time_unit.replace("u", "µ")
    if value == 0 and unit in _LADDERS and unit.endswith("/s"):
        return "0", ""
    if unit == "%" and 0 < abs(value) < 0.01 and _Preferences.decimals is None:
        return "<0.01", unit
    return _scale(value, *_LADDERS[unit]) if unit in _LADDERS else (count(value), unit)


def amount(value: float | None, unit: str) -> str:
    return UNKNOWN if value is None else " ".join(split(value, unit)).rstrip()


@lru_cache(maxsize=4096)
def brief(value: float | None, unit: str) -> str:
    """With its unit only where the number cannot be read without. Tables repeat many values."""
    return amount(value, unit) if unit in _LADDERS or unit == "%" else count(value)


def duration(ns: float | None) -> str:
    return amount(ns, "ns")


def percent(value: float | None) -> str:
    return UNKNOWN if value is None else "<1%" if 0 < value < 0.95 else f"{value:.0f}%"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith(('ch', 's')) else 's'}"


def factor(ratio: float | None) -> str:
    if ratio is not None and 0 < ratio < 0.01:
        return f"{ratio:.1g}×"
    return UNKNOWN if ratio is None else f"{ratio:.{2 if ratio < 9.995 else 0}f}×"
