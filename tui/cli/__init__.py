"""The command line. Polars and Textual are imported only by the command that needs them."""

from wavescope.tui.cli.entry import main, run

__all__ = ["main", "run"]
