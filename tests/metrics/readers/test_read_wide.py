"""The wide layout as profilers write it, faults included."""

import errno
import gzip
from dataclasses import replace
from pathlib import Path

import pytest
from pytest import approx
from support.cli import cli
from support.reading import assert_holds, codes, column, read, refusal, report
from support.runs import COUNTERS, GATHER, SCALE, make_run, wide_tables, write_tables, write_wide

from wavescope.arch.errors import InputError
from wavescope.metrics.checks import check_rank
from wavescope.metrics.readers.parsing import blocks, limits

MAIN, LEVEL, SYSTEM = "pmc_perf.csv", "SQ_LEVEL_WAVES.csv", "sysinfo.csv"
HIT_RATE, READS, OCCUPANCY = "l2.hit_rate", "fabric.read_bandwidth", "wave.occupancy"


@pytest.fixture
def tables():
    return wide_tables(make_run())


def values(document, *keys):
    return [document["metrics"][key]["value"] for key in keys]


def without(rows, *names):
    return [{name: cell for name, cell in row.items() if name not in names} for row in rows]


def rewrite(path, change):
    path.write_text(change(path.read_text()))


@pytest.mark.parametrize("seed", range(3))
def test_a_run_is_read_exactly(tmp_path, seed):
    run = make_run(calls=20, seed=seed, noise=0.3)
    for path in (write_wide(run, tmp_path), tmp_path / MAIN):
        assert_holds(loaded := read(path), run)
        assert loaded.notices == []


def test_a_clean_report(tmp_path, tables):
    write_tables(tables, tmp_path)
    scale, gather = (report(tmp_path, "-k", name) for name in ("scale", "gather"))
    assert values(scale, HIT_RATE, READS, OCCUPANCY) == approx([40, 712, 3000])
    assert values(gather, HIT_RATE, READS, OCCUPANCY) == approx([80, 240, 500])
    assert [kernel["total_ns"] for kernel in scale["kernels"]] == [240_000, 120_000]
    assert (scale["profile"]["format"], scale["device"]["model"], scale["codes"]) == ("wide", "MI300X", [])


def test_blocks_may_end_anywhere(tmp_path, monkeypatch):
    run = make_run([SCALE, replace(GATHER, name='two\nlines, "quoted"')], noise=0.3)
    write_wide(run, tmp_path)
    for size in (50, 170, 400):
        monkeypatch.setattr(blocks, "_BLOCK_BYTES", size)
        assert_holds(read(tmp_path), run)


def test_an_empty_column_costs_only_its_metrics(tmp_path, tables):
    tables[MAIN] = [row | {"TCC_MISS_sum": None} for row in tables[MAIN]]
    found = report(write_tables(tables, tmp_path), "-k", "scale")
    assert values(found, HIT_RATE, READS) == [None, approx(712)]
    assert "TCC_MISS_sum" in found["metrics"][HIT_RATE]["unavailable"]


@pytest.mark.parametrize("nothing", ["", "NaN", "nan", "inf", "N/A"])
def test_a_row_without_counters_keeps_its_time(tmp_path, tables, nothing):
    tables[MAIN][0].update(dict.fromkeys(COUNTERS[:-1], nothing))
    found = report(write_tables(tables, tmp_path), "-k", "scale")
    assert values(found, HIT_RATE, READS) == approx([40, 712])
    assert found["kernels"][0]["total_ns"] == 240_000
    assert column(read(tmp_path), "SQ_WAVES")[:3] == [None, 1024, 8192]


def test_without_timestamps_only_rates_are_unknown(tmp_path, tables):
    tables[MAIN] = without(tables[MAIN], "Start_Timestamp", "End_Timestamp")
    found = report(write_tables(tables, tmp_path), "-k", "scale")
    assert values(found, HIT_RATE, READS) == [approx(40), None]
    assert (found["kernels"][0]["total_ns"], found["codes"]) == (None, ["no-durations"])


@pytest.mark.parametrize(
    ("start", "end", "ns"),
    [
        ("1248227792617386.5", "1248227792697387.0", 80_000.5),
        ("13386742234691895.0", "13386742234691902.0", 7),
        (0, 80_000, 80_000),
        (500, 500, None),
        (500, 400, None),
        (None, 400, None),
        (0, 13386742234691895, None),
    ],
)
def test_durations(tmp_path, tables, start, end, ns):
    tables[MAIN][0].update(Start_Timestamp=start, End_Timestamp=end)
    assert read(write_tables(tables, tmp_path)).dispatches["ns"].to_list()[:2] == [ns, 40_000]


def test_dispatches_are_selected_by_their_own_ids(tmp_path):
    run = make_run()
    for dispatch in run.dispatches:
        dispatch.id = 10 * dispatch.id + 10
    write_wide(run, tmp_path)
    assert values(report(tmp_path, "-d", 20), HIT_RATE) == approx([80])
    assert report(tmp_path, "-d", "10-30")["selection"]["dispatches"] == 3
    assert "10, 20" in refusal(tmp_path, "-d", 1)


def test_a_short_level_file_is_matched_by_kernel(tmp_path, tables):
    del tables[LEVEL][1]
    write_tables(tables, tmp_path)
    for kernel, waves in (("scale", 3000), ("gather", 500)):
        found = report(tmp_path, "-k", kernel)
        assert (values(found, OCCUPANCY), found["codes"]) == (approx([waves]), ["unmatched-dispatches"])


def test_a_level_file_may_launch_in_another_order(tmp_path):
    run = make_run(noise=0.3)
    tables = wide_tables(run)
    rows = sorted(tables[LEVEL], key=lambda row: row["Kernel_Name"], reverse=True)
    tables[LEVEL] = [row | {"Dispatch_ID": index} for index, row in enumerate(rows)]
    assert_holds(loaded := read(write_tables(tables, tmp_path)), run)
    assert loaded.notices == []


def test_a_level_file_only_fills_gaps(tmp_path, tables):
    tables[MAIN] = [row | {"SQ_ACCUM_PREV_HIRES": 1} for row in tables[MAIN]]
    tables[LEVEL] = [row | {"SQ_WAVES": 1, "SQ_CYCLES": 7, "End_Timestamp": 1} for row in tables[LEVEL]]
    assert_holds(loaded := read(write_tables(tables, tmp_path)), make_run())
    assert column(loaded, "SQ_CYCLES") == [7] * 6
    assert "SQ_ACCUM_PREV_HIRES" not in check_rank(loaded).counters.names


@pytest.mark.parametrize("name", [LEVEL, SYSTEM])
@pytest.mark.parametrize("content", [b"", b"\0\1\2", b"not a table\n"])
def test_a_damaged_side_file_is_a_warning(tmp_path, tables, name, content):
    (write_tables(tables, tmp_path) / name).write_bytes(content)
    loaded = read(tmp_path)
    assert (codes(loaded), loaded.dispatches.height) == (["damaged-file"], 6)
    assert name in loaded.notices[0].message


def test_parts_above_their_total_are_not_hidden(tmp_path):
    counters = SCALE.counters | {"TCC_BUBBLE_sum": 600_000, "TCC_EA0_RDREQ_DRAM_sum": 750_000}
    found = report(write_wide(make_run([replace(SCALE, counters=counters)]), tmp_path))
    assert values(found, "fabric.reads_64b", "fabric.hbm_read_share") == approx([0, 150])
    assert "inconsistent-counters" in found["codes"]


def test_half_a_gpu_has_half_the_bandwidth(tmp_path, tables):
    tables[SYSTEM][0].update(compute_partition="DPX", memory_partition="NPS2", cu_per_gpu=152, se_per_gpu=16)
    found = report(write_tables(tables, tmp_path))
    assert (found["device"]["xcds"], found["device"]["hbm_peak"]) == (4, approx(1.3 * 32 * 64))
    assert "device-corrected" in found["codes"]


def test_a_table_pasted_from_a_web_page(tmp_path, tables):
    rows = [tables[MAIN][0].keys(), *(row.values() for row in tables[MAIN])]
    lines = ["\t".join(map(str, [number, *row])) for number, row in enumerate(rows, 1)]
    (path := tmp_path / "pasted.txt").write_text("\n".join(["runs/solver/pmc_perf.csv", "", *lines, ""]))
    assert values(report(path, "--device", "mi300a", "-k", "scale"), HIT_RATE, READS) == approx([40, 712])
    found = report(path, "-k", "scale")
    assert (values(found, "counter.SQ_WAVES"), found["codes"]) == ([8192], ["unknown-device"])


def test_kernel_names_stay_text(tmp_path):
    names = ["[bold]k[/]", "=2*3", "\x1b[31mred", "ядро_核", 'say "hi", twice', "#pragma", "123", "NaN", "-"]
    run = make_run([replace(SCALE, name=name) for name in names], calls=1)
    for separator in ";,":
        assert_holds(read(write_wide(run, tmp_path, delimiter=separator)), run)
    assert len({kernel["label"] for kernel in report(tmp_path)["kernels"]}) == len(names)
    status, text, _ = cli("report", tmp_path, "--list-stats")
    assert status == 0 and "[bold]k[/]" in text and "\x1b" not in text


@pytest.mark.parametrize("suffix", [".kd", " [clone .kd]", " (.kd)"])
def test_the_descriptor_suffix_is_dropped(tmp_path, tables, suffix):
    tables[MAIN] = [row | {"Kernel_Name": row["Kernel_Name"] + suffix} for row in tables[MAIN]]
    assert_holds(read(write_tables(tables, tmp_path)), make_run())


def test_join_debris_is_no_counter(tmp_path, tables):
    debris = dict.fromkeys(["wave_size_1", "Wave_Size_2", "Correlation_ID_3", "Kernel_ID_1"], 64)
    debris |= {"obj_1": "0x7f00", "XCC_Index": 0, "XCC_Index_4": 0, "SQ_WAVES_1": 1, "TCC_HIT_sum_2": 1}
    real = {"SQC_DCACHE_REQ_READ_1": 5, "SQC_DCACHE_REQ_READ_16": 6, "TCC_HIT[10]": 7}
    tables[MAIN] = [row | debris | real for row in tables[MAIN]]
    assert_holds(loaded := read(write_tables(tables, tmp_path)), make_run())
    assert set(loaded.counters.names) == {*COUNTERS, *real, "SQ_LEVEL_WAVES"}
    assert loaded.counters.fetch(list(real)).to_dicts() == [real] * 6


def test_a_file_that_changes_while_open_is_noticed(tmp_path, tables):
    tables[MAIN] = [row | {"TCC_HIT[0]": 1} for row in tables[MAIN]]
    loaded = read(write_tables(tables, tmp_path))
    write_tables({MAIN: tables[MAIN][:2]}, tmp_path)
    with pytest.raises(InputError, match="changed since"):
        column(loaded, "TCC_HIT[0]")


@pytest.mark.parametrize("typed", ["./a --n 1,2,3", './a -c "x, y"', "sh -c 'a\nb, c'", './a "open'])
@pytest.mark.parametrize("written", [lambda text: text.replace('"', '""'), str], ids=["escaped", "raw"])
def test_the_recorded_command_does_not_shift_the_device(tmp_path, tables, typed, written):
    write_tables(tables, tmp_path)
    rewrite(tmp_path / SYSTEM, lambda text: text.replace("./solver --steps 3", f'"{written(typed)}"'))
    system = (loaded := read(tmp_path)).system
    assert system["command"].replace('"', "") == typed.replace('"', "")
    assert (system["cu_per_gpu"], system["num_xcd"]) == ("304", "8")
    assert loaded.notices == []


def test_names_without_values_are_dropped_if_they_are_bookkeeping(tmp_path, tables):
    tables[MAIN] = without(tables[MAIN], *COUNTERS)
    rewrite(write_tables(tables, tmp_path) / MAIN, lambda text: text.replace("\n", ",Correlation_ID\n", 1))
    assert read(tmp_path).dispatches["ns"].to_list() == [80_000, 40_000] * 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",1024,", ",", "1 of its records that have too few or too many values"),
        (",1024,", ",1024,5,", "1 of its records that have too few or too many values"),
        (",1024,", ",many,", "1 of its cells that hold no valid number, under SQ_WAVES"),
        (",8192,", ",#REF!,", "1 of its cells that hold no valid number, under SQ_WAVES"),
        ("\n1,2,", "\n#REF!,2,", "1 of its records that have no id under Dispatch_ID"),
        ("\n1,2,", "\n,2,", "1 of its records that have no id under Dispatch_ID"),
        ("\n1,2,", "\n1,left,", "1 of its records that have no id under GPU_ID"),
    ],
)
def test_values_that_fit_no_column_are_counted(tmp_path, tables, old, new, message):
    rewrite(write_tables(tables, tmp_path) / MAIN, lambda text: text.replace(old, new, 1))
    assert message in (loaded := read(tmp_path)).notices[0].message
    assert loaded.dispatches.height == (6 if "cells" in message else 5)


def test_a_header_that_fits_no_row_is_refused(tmp_path, tables):
    rewrite(write_tables(tables, tmp_path) / MAIN, lambda text: text.replace("SQ_WAVES", "A_B,SQ_WAVES", 1))
    assert "line 2: the row has 20 values but the header has 21" in refusal(tmp_path)


@pytest.mark.parametrize(("lost", "last"), [(1, [500_000, 100_000]), (3, [500_000, None]), (30, [500_000])])
def test_a_file_cut_short_gives_no_half_number(tmp_path, tables, lost, last):
    rewrite(write_tables(tables, tmp_path) / MAIN, lambda text: text[:-lost])
    assert column(loaded := read(tmp_path), "TCC_EA0_RDREQ_DRAM_sum")[4:] == last
    assert ("damaged-file" in codes(loaded)) == (lost > 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no pmc_perf.csv"),
        (b"", "is empty"),
        (b"Dispatch_ID,Kernel_Name\n", "captured nothing"),
        (b"Dispatch_ID,Kernel_Name\n\n,\n", "captured nothing"),
        (b"city,people\nLyon,5\n", "not a profile"),
        ("Dispatch_ID,Kernel_Name\n0,k\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_what_is_no_profile_is_refused(tmp_path, content, message):
    if content is not None:
        (tmp_path / MAIN).write_bytes(content)
    assert message in refusal(tmp_path)


def test_missing_and_unreadable_files(tmp_path, tables, monkeypatch):
    assert "does not exist" in refusal(tmp_path / "absent")
    write_tables(tables, tmp_path)
    real_open = Path.open

    # File modes do not stop root, who runs tests in containers.
    def guarded(path, *arguments, **options):
        if path.name == MAIN:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", guarded)
    assert f"{MAIN}: Permission denied" in refusal(tmp_path)


def test_compressed_tables(tmp_path, tables):
    plain = write_tables(tables, tmp_path) / MAIN
    (packed := tmp_path / f"{MAIN}.gz").write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    assert_holds(read(tmp_path), make_run())
    packed.write_bytes(packed.read_bytes()[:-40])
    assert "cut short" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (MAIN, lambda: b"Index,KernelName\n0," + b"k" * (limits.NAME_CHARACTERS + 1) + b"\n", "kernel name"),
        (MAIN, lambda: b"Index,KernelName" + b",c" * limits.COLUMNS + b"\n0,k\n", "columns"),
        (MAIN, lambda: b"x" * (limits.LINE_BYTES + 1), "line longer"),
        (f"{MAIN}.gz", lambda: gzip.compress(b"Index,KernelName\n" + b"0,k\n" * 300_000), "unpacks"),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", 2**20)
    (tmp_path / name).write_bytes(content())
    assert message in (said := refusal(tmp_path)) and "limit" in said
