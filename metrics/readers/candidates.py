"""Profiles that carry what the search for them found out."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.table import Candidate, Run, Source, Wanted


def broken(path: Path, error: InputError) -> Candidate:
    """A profile that is listed with the others, and says what is wrong once it is opened."""

    def read(wanted: Wanted) -> Run:
        raise error

    return Candidate(path, (Source("unreadable", (), read),))


def with_notices(candidate: Candidate, notices: Sequence[Notice]) -> Candidate:
    return msgspec.structs.replace(candidate, notices=(*candidate.notices, *notices))
