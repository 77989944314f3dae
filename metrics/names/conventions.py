"""What a kernel is, according to the naming conventions of the library that launched it.

Libraries launch everything through a few generic kernels, so the function's name says little:
the operation is somewhere in its template arguments.
"""

import re

from wavescope.metrics.names.demangling import demangle
from wavescope.metrics.names.symbols import Signature, signature, split_arguments

_NAMESPACE = re.compile(r"\b\w++::")
_NOISE = re.compile(r"\(\w++\)(?=-?\d)|(?<=\d)(?:ull|ul|ll|u|l)\b| const\b|(?<=,) | (?=>)")
_VECTOR = re.compile(r"HIP_vector_type<([\w ]+),(\d+)>")
_FUNCTION_POINTER = re.compile(r"&\((\w+)\([^()]*\)\)")
_LAMBDA = re.compile(r"\{lambda\(|'lambda\d*'\(|\$_\d")
_LAMBDA_NUMBER = re.compile(r"#(\d+)\}|'lambda(\d*)'|\$_(\d+)")
_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*+(?!::)")
_SHORT_TYPES = {"unsigned int": "uint", "unsigned long": "ulong", "unsigned char": "uchar", "__hip_": ""}

TENSILE = re.compile(r"((?:Custom_)?Cijk_A[a-z]+_B[a-z]+_[A-Z0-9]+)_(?:\w*?_)?(MT\d+x\d+x\d+)")
OPENMP = re.compile(r"__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l(\d+)(?:_[a-z_]*\d*)?")
_INDUCTOR = re.compile(r"triton_([a-z]{3})_fused_(\w+?)_(\d+)(?:_\d+d\w*)?")
_KOKKOS = re.compile(r"\bParallel(For|Reduce|Scan)\w*<(?:(?:\w+::)*CombinedFunctorReducer<)?")
_LAUNCHER = re.compile(r"(?i)for_?(?:all|each)|parallel|launch|wrap|lambda|^_*(?:\w{1,4}_?)?kernel\w{0,3}$")
_CK_TILE = re.compile(r"ck_tile::(\w+Kernel)\b")
_TORCH_GENERIC = re.compile(r"elementwise|^reduce_kernel$|^multi_tensor_apply_kernel$")
_TORCH_PLUMBING = re.compile(
    r"gpu_\w*kernel|[AB]?(?:Unary|Binary)Functor|BinaryOp\w*Functor|ReduceOp|func_wrapper_t|TensorList|"
    r"TensorIterator|(?:array|Array|operator|lambda\d*|const|unsigned|char|true|false|void)$"
)
_TORCH_AFFIX = re.compile(r"^CUDAFunctor(?:OnSelf|OnOther)?_|(?:_?[Ff]unctor|Ops|_kernel|_impl|_cuda)+$")
_TORCH_TYPES = {
    "BFloat16": "bf16",
    "Half": "f16",
    "float": "f32",
    "double": "f64",
    "complex<float>": "c64",
    "complex<double>": "c128",
    "long": "i64",
    "int": "i32",
    "short": "i16",
    "signed char": "i8",
    "unsigned char": "u8",
    "bool": "bool",
    "Float8_e4m3fn": "f8e4m3",
    "Float8_e4m3fnuz": "f8e4m3",
    "Float8_e5m2": "f8e5m2",
    "Float8_e5m2fnuz": "f8e5m2",
}
_TORCH_TYPE = re.compile(rf"\b({'|'.join(_TORCH_TYPES)})(?!\w)")
_PRIMITIVE = re.compile(r"::wrapped_(\w+?)_config\b|::__(\w+)::\w*(?:functor|_f)\b")

# What to show of the words that tell PyTorch's variants of one operation apart.
SHORT_TOKENS = {
    "vectorized_elementwise_kernel": "vectorized",
    "unrolled_elementwise_kernel": "unrolled",
    "elementwise_kernel_manual_unroll": "manual_unroll",
    "elementwise_kernel": "elementwise",
    "gpu_kernel_impl_nocast": "nocast",
    "gpu_kernel_impl": "impl",
    "AUnaryFunctor": "AUnary",
    "BUnaryFunctor": "BUnary",
    "BinaryFunctor": "Binary",
    "CUDAFunctor_add": "Binary",
    "CUDAFunctorOnSelf_add": "OnSelf",
    "CUDAFunctorOnOther_add": "OnOther",
}


def compact(text: str) -> str:
    """C++ without namespaces, casts, literal suffixes and blanks."""
    text = _NOISE.sub("", _NAMESPACE.sub("", text))
    for long, short in _SHORT_TYPES.items():
        text = text.replace(long, short)
    return _FUNCTION_POINTER.sub(r"\1", _VECTOR.sub(r"\1\2", text))


def conventional_label(parts: Signature) -> str | None:
    """A label for a library's kernel, or None when the function's own name is the best there is."""
    function = parts.function
    short = function.rpartition("::")[2]
    if found := TENSILE.match(function):
        return f"{found[1]} {found[2]}"
    if found := OPENMP.fullmatch(function):
        return f"{signature(demangle(found[1])).function}:{found[2]}"
    if found := _INDUCTOR.fullmatch(function):
        return f"triton_{found[1]}_{found[3]} {found[2].strip('_')}"
    if not parts.arguments:
        return None
    if function.startswith("Kokkos::") and (found := _KOKKOS.search(parts.arguments)):
        functor = split_arguments(parts.arguments[found.end() :] or " ")[0]
        return f"{_callable(functor)} ({found[1].lower()})"
    if function.startswith("RAJA::"):
        return _raja(parts.arguments)
    if function.startswith("at::") and _TORCH_GENERIC.search(short):
        return _torch(short, parts.arguments)
    if function.startswith(("rocprim::", "thrust::", "hipcub::")):
        return _primitive(function, parts.arguments)
    if function.startswith("ck_tile::") and (found := _CK_TILE.search(parts.arguments)):
        return found[1]
    if function.startswith("ck::"):
        return short.removeprefix("kernel_")
    if len(short) < 40 and _LAMBDA.search(parts.arguments):
        body = next((each for each in split_arguments(parts.arguments) if _LAMBDA.search(each)), "")
        if _LAUNCHER.search(short):
            return f"{_callable(body)} ({short})"
        return f"{short} {_callable(body)}"
    return None


def _callable(text: str) -> str:
    """A functor's class and name; for a lambda, the function that it was written in and its number."""
    path = signature(_LAMBDA.split(text, maxsplit=1)[0]).function.strip(":").split("::")
    name = "::".join(path[-2:]).removeprefix("Impl::")
    if len(name) > 28:
        name = path[-1]
    if not _LAMBDA.search(text) or text.rstrip().endswith(">"):
        return name
    numbers = _LAMBDA_NUMBER.findall(text)
    gnu, llvm, local = numbers[-1] if numbers else ("1", "", "")
    # The GNU demangler counts 1, 2, 3; LLVM's writes lambda, lambda0, lambda1.
    number = gnu or (int(local[:9]) + 1 if local else int(llvm[:9] or -1) + 2)
    return f"{name} λ{number}".strip()


def _raja(arguments: str) -> str | None:
    own = [each for each in split_arguments(arguments) if not re.match(r"RAJA::|camp::|\d|\(", each)]
    bodies = [each for each in own if _LAMBDA.search(each)] or [each for each in own if "::" in each]
    if bodies:
        return _callable(bodies[0])
    # RAJA::kernel wraps the bodies in its LoopData.
    inner = re.search(r"\b(?!RAJA::|camp::)(?<!::)((?:\w++::)*+\w++)(?:<[^()]{0,80}>)?\(", arguments)
    return _callable(inner[1]) if inner else None


def _torch(kernel: str, arguments: str) -> str | None:
    for found in _IDENTIFIER.finditer(arguments):
        word = found[0]
        if word in _TORCH_TYPES or word in ("complex", "signed") or _TORCH_PLUMBING.match(word):
            continue
        operation = _TORCH_AFFIX.sub("", word[:80]) or word
        dtype = _torch_type(arguments[: found.start()], arguments[found.end() :])
        prefix = {"reduce_kernel": "reduce ", "multi_tensor_apply_kernel": "foreach "}.get(kernel, "")
        return f"{prefix}{operation}<{dtype}>" if dtype else prefix + operation
    return None


def _torch_type(before: str, after: str) -> str | None:
    """The tensors' element type, given the text on either side of the operation's name."""
    if opaque := re.match(r"<(?:\w+::)*OpaqueType<(\d+)", after):
        return f"{opaque[1]}B"
    # The wrapper has the tensors' type; the functor inside it has the wider type of the arithmetic.
    found = re.search(r"(?:aryFunctor|ReduceOp)<([^,]*)", before)
    # A dispatch macro leaves the type only in the parameters of its lambda.
    found = found or re.match(r"<([^,]*)", after) or re.search(r"lambda\d*'?\(([^(),]+)", after)
    dtype = _TORCH_TYPE.search(found[1]) if found else None
    return _TORCH_TYPES[dtype[1]] if dtype else None


def _primitive(function: str, arguments: str) -> str:
    library, short = function.partition("::")[0], function.rpartition("::")[2]
    if short in ("kernel", "trampoline_kernel") and (found := _PRIMITIVE.search(arguments)):
        short = found[1] or found[2]
    return f"{library}::{short.removesuffix('_kernel')}"
