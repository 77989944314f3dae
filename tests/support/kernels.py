"""Synthetic MI300X dispatches whose shares are set by hand."""

from support.profiles import profile_of
from wavescope.metrics.analysis.triage.judge import triage
from wavescope.metrics.evaluate.evaluation import Evaluator
from wavescope.metrics.model.selection import Selection

NS, CUS, GHZ = 100_000, 304, 2.1
CYCLES = NS * GHZ
LAUNCH = {"grid_size": 256 * CUS * 80, "workgroup_size": 256, "vgprs": 32, "agprs": 0, "sgprs": 32}


def kernel(hbm=10, l2=10, l1=10, lds=10, valu=10, mfma=0, salu=10, **changes):
    """A healthy dispatch with these busy shares, in percent."""
    reads, requests, accesses = hbm / 100 * 5324.8 * NS / 64, l2 / 100 * 128 * CYCLES, l1 / 100 * CUS * CYCLES
    row = {"ns": NS, **LAUNCH, "lds_bytes": 0, "scratch_bytes": 0, "GRBM_GUI_ACTIVE": 8 * CYCLES}
    row |= {"TCC_EA0_RDREQ_sum": reads, "TCC_EA0_RDREQ_DRAM_sum": reads, "TCC_REQ_sum": requests}
    row |= {"TCC_HIT_sum": 0.8 * requests, "TCC_MISS_sum": 0.2 * requests}
    row |= {"TCP_TOTAL_CACHE_ACCESSES_sum": accesses, "TA_TOTAL_WAVEFRONTS_sum": accesses / 16}
    busy = {"SQ_LDS_IDX_ACTIVE": lds, "SQ_ACTIVE_INST_VALU": valu, "SQ_ACTIVE_INST_SCA": salu}
    busy |= {"SQ_VALU_MFMA_BUSY_CYCLES": 4 * mfma, "SQ_THREAD_CYCLES_VALU": 64 * valu}
    row |= {name: share / 100 * CUS * CYCLES for name, share in busy.items()}
    zero = "TCC_EA0_RDREQ_32B TCC_BUBBLE TCC_EA0_WRREQ TCC_EA0_WRREQ_64B TCC_EA0_WRREQ_DRAM TCC_ATOMIC"
    row |= {f"{name}_sum": 0 for name in [*zero.split(), "TA_BUFFER_WAVEFRONTS"]} | {
        "SQ_LDS_BANK_CONFLICT": 0
    }
    return row | changes


def scaled(row, **shares):
    """Sets each counter to a share of another: `scaled(row, A=("B", 0.5))`."""
    return row | {name: row[other] * share for name, (other, share) in shares.items()}


def verdict(*rows, device="mi300x"):
    return triage(Evaluator(profile_of(list(rows), device=device)), Selection())[0]


def without(row, *names):
    return {name: value for name, value in row.items() if name not in names}


def running(empty=0, stalled=20, waiting=60, waves=8, queue=10, in_flight=40, pending=20, **changes):
    """`kernel`, with the counters of the account. `stalled` and `waiting` are percent of a wave's time."""
    row, total = kernel(**changes), CUS * CYCLES
    busy = total * (1 - empty / 100)
    states = {
        "SQ_ACTIVE_INST_ANY": 100 - stalled - waiting,
        "SQ_WAIT_INST_ANY": stalled,
        "SQ_WAIT_ANY": waiting,
    }
    path = {"TA_TA_BUSY_sum": queue, "TD_TD_BUSY_sum": in_flight, "TCP_PENDING_STALL_CYCLES_sum": pending}
    more = {name: pct / 100 * waves * busy for name, pct in states.items()}
    more |= {name: pct / 100 * busy for name, pct in path.items()}
    more |= {"SQ_BUSY_CU_CYCLES": busy, "TCP_TOTAL_ACCESSES_sum": 4 * row["TCP_TOTAL_CACHE_ACCESSES_sum"]}
    more |= {"SQ_INSTS": 10**6, "SQ_INSTS_LDS": 1000, "lds_bytes": 1024}
    return row | {name: value for name, value in more.items() if name not in changes}
