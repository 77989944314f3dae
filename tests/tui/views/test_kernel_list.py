"""The kernel list and the advice, printed and in the explorer."""

import re

import pytest
from support.cli import cli
from support.explorer import explorer
from support.records import launch, rocprofv3

VARIANTS = ("naive", "tiled", "window", "shared")
one_demo = pytest.mark.usefixtures("one_demo")


@pytest.fixture
def variants(tmp_path):
    names = [f"apply_the_nine_point_blur_filter_{each}_f16_halo2_unrolled_twice_kernel" for each in VARIANTS]
    calls = [launch(id, name, 900 - 100 * id) for id, name in enumerate(names, 1)]
    return rocprofv3(tmp_path / "blur", trace=calls)


@one_demo
def test_people_read_words_and_programs_ids():
    lines = cli("report", "--demo", "--list-stats", columns=140).stdout.splitlines()
    assert lines[1].split() == [
        "#",
        "kernel",
        "time",
        "total",
        "mean",
        "calls",
        "ALU",
        "mem",
        "gain",
        "saves",
        "operator",
        "limit",
    ]
    assert "likely matrix cores" in "".join(lines) and "mfma" not in "".join(lines)
    assert ",mfma," in cli("report", "--demo", "--list-stats", "--format", "csv").stdout


@one_demo
def test_the_memory_chart_and_markdown_give_the_same_limit_as_the_list():
    chart = cli("report", "--demo", "-k", 0, "--view", "memory").stdout
    assert "The limit is CU to LDS" in chart and "bound" not in chart
    rows = [
        line for line in cli("report", "--demo", "--format", "markdown").stdout.splitlines() if "|" in line
    ]
    assert "bound" not in rows[0] and "| LDS conflicts" in next(
        row for row in rows if row.startswith("| 0 |")
    )


def test_columns_with_nothing_known_go(variants):
    text = cli("report", variants, "--list-stats", columns=80).stdout
    assert not {"ALU", "mem", "limit", "operator", "unknown"} & set(text.split())


@pytest.mark.slow
async def test_similar_names_keep_what_differs_and_a_change_keeps_its_time(variants):
    async with explorer(variants, "-k", 0) as ui:
        await ui.press("1", "b")
        rows = ui.text("kernels")
    assert all(each in rows for each in VARIANTS)
    assert re.search(r"tiled.* 700 µs.*12", rows)


def test_advice_leads_with_the_finding_and_says_unknown_once(tmp_path):
    calls = [launch(id, f"step_{id % 14}", 200) for id in range(1, 43)]
    text = cli("report", rocprofv3(tmp_path / "idle", trace=calls), "--view", "findings", columns=80).stdout
    assert "Likely: the GPU is idle" in text.splitlines()[3]
    assert text.count("unknown") == 1 and "14 kernels" in text


@one_demo
@pytest.mark.slow
async def test_an_export_of_the_cause_is_the_printed_brief(tmp_path):
    async with explorer("--demo") as ui:
        await ui.press("3", "e")
        await ui.type(str(tmp_path / "k.md"))
        await ui.press("y")
        copied = ui.app.clipboard
    printed = cli("report", "--demo", "-k", 0, "--format", "markdown").stdout
    assert (tmp_path / "k.md").read_text() == printed
    assert copied.strip() == printed.strip()


@one_demo
@pytest.mark.slow
async def test_the_tree_has_the_cause_then_the_account_then_the_busiest_units():
    async with explorer("--demo", size=(100, 40)) as ui:
        await ui.press("2")
        tree = ui.page("tree_pane")
    cause, _, rest = tree.partition("Where time goes")
    shares = [int(each) for each in re.findall(r"(\d+)%", rest.partition("How busy")[2])]
    assert "LDS conflicts" in cause and tree.endswith("All metrics")
    assert len(shares) > 5 and shares == sorted(shares, reverse=True)
