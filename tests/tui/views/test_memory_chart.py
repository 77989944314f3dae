import pytest
from support.cli import cli
from support.explorer import explorer
from support.profiles import profile_of

from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection
from wavescope.tui.views.pages import draw_view
from wavescope.tui.views.subject import Subject

pytestmark = pytest.mark.usefixtures("one_demo")

# In 1,000 ns on an MI300X: 3,200 GB/s read and 1,280 GB/s written, which is 84% of 5,325 GB/s.
STREAM = {
    **{"TCC_EA0_RDREQ_sum": 25_000, "TCC_BUBBLE_sum": 25_000, "TCC_EA0_RDREQ_32B_sum": 0},
    **{"TCC_EA0_WRREQ_sum": 20_000, "TCC_EA0_WRREQ_64B_sum": 20_000},
    **{"TCC_EA0_RDREQ_DRAM_sum": 25_000, "TCC_EA0_WRREQ_DRAM_sum": 20_000},
    **{"TCP_TCC_READ_REQ_sum": 50_000, "TCP_TCC_WRITE_REQ_sum": 30_000},
    **{"TCP_TCC_ATOMIC_WITH_RET_REQ_sum": 0, "TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum": 0},
    **{"TCC_HIT_sum": 300, "TCC_MISS_sum": 700},
}
# The kernel runs this many times as long, with as much more traffic, lest its launch be the cause.
LONGER = 1000


def drawn(counters, width=76):
    scaled = {name: value * LONGER for name, value in ({"ns": 1000} | counters).items()}
    page = draw_view("memory", Subject(Evaluator(profile_of([scaled])), Selection(), 0), width, 15)
    return "\n".join(line.plain for line in page.lines())


@pytest.mark.parametrize("width", [76, 110, 136, 196])
def test_traffic_hit_rates_and_the_limit(width):
    text = drawn(STREAM, width)
    assert text.startswith("The limit is Fabric to HBM, at 84%.")
    assert text.count("◀3.20 TB/s") == text.count("▶1.28 TB/s") == 2
    assert all(
        part in text for part in ("◀6.40 TB/s", "▶1.92 TB/s", "30%", "LIMIT 84%", "\n– not collected: ")
    )
    assert ("Instr. cache" in text) == ("latency" in text) == (width >= 136)


def test_remote_traffic_is_not_blamed_on_hbm():
    text = drawn(STREAM | {"TCC_EA0_RDREQ_DRAM_sum": 2500})
    assert text.startswith("The busiest link is L2 to Fabric")
    assert "◀320 GB/s" in text


def test_hbm_never_gets_more_than_the_fabric_carries():
    assert drawn(STREAM | {"TCC_EA0_WRREQ_DRAM_sum": 20_150}).count("▶1.28 TB/s") == 2


def test_a_kernel_that_only_reads():
    text = drawn(STREAM | dict.fromkeys([name for name in STREAM if "WR" in name], 0))
    assert "Fabric to HBM, at 60%" in text
    assert text.count("▶0 B/s") == 3


def test_the_busiest_link_is_not_called_the_limit():
    text = drawn(STREAM | {"ns": 4000})
    assert "The busiest link known is Fabric to HBM, at 21%" in text
    assert "busiest 21%" in text
    assert "LIMIT" not in text


def test_a_narrow_chart_is_a_list():
    text = " ".join(drawn(STREAM, 50).split())
    assert "Fabric to HBM LIMIT 84% of peak read 3.20 TB/s, write 1.28 TB/s" in text


def test_report():
    assert "The limit is CU to LDS" in cli("report", "--demo", "--view", "memory").stdout


async def test_it_follows_the_cursor_and_fits_a_small_screen():
    async with explorer("--demo") as app:
        await app.press("m", "J")
        assert "The busiest link" in app.page()
        await app.press("J")
        assert "The limit is Fabric to HBM" in app.page()
        assert "◀ reads" in app.text("detail")
