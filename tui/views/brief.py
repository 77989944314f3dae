"""The brief: one kernel in under 3 KB of Markdown, for a colleague or a coding agent."""

import shlex

from msgspec.structs import replace
from rich.text import Text

from wavescope.metrics.analysis.notices import report_notices
from wavescope.metrics.analysis.triage.gain import gains
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.analysis.triage.verdict import Verdict
from wavescope.metrics.model.rerun import flag_words
from wavescope.metrics.model.selection import LARGEST_ID
from wavescope.metrics.names.symbols import printable
from wavescope.tui.render import numbers, verdicts
from wavescope.tui.render.gains import gain_sentence, gain_times
from wavescope.tui.render.layout import ALWAYS, squeeze
from wavescope.tui.render.page import (
    Block,
    Command,
    Figure,
    Heading,
    Page,
    Picture,
    Prose,
    as_markdown,
)
from wavescope.tui.render.system import title_parts
from wavescope.tui.views.subject import Subject
from wavescope.tui.views.summary import deciding_blocks, launch_facts
from wavescope.tui.views.summary.gemm import gemm_blocks
from wavescope.tui.views.summary.why import change_blocks, headline, hottest_lines

MOST_BYTES = 3000
LONGEST_TITLE, LONGEST_NAME, SHORTEST_NAME, LONGEST_PLACE, HOT_LINES = 80, 1200, 200, 100, 5
# What goes first when the brief is too long.
NOTES, SHARES, WARNINGS, LINES, FINDINGS = 1, 2, 3, 4, 5
LEFT_OUT = "Some detail is left out. The command below shows all."


def brief(subject: Subject) -> str:
    return as_markdown(brief_page(subject))


def brief_page(subject: Subject) -> Page:
    """To fit, a very long name is cut first. Then the least important blocks go, the last first."""
    kernel = subject.timed_kernel()
    blocks, ending = _body(subject), _reopening(subject)

    def page(name_width: int, note: str = "") -> Page:
        name = Picture([Text(squeeze(printable(kernel.name), name_width))])
        return Page(squeeze(kernel.label, LONGEST_TITLE), [name, *blocks, Prose(note), *ending])

    def fits(page: Page) -> bool:
        return len(as_markdown(page).encode()) < MOST_BYTES

    for width in (LONGEST_NAME, SHORTEST_NAME):
        if fits(whole := page(width)):
            return whole
    for block in sorted(
        (each for each in reversed(blocks) if each.keep < ALWAYS), key=lambda each: each.keep
    ):
        blocks.remove(block)
        if fits(page(SHORTEST_NAME, LEFT_OUT)):
            break
    return page(SHORTEST_NAME, LEFT_OUT)


def _body(subject: Subject) -> list[Block]:
    profile, kernel = subject.profile, subject.timed_kernel()
    verdict = triage(subject.evaluator, subject.scope)[subject.kernel]
    gain = gains(subject.evaluator, subject.scope)[subject.kernel]
    time = f"{numbers.duration(kernel.total_ns)} in all" if kernel.total_ns else "not recorded"
    all_shapes = replace(subject.scope.of_kernels(), shape=())
    whole = sum(each.total_ns or 0 for each in profile.kernels_in(all_shapes))
    share = (
        f"{numbers.percent(100 * kernel.total_ns / whole)} of the kernels' time" if kernel.total_ns else ""
    )
    rate = numbers.amount(verdict.roofline.gflops, "GFLOP/s") if verdict.roofline else ""
    notices = report_notices(subject.evaluator, subject.selection)
    return [
        Figure("GPU", title_parts(profile)[1]),
        Figure("Time", ", ".join(filter(None, [time, share, rate, subject.scope.describe()]))),
        Figure("Launch", ", ".join(filter(None, launch_facts(subject, verdict).parts))),
        *gemm_blocks(subject, verdict.occupancy, LONGEST_TITLE),
        *_comparison(subject),
        Heading("Cause"),
        *headline(verdict),
        *(Figure(each.metric.name, verdicts.evidence_value(each)) for each in verdict.cause.steady.evidence),
        *_shares(verdict),
        Heading("What to change"),
        *_fixes(subject, verdict),
        Prose(f"{gain_sentence(gain)} {gain_times(gain)}".strip()),
        *_lines(subject),
        *(Prose(f"Warning, {notice.code}: {notice.message}", keep=WARNINGS) for notice in notices),
    ]


def _comparison(subject: Subject) -> list[Block]:
    if not subject.comparison:
        return []
    blocks: list[Block] = [Heading("Against the baseline"), *change_blocks(subject)]
    if base := subject.baseline():
        was = triage(base.evaluator, base.scope)[base.kernel].cause
        blocks.append(Prose(f"The baseline's limit: {verdicts.cause_text(was)}."))
    return blocks


def _shares(verdict: Verdict) -> list[Block]:
    busy = {title: verdict.gauges.get(key) for title, key in verdict.book.gauges.items()}
    busiest_first = sorted(
        ((t, pct) for t, pct in busy.items() if pct is not None), key=lambda each: -each[1]
    )
    lists = {"Where time goes": list((verdict.account or {}).items()), "How busy": busiest_first}
    return [
        Figure(title, ", ".join(f"{name} {numbers.percent(pct)}" for name, pct in shares), keep=SHARES)
        for title, shares in lists.items()
        if shares
    ]


def _fixes(subject: Subject, verdict: Verdict) -> list[Block]:
    cause = verdict.cause
    blocks: list[Block] = []
    if cause.command:
        script = shlex.join(["wavescope", "report", *_arguments(subject), "--view", "plan"])
        blocks += [Prose(f"{cause.advice}. This prints the script:"), Command(script)]
    elif not verdict.explaining:
        blocks.append(Prose(cause.advice))
    blocks += deciding_blocks(cause)
    for place, finding in enumerate(verdict.findings):
        evidence = (f"{each.metric.name} {verdicts.evidence_value(each)}" for each in finding.evidence)
        facts = ", ".join(filter(None, [verdicts.stake_text(finding), *evidence]))
        keep = FINDINGS if finding.severity == "warn" else NOTES
        title = f"{finding.title} ({facts})" if facts else finding.title
        blocks.append(Figure(title, verdicts.advice(finding), keep=keep if place else ALWAYS))
    return blocks


def _lines(subject: Subject) -> list[Block]:
    """Only their places: a brief is passed on, so it holds no source text."""
    lines = hottest_lines(subject, HOT_LINES)
    figures = [
        Figure(numbers.percent(pct), squeeze(place, LONGEST_PLACE), keep=LINES if at else ALWAYS)
        for at, (pct, place) in enumerate(lines)
    ]
    return [Heading("Hottest lines"), *figures] if lines else []


def _reopening(subject: Subject) -> list[Block]:
    scope, command = subject.scope, shlex.join(["wavescope", *_arguments(subject), *_baseline_flags(subject)])
    is_wider = scope.shape or (scope.within and not scope.within.flags)
    caveat = f"It opens more calls than this brief covers ({scope.describe()})." if is_wider else ""
    return [Heading("Open it again"), Command(command), Prose(caveat)]


def _arguments(subject: Subject) -> list[str]:
    """Those that select the same calls. Paths are absolute, so that a command works in any folder."""
    profile, scope = subject.profile, subject.scope
    words = [str(profile.path.absolute()) if profile.files else "--demo", *profile.flags]
    words += [word for path in profile.added for word in ("--with", str(path.absolute()))]
    chosen = {
        "-k": [subject.kernel],
        "-d": [f">={low}" if high == LARGEST_ID else f"{low}-{high}" for low, high in scope.dispatches],
        "--gpu-id": scope.gpus,
        "--rank": scope.ranks,
        "--skip-first": scope.skip_first,
    }
    return [*words, *flag_words(chosen), *(scope.within.flags if scope.within else ())]


def _baseline_flags(subject: Subject) -> list[str]:
    """No flag names a baseline within the same profile."""
    base = subject.baseline()
    if not base or not base.profile.files or base.profile.path == subject.profile.path:
        return []
    is_renamed = base.timed_kernel().name != subject.timed_kernel().name
    pair = ["--pair", str(base.kernel), str(subject.kernel)] if is_renamed else []
    return ["--baseline", str(base.profile.path.absolute()), *pair]
