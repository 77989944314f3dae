"""Results as JSON records and flat frames."""
