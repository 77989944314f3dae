"""Every command's JSON against its schema in docs/reference/schema."""

import json

import pytest
from jsonschema import Draft202012Validator
from support.cli import cli
from support.paths import ROOT
from support.small import write_small
from support.tuning import SINGLE

SCHEMAS = ROOT / "docs/reference/schema"
TIMINGS = "Dispatch_ID,Kernel_Name,GPU_ID,Start_Timestamp,End_Timestamp\n0,copy,0,100,900\n1,other,0,5,5\n"


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    write_small(tmp_path / "partial")
    (tmp_path / "timed").mkdir()
    (tmp_path / "timed/pmc_perf.csv").write_text(TIMINGS)
    (tmp_path / "xgemm_32.hpp").write_text(SINGLE)
    monkeypatch.chdir(tmp_path)


def validator(command):
    schema = json.loads((SCHEMAS / f"{command}.json").read_text())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.mark.parametrize(
    "line",
    [
        "report --demo",
        "report --demo --list-stats",
        "report partial --device mi210 -k 1",
        "report timed",
        "report timed --device mi300x",
        "diff partial timed",
        "diff timed partial --device mi300x",
        "diff partial partial --device mi100 -k 0",
        "sweep partial timed absent -b SQ_WAVES",
        "metrics",
        "metrics --device mi100 --sets --blocks",
        "plan --device mi300x -b 2",
        "plan --missing-from partial --device mi210 -b 17",
        "occupancy",
        "occupancy --vgprs 100 --lds 16k",
        "tuning xgemm_32.hpp",
        "tuning xgemm_32.hpp --arch gfx90a",
        "tuning xgemm_32.hpp --name unlisted",
        "cache build partial",
        "cache info",
        "cache clear",
        "completion bash",
    ],
)
@pytest.mark.slow
def test_output_is_valid_and_may_grow(line):
    command, *flags = line.split()
    document, schema = cli(command, *flags, "--format", "json").json, validator(command)
    schema.validate(document)
    schema.validate(document | {"added_later": 1})
    assert not schema.is_valid({}) and not schema.is_valid(dict.fromkeys(document, True))


@pytest.mark.parametrize("table", ["kernels", "findings", "dispatches"])
def test_a_single_table_is_valid(table):
    validator("table").validate(cli("report", "partial", "--table", table, "--format", "json").json)


@pytest.mark.slow
def test_a_comparison_with_findings_is_valid():
    validator("diff").validate(cli("report", "--demo", "--baseline", "partial", "--format", "json").json)


def test_no_schema_forbids_new_fields():
    assert not [path for path in SCHEMAS.iterdir() if '"additionalProperties": false' in path.read_text()]


def test_kernels_describe_the_whole_profile_whatever_the_selection():
    whole, part = (cli("report", "partial", *flags, "--format", "json").json for flags in ([], ["-d", 2]))
    assert whole["kernels"] == part["kernels"] and whole["selection"] != part["selection"]
