"""Long work says how far it has come. Whoever listens may stop it by raising Cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_stage: ContextVar[str | Callable[[], str]] = ContextVar("stage", default="")


class Cancelled(BaseException):
    """Not an Exception, so that no reader takes it for a damaged file."""


def advance(step: str, done: float = 0, total: float = 0) -> None:
    if listener := _listener.get():
        name = _stage.get()
        name = name() if callable(name) else name
        listener(name or (f"{step}: {min(done / total, 1):.0%}" if total else step))


@contextmanager
def stage(name: str | Callable[[], str]) -> Iterator[None]:
    """Steps within it go by this name, unless it lies within another stage."""
    token = _stage.set(_stage.get() or name)
    try:
        if name:
            advance("")
        yield
    finally:
        _stage.reset(token)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
