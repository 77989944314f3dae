"""The list of a kernel's dispatches, and the sizes of the pictures of one kernel."""

import random

import pytest
from support.cli import cli
from support.explorer import explorer
from support.profiles import profile_of

from wavescope.metrics.analysis.dispatches import histogram, marked_dispatches, trend
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.tui.views.dispatches import DispatchChoices
from wavescope.tui.views.occupancy import OccupancyChoices
from wavescope.tui.views.pages import draw_view
from wavescope.tui.views.subject import Subject

# Synthetic: ids 0 to 5 have one shape, and 6 and 7 another.
TIMES = (150, 100, 101, 300, 99, 100, 20, 22)
TABLE = "Dispatch_ID,GPU_ID,Kernel_Name,Grid_Size,Workgroup_Size,Start_Timestamp,End_Timestamp\n" + "".join(
    f"{n},0,solve,{4096 if n < 6 else 512},256,1000,{1000 + 1000 * us}\n" for n, us in enumerate(TIMES)
)


@pytest.fixture
def small(tmp_path):
    (tmp_path / "pmc_perf.csv").write_text(TABLE)
    return [tmp_path, "--device", "mi300x"]


def marked(*ranks):
    table = marked_dispatches(Evaluator(profile_of(*ranks)), Selection(), None)
    return [table.filter(name)["id"].to_list() for name in ("warm_up", "outlier")]


@pytest.mark.parametrize(
    ("times", "warm_up", "outliers"),
    [
        ([150, 120, 100, 101, 99, 100, 250, 100, 100, 40], [0, 1], [6, 9]),
        ([100] * 9 + [105], [], []),
        ([100, 160, 60, 130, 80, 150, 50], [], []),
        ([200, 100], [], []),
        ([None, None, None], [], []),
    ],
)
def test_warm_up_and_outliers(times, warm_up, outliers):
    assert marked({"ns": times}) == [warm_up, outliers]


def test_each_shape_is_judged_apart_even_if_only_its_dimensions_differ():
    assert marked({"ns": [900] * 2 + [100] * 8, "grid_size": 64, "grid_x": [8] * 2 + [64] * 8}) == [[], []]


def test_each_rank_warms_up():
    assert marked({"ns": [200, 100, 100, 100]}, {"ns": [300, 100, 100, 100]}) == [[0, 0], []]


@pytest.mark.slow
def test_a_hundred_thousand_dispatches_keep_their_one_outlier():
    rng = random.Random(0)
    times = [rng.gauss(1000, 30) for _ in range(100_000)]
    times[70_000] = 5000
    evaluator = Evaluator(profile_of({"ns": times}))
    table = marked_dispatches(evaluator, Selection(), None).with_columns(chosen=False)
    assert trend(table, 10).filter("outlier").select("run", "value").rows() == [(7, 5000)]
    assert histogram(table["value"], 4)[2] == [99_999, 0, 0, 1]
    page = draw_view("dispatches", Subject(evaluator, Selection(), 0), 76, 15)
    in_print = draw_view("dispatches", Subject(evaluator, Selection(), 0, printed=True), 76, 15)
    printed = "\n".join(row.plain for row in in_print.lines())
    assert len(page.rows) == 100_000 and "99,950 more" in printed and "outlier 5.00×" in printed


def test_choosing_on_one_rank_keeps_the_others_listed():
    evaluator = Evaluator(profile_of({"ns": [1, 2]}, {"ns": [3, 4]}))
    choice = draw_view("dispatches", Subject(evaluator, Selection(), 0), 76, 15).targets[3]
    assert evaluator.profile.dispatches(choice)["ns"].to_list() == [4]
    rows = draw_view("dispatches", Subject(evaluator, choice, 0), 76, 15).rows
    assert [row.plain[0] for row in rows] == [" ", " ", " ", "●"]


def test_shows_the_metric_and_three_dimensions():
    shape = {"grid_size": 24, "grid_x": 2, "grid_y": 3, "grid_z": 4}
    profile = profile_of({"TCC_HIT_sum": [1, 3], "TCC_MISS_sum": [3, 1], **shape})
    subject = Subject(Evaluator(profile), Selection(), 0, profile.catalogue.metrics["l2.hit_rate"])
    rows = [row.plain.split()[:6] for row in draw_view("dispatches", subject, 76, 15).rows]
    assert rows == [["0", "2×3×4", "1", "µs", "25", "%"], ["1", "2×3×4", "1", "µs", "75", "%"]]


def test_report(small):
    text = cli("report", *small, "--view", "dispatches").stdout
    assert "8 dispatches · 2 shapes · 1 warm-up · 1 outlier" in text and "outlier 2.99×" in text


def scoped(ui):
    return ui.state.profile.dispatches(ui.state.scope)["id"].to_list()


@pytest.mark.slow
async def test_enter_scopes_and_the_list_stays(small):
    async with explorer(*small) as ui:
        await ui.press("d", "v", "j", "enter", "d")
        assert scoped(ui) == [1] and "8 dispatches" in ui.page() and "● 1 4096" in ui.page()
        await ui.press("t", "g", "enter")
        assert scoped(ui) == [3] and "300 µs" in ui.text("header")


async def test_space_starts_a_range_and_enter_ends_it(small):
    async with explorer(*small) as ui:
        await ui.press("d", "v", "G", " ", "k", "k")
        assert "range from 7" in ui.page()
        await ui.press("enter", "d")
        assert scoped(ui) == [5, 6, 7] and "range from" not in ui.page()
        await ui.press("G", "k", "k", " ", " ", "k", "enter")
        assert scoped(ui) == [4]


async def test_shapes(small):
    async with explorer(*small) as ui:
        await ui.press("d")
        assert "grid 512 21 µs best 2 42 µs grid 4096 100 µs 4.79× 6 850 µs" in ui.page()
        await ui.press("enter", "d")
        assert scoped(ui) == [6, 7] and "● grid 512" in ui.page() and "grid 4096" in ui.page()
        await ui.press("escape", "escape", "escape")
        assert ui.state.scope == Selection()


FULL = {"ns": [900, *[100] * 7, 400], "grid_size": 4096, "workgroup_size": 256, "vgprs": 100, "sgprs": 112}
FULL |= {"lds_bytes": 1000} | {f"TCC_REQ[{n}]": n for n in range(32)}


@pytest.mark.parametrize("name", ["channels", "dispatches", "occupancy"])
@pytest.mark.parametrize(
    ("data", "device"), [(FULL, "mi300x"), (FULL, "mi100"), (FULL, None), ({"ns": [0, 0]}, "mi210")]
)
def test_pictures_fit_any_size(name, data, device):
    evaluator = Evaluator(profile_of(data, device=device))
    for width, height in [(10, 1), (25, 4), (50, 12), (76, 15), (196, 35)]:
        for choices in (
            (),
            (DispatchChoices(by_shape=True), OccupancyChoices(kernel=0, amounts={"vgprs": 64})),
        ):
            page = draw_view(name, Subject(evaluator, Selection(), 0, None, choices), width, height)
            assert 0 < max(row.cell_len for row in page.lines()) <= width
