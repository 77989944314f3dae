"""Read AMD GPU profiles: `wavescope.open(path)`.

The names in `__all__` are the whole API. Everything under wavescope.arch, .metrics and .tui is private.
"""

from typing import TYPE_CHECKING

__all__ = [
    "Account",
    "Cause",
    "Comparison",
    "Device",
    "Finding",
    "Gain",
    "InputError",
    "Kernel",
    "KernelChange",
    "Metric",
    "Notice",
    "Profile",
    "demo",
    "open",
    "sweep",
    "to_csv",
]

if TYPE_CHECKING:
    from wavescope.arch.errors import InputError
    from wavescope.metrics.api import (
        Account,
        Cause,
        Comparison,
        Device,
        Finding,
        Gain,
        Kernel,
        KernelChange,
        Metric,
        Notice,
        Profile,
        demo,
        open,
        sweep,
        to_csv,
    )
else:
    # On first use, because the command line imports this package too and must start without polars.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'wavescope' has no attribute {name!r}")
        from wavescope.metrics import api

        return getattr(api, name)

    def __dir__():
        return list(__all__)
