"""What one output warns of, every output has. A short screen keeps what matters most."""

from dataclasses import replace

import pytest
from support.cli import cli
from support.code import code_object
from support.runs import SCALE, make_run, write_wide

import wavescope

HEADER = "Dispatch_ID,GPU_ID,Kernel_Name,Grid_Size,Workgroup_Size,SQ_WAVES,Start_Timestamp,End_Timestamp\n"


def on_gpus(folder, **times):
    """Synthetic: each kernel runs once on each GPU, for these times in ns."""
    calls = [(name, gpu, ns) for name, own in times.items() for gpu, ns in enumerate(own)]
    rows = (f"{n},{gpu},{name},65536,256,1024,1000,{1000 + ns}\n" for n, (name, gpu, ns) in enumerate(calls))
    (folder / "pmc_perf.csv").write_text(HEADER + "".join(rows))
    return folder


def assert_in_every_output(path, rule, title):
    assert rule in [each["rule"] for each in cli("report", path, "--format", "json").json["findings"]]
    assert rule in cli("report", path, "--table", "findings", "--format", "csv").stdout
    for form in ("text", "markdown"):
        printed = cli("report", path, "--format", form, columns=200).stdout
        assert title in printed and "No findings" not in printed


def test_a_straggler_is_a_finding_and_warns_if_it_costs_the_run(tmp_path):
    on_gpus(tmp_path, halo=[10**6, 10**6, 3 * 10**6], tiny=[20_000, 40_000, 20_000])
    found = wavescope.open(tmp_path).findings().filter(rule="kernel-straggler")
    assert found["kernel", "gpu", "severity"].rows() == [(0, 2, "warn"), (1, 1, "info")]
    assert found["stake_ns"].to_list() == pytest.approx([2 * 10**6, 20_000])
    assert_in_every_output(tmp_path, "kernel-straggler", "Straggler: GPU 2 takes 3.00× the median time")
    assert "The stakes overlap" in cli("report", tmp_path, "--format", "markdown").stdout


def test_a_compiled_kernels_spills_are_a_finding(tmp_path):
    (path := tmp_path / "k.hsaco").write_bytes(code_object(vgprs=136, spills=3))
    found = wavescope.open(path).findings()
    assert found["rule", "severity"].rows() == [("compiled-spills", "warn")]
    assert_in_every_output(path, "compiled-spills", "It spills at 136 VGPRs")


def test_a_kernel_that_was_not_launched_gets_only_notes(tmp_path):
    (path := tmp_path / "k.hsaco").write_bytes(code_object(name="unused", spills=3))
    (folder := tmp_path / "run").mkdir()
    found = cli("report", on_gpus(folder, halo=[10**6]), "--with", path, "--format", "json").json["findings"]
    assert [(f["kernel"], f["severity"]) for f in found if f["rule"] == "compiled-spills"] == [(None, "info")]


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--format", "markdown"],
        ["--table", "kernels", "--format", "csv"],
        ["--list-stats", "--format", "json"],
        ["-b", "kernel.time", "--format", "json"],
    ],
)
def test_counters_that_disagree_are_told_whatever_is_asked(tmp_path, flags):
    counters = SCALE.counters | {"TCC_BUBBLE_sum": 600_000, "TCC_EA0_RDREQ_DRAM_sum": 750_000}
    path = write_wide(make_run([replace(SCALE, counters=counters)]), tmp_path)
    (notice,) = [each for each in wavescope.open(path).warnings if each.code == "inconsistent-counters"]
    _, stdout, stderr = cli("report", path, *flags, columns=300)
    assert notice.message in " ".join((stdout + stderr).replace("\\", "").split())


def test_each_unread_file_is_told_of_once(tmp_path):
    on_gpus(tmp_path, halo=[10**6])
    for letter in "abcde":
        (tmp_path / f"spare_{letter}.txt").write_text((tmp_path / "pmc_perf.csv").read_text())
    assert [each.code for each in wavescope.open(tmp_path).warnings].count("other-profiles") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("instructions/mi355x-pytorch", "! Waves wait for memory"),
        ("instructions/mi355x-pytorch", "s_waitcnt vmcnt(7) ◀ global_load_ushort"),
        ("instructions/mi325x-gemm-counters", "Power or heat holds it back"),
        ("awkward/ranks", "Effective clock"),
        ("traces/torch-qwen-shapes", "… and 16 more"),
    ],
)
def test_a_small_screen_keeps_what_matters(shared, path, said):
    assert said in cli("report", shared / path, columns=80).stdout
