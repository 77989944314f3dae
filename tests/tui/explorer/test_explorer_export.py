"""The explorer's e and y."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from support.cli import cli
from support.explorer import explorer
from support.exports import NAMES, write_profile

from wavescope.tui.explorer import clipboard

pytestmark = pytest.mark.usefixtures("one_demo")


@pytest.fixture(autouse=True)
def profile(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("TMUX", raising=False)
    return write_profile(tmp_path / "run")


async def export(ui, name):
    await ui.press("e")
    await ui.type(name)


@pytest.mark.slow
async def test_kernels_keep_their_pins_order_and_baseline(profile):
    async with explorer(profile, "--device", "mi300x") as ui:
        await ui.press("=")
        await ui.type("2*TCC_HIT_sum")
        await ui.press("p", "escape", "1", "b", "S")
        await export(ui, "~/k.csv")
        assert "Exported ~/k.csv" in ui.text("footer")
    frame = pl.read_csv("k.csv")
    assert frame["'=2*TCC_HIT_sum"].to_list() == [80, 60, 40, 20]
    assert frame["change_pct"].to_list() == [-75, -50, -25, 0]


@pytest.mark.parametrize(
    ("keys", "column"),
    [
        ("3", "LDS bank conflicts"),
        ("a", "advice"),
        ("aG", "cause"),
        ("2jj", "value"),
        ("d", "scratch"),
        ("r", "intensity"),
        ("bjC", "change_pct"),
    ],
)
@pytest.mark.slow
async def test_the_data_behind_a_view(keys, column):
    async with explorer("--demo") as ui:
        await ui.press(*keys)
        for name in ("v.csv", "v.json", "v.md", "v.txt"):
            await export(ui, name)
            assert column in Path(name).read_text().replace("\\", "") or name == "v.txt"
    assert len(json.loads(Path("v.json").read_text())["rows"]) == pl.read_csv("v.csv").height


async def test_text_is_the_whole_filtered_page():
    async with explorer("--demo") as ui:
        await export(ui, "all.txt")
        assert all(label in Path("all.txt").read_text() for label in ui.labels) and len(ui.labels) > 8
        await ui.press("/")
        await ui.type("Cijk")
        await export(ui, "some.csv")
        assert pl.read_csv("some.csv")["label"].to_list() == ui.labels


async def test_svg_is_valid_and_self_contained(profile):
    async with explorer(profile) as ui:
        await export(ui, "s.svg")
    text = "".join(ElementTree.parse("s.svg").getroot().itertext())
    assert "=1+2" in text and "export\xa0to" not in text
    assert Path("s.svg").read_text().count("http") == 1  # the namespace


async def test_default_names_are_new_and_the_profile_is_kept(profile, tmp_path, monkeypatch):
    monkeypatch.chdir(profile)
    async with explorer(profile) as ui:
        for name in ("", "", ".csv", "pmc_perf.csv"):
            await export(ui, name)
        assert "is an input" in ui.page("overlay")
    written = {path.name.removeprefix("wavescope-") for path in tmp_path.rglob("*.*")}
    assert written == {"pmc_perf.csv", "brief.md", "brief-2.md", "kernels.csv"}


async def test_asks_before_replacing_and_names_the_formats(profile):
    Path("a.txt").write_text("kept")
    async with explorer(profile) as ui:
        await ui.press("i")
        await export(ui, "a.csv")
        assert ".txt or .svg" in ui.page("overlay")
        await ui.press("ctrl+u")
        await ui.type("a.txt")
        await ui.type("n")
        assert Path("a.txt").read_text() == "kept"
        await ui.press("enter", "y", "enter")
    assert "dispatches" in Path("a.txt").read_text()


async def test_copies_the_full_name_also_through_tmux(profile, tmp_path, monkeypatch):
    tmux = tmp_path / "tmux"
    tmux.write_text('#!/bin/sh\necho "$@" > arguments; cat > buffer\n')
    tmux.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("TMUX", "mock")
    async with explorer(profile) as ui:
        await ui.press("G", "N", "y")
        assert ui.app.clipboard == Path("buffer").read_text() == NAMES[-1]
        assert "Full name" in ui.text("footer")
    assert Path("arguments").read_text() == "load-buffer -w -\n"


async def test_a_long_page_is_cut_at_a_line_and_says_so(monkeypatch):
    monkeypatch.setattr(clipboard, "MOST_BYTES", 400)
    async with explorer("--demo") as ui:
        await ui.press("y")
        whole = cli("report", "--demo", "-k", 0, "--format", "markdown").stdout
        assert len(ui.app.clipboard.encode()) <= 400 and whole.startswith(f"{ui.app.clipboard}\n")
        assert "only the first" in ui.text("footer")


@pytest.mark.slow
@pytest.mark.parametrize("keys", ["a", "r", "d", "o", "P", "W", "O", "bjC"])
async def test_every_table_of_a_view_can_be_reached_sorted_and_exported(keys):
    async with explorer("--demo", size=(120, 50)) as ui:
        await ui.press(*keys, "3", "g")
        pane, done = ui.app.detail, set()
        names = {table.name for table in pane.page.tables}
        for _ in pane.page.rows:
            if (name := pane.table.name) not in done:
                done.add(name)
                await ui.press("s", "s", "S")
                assert pane.table.sort == ui.state.sorts[name]
                await export(ui, f"{name}.csv")
                saved, shown = pl.read_csv(f"{name}.csv"), pane.table.data()
                assert saved.height >= shown.height > 0 and set(saved.columns) & set(shown.columns)
            if done == names:
                break
            await ui.press("j")
        assert done == names
