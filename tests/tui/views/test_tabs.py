"""What each tab shows in the 80x21 cells that it has."""

import re
import subprocess

import pytest
from support.cli import cli
from support.code import write_folder

from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.metrics.opening import locate, open_profile
from wavescope.tui.render.page import Page, for_pane
from wavescope.tui.views import channels, code, groups, memory, occupancy, roofline, run, spread, timeline
from wavescope.tui.views.code.choices import SourceFolder
from wavescope.tui.views.pages import view_page
from wavescope.tui.views.subject import Subject

QWEN, GEMMS = "traces/torch-qwen-shapes", "causes/real/six-gemms-mi200"


def subject_of(path, number=0, *choices):
    return Subject(Evaluator(open_profile(locate(path))), Selection(), number, choices=choices)


def with_choices(subject, choices):
    return Subject(subject.evaluator, subject.scope, subject.number, choices=subject.choices_with(choices))


def text_of(page, height=21):
    return "\n".join(" ".join(line.plain.split()) for line in for_pane(page, 80, height).lines())


def shown(view, subject, height=21):
    return text_of(view_page(view, subject, 80, height), height)


def first_row(view, subject):
    """Its target, and what is shown below it."""
    page = view_page(view, subject, 80, 21)
    target = for_pane(page, 80, 21).targets[0]
    return target, text_of(Page("", page.below(target)))


def test_code_opens_on_lines_with_their_text_and_instructions(tmp_path):
    (tmp_path / "moved").mkdir()
    (tmp_path / "moved/k.hip").write_text("".join(f"    step_{n}();\n" for n in range(1, 20)))
    subject = subject_of(write_folder(tmp_path / "t"), 0, SourceFolder(tmp_path / "moved"))
    assert re.search(r"k\.hip:7 waits for memory", shown("code", subject))
    target, below = first_row("code", subject)
    assert "6 step_6();\n7 step_7();\n8 step_8();" in below and "vmcnt(0) ◀ global_load" in below
    assert code.source_place(subject, target) == (tmp_path / "moved/k.hip", 7)
    listing = for_pane(view_page("code", with_choices(subject, target.choices()), 80, 21), 80, 21)
    assert "s_waitcnt vmcnt(0)" in listing.rows[listing.jump[1]].plain


def test_an_editor_is_not_given_a_file_that_may_not_be_shown(tmp_path):
    (tmp_path / "key").write_text("secret\n" * 20)
    subject = subject_of(write_folder(tmp_path / "t", file=str(tmp_path / "key")))
    target, below = first_row("code", subject)
    assert code.source_place(subject, target) is None and "secret" not in below


def test_code_without_lines_opens_on_the_hottest_instructions(shared):
    text = shown("code", subject_of(shared / "instructions/mi325x-spills"))
    shares = [float(share) for share in re.findall(r"(?m)^([\d.]+)% ", text)]
    assert text.startswith("Registers spill") and shares[1:] and shares == sorted(shares, reverse=True)


def test_a_runs_one_finding_comes_first_and_unknown_is_not_repeated(shared):
    text = shown("run", subject_of(shared / "cases/kernel/many-kernels", None))
    first = text.partition("look at first")[2].splitlines()[1]
    assert "idle" in first and "67% of the run" in first and text.count("unknown") <= 1


def test_shapes_and_idle_time_share_one_ranking_and_the_details_stay(shared):
    subject = subject_of(shared / QWEN, None)
    assert re.search(r"attention 559×559×64 .*\nidle, 24 gaps .*\nmm 8944×2816×1024", shown("run", subject))
    target, below = first_row("run", subject)
    assert subject.profile.kernels[target.kernel].label == "attn_fwd" and "61.2 TFLOP/s" in below
    details = shown("run", with_choices(subject, run.adjust(subject, "details", None)))
    assert all(title in details for title in ("idle by cause", "longest", "operators", "TFLOP/s"))


@pytest.mark.slow
def test_record_names_its_kernel_and_writes_below_the_working_folder(shared, monkeypatch):
    monkeypatch.chdir(shared / QWEN)
    text = cli("report", "qwen.pt.trace.json.gz", "--view", "plan", "-k", 2, columns=200).stdout
    assert "1. Find the cause" in text and "wavescope record -o .run1 -k " in text and "../" not in text


def test_the_copied_script_runs_each_step_and_stops_at_a_failure(shared):
    script = view_page("plan", subject_of(shared / QWEN, 2), 80, 21).unwrapped

    def ran(status):
        stubs = f'wavescope() {{ echo "$1"; }}; rocprofv3() {{ echo "$1"; return {status}; }}\n'
        return subprocess.run(
            ["sh"], input=stubs + script, capture_output=True, text=True, check=False
        ).stdout

    assert ran(0).splitlines() == ["--pmc", "--att", str(shared / QWEN)]
    assert ran(1).splitlines() == ["--pmc"]


def test_the_timeline_has_the_gpu_first_and_round_ticks(shared):
    axis, first, *_ = shown("timeline", subject_of(shared / QWEN, None)).splitlines()
    assert re.findall(r"│(\d+)", axis) == ["0", "10", "20", "30", "40"] and "stream 0" in first


def test_a_low_roofline_has_a_row_for_each_roof_and_no_plot(shared):
    subject = subject_of(shared / GEMMS, 3)
    low = shown("roofline", subject)
    # 24.9 of 45.3 TFLOP/s, and 417 of 1,638 GB/s.
    assert "fp32 matrix 55%" in low and "HBM 25%" in low and len(low.splitlines()) <= 21
    assert "┤" not in low and "┤" in shown("roofline", subject, 27)


def test_a_what_if_fits(shared):
    subject = subject_of(shared / GEMMS, 3)
    tried = with_choices(subject, occupancy.adjust(subject, "less", None))
    text = shown("occupancy", tried)
    assert text.startswith("What if") and len(text.splitlines()) <= 21
    assert "reset" in occupancy.usable_keys(tried) and "reset" not in occupancy.usable_keys(subject)


def test_memory_gives_no_second_verdict(shared):
    text = shown("memory", subject_of(shared / "causes/real/reread-mi300x"))
    assert "bound" not in text.lower() and "Cause" not in text and "Vector L1" in text


@pytest.mark.parametrize(
    ("path", "offered"),
    [
        (QWEN, {run, groups, timeline}),
        (GEMMS, {roofline, memory, channels, occupancy}),
        ("instructions/mi325x-spills", set()),
    ],
)
def test_only_views_with_data_are_offered(shared, path, offered):
    subject = subject_of(shared / path)
    views = (run, groups, timeline, roofline, memory, channels, occupancy, spread)
    assert {view for view in views if view.has_data(subject)} == offered
