"""The dispatch table: what every reader yields, and all that the engine knows of a profile."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

import msgspec
import polars as pl

from wavescope.arch.errors import Notice

# How a kernel was launched. Sizes are in work-items; LDS is per workgroup, scratch per work-item.
LAUNCH = ("grid_size", "workgroup_size", "lds_bytes", "scratch_bytes", "vgprs", "agprs", "sgprs")
DIMENSIONS = tuple(f"{what}_{axis}" for what in ("grid", "workgroup") for axis in "xyz")

# One row per dispatch, in launch order. What the input does not record is null.
SCHEMA = pl.Schema(
    {
        "id": pl.Int64,  # as in the file; never null
        "gpu": pl.Int64,  # as in the file
        "name": pl.String,  # without the .kd suffix, possibly still mangled; never null
        "ns": pl.Float64,  # duration; null unless positive
        **dict.fromkeys((*LAUNCH, *DIMENSIONS), pl.Int64),
    }
)

# Says which counters the caller will soon fetch, so that a reader can take them in its first scan.
Wanted = Callable[[str], bool]


class Counters(Protocol):
    """Counter columns, fetched by name on demand."""

    @property
    def names(self) -> Sequence[str]: ...

    def fetch(self, names: Sequence[str]) -> pl.DataFrame:
        """Float64 columns in the order asked, row for row with the dispatches; null where not measured."""
        ...


class Run(msgspec.Struct):
    """One rank of a profile, with its passes joined."""

    dispatches: pl.DataFrame
    counters: Counters
    # The profile's record of the machine, under the current sysinfo.csv column names.
    system: dict[str, str] = {}
    notices: list[Notice] = []


class Source(msgspec.Struct, frozen=True):
    """A run that was found on disk but not yet read."""

    format: str
    # Every file whose content reaches the run.
    files: tuple[Path, ...]
    read: Callable[[Wanted], Run]
    rank: int | None = None
    # Whatever else decides the run, such as how its files are paired.
    manner: str = ""


class Candidate(msgspec.Struct, frozen=True):
    """One profile: a source per rank."""

    # Given on the command line, this path opens exactly this profile.
    path: Path
    sources: tuple[Source, ...]
    # What the search for it found out, which depends on more than its own files.
    notices: tuple[Notice, ...] = ()
