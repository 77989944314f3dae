"""What does not belong together stays apart, and what is lost is named."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from support import rocprofv3 as v3
from support.layouts import long_tables, per_pass_tables, wide_pass_tables, write
from support.reading import assert_holds, codes, column, read, refusal, report
from support.runs import GATHER, SCALE, make_run, wide_tables

from wavescope.metrics.opening import locate
from wavescope.metrics.readers.finding import discover
from wavescope.metrics.readers.parsing import numbers

RUN = make_run(noise=0.2)
SECOND = 10**9
SMALL = replace(SCALE, grid=(512, 1, 1))


def shape(folder):
    """Each profile's number of ranks, and its warnings."""
    return [(len(each.sources), codes(each)) for each in discover(folder)]


APART, ASSUMED = [(1, []), (1, [])], [(2, ["ranks-assumed"])]


@pytest.mark.parametrize(
    ("names", "kernel", "expected"),
    [
        (("nid001", "nid002"), SCALE, ASSUMED),
        (("gpu-a", "gpu-b"), replace(SCALE, grid=(1000, 512, 1)), ASSUMED),
        (("n512", "n16384"), SMALL, APART),
        (("nid001", "nid002"), GATHER, APART),
        (("gemm_naive", "gemm_tiled"), SCALE, APART),
    ],
)
def test_sibling_folders_are_hosts_only_with_the_same_work(tmp_path, names, kernel, expected):
    v3.write_csvs(make_run([SCALE]), tmp_path / names[0] / "41")
    v3.write_csvs(v3.moved(make_run([kernel]), 10**6 * SECOND), tmp_path / names[1] / "42")
    assert shape(tmp_path) == expected


@pytest.mark.parametrize(("hosts", "expected"), [(("n1", "n2"), [(2, [])]), (("login", "login"), APART)])
def test_recorded_hosts_decide(tmp_path, hosts, expected):
    for number, host in enumerate(hosts, 1):
        path = v3.write_rocpd(RUN, tmp_path / f"n{number}" / "41")
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("DROP TABLE IF EXISTS rocpd_info_node_0a_1b")
            database.execute("CREATE TABLE rocpd_info_node_0a_1b AS SELECT ? AS hostname", (host,))
    assert shape(tmp_path) == expected


@pytest.mark.parametrize(
    ("kernel", "later", "expected"),
    [(GATHER, 45, APART), (SMALL, 45, APART), (SCALE, 45, ASSUMED), (GATHER, 0, [(2, [])])],
)
def test_processes_in_turn_are_ranks_only_with_the_same_work(tmp_path, kernel, later, expected):
    v3.write_csvs(make_run([SCALE]), tmp_path / "node/100")
    v3.write_csvs(v3.moved(make_run([kernel]), later * SECOND, gpu=3), tmp_path / "node/190")
    assert shape(tmp_path) == expected


@pytest.mark.parametrize("calls", [2, 3])
def test_a_merged_file_that_agrees_only_in_its_first_row_is_stale(tmp_path, calls):
    old = make_run(calls=calls, noise=0.2)
    write(wide_tables(RUN), write(wide_pass_tables(RUN), tmp_path))
    assert locate(tmp_path).sources[0].format == "wide"
    old.dispatches[-1].counters["TCC_HIT_sum"] += calls == 3
    write({"pmc_perf.csv": wide_tables(old)["pmc_perf.csv"]}, tmp_path)
    assert locate(tmp_path).sources[0].format == "wide-passes"


@pytest.mark.parametrize(
    ("other", "warned"), [(RUN, []), (make_run(seed=4, noise=0.2), ["conflicting-files"])]
)
def test_a_pass_in_two_forms(tmp_path, other, warned):
    name = "results_pmc_perf_0.csv"
    write(per_pass_tables(RUN) | {name: per_pass_tables(other, ending=".csv")[name]}, tmp_path)
    assert_holds(read(tmp_path), RUN)
    assert codes(locate(tmp_path)) == warned


def write_passes(folder, *passes):
    """A pass is a list of launches: each one's value, and how it differs from the usual launch."""
    usual = {"GPU_ID": 2, "GUID": "a", "Kernel_Name": "k", "Grid_Size": 4096, "Workgroup_Size": 256}
    tables = {
        f"results_pmc_perf_{number}.csv": [
            usual
            | {"Dispatch_ID": at, "Start_Timestamp": at * 1000, "End_Timestamp": at * 1000 + 500}
            | {"Counter_Name": f"C_{number}", "Counter_Value": value}
            | fields
            for at, (value, fields) in enumerate(launches, 1)
        ]
        for number, launches in enumerate(passes)
    }
    return read(write(tables, folder))


@pytest.mark.parametrize(
    ("field", "first", "second", "expected"),
    [
        ("GPU_ID", [2, 2], [3, 3, 2, 2], [2, 3]),
        ("Workgroup_Size", [64, 256], [256, 64], [1, 0]),
        ("GUID", "aab", "cdd", [1, 2, 0]),
        ("GUID", "abab", "ccdd", [0, 2, 1, 3]),
        ("GUID", "aabb", "cdd", [0, None, 1, 2]),
    ],
)
def test_partners_share_gpu_shape_and_process(tmp_path, field, first, second, expected):
    passes = [[(at, {field: cell}) for at, cell in enumerate(cells)] for cells in (first, first, second)]
    assert column(write_passes(tmp_path, *passes), "C_2") == expected


def test_a_kernel_of_other_passes_is_kept_or_named(tmp_path):
    short, hot = [(1, {})], [(2, {"Kernel_Name": "hot"})]
    kept = write_passes(tmp_path / "kept", short, short + hot * 5, short + hot * 6)
    assert kept.dispatches["name"].to_list() == ["k", *["hot"] * 5]
    (notice,) = write_passes(tmp_path / "named", short, short, short + hot).notices
    assert "leaves out every dispatch of hot" in notice.message


def test_a_broken_link_is_named(tmp_path):
    link = write(per_pass_tables(RUN), tmp_path) / "results_pmc_perf_1.csv.gz"
    link.unlink()
    link.symlink_to("nowhere")
    for path in (tmp_path, tmp_path / "results_pmc_perf_0.csv.gz"):
        (notice,) = locate(path).notices
        assert notice.code == "damaged-file" and link.name in notice.message


@pytest.mark.slow
def test_a_rank_that_lacks_a_pass_is_named(tmp_path):
    for rank in range(3):
        v3.write_passes([RUN], tmp_path / f"raw/rank_{rank}")
        write(per_pass_tables(RUN), tmp_path / f"workload/rank_{rank}")
    shutil.rmtree(tmp_path / "raw/rank_1/pmc_1")
    (tmp_path / "workload/rank_2/results_pmc_perf_1.csv.gz").unlink()
    assert "Rank 1 lacks pmc_1," in str(report(tmp_path / "raw")["warnings"])
    assert "Rank 2 lacks results_pmc_perf_1," in str(report(tmp_path / "workload")["warnings"])


def test_a_short_first_row_is_the_one_blamed(tmp_path):
    path = write(wide_tables(RUN), tmp_path) / "pmc_perf.csv"
    header, first, *rest = path.read_text().splitlines()
    counters = len(header.partition("End_Timestamp")[2].split(",")) - 1
    path.write_text("\n".join([header, first.rsplit(",", counters)[0], *rest, ""]))
    assert "left out 1 of its records" in read(tmp_path).notices[0].message


@pytest.mark.parametrize("cell", ["21 009,168", "21'009,168", "21.009,168", "21,009.168", "21 009.168"])
def test_a_number_has_one_kind_of_separator(tmp_path, cell):
    assert numbers.plain_text(cell) == "21009.168"
    assert column(write_passes(tmp_path, [(cell, {})]), "C_0") == [21009.168]


def test_a_row_with_another_kernel_name_is_no_dispatch(tmp_path):
    tables = per_pass_tables(RUN) | {"pmc_perf.csv": long_tables(RUN)["pmc_perf.csv"]}
    for name in ("results_pmc_perf_0.csv.gz", "pmc_perf.csv"):
        tables[name][1]["Kernel_Name"] = "scal"
    loaded = read(write(tables, tmp_path))
    assert (loaded.dispatches.height, codes(loaded)) == (6, ["damaged-file"])
    assert "name different kernels" in refusal(tmp_path / "pmc_perf.csv")
