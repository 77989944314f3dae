"""One rank in the cache: a file for its outline and dispatches, and one for each part of its columns."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec
import polars as pl

from wavescope.arch.errors import Notice
from wavescope.metrics.cache import pack
from wavescope.metrics.cache.folder import Folder
from wavescope.metrics.shard import Outline, Shard, Totals

# Values are stored in chunks of whole columns, so that one metric reads little more than it needs.
CHUNK_VALUES = 2**17
LEAST_CHUNK_COLUMNS = 8
OUTLINE = "outline"
_FACTS = msgspec.msgpack.Decoder(tuple[dict[str, str], list[Notice], list[str]])


def _encoded(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.rechunk().write_ipc(buffer, compression="lz4")
    return buffer.getvalue()


@lru_cache(maxsize=8)
def _names(encoded: bytes) -> list[str]:
    """Ranks have the same thousands of columns, and share one list of them."""
    return msgspec.msgpack.decode(encoded, type=list[str])


def _text(text: object) -> str:
    """A path need not be valid text, and can stand in a warning."""
    return str(text).encode(errors="replace").decode()


def _respelt(notices: list[Notice], then: Sequence[str], now: Sequence[Path]) -> list[Notice]:
    """Warnings name files as the user does, who may since have moved to another folder."""
    spelling = {old: _text(new) for old, new in zip(then, now, strict=True) if old != _text(new)}
    if not (notices and spelling):
        return notices
    paths = re.compile(rf"(?<![\w./-])({'|'.join(map(re.escape, spelling))})(?!\.?\w)")
    return [Notice(code, paths.sub(lambda path: spelling[path[0]], message)) for code, message in notices]


def chunks(columns: Sequence[str], rows: int) -> list[Sequence[str]]:
    width = max(CHUNK_VALUES // max(rows, 1), LEAST_CHUNK_COLUMNS)
    return [columns[start : start + width] for start in range(0, len(columns), width)]


class Entry:
    """A read gives None for what is missing or damaged, and `lacking` then lists that file."""

    def __init__(self, folder: Folder, key: str) -> None:
        self.folder, self.key = folder, key
        self.written = False
        self.pending: dict[str, dict[str, bytes]] = {}  # further parts, to be written after the answer
        self._damaged: set[str] = set()

    def _path(self, part: str) -> Path:
        return self.folder.path / f"{self.key}.{part}.wsc"

    def read(self, part: str, sections: Sequence[str]) -> list[bytes] | None:
        found = pack.read(self._path(part), sections) if self.folder.is_private() else None
        if found is None:
            self._damaged.add(part)
        return found

    def frames(self, part: str, sections: Sequence[str]) -> list[pl.DataFrame] | None:
        found = self.read(part, sections)
        return None if found is None else [pl.read_ipc(data) for data in found]

    def lacking(self, part: str) -> bool:
        return part in self._damaged or not os.path.exists(self._path(part))  # noqa: PTH110

    def verify(self, part: str) -> None:
        if not pack.is_whole(self._path(part)):
            self._damaged.add(part)

    def outline(self, files: Sequence[Path]) -> Outline | None:
        if (found := self.read(OUTLINE, ["columns", "facts", "groups", "shapes"])) is None:
            return None
        with suppress(OSError):  # it marks the entry as used
            os.utime(self._path(OUTLINE))
        system, notices, paths = _FACTS.decode(found[1])
        return Outline(
            _names(found[0]), system, _respelt(notices, paths, files), *map(pl.read_ipc, found[2:])
        )

    def write_outline(self, shard: Shard, files: Sequence[Path]) -> None:
        outline = shard.outline
        notices = [(code, _text(message)) for code, message in outline.notices]
        facts = {"columns": outline.columns, "facts": (outline.system, notices, list(map(_text, files)))}
        frames = {"groups": outline.groups, "shapes": outline.shapes, "dispatches": shard.dispatches()}
        sections = [(name, msgspec.msgpack.encode(fact)) for name, fact in facts.items()]
        self._write(OUTLINE, iter([*sections, *((name, _encoded(f)) for name, f in frames.items())]))

    def write_part(self, part: str, shard: Shard, counters: Sequence[str], totals: Totals) -> None:
        def sections() -> Iterator[tuple[str, bytes]]:
            yield from (("sums", _encoded(totals.sums)), ("counts", _encoded(totals.counts)))
            for number, names in enumerate(chunks(counters, shard.dispatches().height)):
                yield str(number), _encoded(shard.fetch(names))

        self._write(part, sections())

    def write_pending(self) -> None:
        while self.pending:
            part, sections = self.pending.popitem()
            self._write(part, iter(sections.items()))

    def _write(self, part: str, sections: Iterator[tuple[str, bytes]]) -> None:
        self.folder.create()
        pack.write(self._path(part), sections)
        self._damaged.discard(part)
        self.written = True
