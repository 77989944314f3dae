"""Long work says how far it has come, whichever way it is asked for."""

import pytest
from support.cli import cli
from support.runs import make_run, write_wide

from wavescope.metrics.export import frames
from wavescope.tui.process import status


@pytest.fixture
def heard(monkeypatch):
    steps, listening = [], status.progress.listening
    monkeypatch.setattr(status.progress, "listening", lambda _: listening(steps.append))
    return steps


def test_a_parquet_export_counts_up(tmp_path, monkeypatch, heard):
    monkeypatch.setattr(frames, "BATCH_CELLS", 1)
    run = write_wide(make_run(), tmp_path / "run")
    cli("report", run, "--per-dispatch", "--format", "parquet", "-o", tmp_path / "out.parquet")
    assert "Listing dispatches: 50%" in heard


def test_choosing_dispatches_of_many_ranks_counts_up(tmp_path, heard):
    for rank in range(2):
        write_wide(make_run(), tmp_path / str(rank))
    cli("report", tmp_path, "-d", "1-3")
    assert "Going through the ranks: 50%" in heard
