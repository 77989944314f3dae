"""A graph's kernels get their operators from a capture, and else their kinds from their names."""

import pytest
from support.cli import cli
from support.reading import refusal, report
from support.traces import Event, write_torch

import wavescope

LAYER = [
    ("rms_norm_kernel", "my::norm", 10),
    ("Cijk_Alik", "aten::mm", 100),
    ("paged_attention", "my::attend", 30),
]


def captured(rows=64, start=0, layers=2, width=512):
    events = [
        Event("range", f"capture_{rows}_FULL", start, 900),
        Event("call", "hipStreamBeginCapture", start + 1, 1),
        Event("call", "hipStreamEndCapture", start + 800, 1),
    ]
    shapes = {"Input Dims": [[rows, width], [width, 256]], "Input type": ["c10::Half"] * 2}
    for n, (kernel, operator, _) in enumerate(LAYER * layers):
        at = start + 10 + 20 * n
        events += [
            Event("operator", "outer", at, 15),
            Event("operator", operator, at + 1, 10, args=shapes),
            Event("call", "hipLaunchKernel", at + 2, 2, args={"kernel": kernel}),
        ]
    return events


def replays(*tokens, kernels=LAYER * 2):
    events = []
    for n, count in enumerate(tokens):
        at = 10_000 + 2000 * n
        if count:
            events.append(Event("range", f"execute_context_0(0)_generation_{count}({count})", at, 1900))
        events.append(Event("call", "hipGraphLaunch", at + 1, 5, n + 1))
        events += [Event("kernel", k, at + 10 + 110 * i, us, n + 1) for i, (k, _, us) in enumerate(kernels)]
    return events


def times(profile):
    return {name: ns // 1000 for name, ns in profile.trace("operators")["name", "gpu_ns"].rows()}


def gemms(profile):
    return sorted(profile.trace("gemms")["m", "k", "calls"].rows())


OWNED = {"aten::mm": 400, "my::attend": 120, "my::norm": 40}


def test_without_a_capture_kernels_go_by_kind(tmp_path):
    trace = write_torch(tmp_path / "a.json", replays(64, 64))
    kinds = {"GEMM": 400, "attention": 120, "norm": 40}
    assert times(wavescope.open(trace)) == {f"(graph launches: {kind})": us for kind, us in kinds.items()}
    assert "--with" in cli("report", trace, "--view", "groups").stdout


@pytest.mark.parametrize("place", ["capture_traces/a.json", "graph_capture.json"])
@pytest.mark.parametrize("opened", ["", "0.json"])
@pytest.mark.slow
def test_a_capture_beside_the_ranks_serves_them_all(tmp_path, place, opened):
    for rank in range(2):
        write_torch(tmp_path / f"job/{rank}.json", replays(64), rank)
    write_torch(tmp_path / "job" / place, captured(), 0)
    assert gemms(wavescope.open(tmp_path / "job" / opened)) == [(64, 512, 2)] * (1 if opened else 2)


@pytest.mark.slow
def test_each_replay_takes_the_graph_of_its_batch_size(tmp_path):
    trace = write_torch(tmp_path / "a.json", replays(64, 30, 31, 500))
    for rows in (64, 32):
        write_torch(tmp_path / f"elsewhere/capture_{rows}.json", captured(rows))
    profile = wavescope.open(trace, more_passes=[tmp_path / "elsewhere"])
    assert gemms(profile) == [(32, 512, 4), (64, 512, 2)]
    assert times(profile) == {name: 2 * us for name, us in OWNED.items()}
    assert "--with" in refusal(tmp_path / "elsewhere")


@pytest.mark.slow
def test_shapes_are_not_guessed(tmp_path):
    trace = write_torch(tmp_path / "a.json", replays(None, None))
    capture = write_torch(tmp_path / "b.json", captured(64) + captured(32, 1000))
    found = report(trace, "--with", capture)
    assert not found["run"][0]["gemms"] and found["run"][0]["operators"][0]["name"] == "aten::mm"
    assert "unused-capture" in [each["code"] for each in found["warnings"]]


def test_a_replay_with_other_operations_is_aligned_by_name(tmp_path):
    kernels = [*LAYER[1:], ("surprise", "", 7), *LAYER * 3]
    trace = write_torch(tmp_path / "a.json", replays(64, kernels=kernels) + captured(layers=4))
    assert times(wavescope.open(trace)) == OWNED | {"my::norm": 30, "(graph launches: other)": 7}


@pytest.mark.slow
def test_the_cache_and_the_output_guard_cover_the_capture(tmp_path):
    trace = write_torch(tmp_path / "job/a.json", replays(64))
    for width in (512, 1024):
        capture = write_torch(tmp_path / "job/capture_traces/c.json", captured(width=width))
        assert [report(trace)["run"][0]["gemms"][0]["k"] for _ in range(2)] == [width] * 2
    before = capture.read_bytes()
    assert "c.json" in refusal(trace, "--format", "json", "-o", capture) and capture.read_bytes() == before


@pytest.mark.slow
def test_a_cut_capture_casts_no_doubt_on_the_run(tmp_path):
    trace = write_torch(tmp_path / "job/a.json", replays(64))
    capture = write_torch(tmp_path / "job/capture_traces/c.json", captured())
    capture.write_bytes(capture.read_bytes()[:1500])
    codes = {each["code"] for each in report(trace)["warnings"]}
    assert "unused-capture" in codes and "damaged-file" not in codes


def test_another_models_capture_beside_a_trace_is_passed_over(tmp_path):
    trace = write_torch(tmp_path / "job/a.json", replays(64, kernels=[("other", "", 10)] * 3))
    write_torch(tmp_path / "job/graph_capture.json", captured())
    assert "unused-capture" not in {each["code"] for each in report(trace)["warnings"]}
