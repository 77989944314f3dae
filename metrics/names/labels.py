"""Short, unique labels for kernels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from wavescope.metrics.names.conventions import SHORT_TOKENS, compact, conventional_label
from wavescope.metrics.names.demangling import demangle
from wavescope.metrics.names.symbols import (
    printable,
    signature,
    split_arguments,
)

VISIBLE = 30  # what a narrow screen shows
AIM = 40
LIMIT = 60
MOST_TOKENS = 4
LONGEST_ARGUMENTS = 400  # beyond this, template arguments are not worth compacting

# A qualified name is one token, so that twins stay aligned when their namespaces differ in depth.
_CPP_TOKEN = re.compile(r"#?\w+(?:::\w+)*\**")
_PLAIN_TOKEN = re.compile(r"[^\W_]+")


def labels(names: Sequence[str]) -> list[str]:
    """A printable label for each name. It depends on the other names, but not on their order."""
    full = [demangle(name) for name in names]
    drafts = []
    templates: dict[str, dict[int, list[str]]] = defaultdict(dict)
    for index, name in enumerate(full):
        parts = signature(name)
        label = conventional_label(parts)
        if label is None:
            label = _function_label(parts.function) or name.strip() or "(unnamed)"
            if 0 < len(parts.arguments) <= LONGEST_ARGUMENTS:
                templates[label][index] = split_arguments(compact(parts.arguments))
        drafts.append(label)
    for function, instances in templates.items():
        for index, label in zip(instances, _with_arguments(function, list(instances.values())), strict=True):
            drafts[index] = label
    drafts = [_shorten(printable(draft), LIMIT) for draft in drafts]
    for twins in _collisions(drafts):
        for index, tokens in zip(twins, _differences([full[index] for index in twins]), strict=True):
            if suffix := _shorten(" ".join(SHORT_TOKENS.get(token, token) for token in tokens), VISIBLE):
                drafts[index] = f"{_shorten(drafts[index], min(AIM, LIMIT - len(suffix) - 1))} {suffix}"
    return _add_numbers(drafts, names)


def _function_label(function: str) -> str:
    """The function with as many of its innermost namespaces as leave it visible."""
    path = function.split("::")
    label = path.pop()
    while path and len(path[-1]) + len(label) + 2 <= VISIBLE and path[-1] not in ("native", "detail", "Impl"):
        label = f"{path.pop()}::{label}"
    return label


def _with_arguments(function: str, instances: list[list[str]]) -> list[str]:
    """Label the instances of one template: with all arguments if they fit, else with those that differ."""
    whole = [f"{function}<{','.join(arguments)}>" for arguments in instances]
    if max(map(len, whole)) <= (VISIBLE if len(instances) > 1 else AIM):
        return whole
    varies = [len(set(column)) > 1 for column in zip_longest(*instances)]
    if not any(varies):
        varies[:1] = [True]
    result = []
    for arguments in instances:
        shown = ",".join(each if differs else "…" for each, differs in zip(arguments, varies, strict=False))
        result.append(f"{function}<{re.sub('…(?:,…)+', '…', shown)}>")
    return [label if len(label) <= AIM else function for label in result]


def _differences(names: list[str]) -> list[list[str]]:
    """For each name, the first tokens that set it apart from the others."""
    tokens = [_tokens(name) for name in names]
    chosen: list[list[str]] = [[] for _ in names]
    groups = [list(range(len(names)))]
    for _ in range(MOST_TOKENS):
        unsettled = []
        for group in groups:
            columns = zip_longest(*(tokens[index] for index in group), fillvalue="")
            column = next((column for column in columns if len(set(column)) > 1), None)
            if column is not None:
                for index, token in zip(group, _drop_qualifiers(column), strict=True):
                    chosen[index] += [token] if token else []
                unsettled += [[group[place] for place in places] for places in _collisions(column)]
        groups = unsettled
    return chosen


def _drop_qualifiers(tokens: Sequence[str]) -> list[str]:
    """Of each qualified name, the innermost part that still tells them all apart."""
    paths = [token.split("::")[::-1] for token in tokens]
    distinct = len(set(tokens))
    for parts in zip_longest(*paths, fillvalue=""):
        if len(set(parts)) == distinct:
            return list(parts)
    return ["::".join(path[1::-1]) for path in paths]


def _tokens(name: str) -> list[str]:
    if "(" not in name and "<" not in name:
        return _PLAIN_TOKEN.findall(name)
    return _CPP_TOKEN.findall(name.replace("(anonymous namespace)::", "").removeprefix("void "))


def _collisions(texts: Iterable[str]) -> list[list[int]]:
    places = defaultdict(list)
    for index, text in enumerate(texts):
        places[text].append(index)
    return [group for group in places.values() if len(group) > 1]


def _add_numbers(drafts: list[str], names: Sequence[str]) -> list[str]:
    taken = set(drafts)
    for twins in _collisions(drafts):
        stem, number = _shorten(drafts[twins[0]], LIMIT - 6), 2
        for index in sorted(twins, key=names.__getitem__)[1:]:
            while f"{stem} #{number}" in taken:
                number += 1
            drafts[index] = f"{stem} #{number}"
            taken.add(drafts[index])
    return drafts


def _shorten(text: str, width: int) -> str:
    """Cut from the middle: generated names tend to end in what is particular to them."""
    tail = width // 4
    return text if len(text) <= width else f"{text[: width - tail - 1]}…{text[-tail:]}"
