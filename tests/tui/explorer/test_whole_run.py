"""A trace in the explorer: from the whole run, through groups and the timeline, to a kernel."""

import pytest
from support.explorer import explorer
from support.traces import SECRET, training, write_torch


@pytest.fixture
def trace(tmp_path):
    return write_torch(tmp_path / "a.json", training())


async def test_a_trace_opens_on_the_whole_run(trace):
    async with explorer(trace) as driver:
        assert "The GPU is idle for 49% of the time" in driver.page()
        await driver.press("i")
        assert SECRET not in driver.page()


async def test_choosing_an_operator_scopes_the_kernels_and_escape_undoes_it(trace):
    async with explorer(trace) as driver:
        await driver.press("O", "enter")
        assert driver.place == ("profile", "Kernels") and driver.labels == ["gemm"]
        await driver.press("escape")
        assert driver.place == ("profile", "Operators") and len(driver.labels) == 2


async def test_the_timeline_finds_a_gap_and_a_call_and_says_who_launched_it(trace):
    async with explorer(trace) as driver:
        await driver.press("t", "]")
        assert "the host launches work late" in driver.page()
        await driver.press(".")
        assert "forward › aten::mm › hipLaunchKernel" in driver.page()
