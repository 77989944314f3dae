"""The content of rocprofv3's CSV files, JSON and rocpd databases."""

import gzip
import json
import random
import sqlite3
from contextlib import closing

import pytest
from support import rocprofv3 as v3
from support.cli import cli
from support.reading import assert_holds, codes, column, read, refusal, report
from support.records import launch
from support.runs import GATHER, PASSES, SCALE, make_run, write_csv, write_wide

from wavescope.metrics.readers.formats.rocprofv3 import rocpd
from wavescope.metrics.readers.parsing import limits

each_format = pytest.mark.parametrize("write", v3.WRITERS.values(), ids=v3.WRITERS)
TIMES = ("Start_Timestamp", "End_Timestamp")


def values(path):
    return {key: metric["value"] for key, metric in report(path, "-b", "17", "7", "2")["metrics"].items()}


def listing(folder):
    return {
        file: (file.stat().st_mtime_ns, file.read_bytes()) for file in folder.rglob("*") if file.is_file()
    }


@each_format
def test_reads_a_process_in_an_awkward_read_only_folder(tmp_path, write):
    run, folder = make_run(noise=0.2), tmp_path / "a [1] b?c#d %20*"
    path = write(run, folder / "my out")
    before = listing(tmp_path)
    folder.chmod(0o555)
    try:
        for loaded in map(read, (folder, path)):
            assert_holds(loaded, run)
            assert loaded.dispatches.select("grid_x", "grid_y", "workgroup_y").row(0) == (1024, 512, 4)
            assert (loaded.system["gpu_arch"], loaded.system["cu_per_gpu"]) == ("gfx942", "304")
            assert loaded.notices == []
    finally:
        folder.chmod(0o755)
    assert listing(tmp_path) == before


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_every_format_gives_the_same_metrics_in_any_order(tmp_path, seed):
    rng = random.Random(seed)
    run = make_run(rng.choices([SCALE, GATHER], k=3), calls=rng.randint(1, 4), seed=seed, noise=0.3)
    expected = values(write_wide(run, tmp_path / "wide"))
    hits, misses = (sum(d.counters[f"TCC_{what}_sum"] for d in run.dispatches) for what in ("HIT", "MISS"))
    assert expected["l2.hit_rate"] == pytest.approx(100 * hits / (hits + misses))
    for name, write in v3.WRITERS.items():
        v3.write_passes([run], tmp_path / name, write, rng=rng)
        assert values(tmp_path / name) == pytest.approx(expected)
        assert_holds(read(tmp_path / name), run)


@each_format
def test_a_trace_gives_timings_and_shapes(tmp_path, write):
    write(v3.only(make_run(), ()), tmp_path / "t")
    loaded = read(tmp_path)
    assert loaded.dispatches.select("ns", "grid_size", "workgroup_size").row(0) == (80_000, 524_288, 256)
    assert list(loaded.counters.names) == []
    assert report(tmp_path)["profile"]["dispatches"] == 6


def test_rocm_6_2_takes_durations_from_the_trace_by_correlation(tmp_path):
    run = make_run(noise=0.2)
    older = {"LDS_Block_Size": "Group_Segment_Size", "Scratch_Size": "Private_Segment_Size"}
    trace = v3.write_trace(run, tmp_path / "7", random.Random(1), "plain", ["Dispatch_Id"], older)
    alone = read(trace).dispatches
    assert alone["ns"].to_list() == [d.end - d.start for d in run.dispatches]
    assert alone.select("id", "lds_bytes", "scratch_bytes").row(1) == (2, 4096, 16)
    v3.write_counters(run, tmp_path / "7", ids="plain", without=TIMES)
    assert_holds(read(tmp_path), run)


@each_format
def test_dispatches_that_a_filter_passed_over_keep_their_timings(tmp_path, write):
    run = make_run(noise=0.2)
    for dispatch in run.dispatches[:3]:
        dispatch.counters = {}
    write(run, tmp_path / "f")
    loaded = read(tmp_path)
    assert column(loaded, "SQ_WAVES") == [d.counters.get("SQ_WAVES") for d in run.dispatches]
    assert loaded.dispatches["ns"].to_list() == [d.end - d.start for d in run.dispatches]
    assert codes(loaded) == ["unmatched-dispatches"]


def test_a_trace_of_another_execution_is_left_out_and_opens_alone(tmp_path):
    run = make_run()
    v3.write_counters(run, tmp_path / "out")
    trace = v3.write_trace(v3.moved(make_run(calls=5, noise=0.2), 10**12), tmp_path / "out")
    assert_holds(read(tmp_path), run)
    assert codes(read(tmp_path)) == ["unrelated-trace"]
    assert read(trace).dispatches.height == 10


def test_agent_ids_may_differ_between_files(tmp_path):
    run = make_run(noise=0.2)
    for dispatch in run.dispatches[::2]:
        dispatch.gpu = 3
    for number, (ids, traced) in enumerate([("gpu", "plain"), ("plain", "agent"), ("agent", "gpu")]):
        prefix = tmp_path / f"pass_{number + 1}" / "out"
        v3.write_agents(prefix)
        v3.write_counters(v3.only(run, PASSES[number]), prefix, ids=ids)
        v3.write_trace(run, prefix, ids=traced)
    assert_holds(read(tmp_path), run)
    assert read(tmp_path).notices == []


@each_format
def test_radeon_gives_timings_and_raw_counters(tmp_path, write):
    write(v3.moved(make_run(), gpu=1), tmp_path / "r")
    loaded = read(tmp_path)
    assert loaded.system["gpu_arch"] == "gfx1100"
    assert "num_memory_channels" not in loaded.system
    assert column(loaded, "SQ_WAVES")[:2] == [8192, 1024]
    assert report(tmp_path)["kernels"][0]["total_ns"] == 240_000


def test_gpus_of_two_kinds_are_named(tmp_path):
    run = make_run()
    run.dispatches[0].gpu = 1
    v3.write_csvs(run, tmp_path / "r")
    loaded = read(tmp_path)
    assert (loaded.system["gpu_arch"], codes(loaded)) == ("gfx942", ["mixed-devices"])


@pytest.mark.parametrize("write", [v3.write_json, v3.write_rocpd])
def test_instances_add_up_unless_they_are_ratios(tmp_path, write):
    written = {"FETCH_SIZE": 1 / 3, "VALUBusy": 160, "TA_BUSY_max": 43, "TCC_HIT[3]": 2**52 + 1}
    run = make_run([SCALE], calls=1)
    run.dispatches[0].counters = written
    loaded = read(write(run, tmp_path / "out", instances=4))
    assert loaded.counters.fetch(list(written)).row(0) == (1 / 3, 40, 13, 2**52 + 1)


def test_instance_rows_in_a_csv_add_up(tmp_path):
    path = v3.write_counters(v3.only(make_run(), ["SQ_WAVES"]), tmp_path / "out")
    header, *rows = path.read_text().splitlines(keepends=True)
    path.write_text(header + "".join(row * 3 for row in rows))
    assert column(read(path), "SQ_WAVES") == [3 * 8192, 3 * 1024] * 3


def test_a_counter_in_two_replays_is_not_doubled(tmp_path):
    run = make_run()
    process = v3.json_process(run)
    process["callback_records"]["counter_collection"] *= 2
    (tmp_path / "results.json").write_text(json.dumps({"rocprofiler-sdk-tool": [process]}))
    assert_holds(read(tmp_path), run)


def test_a_value_that_is_no_number_is_unknown(tmp_path):
    run = make_run([SCALE], calls=2)
    run.dispatches[0].counters["SQ_WAVES"] = float("nan")
    for write in v3.WRITERS.values():
        assert column(read(write(run, tmp_path / "out")), "SQ_WAVES") == [None, 8192]


def test_rocpd_sums_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(rocpd, "_BATCH_ROWS", 17)
    run = make_run(noise=0.2)
    assert_holds(read(v3.write_rocpd(run, tmp_path / "out", random.Random(0))), run)


@pytest.mark.slow
def test_a_merged_database_holds_passes_or_processes(tmp_path):
    run = make_run(noise=0.2)
    for number, counters in enumerate(PASSES):
        passes = v3.write_rocpd(v3.only(run, counters), tmp_path / "passes", guid=number)
        processes = v3.write_rocpd(v3.moved(run, gpu=2 + number), tmp_path / "processes", guid=number)
    assert_holds(read(passes), run)
    assert report(processes)["profile"]["dispatches"] == 18


def test_rows_still_in_the_write_ahead_log_are_read(tmp_path):
    path = v3.write_rocpd(make_run(), tmp_path / "out")
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        writer.execute("UPDATE rocpd_pmc_event_0a_1b SET value = 2 * value")
        before = listing(tmp_path)
        assert column(read(path), "SQ_WAVES")[0] == 2 * 8192
        assert listing(tmp_path) == before
    assert column(read(path), "SQ_WAVES")[0] == 2 * 8192
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("write", "options", "name"),
    [
        (v3.write_rocpd, {}, "saved.bin"),
        (v3.write_json, {}, "a.txt"),
        (v3.write_json, {"compressed": True}, "a.gz"),
    ],
)
def test_known_by_content_under_any_name(tmp_path, write, options, name):
    run = make_run()
    loaded = read(write(run, tmp_path / "out", **options).rename(tmp_path / name))
    assert_holds(loaded, run)
    assert (loaded.system["command"], loaded.system["max_mclk"]) == ("./solver 'a b'", "1300")


def test_json_limits(tmp_path, monkeypatch):
    path = tmp_path / "out_results.json.gz"
    for padding in (b"", b" " * 100_000):
        path.write_bytes(gzip.compress(b'{"rocprofiler-sdk-tool": [{"a":' + padding + b"[" * 10**6))
        assert "levels deep" in refusal(path)
    monkeypatch.setattr(limits, "JSON_BYTES", 5_000)
    assert "the limit" in refusal(v3.write_json(make_run(), tmp_path / "out", compressed=True))


@each_format
@pytest.mark.parametrize("keep", [0, 60])
def test_a_damaged_file_costs_only_its_pass(tmp_path, write, keep):
    path = v3.write_passes([make_run([SCALE])], tmp_path, write)[1][0]
    path.write_bytes(path.read_bytes()[:keep])
    found = report(tmp_path, "-b", "17")
    assert "damaged-file" in found["codes"]
    assert found["metrics"]["l2.hit_rate"]["value"] == pytest.approx(40)
    assert "TCC_BUBBLE_sum" not in read(tmp_path).counters.names


@each_format
@pytest.mark.slow
def test_damaged_files_give_a_result_or_a_clean_error(tmp_path, write):
    rng = random.Random(7)
    v3.write_passes([make_run(calls=1)] * 2, tmp_path, write, PASSES[:2])
    files = sorted(file for file in tmp_path.rglob("*") if file.is_file())
    for _ in range(25):
        path = rng.choice(files)
        whole = path.read_bytes()
        data = bytearray(whole[: rng.randrange(len(whole))] if rng.random() < 0.3 else whole)
        for at in rng.choices([at for at, byte in enumerate(data) if byte] or [0], k=3):
            data[at : at + 1] = rng.choice([b'"', b",", b"-", b"9", b"\n", b"\0", b"\xff", b"x"])
        path.write_bytes(data)
        status, _, error = cli("report", rng.choice([tmp_path, path]), "--list-stats")
        assert status == 0 or (status == 2 and error), error
        path.write_bytes(whole)


def test_the_real_schema(shared):
    found = report(shared / "awkward/rocpd", "-b", "17")
    assert (found["profile"]["dispatches"], found["codes"]) == (3, [])
    assert found["metrics"]["l2.hit_rate"]["value"] == pytest.approx(34.305, abs=1e-3)
    assert column(read(shared / "awkward/rocpd"), "SQ_WAVES") == [16384] * 3


def test_readings_without_counter_names_are_refused(tmp_path):
    rows = [launch(1) | {"Counter_Name": "", "Counter_Value": value} for value in (3, 5)]
    assert "Counter_Name" in refusal(write_csv(tmp_path / "a_counter_collection.csv", rows))
