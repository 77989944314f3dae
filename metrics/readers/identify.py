"""The second stage: says what each file is. Content decides, and a name counts where content cannot."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from wavescope.arch.errors import InputError
from wavescope.metrics.readers import names
from wavescope.metrics.readers.parsing import heads, limits, streams
from wavescope.metrics.support import watch


class Signature(NamedTuple):
    kind: str
    # Searched for in the file's head.
    pattern: bytes = b""
    # Or the words of a table's header, in lower case without separators.
    words: str = ""
    # For a file that is a profile by itself, the module in `formats` whose `source(path, beside)` reads it.
    reader: str = ""


# A table may have a few from a padded cell. More mean binary data, or a hole in the file.
_STRAY_NULS = 8
_JSON = rb"(?s)\A[^\w\[{]*\{.*?"
_TRACE_KEY = rb'"(traceEvents|deviceProperties|distributedInfo|baseTimeNanoseconds)"\s*:'
_SDK_KEY = rb'"rocprofiler-sdk-tool"\s*:'
_PROTOBUF = rb"(?s)\A\n(?=.{0,256}[\0-\x08])"

# The first that fits counts. `refusals.py` has the advice for kinds that are not read.
SIGNATURES = (
    Signature("export", rb'\A(PAR1|\{"(schema|rows|jobs)":)'),
    Signature("database", rb"\ASQLite format 3"),
    Signature("compiled", rb"\A(\x7fELF|__CLANG_OFFLOAD_BUNDLE__|CCOB|!<arch>\n)"),
    Signature("tar", rb"(?s)\A.{257}ustar"),
    Signature("zip", rb"\APK\x03\x04"),
    Signature("lfs", rb"\Aversion https://git-lfs"),
    Signature("bzip2", rb"\ABZh[1-9]1AY"),
    Signature("kpack", rb"\AKPAK"),
    Signature("utf-16", rb"\A(\xff\xfe|\xfe\xff|([\t-~]\0){8}|(\0[\t-~]){8})"),
    Signature("xplane", _PROTOBUF + rb".*?/(host|device):"),
    Signature("perfetto", _PROTOBUF),
    Signature("json", _JSON + _SDK_KEY),
    Signature("code", _JSON + rb'"code"\s*:\s*\[\s*\[\s*"'),
    Signature("torch", _JSON + rb'"deviceProperties"\s*:'),
    Signature("rocprof-json", _JSON + rb'"BeginNs"|\A(?=.*?"traceEvents").*?"otherData"'),
    Signature("rocprof-json", _JSON + rb'"traceEvents"\s*:\s*\[\s*\{\s*\}(?!.*"desc")'),
    Signature("torch", _JSON + _TRACE_KEY),
    Signature("torch", rb'(?s)\A[^\w\[{]*\[\s*\{.*?"ph"\s*:'),
    Signature("listing", rb"(?m)^[^\w\n]*dispatch\[\d+\], ", reader="rocprof.listing"),
    Signature("instructions", words="instruction hitcount"),
    Signature("counters", words="kernelname countername agentid"),
    Signature("trace", words="kernelname agentid starttimestamp"),
    Signature("agents", words="nodeid agenttype"),
    Signature("calls", words="domain function correlationid starttimestamp"),
    Signature("copies", words="direction sourceagentid starttimestamp"),
    Signature("long", words="kernelname countername"),
    Signature("statistics", words="name calls totalduration", reader="summaries"),
    Signature("wide", words="kernelname"),
    Signature("compiled", rb"\.amd(gcn_target|gpu_metadata|hsa_kernel)"),
    Signature("objdump", rb"file format elf64-amdgpu"),
    Signature("samples", reader="samples.reader"),
    Signature("counter-list", rb"\Apmc\s*:"),
    Signature("export", rb"\A[a-z][\w.]*(,[a-z][^,\n]*)+\n"),
    Signature("binary", rb"\0"),
)
BY_KIND = {signature.kind: signature for signature in SIGNATURES}
PROCESS_KINDS = ("counters", "rocpd", "json", "trace", "agents")
TRACE_KINDS = ("torch", "rocprof-json", "rpd")
CODE_KINDS = ("code", "instructions", "raw-code")
DISPATCH_KINDS = (*PROCESS_KINDS[:-1], *TRACE_KINDS, "long", "wide", "listing")

# Summaries and API traces, which rocprof and rocprof-compute's analyzer write beside their results.
_BY_PRODUCT = re.compile(r"(.*[._])?(stats|api_trace|sysinfo|roofline)|pmc_(kernel_top|dispatch_info)")
_SIDE_TABLE = re.compile(
    r".*(sysinfo|(api|copy|memory|allocation)_trace)|roofline|timestamps|sqc?_\w*level\w*|pmc_perf"
)
_SIDE_FILE = re.compile(
    r"(?i)(code|snapshots|filenames|\d+_results)\.json|.*\.(att|db|rocpd|rpd|sqlite3?)(-wal|-shm|-journal)?"
)
# What profilers leave beside their results: logs, settings, plots, and copies of the code.
_LEFT_BESIDE = re.compile(
    r"(?i)log\.txt|profiling_config\.yaml|(occupancy|realtime|wstates\d+|se\d+_\w+|.*_config)\.json"
    r"|source_\d+_.*|.*\.(s|amdgcn|hip|cl|cu|[ch](pp)?|pdf|html|pftrace)"
)


class File:
    """It is opened only once its kind is asked for, which a workload's own tables never need."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name
        self.stem = names.stem(self.name)

    @cached_property
    def kind(self) -> str | None:
        """One of `SIGNATURES`, or rocpd, rpd, raw-code or damaged. None if it is unknown."""
        if names.OPERATOR_FILE.match(self.name):
            return None
        if names.SAMPLE_TABLE.fullmatch(self.name):
            return "samples"
        kind = _by_content(self.path)
        if kind == "database":
            return _database_kind(self.path)
        if kind in ("torch", "rocprof-json", "json"):
            return kind
        if kind in ("wide", "long") and _BY_PRODUCT.fullmatch(self.stem):
            return None
        return _by_name(self.path, kind) or kind


class Folder(NamedTuple):
    path: Path
    files: list[File]
    subfolders: list[Path]

    def of_kind(self, *kinds: str) -> list[File]:
        return [file for file in self.files if file.kind in kinds]


# The folders of one search, by their paths.
Tree = dict[Path, Folder]


def _by_content(path: Path) -> str | None:
    start, is_table = heads.head(path), names.TABLE.fullmatch(path.name)
    is_cut = len(start) == heads.HEAD_BYTES
    if is_table and is_cut and start.count(b"\n") < 2:
        start = heads.head(path, limits.LINE_BYTES)
    is_json = re.match(rb"[^\w\[{]*[\[{]\s*[\"{]", start)
    # Logs quote headers, so under another name only the first line can be one.
    within = 0 if is_json else limits.TITLE_LINES if is_table else 1
    lines = [line.lower().translate(None, b"_- ") for line in start.splitlines()[:within]]
    lines = [line for line in lines if re.search(rb"[,;\t]", line)]
    for kind, pattern, words, *_ in SIGNATURES:
        if words and any(all(word in line for word in words.encode().split()) for line in lines):
            return "damaged" if start.count(0, 0, 2**14) > _STRAY_NULS else kind
        if pattern and re.search(pattern, start):
            return kind
    return _by_later_key(path) if is_json and is_cut else None


def _by_later_key(path: Path) -> str | None:
    """A program may put a long key of its own before the profiler's."""
    size, tail = 0, b""
    with suppress(InputError), watch.watching(), streams.open_bytes(path) as stream:
        while size < limits.PREAMBLE_BYTES and (block := stream.read(2**20)):
            for key, kind in ((b'"traceEvents"', "torch"), (b'"rocprofiler-sdk-tool"', "json")):
                if key in tail + block:
                    return kind
            size, tail = size + len(block), block[-32:]
    return None


def _database_kind(path: Path) -> str:
    from wavescope.metrics.readers.parsing.database import connect

    try:
        with watch.watching(), connect(path) as database:
            tables = [str(name) for (name,) in database.execute("SELECT name FROM sqlite_master")]
    except InputError:
        return "rpd" if ".rpd" in path.name.lower() else _by_name(path, "damaged") or "damaged"
    if "rocpd_op" in tables:
        return "rpd"
    is_rocpd = any(name.startswith("rocpd_kernel_dispatch") for name in tables)
    return "rocpd" if is_rocpd else _by_name(path, "database") or "database"


def _by_name(path: Path, content: str | None) -> str | None:
    """A damaged file counts where a profiler would have put it, so that its loss is reported."""
    if path.suffix == names.RAW_CODE:
        return "raw-code"
    # Hand-written assembly may say what it is only after its last instruction.
    is_assembly = content is None and path.suffix.lower() in (".s", ".amdgcn")
    if is_assembly and b".amdgpu_metadata" in heads.head(path, limits.CODE_BYTES):
        return "compiled"
    if path.name == names.CODE_TABLE and b'"code"' in heads.head(path):
        return "code"
    if not (match := names.PROCESS_FILE.fullmatch(path.name)):
        return None
    if match.lastgroup not in ("json", "rocpd"):
        return match.lastgroup
    # Many programs write results.json and *.db.
    in_pass = any(names.PASS_FOLDER.fullmatch(part) for part in path.parts[-3:-1])
    is_empty = watch.stamp(path)[:1] == (0,)
    is_lost = match["prefix"].isdigit() if is_empty else content == "damaged" or not heads.head(path)
    is_named = "_results." in path.name.lower() and content != "export"
    return match.lastgroup if is_named and (in_pass or is_lost) else None


def is_reserved(name: str) -> bool:
    """Whether a file of this name is taken for a part of the profile beside it, whatever it holds."""
    process = names.PROCESS_FILE.fullmatch(name)
    patterns = _SIDE_TABLE, names.WIDE_PASS, names.LONG_PASS, names.NATIVE_PASS
    is_table = names.TABLE.fullmatch(name) or name.lower().endswith(".txt")
    return bool(
        (process and process.lastgroup != "json")
        or any(pattern.fullmatch(name) for pattern in (_SIDE_FILE, names.WAVE_FILE, names.SAMPLE_TABLE))
        or (is_table and any(pattern.fullmatch(names.stem(name)) for pattern in patterns))
    )


def is_recorded(path: Path) -> bool:
    """Whether a profiler left the file. Our own exports and the user's notes may be replaced."""
    if is_reserved(path.name) or (path.parent.name == "perfmon" and path.suffix in (".txt", ".yaml")):
        return True
    kind = _by_content(path)
    return kind != "export" and bool(kind or _LEFT_BESIDE.fullmatch(path.name))
