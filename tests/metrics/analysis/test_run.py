"""The answer about a whole run: findings, scopes, rates, changes and counters beside it."""

import pytest
from support.cli import cli
from support.reading import refusal, report
from support.records import launch, rocprofv3
from support.traces import Event, launched, training, write_csvs, write_torch

import wavescope


def findings(path):
    return {finding["rule"] for run in report(path)["run"] for finding in run["findings"]}


def loop(each, count=30):
    return [event for n in range(count) for event in each(1000 * n + 100, 10 * n + 1)]


def after(call):
    return lambda at, id: [
        *launched("work", at, 600, id),
        Event("call", call, at + call.count("Malloc") * 600, 602 - call.count("Malloc") * 250, id + 1),
    ]


LOOPS = {
    "host-bound": lambda at, id: launched("work", at, 500, id),
    "sync-in-loop": after("hipStreamSynchronize"),
    "allocation-in-loop": after("hipMalloc"),
    "exposed-communication": lambda at, id: (
        launched("work", at, 700, id, 0) + launched("rccl_sum", at + 700, 299, id + 1, 0)
    ),
    "blocking-copies": lambda at, id: (
        launched("work", at, 700, id, 0) + launched("Memcpy HtoD", at + 700, 299, id + 1, 0, kind="copy")
    ),
    "tiny-kernels": lambda at, id: [
        e for n in range(5) for e in launched("add", at / 25 + 8 * n + 100, 4, id + n, 0)
    ],
    "unexplained-idle": lambda at, id: [Event("kernel", "work", at, 300, id)],
}


@pytest.mark.parametrize("rule", LOOPS)
@pytest.mark.slow
def test_each_fault_gets_its_finding_alone(tmp_path, rule):
    assert findings(write_torch(tmp_path / "a.json", loop(LOOPS[rule]))) == {rule}


def test_a_warm_up_is_no_finding(tmp_path):
    steady = loop(lambda at, id: launched("work", at + 20_000, 998, id, 20_000))
    assert findings(write_torch(tmp_path / "a.json", launched("first", 20, 50, 9999) + steady)) == set()


def test_the_rank_that_others_wait_for_is_named(tmp_path):
    def step(us):
        return lambda at, id: launched("work", at, us, id, 0) + launched("nccl", at + us, 999 - us, id + 1, 0)

    for rank, work in enumerate((600, 600, 950, 600)):
        write_torch(tmp_path / f"job/{rank}.json", loop(step(work)), rank)
    runs = report(tmp_path / "job")["run"]
    assert [run["rank"] for run in runs if "straggler" in [each["rule"] for each in run["findings"]]] == [2]


@pytest.fixture
def trace(tmp_path):
    return write_torch(tmp_path / "trace/a.json", training())


def test_a_step_or_range_scopes_kernels_and_run(trace):
    profile = wavescope.open(trace)
    assert profile.select(step=2).kernels()["dispatches"].to_list() == [1, 1]
    assert report(trace, "--step", "2")["run"][0]["span_ns"] == 1_000_000
    assert profile.select(range="forward").kernels().select("name", "dispatches").rows() == [("gemm", 4)]
    assert "forward" in refusal(trace, "--range", "forwrd")


def test_a_name_in_brackets_is_the_users_own(trace):
    trace.write_text(trace.read_text().replace("forward", "(1) forward").replace("aten::mm", "(2) product"))
    for name in ("(1) forward", "(2) product"):
        kernels = wavescope.open(trace).select(range=name).kernels()
        assert kernels.select("name", "dispatches").rows() == [("gemm", 4)]
    assert "(2) product" in cli("report", trace).stdout
    assert "No range" in refusal(trace, "--range", "(no range)")


def test_a_finding_with_a_ceiling_gives_its_stake_as_the_most_to_save():
    rows = wavescope.demo().findings().select("max_speedup", "max_saving_ns", "stake_ns").rows()
    assert {ceiling is None for ceiling, _, _ in rows} == {True, False}
    assert all(saving == (stake if ceiling else None) for ceiling, saving, stake in rows)


def test_a_gemms_rate_follows_from_its_shape(trace):
    (gemm,) = wavescope.open(trace).trace("gemms").to_dicts()
    assert gemm["tflops"] == pytest.approx(2 * 1024 * 512 * 2048 / 300e-6 / 1e12)
    assert gemm["pct_of_peak"] == pytest.approx(100 * gemm["tflops"] / 1307.4, rel=0.01)


def test_two_traces_are_compared_per_step(trace, tmp_path):
    change = cli("diff", trace, write_torch(tmp_path / "b.json", training(8, gemm_us=150)))
    line, shape = [line for line in change.stdout.splitlines() if line.startswith("aten::mm")]
    assert "1024×512, 512×2048" in shape
    assert "per step" in change.stdout and line.split()[1:5] == ["300", "µs", "150", "µs"]


def test_counters_join_a_trace_by_name_and_leave_its_times(tmp_path):
    trace = write_csvs(tmp_path / "trace", training())
    counted = rocprofv3(tmp_path / "pmc", counted=[(launch(1, "gemm", 900), {"SQ_WAVES": 4096})])
    for first, second in ((trace, counted), (counted, trace)):
        found = report(first, "--with", second, "-b", "SQ_WAVES")
        gemm = found["kernels"][0]
        assert (gemm["total_ns"], "joined-by-name" in found["codes"]) == (1_200_000, True)
        assert found["run"][0]["idle_ns"] == 1_750_000


def test_a_counter_run_gets_no_breakdown(tmp_path):
    counted = [(launch(n), {"SQ_WAVES": 4096}) for n in (1, 2)]
    assert not report(rocprofv3(tmp_path / "pmc", counted=counted)).get("run")


def test_the_printed_findings_include_those_of_the_run(tmp_path):
    path = write_torch(tmp_path / "t.json", loop(LOOPS["host-bound"]))
    assert cli("report", path, "--table", "findings").stdout.splitlines()[2].endswith("the run")
