"""Files as people and spreadsheets save them: the same run, or a message that names the cause."""

import csv
import re
from dataclasses import replace

import pytest
from support.reading import assert_holds, codes, column, read, refusal
from support.runs import SCALE, make_run, wide_tables, write_tables, write_wide

MAIN = "pmc_perf.csv"
RUN = make_run(noise=0.3)


def assert_same(folder):
    assert_holds(loaded := read(folder), RUN)
    assert loaded.notices == []
    facts = [loaded.system[name] for name in ("gpu_arch", "cu_per_gpu", "max_sclk", "num_memory_channels")]
    assert [facts[0], *map(float, facts[1:])] == ["gfx942", 304, 2100, 128]


def in_header(change):
    return lambda text: re.sub(".*", lambda line: change(line[0]), text, count=1)


EDITS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "totals": lambda text: text + "Total" + ",1" * text.partition("\n")[0].count(",") + "\n",
    "empty lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "empty rows": lambda text: text.replace("\n", "\n,,,,\n"),
    "title": lambda text: "Solver, second try\nKernel_Name is demangled\n\n" + text,
    "separator hint": lambda text: "sep=,\n" + text,
    "comments": lambda text: "# from the cluster\n" + text + "# checked, twice\n",
    "header again": lambda text: text + text.partition("\n")[0] + "\n",
    "trailing separators": lambda text: text.replace("\n", ",,\n"),
    "lower case": in_header(str.lower),
    "upper case": in_header(str.upper),
    "spaces for underscores": in_header(lambda line: line.replace("_", " ").title()),
    "padded names": in_header(lambda line: line.replace(",", " , ")),
}


@pytest.mark.parametrize("edit", EDITS)
def test_edited_text(tmp_path, edit):
    for path in write_wide(RUN, tmp_path).iterdir():
        path.write_bytes(EDITS[edit](path.read_text()).encode())
    assert_same(tmp_path)


@pytest.mark.parametrize("delimiter", ",\t;|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_separators_and_quotes(tmp_path, delimiter, quoting):
    assert_same(write_wide(RUN, tmp_path, delimiter=delimiter, quoting=quoting))


FORMATS = {
    "decimal point": "{}.0".format,
    "decimal comma": "{},00".format,
    "thousands": "{:,}".format,
    "thousands by points": lambda number: f"{number:,}".replace(",", "."),
    "thousands by spaces": lambda number: f"{number:,}".replace(",", "\u202f"),
    "both marks": lambda number: f"{number:,}".replace(",", ".") + ",0",
    "padded": " {} ".format,
    "scientific": lambda number: f"{number:.12E}" if number < 10**12 else number,
}


@pytest.mark.parametrize("style", FORMATS)
@pytest.mark.parametrize("delimiter", ",;")
def test_number_formats(tmp_path, style, delimiter):
    tables = {
        name: [{k: FORMATS[style](v) if isinstance(v, int) else v for k, v in row.items()} for row in rows]
        for name, rows in wide_tables(RUN).items()
    }
    assert_same(write_tables(tables, tmp_path, delimiter=delimiter))


def test_no_final_line_break(tmp_path):
    for path in write_wide(run := make_run(), tmp_path).iterdir():
        path.write_text(path.read_text().rstrip())
    assert_holds(loaded := read(tmp_path), run)
    assert loaded.notices == []


@pytest.mark.parametrize("start", ["Total", "#6"])
def test_counters_read_later_skip_the_same_remarks(tmp_path, start):
    rows = [row | {"TCC_HIT[0]": 7} for row in wide_tables(RUN)[MAIN]]
    write_tables({MAIN: [*rows, rows[0] | {"Dispatch_ID": start}]}, tmp_path)
    assert column(read(tmp_path), "TCC_HIT[0]") == [7] * 6


def test_a_kernel_may_be_called_like_a_remark(tmp_path):
    run = make_run([replace(SCALE, name=name) for name in ("sum", "Total", "#1")])
    tables = wide_tables(run)
    tables[MAIN] = [{"Kernel_Name": None} | row for row in tables[MAIN]]
    assert_holds(read(write_tables(tables, tmp_path, delimiter=";")), run)


def test_a_users_own_counter_is_told_from_notes(tmp_path):
    tables = wide_tables(RUN)
    tables[MAIN] = [row | {"MyRatio": "0,5", "Run number": 2, "Notes": None} for row in tables[MAIN]]
    loaded = read(write_tables(tables, tmp_path, delimiter=";"))
    assert set(loaded.counters.names) - {*RUN.counter_names, "SQ_LEVEL_WAVES"} == {"MyRatio"}
    assert column(loaded, "MyRatio") == [0.5] * 6


def test_a_mark_that_reads_both_ways_needs_proof(tmp_path):
    tables = wide_tables(RUN)
    tables[MAIN][1]["SQ_WAVES"] = "1,024"
    message = refusal(write_tables(tables, tmp_path, delimiter=";"))
    assert "line 3, column SQ_WAVES: '1,024'" in message and "thousands" in message
    for proof, value in (("0,5", 1.024), ("1,000,000", 1024)):
        tables[MAIN][4]["TCC_HIT_sum"] = proof
        assert column(read(write_tables(tables, tmp_path, delimiter=";")), "SQ_WAVES")[1] == value


def test_timestamps_that_a_spreadsheet_rounded_give_no_durations(tmp_path):
    tables = wide_tables(RUN)
    for row in tables[MAIN]:
        row.update({name: f"{row[name]:.11E}" for name in ("Start_Timestamp", "End_Timestamp")})
    loaded = read(write_tables(tables, tmp_path))
    assert (loaded.dispatches["ns"].to_list(), codes(loaded)) == ([None] * 6, ["rounded-timestamps"])


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows[::-1],
        lambda rows: [dict(reversed(row.items())) for row in rows],
        lambda rows: [{"": index} | row for index, row in enumerate(rows)],
        lambda rows: [{"Index": index + 1} | row for index, row in enumerate(rows)],
        lambda rows: [row | {"Notes": "looks slow"} for row in rows],
        lambda rows: [row | {"my_notes": "looks slow"} for row in rows],
    ],
    ids=["sorted", "columns moved", "unnamed index", "named index", "notes", "notes named like a counter"],
)
def test_rearranged_tables(tmp_path, change):
    assert_same(write_tables({name: change(rows) for name, rows in wide_tables(RUN).items()}, tmp_path))


@pytest.mark.parametrize("folder", ["my runs", "run [1]", "a*b?{c}", "größe"])
def test_paths_are_not_patterns(tmp_path, folder):
    assert_same(write_wide(RUN, tmp_path / folder))


def test_file_names_in_another_case(tmp_path):
    assert_same(write_tables({name.swapcase(): rows for name, rows in wide_tables(RUN).items()}, tmp_path))
