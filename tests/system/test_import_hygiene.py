"""What only a fresh process can show: the modules that a command loads, and how it ends."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PROBE = """
import sys
from wavescope.tui.cli import run
print(run(sys.argv[1:]), *sorted({"polars", "textual"} & sys.modules.keys()), file=sys.stderr)
"""


@pytest.mark.parametrize(
    ("arguments", "status_and_modules"),
    [
        ("--help", "0"),
        ("--version", "0"),
        ("report --help", "0"),
        ("metrics l2.hit_rate", "0"),
        ("report --demo", "0 polars"),
    ],
)
@pytest.mark.slow
def test_heavy_modules_load_only_where_needed(arguments, status_and_modules):
    done = subprocess.run([sys.executable, "-c", PROBE, *arguments.split()], capture_output=True, text=True)
    assert done.stderr.strip() == status_and_modules


@pytest.mark.parametrize("arguments", ["--help", "metrics", "report --demo --format json"])
@pytest.mark.slow
def test_a_closed_pipe_is_quiet(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        command = [sys.executable, "-m", "wavescope", *arguments.split()]
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_one_message():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "wavescope", "metrics"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "wavescope: [Errno 28] No space left on device\n")


def test_output_survives_a_locale_without_our_glyphs():
    command = [sys.executable, "-m", "wavescope", "metrics", "--blocks"]
    done = subprocess.run(command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "latin-1"})
    assert (done.returncode, done.stderr) == (0, b"")
