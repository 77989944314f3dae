"""One rank in the cache: a file for its outline and dispatches, and one for each part of its columns."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec
import polars as pl

from wavescope.arch.errors import Notice
from wavescope.metrics.cache import pack
from wavescope.metrics.cache.folder import Folder
from wavescope.metrics.model.rank import Outline, Rank, Totals
from wavescope.metrics.model.table import Doubt, TableData

# Values are stored in chunks of whole columns, so that one metric reads little more than it needs.
CHUNK_VALUES = 2**17
LEAST_CHUNK_COLUMNS = 8
OUTLINE, _TOTALS = "outline", "totals"
_FACTS = msgspec.msgpack.Decoder(tuple[dict[str, str], list[Notice], list[str], list[Doubt], bool])


def _encode(frame: pl.DataFrame) -> bytes:
    """As a stream, which is read in half the time of the file format."""
    buffer = io.BytesIO()
    frame.rechunk().write_ipc_stream(buffer, compression="lz4")
    return buffer.getvalue()


@lru_cache(maxsize=8)
def _names(encoded: bytes) -> list[str]:
    """Ranks have the same thousands of columns, and share one list of them."""
    return msgspec.msgpack.decode(encoded, type=list[str])


def _text(text: object) -> str:
    """A path need not be valid text, and can stand in a warning."""
    return str(text).encode(errors="replace").decode()


def _storable(notices: Sequence[Notice]) -> list[Notice]:
    return [
        Notice(code, _text(message), _text(subject), _text(path), tuple(map(_text, left_out)))
        for code, message, subject, path, left_out in notices
    ]


def chunks(columns: Sequence[str], rows: int) -> list[Sequence[str]]:
    width = max(CHUNK_VALUES // max(rows, 1), LEAST_CHUNK_COLUMNS)
    return [columns[start : start + width] for start in range(0, len(columns), width)]


class Allowance:
    """The bytes that ranks may still keep in memory. The first to ask are served first."""

    def __init__(self, size: float) -> None:
        self._left = size

    def grants(self, size: float) -> bool:
        if size > self._left:
            return False
        self._left -= size
        return True


class Entry:
    """A read gives None for what is missing or damaged. From then on, the entry `lacks` that part."""

    def __init__(self, folder: Folder, key: str, allowance: Allowance) -> None:
        self.folder, self.key, self._allowance = folder, key, allowance
        self.written = False
        self._kept: dict[tuple[str, str], pl.DataFrame] = {}
        self._damaged: set[str] = set()

    def _path(self, part: str) -> Path:
        return self.folder.path / f"{self.key}.{part}.wsc"

    def _read(self, part: str, sections: Sequence[str]) -> list[bytes] | None:
        found = pack.read(self._path(part), sections) if self.folder.is_private() else None
        if found is None:
            self._damaged.add(part)
        return found

    def frames(self, part: str, sections: Sequence[str], keep: bool) -> list[pl.DataFrame] | None:
        """With `keep`, they stay in memory as far as the allowance goes."""
        found = {name: self._kept[part, name] for name in sections if (part, name) in self._kept}
        if unread := [name for name in sections if name not in found]:
            if (encoded := self._read(part, unread)) is None:
                return None
            for name, frame in zip(unread, map(pl.read_ipc_stream, encoded), strict=True):
                found[name] = frame
                if keep and self._allowance.grants(8 * frame.height * frame.width):
                    self._kept[part, name] = frame
        return [found[name] for name in sections]

    def lacks(self, part: str) -> bool:
        return part in self._damaged or not os.path.exists(self._path(part))  # noqa: PTH110

    def verify(self, part: str) -> bool:
        """Whether all of the part is there, and passes its checksums."""
        if not pack.is_whole(self._path(part)):
            self._damaged.add(part)
        return not self.lacks(part)

    def outline(self, files: Sequence[Path]) -> Outline | None:
        if (found := self._read(OUTLINE, ["columns", "facts", "groups", "shapes"])) is None:
            return None
        with suppress(OSError):  # Eviction goes by this date.
            os.utime(self._path(OUTLINE))
        system, notices, paths, doubts, timeline = _FACTS.decode(found[1])
        if notices and self._moved(OUTLINE, paths, files):
            return None
        groups, shapes = map(pl.read_ipc_stream, found[2:])
        return Outline(_names(found[0]), system, notices, groups, shapes, doubts, timeline)

    def table(self, part: str, files: Sequence[Path]) -> TableData | None:
        if (found := self._read(part, ["rows", "notices"])) is None:
            return None
        notices, paths = msgspec.msgpack.decode(found[1], type=tuple[list[Notice], list[str]])
        if notices and self._moved(part, paths, files):
            return None
        return TableData(pl.read_ipc_stream(found[0]), notices)

    def _moved(self, part: str, stored: list[str], files: Sequence[Path]) -> bool:
        """Notices name files as the user typed them, so other paths need a new reading."""
        if moved := stored != list(map(_text, files)):
            self._damaged.add(part)
        return moved

    def totals(self) -> Totals | None:
        """Of an entry that stands for a whole run."""
        with suppress(OSError):
            os.utime(self._path(_TOTALS))
        stored = self.frames(_TOTALS, Totals._fields, keep=False)
        return Totals(*stored) if stored else None

    def write_totals(self, totals: Totals) -> None:
        self._write(_TOTALS, zip(Totals._fields, map(_encode, totals), strict=True))

    def write_table(self, part: str, table: TableData, files: Sequence[Path]) -> None:
        notices = msgspec.msgpack.encode([_storable(table.notices), list(map(_text, files))])
        self._write(part, iter([("rows", _encode(table.frame)), ("notices", notices)]))

    def write_outline(self, rank: Rank, files: Sequence[Path]) -> None:
        outline = rank.outline
        notices = _storable(outline.notices)
        known = outline.system, notices, list(map(_text, files)), outline.doubts, outline.timeline
        facts = {"columns": outline.columns, "facts": known}
        frames = {"groups": outline.groups, "shapes": outline.shapes, "dispatches": rank.dispatches()}
        sections = [(name, msgspec.msgpack.encode(fact)) for name, fact in facts.items()]
        self._write(OUTLINE, iter([*sections, *((name, _encode(f)) for name, f in frames.items())]))

    def write_part(self, part: str, rank: Rank, counters: Sequence[str], totals: Totals) -> None:
        def sections() -> Iterator[tuple[str, bytes]]:
            yield from zip(Totals._fields, map(_encode, totals), strict=True)
            for number, names in enumerate(chunks(counters, rank.dispatches().height)):
                yield str(number), _encode(rank.fetch(names))

        self._write(part, sections())

    def _write(self, part: str, sections: Iterator[tuple[str, bytes]]) -> None:
        self.folder.create()
        pack.write(self._path(part), sections)
        self._damaged.discard(part)
        self.written = True
