"""Timestamps, queues, streams, correlation ids and wave sizes reach the dispatch table."""

import pytest
from support import rocprofv3 as v3
from support.layouts import LAYOUTS, wide_pass_tables, write
from support.reading import assert_holds, read
from support.runs import make_run

RUN = make_run(noise=0.3)
COLUMNS = ("start", "end", "queue", "stream", "correlation", "wave_lanes")


def with_cells(tables, **cells):
    """The tables, with these cells in each row that has a timestamp."""

    def has_times(row):
        return {"start_timestamp", "beginns"} & set(map(str.lower, row))

    return {name: [row | cells if has_times(row) else row for row in rows] for name, rows in tables.items()}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.slow
def test_a_workload_keeps_those_of_its_first_pass(tmp_path, layout):
    tables = with_cells(LAYOUTS[layout](RUN), Queue_ID=3, Wave_Size=32)
    dispatches = read(write(tables, tmp_path)).dispatches
    assert dispatches.select("start", "end", "queue", "stream", "wave_lanes").rows() == [
        (d.start, d.end, 3, None, 32) for d in RUN.dispatches
    ]


@pytest.mark.parametrize("writer", v3.WRITERS.values(), ids=v3.WRITERS)
def test_rocprofv3_keeps_them_to_the_nanosecond(tmp_path, writer):
    run = v3.moved(RUN, 2**60 + 1)
    writer(run, tmp_path / "out")
    assert read(tmp_path).dispatches.select(COLUMNS).rows() == [
        (d.start, d.end, 1, 5, 3 * d.id + 40, None) for d in run.dispatches
    ]


@pytest.mark.parametrize(("cell", "queue"), [("0x7f00", None), ("", None), (2**64 - 1, None), ("3.0", 3)])
def test_an_odd_queue_costs_nothing_else(tmp_path, cell, queue):
    loaded = read(write(with_cells(wide_pass_tables(RUN), Queue_ID=cell), tmp_path))
    assert_holds(loaded, RUN)
    assert (set(loaded.dispatches["queue"]), loaded.notices) == ({queue}, [])


@pytest.mark.parametrize("cell", [0, "1.23E+15"])
def test_timestamps_that_were_not_taken_or_were_rounded_are_null(tmp_path, cell):
    tables = with_cells(wide_pass_tables(RUN), Start_Timestamp=cell, End_Timestamp=cell)
    assert read(write(tables, tmp_path)).dispatches.select("start", "end").unique().rows() == [(None, None)]
