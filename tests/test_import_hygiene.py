"""What only a fresh process can show: the modules that a command loads, and how it ends."""

import os
import subprocess
import sys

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
def test_heavy_modules_load_only_where_needed(arguments, status_and_modules):
    done = subprocess.run([sys.executable, "-c", PROBE, *arguments.split()], capture_output=True, text=True)
    assert done.stderr.strip() == status_and_modules


@pytest.mark.parametrize("arguments", ["--help", "metrics", "report --demo --format json"])
def test_a_closed_pipe_is_quiet(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        command = [sys.executable, "-m", "wavescope", *arguments.split()]
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")
