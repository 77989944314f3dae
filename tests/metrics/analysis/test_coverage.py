"""A run is judged only by what its trace recorded, and a gap is named by what fills it."""

import random

import pytest
from support.cli import cli
from support.reading import report
from support.traces import TRACERS, Event, launched, write_torch

pytestmark = pytest.mark.slow


def loop(each, count=8):
    return [event for n in range(count) for event in each(10_000 * n + 1000, 10 * n + 1)]


def graph_step(at, id):
    """A graph works for 9,000, and then a kernel for 900, for which the host waits."""
    return [
        *launched("layer", at + 10, 9000, id, at, call="hipGraphLaunch"),
        *launched("sample", at + 9010, 900, id + 1, at + 20),
        Event("call", "hipStreamSynchronize", at + 30, 9890, id + 2),
    ]


def loader_step(at, id):
    return [
        Event("range", "enumerate(DataLoader)#_Iter.__next__", at, 7900, id + 2),
        *launched("work", at + 8000, 1990, id),
        Event("call", "hipStreamSynchronize", at + 8000, 1995, id + 1),
    ]


def copy_step(at, id):
    copy = launched("HOST_TO_DEVICE", at + 4000, 5990, id + 1, at, kind="copy", call="hipMemcpyAsync")
    return [*launched("work", at, 4000, id), *copy]


def blocked_step(at, id):
    return [*launched("work", at, 500, id), Event("call", "hipMemcpy", at + 600, 9300, id + 1)]


def first_launch(at, id):
    return [
        Event("call", "hipLaunchKernel", at, 9000, id),
        Event("kernel", f"stage{id}", at + 9010, 900, id),
        Event("call", "hipDeviceSynchronize", at + 9005, 910, id + 1),
    ]


def read(path):
    found = report(path)
    return found["run"][0], {warning["code"] for warning in found["warnings"]}


def rules(run):
    return {finding["rule"]: finding for finding in run["findings"]}


def sure(path):
    return {each["rule"] for run in report(path)["run"] for each in run["findings"] if not each["doubts"]}


@pytest.mark.parametrize("tracer", TRACERS)
def test_a_graph_without_its_kernels_is_unrecorded(tmp_path, tracer):
    events = [event for event in loop(graph_step) if event.name != "layer"]
    run, warnings = read(TRACERS[tracer](tmp_path, events))
    assert (run["unrecorded_ns"], run["idle_ns"], run["busy_ns"]) == (7 * 9_010_000, 7 * 90_000, 8 * 900_000)
    assert not run["findings"] and "missing-work" in warnings and set(run["gaps"]["causes"]) == {"unknown"}


@pytest.mark.parametrize("tracer", ["csv", "json", "rocpd"])
def test_a_pause_is_unrecorded(tmp_path, tracer):
    def step(at, id):
        pause = Event("range", "roctxProfilerPause", at + 999, 1, id + 1)
        resume = Event("range", "roctxProfilerResume", at + 9980, 1, id + 2)
        return [*launched("work", at, 990, id), pause, resume]

    run, warnings = read(TRACERS[tracer](tmp_path, loop(step)))
    assert run["unrecorded_ns"] == 7 * 8_980_000 and not run["findings"] and "paused-recording" in warnings


@pytest.mark.parametrize("tracer", ["torch", "csv"])
def test_a_pause_without_a_marker_is_not_surely_idle(tmp_path, tracer):
    events = [Event("range", "train", 0, 90_000), *loop(lambda at, id: launched("work", at, 990, id))]
    path = TRACERS[tracer](tmp_path / "quiet", events)
    assert not sure(path) and "may have been paused" in cli("report", path).stdout
    events += loop(lambda at, id: [Event("range", "logging", at + 1000, 8900, id + 1)])
    assert sure(TRACERS[tracer](tmp_path / "named", events)) == {"host-bound"}


def test_a_range_that_only_copies_says_what_fills_a_gap():
    assert "\n! Synchronization in the loop" in cli("report", "--demo").stdout


def test_the_pages_show_unrecorded_time(tmp_path):
    path = write_torch(tmp_path / "a.json", [event for event in loop(graph_step) if event.name != "layer"])
    assert "does not show what the GPU did for 89%" in cli("report", path, "--view", "run").stdout
    assert "?????" in cli("report", path, "--view", "timeline").stdout


def test_launches_during_a_capture_are_not_missing(tmp_path):
    names = ("hipStreamBeginCapture", "hipLaunchKernel", "hipStreamEndCapture")
    capture = [Event("call", name, 3000 + 100 * n, 5, 900 + n) for n, name in enumerate(names)]
    run, warnings = read(
        write_torch(tmp_path / "a.json", loop(lambda at, id: launched("k", at, 500, id)) + capture)
    )
    assert run["unrecorded_ns"] == 0 and "missing-work" not in warnings


@pytest.mark.parametrize("tracer", ["torch", "csv"])
@pytest.mark.parametrize(
    ("step", "cause", "rule"),
    [
        (loader_step, "data_loading", "slow-loader"),
        (blocked_step, "blocked", "blocked-host"),
        (first_launch, "launch", "first-launches"),
    ],
)
def test_a_gap_is_named_by_what_fills_it(tmp_path, tracer, step, cause, rule):
    run, _ = read(TRACERS[tracer](tmp_path, loop(step)))
    assert list(run["gaps"]["causes"]) == [cause] and list(rules(run)) == [rule]
    assert "{" not in rules(run)[rule]["advice"]


def test_another_threads_wait_does_not_block_the_launches(tmp_path):
    events = [each._replace(lane=2) if each.name == "hipMemcpy" else each for each in loop(blocked_step)]
    assert list(read(write_torch(tmp_path / "a.json", events))[0]["gaps"]["causes"]) == ["host"]


def test_removing_a_wait_gains_at_most_the_gpus_work(tmp_path):
    run, _ = read(write_torch(tmp_path / "a.json", [e for e in loop(loader_step) if e.kind != "range"]))
    assert rules(run)["sync-in-loop"]["stake_ns"] == pytest.approx(7 * 1_990_000)


@pytest.mark.parametrize("shift", [-300, 400, 25_000])
def test_a_shifted_gpu_clock_changes_no_cause(tmp_path, shift):
    events = loop(lambda at, id: launched("work", at, 9800, id))
    events = [each._replace(at=each.at + shift) if each.kind == "kernel" else each for each in events]
    run, warnings = read(write_torch(tmp_path / "a.json", events))
    assert list(run["gaps"]["causes"]) == ["host"] and "clocks-differ" in warnings


def random_run(chance):
    step = chance.choice([graph_step, loader_step, copy_step, blocked_step, first_launch])
    return loop(step, chance.randint(6, 12))


@pytest.mark.parametrize("seed", range(6))
def test_cutting_a_file_adds_no_sure_finding(tmp_path, seed):
    chance = random.Random(seed)
    events = random_run(chance)
    files = [write_torch(tmp_path / f"{rank}.json", events, rank) for rank in range(3)]
    before, cut = sure(tmp_path), chance.choice(files)
    cut.write_bytes(cut.read_bytes()[: int(cut.stat().st_size * chance.uniform(0.3, 0.95))])
    assert sure(tmp_path) <= before


DROPS = {
    "calls": lambda event, chance: event.kind == "call",
    "copies": lambda event, chance: event.kind == "copy",
    "waits": lambda event, chance: event.name.endswith(("Synchronize", "Memcpy")),
    "ranges": lambda event, chance: event.kind == "range",
    "graphs' kernels": lambda event, chance: event.name == "layer",
    "some kernels": lambda event, chance: event.kind == "kernel" and event.id > 20 and chance.random() < 0.4,
}


@pytest.mark.parametrize("step", [graph_step, loader_step, copy_step, blocked_step, first_launch])
def test_dropping_a_kind_of_record_adds_no_sure_finding(tmp_path, step):
    events, chance = loop(step, 12), random.Random(step.__name__)
    allowed = sure(write_torch(tmp_path / "whole.json", events))
    for number, (kind, drops) in enumerate(DROPS.items()):
        if (left := [event for event in events if not drops(event, chance)]) != events:
            assert sure(write_torch(tmp_path / f"{number}.json", left)) <= allowed, kind


def test_calls_and_work_that_do_not_match_are_a_warning(tmp_path):
    events = [each._replace(id=each.id + 5000) if each.name == "layer" else each for each in loop(graph_step)]
    run, warnings = read(write_torch(tmp_path / "a.json", events))
    assert run["unrecorded_ns"] == 0 and "unmatched-launches" in warnings
