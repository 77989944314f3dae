"""Finding profiles below a folder, and telling ranks from other numbered folders. All files are synthetic."""

import gzip
import os
from dataclasses import replace
from pathlib import Path

import pytest
from support.reading import codes, refusal, report
from support.runs import GATHER, SCALE, make_run, wide_tables, write_csv, write_wide

from wavescope.arch.devices.sysinfo import unreadable_values
from wavescope.metrics.opening import locate
from wavescope.metrics.readers.finding import discover
from wavescope.metrics.readers.parsing import limits


def workloads(root, names, **system):
    """A workload for each name. A value in `system` may use {name} and {index}."""
    for index, name in enumerate(names.split()):
        run = make_run(calls=1)
        run.system |= {key: value.format(name=name, index=index) for key, value in system.items()}
        write_wide(run, root / name)
    return root


def raw(path, kernels=(SCALE, GATHER), later_ns=0):
    """A table with no record of its command."""
    run = make_run(kernels)
    run.dispatches = [replace(d, start=d.start + later_ns, end=d.end + later_ns) for d in run.dispatches]
    write_csv(path, wide_tables(run)["pmc_perf.csv"])


def listed(root):
    return [each.path.relative_to(root).as_posix() for each in discover(root)]


def ranks(path):
    return [source.rank for source in locate(path).sources]


def test_profiles_are_listed_in_natural_order(tmp_path):
    workloads(tmp_path, "run10/MI300X run2/MI300X [a]*/MI200 Run3/MI300X")
    assert listed(tmp_path) == ["[a]*/MI200", "run2/MI300X", "Run3/MI300X", "run10/MI300X"]
    assert "4 profiles" in refusal(tmp_path)
    assert report(tmp_path / "run2")["profile"]["dispatches"] == 2


def test_a_workload_opens_as_itself_whatever_lies_below(tmp_path):
    workloads(tmp_path, ". old")
    assert listed(tmp_path) == ["."]


def test_a_broken_profile_hides_no_other(tmp_path):
    workloads(tmp_path, "bad good")
    (tmp_path / "bad" / "pmc_perf.csv").write_text("")
    assert listed(tmp_path) == ["bad", "good"]
    assert "empty" in refusal(tmp_path / "bad")


def test_links_pipes_and_devices(tmp_path):
    workloads(tmp_path, "z/run")
    for name, target in {"loop": ".", "self": "self", "a": "z", "zero.csv": "/dev/zero", "gone": "x"}.items():
        (tmp_path / name).symlink_to(target)
    os.mkfifo(tmp_path / "pmc_perf.csv")
    assert listed(tmp_path) == ["z/run"]
    assert "not a regular file" in refusal(tmp_path / "pmc_perf.csv")
    assert "Cannot read" in refusal(tmp_path / "self")


def test_an_unreadable_folder_is_named(tmp_path, monkeypatch):
    workloads(tmp_path, "closed open")
    scandir = os.scandir

    # File modes do not stop root, who runs tests in containers.
    def guarded(path):
        if Path(path).name == "closed":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    (notice,) = discover(tmp_path)[0].notices
    assert notice.code == "search-incomplete" and "closed could not be read" in notice.message


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [
        ("FOLDER_DEPTH", 2, "limit of 2 levels"),
        ("FOLDERS_SEARCHED", 5, "limit of 5 folders"),
        ("NAMES_LISTED", 20, "limit of 20 file names"),
        ("TABLES_TRIED", 3, "limit of 3 tables"),
        ("SECONDS_WITHOUT_A_FIND", -1, "seconds"),
    ],
)
def test_a_search_says_which_limit_stopped_it(tmp_path, monkeypatch, limit, value, said):
    for number in range(10):
        write_csv(tmp_path / f"d{number}" / "a" / "b" / "prices.csv", [{"item": "tea", "price": 3}])
    assert "limit" not in refusal(tmp_path).replace(str(tmp_path), "")
    monkeypatch.setattr(limits, limit, value)
    assert said in refusal(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("results.csv", lambda: "Index,KernelName,grd\n0," + "k" * (limits.NAME_CHARACTERS + 1) + ",1\n"),
        ("results.csv", lambda: "Index,KernelName,grd" + ",C" * limits.COLUMNS + "\n"),
        ("results.csv.gz", lambda: "Index,KernelName,grd\n" + "0,k,1\n" * 400_000),
        ("1_results.json", lambda: '{"rocprofiler-sdk-tool": [{"x": ' + "[" * 10**5 + "]" * 10**5 + "}]}"),
    ],
)
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", 2**20)
    data = content().encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    for path in (tmp_path, tmp_path / name):
        assert "limit" in refusal(path).replace(str(tmp_path), "")


def test_profiles_found_before_a_limit_come_with_its_warning(tmp_path):
    workloads(tmp_path, "near " + "d/" * limits.FOLDER_DEPTH + "far")
    assert "levels" in discover(tmp_path).caveat
    assert codes(discover(tmp_path)[0]) == ["search-incomplete"]


def test_ranks_do_not_use_up_the_folder_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FOLDERS_SEARCHED", 5)
    assert ranks(workloads(tmp_path, " ".join(map(str, range(30))))) == list(range(30))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("results.csv", "I\0n\0d\0", "NUL bytes"),
        ("results.csv", "", "is empty"),
        ("notes.txt", "hello\n", "no pmc_perf.csv"),
        ("1_agent_info.csv", "Node_Id,Name\n0,cpu\n", "only a record of the machine"),
        ("r_pc_sampling_host_trap.csv", "Sample_Timestamp,Exec_Mask\n1,1\n", "no header with an Instruction"),
    ],
)
def test_what_is_no_profile_says_why(tmp_path, name, content, said):
    (tmp_path / name).write_text(content)
    assert said in refusal(tmp_path)
    assert name in refusal(tmp_path / name)


AT_ONCE = {"timestamp": "Mon Aug 10 23:21:0{index} 2026 (UTC)"}


@pytest.mark.parametrize(
    ("names", "system", "expected"),
    [
        ("0 1 2 10", {}, [0, 1, 2, 10]),
        ("4 5 6", AT_ONCE, [4, 5, 6]),
        ("0/MI300X 1/MI300X", AT_ONCE, [0, 1]),
        ("rank_0 rank_01 rank_10", {"command": "./solver --part {index}"}, [0, 1, 10]),
        ("node1/0 node1/1 node2/2 node2/3", AT_ONCE, [0, 1, 2, 3]),
        ("app_0/MI300X app_1/MI300X", AT_ONCE | {"workload_name": "app_{index}"}, [0, 1]),
    ],
)
def test_ranks_are_one_profile(tmp_path, names, system, expected):
    workloads(tmp_path / "job", names, **system)
    assert listed(tmp_path) == ["job"]
    assert ranks(tmp_path / "job") == expected
    assert ranks(tmp_path / "job" / names.split()[1]) == [None]


@pytest.mark.parametrize(
    ("names", "system"),
    [
        ("512 16384", AT_ONCE),
        ("0 1 2", {"command": "./solver --variant {name}"}),
        ("0 1 2", {"timestamp": "Mon Aug 10 23:{index}0:00 2026 (UTC)"}),
        ("0 1 2", {"timestamp": "Mon Aug 1{index} 02:00:00 2026 (UTC)"}),
        ("1 2 3", {}),
        ("run0 run1", AT_ONCE),
        ("rank_8 rank_64", {"command": "./adapter --{name}"}),
    ],
)
def test_other_numbered_folders_stay_apart(tmp_path, names, system):
    assert listed(workloads(tmp_path, names, **system)) == names.split()


def test_two_runs_of_ranks_and_a_neighbour(tmp_path):
    workloads(tmp_path, "job1/0 job1/1 job2/0 job2/1 job2/serial")
    assert listed(tmp_path) == ["job1", "job2", "job2/serial"]
    assert ranks(tmp_path / "job2") == [0, 1]
    assert report(tmp_path / "job2")["codes"] == ["other-profiles"]


def test_a_broken_rank_costs_only_itself(tmp_path):
    workloads(tmp_path, "0 1 2")
    (tmp_path / "0" / "pmc_perf.csv").write_text("")
    found = report(tmp_path)
    assert (found["profile"]["dispatches"], found["codes"]) == (4, ["damaged-file"])


@pytest.mark.parametrize(
    ("name", "second", "count"),
    [
        ("out_{}/results.csv", {"later_ns": 5_000}, 1),
        ("out_{}/results.csv", {"later_ns": 10**10}, 2),
        ("results_rank{}.csv", {"later_ns": 10**10}, 1),
        ("{}/results.csv", {"later_ns": 10**10}, 2),
        ("{}/results.csv", {"later_ns": 10**14}, 1),
        ("{}/results.csv", {"later_ns": 10**10, "kernels": [replace(SCALE, name="other")]}, 2),
    ],
)
def test_without_a_command_times_and_kernels_decide(tmp_path, name, second, count):
    raw(tmp_path / name.format(0))
    raw(tmp_path / name.format(1), **second)
    assert len(discover(tmp_path)) == count
    if count == 1:
        assert ("ranks-assumed" in report(tmp_path)["codes"]) == name.startswith("{}")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("0 1 10", [[0, 1, 10]]),
        ("rank_0/host rank_1/host rank_7/host", [[0, 1, 7]]),
        ("512 16384", [[None]] * 2),
    ],
)
def test_rocprofv3_output_in_numbered_folders(tmp_path, names, expected):
    for index, name in enumerate(names.split()):
        start = 10**12 + index * (5_000 if expected[0][1:] else 10**10)
        row = {"Dispatch_Id": 1, "Agent_Id": 2, "Grid_Size": 64, "Kernel_Name": "halo"}
        row |= {"Counter_Name": "SQ_WAVES", "Counter_Value": 1}
        row |= {"Start_Timestamp": start, "End_Timestamp": start + 80_000}
        write_csv(tmp_path / name / f"{900 - index}_counter_collection.csv", [row])
    assert [[source.rank for source in each.sources] for each in discover(tmp_path)] == expected


def test_a_fact_that_cannot_be_read_is_reported():
    record = {
        "compute_partition": "XPX",
        "memory_partition": "N/A",
        "numCU": "many",
        "vbios": "?",
        "mclk": "0",
    }
    partition, cus = (notice.message for notice in unreadable_values(record))
    assert "compute_partition is 'XPX'" in partition and "cu_per_gpu is 'many'" in cus
