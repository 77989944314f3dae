"""Synthetic runs of one kernel with several tile sizes."""

from support.kernels import running
from support.records import launch, rocprofv3

# tile: microseconds, VGPRs, LDS bytes, percent busy of HBM and of the matrix cores
TILES = {
    16: (400, 32, 2048, 92, 10),
    32: (220, 56, 8192, 85, 30),
    64: (100, 96, 16384, 40, 82),
    128: (160, 232, 65536, 20, 35),
}


def write_tiles(folder):
    """The run with tiles of 256 was stopped before it recorded anything."""
    for tile, (us, vgprs, lds, hbm, mfma) in TILES.items():
        row = running(hbm=hbm, mfma=mfma, queue=hbm)
        counters = {name: value * us / 100 for name, value in row.items() if name[0].isupper()}
        shape = {"VGPR_Count": vgprs, "LDS_Block_Size": lds, "Grid_Size": row["grid_size"]}
        counted = [(launch(n, "gemm_tile(float*)", us, **shape), counters) for n in (1, 2)]
        rocprofv3(folder / f"tile_{tile}", counted=[*counted, (launch(3, "fill", 5), {"SQ_INSTS": 9})])
    rocprofv3(folder / "tile_256")
    return folder
