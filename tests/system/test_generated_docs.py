import runpy

from support.paths import ROOT

from wavescope.arch.catalogue.metrics import catalogue
from wavescope.arch.families.family import architectures

DOCS = ROOT / "docs/reference"


def test_the_page_is_current():
    page = runpy.run_path(str(DOCS / "make_metric_reference.py"))["page"]()
    current = (DOCS / "metrics.md").read_text(encoding="utf-8") == page
    assert current, "run `uv run python docs/reference/make_metric_reference.py`"


def test_every_row_of_every_architecture_is_on_the_page():
    lines = (DOCS / "metrics.md").read_text(encoding="utf-8").splitlines()
    rows = [line.split(" | ") for line in lines if line.startswith("| `")]
    listed = {
        (row[0].strip("|` "), id.strip("()")) for row in rows for cell in row for id in cell.split(", ")
    }
    assert {(row.metric.key, row.id) for arch in architectures() for row in catalogue(arch).rows()} <= listed


def test_the_page_of_keys_is_current():
    page = runpy.run_path(str(DOCS / "make_key_reference.py"))["reference"]()
    current = (DOCS / "keys.md").read_text(encoding="utf-8") == page
    assert current, "run `uv run python docs/reference/make_key_reference.py`"
