"""The printed forms of a comparison."""

import polars as pl
from rich.text import Text

from wavescope.metrics.compare.changes import MetricChange
from wavescope.metrics.compare.comparison import Pair
from wavescope.metrics.compare.diff import Diff
from wavescope.metrics.compare.frames import code_frame, kernel_frame, metric_frame
from wavescope.metrics.export import flat
from wavescope.metrics.model.profile import Profile
from wavescope.tui.cli.printed.markdown import code_block
from wavescope.tui.cli.printed.report import section
from wavescope.tui.render import changes, numbers, tabular
from wavescope.tui.render.layout import FAINT, STRONG, wrap
from wavescope.tui.render.system import notice_lines, profile_name
from wavescope.tui.views.changes import moved_metrics

LISTED_KERNELS = 10
LISTED_METRICS = 6


def _title(diff: Diff) -> str:
    base, new = diff.comparison.base.profile, diff.comparison.new.profile

    def full_name(profile: Profile) -> str:
        name = str(profile.path) if profile_name(base) == profile_name(new) else profile_name(profile)
        return name + (
            f" ({profile.device.model or 'unknown device'})" if base.device.model != new.device.model else ""
        )

    if base is new:
        return profile_name(new)
    return f"{full_name(base)} → {full_name(new)}"


def _longest_pairs(diff: Diff, limit: int | None) -> list[Pair]:
    """Those with the most time on either side, so that a removed hot kernel is not lost at the end."""

    def time(pair: Pair) -> float:
        return max(kernel.total_ns or 0 for kernel in (pair.base, pair.new) if kernel)

    return sorted(diff.pairs, key=time, reverse=True)[: limit or LISTED_KERNELS]


def _leading(diff: Diff) -> list[Pair]:
    """The kernels on both sides: first those that changed, by what that did to the run."""

    def effect(pair: Pair) -> float:
        changed = pair.time.verdict in ("better", "worse")
        return abs(pair.time.difference or 0) * pair.kernel.dispatches if changed else 0

    return sorted((pair for pair in diff.pairs if pair.base and pair.new), key=effect, reverse=True)


def _details(diff: Diff, tables: bool) -> list[tuple[str, Pair | None, list[MetricChange]]]:
    """The tables that were asked for, or else what moved in the named kernels or the leading one."""
    if tables:
        single = diff.pairs[0] if len(diff.pairs) == 1 else None
        over = single.kernel.label if single else f"{len(diff.pairs)} kernels together (-k picks one)"
        return [(over, single, diff.metrics)]
    both = _leading(diff)[: LISTED_KERNELS if diff.named else 1]
    return [
        (changes.pair_label(pair, 200), pair, moved_metrics(diff.comparison, pair)[:LISTED_METRICS])
        for pair in both
    ]


def _left_out(diff: Diff, shown: list[Pair]) -> str:
    listed = set(map(id, shown))
    rest = [pair.status for pair in diff.pairs if id(pair) not in listed]
    kinds = ", ".join(f"{rest.count(kind)} {kind}" for kind in ("worse", "added", "removed") if kind in rest)
    return f"… and {len(rest):,} more{f' ({kinds})' if kinds else ''}; --list-stats shows all" if rest else ""


def _run_lines(diff: Diff, width: int) -> list[Text]:
    from wavescope.tui.render.run import change_lines

    return change_lines(diff.run, width, LISTED_METRICS) if diff.run else []


def _code_lines(diff: Diff, width: int) -> list[Text]:
    traces, compiled = diff.code
    if not traces and not compiled:
        return []
    from wavescope.tui.render.code import compiled_change_lines, trace_change_lines

    lines = compiled_change_lines(compiled, diff.comparison.new.profile, width)
    for change in traces[:LISTED_KERNELS]:
        lines += [*section(f"Thread traces of {change.new.label}", width), *trace_change_lines(change, width)]
    return lines


def text_lines(diff: Diff, width: int, limit: int | None, tables: bool, details: bool) -> list[Text]:
    shown = _longest_pairs(diff, limit)
    lines, leading = wrap(_title(diff), width, STRONG), _leading(diff)[: int(details)]
    if diff.comparison.new.profile.only_code and any(diff.code):
        alone = [pair for pair in shown if not (pair.base and pair.new)]
        lines += [*_code_lines(diff, width), *(changes.pair_table(alone, width) if alone else [])]
        return [*lines, *notice_lines(diff.notices(), width)]
    lines += [*_run_lines(diff, width), Text()] if diff.run else []
    for first in leading:
        lines += section(changes.pair_label(first, 200), width) if diff.pairs[1:] else []
        lines += [*changes.why_lines(diff.comparison, first, width), Text()]
    if diff.comparison.base.profile is not diff.comparison.new.profile:
        lines += changes.change_sentence(diff.comparison.total(), "ns", width, "Time in all kernels: ")
    lines += [*changes.pair_table(shown, width), *wrap(_left_out(diff, shown), width, FAINT)]
    for title, pair, metrics in _details(diff, tables) if details else ():
        lines += section(title, width)
        lines += changes.why_lines(diff.comparison, pair, width) if pair and pair not in leading else []
        lines += changes.metric_change_table(metrics, width) if metrics else [Text("No metric moved.")]
    lines += _code_lines(diff, width)
    return [*lines, *wrap(changes.LEGEND, width, FAINT), *notice_lines(diff.notices(), width)]


def markdown(diff: Diff, limit: int | None, tables: bool, details: bool) -> str:
    shown, text = _longest_pairs(diff, limit), tabular.markdown_text
    kernels = [
        {
            "kernel": changes.pair_label(pair, 200),
            "base": numbers.duration(pair.time.base),
            "new": numbers.duration(pair.time.new),
            "change": changes.pair_cell(pair).plain.strip(),
            "spread": changes.spread_text(pair.time),
        }
        for pair in shown
    ]
    parts = [
        f"# {text(_title(diff))}\n",
        tabular.markdown(pl.DataFrame(kernels)),
        text(_left_out(diff, shown)),
    ]
    if any(diff.code):
        parts.append(code_block(_code_lines(diff, 100)))
    if diff.run:
        parts[1:1] = [code_block(_run_lines(diff, 100))]
    for title, pair, metrics in _details(diff, tables) if details else ():
        moves = changes.why_lines(diff.comparison, pair, 1000) if pair else []
        rows = [
            {
                "metric": each.metric.name,
                "base": numbers.amount(each.change.base, each.unit),
                "new": numbers.amount(each.change.new, each.unit),
                "change": changes.change_cell(each.change).plain.strip(),
                "spread": changes.spread_text(each.change),
            }
            for each in metrics
        ]
        parts += [f"## {text(title)}", "\n".join(f"- {text(row.plain.strip())}" for row in moves)]
        parts.append(tabular.markdown(pl.DataFrame(rows)) if rows else "No metric moved.")
    parts += [changes.LEGEND, *(f"> **{code}**: {text(message)}" for code, message in diff.notices())]
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def csv(diff: Diff) -> str:
    """One table: a row per kernel, with its mean time, then a row per metric and per figure of its code."""
    shared = ("change_pct", "spread_pct", "verdict")
    kernels = kernel_frame(diff).select(
        pl.lit("kernel").alias("kind"),
        pl.lit("kernel.time").alias("key"),
        pl.coalesce("new", "base").alias("name"),
        pl.lit("ns").alias("unit"),
        pl.col("base_ns").alias("base"),
        pl.col("new_ns").alias("new"),
        *shared,
    )
    metrics = metric_frame(diff).with_columns(kind=pl.lit("metric")).select(kernels.columns)
    return flat.csv(pl.concat([kernels, metrics, code_frame(diff)]))
