import asyncio
import json
import random
import re
import shlex
import subprocess
from collections import Counter
from dataclasses import replace

import pytest
import yaml
from support import rocprofv3, runs
from support.cli import cli
from support.explorer import explorer
from support.profiles import profile_of, run_of

from wavescope.arch.catalogue.metrics import Metric, catalogue
from wavescope.arch.devices.counters import stock_name
from wavescope.arch.devices.device import named_device
from wavescope.arch.errors import InputError
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import Candidate, RankSource
from wavescope.metrics.plan.planner import plan_all
from wavescope.metrics.readers.group.more_passes import with_passes
from wavescope.tui.views.pages import draw_view
from wavescope.tui.views.subject import Subject

ARCHS = ("gfx908", "gfx90a", "gfx940", "gfx941", "gfx942", "gfx950")
LIMITS = {"SQ": 8, "TA": 2, "TD": 2, "TCP": 4, "TCC": 4, "CPC": 2, "CPF": 2, "SPI": 6, "GRBM": 2, "sums": 1}


def fits(counters):
    used = Counter()
    for event in {re.sub(r"(_sum|\[\w+\])$", "", name) for name in counters}:
        used[event.split("_")[0].replace("SQC", "SQ")] += 1 + event.endswith("_ACCUM")
        used["sums"] += event.endswith("_ACCUM")
    return all(count <= LIMITS[block] for block, count in used.items())


def passes(*arguments):
    return [job["pmc"] for job in cli("plan", *arguments).json["jobs"]]


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.slow
def test_any_plan_keeps_the_limits_and_makes_its_metrics_available(arch):
    rng, known = random.Random(arch), catalogue(arch)
    every = list({row.metric: None for row in known.rows() if row.metric.formula})
    # test_stock.py covers those that a stock profiler cannot record, or not all at once.
    every = [m for m in every if all(stock_name(name, arch) for name in known.counters(m) if "[" not in name)]
    every = [
        m for m in every if {n for n in known.counters(m) if "[" in n} <= {"TCC_HIT[ch]", "TCC_MISS[ch]"}
    ]
    for size in (1, 2, 3, 5, 8, 13, 30, 60, 120, len(every)):
        metrics = rng.sample(every, size)
        planned = passes("--device", arch, "-b", *(metric.key for metric in metrics))
        assert all(map(fits, planned))
        held = [{re.sub(r"\[\d+\]", "[ch]", name) for name in names} for names in planned]
        launch = ["grid_size", "workgroup_size", "lds_bytes", "scratch_bytes", "vgprs", "agprs", "sgprs"]
        row = dict.fromkeys([*launch, *(name for names in planned for name in names)], 64)
        evaluator = Evaluator(profile_of([row], device=arch))
        for metric in metrics:
            needed = {name if "[" in name else stock_name(name, arch) for name in known.counters(metric)}
            assert not fits(needed) or any(needed <= names for names in held), metric.key
            assert evaluator.collected(metric.on_channel(3)), metric.key


@pytest.mark.parametrize(("arch", "bound"), list(zip(ARCHS, (10, 12, 12, 12, 12, 15), strict=True)))
@pytest.mark.slow
def test_the_catalogue_is_within_two_passes_of_the_bound_and_a_set_takes_one(arch, bound):
    outcome = cli("plan", "--device", arch)
    assert bound <= len(outcome.json["jobs"]) <= bound + 2
    for part in (f"alone need {bound}", "definitions are needed", "not been run on hardware"):
        assert part in outcome.stderr
    for name in catalogue(arch).sets:
        if (arch, name) == ("gfx908", "compute_thruput_flops"):
            refusal = cli("plan", "--device", arch, "--set", name)
            assert (refusal.status, refusal.stdout) == (2, "")
            assert "has no counters for MFMA" in refusal.stderr
        else:
            assert len(passes("--device", arch, "--set", name)) == 1


def test_a_composite_costs_its_events():
    assert passes("-b", "l2.hit_rate") == [["TCC_HIT_sum", "TCC_MISS_sum"]]
    counts = [len(passes("--device", arch, "-b", "FETCH_SIZE", "WRITE_SIZE")) for arch in ARCHS[1:3]]
    assert counts == [1, 2]
    with pytest.raises(InputError, match="FOO_BAR, which belongs to no counter block"):
        plan_all(catalogue("gfx942"), named_device("mi300x"), [Metric("my.own", "Own", "FOO_BAR")])


def test_definitions_go_beside_the_plan_and_a_failed_write_changes_neither(tmp_path):
    path = tmp_path / "my $plan.json"
    outcome = cli("plan", "-b", "18.1", "occupancy.achieved", "-o", path)
    beside = tmp_path / "my $plan.counters.yaml"
    run = next(line for line in outcome.stderr.splitlines() if line.startswith("  rocprofv3"))
    assert shlex.join(["-E", str(beside)]) in run and "TCC_HIT[35]" in shlex.split(run)
    entries = yaml.safe_load(beside.read_text())["rocprofiler-sdk"]["counters"]
    defined = {entry["name"]: entry["definitions"][0]["expression"] for entry in entries}
    assert defined["TCC_HIT[35]"] == "select(TCC_HIT,[DIMENSION_XCC=[2], DIMENSION_INSTANCE=[3]])"
    assert defined["SQ_LEVEL_WAVES_ACCUM"] == "accumulate(SQ_LEVEL_WAVES, HIGH_RES)"
    assert set(defined) <= {name for job in json.loads(path.read_text())["jobs"] for name in job["pmc"]}
    before = beside.read_text()
    path.unlink()
    path.symlink_to(tmp_path / "absent" / "plan.json")
    assert cli("plan", "-o", path).status == 2
    assert beside.read_text() == before


@pytest.fixture
def old(tmp_path):
    return runs.write_wide(rocprofv3.only(runs.make_run(), runs.PASSES[0]), tmp_path / "it's old")


@pytest.mark.slow
def test_the_missing_passes_complete_a_profile_of_another_layout(old, tmp_path):
    planned = passes("--missing-from", old, "-b", "90.1", "l2.hit_rate")
    names = {name for counters in planned for name in counters}
    assert names.isdisjoint(runs.PASSES[0])
    later = [
        replace(d, id=d.id + 1, gpu=3, counters=dict.fromkeys(names, 100 + d.id))
        for d in runs.make_run().dispatches
    ]
    rocprofv3.write_passes([replace(runs.make_run(), dispatches=later)], tmp_path / "new", passes=planned)
    both = ("report", old, "--with", tmp_path / "new", "--format", "json")
    assert all(row["value"] is not None for row in cli(*both, "-b", "90.1").json["metrics"])
    assert cli(*both, "-b", "SQ_ACTIVE_INST_VALU", "-d", 4).json["metrics"][0]["value"] == 104


def test_nothing_missing_is_said_and_the_profile_is_not_written_to(old):
    outcome = cli("plan", "--missing-from", old, "-b", "l2.hit_rate")
    assert outcome.json == {"jobs": []}
    assert "Nothing is missing" in outcome.stderr
    table = old / "pmc_perf.csv"
    before = table.read_bytes()
    assert cli("plan", "--missing-from", old, "-o", table).status == 2
    assert table.read_bytes() == before


def candidate(*data, arch="gfx942"):
    made = [run_of(each, runs.MI300X if arch == "gfx942" else {"gpu_arch": arch}) for each in data]
    return Candidate("p", tuple(RankSource("s", (), lambda _, run=run: run, n) for n, run in enumerate(made)))


def added(old, new, counter="X"):
    run = with_passes(candidate(old), [candidate(new)]).sources[0].read(lambda name: True)
    return run.counters.fetch([counter])[counter].to_list()


def test_only_the_same_launch_is_paired():
    shifted = {"name": ["fill", "_Z1kPf", "_Z1kPf"], "X": [9, 1, 2]}
    assert added({"name": ["k(float*)"] * 2}, shifted) == [1, 2]
    assert added({"name": ["k"] * 2}, shifted) == [1, 2]
    assert added({"gpu": [0, 1]}, {"gpu": [5, 4], "X": [2, 1]}) == [1, 2]
    assert added({"grid_size": [64, 128]}, {"grid_size": [64, 256], "X": [1, 2]}) == [1, None]
    # Launch 5 alone could be the later run's 5 or its 6.
    every = {"name": ["a"] + ["k"] * 7, "X": list(range(8))}
    assert added({"name": ["a", "k"], "id": [3, 5]}, every) == [0, None]


def test_new_channels_are_summed_like_those_of_an_older_file():
    old, new = ({f"{event}[{n}]": [n] for n in range(size)} for event, size in (("A", 16), ("B", 128)))
    assert added(old, new, "B[1]") == [sum(range(1, 128, 16))]


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (candidate({"X": [1]}, arch="gfx90a"), "ran on gfx90a"),
        (candidate({"name": ["other"]}), "no kernel in common"),
        (candidate({"X": [1]}, {"X": [1]}), "cannot be paired"),
    ],
)
def test_another_run_is_refused(other, reason):
    with pytest.raises(InputError, match=reason):
        with_passes(candidate({"Y": [1]}), [other]).sources[0].read(lambda name: True)


@pytest.mark.slow
def test_the_explorer_plans_for_an_unknown_cause_with_commands_that_paste(old):
    async def shown():
        async with explorer(old) as app:
            await app.press("enter", "L")
            return [line.plain for line in app.app.detail.page.lines()]

    lines = asyncio.run(shown())
    assert lines[1].strip().startswith("wavescope record -o run1 --set cause_all -k ")
    start = next(n for n, line in enumerate(lines) if line.startswith("1. Find the cause")) + 1
    stubs = 'wavescope() { :; }; rocprofv3() { printf "%s\\n" "$@"; }'
    script = "\n".join([stubs, *lines[start : lines.index("", start)]])
    words = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout.split(
        "\n"
    )
    assert words[0] == "--pmc" and words[words.index("-d") + 1] == "plan-passes/pass_1"


@pytest.mark.parametrize("device", ["mi300x", "mi100", None])
def test_the_picture_fits_any_size(device):
    profile = profile_of([{"SQ_WAVES": 1}], device=device)
    subject = Subject(Evaluator(profile), Selection(), 0, profile.catalogue.metrics.get("l2.hit_rate"))
    for width, height in ((10, 1), (30, 8), (76, 15), (200, 50)):
        lines = draw_view("plan", subject, width, height).lines()
        assert max(line.cell_len for line in lines) <= width
    goal = "1. Collect L2 hit rate" if device else "The GPU is unknown"
    assert any(line.plain.startswith(goal) for line in lines)
