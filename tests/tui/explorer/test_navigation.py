"""Levels, tabs, and the way back."""

import pytest
from support.explorer import explorer
from support.runs import make_run, write_wide
from support.samples import write_samples
from support.small import write_small
from support.traces import training, write_torch

from wavescope.tui.settings import settings_path

pytestmark = pytest.mark.usefixtures("one_demo")


@pytest.fixture
def small(tmp_path):
    return [write_small(tmp_path / "run"), "--device", "mi300x"]


async def test_enter_goes_down_and_escape_back_the_same_way(small):
    async with explorer(*small) as ui:
        places = [ui.place]
        for key in ("enter", "enter", "escape", "escape", "escape"):
            await ui.press(key)
            places.append(ui.place)
        kernels, why, code = ("profile", "Kernels"), ("kernel", "Why"), ("kernel", "Code")
        assert places == [kernels, why, code, why, kernels, kernels]


async def test_tab_visits_each_tab_in_the_order_shown_and_a_click_chooses_one(small):
    async with explorer(*small) as ui:
        await ui.press("enter")
        tabs, visited = ui.tabs, []
        for _ in tabs:
            visited.append(ui.place[1])
            await ui.press("tab")
        assert visited == tabs and tabs[:3] == ["Why", "Code", "Calls"]
        await ui.press("shift+tab")
        assert ui.place == ("kernel", "Record")
        await ui.pilot.click("#tabs", offset=(ui.text("tabs").index("Calls"), 0))
        await ui.settle()
        assert ui.place == ("kernel", "Calls")
        await ui.press("escape")
        assert ui.place == ("profile", "Kernels")


async def test_the_next_kernel_keeps_the_tab_and_outlasts_escape(small):
    async with explorer(*small) as ui:
        await ui.press("d", "J")
        assert ui.place == ("kernel", "Calls") and f"› {ui.labels[1]} · 2 of 2" in ui.text("header")
        await ui.press("d")
        assert (ui.place, ui.app.kernels.cursor) == (("profile", "Kernels"), 1)


async def test_what_has_no_data_is_not_offered_and_its_letter_says_why(small):
    async with explorer(*small) as ui:
        assert not {"Run", "Timeline", "Compare"} & set(ui.tabs)
        await ui.press("C")
        assert ui.place == ("profile", "Kernels") and "baseline" in ui.text("footer")
        await ui.press("?", "?")
        assert "Timeline" not in ui.page("overlay") and "Calls" in ui.page("overlay")
        await ui.press("escape", ":", *"timeline")
        assert ui.page("overlay") == "Nothing matches."


async def test_a_further_page_of_a_tab_is_offered_in_the_footer():
    async with explorer("--demo") as ui:
        await ui.press("m")
        assert "c channels" in ui.text("footer")
        await ui.press("c")
        assert (ui.place, ui.state.view) == (("kernel", "Memory"), "channels")
        assert "m memory" in ui.text("footer")


async def test_the_list_has_twelve_rows_and_shares_a_wide_screen(tmp_path):
    rows = (f"{n},kernel_{n},{n * 1000},{n * 1001 + 1}" for n in range(30))
    (tmp_path / "pmc_perf.csv").write_text(
        "\n".join(["Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp", *rows])
    )
    async with explorer(tmp_path) as ui:
        assert ui.text("kernels").count("kernel_") == 12 and ui.app.preview.display
        await ui.resize(140, 40)
        for key in ("j", "enter"):
            await ui.press(key)
            assert [pane.id for pane in ui.app.panes if pane.display] == ["kernels", "tree", "detail"]


async def test_a_trace_opens_on_the_run_which_takes_over_the_advice(tmp_path):
    async with explorer(write_torch(tmp_path / "a.json", training())) as ui:
        assert ui.place == ("profile", "Run") and "Advice" not in ui.tabs
        await ui.press("tab", "a")
        assert ui.place == ("profile", "Run")


async def test_code_alone_opens_on_the_code(tmp_path):
    async with explorer(write_samples(tmp_path / "run").parent) as ui:
        assert ui.place == ("kernel", "Code")
        await ui.press("escape")
        assert ui.place == ("profile", "Kernels")


async def test_with_a_baseline_a_kernel_opens_on_the_comparison(tmp_path):
    new, old = (write_wide(make_run(), tmp_path / name) for name in ("new", "old"))
    async with explorer(new, "--baseline", old) as ui:
        await ui.press("enter")
        assert ui.place == ("kernel", "Compare") and ui.tabs[0] == "Compare"


async def test_escape_returns_the_cursor_to_the_row_that_was_opened():
    async with explorer("--demo") as ui:
        await ui.press("a", "j", "j")
        row = ui.app.detail.cursor
        await ui.press("enter", "escape")
        assert ui.place == ("profile", "Advice") and ui.app.detail.cursor == row > 0


async def test_a_saved_key_for_the_next_pane_still_works(small):
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text("keys: {next-pane: Tab}")
    async with explorer(*small) as ui:
        for pane in (ui.app.tree_pane, ui.app.detail, ui.app.kernels):
            await ui.press("tab")
            assert ui.app.focused is pane and pane.display and "next tab" not in ui.text("footer")


@pytest.mark.parametrize("keys", [[], ["enter"], ["a"]])
async def test_an_idle_explorer_sends_nothing(small, keys):
    async with explorer(*small) as ui:
        await ui.press(*keys)
        await ui.pilot.pause()
        sent = []
        ui.app._display = lambda screen, update: update and sent.append(update)
        await ui.pilot.pause(0.2)
        assert not sent
