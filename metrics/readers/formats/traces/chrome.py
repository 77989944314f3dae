"""Chrome's trace format, decoded a piece at a time, so that memory follows what is kept."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Generic, TypeVar

import msgspec

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.readers.parsing import limits, streams

Event = TypeVar("Event")
PIECE_BYTES = 2**23
# The keys after the events must stay in the last piece.
_TAIL_BYTES = 2**20
_OPENING = re.compile(rb'"traceEvents"\s*:\s*\[')
_BETWEEN = re.compile(rb"\}\s*,\s*\{")
_NOT_NUMBERS = re.compile(rb"(:\s*)-?(?:NaN|nan|Infinity|inf)(?=\s*[,}])")


class Trace(Generic[Event]):
    """After `pieces`, `about` has the wanted keys from around the events. No other key is ever decoded."""

    def __init__(self, path: Path, event: type[Event], keys: Sequence[str]) -> None:
        self._path, self._keys = path, keys
        self._events = msgspec.json.Decoder(list[event], strict=False)  # type: ignore[valid-type]
        self.about: dict[str, Any] = {}
        self.notices: list[Notice] = []

    def pieces(self, signs: Sequence[bytes] = ()) -> Iterator[list[Event]]:
        """A piece without any of the `signs` is passed over undecoded."""
        with streams.open_bytes(self._path) as stream:
            blocks, text = self._blocks(stream), bytearray()
            while not (opening := _OPENING.search(text, max(len(text) - 2 * PIECE_BYTES, 0))):
                if not (block := next(blocks, b"")) or len(text) > limits.TRACE_RECORD_BYTES:
                    raise InputError(f"{self._path} has no traceEvents. It was cut short, or is no trace.")
                text += block
            self._note(bytes(text[: opening.end()]).removeprefix(b"\xef\xbb\xbf") + b"]}")
            text = text[opening.end() - 1 :]
            for block in blocks:
                text += block
                if len(text) < PIECE_BYTES + _TAIL_BYTES:
                    continue
                if cut := _BETWEEN.search(text, len(text) - _TAIL_BYTES):
                    piece = text[: cut.start() + 1] + b"]"
                    events = self._decode(piece) if not signs or any(s in piece for s in signs) else []
                    if events is not None:
                        text[: cut.end() - 1] = b"["
                        yield events
                if len(text) > limits.TRACE_RECORD_BYTES:
                    break
        yield self._last(bytes(text))

    def _blocks(self, stream: BinaryIO) -> Iterator[bytes]:
        size, most = 0, streams.most_bytes(self._path)
        compressed = self._path.suffix.lower() == ".gz"
        # What a cut gzip file still holds is worth reading, and a large read would lose its last part.
        with suppress(EOFError):
            while block := stream.read1(2**16) if compressed else stream.read(PIECE_BYTES):  # type: ignore[attr-defined]
                size += len(block)
                streams.check_size(self._path, size, most)
                streams.report_progress(self._path, stream)
                yield block

    def _decode(self, text: bytes | bytearray) -> list[Event] | None:
        # Profilers write a rate of bytes over no time as inf, and names in any encoding.
        for mend in (bytes, lambda raw: _NOT_NUMBERS.sub(rb"\1null", raw).decode(errors="replace")):
            with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                return self._events.decode(text if mend is bytes else mend(bytes(text)))
        return None

    def _note(self, text: bytes) -> bytes | None:
        """Takes the wanted keys from a whole document, and returns its events."""
        with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError, KeyError):
            whole = msgspec.json.decode(_NOT_NUMBERS.sub(rb"\1null", text), type=dict[str, msgspec.Raw])
            self.about |= {key: msgspec.json.decode(whole[key]) for key in self._keys if key in whole}
            return bytes(whole["traceEvents"])
        return None

    def _last(self, text: bytes) -> list[Event]:
        whole = self._note(b'{"traceEvents":' + text)
        if whole is not None and (events := self._decode(whole)) is not None:
            return events
        message = f"{self._path} is cut short or damaged, as when a job is killed. Later records are missing."
        self.notices.append(Notice("damaged-file", message))
        # The longest start that decodes, by halving.
        ends = [cut.start() + 1 for cut in _BETWEEN.finditer(text)]
        found: list[Event] = []
        low, high, middle = 0, len(ends), len(ends) - 1
        while low < high:
            if (events := self._decode(text[: ends[middle]] + b"]")) is None:
                high = middle
            else:
                found, low = events, middle + 1
            middle = (low + high) // 2
        return found
