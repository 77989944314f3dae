"""A cache file: named sections, each with a checksum, so that a damaged one is never believed."""

import os
import struct
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from wavescope.metrics.support.files import drafts

# The last bytes of a file: the length and the checksum of the index, which comes just before them.
_TAIL = struct.Struct("<II")
# The file's own name, and each section's offset, length and checksum.
_INDEX = msgspec.msgpack.Decoder(tuple[str, dict[str, tuple[int, int, int]]])


def write(path: Path, sections: Iterable[tuple[str, bytes]]) -> None:
    """Readers see the old file or the new one, never a part."""
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}")
    drafts.add(draft)
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:  # noqa: PTH123
            places = {}
            for name, data in sections:
                places[name] = file.tell(), len(data), zlib.crc32(data)
                file.write(data)
            index = msgspec.msgpack.encode((path.name, places))
            file.write(index + _TAIL.pack(len(index), zlib.crc32(index)))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
        drafts.discard(draft)


def is_whole(path: Path) -> bool:
    return read(path, None) is not None


def read(path: Path, names: Sequence[str] | None) -> list[bytes] | None:
    """These sections, or all. None if the file or one of them is missing or damaged."""
    try:
        with path.open("rb", buffering=0) as file:
            end = file.seek(-_TAIL.size, os.SEEK_END)

            def section(offset: int, length: int, checksum: int) -> bytes:
                data = os.pread(file.fileno(), length, offset) if 0 <= offset <= end - length else None
                if data is None or zlib.crc32(data) != checksum:
                    raise ValueError
                return data

            length, checksum = _TAIL.unpack(file.read(_TAIL.size))
            owner, places = _INDEX.decode(section(end - length, length, checksum))
            return [section(*places[name]) for name in names or places] if owner == path.name else None
    except (OSError, ValueError, KeyError, struct.error, msgspec.DecodeError):
        return None
