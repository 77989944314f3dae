"""Runs the command line in this process."""

import io
import json
import os
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

from wavescope.tui.cli import run
from wavescope.tui.render import numbers


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.status == 0, self.stderr
        return json.loads(self.stdout)


def cli(*arguments, columns=100):
    """`wavescope ARGUMENTS`, piped, with COLUMNS set."""
    stdout, stderr = io.StringIO(), io.StringIO()
    with redirect_stdout(stdout), redirect_stderr(stderr), mock.patch.dict(os.environ, COLUMNS=str(columns)):
        try:
            status = run([str(argument) for argument in arguments])
        finally:
            numbers.configure()
    return Outcome(status, stdout.getvalue(), stderr.getvalue())
