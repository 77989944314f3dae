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
    def warned(source: Source) -> Source:
        def read(wanted: Wanted) -> Run:
            run = source.read(wanted)
            return msgspec.structs.replace(run, notices=[*run.notices, *notices])

        return msgspec.structs.replace(source, read=read)

    return Candidate(candidate.path, tuple(map(warned, candidate.sources))) if notices else candidate
