"""What the explorer relies on among Textual's private parts."""

import pytest
from textual._xterm_parser import XTermParser
from textual.drivers import linux_driver

from wavescope.tui.explorer import internals


class Crashing(internals.QuietApp):
    def on_mount(self):
        raise ZeroDivisionError


async def crashed_app():
    app = Crashing()
    await app.run_async(headless=True)
    return app


async def test_a_crash_is_kept_for_the_command():
    assert isinstance((await crashed_app()).crash, ZeroDivisionError)


async def test_no_traceback_is_drawn(monkeypatch):
    drawn = []
    monkeypatch.setattr("rich.traceback.Traceback", lambda **options: drawn.append(options) or "")
    assert (await crashed_app()).return_code == 1 and not drawn


async def test_an_error_that_can_draw_itself_is_not_printed(monkeypatch, capfd):
    class Drawable(Exception):
        def __rich__(self):
            return "a page of details"

    def fail(app):
        raise Drawable

    monkeypatch.setattr(Crashing, "on_mount", fail)
    assert isinstance((await crashed_app()).crash, Drawable)
    assert "details" not in capfd.readouterr().err


def test_stray_bytes_are_skipped():
    assert "getincrementaldecoder" in linux_driver.LinuxDriver.run_input_thread.__code__.co_names
    internals.forgive_stray_bytes()
    assert linux_driver.getincrementaldecoder("utf-8")().decode(b"\xe9q") == "q"


@pytest.mark.parametrize("character", ",/?=+-: Jé")
def test_a_key_is_named_as_it_comes_from_a_terminal(character):
    assert [event.key for event in XTermParser().feed(character)] == [internals.textual_name(character)]
