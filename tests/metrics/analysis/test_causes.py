"""The account and the causes of synthetic kernels, against values worked out by hand."""

import pytest
from pytest import approx
from support.explorer import explorer
from support.kernels import CUS, CYCLES, NS, running, scaled, verdict, without
from support.profiles import profile_of

from wavescope.arch.catalogue.causes import CAUSE_SET
from wavescope.metrics.analysis.triage.account import account_values, way_to
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.plan.planner import plan_all, requested

# With these, no step is left open.
RARE = [
    *("SQ_LDS_UNALIGNED_STALL", "SQ_LDS_ADDR_CONFLICT", "SQ_INSTS_SMEM"),
    *(f"SQC_{cache}CACHE_MISSES{kind}" for cache in "DI" for kind in ("", "_DUPLICATE")),
    *(f"TCP_{name}_sum" for name in ("READ_TAGCONFLICT_STALL_CYCLES", "UTCL1_TRANSLATION_MISS")),
    *(f"TCP_TCC_{name}_REQ_sum" for name in ("WRITE", "ATOMIC_WITH_RET", "ATOMIC_WITHOUT_RET")),
    *(f"TCC_EA0_{name}_sum" for name in ("RD_UNCACHED_32B", "WR_UNCACHED_32B", "WRREQ_LEVEL")),
]
FABRIC = {"TCC_EA0_RDREQ_LEVEL_sum": 10**10, "TCP_TCC_READ_REQ_sum": 10**6, "TCP_UTCL1_REQUEST_sum": 10**6}


def test_the_first_level_is_exact():
    account = verdict(running(empty=20, stalled=25, waiting=50)).account
    assert account == approx({"empty": 20, "issuing": 20, "stalled": 20, "waiting": 40})


def test_every_node_is_the_sum_of_its_parts():
    profile = profile_of([scaled(running(empty=20, lds=50), SQ_LDS_BANK_CONFLICT=("SQ_LDS_IDX_ACTIVE", 0.3))])
    values, metrics = account_values(Evaluator(profile), Selection()), profile.catalogue.metrics
    wholes = {metrics[key].part_of for key in values} - {"", "account.issuing"}
    assert len(wholes) == 7
    for whole in wholes:
        assert sum(pct for key, pct in values.items() if metrics[key].part_of == whole) == approx(
            values[whole]
        )
    # 8 of the kernel's 100 microseconds are its launch.
    assert (values["account.empty_launch"], values["account.empty_tail"]) == approx((8, 12))


def test_passes_that_disagree_give_no_account():
    found = verdict(scaled(running(), SQ_WAVE_CYCLES=("SQ_WAIT_ANY", 4)))
    assert (found.account, found.cause.id) == (None, "unknown")


@pytest.mark.parametrize(
    ("row", "cause", "likely"),
    [
        (running(mfma=85), "mfma", False),
        (running(mfma=65), "mfma", True),
        (running(mfma=65, waiting=70), "memory-latency", False),
        (running(salu=90), "salu", False),
        (running(lds=90), "lds", False),
        (running(lds=50, in_flight=30, pending=10), "lds-latency", False),
        (running(hbm=85), "hbm", False),
        (running(queue=90, in_flight=90, pending=70, hbm=50), "hbm", False),
        (running(queue=70, in_flight=90, pending=70), "l2", True),
        (running(queue=90, in_flight=90, l1=55, pending=30), "l1", False),
        (running(empty=50), "tail", False),
        (running(stalled=60, waiting=30), "unknown", False),
    ],
)
def test_the_first_match_names_the_cause(row, cause, likely):
    found = verdict(dict.fromkeys(RARE, 0) | FABRIC | row).cause
    assert (found.id, found.likely) == (cause, likely)
    assert found.evidence and found.advice


def test_an_unknown_cause_names_what_to_collect_and_how(tmp_path):
    profile = profile_of([without(running(), "TA_TA_BUSY_sum")], files=(tmp_path / "pmc_perf.csv",))
    cause = triage(Evaluator(profile), Selection())[0].cause
    assert "memory path" in cause.says and "TA_" not in cause.says
    assert cause.command.startswith("wavescope record -o ") and " --set cause_all -- " in cause.command


def test_outlier_calls_stay_out_of_the_account_and_in_the_bound():
    slow = running(hbm=85, ns=48 * NS, GRBM_GUI_ACTIVE=8 * 48 * CYCLES)
    found = verdict(slow, running(hbm=85), running(hbm=85))
    assert (found.cause.id, found.cause.otherwise.id, found.account["empty"]) == ("outlier", "hbm", approx(0))
    assert found.bound.busy["hbm"] == approx(3 * 85 / 50)
    assert "(id 0) takes 4.70 ms more" in found.cause.advice and "-k 0 -d 1-2" in found.cause.advice


def test_a_long_call_with_more_work_is_no_outlier():
    long = running(ns=20 * NS, GRBM_GUI_ACTIVE=160 * CYCLES, SQ_INSTS=2 * 10**7)
    assert "outlier-calls" not in [finding.rule for finding in verdict(running(), running(), long).findings]


def test_the_way_to_the_cause_ends_at_its_node():
    row = running(queue=90, in_flight=90, pending=70, stalled=60, waiting=30)
    way = way_to(verdict(row).cause, Evaluator(profile_of([row])), Selection())
    assert way == ("account.stalled", "account.stalled_memory", "account.stalled_memory_l2")


@pytest.mark.parametrize("device", ["mi100", "mi210", "mi300x", "mi355x"])
def test_the_one_pass_plan_is_enough_for_a_cause(device):
    empty = profile_of([{"ns": NS}], device=device)
    plan = plan_all(empty.catalogue, empty.device, requested(empty.catalogue, empty.device, sets=[CAUSE_SET]))
    known = running(valu=500)
    row = {name: known.get(name, CUS) for name in (*plan.counters, "ns", "grid_size", "workgroup_size")}
    found = verdict(row, device=device)
    assert len(plan.passes) == 1 and found.account and found.cause.id != "unknown"


async def test_the_tree_opens_on_the_account_with_the_cause_marked():
    async with explorer("--demo") as ui:
        await ui.press("2")
        rows = [line.plain for line in ui.app.tree_pane.page.rows]
        assert "LDS conflicts" in rows[0] and "Where time goes" in rows[1]
        assert [row.split()[:2] for row in rows if "◀" in row] == [["replays", "◀"]]
        assert any("LDS" in row and "81%" in row for row in rows)
        assert "Swizzle" in ui.text("detail")
