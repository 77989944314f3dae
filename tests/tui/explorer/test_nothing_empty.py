"""On every kind of profile, what is offered has something to show, and the tabs hold what is printed."""

import re

import pytest
from support.cli import cli
from support.explorer import explorer
from support.kinds import PROFILES

from wavescope.tui import keys
from wavescope.tui.views import VIEWS, pages

pytestmark = [pytest.mark.usefixtures("one_demo"), pytest.mark.slow]

REFUSALS = ("No roofline", "Working…", "peaks are unknown", "No peak is known")
FIGURE = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?(?:%| (?:[nµm]?s|[KMG]iB|[AV]GPR|SGPR)\b)")
REAL = {"radeon": "rdna/stream-gfx1201", "radeon-gated": "rdna/gated-gfx1201"}


@pytest.fixture
def profile(request, tmp_path):
    if request.param in REAL:
        return request.getfixturevalue("shared") / REAL[request.param]
    return PROFILES[request.param](tmp_path / "run")


def assert_filled(ui):
    view, where = ui.state.view, (ui.place, ui.state.view)
    text = ui.page("detail" if view or ui.state.level == "kernel" else "kernels")
    assert len(text.split()) >= 4 and ui.app.detail.page.title != "Error", (where, text)
    assert not any(each in text for each in REFUSALS), (where, text)
    assert not view or pages.has_data(view, ui.state.subject_of_kernel), where


async def each_tab(ui):
    for _ in ui.tabs:
        yield
        await ui.press("tab")


@pytest.mark.parametrize("profile", [*PROFILES, *REAL], indirect=True)
async def test_no_offered_tab_or_key_opens_an_empty_page(profile):
    async with explorer(profile) as ui:
        for way in (["1"], ["1", "enter"]):
            await ui.press(*way)
            async for _ in each_tab(ui):
                assert_filled(ui)
                if ui.state.view and "Enter" in ui.text("footer"):
                    before = ui.state
                    await ui.press("enter")
                    assert_filled(ui)
                    assert ui.state != before, ui.place
                    await ui.press("escape")
                for key in ui.app.session.offered(keys.KEYS):
                    if key.view and key.view == ui.state.view:
                        await ui.press(key.keys[0])
                        await ui.press(*["escape"] * bool(ui.app.prompt))
                        assert_filled(ui)
        await ui.press("1")
        for key in ui.app.session.offered(keys.KEYS):
            if key.id in VIEWS and VIEWS[key.id].key and not VIEWS[key.id].overlay:
                await ui.press("1", key.keys[0])
                assert ui.state.view == key.id
                assert_filled(ui)


async def all_tabs(ui):
    """The text of a kernel's tabs, with the explanation of each row of its tree."""
    await ui.press("1", "enter")
    said = [ui.text("header")]
    async for _ in each_tab(ui):
        said.append(ui.page("detail"))
        for key in "vvvvf" if ui.place[1] == "Code" else "":
            await ui.press(key)
            said.append(ui.page("detail"))
            await ui.press(*["escape"] * bool(ui.app.prompt))
    await ui.press("2", "g")
    said += [ui.text("launch"), ui.page("tree_pane")]
    for _ in ui.app.tree_pane.page.targets:
        said.append(ui.page("detail"))
        await ui.press("j")
    return " ".join(said)


@pytest.mark.parametrize(
    "profile", ["full", "partial", "timing-only", "trace", "thread-trace", "radeon"], indirect=True
)
async def test_what_report_prints_about_a_kernel_is_on_its_tabs(profile):
    printed = cli("report", profile, "-k", 0, columns=400).stdout
    about = re.split(r"(?m)^\W*(?:0 \S.*─|Code).*$", printed, maxsplit=1)[-1]
    advice = [" ".join(line.split()[1:]).rstrip(".") for line in about.splitlines() if "→ " in line[:5]]
    wanted = {*FIGURE.findall(about), *advice}
    async with explorer(profile) as ui:
        shown = await all_tabs(ui)
    assert wanted and not {each for each in wanted if each not in shown}, about


async def test_what_diff_prints_about_a_kernel_is_on_its_tabs(tmp_path):
    old, new = PROFILES["partial"](tmp_path / "old"), PROFILES["multi-rank"](tmp_path / "new") / "0"
    printed = cli("diff", old, new, "-k", 0, columns=200).stdout.partition("Time in all")[0]
    async with explorer(new, "--baseline", old) as ui:
        shown = await all_tabs(ui)
    wanted = set(FIGURE.findall(printed.partition("\n")[2]))
    assert wanted and not {each for each in wanted if each not in shown}, printed
