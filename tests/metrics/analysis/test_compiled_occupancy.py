"""The occupancy of compiled kernels is right, or it comes without advice."""

import json

import pytest
from support.cli import cli
from support.code import metadata, object_of
from support.reading import report
from support.records import launch, rocprofv3

HIDDEN, DYNAMIC = {".value_kind": "hidden_block_count_x"}, {".value_kind": "hidden_dynamic_lds_size"}


def build(path, arch="gfx942", vgprs=120, lds=0, text="ds_read_b32 v0, v0", machine=0, **keys):
    """A kernel of 256 threads."""
    whole = metadata(arch, vgprs=vgprs, agprs=0, spills=0)
    whole["amdhsa.kernels"][0] |= {".group_segment_fixed_size": lds} | {f".{k}": v for k, v in keys.items()}
    if arch is None:
        del whole["amdhsa.target"]
    if path.suffix == ".hsaco":
        code = bytearray(object_of(whole))
        code[48] = machine
        path.write_bytes(code)
    else:
        block = f".amdgpu_metadata\n{json.dumps(whole)}\n.end_amdgpu_metadata"
        path.write_text(f"{block}\nchase: ; @chase\n\t{text}\n\ts_endpgm\n")
    return path


def fit(path, *flags):
    """The table's row, which the kernel's own record must agree with."""
    found = report(path, *flags)
    own, kernel = found["compiled"][0]["occupancy"], found["kernels"][0]["occupancy"]
    assert kernel in (own, None)
    return own and (own["pct"], own["limiter"], own["next_step"])


def triton(path, **fields):
    path.with_suffix(".json").write_text(json.dumps({"shared": 40960, "name": "chase"} | fields))
    return path


@pytest.mark.parametrize("name", ["k.amdgcn", "k.hsaco"])
def test_tritons_json_gives_the_lds_and_is_an_input(tmp_path, name):
    path = triton(build(tmp_path / name))
    assert fit(path) == (12.5, "lds", "8192 fewer bytes of LDS gives 2 waves per SIMD")
    assert cli("report", path, "-o", tmp_path / "k.json").status == 2
    assert fit(triton(path, shared=0)) == (50, "vgprs", "24 fewer VGPRs gives 5 waves per SIMD")


@pytest.mark.parametrize("fields", [{"name": "other"}, {"shared": -1}, {"shared": "much"}], ids=str)
def test_another_json_tells_nothing(tmp_path, fields):
    assert fit(triton(build(tmp_path / "k.amdgcn"), **fields)) == (50, "vgprs", None)


@pytest.mark.parametrize(
    ("name", "facts", "promised"),
    [
        ("k.s", {}, False),
        ("k.s", {"text": "s_nop 0"}, True),
        ("k.amdgcn", {"text": "s_nop 0"}, False),
        ("k.hsaco", {}, False),
        ("k.hsaco", {"args": [HIDDEN]}, True),
        ("k.hsaco", {"args": [HIDDEN, DYNAMIC], "lds": 512}, False),
    ],
)
def test_no_gain_is_promised_while_dynamic_lds_is_unknown(tmp_path, name, facts, promised):
    path = build(tmp_path / name, **facts)
    assert bool(fit(path)[2]) == promised
    assert ("fewer VGPRs" in cli("report", path, "--view", "occupancy").stdout) == promised


@pytest.mark.slow
def test_a_csv_trace_promises_nothing_until_the_code_gives_its_lds(tmp_path):
    rocprofv3(tmp_path / "run", trace=[launch(1, "chase", VGPR_Count=120)])
    path, flags = build(tmp_path / "k.hsaco"), ["--device", "mi300x"]

    def occupancy(*more):
        found = report(tmp_path / "run", *flags, *more)["kernels"][0]["occupancy"]
        return found["pct"], found["next_step"]

    assert occupancy() == (50, None)
    assert occupancy("--with", triton(path))[0] == 12.5
    assert occupancy("--with", triton(path, shared=0)) == (50, "24 fewer VGPRs gives 5 waves per SIMD")


@pytest.mark.parametrize(("spills", "promised"), [(0, True), (12, False)])
def test_a_kernel_that_spills_is_not_asked_for_fewer_vgprs(tmp_path, spills, promised):
    path = build(tmp_path / "k.s", text="s_nop 0", vgpr_spill_count=spills, private_segment_fixed_size=48)
    assert bool(fit(path)[2]) == promised
    page = " ".join(cli("report", path, "--view", "occupancy").stdout.split())
    assert ("VGPRs gives" in page, "spill more" in page) == (promised, not promised)


def test_a_launch_with_more_lds_than_its_code_declares_voids_the_promise(tmp_path):
    rocprofv3(tmp_path / "run", trace=[launch(1, "chase", VGPR_Count=120, LDS_Block_Size=40960)])
    (row,) = report(tmp_path / "run", "--with", build(tmp_path / "k.hsaco", lds=512))["compiled"]
    assert row["occupancy"]["next_step"] is None


@pytest.mark.parametrize(("mode", "pct"), [(0, 25), (1, 37.5), (None, 37.5)])
def test_in_cu_mode_a_workgroup_has_one_cus_lds(tmp_path, mode, pct):
    """40 KiB fit once in a CU's 64, and three times in a WGP's 128."""
    facts = {"arch": "gfx1100", "vgprs": 8, "lds": 40960, "wavefront_size": 32}
    assert fit(build(tmp_path / "k.hsaco", **facts, workgroup_processor_mode=mode))[0] == pct
    text = f".amdhsa_kernel chase\n.amdhsa_workgroup_processor_mode {mode}\n.end_amdhsa_kernel"
    assert fit(build(tmp_path / "k.s", **facts, text=text))[0] == pct


def test_without_a_target_the_flags_or_the_user_name_the_chip(tmp_path):
    assert report(build(tmp_path / "k.hsaco", None, machine=0x3F))["compiled"][0]["arch"] == "gfx90a"
    path = build(tmp_path / "k.s", None, lds=32768)
    assert fit(path) is None
    assert [fit(path, "--device", model)[0] for model in ("mi300x", "mi350x")] == [25, 50]


def test_a_generic_target_has_its_chips_lowest_occupancy_and_their_common_advice(tmp_path):
    path = build(tmp_path / "k.hsaco", "gfx9-4-generic", lds=32768)
    assert fit(path) == (25, "lds", None)
    assert fit(path, "--device", "mi350x")[0] == 50
    assert fit(build(path, "gfx9-4-generic", lds=512))[2] == "24 fewer VGPRs gives 5 waves per SIMD"
