"""A kernel's floor and target, as nodes of the verdicts' graph."""

import msgspec

from wavescope.arch.catalogue.gains import gainbook
from wavescope.metrics.analysis.rule_query import Row
from wavescope.metrics.evaluate import graph
from wavescope.metrics.evaluate.sheet import Sheet
from wavescope.metrics.model.profile import finite


class Gain(msgspec.Struct, frozen=True):
    """For one call, without outlier calls. It has either the three times or a reason."""

    ns: float | None = None
    floor_ns: float | None = None
    target_ns: float | None = None
    reason: str | None = None
    worthwhile: bool = False  # whether the estimate exceeds the method's error
    bytes: float | None = None  # where only moving fewer of them could help
    nominal: bool = False  # whether those bytes rest on nominal request sizes
    packed_target_ns: float | None = None  # the target if its FMAs are packed, where that is clearly higher

    @property
    def speedup(self) -> float | None:
        return self.ns / self.target_ns if self.ns and self.target_ns else None

    @property
    def max_speedup(self) -> float | None:
        return self.ns / self.floor_ns if self.ns and self.floor_ns else None

    @property
    def packed_speedup(self) -> float | None:
        return self.ns / self.packed_target_ns if self.ns and self.packed_target_ns else None

    def saving_ns(self, calls: int) -> float | None:
        if not (self.ns and self.target_ns):
            return None
        return calls * (self.ns - self.target_ns) if self.worthwhile else 0.0

    def record(self) -> dict[str, float | str | None]:
        fields = ("floor_ns", "target_ns", "reason", "speedup", "max_speedup", "packed_speedup")
        return {name: getattr(self, name) for name in fields}


class FloorQuery:
    """`share` is the floor over the time, where a floor is given. `gain` reads one row of `outputs`."""

    def __init__(self, sheet: Sheet) -> None:
        self._book = book = gainbook(sheet.catalogue.arch)
        for name, rule in sheet.catalogue.rules.items():
            holds = graph.surely(graph.holds(sheet.text(rule.when).node))
            sheet.define({f"finding.{name.replace('-', '_')}": holds})
        constants = ("efficiency", "launch_ns", "least_speedup")
        sheet.define({f"gain.{name}": graph.as_node(float(getattr(book, name))) for name in constants})
        nodes = {}
        for name, text in book.formulas.items():
            nodes[name] = sheet.text(text).node
            sheet.define({name: nodes[name]})
        self.columns = frozenset().union(*(sheet.text(text).columns for text in book.formulas.values()))
        declined = graph.coalesce(
            graph.when(graph.holds(sheet.text(each.when).node), float(at))
            for at, each in enumerate(book.declines)
        )
        ns, floor = sheet.text("ns").node, nodes.get("gain.floor", graph.NULL)
        self.share = graph.when(~graph.known(declined), graph.quotient(floor, ns))
        self._nominal = {each.bytes for each in book.declines if sheet.text(each.bytes).nominal}
        self.outputs = {
            "gain.ns": ns,
            "gain.floor": floor,
            "gain.target": nodes.get("gain.target", graph.NULL),
            "gain.packed_target": nodes.get("gain.packed_target", graph.NULL),
            "gain.declined": declined,
            **{f"gain.bytes:{each.bytes}": sheet.text(each.bytes).node for each in book.declines},
        }

    def gain(self, row: Row) -> Gain:
        if row["gain.declined"] is not None:
            decline = self._book.declines[int(row["gain.declined"])]
            moved = finite(row[f"gain.bytes:{decline.bytes}"])
            return Gain(reason=decline.reason, bytes=moved, nominal=decline.bytes in self._nominal)
        ns, floor, target = (finite(row[f"gain.{name}"]) for name in ("ns", "floor", "target"))
        if not (ns and floor and target):
            return Gain(reason="its counters or durations have no values here")
        least, packed = self._book.least_speedup, finite(row["gain.packed_target"])
        packed = packed if packed and packed / target >= least else None
        return Gain(ns, floor, target, worthwhile=ns / target >= least, packed_target_ns=packed)
