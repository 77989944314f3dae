"""Demangles symbols. A name must never crash the process, so a risky one goes to a process of its own."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress

# Each reference to an earlier part can double the text, and each character can be a level of recursion.
_REFERENCE = re.compile(r"[ST][0-9A-Z]*_|Dp|sp")
SAFE_LENGTH, SAFE_GROWTH = 1000, 2**23
LONGEST_RESULT = 100_000
MOST_CRASHES, SECONDS = 3, 20
_CHILD = f"""
import resource, sys
sys.path[:] = sys.argv[1:]
from pycxxfilt import demangle
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_DATA, (2**27, 2**27))
for name in sys.stdin.read().split():
    try:
        text = demangle(name)
    except ValueError:
        text = None
    print(text if text and len(text) <= {LONGEST_RESULT} else name, flush=True)
"""
_risky: dict[str, str] = {}


def demangle(name: str) -> str:
    """The C++ name behind a symbol. Anything else, a truncated symbol included, is returned as it is."""
    if not _is_symbol(name):
        return name
    if _is_risky(name):
        return _risky.get(name) or demangle_all([name])[name]
    import pycxxfilt

    try:
        text = pycxxfilt.demangle(name)
    except ValueError:
        return name
    return text if text and len(text) <= LONGEST_RESULT else name


def demangle_all(names: Iterable[str]) -> dict[str, str]:
    """One process serves all the risky ones, unless it crashes."""
    names = list(names)
    left = [name for name in names if _is_symbol(name) and name not in _risky and _is_risky(name)]
    for _ in range(MOST_CRASHES):
        done = _in_a_child(left) if left else []
        _risky.update(zip(left, [*done, *left[len(done) : len(done) + 1]], strict=False))
        left = left[len(done) + 1 :]
    _risky.update({name: name for name in left})
    return {name: demangle(name) for name in names}


def _is_symbol(name: str) -> bool:
    return name.startswith("_Z") and name.isascii() and name.isprintable() and " " not in name


def _is_risky(name: str) -> bool:
    return len(name) > SAFE_LENGTH or len(name) << len(_REFERENCE.findall(name)) > SAFE_GROWTH


def _in_a_child(names: list[str]) -> list[str]:
    """The results up to the name that ended it."""
    import subprocess

    with suppress(OSError, subprocess.SubprocessError):
        command = [sys.executable, "-I", "-S", "-c", _CHILD, *filter(None, sys.path)]
        child = subprocess.run(
            command, input="\n".join(names), capture_output=True, text=True, timeout=SECONDS
        )
        return child.stdout.split("\n")[:-1]
    return []
