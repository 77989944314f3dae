"""Synthetic build folders."""

from support.code import _elf, bundle, code_object, program


def write_build(folder, **kernels):
    """An object for each kernel, where CMake puts them. Each argument is a kernel's VGPRs and spills."""
    (home := folder / "CMakeFiles/app.dir").mkdir(parents=True)
    for name, (vgprs, spills) in kernels.items():
        code = code_object(name=name, vgprs=vgprs, agprs=0, spills=spills)
        (home / f"{name}.hip.o").write_bytes(program(bundle(code)))
    (home / "main.cpp.o").write_bytes(_elf(62, b".text", 1, bytes(16)))
    return folder
