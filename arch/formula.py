"""The formula language: Python's expression syntax, parsed and checked but never run."""

import ast
import math
from collections.abc import Iterator
from functools import lru_cache

from wavescope.arch.errors import InputError, suggest

MAX_LENGTH = 4000
MAX_DEPTH = 100
# Once a formula's names are written out: its operations, its depth, and the names within one another.
# A few lines of YAML could ask for billions of operations.
MAX_SIZE = 20_000
MAX_FULL_DEPTH = 250
MAX_CHAIN = 40
# A named formula with this many operations is worked out once, and counts as one wherever it is named.
LEAST_SHARED = 24

# The least and the most arguments that each function takes.
FUNCTIONS = {
    "min": (2, 16),
    "max": (2, 16),
    "largest": (2, 16),
    "least": (2, 16),
    "first": (2, 16),
    "rest": (2, 2),
    "round_up": (2, 2),
    "over_time": (1, 1),
    "known": (1, 1),
    "surely": (1, 1),
    "abs": (1, 1),
    "ceil": (1, 1),
    "floor": (1, 1),
    "channel_sum": (1, 1),
    "channel_mean": (1, 1),
    "channel_max": (1, 1),
}
# Those of rocprof-compute's panel files. Most of them aggregate over dispatches.
PANEL_FUNCTIONS = {
    **dict.fromkeys(("AVG", "SUM", "MEDIAN", "STD", "TO_INT"), (1, 1)),
    **dict.fromkeys(("QUANTILE", "MOD", "POW", "NOISE_CLAMP"), (2, 2)),
    **dict.fromkeys(("MIN", "MAX"), (1, 16)),
    "ROUND": (1, 2),
}
CHANNEL = "ch"
SYSINFO_PREFIX = "sysinfo."
RAW_PREFIX = "counter."
# What every dispatch has besides its counters.
DISPATCH_COLUMNS = {
    "ns": "durations",
    "grid_size": "grid sizes",
    "workgroup_size": "workgroup sizes",
    "lds_bytes": "LDS sizes",
    "scratch_bytes": "scratch sizes",
    "vgprs": "VGPR counts",
    "agprs": "AGPR counts",
    "sgprs": "SGPR counts",
    "wave_lanes": "wave sizes",
    "cu_mode": "workgroup modes",
}
# The choices of -n. Each family says what they divide by.
NORMALIZATIONS = ("per_kernel", "per_wave", "per_cycle", "per_second")


@lru_cache(maxsize=4096)
def parse(text: str) -> ast.expr:
    """Return the checked syntax tree. Dotted keys become plain names."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula has {len(text)} characters; the limit is {MAX_LENGTH}")
    try:
        tree = ast.parse(" ".join(text.split()), mode="eval").body
    except SyntaxError as error:
        raise InputError(f"the formula {text[:80]!r} is not valid: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError(f"the formula {text[:80]!r} is not valid or is nested too deeply") from None
    return _check(tree, 0)


def _check(node: ast.expr, depth: int) -> ast.expr:
    if depth > MAX_DEPTH:
        raise InputError(f"the formula is nested more than {MAX_DEPTH} deep: name some of its parts")
    depth += 1
    match node:
        case ast.Name():
            pass
        case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div()):
            node.left, node.right = _check(node.left, depth), _check(node.right, depth)
        case ast.Constant(value=int() | float() as number) if abs(number) < 1e300 and not math.isnan(number):
            pass
        case ast.Attribute(value=ast.Name(id=prefix)):
            return ast.Name(f"{prefix}.{node.attr}")
        case ast.Subscript(slice=ast.Name(id="ch") | ast.Constant(value=int())):
            node.value = _check(node.value, depth)
            if not isinstance(node.value, ast.Name):
                raise InputError(f"only a name can take a channel, not {ast.unparse(node.value)[:60]}")
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            if not (counts := FUNCTIONS.get(name) or PANEL_FUNCTIONS.get(name)):
                hint = suggest(name, PANEL_FUNCTIONS if name.isupper() else FUNCTIONS)
                raise InputError(f"formulas have no function {name}.{hint}")
            least, most = counts
            if not least <= len(node.args) <= most:
                count = least if least == most else f"{least} to {most}"
                raise InputError(f"{name}() takes {count} argument(s), not {len(node.args)}")
            node.args = [_check(argument, depth) for argument in node.args]
        case ast.UnaryOp(op=ast.USub() | ast.Not()):
            node.operand = _check(node.operand, depth)
        case ast.BoolOp():
            node.values = [_check(value, depth) for value in node.values]
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() | ast.Eq() | ast.NotEq()]):
            node.left, node.comparators = _check(node.left, depth), [_check(node.comparators[0], depth)]
        case ast.IfExp():
            node.test, node.body = _check(node.test, depth), _check(node.body, depth)
            node.orelse = _check(node.orelse, depth)
        case _:
            raise InputError(
                "formulas hold only numbers, names, + - * /, single comparisons, and, or, not, if-else "
                "and calls of the built-in functions"
            )
    return node


def operands(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp():
            return [node.left, node.right]
        case ast.Call():
            return node.args
        case ast.UnaryOp():
            return [node.operand]
        case ast.BoolOp():
            return node.values
        case ast.Compare():
            return [node.left, *node.comparators]
        case ast.IfExp():
            return [node.test, node.body, node.orelse]
    return []


def names(node: ast.expr, fallbacks: bool = True) -> Iterator[str]:
    """The names that a formula uses, channels included (`TCC_HIT[ch]`), in reading order."""
    match node:
        case ast.Name():
            yield node.id
        case ast.Subscript():
            yield ast.unparse(node)
        case ast.Call(func=ast.Name(id="first")) if not fallbacks:
            yield from names(node.args[0], fallbacks)
        case _:
            for operand in operands(node):
                yield from names(operand, fallbacks)


def only_in_panels(function: str) -> InputError:
    hint = suggest(function, FUNCTIONS) or " Write the formula for one dispatch."
    return InputError(f"{function}() belongs to rocprof-compute's panel files.{hint}")


def is_counter(name: str) -> bool:
    """Counters start with a capital; quantities, facts and metric keys do not."""
    return name[0].isupper() or name.startswith(RAW_PREFIX)
