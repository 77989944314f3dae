"""The benchmark's generated profiles open, and say the same in every layout."""

from importlib import import_module

import pytest
from support.cli import cli
from support.paths import ROOT

DISPATCHES, KERNELS = 22, 11


@pytest.fixture
def generate(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    module = import_module("generate")
    monkeypatch.setattr(module, "BATCH", 15)
    return module


def report(folder):
    return cli("report", folder, "--format", "json", "--no-cache").json


def values(document):
    return {metric["key"]: metric["value"] for metric in document["metrics"]}


def verdicts(document):
    return [(k["name"], k["bound"]["unit"], [f["rule"] for f in k["findings"]]) for k in document["kernels"]]


@pytest.mark.slow
def test_every_layout_gives_the_same_metrics(generate, tmp_path):
    generate.wide(tmp_path / "wide", DISPATCHES, KERNELS, full=False)
    generate.per_pass(tmp_path / "per-pass", DISPATCHES, KERNELS)
    generate.rocpd(tmp_path / "rocpd", DISPATCHES, KERNELS)
    generate.ranks(tmp_path / "ranks", DISPATCHES // 2, KERNELS, count=2)
    wide = report(tmp_path / "wide")
    for layout in ("per-pass", "rocpd", "ranks"):
        other = report(tmp_path / layout)
        assert other["profile"]["dispatches"] == DISPATCHES, layout
        assert values(other) == pytest.approx(values(wide)), layout
        assert verdicts(other) == verdicts(wide), layout


def test_a_full_profile_has_verdicts_and_no_warning(generate, tmp_path):
    generate.wide(tmp_path / "wide", DISPATCHES, KERNELS)
    document = report(tmp_path / "wide")
    assert document["warnings"] == []
    assert {"hbm", "lds", "mfma", "valu", "latency"} <= {unit for _, unit, _ in verdicts(document)}
    assert "channel-imbalance" in {rule for _, _, rules in verdicts(document) for rule in rules}
