"""Which of rocprofv3's files make one profile."""

import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from support import rocprofv3 as v3
from support.reading import assert_holds, codes, read, refusal, report
from support.runs import GATHER, PASSES, SCALE, make_run, write_wide

from wavescope.metrics.model.table import every_counter
from wavescope.metrics.opening import locate
from wavescope.metrics.readers.finding import discover

each_format = pytest.mark.parametrize("write", v3.WRITERS.values(), ids=v3.WRITERS)
HOUR = 3600 * 10**9


def profiles(folder):
    """The folder's profiles, each checked to be what its own path opens."""
    found = discover(folder)
    for each in found:
        assert [(s.rank, s.files) for s in locate(each.path).sources] == [
            (s.rank, s.files) for s in each.sources
        ]
    return found


def ranks(count):
    return [v3.moved(make_run(seed=rank, noise=0.2), gpu=2 + rank % 2) for rank in range(count)]


def assert_ranks(candidate, runs):
    assert [source.rank for source in candidate.sources] == list(range(len(runs)))
    for source, run in zip(candidate.sources, runs, strict=True):
        assert_holds(source.read(every_counter), run)


@each_format
@pytest.mark.slow
def test_processes_on_several_hosts_are_ranks_over_all_passes(tmp_path, write):
    runs = ranks(4)
    v3.write_passes(runs, tmp_path, write, hosts=("alpha", "beta"))
    (found,) = profiles(tmp_path)
    assert_ranks(found, runs)
    assert {f for source in found.sources for f in source.files} == set(
        filter(os.path.isfile, tmp_path.rglob("*"))
    )


@pytest.mark.slow
def test_hosts_without_pass_folders(tmp_path):
    runs = ranks(4)
    v3.write_passes(runs, tmp_path, passes=[runs[0].counter_names], hosts=("nid001", "nid002"))
    (found,) = profiles((tmp_path / "pmc_1").rename(tmp_path / "job"))
    assert_ranks(found, runs)


def test_ranks_are_paired_by_gpu_when_pids_come_in_another_order(tmp_path):
    runs = ranks(2)
    for number, counters in enumerate(PASSES, 1):
        for rank, run in enumerate(runs):
            pid = 100 + rank if number == 1 else 100 * number - rank
            v3.write_csvs(v3.only(run, counters), tmp_path / f"pmc_{number}/host/{pid}")
    assert_ranks(locate(tmp_path), runs)


def test_a_launcher_is_no_rank_and_a_missing_process_is_reported(tmp_path):
    files = v3.write_passes(ranks(2), tmp_path, v3.write_rocpd)
    with (
        closing(sqlite3.connect(v3.write_rocpd(make_run(), files[0][0].with_name("5")))) as launcher,
        launcher,
    ):
        launcher.execute("DELETE FROM rocpd_kernel_dispatch_0a_1b")
    files[1][0].unlink()
    first, second = (source.read(every_counter) for source in locate(tmp_path).sources)
    assert (codes(first), codes(second)) == (["damaged-file"], [])
    assert "TCC_BUBBLE_sum" in set(second.counters.names) - set(first.counters.names)


@each_format
def test_each_rank_may_have_a_folder_of_its_own(tmp_path, write):
    runs = ranks(3)
    for rank, run in enumerate(runs):
        v3.write_passes([run], tmp_path / f"rank_{rank}", write)
    assert_ranks(locate(tmp_path), runs)


def test_names_may_state_ranks(tmp_path):
    for rank in (0, 2, 10):
        v3.write_csvs(v3.moved(make_run(), rank * HOUR), tmp_path / f"out_rank{rank}")
    assert [source.rank for source in locate(tmp_path).sources] == [0, 2, 10]


@each_format
@pytest.mark.slow
def test_the_same_command_run_again_is_another_profile(tmp_path, write):
    runs = [v3.moved(make_run(seed=n, noise=0.2), n * HOUR) for n in range(2)]
    for pid, run in zip((900, 30), runs, strict=True):
        write(run, tmp_path / "host" / str(pid))
    for each, run in zip(sorted(profiles(tmp_path), key=lambda each: each.path)[::-1], runs, strict=True):
        assert_holds(read(each.path), run)


@pytest.mark.parametrize("first_passes", [1, 3])
def test_passes_recorded_twice_into_one_folder(tmp_path, first_passes):
    earlier, later = make_run(seed=1, noise=0.2), make_run(seed=2, noise=0.2)
    v3.write_passes([earlier], tmp_path, passes=PASSES[:first_passes])
    for number, counters in enumerate(PASSES, 1):
        v3.write_csvs(
            v3.moved(v3.only(later, counters), number * HOUR),
            tmp_path / f"pmc_{number}/node1/{9000 + number}",
        )
    one, other = profiles(tmp_path)
    assert_holds(read(one.path), v3.only(earlier, sum(PASSES[:first_passes], ())))
    assert_holds(read(other.path), later)


def test_one_run_in_three_formats_is_one_profile(tmp_path):
    run = make_run(noise=0.2)
    paths = [write(run, tmp_path / "host/77") for write in v3.WRITERS.values()]
    assert len(profiles(tmp_path)) == 1
    assert [locate(path).sources[0].format for path in paths] == ["rocprofv3-csv", "rocprofv3-json", "rocpd"]
    paths[0].write_text("")
    assert_holds(read(tmp_path), run)
    assert codes(read(tmp_path)) == ["damaged-file"]


@pytest.mark.slow
def test_named_outputs_are_passes_only_with_the_same_kernels_and_other_counters(tmp_path):
    run = make_run(noise=0.2)
    for name, counters in zip(("cache", "fabric", "waves"), PASSES, strict=True):
        v3.write_csvs(v3.only(run, counters), tmp_path / name)
    assert_holds(read(tmp_path), run)
    assert codes(read(tmp_path)) == ["joined-runs"]
    v3.write_csvs(
        v3.only(make_run([SCALE, replace(GATHER, name="other")]), ["TCC_BUBBLE_sum"]), tmp_path / "x"
    )
    assert_holds(read(profiles(tmp_path)[0].path), run)
    assert "x_counter_collection.csv" in refusal(tmp_path)
    v3.write_csvs(v3.only(run, PASSES[0]), tmp_path / "cache_tuned")
    assert len(profiles(tmp_path)) == 5


@pytest.mark.parametrize(
    "names", [("before", "after"), ("run1", "run2"), ("run1/41", "run2/42"), ("a/x/4", "b/x/5")]
)
def test_runs_that_someone_named_stay_apart(tmp_path, names):
    for name in names:
        v3.write_csvs(make_run(), tmp_path / name)
    assert len(profiles(tmp_path)) == 2


def test_passes_beside_a_workload_have_a_path_of_their_own(tmp_path):
    v3.write_passes([make_run()], tmp_path)
    write_wide(make_run(), tmp_path / "workloads/solver/MI300X")
    assert len(profiles(tmp_path)) == 2


def test_one_file_of_a_run_opens_its_own_pass(tmp_path, monkeypatch):
    first = v3.write_passes([make_run()], tmp_path)[0][0]
    monkeypatch.chdir(first.parent)
    for path in (first, first.relative_to(first.parent), first.with_name("999_agent_info.csv")):
        assert set(read(path).counters.names) == set(PASSES[0])
        assert read(path).system["gpu_arch"] == "gfx942"


def test_other_programs_files_are_no_profiles(tmp_path):
    v3.write_csvs(make_run(), tmp_path / "out")
    (tmp_path / "eval_results.json").write_text('{"accuracy": 1}')
    (tmp_path / "Thumbs.db").write_bytes(b"\xd0\xcf")
    with closing(sqlite3.connect(tmp_path / "results.db")) as database:
        database.execute("CREATE TABLE compute_workload (id)")
    assert len(profiles(tmp_path)) == 1


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("v3-twelve-passes", [(1, 1)]),
        ("v3-two-unrelated-runs", [(30, 241), (49, 669)]),
        ("v3-llama-rdna", [(17, 34), (17, 144), (27, 54), (27, 1128)]),
        ("v3-gfx1201", [(2, 2)] * 6),
        ("v3-json-trace", [(80, 43915)]),
        ("pc-samples/excerpts", [(4, 4)]),
    ],
)
@pytest.mark.slow
def test_real_profiles(shared, folder, expected):
    found = [report(each.path, "--list-stats") for each in profiles(shared / "profiles" / folder)]
    assert sorted((len(each["kernels"]), each["profile"]["dispatches"]) for each in found) == expected


def test_a_pass_with_only_its_agent_file_is_named(tmp_path):
    v3.write_passes([make_run()], tmp_path)
    assert all(each["code"] != "damaged-file" for each in report(tmp_path)["warnings"])
    v3.write_agents(tmp_path / "pmc_9" / "node1" / "5")
    assert any("pmc_9 is left out" in each["message"] for each in report(tmp_path)["warnings"])


def write_rows(folder, rows):
    path = folder / "all_counter_collection.csv"
    lines = [f"{pid},{dispatch},k,64,{name},{value}\n" for pid, dispatch, name, value in rows]
    path.write_text(
        "Process_Id,Dispatch_Id,Kernel_Name,Grid_Size,Counter_Name,Counter_Value\n" + "".join(lines)
    )
    return path


def test_instance_rows_below_many_single_rows_add_up(tmp_path):
    own = [*((f"TCC_HIT[{n}]", 1) for n in range(600)), ("SQ_WAVES", 3), ("SQ_WAVES", 4)]
    path = write_rows(tmp_path, [(7, dispatch, *row) for dispatch in range(1, 5) for row in own])
    assert read(path).counters.fetch(["SQ_WAVES"]).to_series().to_list() == [7] * 4


def test_processes_merged_into_one_csv_are_ranks(tmp_path):
    path = write_rows(tmp_path, [(pid, n, "SQ_WAVES", pid + n) for pid in (100, 90) for n in (1, 2)])
    for named in (tmp_path, path):
        waves = {
            source.rank: source.read(every_counter).counters.fetch(["SQ_WAVES"]).to_series().to_list()
            for source in locate(named).sources
        }
        assert waves == {0: [91, 92], 1: [101, 102]}
