"""From formulas to numbers."""
