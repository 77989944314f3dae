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
# A pattern up to this length keeps the function's whole name, which is easier to recognize.
_SHORT = 60
_MOST_WORDS = 6
# std::regex recurses once for each character that .* takes, and a long name would overflow the stack.
_LONGEST_SKIPPED = 4000


def kernel_pattern(profile: "Profile", kernels: Sequence[int]) -> str:
    """It matches these kernels and none of the profile's others. Without kernels it is empty."""
    names = [profile.kernels[number].name for number in kernels]
    others = [kernel.name for kernel in profile.kernels if kernel.number not in kernels]
    # rocprofv3 sees a name in its mangled form if its own demangler fails on it, as on _Float16.
    recorded = sorted({name for rank in profile.by_rank for name in rank.outline.groups["name"].unique()})
    symbols = {symbol: name for symbol, name in demangle_all(recorded).items() if symbol.startswith("_Z")}
    others += [symbol for symbol, name in symbols.items() if name not in names]
    parts = [_telling_apart(name, others) for name in names]
    for symbol, name in symbols.items():
        if name in names and not re.search("|".join(parts), symbol, re.ASCII):
            parts.append(_telling_apart(symbol.removesuffix(".kd"), others))
    return "|".join(dict.fromkeys(parts))


def _telling_apart(name: str, others: Sequence[str]) -> str:
    """The shortest part that will do, since profilers differ in how they write types and parameters."""
    fitting = (
        each for each in _partial_patterns(name) if _matched(each, [name]) and not _matched(each, others)
    )
    whole = next(fitting, f"^{_literal(name)}{_END}")
    if len(whole) <= _SHORT:
        return whole
    words = list(re.finditer(r"[A-Za-z0-9]+", name))
    # Demanglers number lambdas differently, so those words are the last resort.
    steady = [word for word in words if "lambda" not in word[0] and not name.endswith("#", 0, word.start())]
    return min(whole, _few_words(name, steady, others) or _few_words(name, words, others) or whole, key=len)


def _matched(pattern: str, names: Sequence[str]) -> list[str]:
    return list(filter(re.compile(pattern, re.ASCII).search, names))


def _few_words(name: str, words: list[re.Match[str]], others: Sequence[str]) -> str:
    """The function's first word, and then whichever rule out most of the others, as in Cijk_.*_MT64x64_."""
    start = max(name.find(signature(name).function.rpartition("::")[2]), 0)
    chosen = [word for word in words if word.start() >= start][:1]
    while chosen and len(chosen) <= _MOST_WORDS:
        pattern = _joined(name, chosen)
        if not (others := _matched(pattern, others)):
            return pattern
        if max(map(len, [name, *others])) > _LONGEST_SKIPPED:
            break
        trials = ([*chosen, word] for word in words if word not in chosen)
        chosen = min(trials, key=lambda trial: len(_matched(_joined(name, trial), others)), default=[])
    return ""


def _joined(name: str, words: list[re.Match[str]]) -> str:
    """Each word with the character on either side, so that it cannot be part of a longer one."""
    spans: list[list[int]] = []
    for word in sorted(words, key=re.Match.start):
        if spans and word.start() - 1 <= spans[-1][1]:
            spans[-1][1] = word.end() + 1
        else:
            spans.append([word.start() - 1, word.end() + 1])
    pattern = ".*".join(_literal(name[max(start, 0) : end]) for start, end in spans)
    return ("^" if spans[0][0] < 0 else "") + pattern + (_END if spans[-1][1] > len(name) else "")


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
