"""PC samples: reading, attribution and the picture."""

import csv
import json
import re

import pytest
from support.cli import cli
from support.explorer import explorer
from support.reading import refusal
from support.samples import HEADER, REASON, SITES, T0, write, write_samples

from wavescope.metrics.analysis.code.samples import (
    BY_INSTRUCTION,
    hottest,
    outcomes,
    samples,
)
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import EVERYTHING
from wavescope.metrics.opening import locate, open_profile
from wavescope.tui.views.code.choices import CodeChoices
from wavescope.tui.views.pages import draw_view, opening_view
from wavescope.tui.views.subject import Subject


def write_trace(path, names=("alpha", "beta")):
    rows = [[n, name, T0, T0 + (900 if name == "alpha" else 100)] for n, name in enumerate(names, 1)]
    return write(path, [["Dispatch_Id", "Kernel_Name", "Start_Timestamp", "End_Timestamp"], *rows])


def write_json(path, traced=True):
    records = [
        {
            "inst_index": index,
            "record": {
                "dispatch_id": dispatch,
                "pc": {"code_object_id": 1, "code_object_offset": 256 + 4 * index},
                "wave_issued": issued,
                "snapshot": {"stall_reason": REASON + reason},
            },
        }
        for index, (dispatch, _, _, issued, reason, count) in enumerate(SITES)
        for _ in range(count)
    ]
    launches = [
        {"dispatch_info": {"dispatch_id": n, "kernel_id": n}, "start_timestamp": 1, "end_timestamp": 9 - n}
        for n in (1, 2)
    ]
    process = {
        "kernel_symbols": [{"kernel_id": n, "kernel_name": k} for n, k in ((1, "alpha.kd"), (2, "beta.kd"))],
        "buffer_records": {"kernel_dispatch": launches * traced, "pc_sample_stochastic": records},
        "strings": {
            "pc_sample_instructions": [site[1] for site in SITES],
            "pc_sample_comments": [site[2] for site in SITES],
        },
    }
    path.write_text(json.dumps({"rocprofiler-sdk-tool": [process]}))


def opened(path):
    return open_profile(locate(path))


def per_kernel(path):
    profile = opened(path)
    totals = samples(profile).counts.select("kernel", "samples").group_by("kernel").sum().rows()
    return {rank if rank is None else profile.kernels[rank].name: count for rank, count in totals}


def printed(*arguments):
    outcome = cli("report", *arguments)
    assert outcome.status == 0, outcome.stderr
    return " ".join(outcome.stdout.split())


@pytest.mark.parametrize("separator", ",;\t")
def test_shares_and_stall_reasons(tmp_path, separator):
    write_samples(tmp_path, separator=separator)
    write_trace(tmp_path / "r_kernel_trace.csv")
    alpha = samples(opened(tmp_path)).counts.filter(kernel=0)
    assert dict(outcomes(alpha)) == {"WAITCNT": 50, None: 30, "ALU_DEPENDENCY": 10, "BARRIER_WAIT": 10}
    assert hottest(alpha, BY_INSTRUCTION).select("pct", "stalled", "reason").rows() == [
        (50, 100, "WAITCNT"),
        (40, 25, "ALU_DEPENDENCY"),
        (10, 100, "BARRIER_WAIT"),
    ]
    assert hottest(alpha, ["source"]).select("source", "samples").rows() == [
        ("/src/a.hip:7", 9),
        ("/src/a.hip:9", 1),
    ]


@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_workload_maps_samples_by_name_not_by_id(tmp_path, form):
    write_trace(tmp_path / "pmc_perf.csv", ("beta", "alpha"))
    if form == "json":
        write_json(tmp_path / "77_ps_file_results.json")
    else:
        write_samples(tmp_path, "ps_file")
        write_trace(tmp_path / "ps_file_kernel_trace.csv")
    assert per_kernel(tmp_path) == {"alpha": 10, "beta": 2}
    assert ("equal instructions" in printed(tmp_path, "--view", "code")) == (form == "csv")


def test_addresses_tell_equal_instructions_apart(tmp_path):
    write_json(tmp_path / "r_results.json")
    alpha = samples(opened(tmp_path)).counts.filter(kernel=0)
    assert hottest(alpha, BY_INSTRUCTION)["address"].to_list() == [256, 260, 264, 268]


def test_samples_of_another_execution_get_no_kernel(tmp_path):
    write_samples(tmp_path, at=T0 + 60 * 10**9)
    write_trace(tmp_path / "r_kernel_trace.csv")
    assert per_kernel(tmp_path) == {None: 12}
    assert "whole run: their ids or times do not fit" in printed(tmp_path, "--view", "code")


def test_another_process_keeps_its_samples(tmp_path):
    other = write_samples(tmp_path, "other")
    trace = write_trace(tmp_path / "r_kernel_trace.csv")
    assert not opened(trace).has_table("samples")
    assert "rocprofv3 --att" in printed(trace, "--view", "code")
    assert opening_view(opened(other)) == "code"


@pytest.mark.parametrize("form", ["host_trap", "stochastic", "json"])
async def test_samples_alone(tmp_path, form):
    if form == "json":
        write_json(tmp_path / "r_results.json", traced=False)
    else:
        write_samples(tmp_path, method=form)
    assert cli("report", tmp_path, "--format", "json").json["profile"]["dispatches"] == 2
    assert opened(tmp_path).kernels[0].total_ns is None
    text = printed(tmp_path)
    assert re.search(r"41\.7% .* s_waitcnt.* 75\.0% .* /src/a\.hip:7.*/src/\[b\]\.hip:3", text)
    assert ("25% issued, 75% stalled" in text) == (form != "host_trap")
    async with explorer(tmp_path) as ui:
        assert "a.hip:7" in ui.text("detail") and "s_waitcnt vmcnt(0)" in ui.text("preview")


def test_a_file_without_samples_is_refused(tmp_path):
    write(tmp_path / "r_pc_sampling_host_trap.csv", [HEADER])
    assert "holds no samples" in refusal(tmp_path)


async def test_keys_in_the_demo():
    async with explorer("--demo") as ui:
        await ui.press("P")
        assert re.search(r"57\.9% \S+ stencil.hip:51", ui.page())
        assert "ds_read_b32" in ui.text("preview")
        await ui.press("v")
        assert "ds_read_b32" in ui.text("detail")


@pytest.mark.parametrize("size", [(10, 1), (30, 4), (45, 8), (62, 10), (76, 15), (111, 20), (196, 41)])
@pytest.mark.slow
def test_fits(tmp_path, size):
    for path in (None, write_samples(tmp_path, method="host_trap")):
        evaluator = Evaluator(opened(path), "per_kernel")
        for kernel in evaluator.profile.kernels:
            for manner in ({}, {"choices": (CodeChoices("innermost"),)}, {"printed": True}):
                page = draw_view("code", Subject(evaluator, EVERYTHING, kernel.number, **manner), *size)
                assert page.rows and max(row.cell_len for row in page.lines()) <= size[0]


def test_real_samples(shared):
    folder = shared / "profiles" / "pc-samples" / "gfx1201"
    with (folder / "r_pc_sampling_host_trap.csv").open() as file:
        written = [row["Instruction"] for row in csv.DictReader(file)]
    sites = hottest(samples(opened(folder)).counts, BY_INSTRUCTION).select("instruction", "samples")
    assert dict(sites.rows()) == {text or None: written.count(text) for text in set(written)}
