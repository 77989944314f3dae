"""The everyday jobs, each in as few keys as it should take at 80x24."""

import re
from pathlib import Path

import pytest
from support.cli import cli
from support.code import write_folder
from support.explorer import explorer
from support.tiles import write_tiles
from support.traces import Event, launched, training, write_torch

pytestmark = [pytest.mark.usefixtures("one_demo"), pytest.mark.slow]


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TMUX", raising=False)


@pytest.fixture
def tiles(tmp_path):
    return write_tiles(tmp_path / "tiles")


def seen(ui, pane):
    return " ".join(ui.text(pane).split())


async def test_no_key_reads_the_hot_kernels_cause_fix_and_launch(tiles):
    async with explorer(tiles / "tile_16") as ui:
        preview = seen(ui, "preview")
    assert all(each in preview for each in ("gemm_tile", "HBM", "92%", "→ ", "32 VGPR", "LDS 2 KiB"))


async def test_two_keys_reach_the_hottest_source_line(shared):
    async with explorer(shared / "instructions/mi350x-source-lines") as ui:
        await ui.press("1", "enter")
        assert ui.place == ("kernel", "Code")
        assert re.search(r"›\s*26\.2% \S+ moe_blockscale_2stage\.py:740", seen(ui, "detail"))


async def test_two_keys_lead_from_a_cause_to_the_code(shared):
    async with explorer(shared / "instructions/mi325x-gemm-counters") as ui:
        await ui.press("enter", "enter")
        assert ui.place == ("kernel", "Code") and re.search(r"›\s*[\d.]+% ", seen(ui, "detail"))


async def test_a_thread_trace_opens_on_its_hottest_line(tmp_path):
    async with explorer(write_folder(tmp_path / "t")) as ui:
        assert re.search(r"›\s*[\d.]+% \S+ k\.hip:7", seen(ui, "detail"))


async def test_one_key_shows_why_a_change_helped(tiles):
    async with explorer(tiles / "tile_64", "--baseline", tiles / "tile_16") as ui:
        await ui.press("enter")
        assert all(each in seen(ui, "detail") for each in ("4.0× faster", "→ matrix cores", "400 µs 100 µs"))


async def test_one_key_copies_a_brief(tiles):
    async with explorer(tiles / "tile_16") as ui:
        await ui.press("y")
        brief = ui.app.clipboard
    assert len(brief.encode()) < 3000
    assert all(each in brief for each in ("gemm_tile(float*)", "400 µs", "HBM", "wavescope "))


async def test_two_keys_copy_the_next_recordings_script(tmp_path):
    async with explorer(write_torch(tmp_path / "a.json", training())) as ui:
        await ui.press("L", "y")
        assert "wavescope record" in ui.app.clipboard and "rocprofv3" in ui.app.clipboard


async def test_the_roofline_exports_its_table_and_opens_a_kernel():
    async with explorer("--demo") as ui:
        await ui.press("r")
        assert "Enter kernel" in ui.text("footer") and "of its roof" in seen(ui, "detail")
        await ui.press("e")
        await ui.type("r.csv")
        await ui.press("j")
        number = ui.app.detail.target.kernel
        await ui.press("enter")
        assert (ui.place, ui.state.kernel) == (("kernel", "Why"), number)
        await ui.press("escape")
        assert ui.place == ("profile", "Roofline")
    printed = cli("report", "--demo", "--table", "roofline", "--format", "csv").stdout
    assert Path("r.csv").read_text() == printed


async def test_operators_lead_with_the_name_and_the_timelines_legend_is_whole(tmp_path):
    events = [*training(), *launched("a_kernel_with_a_very_long_name_" * 2, 5000, 3000, 900)]
    async with explorer(write_torch(tmp_path / "a.json", events)) as ui:
        await ui.press("O")
        assert re.search(r"aten::mm \d+%", seen(ui, "detail"))
        await ui.press("t")
        assert re.search(r"█ a_k\S+ █ compute .* blank idle", seen(ui, "detail"))


async def test_the_run_lists_each_ranks_slow_shapes_once(tmp_path):
    shapes = {"Input Dims": [[64, 32], [32, 128]], "Input type": ["c10::BFloat16"] * 2}
    own = [Event("operator", "aten::mm", 4080, 20, args=shapes), *launched("small", 4100, 700, 900)]
    write_torch(tmp_path / "ranks/0.json", training(), rank=0)
    write_torch(tmp_path / "ranks/1.json", [*training(gemm_us=350), *own], rank=1)
    async with explorer(tmp_path / "ranks") as ui:
        page = ui.page("detail")
    assert "mm 64×128×32 700 µs" in page
    assert page.count("mm 1024×2048×512") == 1 and "mm 1024×2048×512 1.40 ms" in page


async def test_two_thread_traces_compare_as_diff_does(shared):
    new, old = (shared / "instructions" / name for name in ("mi325x-gemm-counters/trace", "mi325x-spills"))
    async with explorer(new, "--baseline", old) as ui:
        await ui.press("C")
        if ui.place[1] != "Compare":  # It was open already, so the letter closed it.
            await ui.press("C")
        assert "-96.0%" in seen(ui, "detail") and "No metric moved" not in ui.page("detail")


async def test_one_verdict_on_every_page_and_in_the_export(shared):
    path = shared / "causes/real/reread-mi300x"
    async with explorer(path) as ui:
        assert "L1" in seen(ui, "kernels")
        await ui.press("m")
        assert "bound" not in ui.page("detail").lower()
        await ui.press("escape", "3", "e")
        await ui.type("k.md")
        sentence = ui.page("detail").partition(". ")[0]
    assert "L1" in sentence
    assert all(each in Path("k.md").read_text() for each in (sentence, "L1", "workgroups of", " call"))
    assert not re.search(r"\| *latency *\|", cli("report", path, "--format", "markdown").stdout)


async def test_similar_names_differ_and_keep_their_time_beside_a_change(shared):
    async with explorer(shared / "cases/kernel/variant-names") as ui:
        for key in ("1", "b"):
            await ui.press(key)
            rows = [row[1:].split() for row in ui.text("kernels").splitlines()[1:] if row.strip()]
            assert len({row[0] for row in rows}) == len(rows) >= 4
            assert all({"µs", "ms"} & set(row) for row in rows)
        assert "change" in ui.text("kernels")


@pytest.mark.parametrize("keys", ["", "ta", "1a"])
async def test_a_traces_one_finding_is_on_screen(shared, keys):
    async with explorer(shared / "cases/kernel/many-kernels") as ui:
        await ui.press(*keys)
        assert "67% of the run" in seen(ui, "detail") and ui.page("detail").count("unknown") <= 1


@pytest.mark.parametrize(("keys", "pane"), [("", "kernels"), ("2", "tree"), ("3", "detail")])
async def test_zoom_is_hinted_only_on_the_pane_that_it_zooms(shared, keys, pane):
    async with explorer(shared / "causes/real/six-gemms-mi200") as ui:
        await ui.press(*keys)
        others = [each for each in ui.app.panes if each.display and each.id != pane]
        assert not [line for each in others for line in each.lines if "z more" in line.plain]
        await ui.press("z")
        assert [each.id for each in ui.app.panes if each.display] == [pane]


@pytest.mark.parametrize(("keys", "flag"), [("L", "MT256x128x64"), (["1", "j", "enter", "L"], "-k 1")])
async def test_record_names_the_kernels_that_it_counts(shared, keys, flag):
    async with explorer(shared / "traces/torch-qwen-shapes") as ui:
        await ui.press(*keys, "y")
        assert flag in ui.app.clipboard and "-o ../" not in ui.app.clipboard


async def test_record_speaks_of_one_kernel_when_only_one_is_left_to_trace():
    async with explorer("--demo") as ui:
        await ui.press("L")
        assert ui.page("detail").startswith("For solver::stencil27")


async def test_a_run_is_not_compared_with_itself():
    async with explorer("--demo") as ui:
        await ui.press("b", "j", "C")
        page = ui.page("detail")
    assert "908 µs 1.47 ms" in page and "against solver::stencil27" in page
    assert not any(each in page for each in ("time per step", "cycles per wave", "→"))
