"""The list of views, and what derives from it. All data is synthetic."""

from importlib import import_module

import pytest
from support.explorer import explorer
from support.profiles import profile_of

from wavescope.arch.errors import InputError
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.export import tables
from wavescope.metrics.model.selection import Selection
from wavescope.tui.render.hints import hint
from wavescope.tui.settings import settings_path
from wavescope.tui.views import TABLES, VIEWS
from wavescope.tui.views.code.choices import CodeChoices
from wavescope.tui.views.dispatches import DispatchChoices
from wavescope.tui.views.pages import adjust_view, draw_view
from wavescope.tui.views.subject import Subject


def whole_run(**fields):
    return Subject(Evaluator(profile_of({"ns": [300, 100]})), Selection(), **fields)


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_module_offers_what_its_record_declares(view):
    module = import_module(f"wavescope.tui.views.{view.name}")
    offered = [hasattr(module, name) for name in ("page", "adjust", "MISSING")]
    assert offered == [True, bool(view.own_keys), hasattr(module, "has_data")]


@pytest.mark.parametrize(
    "name", [view.name for view in VIEWS.values() if view.subject == "run" and not view.overlay]
)
def test_a_view_of_the_run_needs_no_kernel(name):
    without, with_kernel = (draw_view(name, whole_run(number=number), 76, 15) for number in (None, 0))
    assert without.lines() and without.lines() == with_kernel.lines()


def test_a_view_of_a_kernel_says_that_it_has_none():
    with pytest.raises(InputError, match="none is chosen"):
        draw_view("name", whole_run(), 76, 15)


def test_an_export_needs_no_kernel():
    assert tables.frame("dispatches", whole_run().evaluator, Selection())["ns"].to_list() == [300, 100]


def test_every_table_that_a_view_offers_has_a_frame():
    assert set(TABLES) == set(tables.TABLES)


def test_a_key_changes_only_its_own_choice():
    choices = (DispatchChoices(by_value=True), CodeChoices("innermost"))
    after = adjust_view("dispatches", whole_run(number=0, choices=choices), "group", None)
    assert set(after) == {DispatchChoices(by_shape=True, by_value=True), CodeChoices("innermost")}


@pytest.mark.parametrize(
    ("keys", "offer"),
    [("{}", "that L gives"), ("{plan: PgDn}", "that PgDn gives"), ("{sort: [L, b]}", None)],
)
async def test_hints_name_the_keys_of_the_settings(tmp_path, keys, offer):
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text(f"keys: {keys}\n")
    table = tmp_path / "pmc_perf.csv"
    table.write_text("Dispatch_ID,Kernel_Name,SQ_WAVES,Start_Timestamp,End_Timestamp\n0,copy,64,1000,90000\n")
    async with explorer(table, "--device", "mi300x", size=(200, 30)) as ui:
        assert offer in ui.text("detail") if offer else "the script" not in ui.text("detail")
        await ui.press("C")
        assert "--baseline PATH" in ui.text("footer")
    assert hint("{plan} plans a run") == ""
