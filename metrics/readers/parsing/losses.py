"""How every reader reports the records that it had to leave out."""

from pathlib import Path

from wavescope.arch.errors import Notice


def lost_records(path: Path, count: int, why: str, what: str = "records") -> list[Notice]:
    """`why` completes "records that ...", as in "have no start time". It never quotes a record's content."""
    if not count:
        return []
    return [Notice("lost-records", f"{path.name}: left out {count:,} of its {what} that {why}.")]
