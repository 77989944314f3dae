"""A grid of cells to draw on. What falls outside it is dropped."""

from itertools import groupby

from rich.text import Text


class Canvas:
    """Every character must take one cell, so users' text does not belong on it."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._cells = [[(" ", "")] * width for _ in range(height)]
        self._claimed: set[tuple[int, int]] = set()

    def put(self, x: int, y: int, text: str, style: str = "") -> None:
        for at, character in enumerate(text, x):
            if 0 <= at < self.width and 0 <= y < self.height:
                self._cells[y][at] = character, style

    def claim(self, x: int, y: int, text: str, style: str = "") -> bool:
        """Put the text only if all of it fits, and covers nothing else that was claimed."""
        cells = {(at, y) for at in range(x, x + len(text))}
        if x < 0 or x + len(text) > self.width or not 0 <= y < self.height or cells & self._claimed:
            return False
        self._claimed |= cells
        self.put(x, y, text, style)
        return True

    def box(self, x: int, y: int, width: int, height: int, style: str = "") -> None:
        self.put(x, y, f"┌{'─' * (width - 2)}┐", style)
        for row in range(y + 1, y + height - 1):
            self.put(x, row, f"│{' ' * (width - 2)}│", style)
        self.put(x, y + height - 1, f"└{'─' * (width - 2)}┘", style)

    def lines(self) -> list[Text]:
        runs = (groupby(row, key=lambda cell: cell[1]) for row in self._cells)
        return [Text.assemble(*(("".join(c for c, _ in run), style) for style, run in row)) for row in runs]
