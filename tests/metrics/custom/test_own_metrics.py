"""Users' own metrics, sets and rules. All data is synthetic."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.cli import cli
from support.explorer import explorer
from support.paths import ROOT

from wavescope.metrics.support.files import settings_folder

TABLE = """Dispatch_ID,Kernel_Name,Grid_Size,Workgroup_Size,TCC_HIT_sum,TCC_MISS_sum,\
TCC_EA0_WRREQ_sum,TCC_EA0_WRREQ_64B_sum,TCC_REQ[0],TCC_REQ[1],Start_Timestamp,End_Timestamp
0,stream,778240,256,1000,3000,500,100,7,9,1000,101000
1,reuse,778240,256,9000,1000,50,10,1,3,200000,220000
"""
SHARE = "metrics:\n  my.share:\n    formula: 100 * TCC_MISS_sum / (TCC_HIT_sum + TCC_MISS_sum)\n"
RULE = "rules:\n  missing:\n    title: Many misses\n    advice: Tile it.\n"


@pytest.fixture
def profile(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/pmc_perf.csv").write_text(TABLE)
    return tmp_path / "run"


@pytest.fixture
def config(tmp_path):
    def write(text, name="mine.yaml", folder=tmp_path / "config"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        return folder

    return write


@pytest.fixture
def report(profile, config):
    def run(text, *flags, device=("--device", "mi300x")):
        folder = ["--config-dir", config(text)] if text is not None else []
        return cli("report", profile, *device, *folder, "--format", "json", *flags)

    return run


def by_key(outcome):
    return {metric["key"]: metric for metric in outcome.json["metrics"]}


@pytest.mark.slow
def test_metrics_without_a_table_get_one(report):
    found = by_key(report(SHARE + "  my.absent: {formula: SQ_WAVES}\n", "-k", "stream"))
    assert (found["my.share"]["id"], found["my.share"]["value"]) == ("99.1.0", 75)
    assert found["my.absent"]["unavailable"] == "needs SQ_WAVES, not collected"
    assert list(by_key(report(SHARE, "-b", "99"))) == list(by_key(report(SHARE, "-b", "my"))) == ["my.share"]


def test_an_override_reaches_every_table_and_keeps_the_other_fields(report):
    text = "quantities:\n  fabric_write_bytes: 7 * TCC_EA0_WRREQ_sum\n"
    text += "metrics:\n  fabric.write_bandwidth: {formula: 2 * fabric_write_bytes / ns}\n"
    rows = [m for m in report(text, "-k", "stream").json["metrics"] if m["key"] == "fabric.write_bandwidth"]
    assert len(rows) > 2
    assert {(m["value"], m["unit"], m["name"]) for m in rows} == {(0.07, "GB/s", "Fabric write bandwidth")}


def test_tables_sets_and_rules(report):
    text = f"version: 1\n{SHARE}block: {{id: 42, title: Mine}}\n"
    text += "tables:\n  3: {title: T, rows: [l2.hit_rate, my.share]}\nsets:\n  cache: {metrics: [my.share]}\n"
    text += RULE + "    when: my.share > 50\n    evidence: [my.share, counter.TCC_HIT_sum]\n"
    outcome = report(text, "--set", "cache")
    assert [(m["id"], m["key"]) for m in outcome.json["metrics"]] == [("42.3.1", "my.share")]
    fired = {k["name"]: [f["rule"] for f in k["findings"]] for k in outcome.json["kernels"]}
    assert "missing" in fired["stream"] and "missing" not in fired["reuse"]


def test_a_metric_of_one_channel_is_repeated_for_each(report):
    found = by_key(
        report("metrics:\n  my.twice:\n    formula: 2 * TCC_REQ[ch]\n", "-k", "stream", "-b", "99")
    )
    assert [found[f"my.twice[{n}]"]["value"] for n in range(3)] == [14, 18, None]


def test_on_a_chip_without_a_catalogue(report):
    text = SHARE + "  my.ours: {formula: 2 * l2.hit_rate}\nquantities: {two: 2}\n"
    text += "sets:\n  cache: {metrics: [my.share, l2.hit_rate]}\n" + RULE + "    when: my.share / norm > 50\n"
    outcome = report(text, "-k", "stream", "--set", "cache", "-b", "my.ours", device=())
    assert {key: m["value"] for key, m in by_key(outcome).items()} == {
        "my.share": 75,
        "l2.hit_rate": None,
        "my.ours": None,
    }
    assert [finding["rule"] for finding in outcome.json["kernels"][0]["findings"]] == ["missing"]


def chain(step, length):
    lines = "".join(f"  q{n}: {step.format(f'q{n + 1}')}\n" for n in range(length))
    return f"quantities:\n{lines}  q{length}: SQ_WAVES\n"


def metric(text, key="my.x"):
    return f"metrics:\n  {key}:\n    formula: {text}\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (metric("1 / cycels"), 3, "Did you mean cycles?"),
        (SHARE + "    unti: x\n", 4, "Did you mean unit?"),
        (SHARE + "    better: LOWER\n", 4, "Choose from higher"),
        ("metrics:\n\tmy.x: 1\n", 2, "not tabs"),
        ("metrcs: {}\n", 1, "Did you mean metrics?"),
        ("version: 2\n", 1, "version: 1"),
        ("quantities:\n  a: b\n  b: a + 1\n", 2, "a -> b -> a"),
        ("quantities:\n  cycles: cu_cycles\n", 2, "itself"),
        ("quantities:\n  cycles: TCC_HIT[ch]\n", 2, "[ch]"),
        ("quantities:\n  cus: 3\n", 2, "built in"),
        (metric("1", "kernel"), 2, "my.kernel"),
        (metric("1", "My Metric"), 2, "lower case"),
        (metric("{mi300x: 1}"), 3, "gfx942"),
        (metric("{gfx908: nope, gfx942: 1}"), 3, "unknown name nope"),
        (metric("AVG(SQ_WAVES)"), 3, "panel files"),
        (metric("over_time(1)"), 3, "one counter"),
        (metric('""'), 3, "not valid"),
        (SHARE + "    peak: SQ_WAVES\n", 4, "no counter"),
        ("block: {id: -1, title: T}\n", 1, "not an id"),
        ("tables:\n  1:\n    title: T\n    rows:\n    - l2.hitrate\n", 5, "Did you mean l2.hit_rate?"),
        ("sets:\n  s:\n    metrics: [channel.hit_rate]\n", 3, "per_channel"),
        ("sets:\n  s: {metrics: []}\n", 2, "no metrics"),
        (RULE + "    when: bound.hmb\n", 5, "Did you mean bound.hbm?"),
        (RULE + "    when: TCC_REQ[ch]\n", 5, "channel_sum"),
        (RULE + "    when: ns\n    evidence: [l2.hitrate]\n", 6, "Did you mean l2.hit_rate?"),
        (RULE + "    when: ns\n    relieves: [ram]\n", 6, "not a unit"),
        (metric("1" + " + 1" * 1500), 3, "limit is 4000"),
        (metric("-" * 150 + "1"), 3, "100 deep"),
        ("quantities:\n  q: channel_sum(channel_sum(channel_sum(TCC_HIT[ch])))", 2, "operations"),
        (chain("{0}", 2000), 2, "names"),
        (chain("-" * 90 + "{0}", 15), 2, "250 deep"),
    ],
    ids=lambda value: str(value)[:30],
)
@pytest.mark.slow
def test_a_mistake_is_refused_with_its_line(report, text, line, words):
    outcome = report(text)
    assert outcome.status == 2
    assert f"mine.yaml, line {line or ''}" in outcome.stderr and words in outcome.stderr


def test_the_largest_formulas_that_load_also_evaluate(report):
    for text in (chain("-" * 10 + "{0}", 17), chain("{0} + {0}", 12)):
        text = text.replace("SQ_WAVES", "TCC_HIT_sum") + metric("q0") + RULE + "    when: my.x\n"
        assert by_key(report(text, "-k", "stream", "-b", "my.x"))["my.x"]["value"] in (1000, 1000 * 2**12)


@pytest.mark.parametrize(
    "text",
    ["__import__('os').mkdir('made')", "open('made', 'w')", "ns.__class__", "os.path.sep", "[x for x in ns]"],
)
def test_formulas_never_run_code(report, tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    outcome = report(metric(f'"{text}"'))
    assert outcome.status == 2 and "line 3" in outcome.stderr
    assert not Path("made").exists()


def test_a_broken_file_in_the_settings_folder_costs_only_itself(report, config):
    for name, text in {
        "a.yaml": metric("nope"),
        "b.yml": SHARE,
        "c.yaml": "metrics: [",
        "settings.yaml": "",
    }.items():
        config(text, name, settings_folder())
    outcome = report(None)
    warnings = " ".join(w["message"] for w in outcome.json["warnings"] if w["code"] == "config")
    assert "a.yaml, line 3" in warnings and "c.yaml" in warnings
    assert "my.share" in by_key(outcome)
    assert by_key(report(metric("5", "my.share")))["my.share"]["value"] == 5
    assert report(None, "--config-dir", settings_folder()).status == 2


def test_a_missing_or_empty_folder_is_an_error(report, tmp_path):
    assert "not a folder" in report(None, "--config-dir", tmp_path / "absent").stderr
    assert "no *.yaml" in report(None, "--config-dir", tmp_path).stderr


@pytest.mark.slow
def test_the_metrics_command_needs_no_polars(config):
    script = (
        "import sys; from wavescope.tui.cli import run; run(sys.argv[1:]); assert 'polars' not in sys.modules"
    )
    command = [sys.executable, "-c", script, "metrics", "my.share", "--config-dir", config(SHARE)]
    assert "id 99.1.0" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.slow
def test_the_manuals_examples_load(profile, config):
    manual = (ROOT / "docs/use/customize.md").read_text().partition("## Settings")[0]
    for number, text in enumerate(re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)):
        folder = config(text, f"{number}.yaml")
    outcome = cli("report", "--demo", "--config-dir", folder, "--format", "json")
    assert not [warning for warning in outcome.json["warnings"] if warning["code"] == "config"]
    found = by_key(outcome)
    assert found["my.miss_share"]["value"] and found["panel4201.miss_share"]["value"]


async def test_the_explorer_explains_and_pins_it(profile, config):
    text = SHARE + "    name: Zebra share\n"
    async with explorer(profile, "--device", "mi300x", "--config-dir", config(text), "-b", "my.share") as app:
        await app.press("p")
        assert "TCC_MISS_sum" in app.page()
        assert [pin.key for pin in app.state.pins] == ["my.share"]


def test_the_deepest_formula_that_a_file_may_hold(report):
    def nested(depth):
        # Each level is two nodes of the graph, which is too many for recursion.
        inner, text = "TCC_HIT_sum", "quantities:\n"
        for part, levels in enumerate((90, 90, depth - 181)):
            text += f"  part{part}: {'not ' * levels}{inner}\n"
            inner = f"part{part}"
        return f"{text}metrics:\n  my.deep: {{formula: {inner}}}\n"

    assert by_key(report(nested(250), "-k", "stream", "-b", "my"))["my.deep"]["value"] == 0
    assert "more than 250 deep" in report(nested(251), "-b", "my").stderr
