"""Decoding JSON so that an odd record costs only that record, and a cut file gives what it still has."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, BinaryIO, Union, get_args, get_origin

import msgspec

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.readers.parsing import limits
from wavescope.metrics.readers.parsing.losses import lost_records

Int = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
Text = bytes | bytearray | msgspec.Raw
NULL = msgspec.Raw(b"null")
_FAULTS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
# Profilers write a rate over no time as inf, which is not JSON.
_NOT_NUMBERS = re.compile(rb"([:,\[]\s*)-?(?:NaN|nan|Infinity|inf)(?=\s*[,}\]])")
_NOT_MARKS = bytes(set(range(256)) - set(b'"[]{}'))


class Reading:
    """Decodes the parts of one file, and counts what that loses."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.records = self.values = self.unknown = 0
        self.cut = False

    def document(self, text: Text, shape: Any, depth: int = 0) -> Any:
        """None if nothing fits `shape`. The records are in the outermost lists from `depth` brackets down."""
        with suppress(*_FAULTS):
            return _decoder(shape)(text)
        try:
            mended, cut = mend(text, depth)
        except RecursionError:
            raise too_deep(self.path) from None
        self.cut |= cut
        return self.decode(mended, shape)

    def decode(self, text: Text, shape: Any) -> Any:
        """Well-formed JSON as `shape`, or None.

        An odd field takes its default, and without one it costs its record. An odd item is left out of its
        list, unless the list's items may be None, which keeps the others in their places.
        """
        with suppress(*_FAULTS):
            return _decoder(shape)(text)
        with suppress(*_FAULTS):
            return self._by_parts(text, shape)
        return None

    def listed(self, text: Text | None, item: Any) -> list[Any]:
        """A list of records that a document may lack."""
        found = self.decode(text or NULL, list[item])
        if found is None and text and text != NULL:
            self.records += 1
        return found or []

    def _by_parts(self, text: Text, shape: Any) -> Any:
        if shape is str:
            return _decoder(str)(bytes(text).decode(errors="replace"))
        if get_origin(shape) in (Union, UnionType):
            fits = (self.decode(text, each) for each in get_args(shape))
            return next((found for found in fits if found is not None), None)
        if get_origin(shape) is list:
            (item,) = get_args(shape)
            raws = _decoder(list[msgspec.Raw])(text)
            items = [self.decode(raw, item) for raw in raws]
            if NoneType in get_args(item):
                self.values += items.count(None) - raws.count(NULL)
                return items
            self.records += items.count(None)
            return [each for each in items if each is not None]
        if not (isinstance(shape, type) and issubclass(shape, msgspec.Struct)):
            return None
        if shape.__struct_config__.array_like:
            keys = [field.encode_name for field in _fields(shape)]
            given = dict(zip(keys, _decoder(list[msgspec.Raw])(text), strict=False))
        else:
            given = _decoder(dict[str, msgspec.Raw])(text)
        values, odd = {}, 0
        for field in _fields(shape):
            raw = given.get(field.encode_name, NULL)
            if (value := self.decode(raw, field.type)) is not None:
                values[field.name] = value
            elif field.required:
                return None
            else:
                odd += raw != NULL
        self.values += odd
        return shape(**values)

    def notices(self) -> list[Notice]:
        cut = f"{self.path} is cut short or damaged, as when a job is killed. Later records are missing."
        return [
            *([Notice("damaged-file", cut)] if self.cut else []),
            *lost_records(self.path, self.records, "are damaged or incomplete"),
            *lost_records(self.path, self.unknown, "are of an unknown kind"),
            *lost_records(self.path, self.values, "have an unexpected type", what="values"),
        ]


def too_deep(path: Path) -> InputError:
    return InputError(
        f"{path} nests more than the limit of {limits.JSON_NESTING} levels deep. "
        "Check that it is the profiler's own JSON."
    )


def salvaged(stream: BinaryIO) -> Iterator[bytes]:
    """Its blocks. They are small, since a large read would lose the last part of a cut compressed file."""
    with suppress(EOFError):
        while block := stream.read1(2**16):  # type: ignore[attr-defined]
            yield block


@cache
def _decoder(shape: Any) -> Callable[[Any], Any]:
    return msgspec.json.Decoder(shape, strict=False).decode


_fields = cache(msgspec.structs.fields)


def mend(text: Text, depth: int = 0) -> tuple[bytes, bool]:
    """Well-formed JSON with null for each malformed record, and whether the text was cut short."""
    rest = memoryview(bytearray(_NOT_NUMBERS.sub(rb"\1null", bytes(text)).decode(errors="replace").encode()))
    kept, done = [], 0
    while (fault := _first_fault(rest)) is not None:
        start, brackets = _record_around(bytes(rest[:fault]), depth)
        kept.append(bytes(rest[done : max(start, done)]))
        end = _record_end(rest, start, fault) if brackets else None
        if end is None:
            closing = brackets[::-1].translate(bytes.maketrans(b"[{", b"]}"))
            return b"".join(kept).rstrip().removesuffix(b",") + closing, True
        # The search goes on behind a stand-in for all that is kept, so that no byte is checked twice.
        stand_in = brackets.replace(b"{", b'{"":') + b"0"
        kept.append(b"null" if brackets.endswith(b"[") else b'"":null')
        if (done := len(stand_in)) > end:
            rest = memoryview(bytearray(stand_in) + rest[end:])
        else:
            rest = rest[end - done :]
            rest[:done] = stand_in
    return b"".join([*kept, rest[done:]]), False


def _first_fault(text: memoryview) -> int | None:
    try:
        _decoder(msgspec.Raw)(text)
    except msgspec.DecodeError as error:
        found = re.search(r"\(byte (\d+)\)", str(error))
        return int(found[1]) - ("trailing characters" in str(error)) if found else len(text)
    return None


def _record_around(text: bytes, depth: int) -> tuple[int, bytes]:
    """Where the record starts in which this text ends, and the brackets that are open there."""
    text = text.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    if text.count(b'"') % 2:
        text = text[: text.rindex(b'"')]
    brackets = re.sub(rb'"[^"]*"', b"", text.translate(None, _NOT_MARKS).replace(b'""', b""))
    while len(fewer := brackets.replace(b"{}", b"").replace(b"[]", b"")) < len(brackets):
        brackets = fewer
    level = len(brackets)
    wanted = brackets.find(b"[", depth) + 1 or level
    if not level:
        return len(text), b""
    for mark in re.finditer(rb'"[^"]*"|[][{},]', text[: -limits.TRACE_RECORD_BYTES : -1]):
        if level == wanted and mark[0] in b",[{":
            return len(text) - mark.start(), brackets[:wanted]
        level += (mark[0] in b"]}") - (mark[0] in b"[{")
    return 0, b""


def _record_end(text: memoryview, start: int, fault: int) -> int | None:
    """Its quotes cannot be trusted. It ends where its brackets close, or where one like it begins."""
    opening = re.compile(rb'\s*(\{\s*"\w+")').match(text, start)
    another = rb"(?P<next>,\s*%b)|" % re.escape(opening[1]) if opening else b""
    level = 0
    for mark in re.compile(another + rb'"[^"\n]*"(?=\s*[,:}\]])|[][{},]').finditer(text, start):
        if mark.start() >= fault and (mark.lastgroup or (level <= 0 and mark[0] in b",]}")):
            # A closing bracket of the wrong kind is itself the fault.
            return mark.start() + (mark.start() == fault and mark[0] in b"]}")
        level += (mark[0] in b"[{" or bool(mark.lastgroup)) - (mark[0] in b"]}")
    return None
