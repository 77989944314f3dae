"""What tuning could give, in words: for a kernel, in the list and for the run."""

import math

from rich.text import Text

from wavescope.metrics.analysis.triage.floor import Gain
from wavescope.tui.render import numbers
from wavescope.tui.render.layout import FAINT
from wavescope.tui.render.page import Prose
from wavescope.tui.render.table import Table
from wavescope.tui.render.tables import DOUBT, ESTIMATE

# A run's saving is not known more closely than this many points.
RUN_STEP = 5
RUN_KEEP = 4


def _about(ratio: float) -> str:
    return f"{ratio:.{1 if ratio < 9.95 else 0}f}×"


def _at_most(ratio: float) -> str:
    """A ceiling is rounded up, so that it stays one."""
    return _about(math.ceil(10 * ratio) / 10 if ratio < 9.9 else math.ceil(ratio))


def gain_sentence(gain: Gain) -> str:
    if not (gain.speedup and gain.max_speedup):
        moved = (
            f" ({ESTIMATE * gain.nominal}{numbers.amount(gain.bytes, 'bytes')} a call)" if gain.bytes else ""
        )
        return f"No figure for the gain: {gain.reason}{moved}."
    if not gain.worthwhile:
        return f"Little left for this work: at most {_at_most(gain.max_speedup)} faster."
    figures = f"about {_about(gain.speedup)} faster, at most {_at_most(gain.max_speedup)}"
    return f"If tuned: {figures}, for the same arithmetic and bytes.{_if_packed(gain)}"


def _if_packed(gain: Gain) -> str:
    if not gain.packed_speedup:
        return ""
    return f" If its FMAs are packed (v_pk_fma), which no counter shows, about {_about(gain.packed_speedup)}."


def gain_times(gain: Gain) -> str:
    if not gain.floor_ns:
        return ""
    target, floor = numbers.duration(gain.target_ns), numbers.duration(gain.floor_ns)
    return f"A call's target is {target} and its floor {floor}, by a model fitted to other kernels."


def gain_cell(gain: Gain) -> Text:
    if gain.speedup and gain.worthwhile:
        return Text((DOUBT if gain.packed_speedup else ESTIMATE) + _about(gain.speedup))
    return Text("little" if gain.speedup else numbers.UNKNOWN, FAINT)


def saving_cell(ns: float) -> str:
    return ESTIMATE + numbers.duration(float(f"{ns:.2g}")) if ns else ""


def run_saving(kernels: Table) -> Prose:
    """Of all the kernels in a list of several, shown or not."""
    frame = kernels.frame
    if frame.height < 2 or "saving_ns" not in frame.columns:
        return Prose("")
    total = float(frame["total_ns"].sum())
    points = RUN_STEP * round(100 * float(frame["saving_ns"].sum()) / total / RUN_STEP)
    text = f"Tuning could save {f'about {points}' if points else f'under {RUN_STEP}'}% of this time."
    if apart := frame.filter(frame["saving_ns"].is_null())["total_ns"].to_list():
        share = numbers.percent(100 * sum(filter(None, apart)) / total)
        text += f" No figure for {numbers.counted(len(apart), 'kernel')} with {share}."
    return Prose(text, FAINT, keep=RUN_KEEP)
