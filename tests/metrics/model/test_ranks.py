"""Several ranks and GPUs as one profile, and several profiles in one folder."""

from pathlib import Path
from unittest import mock

import pytest
from support.cli import cli
from support.explorer import explorer
from support.profiles import profile_of, run_of

from wavescope.arch.errors import InputError, Notice
from wavescope.metrics.analysis.spread import Straggler, stragglers
from wavescope.metrics.model.means import means_of
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.model.table import Candidate, RankSource
from wavescope.metrics.opening import Options, open_profile

# Synthetic: GPU 3 takes twice as long, and misses L2 more.
TABLE = """Dispatch_ID,GPU_ID,Kernel_Name,Grid_Size,Workgroup_Size,TCC_HIT_sum,TCC_MISS_sum,\
Start_Timestamp,End_Timestamp
0,1,halo,65536,256,900,100,1000,101000
1,2,halo,65536,256,900,100,1000,102000
2,3,halo,65536,256,250,750,1000,203000
"""


def write(folder, text=TABLE):
    folder.mkdir(exist_ok=True)
    (folder / "pmc_perf.csv").write_text(text)
    return folder


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([100, 104, 98, 200], {0: Straggler(3, 0, 2.0)}),
        ([100, 150], {0: Straggler(1, 0, 1.5)}),
        ([100, 110, 95], {}),
    ],
)
def test_a_straggler_is_well_above_the_median(times, expected):
    profile = profile_of(*({"ns": [ns, ns]} for ns in times))
    assert stragglers(profile, Selection()) == expected


def test_some_dispatches_of_each_rank_are_summed_once_across_batches(monkeypatch):
    monkeypatch.setattr("wavescope.metrics.model.rows.BATCH_VALUES", 1)
    monkeypatch.setattr("wavescope.metrics.model.rows.FEW_ROWS", 0)
    names = ["even", "odd"] * 750
    profile = profile_of(
        *(
            {"name": names, "ns": [100] * 1500, "SQ_WAVES": [n + more for n in range(1500)]}
            for more in (0, 10)
        )
    )
    later = Selection(dispatches=((100, 1399),))
    assert means_of(profile, later, ["SQ_WAVES"], ["rank"]).rows() == [(0, 749.5), (1, 759.5)]
    with mock.patch.object(profile.rows, "batches", wraps=profile.rows.batches) as batches:
        assert means_of(profile, later, ["SQ_WAVES"], ["kernel"]).rows() == [(0, 754), (1, 755)]
        assert means_of(profile, later, ["SQ_WAVES"]).item() == 754.5
    assert batches.call_count == 1


def test_a_warning_of_every_rank_is_given_once():
    runs = [run_of({"ns": [1]}) for _ in range(3)]
    for run in runs:
        run.notices = [Notice("a", "Everywhere.")]
    runs[1].notices.append(Notice("b", "Here."))
    assert profile_of(*runs).notices == [Notice("a", "Everywhere."), Notice("b", "On rank 1: Here.")]


def test_an_unreadable_rank_costs_only_itself():
    def broken(wanted):
        raise InputError("It is empty.")

    sources = (
        RankSource("wide", (), broken, 0),
        RankSource("wide", (), lambda wanted: run_of({"ns": [5]}), 1),
    )
    profile = open_profile(Candidate(Path("run"), sources), Options("mi300x"))
    assert profile.ranks == [1]
    assert profile.notices == [Notice("damaged-file", "Left out rank 0: It is empty.")]


def test_ranks_on_different_gpus():
    def on(*models):
        return profile_of(*(run_of({"ns": [1]}, {"gpu_model": model}) for model in models), device=None)

    mixed = on("MI325X", "MI300X", "MI300X")
    assert mixed.device.model == "MI300X"
    assert "mixed-devices" in [notice.code for notice in mixed.notices]
    with pytest.raises(InputError, match="different architectures"):
        on("MI210", "MI300X")


def test_the_report_names_the_straggler(tmp_path):
    assert cli("report", write(tmp_path), "--format", "json").json["kernels"][0]["straggler"] == {
        "rank": None,
        "gpu": 3,
        "ratio": 2.0,
    }
    text = cli("report", tmp_path, "--view", "spread").stdout
    assert "The slowest, GPU 3, takes 2.00× the median" in text
    assert text.count("◀ straggler") == 1


@pytest.mark.slow
async def test_enter_on_the_straggler_scopes_every_pane_to_it(tmp_path):
    async with explorer(write(tmp_path), "--device", "mi300x", "-b", "l2.hit_rate") as ui:
        await ui.press("R")
        assert "GPU 3 1 202 µs 202 µs 25 % 2.00×" in ui.page()
        await ui.press("enter")
        assert "GPU 3" in ui.text("header")
        assert ui.page().startswith("25 %")
