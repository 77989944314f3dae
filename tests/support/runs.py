"""One synthetic run, and a writer for the wide layout. Writers for other layouts take the same `Run`."""

import csv
import random
from dataclasses import dataclass, field

# Odd and above 2^53, so that a reader which goes through floats gets durations wrong.
FIRST_START = 2**53 + 123_456_789_013

MI300X = {
    "workload_name": "synthetic",
    "command": "./solver --steps 3",
    "hostname": "synthetic",
    "rocm_version": "7.0.0",
    "compute_partition": "SPX",
    "memory_partition": "NPS1",
    "gpu_model": "MI300X_A1",
    "gpu_arch": "gfx942",
    "gpu_chip_id": 29857,
    "cu_per_gpu": 304,
    "se_per_gpu": 32,
    "wave_size": 64,
    "max_waves_per_cu": 32,
    "max_sclk": 2100,
    "max_mclk": 1300,
    "total_l2_chan": 128,
    "sqc_per_gpu": 160,
    "num_xcd": 8,
    "num_hbm_channels": 128,
}

# The counters that each pass collects. A name ending in _ACCUM is an accumulated level counter.
PASSES = (
    ("SQ_WAVES", "GRBM_GUI_ACTIVE", "TCC_HIT_sum", "TCC_MISS_sum"),
    ("TCC_EA0_RDREQ_sum", "TCC_BUBBLE_sum", "TCC_EA0_RDREQ_32B_sum", "TCC_EA0_RDREQ_DRAM_sum"),
    ("SQ_LEVEL_WAVES_ACCUM",),
)
COUNTERS = tuple(name for names in PASSES for name in names)


@dataclass(frozen=True)
class Kernel:
    name: str
    ns: int
    counters: dict
    grid: tuple = (1024, 512, 1)
    workgroup: tuple = (64, 4, 1)
    lds: int = 0
    scratch: int = 0
    vgprs: int = 24
    agprs: int = 0
    sgprs: int = 48

    @property
    def grid_size(self):
        return self.grid[0] * self.grid[1] * self.grid[2]

    @property
    def workgroup_size(self):
        return self.workgroup[0] * self.workgroup[1] * self.workgroup[2]


def _counters(*values):
    return dict(zip(COUNTERS, values, strict=True))


# L2 hit rate 40%. Reads (400,000 x 128 + 80,000 x 64 + 20,000 x 32) B in 80 us: 712 GB/s.
# Occupancy 480,000,000 over 1,280,000 / 8 cycles: 3,000 waves.
SCALE = Kernel(
    "scale(double*, int)",
    80_000,
    _counters(8192, 1_280_000, 400_000, 600_000, 500_000, 400_000, 20_000, 500_000, 480_000_000),
)
# L2 hit rate 80%. Reads (50,000 x 128 + 50,000 x 64) B in 40 us: 240 GB/s. Occupancy 500 waves.
GATHER = Kernel(
    "void gather<float, 4>(float*)",
    40_000,
    _counters(1024, 640_000, 800_000, 200_000, 100_000, 50_000, 0, 100_000, 40_000_000),
    grid=(65536, 1, 1),
    workgroup=(128, 1, 1),
    lds=4096,
    scratch=16,
    vgprs=64,
    agprs=8,
)


@dataclass
class Dispatch:
    id: int
    kernel: Kernel
    start: int
    end: int
    counters: dict
    gpu: int = 2


@dataclass
class Run:
    dispatches: list
    system: dict = field(default_factory=lambda: dict(MI300X))

    @property
    def counter_names(self):
        return list(dict.fromkeys(name for dispatch in self.dispatches for name in dispatch.counters))


def make_run(kernels=(SCALE, GATHER), calls=3, seed=0, noise=0.0):
    """The kernels launched in turn, `calls` times. Durations and counters vary by the share `noise`."""
    rng = random.Random(seed)

    def varied(value):
        return round(value * rng.uniform(1 - noise, 1 + noise))

    dispatches, start = [], FIRST_START
    for index, kernel in enumerate(list(kernels) * calls):
        end = start + varied(kernel.ns)
        counters = {name: varied(value) for name, value in kernel.counters.items()}
        dispatches.append(Dispatch(index, kernel, start, end, counters))
        start = end + rng.randrange(2_000, 9_000)
    return Run(dispatches)


def write_csv(path, records, **dialect):
    """Dicts as rows under the first one's keys. None is an empty cell."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(records[0]), **{"lineterminator": "\n", **dialect})
        writer.writeheader()
        writer.writerows(records)
    return path


def write_sysinfo(run, folder):
    return write_csv(folder / "sysinfo.csv", [run.system])


def common_fields(dispatch):
    """The columns that all of rocprof-compute's layouts share."""
    kernel = dispatch.kernel
    return {
        "Dispatch_ID": dispatch.id,
        "GPU_ID": dispatch.gpu,
        "Grid_Size": kernel.grid_size,
        "Workgroup_Size": kernel.workgroup_size,
        "LDS_Per_Workgroup": kernel.lds,
        "Scratch_Per_Workitem": kernel.scratch,
        "Arch_VGPR": kernel.vgprs,
        "Accum_VGPR": kernel.agprs,
        "SGPR": kernel.sgprs,
        "Kernel_Name": kernel.name,
        "Start_Timestamp": dispatch.start,
        "End_Timestamp": dispatch.end,
    }


def wide_tables(run):
    """The wide layout's files by name, each a list of dicts that a test may alter before writing."""
    levels = [name.removesuffix("_ACCUM") for name in run.counter_names if name.endswith("_ACCUM")]
    plain = [name for name in run.counter_names if not name.endswith("_ACCUM")]
    tables = {
        "pmc_perf.csv": [common_fields(d) | {n: d.counters.get(n) for n in plain} for d in run.dispatches],
        "sysinfo.csv": [dict(run.system)],
    }
    for level in levels:
        tables[f"{level}.csv"] = [
            common_fields(d) | {level: 0, "SQ_ACCUM_PREV_HIRES": d.counters.get(f"{level}_ACCUM")}
            for d in run.dispatches
        ]
    return tables


def write_tables(tables, folder, **dialect):
    for name, records in tables.items():
        write_csv(folder / name, records, **dialect)
    return folder


def write_wide(run, folder, **dialect):
    return write_tables(wide_tables(run), folder, **dialect)
