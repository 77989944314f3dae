"""What the terminal really shows, and the stored copies to compare it with."""

import os
from pathlib import Path
from xml.etree import ElementTree

from rich.cells import cell_len

SNAPSHOTS = Path(__file__).parents[1] / "snapshots"
_SVG = "{http://www.w3.org/2000/svg}"
_CELL_WIDTH = 12.2  # in the SVG that Rich writes


def painted(app):
    """The screen as Textual composes it from the widgets, and not what the widgets were asked to show."""
    lines = [""] * app.size.height
    for piece in ElementTree.fromstring(app.export_screenshot()).iter(f"{_SVG}text"):
        _, found, line = piece.get("clip-path", "").rstrip(")").rpartition("-line-")
        if found and piece.text:
            row, column = int(line), round(float(piece.get("x")) / _CELL_WIDTH)
            lines[row] += " " * (column - cell_len(lines[row])) + piece.text.strip("\n")
    return "".join(line.replace("\xa0", " ").rstrip() + "\n" for line in lines)


def assert_snapshot(name, text):
    """With UPDATE_SNAPSHOTS=1 the stored copy is rewritten. Read `git diff` before you commit it."""
    path = SNAPSHOTS / name
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")
