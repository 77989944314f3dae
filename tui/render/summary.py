"""The first answer about a kernel."""

from rich.text import Text

from wavescope.arch.catalogue import Row
from wavescope.metrics.contents import raw_metric
from wavescope.metrics.evaluation import Evaluator
from wavescope.metrics.profile import Kernel
from wavescope.metrics.selection import Selection
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import FAINT, joined
from wavescope.tui.render.tables import metric_table


def timing_parts(kernel: Kernel) -> list[str]:
    calls = numbers.counted(kernel.dispatches, "call")
    if kernel.mean_ns is None:
        return [calls, "no durations"]
    spread = f" ± {numbers.duration(kernel.std_ns)}" if kernel.std_ns else ""
    return [f"{calls} of {numbers.duration(kernel.mean_ns)}{spread}"]


def launch_parts(shape: dict[str, int | None], shapes: int) -> list[str]:
    grid, workgroup = shape["grid_size"], shape["workgroup_size"]
    registers = (f"{shape[name]} {name[:-1].upper()}" for name in ("vgprs", "agprs", "sgprs") if shape[name])
    return [
        f"{numbers.counted(-(-grid // workgroup), 'workgroup')} of {workgroup}" if grid and workgroup else "",
        *registers,
        f"LDS {numbers.amount(shape['lds_bytes'], 'bytes')}" if shape["lds_bytes"] else "",
        f"scratch {numbers.amount(shape['scratch_bytes'], 'bytes')}" if shape["scratch_bytes"] else "",
        f"the costliest of {shapes} shapes" if shapes > 1 else "",
    ]


def key_rows(evaluator: Evaluator, selection: Selection, limit: int) -> list[Row]:
    """The first block's rows that have something to say; on a chip without any, its raw counters."""
    catalogue = evaluator.profile.catalogue
    blocks = catalogue.blocks[:1] if catalogue.sets else []
    rows = [row for block in blocks for table in block.tables for row in table.rows]
    results = evaluator.values((row.metric for row in rows), selection)
    telling = [row for row, result in zip(rows, results, strict=True) if result.value]
    raw = [Row(None, raw_metric(name)) for name in evaluator.profile.counters if "[" not in name]
    return (telling if len(telling) > 2 else [*telling, *raw])[:limit]


def summary(evaluator: Evaluator, kernel: Kernel, selection: Selection, width: int) -> list[Text]:
    shapes = evaluator.profile.shapes(selection)
    lines = joined(
        [*timing_parts(kernel), *launch_parts(shapes.row(0, named=True), shapes.height)], width, FAINT
    )
    if rows := key_rows(evaluator, selection, 8):
        results = evaluator.values((row.metric for row in rows), selection)
        lines += [Text(), *metric_table(rows, {r.metric.key: r for r in results}, width)[1:]]
    return lines
