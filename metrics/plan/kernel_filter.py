r"""The regular expression that makes rocprofv3 record only some kernels.

ROCm 7.0 searches names with std::regex. Later releases have an engine of their own, in which \b is the
letter b, (?:...) is unknown, and a group keeps the first alternative that matches. Patterns suit both.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from wavescope.metrics.names.demangling import demangle_all
from wavescope.metrics.names.symbols import signature

if TYPE_CHECKING:
    from wavescope.metrics.model.profile import Profile

_END = r"(\.kd| \[clone \.kd\])?$"


def kernel_pattern(profile: "Profile", kernels: Sequence[int]) -> str:
    """It matches these kernels and none of the profile's others. Without kernels it is empty."""
    names = [profile.kernels[number].name for number in kernels]
    others = [kernel.name for kernel in profile.kernels if kernel.number not in kernels]
    parts = [_telling_apart(name, others) for name in names]
    # rocprofv3 sees a name in its mangled form if its own demangler fails on it, as on _Float16.
    recorded = sorted({name for rank in profile.by_rank for name in rank.outline.groups["name"].unique()})
    parts += [
        f"^{_literal(symbol.removesuffix('.kd'))}{_END}"
        for symbol, name in demangle_all(recorded).items()
        if symbol.startswith("_Z") and name in names
    ]
    return "|".join(dict.fromkeys(parts))


def _telling_apart(name: str, others: Sequence[str]) -> str:
    """The shortest part that will do, since profilers differ in how they write types and parameters."""
    for pattern in _partial_patterns(name):
        search = re.compile(pattern, re.ASCII).search
        if search(name) and not any(map(search, others)):
            return pattern
    return f"^{_literal(name)}{_END}"


def _partial_patterns(name: str) -> Iterator[str]:
    parts = signature(name)
    for part in (parts.function, parts.function.rpartition("::")[2], parts.head):
        if re.match(r"\w", part, re.ASCII):
            yield rf"(\W|^){_literal(part)}(\W|$)"


def _literal(text: str) -> str:
    # Only these need a backslash, and std::regex refuses one before some others.
    escaped = re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text)
    # Demanglers close nested templates with either ">>" or "> >".
    escaped = re.sub(r"> ?(?=>)", "> ?", escaped)
    # A control character could not be pasted from the screen.
    return "".join(character if character.isprintable() else r"\W+" for character in escaped)
