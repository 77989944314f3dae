"""Every view as it is painted, and the printed reports, on the synthetic demo."""

import json

import pytest
from support.cli import cli
from support.explorer import explorer
from support.screen import SNAPSHOTS, assert_snapshot, painted
from textual.strip import Strip

from wavescope.tui.explorer.pane import Lines

pytestmark = pytest.mark.usefixtures("one_demo")

SMALL, WIDE = (80, 24), (200, 50)
# name: (arguments, keys)
SCREENS = {
    "summary": ("", ""),
    "metric": ("", "3 j enter"),
    "table": ("-b 2", ""),
    "findings": ("", "a"),
    "roofline": ("", "r"),
    "memory": ("", "m"),
    "channels": ("-k gather", "c"),
    "dispatches": ("", "d"),
    "occupancy": ("-k reaction", "o"),
    "samples": ("", "P"),
    "code": ("-k gather", "P"),
    "code-findings": ("-k gather", "P f"),
    "code-lines": ("-k gather", "P v"),
    "run": ("", "W"),
    "groups": ("", "O l"),
    "timeline": ("", "t + +"),
    "changes": ("", "j j j j j j b k k k k k enter"),
    "formula": ("", "= n s enter"),
    "plan": ("", "L"),
    "spread": ("", "R"),
    "name": ("", "N"),
    "warnings": ("", "w"),
    "system": ("", "i"),
    "help": ("", "?"),
    "keys": ("", "? ?"),
    "search": ("", "2 / w a r p space s t a l l"),
    "filter": ("", "/ r e"),
}
ASCII_SCREENS = ("summary", "roofline", "memory", "timeline")
REPORTS = {
    "report.txt": "report --demo",
    "report.md": "report --demo -k 0 -b 2 --format markdown",
}


async def screen(name, size, *more):
    arguments, keys = SCREENS[name]
    async with explorer("--demo", *arguments.split(), *more, size=size) as driver:
        await driver.press(*keys.split())
        await driver.settle()
        return painted(driver.app)


@pytest.mark.slow
@pytest.mark.parametrize("size", [SMALL, WIDE], ids=["80x24", "200x50"])
@pytest.mark.parametrize("name", SCREENS)
async def test_a_screen_is_painted_as_stored(name, size):
    assert_snapshot(f"{name}-{size[0]}x{size[1]}.txt", await screen(name, size))


@pytest.mark.parametrize("name", ASCII_SCREENS)
@pytest.mark.slow
async def test_an_ascii_screen_is_painted_as_stored(name):
    text = await screen(name, SMALL, "--ascii")
    assert text.isascii()
    assert_snapshot(f"{name}-80x24-ascii.txt", text)


async def test_a_widget_that_paints_nothing_is_noticed(monkeypatch):
    monkeypatch.setattr(Lines, "render_line", lambda self, y: Strip.blank(self.size.width))
    assert await screen("summary", SMALL) != (SNAPSHOTS / "summary-80x24.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_is_printed_as_stored(name):
    assert_snapshot(name, cli(*REPORTS[name].split()).stdout)


def test_the_json_report_is_as_stored():
    text = cli("report", "--demo", "-b", "2", "--format", "json").stdout
    # The last digits follow the order in which polars adds.
    rounded = json.loads(text, parse_float=lambda number: float(f"{float(number):.6g}"))
    assert_snapshot("report.json", json.dumps(rounded, indent=1, ensure_ascii=False) + "\n")
