"""Shares the demo's L2 counters out among the channels."""

import math

import polars as pl
from polars import col

# Counters whose share of each L2 channel is nearly even. The hot channels' extra reads all hit.
EVEN_CHANNELS = (
    *("TCC_WRITE", "TCC_ATOMIC", "TCC_MISS", "TCC_BUBBLE", "TCC_TOO_MANY_EA_WRREQS_STALL"),
    *(f"TCC_EA0_{request}{level}" for request in ("RDREQ", "WRREQ", "ATOMIC") for level in ("", "_LEVEL")),
)
PER_CHANNEL = ("TCC_REQ", "TCC_READ", "TCC_HIT", *EVEN_CHANNELS)


def split_by_channel(totals: pl.DataFrame, hot_channels: pl.Series, channels: int, xcds: int) -> pl.DataFrame:
    """Every launch for channel 0, then for channel 1, and so on."""
    channel, per_xcd = col("channel"), channels // xcds

    def below(edge: pl.Expr, hot: pl.Expr | float) -> pl.Expr:
        """The share of the channels under `edge`: exactly 0 at the first edge and 1 at the last."""
        ripple = 0.015 * (edge % channels * math.e).sin()
        even = (edge + ripple) / channels
        return even + hot * ((edge + per_xcd // 2) // per_xcd / xcds - even)

    def part(name: str, hot: pl.Expr | float = 0.0) -> pl.Expr:
        # Rounding the running total keeps the parts whole and their sum exact.
        total = col(f"{name}_sum")
        return ((total * below(channel + 1, hot)).round() - (total * below(channel, hot)).round()).alias(name)

    totals = totals.select(f"{name}_sum" for name in PER_CHANNEL)
    requests = col("TCC_READ") + col("TCC_WRITE") + col("TCC_ATOMIC")
    return (
        pl.LazyFrame({"channel": range(channels)})
        .join(
            totals.with_columns(hot_channels).lazy(),
            how="cross",
            maintain_order="left_right",
        )
        .select(part("TCC_READ", col(hot_channels.name)), *map(part, EVEN_CHANNELS))
        .with_columns(TCC_REQ=requests, TCC_HIT=requests - col("TCC_MISS"))
        .collect(engine="in-memory")
    )
