"""The library's limits of size and nesting, which docs/limits.md states. Each web app has its own in a limits.py."""

MEGABYTE = 1_000_000

# Files
MAX_WHOLE_BYTES = 500 * MEGABYTE  # what has to be held at once: a table, a JSON value, a document
MAX_ROW_BYTES = 100 * MEGABYTE  # a row, a line or an article of a file that is streamed
MAX_UNSTREAMED_BYTES = 20 * MEGABYTE  # a larger file of questions, rankings or judgements is streamed, as UTF-8
MAX_WORKBOOK_UNPACKED_BYTES = 200 * MEGABYTE
MAX_WORD_UNPACKED_BYTES = 50 * MEGABYTE  # its parser takes 50 times that in memory
MAX_HTML_DEPTH = 20_000  # building the tree takes time for each open element at each tag
MAX_ARCHIVE_DEPTH = 6  # a .tar.gz file counts as two
MAX_EXPANSION = 500  # times a file's size, over all the layers in it
MAX_EXPANSION_FLOOR_BYTES = 500 * MEGABYTE  # what a file may unpack to however small it is

# Other machines
HUB_TIMEOUT_SECONDS = 10
SCHEDULER_TIMEOUT_SECONDS = 5
MAX_LOCAL_WORKERS = 256

# Tables
MAX_TABLE_CELLS = 20_000_000
MAX_HEADER_ROW = 50  # among the rows that are not empty
MAX_JSON_DEPTH = 32
MAX_LIST_CHARACTERS = 100_000  # a list written inside one cell

# Items
MIN_CHOICES = 2
MAX_LABELS = 1_000
MAX_CHOICES = 26
MAX_GOLD_DIGITS = 28  # what Decimal holds exactly
MAX_QUESTION_CHARACTERS = 20_000

# Prompts and replies
MAX_PROMPT_FILE_BYTES = MEGABYTE
MAX_PROMPT_CHARACTERS = 2_000_000
MAX_NUMERAL_LENGTH = 200  # a longer one is a model stuck in a loop, and arithmetic on it would not take linear time

# An index
MAX_MANIFEST_BYTES = 10 * MEGABYTE

# Word vectors
MAX_WORD_VECTORS = 500_000  # a file's first words, which are its commonest
MAX_VECTOR_LINE_CHARACTERS = 100_000

# Training
MAX_HARD_NEGATIVES = 50  # for one question
NEGATIVE_DEPTH = 100  # BM25's best passages, among which they are looked for

# The audit
MAX_AUDITED_FILES = 5_000
MAX_AUDITED_DEPTH = 4  # levels of folders
MAX_EXCERPTS = 25  # rows whose text one finding shows
MAX_EXCERPT_CHARACTERS = 1_500  # of one field
MAX_COMPARED_CHARACTERS = 1_500  # of one text, in lining rows up
