"""What the names of a server's steps say."""

import polars as pl

from wavescope.arch.catalogue.traces import trace_spec

_NAME = pl.col("name")


def served() -> dict[str, pl.Expr]:
    """A step's `phase` and `tokens`, from its `name`."""
    phases, tokens = [], []
    for server in trace_spec().servers.values():
        own = _NAME.str.contains(server.range)
        phases += [pl.when(own & _NAME.str.contains(way)).then(pl.lit(p)) for p, way in server.phases.items()]
        # The narrow type makes a count that is too large to add up unknown.
        counts = [_NAME.str.extract(way).cast(pl.Int32, strict=False).cast(pl.Int64) for way in server.tokens]
        tokens.append(pl.when(own & pl.coalesce(counts).is_not_null()).then(pl.sum_horizontal(counts)))
    return {"phase": pl.coalesce(phases), "tokens": pl.coalesce(tokens)}
