"""Turns YAML from outside the package into values, within limits."""

from collections import Counter
from typing import Any

import yaml
from yaml.composer import Composer

MAX_NESTING = 30
MAX_MERGED = 200
_MERGE = "tag:yaml.org,2002:merge"


def parse(source: bytes, loose: bool = False) -> Any:
    """A `loose` file is another program's, and may have aliases and repeated keys."""
    return yaml.load(source, _LooseLoader if loose else _Loader)


def reads_as_text(unquoted: str) -> bool:
    loader: Any = yaml.CSafeLoader("")
    return bool(loader.resolve(yaml.ScalarNode, unquoted, (True, False)) == loader.DEFAULT_SCALAR_TAG)


class _Loader(Composer, yaml.CSafeLoader):
    """Python's composer stands in for that of C, which cannot be guarded and crashes on deep nesting."""

    loose = False

    def __init__(self, source: bytes) -> None:
        yaml.CSafeLoader.__init__(self, source)
        self.anchors = {}
        self.depth = 0

    def get_single_node(self: Any) -> Any:
        """Empty documents, as after a closing ---, do not count."""
        found = None
        while self.check_node():
            start, node = self.peek_event().start_mark, self.get_node()
            if node.tag == "tag:yaml.org,2002:null":
                continue
            if found:
                raise _refusal("a second document follows this ---. Join the two, or use two files", start)
            found = node
        return found

    def compose_node(self: Any, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if isinstance(event, yaml.AliasEvent):
            if not self.loose:
                raise _refusal("aliases are not supported", event.start_mark)
            if event.anchor not in self.anchors:
                raise _refusal(f"no anchor &{event.anchor} comes before this alias", event.start_mark)
            return self.anchors[self.get_event().anchor]
        if self.depth == MAX_NESTING and isinstance(event, yaml.CollectionStartEvent):
            raise _refusal(f"entries are nested more than {MAX_NESTING} deep", event.start_mark)
        if event.tag and isinstance(event, yaml.ScalarEvent):
            event.implicit = (not event.style, True)
        # Tags, such as the compiler's !str, are ignored. An anchor counts from the end of its entry,
        # so that nothing can contain itself.
        anchor, event.anchor, event.tag = event.anchor, None, None
        self.depth += 1
        node = Composer.compose_node(self, parent, index)
        self.depth -= 1
        if anchor:
            self.anchors[anchor] = node
        if isinstance(node, yaml.MappingNode):
            self._check_and_merge(node)
        return node

    def _check_and_merge(self: Any, node: Any) -> None:
        """Merging innermost first keeps a chain of merges from growing without bound."""
        merged = [value for key, value in node.value if key.tag == _MERGE]
        others = [
            each for one in merged for each in (one.value if isinstance(one, yaml.SequenceNode) else [one])
        ]
        mappings = all(isinstance(other, yaml.MappingNode) for other in others)
        if not mappings or sum(len(other.value) for other in others) > MAX_MERGED:
            raise _refusal(f"<< takes mappings with at most {MAX_MERGED} keys in all", node.end_mark)
        self.flatten_mapping(node)
        keys = [self.construct_object(key) for key, _ in node.value]
        entries = dict(zip(keys, node.value, strict=True))
        if len(entries) < len(keys) and not self.loose:
            repeated = Counter(keys).most_common(1)[0][0]
            raise _refusal(f"the key {repeated} is repeated in the mapping that ends here", node.end_mark)
        node.value = list(entries.values())


class _LooseLoader(_Loader):
    loose = True


# As a value, << is only text.
_LooseLoader.add_constructor(_MERGE, lambda loader, node: "<<")


def _refusal(problem: str, mark: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
