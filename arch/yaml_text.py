"""Turns YAML text into values, quickly and within limits."""

from collections import Counter
from functools import cache
from typing import Any

import yaml

# The C loader is ten times faster, which decides the start-up time.
LOADER = yaml.CSafeLoader
_SCALARS = LOADER("")
MAX_NESTING = 30
MAX_MERGED = 200


def parse(source: bytes, loose: bool = False, aliases: bool = False) -> Any:
    """A faster `yaml.load` for files without tags. A `loose` file may have aliases and repeated keys."""
    aliases |= loose
    nested: list[tuple[str | None, list[Any]]] = [(None, [])]
    anchors: dict[str | None, Any] = {}
    second: yaml.Event | None = None
    for event in iter(LOADER(source).get_event, None):
        if isinstance(event, yaml.ScalarEvent):
            anchor, text = event.anchor, event.value
            value: Any = text if event.style or (aliases and text == "<<") else _read_plain_scalar(text)
        elif isinstance(event, yaml.CollectionStartEvent):
            nested.append((event.anchor, []))
            if len(nested) > MAX_NESTING:
                raise _refusal(f"entries are nested more than {MAX_NESTING} deep", event)
            continue
        elif isinstance(event, yaml.SequenceEndEvent):
            anchor, value = nested.pop()
        elif isinstance(event, yaml.MappingEndEvent):
            anchor, items = nested.pop()
            value = dict(zip(keys := items[::2], items[1::2], strict=True))
            if len(value) < len(keys) and not loose:
                repeated = Counter(keys).most_common(1)[0][0]
                raise _refusal(f"the key {repeated} is repeated in the mapping that ends here", event)
            value = _merge(value, event) if aliases and "<<" in value else value
        elif isinstance(event, yaml.AliasEvent):
            if not aliases:
                raise _refusal("aliases are not supported", event)
            if event.anchor not in anchors:
                raise _refusal(f"no anchor &{event.anchor} comes before this alias", event)
            anchor, value = None, anchors[event.anchor]
        else:
            second = event if isinstance(event, yaml.DocumentStartEvent) else second
            continue
        if len(nested) == 1 and nested[0][1] and value is not None:
            raise _refusal(
                "a second document follows this ---. Join the two, or use two files", second or event
            )
        anchors[anchor] = value
        if len(nested) > 1 or value is not None:
            nested[-1][1].append(value)
    return next(iter(nested[0][1]), None)


def _merge(own: dict[Any, Any], event: yaml.Event) -> dict[Any, Any]:
    others = own.pop("<<")
    others = others if isinstance(others, list) else [others]
    if not all(isinstance(other, dict) for other in others) or sum(map(len, others)) > MAX_MERGED:
        raise _refusal(f"<< takes mappings with at most {MAX_MERGED} keys in all", event)
    return {key: value for other in (*reversed(others), own) for key, value in other.items()}


def _refusal(problem: str, event: yaml.Event) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]


def _tag(text: str) -> str:
    return str(_SCALARS.resolve(yaml.ScalarNode, text, (True, False)))  # type: ignore[no-untyped-call]


def reads_as_text(unquoted: str) -> bool:
    return _tag(unquoted) == _SCALARS.DEFAULT_SCALAR_TAG


@cache
def _read_plain_scalar(text: str) -> Any:
    return text if reads_as_text(text) else _SCALARS.construct_object(yaml.ScalarNode(_tag(text), text))
