"""Every view is drawn at any size, on every kind of profile."""

import pytest
from msgspec.structs import replace
from support import code, samples, small, traces
from support.explorer import explorer

from wavescope.tui.explorer.detail import detail_page
from wavescope.tui.views import VIEWS
from wavescope.tui.views.pages import adjust_view

SIZES = [(1, 1), (2, 3), (5, 2), (10, 1), (11, 6), (23, 7), (37, 9), (61, 4), (1, 40), (201, 1)]
# Each of these changes what is drawn.
ACTIONS = {
    "timeline": ("lane-up", "lane-up", "zoom-in", "gap-next", "lane-down"),
    "code": ("group", "findings"),
    "dispatches": ("group",),
    "groups": ("next",),
    "occupancy": ("resource",),
}


def arguments_of(kind, folder):
    match kind:
        case "demo":
            return ["--demo"]
        case "trace":
            traces.write_torch(folder / "t.json", traces.training())
            return [folder / "t.json"]
        case "thread trace":
            return [code.write_folder(folder / "t")]
        case "samples":
            samples.write_samples(folder / "s")
            return [folder / "s"]
        case "listing":
            (folder / "k.s").write_bytes(code.listing())
            return [folder / "k.s"]
    before, after = small.before_and_after(folder)
    return [after, "--baseline", before]


@pytest.mark.parametrize("kind", ["demo", "trace", "thread trace", "samples", "listing", "comparison"])
@pytest.mark.slow
async def test_every_view_is_drawn_at_tiny_and_odd_sizes(kind, tmp_path):
    async with explorer(*arguments_of(kind, tmp_path)) as ui:
        opened = ui.state
    for view in ("", *VIEWS):
        states = [replace(opened, view=view)]
        for action in ACTIONS.get(view, ()):
            states.append(replace(states[-1], choices=adjust_view(view, states[-1].subject, action, None)))
        for state in states:
            for size in SIZES:
                page = detail_page(state, *size)
                assert page.lines() or page.title, (view, size)


@pytest.mark.parametrize("height", [5, 12, 13])
@pytest.mark.slow
async def test_a_low_timeline_keeps_the_cursors_lane_in_view(height, tmp_path):
    async with explorer(*arguments_of("trace", tmp_path), size=(80, height)) as ui:
        await ui.press("t")
        lanes = set()
        for key in "kkkjjjj":
            await ui.press(key)
            [lane] = [row.plain[:10] for row in ui.app.detail.page.rows if row.plain.startswith("›")]
            lanes.add(lane)
        assert len(lanes) > 2 and ui.app.crash is None
