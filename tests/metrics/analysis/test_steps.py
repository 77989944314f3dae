"""Steps' periods and outliers, a server's phases, and comparing runs step by step."""

import random

import pytest
from support.cli import cli
from support.explorer import explorer
from support.traces import Event, launched, serving, training, write_torch

import wavescope


def loop(stalls, kernel_us=500, name="ProfilerStep#{}", first=1):
    """Each step waits for its stall, and then for one kernel."""
    events, at = [], 0
    for number, stall in enumerate(stalls, first):
        shape = {"Input Dims": [[64, 32], [32, 16]], "Input type": ["float"] * 2}
        events += [
            Event("range", name.format(number), at, stall + kernel_us),
            Event("operator", "aten::mm", at + stall - 12, 10, args=shape),
            *launched("gemm", at + stall, kernel_us, number),
        ]
        at += stall + kernel_us
    return events


def steps(path):
    return wavescope.open(path).table("steps").sort("number")


def diff(folder, base, new, *flags):
    return cli("diff", write_torch(folder / "a.json", base), write_torch(folder / "b.json", new), *flags)


def test_a_step_lasts_until_the_next_and_its_parts_fill_it(tmp_path):
    found = steps(write_torch(tmp_path / "a.json", training()))
    assert found["period_ns"].to_list() == [1_000_000] * 3 + [990_000]
    parts = ("compute_ns", "exposed_communication_ns", "exposed_copy_ns", "idle_ns")
    assert found.select(parts).row(0) == (300_000, 100_000, 50_000, 550_000)
    assert found["whole"].all() and not found["outlier"].any()


def test_a_slow_step_is_marked(tmp_path):
    path = write_torch(tmp_path / "a.json", loop([100, 110, 900, 90, 100]))
    assert steps(path)["outlier"].to_list() == [False, False, True, False, False]
    assert "5 steps of 600 µs. Slow: step 3 (1.40 ms)." in cli("report", path).stdout


def test_the_gpu_sets_the_pace_when_the_host_runs_ahead(tmp_path):
    events = []
    for n in range(4):
        events += [Event("range", f"ProfilerStep#{n}", 100 * n, 100)]
        events += launched("gemm", 20 + 1000 * n, 1000, n + 1, called=100 * n + 10)
    found = steps(write_torch(tmp_path / "a.json", events))
    assert found["period_ns"].to_list() == [100_000] * 4
    assert found["time_ns"].to_list() == [1_020_000] + [1_000_000] * 3


def test_a_step_without_some_of_its_kernels_is_not_whole(tmp_path):
    events = [each for each in loop([100] * 4) if (each.kind, each.id) != ("kernel", 2)]
    assert steps(write_torch(tmp_path / "a.json", events))["whole"].to_list() == [True, False, True, True]


@pytest.mark.slow
def test_a_server_has_phases_and_its_steps_can_be_selected(tmp_path):
    path = write_torch(tmp_path / "a.json", serving())
    (run,) = cli("report", path, "--format", "json").json["run"]
    fields = ("phase", "steps", "median_ns", "tokens_per_second", "idle_pct")
    assert [[each[field] for field in fields] for each in run["phases"]] == [
        ["decode", 12, 8e6, 2000, 25],
        ["prefill", 1, 42e6, pytest.approx(2048 / 0.042), pytest.approx(100 / 21)],
    ]
    assert len(run["steps"]) == 13
    kernels = cli("report", path, "--step", "2-4", "--format", "json").json["run"][0]["steps"]
    assert [(each["number"], each["kernels"]) for each in kernels] == [(2, 1), (3, 1), (4, 1)]


@pytest.mark.parametrize(
    ("name", "phase", "tokens"),
    [
        ("execute_context_1(100)_generation_7(7)", "mixed", 107),
        ("execute_40_context_2(sq40sk90sqsq800sqsk900)_generation_0(sq0sk0sqsq0sqsk0)", "prefill", 40),
        ("step[DECODE bs=32]", "decode", 32),
        ("step[EXTEND bs=15 toks=15360]", "prefill", 15360),
        ("step[TARGET_VERIFY bs=4]", "other", None),
    ],
)
def test_a_servers_outer_ranges_are_its_steps(tmp_path, name, phase, tokens):
    around = [Event("range", "ProfilerStep#1", 0, 1200), Event("range", name, 50, 100)]
    found = steps(write_torch(tmp_path / "a.json", loop([100, 100], name=name) + around))
    assert found.select("name", "phase", "tokens").rows() == [(name, phase, tokens)] * 2


def test_a_stall_in_every_step_trips_the_gate(tmp_path):
    done = diff(tmp_path, loop([100] * 3), loop([400] * 3), "--fail-over", "5", "--format", "json")
    assert (done.status, done.stderr) == (1, "wavescope: a step is 50.0% slower (limit 5%)\n")


def test_a_diff_leads_with_the_part_of_a_step_that_moved(tmp_path):
    lines = diff(tmp_path, loop([100] * 3), loop([400] * 3)).stdout.splitlines()
    assert lines[1] == "A step takes 300 µs more (+50.0%): idle grew by 300 µs"


@pytest.mark.slow
def test_a_slow_first_step_neither_trips_the_gate_nor_hides_a_change(tmp_path):
    assert diff(tmp_path, loop([100] * 8), loop([5000] + [100] * 7), "--fail-over", "5").status == 0
    assert diff(tmp_path, loop([5000] + [100] * 7), loop([5000] + [300] * 7), "--fail-over", "5").status == 1


@pytest.mark.slow
def test_phases_are_gated_apart_and_unlike_steps_not_at_all(tmp_path):
    assert (
        "a decode step is 12.5% slower"
        in diff(tmp_path, serving(), serving(9, 3000), "--fail-over", "5").stderr
    )
    small, large = loop([100] * 3, name="step[DECODE bs=1]"), loop([400] * 3, name="step[DECODE bs=64]")
    assert "unlike-steps" in diff(tmp_path, small, large).stdout
    done = diff(tmp_path, small, large, "--fail-over", "5")
    assert done.status == 2 and "no whole steps that do the same work" in done.stderr


def test_a_step_that_began_before_the_recording_is_not_whole(tmp_path):
    events = [each for each in training() if each.id != 101]
    assert steps(write_torch(tmp_path / "a.json", events))["whole"].to_list() == [False, True, True, True]


def test_the_api_gates_steps_as_the_command_does(tmp_path):
    base, new = (wavescope.open(write_torch(tmp_path / f"{us}.json", loop([us] * 3))) for us in (100, 400))
    assert [(each.label, each.change_pct) for each in new.compare(base).regressions(5)] == [("step", 50)]


def test_kernels_are_compared_over_the_same_steps(tmp_path):
    """One kernel serves both phases, so its mean depends on how many decode steps were recorded."""
    long, short = (
        [each._replace(name="gemm") if each.kind == "kernel" else each for each in serving(count)]
        for count in (400, 40)
    )
    found = diff(tmp_path, long, short, "--format", "json").json
    assert [each["change_pct"] for each in found["kernels"]] == [0] and found["total"]["change_pct"] == 0


@pytest.mark.parametrize(
    ("events", "span_us", "idle_us"), [(loop([300] * 4), 800, 300), (serving(), 8000, 2000)]
)
def test_one_chosen_step_has_its_gaps(tmp_path, events, span_us, idle_us):
    run = cli("report", write_torch(tmp_path / "a.json", events), "--step", "3", "--format", "json").json[
        "run"
    ][0]
    assert (run["span_ns"], run["idle_ns"]) == (1000 * span_us, 1000 * idle_us)


def test_shapes_are_compared_per_step_even_under_other_numbers(tmp_path):
    run = diff(tmp_path, loop([100] * 3), loop([100] * 6, 400, first=20), "--format", "json").json["run"]
    assert [(each["name"], each["base_ns"], each["new_ns"]) for each in run["shapes"]] == [
        ("aten::mm 64×32, 32×16", 500_000, 400_000)
    ]


@pytest.mark.parametrize("seed", range(8))
def test_a_run_against_a_shorter_or_cut_recording_of_itself_is_unchanged(tmp_path, seed):
    pick, events, at = random.Random(seed), [], 0
    names = ["step[DECODE bs=8]", "step[EXTEND bs=1 toks=99]"] if seed % 2 else ["ProfilerStep#{}"]
    for number in range(1, 11):
        own, began = [], at
        for turn in range(3):
            at += pick.randint(30, 300)
            own += [Event("operator", f"op{turn}", at - 12, 10)]
            own += launched(f"k{turn}", at, us := pick.randint(50, 900), 10 * number + turn)
            at += us
        events.append([Event("range", pick.choice(names).format(number), began, at - began), *own])
        at += pick.randint(0, 200)
    whole = write_torch(tmp_path / "whole.json", sum(events, []))
    text, part = whole.read_text(), tmp_path / "part.json"
    if seed < 4:
        write_torch(part, sum(events[: pick.randint(1, 9)], []))
    else:
        part.write_text(text[: pick.randint(len(text) // 4, len(text) - 100)])
    run = cli("diff", *pick.sample([whole, part], 2), "--format", "json").json["run"]
    assert run["steps"] and run["operators"]
    assert {each["change_pct"] for name in ("steps", "breakdown", "operators") for each in run[name]} == {0}


@pytest.mark.slow
async def test_enter_on_a_step_leads_to_its_kernels(tmp_path):
    async with explorer(write_torch(tmp_path / "a.json", serving())) as driver:
        await driver.press("I")
        assert driver.place == ("profile", "Steps") and "decode 12 8 ms 8 ms 2,000 25%" in driver.page()
        await driver.press("down", "enter")
        assert driver.place == ("profile", "Kernels") and driver.labels == ["decode_gemm"]
        await driver.press("escape")
        assert driver.place == ("profile", "Steps")
