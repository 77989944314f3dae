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
# Looking for profiles below a parent folder.
FOLDER_DEPTH = 8
FOLDERS_SEARCHED = 5_000
