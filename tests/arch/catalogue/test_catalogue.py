import csv

import msgspec
import pytest

from wavescope.arch.catalogue import lint
from wavescope.arch.catalogue.metrics import Catalogue, FileSpec, SetSpec, catalogue, extend
from wavescope.arch.devices.device import named_device
from wavescope.arch.errors import InputError
from wavescope.arch.families import family
from wavescope.arch.families.family import architectures
from wavescope.metrics.evaluate.compiler import Compiler

each_arch = pytest.mark.parametrize("arch", architectures())
INSTINCT = family.named_family("cdna").architectures


def small(quantities=(), metric=(), second=(), table=(), block=(), entries=("x.a",), about_set="A set."):
    """A sound catalogue, but for what the arguments change."""
    file = {
        "block": {"id": 1, "title": "Block", "about": "A block.", **dict(block)},
        "quantities": {"q": "2 * SQ_WAVES", **dict(quantities)},
        "metrics": {
            "x.a": {"name": "A", "formula": "q / ns", "about": "One.", **dict(metric)},
            "x.b": {"name": "B", "formula": "x.a * cus", "about": "Two.", **dict(second)},
        },
        "tables": {1: {"title": "Table", "about": "A table.", "rows": ["x.a", "x.b"], **dict(table)}},
    }
    sets = {"s": SetSpec(list(entries), "Set", about_set)}
    return extend(Catalogue("gfx942", {}, {}), [msgspec.convert(file, FileSpec)], sets)


def reference(shared, name):
    with (shared / "reference" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@each_arch
def test_the_catalogue_is_sound(arch):
    assert list(lint.problems(catalogue(arch))) == []


@each_arch
def test_every_peak_follows_from_the_device(arch):
    """A chip with no listed model takes these from the profile."""
    recorded = {"cus": 16, "ghz": 2, "ses": 1, "sqcs": 8, "gl1s": 2, "l2_channels": 4, "hbm_peak": 100}
    facts = {} if arch in INSTINCT else recorded
    compiler = Compiler(catalogue(arch), facts | named_device(arch).facts(), [])
    metrics = [m for m in catalogue(arch).metrics.values() if m.peak and m.formula]
    assert [m.key for m in metrics if not compiler.text(m.peak).constant] == []


def test_the_lint_passes_a_sound_catalogue():
    assert list(lint.problems(small())) == []


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        ({"metric": {"formula": "cuz * 2"}}, "unknown name cuz"),
        ({"metric": {"peak": "ghzz"}}, "unknown name ghzz"),
        ({"quantities": {"q": "x.c"}}, "unknown name x.c"),
        ({"quantities": {"q": "1 +"}}, "not valid"),
        ({"quantities": {"q": "q + 1"}}, "in terms of itself"),
        ({"quantities": {"q": "x.b"}}, "in terms of itself"),
        ({"quantities": {"q": "x.b + first(1, none)", "none": None}}, "in terms of itself"),
        ({"metric": {"about": ""}}, "no description"),
        ({"table": {"about": ""}}, "no description"),
        ({"block": {"about": ""}}, "no description"),
        ({"about_set": ""}, "no description"),
        ({"second": {"name": "A"}}, "duplicate name"),
        ({"table": {"rows": ["x.b"]}}, "x.a is in no table"),
        ({"entries": ["9.9/x.a"]}, "x.a is in no table"),
        ({"entries": []}, "empty set"),
    ],
)
def test_the_lint_finds_a_planted_fault(fault, problem):
    [(_, found)] = lint.problems(small(**fault))
    assert problem in found


def test_the_lint_finds_duplicate_ids():
    doubled = small()
    doubled.blocks *= 2
    assert ("1.1.0", "duplicate id") in lint.problems(doubled)


@pytest.mark.parametrize("fault", [{"entries": ["x.z"]}, {"table": {"rows": ["x.z"]}}])
def test_a_list_cannot_name_a_missing_metric(fault):
    with pytest.raises(InputError, match="lists x.z, which is not a metric"):
        small(**fault)


def test_what_rests_on_the_unmeasurable_is_unmeasurable():
    rows = ["x.a", {"metric": "x.b", "keep": True}]
    result = small({"q": "2*R_sum*r", "r": {"gfx950": "SQ_WAVES"}}, table={"rows": rows})
    assert [(row.id, row.metric.key, row.metric.formula) for row in result.rows()] == [("1.1.0", "x.b", None)]


def test_counters_are_read_off_the_formula():
    result = small({"q": "first(channel_sum(r[ch]), OTHER)", "r": "TCC_HIT[ch]"})
    assert result.counters(result.metrics["x.b"]) == ["TCC_HIT[ch]"]
    assert result.counters(result.metrics["x.b"], fallbacks=True) == ["TCC_HIT[ch]", "OTHER"]


@each_arch
def test_the_ids_are_those_of_the_reference(arch, shared):
    column = architectures()[arch].extends if architectures()[arch].variant else arch
    rows = reference(shared, "metrics.tsv" if arch in INSTINCT else "metrics-rdna.tsv")
    ids = [row[column.replace("gfx1151", "gfx115x")] for row in rows]
    wanted = [each.replace("<ch>", "ch") for each in ids if each and each != "null"]
    ours = [row.id for row in catalogue(arch).rows() if not row.id.startswith("90.")]
    assert sorted(ours) == sorted(wanted)


@pytest.mark.parametrize("arch", INSTINCT)
def test_the_sets_are_those_of_the_reference(arch, shared):
    wanted = {row["set"]: row["ids"].split() for row in reference(shared, "sets.tsv") if row["arch"] == arch}
    ours = {name: [row.id for row in table.rows] for name, table in catalogue(arch).sets.items()}
    assert ours == wanted | {"cause": ours["cause"]}
