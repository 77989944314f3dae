"""Each check of the records, on a fault and on its harmless look-alike."""

import pytest
from support import rocprofv3 as v3
from support.cli import cli
from support.reading import report
from support.records import EPOCH, launch, rocprofv3, wide
from support.runs import make_run

MI300X = ("--device", "mi300x")


def times(document):
    return [(kernel["label"], kernel["dispatches"], kernel["total_ns"]) for kernel in document["kernels"]]


def message(document, code):
    return " ".join(each["message"] for each in document["warnings"] if each["code"] == code)


def with_window(record, before_us=20, after_us=10, **false):
    window = {"DispatchNs": record["Start_Timestamp"] - 1000 * before_us}
    return record | window | {"CompleteNs": record["End_Timestamp"] + 1000 * after_us} | false


@pytest.mark.parametrize(
    "false",
    [
        {"Start_Timestamp": EPOCH - 10**10},
        {"End_Timestamp": EPOCH + 10**10},
        {"Start_Timestamp": EPOCH - 10**10, "End_Timestamp": EPOCH},
    ],
)
def test_a_duration_beyond_its_window_is_set_aside(tmp_path, false):
    rows = [
        with_window(launch(0, us=300)),
        with_window(launch(1, "fill"), **false),
        with_window(launch(2, "fill")),
    ]
    found = report(wide(tmp_path / "results.csv", rows), *MI300X)
    assert times(found) == [("axpy", 1, 300_000), ("fill", 2, 100_000)]
    assert "1 of 3 dispatches (100% of the recorded time)" in message(found, "bad-timestamps")


def test_a_tiny_overrun_and_times_from_another_run_are_harmless(tmp_path):
    elsewhere = {"DispatchNs": 5000, "CompleteNs": 6000}
    for rows in [with_window(launch(0), 0, 0, End_Timestamp=EPOCH + 100_900)], [launch(0) | elsewhere]:
        assert report(wide(tmp_path / "results.csv", rows), *MI300X)["codes"] == []


def shifted(folder):
    """The table has lost dispatch 1, so later rows have the times of those before them."""
    real = [launch(0, "init", 20), launch(1, "lost", 900), launch(2, "setup", 10), launch(3, "solve", 9000)]
    copied = [
        own
        | {name: other[name] for name in ("Start_Timestamp", "End_Timestamp")}
        | {"GRBM_GUI_ACTIVE": cycles}
        for own, other, cycles in zip(
            [real[0], *real[2:]], real, [320_000, 160_000, 144 * 10**6], strict=False
        )
    ]
    wide(folder / "timestamps.csv", real)
    return wide(folder / "pmc_perf.csv", copied)


def test_shifted_times_are_matched_again(tmp_path):
    found = report(shifted(tmp_path), *MI300X)
    assert times(found) == [("solve", 1, 9 * 10**6), ("init", 1, 20_000), ("setup", 1, 10_000)]
    assert found["codes"] == ["bad-timestamps"]


def test_without_the_timing_run_the_cycles_show_shifted_times(tmp_path):
    (shifted(tmp_path) / "timestamps.csv").unlink()
    for _ in ("from the files", "from the cache"):
        found = report(tmp_path, *MI300X)
        assert sorted(times(found)) == [("init", 1, 20_000), ("setup", 1, None), ("solve", 1, None)]
        assert "bad-timestamps" in found["codes"]
        assert "contradict the cycle counters" in found["metrics"]["kernel.time"]["notes"][0]


@pytest.mark.parametrize(
    ("counter", "false"),
    [
        ("GRBM_GUI_ACTIVE", 2**32 - 9),
        ("SQ_BUSY_CU_CYCLES", 2**40),
        ("TCC_HIT_sum", 2**64 - 5),
        ("TCC_HIT_sum", 2**32 - 3),
        ("TCC_HIT_sum", -3),
        ("SQ_WAVES", 2**32 - 3),
    ],
)
def test_a_count_that_no_dispatch_could_reach_is_set_aside(tmp_path, counter, false):
    counted = [(launch(n), {counter: false if n == 2 else 10**6}) for n in (1, 2, 3)]
    found = report(rocprofv3(tmp_path, counted=counted))
    assert found["metrics"][f"counter.{counter}"]["value"] == 10**6
    assert times(found) == [("axpy", 3, 300_000)]
    assert f"1 of 3 dispatches (33% of the recorded time), {counter}" in message(
        found, "inconsistent-counters"
    )


def cycles(us):
    return {"GRBM_GUI_ACTIVE": 16_000 * us}


def notes(document, key):
    return " ".join(document["metrics"][key]["notes"])


def passes(folder, *runs):
    for number, counted in enumerate(runs, 1):
        rocprofv3(folder / f"pmc_{number}", counted=counted)
    return folder


@pytest.mark.parametrize("layout", ["folders", "with", "replay"])
def test_a_cold_pass_is_no_false_time(tmp_path, layout):
    runs = [(100, {"TCC_HIT_sum": 5}), (100, {"TCC_MISS_sum": 5}), (20_000, cycles(20_000))]
    runs = [[(launch(1, us=us, at=200 * turn), own)] for turn, (us, own) in enumerate(runs)]
    if layout == "replay":
        counted = [run[0] for run in runs]
        found = report(rocprofv3(tmp_path, counted=counted, trace=[record for record, _ in counted]))
    elif layout == "with":
        found = report(passes(tmp_path / "a", *runs[:2]), "--with", passes(tmp_path / "b", runs[2]))
    else:
        found = report(passes(tmp_path, *runs))
    assert (times(found), found["codes"]) == ([("axpy", 1, 100_000)], [])
    assert "took far longer" in notes(found, "counter.GRBM_GUI_ACTIVE")
    assert not notes(found, "kernel.time")


@pytest.mark.parametrize(("us", "ns", "doubted"), [(5 * 10**6, 100_000, True), (120, 110_000, False)])
def test_two_passes_are_averaged_only_if_they_are_near(tmp_path, us, ns, doubted):
    found = report(passes(tmp_path, [(launch(1, us=us), {"TCC_HIT_sum": 5})], [(launch(1), cycles(100))]))
    assert (times(found), found["codes"]) == ([("axpy", 1, ns)], ["bad-timestamps"] * doubted)
    assert ("the shorter counts" in notes(found, "kernel.time")) == doubted


@pytest.mark.parametrize(("us", "busy_us"), [(5 * 10**6, 10), (100, 20_000)])
def test_a_lone_time_that_contradicts_its_cycles_is_doubted(tmp_path, us, busy_us):
    rocprofv3(tmp_path, counted=[(launch(1, "fill"), cycles(100)), (launch(2, us=us), cycles(busy_us))])
    found = report(tmp_path, "-k", "axpy")
    assert (found["metrics"]["kernel.time"]["value"], found["codes"]) == (1000 * us, ["bad-timestamps"])
    assert "contradicts its cycle count" in notes(found, "kernel.time")
    assert not notes(report(tmp_path, "-k", "fill"), "kernel.time")


@pytest.mark.parametrize(("next_us", "codes"), [(900, ["bad-timestamps", "no-durations"]), (20, [])])
def test_a_small_shift_shows_in_the_next_rows_time(tmp_path, next_us, codes):
    rows = [launch(0, "solve", 20) | cycles(900), launch(1, "setup", next_us) | cycles(20)]
    assert report(wide(tmp_path / "pmc_perf.csv", rows), *MI300X)["codes"] == codes


def test_the_profilers_own_cycles_are_no_fault(tmp_path):
    assert (
        report(rocprofv3(tmp_path, counted=[(launch(1, us=2), {"GRBM_GUI_ACTIVE": 1_800_000})]))["codes"]
        == []
    )


@pytest.mark.parametrize("layout", ["wide", "trace", "no ids"])
def test_duplicates_count_once(tmp_path, layout):
    rows = [launch(1), launch(2, "fill", 30), launch(2, "fill", 30), launch(1)]
    if layout == "wide":
        wide(tmp_path / "pmc_perf.csv", [row | {"SQ_INSTS": 5} for row in rows])
    else:
        lacking = {"Dispatch_Id"} if layout == "no ids" else ()
        rocprofv3(tmp_path, trace=[{n: v for n, v in row.items() if n not in lacking} for row in rows])
    found = report(tmp_path, *MI300X)
    assert times(found) == [("axpy", 1, 100_000), ("fill", 1, 30_000)]
    assert "2 of 4 dispatches (50% of the recorded time)" in message(found, "duplicate-dispatches")


@pytest.mark.parametrize("pids", [(7,), (7, 8)])
@pytest.mark.parametrize(
    ("again", "mean", "code"), [(10, 20, "duplicate-dispatches"), (99, 25, "inconsistent-counters")]
)
def test_a_counters_row_that_comes_again_is_named(tmp_path, pids, again, mean, code):
    values = [(1, 10), (2, 20), (3, 30), (1, again)]
    counted = [(launch(n, Process_Id=pid), {"TCC_HIT_sum": v}) for pid in pids for n, v in values]
    found = report(rocprofv3(tmp_path, counted=counted))
    assert found["metrics"]["counter.TCC_HIT_sum"]["value"] == mean
    assert "1 of 3 dispatches" in message(found, code)


def test_a_counter_file_that_comes_twice_is_not_summed(tmp_path):
    counted = [(launch(n), {"TCC_HIT_sum": 7 * n}) for n in (1, 2)] * 2
    assert report(rocprofv3(tmp_path, counted=counted))["metrics"]["counter.TCC_HIT_sum"]["value"] == 10.5


@pytest.mark.parametrize("other", [{"Agent_Id": "Agent 2"}, {"Thread_Id": 8}])
def test_the_same_id_on_another_gpu_or_in_another_process_is_no_duplicate(tmp_path, other):
    found = report(rocprofv3(tmp_path, trace=[launch(1, Thread_Id=7), launch(1, Thread_Id=7) | other]))
    assert (times(found), found["codes"]) == ([("axpy", 2, 200_000)], [])


def test_runs_that_were_appended_are_named(tmp_path):
    rows = [launch(n, at=start + 200 * n) for start in (0, 10**6) for n in (1, 2, 3)]
    assert "3 of 6 dispatches" in message(report(rocprofv3(tmp_path, trace=rows)), "mixed-runs")


@pytest.mark.parametrize("traced", [False, True])
def test_replays_are_passes_of_one_dispatch(tmp_path, traced):
    groups = {"SQ_WAVES": 16384, "TCC_HIT_sum": 30}, {"SQ_WAVES": 16384, "TCC_MISS_sum": 90}
    counted = [(launch(n, at=1000 * n + 300 * turn), own) for n in (1, 2) for turn, own in enumerate(groups)]
    found = report(rocprofv3(tmp_path, counted=counted, trace=[record for record, _ in counted if traced]))
    assert (times(found), found["codes"]) == ([("axpy", 2, 200_000)], [])
    assert [found["metrics"][key]["value"] for key in ("l2.hit_rate", "counter.SQ_WAVES")] == [25, 16384]


@pytest.mark.parametrize(
    ("second", "calls", "codes"),
    [("TCC_HIT_sum", 2, ["mixed-runs"]), ("TCC_MISS_sum", 1, []), ("", 2, ["mixed-runs"])],
)
def test_a_lone_launch_that_comes_again_much_later_is_a_replay_only_with_other_counters(
    tmp_path, second, calls, codes
):
    records = [launch(1), launch(1, at=60 * 10**6)]
    counted = [(records[0], {"TCC_HIT_sum": 5}), (records[1], {second: 5})]
    found = report(rocprofv3(tmp_path, counted=counted) if second else rocprofv3(tmp_path, trace=records))
    assert (times(found), found["codes"]) == ([("axpy", calls, calls * 100_000)], codes)


@pytest.mark.slow
def test_waves_that_a_database_added_up_are_set_aside(tmp_path):
    run = make_run()
    for dispatch in run.dispatches:
        dispatch.counters["SQ_WAVES"] *= 2
    found = report(v3.write_rocpd(run, tmp_path / "1"))
    assert found["metrics"]["counter.SQ_WAVES"]["value"] is None
    assert "a multiple of the waves that the grid launches" in message(found, "inconsistent-counters")


def test_a_rate_leaves_out_the_bytes_of_a_launch_without_a_time(tmp_path):
    large, small = ({"FETCH_SIZE": kib, "WRITE_SIZE": 0} for kib in (156_250, 19_531.25))
    counted = [(launch(1, us=0), large), (launch(2, us=50), small), (launch(3, "fill", 0), large)]
    rocprofv3(tmp_path, "mi210", counted=counted)
    for flags in ((), ("-d", "1-2"), ("-k", "axpy")):
        found = report(tmp_path, *flags)
        assert found["metrics"]["fabric.read_bandwidth"]["value"] == pytest.approx(400)
        assert found["kernels"][0]["bound"]["busy"]["hbm"] == pytest.approx(100 * 400 / 1638.4)
    assert found["metrics"]["counter.FETCH_SIZE"]["value"] == (156_250 + 19_531.25) / 2


def test_there_is_no_rate_if_no_launch_has_both_bytes_and_a_time(tmp_path):
    untimed = launch(1, us=0)
    rocprofv3(tmp_path, "mi210", [untimed, launch(2)], [(untimed, {"FETCH_SIZE": 156_250, "WRITE_SIZE": 0})])
    found = report(tmp_path)["metrics"]
    assert (found["fabric.read_bandwidth"]["value"], found["counter.FETCH_SIZE"]["value"]) == (None, 156_250)


@pytest.mark.slow
def test_a_rate_takes_its_time_from_the_launches_that_have_its_counters(tmp_path):
    large, small = launch(1, us=400), [launch(n, us=50) for n in (2, 3, 4)]
    bytes_moved = {"FETCH_SIZE": 156_250, "WRITE_SIZE": 0}
    rocprofv3(tmp_path, "mi210", [large, *small], [(large, bytes_moved)])
    for flags in ((), ("-k", "0"), ("-d", "1-3")):
        found = report(tmp_path, *flags)
        assert found["metrics"]["fabric.read_bandwidth"]["value"] == pytest.approx(400)
        assert found["metrics"]["counter.FETCH_SIZE"]["value"] == 156_250
    assert times(found) == [("axpy", 4, 550_000)]
    assert found["kernels"][0]["bound"]["busy"]["hbm"] == pytest.approx(100 * 400 / 1638.4)
    assert report(tmp_path)["metrics"]["kernel.time"]["value"] == 137_500


@pytest.mark.parametrize(
    ("other", "vgprs", "pct", "codes"),
    [
        ({"VGPR_Count": 20}, 192, 25, ["registers-corrected"]),
        ({"VGPR_Count": 24}, 96, 62.5, ["occupancy-uncertain"]),
        ({"VGPR_Count": 20, "Accum_VGPR_Count": 4}, 96, 62.5, []),
        ({"VGPR_Count": 128, "Workgroup_Size": 1024}, 96, 62.5, []),
    ],
)
@pytest.mark.slow
def test_halved_registers(tmp_path, other, vgprs, pct, codes):
    rocprofv3(tmp_path, "mi350x", [launch(1, "tile", 500, VGPR_Count=96), launch(2, **other)])
    for _ in ("from the files", "from the cache"):
        found = report(tmp_path, "-k", "tile")
        occupancy = found["kernels"][0]["occupancy"]
        assert (found["metrics"]["launch.vgprs"]["value"], occupancy["pct"], found["codes"]) == (
            vgprs,
            pct,
            codes,
        )
        assert ("is 25%" in str(occupancy["doubts"])) == ("occupancy-uncertain" in codes)


def test_other_chips_registers_are_never_doubled(tmp_path):
    found = report(rocprofv3(tmp_path, trace=[launch(1, VGPR_Count=20)]))
    assert (found["metrics"]["launch.vgprs"]["value"], found["codes"]) == (20, [])


@pytest.mark.parametrize(
    ("sign", "lacking"),
    [
        ("SQ_INSTS_LDS", {}),
        ("SQ_INSTS_MFMA", {"Accum_VGPR_Count": None}),
        ("SQ_INSTS_VALU_MFMA_MOPS_F16", {"Accum_VGPR_Count": None}),
    ],
)
@pytest.mark.slow
def test_an_incomplete_launch_is_doubted_wherever_it_is_used(tmp_path, sign, lacking):
    counted = [(launch(1, "scan", 300, **lacking), {sign: 900}), (launch(2, **lacking), {sign: 0})]
    found = report(rocprofv3(tmp_path, counted=counted), "-k", "scan")
    assert found["codes"] == ["occupancy-uncertain"]
    assert [bool(kernel["occupancy"]["doubts"]) for kernel in found["kernels"]] == [True, False]
    assert "may be lower" in found["metrics"]["occupancy.theoretical"]["notes"][0]
    assert report(tmp_path, "-k", "axpy")["metrics"]["occupancy.theoretical"]["notes"] == []
    assert "occupancy at most 100%" in cli("report", tmp_path).stdout
    assert "Nothing limits" not in cli("report", tmp_path, "--view", "occupancy").stdout


def test_a_radeons_zeros_are_doubted_with_the_remedy(tmp_path):
    zeros = ("SQ_INSTS_VALU", "GL2C_HIT_sum", "GL2C_MISS_sum", "SQ_INSTS_SALU", "FETCH_SIZE")
    found = report(
        rocprofv3(tmp_path, "radeon", counted=[(launch(1), {"SQ_WAVES": 32768} | dict.fromkeys(zeros, 0))])
    )
    assert all(found["metrics"][f"counter.{name}"]["notes"] for name in zeros)
    assert found["codes"].count("silent-counters") == 1
    assert "amd-smi set -g N -l stable_std" in message(found, "silent-counters")


def test_an_accumulator_of_zeros_says_what_to_collect(tmp_path):
    counters = {"GRBM_GUI_ACTIVE": 10**6, "SQ_LEVEL_WAVES": 0, "SQ_ACCUM_PREV_HIRES": 0}
    found = report(rocprofv3(tmp_path, counted=[(launch(1), counters)]))
    assert found["metrics"]["wave.occupancy"]["value"] is None
    assert "collect SQ_LEVEL_WAVES_ACCUM" in message(found, "silent-counters")


def test_fetch_size_is_a_lower_limit_on_gfx950(tmp_path):
    counted = [
        (launch(n, name), {"FETCH_SIZE": kib, "WRITE_SIZE": 0})
        for n, name, kib in [(1, "a", 6e5), (2, "b", 3e5)]
    ]
    found = report(rocprofv3(tmp_path, "mi350x", counted=counted))
    assert [kernel["bound"]["unit"] for kernel in found["kernels"]] == ["hbm", "unknown"]
    for key in ("counter.FETCH_SIZE", "hbm.utilization"):
        assert "lower limit" in found["metrics"][key]["notes"][0]


@pytest.mark.slow
def test_the_real_profiles_gain_a_warning_only_where_they_have_the_fault(shared):
    from wavescope.metrics.opening import Options, open_profile
    from wavescope.metrics.readers.finding import discover

    checked = {"bad-timestamps", "duplicate-dispatches", "mixed-runs", "inconsistent-counters"}
    checked |= {"registers-corrected", "occupancy-uncertain", "silent-counters"}
    warned = {
        (each.path.relative_to(shared).parts[1], notice.code)
        for folder in (*shared.glob("profiles/*/"), *shared.glob("causes/*/"))
        if folder.name != "no-dispatches"
        for each in discover(folder)
        for notice in open_profile(each, Options(cache=False)).notices
        if notice.code in checked
    }
    assert warned == {
        ("mixbench-roof-only", "bad-timestamps"),
        *(
            (name, "registers-corrected")
            for name in ("v3-json-trace", "v3-two-unrelated-runs", "vcopy-mi350")
        ),
        ("v3-two-unrelated-runs", "occupancy-uncertain"),
    }
