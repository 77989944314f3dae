"""Grouping what a search finds, and noting on a profile what the search found out."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.model.table import Candidate, RankData, RankSource, Wanted

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def group_by(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    found: dict[K, list[T]] = {}
    for item in items:
        found.setdefault(key(item), []).append(item)
    return found


def unreadable(path: Path, error: InputError) -> Candidate:
    """A profile that is listed with the others, and says what is wrong once it is opened."""
    return Candidate(path, (RankSource("unreadable", (), partial(_refuse, error)),))


def _refuse(error: InputError, wanted: Wanted) -> RankData:
    raise error


def lost_links(candidate: Candidate, links: Sequence[Path]) -> list[Notice]:
    """A notice if any of these broken links lies in the profile's folder."""
    home = candidate.path.parent if links and candidate.path.is_file() else candidate.path
    own = sorted({str(link.relative_to(home)) for link in links if link.is_relative_to(home)})
    if not own:
        return []
    more = f" (and {len(own) - 1:,} more)" if own[1:] else ""
    message = f"{own[0]}{more} is a link that leads nowhere, so what it held is left out. Mend or remove it."
    return [Notice("damaged-file", message)]


def with_notices(candidate: Candidate, notices: Sequence[Notice]) -> Candidate:
    return msgspec.structs.replace(candidate, notices=(*candidate.notices, *notices))
