"""Derives gfx942 counters from what each launch does.

Counts of work follow from the waves, and counts of time from the duration, so a slow launch does the
same work at a lower utilization. The fixed ratios for stalls and the front end are merely plausible.
"""

from collections.abc import Sequence
from functools import cached_property

import polars as pl
from polars import col

from wavescope.metrics.readers.formats.demo.channels import PER_CHANNEL, split_by_channel
from wavescope.metrics.readers.formats.demo.schedule import VALU_OPS

GHZ = 2.0  # sustained, a little under the highest clock
RAMP_NS = 1500  # the CUs idle while a launch starts and drains

Formulas = dict[str, pl.Expr]

# Events that none of the demo's kernels cause.
ZERO = (
    *(
        f"SQ_INSTS_VALU_MFMA_{mops}{kind}"
        for mops in ("", "MOPS_")
        for kind in ("I8", "F8", "F16", "F32", "F64")
    ),
    *(f"TCP_TCC_{kind}_{op}_REQ_sum" for kind in ("NC", "UC", "CC") for op in ("READ", "WRITE", "ATOMIC")),
    *"""
    SQ_INSTS_GDS SQ_INSTS_VSKIPPED SQ_WAVES_SAVED SQ_WAVES_RESTORED SQ_LDS_ADDR_CONFLICT SQ_LDS_ATOMIC_RETURN
    SQ_LDS_MEM_VIOLATIONS SQ_LDS_UNALIGNED_STALL SQC_DCACHE_ATOMIC SQC_DCACHE_REQ_READ_8
    SQC_TC_DATA_WRITE_REQ SQC_TC_DATA_ATOMIC_REQ SQC_TC_STALL CPC_CPC_STAT_IDLE CPF_CPF_STAT_IDLE
    CPF_CPF_TCIU_STALL SPI_RA_BAR_CU_FULL_CSN SPI_RA_SGPR_SIMD_FULL_CSN SPI_RA_TGLIM_CU_FULL_CSN
    SPI_RA_TMP_STALL_CSN SPI_RA_WVLIM_STALL_CSN TA_ADDR_STALLED_BY_TD_CYCLES_sum TD_SPI_STALL_sum
    TA_BUFFER_ATOMIC_WAVEFRONTS_sum TCP_TOTAL_ATOMIC_WITH_RET_sum TCP_TCC_ATOMIC_WITH_RET_REQ_sum
    TCP_UTCL1_PERMISSION_MISS_sum TCC_NC_REQ_sum TCC_UC_REQ_sum TCC_CC_REQ_sum TCC_PROBE_sum
    TCC_STREAMING_REQ_sum TCC_ALL_TC_OP_INV_EVICT_sum TCC_EA0_RDREQ_32B_sum TCC_EA0_RD_UNCACHED_32B_sum
    TCC_EA0_WR_UNCACHED_32B_sum SQC_DCACHE_REQ_READ_16
    """.split(),  # noqa: SIM905
)


class ModelCounters:
    """The model's counters. The per-channel ones are made when first fetched."""

    def __init__(self, launches: pl.DataFrame, system: dict[str, str]) -> None:
        self._launches = launches
        self._cus, self._ses, self._sqcs, self._xcds, self._channels = (
            int(system[key])
            for key in ("cu_per_gpu", "se_per_gpu", "sqc_per_gpu", "num_xcd", "total_l2_chan")
        )
        counters = self._shader() | self._scalar_caches() | self._l1() | self._l2() | self._front_end()
        self._totals = (
            self._quantities()
            .select(**counters, **dict.fromkeys(ZERO, 0.0))
            .select(pl.all().round())
            .collect(engine="in-memory")
        )
        self._channel_of = {f"{name}[{n}]": (name, n) for name in PER_CHANNEL for n in range(self._channels)}
        self.names: Sequence[str] = [*self._totals.columns, *self._channel_of]

    def fetch(self, names: Sequence[str]) -> pl.DataFrame:
        return pl.DataFrame([self._column(name) for name in names])

    def _column(self, name: str) -> pl.Series:
        if name not in self._channel_of:
            return self._totals[name]
        counter, channel = self._channel_of[name]
        rows = self._totals.height
        return self._by_channel[counter].slice(channel * rows, rows).alias(name)

    @cached_property
    def _by_channel(self) -> pl.DataFrame:
        return split_by_channel(self._totals, self._launches["hot_channels"], self._channels, self._xcds)

    def _quantities(self) -> pl.LazyFrame:
        """What several blocks share. Instruction counts turn from per wave into whole totals."""
        workgroups = col("grid_size") / col("workgroup_size")
        instructions = (*VALU_OPS, "mfma", "salu", "smem", "branches", "lds")
        memory = ("loads", "stores", "atomics", "spill_loads", "spill_stores")
        reads, writes = col("loads") + col("spill_loads"), col("stores") + col("spill_stores")
        l2_reads = (reads * col("l2_reads")).round()
        return (
            self._launches.lazy()
            .with_columns(
                workgroups=workgroups,
                waves=workgroups * (col("workgroup_size") / 64).ceil(),
                cycles=(col("ns") * GHZ).round(),
                busy=(col("ns") - RAMP_NS) * GHZ,
                used_cus=workgroups.clip(upper_bound=self._cus),
            )
            .with_columns((col(*instructions, *memory) * col("waves")).round())
            .with_columns(
                cu_busy=col("used_cus") * col("busy"),
                valu=pl.sum_horizontal(*VALU_OPS, "mfma"),
                reads=reads,
                writes=writes,
                vmem=reads + writes + col("atomics"),
                lookups=(reads + writes + col("atomics")) * col("l1_lookups"),
                l2_reads=l2_reads,
                l2_writes=(writes * col("l2_writes")).round(),
                l2_atomics=(col("atomics") * col("l2_atomics")).round(),
                fabric_reads=(l2_reads * (1 - col("l2_read_hits") * col("cache_luck"))).round(),
            )
        )

    def _shader(self) -> Formulas:
        """Issue is counted in units of four cycles; transcendentals take four such units."""
        waves, vmem, lds, cu_busy = col("waves"), col("vmem"), col("lds"), col("cu_busy")
        valu = col("valu") + 3 * pl.sum_horizontal(op for op in VALU_OPS if op.startswith("TRANS"))
        scalar, control = col("salu") + col("smem"), col("branches") + waves
        lds_useful = lds * col("lds_cycles")
        lds_busy = lds_useful * (1 + col("lds_conflicts"))
        lds_issue = lds_useful / 2
        mfma_busy = 16 * col("mfma")
        active = valu + scalar + control + vmem + lds_issue
        level = cu_busy * col("resident_waves")
        wave_cycles = (level / 4).round()
        # A wave that is not running waits to issue when a pipe is crowded, and for data otherwise.
        crowding = pl.max_horizontal(valu, mfma_busy / 4, lds_busy / 2) / cu_busy
        issue_wait = ((wave_cycles - active) * 0.85 * crowding).round()
        miss_latency = (200 * col("l2_reads") + col("fabric_latency") * col("fabric_reads")) / col("l2_reads")
        vmem_latency = 120 + 4 * col("l1_lookups") + miss_latency.fill_nan(0)
        return {
            "SQ_WAVES": waves,
            "SQ_BUSY_CYCLES": self._ses * col("busy"),
            "SQ_BUSY_CU_CYCLES": cu_busy,
            "SQ_LEVEL_WAVES_ACCUM": level,
            "SQ_WAVE_CYCLES": wave_cycles,
            "SQ_ACTIVE_INST_ANY": active,
            "SQ_WAIT_INST_ANY": issue_wait,
            "SQ_WAIT_ANY": wave_cycles - active - issue_wait,
            "SQ_INSTS": col("valu") + scalar + control + vmem + lds,
            **{f"SQ_INSTS_VALU_{op}": col(op) for op in VALU_OPS if op != "OTHER"},
            **{
                f"SQ_INSTS_{kind.upper()}": col(kind)
                for kind in ("valu", "mfma", "salu", "smem", "vmem", "lds")
            },
            "SQ_INSTS_BRANCH": col("branches"),
            "SQ_INSTS_SENDMSG": waves,
            "SQ_INSTS_VALU_MFMA_BF16": col("mfma"),
            "SQ_INSTS_VALU_MFMA_MOPS_BF16": col("mfma") * (2 * 16 * 16 * 16 / 512),
            "SQ_VALU_MFMA_BUSY_CYCLES": mfma_busy,
            "SQ_ACTIVE_INST_VALU": valu,
            "SQ_THREAD_CYCLES_VALU": valu * col("active_threads"),
            "SQ_ACTIVE_INST_SCA": scalar,
            "SQ_ACTIVE_INST_MISC": control,
            "SQ_ACTIVE_INST_LDS": lds_issue,
            "SQ_LDS_IDX_ACTIVE": lds_busy,
            "SQ_LDS_BANK_CONFLICT": lds_busy - lds_useful,
            "SQ_INST_LEVEL_LDS_ACCUM": 56 * lds + 14 * lds_busy,
            "SQ_INST_LEVEL_SMEM_ACCUM": 90 * col("smem"),
            "SQ_INST_LEVEL_VMEM_ACCUM": vmem * vmem_latency,
        }

    def _scalar_caches(self) -> Formulas:
        """Each scalar data and instruction cache misses only while it is cold."""
        used = col("used_cus").clip(upper_bound=self._sqcs)
        fetches = (pl.sum_horizontal("valu", "salu", "smem", "branches", "vmem", "lds") / 5).ceil()
        counters = {
            "SQ_IFETCH": fetches,
            "SQ_IFETCH_LEVEL_ACCUM": 18 * fetches,
            "SQC_TC_INST_REQ": 2 * used,
            "SQC_TC_DATA_READ_REQ": 2 * used,
            **{f"SQC_DCACHE_REQ_READ_{words}": col("smem") / 3 for words in (1, 2, 4)},
        }
        for cache, requests in (("ICACHE", fetches), ("DCACHE", col("smem"))):
            counters |= {
                f"SQC_{cache}_REQ": requests,
                f"SQC_{cache}_HITS": requests - 8 * used,
                f"SQC_{cache}_MISSES": 2 * used,
                f"SQC_{cache}_MISSES_DUPLICATE": 6 * used,
                f"SQC_{cache}_INFLIGHT_LEVEL_ACCUM": 14 * requests + 8 * 300 * used,
            }
        return counters

    def _l1(self) -> Formulas:
        vmem, lookups, atomics, cu_busy = col("vmem"), col("lookups"), col("atomics"), col("cu_busy")
        buffer_reads = col("spill_loads") + col("buffer_addressing") * col("loads")
        buffer_writes = col("spill_stores") + col("buffer_addressing") * col("stores")
        buffer = buffer_reads + buffer_writes
        # Four lanes go as one only when they read consecutive values of at most four bytes.
        coalesced = col("l1_lookups") <= 4
        lanes = pl.when(coalesced).then(16).otherwise(64)
        # Time spent waiting for L2 approaches all the time left as requests pile up.
        load = (col("l2_reads") + col("l2_writes") + col("l2_atomics")) / cu_busy
        stalled = (cu_busy - lookups) * load / (load + 0.04)
        tag_conflicts = 0.75 * (col("l1_lookups") - 16).clip(lower_bound=0)
        tlb_misses = 2 * col("used_cus") + (col("fabric_reads") / 2000).round()
        counters = {
            "SQ_ACTIVE_INST_FLAT": vmem - buffer,
            "SQ_ACTIVE_INST_VMEM": buffer,
            "SQ_VMEM_TA_ADDR_FIFO_FULL": 0.04 * stalled,
            "SQ_VMEM_TA_CMD_FIFO_FULL": 0.02 * stalled,
            "SQ_VMEM_WR_TA_DATA_FIFO_FULL": 0.02 * stalled * col("writes") / vmem,
            "TA_TOTAL_WAVEFRONTS_sum": vmem,
            "TA_FLAT_WAVEFRONTS_sum": vmem - buffer,
            "TA_FLAT_READ_WAVEFRONTS_sum": col("reads") - buffer_reads,
            "TA_FLAT_WRITE_WAVEFRONTS_sum": col("writes") - buffer_writes,
            "TA_FLAT_ATOMIC_WAVEFRONTS_sum": atomics,
            "TA_BUFFER_WAVEFRONTS_sum": buffer,
            "TA_BUFFER_READ_WAVEFRONTS_sum": buffer_reads,
            "TA_BUFFER_WRITE_WAVEFRONTS_sum": buffer_writes,
            "TA_BUFFER_TOTAL_CYCLES_sum": buffer * col("l1_lookups"),
            "TA_BUFFER_COALESCED_READ_CYCLES_sum": 4 * col("spill_loads"),
            "TA_BUFFER_COALESCED_WRITE_CYCLES_sum": 4 * col("spill_stores"),
            "TA_TA_BUSY_sum": lookups + 0.4 * stalled,
            "TA_ADDR_STALLED_BY_TC_CYCLES_sum": 0.12 * stalled,
            "TA_DATA_STALLED_BY_TC_CYCLES_sum": 0.2 * stalled * col("writes") / vmem,
            "TD_TD_BUSY_sum": lookups + stalled,
            "TD_TC_STALL_sum": stalled,
            "TD_LOAD_WAVEFRONT_sum": vmem,
            "TD_STORE_WAVEFRONT_sum": col("writes"),
            "TD_ATOMIC_WAVEFRONT_sum": atomics,
            "TD_COALESCABLE_WAVEFRONT_sum": vmem * coalesced,
            "TCP_GATE_EN1_sum": cu_busy,
            "TCP_GATE_EN2_sum": lookups + stalled,
            "TCP_PENDING_STALL_CYCLES_sum": 0.85 * stalled,
            "TCP_TCR_TCP_STALL_CYCLES_sum": stalled * (0.03 + col("hot_channels")),
            "TCP_TA_TCP_STATE_READ_sum": vmem,
            "TCP_TOTAL_ACCESSES_sum": vmem * lanes,
            "TCP_TOTAL_READ_sum": col("reads") * lanes,
            "TCP_TOTAL_WRITE_sum": col("writes") * lanes,
            "TCP_TOTAL_ATOMIC_WITHOUT_RET_sum": atomics * lanes,
            "TCP_TOTAL_CACHE_ACCESSES_sum": lookups,
            "TCP_TOTAL_WRITEBACK_INVALIDATES_sum": col("used_cus"),
            "TCP_TCC_READ_REQ_sum": col("l2_reads"),
            "TCP_TCC_WRITE_REQ_sum": col("l2_writes"),
            "TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum": col("l2_atomics"),
            "TCP_UTCL1_REQUEST_sum": lookups,
            "TCP_UTCL1_TRANSLATION_HIT_sum": lookups - tlb_misses,
            "TCP_UTCL1_TRANSLATION_MISS_sum": tlb_misses,
        }
        for op, count in (("READ", "reads"), ("WRITE", "writes"), ("ATOMIC", "atomics")):
            counters[f"TCP_{op}_TAGCONFLICT_STALL_CYCLES_sum"] = col(count) * tag_conflicts
            counters[f"TCP_TCC_RW_{op}_REQ_sum"] = col(f"l2_{count}")
        return counters

    def _l2(self) -> Formulas:
        """Read misses fetch whole lines; every write reaches the fabric, as does every atomic."""
        writes, atomics, fabric_reads = col("l2_writes"), col("l2_atomics"), col("fabric_reads")
        requests = col("l2_reads") + writes + atomics
        lines_written = (writes / 2).ceil()  # the second half of a line hits
        misses = fabric_reads + lines_written + atomics
        flushed = lines_written.clip(upper_bound=32768)
        load = requests / (self._channels * col("busy"))
        latency = col("fabric_latency") / col("cache_luck")
        return {
            "TCC_REQ_sum": requests,
            "TCC_RW_REQ_sum": requests,
            "TCC_READ_sum": col("l2_reads"),
            "TCC_WRITE_sum": writes,
            "TCC_ATOMIC_sum": atomics,
            "TCC_HIT_sum": requests - misses,
            "TCC_MISS_sum": misses,
            "TCC_BUSY_sum": requests / (load + 0.04).clip(upper_bound=1),
            "TCC_WRITEBACK_sum": lines_written,
            "TCC_NORMAL_WRITEBACK_sum": lines_written - flushed,
            "TCC_ALL_TC_OP_WB_WRITEBACK_sum": flushed,
            # The 32 MiB of L2 fill before anything is evicted.
            "TCC_NORMAL_EVICT_sum": (fabric_reads + lines_written - 2**25 / 128).clip(lower_bound=0),
            "TCC_BUBBLE_sum": fabric_reads,
            "TCC_EA0_RDREQ_sum": fabric_reads,
            "TCC_EA0_RDREQ_DRAM_sum": fabric_reads,
            "TCC_EA0_RDREQ_LEVEL_sum": fabric_reads * latency,
            "TCC_EA0_WRREQ_sum": writes + atomics,
            "TCC_EA0_WRREQ_DRAM_sum": writes + atomics,
            "TCC_EA0_WRREQ_64B_sum": writes,
            "TCC_EA0_WRREQ_LEVEL_sum": (0.5 * writes + 1.2 * atomics) * latency,
            "TCC_EA0_ATOMIC_sum": atomics,
            "TCC_EA0_ATOMIC_LEVEL_sum": 1.2 * atomics * latency,
            "TCC_TOO_MANY_EA_WRREQS_STALL_sum": (writes + atomics) * load,
        }

    def _front_end(self) -> Formulas:
        """The command processor and the workgroup manager, which stalls while workgroups queue."""
        clock, busy = self._xcds * col("cycles"), self._xcds * col("busy")
        queued = (1 - col("used_cus") * col("resident_waves") / col("waves")).clip(lower_bound=0)
        blocked = 0.2 * queued * self._ses * col("busy")
        full = 0.8 * queued * col("cu_busy")
        counters = {
            **dict.fromkeys(
                ("GRBM_GUI_ACTIVE", "GRBM_COUNT", "CPC_CPC_STAT_BUSY", "CPF_CPF_STAT_BUSY"), clock
            ),
            "GRBM_SPI_BUSY": busy,
            "CPC_CPC_STAT_STALL": 0.05 * busy + 0.5 * (clock - busy),
            "CPC_ME1_BUSY_FOR_PACKET_DECODE": clock - 0.8 * busy,
            "CPC_ME1_DC0_SPI_BUSY": busy * (0.02 + 0.75 * queued),
            "CPC_UTCL1_STALL_ON_TRANSLATION": 700 + clock / 4000,
            "CPF_CMP_UTCL1_STALL_ON_TRANSLATION": clock / 2500,
            "CPF_CPF_STAT_STALL": clock / 1600,
            "SPI_CSN_BUSY": self._ses * col("busy"),
            "SPI_CSN_NUM_THREADGROUPS": col("workgroups"),
            "SPI_CSN_WAVE": col("waves"),
            "SPI_VWC_CSC_WR": col("waves"),
            "SPI_SWC_CSC_WR": 2 * col("waves"),
            "SPI_RA_REQ_NO_ALLOC": blocked,
            "SPI_RA_REQ_NO_ALLOC_CSN": 0.05 * blocked,
            "SPI_RA_RES_STALL_CSN": 0.95 * blocked,
            "SPI_RA_WAVE_SIMD_FULL_CSN": 0.4 * full * col("short_of_slots"),
            "SPI_RA_VGPR_SIMD_FULL_CSN": full * col("short_of_vgprs"),
            "SPI_RA_LDS_CU_FULL_CSN": full / 4 * col("short_of_lds"),
        }
        for port, cycles in (("CPC_CPC_TCIU", 1200), ("CPC_CPC_UTCL2IU", 700), ("CPF_CPF_TCIU", 20000)):
            counters |= {f"{port}_BUSY": pl.lit(float(cycles)), f"{port}_IDLE": clock - cycles}
        return counters
