"""Diffs and sweeps compare the same kernel, call for call."""

import io
import random

import pytest
from pytest import approx
from support.cli import cli
from support.explorer import explorer
from support.records import launch, rocprofv3


def recorded(folder, calls):
    """Each starts minutes after the last, since runs at the same time would be ranks of one job."""
    start = 120_000_000 * len(list(folder.parent.iterdir()))
    trace = [launch(id, name, us, start + 1000 * id) for id, (name, us) in enumerate(calls, 1)]
    return rocprofv3(folder, trace=trace)


def diff(*arguments):
    return cli("diff", *arguments, "--format", "json").json


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_a_cut_recording_of_a_run_has_not_changed(tmp_path, seed):
    chance = random.Random(seed)
    calls = [(name, chance.randint(10, 500)) for name in ("gemm", "norm", "add")] * (seed + 1)
    whole = recorded(tmp_path / "whole", calls)
    cut = recorded(tmp_path / "cut", calls[: chance.randrange(1, len(calls))])
    for sides in (whole, cut), (cut, whole):
        total = diff(*sides)["total"]
        assert (total["verdict"], total["matched"]["verdict"]) == ("changed", "same")
        said = cli("diff", *sides).stdout
        assert ", better" not in said and ", worse" not in said


def test_a_gain_shows_through_a_longer_recording(tmp_path):
    old = recorded(tmp_path / "old", [("gemm", 300), ("add", 100)] * 2)
    new = recorded(tmp_path / "new", [("gemm", 200), ("add", 100)] * 6)
    assert "The calls that both runs have: 800 µs → 600 µs: -25.0%, better" in cli("diff", old, new).stdout


def test_fused_kernels_are_judged_by_their_total(tmp_path):
    old = recorded(tmp_path / "old", [("gemm", 300), ("add", 100), ("relu", 100)])
    new = recorded(tmp_path / "new", [("gemm", 300), ("fused", 100)])
    total = diff(old, new)["total"]
    assert (total["change_pct"], total["verdict"]) == (approx(-20), "better")


@pytest.fixture
def renamed(tmp_path):
    old = recorded(tmp_path / "old", [("gemm", 900), ("scale", 100)])
    return old, recorded(tmp_path / "new", [("gemm", 300), ("axpy", 80)])


@pytest.mark.slow
def test_the_named_pair_is_the_one_explained(renamed):
    heading, headline = cli("diff", *renamed, "--pair", 1, 1).stdout.partition("── ")[2].splitlines()[:2]
    assert "scale → axpy" in heading and headline == "20% faster"
    for flags, label in ((), "gemm"), (("--pair", 1, 1), "axpy"):
        assert [each["label"] for each in diff(*renamed, *flags)["kernels"] if each["explained"]] == [label]


@pytest.mark.slow
async def test_the_explorer_starts_on_the_named_pair(renamed):
    async with explorer(renamed[1], "--baseline", renamed[0], "--pair", "1", "1") as ui:
        await ui.press("enter", "C")
        assert "20% faster" in ui.page("detail")


def test_the_headline_is_on_a_small_terminal_after_a_long_diff(tmp_path, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    old, new = (recorded(tmp_path / str(us), [(f"k{n}", us) for n in range(30)]) for us in (100, 25))
    monkeypatch.setattr("support.cli.io", type("io", (), {"StringIO": Terminal}))
    monkeypatch.setenv("LINES", "24")
    lines = cli("diff", old, new, "--max-stat-num", 30, columns=80).stdout.splitlines()
    assert len(lines) > 24 and "4.0× faster" in "".join(lines[-23:])


@pytest.mark.parametrize("flags", [(), ("-k", "gemm"), ("-k", "kernel"), ("-k", "0")])
@pytest.mark.slow
def test_a_sweep_gives_no_ratio_for_a_run_without_the_kernel(tmp_path, flags):
    recorded(tmp_path / "tile_1", [("gemm_kernel", 400), ("add_kernel", 20)])
    recorded(tmp_path / "tile_2", [("add_kernel", 20)])
    recorded(tmp_path / "tile_3", [("gemm_kernel", 100), ("add_kernel", 300)])
    runs = cli("sweep", tmp_path, *flags, "--format", "json").json["runs"]
    assert [run["ratio"] for run in runs] == [1, None, 0.25] and "gemm_kernel" in runs[1]["error"]


@pytest.mark.slow
def test_a_sweep_says_when_it_guesses_and_never_guesses_against_a_name(tmp_path):
    recorded(tmp_path / "tile_1", [("gemm", 400)])
    recorded(tmp_path / "tile_2", [("matmul", 100)])

    def second(*flags):
        return cli("sweep", tmp_path, *flags, "--format", "json").json["runs"][1]

    assert second()["ratio"] == 0.25 and second()["warnings"][0]["code"] == "paired-kernels"
    assert second("-k", "gemm")["ratio"] is None and second("-k", "gemm", "matmul")["ratio"] == 0.25
