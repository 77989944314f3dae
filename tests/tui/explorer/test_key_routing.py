"""Keys reach the right place in the right order, even when a slow link delivers many at once."""

import pytest
from support.explorer import explorer
from support.screen import painted
from textual import events

from wavescope.tui.explorer.actions import shell, table
from wavescope.tui.keys import KEYS
from wavescope.tui.settings import settings_path
from wavescope.tui.views import MENU

pytestmark = pytest.mark.usefixtures("one_demo")


async def test_a_burst_filters_and_then_sorts():
    async with explorer("--demo") as ui:
        await ui.burst("/", *"tria", "enter", "S")
        assert (ui.state.filter, ui.state.sort.descending, ui.app.prompt) == ("tria", False, None)
        assert "/tria" in ui.text("tabs")


async def test_a_burst_opens_a_view_and_uses_its_own_key():
    async with explorer("--demo") as ui:
        await ui.burst("v", "r", "v")
        assert ui.app.detail.page.note.startswith("L2 ")
        # In the occupancy view, = is the view's own key and opens no formula.
        await ui.burst("o", "=")
        assert (ui.state.view, ui.app.prompt) == ("occupancy", None)


async def test_escape_in_a_burst_cancels_the_prompt_and_no_more():
    async with explorer("--demo") as ui:
        await ui.burst("r", "f", *"quit", "escape", "J")
        assert (ui.state.filter, ui.state.view, ui.state.kernel) == ("", "roofline", 1)
        await ui.burst("f", "x", "escape", "escape", "/", *"trix", "backspace", "a", "enter")
        assert (ui.state.filter, ui.state.view) == ("tria", "")


async def test_a_prompt_has_a_cursor_and_takes_a_paste():
    async with explorer("--demo") as ui:
        await ui.burst("/", *"tnxl", "left", "left", "delete", "home", "s", "right", "e", "right")
        ui.app.post_message(events.Paste("ci\n"))
        await ui.burst("end", *"27 a.b", "ctrl+w", "backspace")
        assert ui.state.filter == "stencil27"
        assert painted(ui.app).endswith(" filter stencil27\n")


@pytest.mark.slow
async def test_a_prompt_shows_text_as_text_and_the_end_of_a_long_one():
    async with explorer("--demo", "--ascii") as ui:
        await ui.burst("A", *"[bold]é[/]")
        ui.app.post_message(events.Paste("\x1b"))
        await ui.settle()
        assert painted(ui.app).endswith(" nickname [bold]e[/]\\x1b\n")
        await ui.burst("escape", "/", *"x" * 90, *"end")
        await ui.pilot.pause()
        assert painted(ui.app).endswith("xxend\n")


async def test_the_focus_goes_to_a_prompt_and_back_to_its_pane():
    async with explorer("--demo") as ui:
        app = ui.app
        await ui.press("2", "?", "escape")
        assert app.focused is app.tree_pane
        await ui.press("f", "tab")
        assert app.focused is app.prompt_line
        await ui.press("escape")
        assert app.focused is app.tree_pane
        app.post_message(events.AppBlur())
        await ui.press("3")
        assert app.focused is app.detail


async def test_every_key_has_an_action_and_no_rival():
    async with explorer("--demo") as ui:
        assert ui.app.active_bindings["j"].binding.description == "Next row"
    ids = {key.id for key in KEYS if not key.view}
    assert ids == {*shell.ACTIONS, *table.ACTIONS, "palette", *(view.name for view in MENU if view.key)}
    places = [(key.view, name) for key in KEYS for name in key.keys]
    assert len(places) == len(set(places))


async def test_the_way_to_a_thread_trace_follows_a_rebound_key():
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text("keys: {open: F3}")
    async with explorer("--demo", "-k", "gather_faces", size=(200, 50)) as ui:
        assert ui.text("footer").startswith(" f3 code")
        await ui.press("f3")
        assert ui.app.detail.page.title.startswith("Thread trace")


@pytest.mark.slow
async def test_hints_follow_rebound_keys():
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text("keys: {back: F2, changes: ',', open: Ctrl-O, find: s}")
    async with explorer("--demo") as ui:
        assert " s filter" in ui.text("footer") and "sort" not in ui.text("footer")
        await ui.press("b")
        assert ui.text("footer").endswith(". , shows what changed.")
        await ui.press("C")
        assert ui.state.view == "" and "shows what" not in ui.text("footer")
        await ui.press(",")
        assert ui.state.view == "changes"
        await ui.press("f2", "d", "?", "?")
        assert "f2 closes" in ui.text("overlay") and "which ctrl+o ends" in ui.page("overlay")
        await ui.press("f2", ":", *"what changed")
        assert ui.page("overlay").endswith(" ,")
        await ui.press("escape", "1", "s", *"calls>999", "enter")
        assert "f2 clears the filter" in ui.text("kernels")
        # Sorting has lost its key, so nothing suggests it.
        await ui.press("f2", "2", "s", *"l2 hit rate", "enter", "p")
        assert "Pinned" in ui.text("footer") and "sorts" not in ui.text("footer")


async def test_a_prompt_sends_only_the_last_line():
    async with explorer("--demo") as ui:
        await ui.pilot.pause()
        rows = []
        ui.app._display = lambda screen, update: update and rows.extend(y for y, _, _ in update.spans)
        await ui.press("f", "1", "escape")
        await ui.pilot.pause()
        assert set(rows) == {23} and not ui.app.prompt_line.cursor_blink
