"""The stated limits on users' input. docs/predict.md lists them."""

# Characters in one cell or paragraph.
LONGEST_TEXT = 100_000
# Characters in one line of a text file, which is read whole before its cells are.
LONGEST_LINE = 10 * LONGEST_TEXT
# Bytes of a file that streams.
LARGEST_FILE = 100 * 10**9
# Unpacked bytes of a workbook, whose strings are all held in memory.
LARGEST_WORKBOOK = 10**9
# Paragraphs on one page of `pcl explain`.
MOST_EXPLAINED = 10_000
