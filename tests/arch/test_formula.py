import sys
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

from wavescope.arch import formula
from wavescope.arch.catalogue.metrics import Catalogue, catalogue
from wavescope.arch.errors import InputError
from wavescope.metrics.evaluate.evaluation import MetricCompiler
from wavescope.metrics.evaluate.statistics import evaluate_all

ROW = {"A": 6, "B": 4, "Z": 0, "N": None, "C[0]": 1, "C[1]": 5, "D[0]": 3, "TCC_EA_X_sum": 7, "own": 9}


def value(text, **quantities):
    compiler = MetricCompiler(Catalogue("gfx942", quantities, {}), {"cus": 10, "l2_channels": 2}, ROW)
    return evaluate_all(pl.DataFrame(ROW).cast(pl.Float64), {"=": compiler.text(text)}).item()


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "A + B * 2 - 1": 13,
        "(A + B)\n  / cus": 1,
        "-A / B": -1.5,
        "1 / 4": 0.25,
        "min(A, B, 5)": 4,
        "max(A, B)": 6,
        "largest(N, B, MISSING)": 4,
        "first(MISSING, B, A)": 4,
        "rest(A, B)": 2,
        "rest(B, A)": 0,
        "round_up(A, B)": 8,
        "abs(B - A) + ceil(A / B) + floor(A / B)": 5,
        "(A > B) + (A <= B) + (A == 6) + (A != 6)": 2,
        "(A and Z) + 2 * (A or Z) + 4 * (not Z)": 6,
        "A if Z else B": 4,
        "C[1]": 5,
        "channel_sum(C[ch])": 6,
        "channel_mean(2 * C[ch])": 6,
        "channel_max(C[ch])": 5,
        "C_sum": 6,
        "A_sum": 6,
        "TCC_EA0_X_sum": 7,
        "counter.own": 9,
    }.items(),
)
def test_the_language(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "A / Z",
        "Z / Z",
        "1 / 0",
        "A + N",
        "0 * MISSING",
        "min(A, N)",
        "max(A, N)",
        "rest(A, N)",
        "N > 1",
        "A if N else B",
        "round_up(A, 0)",
        "1e299 * 1e299",
        "D_sum",
        "channel_sum(MISSING[ch])",
    ],
)
def test_unknown_is_never_a_number(text):
    assert value(text) is None


def test_a_formula_may_be_just_a_name():
    assert value("a", a="b", b="c", c="A") == 6
    assert value("a + b + a", a="b", b="cus") == 30
    assert value("a[0] + a[1]", a="b", b="C[ch]") == 6


def test_a_column_does_not_replace_a_definition():
    assert value("own", own="B") == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid"),
        ("A +", "not valid"),
        ("A\0", "not valid"),
        ("cuss", "unknown name cuss.*cus"),
        ("maxx(A, B)", "no function maxx"),
        ("rest(A)", "takes 2 argument"),
        ("C[ch]", "needs channel_sum"),
        ("(A + B)[0]", "only a name"),
        ("1e999", "only numbers"),
        ("A < B < 3", "single comparisons"),
        pytest.param("A" * 4001, "limit is 4000", id="long"),
        pytest.param("A+" * 1500 + "A", "nested", id="chain"),
        pytest.param("-" * 3000 + "A", "nested", id="signs"),
        pytest.param("(" * 1000 + "A" + ")" * 1000, "not valid", id="brackets"),
    ],
)
def test_a_bad_formula_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        value(text)


def test_runaway_definitions_are_refused():
    with pytest.raises(InputError, match="through itself"):
        value("a", a="b", b="a")
    with pytest.raises(InputError, match="over 40 names"):
        value("q0", **{f"q{n}": f"q{n + 1}" for n in range(50)})
    with pytest.raises(InputError, match="operations"):
        value("q0", **{f"q{n}": "+".join([f"q{n + 1}"] * 10) for n in range(9)}, q9="ceil(2)")


def test_a_name_that_is_used_again_and_again_is_worked_out_once():
    assert value("q0", **{f"q{n}": "+".join([f"q{n + 1}"] * 10) for n in range(9)}, q9="A / A") == 10**9


@pytest.mark.parametrize(
    "text",
    [
        "open(PATH, 'w')",
        "__import__('os').mkdir(PATH)",
        "A.b.c",
        "A.b()",
        "(lambda: 1)()",
        "[x for x in A]",
        "(x := 1)",
        "f'{A}'",
        "'text'",
        "9 ** 9",
        "min(*A, B)",
        "min(A, B, key=A)",
        "A[B]",
        "A[0:1]",
        "import os",
        "None",
        "1j",
    ],
)
def test_a_formula_cannot_run_code(text, tmp_path):
    with pytest.raises(InputError):
        formula.parse(text.replace("PATH", repr(str(tmp_path / "made"))))
    assert not (tmp_path / "made").exists()


def test_a_dotted_name_is_a_key_and_not_an_attribute():
    with pytest.raises(InputError, match="unknown name cus.__class__"):
        value("cus.__class__")


def test_threads_share_a_compiler():
    metrics = list(catalogue("gfx942").metrics.values())

    def gaps(compiler):
        return [compiler.metric(metric.on_channel(0)).gaps for metric in metrics]

    alone, together = (MetricCompiler(catalogue("gfx942"), {}, []) for _ in range(2))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(gaps, [together] * 4)) == [gaps(alone)] * 4
    finally:
        sys.setswitchinterval(interval)
