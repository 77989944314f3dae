"""A chip family is a folder of YAML. The one here is synthetic, with waves of 32."""

import json
import shutil
import subprocess
import sys

import pytest
from support.runs import write_csv

from wavescope.arch.families import family

TINY = {
    "family.yaml": "product: Tiny\narchitectures: {gfx7777: {title: Tiny 1}}\n",
    "devices.yaml": """
designs: {gfx7777: {default: T1, l2_banks: 2, waves_per_cu: 8, lds_banks: 32, pipes: 1, wave_size: 32}}
models: {T1: {arch: gfx7777, chip_ids: [1], cus: 4, ses: 1, sclk: 1000, mclk: 1000, memory_channels: 1}}
name_pattern: '\\b(T1)\\b'
""",
    "rules.yaml": "units: {alu: {title: ALU, share: alu.busy, advice: Do less.}}\n",
    "catalogue/alu.yaml": """
block: {id: 1, title: ALU, about: The only unit.}
metrics: {alu.busy: {formula: 100 * ALU_CYCLES / (ns * ghz * cus), unit: "%", about: Its busy share.}}
tables: {1: {title: ALU, about: All of it., rows: [alu.busy, launch.lane_fill]}}
""",
}
# The families are read once in a process, so another folder needs another process.
RUN = """
import pathlib, sys
from wavescope.arch.families import family
family.FOLDER = pathlib.Path(sys.argv[1])
from wavescope.tui.cli import run
sys.exit(run(sys.argv[2:]))
"""


@pytest.mark.parametrize(("recorded", "lanes_filled"), [({}, 100), ({"wave_size": 64}, 75)])
@pytest.mark.slow
def test_a_new_family_needs_no_python_and_inherits_nothing_of_instinct(tmp_path, recorded, lanes_filled):
    folder = shutil.copytree(family.FOLDER, tmp_path / "families")
    (folder / "tiny/catalogue").mkdir(parents=True)
    for name, text in TINY.items():
        (folder / "tiny" / name).write_text(text)
    launch = {"Dispatch_ID": 0, "Kernel_Name": "k", "Grid_Size": 9600, "Workgroup_Size": 96, **recorded}
    row = launch | {"Start_Timestamp": 10, "End_Timestamp": 100_010, "ALU_CYCLES": 300_000}
    table = write_csv(tmp_path / "run/pmc_perf.csv", [row])

    command = [sys.executable, "-c", RUN, folder, "report", table, "--device", "t1", "--format", "json"]
    done = subprocess.run([*command, "--no-cache"], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    values = {metric["key"]: metric["value"] for metric in report["metrics"]}
    assert values == {"alu.busy": 75, "launch.lane_fill": lanes_filled, "counter.ALU_CYCLES": 300_000}
    assert report["kernels"][0]["bound"]["busy"] == {"alu": 75}
    assert report["kernels"][0]["bound"]["unit"] == "alu"
