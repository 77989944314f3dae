"""The heat map of the L2 channels."""

import random

from support.cli import cli
from support.explorer import explorer
from support.profiles import profile_of, run_of

from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.tui.views.pages import draw_view
from wavescope.tui.views.subject import Subject


def counters(values, name="TCC_REQ"):
    return {f"{name}[{channel}]": value for channel, value in enumerate(values)}


def drawn(data, size=(76, 15), device="mi300x"):
    subject = Subject(Evaluator(profile_of(data, device=device)), Selection(), 0)
    return "\n".join(row.plain for row in draw_view("channels", subject, *size).lines())


def xcd_rows(text):
    return [row.split()[2:] for row in text.splitlines() if row.startswith("XCD")]


def test_a_hot_channel_is_in_its_place():
    text = drawn([counters(1380 if channel == 37 else 100 for channel in range(128))])
    assert "Busiest: XCD 2 channel 5, 13× the mean" in text
    assert "min 100 · mean 110 · max 1380" in text
    hot = [(y, x) for y, row in enumerate(xcd_rows(text)) for x, cell in enumerate(row) if "█" in cell]
    assert hot == [(2, 5)]


def test_an_even_load_is_one_shade():
    rng = random.Random(1)
    text = drawn([counters(rng.randint(900, 1100) for _ in range(128))])
    assert text.startswith("Even")
    assert {cell for row in xcd_rows(text) for cell in row} == {"▒▒▒"}


def test_wide_shows_every_number():
    words = drawn([counters(range(1000, 1128))], (196, 35)).split()
    assert {str(value) for value in range(1000, 1128)} <= set(words)


def test_channels_summed_over_xcds_are_not_given_to_one():
    text = drawn([counters([800] * 16)])
    assert "sums each channel over the 8 XCDs" in text and not xcd_rows(text)


def test_absent_channels_are_not_zeros():
    text = drawn([counters([100] * 120)])
    assert "8 not in the file" in text and "min 100 · mean 100" in text
    assert xcd_rows(text)[7][-1] == "–"


def test_says_what_to_collect():
    assert "Collect TCC_REQ" in drawn([{"TCC_REQ_sum": 5}])
    assert "0 on every channel" in drawn([counters([0] * 32)], device="mi210")


def test_reads_only_the_chosen_counter():
    run = run_of([counters([5] * 128) | counters([5] * 128, "TCC_HIT") | counters([5] * 128, "TCC_MISS")])
    drawn(run)
    assert run.counters.fetched == set(counters(range(128)))


def test_report_takes_the_named_metric():
    assert "L2 channels: hit rate" in cli("report", "--demo", "--view", "channels", "-b", "18.2").stdout


async def test_keys_cycle_the_metrics():
    async with explorer("--demo") as ui:
        titles = []
        for key in "cvVV":
            await ui.press(key)
            titles.append(ui.app.detail.page.title.removeprefix("L2 channels: "))
        assert titles == ["requests", "reads", "requests", "hit rate"]
