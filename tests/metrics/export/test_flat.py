"""CSV as the standard library reads it back."""

import csv
import io

import polars as pl

from wavescope.metrics.export import flat


def test_empty_columns_keep_their_places_and_text_stays_text():
    nothing = pl.Series([None] * 4, dtype=pl.Float64)
    frame = pl.DataFrame(
        {
            "rank": nothing,
            "label": ['f<a, "b">', "=1+1", "", "two\nlines"],
            "a": nothing,
            "b": nothing,
            "=max(a, b)": [-1.5, float("inf"), None, 2.0],
            "likely": [True, False, None, True],
            "rules": [["x", "y"], [], None, ["-z"]],
            "last": nothing,
        }
    )
    assert list(csv.reader(io.StringIO(flat.csv(frame)))) == [
        ["rank", "label", "a", "b", "'=max(a, b)", "likely", "rules", "last"],
        ["", 'f<a, "b">', "", "", "-1.5", "true", "x; y", ""],
        ["", "'=1+1", "", "", "", "false", "", ""],
        ["", "", "", "", "", "", "", ""],
        ["", "two\\nlines", "", "", "2.0", "true", "'-z", ""],
    ]
    assert flat.csv(frame.clear()) == 'rank,label,a,b,"\'=max(a, b)",likely,rules,last\n'
