"""Finds the GPU code objects in a binary, and the metadata in each."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.parsing import limits

MAGICS = ELF, BUNDLE, COMPRESSED = b"\x7fELF", b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB"
_METADATA_NOTE = 32
_MOST_ENTRIES = 1000
# By a compressed bundle's version: the layout of its whole and unpacked sizes, which a hash follows.
_SIZES = {2: "<II", 3: "<QQ"}


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    """The libraries report damage as any of a dozen errors."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = str(error)[:100] or type(error).__name__
        raise InputError(f"{path} is cut short or damaged ({reason}). Copy or build it again.") from None


def code_objects(path: Path) -> list[tuple[bytes, Any]]:
    """Each ELF file with its metadata."""
    from elftools.elf.elffile import ELFFile

    with _refusing_damage(path), path.open("rb") as file:
        start, size, is_object = 0, path.stat().st_size, False
        if file.read(len(ELF)) == ELF:
            elf = ELFFile(file)
            if not (is_object := elf["e_machine"] == "EM_AMDGPU"):
                if not (section := elf.get_section_by_name(".hip_fatbin")):
                    raise InputError(f"{path} is a program or library that holds no HIP kernels.")
                start, size = section["sh_offset"], section["sh_size"]
        _check_size(path, size)
        file.seek(start)
        data = file.read(size)
        return [(each, _metadata(each)) for each in ([data] if is_object else _unbundled(path, data))]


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
    from elftools.elf.elffile import ELFFile

    elf = ELFFile(io.BytesIO(data))
    for section in elf.iter_sections("SHT_NOTE"):
        if section["sh_offset"] + section["sh_size"] > len(data):
            raise ValueError("a section lies outside it")
        for note in section.iter_notes():  # type: ignore[attr-defined]
            if note["n_name"] == "AMDGPU" and note["n_type"] == _METADATA_NOTE:
                return msgspec.msgpack.decode(note["n_descdata"])
    return None
