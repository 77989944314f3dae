"""Leaving out first calls, comparing within a run, and planning for some kernels."""

import re

import pytest
from support.cli import cli
from support.explorer import explorer
from support.reading import refusal, report
from support.records import launch, rocprofv3
from support.runs import make_run, write_wide

import wavescope

NAMES = ("void tile<64>(float*)", "void tile<128>(float*)", "copy(float*, int)", "copy2(float*, int)")


@pytest.fixture
def run(tmp_path):
    """Each kernel's first call takes 900 µs, and its two others 40, 30, 20 or 10."""
    calls = [(name, 900 if turn == 0 else 40 - 10 * n) for turn in range(3) for n, name in enumerate(NAMES)]
    return rocprofv3(
        tmp_path / "run", counted=[(launch(n, *call), {"SQ_INSTS": 5}) for n, call in enumerate(calls, 1)]
    )


@pytest.mark.slow
async def test_first_calls_are_left_out_everywhere(run):
    found = report(run, "--skip-first", "1")
    assert (found["selection"]["dispatches"], found["metrics"]["kernel.time"]["value"]) == (8, 25_000)
    assert report(run, "--skip-first", "1", "-d", "4-5")["selection"]["dispatches"] == 1
    assert (
        cli("diff", run, run, "--skip-first", "2", "--format", "json").json["kernels"][0]["base_ns"] == 40_000
    )
    assert wavescope.open(run).select(skip_first=1).kernel(1).mean_ns == 30_000
    assert "Skip fewer" in refusal(run, "--skip-first", "3")
    async with explorer(run) as ui:
        await ui.press("f")
        await ui.type("skip 1")
        assert "from call 2" in ui.text("header") and "40 µs" in ui.text("kernels")


def test_two_kernels_of_one_run_are_compared(run):
    (pair,) = cli("diff", run, "--pair", "0", "3", "--skip-first", "1", "--format", "json").json["kernels"]
    assert (pair["base"], pair["new"], pair["change_pct"]) == (NAMES[0], NAMES[3], -75)
    assert "--pair" in cli("diff", run).stderr


def test_a_plan_records_only_the_named_kernels(run):
    jobs = cli("plan", "--missing-from", run, "--set", "cause", "-k", "1", "2").json["jobs"]
    (pattern,) = {job["kernel_include_regex"] for job in jobs}
    assert [bool(re.search(pattern, name)) for name in NAMES] == [False, True, True, False]
    assert cli("plan", "-k", "copy").status == 2


@pytest.mark.parametrize("table", ["dispatches", "roofline", "spread"])
def test_a_text_table_fits_the_terminal_and_loses_no_column(table):
    text = cli("report", "--demo", "--table", table, columns=60).stdout
    names = cli("report", "--demo", "--table", table, "--format", "markdown").stdout.splitlines()[0]
    assert max(map(len, text.splitlines())) <= 60
    assert set(re.findall(r"\w+", names.replace("\\", ""))) <= set(text.split())


def test_each_panel_of_a_wide_table_names_its_rows_ranks(tmp_path):
    for rank in range(2):
        write_wide(make_run(), tmp_path / str(rank))
    panels = cli("report", tmp_path, "--table", "dispatches", columns=80).stdout.split("\n\n")
    assert len(panels) > 1 and all(panel.split()[:2] == ["rank", "id"] for panel in panels)
