"""The first answer about a kernel: its bound, its findings and its launch."""

import shlex
from collections.abc import Mapping

from rich.text import Text

from wavescope.arch.catalogue import Row
from wavescope.arch.rules import rulebook
from wavescope.metrics.contents import raw_metric
from wavescope.metrics.profile import Kernel
from wavescope.metrics.samples import has_samples
from wavescope.metrics.spread import stragglers
from wavescope.metrics.triage.judge import triage
from wavescope.metrics.triage.occupancy import LIMITERS
from wavescope.metrics.triage.verdict import Verdict
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.layout import ACCENT, ALERT, FAINT, STRONG, Page, PageBuilder, joined, wrap
from wavescope.tui.render.pictures import Subject
from wavescope.tui.render.pictures.spread import place_name
from wavescope.tui.render.tables import metric_table

TEXT_WIDTH = 100
FINDING_WIDTH = 64
MOST_KEY_ROWS = 12
PLAN_OFFER = "L plans a run that collects them"


def timing_parts(kernel: Kernel) -> list[str]:
    calls = numbers.counted(kernel.dispatches, "call")
    if kernel.mean_ns is None:
        return [calls, "no durations"]
    spread = f" ± {numbers.duration(kernel.std_ns)}" if kernel.std_ns else ""
    return [f"{calls} of {numbers.duration(kernel.mean_ns)}{spread}"]


def launch_parts(shape: Mapping[str, int | None], shapes: int = 1) -> list[str]:
    grid, workgroup = shape["grid_size"], shape["workgroup_size"]
    registers = (f"{shape[name]} {name[:-1].upper()}" for name in ("vgprs", "agprs", "sgprs") if shape[name])
    return [
        f"{numbers.counted(-(-grid // workgroup), 'workgroup')} of {workgroup}" if grid and workgroup else "",
        *registers,
        f"LDS {numbers.amount(shape['lds_bytes'], 'bytes')}" if shape["lds_bytes"] else "",
        f"scratch {numbers.amount(shape['scratch_bytes'], 'bytes')}" if shape["scratch_bytes"] else "",
        f"the costliest of {shapes} shapes" if shapes > 1 else "",
    ]


def launch_lines(subject: Subject, verdict: Verdict, width: int) -> list[Text]:
    shapes = subject.profile.shapes(subject.selection)
    parts = [*timing_parts(subject.timed_kernel()), *launch_parts(shapes.row(0, named=True), shapes.height)]
    if fit := verdict.occupancy:
        limiter = f" ({LIMITERS[fit.limiter]})" if fit.limiter in LIMITERS else ""
        parts.append(f"occupancy {numbers.percent(fit.pct)}{limiter}")
    return joined(parts, width, FAINT)


def straggler_lines(subject: Subject, width: int) -> list[Text]:
    slow = stragglers(subject.profile, subject.selection).get(subject.kernel)
    if slow is None:
        return []
    place = place_name(subject.profile, slow.rank, slow.gpu)
    return wrap(f"Straggler: {place} takes {numbers.factor(slow.ratio)} the median time", width, ALERT, "! ")


def gemm_lines(subject: Subject, verdict: Verdict, width: int) -> list[Text]:
    if not subject.profile.kernels[subject.kernel].name.startswith(("Cijk_", "Custom_Cijk_", "Xgemm")):
        return []
    from wavescope.tui.render import gemm

    return gemm.gemm_lines(subject, verdict.occupancy, width)


def key_rows(subject: Subject, limit: int) -> list[Row]:
    """For a kernel without a bound: the first block's rows that have a value, or else raw counters."""
    profile = subject.profile
    blocks = profile.catalogue.blocks[:1] if profile.catalogue.stock else []
    rows = [row for block in blocks for table in block.tables for row in table.rows]
    results = subject.evaluator.values((row.metric for row in rows), subject.selection)
    telling = [row for row, result in zip(rows, results, strict=True) if result.value]
    raw = [Row(None, raw_metric(name)) for name in profile.counters if "[" not in name]
    return (telling if len(telling) > 2 else [*telling, *raw])[:limit]


def key_lines(subject: Subject, rows: list[Row], width: int) -> list[Text]:
    results = subject.evaluator.values((row.metric for row in rows), subject.selection)
    return metric_table(rows, {result.metric.key: result for result in results}, width)[1:]


def _measured(verdict: Verdict) -> bool:
    return any(share is not None for share in verdict.bound.busy.values())


def summary_page(subject: Subject, width: int, height: int) -> Page:
    """In a small pane the findings come before the explanations. Enter follows any row with a target."""
    verdict = triage(subject.evaluator, subject.scope)[subject.kernel]
    bound, catalogue, text_width = verdict.bound, subject.profile.catalogue, min(width, TEXT_WIDTH)
    headline, consequence = verdicts.bound_sentences(bound)
    roomy = height > 20
    page = PageBuilder(spaced=roomy)
    unit = rulebook().units.get(bound.unit)
    shown = catalogue.metrics.get(unit.share if unit else "hbm.utilization")
    page.add(wrap(headline, width, STRONG), shown)
    if comparison := subject.comparison:
        from wavescope.tui.render import changes

        page.add(changes.kernel_change(comparison, subject.kernel, width), "changes")
        pair = comparison.by_new_rank.get(subject.kernel)
        page.add(changes.verdict_changes(comparison, pair, width) if pair else []).gap()
    explained = roomy or bound.pct is None or not verdict.findings
    page.add(wrap(consequence, text_width) if explained else [])
    if bound.collect and bound.pct is None:
        page.add([Text(PLAN_OFFER, ACCENT)], "plan")
    if _measured(verdict):
        page.gap().add(verdicts.busy_bars(bound, text_width))
    page.add(wrap(f"{bound.reason}.", text_width, FAINT) if bound.reason and bound.pct is not None else [])
    page.gap().add(straggler_lines(subject, width), "spread")
    # Someone who gave --tuning is looking for its answer; otherwise a tile is a detail of the launch.
    gemm, asked = gemm_lines(subject, verdict, text_width), "tuning" in subject.choices
    page.gap().add(gemm if asked else [])
    for finding in verdict.findings:
        page.gap().add([verdicts.finding_line(finding, min(width, FINDING_WIDTH))])
        for evidence in finding.evidence:
            page.add([verdicts.evidence_line(evidence, min(width, FINDING_WIDTH))], evidence.metric)
        page.add(wrap(verdicts.advice(finding), text_width, indent="  "))
    page.gap(always=True).add([] if asked else gemm)
    page.gap(always=asked or not gemm).add(
        launch_lines(subject, verdict, text_width), verdict.occupancy and "occupancy"
    )
    page.add([Text("P shows its PC samples", ACCENT)] if has_samples(subject.profile) else [], "samples")
    if (bound.pct is None or roomy) and (rows := key_rows(subject, MOST_KEY_ROWS)):
        page.gap(always=True)
        for row, drawn in zip(rows, key_lines(subject, rows, width), strict=True):
            page.add([drawn], row.metric)
    return page.build(subject.timed_kernel().label)


def summary_lines(subject: Subject, width: int, advised: int) -> list[Text]:
    """The same, packed for print. The first `advised` findings come with their evidence and advice."""
    verdict = triage(subject.evaluator, subject.scope)[subject.kernel]
    bound = verdict.bound
    headline, consequence = verdicts.bound_sentences(bound)
    follows = consequence if bound.pct is None or not verdict.findings else ""
    caveat = f"({bound.reason}.)" if bound.reason and bound.pct is not None else ""
    lines = wrap(" ".join(filter(None, [f"{headline}.", follows, caveat])), width)
    lines[0].stylize(STRONG, 0, len(headline))
    if bound.collect and bound.pct is None and subject.profile.files:
        path = shlex.quote(str(subject.profile.path))
        lines += wrap(f"To collect them: wavescope plan --missing-from {path} -b 90.1", width)
    lines += verdicts.busy_bars(bound, min(width, 89)) if _measured(verdict) else []
    if bound.pct is None and (rows := key_rows(subject, 2 * advised)):
        lines += key_lines(subject, rows, width)
    lines += straggler_lines(subject, width)
    lines += wrap("It has PC samples: see --view samples.", width, FAINT) * (
        advised > 1 and has_samples(subject.profile)
    )
    for number, finding in enumerate(verdict.findings):
        lines.append(
            Text.assemble(verdicts.mark(finding), (f"{finding.title} {verdicts.gain(finding)}", STRONG))
        )
        if number < advised:
            facts = (f"{each.metric.name} {verdicts.evidence_value(each)}" for each in finding.evidence)
            lines += [Text.assemble("  ", row) for row in joined(facts, width - 2)]
            lines += wrap(verdicts.advice(finding), width, indent="  ")
    return [*lines, *gemm_lines(subject, verdict, width), *launch_lines(subject, verdict, width)]
