"""A sweep's runs and a kernel's launch shapes, through the keyboard."""

import json
import shutil
from pathlib import Path

import pytest
from support.explorer import explorer
from support.records import launch, rocprofv3
from support.tiles import write_tiles

pytestmark = pytest.mark.slow


@pytest.fixture
def tiles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TMUX", raising=False)
    return write_tiles(tmp_path / "tiles")


def rows(ui):
    return [" ".join(row.split()) for row in ui.text("kernels").splitlines()[1:] if row.strip()]


def names(ui):
    return [row.lstrip("›").split()[0] for row in rows(ui)]


async def test_no_key_names_the_best_run_and_one_shows_why_it_beats_the_base(tiles):
    async with explorer(tiles) as ui:
        assert ui.tabs == ["Runs", "Record"]
        assert names(ui) == ["tile_64", "tile_128", "tile_32", "tile_16", "tile_256"]
        assert rows(ui)[0].startswith("›tile_64 100 µs 0.25×") and "base" in rows(ui)[3]
        assert "tile_64 against tile_16" in ui.page("preview")
        await ui.press("enter")
        assert ui.place == ("kernel", "Compare") and "Esc runs" in ui.text("footer")
        assert "tiles › tile_64 › gemm_tile" in ui.text("header") and "vs tile_16" in ui.text("header")
        assert "4.0× faster" in ui.page("detail")
        await ui.press("escape")
        assert ui.tabs == ["Runs", "Record"] and rows(ui)[0].startswith("›tile_64")


async def test_the_chosen_base_and_kernel_go_down_with_the_run(tiles):
    async with explorer(tiles) as ui:
        await ui.press("j", "j", "b", "g")
        assert "0.45×" in rows(ui)[0] and "base" in rows(ui)[2]
        await ui.press("J")
        assert "fill" in ui.text("tabs") and all("5 µs" in row for row in rows(ui)[:4])
        await ui.press("enter")
        assert "tile_64 › fill" in ui.text("header") and "vs tile_32" in ui.text("header")
        await ui.press("escape", "K", "j", "j", "enter")
        assert ui.place == ("kernel", "Why") and ui.state.baseline is None


async def test_a_baseline_from_elsewhere_is_the_base_row(tiles, tmp_path):
    rocprofv3(tmp_path / "old", trace=[launch(1, "gemm_tile(float*)", 1000)])
    async with explorer(tiles, "--baseline", tmp_path / "old") as ui:
        assert "0.10×" in rows(ui)[0] and "base" in rows(ui)[4]


async def test_a_failed_run_says_why_and_is_no_base(tiles):
    async with explorer(tiles) as ui:
        await ui.press("G", "b")
        assert "no time" in ui.text("footer")
        await ui.press("enter")
        assert ui.app.session is None


async def test_filter_sort_column_and_export(tiles):
    async with explorer(tiles) as ui:
        await ui.press("/")
        await ui.type("hbm")
        await ui.press("S", "p")
        await ui.type("hbm")
        assert names(ui) == ["tile_16", "tile_32"]
        await ui.press("e")
        await ui.type("runs.json")
        await ui.press("/")
        await ui.type("zz")
        await ui.press("enter", "b", "s", "y", "tab", "escape", "escape")
        assert len(rows(ui)) == 5
    runs = json.loads(Path("runs.json").read_text())["runs"]
    assert [(run["mean_ns"], len(run["metrics"])) for run in runs] == [(400_000, 1), (220_000, 1)]


async def test_record_is_for_the_run_under_the_cursor(tiles):
    async with explorer(tiles) as ui:
        await ui.press("tab", "y")
        assert "rocprofv3" in ui.app.clipboard and "tile_64" in ui.app.clipboard


async def test_runs_with_long_names_differ_and_open_against_the_shown_base(shared):
    async with explorer(shared / "cases/kernel/sweep-names") as ui:
        listed = names(ui)
        assert len(set(listed)) == 4
        base = next(name for name, row in zip(listed, rows(ui), strict=True) if " base" in row)
        at = next(at for at, name in enumerate(listed) if name != base)
        await ui.press(*"j" * at, "enter")
        assert ui.place == ("kernel", "Compare") and ui.state.baseline.label == base
        assert listed[at] in ui.text("header")
        await ui.press("escape", "/")
        assert ui.app.prompt.label == "filter"


@pytest.mark.parametrize(("size", "unfold", "fold"), [((80, 24), "l", "h"), ((200, 50), "right", "left")])
async def test_launch_shapes_unfold_as_a_sweep(tmp_path, size, unfold, fold):
    tried = [(64, 300), (256, 100), (128, 150)] * 2
    calls = [launch(n, "tuned", us, Workgroup_Size=wg) for n, (wg, us) in enumerate(tried, 1)]
    rocprofv3(tmp_path / "run", trace=[*calls, launch(7, "fill", 5)])
    async with explorer(tmp_path / "run", size=size) as ui:
        await ui.press("1")
        assert "l shapes" in ui.text("footer")
        await ui.press(unfold, "j", "j")
        assert rows(ui)[2:5] == [
            "│ wg 256 100 µs best 2 200 µs",
            "›│ wg 128 150 µs 1.50× 2 300 µs",
            "│ wg 64 300 µs 3.00× 2 600 µs",
        ]
        await ui.press("enter")
        assert ui.place == ("kernel", "Why") and "150 µs" in ui.text("header")
        await ui.press("escape")
        assert rows(ui)[3].startswith("›")
        await ui.press("J")
        assert rows(ui)[5].startswith("›fill")
        await ui.press("k", fold)
        assert names(ui) == ["tuned", "fill"] and rows(ui)[0].startswith("›")
        await ui.press("j", unfold)
        assert ui.place == ("kernel", "Why")


async def test_a_launch_shape_has_its_own_brief_and_a_name_as_the_baseline(tiles, tmp_path):
    tried = [(64, 300), (256, 100), (128, 150)] * 2
    calls = [launch(n, "tuned", us, Workgroup_Size=wg) for n, (wg, us) in enumerate(tried, 1)]
    rocprofv3(tmp_path / "run", trace=calls)
    async with explorer(tmp_path / "run") as ui:
        await ui.press("1")
        await ui.burst("l", "j", "j", "y")
        assert "27% of the kernels' time" in ui.app.clipboard
        assert "300 µs in all" in ui.app.clipboard and "shape wg 128" in ui.app.clipboard
        await ui.press("b", "enter")
        assert ui.place == ("kernel", "Why")
        await ui.press("escape", "j", "enter")
        assert ui.place == ("kernel", "Compare") and "2.0× slower" in ui.page("detail")
        assert "shape wg 64" in ui.text("header") and "vs shape wg 128" in ui.text("header")


async def test_the_kernel_that_is_the_baseline_is_not_compared_with_itself():
    async with explorer("--demo") as ui:
        await ui.press("b", "enter")
        assert ui.place == ("kernel", "Why")
        await ui.press("escape", "j", "enter")
        assert ui.place == ("kernel", "Compare")


async def test_rereading_a_sweep_lists_the_runs_that_are_there_now(tiles):
    async with explorer(tiles) as ui:
        await ui.press("j", "j", "B", "g")
        rocprofv3(tiles / "tile_96", trace=[launch(1, "gemm_tile(float*)", 55)])
        shutil.rmtree(tiles / "tile_64")
        await ui.press("ctrl+r")
        assert names(ui) == ["tile_96", "tile_128", "tile_32", "tile_16", "tile_256"]
        assert "55 µs 0.25×" in rows(ui)[0] and "base" in rows(ui)[2]


async def test_the_runs_follow_a_base_chosen_and_a_rereading_within_one_of_them(tiles):
    async with explorer(tiles) as ui:
        await ui.press("enter", "B")
        await ui.type("tile_32")
        await ui.press("escape")
        assert "0.45×" in rows(ui)[0] and "base" in rows(ui)[2]
        await ui.press("enter")
        shutil.rmtree(tiles / "tile_64")
        rocprofv3(tiles / "tile_64", trace=[launch(1, "gemm_tile(float*)", 110)])
        await ui.press("ctrl+r", "escape")
        assert rows(ui)[0].startswith("›tile_64 110 µs 0.50×")
