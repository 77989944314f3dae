"""A build folder, a library, a Triton cache or a log as one table, and the gate on two of them."""

import json
import random

import pytest
from support import code, traces
from support.builds import write_build
from support.cli import cli
from support.explorer import explorer

import wavescope

FLAG = " [-Rpass-analysis=kernel-resource-usage]"
FORMS = {
    "clang": "{place}: remark: {text}" + FLAG,
    "save-temps": "remark: {place}: {text}" + FLAG,
    "no source": "remark: <unknown>:0:0: {text}",
    "coloured": "\x1b[1m{place}: \x1b[0m\x1b[0;1;34mremark: \x1b[0m\x1b[1m{text}" + FLAG + "\x1b[0m",
    "CI": "2026-01-02T03:04:05.6Z #7 1.5 {place}: remark: {text}" + FLAG + "\r",
    "snippets": "{place}: remark: {text}" + FLAG + "\n    9 | __global__ void k() {{\n      | ^",
}


def remarks(name, vgprs=32, agprs=0, waves=8, spills=0, form="clang", sgprs="TotalSGPRs", lds=0):
    figures = {sgprs: 20, "VGPRs": vgprs, "AGPRs": agprs, "ScratchSize [bytes/lane]": 4 * spills}
    figures |= {"Dynamic Stack": False, "Occupancy [waves/SIMD]": waves, "SGPRs Spill": 0}
    figures |= {"VGPRs Spill": spills} | ({} if lds is None else {"LDS Size [bytes/block]": lds})
    texts = [f"Function Name: {name}", *(f"    {label}: {value}" for label, value in figures.items())]
    return [FORMS[form].format(place=f"/src/{name}.hip:9:1", text=text) for text in texts]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else "\n".join([*content, ""]).encode())
    return path


def rows(path, *fields):
    found = cli("report", path, "--format", "json").json["compiled"]
    return [tuple(row[field] for field in fields) for row in found]


def warnings(path):
    return " ".join(each["message"] for each in cli("report", path, "--format", "json").json["warnings"])


def archive(*members):
    return b"!<arch>\n" + b"".join(
        f"{'k.o/':48}{len(each):<10}`\n".encode() + each + b"\n" * (len(each) % 2) for each in members
    )


@pytest.mark.slow
def test_a_build_is_a_row_per_kernel_and_chip_with_the_worst_first(tmp_path):
    build = write_build(tmp_path, light=(24, 0), heavy=(200, 0), spiller=(64, 9))
    objects = [path.read_bytes() for path in sorted(build.rglob("*.o"))]
    write(build / "libapp.a", archive(b"odd", *objects))
    write(build / "bin/app", objects[0])
    other_chip = code.code_object(arch="gfx90a", name="light", vgprs=100, spills=0)
    write(build / "lib/libapp.so.1.2", code.program(code.bundle(other_chip)))
    write(build / "bitcode.o", code.program(code.bundle(b"BC\xc0\xde")))
    write(build / "host.s", ["main:", "\tret"])
    write(build / "Makefile", ["all:"])
    write(build / "build.log", remarks("light"))
    expected = [("spiller", "gfx942"), ("heavy", "gfx942"), ("light", "gfx90a"), ("light", "gfx942")]
    assert rows(build, "symbol", "arch") == expected
    assert not warnings(build)
    assert rows(build / "libapp.a", "symbol") == [("spiller",), ("heavy",), ("light",)]


def test_unreadable_files_are_named_and_skipped(tmp_path):
    build = write_build(tmp_path, whole=(24, 0))
    write(build / "cut.hsaco", code.code_object()[:200])
    write(build / "cut.o", code.program(code.bundle(code.code_object()))[:200])
    write(build / "cut.s", code.listing()[:120])
    write(build / "empty.co", b"")
    assert rows(build, "symbol") == [("whole",)]
    said = warnings(build)
    assert all(name in said for name in ("cut.hsaco", "cut.o", "cut.s", "empty.co")) and "main" not in said


def test_a_profile_in_a_build_folder_is_what_opens(tmp_path):
    traces.write_torch(write_build(tmp_path, k=(24, 0)) / "trace.json", traces.training())
    report = cli("report", tmp_path, "--format", "json").json
    assert report["profile"]["dispatches"] and not report["compiled"]


def write_cache(folder, **variants):
    for key, (vgprs, spills, shared) in variants.items():
        write(folder / key / "chase.amdgcn", code.listing(vgprs=vgprs, spills=spills))
        write(folder / key / "chase.hsaco", code.code_object(vgprs=vgprs, spills=spills))
        write(folder / key / "chase.json", [json.dumps({"name": "chase", "shared": shared})])
    return folder


def test_variants_of_one_name_stay_apart_and_lead_to_their_own_listings(tmp_path):
    cache = write_cache(tmp_path, A=(40, 0, 0), B=(136, 0, 0), C=(40, 0, 40000), D=(136, 0, 0))
    assert rows(cache, "variant", "vgprs", "file") == [
        (3, 40, f"{cache}/C/chase.amdgcn"),
        (2, 136, f"{cache}/B/chase.amdgcn"),
        (1, 40, f"{cache}/A/chase.amdgcn"),
    ]
    write(cache / "B/chase.amdgcn", code.listing(spills=0).replace(b"s_endpgm", b"s_nop 7\n\ts_endpgm"))
    shown = [cli("report", cache, "-k", f"chase #{n}", "--view", "code").stdout for n in (1, 2)]
    assert ["s_nop 7" in each for each in shown] == [False, True]


def test_a_library_and_tritons_hash_keep_different_code_apart(tmp_path):
    objects = (code.bundle(code.code_object(vgprs=count)) for count in (40, 80, 40))
    assert rows(write(tmp_path / "lib.so", code.program(*objects)), "vgprs", "object") == [(80, 1), (40, 0)]
    for folder, key in (("0/A", "a"), ("1/A", "a"), ("0/B", "b")):
        write(tmp_path / "cache" / folder / "chase.hsaco", code.code_object())
        write(tmp_path / "cache" / folder / "chase.json", [json.dumps({"shared": 0, "hash": key})])
    write(tmp_path / "cache/copy.hsaco", code.code_object())
    assert rows(tmp_path / "cache", "triton_hash") == [("a",), ("b",)]


@pytest.mark.parametrize("form", FORMS)
def test_remarks_are_read_as_compilers_and_logs_show_them(tmp_path, form):
    lines = ["[1/2] hipcc --offload-arch=gfx942 -c k.hip", *["make[2]: Entering directory '/b'"] * 3000]
    lines += remarks("small", form=form, sgprs="SGPRs", lds=512)
    lines += remarks("helper", waves=0, form=form, lds=None)
    lines += remarks("big", vgprs=126, agprs=64, waves=2, spills=5, form=form) * 2
    log = write(tmp_path / "build.log", lines)
    fields = "symbol", "arch", "vgprs", "sgprs", "vgpr_spills", "lds_bytes", "waves_per_simd"
    # The AGPRs start at the next multiple of 4.
    expected = [("big", "gfx942", 128 + 64, 20, 5, 0, 2), ("small", "gfx942", 32, 20, 0, 512, 8)]
    assert rows(log, *fields) == rows(tmp_path, *fields) == expected
    assert not warnings(log)


def test_mixed_lines_are_sorted_out_and_a_cut_kernel_is_counted(tmp_path):
    mixed = [line for pair in zip(remarks("a", 40), remarks("b", 50), strict=True) for line in pair]
    log = write(tmp_path / "log", [*mixed, *remarks("c", "max(4, f.num_vgpr)"), *remarks("d")[:4]])
    assert rows(log, "symbol", "vgprs") == [("b", 50), ("a", 40), ("c", None)]
    assert "Left out 1 of the kernels" in warnings(log)


def test_jobs_at_one_source_location_never_swap_figures(tmp_path):
    a, b, c, d = (remarks(n, v, form="no source") for n, v in zip("abcd", (10, 20, 30, 40), strict=True))
    log = write(tmp_path / "log", [a[0], b[0], *a[1:], c[0], *b[1:], *c[1:], *a[:3], *d])
    assert rows(log, "symbol", "vgprs") == [("d", 40)]
    assert "Left out 3 of the kernels" in warnings(log)


def test_a_log_for_each_source_file_loses_no_kernel(tmp_path):
    for number in range(66):
        write(tmp_path / f"{number}.log", remarks(f"k{number}"))
    assert len(rows(tmp_path, "symbol")) == 66


@pytest.mark.parametrize(("device", "shares"), [("mi300x", [50, None]), ("gfx1100", [25, 75])])
def test_remarks_give_the_share_of_a_known_chips_wave_slots(tmp_path, device, shares):
    old = write(tmp_path / "old.log", remarks("k", waves=8))
    new = write(tmp_path / "new.log", remarks("k", waves=4) + remarks("wide", waves=12))
    found = cli("report", new, "--device", device, "--format", "json").json["compiled"]
    assert [each["occupancy"] and each["occupancy"]["pct"] for each in found] == shares
    outcome = cli("diff", old, new, "--device", device, "--fail-over", 49)
    assert outcome.status == 1 and "loses 50.0%" in outcome.stderr
    against_code = cli(
        "diff", write_build(tmp_path / "b", k=(8, 0)), new, "--device", "mi300x", "--fail-over", 0
    )
    assert against_code.status == 0 and "is not compared" in " ".join(against_code.stdout.split())


@pytest.mark.parametrize(("vgprs", "has_room"), [(256, True), (512, False)])
def test_a_kernel_that_spills_gets_only_advice_that_can_help(tmp_path, vgprs, has_room):
    said = cli("report", write_build(tmp_path, k=(vgprs, 5))).stdout
    assert "It spills" in said and "fewer VGPRs" not in said and ("loosen" in said) == has_room


def test_a_cut_or_damaged_binary_is_read_or_refused_in_one_line(tmp_path):
    chance, own = random.Random(1), code.code_object()
    for number, whole in enumerate([own, code.program(code.bundle(own)), archive(own)] * 5):
        data = bytearray(whole[: chance.randrange(9, len(whole))] if number % 2 else whole)
        for _ in range(8):
            data[chance.randrange(8, len(data))] = 255
        outcome = cli("report", write(tmp_path / f"{number}.hsaco", bytes(data)))
        assert outcome.status == 0 or (outcome.status == 2 and f"{number}.hsaco" in outcome.stderr)
        assert outcome.stderr.count("\n") <= 1


@pytest.mark.parametrize(
    ("before", "after", "limit", "said"),
    [
        ((128, 0), (128, 2), 50, "k on gfx942 starts to spill (2 VGPR spills)"),
        ((128, 2), (128, 9), 0, ""),
        # Of 512 registers, 128 give 4 waves and 136 give 3.
        ((128, 0), (136, 0), 24, "k on gfx942 loses 25.0% of its occupancy"),
        ((128, 0), (136, 0), 25, ""),
        ((136, 4), (128, 0), 0, ""),
    ],
)
def test_the_gate_trips_on_new_spills_and_lost_occupancy(tmp_path, before, after, limit, said):
    old = write_build(tmp_path / "old", k=before, gone=(200, 0))
    new = write_build(tmp_path / "new", k=after, come=(256, 30))
    outcome = cli("diff", old, new, "--fail-over", limit)
    assert outcome.status == bool(said) == outcome.stderr.count("\n") and said in outcome.stderr
    assert outcome.stdout.index("Added") < outcome.stdout.index("come") < outcome.stdout.index("gone")
    assert "Added, with spills: come on gfx942." in outcome.stdout
    worse = wavescope.open(new).compare(wavescope.open(old)).regressions(limit)
    assert [each.label for each in worse] == ["k"] * bool(said)


def test_the_gate_pairs_variants_whatever_their_order(tmp_path):
    old = write_cache(tmp_path / "old", A=(40, 0, 0), B=(200, 0, 8192))
    new = write_cache(tmp_path / "new", C=(208, 0, 8192), D=(48, 0, 0))
    assert cli("diff", old, new, "--fail-over", 0).status == 0
    write_cache(new, E=(256, 3, 1024))
    assert "chase #3 on gfx942 starts to spill" in cli("diff", old, new, "--fail-over", 0).stderr


def test_the_gate_judges_logs_and_refuses_builds_with_nothing_in_common(tmp_path):
    old, new = (write(tmp_path / f"{n}.log", remarks("k", waves=n) + remarks("j")) for n in (8, 6))
    assert "k loses 25.0%" in cli("diff", old, new, "--fail-over", 10).stderr
    other = write_build(tmp_path / "other", x=(8, 0), y=(8, 0))
    assert cli("diff", old, other, "--fail-over", 10).status == 2


@pytest.mark.slow
async def test_the_explorer_lists_a_build_and_opens_a_kernel(tmp_path):
    old = write_build(tmp_path / "old", chase=(64, 0), scale=(24, 0))
    write(write_build(tmp_path / "new", scale=(24, 0)) / "k.s", code.listing())
    async with explorer(tmp_path / "new", "--baseline", old) as ui:
        assert ui.place == ("profile", "Kernels") and ui.labels == ["chase", "scale"]
        assert "worse" in ui.text("kernels") and "same" in ui.text("kernels")
        assert "It spills at 136 VGPRs" in ui.page() and "k.s" in ui.page()
        await ui.press("enter")
        assert "VGPRs 64 136" in ui.page()
        await ui.press("P")
        assert "occupancy 38%" in ui.text("detail") and "scratch_store_dword" in ui.page()
