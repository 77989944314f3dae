"""The tables that readers yield, which are all that the engine knows of a profile."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol, cast

import msgspec
import polars as pl

from wavescope.arch.errors import InputError, Notice
from wavescope.arch.families.family import verdict_channels

# How a kernel was launched. Sizes are in work-items; LDS is per workgroup, scratch per work-item.
LAUNCH = (
    "grid_size",
    "workgroup_size",
    "lds_bytes",
    "scratch_bytes",
    "vgprs",
    "agprs",
    "sgprs",
    "wave_lanes",
    "cu_mode",  # 1 where a workgroup stays on one CU of its WGP. Only compiled code tells.
)
# What a `Doubt` names when `lds_bytes` may leave out LDS that is sized at launch. No formula reads it.
DYNAMIC_LDS = "dynamic_lds_bytes"
UNSIZED_LDS = "any LDS that it sizes at launch is unknown"
DIMENSIONS = tuple(f"{what}_{axis}" for what in ("grid", "workgroup") for axis in "xyz")
# Where a dispatch was submitted, and the id of the host call that did so.
SUBMISSION = ("queue", "stream", "correlation")

# One row per dispatch, in launch order. What the input does not record is null.
SCHEMA = pl.Schema(
    {
        "id": pl.Int64,  # as in the file; never null
        "gpu": pl.Int64,  # as in the file
        "name": cast(Any, pl.Categorical()),  # without the .kd suffix, possibly still mangled; never null
        "ns": pl.Float64,  # duration, as the median of the passes; null unless positive
        # Both are nanoseconds on one pass's clock, so they compare only within a rank.
        "start": pl.Int64,
        "end": pl.Int64,
        **dict.fromkeys((*LAUNCH, *DIMENSIONS, *SUBMISSION), pl.Int64),
    }
)

# A `call` is HIP's, and an `inner` one any other library's. A `link` stands for a kernel's next launch, and
# gives it a correlation id, for a profile whose dispatches have none that fits. A `collective` repeats
# the times and ids of a kernel, and says what that sent. A `clock` has only a `start`, which is the time on
# the wall clock from which the rank's times count. An empty `stacks` says that the rank has that table.
EVENT_KINDS = pl.Enum(
    ["copy", "fill", "call", "inner", "range", "operator", "link", "collective", "clock", "stacks"]
)

# A kernel's instructions. `origin` tells one thread trace, or one chip, from the next.
_CODE = {
    "origin": pl.String,
    "name": pl.String,  # the kernel's
    "object": pl.Int64,  # addresses are unique within one
    "address": pl.Int64,  # in a listing, the line of the file
    "text": pl.String,
    "source": pl.String,  # file and line, and after each " -> " what that was inlined into
}

INSTRUCTION_COUNTS = ("hits", "latency", "stall", "idle")

# What a rank may hold besides its dispatches.
OTHER_TABLES = {
    # PC samples, counted by kernel, instruction and outcome.
    "samples": pl.Schema(
        {
            "name": pl.String,  # the kernel's; null if unknown
            "address": pl.Int64,
            "instruction": pl.String,
            "source": pl.String,  # file and line
            "issued": pl.Boolean,  # null for host-trap samples
            "reason": pl.String,  # null unless the wave stalled
            "samples": pl.Int64,
            "traced": pl.Boolean,  # whether a kernel trace lay beside the samples
        }
    ),
    # Thread traces. Counts and cycles are sums over the traced waves.
    "instructions": pl.Schema(
        {
            **_CODE,
            "dispatch": pl.Int64,
            **dict.fromkeys(INSTRUCTION_COUNTS, pl.Int64),
            "concurrency": pl.Float64,  # the mean number of waves on a busy SIMD
        }
    ),
    # The cycles that a few waves of each thread trace spent at each instruction.
    "waves": pl.Schema({"origin": pl.String, **dict.fromkeys(("wave", "address", "cycles"), pl.Int64)}),
    # Compiled code. `target` is the address that a branch to a label goes to.
    "listing": pl.Schema({**_CODE, "arch": pl.String, "target": pl.Int64}),
    # A row per kernel and chip, as the compiler counted: from gfx90a on, `vgprs` includes `agprs`.
    "compiled": pl.Schema(
        {
            "arch": pl.String,
            "symbol": pl.String,
            **dict.fromkeys(("vgprs", "agprs", "sgprs", "vgpr_spills", "sgpr_spills"), pl.Int64),
            **dict.fromkeys(("lds_bytes", "scratch_bytes", "wave_lanes", "workgroup_size"), pl.Int64),
            "cu_mode": pl.Int64,
            DYNAMIC_LDS: pl.Int64,  # the part of `lds_bytes` that is sized at launch; null if unknown
            "waves_per_simd": pl.Int64,  # the compiler's own occupancy, which only its remarks state
            "variant": pl.Int64,  # from 1, where a build has different code under one name
            "file": pl.String,  # one of those that hold it
            "object": pl.Int64,  # which of a binary's code objects, from 0
            "triton_hash": pl.String,
        }
    ),
    # What a trace holds besides its kernels. Times are on the clock of the rank's dispatches.
    "events": pl.Schema(
        {
            "kind": cast(Any, EVENT_KINDS),
            "name": pl.String,
            "start": pl.Int64,
            "end": pl.Int64,
            "correlation": pl.Int64,
            "thread": pl.Int64,  # on the host; 0 for a range of the whole process
            "gpu": pl.Int64,
            "stream": pl.Int64,
            "bytes": pl.Int64,
            # Of an operator's inputs, as JSON lists.
            "dims": pl.String,
            "types": pl.String,
            "inputs": pl.String,  # the arguments that its rate needs, each as text
            "sequence": pl.Int64,  # autograd's number of an operator, or a group's of a collective
            "launched": pl.String,  # the kernel that a call launches, in a trace that captures graphs
            # A collective's process group. `members` is like "[0, 1]", and `types` has its one element type.
            "group": pl.String,
            "group_size": pl.Int64,
            "members": pl.String,
        }
    ),
    # The host's events of each `file` in which graphs were captured.
    "captures": pl.Schema(
        {
            "kind": cast(Any, EVENT_KINDS),
            **dict.fromkeys(("name", "dims", "types", "inputs", "launched"), pl.String),
            **dict.fromkeys(("file", "thread", "start", "end"), pl.Int64),
        }
    ),
    # Python's frames: `nn.Module: Class_N`, and `file(line): function` for code that a user can change.
    "stacks": pl.Schema(
        {"name": cast(Any, pl.Categorical()), **dict.fromkeys(("thread", "start", "end"), pl.Int64)}
    ),
    # The rates that benchmarks reached. `quantity` is a column of roofline.csv, in lower case.
    "ceilings": pl.Schema({"quantity": pl.String, "value": pl.Float64}),
}

# A counter of one L2 channel, such as TCC_HIT[3]: its name and the channel's number.
PER_CHANNEL = re.compile(r"(.+)\[(\d+)\]")

# Says which counters the caller will soon fetch, so that a reader can take them in its first scan.
Wanted = Callable[[str], bool]


def every_counter(name: str) -> bool:
    return True


@lru_cache(maxsize=2**14)
def summary_counters(name: str) -> bool:
    """All but the per-channel counters, which are nine tenths of a file. Verdicts read one of those."""
    return "[" not in name or name.startswith(verdict_channels())


def timings_only(name: str) -> bool:
    """The `Wanted` of a caller that will never fetch a counter, so that a reader may leave them out."""
    return False


class Counters(Protocol):
    """Counter columns, fetched by name on demand."""

    @property
    def names(self) -> Sequence[str]: ...

    def fetch(self, names: Sequence[str]) -> pl.DataFrame:
        """Float64 columns in the order asked, row for row with the dispatches; null where not measured."""
        ...


# The subject of a notice about counters that read 0 although the run must have moved them.
EXPECTED_TO_MOVE = "counters that must move"


class Doubt(msgspec.Struct, frozen=True):
    """A reason to distrust some columns. It travels to every value and verdict that rests on one of them."""

    columns: frozenset[str]
    note: str
    names: frozenset[str] = frozenset()  # of the kernels that it concerns, if not all


class RankData(msgspec.Struct):
    """One rank of a profile, with its passes joined."""

    dispatches: pl.DataFrame
    counters: Counters
    # The profile's record of the machine, under the current sysinfo.csv column names.
    system: dict[str, str] = {}
    notices: list[Notice] = []
    doubts: list[Doubt] = []
    # Whether the kernels ran as they would unprofiled. Collecting counters makes them take turns.
    timeline: bool = False


class TableData(msgspec.Struct, frozen=True):
    """One of `OTHER_TABLES`, with what the user should know about it."""

    frame: pl.DataFrame
    notices: Sequence[Notice] = ()
    cached: bool = False  # whether the cache has it, so that reading it again is quick


class TableSource(msgspec.Struct, frozen=True):
    """Where a rank may have one of `OTHER_TABLES`. Nothing is looked for or read until it is needed."""

    # Every file whose content reaches the table, or None if the rank lacks it.
    find: Callable[[], tuple[Path, ...] | None]
    read: Callable[[tuple[Path, ...]], TableData]
    # How the files that could hold it were when the profile was found, if that was noted.
    stamps: Mapping[Path, tuple[int, ...]] = {}


class RankSource(msgspec.Struct, frozen=True):
    """One rank that was found on disk but not yet read. One with files is picklable, for worker processes."""

    format: str
    # Every file whose content reaches its dispatches and counters.
    files: tuple[Path, ...]
    read: Callable[[Wanted], RankData]
    rank: int | None = None
    # Whatever else decides what is read, such as how its files are paired.
    cache_key_parts: str = ""
    tables: Mapping[str, TableSource] = {}
    # Whether its kernels and times can be had well before its counters, so that two scans pay.
    early_timings: bool = False
    # Whether its files hold only totals. Its table then has a row per kernel, with `dispatches` and
    # `total_ns`, and with `min_ns`, `max_ns` and `std_ns`, which may be null.
    summary: bool = False
    # False if it is known, before reading, to have no timeline.
    may_be_trace: bool = False
    # Whether it is only code, traced or compiled. Its dispatches then just name the kernels.
    only_code: bool = False
    # False for compiled code. Its rows hold what a launch would need, and are not shown as dispatches.
    ran: bool = True
    # Gives a long trace's first dispatches at once, for a list to show while the rest is read.
    beginning: Callable[[], pl.DataFrame | None] | None = None


class Candidate(msgspec.Struct, frozen=True):
    """One profile: a source per rank."""

    # Given on the command line, this path opens exactly this profile.
    path: Path
    sources: tuple[RankSource, ...]
    # What the search for it found out, which depends on more than its own files.
    notices: tuple[Notice, ...] = ()
    # Other runs of the same program, which are joined to it as --with would join them.
    joined: tuple["Candidate", ...] = ()

    @property
    def files(self) -> list[Path]:
        return [file for source in self.sources for file in source.files]

    @property
    def is_code(self) -> bool:
        return self.sources[0].only_code

    def with_notices(self, *notices: Notice) -> "Candidate":
        return msgspec.structs.replace(self, notices=(*self.notices, *notices))


def unreadable(path: Path, error: InputError) -> Candidate:
    """A profile that is listed with the others, and says what is wrong once it is opened."""

    def refuse(wanted: Wanted) -> RankData:
        raise error

    return Candidate(path, (RankSource("unreadable", (), refuse),))


def as_table(name: str, *frames: pl.DataFrame) -> pl.DataFrame:
    """The frames as one of `OTHER_TABLES`. Columns that one lacks are null."""
    schema = OTHER_TABLES[name]
    filled = (
        frame.with_columns(pl.lit(None).alias(n) for n in schema if n not in frame.columns).select(
            schema.names()
        )
        for frame in frames
        if frame.height
    )
    return pl.concat(
        [schema.to_frame(), *(frame.cast(schema, strict=False) for frame in filled)], rechunk=True
    )
