"""YAML from outside the package is read within limits, and never loses an entry."""

import pytest
import yaml

from wavescope.arch.yaml_text import parse

DOUBLING = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(2000))
WIDE = "a: &a {" + ", ".join(f"k{n}: 1" for n in range(201)) + "}\nb: {<<: *a}"


@pytest.mark.parametrize(
    ("source", "loose", "line", "problem"),
    [
        ("b: 1\nc: {a: 1, a: 2}", False, 2, "a is repeated"),
        ("- &a 1\n- *a", False, 2, "aliases are not supported"),
        ("&a [*a]", True, 1, "no anchor &a"),
        pytest.param("[" * 900, True, 1, "nested more than 30 deep", id="deep"),
        pytest.param(WIDE, True, 2, "at most 200 keys", id="wide"),
        ("a: {<<: 1}", True, 1, "takes mappings"),
        ("a: 1\n---\nb: 2", False, 2, "a second document"),
    ],
)
def test_a_refusal_names_its_line(source, loose, line, problem):
    with pytest.raises(yaml.MarkedYAMLError, match=problem) as refusal:
        parse(source.encode(), loose)
    assert refusal.value.problem_mark.line + 1 == line


def test_tags_and_empty_documents_are_ignored():
    assert parse(b"---\n---\na: [!str n, !x 1, !x '2', !!set {}]\n---\n") == {"a": ["n", 1, "2", {}]}
    assert parse(b"") is None


def test_a_loose_file_may_repeat_and_merge():
    assert parse(b"[&a 1, &a 2, *a, {k: 1, k: 2}]", loose=True) == [1, 2, 2, {"k": 2}]
    assert parse(DOUBLING.encode(), loose=True)["a2000"] == {"x": 1}
