"""Finds the GPU code objects in a binary, and the metadata in each."""

import mmap
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.parsing import limits

MAGICS = ELF, BUNDLE, COMPRESSED, ARCHIVE = b"\x7fELF", b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB", b"!<arch>\n"
_ELF64, _AMDGPU, _NOTES, _METADATA_NOTE = ELF + b"\2\1", 224, 7, 32
_FAT_BINARY, _KPACK_REFERENCE = b".hip_fatbin", b".rocm_kpack_ref"
_MOST_ENTRIES = 1000
# By a compressed bundle's version: the layout of its whole and unpacked sizes, which a hash follows.
_SIZES = {2: "<II", 3: "<QQ"}

Data = bytes | mmap.mmap


class _Section(NamedTuple):
    name: bytes
    kind: int
    start: int
    end: int


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    """The libraries report damage as any of a dozen errors."""
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    except Exception:
        raise InputError(f"{path} is cut short or damaged. Copy or build it again.") from None


@contextmanager
def _mapped(path: Path) -> Iterator[mmap.mmap]:
    with (
        _refusing_damage(path),
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        yield data


def code_objects(path: Path) -> list[tuple[bytes, Any]]:
    """Each ELF file with its metadata."""
    with _mapped(path) as data:
        if not (spans := _gpu_parts(path, data)):
            raise InputError(f"{path} is a program or library that holds no HIP kernels.")
        _check_size(path, sum(end - start for start, end in spans))
        parts = (data[start:end] for start, end in spans)
        objects = (each for p in parts for each in ([p] if p.startswith(ELF) else _unbundled(path, p)))
        return [(each, _metadata(each)) for each in objects]


def may_hold_kernels(path: Path) -> bool:
    """False for a binary that is whole, and is only for the host."""
    try:
        with _mapped(path) as data:
            return bool(_gpu_parts(path, data))
    except InputError:
        return True


def _gpu_parts(path: Path, data: Data) -> list[tuple[int, int]]:
    """Where the code objects and the bundles lie."""
    spans = []
    for start, end in _members(data):
        head = data[start : start + len(BUNDLE)]
        is_object = head.startswith(_ELF64) and struct.unpack_from("<H", head, 18)[0] == _AMDGPU
        if is_object or head.startswith((BUNDLE, COMPRESSED)):
            spans.append((start, end))
        elif head.startswith(_ELF64):
            sections = {each.name: each for each in _sections(data, start, end)}
            if _KPACK_REFERENCE in sections:
                raise InputError(
                    f"{path} keeps its kernels in a .kpack archive, which its section .rocm_kpack_ref names. "
                    "Give a code object (.hsaco), or a listing from `hipcc --save-temps`."
                )
            if fat := sections.get(_FAT_BINARY):
                spans.append((fat.start, fat.end))
    return spans


def _members(data: Data) -> Iterator[tuple[int, int]]:
    """The files of a static library, each after a header of 60 bytes. Any other file is its only member."""
    if data[: len(ARCHIVE)] != ARCHIVE:
        yield 0, len(data)
        return
    end = len(ARCHIVE)
    while (start := end + end % 2 + 60) <= len(data):
        end = start + int(data[start - 12 : start - 2])
        if not start <= end <= len(data):
            raise ValueError("a member lies outside it")
        yield start, end


def _sections(data: Data, start: int, end: int) -> list[_Section]:
    """Those with content. The pyelftools library is too slow: 0.06 ms for each, of up to thousands."""
    table, count, names_index = struct.unpack_from("<40xQ12xHH", data, start)
    if not table:
        return []
    if start + table + 64 * (count or 1) > end:
        raise ValueError("its sections lie outside it")
    # The first section holds the numbers that are too large for the header.
    large_count, large_index = struct.unpack_from("<32xQI", data, start + table)
    headers = data[start + table : min(start + table + 64 * (count or large_count), end)]
    rows = list(struct.iter_unpack("<II16xQQ24x", headers))
    _, _, at, size = rows[large_index if names_index == 0xFFFF else names_index]
    names = data[start + at : start + at + size]
    # Kinds 0 and 8 take no room in the file.
    found = [
        _Section(names[name : name + 32].partition(b"\0")[0], kind, start + at, start + at + size)
        for name, kind, at, size in rows
        if kind not in (0, 8)
    ]
    if any(each.end > end for each in found):
        raise ValueError("a section lies outside it")
    return found


def _check_size(path: Path, size: int) -> None:
    if size > limits.BUNDLE_BYTES:
        raise InputError(f"{path} holds more code than the limit of {limits.BUNDLE_BYTES // 2**20:,} MiB.")


def _unbundled(path: Path, data: bytes) -> Iterator[bytes]:
    """A library has a bundle for each source file, with zeros between them."""
    at = taken = 0
    while (at := _next_bundle(data, at)) >= 0:
        if data.startswith(COMPRESSED, at):
            version, method = struct.unpack_from("<HH", data, at + 4)
            if version not in _SIZES:
                raise InputError(f"{path} is a compressed bundle of version {version}, which is not read.")
            whole, size = struct.unpack_from(_SIZES[version], data, at + 8)
            _check_size(path, taken + size)
            bundle = _inflate(data[at + 16 + struct.calcsize(_SIZES[version]) : at + whole], method, size)
            spans, _ = _entries(bundle, 0)
            at, taken = at + whole, taken + size
        else:
            bundle, (spans, at) = data, _entries(data, at)
            taken += sum(end - start for start, end in spans)
            _check_size(path, taken)
        yield from (bundle[start:end] for start, end in spans if bundle.startswith(ELF, start, end))


def _next_bundle(data: bytes, at: int) -> int:
    while at < len(data) and not (rest := data[at : at + 4096].lstrip(b"\0")):
        at += 4096
    if at >= len(data):
        return -1
    at += min(4096, len(data) - at) - len(rest)
    # A host program's linker may leave other padding.
    return at if data.startswith((BUNDLE, COMPRESSED), at) else data.find(BUNDLE, at)


def _inflate(packed: bytes, method: int, size: int) -> bytes:
    import zstandard

    if method:
        data = zstandard.ZstdDecompressor().stream_reader(packed).read(size + 1)
    else:
        data = zlib.decompressobj().decompress(packed, size + 1)
    if len(data) != size or not data.startswith(BUNDLE):
        raise ValueError("it does not unpack to the bundle that it states")
    return data


def _entries(data: bytes, start: int) -> tuple[list[tuple[int, int]], int]:
    """Where each entry lies, and where the bundle ends."""
    (count,), at = struct.unpack_from("<Q", data, start + len(BUNDLE)), start + len(BUNDLE) + 8
    spans = []
    for _ in range(min(count, _MOST_ENTRIES)):
        offset, size, name = struct.unpack_from("<QQQ", data, at)
        spans.append((start + offset, start + offset + size))
        at += 24 + name
    last = max([at, *(end for _, end in spans)])
    if count > _MOST_ENTRIES or last > len(data) or sum(end - first for first, end in spans) > last - start:
        raise ValueError("its entries lie outside it")
    return spans, last


def _metadata(data: bytes) -> Any:
    for _, kind, at, end in _sections(data, 0, len(data)):
        while kind == _NOTES and at + 12 <= end:
            name_size, size, note = struct.unpack_from("<III", data, at)
            content = at + 12 + name_size + -name_size % 4
            if note == _METADATA_NOTE and data[at + 12 : at + 12 + name_size] == b"AMDGPU\0":
                return msgspec.msgpack.decode(data[content : content + size])
            at = content + size + -size % 4
    return None
