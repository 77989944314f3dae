import re
from importlib.metadata import version

import pytest
from rich.cells import cell_len
from support.cli import cli

pytestmark = pytest.mark.usefixtures("one_demo")

HEADER = "Dispatch_ID,Kernel_Name,GPU_ID,Start_Timestamp,End_Timestamp,SQ_WAVES,TCC_HIT_sum,TCC_MISS_sum\n"
# Synthetic. copy takes 4,000 ns in all, and scale 500.
ROWS = "0,copy,2,100,1100,10,30,10\n1,scale,2,2000,2500,4,1,3\n2,copy,3,3000,6000,30,10,110\n"


@pytest.fixture
def small(tmp_path):
    (tmp_path / "pmc_perf.csv").write_text(HEADER + ROWS)
    return tmp_path


def report(*arguments):
    return cli("report", *arguments, "--format", "json").json


def assert_legible(outcome, columns):
    assert (outcome.status, outcome.stderr) == (0, "")
    assert 0 < max(map(cell_len, outcome.stdout.splitlines())) <= columns
    assert not re.search(r"\b(nan|NaN|inf|None)\b|\x1b", outcome.stdout)


def assert_refused(outcome, *words):
    assert (outcome.status, outcome.stdout) == (2, "")
    assert outcome.stderr.startswith("wavescope: ") and outcome.stderr.count("\n") == 1
    assert all(word in outcome.stderr for word in words), outcome.stderr


@pytest.mark.parametrize("columns", [40, 80, 200])
@pytest.mark.parametrize("flags", ["", "--list-stats", "-k 1 -b 2 17 --set mem_thruput -n per_wave"])
@pytest.mark.slow
def test_the_text_report_fits(flags, columns):
    outcome = cli("report", "--demo", *flags.split(), columns=columns)
    assert_legible(outcome, columns)
    assert "synthetic" in outcome.stdout


@pytest.mark.slow
def test_every_flag_at_once():
    flags = "-k 0 -d 0-99 --gpu-id 0 --all -n per_cycle --device mi300x --specs-correction max_sclk:1000"
    outcome = cli("report", "--demo", "--no-cache", *flags.split(), columns=80)
    assert_legible(outcome, 80)
    assert "── 18.2 " in outcome.stdout


def test_json_has_the_documented_fields():
    document = report("--demo")
    assert (
        " ".join(document)
        == "schema profile device kernels findings run instructions compiled selection metrics warnings"
    )
    totals = [kernel["total_ns"] for kernel in document["kernels"]]
    assert len(totals) >= 8 and totals == sorted(totals, reverse=True)
    assert document["selection"]["dispatches"] == document["profile"]["dispatches"]
    for metric in document["metrics"]:
        assert {"key", "id", "name", "unit", "mean", "min", "max", "peak", "pct_of_peak"} <= metric.keys()
        assert (metric["value"] is None) == bool(metric["unavailable"])


def test_per_channel_tables_come_only_when_asked(small):
    def has_channels(*flags):
        return any(m["id"] == "18.2.0" for m in report(small, "--device", "mi100", *flags)["metrics"])

    (small / "pmc_perf.csv").write_text((HEADER + ROWS).replace("_sum", "[0]"))
    assert [has_channels(), has_channels("--all"), has_channels("-b", "18")] == [False, True, True]


@pytest.mark.parametrize(
    ("flags", "dispatches", "hit_rate"),
    [
        ([], 3, 25),
        (["-k", "0"], 2, 25),
        (["-k", "SCA"], 1, 25),
        (["-k", "0", "-k", "1", "--no-cache"], 3, 25),
        (["-d", "0"], 1, 75),
        (["-d", "0-1"], 2, 100 * 31 / 44),
        (["-d", "> 0"], 2, 100 * 11 / 124),
        (["--gpu-id", "3"], 1, 100 * 10 / 120),
        (["-k", "copy", "--gpu-id", "2"], 1, 75),
    ],
)
def test_selection(small, flags, dispatches, hit_rate):
    document = report(small, "--device", "mi300x", "-b", "l2.hit_rate", *flags)
    assert document["selection"]["dispatches"] == dispatches
    assert [metric["value"] for metric in document["metrics"]] == [pytest.approx(hit_rate)]
    assert [kernel["name"] for kernel in document["kernels"]] == ["copy", "scale"]


@pytest.mark.parametrize(("per", "hits"), [("per_kernel", 30), ("per_wave", 3), ("per_second", 3e7)])
def test_normalization(small, per, hits):
    (metric,) = report(small, "--device", "mi300x", "-d", "0", "-b", "l2.hits", "-n", per)["metrics"]
    assert (metric["value"], metric["unit"]) == (pytest.approx(hits), f"hits {per.replace('_', ' ')}")


def test_blocks_and_sets_choose_the_metrics():
    metrics = report("--demo", "-b", "2.1.21", "--set", "mem_thruput")["metrics"]
    assert [metric["id"] for metric in metrics] == ["2.1.17", "2.1.18", "16.1.2", "17.1.0", "2.1.21"]


def test_flags_override_the_device():
    flags = "-b 2.1.24 --device MI325X --specs-correction max_sclk:1000,cu_per_gpu:300"
    document = report("--demo", *flags.split())
    device = document["device"]
    assert (device["model"], device["ghz"], device["cus"]) == ("MI325X", 1, 300)
    assert document["metrics"][0]["peak"] == 1.5 * 32 * 128
    assert "device-corrected" in [warning["code"] for warning in document["warnings"]]


def test_a_profile_without_counters_or_timestamps_opens(tmp_path):
    (tmp_path / "pmc_perf.csv").write_text("Dispatch_ID,Kernel_Name\n0,copy\n")
    assert_legible(cli("report", tmp_path), 100)
    document = report(tmp_path, "--device", "mi300x", "-b", "l2.hit_rate")
    assert document["kernels"][0]["total_ns"] is None
    assert "TCC_HIT_sum" in document["metrics"][0]["unavailable"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-k 99", ["kernel 99", "0 to 1"]),
        ("-k coppy", ["coppy", "Did you mean copy"]),
        ("-d 7", ["dispatch 7", "0, 1, 2"]),
        ("-d 9-3", ["9-3", "rising range"]),
        ("--gpu-id 0", ["GPU 0", "2,3"]),
        ("-k scale --gpu-id 3", ["drop one"]),
        ("-b 99.1", ["99.1", "wavescope metrics"]),
        ("-b l2.hit_rat", ["Did you mean l2.hit_rate"]),
        ("--set memory", ["memory", "mem_thruput"]),
        ("--device h100", ["h100", "mi300x"]),
        ("--specs-correction cu_per_gpu:many", ["cu_per_gpu", "many"]),
        ("--specs-correction colour:3", ["colour"]),
        ("-n per_day", ["per_day", "per_wave"]),
        ("--format yaml", ["yaml", "json"]),
        ("--decimal -1", ["0 to 15"]),
        ("--kernal 0", ["Did you mean --kernel"]),
        ("--demo", ["not both"]),
    ],
)
def test_bad_flags(small, flags, words):
    assert_refused(cli("report", small, "--device", "mi300x", *flags.split()), *words)


@pytest.mark.parametrize("content", [b"", b"\n\n", bytes(range(256)), HEADER.encode(), b"a,b\n1,2\n"])
@pytest.mark.parametrize("name", ["", "pmc_perf.csv"])
def test_bad_files(tmp_path, content, name):
    (tmp_path / "pmc_perf.csv").write_bytes(content)
    assert_refused(cli("report", tmp_path / name), str(tmp_path))


@pytest.mark.parametrize("flag", ["-k", "-d", "-b", "--set", "--gpu-id", "--device"])
def test_an_empty_value_is_refused(small, flag):
    assert_refused(cli("report", small, flag, ""), flag, "empty")


def test_the_path_may_follow_a_list(small):
    assert report("-k", "1", small)["selection"]["kernels"] == [1]
    assert report("-d", "0", "2", small)["selection"]["dispatches"] == 2


def test_bad_paths(tmp_path):
    assert_refused(cli("report", tmp_path), str(tmp_path))
    assert_refused(cli("report", tmp_path / "absent"), "absent")
    assert_refused(cli("report", tmp_path / ("x" * 300)), "xxx")
    # Permissions do not stop root, but a link that leads nowhere is unreadable to anyone.
    (tmp_path / "pmc_perf.csv").symlink_to("pmc_perf.csv")
    assert_refused(cli("report", tmp_path), str(tmp_path))
    assert_refused(cli("report", tmp_path / "pmc_perf.csv"), "pmc_perf.csv")


def test_help_and_version():
    assert cli("--version") == (0, f"wavescope {version('wavescope')}\n", "")
    assert all(word in cli("--help").stdout for word in ("report", "metrics", "--demo"))


@pytest.mark.parametrize("columns", [40, 80, 200])
@pytest.mark.parametrize("query", ["", "l2 hit", "fabric.read_bandwidth", "--sets", "--blocks"])
def test_metrics_fits_and_names_its_default_device(query, columns):
    outcome = cli("metrics", *query.split(), columns=columns)
    assert_legible(outcome, columns)
    assert outcome.stdout.startswith("MI300X gfx942") and "the default" in outcome.stdout


@pytest.mark.slow
def test_metrics_never_cuts_an_id_or_a_key():
    words = set(cli("metrics", columns=80).stdout.split())
    listed = cli("metrics", "--format", "json").json["metrics"]
    assert len(listed) > 300
    assert {metric[field] for metric in listed for field in ("id", "key")} <= words


@pytest.mark.parametrize("query", ["2.1.17", "LDS.Bandwidth", "12.2.1"])
def test_an_id_or_a_key_is_explained(query):
    text = cli("metrics", query).stdout
    for part in ("2.1.17, 12.2.1", "GB/s", "lds_peak = 128 * cus * ghz", "cus = 304"):
        assert part in text
    assert "counters: SQ_LDS_IDX_ACTIVE, SQ_LDS_BANK_CONFLICT" in text


def test_metrics_searches_words_counters_and_tables():
    def keys(*query):
        return [metric["key"] for metric in cli("metrics", *query, "--format", "json").json["metrics"]]

    assert keys("l2", "hit")[0] == "l2.hit_rate"
    assert "lds.conflicts_per_access" in keys("SQ_LDS_BANK_CONFLICT")
    assert keys("12.1")[:2] == ["lds.utilization", "lds.access_rate"]
    assert keys("18.3.4") == ["channel.requests"]


def test_metrics_follows_the_device():
    text = cli("metrics", "mfma.f8_flops", "--device", "mi100").stdout
    assert "gfx908 has no counter" in text and "the default" not in text
    assert "TCC_EA_WRREQ_sum" in cli("metrics", "fabric.write_bandwidth", "--device", "gfx90a").stdout


def test_sets_and_blocks():
    document = cli("metrics", "--sets", "--blocks", "--format", "json").json
    assert len(document["sets"]) == 5 and all(each["metrics"] for each in document["sets"])
    registers = {block["name"]: block["registers"] for block in document["blocks"]}
    assert (registers["SQ"], registers["TCC"]) == (8, 4)
    (block,) = cli("metrics", "tcc_hit", "--blocks", "--format", "json").json["blocks"]
    assert block["name"] == "TCC"


@pytest.mark.parametrize("flags", ["zzzz", "zzzz --sets", "zzzz --blocks", "--device zzzz"])
def test_metrics_without_a_match(flags):
    assert_refused(cli("metrics", *flags.split()), "zzzz")
