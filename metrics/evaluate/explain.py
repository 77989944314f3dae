"""Shows how a value came about: the formula as evaluated, and the value of each input."""

import ast
import copy

import msgspec

from wavescope.arch import formula
from wavescope.arch.catalogue.metrics import Metric
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection

MAX_INPUTS = 60


class Input(msgspec.Struct, frozen=True):
    depth: int  # a quantity's own inputs follow it, one deeper
    name: str
    definition: str | None
    value: float | None
    unavailable: str | None


class Explanation(msgspec.Struct, frozen=True):
    formula: str | None
    inputs: list[Input]


class _Chosen(ast.NodeTransformer):
    """Replaces each first() with the alternative that this profile uses."""

    def __init__(self, evaluator: Evaluator, channel: int | None) -> None:
        self.evaluator, self.channel = evaluator, channel

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and node.func.id == "first":
            chosen: ast.AST = self.visit(self.evaluator.compiler.chosen(node, self.channel))
            return chosen
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if self.channel is not None and isinstance(node.slice, ast.Name):
            node.slice = ast.Constant(self.channel)
        return node

    def tree(self, text: str) -> ast.expr:
        tree: ast.expr = self.visit(copy.deepcopy(formula.parse(text)))
        return tree


def explain(evaluator: Evaluator, metric: Metric, selection: Selection) -> Explanation:
    if metric.formula is None or metric.key.startswith(formula.RAW_PREFIX):
        return Explanation(None, [])
    catalogue, chosen = evaluator.profile.catalogue, _Chosen(evaluator, metric.channel)
    found: dict[str, tuple[int, str | None]] = {}

    def walk(tree: ast.expr, depth: int) -> None:
        for name in formula.names(tree):
            trivial = name == "norm" and evaluator.normalization == "per_kernel"
            trivial |= bool(metric.panel) and name == "unknown"
            if name in found or trivial or len(found) >= MAX_INPUTS:
                continue
            text = catalogue.definition(name) if catalogue.defines(name) else None
            text = catalogue.normalizations[evaluator.normalization] if name == "norm" else text
            inner = chosen.tree(text) if text else None
            found[name] = depth, ast.unparse(inner) if inner and not isinstance(inner, ast.Constant) else None
            if inner:
                walk(inner, depth + 1)

    top = chosen.tree(metric.formula)
    walk(top, 0)
    # Inside channel_sum() and its like, a name stands for all of the channels.
    texts = [f"channel_sum({name})" if name.endswith("[ch]") else name for name in found]
    like = {"channel": metric.channel, "by_shape": metric.by_shape, "steady": metric.steady}
    parts = (msgspec.structs.replace(Metric(f"={text} {like}", text, text), **like) for text in texts)
    results = evaluator.values(parts, selection)
    inputs = [
        Input(depth, name, definition, result.value, result.unavailable)
        for (name, (depth, definition)), result in zip(found.items(), results, strict=True)
    ]
    return Explanation(ast.unparse(top), inputs)
