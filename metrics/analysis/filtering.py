"""The kernel filter: parts of names, and conditions such as `l2.hit_rate < 50` or `cause = hbm`."""

import operator
import re
from collections.abc import Callable, Iterable
from typing import Any

from wavescope.arch.catalogue.causes import causebook
from wavescope.arch.errors import InputError, suggest
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.metrics.evaluate.adhoc import find_metric
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.profile import Kernel, Profile, finite
from wavescope.metrics.model.selection import Selection

_CONDITION = re.compile(
    r"(?<!\S)(?P<name>[\w.\[\]]+)(?P<space>\s*)(?P<test><=|>=|!=|==?|<|>)\s*"
    r"(?P<value>[^\s,]*(?:,\d[^\s,]*)?(?:\s+(?:[nuµm]?s|%)(?!\S))?),?"
)
_NUMBER = re.compile(r"(-?\d*[.,]?\d+(?:e[+-]?\d+)?)\s*(\S*)", re.IGNORECASE)
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"=": operator.eq, "==": operator.eq, "!=": operator.ne},
}
_SCALES = {"": 1, "%": 1, "k": 1e3, "M": 1e6, "G": 1e9}
_TIME_SCALES = {"ns": 1, "us": 1e3, "µs": 1e3, "ms": 1e6, "s": 1e9}
# name: (field of Kernel, whether it is a time)
_FIELDS = {"total": "total_ns", "mean": "mean_ns", "calls": "dispatches", "share": "pct"}
_VERDICTS: dict[str, Callable[[Verdict], list[str]]] = {
    "cause": lambda verdict: [verdict.cause.id],
    "bound": lambda verdict: [verdict.bound.unit],
    "finding": lambda verdict: [finding.rule for finding in verdict.findings],
}


def filter_kernels(evaluator: Evaluator, scope: Selection, kernels: list[Kernel], text: str) -> list[Kernel]:
    """The kernels that meet every condition and hold every other word. Unknown values meet no condition."""

    def applied(condition: re.Match[str]) -> str:
        nonlocal kernels
        test = _test(evaluator, scope, condition)
        kernels = list(filter(test, kernels)) if test else kernels
        return "" if test else condition[0]

    rest = _CONDITION.sub(applied, text)
    words = [word for word in rest.casefold().split() if word != "and" or rest == text]
    return [
        k for k in kernels if all(word in k.label.casefold() or word in k.name.casefold() for word in words)
    ]


def names_no_kernel(profile: Profile, text: str) -> bool:
    """Whether the text is only words, and no kernel's name holds them all."""
    words = text.casefold().split()
    names = (f"{kernel.label} {kernel.name}".casefold() for kernel in profile.kernels)
    return not _CONDITION.search(text) and not any(all(word in name for word in words) for name in names)


def _test(
    evaluator: Evaluator, scope: Selection, condition: re.Match[str]
) -> Callable[[Kernel], bool] | None:
    """None for what is rather a part of a name, such as `gemm<128`."""
    name, value, compare = condition["name"].lower(), condition["value"], _TESTS[condition["test"]]
    profile = evaluator.profile
    if name in _VERDICTS:
        verdicts, catalogue = triage(evaluator, scope), profile.catalogue
        choices: dict[str, Iterable[str]] = {
            "cause": causebook(catalogue.arch).causes,
            "bound": [*catalogue.rulebook.units, "latency", "unknown"],
            "finding": catalogue.rules,
        }
        wanted = _complete(value.lower(), choices[name])

        def has(kernel: Kernel) -> bool:
            return wanted.isdisjoint(_VERDICTS[name](verdicts[kernel.number])) == (condition["test"] == "!=")

        return has
    metric = find_metric(profile, condition["name"])
    looks_like_a_name = condition["test"] == "<" and not condition["space"] and not _NUMBER.fullmatch(value)
    if name in _FIELDS and not looks_like_a_name:
        values = {
            kernel.number: getattr(kernel, _FIELDS[name]) for kernel in profile.kernels_in(scope.of_kernels())
        }
        is_time = _FIELDS[name].endswith("_ns")
    elif metric:
        values = dict(evaluator.by_group([metric], scope.of_kernels(), ["kernel"]).rows())
        is_time = metric.unit == "ns"
    elif condition["space"] or ("." in name and condition["test"] != "<"):
        hint = suggest(name, [*_FIELDS, *_VERDICTS, *profile.catalogue.metrics, *profile.counters])
        raise InputError(f"There is no metric {condition['name']}.{hint}")
    else:
        return None
    limit = _limit(value, is_time)
    return lambda kernel: finite(values[kernel.number]) is not None and compare(values[kernel.number], limit)


def _complete(start: str, choices: Iterable[str]) -> set[str]:
    if found := {choice for choice in choices if choice.startswith(start)}:
        return {start} if start in found else found
    raise InputError(f"{start!r} is none of {', '.join(choices)}.")


def _limit(text: str, is_time: bool) -> float:
    number, scales = _NUMBER.fullmatch(text), _TIME_SCALES if is_time else _SCALES
    if number and re.search(r"[1-9]\d{0,2},\d{3}$", number[1]):
        raise InputError(f"The comma in {number[1]} could mark decimals or thousands: write it without.")
    if not number or number[2] not in scales:
        example = "a time with its unit, such as 20us or 1.5ms" if is_time else "a number, such as 50 or 2.5k"
        raise InputError(f"A condition ends in {example}.")
    return float(number[1].replace(",", ".")) * scales[number[2]]
