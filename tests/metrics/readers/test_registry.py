"""The list of readers, and the tables that they add."""

import subprocess
import sys

import pytest
from support.runs import make_run, write_wide

from wavescope.metrics.model.table import OTHER_TABLES
from wavescope.metrics.opening import locate, open_profile


@pytest.mark.parametrize("name", ["", "pmc_perf.csv"])
@pytest.mark.slow
def test_a_workload_opens_without_the_other_readers(tmp_path, name):
    write_wide(make_run(), tmp_path)
    code = (
        "import pathlib, sys; from wavescope.metrics.opening import locate, open_profile;"
        "open_profile(locate(pathlib.Path(sys.argv[1]))); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code, tmp_path / name], text=True).split()
    loaded = {module.split(".")[4] for module in modules if ".readers.formats." in module}
    assert loaded == {"workload"}


def test_ceilings_hold_every_measured_quantity(tmp_path):
    write_wide(make_run(), tmp_path)
    rows = "device,HBMBw,HBMBwLow,NewOps,L2Bw,note\nGPU 0,10,1,7,0,warm\nGPU 1,12,9,0,0,cold\n"
    (tmp_path / "roofline.csv").write_text(rows)
    profile = open_profile(locate(tmp_path))
    table = profile.table("ceilings")
    assert (table.frame.drop("rank").rows(), table.notices) == ([("hbmbw", 11), ("newops", 7)], [])
    assert not profile.has_table("samples")


def test_the_demo_declares_its_own_samples():
    profile = open_profile(locate(None))
    assert profile.table("samples").frame.drop("rank").schema == OTHER_TABLES["samples"]
    assert not profile.has_table("ceilings")
