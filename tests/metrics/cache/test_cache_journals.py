"""A change that lies only in a SQLite journal is seen, and reading it changes no file."""

import sqlite3
import time
from contextlib import closing

import pytest
from support import rocprofv3
from support.cli import cli
from support.runs import make_run

RPD = """
CREATE TABLE rocpd_string (id, string);
INSERT INTO rocpd_string VALUES (1, 'scale'), (2, 'KernelExecution');
CREATE TABLE rocpd_op (id, gpuId, queueId, start, `end`, description_id, opType_id);
INSERT INTO rocpd_op VALUES (1, 0, 0, 1000, 6000, 1, 2);
"""


def write(kind, folder):
    """The database, and its table of dispatches."""
    if kind == "rocpd":
        return rocprofv3.write_rocpd(make_run(calls=1), folder / "9"), "rocpd_kernel_dispatch_0a_1b"
    folder.mkdir()
    with closing(sqlite3.connect(folder / "t.rpd")) as database:
        database.executescript(RPD)
    return folder / "t.rpd", "rocpd_op"


def files_in(folder):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}


def times(path):
    time.sleep(0.03)  # Files that have only just changed are not cached.
    assert cli("cache", "build", path).status == 0
    return [kernel["total_ns"] for kernel in cli("report", path, "--format", "json").json["kernels"]]


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("kind", ["rpd", "rocpd"])
@pytest.mark.slow
def test_each_commit_to_the_write_ahead_log_is_seen(kind, linked, tmp_path):
    real, table = write(kind, tmp_path / "real")
    path = tmp_path / "link.db" if linked else real
    if linked:
        path.symlink_to(real)
    with closing(sqlite3.connect(real, isolation_level=None)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        first = times(path)
        for added in (100, 200):
            writer.execute(f"UPDATE {table} SET `end` = `end` + 100")
            before = files_in(real.parent)
            assert times(path) == [ns + added for ns in first]
            assert files_in(real.parent) == before


@pytest.mark.parametrize("kind", ["rpd", "rocpd"])
@pytest.mark.slow
def test_a_change_behind_a_rollback_journal_counts_once_it_is_committed(kind, tmp_path):
    real, table = write(kind, tmp_path / "real")
    (path := tmp_path / "link.db").symlink_to(real)
    first = times(path)
    with closing(sqlite3.connect(real, isolation_level=None)) as writer:
        # The filler overflows SQLite's own cache, so the uncommitted change reaches the file.
        writer.executescript(
            f"PRAGMA cache_size = 1; BEGIN; UPDATE {table} SET `end` = `end` + 100;"
            "CREATE TABLE filler AS SELECT zeroblob(500000);"
        )
        before = files_in(real.parent)
        assert times(path) == first and files_in(real.parent) == before
        writer.execute("COMMIT")
        assert times(path) == [ns + 100 for ns in first]
