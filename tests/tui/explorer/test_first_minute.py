"""What a newcomer meets first: the help, the search, and keys that are typed early."""

import re
import threading

import pytest
from support.cli import cli
from support.explorer import explorer, key_event

from wavescope.arch.catalogue.metrics import all_definitions
from wavescope.arch.catalogue.search import synonyms
from wavescope.tui import loading

pytestmark = pytest.mark.usefixtures("one_demo")


async def test_the_help_fits_one_screen_and_leads_to_every_key():
    async with explorer("--demo") as ui:
        await ui.press("?")
        assert all(mark in ui.text("overlay") for mark in "!◀~") and "▼" not in ui.text("overlay")
        await ui.press("?")
        assert "Reverse the sort" in ui.page("overlay")
        await ui.press("?")
        assert not ui.app.covered


async def test_keys_typed_while_the_profile_loads_are_kept(monkeypatch):
    typed, real = threading.Event(), loading.open_profile
    monkeypatch.setattr(loading, "open_profile", lambda *given: typed.wait(5) and real(*given))
    async with explorer("--demo", settle=False) as ui:
        for key in ("/", "q", "backspace", "enter", "j", "r"):
            ui.app.post_message(key_event(key))
        await ui.pilot.pause(0.05)
        typed.set()
        await ui.settle()
        assert (ui.state.filter, ui.state.view, ui.state.kernel) == ("", "roofline", 1)


@pytest.mark.parametrize(
    ("words", "key"),
    [
        ("tensor cores", "mfma.utilization"),
        ("Warp stall", "account.stalled"),
        ("shared memory", "lds.utilization"),
        ("shared memory latency", "lds.latency"),
        ("SM", "cu.utilization"),
        ("DRAM", "hbm.utilization"),
        ("registers", "launch.vgprs"),
        ("coalescing", "path.spread"),
        ("arithmetic intensity", "roofline.hbm_intensity"),
        ("long_scoreboard", "account.waiting_memory"),
    ],
)
def test_the_best_match_for_another_tools_word_comes_first(words, key):
    assert cli("metrics", words, "--format", "json").json["metrics"][0]["key"] == key


def test_synonyms_name_metrics_that_exist():
    assert {key for each in synonyms() for key in each.first} <= all_definitions().metrics.keys()


async def test_a_filter_that_names_no_kernel_leads_to_the_metrics_with_their_values():
    async with explorer("--demo") as ui:
        await ui.press("/")
        assert "cause = spills, share > 5" in ui.text("footer")
        await ui.press(*"shmem")
        assert "Enter searches the metrics" in ui.text("kernels")
        await ui.press("enter")
        assert re.search(r"LDS utilization [78]\d\S* %", ui.page("overlay"))
        await ui.press("enter")
        assert (ui.state.metric.key, ui.state.filter) == ("lds.utilization", "")


@pytest.mark.slow
async def test_an_export_holds_the_table_that_is_on_screen(tmp_path):
    async with explorer("--demo") as ui:
        for keys, name in (("", "list.csv"), ("2", "tree.csv"), ("dv", "shapes.csv")):
            await ui.press(*keys, "e")
            await ui.type(str(tmp_path / name))
    assert (
        (tmp_path / "list.csv")
        .read_text()
        .startswith("rank,pct,total_ns,dispatches,mean_ns,speedup,saving_ns,cause,label\n")
    )
    assert "account.waiting" in (tmp_path / "tree.csv").read_text()
    assert len((tmp_path / "shapes.csv").read_text().splitlines()) == 2
