"""A doubt or a lower limit shows wherever its number does. The records are synthetic."""

import csv
import io

import pytest
from support.cli import cli
from support.kernels import running, verdict, without
from support.reading import report
from support.records import launch, rocprofv3

from wavescope.tui.render.verdicts import share_text

MI300X = ("--device", "mi300x")


@pytest.mark.parametrize("wrapped", ["TCC_HIT_sum", "TCC_MISS_sum", "TCC_REQ_sum"])
def test_a_count_that_its_totals_refute_is_left_out(tmp_path, wrapped):
    usual = {"TCC_HIT_sum": 750_000, "TCC_MISS_sum": 250_000, "TCC_REQ_sum": 10**6}
    calls = [usual, usual | {wrapped: 2**32 - 7}, usual]
    rocprofv3(tmp_path, counted=[(launch(n, us=9000), each) for n, each in enumerate(calls, 1)])
    found = report(tmp_path, *MI300X)
    assert {name: found["metrics"][f"counter.{name}"]["value"] for name in usual} == usual
    assert "inconsistent-counters" in found["codes"]


def test_a_count_above_its_total_but_too_small_for_a_wrap_is_kept_and_both_are_doubted(tmp_path):
    counts = {"TCC_MISS_sum": 10**8, "TCC_REQ_sum": 1000}
    rocprofv3(tmp_path, counted=[(launch(1, us=9000), counts)])
    found = report(tmp_path, *MI300X)
    for name, count in counts.items():
        metric = found["metrics"][f"counter.{name}"]
        assert metric["value"] == count and "TCC_MISS_sum is far above TCC_REQ_sum" in str(metric)
    assert "inconsistent-counters" in found["codes"]


@pytest.mark.parametrize("requests", [0, 2 * 10**6])
def test_a_silent_total_or_one_from_another_pass_refutes_nothing(tmp_path, requests):
    rocprofv3(tmp_path, counted=[(launch(1, us=9000), {"TCC_MISS_sum": 10**7, "TCC_REQ_sum": requests})])
    assert report(tmp_path, *MI300X)["metrics"]["counter.TCC_MISS_sum"]["value"] == 10**7


@pytest.mark.slow
def test_a_disputed_time_is_marked_in_every_format(tmp_path):
    for name, us, counter in (("pmc_1", 3000, "TCC_HIT_sum"), ("pmc_2", 300, "TCC_MISS_sum")):
        (tmp_path / name).mkdir()
        rocprofv3(tmp_path / name, counted=[(launch(1, us=us), {counter: 5})])
    command = ("report", tmp_path, *MI300X)
    assert cli(*command).stdout.count("?300 µs") == 3
    assert "?300 µs" in cli(*command, "--format", "markdown").stdout
    assert "shorter counts" in cli(*command, "--format", "json").json["kernels"][0]["doubts"][0]
    table = cli(*command, "--table", "kernels", "--format", "csv", "-b", "kernel.time")
    assert "shorter counts" in next(csv.DictReader(io.StringIO(table.stdout)))["doubts"]
    assert "doubted-values" in table.stderr
    compared = cli("diff", tmp_path, tmp_path, *MI300X).stdout
    assert compared.count("?300 µs") == 4 and "The new time is in doubt" in " ".join(compared.split())
    other = rocprofv3(tmp_path.with_name(f"{tmp_path.name}-other"), trace=[launch(1, us=200)])
    swept = cli("sweep", tmp_path, other, *MI300X).stdout
    assert "?300 µs" in swept and "?200 µs" not in swept


def test_the_busiest_of_some_units_is_a_lower_limit():
    whole, part = verdict(running(valu=40)), verdict(without(running(valu=40), "SQ_ACTIVE_INST_SCA"))
    assert [share_text(each, each.gauges_of(alu=True)) for each in (whole, part)] == ["40%", "≥40%"]


def test_radeon_traffic_without_its_reads_is_a_lower_limit(tmp_path):
    counted = {"FETCH_SIZE": 1, "GL2C_EA_WRREQ_sum": 10**5, "GL2C_EA_WRREQ_64B_sum": 10**5}
    rocprofv3(tmp_path, counted=[(launch(1, us=100), counted)])
    device = ("--device", "rx9070xt")
    assert cli("report", tmp_path, *device).stdout.count("≥10%") == 2
    assert "GL2C_EA_RDREQ_sum" in cli("plan", "--set", "cause", "--missing-from", tmp_path, *device).stdout
