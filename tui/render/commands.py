"""Shell commands that can be pasted, however narrow the terminal."""

import re
import shlex

from rich.cells import cell_len
from rich.text import Text

from wavescope.metrics.names.symbols import printable
from wavescope.tui.render.layout import ACCENT

# A word of a shell command, with any quoted parts.
_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^ '"])+""")


def command_lines(command: str, width: int) -> list[Text]:
    """Continued with backslashes, so that the lines can be pasted into a shell."""
    room = max(width - 2, 4)
    lines = ["  "]
    for word in _WORD.findall(printable(command)):
        if cell_len(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        elif cell_len(word) + 5 <= room:
            lines[-1:] = [f"{lines[-1]} \\", f"     {word}"]
        else:
            # Within a word, a continuation must stand outside of the quotes and have no indent.
            pieces = _quoted_pieces(shlex.split(word)[0], room)
            lines[-1:] = [f"{lines[-1]} \\", *(f"{piece}\\" for piece in pieces[:-1]), pieces[-1]]
    return [Text(line, ACCENT) for line in lines]


def _quoted_pieces(word: str, room: int) -> list[str]:
    pieces = [""]
    for character in word:
        if pieces[-1] and cell_len(shlex.quote(pieces[-1] + character)) > room:
            pieces.append("")
        pieces[-1] += character
    return list(map(shlex.quote, pieces))
