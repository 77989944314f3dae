"""However the command ends, the terminal is as it was and no process is left."""

import shlex
import shutil
import signal
import subprocess
import sys

import pytest
from support.terminal import WAVESCOPE, after, environment, patched, terminal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's process table")

DEMO = [*WAVESCOPE, "--demo"]
KERNEL = b"stencil27"
# Under a limit, the work is done in a child process.
watched_or_not = pytest.mark.parametrize("limit", [":", "ulimit -v 8000000"])
ENDLESS_OPENING = """
import time
from wavescope.metrics import opening
from wavescope.metrics.support import progress
def locate(path):
    while True:
        progress.advance("Still reading")
        time.sleep(0.01)
opening.locate = locate
"""
# Ways in which polars has kept a Ctrl-C from ending the work.
MUFFLED_OPENING = """
import sys, time
from wavescope.metrics import opening
from wavescope.metrics.support import progress
from wavescope.metrics.readers.formats.workload import assembly
def slow():
    time.sleep(0.2)
    print("Busy", file=sys.stderr, flush=True)
    time.sleep(600)
def muffled():
    try:
        slow()
    except KeyboardInterrupt:
        pass
def locate(path):
    {}
opening.locate = locate
"""


def on_help_key(statement):
    code = "import os\nfrom wavescope.tui.explorer.actions import shell\n"
    return patched(f"{code}def fail(app):\n    {statement}\nshell.ACTIONS['help'] = fail")


@watched_or_not
@pytest.mark.parametrize("ending", [b"\x03", b"\xe9q", signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
@pytest.mark.slow
def test_keys_and_signals_end_the_explorer(ending, limit):
    with terminal(after(limit, DEMO)) as screen:
        screen.expect(KERNEL)
        typed = isinstance(ending, bytes)
        (screen.send if typed else screen.process.send_signal)(ending)
        assert screen.status() == (0 if typed else 128 + ending)
        screen.assert_sane()
        assert screen.left_on_screen == ""


@watched_or_not
@pytest.mark.parametrize(("command", "status"), [([], 0), (["report"], 130)])
@pytest.mark.slow
def test_ctrl_c_cancels_long_work(command, status, limit):
    with terminal(after(limit, [*patched(ENDLESS_OPENING), *command, "--demo"])) as screen:
        screen.expect(b"Still reading")
        screen.send(b"\x03")
        assert screen.status() == status
        screen.assert_sane()
        assert b"Traceback" not in screen.output


@watched_or_not
@pytest.mark.parametrize(
    "statement",
    [
        "muffled(); raise TypeError",
        "muffled(); progress.advance('On')",
        "assembly._read_together({'one': slow, 'two': slow})",
    ],
)
@pytest.mark.slow
def test_ctrl_c_is_heard_whatever_polars_makes_of_it(statement, limit):
    # Polars must be imported late, as in a real run, so that its signal handler comes after ours.
    late = "from wavescope.tui.cli import entry\nprepare = entry._prepare_process\n"
    code = MUFFLED_OPENING.format(statement)
    late += f"entry._prepare_process = lambda call: (prepare(call), exec({code!r}, {{}}))"
    with terminal(after(limit, [*patched(late), "report", "--demo"])) as screen:
        screen.expect(b"Busy")
        screen.send(b"\x03")
        assert screen.status() == 130
        assert b"wavescope:" not in screen.output


@watched_or_not
@pytest.mark.parametrize("trap", [":", "trap '' HUP"])
@pytest.mark.slow
def test_a_dropped_connection_leaves_no_process(trap, limit):
    with terminal(after(f"{trap}; {limit}", DEMO)) as screen:
        screen.expect(KERNEL)
        screen.hang_up()
        assert screen.status() in (128 + signal.SIGHUP, -signal.SIGHUP)


@watched_or_not
@pytest.mark.slow
def test_ctrl_z_gives_the_terminal_back_until_fg(limit):
    shell = ["bash", "--norc", "--noediting", "+o", "history", "-b", "-i"]
    with terminal(shell) as screen:
        screen.send(f"{limit}; {shlex.join(DEMO)}\n".encode())
        for resume in (b"fg\n", b"bg\n", b"kill %1\n"):
            screen.expect(KERNEL)
            screen.send(b"\x1a")
            screen.expect(b"Stopped")
            screen.assert_sane()
            screen.send(resume)
            if resume == b"bg\n":
                screen.expect(b"Stopped")
                screen.send(b"fg\n")
        screen.until(lambda: screen.processes() == [screen.process.pid])
        screen.assert_sane()


@pytest.mark.slow
def test_ctrl_z_without_a_shell_does_not_freeze():
    with terminal(DEMO) as screen:
        screen.expect(KERNEL)
        screen.send(b"\x1a")
        screen.expect(b"\x1b[?1049l")
        screen.expect(KERNEL)
        screen.send(b"q")
        assert screen.status() == 0
        screen.assert_sane()


@pytest.mark.parametrize(
    ("limit", "statement", "status", "words"),
    [
        (":", "1 / 0", 70, "ZeroDivisionError"),
        (":", "app.background('x', lambda: exit('panic'), print)", 70, "panic"),
        (":", "raise MemoryError", 2, "Not enough memory"),
        ("ulimit -v 8000000", "os.abort()", 2, "`ulimit -v` allows 7812 MiB"),
    ],
)
@pytest.mark.slow
def test_a_crash_is_one_line_on_a_sane_terminal(limit, statement, status, words):
    with terminal(after(limit, [*on_help_key(statement), "--demo"])) as screen:
        screen.expect(KERNEL)
        screen.send(b"?")
        assert screen.status() == status
        screen.assert_sane()
        [line] = screen.left_on_screen.splitlines()
        assert line.startswith("wavescope: ") and words in line


@pytest.mark.slow
def test_an_interrupted_query_is_no_crash():
    interrupted = "app.background('x', lambda: (_ for _ in ()).throw(KeyboardInterrupt), print)"
    with terminal([*on_help_key(interrupted), "--demo"]) as screen:
        screen.expect(KERNEL)
        screen.send(b"?")
        assert (screen.status(), screen.left_on_screen) == (130, "")


@pytest.mark.parametrize(
    ("setup", "name"), [(":", "dumb"), ("unset TERM", None), ("exec 2>/dev/null", "xterm")]
)
@pytest.mark.slow
def test_a_terminal_that_cannot_show_the_explorer_gets_the_report(setup, name):
    with terminal(after(setup, DEMO), TERM=name) as screen:
        assert screen.status() == 0
        assert KERNEL in screen.output and b"\x1b[?" not in screen.output
        assert name != "dumb" or b"\x1b" not in screen.output


@pytest.mark.parametrize("size", [(40, 10), (10, 3), (1, 1), (0, 0)])
@pytest.mark.slow
def test_a_tiny_terminal_works_and_can_grow(size):
    with terminal(DEMO, size) as screen:
        screen.expect(b"\x1b[?2004h")
        screen.resize(100, 30)
        screen.expect(KERNEL)
        screen.resize(*size)
        screen.send(b"j\tr\tm\tc\to\td?q")
        assert screen.status() == 0
        screen.assert_sane()


@pytest.mark.slow
def test_the_c_locale_gets_an_ascii_explorer():
    with terminal(DEMO, LC_ALL="C") as screen:
        screen.expect(KERNEL)
        screen.send(b"q")
        assert screen.status() == 0
        assert screen.output.isascii() and b"-----" in screen.output


@pytest.mark.parametrize("program", ["tmux", "screen"])
@pytest.mark.slow
def test_under_a_multiplexer(program, tmp_path_factory):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    folder = tmp_path_factory.mktemp("mux")
    line = f'a=$(stty -g); {shlex.join(DEMO)}; [ "$?$a" = "0$(stty -g)" ] && echo all-is-sane; read x'
    tmux = ["tmux", "-f", "/dev/null", "-S", folder / "socket"]
    start = [*tmux, "new"] if program == "tmux" else ["screen", "-c", "/dev/null", "-S", "test"]
    try:
        with terminal([*start, "sh", "-c", line], SCREENDIR=str(folder)) as screen:
            screen.expect(KERNEL)
            screen.send(b"q")
            screen.expect(b"all-is-sane")
            screen.send(b"\n")
            assert screen.status() == 0
    finally:
        stop = [*tmux, "kill-server"] if program == "tmux" else ["screen", "-S", "test", "-X", "quit"]
        subprocess.run(stop, env=environment(SCREENDIR=str(folder)), capture_output=True)
