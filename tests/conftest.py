import gc
import tempfile
from pathlib import Path

import msgspec
import pytest

from wavescope.metrics import opening

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_collection_finish():
    """The collector runs at the command line's pace, and leaves the imported modules alone."""
    gc.freeze()
    gc.set_threshold(200_000)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "profiles").is_dir():
        pytest.skip("needs the reference profiles in ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own settings or cache."""
    # Not mktemp, which lists all earlier tests' folders to find a number.
    home = Path(tempfile.mkdtemp(prefix="home", dir=tmp_path_factory.getbasetemp()))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.delenv("WAVESCOPE_CACHE_DIR", raising=False)
    for name in ("EDITOR", "VISUAL"):  # A random key must not open the developer's editor.
        monkeypatch.delenv(name, raising=False)
    # Without bytecode, each process that a test starts would compile the package.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return home


@pytest.fixture(scope="session")
def opened_profiles():
    return {}


@pytest.fixture
def one_demo(monkeypatch, opened_profiles):
    """For tests that only look at the demo: it is opened and judged once."""

    def open_once(candidate, options, wanted, real=opening.open_profile):
        if candidate.sources[0].format != "synthetic":
            return real(candidate, options, wanted)
        key = msgspec.structs.replace(options, show_partial=None), wanted
        if key not in opened_profiles:
            profile = real(candidate, options, wanted)
            opened_profiles[key] = profile, list(profile.noted)
        profile, notices = opened_profiles[key]
        profile.noted = list(notices)
        return profile

    monkeypatch.setattr(opening, "open_profile", open_once)
