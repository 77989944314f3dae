"""Verdicts on real profiles. The expected answers are model-labelled from the counters."""

import pytest
from support.cli import cli


def kernel(shared, profile, which=0):
    kernels = cli("report", shared / "profiles" / profile, "--list-stats", "--format", "json").json["kernels"]
    found = kernels[which] if isinstance(which, int) else next(k for k in kernels if which in k["name"])
    return found["bound"], {finding["rule"]: finding for finding in found["findings"]}


@pytest.mark.parametrize(
    ("profile", "which", "unit", "pct"),
    [
        ("four-gemms-mi200", "Cijk", "mfma", 92),
        ("torch-matmul-mi325x", 0, "mfma", 65),
        ("mixbench-mi200", 0, "valu", 99),
        ("hgemm-mi200/16384", 0, "valu", 99),
        ("hgemm-mi200/512", 0, "latency", 20),
        ("fp8-gemm-mi325x", 0, "hbm", 89),
        ("v1-laplacian/kernel1", 0, "hbm", 100 * 1171 / 1638.4),
        ("vcopy-mi300a-l2-only", 0, "unknown", None),
        ("vcopy-mi300x", 0, "unknown", None),
    ],
)
def test_bounds(shared, profile, which, unit, pct):
    bound, _ = kernel(shared, profile, which)
    assert (bound["unit"], bound["pct"]) == (unit, pct and pytest.approx(pct, abs=0.6))


@pytest.mark.parametrize(
    ("profile", "rule", "measured"),
    [
        ("transpose-mi300x/conflict", "lds-bank-conflicts", 1.11),
        ("copy-mi300x/strided", "uncoalesced-access", 1.6),
        ("hgemm-mi200/16384", "matrix-cores-unused", 1.1),
        ("hgemm-mi200/512", "small-grid", 1.1),
    ],
)
def test_warnings_promise_at_least_what_was_measured(shared, profile, rule, measured):
    finding = kernel(shared, profile)[1][rule]
    assert finding["severity"] == "warn" and finding["max_speedup"] >= measured


@pytest.mark.parametrize(
    ("profile", "which", "rule"),
    [
        ("transpose-mi300x/padded", 0, "lds-bank-conflicts"),
        ("copy-mi300x/coalesced", 0, "uncoalesced-access"),
        ("vcopy-mi200", 0, "uncoalesced-access"),
        ("four-gemms-mi200", "Cijk", "spills"),
        ("four-gemms-mi200", "xdl", "tail-effect"),
        ("torch-matmul-mi325x", 0, "low-occupancy"),
        ("torch-matmul-mi325x", 1, "low-occupancy"),
        ("torch-matmul-mi325x", 9, "partial-wave"),
        ("vcopy-mi100", 0, "tail-effect"),
    ],
)
def test_healthy_kernels_are_not_accused(shared, profile, which, rule):
    _, findings = kernel(shared, profile, which)
    assert rule not in findings
    assert all(finding["severity"] == "info" for finding in findings.values())
