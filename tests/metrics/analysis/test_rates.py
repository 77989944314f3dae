"""Operators' rates, against work that is counted by hand, and attention that runs unfused."""

import pytest
from support.cli import cli
from support.reading import report
from support.traces import Event, launched, write_torch

import wavescope

HALF = "c10::BFloat16"


def call(name, dims, n=0, us=1000, values=None, dtype=HALF, kernel="work"):
    args = {"Input Dims": dims, "Input type": [dtype if each else "Scalar" for each in dims]}
    args |= {"Concrete Inputs": values} if values else {}
    at = 100 + 1000 * n
    return [Event("operator", name, at - 20, 18, args=args), *launched(kernel, at, us, n + 1)]


def convolution(source, weights, stride, padding, transposed=False, groups=1, extra="[0]"):
    values = ["", "", "", stride, padding, "[1]", str(transposed), extra, str(groups)]
    return {"name": "aten::convolution", "dims": [source, weights, *[[]] * 7], "values": values}


BACKWARD = ["", "", "", "[0]", "[1, 1]", "[1, 1]", "[1, 1]", "False", "[0, 0]", "1", "[False, True, False]"]
# The table, the call, its FLOPs, and the elements that it moves.
WORK = [
    (
        "convolutions",
        convolution([8, 3, 224, 224], [64, 3, 7, 7], "[2, 2]", "[3, 3]"),
        2 * 8 * 64 * 112 * 112 * 3 * 49,
        8 * 3 * 224 * 224 + 64 * 3 * 49 + 8 * 64 * 112 * 112,
    ),
    (
        "convolutions",
        convolution([2, 16, 100], [16, 1, 5], "[1]", "[2]", groups=16),
        2 * 2 * 16 * 100 * 5,
        2 * 3200 + 80,
    ),
    (
        "convolutions",
        convolution([1, 8, 10, 10], [8, 4, 3, 3], "[2]", "[1]", transposed=True, extra="[1]"),
        2 * 100 * 8 * 4 * 9,
        800 + 288 + 4 * 20 * 20,
    ),
    (
        "convolutions",
        {
            "name": "aten::convolution_backward",
            "dims": [[2, 6, 5, 5], [2, 4, 5, 5], [6, 4, 3, 3], *[[]] * 8],
            "values": BACKWARD,
        },
        2 * 2 * 25 * 216,
        300 + 200 + 216,
    ),
    (
        "attention",
        {
            "name": "aten::_scaled_dot_product_flash_attention",
            "dims": [[2, 8, 128, 64], [2, 2, 128, 64], [2, 2, 128, 64], [], []],
            "values": ["", "", "", "0.", "True"],
        },
        2 * 2 * 8 * 128 * 128 * 64,
        2 * 2 * 10 * 128 * 64,
    ),
    ("gemms", {"name": "aten::addmm", "dims": [[7], [3, 5], [5, 7]]}, 210, 7 + 15 + 35 + 21),
    ("norms", {"name": "aten::native_layer_norm", "dims": [[64, 512], [], [512]]}, None, 2 * 64 * 512),
    ("elementwise", {"name": "aten::add", "dims": [[64, 1], [512], []]}, None, 64 + 512 + 64 * 512),
    ("elementwise", {"name": "aten::mul", "dims": [[64, 512], []]}, None, 2 * 64 * 512),
]


@pytest.mark.parametrize(("table", "made", "flops", "elements"), WORK)
def test_the_work_follows_from_the_shapes(tmp_path, table, made, flops, elements):
    (row,) = wavescope.open(write_torch(tmp_path / "a.json", call(**made))).trace(table).to_dicts()
    assert (row["flops"], row["bytes"]) == (flops, 2 * elements)
    assert row["gb_s"] == pytest.approx(2 * elements / 1e6)


def test_odd_shapes_cost_only_their_own_rates(tmp_path):
    odd = [
        [[2], [3]],
        [["a", 2], [2, 2]],
        [[-2, -2], [-2, 2]],
        [[2**62, 2**62], [2**62, 2]],
        [[0, 2], [2, 2]],
    ]
    events = [e for n, dims in enumerate([*odd, [[4, 2], [2, 8]]]) for e in call("aten::mm", dims, n)]
    assert wavescope.open(write_torch(tmp_path / "a.json", events)).trace("gemms")["flops"].to_list() == [128]


def test_work_counts_for_the_outermost_operator_with_a_rate(tmp_path):
    inner = Event("operator", "aten::clamp_min", 85, 10, args=call("", [[9]])[0].args)
    path = write_torch(tmp_path / "a.json", [*call("aten::relu", [[9]]), inner])
    assert wavescope.open(path).trace("elementwise")["operator"].to_list() == ["aten::relu"]


@pytest.mark.slow
def test_tf32_has_its_own_peak_and_a_beaten_peak_is_doubted(tmp_path):
    square = {"name": "aten::mm", "dims": [[8192, 8192]] * 2, "us": 3500, "dtype": "float"}
    events = call(**square, kernel="Cijk_Ailk_Bljk_S_MX_B") + call(**square, n=4, kernel="unheard_of")
    path = write_torch(tmp_path / "a.json", events)
    plain, narrow = sorted(report(path)["run"][0]["gemms"], key=lambda row: row["peak"])
    least_ns = 2 * 8192**3 / 653.7e3
    assert narrow["pct_of_peak"] == pytest.approx(100 * least_ns / 3.5e6, rel=1e-3) and not narrow["doubt"]
    assert narrow["saving_ns"] == pytest.approx(3.5e6 - (least_ns / 0.8 + 3000), rel=1e-3)
    assert plain["saving_ns"] == 0
    assert "peak is in doubt" in cli("report", path, "--view", "run").stdout


def attention(values):
    return [
        *call("aten::bmm", [[16, 512, 64], [16, 64, 512]], 0),
        *call("aten::mul", [[2, 8, 512, 512], []], 1),
        *call("aten::_softmax", [[2, 8, 512, 512], [], []], 2),
        *call("aten::bmm", values, 3),
    ]


@pytest.mark.slow
def test_unfused_attention_is_found_by_name_or_likely_by_shape(tmp_path):
    def found(events):
        run = report(write_torch(tmp_path / "a.json", events))["run"][0]
        return [each for each in run["findings"] if each["rule"] == "unfused-attention"]

    by_hand = attention([[16, 512, 512], [16, 512, 64]])
    (likely,) = found(by_hand)
    (sure,) = found([Event("operator", "aten::_scaled_dot_product_attention_math", 1, 4000), *by_hand])
    assert likely["doubts"] and not sure["doubts"]
    assert likely["evidence"][0]["value"] == sure["evidence"][0]["value"] == pytest.approx(50)
    assert not found(attention([[16, 512, 64], [16, 64, 64]]))
