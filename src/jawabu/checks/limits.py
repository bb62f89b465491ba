"""The audit's limits. docs/audit.md states them."""

MAX_EXCERPTS = 25  # rows whose text one finding shows
MAX_EXCERPT_CHARACTERS = 1_500  # of one field
MAX_FOLDER_DEPTH = 4
MAX_FILES = 5_000

ALIGNED_AT_ONCE = 700  # rows of a translation
MAX_TRACED_DISTANCE = 700  # rows. A text that moved farther is reported without its source.
MAX_LEARNED_PAIRS = 5_000  # texts from which a file's dictionary is learned
MAX_COMPARED_CHARACTERS = 1_500  # of one text, in lining rows up
