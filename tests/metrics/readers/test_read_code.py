"""Thread traces and compiled kernels, in every form that they come in."""

import json
import random
import re
import shutil
import struct

import pytest
from support.checker import check
from support.cli import cli
from support.code import (
    CHASE,
    COMPILED,
    bundle,
    code_object,
    compressed,
    listing,
    table,
    write_folder,
    write_stats,
)
from support.reading import refusal, report
from support.records import launch, rocprofv3

import wavescope

NAME = "ui_output_agent_1_dispatch_7"


@pytest.mark.parametrize("forms", [["csv"], ["folder"], ["csv", "folder"], ["csv", "renamed"]], ids=str)
def test_a_trace_is_read_once_from_either_form(tmp_path, forms):
    for form in forms:
        if form == "csv":
            write_stats(tmp_path / "att" / f"stats_{NAME}.csv")
        else:
            write_folder(tmp_path / "att" / (NAME if form == "folder" else "before"))
    found = report(tmp_path / "att")
    (trace,) = found["instructions"]
    assert [trace[key] for key in ("kernel", "dispatch", "waves", "count", "latency")] == [
        "chase",
        7,
        4,
        7,
        4000,
    ]
    assert trace["by_class"] == {"wait": 3504, "branch": 160, "valu": 160, "vmem": 160, "smem": 16}
    assert trace["loops"] == [{"first": 264, "last": 276, "latency": 3600, "trips": 10}]
    assert (trace["hottest"][0]["address"], trace["hottest"][0]["awaits"]) == (272, [264])
    assert trace["lines"][0] == {"line": "/src/k.hip:7", "latency": 3280}
    assert found["codes"] == []


def counted(folder, valu):
    return rocprofv3(
        folder, counted=[(launch(1, "chase.kd"), {"SQ_WAVES": 100, "SQ_INSTS_VALU": 100 * valu})]
    )


@pytest.mark.parametrize(("valu", "codes"), [(10, []), (40, ["other-build"])])
def test_a_trace_joins_a_profile_by_name_and_tells_another_build(tmp_path, valu, codes):
    profile, trace = counted(tmp_path / "job/pmc", valu), write_folder(tmp_path / "job/att" / NAME)
    for arguments in ([tmp_path / "job"], [profile, "--with", trace], [trace, "--with", profile]):
        found = report(*arguments)
        assert (found["kernels"][0]["total_ns"], len(found["instructions"]), found["codes"]) == (
            100_000,
            1,
            codes,
        )


def test_an_empty_or_raw_trace_says_what_to_do_and_costs_no_profile(tmp_path):
    assert "--att-shader-engine-mask" in refusal(write_folder(tmp_path / NAME, code=None))
    (counted(tmp_path / "job", 10) / "x_shader_engine_0_1.att").write_bytes(b"\0\1\2")
    assert "--att-library-path" in refusal(tmp_path / "job/x_shader_engine_0_1.att")
    assert report(tmp_path / "job")["codes"] == ["damaged-file"]


def test_a_trace_without_a_name_or_an_order_is_put_in_address_order(tmp_path):
    header, *rows = write_stats(tmp_path / "a.csv", CHASE, name="").read_text().splitlines()
    (tmp_path / "a.csv").write_text("\n".join([header, *reversed(rows), ""]))
    assert report(tmp_path / "a.csv")["instructions"][0]["loops"][0]["trips"] == 10


@pytest.mark.parametrize("form", COMPILED)
def test_compiled_kernels_give_their_resources_and_occupancy(tmp_path, form):
    (tmp_path / "kernel").write_bytes(COMPILED[form]())
    (row,) = report(tmp_path / "kernel")["compiled"]
    assert [row[key] for key in ("arch", "vgprs", "agprs", "vgpr_spills", "scratch_bytes")] == [
        "gfx942",
        136,
        8,
        3,
        12,
    ]
    # 136 of 512 registers leave three waves to a SIMD. It spills, so it has none to give up.
    assert [row["occupancy"][key] for key in ("pct", "limiter", "next_step")] == [37.5, "vgprs", None]


def test_compiled_code_corrects_a_profiles_registers(tmp_path):
    (tmp_path / "k.s").write_bytes(listing())
    launched = launch(1, "chase.kd", LDS_Block_Size=1024, Scratch_Size=12)
    profile = wavescope.open(rocprofv3(tmp_path / "pmc", trace=[launched]), more_passes=tmp_path / "k.s")
    assert profile.dispatches().select("vgprs", "agprs", "lds_bytes").row(0) == (128, 8, 1024)


def test_a_diff_shows_what_a_flag_did(tmp_path):
    (tmp_path / "a.s").write_bytes(listing())
    (tmp_path / "b.s").write_bytes(listing(vgprs=128, spills=0))
    (change,) = cli("diff", tmp_path / "a.s", tmp_path / "b.s", "--format", "json").json["compiled"]
    assert [change[key]["new"] for key in ("vgpr_spills", "occupancy_pct")] == [0, 50]
    assert "VGPR spills" in cli("diff", tmp_path / "a.s", tmp_path / "b.s").stdout
    rows = cli("diff", tmp_path / "a.s", tmp_path / "b.s", "--format", "csv").stdout.splitlines()
    assert any(row.startswith("compiled gfx942,vgpr_spills,chase,") and ",3.0,0.0," in row for row in rows)


def test_compiled_code_has_no_dispatches(tmp_path):
    path = tmp_path / "k.s"
    path.write_bytes(listing())
    found = report(path)
    assert [found["profile"]["dispatches"], found["kernels"][0]["dispatches"]] == [0, 0]
    assert wavescope.open(path).dispatches().is_empty()
    assert "1 kernel · not run" in cli("report", path, "--list-stats").stdout
    assert "only compiled code" in refusal(path, "-d", "0")


def test_compiled_code_alone_needs_counters_for_a_cause(tmp_path):
    (tmp_path / "k.s").write_bytes(listing())
    cause = report(tmp_path / "k.s")["kernels"][0]["cause"]
    assert cause["says"] == "The cause is unknown: the profile holds only code"
    assert cause["advice"].endswith("wavescope record -o run1 -k chase -- ./your_app")


def test_a_thread_trace_alone_gives_a_likely_cause(tmp_path):
    cause = report(write_folder(tmp_path / NAME))["kernels"][0]["cause"]
    assert (cause["says"], cause["likely"]) == ("Waves wait for memory", True)


def test_naming_a_compiled_kernel_leaves_out_the_others(tmp_path):
    (tmp_path / "k.hipfb").write_bytes(bundle(code_object(), code_object(name="square")))
    assert [row["symbol"] for row in report(tmp_path / "k.hipfb", "-k", "square")["compiled"]] == ["square"]
    text = cli("report", tmp_path / "k.hipfb", "-k", "square").stdout
    assert "square" in text and "chase" not in text


def test_a_code_object_without_a_disassembler_says_so(tmp_path, monkeypatch):
    for name in ("PATH", "ROCM_PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "k.co").write_bytes(code_object())
    assert "llvm-objdump" in refusal(tmp_path / "k.co", "--view", "code")


@pytest.mark.skipif(not shutil.which("llvm-objdump"), reason="needs llvm-objdump")
def test_a_real_fat_binary_is_disassembled(shared):
    shown = cli(
        "report", shared / "instructions/compiled/kernels.hipfb", "-k", "chase", "--view", "code"
    ).stdout
    assert "1 loop" in shown and "s_waitcnt vmcnt(0) ◀ global_load" in shown


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (code_object()[:100], "damaged"),
        (bundle(code_object())[:-9], "damaged"),
        (bundle()[:24] + struct.pack("<Q", 2**60), "damaged"),
        (compressed(bundle(), 3, stated=2**40), "limit"),
        (compressed(bundle(bytes(10**7)), stated=100), "damaged"),
        (listing()[:200], "cut short"),
    ],
    ids=range(6),
)
def test_damaged_code_is_refused(tmp_path, data, said):
    (tmp_path / "kernel").write_bytes(data)
    assert said in refusal(tmp_path / "kernel")


@pytest.mark.parametrize("form", [*COMPILED, "code.json", "stats.csv"])
@pytest.mark.slow
def test_random_damage_is_read_or_refused(tmp_path, form):
    traces = {
        "code.json": write_folder(tmp_path / "a") / "code.json",
        "stats.csv": write_stats(tmp_path / "a.csv"),
    }
    whole, rng = COMPILED[form]() if form in COMPILED else traces[form].read_bytes(), random.Random(form)
    for _ in range(25):
        data = bytearray(whole)
        for at in rng.sample(range(len(data)), 3):
            data[at] = rng.choice([0, 255, ord("9"), ord("-"), data[at] ^ 64])
        (tmp_path / form).write_bytes(data)
        status, _, said = cli("report", tmp_path / form)
        assert status in (0, 2) and "unexpected" not in said


@pytest.mark.slow
def test_real_code_gives_the_reference_values(shared):
    assert check(shared, "instructions") == 0


@pytest.mark.parametrize("form", ["json", "markdown", "text"])
@pytest.mark.parametrize("kind", ["trace", "counted"])
@pytest.mark.slow
def test_code_joins_a_kernel_trace_as_it_does_counters(tmp_path, kind, form):
    records = {"trace": [launch(1, "chase")], "counted": [(launch(1, "chase"), {"SQ_WAVES": 4})]}
    profile = rocprofv3(tmp_path / "job", **{kind: records[kind]})
    view = [] if form == "json" else ["--view", "code"]
    done = cli("report", profile, "--with", write_folder(tmp_path / NAME), *view, "--format", form)
    assert done.status == 0 and "s_waitcnt vmcnt(0)" in done.stdout.replace("\\", "")


def test_a_traces_findings_are_among_the_kernels(tmp_path):
    folder = write_folder(tmp_path / NAME)
    rules = [finding["rule"] for finding in report(folder)["instructions"][0]["findings"]]
    assert rules and wavescope.open(folder).findings()["rule"].to_list() == rules
    assert "None. A rule" not in cli("report", folder, "--format", "markdown").stdout


def test_a_trace_that_never_ends_may_be_cut_short(tmp_path):
    assert "damaged-file" in report(write_stats(tmp_path / "a.csv", CHASE[:-1]))["codes"]


def test_code_that_needs_more_scratch_than_was_launched_is_of_another_build(tmp_path):
    profile = rocprofv3(tmp_path / "job", counted=[(launch(1, "chase"), {"SQ_WAVES": 4})])
    (tmp_path / "k.s").write_bytes(listing(spills=3))
    found = report(profile, "--with", tmp_path / "k.s")
    assert "other-build" in found["codes"] and "registers-corrected" not in found["codes"]


def test_a_trace_of_several_kernels_keeps_them_apart(tmp_path):
    other = [("v_mul_f32_e32 v1, v1, v1", 2, 4), ("s_endpgm", 1, 0)]
    moved = [[*row[:5], row[5] + 1024, *row[6:]] for row in table(other, "square")]
    folder = write_folder(tmp_path / NAME)
    (folder / "code.json").write_text(json.dumps({"code": table(CHASE) + moved}))
    found = report(folder)
    assert [(t["kernel"], t["waves"], t["latency"], bool(t["findings"])) for t in found["instructions"]] == [
        ("chase", 4, 4000, True),
        ("square", 4, 32, False),
    ]
    assert ([kernel["name"] for kernel in found["kernels"]], found["codes"]) == (["chase", "square"], [])


def test_a_renamed_instruction_table_is_read_once(tmp_path):
    (tmp_path / "before.json").write_text(json.dumps({"code": table(CHASE)}))
    write_stats(tmp_path / "before.csv")
    for path in (tmp_path / "before.json", tmp_path):
        assert [trace["latency"] for trace in report(path)["instructions"]] == [4000]


def test_addresses_that_pandas_saved_as_floats_are_read(tmp_path):
    path = write_stats(tmp_path / "a.csv")
    path.write_text(re.sub(r",(2[5-8]\d),(?=\d+,\d+,\d+,\d+$)", r",\1.0,", path.read_text(), flags=re.M))
    assert ",272.0," in path.read_text()
    assert report(path)["instructions"][0]["hottest"][0]["address"] == 272
