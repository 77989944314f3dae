"""Comparing two synthetic runs: matching, noise, `wavescope diff` and the explorer's baseline."""

import csv
import io
import os
import subprocess
import sys

import pytest
from pytest import approx
from support.cli import cli
from support.explorer import explorer
from support.profiles import profile_of

from wavescope.metrics.compare.comparison import Comparison, Side
from wavescope.metrics.evaluate.evaluation import Evaluator

HEADER = "Dispatch_ID,GPU_ID,Kernel_Name,Grid_Size,Workgroup_Size,TCC_HIT_sum,TCC_MISS_sum"


def write(folder, *launches):
    """Each launch is (name, microseconds, L2 hit rate), and optionally a GPU."""
    rows = (
        f'{n},{gpu[0] if gpu else 0},"{name}",{256 * 3040},256,{hits},{100 - hits},1000,{1000 + us * 1000}'
        for n, (name, us, hits, *gpu) in enumerate(launches)
    )
    folder.mkdir()
    (folder / "pmc_perf.csv").write_text("\n".join([f"{HEADER},Start_Timestamp,End_Timestamp", *rows, ""]))
    return folder


@pytest.fixture
def runs(tmp_path):
    base = write(
        tmp_path / "base", *[("void gemm<64>(float*)", 1000, 50)] * 2, ("old", 300, 10), ("tiny", 2, 10)
    )
    new = write(
        tmp_path / "new", *[("void gemm<128>(float*)", 800, 75)] * 2, ("fresh", 450, 30), ("tiny", 4, 10)
    )
    return [base, new, "--device", "mi300x"]


def compared(base, new):
    return Comparison(*(Side(Evaluator(profile_of(rows))) for rows in (base, new)))


def matches(base, new):
    """Beside a hotter kernel that both sides have, since the two hottest are paired in any case."""
    sides = (
        [{"name": "hot", "ns": 9000}, *({"name": name, "ns": 1000} for name in names)]
        for names in (base, new)
    )
    pairs = compared(*sides).pairs[1:]
    return {(pair.base and pair.base.name, pair.new and pair.new.name) for pair in pairs}


def test_kernels_match_by_name_and_then_by_template():
    assert matches(["f<1>()", "f<2>()", "g()"], ["f<2>()", "f<3>()", "h()"]) == {
        ("f<2>()", "f<2>()"),
        ("f<1>()", "f<3>()"),
        ("g()", None),
        (None, "h()"),
    }


def test_an_ambiguous_template_is_not_guessed():
    assert matches(["f<1>()"], ["f<2>()", "f<3>()"]) == {("f<1>()", None), (None, "f<2>()"), (None, "f<3>()")}


def test_different_functors_of_one_launcher_do_not_match():
    launch = (
        "void Kokkos::Impl::hip_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<{}, int>>()".format
    )
    assert all(None in pair for pair in matches([launch("Flux")], [launch("Update")]))


@pytest.mark.parametrize(("shift", "verdict"), [(9, "noise"), (11, "worse"), (-11, "better")])
def test_a_change_within_one_deviation_is_noise(shift, verdict):
    times = [90, 100, 110]
    [pair] = compared({"ns": times}, {"ns": [ns + shift for ns in times]}).pairs
    assert (pair.time.pct, pair.time.spread_pct, pair.status) == (approx(shift), approx(10), verdict)


def test_launches_of_different_sizes_are_not_noise():
    grids = [64, 64, 6400, 6400]
    base, new = (
        {"ns": [10, 10, 990, 990], "grid_size": grids},
        {"ns": [15, 15, 1485, 1485], "grid_size": grids},
    )
    [pair] = compared(base, new).pairs
    assert (pair.time.pct, pair.status) == (approx(50), "worse")


def test_a_finding_has_gone_only_if_the_new_run_could_show_it():
    lds = {"ns": [1e5], "GRBM_GUI_ACTIVE": 8 * 2e5, "SQ_LDS_IDX_ACTIVE": 304 * 1e5}
    conflicted = lds | {"SQ_LDS_BANK_CONFLICT": 304 * 5e4}
    for new, went in ((lds | {"SQ_LDS_BANK_CONFLICT": 0}, ["lds-bank-conflicts"]), (lds, [])):
        comparison = compared(conflicted, new)
        assert comparison.pair_record(comparison.pairs[0])["findings_went"] == went


def test_json(runs):
    document = cli("diff", *runs, "--format", "json").json
    fields = ("base", "new", "base_ns", "new_ns", "change_pct")
    assert [tuple(kernel[field] for field in fields) for kernel in document["kernels"]] == [
        ("void gemm<64>(float*)", "void gemm<128>(float*)", 1e6, 8e5, -20),
        (None, "fresh", None, 45e4, None),
        ("tiny", "tiny", 2e3, 4e3, 100),
        ("old", None, 3e5, None, None),
    ]
    [hits] = cli("diff", *runs, "-k", "gemm", "-b", "l2.hit_rate", "--format", "json").json["metrics"]
    assert (hits["base"], hits["new"], hits["change_pct"], hits["verdict"]) == (50, 75, 50, "changed")


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--fail-over 5", 0),
        ("--fail-over 5 -k tiny", 1),
        ("--fail-over 100 -k tiny", 0),
        ("--fail-over 49.5% --pair old fresh", 1),
        ("--fail-over 5 -k fresh", 2),
        ("--fail-over nan", 2),
        ("--pair nothing fresh", 2),
    ],
)
def test_fail_over(runs, flags, status):
    outcome = cli("diff", *runs, *flags.split())
    assert outcome.status == status
    assert len(outcome.stderr.splitlines()) == bool(status)


def test_noise_does_not_fail(tmp_path):
    base = write(tmp_path / "a", ("k", 50, 1), ("k", 150, 1))
    new = write(tmp_path / "b", ("k", 60, 1), ("k", 160, 1))
    outcome = cli("diff", base, new, "--fail-over", "5")
    assert outcome.status == 0 and "+10.0% ≈" in outcome.stdout


def test_every_format_keeps_names_as_text(tmp_path):
    paths = [write(tmp_path / side, ("=1+2", us, 1), ("a|b", 1, 1)) for side, us in (("a", 10), ("b", 5))]
    rows = list(csv.DictReader(io.StringIO(cli("diff", *paths, "--format", "csv").stdout)))
    assert (rows[0]["name"], float(rows[0]["change_pct"])) == ("'=1+2", -50)
    assert r"| a\|b |" in cli("diff", *paths, "--format", "markdown").stdout
    assert max(map(len, cli("diff", *paths, columns=80).stdout.splitlines())) <= 80


def test_the_stencil_got_faster(shared):
    folder = shared / "profiles/v1-laplacian"
    stencil = cli("diff", folder / "kernel1", folder / "kernel3", "--format", "json").json["kernels"][0]
    assert round(stencil["change_pct"], 1) == -27.0


@pytest.mark.slow
def test_metrics_match_by_key_across_chips(shared):
    paths = [shared / "profiles" / name for name in ("vcopy-mi200", "vcopy-mi300x")]
    flags = ["-b", "fabric.read_bandwidth", "--format", "json"]
    [change] = cli("diff", *paths, *flags).json["metrics"]
    assert [change["base"], change["new"]] == [
        cli("report", p, *flags).json["metrics"][0]["value"] for p in paths
    ]


@pytest.mark.slow
async def test_a_baseline_profile_shows_in_every_pane(runs):
    base, new, *device = runs
    async with explorer(new, "--baseline", base, *device, "-b", "l2.hit_rate", size=(160, 40)) as ui:
        assert "vs base" in ui.text("header")
        assert "-20.0% ✓" in ui.text("kernels") and "added" in ui.text("kernels")
        assert "+50.0%  " in ui.text("tree_pane")
        assert "50 % → 75 %: +50.0%" in ui.page()
        await ui.press("C")
        assert "L2 hit rate 50 % 75 % +50.0% L2" in ui.page()
        await ui.press("J", "B")
        await ui.type("old")
        assert "Time 300 µs 450 µs +50.0% ✗" in ui.page()
        await ui.press("b", "1")
        assert "change" not in ui.text("kernels").splitlines()[0]
        await ui.press("B")
        assert "+50.0% ✗" in ui.text("kernels")


@pytest.mark.slow
async def test_b_on_a_kernel_a_gpu_and_a_dispatch(tmp_path):
    path = write(tmp_path / "run", ("a", 100, 50, 0), ("a", 300, 50, 1), ("b", 50, 25, 0), ("b", 50, 25, 1))
    async with explorer(path, "--device", "mi300x") as ui:
        await ui.press("b", "j")
        assert "200 µs → 50 µs: -75.0%" in ui.page()
        await ui.press("b", "k", "R", "j", "b", "escape")
        assert "vs GPU 0" in ui.text("header")
        assert "100 µs → 200 µs" in ui.page()
        await ui.press("b", "d", "j", "b", "escape")
        assert "vs dispatch 1" in ui.text("header")
        assert "300 µs → 200 µs" in ui.page()


def test_instances_whose_constants_changed_match_by_their_types():
    name = "void k<{0}, {1}>({0}*)".format
    pairs = matches([name("float", 1), name("double", 1)], [name("double", 2), name("float", 2)])
    assert pairs == {(name(kind, 1), name(kind, 2)) for kind in ("float", "double")}


def test_a_warm_up_neither_hides_a_regression_nor_makes_one():
    [slower] = compared({"ns": [1500] + [100] * 99}, {"ns": [1500] + [200] * 99}).pairs
    [warmer] = compared({"ns": [100] * 100}, {"ns": [1500] + [100] * 99}).pairs
    assert (slower.status, warmer.status) == ("worse", "noise")


def test_kernels_left_unmatched_on_both_sides_give_a_warning(runs):
    assert "unmatched-kernels" in [
        each["code"] for each in cli("diff", *runs, "--format", "json").json["warnings"]
    ]


@pytest.mark.slow
def test_a_closed_pipe_does_not_hide_a_regression(runs):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "wavescope", "diff", *runs, "-k", "tiny", "--fail-over", "5"]
    assert subprocess.run(command, stdout=writer, stderr=writer).returncode == 1
    os.close(writer)


def test_fail_over_names_missing_durations(tmp_path):
    (tmp_path / "pmc_perf.csv").write_text("Dispatch_ID,Kernel_Name,GPU_ID,SQ_WAVES\n0,copy,0,8\n")
    outcome = cli("diff", tmp_path, tmp_path, "--fail-over", "5")
    assert outcome.status == 2 and "timestamps" in outcome.stderr and "--pair" not in outcome.stderr
