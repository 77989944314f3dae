"""How rocprofv3 names its files."""

import re

# The marker traces of rocprof-compute end like counter files.
FILE_NAME = re.compile(
    r"(?!torch_trace_|ml_api_trace_|\._)(?P<prefix>.*?)[_ -]?(?:"
    r"(?:(?P<counters>counter_collection(?:_trace)?)|(?P<trace>kernel_trace)|(?P<agents>agent_info))\.[ct]sv(?:\.gz)?"
    r"|(?P<json>results\.json(?:\.gz)?)|(?P<rocpd>(?:results)?\.(?:db|rocpd|sqlite3?)))",
    re.IGNORECASE | re.DOTALL,
)
