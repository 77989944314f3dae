"""Verdicts on real profiles. The expected answers are model-labelled from the counters."""

import csv

import pytest
from support.checker import check, report_once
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
@pytest.mark.slow
def test_bounds(shared, profile, which, unit, pct):
    bound, _ = kernel(shared, profile, which)
    assert (bound["unit"], bound["pct"]) == (unit, pct and pytest.approx(pct, abs=0.6))


@pytest.mark.parametrize(
    ("profile", "measured"),
    [
        ("profiles/transpose-mi300x/conflict", 1.11),
        ("profiles/copy-mi300x/strided", 1.6),
        ("causes/real/skinny-gemm-mi100/spilling", 10.6),
        ("causes/synthetic/lds-alignment/unaligned", 1.8),
        ("causes/synthetic/split-sum/atomic", 4.5),
    ],
)
def test_the_first_warning_promises_no_less_than_its_remedy_gained(shared, profile, measured):
    first, *_ = kernel(shared, f"../{profile}")[1].values()
    assert first["severity"] == "warn" and (first["max_speedup"] or measured) >= measured


@pytest.mark.parametrize("kind", ["causes", "pairs"])
@pytest.mark.slow
def test_the_reference_answers_hold(shared, kind):
    assert check(shared, kind) == 0


@pytest.mark.slow
def test_nine_in_ten_hot_kernels_with_their_counters_get_a_cause(shared):
    rows = csv.DictReader((shared / "causes/causes.tsv").read_text().splitlines(), delimiter="\t")
    reports = (report_once("report", shared / path) for path in {row["profile"] for row in rows})
    hot = [k for each in reports for k in each["kernels"] if k["pct"] >= 2 and k["account"]]
    assert sum(k["cause"]["id"] != "unknown" for k in hot) >= 0.9 * len(hot) > 50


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
@pytest.mark.slow
def test_healthy_kernels_are_not_accused(shared, profile, which, rule):
    _, findings = kernel(shared, profile, which)
    assert rule not in findings
    assert all(finding["severity"] == "info" for finding in findings.values())
