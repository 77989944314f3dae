"""The files that belong to a SQLite database. Every cache key asks, so this does not import SQLite."""

import os
from contextlib import suppress
from pathlib import Path


def journals(path: Path) -> list[Path]:
    """The files in which a writer that was stopped, or still runs, has left part of the database."""
    real = behind_link(path)
    found = []
    for file in (real.with_name(real.name + ending) for ending in ("-wal", "-journal")):
        # A writer may remove its journal at any moment.
        with suppress(OSError):
            found += [file] if file.is_file() and file.stat().st_size else []
    return found


def behind_link(path: Path) -> Path:
    """SQLite keeps its journals beside the real file, under that file's name."""
    return Path(os.path.realpath(path)) if path.is_symlink() else path
