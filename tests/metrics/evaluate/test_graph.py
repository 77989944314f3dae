"""The edges of the formula graph: NaN and long formulas. All data is synthetic."""

import pytest
from support.profiles import profile_of

from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection

NAN = "(SQ_WAVES * 1e299 * 1e299 - SQ_WAVES * 1e299 * 1e299)"


def per_dispatch(text):
    evaluator = Evaluator(profile_of({"SQ_WAVES": [2, None, 8]}))
    return evaluator.per_dispatch([Metric("it", "it", text)], Selection())["it"].to_list()


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        f"largest({NAN}, SQ_WAVES, 5)": [5, 5, 8],
        f"largest(SQ_WAVES, 5, {NAN})": [5, 5, 8],
        f"least({NAN}, 5, SQ_WAVES)": [2, 5, 5],
        f"least(SQ_WAVES, {NAN})": [2, None, 8],
        f"largest({NAN}, {NAN})": [None, None, None],
    }.items(),
)
def test_extremes_leave_out_what_is_not_a_number(text, expected):
    assert per_dispatch(text) == expected


def test_a_test_may_have_hundreds_of_operands():
    assert per_dispatch("0 or " * 700 + "SQ_WAVES > 5") == [0, None, 1]
