"""Whether text is written in ASCII or in UTF-8."""

import codecs
import io
import os
import sys
from collections.abc import Callable
from functools import partial

from wavescope.tui.process import lifetime
from wavescope.tui.process.glyphs import to_ascii, to_escaped

_STAND_INS, _ESCAPES = "wavescope.stand-ins", "wavescope.escapes"


def ascii_by_default() -> bool:
    if chosen := os.environ.get("WAVESCOPE_ASCII", "").strip().lower():
        return chosen not in ("0", "no", "false", "off")
    if "utf" not in sys.stdout.encoding.lower():
        return True
    return bool(sys.flags.utf8_mode) and b"utf" not in _named_locale().lower()


def _named_locale() -> bytes:
    """Python takes the C locale for UTF-8 and rewrites LC_CTYPE, so this reads the variables as they came.

    A locale that is named but not installed, as often over SSH, still tells what the terminal shows.
    """
    given = lifetime.given_environment or os.environb
    return given.get(b"LC_ALL") or given.get(b"LC_CTYPE") or given.get(b"LANG", b"")


def _replace(convert: Callable[[str], str], error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return convert(error.object[error.start : error.end]), error.end


def set_streams(plain: bool) -> None:
    codecs.register_error(_STAND_INS, partial(_replace, to_ascii))
    codecs.register_error(_ESCAPES, partial(_replace, to_escaped))
    for stream, errors in ((sys.stdout, _STAND_INS), (sys.stderr, _ESCAPES)):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="ascii" if plain else "utf-8", errors=errors)
