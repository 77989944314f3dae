"""A table of many blocks, in which a later block may be written differently from the first."""

import pytest
from support.reading import read, report

from wavescope.metrics.readers.parsing import blocks, cells

HEADER = "Kind,Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp,VGPR_Count\n"
CLOCK, CALLS = 2**60, 60


def write(folder, odd_row):
    rows = [
        f"K,Agent 1,1,{n + 1},k{n % 2}.kd,{CLOCK + 100 * n},{CLOCK + 100 * n + 7},8" for n in range(CALLS)
    ]
    rows[40] = odd_row.format(start=CLOCK + 4000, end=CLOCK + 4007)
    (folder / "1_kernel_trace.csv").write_text(HEADER + "\n".join(rows) + "\n")
    return folder


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 500)
    monkeypatch.setattr(cells, "_FEW_ROWS", 3)


@pytest.mark.parametrize(
    ("row", "queue"),
    [
        ("K,Agent 1,70000,41,k0,{start},{end},8", 70_000),
        ("K,Agent 1,1.0,41.0,k0.kd,{start}.0,{end}.0,8.0", 1),
        ("K, agent 1 ,lost,41, k0.kd ,{start} ,{end},8 ", None),
    ],
)
def test_blocks_agree_to_the_nanosecond(tmp_path, row, queue):
    table = read(write(tmp_path, row)).dispatches
    assert table["start"].to_list() == [CLOCK + 100 * n for n in range(CALLS)]
    assert table["name"].to_list() == ["k0", "k1"] * (CALLS // 2)
    assert table.select("gpu", "ns", "vgprs").unique().rows() == [(1, 7, 8)]
    assert table["queue"].to_list() == [1] * 40 + [queue] + [1] * 19


def test_the_spread_of_a_launch_fact_counts_every_call(tmp_path):
    vgprs = report(write(tmp_path, "K,Agent 1,1,41,k0,{start},{end},68"))["metrics"]["launch.vgprs"]
    assert (vgprs["min"], vgprs["mean"], vgprs["max"]) == (8, pytest.approx(9), 68)
