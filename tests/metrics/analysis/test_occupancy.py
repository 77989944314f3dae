"""The occupancy model, its picture and its command."""

import random
import re

import pytest
from support.cli import cli
from support.explorer import explorer
from support.profiles import profile_of

from wavescope.arch.catalogue.metrics import catalogue
from wavescope.arch.devices.device import named_device
from wavescope.metrics.analysis.occupancy import occupancies
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.tui.views.pages import draw_view
from wavescope.tui.views.subject import Subject

ARCHS = ("gfx908", "gfx90a", "gfx940", "gfx941", "gfx942", "gfx950")
COLUMNS = {"VGPR": "vgprs", "AGPR": "agprs", "SGPR": "sgprs", "byte": "lds_bytes"}


def up(number, step):
    return -(-number // step) * step


def model(arch, workgroup_size, vgprs, agprs, sgprs, lds_bytes):
    """Waves per CU, in plain integers."""
    if arch == "gfx908":
        slots, by_registers = 10, 256 // up(max(vgprs, agprs), 4)
    else:
        slots, by_registers = 8, 512 // up(up(vgprs, 4) + agprs, 8)
    lds, granule = (163840, 1280) if arch == "gfx950" else (65536, 512)
    by_sgprs = 10 - sum(sgprs > limit for limit in (80, 88, 100))
    waves = up(workgroup_size, 64) // 64
    groups = 4 * min(slots, by_registers, by_sgprs) // waves
    groups = min(groups, lds // up(lds_bytes, granule)) if lds_bytes else groups
    return waves * (min(groups, 16) if waves > 1 else groups)


def launch(workgroup_size=256, vgprs=8, agprs=0, sgprs=16, lds_bytes=0):
    return {
        "workgroup_size": workgroup_size,
        "vgprs": vgprs,
        "agprs": agprs,
        "sgprs": sgprs,
        "lds_bytes": lds_bytes,
    }


def random_launches(arch):
    rng = random.Random(arch)
    return [
        launch(
            rng.choice([64, 128, 256, 512, rng.randint(1, 1024)]),
            rng.randint(1, rng.choice([64, 256])),
            rng.choice([0, rng.randint(0, 8), rng.randint(0, 256)]),
            rng.randint(1, 112),
            rng.choice([0, rng.randint(1, 8192), rng.randint(1, 65536)]),
        )
        for _ in range(1500)
    ]


def fits(arch, launches):
    return zip(launches, occupancies(catalogue(arch), named_device(arch), launches), strict=True)


@pytest.mark.parametrize("arch", ARCHS)
def test_agrees_with_an_independent_model(arch):
    for shape, fit in fits(arch, [*(launch(vgprs=n) for n in range(1, 257)), *random_launches(arch)]):
        assert fit.waves_per_cu == model(arch, **shape), shape


@pytest.mark.parametrize("arch", ARCHS)
def test_each_next_step_keeps_its_promise_and_asks_no_more_than_it_must(arch):
    stepped = [(shape, fit) for shape, fit in fits(arch, random_launches(arch)) if fit.next_step]
    assert len(stepped) > 500
    for shape, fit in stepped:
        cuts = {COLUMNS[noun]: int(n) for n, noun in re.findall(r"(\d+) fewer (.GPR|byte)", fit.next_step)}
        after = {name: amount - cuts.get(name, 0) for name, amount in shape.items()}
        promised = 4 * float(re.search(r"([\d.]+) waves? per SIMD", fit.next_step)[1])
        assert after["vgprs"] > 0 and min(after.values()) >= 0
        assert model(arch, **after) == promised > fit.waves_per_cu, (shape, fit.next_step)
        for name in cuts if not {"vgprs", "agprs"} <= set(cuts) else ():
            assert model(arch, **after | {name: after[name] + 1}) < promised, (shape, fit.next_step)


@pytest.mark.parametrize(
    ("flags", "measured", "theory", "limiter"),
    [
        ("--vgprs 124 --agprs 4", 49.92, 50, "vgprs"),
        ("--lds 64k", 12.49, 12.5, "lds"),
        ("--vgprs 64 --sgprs 80", 98.91, 100, "none"),
    ],
)
def test_amds_measurements_on_an_mi250(flags, measured, theory, limiter):
    found = cli("occupancy", "--device", "mi250", *flags.split(), "--format", "json").json
    assert (found["pct"], found["waves_per_cu"], found["limiter"]) == (theory, theory * 0.32, limiter)
    assert found["pct"] == pytest.approx(measured, rel=0.012)


@pytest.mark.parametrize("size", ["16384", "16k", "16KiB", "16 KB", "16.0K", "16384B"])
def test_lds_sizes(size):
    assert cli("occupancy", "--lds", size, "--format", "json").json["waves_per_cu"] == 16


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--vgprs 100", "4 fewer VGPRs gives 5 waves per SIMD"),
        ("", "the default; --device picks another"),
        ("", "the fewest are assumed"),
        ("--sgprs 112", "112 SGPRs is ambiguous"),
        ("--device mi350x --lds 1k", "1,280 bytes, is unverified"),
        ("--workgroup 768", "the workgroup size: 512 gives 8 waves per SIMD"),
    ],
)
def test_the_command_says(flags, said):
    assert said in " ".join(cli("occupancy", *flags.split()).stdout.split())


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--lds 65537", "a workgroup can have 65,536"),
        ("--lds lots", "not a size"),
        ("--workgroup 1024 --vgprs 132", "more registers than a CU has"),
        ("--device mi100 --vgprs 260", "more registers than a CU has"),
        ("--sgprs 200", "at most 112 SGPRs"),
        ("--agprs 300", "at most 256 AGPRs"),
    ],
)
def test_an_impossible_launch_is_refused(flags, reason):
    outcome = cli("occupancy", *flags.split())
    assert (outcome.status, outcome.stdout) == (2, "")
    assert reason in outcome.stderr


def drawn(rows, **options):
    subject = Subject(Evaluator(profile_of(rows, **options)), Selection(), 0)
    return " ".join(" ".join(row.plain for row in draw_view("occupancy", subject, 76, 15).lines()).split())


def test_takes_the_shape_with_the_most_time():
    text = drawn([launch(vgprs=8), launch(vgprs=8), launch(vgprs=128) | {"ns": 5000}])
    assert "theoretical 50%" in text and "costliest of 2" in text


def test_says_what_is_missing():
    assert "An upper bound: the profile has no AGPR counts" in drawn([launch(agprs=None)])
    assert "Achieved is unknown: needs" in drawn([launch()])
    assert "does not record this kernel's VGPRs" in drawn([launch(vgprs=None)])
    assert "--device" in drawn([launch()], device=None)


def test_a_busy_unit_caps_what_occupancy_could_gain():
    text = " ".join(cli("report", "--demo", "-k", "Cijk", "--view", "occupancy").stdout.split())
    assert "theoretical 12.5%" in text and "71% busy already, so more waves could gain 1.4" in text


@pytest.mark.slow
async def test_what_if_keys():
    async with explorer("--demo", "-k", "reaction_rates") as ui:
        await ui.press("o")
        real = ui.page()
        assert "fewer VGPRs would likely spill more" in real and "What if" not in real
        await ui.press("-")
        assert "What if (not measured): VGPRs 256 → 168" in ui.page()
        assert "what if 37.5%" in ui.page() and "theoretical 25%" in ui.page()
        await ui.press("J")
        assert "What if" not in ui.page()
        await ui.press("K", "-", "+")
        assert "256 → 168" in ui.page()
        await ui.press("+", "+")
        assert ui.page() == real
        await ui.press("v", "v", "v", "v", "+")
        assert "workgroup size 256 → 320" in ui.page() and "occupancy by workgroup size" in ui.page()
        await ui.press("0")
        assert "What if" not in ui.page()
