"""Every plan starts on a stock installation."""

import gzip

import pytest
import yaml
from support.cli import cli
from support.profiles import profile_of

from wavescope.arch.catalogue.metrics import catalogue
from wavescope.arch.devices.counters import composites, stock_counters
from wavescope.arch.devices.device import named_device
from wavescope.arch.errors import InputError
from wavescope.arch.families.family import architectures
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.plan import rocprofv3
from wavescope.metrics.plan.planner import plan_all, requested

CHIPS = [arch for arch, own in architectures().items() if not own.variant and stock_counters(arch)]


@pytest.mark.parametrize("arch", CHIPS)
@pytest.mark.slow
def test_every_set_and_block_names_only_what_is_stock_or_defined(arch, monkeypatch):
    monkeypatch.setattr("wavescope.metrics.plan.packing.MOST_ROUNDS", 0)
    known, device, stock = catalogue(arch), named_device(arch), stock_counters(arch)
    requests = [{}, {"channels": True}, {"words": ["counter"]}]
    requests += [
        *({"words": [block.id]} for block in known.blocks),
        *({"sets": [name]} for name in known.sets),
    ]
    for request in requests:
        try:
            plan = plan_all(known, device, requested(known, device, **request))
        except InputError as error:
            assert "cannot count" in str(error)
            continue
        text, defined = rocprofv3.definitions_file(plan), rocprofv3.definitions(plan)
        names = {
            name
            for job in yaml.load(rocprofv3.input_file(plan), yaml.CSafeLoader)["jobs"]
            for name in job["pmc"]
        }
        assert names - stock - composites().keys() - defined.keys() == set(), request
        assert {expression.split(",")[0].rpartition("(")[2] for expression in defined.values()} <= stock
        assert len(text) < 100_000
        assert len(yaml.load(text, yaml.CSafeLoader)["rocprofiler-sdk"]["counters"] or ()) == len(defined)


@pytest.mark.slow
def test_the_stock_names_are_the_profilers(shared):
    text = gzip.decompress((shared / "launchers/7.14/config.yaml.gz").read_bytes())
    defined = {}
    for counter in yaml.load(text, yaml.CSafeLoader)["rocprofiler-sdk"]["counters"]:
        for arch in (arch for each in counter["definitions"] for arch in each["architectures"]):
            defined.setdefault(arch, set()).add(counter["name"])
    assert architectures().keys() - defined.keys() == {"gfx1103"}
    for arch in architectures().keys() & defined.keys():
        assert set() < stock_counters(arch) <= defined[arch], arch


@pytest.mark.parametrize(
    ("arch", "spellings", "others"),
    [
        ("gfx1151", ["CPC_STAT_BUSY", "CPC_CPC_STAT_BUSY"], ["CPC_ALWAYS_COUNT"]),
        ("gfx1153", ["CPC_STAT_BUSY"], ["CPC_ALWAYS_COUNT"]),
        ("gfx1250", ["GL1A_BUSY_sum", "GL1A_BUSY"], ["GL1A_CYCLE"]),
    ],
)
def test_a_profile_opens_in_either_spelling(arch, spellings, others):
    known = catalogue(arch)
    metric = next(each for each in known.metrics.values() if spellings[0] in known.counters(each))
    for name in spellings:
        profile = profile_of([{name: 25} | dict.fromkeys(others, 100)], device=arch)
        assert Evaluator(profile).compiler.metric(metric).columns == {name, *others}


def test_counters_that_only_rocprof_compute_has_are_read_but_not_planned():
    known = catalogue("gfx1250")
    assert any("SP_VALU_FLOPS_FP32_sum" in known.counters(metric) for metric in known.metrics.values())
    planned = cli("plan", "--device", "gfx1250")
    assert "SP_VALU" not in planned.stdout and "Left out, as a stock ROCm" in planned.stderr


def install(folder, monkeypatch, counters=None):
    (folder / "bin").mkdir()
    (folder / "bin/rocprofv3").write_text("#!/bin/sh\necho usage: --pmc --kernel-trace\n")
    (folder / "bin/rocprofv3").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder / "bin"))
    if counters:
        listed = [{"name": name, "definitions": [{"architectures": ["gfx942"]}]} for name in counters]
        (folder / "share/rocprofiler-sdk").mkdir(parents=True)
        text = yaml.dump({"rocprofiler-sdk": {"counters": listed}})
        (folder / "share/rocprofiler-sdk/config.yaml").write_text(text)


def test_a_plan_follows_the_installed_definitions_and_names_what_they_lack(tmp_path, monkeypatch):
    install(tmp_path, monkeypatch, ["TCC_HIT_sum", "TCC_MISS_sum"])
    planned = cli("plan", "-b", "l2.hit_rate", "lds.conflict_share")
    assert planned.json == {"jobs": [{"pmc": ["TCC_HIT_sum", "TCC_MISS_sum"]}]}
    assert "rocprofv3 lacks these for gfx942: SQ_LDS_BANK_CONFLICT" in planned.stderr
    assert "defines no counters for gfx90a" in cli("plan", "--device", "mi210", "-b", "l2.hit_rate").stderr


def test_an_installation_from_before_rocm_7_gets_no_extra_definitions(tmp_path, monkeypatch):
    install(tmp_path, monkeypatch)
    said = cli("plan", "-b", "l2.hit_rate", "occupancy.achieved").stderr
    assert " -E " not in said and "lacks these for gfx942: SQ_LEVEL_WAVES_ACCUM" in said


def test_cause_all_adds_what_one_pass_cannot_see():
    one, whole = (cli("plan", "--set", name).json["jobs"] for name in ("cause", "cause_all"))
    assert len(one) == 1 and set(one[0]["pmc"]) < {name for job in whole for name in job["pmc"]}
