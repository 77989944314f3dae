"""rocprof v1 and v2. All files are synthetic unless a test asks for `shared`."""

import csv
from dataclasses import replace

import pytest
from pytest import approx
from support.reading import assert_holds, codes, column, read, refusal, report
from support.runs import GATHER, PASSES, SCALE, common_fields, make_run, write_csv

from wavescope.metrics.opening import locate
from wavescope.metrics.readers.finding import discover

L2, READS = PASSES[:2]
V1 = "Index gpu-id grd wgr lds scr arch_vgpr accum_vgpr sgpr KernelName BeginNs EndNs"


def plain_run(kernels=(SCALE, GATHER), **options):
    return make_run([replace(k, counters={n: k.counters[n] for n in L2 + READS}) for k in kernels], **options)


def write_v1(path, run, counters=(), timed=True):
    rows = []
    for dispatch in run.dispatches:
        row = dict(zip(V1.split(), common_fields(dispatch).values(), strict=True))
        times = {name: row.pop(name) for name in ("BeginNs", "EndNs")}
        row |= {"KernelName": row["KernelName"] + ".kd", "queue-id": 0, "pid": 77, "obj": "0x7f00"}
        rows.append(row | {name: dispatch.counters[name] for name in counters} | (times if timed else {}))
    return write_csv(path, rows)


def v2_rows(dispatches, counters, pid=4000):
    return [
        common_fields(d) | {"Queue_ID": 1, "PID": pid} | {n: d.counters[n] for n in counters}
        for d in dispatches
    ]


def agent(node, name, kind="GPU", cus=304, chip=29857):
    return f"""*******
Agent {node + 1}
*******
  Name:                    {name}
  Marketing Name:          AMD Radeon Graphics
  Node:                    {node}
  Device Type:             {kind}
  Chip ID:                 {chip}({chip:#x})
  Max Clock Freq. (MHz):   {2100 if name == "gfx942" else 1700}
  Compute Unit:            {cus}
  ISA Info:
      Name:                    amdgcn-amd-amdhsa--{name}:xnack-
"""


ROCMINFO = agent(0, "A processor", "CPU", 64) + agent(1, "gfx90a", cus=104, chip=29711) + agent(2, "gfx942")


def test_a_counter_file_and_a_timing_file_are_one_run(tmp_path):
    run = plain_run()
    write_v1(tmp_path / "input.csv", run, L2 + READS, timed=False)
    write_v1(tmp_path / "results.csv", run)
    (tmp_path / "results.sysinfo.txt").write_text(ROCMINFO)
    (tmp_path / "results.stats.csv").write_text("Name,Calls,TotalDurationNs\nscale,3,240000\n")
    for path in (tmp_path, tmp_path / "input.csv", tmp_path / "results.csv"):
        assert_holds(read(path), run)
    found = report(tmp_path)
    assert (found["profile"]["format"], found["device"]["model"], found["codes"]) == (
        "rocprof-v1",
        "MI300X",
        [],
    )
    assert "summary-only" in report(tmp_path / "results.stats.csv")["codes"]
    assert "describes the machine" in refusal(tmp_path / "results.sysinfo.txt")


@pytest.mark.parametrize(
    ("gpus", "arch"), [([1], "gfx90a"), ([2], "gfx942"), ([0], "gfx90a"), ([1, 2], None)]
)
def test_the_gpu_is_the_one_that_ran_the_kernels(tmp_path, gpus, arch):
    run = plain_run()
    for dispatch in run.dispatches:
        dispatch.gpu = gpus[dispatch.id % len(gpus)]
    write_v1(tmp_path / "results.csv", run)
    (tmp_path / "results.sysinfo.txt").write_text(ROCMINFO, newline="\r\n")
    assert report(tmp_path)["device"]["arch"] == arch


def test_a_useless_record_costs_only_the_device(tmp_path):
    write_v1(tmp_path / "results.csv", plain_run())
    (tmp_path / "results.sysinfo.txt").write_text("rocminfo: command not found\n")
    assert set(report(tmp_path)["codes"]) == {"damaged-file", "unknown-device"}


@pytest.mark.parametrize(
    "other", [replace(GATHER, name="other()"), replace(GATHER, grid=(128, 1, 1)), replace(GATHER, vgprs=96)]
)
def test_files_of_different_programs_stay_apart(tmp_path, other):
    write_v1(tmp_path / "counters.csv", plain_run(), L2, timed=False)
    write_v1(tmp_path / "results.csv", plain_run((SCALE, other)))
    assert [each.path.name for each in discover(tmp_path)] == ["counters.csv", "results.csv"]
    assert not read(tmp_path / "results.csv").counters.names


def test_counters_are_not_given_to_one_of_two_timing_runs(tmp_path):
    write_v1(tmp_path / "counters.csv", plain_run(), L2, timed=False)
    write_v1(tmp_path / "before.csv", plain_run())
    write_v1(tmp_path / "after.csv", plain_run())
    assert len(discover(tmp_path)) == 3


def test_counters_of_one_kernel_join_the_whole_trace(tmp_path):
    write_v1(tmp_path / "counters.csv", plain_run([GATHER]), L2, timed=False)
    write_v1(tmp_path / "results.csv", plain_run())
    assert column(loaded := read(tmp_path), "TCC_HIT_sum") == [None, 800_000] * 3
    assert codes(loaded) == ["unmatched-dispatches"]


def test_v2_passes_and_processes(tmp_path):
    run = plain_run(noise=0.1)
    for dispatch in run.dispatches[3:]:
        dispatch.gpu = 3
    for number, counters, pids in ((1, L2, (4001, 4002)), (2, READS, (4102, 4101))):
        for pid, own in zip(pids, (run.dispatches[:3], run.dispatches[3:]), strict=True):
            rows = v2_rows([replace(d, id=d.id % 3) for d in own], counters, pid)
            path = write_csv(tmp_path / f"pmc_{number}" / f"results_{pid}.csv", rows)
        path.with_name("results_4000.csv").write_text(",".join(rows[0]) + "\n")
    for each in (tmp_path, path):
        assert_holds(loaded := read(each), run)
        assert codes(loaded) == []
    assert locate(tmp_path).sources[0].format == "rocprof-v2"
    assert set(read(tmp_path / "pmc_2").counters.names) == set(READS)


@pytest.mark.parametrize("content", [b"", b"\0\0\0", b"Dispatch_ID,Kernel_Name,Grid_Size\n0,k,1,2,3\n"])
def test_a_damaged_v2_pass_costs_only_itself(tmp_path, content):
    for number in (1, 2):
        write_csv(tmp_path / f"pmc_{number}" / "results_7.csv", v2_rows(plain_run().dispatches, L2))
    (tmp_path / "pmc_1" / "results_7.csv").write_bytes(content)
    assert column(loaded := read(tmp_path), "TCC_HIT_sum") == [400_000, 800_000] * 3
    assert codes(loaded) == ["damaged-file"]


@pytest.mark.parametrize("own_ids", [False, True])
def test_rows_per_xcd_become_one_dispatch(tmp_path, own_ids):
    rows = [
        row
        | {"XCC_Index": xcd, "SQ_WAVES": 10 + xcd, "VALUBusy": 20.0 + 10 * xcd}
        | {f"TCC_HIT[{n}]": 100 * row["Dispatch_ID"] + 2 * xcd + n for n in range(2)}
        for row in v2_rows(plain_run(calls=1).dispatches, ())
        for xcd in range(3)
    ]
    rows = [row | {"Dispatch_ID": index} for index, row in enumerate(rows)] if own_ids else rows
    loaded = read(write_csv(tmp_path / "results_1.csv", rows))
    assert loaded.dispatches["ns"].to_list() == [80_000, 40_000]
    assert loaded.counters.fetch(["SQ_WAVES", "VALUBusy"]).rows() == [(33, 30)] * 2
    assert loaded.counters.fetch([f"TCC_HIT[{n}]" for n in range(6)]).row(1) == tuple(range(100, 106))


@pytest.mark.parametrize(("name", "arch"), [("v1-laplacian/kernel1", "gfx90a"), ("v1-long-names", "gfx942")])
def test_real_times_are_those_of_rocprofs_own_summary(shared, name, arch):
    folder = shared / "profiles" / name
    with (folder / "results.stats.csv").open() as file:
        expected = [(int(row["Calls"]), int(row["TotalDurationNs"])) for row in csv.DictReader(file)]
    found = report(folder)
    assert [(kernel["dispatches"], kernel["total_ns"]) for kernel in found["kernels"]] == expected
    assert found["device"]["arch"] == arch


def test_real_counters_stay_with_their_dispatches(shared):
    folder = shared / "profiles" / "v1-laplacian" / "kernel1"
    with (folder / "data_movement.csv").open() as file:
        expected = [float(row["FETCH_SIZE"]) for row in csv.DictReader(file)]
    assert column(read(folder), "FETCH_SIZE") == approx(expected)
