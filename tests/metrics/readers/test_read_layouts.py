"""Every layout of Omniperf and rocprof-compute gives the same run, faults included."""

import random

import pytest
from pytest import approx
from support.cli import cli
from support.layouts import LAYOUTS, long_tables, per_pass_tables, wide_pass_tables, write
from support.reading import assert_holds, codes, column, read, refusal, report
from support.runs import PASSES, SCALE, make_run, wide_tables

from wavescope.metrics.opening import locate
from wavescope.metrics.readers.parsing import blocks, delimited

RUN = make_run(noise=0.3)
FIRST, SECOND = "results_pmc_perf_0.csv.gz", "results_pmc_perf_1.csv.gz"
READS = "TCC_EA0_RDREQ_sum"


def measured(run, counter):
    return [dispatch.counters[counter] for dispatch in run.dispatches]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.slow
def test_order_carries_no_meaning(tmp_path, monkeypatch, layout, seed):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 2000)
    rng, run = random.Random(seed), make_run(calls=4, seed=seed, noise=0.3)
    tables = {}
    for name, rows in LAYOUTS[layout](run).items():
        names = rng.sample(list(rows[0]), len(rows[0]))
        tables[name] = [{key: row[key] for key in names} for row in rng.sample(rows, len(rows))]
    assert_holds(loaded := read(write(tables, tmp_path)), run)
    (source,) = locate(tmp_path).sources
    assert (source.format, set(source.files), loaded.notices) == (layout, set(tmp_path.iterdir()), [])
    assert_holds(source.read(lambda name: False), run)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.slow
def test_damage_gives_a_result_or_a_message(tmp_path, layout, seed):
    rng = random.Random(seed)
    path = rng.choice(sorted(write(LAYOUTS[layout](RUN), tmp_path).iterdir()))
    content = path.read_bytes()
    at = rng.randrange(len(content))
    path.write_bytes(
        content[:at] + rng.choice([b"", *(x + content[at + 9 :] for x in (b'"', b",", b"\xff"))])
    )
    status, out, err = cli("report", tmp_path)
    assert (status == 0 and out) or (status == 2 and err)


@pytest.mark.parametrize("kept", [0, 30, -20])
def test_a_killed_pass_costs_only_itself(tmp_path, kept):
    path = write(per_pass_tables(RUN), tmp_path) / FIRST
    path.write_bytes(path.read_bytes()[:kept])
    loaded = read(tmp_path)
    assert (column(loaded, READS), codes(loaded)) == (measured(RUN, READS), ["damaged-file"])
    assert "SQ_WAVES" not in loaded.counters.names


@pytest.mark.parametrize("passes", [per_pass_tables, wide_pass_tables])
def test_a_stale_merged_file_yields_to_the_passes(tmp_path, passes):
    write(passes(RUN), tmp_path)
    assert_holds(read(write(wide_tables(make_run(seed=5, noise=0.2)), tmp_path)), RUN)


@pytest.mark.parametrize("layout", ["wide-passes", "long", "per-pass"])
def test_a_row_lost_in_the_middle_shifts_nothing(tmp_path, layout):
    run = make_run([SCALE], calls=5, noise=0.3)

    def lost(row):
        return row.get("Dispatch_ID") == 2 and (READS in row or row.get("Counter_Name") in PASSES[1])

    tables = {name: [row for row in rows if not lost(row)] for name, rows in LAYOUTS[layout](run).items()}
    loaded, expected = read(write(tables, tmp_path)), measured(run, READS)
    expected[2] = None
    assert (column(loaded, READS), codes(loaded)) == (expected, ["unmatched-dispatches"])


def test_stacked_passes_may_launch_in_another_order(tmp_path):
    tables = long_tables(RUN)
    for row in tables["pmc_perf.csv"]:
        row["Dispatch_ID"] ^= row["Counter_Name"] in PASSES[1]
    assert_holds(read(write(tables, tmp_path)), RUN)


@pytest.mark.parametrize("spelled", ["Agent {}".format, lambda gpu: f"GPU {gpu - 2}"])
def test_gpus_are_paired_however_they_are_numbered(tmp_path, spelled):
    run = make_run([SCALE], calls=4, noise=0.3)
    for dispatch in run.dispatches:
        dispatch.gpu = 2 + dispatch.id % 2
    tables = per_pass_tables(run)
    for row in tables[SECOND]:
        row.update(GPU_ID=spelled(row["GPU_ID"]), Dispatch_ID=row["Dispatch_ID"] ^ 1)
    assert_holds(read(write(tables, tmp_path)), run)


def test_a_dispatch_without_values_keeps_its_median_time(tmp_path):
    tables = per_pass_tables(RUN)
    for row in tables[FIRST][:4]:
        row.update(Counter_Value="NaN", End_Timestamp=row["End_Timestamp"] + 10**6)
    loaded, first = read(write(tables, tmp_path)), RUN.dispatches[0]
    assert column(loaded, "SQ_WAVES") == [None, *measured(RUN, "SQ_WAVES")[1:]]
    assert loaded.dispatches["ns"][0] == first.end - first.start


def test_the_accumulator_is_named_after_its_file(tmp_path):
    tables = per_pass_tables(RUN)
    rows = tables.pop("results_pmc_perf_2.csv.gz")
    tables["results_SQ_LEVEL_WAVES.csv"] = [row | {"Counter_Name": "SQ_ACCUM_PREV_HIRES"} for row in rows]
    assert_holds(read(write(tables, tmp_path) / FIRST), RUN)


def test_multiplexed_counters_are_not_filled_in(tmp_path):
    run = make_run([SCALE], calls=4)
    for dispatch in run.dispatches:
        del dispatch.counters["TCC_HIT_sum" if dispatch.id % 2 else "TCC_MISS_sum"]
    write(per_pass_tables(run, [run.counter_names]), tmp_path)
    assert column(read(tmp_path), "TCC_HIT_sum") == [400_000, None] * 2
    assert report(tmp_path)["metrics"]["l2.hit_rate"]["value"] == approx(40)


def test_an_empty_last_cell_or_open_end_keeps_to_the_quick_path(tmp_path, monkeypatch):
    run = make_run(calls=200)
    run.dispatches[3].counters[PASSES[1][-1]] = None
    path = write(wide_tables(run), tmp_path) / "pmc_perf.csv"
    path.write_bytes(path.read_bytes().rstrip())
    convert, slow = delimited._convert, []
    monkeypatch.setattr(delimited, "_convert", lambda *given: slow.extend(given[2]) or convert(*given))
    assert_holds(read(tmp_path), run)
    assert [line for line, _ in slow] == list(range(302, 402))


@pytest.mark.parametrize("lost", ["Counter_Name", "Counter_Value"])
def test_a_long_table_needs_names_and_values(tmp_path, lost):
    tables = long_tables(RUN)
    for row in tables["pmc_perf.csv"]:
        del row[lost]
    assert f"no {lost} column" in refusal(write(tables, tmp_path))
