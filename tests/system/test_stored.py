"""What users stored with a released version still opens whole. The report is of the synthetic demo."""

import json
import shutil

import pytest
from jsonschema import validate
from support.cli import cli
from support.paths import ROOT

from wavescope.tui.settings import read_settings, settings_path

STORED = ROOT / "tests/stored"


def test_settings_of_version_1():
    settings_path().parent.mkdir(parents=True)
    shutil.copy(STORED / "settings-1.yaml", settings_path())
    settings = read_settings()
    assert (settings.theme, settings.pins) == ("nord", ["l2.hit_rate", "=ns * 2"])
    assert list(settings.nicknames.values()) == ["triad"]
    assert settings.own_keys() == {
        "sort": ["x"],
        "normalization": ["ctrl+n"],
        "next-pane": ["f2"],
        "code": ["f3"],
        "code-group": ["f4"],
    }


@pytest.mark.slow
def test_a_metric_file_of_version_1(tmp_path):
    shutil.copy(STORED / "metrics-1.yaml", tmp_path)
    asked = ("report", "--demo", "--config-dir", tmp_path, "-k", "triad", "--format", "json")
    report = cli(*asked, "-b", "50.1").json
    misses, hits = report["metrics"]
    assert (misses["key"], misses["id"]) == ("my.miss_share", "50.1.0")
    assert misses["value"] == pytest.approx(100 - hits["value"])
    (triad,) = (kernel for kernel in report["kernels"] if "triad" in kernel["name"])
    assert "streaming" in [finding["rule"] for finding in triad["findings"]]
    assert [row["key"] for row in cli(*asked, "--set", "my_cache").json["metrics"]] == ["my.miss_share"]


def fields(value, path=""):
    if isinstance(value, dict):
        for name, inner in value.items():
            yield f"{path}.{name}"
            yield from fields(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for inner in value:
            yield from fields(inner, path)


def test_a_report_of_schema_1_fits_the_schema_and_keeps_its_fields():
    stored = json.loads((STORED / "report-1.json").read_text())
    validate(stored, json.loads((ROOT / "docs/reference/schema/report.json").read_text()))
    today = cli("report", "--demo", "-k", "0", "-b", "l2.hit_rate", "--format", "json").json
    assert set(fields(stored)) <= set(fields(today))
