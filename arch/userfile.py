"""Reads YAML that a user wrote. Every error names the file and the line."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from wavescope.arch import yaml_text
from wavescope.arch.errors import InputError, suggest

T = TypeVar("T")
MAX_BYTES = 2**20


# What the parser says, and what a user can do about it. The flag is for those that it finds only later on.
_ADVICE = (
    (
        "cannot start any token",
        False,
        "expected text or an entry. Indent with spaces, not tabs, and quote text that starts with ` @ or %",
    ),
    ("tab character", False, "expected spaces, and found a tab"),
    (
        "mapping values are not allowed",
        False,
        "expected no `: ` here. Quote text that holds a colon, and indent entries alike",
    ),
    ("expected key", False, "expected `name: value`, indented like the entries above it"),
    ("expected '-' indicator", False, "expected `- item`, indented like the items above it"),
    ("could not find expected ':'", True, "expected `name: value`, with a space after the colon"),
    (
        "expected ',' or ']'",
        True,
        "expected a ] to close the list that starts here, or commas between its items",
    ),
    ("expected ',' or '}'", True, "expected a } to close the { here, or commas between its entries"),
    ("unexpected end of stream", True, "expected a quote to close the text that starts here"),
    ("unknown escape", False, "expected no backslash between double quotes. Use single quotes"),
    ("expected node content", False, "expected a value"),
    ("expected <document start>", False, "expected an entry that is indented like the first"),
    ("alphabetic or numeric", False, "expected a value. Quote text that starts with * or &"),
)


def _in_plain_words(error: yaml.MarkedYAMLError) -> str:
    known = (advice for advice in _ADVICE if advice[0] in str(error.problem))
    _, began_earlier, words = next(known, ("", False, str(error.problem)))
    mark = (error.context_mark if began_earlier else None) or error.problem_mark or error.context_mark
    return f"line {mark.line + 1 if mark else 1}: {words}"


class FileError(InputError):
    """A mistake in one particular file."""

    def __init__(self, path: Path, message: str) -> None:
        super().__init__(message)
        self.path = path


class UserFile:
    def __init__(self, path: Path, loose_if: re.Pattern[bytes] | None = None) -> None:
        """A file that matches `loose_if` is another program's, and may have aliases and repeated keys."""
        self.path = path
        try:
            if not path.is_file() or path.stat().st_size > MAX_BYTES:
                raise InputError(f"{path} is not a regular file of at most {MAX_BYTES // 2**20} MiB.")
            self.source = path.read_bytes()
            self.content: Any = yaml_text.parse(self.source, bool(loose_if and loose_if.search(self.source)))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except yaml.MarkedYAMLError as error:
            raise InputError(f"{path}, {_in_plain_words(error)}.") from None
        except (yaml.YAMLError, ValueError, TypeError) as error:
            raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None

    def line(self, place: Sequence[object]) -> int:
        """The line of the entry that these keys and indexes lead to, or of the last that exists."""
        try:
            node, line = next(yaml.compose_all(self.source, yaml.CSafeLoader), None), 0
        except yaml.YAMLError:  # such as a repeated anchor, which reading lets pass
            return 1
        for step in place:
            if isinstance(node, yaml.MappingNode):
                found = [(key, value) for key, value in node.value if key.value == str(step)]
            else:
                items = node.value if isinstance(node, yaml.SequenceNode) else []
                found = [(item, item) for index, item in enumerate(items) if index == step]
            if not found:
                break
            line, node = found[0][0].start_mark.line, found[0][1]
        return line + 1

    def error(self, place: Sequence[object], problem: str) -> InputError:
        return FileError(self.path, f"{self.path}, line {self.line(place)}: {problem}")

    def convert(self, shape: type[T]) -> T:
        """An empty file, or an empty section, stands for the defaults."""
        content = {} if self.content is None else self.content
        if isinstance(content, dict):
            content = {key: value for key, value in content.items() if value is not None}
        try:
            return msgspec.convert(content, shape)
        except msgspec.ValidationError:
            raise self.error(*_fault(content, msgspec.inspect.type_info(shape), shape, [])) from None


def _fault(content: Any, info: Any, shape: Any, place: list[object]) -> tuple[list[object], str]:
    """The innermost entry that does not fit. msgspec's own message leaves out the keys of mappings."""
    kinds = msgspec.inspect
    inner: list[tuple[object, Any, Any, Any]] = []
    if isinstance(info, kinds.StructType) and isinstance(content, dict):
        shapes = {field.encode_name: field.type for field in msgspec.structs.fields(info.cls)}
        infos = {field.encode_name: field.type for field in info.fields}
        if stray := [key for key in content if key not in shapes]:
            hint = suggest(str(stray[0]), shapes) or f" The fields are {', '.join(shapes)}."
            return [*place, stray[0]], f"there is no field {stray[0]}.{hint}"
        inner = [(key, value, infos[key], shapes[key]) for key, value in content.items()]
    elif isinstance(info, kinds.DictType) and isinstance(content, dict):
        inner = [(key, value, info.value_type, shape.__args__[1]) for key, value in content.items()]
    elif isinstance(info, kinds.ListType) and isinstance(content, list):
        inner = [(index, value, info.item_type, shape.__args__[0]) for index, value in enumerate(content)]
    for step, value, own_info, own_shape in inner:
        if _problem(value, own_shape):
            return _fault(value, own_info, own_shape, [*place, step])
    hint = f" Choose from {', '.join(map(str, info.values))}." if isinstance(info, kinds.LiteralType) else ""
    return place, f"{place[-1] if place else 'the file'}: {_problem(content, shape)}.{hint}"


def _problem(content: Any, shape: Any) -> str:
    try:
        msgspec.convert(content, shape)
    except msgspec.ValidationError as error:
        words = {"object": "mapping", "array": "list", "str": "text", "null": "nothing", "Object": "it is"}
        text = re.sub(r"\b(object|array|str|null|Object)\b", lambda word: words[word[0]], str(error))
        return (text[0].lower() + text[1:]).replace("`", "")
    return ""
