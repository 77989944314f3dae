"""Pins, the filter, formulas typed on the spot, nicknames and the settings file. All data is synthetic."""

import pytest
from support.cli import cli
from support.explorer import explorer
from support.profiles import profile_of

from wavescope.arch.errors import InputError
from wavescope.metrics.analysis.filtering import filter_kernels
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.tui.settings import change_settings, read_settings, settings_path

TABLE = """Dispatch_ID,Kernel_Name,Grid_Size,Workgroup_Size,TCC_HIT_sum,TCC_MISS_sum,\
Start_Timestamp,End_Timestamp
0,stream,778240,256,1000,3000,1000,101000
1,reuse,778240,256,9000,1000,200000,220000
"""


@pytest.fixture
def small(tmp_path):
    (tmp_path / "pmc_perf.csv").write_text(TABLE)
    return [tmp_path, "--device", "mi300x"]


def store(text):
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text(text)


def matching(text):
    profile = profile_of(
        {
            "name": ["gemm<128>", "copy", "scan and sort"],
            "ns": [2e6, 5e4, 3e3],
            "TCC_HIT_sum": [90, 25, None],
            "TCC_MISS_sum": [10, 75, None],
        }
    )
    return [
        kernel.number for kernel in filter_kernels(Evaluator(profile), Selection(), profile.kernels, text)
    ]


@pytest.mark.parametrize(
    ("text", "ranks"),
    [
        ("GEMM<128", [0]),
        ("l2.hit_rate<50", [1]),
        ("L2.Hit_Rate >= 25 %", [0, 1]),
        ("17.1.2 > 50", [0]),
        ("tcc_miss_sum = 75", [1]),
        ("mean > 10 us and o", [1]),
        ("mean>0,04ms, total < 1ms", [1]),
        ("finding = short", [2]),
        ("bound != unknown", []),
        ("scan and", [2]),
    ],
)
def test_filters(text, ranks):
    assert matching(text) == ranks


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("l2.hitrate < 5", "Did you mean l2.hit_rate"),
        ("mean > 5", "unit"),
        ("calls > 1,000", "comma"),
        ("bound = x", "hbm"),
    ],
)
def test_a_bad_condition_names_its_cause(text, said):
    with pytest.raises(InputError, match=said):
        matching(text)


async def test_the_filter_takes_conditions(small):
    async with explorer(*small) as ui:
        await ui.press("/")
        await ui.type("l2.hit_rate > 50")
        assert ui.labels == ["reuse"]
        await ui.press("/", "ctrl+u", *"l2.hits_ > 1")
        assert "Did you mean l2.hits?" in ui.page("kernels")


async def test_a_pin_is_a_sortable_column_that_comes_back(small):
    async with explorer(*small, "-b", "l2.hit_rate") as ui:
        await ui.press("p", "1", "s", "s", "s", "s")
        assert "L2 hit rate▼" in ui.text("kernels") and ui.labels == ["reuse", "stream"]
    assert read_settings().pins == ["l2.hit_rate"]
    async with explorer(*small) as ui:
        assert "25 %" in ui.text("kernels")
        await ui.press("p", "enter")
        assert "25 %" not in ui.text("kernels")
    assert read_settings().pins == []


async def test_a_formula_is_evaluated_as_it_is_typed_and_can_be_pinned(small):
    async with explorer(*small) as ui:
        await ui.press("=", *"TCC_MISS_sum / nz")
        assert "unknown name nz" in ui.page()
        await ui.press("backspace", "s")
        assert ui.page().startswith("0.0300")
        await ui.press("enter", "p", "escape")
        assert "0.0500" in ui.text("kernels")
    async with explorer(*small) as ui:
        assert "0.0500" in ui.text("kernels")


async def test_nickname_and_theme_persist(small):
    async with explorer(*small) as ui:
        await ui.press("A")
        await ui.type("no")
        assert ui.labels == ["no", "reuse"]
        await ui.press("T")
        await ui.type("light")
    async with explorer(*small) as ui:
        assert (ui.labels[0], ui.app.theme) == ("no", "textual-light")
    kernel = cli("report", *small, "--format", "json").json["kernels"][0]
    assert (kernel["name"], kernel["label"]) == ("stream", "no")


async def test_keys_can_be_rebound(small):
    store("keys:\n  down: [x, Ctrl-N]\n  quit: Q\n")
    async with explorer(*small) as ui:
        await ui.press("j", "q")
        assert ui.state.kernel == 0 and "Q quit" in ui.text("footer")
        await ui.press("ctrl+n")
        assert ui.state.kernel == 1


@pytest.mark.parametrize(
    "text", ["# mine\ntheme: dark  # at night\n", "# mine\n# at night\n", "# mine\npins:\n# at night"]
)
def test_saving_keeps_comments(text):
    store(text)
    change_settings(lambda settings: settings.update(nicknames={"void f<a: b>(int) #1": "on"}))
    saved = settings_path().read_text()
    assert saved.startswith("# mine") and "# at night" in saved and "version: 1" in saved
    assert read_settings().nicknames == {"void f<a: b>(int) #1": "on"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("theme: dark\npins: [a\n", "line 2: expected a ]"),
        ("theme: dark\npinz: []\n", "line 2: there is no field pinz. Did you mean pins?"),
        ("keys:\n  sort: x\n  qiut: Q\n", "line 3: no key is named qiut. Did you mean quit?"),
        ("version: 2\nlayout: new\n", "version 1 of the settings, not 2"),
        ("keys: {pin: ctrl-q-x}\n", "ctrl+q+x is not a key"),
        ("pins: ['=1+']\n", "not valid"),
        ("- a list\n", "expected mapping"),
    ],
)
@pytest.mark.slow
async def test_a_broken_file_is_reported_and_never_overwritten(small, text, said):
    store(text)
    warnings = cli("report", *small, "--format", "json").json["warnings"]
    assert any(each["code"] == "settings" and said in each["message"] for each in warnings)
    async with explorer(*small, "-b", "l2.hit_rate", size=(300, 30)) as ui:
        await ui.press("p")
        assert "Not saved" in ui.text("footer") and "25 %" in ui.text("kernels")
    assert settings_path().read_text() == text


async def test_a_pin_written_by_hand_can_be_removed(small):
    store("pins: [2.1.21, L2.Hit_Rate, lds.utilization]\n")
    async with explorer(*small) as ui:
        await ui.press("p", "enter")
    assert read_settings().pins == ["lds.utilization"]


async def test_pins_displace_other_columns_and_hidden_ones_are_counted():
    store("pins: [l2.hit_rate, lds.utilization]\n")
    async with explorer("--demo") as ui:
        assert all(title in ui.text("kernels") for title in ("limit", "time", "L2 hit rate", "LDS util"))
        assert " col)" not in ui.text("kernels")
        await ui.resize(64, 24)
        assert all(text in ui.text("kernels") for text in ("time", "limit", " col)"))
