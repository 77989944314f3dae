"""A wheel carries its YAML already parsed. A checkout reads the files as they are."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml
from support.paths import ROOT

from wavescope.arch import data
from wavescope.metrics.cache.key import reader_version

BUILD = """
from wavescope.arch.data import write_built
from wavescope.metrics.cache.version import source_version
write_built(source_version())
"""
LOAD_ALL = """
import pathlib, sys, typing, wavescope.arch.data as data, wavescope.metrics.cache.key as key
paths = sorted(pathlib.Path(data.__file__).parents[1].rglob("*.yaml"))
print(ascii([key.reader_version(), [data.load(path, typing.Any) for path in paths], "yaml" in sys.modules]))
"""
LOG_OPENS = """
import os, runpy, sys
def log(event, arguments):
    if event in ("open", "os.listdir", "os.scandir"):
        os.write(2, f"opened {arguments[0]}\\n".encode())
sys.addaudithook(log)
runpy.run_module("wavescope", run_name="__main__")
"""
# Python's own start and the native libraries open about this many more, which the hook does not see.
UNSEEN_OPENS = 100


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs Python on a copy of the package that is built as the wheel is."""
    site = tmp_path_factory.mktemp("site")
    shutil.copytree(ROOT / "src/wavescope", site / "wavescope", ignore=shutil.ignore_patterns("__pycache__"))

    def python(*arguments):
        own = {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "", "WAVESCOPE_CACHE_DIR": f"{site}/cache"}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, env=os.environ | own, capture_output=True, text=True, check=True)

    python("-c", BUILD)
    return python


def test_a_checkout_sees_each_change(tmp_path):
    assert data.built() is None
    for cus in (304, 228):
        (tmp_path / "facts.yaml").write_text(f"cus: {cus}\n")
        assert data.load(tmp_path / "facts.yaml", dict) == {"cus": cus}


def test_a_wheel_has_the_same_values_without_parsing(installed):
    paths = sorted(path for folder in ("arch", "metrics", "tui") for path in (ROOT / folder).rglob("*.yaml"))
    values = [yaml.load(path.read_bytes(), yaml.CSafeLoader) for path in paths]
    same = installed("-c", LOAD_ALL).stdout.strip() == ascii([reader_version(), values, False])
    assert same  # The texts are too long for pytest to explain.


@pytest.mark.slow
def test_a_small_cached_report_opens_few_files(installed, tmp_path):
    installed(ROOT / "benchmarks/generate.py", "wide", tmp_path / "small", 3, 1)
    report = ("report", tmp_path / "small", "--format", "json")
    installed("-m", "wavescope", *report, "-k", "0")
    log = installed("-c", LOG_OPENS, *report).stderr.splitlines()
    opened = [line for line in log if line.startswith("opened ")]
    assert [line for line in opened if line.endswith("built.msgpack")]
    assert not [line for line in opened if "/wavescope/" in line and line.endswith((".py", ".yaml"))]
    assert len(opened) + UNSEEN_OPENS <= 700
