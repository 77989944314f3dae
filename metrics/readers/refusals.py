"""Why a path gave no profile, and what the user can do about it."""

from pathlib import Path

from wavescope.arch.errors import InputError
from wavescope.metrics.readers import names
from wavescope.metrics.readers.identify import File, Tree
from wavescope.metrics.readers.parsing import columns, heads, streams

WAY_OUT = (
    "Give the folder that rocprof-compute, rocprofv3, rocprof or torch.profiler wrote, or one of its files."
)
_FEW_TABLES = 5
_RECORD = "Record with `wavescope record -o run1 -- PROGRAM`"
# By kind, what a file is and what to do instead.
NOT_READ = {
    "tar": "a tar archive. Unpack it with `tar xf`, and give the folder",
    "zip": "a zip archive. Unpack it with `unzip`, and give the folder",
    "lfs": "a Git LFS pointer. Fetch the file itself with `git lfs pull`",
    "bzip2": "compressed with bzip2. Unpack it with `bunzip2`",
    "kpack": "a .kpack archive. Give a code object (.hsaco), or a listing from `hipcc --save-temps`",
    "utf-16": "UTF-16 text. Convert it with `iconv -f UTF-16 -t UTF-8`",
    "xplane": f"an XPlane profile of JAX or TensorFlow. {_RECORD}",
    "perfetto": f"a Perfetto trace. {_RECORD}, or give the database or JSON of the same run",
    "objdump": "text from llvm-objdump, which lacks the kernels' registers. Give the code object itself",
}


def of_folder(root: Path, tree: Tree, caveat: str) -> InputError:
    files = [file for folder in tree.values() for file in folder.files]
    if foreign := next(filter(_foreign, files), None):
        return InputError(f"{root} holds no profile that can be read. {_foreign(foreign)} {caveat}".rstrip())
    for file in files:
        if file.kind == "damaged" and heads.head(file.path).startswith(b"SQLite"):
            return of_file(file)
    # In a folder of a few tables, one that is empty or not text is the likely reason.
    tables = [file.path for file in tree[root].files if names.TABLE.fullmatch(file.name)]
    for table in tables if len(tables) <= _FEW_TABLES else ():
        streams.refuse_empty(table)
        columns.sniff(table)
    why = ": there is no pmc_perf.csv, results file, counter collection, kernel trace or rocpd database in it"
    why += ", and no compiled GPU kernel"
    if any(file.stem.endswith(("sysinfo", "agent_info")) for file in files):
        why = ", only a record of the machine: the run captured no kernels, or was stopped early"
    return InputError(f"{root} holds no profile{why}. {caveat or WAY_OUT}")


def of_file(file: File) -> InputError:
    return InputError(_foreign(file) or f"{file.path} is not a profile: {_why_not(file)}. {WAY_OUT}")


def _foreign(file: File) -> str:
    return f"{file.path} is {NOT_READ[file.kind]}." if file.kind in NOT_READ else ""


def _why_not(file: File) -> str:
    """A file that cannot be read at all raises its own error."""
    start = heads.head(file.path)
    if start.startswith(b"SQLite"):
        from wavescope.metrics.readers.parsing.database import connect

        with connect(file.path) as database:
            database.execute("SELECT name FROM sqlite_master")
    if file.stem.endswith("stats"):
        return "it is a summary that lists no kernels"
    if file.stem.endswith(("sysinfo", "agent_info", "roofline")):
        return "it describes the machine, not the run"
    if start.startswith((b"SQLite", b"{", b"[")) or (start and file.path.suffix.lower() in (".db", ".json")):
        return "it holds no dispatches that a profiler recorded"
    if b"\0" in start and not names.TABLE.fullmatch(file.name):
        return "it is binary data of an unknown kind"
    if columns.sniff(file.path):
        return "it holds no dispatches that a profiler recorded"
    return "no header names a kernel column (Kernel_Name or KernelName) and a dispatch's id, size or times"
