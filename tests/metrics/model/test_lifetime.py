import gc
import weakref

import pytest
from support.cli import cli
from support.runs import make_run, write_wide

from wavescope.metrics.analysis import roofline
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.opening import locate, open_profile


@pytest.mark.slow
def test_a_profile_that_is_let_go_frees_its_results():
    evaluator = Evaluator(open_profile(locate(None)))
    assert triage(evaluator, Selection())[0].findings is not None
    assert roofline.points(evaluator, Selection()).height
    assert evaluator.profile.table("samples").frame.height
    profile = weakref.ref(evaluator.profile)
    del evaluator
    gc.collect()
    assert profile() is None


@pytest.mark.slow
def test_entries_of_another_release_are_never_read(tmp_path, private_home, monkeypatch):
    run = write_wide(make_run(), tmp_path / "run")
    with monkeypatch.context() as other:
        other.setattr("wavescope.metrics.cache.key.reader_version", lambda: 1)
        assert cli("cache", "build", run).status == 0
    stale = [path for path in (private_home / "cache").rglob("*") if path.is_file()]
    assert cli("cache", "build", run).status == 0
    assert len([path for path in (private_home / "cache").rglob("*") if path.is_file()]) > len(stale) > 0
    fresh = cli("report", run, "--no-cache", "--format", "json").json
    assert cli("report", run, "--format", "json").json == fresh
