"""The cache's fingerprint covers all the code that could change what is stored."""

import grimp
import pytest

from wavescope.metrics.cache import key, version


def test_all_that_the_readers_and_the_cache_import_is_in_the_fingerprint():
    graph = grimp.build_graph("wavescope", cache_dir=None)
    users = ("wavescope.metrics.readers", "wavescope.metrics.cache")
    used = {module for user in users for module in graph.find_upstream_modules(user, as_package=True)}
    covered = tuple(f"{package}." for package in version.READING_PACKAGES)
    assert len(used) > 10 and not [module for module in used if not f"{module}.".startswith(covered)]


def test_any_change_in_a_package_changes_the_fingerprint_and_an_empty_one_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(version, "package_folder", lambda package: tmp_path)
    current = key.reader_version.__wrapped__
    with pytest.raises(RuntimeError, match="no source files"):
        current()
    (tmp_path / "deep/er").mkdir(parents=True)
    seen = set()
    for name, text in (("a.py", "1"), ("a.py", "2"), ("deep/er/checks.yaml", "3")):
        (tmp_path / name).write_text(text)
        seen.add(current())
    assert len(seen) == 3
