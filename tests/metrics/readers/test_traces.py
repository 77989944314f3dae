"""Every tracer's files give the same run, and none gives away its secrets."""

import json

import pytest
from support.checker import check
from support.cli import cli
from support.reading import refusal, report
from support.records import launch, wide
from support.runs import write_csv
from support.traces import SECRET, TRACERS, training, write_torch


def by_name(rows):
    return {row["name"]: row["gpu_ns"] for row in rows}


@pytest.mark.parametrize("tracer", TRACERS)
@pytest.mark.slow
def test_the_run_is_the_same_in_every_format(tmp_path, tracer):
    path = TRACERS[tracer](tmp_path / "trace", training())
    for _cached in (False, True):
        (run,) = report(path)["run"]
        parts = [
            run[f"{part}_ns"] // 1000
            for part in ("span", "compute", "exposed_communication", "exposed_copy", "idle")
        ]
        assert parts == [3550, 1200, 400, 200, 1750]
        assert run["gaps"]["causes"] == {"host": {"count": 7, "ns": 1_750_000}}
        assert by_name(run["ranges"])["forward"] == 1_200_000
        assert list(by_name(run["steps"]).values()) == [550_000] * 4


@pytest.mark.parametrize("tracer", TRACERS)
@pytest.mark.slow
def test_environment_and_metadata_are_never_shown_cached_or_exported(tmp_path, tracer, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    path = TRACERS[tracer](tmp_path / "trace", training(400))
    runs = [cli("report", path, "--all", "--format", kind) for kind in ("text", "json", "csv", "markdown")]
    runs += [cli("report", path, "--view", "timeline")]
    assert [run.status for run in runs] == [0] * 5
    assert not any(SECRET in run.stdout + run.stderr for run in runs)
    assert not any(
        SECRET.encode() in file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file()
    )


@pytest.mark.slow
def test_a_folder_of_ranks_is_numbered_by_their_own_word(tmp_path):
    for name, rank in (("a", 1), ("b", 0)):
        write_torch(tmp_path / "job" / f"{name}.json", training(gemm_us=100 + 50 * rank), rank)
    assert {run["rank"]: run["compute_ns"] for run in report(tmp_path / "job")["run"]} == {
        0: 400_000,
        1: 600_000,
    }


def test_a_cut_off_trace_gives_what_it_has_and_says_so(tmp_path):
    path = write_torch(tmp_path / "killed.json", training())
    text = path.read_text()
    path.write_text(text[: text.index("ProfilerStep#3")])
    found = report(path)
    assert (found["run"][0]["compute_ns"], len(found["codes"])) == (600_000, 1)


def test_a_trace_without_gpu_records_is_refused(tmp_path):
    host = [event for event in training() if event.kind in ("range", "operator")]
    assert "GPU" in refusal(write_torch(tmp_path / "cpu.json", host))


@pytest.mark.slow
def test_a_bare_list_of_events_is_read(tmp_path):
    path = write_torch(tmp_path / "job" / "trace.json", training())
    events = json.loads(path.read_text())["traceEvents"]
    path.write_text(json.dumps(events))
    for given in (path, path.parent):
        assert report(given)["run"][0]["compute_ns"] == 1_200_000


@pytest.mark.slow
def test_another_vendors_trace_has_times_but_no_peaks(tmp_path):
    found = report(write_torch(tmp_path / "a.json", training(), gpu="NVIDIA H100", version=(9, 0)))
    assert "other-vendor" in found["codes"]
    assert found["run"][0]["gemms"][0]["pct_of_peak"] is None


def test_torch_trace_files_give_a_counter_profile_its_operators(tmp_path):
    launches = [launch(1, "gemm", 70, SQ_WAVES=8), launch(2, "relu", 30, SQ_WAVES=8)]
    folder = wide(tmp_path / "w/pmc_perf.csv", launches)
    texts = ["Net.forward/aten::mm:#1@net.py:5/#1@net.py:9", "Net.forward/aten::relu:#1@net.py:5/#2@net.py:9"]
    times = [{"Start_Timestamp": 10 * n, "End_Timestamp": 10 * n + 5, "Correlation_Id": n} for n in (1, 2)]
    markers = [
        {"Domain": "MARKER_CORE_RANGE_API", "Function": f, "Process_Id": 9, "Thread_Id": 1} | t
        for f, t in zip(texts, times, strict=True)
    ]
    write_csv(folder / "torch_trace_pmc_perf_0_marker_api_trace.csv", markers)
    counters = [
        each | {"Correlation_Id": each["Dispatch_Id"], "Counter_Name": "SQ_WAVES", "Counter_Value": 8}
        for each in (launch(1, "gemm"), launch(2, "relu"))
    ]
    write_csv(folder / "torch_trace_pmc_perf_0_counter_collection.csv", counters)
    lines = cli("report", folder, "--view", "groups").stdout.splitlines()
    assert [line.split()[1] for line in lines if "aten::" in line] == ["70%", "30%"]
    assert not report(folder).get("run")


@pytest.mark.slow
def test_real_traces_give_the_reference_values(shared):
    assert check(shared, "traces") == 0
