"""Polars aborts when memory runs out, and no handler can catch that. Under limits, a parent watches."""

import ctypes
import os
import resource
import signal
import sys
import termios
from contextlib import suppress
from typing import NoReturn

from wavescope.arch.errors import InputError
from wavescope.tui.process import lifetime, limits, terminal

_FAULTS = (signal.SIGABRT, signal.SIGSEGV, signal.SIGBUS)
_PR_SET_PDEATHSIG = 1


def watch(full_screen: bool) -> None:
    """Returns in the child, which does the work."""
    modes = termios.tcgetattr(0) if full_screen else None
    child_stderr, native_stderr = os.pipe()
    try:
        child = os.fork()
    except OSError as error:
        raise InputError(limits.out_of_threads()) from error
    if child:
        os.close(native_stderr)
        _wait(child, child_stderr, modes)
    os.close(child_stderr)
    if prctl := getattr(ctypes.CDLL(None), "prctl", None):
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if callable(signal.getsignal(signal.SIGINT)):
        signal.signal(signal.SIGINT, _interrupt_once)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Python keeps the real stderr. What Rust says as it fails goes to the parent.
    real = os.fdopen(os.dup(2), "w", buffering=1, encoding=sys.stderr.encoding, errors=sys.stderr.errors)
    sys.stderr = sys.__stderr__ = real  # type: ignore[misc]
    os.dup2(native_stderr, 2)
    os.close(native_stderr)


def _interrupt_once(*_: object) -> NoReturn:
    """Ctrl-C arrives twice, from the terminal and from the parent. The second must not cut the clean-up."""
    signal.signal(signal.SIGINT, lambda *_: None)
    lifetime.interrupt()


def _wait(child: int, child_stderr: int, modes: terminal.Modes | None) -> NoReturn:
    def pass_on(number: int, _: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(child, number)

    for number in terminal.ENDINGS:
        signal.signal(number, pass_on)
    lifetime.release_stdout()
    messages, cause = "", None
    while piece := os.read(child_stderr, 2**16):
        messages += piece.decode(errors="replace")
        # After a panic in one of its threads, polars may wait for that thread forever.
        if "panicked" in messages and (cause := limits.explain_shortage(messages)):
            os.kill(child, signal.SIGKILL)
            break
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if cause or -status in _FAULTS:
        name = signal.strsignal(-status) if status < 0 else ""
        fault = f"Stopped by a fault ({name}).{limits.memory_hint()}"
        cause = cause or limits.explain_shortage(messages) or fault
    with suppress(OSError, termios.error):
        if modes and status < 0:
            terminal.restore(modes)
        # A child that ended by itself has said why.
        if cause and status < 0:
            erase_line = "\r\x1b[K" if sys.stderr.isatty() else ""
            print(f"{erase_line}wavescope:", cause, file=sys.stderr)
            status = 2
        elif not cause and not limits.explain_shortage(messages):
            sys.stderr.write(messages)
        sys.stderr.flush()
    os._exit(status if status >= 0 else 128 - status)
