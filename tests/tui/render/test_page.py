"""The shared table and page, which every view is made of."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wavescope.tui.render.names import shortened
from wavescope.tui.render.page import Command, Gap, Page, Prose, as_markdown, as_text, for_pane
from wavescope.tui.render.table import Col, Sort, Table

FRAME = pl.DataFrame(
    {
        "label": ["a|b", "copy", "gemm"],
        "total_ns": [5_308_273, 900, None],
        "calls": [3, 1, 2],
        "scratch_bytes": pl.Series([None] * 3, dtype=pl.Int64),
    }
)
COLUMNS = [
    Col("label", "kernel", kind="name"),
    Col("total_ns", "total"),
    Col("calls", "calls", keep=1),
    Col("scratch_bytes", "scratch"),
]


def text(*blocks, width=40, height=None):
    return [line.plain.rstrip() for line in as_text(Page("", blocks), width, height)]


def test_times_have_units_and_an_empty_column_goes():
    assert text(Table(FRAME, COLUMNS)) == [
        "kernel    total  calls",
        "a|b     5.31 ms      3",
        "copy     900 ns      1",
        "gemm          –      2",
    ]


def test_an_optional_column_gives_way_unless_it_is_sorted():
    assert text(Table(FRAME, COLUMNS), width=16)[0].split() == ["kernel", "total"]
    lines = text(Table(FRAME, COLUMNS, sort=Sort("calls", descending=False)), width=21)
    assert [line.split()[-1] for line in lines] == ["calls▲", "1", "2", "3"]


def test_a_page_gives_up_its_least_important_parts_first():
    blocks = Prose("first", keep=7), Gap(keep=1), Prose("second", keep=2), Table(FRAME, COLUMNS, least=1)
    assert len(text(*blocks)) == 7
    assert text(*blocks, height=5)[:2] == ["first", "kernel    total  calls"]
    assert text(*blocks, height=4)[::3] == ["first", "… and 2 more"]
    assert text(*blocks, height=1)[1:] == ["a|b     5.31 ms      3", "… and 2 more"]


def test_a_pane_keeps_the_titles_in_place_and_knows_each_rows_target():
    page = Page("", [Table(FRAME, COLUMNS, lambda row: row["calls"]), Gap(), Prose("note", target="more")])
    drawn = for_pane(page, 40)
    assert [line.plain.split()[0] for line in drawn.head] == ["kernel"]
    assert list(drawn.targets) == [3, 1, 2, None, "more"]


def test_markdown_keeps_names_as_text():
    written = as_markdown(Page("*run*", [Table(FRAME[:1], COLUMNS), Command("echo ```")]))
    assert written == (
        "# \\*run\\*\n\n| kernel | total | calls |\n| --- | ---: | ---: |\n| a\\|b | 5.31 ms | 3 |\n\n"
        "````sh\necho ```\n````\n"
    )


def test_names_lose_what_they_share():
    names = [f"compute_stencil_update_{kind}_order_periodic_kernel" for kind in ("second", "fourth")]
    assert list(shortened(tuple(names), 22).values()) == ["compute_stenci…second…", "compute_stenci…fourth…"]


WORDS = st.lists(st.sampled_from(["gemm_", "kernel", "<", "64", "128", ", ", "::"]), min_size=1, max_size=20)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sets(WORDS.map("".join), max_size=12), st.integers(8, 40))
@pytest.mark.slow
def test_no_two_names_look_alike(names, width):
    short = shortened(tuple(sorted(names)), width)
    assert len(set(short.values())) == len(names) and all(len(each) <= width for each in short.values())
