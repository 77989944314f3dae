"""Every reference value, through `wavescope report`."""

import json
import runpy
from types import SimpleNamespace

import pytest
from conftest import SHARED

from wavescope.tui import cli

LISTING = SHARED / "expected" / "cases.json"
CASES = json.loads(LISTING.read_text()) if LISTING.exists() else []


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
@pytest.mark.slow
def test_every_value_agrees(case, shared, capsys, monkeypatch):
    def in_process(arguments, **_):
        status, printed = cli.run(arguments), capsys.readouterr()
        return SimpleNamespace(returncode=status, stdout=printed.out, stderr=printed.err)

    check = runpy.run_path(str(shared / "tools" / "parity.py"))["check"]
    monkeypatch.setitem(check.__globals__, "subprocess", SimpleNamespace(run=in_process))
    right, total, complaints = check(
        case, SimpleNamespace(command=[], expected=shared / "expected", profiles=shared)
    )
    assert complaints == []
    assert right == total > 1
