"""One odd row of a table costs only that row, or one cell of it."""

import gzip
import random

import pytest

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.counters import long, wide
from wavescope.metrics.readers.formats.rocprofv3 import tables
from wavescope.metrics.readers.parsing import columns

FIELDS = "Dispatch_ID,GPU_ID,Grid_Size,Kernel_Name,Start_Timestamp,End_Timestamp"
COUNT = 12


def launch(n):
    return [str(n), "2", "256", f'"k{n}<a, b>"', str(10**12 + 1000 * n), str(10**12 + 1000 * n + 100 + n)]


def counted(n, instances):
    return [
        [*launch(n), name, str(n * scale / instances)] for name, scale in SCALES for _ in range(instances)
    ]


SCALES = [("SQ_WAVES", 10), ("GRBM_COUNT", 20)]
LAYOUTS = {
    "wide": (",SQ_WAVES,GRBM_COUNT", lambda n: [[*launch(n), str(10 * n), str(20 * n)]]),
    "long": (",Counter_Name,Counter_Value", lambda n: counted(n, 1)),
    "instances": (",Counter_Name,Counter_Value", lambda n: counted(n, 2)),
    "trace": ("", lambda n: [launch(n)]),
}
FAULTS = {
    "text": lambda row, at: [*row[:at], "oops", *row[at + 1 :]],
    "short": lambda row, at: row[:at] + row[at + 1 :],
    "long": lambda row, at: [*row[:at], "7", *row[at:]],
    "no id": lambda row, at: ["", *row[1:]],
    "open quote": lambda row, at: ['"' + row[0], *(cell.replace('"', "") for cell in row[1:])],
    "zeros": lambda row, at: [*row[:at], "\0\0", *row[at + 1 :]],
    "quote": lambda row, at: [*row[:at], '"x' + row[at], *row[at + 1 :]],
}


def rows_of(layout):
    return [row for n in range(1, COUNT + 1) for row in LAYOUTS[layout][1](n)]


def text_of(layout, rows):
    return "\n".join([FIELDS + LAYOUTS[layout][0], *map(",".join, rows), ""])


def read(path, layout, wanted):
    if layout == "wide":
        found, notices = wide.read_pass(columns.sniff(path), wanted)
    elif layout == "long":
        (found,), notices = long.read_long(columns.sniff(path), wanted)
    else:
        recording = tables.read(path, None, None, wanted)
        (found,), notices = recording.passes, recording.notices
    frame = found.dispatches["id", "ns"]
    if layout != "trace":
        frame = frame.hstack(found.counters.fetch(["SQ_WAVES", "GRBM_COUNT"]))
    return frame.sort("id").rows(), notices


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.slow
def test_one_odd_row(tmp_path, layout, fault):
    chance = random.Random(f"{layout} {fault}")
    for trial in range(8):
        rows = rows_of(layout)
        index = chance.randrange(len(rows)) if trial else 0
        victim, at = int(rows[index][0]), chance.choice([0, 1, 2, 4, 5, len(rows[0]) - 1])
        rows[index] = FAULTS[fault](rows[index], at)
        (path := tmp_path / f"{trial}.csv").write_text(text_of(layout, rows))
        found, notices = read(path, layout, lambda name: True)
        right = {n: (n, 100 + n, 10 * n, 20 * n)[: len(found[0])] for n in range(1, COUNT + 1)}
        assert [row for row in found if row[0] != victim] == [right[n] for n in right if n != victim]
        for row in found:
            assert all(value in (None, true) for value, true in zip(row, right[row[0]], strict=True))
        assert ["left out 1 of" in n.message for n in notices if n.code == "lost-records"] == [True]
        assert read(path, layout, lambda name: False)[0] == found


@pytest.mark.parametrize("layout", LAYOUTS)
def test_mostly_odd_rows_are_refused(tmp_path, layout):
    rows = rows_of(layout)
    (path := tmp_path / "a.csv").write_text(text_of(layout, rows[:2] + [row[:-1] for row in rows[2:]]))
    with pytest.raises(InputError, match=r"line 4: the row has \d values"):
        read(path, layout, lambda name: True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_numbers_as_pandas_saves_them(tmp_path, layout):
    rows = [[f"{cell}.0" if cell.isdecimal() else cell for cell in row] for row in rows_of(layout)]
    (saved := tmp_path / "a.csv").write_text(text_of(layout, rows))
    (clean := tmp_path / "b.csv").write_text(text_of(layout, rows_of(layout)))
    assert read(saved, layout, lambda name: True) == read(clean, layout, lambda name: True)


def test_a_cut_gzip_file_gives_its_first_rows(tmp_path):
    rows = [row for n in range(1, 5000) for row in LAYOUTS["wide"][1](n)]
    (path := tmp_path / "a.csv").write_bytes(gzip.compress(text_of("wide", rows).encode())[:-2000])
    found, (notice,) = read(path, "wide", lambda name: True)
    assert len(found) > 3000 and "cut short" in notice.message
    assert found == [(n, 100 + n, 10 * n, 20 * n) for n in range(1, len(found) + 1)]
