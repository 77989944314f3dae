"""The first bytes of each file, which are read once and kept."""

import io
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.parsing import streams
from wavescope.metrics.support import watch

HEAD_BYTES = 2**16


def head(path: Path, size: int = HEAD_BYTES) -> bytes:
    """Empty if the file cannot be read. Looking at a file does not make it part of a reading."""
    with suppress(InputError), watch.watching():
        return _kept(path, watch.stamp(path)) if size == HEAD_BYTES else _read(path, size)
    # A compressed file that is cut short may still give a smaller piece.
    return head(path, 2**10) if size > 2**10 else b""


@lru_cache(maxsize=256)
def _kept(path: Path, stamp: watch.Stamp) -> bytes:
    return _read(path, HEAD_BYTES)


def _read(path: Path, size: int) -> bytes:
    with streams.open_bytes(path) as stream:
        return stream.read(size)


def open_kept(path: Path) -> AbstractContextManager[BinaryIO]:
    """As `streams.open_bytes`, but a file that fits in its head is not opened again."""
    with suppress(InputError):
        if (stamp := watch.stamp(path)) and stamp[0] < HEAD_BYTES > len(whole := _kept(path, stamp)):
            watch.note_file(path)
            return io.BytesIO(whole)
    return streams.open_bytes(path)
