"""Numbers as spreadsheets rewrite them: decimal commas, thousands separators, words for nothing."""

import re

import polars as pl

PLAIN = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
# A thousand and more, or one and a bit: only the rest of the file can tell.
AMBIGUOUS = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
NOTHING = r"(?i)^([+-]?(nan|inf|infinity)|#?n/a|<?na>?|null|none|)$"
_SPACES, _APOSTROPHES = " \u00a0\u202f\u2009", "'\u2019"
_SPACERS = _SPACES + _APOSTROPHES


def _style(mark: str, group: str) -> str:
    """The numbers that can be written with this decimal mark and this thousands separator."""
    # A number keeps to one separator, so the comma in 21 009,168 is a decimal mark.
    groups = "|".join(rf"([{each}][0-9]{{3}})+" for each in (group, _SPACES, _APOSTROPHES))
    grouped = rf"[1-9][0-9]{{0,2}}({groups})"
    return rf"^[+-]?(({grouped}|[0-9]+)([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][+-]?[0-9]+)?$"


_STYLES = {".": _style(".", ","), ",": _style(",", ".")}


def decimal_marks(cells: list[str]) -> set[str]:
    """The decimal marks that these cells prove to be in use."""
    point, comma = re.compile(_STYLES["."]), re.compile(_STYLES[","])
    fits = {(bool(point.match(cell)), bool(comma.match(cell))) for cell in map(str.strip, set(cells))}
    return {mark for mark, proof in ((".", (True, False)), (",", (False, True))) if proof in fits}


def plain(cell: pl.Expr, mark: str) -> pl.Expr:
    """Each number without separators and with a decimal point; null for anything else.

    `mark` is the decimal mark of the cells that can be read both ways.
    """

    def rewrite(mark: str) -> pl.Expr:
        group = "," if mark == "." else "."
        return cell.str.replace_all(f"[{group}{_SPACERS}]", "").str.replace(",", ".", literal=True)

    other = "," if mark == "." else "."
    return (
        pl.when(cell.str.contains(_STYLES[mark]))
        .then(rewrite(mark))
        .when(cell.str.contains(_STYLES[other]))
        .then(rewrite(other))
    )


def plain_text(cell: str) -> str:
    """One cell as `plain` would give it, or unchanged if it is no number."""
    for mark, group in (".,", ",."):
        if re.match(_STYLES[mark], cell):
            return re.sub(f"[{group}{_SPACERS}]", "", cell).replace(",", ".")
    return cell
