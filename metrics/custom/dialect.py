"""Rewrites a formula of rocprof-compute's in our names. Its aggregates stay as they are."""

import ast
import re

from wavescope.arch import formula
from wavescope.arch.devices.sysinfo import IN_GHZ, NUMERIC_FACTS, canonical_record
from wavescope.arch.errors import InputError

_OF_SYSINFO = {
    **{column: f"({fact} * 1000)" if fact in IN_GHZ else fact for fact, column in NUMERIC_FACTS.items()},
    "l2_banks": "first(l2_channels / xcds, sysinfo.l2_banks)",
    "simd_per_cu": "first(sysinfo.simd_per_cu, simds)",
}
_NAMES = {
    "None": "unknown",
    "$denom": "norm",
    "$hbmBandwidth": "hbm_peak",
    "$kernelBusyCycles": "ROUND(AVG(ns * ghz), 0)",
    "$numActiveCUs": "(AVG(SQ_BUSY_CU_CYCLES) / AVG(GRBM_GUI_ACTIVE / xcds))",
    **{f"$GRBM_{event}_PER_XCD": f"(GRBM_{event} / xcds)" for event in ("GUI_ACTIVE", "COUNT", "SPI_BUSY")},
    # The launch, as today's releases and as Omniperf 1 spell it.
    **dict.fromkeys(("Grid_Size", "grd"), "grid_size"),
    **dict.fromkeys(("Workgroup_Size", "wgr"), "workgroup_size"),
    **dict.fromkeys(("LDS_Per_Workgroup", "lds"), "lds_bytes"),
    **dict.fromkeys(("Scratch_Per_Workitem", "scr"), "scratch_bytes"),
    **dict.fromkeys(("Arch_VGPR", "arch_vgpr", "vgpr"), "vgprs"),
    **dict.fromkeys(("Accum_VGPR", "accum_vgpr"), "agprs"),
    **dict.fromkeys(("SGPR", "sgpr"), "sgprs"),
}
_WORD = re.compile(r"(?<![\w.])\$?[A-Za-z_]\w*")
# Only where no tighter operator could claim one of the two.
_DURATION = re.compile(
    r"((?:^|[(,+]) ?)(?:End_Timestamp ?- ?Start_Timestamp|EndNs ?- ?BeginNs)(?= ?(?:$|[-+),]))"
)
_TIMESTAMPS = ("End_Timestamp", "Start_Timestamp", "EndNs", "BeginNs")
_RARE_SYNTAX = re.compile(r"CONCAT|\*\*|//|[%&|]|(?:^|[-+*/(,]) ?\+")


def translate(text: str, level: str | None) -> str:
    """`level` is the row's `coll_level`. Raises InputError for what has no counterpart."""
    if len(text) > 2 * formula.MAX_LENGTH:
        raise InputError(f"the formula has {len(text)} characters; the limit is {formula.MAX_LENGTH}")

    def ours(match: re.Match[str]) -> str:
        word = match[0]
        if word in _NAMES:
            return _NAMES[word]
        if word[0] == "$":
            column = next(iter(canonical_record({word[1:]: ""})))
            return _OF_SYSINFO.get(column) or formula.SYSINFO_PREFIX + word[1:]
        if word in _TIMESTAMPS:
            raise InputError("timestamps are known only as (End_Timestamp - Start_Timestamp)")
        return f"{level}_ACCUM" if level and word == "SQ_ACCUM_PREV_HIRES" else word

    text = _WORD.sub(ours, _DURATION.sub(r"\1ns", " ".join(text.split())))
    if _RARE_SYNTAX.search(text):
        try:
            return ast.unparse(_Plainer().visit(ast.parse(text, mode="eval")))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass  # The parser of formulas says what is wrong.
    return text


class _Plainer(ast.NodeTransformer):
    """Puts Python's other operators in terms that formulas have."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        match node.op:
            case ast.Pow() | ast.Mod():
                return ast.Call(ast.Name(type(node.op).__name__.upper()), [node.left, node.right], [])
            case ast.FloorDiv():
                return ast.Call(ast.Name("floor"), [ast.BinOp(node.left, ast.Div(), node.right)], [])
            case ast.BitAnd() | ast.BitOr():
                both = isinstance(node.op, ast.BitAnd)
                return ast.BoolOp(ast.And() if both else ast.Or(), [node.left, node.right])
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return node.operand if isinstance(node.op, ast.UAdd) else node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        """CONCAT makes a label such as 96/104, of which the first number is the value."""
        self.generic_visit(node)
        if not (isinstance(node.func, ast.Name) and node.func.id == "CONCAT"):
            return node
        numbers = (a for a in node.args if not (isinstance(a, ast.Constant) and isinstance(a.value, str)))
        return next(numbers, node)
