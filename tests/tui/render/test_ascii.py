import re
import subprocess

import pytest
from rich.cells import cell_len
from support.cli import cli
from support.explorer import explorer
from support.paths import ROOT
from support.terminal import WAVESCOPE, environment

from wavescope.tui.explorer.pane import Lines
from wavescope.tui.process.glyphs import STAND_INS, to_ascii
from wavescope.tui.views import MENU, PRINTABLE

pytestmark = pytest.mark.usefixtures("one_demo")


def test_every_glyph_in_the_source_has_a_stand_in():
    files = [f for top in ("tui", "metrics", "arch") for f in (ROOT / top).rglob("*.*")]
    text = "".join(file.read_text("utf-8") for file in files if file.suffix in (".py", ".yaml"))
    assert set(re.findall(r"[^\x00-\x7f]", text)) <= STAND_INS.keys()
    assert all(cell_len(glyph) == 1 and plain != "?" for glyph, plain in STAND_INS.items())


@pytest.mark.parametrize(
    ("name", "spelled"),
    [
        ("größe_É", "grose_E"),
        ("Δδ", "Dd"),
        ("カナ", "kana"),
        ("中文", "2d87"),
        ("e\u0301²", "e2"),
        ("3 µs", "3 us"),
    ],
)
def test_names_keep_their_width(name, spelled):
    assert to_ascii(name) == spelled and len(spelled) == cell_len(name)


@pytest.mark.parametrize(
    "arguments",
    [
        "report --demo",
        "report --demo -k 0 --all",
        "report --demo --table dispatches",
        f"report --demo --view {' '.join(PRINTABLE)}",
        "analyze --demo -k 0 -b 3",
        "metrics",
        "occupancy --vgprs 96",
    ],
)
@pytest.mark.slow
def test_text_keeps_its_shape(arguments):
    usual, plain = cli(*arguments.split()), cli(*arguments.split(), "--ascii")
    assert plain.status == 0 and plain.stdout.isascii()
    assert plain.stdout.count("?") == usual.stdout.count("?")
    assert list(map(len, plain.stdout.split("\n"))) == list(map(cell_len, usual.stdout.split("\n")))


def test_only_text_files_are_ascii(tmp_path):
    for name in ("a.txt", "a.md"):
        assert cli("report", "--demo", "--ascii", "-o", tmp_path / name).status == 0
    assert (tmp_path / "a.txt").read_bytes().isascii()
    assert "µs" in (tmp_path / "a.md").read_text("utf-8")


@pytest.mark.slow
async def test_every_view_of_the_explorer():
    async with explorer("--demo") as driver:
        views = [view.key for view in MENU if view.key]
        for key in ["tab", *views, "?"]:
            await driver.press(key)
            for widget in driver.app.query(Lines):
                for y in range(len(widget.lines)):
                    widget.ascii_only = False
                    usual = widget.render_line(y).text
                    widget.ascii_only = True
                    plain = widget.render_line(y).text
                    assert plain.isascii() and (len(plain), plain.count("?")) == (
                        len(usual),
                        usual.count("?"),
                    )


def printed(arguments, **variables):
    done = subprocess.run([*WAVESCOPE, *arguments.split()], capture_output=True, env=environment(**variables))
    return (done.stdout + done.stderr).decode()


@pytest.mark.parametrize(
    ("variables", "plain"),
    [
        ({}, False),
        ({"LANG": "C"}, True),
        ({"LANG": None}, True),
        ({"LC_ALL": "C"}, True),
        ({"LC_CTYPE": "POSIX"}, True),
        ({"LANG": "de_DE.ISO-8859-1"}, True),
        ({"LANG": "xx_XX.UTF-8"}, False),
        ({"LANG": "C", "LC_CTYPE": "C.UTF-8"}, False),
        ({"PYTHONUTF8": "1"}, False),
        ({"WAVESCOPE_ASCII": "1"}, True),
        ({"WAVESCOPE_ASCII": "0", "LC_ALL": "C"}, False),
    ],
)
@pytest.mark.slow
def test_the_locale_chooses(variables, plain):
    text = printed("occupancy --vgprs 96", **variables)
    assert "VGPRs" in text and text.isascii() == plain


@pytest.mark.slow
def test_markdown_stays_utf8_and_messages_spell_names_out():
    assert "µs" in printed("report --demo --format markdown", LC_ALL="C")
    assert r"\u4e2d" in printed("report --demo -k 中", LC_ALL="C")
