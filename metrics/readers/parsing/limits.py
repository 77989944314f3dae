"""How much input the readers accept. Each limit lies well above real use."""

# Template-heavy kernel names reach 7,000 characters.
NAME_CHARACTERS = 100_000
# A full MI300X profile has 2,700 columns, and lines of 60 kB.
COLUMNS = 50_000
LINE_BYTES = 4 * 2**20
# Lines of title, notes or nothing above a table's header.
TITLE_LINES = 100
# Compressed files are read block by block, so this bounds time rather than memory.
DECOMPRESSED_BYTES = 32 * 2**30
# Counter files shrink about 30-fold; small files are exempt.
COMPRESSION_RATIO = 500
# Looking for profiles below a parent folder. Folders and tables that turn out to be profiles do not count.
FOLDER_DEPTH = 8
# CMake repeats a source file's folders below those of its target.
BUILD_DEPTH = 24
FOLDERS_SEARCHED = 20_000
NAMES_LISTED = 500_000
TABLES_TRIED = 2_000
# Files whose names no profiler gives, and what is searched of a JSON file for a profiler's key.
ODD_NAMES_TRIED = 2_000
PREAMBLE_BYTES = 256 * 2**20
# Shared file systems can be a hundred times slower than a disk, so counts alone do not bound the wait.
SECONDS_WITHOUT_A_FIND = 3
# rocprofv3's JSON is held in memory whole. Real files nest 10 levels deep.
JSON_BYTES = 2 * 2**30
JSON_NESTING = 100
# Other traces are read in pieces, of which none may be larger.
TRACE_RECORD_BYTES = 64 * 2**20
# Outputs in one folder that are read to see whether they are passes of one program, and their total size.
COMPARED_RUNS = 64
COMPARED_BYTES = 512 * 2**20
# A thread trace's table, and a listing. The largest real ones have 1 MB and 30 MB.
CODE_BYTES = 256 * 2**20
# The code objects of one fat binary, unpacked; and how much of that is disassembled.
BUNDLE_BYTES = 2**30
DISASSEMBLED_BYTES = 32 * 2**20
DISASSEMBLY_SECONDS = 60
# What is read of a thread trace's files about waves.
WAVES_READ = 8
WAVE_BYTES = 8 * 2**20
