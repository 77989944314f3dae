import pytest
from support.cli import cli
from support.explorer import explorer
from support.profiles import profile_of

from wavescope.metrics.analysis import roofline
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.opening import locate, open_profile
from wavescope.tui.views.pages import draw_view
from wavescope.tui.views.roofline import RooflineChoices
from wavescope.tui.views.subject import Subject

IDLE = {
    **{f"SQ_INSTS_VALU_{op}_F{bits}": 0 for op in ("ADD", "MUL", "FMA", "TRANS") for bits in (16, 32, 64)},
    **{f"SQ_INSTS_VALU_MFMA_MOPS_{kind}": 0 for kind in ("F8", "F16", "BF16", "F32", "F64")},
    "FETCH_SIZE": 750,
    "WRITE_SIZE": 250,
}
# Each moves 1,024,000 bytes. axpy does 128 × 16,000 FLOPs, and gemm 512 × 1,000,000.
KERNELS = [
    IDLE | {"name": "axpy", "ns": 4000, "SQ_INSTS_VALU_FMA_F64": 16_000},
    IDLE | {"name": "gemm", "ns": 2000, "SQ_INSTS_VALU_MFMA_MOPS_F16": 1_000_000},
    IDLE | {"name": "copy", "ns": 1000},
    IDLE | {"name": "untimed", "ns": 0, "SQ_INSTS_VALU_ADD_F32": 5},
]


def drawn(profile, kernel=0, size=(76, 15), **choices):
    subject = Subject(Evaluator(profile), Selection(), kernel, choices=(RooflineChoices(**choices),))
    page = draw_view("roofline", subject, *size)
    return [line.plain for line in page.lines()]


def said(*arguments, **choices):
    return " ".join(" ".join(drawn(*arguments, **choices)).split())


def measured(folder, text):
    (folder / "roofline.csv").write_text(text)
    return profile_of(KERNELS, files=(folder / "pmc_perf.csv",), beside=[folder / "roofline.csv"])


def ceilings(profile):
    return {name: (value, source) for name, _, value, _, source in roofline.ceilings(profile).rows()}


def test_points():
    points = roofline.points(Evaluator(profile_of(KERNELS)), Selection())
    assert points.columns == [
        "kernel",
        "label",
        "gflops",
        *(f"{at}_intensity" for at in ("hbm", "l2", "l1", "lds")),
        "reason",
    ]
    assert points["label", "gflops", "hbm_intensity", "reason"].rows()[:3] == [
        ("axpy", 512, 2, None),
        ("gemm", 256_000, 500, None),
        ("copy", 0, 0, "no floating-point work"),
    ]
    assert points["reason"][3] == "no duration"


def test_device_peaks_are_those_of_the_data_sheet():
    found = ceilings(profile_of(KERNELS))
    sheet = {
        "hbm": 5.3,
        "fp64 vector": 81.7,
        "fp32 vector": 163.4,
        "fp16 matrix": 1307.4,
        "fp8 matrix": 2614.9,
    }
    for name, tera in sheet.items():
        assert found[name] == (pytest.approx(1000 * tera, rel=0.005), "device peak")


def test_the_caption_follows_the_kernel_and_its_type():
    profile = profile_of(KERNELS)
    assert "axpy: 512 GFLOP/s at 2 FLOP/byte 5% of its roof, 10.6 TFLOP/s, which HBM" in said(profile)
    assert "20% of its roof, 1.31 PFLOP/s, which the fp16 matrix rate sets" in said(profile, 1)
    assert "Most of its FLOPs are fp16 matrix" in said(profile, 1, data_type="fp64")
    assert "Not plotted (no floating-point work): 2 copy" in said(profile)
    assert "theoretical peaks, not measured" in said(profile)
    assert "axpy is not plotted: needs SQ_LDS" in said(profile, level="lds")


def test_a_point_lies_on_its_ticks():
    # 1,024,000 FLOPs in 1,024 ns: 1 TFLOP/s at 1 FLOP/byte.
    lines = drawn(profile_of([IDLE | {"ns": 1024, "SQ_INSTS_VALU_FMA_F32": 8000}]), size=(76, 27))
    row = next(line for line in lines[1:] if "◆0" in line)
    axis = next(line for line in lines if "└" in line)
    assert row.startswith("  1 T ┤")
    assert axis[row.index("◆") :].startswith("┴1─")


def test_measured_ceilings_are_the_median_of_the_gpus_that_have_them(tmp_path):
    rows = "device;FP64Flops;hbmbw;HBMBwLow;L2Bw\n0;70000,5;4000;1;0\n1;0;4100;1;0\n2;0;4900;1;0\n"
    profile = measured(tmp_path, rows)
    found = ceilings(profile)
    assert (found["hbm"], found["fp64 vector"]) == ((4100, "measured"), (70000.5, "measured"))
    assert found["l2"][1] == "device peak"
    assert "6% of its roof, 8.20 TFLOP/s" in said(profile)
    assert "measured (roofline.csv); device peak for fp64 matrix" in said(profile)


@pytest.mark.parametrize(("value", "share"), [(40_000, "49%"), (105_000, "128%")])
def test_an_incredible_ceiling_is_set_aside(tmp_path, value, share):
    profile = measured(tmp_path, f"device,HBMBw,FP64Flops\n0,4000,{value}\n")
    assert ceilings(profile)["fp64 vector"][1] == "device peak"
    assert f"fp64 vector ceiling is {share} of the peak" in said(profile)


@pytest.mark.parametrize("text", ["", "device,HBMBw\n", "HBMBw,HBMBw\n1,2\n", "\0\1"])
def test_a_damaged_file_falls_back_with_a_note(tmp_path, text):
    profile = measured(tmp_path, text)
    assert ceilings(profile)["hbm"][1] == "device peak"
    assert "roofline.csv" in said(profile).partition("Using the device's peaks: ")[2]


def test_a_damaged_cell_costs_only_its_ceiling(tmp_path):
    profile = measured(tmp_path, "device,HBMBw,FP64Flops\n0,fast,70000\n")
    assert (ceilings(profile)["hbm"][1], ceilings(profile)["fp64 vector"][1]) == ("device peak", "measured")
    assert "roofline.csv: left out 1 of its cells" in said(profile)


@pytest.mark.parametrize("name", ["roofline", "memory"])
def test_any_size_and_any_profile(name):
    timed = [{"name": "内核" * 40}, {"name": "b"}]
    profiles = [open_profile(locate(None)), profile_of(KERNELS), profile_of(KERNELS, device="mi100")]
    profiles += [profile_of(timed), profile_of(timed, device=None)]
    for profile in profiles:
        subject = Subject(Evaluator(profile), Selection(), 0)
        for width, height in [(10, 1), (36, 9), (60, 12), (76, 14), (100, 20), (140, 9), (196, 40)]:
            lines = draw_view(name, subject, width, height).lines()
            assert 0 < max(line.cell_len for line in lines) <= width


def test_report_flags():
    text = cli("report", "--demo", "--view", "roofline", "--mem-level", "L2", "--roofline-data-type", "FP64")
    assert "Roofline: L2 · fp64 ─" in text.stdout
    bad = cli("report", "--demo", "--view", "roofline", "--roofline-data-type", "fp33")
    assert bad.status == 2
    assert "fp64, fp32, fp16, bf16, fp8." in bad.stderr


def test_a_real_profile_has_measured_roofs(shared):
    text = cli("report", shared / "profiles/hgemm-mi200/16384", "--view", "roofline").stdout
    assert "fp16 matrix 165 TFLOP/s" in text
    assert "HBM 1.40 TB/s" in text


@pytest.mark.slow
async def test_keys():
    async with explorer("--demo") as app:
        await app.press("r", "J")
        assert app.page().startswith("◆1 ")
        assert app.app.detail.page.note == "HBM · bf16 (auto)"
        await app.press("v", "t")
        assert app.app.detail.page.note == "L2 · fp64"
        await app.press(*"vvvttttt")
        assert app.app.detail.page.note == "HBM · bf16 (auto)"
