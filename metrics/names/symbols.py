"""Takes kernel names apart into those of a C++ signature, and makes text that is safe to print."""

import re
from typing import NamedTuple

KD_SUFFIX = r"(?:\.kd| \[clone \.kd\]| \(\.kd\))?\s*$"

_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff]"
)
_BRACKET = re.compile(r"[<>(){}]")
_BRACKET_OR_COMMA = re.compile(r"[<>(){},]")
_RETURN_TYPE = re.compile(r"^(?:void|.*::type|(?:std::)?enable_if_t) ")


class Signature(NamedTuple):
    function: str  # with its namespaces, without any template arguments
    arguments: str  # inside the function's own angle brackets, or else its class's
    head: str  # everything before the parameters


def printable(text: str) -> str:
    """Text in which control characters, line breaks and bidi controls are visible escapes."""
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def signature(name: str) -> Signature:
    """Split a demangled name. One that was cut short inside its brackets keeps what it has."""
    text = name.replace("(anonymous namespace)::", "")
    outside, arguments = [], ""
    depth = start = 0
    end = len(text)
    for bracket in _BRACKET.finditer(text):
        mark, at = bracket[0], bracket.start()
        if depth == 0:
            if mark == "(" and at and text[at - 1] != " ":
                end = at
                break
            if mark == "<" and at and text[at - 1] != " ":
                outside.append(text[start:at])
                depth, start = 1, at + 1
        elif mark in "<({":
            depth += 1
        else:
            depth -= 1
            if depth == 0:
                arguments, start = text[start:at], at + 1
    if depth:
        arguments = text[start:]
    else:
        outside.append(text[start:end])
    function = "".join(outside)
    if returned := _RETURN_TYPE.match(function):
        function = function[returned.end() :]
        if not text[:end].rstrip().endswith(">") and not depth and returned[0] != "void ":
            arguments = ""
    return Signature(function.strip(), arguments.strip(), text[:end])


def split_arguments(arguments: str) -> list[str]:
    """Split at the commas that are outside all brackets."""
    parts = []
    depth = start = 0
    for found in _BRACKET_OR_COMMA.finditer(arguments):
        if found[0] != ",":
            depth += 1 if found[0] in "<({" else -1
        elif depth == 0:
            parts.append(arguments[start : found.start()].strip())
            start = found.end()
    return [*parts, arguments[start:].strip()] if arguments else []
