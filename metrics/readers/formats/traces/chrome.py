"""Chrome's trace format, decoded a piece at a time, so that memory follows what is kept."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Generic, TypeVar

import msgspec

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.parsing import limits, streams
from wavescope.metrics.readers.parsing.tolerant import Reading, salvaged

Event = TypeVar("Event")
PIECE_BYTES = 2**23
# The keys after the events must stay in the last piece.
_TAIL_BYTES = 2**20
_OPENING = re.compile(rb'"traceEvents"\s*:\s*\[|\A(?:\xef\xbb\xbf)?\s*\[')
_BETWEEN = re.compile(rb"\}\s*,\s*\{")


def search(path: Path, pattern: re.Pattern[bytes], thorough: bool) -> re.Match[bytes] | None:
    tail = b""
    with suppress(InputError), streams.open_bytes(path) as stream:
        while block := stream.read(2**22 if tail else 2**16):
            if found := pattern.search(text := tail + block):
                return pattern.search(text[found.start() :] + stream.read(2**16))
            if not thorough:
                break
            tail = block[-4096:]
    return None


class Trace(Generic[Event]):
    """After `pieces`, `about` has the wanted keys from around the events. No other key is ever decoded."""

    def __init__(self, path: Path, event: type[Event], keys: Sequence[str]) -> None:
        self._path, self._keys = path, keys
        self._events: Any = list[event]  # type: ignore[valid-type]
        self.about: dict[str, Any] = {}
        self.reading = Reading(path)
        self.saw_sought = False

    def pieces(self, signs: Sequence[bytes] = (), sought: bytes = b"") -> Iterator[list[Event]]:
        """A piece without any of the `signs` is passed over undecoded. All are searched for `sought`."""
        with streams.open_bytes(self._path) as stream:
            blocks, text = self._blocks(stream), bytearray()
            while not (opening := _OPENING.search(text, max(len(text) - 2**17, 0))):
                if not (block := next(blocks, b"")) or len(text) > limits.TRACE_RECORD_BYTES:
                    raise InputError(f"{self._path} has no traceEvents. It was cut short, or is no trace.")
                text += block
            if keyed := b"traceEvents" in opening[0]:
                self._note(bytes(text[: opening.end()]).removeprefix(b"\xef\xbb\xbf") + b"]}")
            text = text[opening.end() - 1 :]
            for block in blocks:
                text += block
                if len(text) < PIECE_BYTES + _TAIL_BYTES:
                    continue
                if cut := _BETWEEN.search(text, len(text) - _TAIL_BYTES):
                    # The piece is not copied, since that would take a third as long as decoding it.
                    piece, rest = text, text[cut.start() + 1 :]
                    piece[cut.start() + 1 :] = b"]"
                    self.saw_sought = self.saw_sought or sought in piece
                    events = self._piece(piece) if not signs or any(s in piece for s in signs) else []
                    if events is None:
                        text = piece[:-1] + rest
                    else:
                        text = bytearray(b"[") + rest[cut.end() - cut.start() - 2 :]
                        yield events
                if len(text) > limits.TRACE_RECORD_BYTES:
                    break
        self.saw_sought = self.saw_sought or sought in text
        if keyed:
            yield self.reading.decode(self._note(b'{"traceEvents":' + text), self._events) or []
        else:
            yield self.reading.document(text, self._events) or []

    def _blocks(self, stream: BinaryIO) -> Iterator[bytes]:
        size, most = 0, streams.most_bytes(self._path)
        for count, block in enumerate(salvaged(stream)):
            size += len(block)
            streams.check_size(self._path, size, most)
            if not count % 64:
                streams.report_progress(self._path, stream)
            yield block

    def _piece(self, text: bytearray) -> list[Event] | None:
        """None if it does not end between two events."""
        trial = Reading(self._path)
        events: list[Event] | None = trial.document(text, self._events)
        if trial.cut:
            return None
        self.reading.records += trial.records
        self.reading.values += trial.values
        return events

    def _note(self, text: bytes) -> bytes | msgspec.Raw:
        """Takes the wanted keys from a document, and returns its events."""
        whole: dict[str, msgspec.Raw] = self.reading.document(text, dict[str, msgspec.Raw]) or {}
        self.about |= {key: self.reading.decode(whole[key], Any) for key in self._keys if key in whole}
        return whole.get("traceEvents", b"[]")
