"""Every real profile opens in the report and in the explorer, and is left as it was."""

import pytest
from support.cli import cli
from support.explorer import explorer
from support.reading import refusal

from wavescope.metrics.opening import locate
from wavescope.metrics.readers.finding import discover

# The dispatches of each profile in a folder, from the collection's index.
DISPATCHES = {
    "copy-mi300x": [1, 1],
    "four-gemms-mi200": [4],
    "fp8-gemm-mi325x": [34],
    "hgemm-mi200": [2, 2],
    "mixbench-mi200": [167],
    "mixbench-roof-only": [167],
    "torch-matmul-mi325x": [230],
    "transpose-mi300x": [1, 1],
    "v1-laplacian": [1004, 1004],
    "v1-long-names": [56],
    "v3-gfx1201": [2] * 6,
    "v3-json-trace": [43_915],
    "v3-twelve-passes": [1],
    "v3-two-unrelated-runs": [241, 669],
    **{f"vcopy-{gpu}": [3] for gpu in ("mi100", "mi200", "mi200-per-pass", "mi300a-l2-only", "mi350")},
    **{f"vcopy-mi300x{form}": [3] for form in ("", "-long", "-zero-durations")},
}
# Their files were trimmed one by one, so that no count describes the folder.
TRIMMED = ["pc-samples", "v3-llama-rdna"]
EMPTY = "no-dispatches"


def fingerprint(folder):
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in (folder, *folder.rglob("*"))}


@pytest.mark.parametrize("name", [*DISPATCHES, *TRIMMED])
@pytest.mark.slow
async def test_opens_and_is_unchanged(shared, name):
    folder = shared / "profiles" / name
    before, counts = fingerprint(folder), []
    found = discover(folder)
    for candidate in found:
        assert [s.files for s in locate(candidate.path).sources] == [s.files for s in candidate.sources]
        document = cli("report", candidate.path, "--format", "json").json
        counts.append(document["profile"]["dispatches"])
        assert cli("report", candidate.path).status == 0
        async with explorer(candidate.path) as ui:
            assert ui.labels[0] == document["kernels"][0]["label"]
    assert all(counts) if name in TRIMMED else counts == DISPATCHES[name]
    if found[1:]:
        assert all(str(candidate.path) in refusal(folder) for candidate in found)
    assert fingerprint(folder) == before


@pytest.mark.slow
def test_the_whole_collection_lists_each_folder_and_no_other(shared):
    root = shared / "profiles"
    found = discover(root)
    assert {each.path.relative_to(root).parts[0] for each in found} == {*DISPATCHES, *TRIMMED, EMPTY}
    assert [each.path for each in found] == [
        each.path
        for name in dict.fromkeys(each.path.relative_to(root).parts[0] for each in found)
        for each in discover(root / name)
    ]
    assert "captured nothing" in refusal(root / EMPTY)
