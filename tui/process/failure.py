"""One message for a failure that is not the input's fault."""

import os
import traceback
from pathlib import Path

from wavescope.tui.process import limits

OLD_CPU = (
    "This CPU lacks instructions, such as AVX2, that the usual build of polars needs. "
    "Install the old-cpu extra: pip install 'polars[rtcompat]' adds it to this environment."
)
# Python 3.11 takes a short write of a .pyc for a whole one, and never writes the file again.
CUT_BYTECODE = (
    "Python's bytecode in this installation is cut short, as after a full disk or quota. "
    "Make room, then delete its __pycache__ folders or install again."
)


def explain(error: BaseException) -> tuple[str, int]:
    """The message and the exit status."""
    if os.environ.get("WAVESCOPE_TRACEBACK"):
        traceback.print_exception(error)
    symptom = f"{type(error).__name__}: {error}"
    if limits.OLD_CPU_WARNING in symptom:
        return OLD_CPU, 2
    if symptom == "EOFError: marshal data too short":
        return CUT_BYTECODE, 2
    if message := limits.explain_shortage(symptom):
        return message, 2
    frames = traceback.extract_tb(error.__traceback__)
    place = f" in {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    advice = limits.memory_hint() or " This is a bug; WAVESCOPE_TRACEBACK=1 shows the details to report."
    return f"Stopped by an unexpected error{place} ({symptom.splitlines()[0][:200]}).{advice}", 70
