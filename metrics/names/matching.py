"""Tells that two tools mean the same kernel."""

from collections.abc import Iterable

from wavescope.metrics.names.demangling import demangle


def _plain(name: str) -> str:
    """Profilers differ in mangling, spacing and the return type."""
    return "".join(demangle(name).removeprefix("void ").split())


def common_names(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """One spelling for both runs. A name without parameters is the one overload that the runs have."""
    plain = {name: _plain(name) for name in (*ours, *theirs)}
    overloads: dict[str, set[str]] = {}
    for name in plain.values():
        if name.endswith(")"):
            overloads.setdefault(name.rpartition("(")[0], set()).add(name)
    return {raw: min(overloads[n]) if len(overloads.get(n, ())) == 1 else n for raw, n in plain.items()}
