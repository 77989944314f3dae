"""The typed record that each command is given. A field has the name of its flag."""

from pathlib import Path
from typing import Any

from msgspec import Struct, convert

from wavescope.tui.request import Display, Hardware, Inputs, Request, Subset, Words


class AnalyzeRequest(Request, frozen=True):
    paths: tuple[Path, ...] = ()
    demo: bool = False
    kernels_per_path: tuple[Words, ...] = ()  # There is one entry for each -k.
    dispatches_per_path: tuple[Words, ...] = ()
    list_metrics: str | None = None


class SweepRequest(Request, frozen=True):
    paths: tuple[Path, ...] = ()


class MetricsRequest(Hardware, frozen=True, kw_only=True):
    query: Words = ()
    sets: bool = False
    blocks: bool = False
    format: str


class OccupancyRequest(Hardware, frozen=True, kw_only=True):
    workgroup: int
    vgprs: int
    agprs: int
    sgprs: int
    lds: str
    wave_size: int | None
    format: str


class PlanRequest(Struct, frozen=True):
    missing_from: Path | None
    inputs: Inputs
    subset: Subset
    output: Path | None


class RecordRequest(Struct, frozen=True):
    program: Words
    folder: str | None
    launcher: str | None
    code: bool
    timeout: int | None
    resume: bool
    dry_run: bool
    inputs: Inputs
    subset: Subset


class TuningRequest(Struct, frozen=True):
    database: Path
    name: str | None
    arch: str | None
    precision: str
    format: str


class CacheRequest(Struct, frozen=True):
    action: str
    paths: tuple[Path, ...]
    share: tuple[int, int] | None
    format: str


class CompletionRequest(Struct, frozen=True):
    shell: str
    format: str


class Invocation(Struct, frozen=True):
    """A command's record, and what must be settled for the process before its module is imported."""

    module: str
    request: Any
    display: Display
    reads_profiles: bool
    threads: int | None = None


# The other commands take a plain Request.
RECORDS: dict[str, type[Struct]] = {
    "analyze": AnalyzeRequest,
    "sweep": SweepRequest,
    "metrics": MetricsRequest,
    "occupancy": OccupancyRequest,
    "plan": PlanRequest,
    "record": RecordRequest,
    "tuning": TuningRequest,
    "cache": CacheRequest,
    "completion": CompletionRequest,
}


def fill(module: str, values: dict[str, Any]) -> Invocation:
    parts = {"inputs": Inputs, "subset": Subset, "display": Display}
    values = values | {name: convert(values, kind) for name, kind in parts.items()}
    request = convert(values, RECORDS.get(module, Request))
    return Invocation(module, request, values["display"], "threads" in values, values.get("threads"))
