"""What the names of profilers' files and folders say. Every stage of the way in may use these."""

import re

_PACKED = r"(?:\.gz|\.zstd?|\.xz)?"
TABLE = re.compile(rf"(?i).*\.[ct]sv{_PACKED}")
# The endings under which profilers write. Any other is one that a user chose.
USUAL = re.compile(rf"(?i).*\.([ct]sv|json|db|sqlite3?|rocpd|rpd|att){_PACKED}")
COMPILED_ENDINGS = (".s", ".amdgcn", ".hsaco", ".co", ".hipfb")
LOG = re.compile(rf"(?i).*(\.(txt|out|err|stderr)|log(\.\d+)?){_PACKED}")
# What may hold a build's kernels: GPU code, objects, libraries and logs. A program may have any name.
_BINARY_ENDINGS = (*map(re.escape, COMPILED_ENDINGS), r"\.(o|obj|a|so[.\d]*|elf|bin|exe)")
BUILD_FILE = re.compile(rf"{LOG.pattern}|.*({'|'.join(_BINARY_ENDINGS)})")
# A thread trace's table of instructions, and the ending of its undecoded files.
CODE_TABLE, RAW_CODE = "code.json", ".att"
PASS_FOLDER = re.compile(r"(?i)(pmc|pass)_[0-9]+")
WAVE_FILE = re.compile(r"se\d+_sm\d+_sl\d+_wv\d+\.json")
THREAD_TRACE_PART = re.compile(r"(snapshots|filenames|occupancy|realtime|wstates\d+|se\d+_\w+)\.json")
# rocprof-compute keeps these for the operators alone, though they end like rocprofv3's counter files.
OPERATOR_FILE = re.compile(r"torch_trace_|ml_api_trace_|\._")
# The files of one rocprofv3 process share a prefix. The group that matches is the file's kind.
PROCESS_FILE = re.compile(
    rf"(?is)(?!{OPERATOR_FILE.pattern})(?P<prefix>.*?)[_ -]?(?:"
    r"(?:(?P<counters>counter_collection(?:_trace)?)|(?P<trace>kernel_trace)|(?P<agents>agent_info))"
    r"(?:\.[ct]sv|\.txt)+|(?P<json>results\.json)|(?P<rocpd>(?:results)?\.(?:db|rocpd|sqlite3?)))" + _PACKED
)
SAMPLE_TABLE = re.compile(
    rf"(?is)(?P<prefix>.*?)[_ -]?pc_sampling_(?P<method>host_trap|stochastic)(?P<copy>.*?)\.[ct]sv{_PACKED}"
)
# The stems of a workload's tables.
MERGED = "pmc_perf"
WIDE_PASS = re.compile(r"pmc_perf_(\d+|sqc?_\w+)")
LONG_PASS = re.compile(r"results_(pmc_perf(_\w+)?|sqc?_\w+)")
NATIVE_PASS = re.compile(r"(counters|dispatch|kernel_symbols)_(\w+)_(\d+)")

_ENDINGS = re.compile(r"(\.([ct]sv|txt|log|json|gz|zstd?|xz))+(\.\w+)?$")
_NUMBER = re.compile(r"([0-9]+)")
_RANK = re.compile(r"(?i)(?:(?<![a-z])(?:mpi|world)?rank|procid)[-_.= ]?([0-9]{1,9})")
# vLLM writes the traces of its graphs' capture to this folder, beside its other traces.
CAPTURES = "capture_traces"


def stem(name: str) -> str:
    """In lower case, without endings such as .csv.gz or .csv.1."""
    return _ENDINGS.sub("", name.lower())


def natural(name: object) -> list[str | int]:
    """A sort key that puts 2 before 10, and a folder's contents before its siblings."""
    pieces = _NUMBER.split(str(name).lower().replace("/", "\0"))
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def numbers(name: str) -> list[int]:
    return [int(number) for number in _NUMBER.findall(name)]


def without_numbers(name: str) -> str:
    return _NUMBER.sub("#", name)


def stated_rank(name: str) -> int | None:
    """The number in a name such as rank_3."""
    found = _RANK.findall(name)
    return int(found[-1]) if found else None
