"""Idle time by function, GPU time by module, and ranges that all overlap. The traces are synthetic."""

import json
import random
from collections import Counter

import pytest
from support.explorer import explorer
from support.traces import Event, launched, training, write_torch

import wavescope
from wavescope.metrics.readers.formats.traces import torch_stacks

BACKWARD = "autograd::engine::evaluate_function: MmBackward0"


def with_stacks(path, events):
    """A range whose name starts with > becomes a Python frame."""
    document = json.loads(write_torch(path, events).read_text())
    for record in document["traceEvents"]:
        if record["name"].startswith(">"):
            record |= {"cat": "python_function", "name": record["name"][1:]}
    path.write_text(json.dumps(document))
    return path


@pytest.fixture
def trace(tmp_path):
    """Each step of 1,000: loading 0-600, a forward kernel 700-800, and its backward 800-1,000."""
    events = [Event("range", ">train.py(1): <module>", 0, 4000)]
    for step in range(4):
        at, number = 1000 * step, {"Sequence number": step}
        events += [
            Event("range", ">data [b](2).py(31): decode", at, 600),
            Event("range", ">torch/utils/data/fetch.py(9): fetch", at + 100, 300),
            Event("range", ">threading.py(320): wait", at + 150, 100),
            Event("range", "><built-in function zoom>", at + 450, 100),
            Event("range", ">logger.py(5): flush", at, 900, lane=3),
            Event("range", ">nn.Module: Net_0", at + 650, 50),
            Event("operator", "aten::view", at + 655, 5, args=number),
            Event("range", f">nn.Module: Linear_{step}", at + 680, 19),
            Event("operator", "aten::mm", at + 685, 12, args=number),
            *launched("forward", at + 700, 100, 2 * step + 1),
            Event("operator", BACKWARD, at + 780, 19, lane=2, args=number),
            Event("operator", "MmBackward0", at + 781, 17, lane=2, args=number),
            Event("call", "hipLaunchKernel", at + 790, 5, 2 * step + 2, lane=2),
            Event("kernel", "backward", at + 800, 200, 2 * step + 2),
        ]
    return with_stacks(tmp_path / "a.json", events)


def test_idle_time_goes_to_the_innermost_own_function_of_the_launching_thread(trace):
    assert wavescope.open(trace).table("idle_functions").select("name", "file", "line", "idle_ns").rows() == [
        ("decode", "data [b](2).py", 31, 3 * 600_000),
        ("<module>", "train.py", 1, 3 * 100_000),
    ]


def test_a_finding_names_the_function(trace):
    advice = wavescope.open(trace).table("findings").filter(rule="host-bound")["advice"].item()
    assert "86% of these gaps in decode (data [b](2).py:31)" in advice


def test_a_module_has_the_time_of_its_backward(trace):
    rows = wavescope.open(trace).table("modules").select("name", "instances", "kernels", "gpu_ns").rows()
    assert rows == [("Linear", 4, 8, 4 * 300_000)]


def test_a_trace_without_stacks_is_not_read_again(tmp_path, monkeypatch):
    monkeypatch.delattr(torch_stacks, "read")
    profile = wavescope.open(write_torch(tmp_path / "a.json", training()))
    assert profile.table("modules").is_empty() and profile.table("idle_functions").is_empty()


@pytest.mark.slow
async def test_enter_leads_from_a_gap_to_its_function(trace):
    async with explorer(trace) as driver:
        await driver.press("v")
        for _ in range(12):
            if "function" in driver.text("footer"):
                break
            await driver.press("down")
        await driver.press("enter")
        assert "decode in data [b](2).py, line 31" in driver.page("preview")
        assert "called from train.py(1): <module>" in driver.page("preview")
        await driver.press("enter")
        assert driver.place == ("profile", "Timeline")


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_ranges_count_each_kernel_once_for_each_name(tmp_path, seed):
    pick = random.Random(seed)
    calls = [Event("call", "hipLaunchKernel", 10 * n + 5, 1, n + 1, pick.choice([1, 2])) for n in range(50)]
    kernels = [Event("kernel", "k", call.at + 2, pick.randint(1, 7), call.id) for call in calls]
    ranges = [
        Event("range", pick.choice("abcdef"), 10 * pick.randrange(50), 10 * pick.randint(1, 15), 0, n % 3)
        for n in range(20)
    ]
    expected = Counter()
    for call, kernel in zip(calls, kernels, strict=True):
        around = {r.name for r in ranges if r.lane in (0, call.lane) and r.at < call.at < r.at + r.us}
        expected.update(dict.fromkeys(around or ["(no range)"], 1000 * kernel.us))
    profile = wavescope.open(write_torch(tmp_path / "a.json", calls + kernels + ranges))
    assert dict(profile.table("ranges").select("name", "gpu_ns").rows()) == expected
