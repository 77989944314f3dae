"""One call's sizes, FLOPs and bytes, from its recorded shapes and the patterns of `traces/rates.yaml`."""

import math
import re
from itertools import zip_longest
from typing import Any

import msgspec
import polars as pl

from wavescope.arch.catalogue.traces import Form, Rated, catalogue_of, trace_spec
from wavescope.arch.formula import names, parse
from wavescope.metrics.evaluate import graph
from wavescope.metrics.evaluate.sheet import Sheet

SHAPE = ("name", "dims", "types", "inputs")
_TEXTS = ("dtype", "pipe", "input", "other")


def work_of(shapes: pl.DataFrame, kind: Rated) -> pl.DataFrame:
    """Adds dtype, pipe, shape, flops, bytes and the sizes. Impossible shapes are dropped."""
    parts = []
    for form in kind.forms:
        if (own := shapes.filter(pl.col("name").is_in(form.operators))).height:
            parts.append(own.hstack(_of_form(own, kind, form)))
    if not parts:
        parts = [shapes.clear().hstack(_of_form(shapes.clear(), kind, kind.forms[0]))]
    counted = ("flops", "bytes") if "flops" in kind.formulas else ("bytes",)
    return pl.concat(parts).filter(pl.col(name) > 0 for name in counted)


def _of_form(shapes: pl.DataFrame, kind: Rated, form: Form) -> pl.DataFrame:
    formulas = form.formulas | kind.formulas
    texts = (*kind.defaults.values(), *formulas.values(), *kind.shape.values())
    used = {name for text in texts for name in names(parse(text))} | {"flops", *kind.sizes, *kind.defaults}
    # Each distinct shape is a line of JSON with its own number of inputs.
    rows = [_sizes(form, *row) for row in shapes.select(SHAPE[1:]).iter_rows()]
    frame = pl.DataFrame(rows, dict.fromkeys(_TEXTS, pl.String) | dict.fromkeys(used, pl.Float64))
    frame = frame.with_columns(
        frame[each.name].fill_null(each) for each in _worked_out(frame, kind.defaults, in_turn=False)
    )
    frame = frame.with_columns(_worked_out(frame, formulas | kind.shape, in_turn=True))
    values = frame.with_columns(pl.exclude(_TEXTS).cast(pl.Int64, strict=False))
    parts = (pl.when(values[part] != 0).then(_filled(part)) for part in kind.shape)
    shape = pl.concat_str(parts, ignore_nulls=True)
    return values.select("dtype", "pipe", *kind.sizes, "flops", "bytes", shape=shape)


def _worked_out(frame: pl.DataFrame, formulas: dict[str, str], in_turn: bool) -> pl.DataFrame:
    """`in_turn`, a formula may name those before it."""
    sheet, nodes = Sheet(catalogue_of({}), {}, ()), {}
    sheet.define({name: graph.Column(name) for name in frame.columns if name not in _TEXTS})
    for name, text in formulas.items():
        nodes[name] = graph.number(sheet.text(text).node)
        if in_turn:
            sheet.define({name: nodes[name]})
    return graph.Calculation(frame).frame(nodes)


def _filled(text: str) -> pl.Expr:
    pieces = re.split(r"\{(\w+)\}", text)
    return pl.concat_str(pl.col(piece) if at % 2 else pl.lit(piece) for at, piece in enumerate(pieces))


def _sizes(form: Form, dims: str, types: str, inputs: str | None) -> dict[str, Any]:
    """Empty if the inputs do not fit the patterns, as when a tensor is nested or sparse."""
    found: dict[str, Any] = {}
    try:
        all_dims, all_types, arguments = (msgspec.json.decode(text or "[]") for text in (dims, types, inputs))
        tensors: list[tuple[list[int], str, int, str]] = []
        for at, pattern in form.inputs.items():
            if pattern.startswith("="):
                values = msgspec.json.decode(arguments[at].lower())
                found |= _named(pattern[1:], values if isinstance(values, list) else [values])
            else:
                found |= _named(pattern, own := msgspec.convert(all_dims[at], list[int]))
                # A number among the operands is not read from memory.
                if own or not tensors:
                    tensors.append((own, all_types[at], *_type(all_types[at])))
        axes = zip_longest(*(reversed(own) for own, *_ in tensors), fillvalue=1)
        found |= {
            "size": tensors[0][2],
            "read": sum(math.prod(own) * size for own, _, size, _ in tensors),
            "elements": math.prod(map(max, axes)),
            "widest": max(size for _, _, size, _ in tensors),
        }
        found = {name: float(value) for name, value in found.items()}
    except (msgspec.DecodeError, LookupError, TypeError, ValueError, AttributeError, OverflowError):
        return {}
    texts = ("×".join(map(str, own)) or "1" for own, *_ in tensors)
    return found | dict(zip(_TEXTS, (tensors[0][1], tensors[0][3], *texts), strict=False))


def _type(name: str) -> tuple[int, str]:
    return [found for start, found in trace_spec().types.items() if name.startswith(start)][0]  # noqa: RUF015


def _named(pattern: str, values: list[int]) -> dict[str, int]:
    words = pattern.split()
    if min(values, default=0) < 0:
        raise ValueError(pattern)
    for at, word in enumerate(words):
        if word.startswith("*") and (count := len(values) - len(words) + 1) >= 0:
            values = [*values[:at], math.prod(values[at : at + count]), *values[at + count :]]
    words = [word for at, word in enumerate(words) if at < len(values) or not word.endswith("?")]
    return dict(zip((word.strip("*?") for word in words), values, strict=True))
