"""Gives a profile the code that lies beside it, or that --with names."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import polars as pl
from msgspec.structs import replace

from wavescope.metrics.model.table import Candidate, TableData, TableSource

CODE_TABLES = ("instructions", "waves", "compiled", "listing")


def is_code(candidate: Candidate) -> bool:
    return candidate.sources[0].only_code


def with_code(profile: Candidate, codes: Sequence[Candidate]) -> Candidate:
    """All ranks share the tables."""
    owners = [each.sources[0].tables for each in (profile, *codes)]
    names = [name for name in CODE_TABLES if any(name in own for own in owners[1:])]
    added = {name: _together([own[name] for own in owners if name in own]) for name in names}
    sources = tuple(replace(source, tables={**source.tables, **added}) for source in profile.sources)
    return replace(profile, sources=sources)


def _together(sources: Sequence[TableSource]) -> TableSource:
    files = [path for source in sources for path in source.find() or ()]
    return TableSource(partial(tuple, files), partial(_read_together, sources))


def _read_together(sources: Sequence[TableSource], files: tuple[Path, ...]) -> TableData:
    tables = [source.read(source.find() or ()) for source in sources]
    return TableData(pl.concat(each.frame for each in tables), [r for each in tables for r in each.remarks])


def attach_beside(root: Path, found: Sequence[Candidate]) -> list[Candidate]:
    """Thread traces belong to the only profile in their folder, or else to the only one that was found."""
    profiles, alone = [each for each in found if not is_code(each)], []
    paths = [each.path for each in profiles]
    for code in filter(is_code, found):
        near = [n for n, path in enumerate(paths) if path.is_relative_to(code.path)] or range(len(paths))
        if len(near) != 1:
            alone.append(code)
            continue
        home = code.path if paths[near[0]].is_relative_to(code.path) else root
        profiles[near[0]] = replace(with_code(profiles[near[0]], [code]), path=home)
    return [*profiles, *alone]
