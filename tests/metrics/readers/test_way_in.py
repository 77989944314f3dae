"""Files are known by their content, and folders open as their owners think of them."""

import gzip
import json
import subprocess
import sys
import tarfile
from collections import Counter
from dataclasses import replace

import pytest
from support import code, rocprofv3
from support.cli import cli
from support.reading import refusal, report
from support.runs import SCALE, make_run, write_wide
from support.traces import training, write_torch


def listed(folder):
    """The paths that the refusal of a folder of several profiles offers."""
    return [line.strip() for line in refusal(folder).splitlines() if line.startswith("  ")]


def ranks(path):
    return [run["rank"] for run in report(path)["run"]]


@pytest.mark.slow
def test_each_folder_is_listed_once_and_each_file_opened_at_most_twice(tmp_path):
    run = make_run()
    rocprofv3.write_passes([run], tmp_path / "out", passes=[[name] for name in run.counter_names[:12]])
    script = (
        "import sys, wavescope; seen = [];"
        "sys.addaudithook(lambda e, a: e in ('open', 'os.scandir', 'os.listdir') and seen.append(a[0]));"
        "wavescope.open(sys.argv[1], cache=False); print(*seen, sep='\\n')"
    )
    seen = Counter(subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).splitlines())
    for path in tmp_path.rglob("*"):
        assert 1 <= seen[str(path)] <= (1 if path.is_dir() else 2), path


@pytest.mark.parametrize("name", ["trace.json", "trace", "trace.dat", "trace.csv", "results.db"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.slow
def test_a_trace_opens_under_any_name_and_after_a_long_key(tmp_path, name, pack):
    plain = write_torch(tmp_path / "plain.json", training())
    document = {"notes": "x" * 200_000} | json.loads(plain.read_text())
    (path := tmp_path / "job" / name).parent.mkdir()
    path.write_bytes(pack(json.dumps(document).encode()))
    for given in (path, path.parent):
        assert report(given)["run"][0]["compute_ns"] == 1_200_000


def test_the_named_trace_opens_beside_a_thread_trace(tmp_path):
    code.write_folder(tmp_path := tmp_path / "job")
    assert report(write_torch(tmp_path / "trace.json", training()))["run"][0]["compute_ns"] == 1_200_000


@pytest.mark.parametrize("names", [("{}-DECODE", "{}-EXTEND"), ("host_9{}.17", "host_1{}.18")])
@pytest.mark.slow
def test_each_capture_has_a_path_that_opens_all_its_ranks(tmp_path, names):
    for capture, name in enumerate(names):
        events = [e._replace(at=e.at + capture * 10**6) for e in training(steps=2 + capture)]
        for rank in range(3):
            write_torch(tmp_path / f"{name.format(rank)}.json", events, rank)
    paths = listed(tmp_path)
    assert [ranks(path) for path in paths] == [[0, 1, 2]] * 2
    assert sorted(report(path, "--rank", "2")["run"][0]["compute_ns"] for path in paths) == [600_000, 900_000]


@pytest.mark.slow
def test_a_front_end_and_an_empty_rank_are_named(tmp_path):
    for rank in (0, 1):
        write_torch(tmp_path / f"rank{rank}.json", training(), rank)
    (tmp_path / "rank2.json").touch()
    write_torch(tmp_path / "front.json", [event for event in training() if event.kind == "operator"])
    said = " ".join(warning["message"] for warning in report(tmp_path)["warnings"])
    assert ranks(tmp_path) == [0, 1] and "rank2.json" in said and "front.json" in said


def test_a_rank_whose_folder_is_empty_is_named(tmp_path):
    for rank in (0, 1):
        write_wide(make_run(), tmp_path / f"rank_{rank}")
    (tmp_path / "rank_2").mkdir()
    (warning,) = report(tmp_path)["warnings"]
    assert warning["code"] == "missing-ranks" and "rank 2" in warning["message"]


def test_runs_made_in_turn_are_not_ranks(tmp_path):
    for turn, tile in enumerate((32, 64, 128)):
        rocprofv3.write_trace(rocprofv3.moved(make_run(), turn * 10**11), tmp_path / f"tile_{tile}/41{turn}")
    assert listed(tmp_path) == [str(tmp_path / f"tile_{tile}") for tile in (32, 64, 128)]


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("names", [("trace", "counters"), ("times", "pmc")])
@pytest.mark.slow
def test_a_programs_trace_counters_and_thread_traces_are_one_profile(tmp_path, names, count):
    runs = [rocprofv3.moved(make_run(), gpu=2 + rank) for rank in range(count)]
    trace, counters = (tmp_path / name for name in names)
    rocprofv3.write_passes(runs, counters)
    for rank, run in enumerate(runs):
        rocprofv3.write_trace(run, trace / "node1" / f"50{rank}")
        code.write_folder(tmp_path / f"att/node1_7{rank}/ui_output_agent_1_dispatch_1", name=SCALE.name)
    whole, named = report(tmp_path), report(trace, "--with", counters, "--with", tmp_path / "att")
    assert whole["metrics"] and whole["profile"]["dispatches"] == 6 * count
    for part in ("metrics", "codes"):
        assert whole[part] == named[part]
    assert cli("report", tmp_path, "--view", "code").status == 0


def test_the_counters_of_another_program_stay_apart(tmp_path):
    rocprofv3.write_trace(make_run(), tmp_path / "times" / "a")
    rocprofv3.write_counters(make_run([replace(SCALE, name="other")]), tmp_path / "pmc" / "a")
    assert len(listed(tmp_path)) == 2


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (b"\n\x12\x32\x10\x08\x06\x00" * 9, "Perfetto"),
        (b"\n\x90\x01\x08\x01\x12\t/host:CPU\x1a", "XPlane"),
        ("Dispatch_ID,Kernel_Name\n".encode("utf-16"), "UTF-16"),
        (b"KPAK\x01\0\0\0", ".kpack"),
        (b"\nk.co:\tfile format elf64-amdgpu\n", "llvm-objdump"),
        (None, "tar archive"),
    ],
)
def test_a_file_that_is_not_read_is_named_for_what_it_is(tmp_path, content, word):
    path = tmp_path / "data"
    if content:
        path.write_bytes(content)
    else:
        with tarfile.open(path, "w:gz") as archive:
            archive.add(__file__, "a")
    for given in (path, tmp_path):
        assert word in refusal(given) and "CSV" not in refusal(given)


@pytest.mark.parametrize("name", ["pmc_perf_report.md", "results.csv", "pmc_1/results.csv"])
def test_an_export_among_the_files_is_no_profilers(tmp_path, name):
    rocprofv3.write_passes([make_run()], tmp_path)
    before = report(tmp_path)
    for _ in range(2):
        assert cli("report", tmp_path, "--table", "dispatches", "-o", tmp_path / name).status == 0
    assert report(tmp_path) == before
