"""The cache keeps nothing that depends on more than the files' content."""

import errno
import os
import time
from pathlib import Path

import pytest
from support.cli import cli
from support.profiles import without_memory

import wavescope
from wavescope.arch.errors import InputError
from wavescope.metrics import opening

FIELDS = "Dispatch_ID,GPU_ID,Kernel_Name,Grid_Size,Workgroup_Size,Start_Timestamp,End_Timestamp"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    time.sleep(0.03)  # files that have only just changed are not cached
    return path


def wide(path, counters, rows=3):
    values = ",".join(map(str, counters.values()))
    lines = (f"{n},0,a,64,64,1000,{9000 + 7 * n * n},{values}\n" for n in range(rows))
    return write(path, f"{FIELDS},{','.join(counters)}\n{''.join(lines)}")


def long(path, counters, end=9000):
    fields = FIELDS.replace("GPU_ID", "Agent_Id")
    lines = (f"1,0,a,64,64,1000,{end},{name},{value}\n" for name, value in counters.items())
    return write(path, f"{fields},Counter_Name,Counter_Value\n{''.join(lines)}")


def report(*arguments):
    return cli("report", *arguments, "--device", "mi300x", "--format", "json").json


def is_fresh(*arguments):
    return report(*arguments) == report(*arguments, "--no-cache")


@pytest.mark.slow
def test_passes_joined_by_a_flag_are_not_those_of_their_folder(tmp_path):
    one = long(tmp_path / "run/pmc_1/1_counter_collection.csv", {"TCC_HIT_sum": 9})
    two = long(tmp_path / "run/pmc_2/2_counter_collection.csv", {"TCC_MISS_sum": 1}, end=20_000)
    assert is_fresh(tmp_path / "run") and is_fresh(one, "--with", two)


def test_a_read_error_is_not_remembered(tmp_path, monkeypatch):
    run = wide(tmp_path / "run/pmc_perf.csv", {"SQ_WAVES": 1}).parent
    write(run / "sysinfo.csv", "gpu_model,gpu_arch\nMI300X,gfx942\n")
    usual = Path.open

    def failing(path, *arguments, **options):
        if path.name == "sysinfo.csv":
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        return usual(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", failing)
        assert "damaged-file" in [warning["code"] for warning in report(run)["warnings"]]
        assert "Input/output error" in cli("cache", "build", run).stderr
    assert is_fresh(run)


@pytest.mark.parametrize("order", [[(), ("--all",)], [("--all",), ()]])
@pytest.mark.slow
def test_a_bad_cell_costs_only_the_reports_that_read_it(tmp_path, order):
    run = wide(tmp_path / "run/pmc_perf_0.csv", {"SQ_WAVES": 1}).parent
    wide(run / "pmc_perf_1.csv", {"TCC_HIT_sum": 9, "TCC_MISS_sum": 1, "TCC_HIT[0]": "x7", "TCC_MISS[0]": 1})
    assert all(is_fresh(run, *flags) for flags in order)
    assert "left out 3 of its cells" in cli("report", run, "--device", "mi300x", "-b", "18").stdout


@pytest.mark.slow
def test_a_renamed_link_holds_another_counter(tmp_path):
    run = wide(tmp_path / "run/pmc_perf.csv", {"SQ_INSTS_VMEM": 2, "SQ_INSTS_SMEM": 4}).parent
    (link := run / "SQ_INST_LEVEL_SMEM.csv").symlink_to(wide(tmp_path / "kept", {"SQ_ACCUM_PREV_HIRES": 80}))
    before = report(run)
    link.rename(run / "SQ_INST_LEVEL_VMEM.csv")
    assert is_fresh(run) and report(run) != before


@pytest.mark.slow
def test_warnings_name_files_as_they_are_reached_now(tmp_path, monkeypatch):
    run = wide(tmp_path / "run/pmc_perf.csv", {"SQ_WAVES": 1}).parent
    write(run / "SQ_LEVEL_WAVES.csv", "junk\n")
    monkeypatch.chdir(tmp_path)
    assert is_fresh("run") and is_fresh(run)
    monkeypatch.chdir(run)
    assert is_fresh(".")


@pytest.mark.slow
def test_samples_that_stand_in_for_an_empty_trace_are_read_again(tmp_path):
    trace = write(tmp_path / "run/r_kernel_trace.csv", f"{FIELDS}\n")
    header = "Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment,Correlation_Id\n"
    for dispatches in (1, 2):
        rows = "".join(f"5,1,{n + 1},s_endpgm,,9\n" for n in range(dispatches))
        write(trace.with_name("r_pc_sampling_host_trap.csv"), header + rows)
        assert report(trace.parent)["profile"]["dispatches"] == dispatches
    assert cli("cache", "build", trace.parent).status == 0


@pytest.mark.parametrize("cache", [True, False])
@pytest.mark.parametrize(("layout", "ranks"), [(wide, 1), (long, 1), (wide, 2)])
def test_a_new_run_in_the_same_place_is_not_mixed_with_the_open_one(
    tmp_path, monkeypatch, cache, layout, ranks
):
    def record(hits):
        for rank in range(ranks):
            layout(tmp_path / f"job/rank_{rank}/pmc_perf.csv", {"TCC_HIT_sum": hits, "TCC_HIT[0]": hits})

    monkeypatch.setattr(opening, "_open_ranks", without_memory)
    record(1)
    profile = wavescope.open(tmp_path / "job", device="mi300x", cache=cache)
    record(2)
    with pytest.raises(InputError, match="has changed since it was opened"):
        profile.metric("=TCC_HIT[0]")


@pytest.mark.slow
def test_means_agree_to_the_last_digit(shared):
    run = shared / "profiles/mixbench-mi200"
    assert cli("cache", "build", run).status == 0
    cached, fresh = (cli("report", run, "--format", "json", *flags).json for flags in ((), ("--no-cache",)))
    assert cached == fresh
