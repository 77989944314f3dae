"""What a file is, by its first bytes. People rename files, and tools change how they name them."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.parsing import streams
from wavescope.metrics.support import watch

HEAD_BYTES = 2**14
_TRACE_KEYS = re.compile(rb'"(traceEvents|deviceProperties|distributedInfo|baseTimeNanoseconds)"\s*:')
TABLE_NAME = re.compile(r"(?i).*\.[ct]sv(\.gz)?")
# The words that a header holds, in lower case without separators. The first kind that fits counts.
_HEADERS = {
    "instructions": (b"instruction", b"hitcount"),
    "counters": (b"kernelname", b"countername", b"agentid"),
    "trace": (b"kernelname", b"agentid", b"starttimestamp"),
    "agents": (b"nodeid", b"agenttype"),
    "calls": (b"domain", b"function", b"correlationid", b"starttimestamp"),
    "copies": (b"direction", b"sourceagentid", b"starttimestamp"),
    "long": (b"kernelname", b"countername"),
    "statistics": (b"name", b"calls", b"totalduration"),
    "wide": (b"kernelname", b"dispatchid"),
    "numbered": (b"kernelname", b"index"),
}
_NO_DISPATCHES = (None, "agents", "statistics", "calls", "copies", "instructions")


def head(path: Path, size: int = HEAD_BYTES) -> bytes:
    """Empty if the file cannot be read. Looking at a file does not make it part of a reading."""
    return _head(path, size, watch.stamp(path))


@lru_cache(maxsize=64)
def _head(path: Path, size: int, stamp: watch.Stamp) -> bytes:
    with suppress(InputError), watch.watching(), streams.open_bytes(path) as stream:
        return stream.read(size)
    return b""


def kind_of(path: Path) -> str | None:
    """One of `_HEADERS` for a table, or listing, database, json, rocprof-json, torch or unreadable."""
    start = head(path)
    if TABLE_NAME.fullmatch(path.name):
        kind = _header_kind(start, 100)
        return "unreadable" if kind and b"\0" in start else kind
    if re.search(rb"(?m)^\W*dispatch\[\d+\], ", start):
        return "listing"
    if start.startswith(b"SQLite format 3"):
        return "database"
    if re.match(rb'\W*"rocprofiler-sdk-tool"', start):
        return "json"
    if b"{" not in start[:64] or not _TRACE_KEYS.search(start):
        return None
    return (
        "rocprof-json"
        if re.search(rb'"(otherData|BeginNs)"|"traceEvents"\s*:\s*\[\s*\{\s*\}', start)
        and b'"deviceProperties"' not in start
        else "torch"
    )


def _header_kind(start: bytes, within: int) -> str | None:
    lines = start.lower().translate(None, b"_- \0").splitlines()[:within]
    return next((k for line in lines for k, words in _HEADERS.items() if all(w in line for w in words)), None)


def is_misnamed_table(path: Path) -> bool:
    """Whether it starts as a table of dispatches, under a name that no reader takes for one."""
    if TABLE_NAME.fullmatch(path.name) or kind_of(path):
        return False
    start = head(path)
    return not start.lstrip().startswith((b"{", b"[")) and _header_kind(start, 1) not in _NO_DISPATCHES


def is_bare_trace(path: Path) -> bool:
    """Whether it is a list of Chrome's trace events, without the keys that name its tool, GPU and rank."""
    start = head(path)
    return bool(re.match(rb"[^\w\[{]*\[\s*\{", start) and re.search(rb'"ph"\s*:', start))


def holds_dispatches(path: Path) -> bool:
    return kind_of(path) not in _NO_DISPATCHES
