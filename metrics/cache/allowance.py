"""Rations memory among the ranks of one profile."""


class Allowance:
    """The bytes that ranks may still keep in memory. The first to ask are served first."""

    def __init__(self, size: float) -> None:
        self._left = size

    def grants(self, size: float) -> bool:
        if size > self._left:
            return False
        self._left -= size
        return True
