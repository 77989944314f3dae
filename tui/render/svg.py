"""Lines of text as a picture of a terminal."""

import io
import re
from collections.abc import Sequence

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

_COLOURS = [(40, 44, 52), (240, 113, 120), (152, 195, 121), (229, 192, 123)]
_COLOURS += [(97, 175, 239), (198, 120, 221), (86, 182, 194), (220, 223, 228)]
_THEME = TerminalTheme((24, 26, 31), (220, 223, 228), _COLOURS)
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def picture(lines: Sequence[Text], width: int) -> str:
    console = Console(file=io.StringIO(), width=width, record=True, color_system="standard")
    console.print(Text("\n").join(lines), no_wrap=True, overflow="crop")
    svg = console.export_svg(title="wavescope", theme=_THEME, font_aspect_ratio=0.602, unique_id="t")
    # No web font, since the picture may be read offline; and some viewers drop leading spaces.
    svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, count=2, flags=re.DOTALL)
    svg = svg.replace("font-family: Fira Code,", "font-family: DejaVu Sans Mono, Menlo,", 1)
    svg = _NOT_XML.sub("\ufffd", re.sub(r"<!--.*?-->", "", svg, count=1))
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
