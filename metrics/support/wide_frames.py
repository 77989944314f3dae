"""Frames of hundreds of columns, where the time goes on the columns and not on the rows."""

from collections.abc import Iterable, Sequence

import polars as pl


def frame_of(columns: Iterable[pl.Series]) -> pl.DataFrame:
    """Quicker than polars' constructor, which looks at each column in Python."""
    own = list(columns)
    return own[0].to_frame().hstack(own[1:]) if own else pl.DataFrame()


def side_by_side(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, how="horizontal") if frames[1:] else frames[0]


def end_to_end(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Several in one piece. A single one, which may be long, is not copied."""
    return pl.concat(frames, rechunk=True) if frames[1:] else frames[0]


def in_order(frame: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    return frame if frame.columns == list(columns) else frame[list(columns)]


def without(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    """`drop` plans a query over all the other columns."""
    (rest := frame.clone()).drop_in_place(name)
    return rest
