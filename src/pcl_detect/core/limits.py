"""The stated limits on users' input. docs/predict.md lists them."""

# Characters in one cell or paragraph.
LONGEST_TEXT = 1_000_000
# Characters in one line of a text file, which is read whole before its cells are.
LONGEST_LINE = 10 * LONGEST_TEXT
# Characters of a JSON file that is one array or object, which is held in memory.
LARGEST_JSON = 100 * 10**6
# Unpacked bytes of task1.txt or task2.txt, which are held in memory.
LARGEST_ANSWERS = 100 * 10**6
# Bytes of a file that streams.
LARGEST_FILE = 100 * 10**9
# Unpacked bytes of a workbook, whose strings are all held in memory.
LARGEST_WORKBOOK = 10**9
# Paragraphs on one page of `pcl explain`.
MOST_EXPLAINED = 10_000
