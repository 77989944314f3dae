"""Tensile's names and CLBlast's database. The entries here are synthetic."""

import pytest
from support.cli import cli
from support.explorer import explorer
from support.profiles import profile_of
from support.tuning import LONG, SINGLE

from wavescope.metrics.analysis.gemm.clblast import read_database
from wavescope.metrics.analysis.gemm.tensile import decode
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.tui.render.page import Page, for_pane
from wavescope.tui.views.subject import Subject
from wavescope.tui.views.summary import summary_blocks
from wavescope.tui.views.summary.why import summary_page


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "src/database/kernels/xgemm/xgemm_32.hpp"
    path.parent.mkdir(parents=True)
    path.write_text(SINGLE)
    return path


def tuning(path, *flags):
    return cli("tuning", path, *flags, "--format", "json").json


def subject_of(name, device="mi210", tuning=None, **launch):
    row = {"name": name, "grid_size": 256 * 260, "workgroup_size": 256, "vgprs": 32, "lds_bytes": 0} | launch
    profile = profile_of([row], device=device)
    profile.tuning = tuning
    return Subject(Evaluator(profile), Selection(), 0)


def summary_rows(subject, *size):
    return for_pane(summary_page(subject, *size), *size).rows


def summary(*arguments, **launch):
    page = Page("", summary_blocks(subject_of(*arguments, **launch), 100))
    return " ".join(line.plain for line in for_pane(page, 100).rows)


@pytest.mark.parametrize(
    ("name", "tile"),
    [
        (
            "Cijk_Ailk_Bljk_BBS_BH_UserArgs_MT256x224x64_MI16x16x1_SN_WG64_4_1",
            (256, 224, 64, "MFMA", (16, 16)),
        ),
        ("Cijk_Ailk_Bljk_SB_MT128x64x16_MI32x32x2x1_SN_MIAV0", (128, 64, 16, "MFMA", (32, 32, 2))),
        ("Cijk_Ailk_Bljk_HB_MT96x96x32_MI16x16x16x1_SN_ISA1100", (96, 96, 32, "WMMA", (16, 16, 16))),
        ("Cijk_Ailk_Bljk_HB_MT64x16x8_SN_MIAV0_WG16_8_1", (64, 16, 8, "VALU", ())),
        ("Cijk_Ailk_Bjlk_DB_MT064x064x08_K1_WG16_16_01", (64, 64, 8, "VALU", ())),
        ("Cijk_Ailk_Bljk_HB_MT64x16x8_MI1", (64, 16, 8, None, ())),
        ("Cijk_Ailk_Bljk_HB_MT0x0x8_SN", None),
        ("Cijk_SS_PostGSU4", None),
    ],
)
def test_tensile_names(name, tile):
    assert decode(name) == tile


def test_the_summary_gives_the_tile_and_how_it_fills_the_chip():
    name = "Cijk_Ailk_Bljk_SB_MT128x64x16_MI32x32x2x1_SN"
    # 32 KiB of LDS lets two workgroups onto each of 104 CUs: 260 are a round of 208, then 52.
    text = summary(name, lds_bytes=32768)
    assert "Tile 128×64×16 · MFMA 32×32×2 · 85.3 FLOPs/element · 2.50 workgroups/CU" in text
    assert "2 rounds, the last 25% full" in text
    assert "on 10 of 104 CUs" in summary(name, grid_size=2560)
    assert "Tile 128×64×16" in summary(name, grid_size=None, workgroup_size=None)
    rows = [row.plain for row in summary_rows(subject_of(name), 39, 15)]
    at = rows.index("Tile 128×64×16 · MFMA 32×32×2")
    assert rows[at + 1] == "85.3 FLOPs/element · 2.50 workgroups/CU"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--name", "amd instinct mi210", "--arch", "GFX90A"], ("device", 256, 12288)),
        (["--name", "AMD Instinct MI210"], ("device", 256, 12288)),
        (["--name", LONG, "--arch", "gfx90a:sramecc+:xnack-"], ("architecture", 128, 4096)),
        (["--arch", "mi250x"], ("architecture", 128, 4096)),
        (["--name", LONG, "--arch", "gfx942"], ("device", 16, 0)),
        (["--name", "AMD Instinct MI210", "--arch", "gfx942"], ("vendor", 64, 16384)),
        (["--name", "A100"], ("vendor", 64, 16384)),
    ],
)
def test_fallback_order(file, flags, expected):
    found = tuning(file, *flags)
    assert (found["matched"], found["workgroup_size"], found["lds_bytes"]) == expected


def test_without_amd_entries_the_generic_one_applies(file):
    file.write_text(SINGLE.replace('"AMD"', '"ARM"'))
    assert tuning(file, "--arch", "gfx90a")["matched"] == "generic"


@pytest.mark.parametrize(
    ("precision", "symbol", "size"),
    [("16", "kHalf", 2), ("64", "kDouble", 8), ("3232", "kComplexSingle", 8), ("6464", "kComplexDouble", 16)],
)
def test_precisions_from_any_level_of_a_checkout(file, precision, symbol, size):
    file.with_name(f"xgemm_{precision}.hpp").write_text(SINGLE.replace("kSingle", symbol))
    for folder in file.parents[:5]:
        assert tuning(folder, "--arch", "gfx942", "--precision", precision)["lds_bytes"] == size * 32 * 128


def test_text_and_listing(file):
    # Four single-wave workgroups of 16 KiB fill the LDS: 4 of 32 wave slots.
    text = " ".join(cli("tuning", file, "--arch", "gfx942").stdout.split())
    assert "4 waves per CU, limited by LDS" in text
    assert "registers are unknown" in text
    assert "unknown: no figures for gfx1010" in cli("tuning", file, "--arch", "gfx1010").stdout
    listing = " ".join(cli("tuning", file, columns=80).stdout.split())
    assert "gfx90a AMD Instinct MI210 128×64×16 256 12 KiB 62%" in listing
    assert "A100" not in listing
    assert {each["arch"] for each in tuning(file)["devices"]} >= {"gfx908", "gfx942", "gfx950", "gfx1201"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("32, 8, 64, 8, 64, 1, 1", "32, 8, 64", "line 10: 3 values for 7 parameters"),
        ("32, 8, 64, 8, 64, 1, 1", "32, 0, 64, 8, 64, 1, 1", "line 10: MDIMC is 0"),
        ("16, 16, 128", "16, x, 128", "line 13: expected a whole number"),
        ('"MWG", ', "", "line 5: the parameters lack MWG"),
        ('"Xgemm"', '"Xdot"', "line 5: this tunes Xdot"),
        ("  }\n};\n}\n", "", "line 18: expected '{', found the end of the file"),
        ("namespace", " " * 2**20, "limit of 1 MiB"),
    ],
    ids=range(7),
)
def test_a_malformed_file_is_named_with_its_line(file, old, new, message):
    file.write_text(SINGLE.replace(old, new))
    outcome = cli("tuning", file.parent)
    assert outcome.status == 2
    assert "xgemm_32.hpp" in outcome.stderr
    assert message in outcome.stderr


@pytest.mark.parametrize(
    ("device", "workgroup", "lds", "said"),
    [
        ("mi210", 256, 12288, "Tuned: the launch fits the FP32 entry for AMD Instinct MI210"),
        ("mi210", 64, 16384, "The launch fits a fallback, AMD's default for FP32"),
        ("mi250x", 128, 4096, "the architecture's default"),
        ("mi300x", 32, 512, "the default for any vendor"),  # 256 bytes, in a whole granule
        ("mi300x", 256, 12288, "neither a tuned nor a fallback entry in FP32"),
        ("mi210", 256, None, "Tuning unknown: the profile lacks its LDS size"),
        (None, 256, 0, "Tuning unknown: the GPU is not known"),
    ],
)
def test_a_profiled_launch(file, device, workgroup, lds, said):
    assert said in summary("Xgemm", device, read_database(file), workgroup_size=workgroup, lds_bytes=lds)


@pytest.mark.parametrize(
    ("default", "said"),
    [("16, 16, 64, 16, 128, 1, 1", "launch alike"), ("16, 16, 128, 16, 64, 1, 1", "Tuned:")],
)
def test_a_fallback_with_the_same_launch_hides_the_answer_unless_it_is_the_same(file, default, said):
    file.write_text(SINGLE.replace("16, 16, 64, 8, 64, 1, 0", default))
    assert said in summary("Xgemm", "mi210", read_database(file), lds_bytes=12288)


async def test_the_flag_reaches_the_explorer_and_the_report(file, tmp_path):
    profile = tmp_path / "pmc_perf.csv"
    profile.write_text(
        "Dispatch_ID,Kernel_Name,Grid_Size,Workgroup_Size,LDS_Per_Workgroup,"
        "Start_Timestamp,End_Timestamp,SQ_WAVES\n"
        "0,Xgemm.kd,65536,64,16384,1000,90000,1024\n"
    )
    flags = (profile, "--device", "mi300x", "--tuning", tmp_path)
    assert "Probably untuned" in cli("report", *flags).stdout
    assert "| ! Probably untuned" in cli("report", *flags, "--format", "markdown").stdout.replace("\\", "")
    async with explorer(*flags) as driver:
        await driver.press("2")
        assert "Probably untuned" in driver.page("tree_pane")
