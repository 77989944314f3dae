"""Every plan starts on a stock installation."""

import csv

import pytest
import yaml

from wavescope.arch.catalogue.metrics import catalogue
from wavescope.arch.devices.counters import composites, stock_counters
from wavescope.arch.devices.device import named_device
from wavescope.arch.errors import InputError
from wavescope.arch.families.family import architectures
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


@pytest.mark.parametrize("arch", [arch for arch in CHIPS if arch.startswith("gfx9")])
def test_the_stock_names_are_the_profilers(arch, shared):
    with (shared / "reference/sdk-counters.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        assert stock_counters(arch) <= {row["name"] for row in rows if arch in row["architectures"].split()}
