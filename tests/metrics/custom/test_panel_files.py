"""rocprof-compute's panel files. The files and the data are synthetic."""

import statistics

import pytest
import yaml
from support.cli import cli
from support.explorer import explorer

from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.opening import Options, locate, open_profile

TABLE = """Dispatch_ID,Kernel_Name,Grid_Size,Workgroup_Size,TCC_HIT_sum,TCC_MISS_sum,TCC_REQ_sum,SQ_WAVES,\
SQ_LEVEL_WAVES_ACCUM,TCC_HIT[0],TCC_HIT[1],SQ_INSTS,Start_Timestamp,End_Timestamp
0,stream,512,256,90,10,100,2,40,1,10,6,1000,2000
1,stream,512,256,200,600,800,4,40,2,20,,3000,6000
2,stream,1024,256,0,0,0,10,70,6,30,12,7000,15000
3,other,256,256,10,30,40,1,5,5,50,1,20000,20500
"""
RATIO = "100 * TCC_MISS_sum / TCC_REQ_sum"


def panel(rows, table=4201, **extra):
    spec = {"id": table, "title": "Mine", "header": {"metric": "Metric", "a": "Reads"}, "metric": rows}
    sources = [{"raw_csv_table": {"id": 1, "source": "x.csv"}}, None, {"metric_table": spec}]
    content = {"id": table // 100 * 100, "title": "My panel", "data source": sources, **extra}
    return yaml.safe_dump({"Panel Config": content}, sort_keys=False)


@pytest.fixture
def setup(tmp_path):
    def write(files, arch="gfx942"):
        (tmp_path / "run").mkdir(exist_ok=True)
        (tmp_path / "run/pmc_perf.csv").write_text(TABLE)
        model = "MI300X" * (arch == "gfx942")
        record = f"gpu_model,gpu_arch,cu_per_gpu,max_sclk,num_gl1c\n{model},{arch},304,2100,4\n"
        (tmp_path / "run/sysinfo.csv").write_text(record)
        for name, text in (files if isinstance(files, dict) else {"panel.yaml": files}).items():
            (path := tmp_path / "config" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return [tmp_path / "run", "--config-dir", tmp_path / "config"]

    return write


def report(arguments, *flags):
    return cli("report", *arguments, "-k", "stream", "--format", "json", *flags).json


def row(setup, *flags, **cells):
    return report(setup(panel({"Row": cells})), "-b", "42", *flags)["metrics"][0]


FORMULAS = {
    f"AVG(({RATIO}) if (TCC_REQ_sum != 0) else None)": 42.5,
    f"AVG(({RATIO}) if (TCC_REQ_sum != 0) else 0)": 85 / 3,
    "100 * SUM(TCC_MISS_sum) / SUM(TCC_REQ_sum)": 100 * 610 / 900,
    "SUM(SQ_WAVES)": 16,
    "SUM(SQ_WAVES) / SUM($denom)": 16 / 3,
    "SUM(SQ_INSTS) / SUM(SQ_WAVES)": 9 / (16 / 3),
    "SUM(SQ_WAVES) / SUM(End_Timestamp - Start_Timestamp)": 16 / 12000,
    "MEDIAN(SQ_WAVES)": 4,
    "STD(SQ_WAVES)": statistics.stdev([2, 4, 10]),
    "QUANTILE(SQ_WAVES, 0.75)": 7,
    "MAX(SQ_WAVES) - MIN(SQ_WAVES)": 8,
    "AVG(MAX(SQ_WAVES, 3))": 17 / 3,
    "AVG(SQ_WAVES / MAX(SQ_WAVES))": 1.6 / 3,
    "ROUND(AVG(SQ_WAVES), 1)": 5.3,
    "TO_INT(0 - AVG(SQ_WAVES))": -5,
    "SUM(MOD(SQ_WAVES, 4))": 4,
    "SUM(SQ_WAVES ** 2 // 3 + SQ_WAVES % 3)": 43,
    "SUM(SQ_WAVES if (SQ_WAVES > 2) & (SQ_WAVES < 9) else None)": 4,
    "SUM(NOISE_CLAMP(TCC_HIT_sum - TCC_MISS_sum, TCC_HIT_sum))": 80,
    "AVG(Grid_Size / Workgroup_Size)": 8 / 3,
    "$max_sclk * $cu_per_gpu * $num_gl1c": 2100 * 304 * 4,
    "TO_INT($numCU)": 304,
    "$kernelBusyCycles": 8400,
    "CONCAT(CONCAT(MAX(SQ_WAVES), '/'), $cu_per_gpu)": 10,
    "SQ_WAVES / 2": 8 / 3,
    "AVG(SQ_WAVES / 0)": None,
    "SUM(SQ_BUSY_CYCLES)": None,
    "$no_such_column": None,
    "None": None,
}


def test_aggregates_keep_their_meaning(setup):
    arguments = setup(panel({f"Row {n}": {"value": text} for n, text in enumerate(FORMULAS)}))
    document = report(arguments, "-b", "42")
    assert dict(zip(FORMULAS, (m["value"] for m in document["metrics"]), strict=True)) == pytest.approx(
        FORMULAS
    )
    assert all(m["unavailable"] for m in document["metrics"] if m["value"] is None)
    assert "config" not in [warning["code"] for warning in document["warnings"]]

    profile = open_profile(locate(arguments[0]), Options(config_folders=(arguments[2],)))
    metrics = [row.metric for row in profile.catalogue.rows() if row.id.startswith("42.")]
    for by in (["kernel"], ["rank", "gpu", "kernel"]):
        grouped = Evaluator(profile).by_group(metrics, Selection(), by).drop(by)
        assert dict(zip(FORMULAS, grouped.row(0), strict=True)) == pytest.approx(FORMULAS)


@pytest.mark.slow
def test_the_other_columns_are_the_files_own(setup):
    cells = {"avg": "AVG(SQ_WAVES)", "min": "MIN(SQ_WAVES) - 1", "max": "None", "peak": "$cu_per_gpu / 38"}
    found = row(setup, **cells, pop="10 * MAX(SQ_WAVES)")
    assert [found[name] for name in ("id", "min", "max", "peak", "pct_of_peak")] == [
        "42.1.0",
        1,
        None,
        8,
        100,
    ]
    assert row(setup, **cells, pct_of_peak=True)["pct_of_peak"] == pytest.approx(200 / 3)
    assert row(setup, **cells, pop=False)["pct_of_peak"] is None


def test_units_normalization_and_levels(setup):
    cells = {"avg": "AVG(SQ_ACCUM_PREV_HIRES / $denom)", "unit": "(Req  + $normUnit)"}
    found = row(setup, "-n", "per_wave", **cells, coll_level="SQ_LEVEL_WAVES")
    assert (found["value"], found["unit"]) == (pytest.approx(37 / 3), "Req per wave")


@pytest.mark.parametrize("extent", ["$total_l2_chan", 2])
def test_placeholder_ranges(setup, extent):
    cells = {"a": "SUM(TCC_HIT[::_1])", "b": "MAX(TCC_HIT[::_1])", "type": "Read"}
    rows = {"Channel ::_1": cells, "placeholder_range": {"::_1": extent}}
    found = report(setup(panel(rows)), "-b", "42")["metrics"]
    assert [(m["id"], m["value"]) for m in found[:4]] == [
        ("42.1.0", 9),
        ("42.1.0", 6),
        ("42.1.1", 60),
        ("42.1.1", 30),
    ]


def test_anchors_merges_and_repeated_keys(setup):
    text = """---
Metric Description:
  Waves: &tip Waves launched.
Panel Config:
  id: 4200
  data source:
  - metric_table:
      id: 4201
      metric:
        A: &a {value: SUM(SQ_WAVES), unit: x, unit: waves, tips: *tip}
        B: {<<: *a, value: MAX(SQ_WAVES)}
"""
    assert [(m["value"], m["unit"]) for m in report(setup(text), "-b", "42")["metrics"]] == [
        (16, "waves"),
        (10, "waves"),
    ]


def test_bad_rows_are_unknown_with_one_warning(setup):
    texts = [
        "AVRG(SQ_WAVES)",
        "AVG(",
        "__import__('os').getcwd()",
        "AVG(End_Timestamp)",
        [1],
        "SUM(SQ_WAVES)",
    ]
    document = report(setup(panel({f"R{n}": {"avg": text} for n, text in enumerate(texts)})), "-b", "42")
    assert [m["value"] for m in document["metrics"]] == [None] * 5 + [16]
    assert "Did you mean AVG?" in document["metrics"][0]["unavailable"]
    (warning,) = [w["message"] for w in document["warnings"] if w["code"] == "config"]
    assert "panel.yaml, line 17" in warning and "4 more" in warning


@pytest.mark.slow
def test_their_table_replaces_ours_and_our_keys_still_work(setup):
    arguments = setup(panel({"Waves": {"value": "SUM(SQ_WAVES)"}}, table=201))
    document = report(arguments, "-b", "2.1", "l2.hit_rate", "salu.utilization", "--set", "mem_thruput")
    assert [m["name"] for m in document["metrics"] if (m["id"] or "").startswith("2.1.")] == ["Waves"]
    assert document["kernels"] == report(arguments[:1])["kernels"]
    assert [m["value"] for m in document["metrics"] if m["key"] == "l2.hit_rate"] == [pytest.approx(290 / 9)]


def test_an_installed_set_serves_a_chip_without_a_catalogue(setup):
    files = {
        "gfx9_config_template.yaml": "panels: []",
        "gfx942/0200.yaml": panel({"Other": {"value": "1"}}, 201),
        "gfx115x/0200.yaml": panel(
            {"Rate": {"value": f"AVG({RATIO} if TCC_REQ_sum else None) / $num_gl1c"}}, 201
        ),
        "gfx115x/collectables.yaml": "collectables: {}",
    }
    arguments = setup(files, "gfx1151")
    assert [(m["name"], m["value"]) for m in report(arguments, "-b", "2")["metrics"]] == [("Rate", 10.625)]
    assert "Rate" in cli("metrics", "--device", "gfx1151", *arguments[1:]).stdout
    assert "none for gfx1030" in cli("report", *setup(files, "gfx1030")).stderr


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("id: 4201", "id: x", "line 10: id"),
        ("data source", "data_source", "line 4"),
        ("metric_table", "metrics_table", "Did you mean metric_table?"),
        ("Panel Config", "Panel config", "line 1"),
    ],
)
def test_a_broken_structure_is_an_error(setup, old, new, words):
    outcome = cli("report", *setup(panel({"A": {"avg": "1"}}).replace(old, new)))
    assert outcome.status == 2 and words in outcome.stderr


@pytest.mark.slow
async def test_the_explorer_explains_a_row(setup):
    rows = {"Zebra": {"avg": f"AVG({RATIO}) * $num_gl1c", "pop": "50", "min": "None"}}
    async with explorer(
        *setup(panel(rows, metrics_description={"Zebra": "Has stripes."})), "-b", "42.1.0"
    ) as app:
        await app.press("p")
        assert all(words in app.page() for words in ("170", "Has stripes.", "AVG(100 * TCC_MISS_sum"))
