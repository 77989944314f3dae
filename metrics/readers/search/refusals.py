"""Why a path gave no profile, and what the user can do about it."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.parsing import columns, content, streams

WAY_OUT = (
    "Give the folder that rocprof-compute, rocprofv3, rocprof or torch.profiler wrote, or one of its files."
)
RENAME = "A table is read if its name ends in .csv."
WRAP = 'A bare list of trace events is not read. Give the whole trace, or wrap it as {"traceEvents": [...]}.'
_FEW_TABLES = 5
_FILES_TRIED = 100


def refuse_unreadable(files: Sequence[Path]) -> None:
    """In a folder of a few tables, one that is empty or not text is the likely reason that none was found."""
    tables = list(islice(filter(columns.may_hold_dispatches, files), _FEW_TABLES + 1))
    for table in tables if len(tables) <= _FEW_TABLES else ():
        streams.refuse_empty(table)
        columns.sniff(table)
    if misnamed := next(filter(content.is_misnamed_table, files[:_FILES_TRIED]), None):
        raise InputError(f"{misnamed} holds dispatches, and was not read. {RENAME}")
    if bare := next(filter(content.is_bare_trace, files[:_FILES_TRIED]), None):
        raise not_a_profile(bare)


def near_miss(files: Sequence[Path]) -> str:
    """What files that belong to a profiler, but hold no dispatches, say about the run."""
    names = " ".join(file.name.lower() for file in files)
    if "sysinfo.csv" in names or "agent_info.csv" in names:
        return ", only a record of the machine: the run captured no kernels, or was stopped early"
    return (
        ": there is no pmc_perf.csv, results file, counter collection, kernel trace or rocpd database in it"
    )


def not_a_profile(path: Path) -> InputError:
    if content.is_bare_trace(path):
        return InputError(f"{path}: {WRAP}")
    return InputError(f"{path} is not a profile: {_why_not(path)}. {WAY_OUT}")


def _why_not(path: Path) -> str:
    name = streams.stem(path).lower()
    if name.endswith("stats"):
        return "it is a summary that lists no kernels"
    if name.endswith(("sysinfo", "agent_info", "roofline")):
        return "it describes the machine, not the run"
    if path.suffix.lower() in (".db", ".json") or columns.sniff(path):
        return "it holds no dispatches that a profiler recorded"
    return "no header names a kernel column (Kernel_Name or KernelName) and a dispatch's id, size or times"
