"""What the manual shows is what users may rely on, so each command, name and link in it is tried."""

import dataclasses
import inspect
import re
import runpy
import shlex

import pytest
from support.cli import cli
from support.paths import ROOT

import wavescope
from wavescope.arch.errors import InputError
from wavescope.tui.cli.parser import parse

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
API = (ROOT / "docs/reference/api.md").read_text(encoding="utf-8")
EXAMPLES = runpy.run_path(ROOT / "docs/make_examples.py")


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def shown_commands(page):
    """The words after `wavescope`, from lines of shell blocks and from code within sentences."""
    text = page.read_text(encoding="utf-8")
    shell = "".join(re.findall(r"^ *```sh\n(.*?)```", text, re.MULTILINE | re.DOTALL))
    lines = re.findall(r"^ *(?:uv run |srun )?wavescope (.*)", shell, re.MULTILINE)
    for line in (*lines, *re.findall(r"`wavescope ([^`]*)`", text)):
        yield shlex.split(
            re.split(r" [>|] ", line)[0].replace("--view NAME", "--view roofline"), comments=True
        )


@pytest.mark.parametrize("page", [page for page in PAGES if any(shown_commands(page))], ids=lambda p: p.name)
def test_every_command_that_is_shown_is_understood(page):
    refused = []
    for words in shown_commands(page):
        try:
            parse(words)
        except SystemExit:  # --help and --version end this way.
            pass
        except InputError as error:
            # A sentence may name a command or a flag without the value that it needs.
            if not re.search("arguments are required|expected one argument|Name a second", str(error)):
                refused.append((words, str(error)))
    assert refused == []


def test_every_command_that_is_shown_on_the_demo_runs():
    shown = {tuple(words) for page in PAGES for words in shown_commands(page)}
    runnable = [words for words in shown if "--demo" in words and not any(map(str.isupper, words))]
    assert runnable and [words for words in runnable if cli(*words).status] == []


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```console" in page.read_text(encoding="utf-8")],
    ids=lambda page: page.name,
)
@pytest.mark.slow
def test_the_output_that_is_shown_is_what_is_printed(page):
    shown = page.read_text(encoding="utf-8")
    assert shown == EXAMPLES["refreshed"](page), "Run `uv run python docs/make_examples.py`."


def test_stale_output_is_replaced_and_the_prose_is_kept(tmp_path):
    page = tmp_path / "page.md"
    block = "```console\n$ wavescope metrics l2.hit_rate\n{}\n```"
    text = f'Before\n\n<!-- excerpt: "counters:" -->\n{block}\n\nAfter\n'
    page.write_text(text.format("stale"))
    assert EXAMPLES["refreshed"](page) == text.format("...\ncounters: TCC_HIT_sum, TCC_MISS_sum")
    page.write_text(text.replace("counters:", "no such line"))
    with pytest.raises(ValueError, match=r"page\.md.*no such line"):
        EXAMPLES["refreshed"](page)


def api_rows(heading):
    section = API.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    rows = [line.split(" | ")[:2] for line in section.splitlines() if line.startswith("| `")]
    assert rows
    return rows


def assert_takes(function, shown):
    named = set(re.findall(r"(?:^|, )\*?(\w+)=", shown))
    assert named <= inspect.signature(function).parameters.keys(), function


@pytest.mark.parametrize("kind", ["Profile", "Comparison"])
def test_the_api_has_exactly_the_members_that_are_shown(kind):
    cells = " ".join(first for first, _ in api_rows(kind))
    shown = dict(re.findall(r"`(\w+)(?:\((.*?)\))?`", cells))
    members = {name: each for name, each in vars(getattr(wavescope, kind)).items() if name[0] != "_"}
    assert shown.keys() == members.keys()
    for name in filter(shown.get, shown):
        assert_takes(members[name], shown[name])


def test_the_apis_functions_and_records_are_as_shown():
    assert_takes(wavescope.open, re.search(r"`open\((.*?)\)`", API)[1])
    for first, second in api_rows("Records"):
        record = getattr(wavescope, first.strip("|` "))
        shown = set(re.findall(r"`(\w+)`", second))
        assert shown == {field.name for field in dataclasses.fields(record)}
    assert [name for name in wavescope.__all__ if not re.search(rf"[`.]{name}\b", API)] == []
