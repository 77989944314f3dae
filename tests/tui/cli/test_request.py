"""From the words of a command line to a frozen record."""

from pathlib import Path

import pytest
from support.cli import cli

from wavescope.tui.cli import analyze
from wavescope.tui.cli.commands import COMMANDS, build
from wavescope.tui.cli.parser import parse
from wavescope.tui.cli.records import RECORDS, Invocation
from wavescope.tui.request import Display, Inputs, Request, Subset


def request_of(line):
    return parse(line.split()).request


@pytest.mark.parametrize("name", [None, *COMMANDS])
def test_no_flag_is_dropped_on_the_way(name):
    record = RECORDS.get(name, Request)
    parts = [kind for kind in (Inputs, Subset, Display) if kind.__name__.lower() in record.__struct_fields__]
    fields = {field for kind in (record, Invocation, *parts) for field in kind.__struct_fields__}
    settled_by_the_parser = {"help", "version", "demo", "ascii", "format"}
    assert {action.dest for action in build(name)._actions} - fields <= settled_by_the_parser


def test_flags_are_sorted_into_what_to_open_select_and_show():
    assert request_of("report run --with more -k 0 gemm --pair a b --all -o out.md --decimal 2") == Request(
        Inputs(path=Path("run"), more=(Path("more"),)),
        Subset(kernel=("0", "gemm"), pair=(("a", "b"),), all=True),
        Display(format="markdown", output=Path("out.md"), decimal=2),
    )


def test_a_request_cannot_be_altered():
    request = request_of("report -k 0 --view roofline")
    assert hash(request) == hash(request_of("report -k 0 --view roofline"))
    with pytest.raises(AttributeError):
        request.display.list_stats = True


@pytest.mark.parametrize(
    ("line", "path"), [("report", Path()), ("report --demo", None), ("report -k 0 a/b", Path("a/b"))]
)
def test_the_path(line, path):
    assert request_of(line).inputs.path == path


def test_words_that_are_not_utf8_are_kept():
    assert request_of("report -k caf\udce9").subset.kernel == ("caf\udce9",)


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("--demo", True),
        ("analyze --demo --tui", True),
        ("analyze --demo", False),
        ("report --demo", False),
        ("--demo -o out.txt", False),
        ("--demo --fail-over 0", False),
    ],
)
def test_when_the_explorer_is_wanted(line, wanted):
    assert parse(line.split()).display.wants_explorer == wanted


def test_analyze_gives_each_profile_its_own_dispatches():
    subset = analyze.translate(request_of("analyze -p a -d 1 -p b -d 2")).subset
    assert (subset.baseline_dispatch, subset.dispatch) == (("1",), ("2",))


def test_a_view_can_name_its_table():
    by_view = cli("report", "--demo", "--view", "findings", "--format", "csv")
    assert by_view.status == 0
    assert by_view == cli("report", "--demo", "--table", "findings", "--format", "csv")
