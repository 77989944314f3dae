"""Writes synthetic traces for the benchmarks."""

import json
from pathlib import Path

import polars as pl
from polars import col

KERNEL = (
    "void at::native::vectorized_elementwise_kernel<4, Functor{}<float>, std::array<char*, 2ul> >(int, "
    "float*)"
)
FRAMES = 18  # Python frames around each launch, which makes them five sixths of the events
OWN_FRAMES = {0: "train.py(40): step", 4: "nn.Module: Block_0", 7: "model.py(20): forward"}
OWN_FRAMES |= {10: "nn.Module: Linear_0"}
PERIOD_US = 40


def _event(category: str, name: str, at: float, us: float, args: dict[str, object]) -> str:
    lane = '"pid": 0, "tid": 0' if category == "kernel" else '"pid": 7, "tid": 7'
    return (
        f'  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", {lane},\n'
        f'    "ts": {at + 4e12:.3f}, "dur": {us:.3f},\n    "args": {json.dumps(args)}\n  }},\n'
    )


def torch(folder: Path, dispatches: int, kernels: int) -> None:
    folder.mkdir(parents=True)
    device = {"id": 0, "name": "AMD Instinct MI300X", "computeMajor": 9, "computeMinor": 4, "numSms": 304}
    shapes = {"Input Dims": [[512, 512], [512, 512]], "Input type": ["float", "float"]}
    with (folder / "synthetic.pt.trace.json").open("w") as file:
        file.write(f'{{\n "deviceProperties": [{json.dumps(device)}],\n "traceEvents": [\n')
        for n in range(dispatches):
            at = n * PERIOD_US
            for depth in range(FRAMES):
                frame = {
                    "Python parent id": n * FRAMES + depth,
                    "Python id": n * FRAMES + depth + 1,
                    "Ev Idx": n,
                }
                name = OWN_FRAMES.get(depth, f"torch/nn/modules/module.py({1700 + depth}): _call_impl")
                file.write(_event("python_function", name, at + depth / 4, 30 - depth, frame))
            link = {"External id": n, "correlation": n}
            file.write(_event("cpu_op", "aten::mm", at + 5, 9, shapes | {"External id": n}))
            file.write(_event("cuda_runtime", "hipLaunchKernel", at + 6, 5, link))
            file.write(
                _event("kernel", KERNEL.format(n % kernels), at + 14, 25, link | {"device": 0, "stream": 0})
            )
        file.write('  {"ph": "i", "name": "Record Window End"}\n ]\n}')


def torch_ranks(folder: Path, dispatches: int, ranks: int) -> None:
    """Each step of 100 kernels ends with an all-reduce, for which rank 1 is late."""
    folder.mkdir(parents=True)
    fields = {"Collective name": "allreduce", "dtype": "Float", "In msg nelems": 2**22}
    fields |= {"Process Group Name": "0", "Group size": ranks}
    for rank in range(ranks):
        with (folder / f"rank{rank}.json").open("w") as file:
            file.write(f'{{"distributedInfo": {{"rank": {rank}, "world_size": {ranks}}}, "traceEvents": [\n')
            for n in range(dispatches):
                step, place = divmod(n, 100)
                at, link = 5000 * step + PERIOD_US * place, {"correlation": n, "device": 0, "stream": 0}
                if place == 0:
                    file.write(_event("user_annotation", f"ProfilerStep#{step}", at, 5000, {}))
                late = 500 * (rank == 1 and place == 99)
                file.write(_event("cpu_op", "aten::add", at + late + 5, 9, {}))
                file.write(_event("cuda_runtime", "hipLaunchKernel", at + late + 6, 5, {"correlation": n}))
                if place == 99:
                    file.write(_event("kernel", "ncclDevKernel", at + late + 14, 900 - late, link | fields))
                else:
                    file.write(_event("kernel", KERNEL.format(place), at + 14, 38, link))
            file.write('  {"ph": "i", "name": "Record Window End"}\n ]\n}')


def kernel_trace(folder: Path, dispatches: int, kernels: int) -> None:
    folder.mkdir(parents=True)
    gpu = {"Node_Id": 1, "Logical_Node_Id": 1, "Agent_Type": "GPU", "Name": "gfx942", "Device_Id": 0x74A1}
    pl.DataFrame([gpu | {"Cu_Count": 304, "Num_Xcc": 8}]).write_csv(folder / "9_agent_info.csv")
    n = col("n")
    start, sizes = 10**12 + n * PERIOD_US * 1000, {"Workgroup_Size": 256, "Grid_Size": 2**20}
    pl.select(n=pl.int_range(dispatches)).select(
        Kind=pl.lit("KERNEL_DISPATCH"),
        Agent_Id=pl.lit("Agent 1"),
        Queue_Id=1,
        Stream_Id=n % 2,
        Thread_Id=9,
        Dispatch_Id=n + 1,
        Kernel_Id=n % kernels,
        Kernel_Name=pl.format(KERNEL, n % kernels),
        Correlation_Id=n + 1,
        Start_Timestamp=start,
        End_Timestamp=start + 20_000 + n % kernels * 50 + n % 7 * 100,
        **{"LDS_Block_Size": 0, "Scratch_Size": 0, "VGPR_Count": 24, "Accum_VGPR_Count": 0, "SGPR_Count": 48},
        **{f"{name}_{axis}": size if axis == "X" else 1 for name, size in sizes.items() for axis in "XYZ"},
    ).write_csv(folder / "9_kernel_trace.csv", quote_style="non_numeric")


def thread_trace(folder: Path, waves: int, instructions: int) -> None:
    """Its waves wait at barriers, so that wave files are read too."""
    folder = folder / "ui_output_agent_1_dispatch_1"
    folder.mkdir(parents=True)
    body = [
        "global_load_dwordx4 v[0:3], v0, off",
        *["v_add_f32 v0, v0, v0"] * 7,
        "s_waitcnt vmcnt(0)",
        "s_barrier",
    ]
    texts = [body[n % len(body)] for n in range(instructions - 2)]
    texts += [f"s_cbranch_scc1 {2**16 - len(texts)}", "s_endpgm"]
    cycles = [60 if text.startswith(("s_waitcnt", "s_barrier")) else 4 for text in texts]
    code = [
        [
            text,
            0,
            n + 1,
            f"/src/kernel.hip:{n // 9 + 1}",
            1,
            4 * n,
            hits,
            hits * cycles[n],
            hits * (cycles[n] - 4),
            0,
        ]
        for n, text in enumerate(texts)
        for hits in [waves * (2 if 0 < n < instructions - 1 else 1)]
    ]
    (folder / "code.json").write_text(
        json.dumps({"code": [["; synthetic", 0, 0, "", 1, 0, 0, 0, 0, 0], *code]})
    )
    wave = json.dumps({"wave": {"instructions": [[n, 6, 0, own, n + 1] for n, own in enumerate(cycles)]}})
    names = {str(n): [f"se0_sm0_sl0_wv{n}.json", 100 * n, 100 * n + 99] for n in range(waves)}
    for name, *_ in names.values():
        (folder / str(name)).write_text(wave)
    (folder / "filenames.json").write_text(json.dumps({"wave_filenames": {"0": {"0": {"0": names}}}}))
    events = [
        [100 * n + 99 * ends, cu, 0, 0, 1 - ends, 1]
        for n in range(waves)
        for cu in range(8)
        for ends in (0, 1)
    ]
    (folder / "occupancy.json").write_text(json.dumps({"0": events}))
