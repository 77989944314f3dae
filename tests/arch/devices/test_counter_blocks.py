import csv

import pytest

from wavescope.arch.devices.counters import block_of, blocks, composites, event_of


def test_the_gfx9_table_is_whole(shared):
    with (shared / "reference/gfx9-blocks.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    ours = blocks("gfx942")
    assert list(ours) == [row["block"] for row in rows]
    for row in rows:
        block = ours[row["block"]]
        figures = (block.registers, block.instances, block.max_instances, block.highest_event)
        cells = [row[column] for column in ("registers", "instances", "max_instances", "max_event")]
        assert figures == tuple(int(cell.split()[-1].strip(")")) if cell else None for cell in cells)
        streaming = "{} {}".format(*block.streaming).replace("se", "per SE") if block.streaming else ""
        assert streaming == (row["streaming_id"] or "")


def test_a_chips_own_figure_wins():
    assert [blocks(arch)["TCC"].instances for arch in ("gfx908", "gfx90a", "gfx940", "gfx950")] == [
        32,
        32,
        16,
        16,
    ]
    assert [blocks(arch)["MC_VM_L2"].registers for arch in ("gfx90a", "gfx942")] == [8, 16]
    assert [blocks(arch)["TCP"].registers for arch in ("gfx942", "gfx1151", "gfx1250")] == [4, 4, 8]
    assert "TCC" not in blocks("gfx1151")
    assert blocks("gfx906") == blocks(None) == {}


@pytest.mark.parametrize(
    ("counter", "block", "event"),
    [
        ("TCP_TCC_READ_REQ_sum", "TCP", "TCP_TCC_READ_REQ"),
        ("TCC_HIT[127]", "TCC", "TCC_HIT"),
        ("SQC_DCACHE_HITS", "SQ", "SQC_DCACHE_HITS"),
        ("SQ_LEVEL_WAVES_ACCUM", "SQ", "SQ_LEVEL_WAVES"),
        ("SQ_LEVEL_WAVES_ACCUM_sum", "SQ", "SQ_LEVEL_WAVES"),
        ("SQ_ACCUM_PREV_HIRES", "SQ", "SQ_ACCUM_PREV_HIRES"),
        ("TA_BUSY_avr", "TA", "TA_TA_BUSY"),
        ("TCC_WRREQ_STALL_max", "TCC", "TCC_EA0_WRREQ_STALL"),
        ("GC_EA_SE_REQ_sum", "GC_EA_SE", "GC_EA_SE_REQ"),
        ("TX_REQ", "TCP", "TX_REQ"),
        ("FETCH_SIZE", None, "FETCH_SIZE"),
        ("SQ", None, "SQ"),
    ],
)
def test_names_lead_to_blocks_and_events(counter, block, event):
    assert (block_of(counter), event_of(counter)) == (block, event)


def test_irregular_events_are_spelt_for_the_chip():
    assert event_of("TCC_WRREQ_STALL_max", "gfx90a") == "TCC_EA_WRREQ_STALL"


def test_percentages_and_means_are_never_summed():
    assert not composites()["FETCH_SIZE"].ratio
    assert all(each.ratio for each in composites().values() if each.unit == "%" or "/" in each.unit)
