"""Runs the reference checker in this process, which spares a start of Python for each case."""

import json
import runpy
import subprocess
import sys
import threading
from functools import cache
from unittest import mock

from support.cli import cli

_lock = threading.Lock()


@cache
def _run(*words):
    return cli(*words)


def report_once(*words):
    return json.loads(_run(*map(str, words), "--format", "json").stdout)


def check(shared, kind):
    """The checker's exit status. It prints what falls short."""

    real_run = subprocess.run

    def run(words, **options):
        if words[0] != "wavescope":
            return real_run(words, **options)
        with _lock:
            status, stdout, stderr = _run(*words[1:])
        return mock.Mock(returncode=status, stdout=stdout, stderr=stderr)

    with (
        mock.patch("subprocess.run", run),
        mock.patch.object(sys, "argv", ["check", kind, "--", "wavescope"]),
    ):
        try:
            runpy.run_path(str(shared / "tools/check.py"))
        except SystemExit as end:
            return int(end.code)
