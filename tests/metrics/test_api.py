import dataclasses
import subprocess
import sys

import pytest
from support.cli import cli
from support.paths import ROOT
from support.small import before_and_after

import wavescope

EXAMPLE = ROOT / "docs/reference/examples/hot_kernels.py"


@pytest.fixture
def paths(tmp_path):
    return before_and_after(tmp_path)


@pytest.fixture
def before(paths):
    return wavescope.open(str(paths[0]), device="mi300x")


@pytest.fixture
def after(paths):
    return wavescope.open(paths[1], device="mi300x")


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True).stdout


def test_frames(before):
    kernels = before.kernels("l2.hit_rate", "=TCC_MISS_sum / SQ_WAVES")
    columns = "label", "total_ns", "l2.hit_rate", "=TCC_MISS_sum / SQ_WAVES"
    assert kernels.select(columns).rows() == [("copy", 4000, 25, 3), ("scale", 500, 25, 0.75)]
    dispatches = before.select(kernel="COPY").dispatches("sq_waves")
    assert dispatches.select("id", "ns", "counter.SQ_WAVES").rows() == [(0, 1000, 10), (2, 3000, 30)]
    assert before.select(gpu_id=2, kernel=0).metrics("l2.hit_rate")["value"].to_list() == [75]


@pytest.mark.parametrize("ids", [[1, 2], range(1, 3), range(1, 10**9), "1-2", "> 0", ("1", 2)])
def test_dispatches_are_chosen_in_any_spelling(before, ids):
    assert before.select(dispatch=ids).dispatches()["id"].to_list() == [1, 2]


def test_a_selection_keeps_what_is_not_given_again(before):
    assert before.select(kernel=0, gpu_id=2).select(gpu_id=3).dispatches()["id"].to_list() == [2]
    assert before.dispatches().height == 3


def test_records(before):
    assert (before.device.arch, before.kernel("sca").mean_ns, before.kernel(0).bound) == (
        "gfx942",
        500,
        "unknown",
    )
    hits = before.select(kernel=0).metric("l2.hit_rate")
    assert (hits.value, hits.max, hits.min) == (25, 75, pytest.approx(100 / 12))
    absent = before.metric("lds.bandwidth")
    assert absent.value is None and "not collected" in absent.unavailable
    with pytest.raises(dataclasses.FrozenInstanceError):
        hits.value = 0


def test_it_agrees_with_the_command_line():
    demo = wavescope.demo()
    document = cli("report", "--demo", "-k", 1, "-b", 10, "-n", "per_wave", "--format", "json").json
    ours = demo.select(kernel=1, normal_unit="per_wave").metrics(10)
    assert ours["value"].to_list() == pytest.approx([metric["value"] for metric in document["metrics"]])
    expected = {(k["rank"], f["rule"]) for k in document["kernels"] for f in k["findings"]}
    assert {(0, "lds-bank-conflicts"), (3, "memory-latency"), (3, "uncoalesced-access")} <= expected
    assert set(demo.findings().select("kernel", "rule").rows()) == expected | {(None, "sync-in-loop")}
    assert {(r, f.rule) for r in demo.kernels()["rank"] for f in demo.kernel(r).findings} == expected


def test_comparison(before, after):
    compared = after.compare(before)
    assert compared.kernels().select("label", "change_pct").rows() == [("scale", 1700), ("copy", 0)]
    assert [(change.label, change.new_ns) for change in compared.regressions(5)] == [("scale", 9000)]
    hits = after.select(kernel="scale").compare(before).metrics("l2.hit_rate")
    assert hits.select("base", "new").rows() == [(25, 50)]
    paired = after.select(kernel=0).compare(before, pairs=[("copy", "scale")])
    assert paired.kernels().select("base", "new").rows() == [("copy", "scale")]


@pytest.mark.parametrize("keyword", ["kernel", "dispatch"])
def test_one_kernel_on_each_side_is_paired(before, keyword):
    compared = before.select(**{keyword: 1}).compare(before.select(**{keyword: 0}))
    assert compared.kernels().select("base", "new").rows() == [("copy", "scale")]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda p: wavescope.open(p.path / "absent"), "absent"),
        (lambda p: wavescope.open(p.path, device="h100"), "h100"),
        (lambda p: p.select(kernel=[]), "empty"),
        (lambda p: p.select(kernel=7), "no kernel 7"),
        (lambda p: p.select(normal_unit="per_day"), "per_wave"),
        (lambda p: p.metric("l2.hitrate"), "Did you mean l2.hit_rate"),
        (lambda p: p.kernel("c"), "names 2"),
        (lambda p: p.select(kernel=0).kernel(1), "names 0"),
        (lambda p: p.compare(p.select(kernel=0)), "one kernel on each side"),
    ],
)
def test_bad_input_is_one_error_type(before, mistake, message):
    with pytest.raises(wavescope.InputError, match=message):
        mistake(before)


def test_the_users_settings_are_not_read(paths, private_home):
    folder = private_home / "config/wavescope"
    folder.mkdir(parents=True)
    for name in ("settings.yaml", "metrics.yaml"):
        (folder / name).write_text("broken: [")
    assert "settings" in str(cli("report", paths[0], "--format", "json")[1:])
    assert "settings" not in [notice.code for notice in wavescope.open(paths[0], device="mi300x").warnings]


@pytest.mark.slow
def test_polars_loads_on_first_use_and_textual_never():
    loaded = "print(*{'polars', 'textual', 'wavescope.tui'} & sys.modules.keys())"
    use = "p = wavescope.demo(); p.findings(); p.compare(p).kernels()"
    assert python("-c", f"import sys, wavescope; {loaded}; {use}; {loaded}") == "\npolars\n"


@pytest.mark.slow
def test_the_example_runs(paths):
    assert "L2 hit rate: " in python(EXAMPLE)
    for path in paths:
        (path / "sysinfo.csv").write_text("gpu_model,gpu_arch\nMI300X,gfx942\n")
    assert python(EXAMPLE, *reversed(paths)).endswith("L2 hit rate: 50.0 %\nscale is 1700.0% slower\n")
